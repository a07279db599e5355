//! Level of detail and budgets.

use std::time::Duration;

use bevy::camera::CameraPlugin;
use bevy::prelude::*;
use bevy_drape::prelude::*;

use crate::game::*;
use crate::runner::*;

fn detail(app: &App, cloth: Entity) -> ClothDetail {
    *app.world().get(cloth).unwrap()
}

fn set_limit(app: &mut App, cloth: Entity, limit: ClothDetail) {
    app.world_mut().get_mut::<ClothLod>(cloth).unwrap().limit = limit;
}

/// Flags in a wind, at these distances from a viewer.
fn flags<const N: usize>(distances: [f32; N], more: impl Bundle + Clone) -> (App, Entity, [Entity; N]) {
    let mut app = game();
    let viewer = app.insert_resource(Wind::new(Vec3::Z * 5.0).with_gusts(0.3)).world_mut().spawn(ClothViewer).id();
    let cloths = distances.map(|x| hang(&mut app, (Transform::from_xyz(x, 0.0, 0.0), more.clone())));
    (app, viewer, cloths)
}

/// For each of some ticks, which of the cloths move in it.
fn steps(app: &mut App, cloths: &[Entity], ticks: u32) -> Vec<Vec<bool>> {
    let tick = |_| {
        let before = Vec::from_iter(cloths.iter().map(|&cloth| positions(app, cloth)));
        app.update();
        cloths.iter().zip(before).map(|(&cloth, before)| positions(app, cloth) != before).collect()
    };
    (0..ticks).map(tick).collect()
}

#[test]
fn distance_chooses_the_detail_and_near_cloth_moves_as_with_none() {
    let (mut app, viewer, cloths) = flags([2.0, 15.0, 40.0], ClothLod::default());
    let (mut plain, _, [same]) = flags([2.0], ());
    run(&mut app, 10);
    let moves = steps(&mut app, &cloths, 20);
    run(&mut plain, 30);
    assert_eq!([0, 1, 2].map(|cloth| moves.iter().filter(|tick| tick[cloth]).count()), [20, 10, 0]);
    assert_eq!(cloths.map(|cloth| detail(&app, cloth)), [ClothDetail::Full, ClothDetail::Reduced, ClothDetail::Frozen]);
    assert_eq!(outcome(&app, cloths[2]), Outcome::Frozen);
    assert_eq!(positions(&app, cloths[0]), positions(&plain, same));

    // Detail rises at once, and drops a little later.
    move_by(&mut app, viewer, Vec3::X * 40.0);
    run(&mut app, 1);
    assert_eq!([0, 2].map(|cloth| detail(&app, cloths[cloth])), [ClothDetail::Full; 2]);
    run(&mut app, 20);
    assert_eq!([0, 2].map(|cloth| outcome(&app, cloths[cloth])), [Outcome::Frozen, Outcome::Converged]);
}

#[test]
fn a_reduced_cloth_keeps_time() {
    for rate in [None, Some(48.0)] {
        let mut app = game();
        app.world_mut().resource_mut::<Wind>().air_density = 0.0;
        let (mesh, mut lod) = (add(&mut app, square()), ClothLod::default());
        lod.reduced_interval = 3;
        let cloth = app.world_mut().spawn((mesh, Cloth::default(), lod, solver(Integrator::ImplicitEuler, rate))).id();
        for limit in [ClothDetail::Full, ClothDetail::Reduced, ClothDetail::Full, ClothDetail::Reduced] {
            set_limit(&mut app, cloth, limit);
            run(&mut app, 13);
        }
        set_limit(&mut app, cloth, ClothDetail::Full);
        run(&mut app, 12);
        // One second of free fall, and with its own rate a part of one more step.
        let most = 9.81 * (1.0 + rate.map_or(0.0, f32::recip));
        assert!((9.8..most + 0.01).contains(&top_speed(&app, cloth)), "{rate:?}: {}", top_speed(&app, cloth));
    }
}

#[test]
fn cloths_at_lower_rates_step_on_different_ticks() {
    let mut slow = ClothLod::new(0.0, f32::INFINITY);
    slow.reduced_interval = 3;
    for (lod, rate, each_tick) in [(slow, None, 4), (ClothLod::new(1e3, 1e3), Some(16.0), 3)] {
        let more = (lod, solver(Integrator::ImplicitEuler, rate));
        let (mut app, _, cloths) = flags::<12>(std::array::from_fn(|at| 2.0 + 2.0 * at as f32), more);
        run(&mut app, 5);
        for tick in steps(&mut app, &cloths, 12) {
            assert_eq!(tick.iter().filter(|&&has_stepped| has_stepped).count(), each_tick);
        }
    }
}

#[test]
fn a_frozen_cape_follows_its_wearer_and_comes_back_with_no_pop() {
    for (is_fixed, share) in [(true, 1.0), (false, 1.0), (true, 0.5)] {
        let more = (ClothLod::default(), ClothMotion::from_share(share));
        let (mut app, mut plain) = (track(is_fixed), track(is_fixed));
        let [(wearer, cape), (_, always)] =
            [&mut app, &mut plain].map(|app| runner(app, default(), Run(4.0, 0.5), more));
        [&mut app, &mut plain].into_iter().for_each(|app| run(app, 128));
        let (usual_jump, usual_stretch) = unrest(&mut plain, always, 64);

        set_limit(&mut app, cape, ClothDetail::Frozen);
        let (freezing, _) = unrest(&mut app, cape, 3);
        let frozen = shape(&app, cape);
        run(&mut app, 2000);
        assert!(outcome(&app, cape) == Outcome::Frozen && furthest(&frozen, &shape(&app, cape)) < 1e-3);
        assert!(furthest(&positions(&app, cape), &seen(&app, cape)) < 0.1);
        assert!(app.world().get::<Transform>(wearer).unwrap().translation.distance(positions(&app, cape)[0]) < 1.1);

        set_limit(&mut app, cape, ClothDetail::Full);
        let (jump, stretch) = unrest(&mut app, cape, 30);
        assert_eq!(outcome(&app, cape), Outcome::Converged);
        assert!(jump.max(freezing) < usual_jump + 0.005, "{is_fixed} {share}: {jump}, {freezing}, {usual_jump}");
        assert!(stretch < usual_stretch + 0.01, "{is_fixed} {share}: {stretch} against {usual_stretch}");
    }
}

#[test]
fn a_frozen_cape_on_a_rigid_wearer_is_not_written_again() {
    let mut app = track(false);
    let (_, cape) = runner(&mut app, default(), Run(4.0, 0.5), ClothLod::default());
    for (limit, expected) in [(ClothDetail::Full, 20), (ClothDetail::Frozen, 0), (ClothDetail::Reduced, 20)] {
        set_limit(&mut app, cape, limit);
        run(&mut app, 10);
        let written = (0..20).filter(|_| {
            app.world_mut().resource_mut::<Messages<AssetEvent<Mesh>>>().clear();
            app.update();
            !app.world().resource::<Messages<AssetEvent<Mesh>>>().is_empty()
        });
        assert_eq!(written.count(), expected);
    }
}

#[test]
fn a_frozen_garment_blends_to_its_skin_and_then_follows_it() {
    let mut app = game();
    app.insert_resource(Wind::new(Vec3::NEG_Z * 4.0));
    let joints = [(); 2].map(|()| app.world_mut().spawn(Transform::IDENTITY).id());
    let mesh = skinned_cape(&mut app, SIDE, joints);
    let more = (Cloth::default(), Pin::side(Dir3::Y), ClothLod::default().with_skin_blend(0.5));
    let (cloth, rest) = (app.world_mut().spawn((mesh, more)).id(), points(&cape(SIDE)));
    run(&mut app, 100);
    let blown = furthest(&shape(&app, cloth), &rest);
    set_limit(&mut app, cloth, ClothDetail::Frozen);
    // The steepest part of the blend is one and a half times its mean.
    assert!(blown > 0.5 && unrest(&mut app, cloth, 34).0 < 1.6 * blown / 32.0);
    assert!(furthest(&shape(&app, cloth), &rest) < 1e-3);

    let turn = Quat::from_rotation_x(0.4);
    app.world_mut().get_mut::<Transform>(joints[1]).unwrap().rotation = turn;
    run(&mut app, 3);
    let skinned = Vec::from_iter(rest.iter().map(|&at| at.lerp(turn * at, 0.5 + at.x / 0.6)));
    assert!(furthest(&shape(&app, cloth), &skinned) < 1e-3 && furthest(&skinned, &rest) > 0.3);
}

#[test]
fn cloth_that_no_camera_sees_is_frozen() {
    for plugin in [ClothPlugin::default(), ClothPlugin::new(PostUpdate)] {
        let mut app = game_with((plugin, CameraPlugin));
        let camera = app.world_mut().spawn(Camera3d::default()).id();
        let [ahead, behind, hidden, far] =
            [(-5.0, true), (5.0, true), (-5.0, false), (-50.0, true)].map(|(z, is_shown)| {
                let visibility = if is_shown { Visibility::Inherited } else { Visibility::Hidden };
                hang(&mut app, (Transform::from_xyz(0.0, 0.0, z), visibility, ClothLod::default()))
            });
        let frozen = |app: &App| [ahead, behind, hidden, far].map(|cloth| outcome(app, cloth) == Outcome::Frozen);
        run(&mut app, 30);
        assert_eq!(frozen(&app), [false, true, true, true]);
        app.world_mut().get_mut::<Transform>(camera).unwrap().rotate_y(std::f32::consts::PI);
        run(&mut app, 2);
        assert_eq!(frozen(&app), [false, false, true, true]);
        run(&mut app, 20);
        assert_eq!(frozen(&app), [true, false, true, true]);
        app.world_mut().despawn(camera);
        run(&mut app, 2);
        assert_eq!(frozen(&app), [false; 4]);
    }
}

#[test]
fn a_budget_serves_the_nearest_first() {
    use ClothDetail::{Frozen, Full, Reduced};
    let (mut app, _, cloths) = flags([8.0, 2.0, 6.0, 4.0], ClothLod::default());
    let plain = hang(&mut app, ());
    for (budget, expected) in [
        (ClothBudget::particles(81 * 3 + 41), [Frozen, Full, Reduced, Full]),
        (ClothBudget::time(Duration::ZERO), [Frozen; 4]),
        (ClothBudget::time(Duration::from_secs(100)), [Full; 4]),
        (ClothBudget::particles(0), [Frozen; 4]),
        (ClothBudget::default(), [Full; 4]),
    ] {
        run(app.insert_resource(budget), 3);
        assert_eq!(cloths.map(|cloth| detail(&app, cloth)), expected, "{budget:?}");
        assert_eq!(steps(&mut app, &[plain], 2), [[true]; 2]);
    }
}

#[test]
fn a_cloth_that_a_budget_of_time_has_lowered_does_not_rise_at_the_first_quiet_moment() {
    let (mut app, _, [cloth]) = flags([2.0], (Cloth::default(), ClothLod::default()));
    run(&mut app, 3);
    run(app.insert_resource(ClothBudget::time(Duration::ZERO)), 3);
    // As if the steps had become quick.
    app.world_mut().resource_mut::<ClothBudget>().bypass_change_detection().time = Some(Duration::from_secs(100));
    run(&mut app, 40);
    assert_eq!(detail(&app, cloth), ClothDetail::Frozen);
    run(&mut app, 40);
    assert_eq!(detail(&app, cloth), ClothDetail::Full);
}

#[test]
fn cloths_that_touch_get_the_most_that_either_needs() {
    let grouped = (Cloth::default().with_self_collision(), ClothGroup(0), ClothLod::default());
    let (mut app, _, cloths) = flags([2.0, 3.1], grouped);
    set_limit(&mut app, cloths[0], ClothDetail::Frozen);
    run(&mut app, 5);
    assert_eq!(steps(&mut app, &cloths, 1), [[true; 2]]);
    set_limit(&mut app, cloths[1], ClothDetail::Frozen);
    run(&mut app, 2);
    assert_eq!(steps(&mut app, &cloths, 1), [[false; 2]]);
    app.world_mut().entity_mut(cloths[1]).remove::<ClothLod>();
    assert_eq!(steps(&mut app, &cloths, 1), [[true; 2]]);
}

#[test]
fn a_frozen_cloth_can_be_cut_reset_and_teleported_and_saves_up_no_forces() {
    let mut app = in_space(game());
    let cloth = hang(&mut app, (ClothLod::default().with_skin_blend(0.1), Cloth::default().with_settling(0.2)));
    set_limit(&mut app, cloth, ClothDetail::Frozen);
    run(&mut app, 2);
    let [from, to] = [-0.6, 0.6].map(|x| [-5.0, 5.0].map(|y| Vec3::new(x, y, 0.2)));
    app.world_mut().write_message(ClothCut::new(cloth, from, to));
    run(&mut app, 3);
    assert!(shape(&app, cloth).len() > 81 && positions(&app, cloth).len() > 81);
    app.world_mut().entity_mut(cloth).insert(ResetCloth);
    run(&mut app, 3);
    move_by(&mut app, cloth, Vec3::X * 10.0);
    app.world_mut().get_mut::<ClothForces>(cloth).unwrap().apply_impulse(Vec3::Y);
    run(&mut app, 3);
    assert_eq!(outcome(&app, cloth), Outcome::Frozen);
    set_limit(&mut app, cloth, ClothDetail::Full);
    run(&mut app, 3);
    let moved = points(&square().translated_by(Vec3::X * 10.0));
    assert!(furthest(&seen(&app, cloth), &moved) < 1e-3 && top_speed(&app, cloth) < 1e-2);
}

#[test]
fn a_wearer_whose_own_cloth_is_frozen_still_holds_up_another() {
    let mut app = game();
    let (ball, sheet) = (add(&mut app, Sphere::new(0.3).mesh().uv(12, 8)), add(&mut app, square()));
    let wearer = app.world_mut().spawn((ball, ClothWearer::capsules().with_friction(0.8))).id();
    let own = hang(&mut app, (ClothLod::default(), ChildOf(wearer), Transform::from_xyz(0.0, -1.0, 0.0)));
    set_limit(&mut app, own, ClothDetail::Frozen);
    let falling = app.world_mut().spawn((sheet, Cloth::default(), Transform::from_xyz(0.0, 4.0, 0.0))).id();
    let lowest = (0..300).fold(f32::MAX, |lowest, _| {
        app.update();
        lowest.min(positions(&app, falling)[40].y)
    });
    assert!((0.2..0.4).contains(&lowest), "{lowest}");
}

#[test]
fn bad_settings_are_named_once_and_leave_full_detail() {
    assert!(errors_naming("Vague").is_empty());
    let mut never = ClothLod::default();
    never.reduced_interval = 0;
    for lod in
        [ClothLod::new(f32::NAN, 1.0), ClothLod::new(1.0, -1.0), never, ClothLod::default().with_skin_blend(f32::NAN)]
    {
        let (mut app, _, [cloth]) = flags([100.0], (lod, Name::new("Vague")));
        app.world_mut().spawn((ClothViewer, Transform::from_translation(Vec3::NAN)));
        run(&mut app, 5);
        assert_eq!((detail(&app, cloth), outcome(&app, cloth)), (ClothDetail::Full, Outcome::Converged));
    }
    assert_eq!(errors_naming("Vague").len(), 4);
}
