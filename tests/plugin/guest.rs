//! What a game's own systems can do with cloth, and learn from it.

use bevy::diagnostic::DiagnosticsStore;
use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy_drape::prelude::*;

use crate::game::*;

fn loose(app: &mut App, more: impl Bundle) -> Entity {
    let mesh = add(app, square());
    app.world_mut().spawn((mesh, Cloth::default())).insert(more).id()
}

#[test]
fn it_steps_in_the_schedule_that_it_is_given() {
    let plugins = [ClothPlugin::new(FixedUpdate), ClothPlugin::new(Update), ClothPlugin::new(PostUpdate)];
    for (plugin, step) in plugins.into_iter().zip([1.0 / 64.0, 0.01, 0.01]) {
        let mut app = game_with(plugin);
        app.world_mut().resource_mut::<Wind>().air_density = 0.0;
        let cloth = loose(&mut app, ());
        (0..100).for_each(|_| frame_of(&mut app, 0.01));
        assert!((positions(&app, cloth)[0].y + 9.81 * (1.0 + step) / 2.0).abs() < 2e-3, "{step}");
        assert!(step > 0.01 || furthest(&seen(&app, cloth), &positions(&app, cloth)) < 1e-5);
    }
}

#[test]
fn a_games_systems_can_go_on_either_side_of_the_step() {
    let mut app = in_space(game());
    let nudge = |mut velocities: Single<&mut Velocities>| velocities.fill(Vec3::X * 0.64);
    let halt = |mut velocities: Single<&mut Velocities>| velocities.fill(Vec3::ZERO);
    let before = nudge.after(ClothSystems::Prepare).before(ClothSystems::Step);
    app.add_systems(FixedPostUpdate, (before, halt.after(ClothSystems::Step)));
    let cloth = loose(&mut app, ());
    run(&mut app, 10);
    assert!(top_speed(&app, cloth) == 0.0 && (positions(&app, cloth)[40].x - 0.1).abs() < 1e-4);
}

#[test]
fn a_cloth_may_have_its_own_wind() {
    let mut app = game();
    app.insert_resource(Wind::new(Vec3::Z * 6.0));
    let [outdoors, sheltered] = [hang(&mut app, ()), hang(&mut app, ClothWind::default())];
    run(&mut app, 400);
    assert!(positions(&app, outdoors)[76].z > 0.2 && (positions(&app, sheltered)[76].z + 0.5).abs() < 0.1);
}

#[test]
fn layers_must_agree_both_ways_and_far_colliders_are_met_in_time() {
    let mut app = game();
    app.world_mut().resource_mut::<Wind>().air_density = 0.0;
    let table = ClothCollider::from_mesh(&Cuboid::new(3.0, 0.1, 3.0).into()).unwrap();
    app.world_mut().spawn((table, ClothLayers::new(0b10, 0b011), Transform::from_xyz(0.0, -10.05, 0.0)));
    let layers =
        [ClothLayers::default(), ClothLayers::new(0b10, 0b10), ClothLayers::new(0b100, !0), ClothLayers::new(1, 0b01)];
    let cloths = layers.map(|layers| loose(&mut app, layers));
    run(&mut app, 128);
    assert_eq!(cloths.map(|cloth| (positions(&app, cloth)[40].y + 10.0).abs() < 0.01), [true, true, false, false]);
}

#[test]
fn forces_and_impulses_give_the_momentum_that_newton_says() {
    for rate in [None, Some(16.0), Some(256.0)] {
        let mut app = in_space(game());
        let mut solver = solver(Integrator::ImplicitEuler, rate);
        solver.settings.tolerance = 1e-4;
        let cloth = loose(&mut app, solver);
        for tick in 0..36 {
            let mut forces = app.world_mut().get_mut::<ClothForces>(cloth).unwrap();
            match tick {
                0 => forces.apply_impulse(Vec3::X * 0.3),
                1 => forces.apply_impulse_at(12, Vec3::Z * 0.01),
                2 => (forces.apply_force_at(81, Vec3::X), forces.apply_impulse(Vec3::NAN)).0,
                3..19 => (forces.apply_force(Vec3::Y * 0.2), forces.apply_force_at(40, Vec3::Y * 0.04)).0,
                _ => {}
            }
            run(&mut app, 1);
        }
        let share = |index: usize| if index.is_multiple_of(8) { 0.5 / 8.0 } else { 1.0 / 8.0 };
        let velocities = app.world().get::<Velocities>(cloth).unwrap().iter().enumerate();
        let momentum: Vec3 =
            velocities.map(|(index, v)| v * share(index % 9) * share(index / 9) * Fabric::COTTON.density).sum();
        assert!(momentum.distance(Vec3::new(0.3, 0.06, 0.01)) < 1e-3, "{rate:?}: {momentum}");
    }
}

#[test]
fn a_ray_finds_the_nearest_cloth_from_either_side() {
    let mut app = in_space(game());
    let [low, high] = [1.0, 2.0].map(|y| loose(&mut app, Transform::from_xyz(0.0, y, 0.0)));
    run(&mut app, 1);
    let mut cast = |origin: Vec3, direction: Dir3| {
        app.world_mut()
            .run_system_once(move |cloths: ClothRayCast| cloths.cast_ray(Ray3d::new(origin, direction)))
            .unwrap()
    };
    let hit = cast(Vec3::new(0.13, 5.0, -0.01), Dir3::NEG_Y).unwrap();
    assert!((hit.cloth, hit.vertex) == (high, 41) && hit.point.distance(Vec3::new(0.13, 2.0, -0.01)) < 1e-5);
    assert!(cast(Vec3::ZERO, Dir3::Y).is_some_and(|hit| hit.cloth == low && (hit.distance - 1.0).abs() < 1e-5));
    assert!(cast(Vec3::X, Dir3::Y).is_none() && cast(Vec3::ZERO, Dir3::NEG_Y).is_none());
}

#[test]
fn divergence_is_announced_once_and_a_reset_recovers() {
    #[derive(Resource, Default)]
    struct Heard(Vec<Entity>);
    let mut app = game();
    app.init_resource::<Heard>()
        .add_observer(|event: On<ClothDiverged>, mut heard: ResMut<Heard>| heard.0.push(event.entity));
    app.add_systems(Last, |mut messages: MessageReader<ClothDiverged>, mut heard: ResMut<Heard>| {
        heard.0.extend(messages.read().map(|message| message.entity));
    });
    let (doomed, _) = (hang(&mut app, solver(Integrator::ExplicitEuler, None)), hang(&mut app, ()));
    run(&mut app, 64);
    assert_eq!(app.world().resource::<Heard>().0, [doomed; 2]);
    app.world_mut().entity_mut(doomed).insert(ResetCloth).remove::<ClothSolver>();
    run(&mut app, 10);
    assert!(outcome(&app, doomed) == Outcome::Converged && report(&app, doomed).max_stretch < 0.02);
}

#[test]
fn diagnostics_add_up_the_reports() {
    let mut app = game_with((ClothPlugin::default(), ClothDiagnosticsPlugin));
    let cloths = [hang(&mut app, ()), hang(&mut app, ())];
    run(&mut app, 5);
    let value = |path| app.world().resource::<DiagnosticsStore>().get(&path).unwrap().value().unwrap();
    assert_eq!(value(ClothDiagnosticsPlugin::AWAKE_PARTICLES), 162.0);
    assert_eq!(
        value(ClothDiagnosticsPlugin::CG_ITERATIONS),
        cloths.map(|cloth| f64::from(report(&app, cloth).cg_iterations)).iter().sum::<f64>()
    );
    assert!(value(ClothDiagnosticsPlugin::STEP_TIME) > 0.0);
}

#[test]
fn settings_can_be_edited_and_copied_by_reflection() {
    let mut app = game();
    let cloth = hang(
        &mut app,
        (
            MaxDistance::new(1.0).scaled_by(Paint::Values(vec![1.0; 81])),
            ClothCollider::cuboid(1.0, 1.0, 1.0),
            ClothLayers::NONE,
        ),
    );
    *app.world_mut().get_mut::<Cloth>(cloth).unwrap().path_mut::<f32>("fabric.density").unwrap() = 0.5;
    assert_eq!(app.world().get::<Cloth>(cloth).unwrap().fabric.density, 0.5);
    assert_eq!(*app.world().get::<ClothCollider>(cloth).unwrap().path::<f32>("shape.size[1]").unwrap(), 1.0);

    fn survives<T: Component + FromReflect + TypePath + PartialEq + std::fmt::Debug>(app: &App, value: &T) {
        let registry = app.world().resource::<AppTypeRegistry>().read();
        assert!(registry.get_type_data::<ReflectComponent>(std::any::TypeId::of::<T>()).is_some());
        assert_eq!(T::type_path(), format!("bevy_drape::{}", T::short_type_path()), "saved scenes hold this");
        assert_eq!(T::from_reflect(&*value.to_dynamic()).as_ref(), Some(value));
    }
    survives(&app, app.world().get::<Cloth>(cloth).unwrap());
    survives(&app, app.world().get::<MaxDistance>(cloth).unwrap());
    survives(&app, app.world().get::<ClothCollider>(cloth).unwrap());
    survives(&app, &Pin::band(Dir3::Y, 0.1).following(cloth));
    survives(&app, &solver(Integrator::Bdf2, Some(90.0)));
    survives(&app, &ClothMotion::from_share(0.3));
}
