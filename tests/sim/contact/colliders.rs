//! Cloth on obstacles that stand still.

use bevy_drape::sim::*;

use super::rig::*;

#[test]
fn friction_holds_on_a_slope_above_the_critical_value_and_slides_below_it() {
    let (sin, cos) = 20f32.to_radians().sin_cos();
    for method in ALL {
        let places = |friction| {
            let mut rig = Rig::new(&sheet(5, 0.3, v(0.0, 0.002, 0.0), [0.0; 3]), damped(), method, [floor(friction)]);
            (rig.world.gravity, rig.world.air.density, rig.settings.sleep) = (v(sin, -cos, 0.0) * 9.81, 0.0, false);
            [0.5, 0.75, 0.75].map(|seconds| {
                rig.run(seconds, |_| {});
                rig.centre().x
            })
        };
        let ([first, _, last], [a, b, c]) = (places(0.5), places(0.2));
        assert!((last - first).abs() < 1e-4, "{method} crept {} m", last - first);
        let ratio = (a - 2.0 * b + c) / 0.75f32.powi(2) / (9.81 * (sin - 0.2 * cos));
        assert!((ratio - 1.0).abs() < 0.03, "{method} slid at {ratio} of Coulomb's acceleration");
    }
}

#[test]
fn cloth_slides_over_the_seams_of_a_fine_mesh_without_catching() {
    let (sin, cos) = 20f32.to_radians().sin_cos();
    let mut ground = still(mesh(&sheet(40, 2.0, V::zeros(), [0.0; 3])), V::zeros());
    ground.friction = 0.2;
    let mut rig = Rig::new(&sheet(4, 0.2, v(0.0, 0.002, 0.0), [0.0, 30.0, 0.0]), canvas(), Integrator::Bdf2, [ground]);
    (rig.world.gravity, rig.world.air.density) = (v(sin, -cos, 0.0) * 9.81, 0.0);
    rig.run(1.0, |_| {});
    let ratio = rig.v[5].x / (9.81 * (sin - 0.2 * cos));
    assert!((ratio - 1.0).abs() < 0.1, "it slid at {ratio} of Coulomb's acceleration");
}

#[test]
fn cloth_left_on_a_ball_comes_to_rest_and_stays_there() {
    for method in NEWTON {
        let mut rig =
            Rig::new(&sheet(24, 1.0, v(0.0, 0.45, 0.0), [0.0; 3]), canvas(), method, [still(ball(0.25), V::zeros())]);
        rig.settings.sleep = false;
        rig.run(2.0, |rig| assert!(rig.clearance(|point| point.norm() - 0.25) > 0.0));
        rig.run(23.0, |_| {});
        let settled = rig.x.clone();
        let top = (0..settled.len()).filter(|&particle| settled[particle].y > 0.23);
        rig.run(5.0, |rig| {
            let shiver = top.clone().map(|particle| rig.v[particle].norm()).fold(0.0, f32::max);
            assert!(shiver < 1e-3, "{method} shivers at {shiver} m/s");
            // BDF2 leaves the hem's swing to the air, whose drag fades with the square of the speed.
            assert!(method == Integrator::Bdf2 || rig.speed() < 0.01, "{method} moves at {} m/s", rig.speed());
        });
        let crept = top.map(|particle| (rig.x[particle] - settled[particle]).norm()).fold(0.0, f32::max);
        assert!(crept < 1e-4, "{method} crept {crept} m");
        assert!((0.25..0.26).contains(&rig.heights()[1]) && rig.most_stretch < 0.1);
    }
}

#[test]
fn corners_do_not_poke_through_a_coarse_sheet_and_it_comes_free() {
    for (shape, method) in
        boxes(V::repeat(0.4)).into_iter().flat_map(|shape| NEWTON.map(|method| (shape.clone(), method)))
    {
        let mut rig =
            Rig::new(&sheet(15, 1.0, v(0.0, 0.3, 0.0), [0.0, 17.0, 0.0]), canvas(), method, [still(shape, V::zeros())]);
        let is_clear = |rig: &mut Rig| assert!(rig.clearance(from_cube(0.2)) > 0.0);
        rig.run(1.5, is_clear);
        assert!(rig.heights()[1] > 0.2 && rig.most_stretch < 0.1);
        rig.world.grabs.push(Target::new(224, rig.x[224]));
        rig.run(2.0, |rig| {
            rig.world.grabs[0].position += v(1.0, 0.1, 0.0) * STEP;
            is_clear(rig);
        });
        assert!(rig.clearance(from_cube(0.2)) > 0.2, "{method}: it is still on the cube");
    }
}

#[test]
fn shapes_smaller_than_a_cell_catch_the_cloth() {
    let lying = Pose::new(v(0.0, 0.0, 0.02), turn([0.0, 0.0, 90.0]), V::repeat(1.0));
    let rail = Obstacle::new(0, ColliderShape::Capsule { radius: 0.003, length: 2.0 }, lying);
    let spike = still(ColliderShape::Capsule { radius: 0.005, length: 1.0 }, v(0.02, -0.5, 0.01));
    let [peg, hollow_peg] = boxes(V::repeat(0.02)).map(|shape| still(shape, v(0.02, 0.0, 0.01)));
    for obstacle in [rail, spike, still(ball(0.01), v(0.02, 0.0, 0.01)), peg, hollow_peg] {
        let mut rig =
            Rig::new(&sheet(10, 1.0, v(0.0, 0.1, 0.0), [0.0; 3]), canvas(), Integrator::Bdf2, [obstacle.clone()]);
        rig.run(0.6, |_| {});
        assert!(rig.heights()[1] > 0.0 && rig.heights()[0] < -0.2, "{:?}: {:?}", obstacle.shape, rig.heights());
    }
}

#[test]
fn fast_cloth_neither_tunnels_nor_bounces() {
    let [board, hollow] = boxes(v(4.0, 0.01, 4.0));
    let open = mesh(&sheet(2, 4.0, v(0.0, 0.005, 0.0), [0.0; 3]));
    for (shape, method) in [board, hollow, open].into_iter().flat_map(|shape| ALL.map(|method| (shape.clone(), method)))
    {
        let mut rig =
            Rig::new(&sheet(6, 0.5, v(0.0, 0.7, 0.0), [0.0; 3]), damped(), method, [still(shape, V::zeros())]);
        rig.world.air.density = 0.0;
        rig.v.fill(v(0.0, -30.0, 0.0));
        rig.run(0.5, |rig| assert!(rig.heights()[0] > 0.005, "{method} went through"));
        assert!(rig.heights()[1] < 0.01, "{method} bounced to {} m", rig.heights()[1]);
    }
}

#[test]
fn cloth_that_starts_inside_is_eased_out() {
    let [solid, hollow] = boxes(V::repeat(0.4));
    let from_ball = |point: V| point.norm() - 0.2;
    let cases = [
        (solid, &from_cube(0.2) as &dyn Fn(V) -> f32, 0.14),
        (hollow, &from_cube(0.2), 0.14),
        (ball(0.2), &from_ball, 0.14),
        (ColliderShape::Plane, &|point: V| point.y, -0.1),
    ];
    for (shape, distance, height) in cases {
        for method in [Integrator::ImplicitEuler, Integrator::Bdf2, Integrator::EulerCromer] {
            let cloth = sheet(14, 0.7, v(0.0, height, 0.0), [0.0, 17.0, 0.0]);
            let mut rig = Rig::new(&cloth, damped(), method, [still(shape.clone(), V::zeros())]);
            rig.world.gravity = V::zeros();
            rig.run(2.0, |_| {});
            assert!(rig.top_speed < 1.5, "{shape:?}, {method}: fired at {} m/s", rig.top_speed);
            assert!(rig.clearance(distance) > 0.0, "{shape:?}, {method}: {} m clear", rig.clearance(distance));
        }
    }
}

#[test]
fn every_method_drapes_over_every_shape() {
    let [solid, hollow] = boxes(V::repeat(0.3));
    for shape in [ball(0.15), solid, hollow] {
        let is_round = shape == ball(0.15);
        for method in ALL {
            let mut rig = Rig::new(
                &sheet(8, 0.7, v(0.0, 0.2, 0.0), [0.0, 10.0, 0.0]),
                damped(),
                method,
                [still(shape.clone(), V::zeros())],
            );
            rig.run(0.8, |rig| {
                let clearance =
                    rig.clearance(|point| if is_round { point.norm() - 0.15 } else { from_cube(0.15)(point) });
                assert!(clearance > 0.0, "{shape:?}, {method}: {clearance} m clear");
            });
            assert!(
                rig.heights()[1] > 0.14 && rig.heights()[0] < 0.0 && rig.step().contacts > 0,
                "{shape:?}, {method}"
            );
        }
    }
}

#[test]
fn an_irregular_sheet_drapes_over_a_box_and_over_a_mesh() {
    let grid = Model::new(&sheet(30, 0.7, v(0.0, 0.2, 0.0), [0.0; 3])).unwrap();
    let wobble = |point: &V| {
        point + v((point.z * 913.0 + point.x * 377.0).sin(), 0.0, (point.x * 731.0 - point.z * 211.0).sin()) * 0.007
    };
    let cloth = Shape::new(grid.rest_positions().iter().map(wobble).collect(), grid.triangles());
    let [solid, _] = boxes(V::repeat(0.3));
    // The globe's flat faces are up to 3 mm inside its sphere.
    let from_globe = |point: V| point.norm() - 0.147;
    for (shape, distance) in [(solid, &from_cube(0.15) as &dyn Fn(V) -> f32), (mesh(&globe(0.15, 12)), &from_globe)] {
        let mut rig = Rig::new(&cloth, Fabric::COTTON, Integrator::Bdf2, [still(shape, V::zeros())]);
        rig.run(1.5, |rig| assert!(rig.clearance(distance) > 0.0));
        assert!(rig.heights()[1] > 0.15 && rig.heights()[0] < 0.05 && rig.most_stretch < 0.2, "{:?}", rig.heights());
    }
}

#[test]
fn scale_follows_each_shape_s_rule() {
    let [solid, hollow] = boxes(V::repeat(1.0));
    let capsule = ColliderShape::Capsule { radius: 0.5, length: 1.0 };
    for (shape, top) in [(solid, 0.25), (hollow, 0.25), (ball(0.5), 1.5), (capsule, 1.75), (ColliderShape::Plane, 0.0)]
    {
        let pose = Pose::new(V::zeros(), UnitQuaternion::identity(), v(-3.0, 0.5, 2.0));
        let mut rig = Rig::new(
            &sheet(3, 0.02, v(0.0, top + 0.1, 0.0), [0.0; 3]),
            canvas(),
            Integrator::Bdf2,
            [Obstacle::new(0, shape, pose)],
        );
        rig.run(0.5, |_| {});
        assert!((rig.centre().y - top - 0.002).abs() < 3e-4, "rests at {} on a top at {top}", rig.centre().y);
    }
}
