//! Seams and pressure in a game.

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy_drape::prelude::*;
use bevy_drape::sim::Pressure;

use crate::game::*;

#[test]
fn a_cloth_hangs_from_another_until_their_seam_is_despawned() {
    let mut app = game();
    let (upper, mesh) = (hang(&mut app, ()), add(&mut app, square()));
    let lower = app.world_mut().spawn((mesh, Cloth::new(Fabric::COTTON), Transform::from_xyz(0.0, 0.0, 1.2))).id();
    let seam = app.world_mut().spawn((ClothSeam::new((0..9).map(|at| [at, at + 72])).to(upper), ChildOf(lower))).id();
    run(&mut app, 4);
    assert!(app.world().get::<ClothSeamGap>(seam).unwrap().width > 0.1);
    run(&mut app, 400);
    assert_eq!(positions(&app, lower)[..9], positions(&app, upper)[72..]);
    assert_eq!(app.world().get::<ClothSeamGap>(seam).unwrap().width, 0.0);
    assert!((-2.05..-1.5).contains(&positions(&app, lower)[76].y), "{}", positions(&app, lower)[76]);

    app.world_mut().despawn(seam);
    run(&mut app, 128);
    assert!(positions(&app, lower)[4].y < -2.0 && positions(&app, upper)[76].y > -1.05);
}

#[test]
fn a_seam_that_cannot_close_or_has_no_vertex_is_logged() {
    errors_naming("");
    let mut app = game();
    let cloth = hang(&mut app, Name::new("Apron"));
    let seam = app.world_mut().spawn((ClothSeam::new([[0, 8]]), Name::new("Waist"), ChildOf(cloth))).id();
    app.world_mut().spawn((ClothSeam::new([[0, 81]]), ChildOf(cloth)));
    run(&mut app, 128);
    let gap = app.world().get::<ClothSeamGap>(seam).unwrap();
    assert!(gap.is_stuck && gap.width == 1.0);
    assert!(matches!(&errors_naming("Waist")[..], [line] if line.contains("vertices 0 and 8 stay 1000 mm apart")));
    assert!(matches!(&errors_naming("Apron")[..], [line] if line.contains("81")));
}

#[test]
fn a_ball_swells_and_a_sheet_says_that_it_cannot() {
    errors_naming("");
    let mut app = in_space(game());
    let (mesh, pressure) = (add(&mut app, Sphere::new(0.2).mesh().ico(5).unwrap()), Pressure::constant(40.0));
    let ball = app.world_mut().spawn((mesh, Cloth::new(Fabric::RUBBER), ClothPressure(pressure))).id();
    hang(&mut app, (Name::new("Leaky"), ClothPressure(pressure)));
    let strain = |app: &App| positions(app, ball).iter().map(|at| at.length() / 0.2 - 1.0).sum::<f32>() / 362.0;
    run(&mut app, 128);
    // A sphere's tension is p r / 2, and the area that it acts on has grown too.
    // Pulled both ways at once, cloth has the modulus C + G of the mathematics page.
    let Fabric { stretch, shear, .. } = Fabric::RUBBER;
    let load = 40.0 * 0.2 / 2.0 / (stretch / 2.0 + shear.hypot(stretch / 2.0) + shear);
    assert!((strain(&app) / (load * (1.0 + 2.0 * load)) - 1.0).abs() < 0.05, "{}", strain(&app));
    assert!(matches!(&errors_naming("Leaky")[..], [line] if line.contains("closed")));

    app.world_mut().entity_mut(ball).remove::<ClothPressure>();
    run(&mut app, 128);
    assert!(strain(&app) < 1e-3);
}

#[test]
fn a_draped_mesh_is_at_rest_as_its_uvs_are() {
    let mut app = in_space(game());
    let mesh = add(&mut app, square().scaled_by(Vec3::splat(1.05)));
    let cloth = app
        .world_mut()
        .spawn((mesh, Cloth::new(Fabric::COTTON).with_uv_scale(1.0), Transform::from_scale(Vec3::splat(2.0))))
        .id();
    run(&mut app, 64);
    let row = &positions(&app, cloth)[36..45];
    assert!((row.windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f32>() - 2.0).abs() < 4e-3);
}

/// A level sheet, pinned at one side, whose far corners are to be sewn together.
fn cone(app: &mut App, more: impl Bundle) -> Entity {
    let cloth = hang(app, more);
    app.world_mut().spawn((ClothSeam::new([[72, 80]]), ChildOf(cloth)));
    cloth
}

#[test]
fn a_sewn_cloth_keeps_its_mass_and_takes_a_kick_at_either_side_of_a_seam() {
    for kicked in [72, 80] {
        let mut app = in_space(game());
        let cloth = cone(&mut app, ());
        run(&mut app, 256);
        let masses = app.world_mut().run_system_once(move |it: ClothParticles| it.masses(cloth).unwrap()).unwrap();
        assert!((masses.iter().sum::<f32>() - Fabric::COTTON.density).abs() < 1e-5);
        let before = positions(&app, cloth)[72];
        app.world_mut().get_mut::<Velocities>(cloth).unwrap()[kicked] += Vec3::Y * 2.0;
        run(&mut app, 1);
        let after = positions(&app, cloth);
        assert!(after[72] == after[80] && after[72].y > before.y + 0.005, "{before} to {}", after[72]);
    }
}

#[test]
fn a_reset_sews_the_cloth_again_as_the_first_time() {
    let mut app = game();
    let cloth = cone(&mut app, ());
    let gap = |app: &App| positions(app, cloth)[72].distance(positions(app, cloth)[80]);
    run(&mut app, 10);
    let early = gap(&app);
    for ticks in [25, 200] {
        run(&mut app, ticks);
        app.world_mut().entity_mut(cloth).insert(ResetCloth);
        run(&mut app, 10);
        assert!((gap(&app) - early).abs() < 0.03 && early > 0.5, "{} against {early}", gap(&app));
    }
}

#[test]
fn a_cloth_that_meets_one_with_a_stuck_seam_goes_on_falling() {
    let mut app = game();
    app.world_mut().resource_mut::<Wind>().air_density = 0.0;
    let colliding = || (Cloth::new(Fabric::COTTON).with_self_collision(), ClothGroup(1));
    let stuck = cone(&mut app, colliding());
    app.world_mut().spawn((ClothSeam::new([[0, 8]]), ChildOf(stuck)));
    run(&mut app, 256);
    let mesh = add(&mut app, square());
    let falling = app.world_mut().spawn((mesh, colliding(), Transform::from_xyz(1.02, 5.0, -0.5))).id();
    run(&mut app, 96);
    let speed = app.world().get::<Velocities>(falling).unwrap()[0].y;
    assert!((speed + 1.5 * 9.81).abs() < 0.4 && positions(&app, stuck)[72] == positions(&app, stuck)[80], "{speed}");
}
