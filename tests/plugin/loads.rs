//! The forces and the particles that a game reads, with no physics engine.

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy_drape::prelude::*;

use crate::game::*;

const WEIGHT: f32 = 0.15 * 9.81;

fn load(app: &App, entity: Entity) -> ClothLoad {
    *app.world().get::<ClothLoad>(entity).unwrap()
}

#[test]
fn pins_bear_the_cloths_weight_and_what_they_follow_feels_it() {
    for rate in [None, Some(32.0), Some(128.0)] {
        let mut app = game();
        let rail = app.world_mut().spawn((ClothLoad::default(), Transform::from_xyz(1.0, 0.0, 0.0))).id();
        let (mesh, solver) = (add(&mut app, cape(9)), solver(Integrator::ImplicitEuler, rate));
        let cloth = app.world_mut().spawn((mesh, Cloth::new(Fabric::COTTON), solver, ClothLoad::default())).id();
        let corner = |x: f32| (Pin::near(Vec3::X * x, 0.01), ClothLoad::default(), ChildOf(cloth));
        let own = app.world_mut().spawn(corner(-0.3)).id();
        let on_rail = app.world_mut().spawn((corner(0.3).0.following(rail), corner(0.3).1, ChildOf(cloth))).id();
        run(&mut app, 400);
        for entity in [own, on_rail, rail, cloth] {
            assert!(
                (load(&app, entity).force.y / (0.3 * WEIGHT) + 1.0).abs() < 0.01,
                "{rate:?}: {:?}",
                load(&app, entity)
            );
        }
        assert!((load(&app, rail).torque.z / (0.7 * 0.3 * WEIGHT) - 1.0).abs() < 0.01);
        app.world_mut().despawn(cloth);
        run(&mut app, 1);
        assert_eq!(load(&app, rail), ClothLoad::default());
    }
}

#[test]
fn a_collider_and_its_parent_bear_cloth_that_has_gone_to_sleep_on_it() {
    let mut app = game();
    let scales = app.world_mut().spawn(ClothLoad::default()).id();
    let pan = (ClothCollider::cuboid(3.0, 0.2, 3.0), Transform::from_xyz(0.5, -0.11, 0.0), ChildOf(scales));
    let mesh = add(&mut app, square());
    let cloth = app.world_mut().spawn((mesh, Cloth::new(Fabric::COTTON))).id();
    let pan = app.world_mut().spawn(pan).id();
    run(&mut app, 150);
    assert_eq!(outcome(&app, cloth), Outcome::Asleep);
    app.world_mut().entity_mut(pan).insert(ClothLoad::default());
    run(&mut app, 1);
    assert!([pan, scales].iter().all(|&it| load(&app, it).force.abs_diff_eq(Vec3::NEG_Y * WEIGHT, 0.01)));
    assert!(
        load(&app, pan).torque.abs_diff_eq(Vec3::Z * 0.5 * WEIGHT, 0.01) && load(&app, scales).torque.length() < 0.01
    );
}

#[test]
fn each_cloth_of_an_island_has_its_own_masses_normals_and_strains() {
    let mut app = in_space(game());
    let cloths = [(Fabric::COTTON, 0.0), (Fabric::DENIM, 0.02)].map(|(fabric, height)| {
        let (mesh, cloth) = (add(&mut app, square()), Cloth::new(fabric).with_self_collision());
        app.world_mut().spawn((mesh, cloth, ClothGroup(1), Transform::from_xyz(0.0, height, 0.0))).id()
    });
    run(&mut app, 2);
    app.world_mut().get_mut::<Positions>(cloths[1]).unwrap().iter_mut().for_each(|at| at.x *= 1.2);
    let check = move |particles: ClothParticles| {
        for (cloth, mass, strain) in [(cloths[0], 0.15, 0.0), (cloths[1], 0.4, 0.2)] {
            assert!((particles.masses(cloth).unwrap().iter().sum::<f32>() - mass).abs() < 1e-4);
            assert!(particles.normals(cloth).unwrap().iter().all(|normal| normal.abs_diff_eq(Vec3::Y, 1e-4)));
            assert!(particles.strains(cloth).unwrap().iter().all(|own| (own - strain).abs() < 1e-4));
        }
        assert_eq!(particles.masses(Entity::PLACEHOLDER), None);
    };
    app.world_mut().run_system_once(check).unwrap();
}
