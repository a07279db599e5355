//! Settings at the ends of their ranges. A step may diverge and say so, but never panics or hides a NaN.
//!
//! `DRAPE_FUZZ_CASES` raises the number of cases.

use std::cell::Cell;

use bevy_drape::sim::*;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

type V = Vector3<f32>;

/// The usual value as often as the two ends together, so that each extreme is also met nearly alone.
fn ends(low: f32, usual: f32, high: f32) -> impl Strategy<Value = f32> {
    select(vec![usual, usual, low, high])
}

prop_compose! {
    fn fabric()(
        density in ends(1e-4, 0.15, 1e3),
        stretch in ends(1e-3, 1e3, 1e7),
        shear in ends(0.0, 15.0, 1e7),
        bending in ends(0.0, 2e-5, 1e3),
        damping in ends(0.0, 1e-4, 10.0),
        thickness in ends(1e-5, 0.002, 1.0),
        friction in ends(0.0, 0.4, 10.0),
    ) -> Fabric {
        let mut fabric = Fabric::COTTON;
        (fabric.density, fabric.stretch, fabric.shear, fabric.bending) = (density, stretch, shear, bending);
        (fabric.damping, fabric.thickness, fabric.friction) = (damping, thickness, friction);
        fabric
    }
}

prop_compose! {
    fn settings()(
        integrator in select({
            use Integrator::*;
            vec![ImplicitEuler, Bdf2, BaraffWitkin, ExplicitEuler, EulerCromer, Verlet, Rk4]
        }),
        substeps in prop_oneof![6 => Just(Substeps::Exactly(1)), 3 => Just(Substeps::Exactly(7)), 1 => Just(Substeps::Auto)],
        preconditioner in select(vec![Preconditioner::Multigrid, Preconditioner::BlockJacobi, Preconditioner::None]),
        tolerance in ends(1e-9, 0.02, 1.0),
        max_iterations in select(vec![100, 1, 10_000]),
    ) -> SolverSettings {
        let mut settings = SolverSettings::default();
        (settings.integrator, settings.substeps, settings.preconditioner) = (integrator, substeps, preconditioner);
        (settings.tolerance, settings.max_iterations) = (tolerance, max_iterations);
        settings
    }
}

prop_compose! {
    fn obstacle()(
        kind in 0..5usize,
        size in ends(1e-4, 0.3, 1e4),
        scale in ends(1e-6, 1.0, 1e6),
        depth in select(vec![0.31f32, 0.0]),
        travel in ends(0.0, 0.01, 1e5),
        friction in ends(0.0, 0.5, 10.0),
    ) -> Obstacle {
        let shape = match kind {
            0 => ColliderShape::Plane,
            1 => ColliderShape::Sphere { radius: size },
            2 => ColliderShape::Capsule { radius: size, length: 0.0 },
            3 => ColliderShape::Box { size: [size, 0.6, 0.6] },
            _ => ColliderShape::Mesh(ColliderMesh::new(&Shape::grid([size; 2], [3, 3]).unwrap()).unwrap()),
        };
        let pose = |height: f32| Pose::new(V::y() * height, UnitQuaternion::identity(), V::repeat(scale));
        let mut obstacle = Obstacle::new(0, shape, pose(-depth));
        (obstacle.to, obstacle.friction) = (pose(travel - depth), friction);
        obstacle
    }
}

prop_compose! {
    fn surroundings()(
        gravity in ends(0.0, 9.81, 1e4),
        density in ends(0.0, 1.2, 2000.0),
        wind in ends(0.0, 3.0, 1000.0),
        gusts in ends(0.0, 0.3, 10.0),
        obstacle in prop::option::of(obstacle()),
        self_collision: bool,
    ) -> Surroundings {
        let mut world = Surroundings::default();
        (world.gravity, world.self_collision) = (V::y() * -gravity, self_collision);
        (world.air.density, world.air.wind, world.air.gusts) = (density, V::z() * wind, gusts);
        world.obstacles.extend(obstacle);
        world
    }
}

fn config() -> ProptestConfig {
    ProptestConfig {
        cases: std::env::var("DRAPE_FUZZ_CASES").map_or(300, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(7),
        max_shrink_iters: 200,
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

#[test]
fn a_step_is_finite_or_says_that_it_diverged() {
    let sound_steps = Cell::new(0);
    proptest!(config(), |(
        (fabric, settings, mut world) in (fabric(), settings(), surroundings()),
        particles in select(vec![[4, 4], [2, 2], [9, 2], [7, 7]]),
        (size, away, speed) in (ends(1e-4, 1.0, 1e4), select(vec![0.0, 0.0, 0.0, 1e5]), ends(0.0, 1.0, 1e5)),
        dt in ends(1e-5, 1.0 / 60.0, 1.0),
        (pins, pull) in (select(vec![2, 0, usize::MAX]), ends(0.0, 0.01, 1e5)),
    )| {
        let tilt = UnitQuaternion::from_euler_angles(0.3, 0.2, 0.1);
        let shape = Shape::grid([size; 2], particles).unwrap().map(|point| tilt * point + V::x() * away);
        // Far from the origin, f32 has no room for a small cloth.
        let Ok(model) = Model::new(&shape) else { return Ok(()) };
        let mut x = model.rest_positions().to_vec();
        let mut v = vec![V::y() * -speed; x.len()];
        let mut solver = Solver::new(model, fabric).unwrap();
        world.pins.extend(x.iter().enumerate().take(pins).map(|(particle, at)| Target::new(particle, at + V::x() * pull)));
        for _ in 0..4 {
            let before = (x.clone(), v.clone());
            let report = solver.step(&mut x, &mut v, dt, &settings, &world).unwrap();
            if report.outcome == Outcome::Diverged {
                prop_assert_eq!((x, v), before);
                break;
            }
            prop_assert!(x.iter().chain(&v).flatten().all(|part| part.is_finite()), "{report:?}");
            let gauges = [report.kinetic, report.potential, report.elastic, report.max_stretch.into(), f64::from(report.residual)];
            prop_assert!(gauges.iter().all(|gauge| gauge.is_finite()), "{report:?}");
            world.obstacles.iter_mut().for_each(|obstacle| obstacle.from = obstacle.to);
            sound_steps.set(sound_steps.get() + 1);
        }
    });
    assert!(sound_steps.get() > config().cases, "only {} steps were checked", sound_steps.get());
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn so_is_a_step_of_the_spring(
        (mass, stiffness, damping) in (ends(1e-6, 1.0, 1e6), ends(0.0, 40.0, 1e9), ends(0.0, 0.1, 1e9)),
        (x0, v0, dt) in (ends(0.0, 0.5, 1e5), ends(-1e5, 0.0, 1e5), ends(1e-5, 1.0 / 60.0, 1.0)),
        (mut settings, is_finest) in (settings(), prop::bool::weighted(0.1)),
    ) {
        if is_finest {
            settings.substeps = Substeps::Exactly(10_000);
        }
        let (oscillator, mut world) = (Oscillator::new(mass, stiffness, damping), Surroundings::default());
        (world.gravity, world.pins) = (V::zeros(), vec![Target::new(0, V::zeros())]);
        let mut solver = Solver::for_oscillator(oscillator).unwrap();
        let (mut x, mut v) = ([V::zeros(), V::x() * x0], [V::zeros(), V::x() * v0]);
        for step in 1..=4u8 {
            let report = solver.step(&mut x, &mut v, dt, &settings, &world).unwrap();
            let exact = oscillator.exact(x0.into(), v0.into(), f64::from(dt) * f64::from(step));
            prop_assert!([x[1].x.into(), v[1].x.into(), exact.0, exact.1].iter().all(|part| part.is_finite()), "{report:?} {exact:?}");
            prop_assert!(report.outcome == Outcome::Diverged || report.energy().is_finite(), "{report:?}");
        }
    }
}
