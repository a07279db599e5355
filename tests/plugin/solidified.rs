//! Cloth that an artist has given a thickness.

use bevy::prelude::*;
use bevy_drape::prelude::*;
use bevy_drape::sim::{Shape, Vector3};

use crate::game::*;

const SIDE: u32 = 15;

/// A cape that curves round a cylinder of radius 0.3 m, moved out from it by `offset`.
fn layer(offset: f32) -> impl Iterator<Item = Vector3<f32>> {
    (0..SIDE * SIDE).map(move |at| {
        let (angle, down) = (2.0 * (at % SIDE) as f32 / 14.0 - 1.0, (at / SIDE) as f32 / 14.0);
        Vector3::new((0.3 + offset) * angle.sin(), -down, (0.3 + offset) * angle.cos())
    })
}

fn quads() -> impl Iterator<Item = [u32; 4]> + Clone {
    (0..SIDE * (SIDE - 1)).filter(|at| at % SIDE < SIDE - 1).map(|at| [at, at + SIDE, at + SIDE + 1, at + 1])
}

/// The front's vertices, then the lining's, joined by a rim.
fn solidified(thickness: f32, is_inside_out: bool) -> Shape {
    let (count, last) = (SIDE * SIDE, SIDE - 1);
    let border = (0..last).flat_map(|at| {
        let (left, bottom) = (at * SIDE, last * SIDE + at);
        [[at, at + 1], [left + SIDE, left], [left + last, left + last + SIDE], [bottom + 1, bottom]]
    });
    let lining = quads().map(|[a, b, c, d]| [d, c, b, a].map(|corner| corner + count));
    let faces = quads().chain(lining).chain(border.map(|[a, b]| [a, b, b + count, a + count]));
    let faces = faces.map(|[a, b, c, d]| if is_inside_out { [d, c, b, a] } else { [a, b, c, d] });
    Shape::new(layer(thickness / 2.0).chain(layer(-thickness / 2.0)).collect(), faces)
}

fn hung(shape: Shape) -> (App, Entity) {
    let mut app = game();
    app.insert_resource(Wind::new(Vec3::new(1.0, 0.0, 2.0)));
    let cloth = (Cloth::default(), ClothShape::new(shape).unwrap(), Pin::band(Dir3::Y, 0.01));
    let cloth = app.world_mut().spawn(cloth).id();
    run(&mut app, 20);
    (app, cloth)
}

#[test]
fn a_solidified_cape_moves_as_its_one_sheet_does() {
    let (plain, sheet) = hung(Shape::new(layer(0.0).collect(), quads()));
    for is_inside_out in [false, true] {
        let (app, cloth) = hung(solidified(0.005, is_inside_out));
        let body = app.world().get::<ClothBody>(cloth).unwrap();
        assert!(body.model().rest_positions().len() == 225 && (body.model().area() - 0.6).abs() < 0.002);
        let carriers = Vec::from_iter((0..225).map(|vertex| positions(&app, cloth)[body.particle_of(vertex).unwrap()]));
        assert!(furthest(&carriers, &positions(&plain, sheet)) < 0.02);
    }
}

#[test]
fn a_cushion_and_two_loose_layers_keep_both_sides() {
    let loose = quads().chain(quads().map(|quad| quad.map(|corner| corner + SIDE * SIDE)));
    for shape in [solidified(0.06, false), Shape::new(layer(0.0).chain(layer(0.005)).collect(), loose)] {
        let (app, cloth) = hung(shape);
        assert_eq!(positions(&app, cloth).len(), 450);
    }
}

#[test]
fn the_lining_stays_behind_the_front() {
    let mut app = game();
    app.insert_resource(Wind::new(Vec3::new(2.0, 0.0, 3.0)).with_gusts(0.5));
    let model = bevy_drape::sim::Model::new(&solidified(0.005, false)).unwrap();
    let mesh = Mesh::new(bevy::mesh::PrimitiveTopology::TriangleList, default())
        .with_inserted_attribute(
            Mesh::ATTRIBUTE_POSITION,
            Vec::from_iter(model.rest_positions().iter().map(|&at| <[f32; 3]>::from(at))),
        )
        .with_inserted_indices(bevy::mesh::Indices::U32(model.triangles().concat()));
    let mesh = add(&mut app, mesh);
    let cloth = app.world_mut().spawn((mesh, Cloth::default(), Pin::band(Dir3::Y, 0.01))).id();
    for _ in 0..10 {
        run(&mut app, 10);
        let at = seen(&app, cloth);
        for [a, b, c, d] in quads().map(|quad| quad.map(|corner| corner as usize)) {
            let (normal, apart) = ((at[c] - at[a]).cross(at[d] - at[b]), at[a] + at[c] - at[a + 225] - at[c + 225]);
            assert!(normal.dot(apart) > 0.0 && (at[a].distance(at[a + 225]) - 0.005).abs() < 0.001);
        }
    }
}
