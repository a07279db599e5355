//! Draws the scene's fans, once for each copy, in the window and in a film alike.

use std::f32::consts::{FRAC_PI_2, TAU};

use bevy::prelude::*;

use crate::sandbox::session::Session;
use crate::sandbox::stages::Stage;
use crate::scene::SceneClock;
use crate::scene::fans::FanEntry;

const BLADES: u8 = 4;
const SPOKES: u8 = 12;
/// Turns of the rotor for each metre of air, far fewer than a real one's so that the eye can follow them.
const TURNS_A_METRE: f64 = 0.3;

/// The meshes are for a fan of unit radius at the origin, which blows along −Z.
#[derive(Clone, Copy)]
enum Kind {
    Cage,
    Rotor,
    Pole,
    Foot,
}

const KINDS: [Kind; 4] = [Kind::Cage, Kind::Rotor, Kind::Pole, Kind::Foot];

/// By kind.
#[derive(Resource)]
struct Looks([(Mesh3d, MeshMaterial3d<StandardMaterial>); 4]);

#[derive(Component)]
struct FanPiece {
    fan: usize,
    copy: usize,
    kind: Kind,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, create).add_systems(Update, (dress, place).chain().in_set(Stage::Dressing));
}

fn joined(parts: impl IntoIterator<Item = Mesh>) -> Mesh {
    let join = |mut whole: Mesh, part: Mesh| {
        whole.merge(&part).expect("all shapes have the same attributes");
        whole
    };
    parts.into_iter().reduce(join).expect("a fan has parts")
}

fn ellipsoid(radii: Vec3, centre: Vec3) -> Mesh {
    Sphere::new(1.0).mesh().uv(16, 10).scaled_by(radii).translated_by(centre)
}

/// `count` copies of a `part`, evenly round the axis.
fn round(part: Mesh, count: u8) -> impl Iterator<Item = Mesh> {
    (0..count)
        .map(move |index| part.clone().rotated_by(Quat::from_rotation_z(TAU * f32::from(index) / f32::from(count))))
}

fn cage() -> Mesh {
    let ring = |major_radius: f32, minor_radius: f32, z: f32| {
        let torus = Torus { major_radius, minor_radius }.mesh().major_resolution(40).minor_resolution(8).build();
        torus.rotated_by(Quat::from_rotation_x(FRAC_PI_2)).translated_by(Vec3::Z * z)
    };
    let wire = |from: Vec3, to: Vec3| {
        let rod = Cylinder::new(0.016, from.distance(to)).mesh().resolution(5).build();
        rod.rotated_by(Quat::from_rotation_arc(Vec3::Y, (to - from).normalize())).translated_by(from.midpoint(to))
    };
    let half = |z: f32| {
        let [rim, shoulder, hub] = [Vec3::X, Vec3::new(0.85, 0.0, z), Vec3::new(0.1, 0.0, 1.2 * z)];
        round(joined([wire(rim, shoulder), wire(shoulder, hub)]), SPOKES).chain([ring(shoulder.x, 0.02, z)])
    };
    let motor = ellipsoid(Vec3::new(0.3, 0.3, 0.45), Vec3::Z * 0.45);
    let badge = ellipsoid(Vec3::new(0.18, 0.18, 0.04), Vec3::Z * -0.29);
    joined([ring(1.0, 0.045, 0.0), motor, badge].into_iter().chain(half(0.24)).chain(half(-0.24)))
}

fn rotor() -> Mesh {
    let blade = ellipsoid(Vec3::new(0.4, 0.27, 0.025), Vec3::X * 0.48).rotated_by(Quat::from_rotation_x(-0.5));
    joined(round(blade, BLADES).chain([ellipsoid(Vec3::splat(0.2), Vec3::ZERO)]))
}

fn create(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>, mut materials: ResMut<Assets<StandardMaterial>>) {
    let [cream, teal] = [Color::srgb(0.8, 0.79, 0.75), Color::srgb(0.2, 0.58, 0.68)]
        .map(|base_color| materials.add(StandardMaterial { base_color, perceptual_roughness: 0.4, ..default() }));
    commands.insert_resource(Looks(KINDS.map(|kind| {
        let (mesh, material) = match kind {
            Kind::Cage => (cage(), &cream),
            Kind::Rotor => (rotor(), &teal),
            Kind::Pole => (Cylinder::new(0.06, 1.0).mesh().resolution(12).build(), &cream),
            Kind::Foot => (ellipsoid(Vec3::new(0.65, 0.1, 0.65), Vec3::ZERO), &cream),
        };
        (Mesh3d(meshes.add(mesh)), MeshMaterial3d(material.clone()))
    })));
}

/// A fan has a stand only where there is a floor for it.
fn dress(mut commands: Commands, (session, looks): (Res<Session>, Res<Looks>), pieces: Query<(Entity, &FanPiece)>) {
    let (fans, copies) = (session.scene.fans.len(), session.scene.variants.len().max(1));
    let kinds = &KINDS[..if session.scene.floor().is_some() { 4 } else { 2 }];
    let fits = |piece: &FanPiece| piece.fan < fans && piece.copy < copies && (piece.kind as usize) < kinds.len();
    if pieces.iter().len() == fans * copies * kinds.len() && pieces.iter().all(|(_, piece)| fits(piece)) {
        return;
    }
    pieces.iter().for_each(|(entity, _)| commands.entity(entity).despawn());
    for (fan, copy) in (0..fans).flat_map(|fan| (0..copies).map(move |copy| (fan, copy))) {
        kinds
            .iter()
            .for_each(|&kind| _ = commands.spawn((FanPiece { fan, copy, kind }, looks.0[kind as usize].clone())));
    }
}

fn place((session, clock): (Res<Session>, Res<SceneClock>), mut pieces: Query<(&FanPiece, &mut Transform)>) {
    let scene = &session.scene;
    for (piece, mut transform) in &mut pieces {
        let Some(fan @ &FanEntry { speed, radius, .. }) = scene.fans.get(piece.fan) else { continue };
        let mut head = fan.transform().with_scale(Vec3::splat(radius));
        head.translation += scene.copy_offset(piece.copy);
        let (motor, upright) = (head.transform_point(Vec3::Z * 0.5), Transform::from_scale(head.scale));
        let foot = motor.with_y(scene.floor().unwrap_or(motor.y));
        let turns = (clock.time * f64::from(speed) * TURNS_A_METRE).fract() as f32;
        transform.set_if_neq(match piece.kind {
            Kind::Cage => head,
            Kind::Rotor => head * Transform::from_rotation(Quat::from_rotation_z(TAU * turns)),
            Kind::Pole => (upright.with_translation(motor.midpoint(foot)))
                .with_scale(head.scale.with_y(motor.distance(foot).max(0.1 * radius))),
            Kind::Foot => upright.with_translation(foot),
        });
    }
}
