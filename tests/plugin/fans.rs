//! Local wind.

use bevy::prelude::*;
use bevy_drape::prelude::*;

use crate::game::*;
use crate::travel::{FAR, shift};

/// A hanging sheet that faces Z, asleep.
fn still_cape(app: &mut App, more: impl Bundle) -> Entity {
    let mesh = add(app, cape(8));
    let cloth = app.world_mut().spawn((mesh, Cloth::default(), Pin::side(Dir3::Y), more)).id();
    run(app, 200);
    assert_eq!(outcome(app, cloth), Outcome::Asleep);
    cloth
}

fn in_front() -> (ClothFan, Transform) {
    (ClothFan::new(6.0, 0.3), Transform::from_xyz(0.0, -0.6, 0.6))
}

fn mean_z(app: &App, cloth: Entity) -> f32 {
    positions(app, cloth).iter().map(|position| position.z).sum::<f32>() / 64.0
}

#[test]
fn a_fan_blows_along_its_forward_direction_and_wakes_only_the_cloth_that_it_reaches() {
    let mut app = game();
    let blown = still_cape(&mut app, ());
    let aside = still_cape(&mut app, Transform::from_xyz(9.0, 0.0, 0.0));
    let sheltered = still_cape(&mut app, ClothLayers::NONE);
    // It is turned by its parent.
    let stand = app.world_mut().spawn((Transform::default(), children![in_front()])).id();
    for (turn, way) in [(0.0, -1.0), (std::f32::consts::PI, 1.0)] {
        app.world_mut().get_mut::<Transform>(stand).unwrap().rotation = Quat::from_rotation_y(turn);
        run(&mut app, 1);
        assert!([aside, sheltered].iter().all(|&cloth| outcome(&app, cloth) == Outcome::Asleep));
        run(&mut app, 150);
        assert!(mean_z(&app, blown) * way > 0.1, "{}", mean_z(&app, blown));
    }
    app.world_mut().despawn(stand);
    run(&mut app, 600);
    assert!(mean_z(&app, blown).abs() < 0.03, "{}", mean_z(&app, blown));
}

#[test]
fn the_jet_goes_along_when_the_origin_shifts() {
    for is_announced in [true, false] {
        let [plain, shifted] = [Vec3::ZERO, FAR].map(|offset| {
            let mut app = game();
            let cloth = still_cape(&mut app, ());
            app.world_mut().spawn(in_front());
            run(&mut app, 8);
            shift(app.world_mut(), offset, false, is_announced && offset != Vec3::ZERO);
            run(&mut app, 12);
            Vec::from_iter(positions(&app, cloth).into_iter().map(|position| position - offset))
        });
        assert!(furthest(&plain, &points(&cape(8))) > 0.1 && furthest(&plain, &shifted) < 0.002);
    }
}

#[test]
fn a_bad_fan_gives_one_error_and_is_left_out() {
    errors_naming("");
    let mut app = game();
    let cloth = still_cape(&mut app, ());
    app.world_mut().spawn((ClothFan::new(f32::NAN, 0.3), in_front().1, Name::new("Broken vent")));
    run(&mut app, 5);
    let errors = errors_naming("Broken vent");
    assert!(errors.len() == 1 && errors[0].contains("speed"), "{errors:?}");
    assert_eq!(outcome(&app, cloth), Outcome::Asleep);
}
