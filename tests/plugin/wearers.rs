//! A cape on a joint that runs, sprints, turns and teleports.

use bevy::prelude::*;
use bevy_drape::prelude::*;

use crate::game::*;

/// Where the wearer is at each time.
#[derive(Component)]
struct Route(fn(f32) -> Transform);

fn follow_route(time: Res<Time>, mut wearers: Query<(&Route, &mut Transform)>) {
    wearers.iter_mut().for_each(|(route, mut transform)| *transform = route.0(time.elapsed_secs()));
}

/// The wearer and its cape, which hangs just behind a capsule.
fn wear(app: &mut App, side: u32, route: fn(f32) -> Transform, more: impl Bundle) -> (Entity, Entity) {
    let mesh = add(app, cape(side));
    let wearer = app.world_mut().spawn((Route(route), route(0.0))).id();
    app.world_mut()
        .spawn((ClothCollider::limb(Vec3::new(0.0, -0.1, 0.17), Vec3::new(0.0, -0.7, 0.17), 0.15), ChildOf(wearer)));
    let cape = (mesh, Cloth::new(Fabric::COTTON), ChildOf(wearer), children![Pin::side(Dir3::Y)]);
    (wearer, app.world_mut().spawn(cape).insert(more).id())
}

/// From rest to `speed` in 0.1 s, after half a second.
fn sprint(time: f32, speed: f32) -> Transform {
    let time = (time - 0.5).max(0.0);
    Transform::from_xyz(0.0, 0.0, speed * if time < 0.1 { time * time / 0.2 } else { time - 0.05 })
}

fn pin_lag(app: &App, cape: Entity, side: u32) -> f32 {
    let (now, rest) = (drawn(app, cape, Mesh::ATTRIBUTE_POSITION), points(&crate::game::cape(side)));
    let pinned = now.iter().zip(rest).filter(|(_, rest)| rest.y > -1e-4);
    pinned.map(|(now, rest)| now.distance(rest)).reduce(f32::max).unwrap()
}

/// A wearer who bobs and turns at 10 m/s, until the headwind blows along the collar. Gives the most stretch that is drawn.
fn run_sideways(fabric: Fabric, is_fixed: bool, rate: Option<f32>) -> f32 {
    let mut app = game();
    match is_fixed {
        true => app.add_systems(FixedUpdate, follow_route),
        false => app.add_systems(PostUpdate, follow_route.before(TransformSystems::Propagate)),
    };
    let route = |time: f32| {
        Transform::from_xyz(0.0, 0.05 * (15.0 * time).sin(), 10.0 * time).with_rotation(Quat::from_rotation_y(time))
    };
    let (_, cape) = wear(&mut app, 12, route, (Cloth::new(fabric), solver(Integrator::ImplicitEuler, rate)));
    let (mut stretches, mut most) = (vec![0.0; 4], 0.0f32);
    for frame in 0..200 {
        frame_of(&mut app, 1.0 / 144.0);
        assert!(pin_lag(&app, cape, 12) < 1e-4, "frame {frame}");
        // The rest of the cloth is not left behind: it is drawn no longer than its last steps made it.
        stretches.push(report(&app, cape).max_stretch);
        let (x, simulated) = (seen(&app, cape), stretches[frame..].iter().copied().fold(0.0, f32::max));
        let shown = (12..144).map(|vertex| 11.0 * x[vertex].distance(x[vertex - 12]) - 1.0).fold(0.0, f32::max);
        assert!(shown < simulated + 1e-3, "{is_fixed} {rate:?}, frame {frame}: {shown} against {simulated}");
        most = most.max(shown);
    }
    most
}

#[test]
fn pins_are_drawn_on_their_joint_in_every_frame_wherever_it_is_moved() {
    // The leading thread bears most of the drag. In cotton that stretches it by a tenth, however short the steps.
    let mut stiff = Fabric::COTTON;
    stiff.stretch *= 3.0;
    for (is_fixed, rate) in [(false, None), (true, None), (false, Some(40.0))] {
        run_sideways(Fabric::COTTON, is_fixed, rate);
        let stretch = run_sideways(stiff, is_fixed, rate);
        assert!(stretch < 0.1, "{is_fixed} {rate:?}: {stretch}");
    }
}

#[test]
fn steady_motion_made_once_a_frame_is_felt_as_steady() {
    let uneven = [0.016, 0.021, 0.009, 0.033, 0.012, 0.017, 0.25, 0.016, 0.007];
    for frames in [&[1.0 / 144.0][..], &[1.0 / 60.0], &[1.0 / 30.0], &uneven] {
        let mut app = game();
        app.add_systems(Update, follow_route).world_mut().resource_mut::<Wind>().air_density = 0.0;
        let (_, cape) = wear(&mut app, 8, |time| Transform::from_xyz(0.0, 0.0, 10.0 * time), ());
        for (frame, &seconds) in frames.iter().cycle().enumerate().take(120) {
            frame_of(&mut app, seconds);
            if frame == 10 {
                app.world_mut().entity_mut(cape).insert(ResetCloth);
                frame_of(&mut app, 0.0);
                app.world_mut().get_mut::<Velocities>(cape).unwrap().fill(Vec3::Z * 10.0);
            }
            let pin = app
                .world()
                .get::<Velocities>(cape)
                .unwrap()
                .iter()
                .zip(points(&crate::game::cape(8)))
                .find(|(_, at)| at.y > -1e-4);
            assert!(frame < 20 || pin.unwrap().0.distance(Vec3::Z * 10.0) < 0.01, "{frames:?}, frame {frame}: {pin:?}");
        }
    }
}

#[test]
fn a_sprint_stretches_a_cotton_cape_by_under_a_twentieth() {
    for (side, frames) in [(12, 64.0), (16, 60.0), (22, 144.0), (22, 60.0), (32, 30.0), (45, 60.0)] {
        let mut app = game();
        app.add_systems(Update, follow_route);
        let (_, cape) = wear(&mut app, side, |time| sprint(time, 8.0), ());
        #[derive(Resource, Default)]
        struct Worst(f32);
        app.init_resource::<Worst>().add_systems(
            FixedLast,
            |report: Single<&ClothReport>, mut worst: ResMut<Worst>| {
                worst.0 = worst.0.max(report.max_stretch);
            },
        );
        (0..2 * frames as u32).for_each(|_| frame_of(&mut app, 1.0 / frames));
        let worst = app.world().resource::<Worst>().0;
        println!("{side}² at {frames} frames a second: the worst thread stretches {:.1}%", 100.0 * worst);
        assert!(worst < 0.05, "{side}²: {worst}");
        assert!(drawn(&app, cape, Mesh::ATTRIBUTE_POSITION).iter().all(|point| point.y > -0.7));
    }
}

#[test]
fn a_share_of_the_motion_is_the_same_as_that_much_motion() {
    let mut app = game();
    app.add_systems(FixedUpdate, follow_route);
    let (_, half) = wear(&mut app, 10, |time| sprint(time, 3.0), ClothMotion::from_share(0.5));
    let (_, slow) = wear(
        &mut app,
        10,
        |time| sprint(time, 1.5).with_translation(sprint(time, 1.5).translation + Vec3::X * 3.0),
        (),
    );
    let spin = |time: f32| Transform {
        translation: Vec3::new(-5.0, 0.0, 9.0 * time),
        rotation: Quat::from_rotation_y(9.0 * time),
        ..default()
    };
    let (_, none) = wear(&mut app, 10, spin, ClothMotion::from_share(0.0));
    run(&mut app, 64);
    let [half, slow, none] = [half, slow, none].map(|cape| drawn(&app, cape, Mesh::ATTRIBUTE_POSITION));
    assert!(furthest(&half, &slow) < 5e-3 && furthest(&half, &points(&cape(10))) > 0.2, "{}", furthest(&half, &slow));
    assert!(furthest(&none, &points(&cape(10))) < 5e-3);
}

#[test]
fn a_wearer_that_jumps_takes_its_cape_along() {
    let far = Transform::from_xyz(100.0, 0.0, 0.0);
    let about = Transform::from_rotation(Quat::from_rotation_y(3.0));
    for frames in [30.0, 64.0, 144.0] {
        for (to, is_announced) in
            [(far, false), (about, false), (far * about, false), (Transform::from_xyz(0.0, 0.0, 0.4), true)]
        {
            let mut app = game();
            app.insert_resource(Wind::new(Vec3::NEG_Z * 0.5));
            app.world_mut().spawn((ClothCollider::cuboid(5.0, 5.0, 5.0), Transform::from_xyz(50.0, 0.0, 0.0)));
            let (wearer, cape) = wear(&mut app, 10, |_| default(), Cloth::default().with_settling(3.0));
            (0..10).for_each(|_| frame_of(&mut app, 1.0 / frames));
            let before = drawn(&app, cape, Mesh::ATTRIBUTE_POSITION);
            app.world_mut().entity_mut(wearer).insert(to);
            if is_announced {
                app.world_mut().entity_mut(cape).insert(TeleportCloth);
            }
            for _ in 0..frames as u32 / 10 {
                frame_of(&mut app, 1.0 / frames);
                assert!(top_speed(&app, cape) < 0.3, "{frames}, {to:?}: {}", top_speed(&app, cape));
                assert!(furthest(&drawn(&app, cape, Mesh::ATTRIBUTE_POSITION), &before) < 0.02);
            }
            assert!(
                furthest(&positions(&app, cape), &seen(&app, cape)) < 0.01 && outcome(&app, cape) <= Outcome::Converged
            );
            assert!(app.world().get::<TeleportCloth>(cape).is_none());
        }
    }
}

#[test]
fn a_collider_that_is_teleported_past_a_flag_leaves_it_alone() {
    let mut app = game();
    let (_, cape) = wear(&mut app, 10, |_| default(), ());
    let ball = app.world_mut().spawn((ClothCollider::sphere(0.2), Transform::from_xyz(0.0, -0.5, -1.0))).id();
    run(&mut app, 5);
    app.world_mut().get_mut::<Transform>(ball).unwrap().translation.z = 30.0;
    run(&mut app, 2);
    assert!(top_speed(&app, cape) < 0.01);
}

#[test]
fn a_collider_is_never_drawn_through_the_cloth_that_it_pushes() {
    for (frames, is_fixed) in [(30.0, false), (144.0, false), (144.0, true)] {
        let mut app = game();
        match is_fixed {
            true => app.add_systems(FixedUpdate, follow_route),
            false => app.add_systems(Update, follow_route),
        };
        let mesh = add(&mut app, cape(24));
        let curtain = app.world_mut().spawn((mesh, Cloth::default(), Pin::side(Dir3::Y))).id();
        let route = |time: f32| Transform::from_xyz(0.0, -0.5, 3.0 * time - 0.6);
        let ball = app.world_mut().spawn((ClothCollider::sphere(0.15), Route(route), route(0.0))).id();
        // One that is still waiting for its mesh must make no difference.
        app.world_mut().spawn(Cloth::default());
        let mut nearest = f32::MAX;
        for _ in 0..(0.35 * frames) as u32 {
            frame_of(&mut app, 1.0 / frames);
            let centre = app.world().get::<Transform>(ball).unwrap().translation;
            nearest = seen(&app, curtain).iter().map(|point| point.distance(centre)).fold(nearest, f32::min);
        }
        assert!((0.15..0.153).contains(&nearest), "{frames} {is_fixed}: {nearest}");
    }
}

#[test]
fn cloth_is_settled_before_its_first_frame_and_after_a_reset() {
    let mut app = game();
    let cloth = hang(&mut app, Cloth::default().with_settling(8.0));
    let unsettled = hang(&mut app, ());
    frame_of(&mut app, 0.0);
    assert!(seen(&app, cloth)[76].distance(Vec3::new(0.0, -1.0, -0.5)) < 0.05);

    (0..30).for_each(|_| frame_of(&mut app, 1.0 / 64.0));
    for entity in [cloth, unsettled] {
        app.world_mut().entity_mut(entity).insert((ResetCloth, Transform::from_xyz(0.0, 0.0, 0.3)));
    }
    frame_of(&mut app, 0.0);
    assert!(seen(&app, cloth)[76].distance(Vec3::new(0.0, -1.0, -0.2)) < 0.05);
    assert!(furthest(&drawn(&app, unsettled, Mesh::ATTRIBUTE_POSITION), &points(&square())) < 1e-5);
    assert!(top_speed(&app, unsettled) == 0.0 && app.world().get::<ResetCloth>(cloth).is_none());
}

#[test]
fn a_wearer_that_is_hidden_or_broken_for_a_while_does_its_cape_no_harm() {
    for broken in [Transform::from_scale(Vec3::ZERO), Transform::from_xyz(f32::NAN, 0.0, 0.0)] {
        let mut app = game();
        let (wearer, cape) = wear(&mut app, 8, |_| default(), ());
        for place in [Transform::IDENTITY, broken, Transform::IDENTITY] {
            app.world_mut().entity_mut(wearer).insert(place);
            (0..10).for_each(|_| frame_of(&mut app, 0.01));
        }
        assert!(furthest(&seen(&app, cape), &points(&crate::game::cape(8))) < 5e-3);
    }
}
