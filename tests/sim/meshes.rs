//! Meshes as people really make them.

use bevy_drape::sim::*;
use proptest::prelude::*;

use crate::sheet::{Sheet, fabric, seeded};

fn shape(vertices: &[[f32; 3]], faces: &[&[u32]]) -> Shape {
    Shape::new(vertices.iter().map(|&vertex| vertex.into()).collect(), faces)
}

#[test]
fn seams_collapsed_faces_and_strays_are_repaired_and_counted() {
    let vertices = [
        [0.0, 0.0, 0.0],
        [9.0, 9.0, 9.0],
        [1.0, 0.0, 0.0],
        [0.0, 0.0, 1.0],
        [1.0, 0.0, 0.0],
        [0.0, 0.0, 1.0],
        [1.0, 0.0, 1.0],
    ];
    let faces: [&[u32]; 4] = [&[0, 3, 2], &[2, 4, 3], &[4, 6, 5], &[2, 0, 3]];
    let mut sheet = Sheet::new(&shape(&vertices, &faces), Fabric::COTTON).pin(|at| at == Vector3::zeros());
    let expected = "2 vertices welded, 1 collapsed triangle dropped, 1 duplicate triangle dropped, 1 triangle turned over, 1 stray vertex left in place";
    assert_eq!(sheet.model.repairs().to_string(), expected);
    assert_eq!(sheet.model.area(), 1.0);
    sheet.run(0.5);
    let at = |vertex: usize| sheet.x[sheet.model.particle_of()[vertex] as usize];
    assert!(at(2) == at(4) && at(3) == at(5) && at(6).y < -0.5);
    assert_eq!(at(1), Vector3::repeat(9.0));
}

#[test]
fn a_triangulated_grid_drapes_as_its_quads_did() {
    let grid = Shape::grid([1.0; 2], [9; 2]).unwrap();
    let triangles = Model::new(&grid).unwrap().triangles().to_vec();
    // Every triangle with its own three vertices, as a flat-shaded export has them.
    let corners: Vec<Vector3<f32>> =
        triangles.as_flattened().iter().map(|&corner| grid.vertices()[corner as usize]).collect();
    let soup = Shape::new(corners, (0..128).map(|triangle| [0, 1, 2].map(|corner| 3 * triangle + corner)));
    let [quads, pairs] = [grid, soup].map(|shape| {
        let mut sheet = Sheet::new(&shape, fabric(1000.0, 5.0, 1e-5)).pin(|at| at == Vector3::new(-0.5, 0.0, -0.5));
        sheet.settings.tolerance = 1e-4;
        sheet.run(0.4);
        sheet.moved(|at| at.x > 0.0)
    });
    assert!((quads - pairs).norm() < 1e-3, "{quads} {pairs}");
}

#[test]
fn back_faces_are_dropped_whichever_way_they_are_split() {
    let front = Shape::grid([1.0; 2], [6; 2]).unwrap().map(|at| at + Vector3::y() * at.x * at.z);
    let quads = (0..30).filter(|first| first % 6 < 5).map(|first| [first, first + 6, first + 7, first + 1]);
    let turned = |[a, b, c, d]: [u32; 4]| if a % 3 == 0 { [a, d, c, b] } else { [d, c, b, a] };
    let doubled = Shape::new(front.vertices().to_vec(), quads.clone().chain(quads.map(turned)));
    let [single, doubled] = [front, doubled].map(|shape| Model::new(&shape).unwrap());
    assert_eq!((doubled.triangles(), doubled.repairs().duplicate_triangles), (single.triangles(), 50));

    let corners = [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]];
    let tetrahedron = shape(&corners, &[&[0, 1, 2], &[0, 3, 1], &[0, 2, 3], &[1, 3, 2]]);
    assert_eq!(Model::new(&tetrahedron).unwrap().triangles().len(), 4);
}

#[test]
fn a_shape_that_is_curved_at_rest_stays_so() {
    let tube = Shape::grid([std::f32::consts::TAU, 1.0], [17, 6])
        .unwrap()
        .map(|at| Vector3::new(0.2 * at.x.cos(), at.z, 0.2 * at.x.sin()));
    let mut sheet = Sheet::new(&tube, fabric(1000.0, 100.0, 1e-2));
    assert_eq!(sheet.model.repairs().welded_vertices, 6);
    sheet.surroundings.gravity = Vector3::zeros();
    sheet.run(1.0);
    assert!(sheet.x.iter().zip(sheet.model.rest_positions()).all(|(now, rest)| (now - rest).norm() < 1e-5));
}

#[test]
fn what_cannot_be_cloth_is_refused() {
    let line = [[0.0; 3], [1.0, 0.0, 0.0], [2.0, 0.0, 0.0]];
    let error = |shape: Shape| Model::new(&shape).unwrap_err();
    assert_eq!(error(shape(&[], &[])), ClothError::NoFaces);
    assert_eq!(error(shape(&line, &[&[0, 1, 2]])), ClothError::NoFaces);
    assert!(matches!(error(shape(&line, &[&[0, 1, 3]])), ClothError::NoSuchVertex { index: 3, .. }));
    assert_eq!(error(shape(&[[0.0; 3], [f32::NAN; 3], [1.0; 3]], &[&[0, 1, 2]])), ClothError::BadVertex(1));
    assert!(matches!(Shape::grid([1.0; 2], [u32::MAX; 2]), Err(ClothError::TooManyParticles(_))));
}

proptest! {
    #![proptest_config(seeded(150))]

    /// On a coarse lattice, so that twins, collapsed faces and edges with many faces are common.
    #[test]
    fn any_soup_of_polygons_is_refused_or_falls_freely(
        vertices in prop::collection::vec(prop::array::uniform3(0..4u8), 40),
        faces in prop::collection::vec(prop::collection::vec(0..40u32, 0..6), 1..50),
    ) {
        let soup = Shape::new(vertices.iter().map(|vertex| vertex.map(|part| f32::from(part) * 0.1).into()).collect(), faces);
        if Model::new(&soup).is_ok() {
            let mut sheet = Sheet::new(&soup, Fabric::COTTON);
            sheet.run(0.1);
            let speed = sheet.v[sheet.model.triangles()[0][0] as usize].y;
            prop_assert!((speed + 0.981).abs() < 0.02, "{speed}");
        }
    }
}
