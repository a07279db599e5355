//! Games that shift their origin.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_drape::prelude::*;

use crate::game::*;
use crate::runner::*;

pub const FAR: Vec3 = Vec3::new(2000.0, 0.0, -300.0);

pub fn shift(world: &mut World, offset: Vec3, moves_positions: bool, is_announced: bool) {
    for mut root in world.query_filtered::<&mut Transform, Without<ChildOf>>().iter_mut(world) {
        root.translation += offset;
    }
    for mut positions in world.query::<&mut Positions>().iter_mut(world).filter(|_| moves_positions) {
        positions.iter_mut().for_each(|position| *position += offset);
    }
    if is_announced {
        world.trigger(ClothOriginShift::new(offset));
    }
}

#[derive(Resource)]
struct Due(Vec3, bool, bool);

/// A flag in gusts, a loose sheet that slides off a ball, and a cape on a runner.
fn scene(is_fixed: bool) -> (App, [Entity; 3]) {
    let mut app = track(is_fixed);
    app.insert_resource(Wind::new(Vec3::Z * 3.0).with_gusts(0.4));
    let (flag, mesh) = (hang(&mut app, Transform::from_xyz(-3.0, 0.0, 0.0)), add(&mut app, square()));
    app.world_mut().spawn((ClothCollider::sphere(0.3), Transform::from_xyz(0.0, -0.35, 0.0)));
    let loose = app.world_mut().spawn((mesh, Cloth::default(), ClothWind::default())).id();
    // Blown onto its wearer it would buckle, which magnifies any rounding.
    let (_, cape) = runner(&mut app, Vec3::X * 3.0, Run(1.0, 0.0), ClothWind::default());
    app.add_systems(Update, |world: &mut World| {
        if let Some(Due(offset, moves_positions, is_announced)) = world.remove_resource() {
            shift(world, offset, moves_positions, is_announced);
        }
    });
    (app, [flag, loose, cape])
}

#[test]
fn nothing_visible_happens_when_the_origin_shifts() {
    for (is_fixed, frames) in [(true, 64.0), (false, 144.0), (false, 30.0)] {
        for (offset, moves_positions, is_announced) in [
            (FAR, false, false),
            (FAR, true, false),
            (FAR, true, true),
            (Vec3::X * 64.0, false, false),
            (Vec3::X * 0.5, false, true),
        ] {
            let [(mut app, cloths), (mut plain, same)] = [(); 2].map(|()| scene(is_fixed));
            for frame in 0..frames as u32 * 3 / 4 {
                if frame == frames as u32 / 2 {
                    app.insert_resource(Due(offset, moves_positions, is_announced));
                }
                [&mut app, &mut plain].into_iter().for_each(|app| frame_of(app, 1.0 / frames));
                for (index, (cloth, same)) in cloths.into_iter().zip(same).enumerate() {
                    let gap = furthest(&shape(&app, cloth), &shape(&plain, same));
                    let case = (is_fixed, frames, offset, moves_positions, is_announced);
                    assert!(gap < 0.001, "{case:?}, cloth {index}, frame {frame}: {gap}");
                }
            }
            let moved = Vec::from_iter(positions(&plain, same[1]).into_iter().map(|position| position + offset));
            assert!(furthest(&positions(&app, cloths[1]), &moved) < 0.001);
        }
    }
}

#[test]
fn a_cape_is_shifted_once_when_all_is_on_the_move_or_something_stays_behind() {
    for (moves_positions, has_ground) in [(false, false), (true, false), (false, true), (true, true)] {
        for is_fixed in [true, false] {
            let mut app = track(is_fixed);
            let (_, cape) = runner(&mut app, default(), Run(2.0, 0.0), ());
            let ground = (ClothCollider::plane(), Transform::from_xyz(0.0, -2.0, 0.0));
            let ground = has_ground.then(|| app.world_mut().spawn(ground).id());
            run(&mut app, 128);
            let (usual_jump, usual_stretch) = unrest(&mut app, cape, 20);
            shift(app.world_mut(), FAR, moves_positions, false);
            ground.into_iter().for_each(|ground| move_by(&mut app, ground, -FAR));
            let (jump, stretch) = unrest(&mut app, cape, 20);
            let case = (moves_positions, has_ground, is_fixed);
            assert!(jump < usual_jump + 0.005 && stretch < usual_stretch + 0.01, "{case:?}: {jump}, {stretch}");
            assert!(furthest(&positions(&app, cape), &seen(&app, cape)) < 0.1);
        }
    }
}

#[test]
fn a_loose_cloth_stays_where_it_lies_when_only_its_parent_jumps_or_the_shift_is_not_finite() {
    let mut app = game();
    app.world_mut().spawn((ClothCollider::plane(), Transform::from_xyz(0.0, -0.01, 0.0)));
    let mesh = add(&mut app, square());
    let cloth = app.world_mut().spawn((mesh, Cloth::default())).id();
    run(&mut app, 10);
    move_by(&mut app, cloth, FAR);
    app.world_mut().trigger(ClothOriginShift::new(Vec3::NAN));
    run(&mut app, 10);
    assert!(furthest(&positions(&app, cloth), &points(&square())) < 0.02);
}

#[test]
fn a_hung_sheet_and_a_cape_on_a_still_wearer_fall_asleep_near_and_far() {
    for place in [Vec3::ZERO, Vec3::new(400.0, 0.0, 300.0)] {
        let mut app = game();
        let mesh = add(&mut app, cape(16));
        let hung = |x: f32| (mesh.clone(), Cloth::default(), Transform::from_translation(place + Vec3::X * x));
        let ajar = |angle: f32| Transform::from_rotation(Quat::from_rotation_x(angle));
        let hanging = [
            app.world_mut().spawn((hung(2.0), Pin::side(Dir3::Y))).id(),
            app.world_mut().spawn((hung(4.0), Pin::vertices([240, 255]))).id(),
            runner(&mut app, place, Run(0.0, 0.0), ajar(0.05)).1,
        ];
        // These have a wide swing to lose first.
        let swinging = [
            hang(&mut app, Transform::from_translation(place + Vec3::X * 6.0)),
            runner(&mut app, place + Vec3::X * 8.0, Run(0.0, 0.0), ajar(0.5)).1,
        ];
        run(&mut app, 64 * 10);
        assert_eq!(hanging.map(|cloth| outcome(&app, cloth)), [Outcome::Asleep; 3], "{place}");
        run(&mut app, 64 * 2);
        assert_eq!(swinging.map(|cloth| outcome(&app, cloth)), [Outcome::Asleep; 2], "{place}");
    }
}

#[test]
fn a_disabled_cloth_stays_behind_when_the_only_wearer_teleports() {
    let mut app = in_space(track(true));
    let (wearer, _) = runner(&mut app, default(), Run(0.0, 0.0), ());
    let mesh = add(&mut app, square());
    let rug = app.world_mut().spawn((mesh, Cloth::default(), Transform::from_xyz(5.0, 0.0, 0.0))).id();
    run(&mut app, 4);
    let lying = positions(&app, rug);
    app.world_mut().entity_mut(rug).insert(Disabled);
    run(&mut app, 4);
    move_by(&mut app, wearer, FAR);
    run(&mut app, 4);
    app.world_mut().entity_mut(rug).remove::<Disabled>();
    run(&mut app, 4);
    assert!(furthest(&positions(&app, rug), &lying) < 1e-3);
}

#[test]
fn a_game_that_turns_teleports_off_may_move_the_particles_itself() {
    let (mut app, mut motion) = (game(), ClothMotion::default());
    motion.teleport_speed = f32::INFINITY;
    let (cloth, offset) = (hang(&mut app, motion), Vec3::X * 100.0);
    hang(&mut app, ());
    run(&mut app, 10);
    move_by(&mut app, cloth, offset);
    app.world_mut().get_mut::<Positions>(cloth).unwrap().iter_mut().for_each(|position| *position += offset);
    for _ in 0..4 {
        let before = positions(&app, cloth);
        app.update();
        assert!(furthest(&before, &positions(&app, cloth)) < 0.1 && report(&app, cloth).max_stretch < 0.05);
    }
}
