//! Cloths of one group that are far apart, meet and part; and cloth that starts inside a collider.

use bevy::prelude::*;
use bevy_drape::prelude::*;

use crate::game::*;

fn grouped() -> impl Bundle {
    (Cloth::default().with_self_collision(), ClothGroup(3))
}

#[test]
fn a_cloth_far_away_changes_neither_result_nor_cost() {
    let [alone, together] = [false, true].map(|has_neighbour| {
        let mut app = game();
        let cloth = hang(&mut app, grouped());
        if has_neighbour {
            hang(&mut app, (grouped(), Transform::from_xyz(6.0, 0.0, 0.0).with_scale(Vec3::splat(1.5))));
        }
        run(&mut app, 40);
        (positions(&app, cloth), report(&app, cloth).cg_iterations, report(&app, cloth).kinetic)
    });
    assert_eq!(alone, together);
}

#[test]
fn a_cloth_that_is_thrown_from_far_away_is_caught_and_one_that_leaves_is_alone_again() {
    let mut app = game();
    app.world_mut().resource_mut::<Wind>().air_density = 0.0;
    let mesh = add(&mut app, square());
    let pins = children![Pin::side(Dir3::X), Pin::side(Dir3::NEG_X), Pin::side(Dir3::Z), Pin::side(Dir3::NEG_Z)];
    let net = app.world_mut().spawn((mesh.clone(), grouped(), pins)).id();
    let above = Transform::from_xyz(0.03, 7.0, 0.02).with_scale(Vec3::splat(0.4));
    let thrown = app.world_mut().spawn((mesh, grouped(), above)).id();
    let is_one_system = |app: &App| report(app, net).potential == report(app, thrown).potential;
    run(&mut app, 10);
    assert!(!is_one_system(&app));
    for _ in 0..90 {
        app.update();
        assert!(positions(&app, thrown).iter().all(|position| position.y > -0.3));
    }
    app.world_mut().get_mut::<Positions>(thrown).unwrap().iter_mut().for_each(|position| position.x += 20.0);
    run(&mut app, 3);
    assert!(!is_one_system(&app));
}

#[test]
fn a_cloth_that_is_reset_from_far_away_lands_on_its_neighbour() {
    let mut app = game();
    let mesh = add(&mut app, square());
    let pins = children![Pin::side(Dir3::X), Pin::side(Dir3::NEG_X), Pin::side(Dir3::Z), Pin::side(Dir3::NEG_Z)];
    app.world_mut().spawn((mesh.clone(), grouped(), pins));
    let mut cloth = Cloth::default().with_self_collision();
    cloth.settling = 1.0;
    let above = Transform::from_xyz(0.03, 0.1, 0.02).with_scale(Vec3::splat(0.4));
    let dropped = app.world_mut().spawn((mesh, cloth, ClothGroup(3), above)).id();
    for away in [9000.0, f32::NAN] {
        run(&mut app, 3);
        app.world_mut().get_mut::<Positions>(dropped).unwrap().iter_mut().for_each(|position| position.x += away);
        run(&mut app, 3);
        app.world_mut().entity_mut(dropped).insert(ResetCloth);
        run(&mut app, 3);
        assert!(positions(&app, dropped).iter().all(|position| position.length() < 0.4), "from {away} m");
    }
}

#[test]
fn cloth_that_starts_in_a_solid_is_warned_of_and_a_hollow_mesh_is_a_room() {
    assert!(errors_naming("Wardrobe").is_empty());
    let walls = ClothCollider::from_mesh(&Cuboid::new(3.0, 2.0, 3.0).mesh().build()).unwrap();
    for (collider, warnings) in [(walls.clone().hollow(), 0), (walls, 1)] {
        let mut app = game();
        app.world_mut().spawn((collider, Name::new("Wardrobe")));
        let mesh = add(&mut app, square());
        let cloth = app.world_mut().spawn((mesh, Cloth::default())).id();
        run(&mut app, 128);
        assert_eq!(errors_naming("Wardrobe").len(), warnings);
        if warnings == 0 {
            assert!(positions(&app, cloth).iter().all(|position| (position.y + 0.998).abs() < 1e-3));
        } else {
            assert_eq!(outcome(&app, cloth), Outcome::Limited);
        }
    }
}
