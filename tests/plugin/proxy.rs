//! A coarse cloth driving a fine mesh.

use bevy::mesh::VertexAttributeValues;
use bevy::prelude::*;
use bevy_drape::prelude::*;
use proptest::prelude::*;

use crate::game::*;

/// A cape of 5,041 vertices, with pleats that are too fine for a proxy to have.
fn pleated() -> Mesh {
    let mut mesh = cape(71);
    let Some(VertexAttributeValues::Float32x3(points)) = mesh.attribute_mut(Mesh::ATTRIBUTE_POSITION) else { panic!() };
    points.iter_mut().for_each(|[x, _, z]| *z = 0.3 * *x * *x + 0.001 * (150.0 * *x).sin());
    mesh.with_computed_area_weighted_normals()
}

#[test]
fn a_proxy_keeps_the_detail_at_rest_and_when_turned() {
    let mut app = in_space(game());
    let [mesh, coarse] = [pleated(), cape(15)].map(|mesh| add(&mut app, mesh));
    for (proxy, count) in
        [(ClothProxy::Particles(500), 500), (ClothProxy::Mesh(coarse.0), 225), (ClothProxy::Particles(9999), 5041)]
    {
        let cloth = app.world_mut().spawn((mesh.clone(), Cloth::default(), proxy)).id();
        run(&mut app, 2);
        assert_eq!(positions(&app, cloth).len(), count);
        assert!(furthest(&seen(&app, cloth), &points(&pleated())) < 1e-5);

        let turn = Quat::from_euler(EulerRot::XYZ, 1.0, -0.5, 2.0);
        app.world_mut().get_mut::<Positions>(cloth).unwrap().iter_mut().for_each(|point| *point = turn * *point);
        run(&mut app, 2);
        let turned = pleated().rotated_by(turn);
        let normals = bytemuck::cast_slice(turned.attribute(Mesh::ATTRIBUTE_NORMAL).unwrap().as_float3().unwrap());
        assert!(furthest(&seen(&app, cloth), &points(&turned)) < 1e-4);
        assert!(furthest(&drawn(&app, cloth, Mesh::ATTRIBUTE_NORMAL), normals) < 1e-2);
    }
}

#[test]
fn the_fine_mesh_rounds_off_the_coarse_triangles() {
    let mut app = in_space(game());
    let [mesh, coarse] = [cape(41), cape(9)].map(|mesh| add(&mut app, mesh));
    let cloth = app.world_mut().spawn((mesh, Cloth::default(), ClothProxy::Mesh(coarse.0))).id();
    frame_of(&mut app, 0.0);
    let (radius, chord) = (0.25f32, 0.125f32);
    let roll = |point: Vec3| Vec3::new(point.x, radius * (point.y / radius).sin(), radius * (point.y / radius).cos());
    app.world_mut().get_mut::<Positions>(cloth).unwrap().iter_mut().for_each(|point| *point = roll(*point));
    frame_of(&mut app, 0.0);
    let inner =
        seen(&app, cloth).into_iter().zip(points(&cape(41))).filter(|(_, rest)| (-0.875..-0.125).contains(&rest.y));
    let sag = inner.map(|(point, _)| (point.yz().length() - radius).abs()).fold(0.0, f32::max);
    assert!(sag < 0.1 * chord * chord / (8.0 * radius), "{sag}");
}

#[test]
fn pins_of_the_fine_mesh_hold_the_proxy_and_it_hangs_as_the_fine_mesh_does() {
    let mut app = game();
    app.insert_resource(Wind::new(Vec3::Z * 1.5));
    let mesh = add(&mut app, cape(36));
    let [full, light] = [2000, 150].map(|most| {
        app.world_mut().spawn((mesh.clone(), Cloth::default(), ClothProxy::Particles(most), Pin::side(Dir3::Y))).id()
    });
    let by_one = app.world_mut().spawn((mesh, Cloth::default(), ClothProxy::Particles(50), Pin::vertices([700]))).id();
    run(&mut app, 300);
    let rest = points(&cape(36));
    assert!(furthest(&seen(&app, full), &rest) > 0.3 && furthest(&seen(&app, full), &seen(&app, light)) < 0.05);
    assert!(seen(&app, light).iter().zip(&rest).all(|(now, rest)| rest.y < -1e-4 || now.distance(*rest) < 1e-4));
    assert!(seen(&app, by_one)[700].distance(rest[700]) < 0.2);

    app.world_mut().entity_mut(light).remove::<ClothProxy>();
    run(&mut app, 1);
    assert_eq!(positions(&app, light).len(), 36 * 36);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: proptest::test_runner::RngSeed::Fixed(6), failure_persistence: None, ..default() })]

    /// Euler's characteristic counts the pieces and the holes, so nothing has been torn, pinched or closed.
    #[test]
    fn simplifying_keeps_the_topology_and_the_area(kind in 0..4usize, most in 0..400usize, stretch in 0.3f32..3.0) {
        let mesh: Mesh = [
            cape(30),
            Annulus::new(0.8, 1.0).mesh().resolution(200).build(),
            Cylinder::new(0.3, 1.0).mesh().resolution(40).segments(20).without_caps().build(),
            Sphere::new(0.5).mesh().ico(8).unwrap(),
        ][kind].clone().scaled_by(Vec3::new(stretch, 1.0, 1.0));
        let mut app = in_space(game());
        let mesh = add(&mut app, mesh);
        let cloths = [usize::MAX, most].map(|most| app.world_mut().spawn((mesh.clone(), Cloth::default(), ClothProxy::Particles(most))).id());
        frame_of(&mut app, 0.0);
        let [fine, coarse] = cloths.map(|cloth| app.world().get::<ClothBody>(cloth).unwrap().model());
        let euler = |model: &bevy_drape::sim::Model| {
            let edges = model.triangles().iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).map(|[a, b]| [a.min(b), a.max(b)]);
            (model.rest_positions().len() + model.triangles().len()) as i64 - edges.collect::<std::collections::HashSet<_>>().len() as i64
        };
        prop_assert_eq!(euler(coarse), euler(fine));
        prop_assert!(coarse.rest_positions().len() <= most.max(60), "{}", coarse.rest_positions().len());
        prop_assert!(most < 100 || (coarse.area() / fine.area() - 1.0).abs() < 0.08);
        prop_assert!(furthest(&seen(&app, cloths[0]), &seen(&app, cloths[1])) < 1e-5);
    }
}
