//! Cloth that is made from a `Shape`, and the submeshes that draw it.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_drape::prelude::*;
use bevy_drape::sim::{Model, Shape, Solver, Surroundings, Target, Vector3};

use crate::game::*;

fn grid() -> Shape {
    Shape::grid([1.0, 1.0], [9, 9]).unwrap()
}

#[test]
fn a_shape_in_an_app_with_no_assets_moves_as_it_does_without_bevy() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, ClothPlugin::default())).insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app.update();
    let cloth = app.world_mut().spawn((Cloth::default(), ClothShape::new(grid()).unwrap(), Pin::vertices([0, 8]))).id();
    run(&mut app, 40);

    let model = Model::new(&grid()).unwrap();
    let mut x = model.rest_positions().to_vec();
    let (mut v, mut surroundings) = (vec![Vector3::zeros(); 81], Surroundings::default());
    surroundings.pins = [0, 8].map(|corner| Target::new(corner, x[corner])).to_vec();
    let mut solver = Solver::new(model, Fabric::default()).unwrap();
    for _ in 0..40 {
        solver.step(&mut x, &mut v, 1.0 / 64.0, &SolverSettings::default(), &surroundings).unwrap();
    }
    let expected: Vec<Vec3> = x.iter().map(|at| Vec3::new(at.x, at.y, at.z)).collect();
    assert!(expected[80].y < -0.5 && furthest(&positions(&app, cloth), &expected) < 1e-5);
}

#[test]
fn a_shape_is_placed_by_its_entity_and_built_again_when_it_is_replaced() {
    let mut app = in_space(game());
    let frame = Transform::from_xyz(3.0, 1.0, 0.0).with_scale(Vec3::splat(2.0));
    let cloth = app.world_mut().spawn((Cloth::default(), ClothShape::new(grid()).unwrap(), frame)).id();
    run(&mut app, 2);
    assert!(positions(&app, cloth)[80].distance(Vec3::new(4.0, 1.0, 1.0)) < 1e-4);
    app.world_mut().entity_mut(cloth).insert(ClothShape::new(Shape::grid([1.0, 1.0], [3, 4]).unwrap()).unwrap());
    run(&mut app, 2);
    assert_eq!(positions(&app, cloth).len(), 12);
}

#[test]
fn a_submesh_that_comes_late_follows_its_vertices_with_or_without_a_proxy() {
    for particles in [81, 30] {
        let mut app = in_space(game());
        let made = (Cloth::default(), ClothShape::new(grid()).unwrap(), ClothProxy::Particles(particles));
        let cloth = app.world_mut().spawn(made).id();
        run(&mut app, 2);
        let turn = Quat::from_rotation_x(1.0);
        app.world_mut().get_mut::<Positions>(cloth).unwrap().iter_mut().for_each(|at| *at = turn * *at + Vec3::X);
        let mesh = add(&mut app, Triangle3d::default().into());
        let submesh = app.world_mut().spawn((mesh, ClothSubmesh::new([80, 3, 40]), ChildOf(cloth))).id();
        run(&mut app, 2);
        let expected =
            [80, 3, 40].map(|vertex| turn * Vec3::from_slice(grid().vertices()[vertex].as_slice()) + Vec3::X);
        assert!(furthest(&seen(&app, submesh), &expected) < 1e-3, "{particles}");
        assert!(furthest(&drawn(&app, submesh, Mesh::ATTRIBUTE_NORMAL), &[turn * Vec3::Y; 3]) < 1e-2, "{particles}");
    }
}

#[test]
fn a_submesh_that_does_not_fit_is_reported_once_and_left_alone() {
    errors_naming("");
    for (name, vertices, cause) in [("past the end", &[0, 1, 81][..], "81"), ("too few", &[0, 1], "its mesh has 3")] {
        let mut app = game();
        let (made, mesh) = (ClothShape::new(grid()).unwrap(), add(&mut app, Triangle3d::default().into()));
        let cloth = app.world_mut().spawn((Name::new(name), Cloth::default(), made)).id();
        let submesh = app.world_mut().spawn((mesh, ClothSubmesh::new(vertices.to_vec()), ChildOf(cloth))).id();
        run(&mut app, 8);
        let errors = errors_naming(name);
        assert!(errors.len() == 1 && errors[0].contains(cause), "{errors:?}");
        assert_eq!(seen(&app, submesh), Triangle3d::default().vertices);
    }
}

#[test]
fn a_submesh_that_was_disabled_while_its_cloth_shrank_is_checked_again() {
    errors_naming("");
    let mut app = game();
    let (made, mesh) = (ClothShape::new(grid()).unwrap(), add(&mut app, Triangle3d::default().into()));
    let cloth = app.world_mut().spawn((Name::new("made smaller"), Cloth::default(), made)).id();
    let submesh = app.world_mut().spawn((mesh, ClothSubmesh::new([0, 1, 80]), ChildOf(cloth))).id();
    run(&mut app, 2);
    app.world_mut().entity_mut(submesh).insert(Disabled);
    app.world_mut().entity_mut(cloth).insert(ClothShape::new(Shape::grid([1.0, 1.0], [3, 3]).unwrap()).unwrap());
    run(&mut app, 4);
    app.world_mut().entity_mut(submesh).remove::<Disabled>();
    run(&mut app, 2);
    assert_eq!(errors_naming("made smaller").len(), 1);
}

#[test]
fn a_proxy_of_skewed_quads_moves_as_those_quads_do_as_cloth() {
    let skewed = |side: u32| Shape::grid([1.0, 1.0], [side; 2]).unwrap().map(|at| at + Vector3::x() * 0.5 * at.z);
    let mut app = game();
    let coarse = ClothShape::new(skewed(5)).unwrap();
    let alone = app.world_mut().spawn((Cloth::default(), coarse.clone(), Pin::vertices([0]))).id();
    let made = (Cloth::default(), ClothShape::new(skewed(9)).unwrap(), ClothProxy::Shape(coarse), Pin::vertices([0]));
    let with_proxy = app.world_mut().spawn(made).id();
    run(&mut app, 20);
    assert!(positions(&app, alone)[24].y < -0.2);
    assert!(furthest(&positions(&app, with_proxy), &positions(&app, alone)) < 1e-4);
}
