//! Draws the 1-D spring: for each copy a pivot, a coil and a bob, under a blue bob at the exact position.

use std::f32::consts::TAU;

use bevy::light::NotShadowCaster;
use bevy::prelude::*;

use super::colliders::floor;
use super::session::Session;
use super::textures::Textures;
use crate::methods::EXACT_COLOUR;
use crate::plugin::{ClothBody, Positions};
use crate::scene::{Part, Scene, SceneClock, SceneEntity};

pub const BOB_RADIUS: f32 = 0.055;
const ROW_GAP: f32 = 0.135;
const MIDDLE_HEIGHT: f32 = 0.42;
const RED: [u8; 3] = [235, 60, 55];
const COILS: f32 = 12.0;

/// A copy's bob, or with `None` the exact one.
#[derive(Component)]
#[require(SceneEntity)]
pub struct Bob {
    pub copy: Option<usize>,
}

/// Metres of the spring in a unit of the stage: a power of ten that keeps the motion in view.
pub fn metres_per_unit(scene: &Scene) -> f32 {
    let amplitude = scene.spring.map_or(1.0, |spring| spring.amplitude()) as f32;
    if (0.02..=1.5).contains(&amplitude) { 1.0 } else { 10f32.powf(amplitude.max(1e-6).log10().ceil()) }
}

fn height(scene: &Scene, copy: Option<usize>) -> f32 {
    MIDDLE_HEIGHT + ROW_GAP * (scene.variants.len().max(1) as f32 / 2.0 - copy.map_or(0, |copy| copy + 1) as f32)
}

pub fn dress(
    mut commands: Commands,
    (session, textures): (Res<Session>, Res<Textures>),
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    bobs: Query<(), With<Bob>>,
) {
    let scene = &session.scene;
    if scene.spring.is_none() || !bobs.is_empty() {
        return;
    }
    let (floor_mesh, floor_material) = floor(1.0, &textures);
    let ground = height(scene, Some(scene.copies().len())).min(0.1) - 0.1;
    let floor = (Mesh3d(meshes.add(floor_mesh)), MeshMaterial3d(materials.add(floor_material)), NotShadowCaster);
    commands.spawn((SceneEntity, floor, Transform::from_xyz(0.0, ground, 0.0)));

    let mut paint = |colour: [u8; 3]| {
        let base_color = Srgba::from_u8_array_no_alpha(colour).into();
        MeshMaterial3d(materials.add(StandardMaterial { base_color, perceptual_roughness: 0.35, ..default() }))
    };
    let (ball, peg) =
        (Mesh3d(meshes.add(Sphere::new(BOB_RADIUS).mesh().uv(32, 20))), Mesh3d(meshes.add(Capsule3d::new(0.012, 0.1))));
    let (steel, top) = (paint([175, 178, 185]), height(scene, None) + ROW_GAP / 2.0);
    let post = Mesh3d(meshes.add(Cuboid::new(0.03, top - ground, 0.03)));
    commands.spawn((SceneEntity, post, steel.clone(), Transform::from_xyz(0.0, f32::midpoint(top, ground), -0.1)));
    commands.spawn((Bob { copy: None }, ball.clone(), paint(EXACT_COLOUR)));
    for (copy, variant) in scene.copies().iter().enumerate() {
        let colour = scene.copy_colour(&variant.solver).unwrap_or(RED);
        commands.spawn((Bob { copy: Some(copy) }, ball.clone(), paint(colour)));
        let pivot =
            Transform::from_xyz(0.0, height(scene, Some(copy)), -0.05).with_rotation(Quat::from_rotation_x(TAU / 4.0));
        commands.spawn((SceneEntity, peg.clone(), steel.clone(), pivot));
    }
}

pub fn place(
    (session, clock, fixed): (Res<Session>, Res<SceneClock>, Res<Time<Fixed>>),
    parts: Query<(&Part, &ClothBody, &Positions)>,
    mut bobs: Query<(&Bob, &mut Transform)>,
    mut gizmos: Gizmos,
) {
    let (scene, Some(spring)) = (&session.scene, session.scene.spring) else { return };
    let shown_time =
        (clock.time - fixed.timestep().as_secs_f64() + fixed.overstep().as_secs_f64()).clamp(0.0, clock.time);
    for (bob, mut transform) in &mut bobs {
        let part = parts.iter().find(|(part, ..)| Some(part.copy) == bob.copy);
        let simulated = part.and_then(|(_, body, positions)| body.interpolate(positions, &fixed).last());
        let x = simulated.map_or(spring.exact(shown_time).0 as f32, |position| position.x) / metres_per_unit(scene);
        transform.translation =
            Vec3::new(if x.is_finite() { x.clamp(-50.0, 50.0) } else { 50.0 }, height(scene, bob.copy), 0.0);
        if bob.copy.is_some() {
            let coil = (0..=240).map(|step| {
                let share = step as f32 / 240.0;
                let (sin, cos) = (TAU * COILS * share).sin_cos();
                let radius = 0.03 * (12.0 * share.min(1.0 - share)).min(1.0);
                transform.translation * Vec3::new(share, 1.0, 1.0) + Vec3::new(0.0, sin, cos) * radius
            });
            gizmos.linestrip(coil, Color::srgb(0.8, 0.82, 0.86));
        }
    }
}
