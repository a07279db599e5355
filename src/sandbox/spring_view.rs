//! Draws the 1-D spring: a post, and from it a coil and a bob for each copy, under a blue bob at the exact position.
//!
//! The stage's x is the spring's: 0 is where the bob rests, and the post stands clear of its swing to the left.

use std::f32::consts::TAU;

use bevy::light::NotShadowCaster;
use bevy::prelude::*;

use super::colliders::floor;
use super::session::Session;
use super::textures::Textures;
use crate::methods::{EXACT_COLOUR, describe};
use crate::plugin::{ClothBody, Positions};
use crate::scene::{Part, Scene, SceneClock, SceneEntity};

pub const BOB_RADIUS: f32 = 0.055;
const ROW_GAP: f32 = 0.135;
const MIDDLE_HEIGHT: f32 = 0.42;
const COILS: f32 = 16.0;
const POST_WIDTH: f32 = 0.04;
/// From the post's face to the centre of a bob whose coil is pressed flat.
const SHORTEST: f32 = BOB_RADIUS + 0.04;
/// The post is this far beyond the exact swing, or beyond the usual one if that is wider.
const CLEARANCE: f32 = 0.22;
const USUAL_SWING: f32 = 0.5;
/// A bob that has flown off is drawn no farther out than this.
const FARTHEST: f32 = 50.0;

/// A copy's bob, or with `None` the exact one.
#[derive(Component, Default)]
#[require(SceneEntity)]
pub struct Bob {
    pub copy: Option<usize>,
    /// Where it is, m.
    pub x: f32,
    /// Whether `x` is beyond the post, so that it is drawn against the post instead. The simulation has no post.
    pub is_stopped: bool,
}

/// Metres of the spring in a unit of the stage: a power of ten that keeps the motion in view.
pub fn metres_per_unit(scene: &Scene) -> f32 {
    let amplitude = scene.spring.map_or(1.0, |spring| spring.amplitude()) as f32;
    if (0.02..=1.5).contains(&amplitude) { 1.0 } else { 10f32.powf(amplitude.max(1e-6).log10().ceil()) }
}

/// From the post's face to where the bob rests, in units of the stage.
pub fn rest_length(scene: &Scene) -> f32 {
    let swing = scene.spring.map_or(0.0, |spring| spring.amplitude()) as f32 / metres_per_unit(scene);
    swing.max(USUAL_SWING) + CLEARANCE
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
    let top = height(scene, None) + ROW_GAP / 2.0;
    let post = Mesh3d(meshes.add(Cuboid::new(POST_WIDTH, top - ground, 2.0 * POST_WIDTH)));
    let place = Transform::from_xyz(-rest_length(scene) - POST_WIDTH / 2.0, f32::midpoint(top, ground), 0.0);
    commands.spawn((SceneEntity, post, paint([175, 178, 185]), place));
    let ball = Mesh3d(meshes.add(Sphere::new(BOB_RADIUS).mesh().uv(32, 20)));
    commands.spawn((Bob::default(), ball.clone(), paint(EXACT_COLOUR)));
    for (copy, variant) in scene.copies().iter().enumerate() {
        let colour = describe(variant.solver.settings.integrator).colour;
        commands.spawn((Bob { copy: Some(copy), ..default() }, ball.clone(), paint(colour)));
    }
}

pub fn place(
    (session, clock, fixed): (Res<Session>, Res<SceneClock>, Res<Time<Fixed>>),
    parts: Query<(&Part, &ClothBody, &Positions)>,
    mut bobs: Query<(&mut Bob, &mut Transform)>,
    mut gizmos: Gizmos,
) {
    let (scene, Some(spring)) = (&session.scene, session.scene.spring) else { return };
    let shown_time =
        (clock.time - fixed.timestep().as_secs_f64() + fixed.overstep().as_secs_f64()).clamp(0.0, clock.time);
    let post = -rest_length(scene);
    for (mut bob, mut transform) in &mut bobs {
        let part = parts.iter().find(|(part, ..)| Some(part.copy) == bob.copy);
        let simulated = part.and_then(|(_, body, positions)| body.interpolate(positions, &fixed).last());
        bob.x = simulated.map_or(spring.exact(shown_time).0 as f32, |position| position.x);
        let x = if bob.x.is_nan() { FARTHEST } else { bob.x / metres_per_unit(scene) };
        bob.is_stopped = x < post + SHORTEST;
        transform.translation = Vec3::new(x.clamp(post + SHORTEST, FARTHEST), height(scene, bob.copy), 0.0);
        let ends = [post, transform.translation.x - BOB_RADIUS].map(|x| transform.translation.with_x(x));
        let coil = (0..=320).map(|step| {
            let share = step as f32 / 320.0;
            let (sin, cos) = (TAU * COILS * share).sin_cos();
            let radius = 0.03 * (COILS * share.min(1.0 - share)).min(1.0);
            ends[0].lerp(ends[1], share) + Vec3::new(0.0, sin, cos) * radius
        });
        gizmos.linestrip(coil, Color::srgb(0.7, 0.72, 0.77));
    }
    // Marks x = 0.
    let [top, bottom] = [height(scene, None) + ROW_GAP, height(scene, Some(scene.copies().len()))];
    gizmos.line(Vec3::Y * top, Vec3::Y * bottom, Color::srgb(0.42, 0.44, 0.5));
}
