//! A runner made of capsules, each of which is both drawn and solid to the cape.

use std::f32::consts::{PI, TAU};

use bevy::prelude::*;
use bevy_drape::prelude::*;

use crate::{Runner, cape, tailor};

/// Strides a second.
const CADENCE: f32 = 1.4;

/// A joint's turn about X, rad: `mean + reach · sin(stride + phase)`.
#[derive(Component)]
struct Swing {
    mean: f32,
    reach: f32,
    phase: f32,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, build).add_systems(Update, stride);
}

fn build(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>, mut materials: ResMut<Assets<StandardMaterial>>) {
    let (cloth, skin) = (tailor::cut(&mut meshes, &mut materials), materials.add(Color::srgb(0.75, 0.72, 0.65)));
    let runner = commands.spawn(Runner::default()).id();
    let mut bone = |parent: Entity, joint: [f32; 3], (length, radius): (f32, f32), [mean, reach, phase]: [f32; 3]| {
        let joint = (Transform::from_translation(joint.into()), Visibility::default(), Swing { mean, reach, phase });
        let looks = (Mesh3d(meshes.add(Capsule3d::new(radius, length.abs()))), MeshMaterial3d(skin.clone()));
        let flesh = (ClothCollider::limb(Vec3::ZERO, Vec3::Y * length, radius), looks);
        commands.spawn((joint, ChildOf(parent), children![flesh])).id()
    };
    let trunk = bone(runner, [0.0, 0.98, 0.0], (0.38, 0.14), [0.15, 0.03, 0.0]);
    bone(trunk, [0.0, 0.66, 0.02], (0.04, 0.1), [0.0; 3]);
    for (side, phase) in [(-1.0, 0.0), (1.0, PI)] {
        let thigh = bone(runner, [0.09 * side, 0.92, 0.0], (-0.43, 0.075), [-0.2, 0.65, phase]);
        bone(thigh, [0.0, -0.43, 0.0], (-0.43, 0.055), [0.8, 0.7, phase - 1.5]);
        let arm = bone(trunk, [0.2 * side, 0.43, 0.02], (-0.27, 0.045), [0.0, -0.6, phase]);
        bone(arm, [0.0, -0.27, 0.0], (-0.26, 0.04), [-1.5, -0.2, phase]);
    }
    commands.spawn((cloth, cape(), Transform::from_xyz(0.0, -0.98, 0.0), ChildOf(trunk)));
}

fn stride(time: Res<Time>, mut joints: Query<(&Swing, &mut Transform)>) {
    for (Swing { mean, reach, phase }, mut transform) in &mut joints {
        transform.rotation = Quat::from_rotation_x(mean + reach * (TAU * CADENCE * time.elapsed_secs() + phase).sin());
    }
}
