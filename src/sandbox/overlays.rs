//! Optional views of the cloth: its springs, grain, stretch, velocities and contacts.

use bevy::prelude::*;

use super::dressing::{Dressed, Smoothing};
use super::looks::dyeing::{OwnMaterial, two_sided};
use super::looks::material::ClothMaterial;
use super::looks::pieces::Piece;
use super::session::Session;
use crate::plugin::{ClothBody, DrawnMesh, Simulation, Velocities, to_vec3, vectors};
use crate::sim::Vector3;
use crate::sim::model::Thread;

pub const THREAD_COLOUR: [u8; 3] = [255, 255, 255];
pub const SHEAR_COLOUR: [u8; 3] = [70, 200, 255];
pub const GRAIN_COLOUR: [u8; 3] = [190, 255, 60];
pub const BEND_COLOUR: [u8; 3] = [255, 200, 40];
pub const VELOCITY_COLOUR: [u8; 3] = [130, 255, 150];
pub const CONTACT_COLOUR: [u8; 3] = [255, 90, 220];
/// A velocity's line is the way that the particle goes in this long, s.
pub const VELOCITY_TIME: f32 = 0.1;
/// The colour map runs over these powers of ten of stretch: 0.01% to 10%.
pub const STRETCH_DECADES: [f32; 2] = [-4.0, -1.0];
const MOST_VELOCITIES: usize = 1500;

#[derive(Resource, Default)]
pub struct Overlays {
    pub threads: bool,
    pub shear: bool,
    pub grain: bool,
    pub bends: bool,
    pub stretch: bool,
    pub velocities: bool,
    pub contacts: bool,
}

/// From dark blue through green to yellow, growing brighter all the way, for `share` from 0 to 1.
pub fn colour_map(share: f32) -> Srgba {
    const STOPS: [[u8; 3]; 5] = [[55, 35, 120], [50, 100, 165], [35, 160, 145], [130, 205, 80], [255, 230, 50]];
    let place = share.clamp(0.0, 1.0) * (STOPS.len() - 1) as f32;
    let index = (place as usize).min(STOPS.len() - 2);
    Srgba::from_u8_array_no_alpha(STOPS[index])
        .mix(&Srgba::from_u8_array_no_alpha(STOPS[index + 1]), place - index as f32)
}

pub fn draw_lines(
    (overlays, session, mut smoothing): (Res<Overlays>, Res<Session>, ResMut<Smoothing>),
    eye: Single<&GlobalTransform, With<Camera3d>>,
    cloths: Query<(&ClothBody, &DrawnMesh, &Velocities, Option<&Simulation>)>,
    mut gizmos: Gizmos,
) {
    smoothing.is_off = overlays.threads || overlays.shear || overlays.grain || overlays.bends;
    // A little towards the eye, so that a line lying in the cloth is not hidden by it.
    let mut line = |ends: [Vec3; 2], colour: [u8; 3], lift: f32| {
        let [from, to] = ends.map(|end| end.lerp(eye.translation(), lift));
        gizmos.line(from, to, Srgba::from_u8_array_no_alpha(colour));
    };
    for (body, drawn, velocities, simulation) in cloths.iter().filter(|(_, drawn, ..)| !drawn.shown.is_empty()) {
        let at = |particle: u32| drawn.shown[particle as usize] + drawn.offset;
        let (model, shown) = (&body.model, vectors(&drawn.shown));
        let placed = |ends: [Vector3<f32>; 2]| ends.map(|end| to_vec3(end) + drawn.offset);
        for (is_on, kind, colour) in
            [(overlays.threads, Thread::Straight, THREAD_COLOUR), (overlays.shear, Thread::Bias, SHEAR_COLOUR)]
        {
            if is_on {
                model
                    .spring_lines(shown)
                    .filter(|spring| spring.0 == kind)
                    .for_each(|(_, ends)| line(placed(ends), colour, 0.002));
            }
        }
        if overlays.grain {
            model.grain_lines(shown).for_each(|ends| line(placed(ends), GRAIN_COLOUR, 0.003));
        }
        if overlays.bends {
            // Each bend is a short stroke across the place where it acts, since whole ones would cover the threads.
            for (hinge, tips) in model.bends().particles().filter_map(<[u32]>::split_last_chunk::<2>) {
                let middle = hinge.iter().copied().map(at).sum::<Vec3>() / hinge.len() as f32;
                tips.iter().for_each(|&tip| line([middle, middle.lerp(at(tip), 0.28)], BEND_COLOUR, 0.003));
            }
        }
        if overlays.velocities {
            for (particle, &velocity) in (0..).zip(velocities.iter()).step_by((velocities.len() / MOST_VELOCITIES) | 1)
            {
                line(
                    [at(particle), at(particle) + (velocity * VELOCITY_TIME).clamp_length_max(10.0)],
                    VELOCITY_COLOUR,
                    0.002,
                );
            }
        }
        if let Some(simulation) = simulation.filter(|simulation| overlays.contacts && simulation.standstill.is_none()) {
            let (low, high) = session.scene.bounds();
            for (point, normal) in simulation.solver.contact_points() {
                let (point, reach) = (to_vec3(point) + drawn.offset, to_vec3(normal) * 0.012 * low.distance(high));
                line([point - reach, point + reach], CONTACT_COLOUR, 0.002);
            }
        }
    }
}

type Coloured<'a> = (&'a Piece, &'a Mesh3d, &'a OwnMaterial, &'a mut MeshMaterial3d<ClothMaterial>);

/// Colours each particle by its most stretched thread.
pub fn colour_by_stretch(
    overlays: Res<Overlays>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<ClothMaterial>>),
    cloths: Query<(&ClothBody, &DrawnMesh, &Dressed, &Children)>,
    mut pieces: Query<Coloured>,
    mut white: Local<Option<Handle<ClothMaterial>>>,
) {
    for (body, drawn, dressed, children) in cloths.iter().filter(|(_, drawn, ..)| !drawn.shown.is_empty()) {
        let colours = overlays.stretch.then(|| stretch_colours(body, drawn, dressed)).flatten();
        let mut own_pieces = pieces.iter_many_mut(children);
        while let Some((piece, mesh, own, mut worn)) = own_pieces.fetch_next() {
            if colours.is_none() && worn.0 == own.handle {
                continue;
            }
            let Some(mut mesh) = meshes.get_mut(mesh) else { continue };
            let Some(colours) = &colours else {
                worn.0 = own.handle.clone();
                mesh.remove_attribute(Mesh::ATTRIBUTE_COLOR);
                continue;
            };
            // Unlit, so that a colour means the same everywhere as in the legend.
            let base = || StandardMaterial { unlit: true, fog_enabled: false, ..two_sided() };
            let white =
                white.get_or_insert_with(|| materials.add(ClothMaterial { base: base(), extension: default() }));
            worn.set_if_neq(MeshMaterial3d(white.clone()));
            mesh.insert_attribute(Mesh::ATTRIBUTE_COLOR, piece.at_vertices(colours));
        }
    }
}

/// At each point that is drawn.
fn stretch_colours(body: &ClothBody, drawn: &DrawnMesh, Dressed { subdivision, .. }: &Dressed) -> Option<Vec<Vec4>> {
    let (stretches, [low, high]) = (body.model.stretches(vectors(&drawn.shown)), STRETCH_DECADES);
    let colour = |&particle: &u32| {
        LinearRgba::from(colour_map((stretches[particle as usize].log10() - low) / (high - low))).to_vec4()
    };
    Some(subdivision.spread(subdivision.at_particles(&Vec::from_iter(body.particles.iter().map(colour)))?))
}
