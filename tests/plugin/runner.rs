//! A wearer who runs in a cape, for the tests of crowds, saving and travel.

use bevy::mesh::VertexAttributeValues;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;
use bevy_drape::prelude::*;

use crate::game::*;

pub const SIDE: u32 = 10;

/// Along its own Z at this speed, m/s, turning at this rate, rad/s.
#[derive(Component, Clone, Copy)]
pub struct Run(pub f32, pub f32);

pub fn advance(time: Res<Time>, mut runners: Query<(&Run, &mut Transform)>) {
    for (&Run(speed, turning), mut transform) in &mut runners {
        transform.rotation = (Quat::from_rotation_y(turning * time.delta_secs()) * transform.rotation).normalize();
        let ahead = transform.rotation * Vec3::Z;
        transform.translation += ahead * speed * time.delta_secs();
    }
}

/// Runners are moved in each tick, or else once a frame.
pub fn track(is_fixed: bool) -> App {
    let mut app = game();
    match is_fixed {
        true => app.add_systems(FixedUpdate, advance),
        false => app.add_systems(Update, advance),
    };
    app
}

/// The wearer and its cape, which hangs just behind a capsule.
pub fn runner(app: &mut App, place: Vec3, run: Run, more: impl Bundle) -> (Entity, Entity) {
    let mesh = add(app, cape(SIDE));
    let back = ClothCollider::limb(Vec3::new(0.0, -0.1, 0.17), Vec3::new(0.0, -0.7, 0.17), 0.15);
    let wearer = app.world_mut().spawn((run, Transform::from_translation(place), children![back])).id();
    let cape = (mesh, Cloth::new(Fabric::COTTON), ChildOf(wearer), children![Pin::side(Dir3::Y)]);
    (wearer, app.world_mut().spawn(cape).insert(more).id())
}

/// A cape whose left edge is skinned to the first joint, and its right edge to the second. Both are at the origin.
pub fn skinned_cape(app: &mut App, side: u32, joints: [Entity; 2]) -> (Mesh3d, SkinnedMesh) {
    let weights = points(&cape(side)).into_iter().map(|at| [0.5 - at.x / 0.6, 0.5 + at.x / 0.6, 0.0, 0.0]);
    let indices = VertexAttributeValues::Uint16x4(vec![[0, 1, 0, 0]; weights.len()]);
    let mesh = cape(side).with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, indices);
    let mesh = add(app, mesh.with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, Vec::from_iter(weights)));
    let mut binds = app.world_mut().resource_mut::<Assets<SkinnedMeshInverseBindposes>>();
    (mesh, SkinnedMesh { inverse_bindposes: binds.add(vec![Mat4::IDENTITY; 2]), joints: joints.to_vec() })
}

/// The vertices as they are drawn, in the cloth entity's axes.
pub fn shape(app: &App, cloth: Entity) -> Vec<Vec3> {
    drawn(app, cloth, Mesh::ATTRIBUTE_POSITION)
}

pub fn move_by(app: &mut App, entity: Entity, offset: Vec3) {
    app.world_mut().get_mut::<Transform>(entity).unwrap().translation += offset;
}

/// Over some updates: the farthest that a drawn vertex moves on its entity in one, and the most stretch.
pub fn unrest(app: &mut App, cloth: Entity, updates: u32) -> (f32, f32) {
    (0..updates).fold((0.0, 0.0), |(jump, stretch): (f32, f32), _| {
        let before = shape(app, cloth);
        app.update();
        (jump.max(furthest(&before, &shape(app, cloth))), stretch.max(report(app, cloth).max_stretch))
    })
}
