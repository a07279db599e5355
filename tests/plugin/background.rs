//! Cloth that is built while frames go on.

use bevy::prelude::*;
use bevy_drape::prelude::*;

use crate::game::*;
use crate::runner::*;

fn late() -> Cloth {
    Cloth::default().with_background_build()
}

fn wait_for(app: &mut App, cloth: Entity) {
    for _ in 0..60_000 {
        app.update();
        if outcome(app, cloth) != Outcome::Waiting {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    panic!("it was never built");
}

#[test]
fn it_waits_and_then_moves_as_one_that_was_built_at_once() {
    let [mut app, mut plain] = [game(), game()];
    let [cloth, same] = [(&mut app, late().with_settling(5.0)), (&mut plain, Cloth::default())].map(|(app, cloth)| {
        app.world_mut().spawn((ClothCollider::sphere(0.2), Transform::from_xyz(0.0, -0.4, 0.0)));
        hang(app, (cloth, ClothProxy::Particles(50)))
    });
    [&mut app, &mut plain].into_iter().for_each(App::update);
    assert!(outcome(&app, cloth) == Outcome::Waiting && shape(&app, cloth) == points(&square()));
    wait_for(&mut app, cloth);
    [&mut app, &mut plain].into_iter().for_each(|app| run(app, 30));
    assert!(furthest(&shape(&app, cloth), &shape(&plain, same)) < 1e-4 && shape(&app, cloth)[80].y < -0.2);
}

#[test]
fn it_starts_on_a_running_wearer_with_no_jerk() {
    for is_fixed in [true, false] {
        let mut app = track(is_fixed);
        app.world_mut().resource_mut::<Wind>().air_density = 0.0;
        let (_, cloth) = runner(&mut app, default(), Run(8.0, 0.0), late());
        wait_for(&mut app, cloth);
        let (jump, stretch) = unrest(&mut app, cloth, 20);
        assert!(jump < 0.005 && stretch < 0.01, "{is_fixed}: {jump}, {stretch}");
        assert!(
            furthest(&shape(&app, cloth), &points(&cape(SIDE))) < 0.01 && outcome(&app, cloth) == Outcome::Converged
        );
    }
}

#[test]
fn a_large_skinned_one_ends_up_following_its_joints_as_one_that_was_built_at_once() {
    let [late, plain] = [late(), Cloth::default()].map(|cloth| {
        let (mut app, mut lod) = (game(), ClothLod::default());
        let joints = [(); 2].map(|()| app.world_mut().spawn(Transform::IDENTITY).id());
        let mesh = skinned_cape(&mut app, 50, joints);
        lod.limit = ClothDetail::Frozen;
        let cloth = app.world_mut().spawn((mesh, cloth, Pin::band(Dir3::Y, 0.1), lod)).id();
        wait_for(&mut app, cloth);
        run(&mut app, 10);
        move_by(&mut app, joints[1], Vec3::Z * 0.2);
        run(&mut app, 3);
        positions(&app, cloth)
    });
    assert!(furthest(&late, &plain) < 1e-5 && furthest(&late, &points(&cape(50))) > 0.19);
}

#[test]
fn it_may_be_despawned_unmade_or_changed_while_it_is_built() {
    assert!(errors_naming("Belated").is_empty());
    let mut app = game();
    let [despawned, unmade, changed, bad] = [(); 4].map(|()| hang(&mut app, late()));
    let original = app.world().get::<Mesh3d>(unmade).unwrap().clone();
    app.world_mut().entity_mut(bad).insert((late().with_grain(f32::NAN), Name::new("Belated")));
    app.update();
    app.world_mut().despawn(despawned);
    app.world_mut().entity_mut(unmade).remove::<Cloth>();
    let coarse = add(&mut app, cape(4));
    app.world_mut().entity_mut(changed).insert(coarse);
    [changed, bad].into_iter().for_each(|cloth| wait_for(&mut app, cloth));
    run(&mut app, 5);
    assert_eq!(positions(&app, changed).len(), 16);
    assert!(app.world().get::<Mesh3d>(unmade) == Some(&original) && positions(&app, unmade).is_empty());
    assert_eq!((outcome(&app, bad), errors_naming("Belated").len()), (Outcome::Refused, 1));
}
