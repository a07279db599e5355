//! Tears and cuts in a game: what is drawn, what holds, and what the game is told.

use bevy::mesh::VertexAttributeValues;
use bevy::prelude::*;
use bevy_drape::prelude::*;
use bevy_drape::sim::Shape;

use crate::game::*;

#[derive(Resource, Default)]
struct Heard(Vec<ClothTorn>);

fn listening(mut app: App) -> App {
    app.init_resource::<Heard>()
        .add_observer(|torn: On<ClothTorn>, mut heard: ResMut<Heard>| heard.0.push(torn.clone()));
    app
}

/// An upright line that goes from one place in the XZ plane to another.
fn cut(app: &mut App, cloth: Entity, from: [f32; 2], to: [f32; 2]) {
    let [from, to] = [from, to].map(|[x, z]| [-5.0, 5.0].map(|y| Vec3::new(x, y, z)));
    app.world_mut().write_message(ClothCut::new(cloth, from, to));
    run(app, 2);
}

fn triangles(mesh: &Mesh) -> Vec<[Vec3; 3]> {
    mesh.triangles().unwrap().map(|triangle| triangle.vertices).collect()
}

fn area_vector([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a) / 2.0
}

fn longest_edge(mesh: &Mesh) -> f32 {
    triangles(mesh).into_iter().flat_map(|[a, b, c]| [a.distance(b), b.distance(c), c.distance(a)]).fold(0.0, f32::max)
}

#[test]
fn a_cut_piece_keeps_its_uvs_and_falls_and_the_game_hears_of_it() {
    let mut app = listening(in_space(game()));
    let cloth = hang(&mut app, ());
    run(&mut app, 2);
    cut(&mut app, cloth, [-0.6, 0.1], [0.6, 0.3]);
    let mesh = mesh_of(&app, cloth);
    let Some(VertexAttributeValues::Float32x2(uvs)) = mesh.attribute(Mesh::ATTRIBUTE_UV_0) else { panic!() };
    assert!(points(mesh).len() > 81 && furthest(&points(mesh)[..81], &points(&square())) < 1e-6);
    assert!(points(mesh).iter().zip(uvs).all(|(at, &uv)| (at.xz() + 0.5).distance(uv.into()) < 1e-5));
    assert!(triangles(mesh).into_iter().map(area_vector).sum::<Vec3>().distance(Vec3::Y) < 1e-5);
    assert!(drawn(&app, cloth, Mesh::ATTRIBUTE_NORMAL).iter().all(|normal| normal.y > 0.999));

    app.insert_resource(ClothGravity(Vec3::Z * 9.81));
    run(&mut app, 32);
    let [torn] = &app.world().resource::<Heard>().0[..] else { panic!() };
    assert!(torn.is_cut && torn.entity == cloth && torn.tear.first_particle == 81 && torn.tear.loose.len() == 1);
    let has_fallen = positions(&app, cloth).into_iter().enumerate().filter(|(_, at)| at.z > 1.0).map(|it| it.0);
    assert_eq!(Vec::from_iter(has_fallen), torn.tear.loose[0]);
    assert!(longest_edge(mesh_of(&app, cloth)) < 0.19, "a drawn triangle spans the gap");

    app.world_mut().entity_mut(cloth).insert(ResetCloth);
    run(&mut app, 32);
    assert!(points(mesh_of(&app, cloth)).len() == 81 && positions(&app, cloth).iter().all(|at| at.z < 0.51));
}

#[test]
fn a_reset_puts_cut_cloth_where_it_puts_whole_cloth() {
    let [whole, mended] = [false, true].map(|is_cut| {
        let mut app = in_space(game());
        let (mast, mesh) = (app.world_mut().spawn(Transform::default()).id(), add(&mut app, square()));
        let pins = children![Pin::side(Dir3::NEG_Z).following(mast)];
        let sail = app.world_mut().spawn((mesh, Cloth::new(Fabric::COTTON), pins)).id();
        run(&mut app, 2);
        cut(&mut app, sail, [0.06, -0.6], [0.06, if is_cut { 0.6 } else { -0.55 }]);
        assert_eq!(positions(&app, sail).len() > 81, is_cut);
        for _ in 0..50 {
            app.world_mut().get_mut::<Transform>(mast).unwrap().translation.x += 0.1;
            app.update();
        }
        run(&mut app, 2);
        app.world_mut().entity_mut(sail).insert(ResetCloth);
        run(&mut app, 4);
        positions(&app, sail)
    });
    assert!((whole[4].x - 5.0).abs() < 1e-3 && furthest(&whole, &mended) < 1e-3, "{}", mended[4]);
}

#[test]
fn a_pin_holds_both_lips_and_a_new_particle_can_be_pinned_alone() {
    let mut app = in_space(game());
    let cloth = hang(&mut app, ());
    run(&mut app, 2);
    cut(&mut app, cloth, [0.06, -0.6], [0.06, 0.6]);
    let (rest, body) = (positions(&app, cloth), app.world().get::<ClothBody>(cloth).unwrap());
    let tip = rest.iter().rposition(|at| at.z == 0.5).unwrap();
    let pin = Pin::vertices([body.vertex_of(tip).unwrap()]);
    app.world_mut().spawn((pin, ChildOf(cloth)));
    app.insert_resource(ClothGravity::default());
    run(&mut app, 32);
    let still = Vec::from_iter((0..rest.len()).filter(|&it| positions(&app, cloth)[it].distance(rest[it]) < 1e-6));
    assert_eq!(still, Vec::from_iter((0..rest.len()).filter(|&it| rest[it].z == -0.5 || it == tip)));
    assert_eq!(still.len(), 9 + 2 + 1);
}

#[test]
fn a_sword_cuts_swaying_cloth_in_its_layers_and_stretches_nothing() {
    let mut app = listening(game());
    app.insert_resource(Wind::new(Vec3::Z * 2.0).with_gusts(0.5));
    let [cut, spared] = [ClothLayers::DEFAULT, ClothLayers::NONE].map(|layers| {
        let mesh = add(&mut app, cape(12));
        app.world_mut().spawn((mesh, Cloth::default(), layers, children![Pin::side(Dir3::Y)])).id()
    });
    let sword = app.world_mut().spawn(ClothBlade::new(Vec3::NEG_Z, Vec3::Z)).id();
    for tick in 0..40 {
        app.world_mut().entity_mut(sword).insert(Transform::from_xyz(-0.5 + 0.03 * tick as f32, -0.3, 0.0));
        app.update();
        assert!(report(&app, cut).max_stretch < 0.1);
    }
    let heard = &app.world().resource::<Heard>().0;
    assert!(heard.iter().all(|torn| torn.entity == cut) && heard.iter().any(|torn| !torn.tear.loose.is_empty()));
    assert_eq!(positions(&app, spared).len(), 144);
}

#[test]
fn a_worn_cloth_goes_on_following_its_wearer_and_its_limits() {
    let mut app = game();
    let mesh = add(&mut app, cape(10));
    let limits = (MaxDistance::new(0.05), Backstop::new(0.02), ClothPull::new(1.0));
    let cloth = app.world_mut().spawn((mesh, Cloth::default(), limits, children![Pin::side(Dir3::Y)])).id();
    run(&mut app, 2);
    let [from, to] = [-1.0, 1.0].map(|x| [-1.0, 1.0].map(|z| Vec3::new(x, -0.5 + 0.1 * x, z)));
    app.world_mut().write_message(ClothCut::new(cloth, from, to));
    for tick in 0..64 {
        app.world_mut().entity_mut(cloth).insert(Transform::from_xyz(0.01 * tick as f32, 0.0, 0.0));
        app.update();
    }
    run(&mut app, 2);
    let rest = app.world().get::<ClothBody>(cloth).unwrap().model().rest_positions();
    let posed = Vec::from_iter(rest.iter().map(|at| Vec3::new(at.x + 0.63, at.y, at.z)));
    assert!(posed.len() > 100 && furthest(&positions(&app, cloth), &posed) < 0.052);
}

#[test]
fn one_cloth_of_a_group_rips_and_the_other_keeps_its_pins() {
    let mut app = listening(game());
    let [weak, sound] = [(0.0, 0.5), (0.1, f32::INFINITY)].map(|(z, strength)| {
        let (mesh, cloth) = (add(&mut app, cape(8)), Cloth::new(Fabric::COTTON.with_strength(strength)));
        let place = Transform::from_xyz(0.0, 0.0, z);
        app.world_mut()
            .spawn((mesh, cloth.with_self_collision(), ClothGroup(1), place, children![Pin::side(Dir3::Y)]))
            .id()
    });
    run(&mut app, 64);
    assert!(app.world().resource::<Heard>().0.iter().any(|torn| torn.entity == weak && !torn.is_cut));
    assert!(positions(&app, weak).iter().any(|at| at.y < -2.0));
    assert!(furthest(&positions(&app, sound), &points(&cape(8).translated_by(Vec3::Z * 0.1))) < 0.005);
}

#[test]
fn a_submesh_is_cut_and_mended_and_so_are_back_faces() {
    let mut app = in_space(game());
    let mut both_sides = square();
    both_sides.merge(&square().with_inverted_winding().unwrap()).unwrap();
    let shape = Shape::new(points(&square()).iter().map(|at| at.to_array().into()).collect(), indices(&square()));
    let cloth = app.world_mut().spawn((Cloth::default(), ClothShape::new(shape).unwrap())).id();
    let mesh = add(&mut app, both_sides);
    let child = app.world_mut().spawn((mesh, ClothSubmesh::new((0..81).chain(0..81)), ChildOf(cloth))).id();
    run(&mut app, 2);
    cut(&mut app, cloth, [-0.6, 0.1], [0.0, 0.2]);
    cut(&mut app, cloth, [0.0, 0.2], [0.6, -0.3]);
    let areas = Vec::from_iter(triangles(mesh_of(&app, child)).into_iter().map(|it| area_vector(it).y));
    let [front, back] = [1.0, -1.0].map(|side| areas.iter().map(|area| (area * side).max(0.0)).sum::<f32>());
    assert!(areas.len() > 256 && (front - 1.0).abs() < 1e-5 && (back - 1.0).abs() < 1e-5, "{front}, {back}");
    app.world_mut().entity_mut(cloth).insert(ResetCloth);
    run(&mut app, 2);
    assert_eq!((points(mesh_of(&app, child)).len(), triangles(mesh_of(&app, child)).len()), (162, 256));
}

fn indices(mesh: &Mesh) -> Vec<[u32; 3]> {
    Vec::from_iter(mesh.indices().unwrap().iter().map(|index| index as u32)).as_chunks().0.to_vec()
}

#[test]
fn a_proxy_is_not_cut_and_a_bad_cut_is_refused() {
    errors_naming("");
    let mut app = game();
    let proxied = hang(&mut app, (ClothProxy::Particles(30), Name::new("uncuttable")));
    let plain = hang(&mut app, Name::new("cut by nothing"));
    run(&mut app, 2);
    cut(&mut app, proxied, [-0.6, 0.0], [0.6, 0.0]);
    cut(&mut app, plain, [f32::NAN, 0.0], [0.6, 0.0]);
    assert_eq!((positions(&app, proxied).len(), positions(&app, plain).len()), (30, 81));
    assert!(errors_naming("uncuttable")[0].contains("proxy") && errors_naming("cut by nothing")[0].contains("blade"));
}
