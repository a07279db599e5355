//! The scene for a mesh by itself: hung from its top, or if flat, laid level and pinned at two corners.
//!
//! One node of a character that plays a clip is worn by the rest. A pattern is sewn round the dress form.

use std::path::Path;

use bevy::prelude::*;

use super::builtin::DRESS_FORM;
use super::document::Node;
use super::files::{extension, folder_of};
use super::library::Library;
use super::schema::{LARGEST, quoted};
use super::{Admit, ClothEntry, InputError, Up, read};
use crate::plugin::{to_vec3, to_vector};
use crate::sim::Vector3;
use crate::sim::shape::{area_vector, bounds};

/// A mesh thinner than this share of its size is flat.
const FLAT: f32 = 0.02;
/// A hung mesh has a floor this many of its diagonals below its top, out of its reach.
const FLOOR_DEPTH: f32 = 1.05;
/// This share of a garment, at its top, goes with its wearer.
const WORN_SHARE: f32 = 0.1;
/// The keys that must be set before the pins and the floor are placed, and those that give the length of the run.
const EARLY_KEYS: [&str; 9] = [
    "cloth.0.mesh",
    "cloth.0.node",
    "cloth.0.up",
    "cloth.0.clip",
    "cloth.0.scale",
    "cloth.0.rotation",
    "cloth.0.position",
    "seconds",
    "solver",
];

/// The scene file that would hang the mesh, if it stood beside it. The caller still has to apply `overrides`: here they
/// are used only to place the pins and the floor, and to tell `admit` how long the run is.
pub fn document<E: From<InputError>>(
    path: &Path,
    overrides: &[(String, String)],
    library: &mut Library,
    admit: Admit<E>,
) -> Result<Node, E> {
    let file = quoted(&path.file_name().unwrap_or_default().to_string_lossy());
    let (name, header) = (path.to_string_lossy(), format!("[[cloth]]\nmesh = {file}\n"));
    if extension(path) == "json" {
        let stage = format!("[[collider]]\nmesh = '{DRESS_FORM}'\n[[collider]]\nplane = {{}}\n");
        return Ok(Node::parse_implied(
            &name,
            &format!("[[cloth]]\npattern = {file}\nself_collision = true\n{stage}"),
        )?);
    }
    let sets = |(assignment, _): &(String, String), key: &str| {
        let target = assignment.split('=').next().unwrap_or_default().trim().to_lowercase();
        target.strip_prefix(key).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    let early: Vec<_> = overrides.iter().filter(|set| EARLY_KEYS.iter().any(|key| sets(set, key))).cloned().collect();
    let document = Node::parse_implied(&name, &header)?.with(&early)?;
    let scene = read::scene(&document, &name, folder_of(path), library, admit)?;
    if let Some(body) = wearing(&scene.cloths[0], &file) {
        return Ok(Node::parse_implied(&name, &format!("settle = 1\n{header}{body}"))?);
    }
    // Pins that the user gives are meant for the mesh as it stands.
    let may_turn = !overrides.iter().any(|set| sets(set, "cloth.0.rotation") || sets(set, "cloth.0.pins"));
    Ok(Node::parse_implied(&name, &(header + &hanging(&scene.cloths[0], may_turn)))?)
}

/// The text for a garment's pins, and for the rest of its `file` as a body that plays the same clip.
fn wearing(cloth: &ClothEntry, file: &str) -> Option<String> {
    let own = &cloth.source.loaded().filter(|loaded| loaded.nodes.len() > 1 && loaded.file.node.is_some())?.file;
    let (clip, (up, _)) = (quoted(own.clip.as_ref()?), Up::NAMED.into_iter().find(|&(_, up)| up == own.up)?);
    let Transform { translation, rotation, scale } = cloth.placement;
    let angles = <[f32; 3]>::from(rotation.to_euler(EulerRot::XYZEx)).map(f32::to_degrees);
    let (position, scale) = (translation.to_array(), scale.x);
    Some(format!(
        "pins = [{{ top = {WORN_SHARE} }}]\n[[collider]]\nmesh = {file}\nclip = {clip}\nup = '{up}'\nfriction = 0.1\n\
         position = {position:?}\nrotation = {angles:?}\nscale = {scale:?}\n"
    ))
}

/// The text for the cloth's rotation and pins, and for the floor.
fn hanging(cloth: &ClothEntry, may_turn: bool) -> String {
    let (model, pivot) = (&cloth.model, cloth.placement.translation);
    let points = &model.rest_positions()[..model.surface.used];
    let normal: Vector3<f32> = model.triangles().iter().map(|&triangle| area_vector(points, triangle)).sum();
    let normal = to_vec3(normal).normalize_or(Vec3::Y);
    let level = if may_turn { Quat::from_rotation_arc(normal * normal.y.signum(), Vec3::Y) } else { Quat::IDENTITY };
    let laid: Vec<Vector3<f32>> =
        points.iter().map(|&point| to_vector(level * (to_vec3(point) - pivot) + pivot)).collect();
    let (low, high) = bounds(&laid);
    if high.y - low.y > FLAT * (high - low).max() {
        return format!("pins = [{{ top = 0.03 }}]\n{}", floor_under(bounds(points)));
    }
    let corners = [low.x, high.x].map(|x| {
        let distance = |particle: &usize| (laid[*particle] - Vector3::new(x, low.y, low.z)).norm();
        let nearest = (0..laid.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        model.particle_of().iter().position(|&particle| Some(particle as usize) == nearest).unwrap_or(0)
    });
    let angles = <[f32; 3]>::from(level.to_euler(EulerRot::XYZEx)).map(f32::to_degrees);
    format!("rotation = {angles:?}\npins = [{{ vertices = {corners:?} }}]\n{}", floor_under((low, high)))
}

fn floor_under((low, high): (Vector3<f32>, Vector3<f32>)) -> String {
    let (middle, depth) = ((low + high) / 2.0, high.y - FLOOR_DEPTH * (high - low).norm());
    format!(
        "[[collider]]\nplane = {{}}\nposition = {:?}\n",
        [middle.x, depth, middle.z].map(|x| x.clamp(-LARGEST, LARGEST))
    )
}
