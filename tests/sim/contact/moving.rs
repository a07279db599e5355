//! Obstacles that move, turn and grow.

use bevy_drape::sim::*;

use super::rig::*;

const SOME: [Integrator; 3] = [Integrator::ImplicitEuler, Integrator::Bdf2, Integrator::EulerCromer];

#[test]
fn a_fast_obstacle_does_not_tunnel_through_cloth() {
    let [board, hollow] = boxes(v(2.0, 0.01, 2.0));
    for shape in [board, hollow, mesh(&sheet(2, 2.0, V::zeros(), [0.0; 3])), ColliderShape::Plane, ball(0.2)] {
        for method in SOME {
            let mut rig = Rig::new(
                &sheet(9, 0.3, V::zeros(), [0.0; 3]),
                damped(),
                method,
                [still(shape.clone(), v(0.0, -0.7, 0.0))],
            );
            rig.world.air.density = 0.0;
            for _ in 0..6 {
                rig.world.obstacles[0].to.position.y += 30.0 * STEP;
                rig.step();
                assert!(rig.x[40].y > rig.world.obstacles[0].to.position.y, "{shape:?} went through with {method}");
            }
        }
    }
}

#[test]
fn a_sliding_obstacle_drags_cloth_by_friction_alone() {
    let [solid, hollow] = boxes(v(4.0, 0.2, 4.0));
    for (shape, top) in [(solid, 0.1), (hollow, 0.1), (ColliderShape::Plane, 0.0)] {
        for (method, substeps) in
            [(SOME[0], Substeps::Exactly(3)), (SOME[1], Substeps::Auto), (SOME[2], Substeps::Auto)]
        {
            for (friction, speed) in [(0.5, 0.5), (0.0, 0.0)] {
                let mut rig = Rig::new(
                    &sheet(5, 0.3, v(0.3, top + 0.002, 0.0), [0.0; 3]),
                    damped(),
                    method,
                    [still(shape.clone(), V::zeros())],
                );
                (rig.world.obstacles[0].friction, rig.settings.substeps) = (friction, substeps);
                for _ in 0..40 {
                    rig.world.obstacles[0].to.position.x += 0.5 * STEP;
                    assert_eq!(rig.step().outcome, Outcome::Converged, "{shape:?}, {method}");
                }
                assert!((rig.v[12].x - speed).abs() < 0.01, "{shape:?}, {method}, {friction}: {} m/s", rig.v[12].x);
            }
        }
    }
}

#[test]
fn a_spinning_ball_turns_the_cloth_with_it() {
    for shape in [ball(0.25), mesh(&globe(0.25, 10)), ColliderShape::Capsule { radius: 0.25, length: 0.01 }] {
        let mut rig = Rig::new(
            &sheet(14, 0.8, v(0.0, 0.3, 0.0), [0.0; 3]),
            canvas(),
            Integrator::Bdf2,
            [still(shape, V::zeros())],
        );
        let mut spins = Vec::new();
        rig.run(4.0, |rig| {
            rig.world.obstacles[0].to.rotation *= turn([0.0, 90.0 * STEP, 0.0]);
            let on_top = rig.x.iter().zip(&rig.v).filter(|(x, _)| x.y > 0.22);
            let (moment, inertia) =
                on_top.fold((0.0, 0.0), |(a, b), (x, v)| (a + x.cross(v).y, b + x.xz().norm_squared()));
            spins.push(f32::to_degrees(moment / inertia));
        });
        let spin = spins[180..].iter().sum::<f32>() / 60.0;
        assert!((spin - 90.0).abs() < 3.0, "{:?}: {spin}°/s", rig.world.obstacles[0].shape);
    }
}

#[test]
fn a_growing_obstacle_lifts_the_cloth() {
    let [solid, hollow] = boxes(V::repeat(0.2));
    for shape in [ball(0.1), solid, hollow] {
        let mut rig = Rig::new(
            &sheet(12, 1.0, v(0.0, 0.11, 0.0), [0.0; 3]),
            canvas(),
            Integrator::Bdf2,
            [still(shape, V::zeros())],
        );
        rig.run(1.0, |rig| {
            let Pose { scale, .. } = rig.world.obstacles[0].to;
            assert!(rig.clearance(|point| point.norm() - 0.1 * scale.x) > 0.0);
            rig.world.obstacles[0].to.scale += V::repeat(STEP);
        });
        assert!(rig.heights()[1] > 0.19);
    }
}

#[test]
fn pinched_cloth_does_not_explode_and_recovers() {
    let [solid, hollow] = boxes(V::repeat(0.4));
    for shape in [ball(0.2), solid, hollow] {
        for method in SOME {
            let obstacles = [still(shape.clone(), v(0.0, 0.25, 0.0)), floor(0.5)];
            let mut rig = Rig::new(&sheet(12, 0.8, v(0.0, 0.002, 0.0), [0.0, 10.0, 0.0]), damped(), method, obstacles);
            for speed in [-0.2, 0.0, 0.2, 0.0] {
                rig.run(0.5, |rig| rig.world.obstacles[0].to.position.y += speed * STEP);
            }
            let (stretch, speed, [low, high]) = (rig.most_stretch, rig.top_speed, rig.heights());
            assert!(stretch < 0.2 && speed < 2.0, "{shape:?}, {method}: stretch {stretch}, {speed} m/s");
            assert!(low > 0.0 && high < 0.02, "{shape:?}, {method}: from {low} to {high} m");
        }
    }
}

#[test]
fn a_pin_dragged_through_an_obstacle_takes_the_cloth_along() {
    for shape in boxes(V::repeat(0.2)).into_iter().chain([ball(0.1)]) {
        let mut rig = Rig::new(
            &sheet(10, 0.4, v(-0.4, 0.0, 0.2), [0.0; 3]),
            canvas(),
            Integrator::Bdf2,
            [still(shape, V::zeros())],
        );
        rig.world.pins.push(Target::new(9, rig.x[9]));
        rig.run(2.5, |rig| rig.world.pins[0].position.x += 0.5 * STEP);
        assert!(rig.clearance(from_cube(0.1)) > 0.1 && rig.step().max_stretch < 0.1);
    }
}
