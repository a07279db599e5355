//! Things that come, go, hide and pause at awkward moments.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_drape::prelude::*;

use crate::game::*;

#[test]
fn a_cloth_that_is_spawned_at_no_size_or_a_bad_one_starts_when_it_has_a_good_one() {
    assert!(errors_naming("Squashed").is_empty());
    for (scale, at_first) in
        [(Vec3::ZERO, Outcome::Waiting), (Vec3::NAN, Outcome::Refused), (Vec3::new(2.0, 0.0, 2.0), Outcome::Refused)]
    {
        let mut app = game();
        let cloth = hang(&mut app, (Transform::from_scale(scale), Name::new("Squashed")));
        run(&mut app, 5);
        assert_eq!(outcome(&app, cloth), at_first);
        app.world_mut().entity_mut(cloth).insert(Transform::from_scale(Vec3::splat(2.0)));
        run(&mut app, 5);
        assert!((app.world().get::<ClothBody>(cloth).unwrap().model().area() - 4.0).abs() < 1e-4);
    }
    assert_eq!(errors_naming("Squashed").len(), 2);
}

#[test]
fn what_is_done_to_a_disabled_cloth_counts() {
    let mut app = game();
    let cloth = hang(&mut app, MaxDistance::new(2.0));
    let original = app.world().get::<Mesh3d>(cloth).unwrap().clone();
    run(&mut app, 2);
    app.world_mut().entity_mut(cloth).insert((Disabled, MaxDistance::new(0.05)));
    run(&mut app, 5);
    app.world_mut().entity_mut(cloth).remove::<Disabled>();
    run(&mut app, 30);
    assert!((-0.051..-0.04).contains(&positions(&app, cloth)[80].y));

    app.world_mut().entity_mut(cloth).insert(Disabled).remove::<Cloth>();
    run(&mut app, 1);
    assert_eq!(app.world().get::<Mesh3d>(cloth), Some(&original));
}

#[test]
fn a_pin_that_is_edited_while_it_is_disabled_holds_its_new_vertices() {
    let mut app = game();
    let mesh = add(&mut app, square());
    let cloth = app.world_mut().spawn((mesh, Cloth::default())).id();
    let pin = app.world_mut().spawn((Pin::vertices([0]), ChildOf(cloth))).id();
    run(&mut app, 2);
    app.world_mut().entity_mut(pin).insert((Disabled, Pin::vertices([80])));
    run(&mut app, 2);
    app.world_mut().entity_mut(pin).remove::<Disabled>();
    let before = positions(&app, cloth);
    run(&mut app, 20);
    let after = positions(&app, cloth);
    assert!(after[80].distance(before[80]) < 1e-5 && after[0].y < before[0].y - 0.05);
}

#[test]
fn a_pin_that_misses_a_rebuilding_catches_the_new_particles() {
    for is_disabled in [false, true] {
        let mut app = in_space(game());
        let (cloth, hand) = (hang(&mut app, ()), app.world_mut().spawn(Transform::IDENTITY).id());
        let pin = app.world_mut().spawn((Pin::side(Dir3::Z).following(hand), ChildOf(cloth))).id();
        run(&mut app, 3);
        match is_disabled {
            true => _ = app.world_mut().entity_mut(pin).insert(Disabled),
            false => _ = app.world_mut().entity_mut(hand).insert(Transform::from_scale(Vec3::ZERO)),
        }
        let coarse = add(&mut app, Plane3d::default().mesh().subdivisions(1).build());
        app.world_mut().entity_mut(cloth).insert(coarse);
        run(&mut app, 3);
        app.world_mut().entity_mut(pin).remove::<Disabled>();
        app.world_mut().entity_mut(hand).insert(Transform::IDENTITY);
        run(&mut app, 3);
        app.world_mut().entity_mut(hand).insert(Transform::from_xyz(0.0, 0.1, 0.0));
        run(&mut app, 3);
        assert!(positions(&app, cloth)[8].distance(Vec3::new(0.5, 0.1, 0.5)) < 1e-5, "{is_disabled}");
    }
}

#[test]
fn the_pin_of_a_cloth_that_is_still_loading_does_not_hold_its_parent() {
    let mut app = game();
    let parent = hang(&mut app, ());
    app.world_mut().spawn((Cloth::default(), Pin::side(Dir3::Z), ChildOf(parent)));
    run(&mut app, 30);
    assert!(positions(&app, parent)[80].y < -0.3);
}

#[test]
fn disabling_any_of_a_group_stops_that_one_alone() {
    for paused in 0..3 {
        let mut app = game();
        let cloths = [0.0, 3.0, 6.0].map(|x| {
            let grouped = (Cloth::default().with_self_collision(), ClothGroup(0), MaxDistance::new(2.0));
            hang(&mut app, (grouped, Transform::from_xyz(x, 0.0, 0.0)))
        });
        run(&mut app, 1);
        app.world_mut().entity_mut(cloths[paused]).insert(Disabled);
        run(&mut app, 30);
        assert_eq!(cloths.map(|cloth| positions(&app, cloth)[80].y > -0.3), [0, 1, 2].map(|index| index == paused));
        app.world_mut().entity_mut(cloths[paused]).remove::<Disabled>();
        run(&mut app, 30);
        assert!(cloths.iter().all(|&cloth| outcome(&app, cloth) == Outcome::Converged));
        assert!(positions(&app, cloths[paused])[80].y < -0.3);
    }
}

#[test]
fn a_steady_force_does_not_pile_up_in_a_pause() {
    let mut app = in_space(game_with(ClothPlugin::new(PostUpdate)));
    app.add_systems(Update, |mut forces: Single<&mut ClothForces>| {
        forces.apply_force(Vec3::Y * Fabric::COTTON.density)
    });
    let mesh = add(&mut app, square());
    let cloth = app.world_mut().spawn((mesh, Cloth::default())).id();
    [[0.0; 10], [0.01; 10]].as_flattened().iter().for_each(|&seconds| frame_of(&mut app, seconds));
    assert!((top_speed(&app, cloth) - 0.1).abs() < 2e-3, "{}", top_speed(&app, cloth));
}

#[test]
fn a_resource_that_is_removed_counts_as_its_default() {
    let [mut bare, mut plain] = [game(), game()];
    bare.world_mut().remove_resource::<Wind>();
    bare.world_mut().remove_resource::<ClothGravity>();
    bare.world_mut().remove_resource::<DefaultClothSolver>();
    let [a, b] = [&mut bare, &mut plain].map(|app| {
        let cloth = hang(app, ());
        run(app, 20);
        positions(app, cloth)
    });
    assert!(a == b && a[80].y < -0.1);
}
