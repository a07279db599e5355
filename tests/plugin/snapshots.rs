//! Games that rewind.

use bevy::prelude::*;
use bevy_drape::prelude::*;

use crate::game::*;
use crate::runner::*;

/// The game's own part of a rewind is its transforms.
pub struct Checkpoint(ClothSnapshot, Vec<(Entity, Transform)>);

impl Checkpoint {
    pub fn take(app: &mut App) -> Self {
        let world = app.world_mut();
        let transforms = world.query::<(Entity, &Transform)>().iter(world).map(|(entity, at)| (entity, *at)).collect();
        Self(ClothSnapshot::of_all(world), transforms)
    }

    pub fn restore(&self, app: &mut App) {
        self.1.iter().for_each(|&(entity, at)| *app.world_mut().get_mut(entity).unwrap() = at);
        self.0.restore(app.world_mut()).unwrap();
    }
}

/// The bits of each cloth's positions and velocities after each tick. `script` is given the tick.
pub fn film(app: &mut App, cloths: &[Entity], ticks: u32, script: impl Fn(&mut App, u32)) -> Vec<Vec<u32>> {
    let frame = |tick| {
        script(app, tick);
        app.update();
        let state =
            |&cloth: &Entity| [positions(app, cloth), app.world().get::<Velocities>(cloth).unwrap().to_vec()].concat();
        cloths.iter().flat_map(state).flat_map(|it| it.to_array().map(f32::to_bits)).collect()
    };
    (0..ticks).map(frame).collect()
}

/// The same ticks must follow each time, whatever else has happened in between.
fn assert_rewinds(app: &mut App, cloths: &[Entity], script: impl Fn(&mut App, u32) + Copy) {
    let checkpoint = Checkpoint::take(app);
    let (first, looks) = (film(app, cloths, 40, script), shape(app, cloths[0]));
    assert_ne!(first[0], first[39]);
    for detour in [0, 7] {
        app.world_mut().get_mut::<ClothForces>(cloths[0]).unwrap().apply_impulse(Vec3::ONE * 0.1);
        run(app, detour);
        checkpoint.restore(app);
        let again = film(app, cloths, 40, script);
        assert_eq!(first.iter().zip(&again).position(|(first, again)| first != again), None, "after {detour}");
        assert!(furthest(&looks, &shape(app, cloths[0])) < 1e-3);
    }
}

fn gusty(mut app: App) -> App {
    app.insert_resource(Wind::new(Vec3::new(3.0, 0.0, 4.0)).with_gusts(0.5));
    app
}

fn cut(app: &mut App, cloth: Entity, x: f32) {
    let [from, to] = [-0.6, 0.6].map(|z| [-5.0, 5.0].map(|y| Vec3::new(x, y, z)));
    app.world_mut().write_message(ClothCut::new(cloth, from, to));
}

#[test]
fn in_gusts_by_any_method_and_at_its_own_rate() {
    for (method, rate) in
        [(Integrator::ImplicitEuler, None), (Integrator::Bdf2, Some(100.0)), (Integrator::Bdf2, Some(25.0))]
    {
        let mut app = gusty(game());
        let cloth = hang(&mut app, solver(method, rate));
        run(&mut app, 31);
        assert_rewinds(&mut app, &[cloth], |_, _| {});
    }
}

#[test]
fn in_the_jet_of_a_fan() {
    let mut app = gusty(game());
    let cloth = hang(&mut app, ());
    app.world_mut().spawn((ClothFan::new(9.0, 0.3), Transform::from_xyz(0.0, -0.5, 0.5)));
    run(&mut app, 31);
    assert_rewinds(&mut app, &[cloth], |_, _| {});
}

#[test]
fn in_contact_and_in_a_group_that_meets_and_parts() {
    let mut app = gusty(game());
    app.world_mut().spawn((ClothCollider::sphere(0.25), Transform::from_xyz(0.0, -0.35, 0.0)));
    let cloths = [0.0, 0.1, 2.8].map(|y| {
        let (mesh, cloth) = (add(&mut app, square()), Cloth::default().with_self_collision());
        app.world_mut().spawn((mesh, cloth, ClothGroup(0), Transform::from_xyz(0.0, y, 0.0))).id()
    });
    run(&mut app, 20);
    assert!(report(&app, cloths[0]).contacts > 0 && report(&app, cloths[2]).contacts == 0);
    assert_rewinds(&mut app, &cloths, |app, tick| {
        let leap = [(5, -2.0), (25, 9.0)].into_iter().find(|&(at, _)| at == tick).map_or(0.0, |(_, y)| y);
        if leap != 0.0 {
            app.world_mut().get_mut::<Positions>(cloths[2]).unwrap().iter_mut().for_each(|at| at.y += leap);
        }
    });
}

#[test]
fn on_a_wearer_that_is_moved_in_ticks_or_in_frames() {
    for is_fixed in [true, false] {
        let mut app = gusty(track(is_fixed));
        let (_, cape) = runner(&mut app, default(), Run(4.0, 1.0), ClothMotion::from_share(0.7));
        run(&mut app, 30);
        assert_rewinds(&mut app, &[cape], |_, _| {});
    }
}

#[test]
fn against_a_wearers_own_mesh() {
    for wearer in [ClothWearer::mesh(), ClothWearer::capsules()] {
        let mut app = game_with(ClothPlugin::new(PostUpdate));
        app.add_systems(Update, advance);
        let (root, cape) = runner(&mut app, default(), Run(-2.0, 0.5), ());
        let arm = add(&mut app, Capsule3d::new(0.1, 0.4).mesh().rings(2).build());
        let arm = app.world_mut().spawn((arm, Transform::from_xyz(0.2, -0.8, 0.13), ChildOf(root))).id();
        app.world_mut().entity_mut(root).insert(wearer);
        run(&mut app, 30);
        assert!(report(&app, cape).contacts > 0);
        assert_rewinds(&mut app, &[cape], |app, _| move_by(app, arm, Vec3::NEG_Z * 0.004));
    }
}

#[test]
fn through_changes_of_detail() {
    let mut app = gusty(track(true));
    app.world_mut().spawn(ClothViewer);
    let lod = ClothLod::new(1.0, 2.0).with_skin_blend(0.3);
    let capes = [-5.0, -3.5, 1.0].map(|z| runner(&mut app, Vec3::Z * z, Run(4.0, 0.1), lod).1);
    run(&mut app, 25);
    assert_eq!(outcome(&app, capes[0]), Outcome::Frozen);
    assert_rewinds(&mut app, &capes, |_, _| {});
}

#[test]
fn before_and_after_a_cut() {
    let mut app = gusty(game());
    let cloth = hang(&mut app, MaxDistance::new(0.6));
    run(&mut app, 10);
    let cut_soon = |x: f32| {
        move |app: &mut App, tick: u32| {
            if tick == 5 {
                cut(app, cloth, x);
            }
        }
    };
    let whole = Checkpoint::take(&mut app);
    assert_rewinds(&mut app, &[cloth], cut_soon(0.06));
    // In the very tick of a cut, whose new particles the pins have yet to take up.
    cut(&mut app, cloth, -0.3);
    app.update();
    let (torn, count) = (Checkpoint::take(&mut app), shape(&app, cloth).len());
    assert_rewinds(&mut app, &[cloth], cut_soon(0.3));

    for (checkpoint, count) in [(&whole, 81), (&torn, count)] {
        checkpoint.restore(&mut app);
        app.update();
        assert_eq!(shape(&app, cloth).len(), count);
        assert_eq!(mesh_of(&app, cloth).indices().unwrap().iter().max(), Some(count - 1));
    }
}

#[test]
fn while_it_rips() {
    let mut app = game();
    let cloth = hang(&mut app, Cloth::new(Fabric::COTTON.with_strength(30.0)));
    app.world_mut().spawn(Grab::new(cloth, 76, Vec3::new(0.0, -5.0, 3.0)));
    while positions(&app, cloth).len() <= 81 {
        app.world_mut().get_mut::<ClothForces>(cloth).unwrap().apply_force_at(76, Vec3::NEG_Y * 10.0);
        app.update();
        assert!(app.world().resource::<Time>().elapsed_secs() < 5.0);
    }
    assert_rewinds(&mut app, &[cloth], |_, _| {});
}

#[test]
fn it_says_what_it_cannot_restore_and_restores_the_rest() {
    let mut app = gusty(game());
    let grouped = (Cloth::default().with_self_collision(), ClothGroup(0));
    let [kept, mate, rebuilt, other] =
        [0.0, 1.1, 10.0, 20.0].map(|x| hang(&mut app, (grouped.clone(), Transform::from_xyz(x, 0.0, 0.0))));
    assert_eq!(ClothSnapshot::of(app.world_mut(), [kept]).err(), Some(ClothSnapshotError::NotBuilt(kept)));
    run(&mut app, 10);
    let (snapshot, then) = (ClothSnapshot::of(app.world_mut(), [kept, rebuilt]).unwrap(), positions(&app, kept));
    assert_eq!(snapshot.restore(game().world_mut()), Err(ClothSnapshotError::OtherWorld));

    app.world_mut().despawn(mate);
    app.world_mut().get_mut::<Cloth>(rebuilt).unwrap().grain = 45.0;
    cut(&mut app, kept, 0.06);
    run(&mut app, 10);
    let last = positions(&app, kept).len() - 1;
    app.world_mut().spawn((Pin::vertices([last]), ChildOf(kept)));
    run(&mut app, 2);
    let later = positions(&app, other);
    let Err(ClothSnapshotError::Gone(gone)) = snapshot.restore(app.world_mut()) else { panic!() };
    assert!(gone.len() == 2 && gone.contains(&mate) && gone.contains(&rebuilt));
    assert!(last > 80 && positions(&app, kept) == then && positions(&app, other) == later);
    run(&mut app, 5);
    assert!([kept, rebuilt, other].iter().all(|&cloth| outcome(&app, cloth) == Outcome::Converged));
}

#[test]
fn while_a_seam_closes_and_after() {
    let mut app = gusty(game());
    let (upper, mesh) = (hang(&mut app, ()), add(&mut app, square()));
    let lower = app.world_mut().spawn((mesh, Cloth::new(Fabric::COTTON), Transform::from_xyz(0.0, 0.0, 1.2))).id();
    let seam = app.world_mut().spawn((ClothSeam::new((0..9).map(|at| [at, at + 72])).to(upper), ChildOf(lower))).id();
    let gap = |app: &App| app.world().get::<ClothSeamGap>(seam).unwrap().width;
    run(&mut app, 4);
    let (open, width) = (Checkpoint::take(&mut app), gap(&app));
    for _ in 0..4 {
        assert_rewinds(&mut app, &[lower, upper], |_, _| {});
    }
    assert!(width > 0.1 && gap(&app) == 0.0);
    open.restore(&mut app);
    assert_eq!(gap(&app), width);
}

#[test]
fn a_cape_that_is_not_in_the_snapshot_carries_on_undisturbed() {
    for is_fixed in [true, false] {
        let [rewound, plain] = [true, false].map(|rewinds| {
            let mut app = track(is_fixed);
            let flag = hang(&mut app, Transform::from_xyz(10.0, 0.0, 0.0));
            let (_, cape) = runner(&mut app, default(), Run(4.0, 0.0), ());
            run(&mut app, 10);
            let snapshot = ClothSnapshot::of(app.world_mut(), [flag]).unwrap();
            run(&mut app, 30);
            if rewinds {
                snapshot.restore(app.world_mut()).unwrap();
            }
            film(&mut app, &[cape], 10, |_, _| {})
        });
        assert!(rewound == plain, "{is_fixed}");
    }
}
