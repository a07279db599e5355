//! Contact keeps the solver's other promises: sleep, refusals, memory and repeatable bits.

use bevy_drape::sim::*;

use super::rig::*;

fn asleep_on_a_floor() -> Rig {
    let mut rig = Rig::new(&sheet(6, 0.3, v(0.0, 0.02, 0.0), [0.0; 3]), canvas(), Integrator::Bdf2, [floor(0.5)]);
    rig.run(1.5, |_| {});
    let report = rig.step();
    assert_eq!((report.outcome, report.contacts), (Outcome::Asleep, 36));
    rig
}

#[test]
fn sleeping_cloth_wakes_when_what_it_touches_changes() {
    let changes: [fn(&mut Surroundings); 4] = [
        |world| world.obstacles.clear(),
        |world| world.obstacles[0].to.position.x += 0.01,
        |world| world.obstacles.push(still(ball(0.1), V::zeros())),
        |world| world.self_collision = true,
    ];
    for change in changes {
        let mut rig = asleep_on_a_floor();
        change(&mut rig.world);
        assert_ne!(rig.step().outcome, Outcome::Asleep);
    }
}

#[test]
fn bad_obstacles_are_refused() {
    let spoilers: [fn(&mut Obstacle); 7] = [
        |obstacle| obstacle.friction = -1.0,
        |obstacle| obstacle.to.position.x = f32::NAN,
        |obstacle| obstacle.from.scale.y = f32::INFINITY,
        |obstacle| obstacle.to.rotation = turn([f32::NAN; 3]),
        |obstacle| obstacle.shape = ball(-1.0),
        |obstacle| obstacle.shape = ColliderShape::Capsule { radius: 1.0, length: f32::NAN },
        |obstacle| obstacle.shape = ColliderShape::Box { size: [1.0, -1.0, 1.0] },
    ];
    for spoil in spoilers {
        let Rig { mut solver, mut x, mut v, settings, mut world, .. } = asleep_on_a_floor();
        spoil(&mut world.obstacles[0]);
        assert!(matches!(solver.step(&mut x, &mut v, STEP, &settings, &world), Err(ClothError::OutOfRange { .. })));
    }
    assert_eq!(ColliderMesh::new(&Shape::new(vec![V::zeros(); 3], [[0, 1, 2]])), Err(ClothError::NoFaces));
}

#[test]
fn degenerate_obstacles_are_harmless() {
    let [solid, hollow] = boxes(V::repeat(0.2));
    let flat = ColliderShape::Box { size: [0.0; 3] };
    for shape in [solid, hollow, flat, ball(0.0), ball(0.1), ColliderShape::Capsule { radius: 0.0, length: 0.0 }] {
        for scale in [V::zeros(), v(1.0, 0.0, 1.0), V::repeat(-1.0)] {
            let obstacle = Obstacle::new(0, shape.clone(), Pose::new(V::zeros(), UnitQuaternion::identity(), scale));
            let mut rig = Rig::new(
                &sheet(5, 0.4, V::zeros(), [0.0; 3]),
                canvas(),
                Integrator::Bdf2,
                [obstacle.clone(), obstacle],
            );
            rig.world.obstacles[1].id = rig.world.obstacles[0].id;
            rig.run(0.3, |_| {});
            assert!(rig.top_speed < 5.0, "{shape:?} at {scale:?}: {} m/s", rig.top_speed);
        }
    }
}

#[test]
fn a_method_that_blows_up_in_contact_says_so() {
    let [_, hollow] = boxes(V::repeat(0.2));
    let obstacles = [floor(0.5), still(hollow, V::zeros())];
    let mut rig =
        Rig::new(&sheet(12, 0.5, v(0.0, 0.12, 0.0), [0.0; 3]), canvas(), Integrator::ExplicitEuler, obstacles);
    (rig.settings.substeps, rig.world.self_collision) = (Substeps::Exactly(4), true);
    let mut outcomes =
        (0..60).map(|_| rig.solver.step(&mut rig.x, &mut rig.v, STEP, &rig.settings, &rig.world).unwrap().outcome);
    assert!(outcomes.any(|outcome| outcome == Outcome::Diverged));
}

#[test]
fn obstacles_out_of_reach_change_nothing() {
    let ends = [vec![], vec![floor(0.5)]].map(|obstacles| {
        let mut rig = Rig::new(&sheet(12, 0.5, v(0.0, 2.0, 0.0), [0.0; 3]), canvas(), Integrator::Bdf2, obstacles);
        rig.world.pins = [0, 11].map(|corner| Target::new(corner, rig.x[corner])).to_vec();
        rig.run(1.0, |_| {});
        rig.x
    });
    assert_eq!(ends[0], ends[1]);
}

fn folding(particles: u32) -> Rig {
    let [_, hollow] = boxes(V::repeat(0.2));
    let cloth = sheet(particles, 0.6, v(0.0, 0.42, 0.0), [80.0, 0.0, 5.0]);
    let mut rig = Rig::new(&cloth, canvas(), Integrator::Bdf2, [floor(0.8), still(hollow, V::zeros())]);
    rig.world.self_collision = true;
    rig
}

#[test]
fn a_step_in_steady_contact_allocates_nothing() {
    let mut rig = folding(16);
    rig.settings.sleep = false;
    rig.run(4.0, |_| {});
    assert_eq!(allocation_counter::measure(|| rig.run(0.5, |_| {})).count_total, 0);
}

#[test]
fn the_bits_are_the_same_at_any_thread_count() {
    let [one, three] = [1, 3].map(|threads| {
        let mut rig = folding(48);
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| rig.run(0.45, |_| {}));
        rig.x
    });
    assert!(one == three);
}

#[test]
fn a_pin_that_rests_inside_a_collider_allocates_nothing() {
    for pole in boxes(v(0.05, 1.0, 0.05)) {
        let mut rig =
            Rig::new(&sheet(8, 0.5, v(0.25, 0.0, 0.25), [0.0; 3]), canvas(), NEWTON[0], [still(pole, V::zeros())]);
        rig.settings.sleep = false;
        rig.world.pins.push(Target::new(0, rig.x[0]));
        rig.run(8.0, |_| {});
        rig.reports.clear();
        assert_eq!(allocation_counter::measure(|| rig.run(0.25, |_| {})).count_total, 0);
    }
}

#[test]
fn cloth_rests_at_its_thickness_on_a_ball_much_finer_than_itself() {
    let ball = still(mesh(&globe(0.1, 60)), V::zeros());
    let mut rig = Rig::new(&sheet(21, 0.4, v(0.0, 0.11, 0.0), [0.0; 3]), canvas(), NEWTON[0], [ball]);
    rig.run(1.5, |_| {});
    let gap = rig.x.iter().map(|point| point.norm() - 0.1).fold(f32::MAX, f32::min);
    assert!((0.001..0.0025).contains(&gap), "{gap} m");
    assert!(rig.reports.iter().all(|report| report.outcome != Outcome::Limited));
    // The ball has 14,400 triangles, and the cloth 441 particles.
    assert!(rig.step().contacts < 441);
}

#[test]
fn steps_wait_for_the_pool_that_a_game_supplies() {
    use std::sync::{Arc, Barrier};
    let pool = Arc::new(rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap());
    let (gate, mut rig) = (Arc::new(Barrier::new(3)), folding(32));
    let held = gate.clone();
    pool.spawn_broadcast(move |_| (0..2).for_each(|_| _ = held.wait()));
    gate.wait();
    set_thread_pool(pool);
    let step = std::thread::spawn(move || rig.step());
    std::thread::sleep(std::time::Duration::from_millis(200));
    let has_waited = !step.is_finished();
    gate.wait();
    assert!(has_waited && step.join().unwrap().outcome == Outcome::Converged);
}
