//! What a step keeps, what it reports, and what it survives.

use bevy_drape::sim::*;
use proptest::prelude::*;

use crate::sheet::{G, METHODS, Sheet, fabric, seeded};

fn stiff() -> Fabric {
    fabric(1000.0, 100.0, 1e-5)
}

/// Of a square metre of 7 × 7, whose edge particles have half the mass and corners a quarter.
fn centre_velocity(v: &[Vector3<f32>]) -> Vector3<f32> {
    let share = |index: usize| if index.is_multiple_of(6) { 0.5 } else { 1.0 };
    v.iter().enumerate().map(|(index, v)| v * share(index % 7) * share(index / 7)).sum::<Vector3<f32>>() / 36.0
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn a_tumbling_sheet_keeps_its_momentum(kicks in prop::collection::vec(prop::array::uniform3(-1.0..1f32), 49), damping in 1e-4..2e-3f32) {
        for method in METHODS {
            let mut fabric = stiff();
            fabric.damping = damping;
            let mut sheet = Sheet::new(&Shape::grid([1.0; 2], [7; 2]).unwrap(), fabric);
            (sheet.settings.integrator, sheet.settings.substeps, sheet.settings.tolerance) = (method, Substeps::Auto, 1e-5);
            sheet.v = kicks.iter().map(|&kick| kick.into()).collect();
            let expected = centre_velocity(&sheet.v) - Vector3::y() * G * 0.5;
            sheet.run(0.5);
            prop_assert!((centre_velocity(&sheet.v) - expected).norm() < 1e-3, "{method}");
        }
    }

    #[test]
    fn a_violent_drag_leaves_the_cloth_no_faster_than_the_hand(jumps in prop::collection::vec(prop::array::uniform3(-3.0..3f32), 12)) {
        for method in [Integrator::ImplicitEuler, Integrator::Bdf2] {
            let mut sheet = Sheet::swing(16, stiff());
            (sheet.settings.integrator, sheet.surroundings.air.density) = (method, 1.2);
            for &jump in &jumps {
                sheet.surroundings.grabs = vec![Target::new(250, jump.into())];
                sheet.run(0.05);
            }
            sheet.surroundings.grabs.clear();
            let released = sheet.step().energy();
            // The guard's reserve: 0.1 J, and 5% of the energy.
            let most = released + 0.1 + 0.05 * (released + 2.0);
            prop_assert!((0..240).all(|_| sheet.step().energy() < most), "{method}");
            prop_assert!(sheet.step().mean_stretch < 0.01, "{method}");
        }
    }

    #[test]
    fn extreme_but_valid_settings_never_give_a_state_that_is_not_finite(
        exponents in prop::array::uniform4(0.0..1f32),
        method in prop::sample::select(METHODS.to_vec()),
    ) {
        let [density, stretch, bending, dt] = exponents;
        let mut fabric = fabric(10f32.powf(9.9 * stretch - 3.0), 10.0, 10f32.powf(12.0 * bending - 9.1));
        fabric.density = 10f32.powf(6.9 * density - 4.0);
        let mut sheet = Sheet::swing(6, fabric);
        (sheet.settings.integrator, sheet.dt, sheet.surroundings.air.density) = (method, 10f32.powf(-5.0 * dt), 1.2);
        for _ in 0..30 {
            sheet.step();
            prop_assert!(sheet.x.iter().chain(&sheet.v).all(|vector| vector.iter().all(|part| part.is_finite())));
        }
    }
}

#[test]
fn heavy_damping_leaves_falling_and_spinning_alone() {
    let mut fabric = stiff();
    fabric.damping = 1.0;
    let tilted = Shape::grid([1.0; 2], [7; 2]).unwrap().map(|at| Vector3::new(at.x, 0.6 * at.z, 0.8 * at.z));
    let mut sheet = Sheet::new(&tilted, fabric);
    sheet.run(1.0);
    assert!((sheet.moved(|_| true) + Vector3::y() * G * 61.0 / 120.0).norm() < 2e-3, "{}", sheet.moved(|_| true));

    let mut sheet = Sheet::new(&Shape::grid([1.0; 2], [7; 2]).unwrap(), fabric);
    (sheet.surroundings.gravity, sheet.settings.integrator) = (Vector3::zeros(), Integrator::Bdf2);
    sheet.v = sheet.x.iter().map(|at| Vector3::y().cross(at) * 2.0).collect();
    let start = sheet.step().kinetic;
    assert!((sheet.run(2.0).kinetic / start - 1.0).abs() < 0.02);
}

#[test]
fn capped_cg_says_that_it_did_not_converge() {
    let mut sheet = Sheet::swing(16, stiff());
    assert_eq!(sheet.run(0.2).outcome, Outcome::Converged);
    sheet.settings.max_iterations = 1;
    let report = sheet.step();
    assert_eq!((report.outcome, report.cg_iterations), (Outcome::NotConverged, report.solves));
    assert!(report.residual > sheet.settings.tolerance);
}

#[test]
fn a_diverged_step_says_so_and_leaves_the_state_alone() {
    let mut sheet = Sheet::swing(16, stiff());
    sheet.settings.integrator = Integrator::ExplicitEuler;
    let before = (0..20).find_map(|_| Some(sheet.x.clone()).filter(|_| sheet.step().outcome == Outcome::Diverged));
    assert_eq!(before, Some(sheet.x));
}

#[test]
fn a_tenfold_stiffness_arrives_without_a_kick() {
    for (method, from, to) in [
        (Integrator::ImplicitEuler, 100.0, 1000.0),
        (Integrator::Bdf2, 100.0, 1000.0),
        (Integrator::Bdf2, 1000.0, 100.0),
    ] {
        let mut sheet = Sheet::new(&Shape::grid([1.0; 2], [11; 2]).unwrap(), fabric(from, from / 10.0, 1e-5))
            .pin(|at| at.z == -0.5);
        sheet.surroundings.gravity = Vector3::z() * G;
        sheet.run(3.0);
        sheet.settings.integrator = method;
        sheet.solver.set_fabric(fabric(to, to / 10.0, 1e-5)).unwrap();
        // The hem has 9 mm to go. Changed at once, it would ring at about 0.4 m/s.
        let speeds: Vec<f32> = (0..240).map(|_| (sheet.step(), sheet.top_speed()).1).collect();
        assert!(speeds.iter().all(|&speed| speed < 0.08), "{method}: {speeds:?}");
        assert!((sheet.moved(|at| at.z == 0.5).z * to / (0.1 * G) - 1.0).abs() < 0.03);
    }
}

/// The flag hangs from its −X edge. Returns the mean heading of its free edge in a second, and how much that edge shakes.
fn fly(flag: &mut Sheet) -> (f32, f32) {
    let (mut reach, mut speed) = (Vector3::zeros(), 0.0);
    for _ in 0..60 {
        assert_ne!(flag.step().outcome, Outcome::Diverged);
        reach += flag.moved(|at| at.x > 0.449) + Vector3::x() * 0.9;
        speed += flag.top_speed() / 60.0;
    }
    (reach.z.atan2(reach.x).to_degrees(), speed)
}

fn flag(fabric: Fabric, wind: Vector3<f32>) -> Sheet {
    let upright = Shape::grid([0.9, 0.6], [24, 16]).unwrap().map(|at| Vector3::new(at.x, -at.z, 0.0));
    let mut flag = Sheet::new(&upright, fabric).pin(|at| at.x < -0.449);
    (flag.surroundings.air.density, flag.surroundings.air.wind) = (1.2, wind);
    flag
}

#[test]
fn a_flag_flutters_and_follows_the_wind_round() {
    let mut flag = flag(Fabric::COTTON, Vector3::x() * 8.0);
    flag.surroundings.air.gusts = 0.1;
    flag.run(2.0);
    let (heading, speed) = fly(&mut flag);
    assert!(heading.abs() < 30.0 && speed > 1.0, "{heading}°, {speed} m/s");
    flag.surroundings.air.wind = Vector3::z() * 8.0;
    flag.run(2.0);
    assert!((fly(&mut flag).0 - 90.0).abs() < 30.0);
}

#[test]
fn silk_stays_whole_in_a_gale() {
    for method in [Integrator::ImplicitEuler, Integrator::Bdf2] {
        let mut flag = flag(Fabric::SILK, Vector3::new(24.0, 0.0, 7.0));
        (flag.settings.integrator, flag.surroundings.air.gusts) = (method, 0.4);
        assert!((0..300).all(|_| flag.step().max_stretch < 1.5 && flag.top_speed() < 100.0), "{method}");
        assert!((fly(&mut flag).0 - 16.0).abs() < 30.0);
    }
}

#[test]
fn pins_are_exact_and_move_steadily_through_substeps() {
    for method in METHODS {
        let mut sheet = Sheet::swing(6, Fabric::RUBBER);
        (sheet.settings.integrator, sheet.settings.substeps) =
            (method, Substeps::Exactly(if method.is_implicit() { 8 } else { 200 }));
        for _ in 0..10 {
            sheet.surroundings.pins.iter_mut().for_each(|pin| pin.position.x += 2.0 / 60.0);
            sheet.step();
            assert_eq!(sheet.x[0], sheet.surroundings.pins[0].position, "{method}");
            assert!((sheet.v[0] - Vector3::x() * 2.0).norm() < 1e-4, "{method}");
        }
    }
}

#[test]
fn a_change_of_method_rate_or_state_restarts_the_history() {
    let changes: [fn(&mut Sheet); 3] = [
        |sheet| sheet.dt /= 2.0,
        |sheet| sheet.x.iter_mut().skip(8).for_each(|at| at.y += 1e-3),
        |sheet| {
            sheet.settings.integrator = Integrator::BaraffWitkin;
            sheet.step();
        },
    ];
    for change in changes {
        let [mut running, mut fresh] = [(); 2].map(|()| Sheet::swing(8, stiff()));
        running.settings.integrator = Integrator::Bdf2;
        running.run(0.2);
        change(&mut running);
        // With no history BDF2 takes an implicit Euler step, so it must match one.
        (fresh.x, fresh.v, fresh.dt) = (running.x.clone(), running.v.clone(), running.dt);
        (running.settings.integrator, running.settings.tolerance, fresh.settings.tolerance) =
            (Integrator::Bdf2, 1e-5, 1e-5);
        assert_eq!(running.step().solves, fresh.step().solves);
        assert!(running.v.iter().zip(&fresh.v).all(|(a, b)| (a - b).norm() < 1e-3));
    }
}

#[test]
fn cloth_at_rest_sleeps_until_anything_changes() {
    let changes: [fn(&mut Sheet); 8] = [
        |sheet| sheet.surroundings.fans.push(Fan::new(-Vector3::y(), Vector3::y(), 5.0, 0.3)),
        |sheet| sheet.surroundings.air.wind.y = 1.0,
        |sheet| sheet.surroundings.gravity.x = 1.0,
        |sheet| sheet.surroundings.pins[0].position.y += 0.01,
        |sheet| sheet.surroundings.grabs.push(Target::new(20, Vector3::y())),
        |sheet| sheet.settings.tolerance = 0.001,
        |sheet| sheet.v[20].y = 1.0,
        |sheet| sheet.solver.set_fabric(Fabric::RUBBER).unwrap(),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        let mut sheet = Sheet::new(&Shape::grid([1.0; 2], [6; 2]).unwrap(), stiff()).pin(|at| at.z == -0.5);
        (sheet.surroundings.gravity, sheet.surroundings.air.density) = (Vector3::z() * G, 1.2);
        assert_eq!(sheet.run(3.0).outcome, Outcome::Asleep);
        change(&mut sheet);
        assert!(sheet.step().solves > 0, "change {index}");
    }
}

pub fn on_threads<R: Send>(count: usize, work: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(work)
}

#[test]
fn the_thread_count_does_not_change_a_bit() {
    let [one, two, five] = [1, 2, 5].map(|count| {
        on_threads(count, || {
            let mut sheet = Sheet::swing(72, stiff());
            sheet.surroundings.air.density = 1.2;
            (sheet.run(0.3).energy(), sheet.x)
        })
    });
    assert!(one == two && one == five);
}

#[test]
fn a_step_allocates_nothing() {
    on_threads(1, || {
        for method in METHODS {
            let mut sheet = Sheet::swing(if method.is_implicit() { 50 } else { 8 }, Fabric::COTTON);
            (sheet.settings.integrator, sheet.settings.substeps, sheet.surroundings.air.density) =
                (method, Substeps::Auto, 1.2);
            sheet.surroundings.grabs.push(Target::new(30, Vector3::zeros()));
            sheet.surroundings.fans.push(Fan::new(-Vector3::y(), Vector3::y(), 5.0, 0.3));
            sheet.run(0.05);
            assert_eq!(allocation_counter::measure(|| _ = sheet.run(0.2)).count_total, 0, "{method}");
        }
    });
}

#[test]
fn bad_arguments_are_refused_by_name() {
    type Fault = fn(&mut Sheet);
    let faults: [(&str, Fault); 8] = [
        ("direction", |sheet| sheet.surroundings.fans.push(Fan::new(Vector3::y(), Vector3::zeros(), 5.0, 0.3))),
        ("radius", |sheet| sheet.surroundings.fans.push(Fan::new(Vector3::y(), Vector3::y(), 5.0, f32::NAN))),
        ("dt", |sheet| sheet.dt = f32::NAN),
        ("tolerance", |sheet| sheet.settings.tolerance = 0.0),
        ("substeps", |sheet| sheet.settings.substeps = Substeps::Exactly(0)),
        ("wind", |sheet| sheet.surroundings.air.wind.x = f32::INFINITY),
        ("99", |sheet| sheet.surroundings.pins[0].particle = 99),
        ("15 positions", |sheet| _ = sheet.v.pop()),
    ];
    for (word, fault) in faults {
        let mut sheet = Sheet::swing(4, stiff());
        fault(&mut sheet);
        let error =
            sheet.solver.step(&mut sheet.x, &mut sheet.v, sheet.dt, &sheet.settings, &sheet.surroundings).unwrap_err();
        assert!(error.to_string().contains(word), "{error}");
    }
}
