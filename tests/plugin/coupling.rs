//! Cloth that pushes avian's bodies back.

use avian3d::prelude::*;
use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy_drape::prelude::*;

use crate::game::*;
use crate::snapshots::{Checkpoint, film};
use crate::travel::{FAR, shift};

const G: f32 = 9.81;

fn physics() -> App {
    game_with((ClothPlugin::default(), PhysicsPlugins::default()))
}

fn trampoline(app: &mut App, more: impl Bundle) -> Entity {
    let mesh = add(app, Plane3d::default().mesh().size(1.0, 1.0).subdivisions(15).build());
    let pins = [Dir3::X, Dir3::NEG_X, Dir3::Z, Dir3::NEG_Z].map(Pin::side);
    let pins = Children::spawn(SpawnIter(pins.into_iter()));
    app.world_mut().spawn((mesh, Cloth::new(Fabric::DENIM), ClothLoad::default(), pins)).insert(more).id()
}

fn body(app: &mut App, mass: f32, at: Vec3, more: impl Bundle) -> Entity {
    let coupled =
        (RigidBody::Dynamic, Mass(mass), ClothCoupling, ClothLoad::default(), Transform::from_translation(at));
    app.world_mut().spawn((coupled, more)).id()
}

fn place(app: &App, body: Entity) -> Vec3 {
    let position = app.world().get::<Position>(body).unwrap().0;
    assert!(position.abs_diff_eq(app.world().get::<GlobalTransform>(body).unwrap().translation(), 1e-5));
    position
}

fn velocity(app: &App, body: Entity) -> Vec3 {
    app.world().get::<LinearVelocity>(body).unwrap().0
}

/// As a mass under gravity, kg.
fn borne(app: &App, entity: Entity) -> f32 {
    app.world().get::<ClothLoad>(entity).unwrap().force.y / G
}

#[test]
fn a_ball_rests_on_a_trampoline_at_any_rate_but_only_if_it_is_coupled() {
    let mut heights = Vec::new();
    for rate in [None, Some(32.0), Some(128.0), Some(100.0)] {
        let mut app = physics();
        let cloth = trampoline(&mut app, solver(Integrator::ImplicitEuler, rate));
        let ball = body(&mut app, 5.0, Vec3::Y * 0.4, (Collider::sphere(0.15), SleepingDisabled));
        run(&mut app, 448);
        // It goes on rocking a little over the facets, so these are means over a second.
        let sample =
            |app: &App| Vec4::new(place(app, ball).y, velocity(app, ball).y, borne(app, ball), borne(app, cloth));
        let mean = (0..64).map(|_| (app.update(), sample(&app)).1).sum::<Vec4>() / 64.0;
        // A rate that beats against the clock makes the velocity waver.
        assert!(mean.y.abs() < 0.005 || rate == Some(100.0), "{rate:?}: {mean}");
        assert!((mean.z - 5.0).abs() < 0.05 && (mean.w + 5.4).abs() < 0.05, "{rate:?}: {mean}");
        heights.push(mean.x);

        app.world_mut().entity_mut(ball).remove::<ClothCoupling>();
        run(&mut app, 32);
        assert!((velocity(&app, ball).y + 0.5 * G).abs() < 0.1);
    }
    assert!(heights.iter().all(|height| (height - heights[0]).abs() < 2e-3), "{heights:?}");
}

#[test]
fn a_spinning_body_with_child_colliders_shares_its_momentum_with_loose_cloth() {
    let mut app = in_space(physics());
    app.insert_resource(Gravity::ZERO);
    let mesh = add(&mut app, Plane3d::default().mesh().size(1.0, 1.0).subdivisions(15).build());
    let cloth = app.world_mut().spawn((mesh, Cloth::new(Fabric::DENIM))).id();
    let lobes = Collider::compound([0.0, 0.15].map(|z| (Vec3::Z * z, Quat::IDENTITY, Collider::sphere(0.1))).to_vec());
    let parts = children![(lobes, Transform::from_xyz(0.2, 0.0, 0.0))];
    let motion = (LinearVelocity(Vec3::NEG_Y * 2.0), AngularVelocity(Vec3::Y), parts);
    let thrown = body(&mut app, 0.5, Vec3::Y * 0.3, motion);
    run(&mut app, 40);
    let masses = app.world_mut().run_system_once(move |it: ClothParticles| it.masses(cloth).unwrap()).unwrap();
    let of_cloth: Vec3 =
        masses.iter().zip(app.world().get::<Velocities>(cloth).unwrap().iter()).map(|(m, v)| m * v).sum();
    let mass = app.world().get::<ComputedMass>(thrown).unwrap().value();
    let total = of_cloth + velocity(&app, thrown) * mass;
    assert!(of_cloth.y < -0.25 && total.abs_diff_eq(Vec3::NEG_Y * 2.0 * mass, 1e-3), "{of_cloth} {total}");
}

#[test]
fn a_body_hangs_from_two_cloths_that_share_its_weight() {
    let mut app = physics();
    let load = body(&mut app, 30.0, Vec3::NEG_Y * 1.1, (Collider::cuboid(0.6, 0.2, 1.0), SleepingDisabled));
    let cloths = [-0.4, 0.4].map(|z| {
        let (mesh, pins) =
            (add(&mut app, cape(7)), children![Pin::side(Dir3::Y), Pin::side(Dir3::NEG_Y).following(load)]);
        let placed = (Transform::from_xyz(0.0, 0.0, z), ClothLayers::NONE, ClothLoad::default());
        app.world_mut().spawn((mesh, Cloth::new(Fabric::DENIM), pins, placed)).id()
    });
    let lowest = (0..768).map(|_| (app.update(), place(&app, load).y).1).fold(0.0, f32::min);
    let hem = positions(&app, cloths[0]).iter().map(|at| at.y).fold(0.0, f32::min);
    let (expected, stretch) = ((15.0 + 0.12) * G / (3000.0 * 0.6), -1.0 - hem);
    println!("two strips stretch by {:.4} of Hooke's law", stretch / expected);
    assert!((stretch / expected - 1.0).abs() < 0.005 && -1.1 - lowest < 2.0 * expected, "{stretch} {lowest}");
    assert!(
        cloths.iter().all(|&cloth| (borne(&app, cloth) + 15.24).abs() < 0.1) && velocity(&app, load).length() < 0.005
    );
    // It had fallen for one tick when the pins caught it.
    assert!((place(&app, load).y + 1.1 + stretch).abs() < G / 64.0 / 64.0);
}

#[test]
fn a_body_hangs_from_a_slit_strip_and_falls_once_that_is_cut_across() {
    let mut app = physics();
    let load = body(&mut app, 5.0, Vec3::NEG_Y * 1.1, (Collider::cuboid(0.6, 0.2, 0.2), SleepingDisabled));
    let (mesh, pins) = (add(&mut app, cape(7)), children![Pin::side(Dir3::Y), Pin::side(Dir3::NEG_Y).following(load)]);
    let cloth = app.world_mut().spawn((mesh, Cloth::new(Fabric::DENIM), pins, ClothLayers::NONE)).id();
    let cut = |app: &mut App, stroke: [[f32; 2]; 2], ticks: u32| {
        let [from, to] = stroke.map(|[x, y]| [-1.0, 1.0].map(|z| Vec3::new(x, y, z)));
        app.world_mut().write_message(ClothCut::new(cloth, from, to));
        run(app, ticks);
    };
    run(&mut app, 64);
    cut(&mut app, [[0.03, -0.5], [0.03, -1.2]], 192);
    assert!(positions(&app, cloth).len() > 49 && (borne(&app, load) - 5.0).abs() < 0.1);
    cut(&mut app, [[-0.5, -0.25], [0.5, -0.25]], 32);
    assert!((velocity(&app, load).y + 0.5 * G).abs() < 0.3, "{}", velocity(&app, load));
    assert!(positions(&app, cloth).iter().all(|at| at.y > -0.3 || at.y < place(&app, load).y + 0.9));
}

#[test]
fn a_body_sleeps_on_cloth_and_wakes_when_the_cloth_moves_or_goes() {
    let mut app = physics();
    let cloth = trampoline(&mut app, ());
    let crated = body(&mut app, 2.0, Vec3::Y * 0.11, Collider::cuboid(0.3, 0.2, 0.3));
    run(&mut app, 400);
    assert!(app.world().entity(crated).contains::<Sleeping>() && outcome(&app, cloth) == Outcome::Asleep);
    assert!((borne(&app, crated) - 2.0).abs() < 0.1);
    let rest = place(&app, crated).y;
    for _ in 0..64 {
        app.world_mut().get_mut::<Transform>(cloth).unwrap().translation.y += 0.005;
        app.update();
    }
    run(&mut app, 400);
    assert!((place(&app, crated).y - rest - 0.32).abs() < 0.005 && app.world().entity(crated).contains::<Sleeping>());
    app.world_mut().despawn(cloth);
    run(&mut app, 34);
    assert!((velocity(&app, crated).y + 0.5 * G).abs() < 0.3, "{}", velocity(&app, crated));
}

#[test]
fn a_body_on_another_is_borne_too() {
    let mut app = physics();
    let cloth = trampoline(&mut app, ());
    let slab = || (Collider::cuboid(0.4, 0.1, 0.4), SleepingDisabled);
    let [lower, upper] = [0.06, 0.16].map(|height| body(&mut app, 3.0, Vec3::Y * height, slab()));
    run(&mut app, 320);
    assert!((borne(&app, cloth) + 6.4).abs() < 0.05 && velocity(&app, upper).length() < 0.005);
    assert!((place(&app, upper).y - place(&app, lower).y - 0.1).abs() < 2e-3);
}

/// A square sail of 0.6 m² stands 1 m up on a block of 5 kg. Returns how far the block has gone after four seconds.
fn sailed(more: impl Bundle) -> Transform {
    let mut app = physics();
    app.insert_resource(Wind::new(Vec3::Z * 4.0));
    app.world_mut().spawn((RigidBody::Static, Collider::half_space(Vec3::Y), Transform::from_xyz(0.0, -0.1, 0.0)));
    let block = body(&mut app, 5.0, Vec3::ZERO, (Collider::cuboid(1.0, 0.2, 2.0), SleepingDisabled, more));
    let (mesh, pins) = (add(&mut app, cape(7)), children![Pin::side(Dir3::Y), Pin::side(Dir3::NEG_Y)]);
    app.world_mut().spawn((mesh, Cloth::default(), pins, Transform::from_xyz(0.0, 1.2, 0.0), ChildOf(block)));
    run(&mut app, 256);
    *app.world().get::<Transform>(block).unwrap()
}

#[test]
fn a_sail_drives_a_body_along_its_free_axes_unless_friction_holds_it() {
    let ice = Friction::ZERO.with_combine_rule(CoefficientCombine::Min);
    let free = sailed((ice, LockedAxes::ROTATION_LOCKED));
    assert!(free.translation.z > 3.0 && free.translation.z < 16.0 && free.rotation.is_near_identity(), "{free:?}");
    assert_eq!(sailed((ice, LockedAxes::new().lock_translation_z())).translation.z, 0.0);
    let held = sailed(Friction::new(1.0)).translation.z;
    println!("on ice it goes {} m, and on rubber {held} m", free.translation.z);
    assert!(held.abs() < 0.01, "{held}");
}

#[test]
fn a_body_that_is_put_elsewhere_or_paused_is_given_no_speed() {
    let mut app = physics();
    trampoline(&mut app, ());
    let ball = body(&mut app, 2.0, Vec3::Y * 0.16, (Collider::sphere(0.15), SleepingDisabled));
    run(&mut app, 200);
    let rest = place(&app, ball);
    app.world_mut().resource_mut::<Time<Physics>>().pause();
    run(&mut app, 20);
    app.world_mut().resource_mut::<Time<Physics>>().unpause();
    run(&mut app, 2);
    assert!(place(&app, ball).distance(rest) < 2e-3 && velocity(&app, ball).y.abs() < 0.05);
    app.world_mut().get_mut::<Transform>(ball).unwrap().translation = Vec3::new(0.2, 0.5, 0.0);
    run(&mut app, 8);
    assert!(velocity(&app, ball).abs_diff_eq(Vec3::NEG_Y * G / 8.0, 0.05), "{}", velocity(&app, ball));
    assert!((place(&app, ball).x - 0.2).abs() < 0.01);
}

#[test]
fn a_bouncing_ball_is_rewound_with_its_trampoline() {
    let mut app = physics();
    let cloth = trampoline(&mut app, ());
    let ball = body(&mut app, 5.0, Vec3::new(0.1, 0.4, 0.0), Collider::sphere(0.15));
    run(&mut app, 17);
    assert!(borne(&app, ball) > 1.0);
    let motion = app.world().entity(ball).components::<(&Position, &Rotation, &LinearVelocity, &AngularVelocity)>();
    let (motion, checkpoint) = ((*motion.0, *motion.1, *motion.2, *motion.3), Checkpoint::take(&mut app));
    let first = (film(&mut app, &[cloth], 40, |_, _| {}), place(&app, ball));
    app.world_mut().entity_mut(ball).insert(motion);
    checkpoint.restore(&mut app);
    let again = film(&mut app, &[cloth], 40, |_, _| {});
    assert_eq!((first.0.iter().zip(&again).position(|(a, b)| a != b), place(&app, ball)), (None, first.1));
}

#[test]
fn a_ball_stays_on_its_trampoline_when_the_origin_shifts() {
    for (is_announced, is_fixed, rate) in
        [(true, false, None), (false, false, None), (true, true, None), (false, true, None), (true, false, Some(16.0))]
    {
        let mut app = physics();
        let cloth = trampoline(&mut app, solver(Integrator::ImplicitEuler, rate));
        let ball = body(&mut app, 5.0, Vec3::Y * 0.15, (Collider::sphere(0.15), SleepingDisabled));
        run(&mut app, 129);
        let before = place(&app, ball);
        let once = (move |world: &mut World| shift(world, FAR, false, is_announced)).run_if(run_once);
        match is_fixed {
            true => app.add_systems(FixedUpdate, once),
            false => app.add_systems(Update, once),
        };
        for tick in 0..16 {
            app.update();
            let torque = app.world().get::<ClothLoad>(cloth).unwrap().torque;
            let case = (is_announced, is_fixed, rate, tick);
            assert!(velocity(&app, ball).length() < 0.5 && (tick == 0 || torque.length() < 5.0), "{case:?}: {torque}");
        }
        assert!(place(&app, ball).distance(before + FAR) < 0.02, "{is_announced}, {is_fixed}, {rate:?}");
    }
}

#[test]
fn a_far_cloth_is_simulated_while_a_coupled_body_is_near() {
    for height in [0.15, 3.0] {
        let mut app = physics();
        app.world_mut().spawn((ClothViewer, Transform::from_xyz(100.0, 0.0, 0.0)));
        let cloth = trampoline(&mut app, ClothLod::default());
        let ball = body(&mut app, 1.0, Vec3::Y * height, Collider::sphere(0.15));
        run(&mut app, 4);
        assert_eq!(outcome(&app, cloth) == Outcome::Frozen, height > 1.0);
        run(&mut app, 128);
        assert!(place(&app, ball).y > 0.0 && app.world().get(cloth) == Some(&ClothDetail::Full), "{height}");
        app.world_mut().despawn(ball);
        run(&mut app, 32);
        assert_eq!(outcome(&app, cloth), Outcome::Frozen);
    }
}
