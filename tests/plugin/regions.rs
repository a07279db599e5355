//! Grain, regions and the selections that they share with pins.

use bevy::mesh::{MeshVertexAttribute, VertexAttributeValues, VertexFormat};
use bevy::prelude::*;
use bevy::reflect::structs::{DynamicStruct, Struct};
use bevy_drape::prelude::*;

use crate::game::*;

const G: f32 = 9.81;

/// 0.2 kg/m², and a quarter as stiff along the weft.
fn fabric(stretch: f32) -> Fabric {
    let mut fabric = Fabric::COTTON;
    (fabric.density, fabric.stretch, fabric.weft) = (0.2, stretch, 0.25);
    fabric
}

/// The cape, with its inner vertices shifted so far that its triangles pair into no quads.
fn irregular_cape(uv: impl Fn(Vec3) -> [f32; 2]) -> Mesh {
    let mut mesh = cape(21);
    let Some(VertexAttributeValues::Float32x3(places)) = mesh.attribute_mut(Mesh::ATTRIBUTE_POSITION) else { panic!() };
    for (index, [x, y, _]) in
        places.iter_mut().enumerate().filter(|(_, [x, y, _])| x.abs() < 0.29 && (y + 0.5).abs() < 0.49)
    {
        *x += 0.009 * (index as f32 * 2.4).sin();
        *y += if (*y + 0.5).abs() < 0.01 { 0.0 } else { 0.015 * (index as f32 * 1.7).cos() };
    }
    let uvs: Vec<[f32; 2]> = points(&mesh).into_iter().map(uv).collect();
    mesh.with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs)
}

/// By how much a cape's hem has gone the way of `down`, once it has hung from its top.
fn lengthening(app: &mut App, cloth: Entity, down: Vec3) -> f32 {
    app.insert_resource(ClothGravity(down * G));
    run(app, 150);
    let hem: Vec<f32> = seen(app, cloth).iter().map(|at| at.dot(down) - 1.0).filter(|&past| past > -0.01).collect();
    hem.iter().sum::<f32>() / hem.len() as f32
}

#[track_caller]
fn assert_near(measured: f32, wanted: f32, share: f32) {
    assert!((measured / wanted - 1.0).abs() < share, "{measured}, not {wanted}");
}

#[test]
fn the_warp_follows_the_uvs_or_the_entitys_own_y_with_or_without_a_proxy() {
    let (upright, sideways, palette) = (|at: Vec3| [at.x, at.y], |at: Vec3| [at.y, at.x], |_| [0.5; 2]);
    let cases = [
        (irregular_cape(upright), 0.0, 1.0),
        (irregular_cape(upright), 90.0, 0.25),
        (irregular_cape(sideways), 0.0, 0.25),
        (irregular_cape(palette), 0.0, 1.0),
        (cape(21), 90.0, 0.25),
    ];
    let turn = Quat::from_rotation_z(1.0);
    for (mesh, grain, share) in cases {
        for particles in [9999, 150] {
            let mut app = game();
            let cloth = (Cloth::new(fabric(400.0)).with_grain(grain), ClothProxy::Particles(particles));
            let body = (add(&mut app, mesh.clone()), Transform::from_rotation(turn), Pin::side(Dir3::Y));
            let cloth = app.world_mut().spawn((cloth, body)).id();
            assert_near(lengthening(&mut app, cloth, turn * Vec3::NEG_Y), 0.2 * G / (800.0 * share), 0.03);
        }
    }
}

/// A cape of two primitives, as the glTF loader spawns them, but each under a node of its own.
fn in_two_parts(app: &mut App, more: impl Bundle) -> [Entity; 3] {
    const STIFF: MeshVertexAttribute = MeshVertexAttribute::new("_STIFF", 71_001, VertexFormat::Float32);
    let cloth = app.world_mut().spawn(more).id();
    let [upper, lower] = [("Yoke", "Cape.Lining", 0.0), ("Skirt", "Cape.Soft silk", -0.5)].map(|(node, name, y)| {
        let mut mesh = cape(11).scaled_by(Vec3::new(1.0, 0.5, 1.0)).translated_by(Vec3::Y * y);
        mesh.insert_attribute(Mesh::ATTRIBUTE_COLOR, vec![[0.0, -2.0 * y, 0.0, 1.0]; 121]);
        mesh.insert_attribute(STIFF, vec![-2.0 * y; 121]);
        let (mesh, node) =
            (add(app, mesh), app.world_mut().spawn((Name::new(node), Transform::default(), ChildOf(cloth))).id());
        app.world_mut().spawn((Name::new(name), mesh, ChildOf(node))).id()
    });
    [cloth, upper, lower]
}

fn lower_half() -> [ClothSelection; 7] {
    [
        ClothSelection::material("Soft silk"),
        ClothSelection::group("Skirt"),
        ClothSelection::group("_STIFF"),
        Paint::Green.into(),
        ClothSelection::inside(Vec3::new(1.0, -0.5, 1.0), Vec3::splat(-1.0)),
        ClothSelection::Band { direction: Dir3::NEG_Y, share: 0.5 },
        ClothSelection::Vertices((121..242).collect()),
    ]
}

#[test]
fn every_selection_makes_a_region_and_a_proxy_takes_it_over() {
    let proxies = std::iter::once((100, 0.1)).chain(std::iter::repeat((9999, 0.02)));
    for (selection, (particles, tolerance)) in lower_half().into_iter().zip(proxies) {
        let (mut app, region) = (game(), ClothRegion::new(selection).with_fabric(fabric(80.0)));
        let cloth =
            (Cloth::new(fabric(400.0)).with_region(region), ClothProxy::Particles(particles), Pin::side(Dir3::Y));
        let [.., lower] = in_two_parts(&mut app, cloth);
        assert_near(lengthening(&mut app, lower, Vec3::NEG_Y), 0.2 * G * (3.0 / 400.0 + 1.0 / 80.0) / 8.0, tolerance);
    }
}

#[test]
fn every_selection_makes_a_pin() {
    for selection in lower_half() {
        let mut app = game();
        app.insert_resource(ClothGravity(Vec3::Z * G));
        let [_, upper, lower] = in_two_parts(&mut app, (Cloth::default(), Pin::new(selection)));
        run(&mut app, 30);
        assert!(seen(&app, lower).iter().all(|at| at.z.abs() < 1e-6));
        assert_eq!(seen(&app, upper).iter().filter(|at| at.z > 0.01).count(), 110);
    }
}

#[test]
fn editing_the_regions_builds_the_cloth_again_and_editing_the_fabric_does_not() {
    let mut app = in_space(game());
    let cloth = hang(&mut app, ());
    run(&mut app, 2);
    let all = ClothRegion::new(ClothSelection::Ball { point: Vec3::ZERO, radius: 9.0 }).with_shrink(0.0, 0.2);
    app.world_mut().get_mut::<Cloth>(cloth).unwrap().regions.push(all);
    run(&mut app, 128);
    let far_edge = |app: &App| seen(app, cloth).iter().map(|at| at.z).fold(f32::MIN, f32::max);
    assert_near(far_edge(&app), 0.3, 0.01);
    app.world_mut().get_mut::<Cloth>(cloth).unwrap().fabric = Fabric::DENIM;
    run(&mut app, 1);
    assert_near(far_edge(&app), 0.3, 0.01);
}

#[test]
fn an_impulse_moves_a_cloth_of_two_fabrics_as_one() {
    let mut app = in_space(game());
    let region = ClothRegion::new(ClothSelection::group("Skirt")).with_fabric(Fabric::LEATHER);
    let [cloth, ..] = in_two_parts(&mut app, Cloth::new(fabric(400.0)).with_region(region));
    run(&mut app, 2);
    app.world_mut().get_mut::<ClothForces>(cloth).unwrap().apply_impulse(Vec3::Z * 0.3);
    run(&mut app, 2);
    let speed = 0.3 / (0.3 * 0.2 + 0.3 * Fabric::LEATHER.density);
    app.world().get::<Velocities>(cloth).unwrap().iter().for_each(|velocity| assert_near(velocity.z, speed, 0.02));
}

#[test]
fn a_bad_region_is_left_out_and_a_bad_grain_refused_each_with_one_error() {
    errors_naming("");
    let mut app = game();
    let cloth = (Cloth::default().with_region(ClothRegion::new(ClothSelection::material("Colar"))))
        .with_region(ClothRegion::new(Paint::Green).with_shrink(f32::NAN, 0.0))
        .with_region(ClothRegion::new(ClothSelection::Vertices(vec![0])));
    let [patched, ..] = in_two_parts(&mut app, (cloth, Name::new("Patched")));
    let askew = hang(&mut app, (Cloth::default().with_grain(f32::NAN), Name::new("Askew")));
    run(&mut app, 5);
    let errors = errors_naming("Patched");
    assert_eq!(errors.len(), 3, "{errors:?}");
    assert!(errors[0].contains("Cape.Soft silk") && errors[1].contains("`shrink`") && errors[2].contains("no face"));
    assert_eq!((outcome(&app, patched), outcome(&app, askew)), (Outcome::Converged, Outcome::Refused));
    assert_eq!(errors_naming("Askew").len(), 1);
    app.world_mut().get_mut::<Cloth>(askew).unwrap().grain = 45.0;
    run(&mut app, 2);
    assert_eq!(outcome(&app, askew), Outcome::Converged);
}

#[test]
fn a_cloth_that_a_game_saved_before_it_had_a_weft_or_regions_still_loads() {
    let only = |value: &dyn Struct, names: &[&str]| {
        let mut saved = DynamicStruct::default();
        names.iter().for_each(|&name| saved.insert_boxed(name, value.field(name).unwrap().to_dynamic()));
        saved
    };
    let cloth = Cloth::new(Fabric::DENIM).with_settling(1.0);
    let mut saved = only(&cloth, &["self_collision", "settling"]);
    saved.insert(
        "fabric",
        only(&cloth.fabric, &["density", "stretch", "shear", "bending", "damping", "thickness", "friction"]),
    );
    assert_eq!(Cloth::from_reflect(&saved), Some(cloth));
}
