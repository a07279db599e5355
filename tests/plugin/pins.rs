//! What pins select, and what they follow.

use bevy::mesh::{MeshVertexAttribute, VertexFormat};
use bevy::prelude::*;
use bevy_drape::prelude::*;
use bevy_drape::sim::Substeps;

use crate::game::*;

const MASK: MeshVertexAttribute = MeshVertexAttribute::new("_MASK", 990_001, VertexFormat::Float32);

/// The vertices that have not moved after a short fall, and whether the colours are still drawn.
fn held_by(pin: Pin) -> (Vec<usize>, bool) {
    let mut app = game();
    let colours: Vec<[f32; 4]> =
        (0..81).map(|vertex| [3, 4, 5, 6].map(|own| f32::from(u8::from(vertex == own)))).collect();
    let mask: Vec<f32> = (0..81).map(|vertex| vertex as f32 / 156.0).collect();
    let mesh = add(
        &mut app,
        square().with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colours).with_inserted_attribute(MASK, mask),
    );
    let frame =
        Transform::from_xyz(1.0, 2.0, 3.0).with_rotation(Quat::from_rotation_y(2.0)).with_scale(Vec3::splat(3.0));
    let cloth = app.world_mut().spawn((mesh, Cloth::default(), frame, children![pin])).id();
    run(&mut app, 4);
    let (now, start) = (drawn(&app, cloth, Mesh::ATTRIBUTE_POSITION), points(&square()));
    let held = (0..81).filter(|&vertex| now[vertex].distance(start[vertex]) < 1e-5);
    (held.collect(), mesh_of(&app, cloth).contains_attribute(Mesh::ATTRIBUTE_COLOR))
}

#[test]
fn pins_select_by_index_region_colour_and_attribute() {
    assert_eq!(held_by(Pin::vertices([7, 2, 7])), (vec![2, 7], true));
    assert_eq!(held_by(Pin::side(Dir3::new(Vec3::ONE).unwrap())).0, [80]);
    assert_eq!(held_by(Pin::band(Dir3::NEG_Z, 0.125)).0, Vec::from_iter(0..18));
    assert_eq!(held_by(Pin::inside(Vec3::new(0.125, 1.0, 0.0), Vec3::new(0.0, -1.0, -0.125))).0, [31, 32, 40, 41]);
    assert_eq!(held_by(Pin::near(Vec3::ZERO, 0.125)).0, [31, 39, 40, 41, 49]);
    assert_eq!(held_by(Pin::painted(Paint::Green)), (vec![4], false));
    assert_eq!(held_by(Pin::painted(Paint::Alpha)), (vec![6], true));
    assert_eq!(held_by(Pin::painted(MASK)), (vec![79, 80], true));
}

#[test]
fn a_pin_that_holds_nothing_says_why_once() {
    let mut app = game();
    assert!(errors_naming("Unheld").is_empty());
    let gone = app.world_mut().spawn_empty().id();
    let pins = children![
        Pin::painted(Paint::Red),
        Pin::painted(Paint::Values(vec![1.0])),
        Pin::near(Vec3::Y, 0.1),
        Pin::vertices([81]),
        Pin::side(Dir3::X).following(gone),
    ];
    let mesh = add(&mut app, square());
    app.world_mut().spawn((mesh, Cloth::default(), Name::new("Unheld"), pins));
    run(&mut app, 10);
    let errors = errors_naming("Unheld");
    for cause in ["no `Vertex_Color`", "1 values were given for 81", "no vertex", "index 81", "no `Transform`"] {
        assert_eq!(errors.iter().filter(|error| error.contains(cause)).count(), 1, "{cause}: {errors:?}");
    }
}

#[test]
fn a_pin_that_holds_everything_by_mistake_says_so() {
    let mut app = game();
    assert!(errors_naming("Stuck").is_empty());
    let mesh = add(&mut app, square());
    let pins = children![Pin::side(Dir3::Y), Pin::side(Dir3::X), Pin::band(Dir3::X, 1.0)];
    app.world_mut().spawn((mesh, Cloth::default(), Name::new("Stuck"), pins));
    run(&mut app, 10);
    assert!(matches!(&errors_naming("Stuck")[..], [only] if only.contains("holds all")));
}

#[test]
fn a_pin_catches_running_cloth_follows_another_entity_and_lets_go_with_it() {
    let mut app = game();
    let cloth = hang(&mut app, ());
    let hand = app.world_mut().spawn(Transform::from_xyz(5.0, 0.0, 0.0)).id();
    run(&mut app, 20);
    let caught_at = positions(&app, cloth)[80];
    app.world_mut().spawn((Pin::vertices([80]).following(hand), ChildOf(cloth)));
    run(&mut app, 1);
    for frame in 1..=100 {
        let lift = Vec3::new(0.0, 0.002, -0.002) * frame as f32;
        app.world_mut().get_mut::<Transform>(hand).unwrap().translation = Vec3::X * 5.0 + lift;
        frame_of(&mut app, 1.0 / 144.0);
        assert!(seen(&app, cloth)[80].distance(caught_at + lift) < 1e-5);
        assert!(furthest(&seen(&app, cloth)[..9], &points(&square())[..9]) < 1e-5);
    }
    app.world_mut().despawn(hand);
    (0..400).for_each(|_| frame_of(&mut app, 1.0 / 64.0));
    assert!(seen(&app, cloth)[80].y < -0.95);
}

#[test]
fn a_pin_moves_at_its_steady_speed_in_every_substep() {
    // Eight steps of its own in each tick are visible from outside; eight substeps must give the same cloth.
    let mut by_substeps = ClothSolver::default();
    by_substeps.settings.substeps = Substeps::Exactly(8);
    let mut app = game();
    app.world_mut().resource_mut::<Wind>().air_density = 0.0;
    let cloths = [by_substeps, solver(Integrator::ImplicitEuler, Some(512.0))].map(|solver| hang(&mut app, solver));
    let mut reference = in_space(game());
    *reference.world_mut().resource_mut::<ClothGravity>() = default();
    reference.insert_resource(Time::<Fixed>::from_hz(512.0));
    let fine = hang(&mut reference, ());
    for app in [&mut app, &mut reference] {
        frame_of(app, 0.0);
        app.add_systems(FixedUpdate, |time: Res<Time>, mut pins: Query<&mut Transform, With<Pin>>| {
            pins.iter_mut().for_each(|mut pin| pin.translation.z -= 2.0 * time.delta_secs());
        });
        (0..16).for_each(|_| frame_of(app, 1.0 / 64.0));
    }
    for cloth in cloths {
        assert!(app.world().get::<Velocities>(cloth).unwrap()[0].distance(Vec3::NEG_Z * 2.0) < 1e-3);
        assert!(furthest(&positions(&app, cloth), &positions(&reference, fine)) < 1e-3);
    }
}
