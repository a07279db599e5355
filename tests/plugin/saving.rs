//! Cloth that is saved, cloned, or away for a while.

use bevy::ecs::entity_disabling::Disabled;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;
use bevy_drape::prelude::*;

use crate::game::*;
use crate::runner::*;

fn state_of(app: &App, cloth: Entity) -> (Positions, Velocities) {
    let velocities = app.world().get::<Velocities>(cloth).unwrap().to_vec();
    (positions(app, cloth).into(), velocities.into())
}

fn rest_of(app: &App, cloth: Entity) -> Vec<Vec3> {
    let model = app.world().get::<ClothBody>(cloth).unwrap().model();
    model.rest_positions().iter().map(|&point| Vec3::from_array(point.into())).collect()
}

#[test]
fn a_cloth_that_is_spawned_with_saved_particles_goes_on_from_there() {
    for is_skinned in [false, true] {
        let spawn = |app: &mut App| {
            let joints = [(); 2].map(|()| app.world_mut().spawn(Transform::IDENTITY).id());
            let (mesh, skin) = skinned_cape(app, SIDE, joints);
            app.insert_resource(Wind::new(Vec3::Z * 4.0));
            let mut cloth = app.world_mut().spawn((mesh, skin, Cloth::default(), Pin::side(Dir3::Y)));
            if is_skinned { cloth.id() } else { cloth.remove::<SkinnedMesh>().id() }
        };
        let [mut first, mut second] = [game(), game()];
        let (cloth, loaded) = (spawn(&mut first), spawn(&mut second));
        run(&mut first, 12);
        let saved = positions(&first, cloth);
        second.world_mut().entity_mut(loaded).insert((state_of(&first, cloth), Cloth::default().with_settling(1.0)));
        [&mut first, &mut second].into_iter().for_each(|app| run(app, 10));
        assert!(furthest(&positions(&first, cloth), &positions(&second, loaded)) < 0.003);
        assert!(furthest(&saved, &positions(&second, loaded)) > 0.1);
    }
}

#[test]
fn a_cape_that_is_saved_with_its_placement_finds_its_wearer() {
    let [mut first, mut second] = [track(false), track(true)];
    let (_, cloth) = runner(&mut first, default(), Run(4.0, 0.0), ());
    run(&mut first, 128);
    let saved = (state_of(&first, cloth), *first.world().get::<ClothPlacement>(cloth).unwrap());
    let to_wearer = saved.1.0.inverse();
    let on_wearer = Vec::from_iter(saved.0.0.iter().map(|&position| to_wearer.transform_point3(position)));
    let (_, loaded) = runner(&mut second, Vec3::X * 7.0, Run(4.0, 0.0), saved);
    run(&mut second, 1);
    assert!(furthest(&on_wearer, &shape(&second, loaded)) < 1e-3 && furthest(&on_wearer, &points(&cape(SIDE))) > 0.3);
    let [(jump, stretch), usual] = [(&mut second, loaded), (&mut first, cloth)].map(|(app, it)| unrest(app, it, 20));
    assert!(jump < usual.0 + 0.005 && stretch < usual.1 + 0.01, "{jump}, {stretch}, {usual:?}");
}

#[test]
fn saved_particles_that_do_not_fit_are_named_and_a_rebuilt_cloth_takes_none() {
    assert!(errors_naming("Outgrown").is_empty());
    let mut app = in_space(game());
    for (positions, velocities) in [(vec![Vec3::Y; 80], 80), (vec![Vec3::NAN; 81], 81), (vec![Vec3::Y; 81], 3)] {
        let saved = (Positions::from(positions), Velocities::from(vec![Vec3::Y; velocities]));
        let cloth = hang(&mut app, (saved, Name::new("Outgrown")));
        run(&mut app, 2);
        assert!(furthest(&shape(&app, cloth), &points(&square())) < 1e-5);
    }
    assert_eq!(errors_naming("Outgrown").len(), 3);

    let mut app = game();
    let cloth = hang(&mut app, ());
    run(&mut app, 30);
    app.world_mut().get_mut::<Cloth>(cloth).unwrap().grain = 45.0;
    run(&mut app, 1);
    assert!(furthest(&positions(&app, cloth), &points(&square())) < 0.01);
}

#[test]
fn a_clone_has_the_same_rest_shape_and_hangs_wherever_it_is_put() {
    let mut app = game();
    let cloth = hang(&mut app, ());
    run(&mut app, 20);
    let mut original = app.world_mut().entity_mut(cloth);
    let [twin, moved] = [(); 2].map(|()| original.clone_and_spawn_with_opt_out(|it| _ = it.linked_cloning(true)));
    move_by(&mut app, moved, Vec3::X * 3.0);
    run(&mut app, 1);
    assert!(rest_of(&app, twin) == points(&square()) && furthest(&shape(&app, twin), &points(&square())) > 0.3);
    assert!(furthest(&rest_of(&app, moved), &points(&square().translated_by(Vec3::X * 3.0))) < 1e-5);
    run(&mut app, 10);
    assert!(furthest(&shape(&app, twin), &shape(&app, cloth)) < 0.005);

    app.world_mut().despawn(cloth);
    run(&mut app, 400);
    assert!(furthest(&shape(&app, twin), &shape(&app, moved)) < 0.02 && shape(&app, moved)[80].y < -0.95);
    app.world_mut().entity_mut(twin).remove::<Cloth>();
    run(&mut app, 1);
    assert_eq!(shape(&app, twin), points(&square()));
}

#[test]
fn a_clone_of_a_character_is_skinned_to_its_own_joints() {
    let mut app = in_space(game());
    let root = app.world_mut().spawn(Transform::IDENTITY).id();
    let joints = [(); 2].map(|()| app.world_mut().spawn((Transform::IDENTITY, ChildOf(root))).id());
    let mesh = skinned_cape(&mut app, SIDE, joints);
    let cloth = app.world_mut().spawn((mesh, Cloth::default(), Pin::side(Dir3::Y), ChildOf(root))).id();
    run(&mut app, 3);
    let clone = app.world_mut().entity_mut(root).clone_and_spawn_with_opt_out(|it| _ = it.linked_cloning(true));
    let parts = app.world().get::<Children>(clone).unwrap().to_vec();
    run(&mut app, 3);
    parts[..2].iter().for_each(|&joint| move_by(&mut app, joint, Vec3::X * 5.0));
    run(&mut app, 3);
    assert!(furthest(&seen(&app, cloth), &points(&cape(SIDE))) < 1e-3);
    assert!(furthest(&seen(&app, parts[2]), &points(&cape(SIDE).translated_by(Vec3::X * 5.0))) < 1e-3);
}

#[test]
fn a_cape_that_is_disabled_on_a_running_wearer_comes_back_calmly() {
    for (is_fixed, ticks, later_speed) in
        [(true, 8, 4.0), (false, 8, 4.0), (false, 1, 4.0), (true, 100, 4.0), (true, 8, 1.0)]
    {
        let mut app = track(is_fixed);
        let (wearer, cape) = runner(&mut app, default(), Run(4.0, 0.3), ());
        run(&mut app, 128);
        let (usual_jump, usual_stretch) = unrest(&mut app, cape, 30);
        app.world_mut().entity_mut(cape).insert(Disabled);
        app.world_mut().entity_mut(wearer).insert(Run(later_speed, 0.3));
        run(&mut app, ticks);
        app.world_mut().entity_mut(cape).remove::<Disabled>();
        let (jump, stretch) = unrest(&mut app, cape, 8);
        assert!(jump < usual_jump + 0.01 && stretch < usual_stretch + 0.01, "{is_fixed}, {ticks}: {jump}, {stretch}");
        assert_eq!(outcome(&app, cape), Outcome::Converged);
    }
}

#[test]
fn back_faces_that_are_split_on_the_other_diagonal_are_one_layer() {
    let quads = (0..72u32).filter(|at| at % 9 < 8).map(|at| [at, at + 9, at + 10, at + 1]);
    let indices = quads.flat_map(|[a, b, c, d]| [a, b, c, a, c, d, d, b, a, d, c, b]);
    let mut app = game();
    let mesh = add(&mut app, square().with_inserted_indices(bevy::mesh::Indices::U32(indices.collect())));
    let cloth = app.world_mut().spawn((mesh, Cloth::new(Fabric::COTTON))).id();
    run(&mut app, 1);
    let weigh = move |particles: ClothParticles| particles.masses(cloth).unwrap().iter().sum::<f32>();
    let weigh = app.register_system(weigh);
    assert!((app.world_mut().run_system(weigh).unwrap() / Fabric::COTTON.density - 1.0).abs() < 1e-4);
}

#[test]
fn an_edit_of_the_source_mesh_is_followed_once_its_handle_is_inserted_again() {
    let mut app = game();
    let cloth = hang(&mut app, ());
    let source = app.world().get::<Mesh3d>(cloth).unwrap().clone();
    let area = |app: &App| app.world().get::<ClothBody>(cloth).unwrap().model().area();
    run(&mut app, 2);
    app.world_mut().resource_mut::<Assets<Mesh>>().get_mut(&source).unwrap().scale_by(Vec3::splat(2.0));
    run(&mut app, 2);
    assert!((area(&app) - 1.0).abs() < 1e-4);
    app.world_mut().entity_mut(cloth).insert(source);
    run(&mut app, 2);
    assert!((area(&app) - 4.0).abs() < 1e-4);
}
