//! Turns the SCENE argument into a scene: a built-in name, a scene file, or a mesh to hang.

use std::path::Path;

use bevy::prelude::*;

use super::document::Node;
use super::{InputError, Scene, SourceMesh, built_in, obj, read, text};
use crate::plugin::{to_vec3, to_vector};
use crate::sim::shape::{area_vector, bounds};
use crate::sim::{Model, Vector3};

const SCENE_LIMIT_MB: u64 = 16;
const MESH_LIMIT_MB: u64 = 500;
/// A mesh thinner than this share of its size is flat.
const FLAT: f32 = 0.02;
/// A hung mesh has a floor this many of its diagonals below its top, out of its reach.
const FLOOR_DEPTH: f32 = 1.05;

/// Each override is `KEY=VALUE`, with the argument that gave it.
pub fn load(source: &Path, overrides: &[(String, String)]) -> Result<Scene, InputError> {
    let name = source.to_string_lossy();
    let text = match (built_in(&name), extension(source).as_str()) {
        (Ok(scene), _) if !source.is_file() => scene.text.to_owned(),
        (Err(hint), "") if !source.exists() => return Err(InputError::new(name, format!("no such file, and {hint}"))),
        (_, "obj" | "gltf" | "glb") => hang(source)?,
        (_, "toml" | "txt" | "") => text::read(source, SCENE_LIMIT_MB)?,
        (_, other) => {
            return Err(InputError::new(
                name,
                format!("cannot open a .{other} file; give a .toml scene or an .obj mesh"),
            ));
        }
    };
    let mut document = Node::parse(&name, &text)?;
    for (assignment, argument) in overrides {
        document.set(assignment, argument)?;
    }
    read::scene(&document, &name, source.parent().unwrap_or(Path::new("")))
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn read_mesh(path: &Path) -> Result<SourceMesh, InputError> {
    match extension(path).as_str() {
        "obj" => obj::parse(&path.to_string_lossy(), &text::read(path, MESH_LIMIT_MB)?),
        _ => Err(InputError::new(path.display(), "only .obj meshes can be read; export this one as OBJ")),
    }
}

/// A scene file that hangs the mesh from its top, or lays a flat one level and pins two corners.
fn hang(path: &Path) -> Result<String, InputError> {
    let shape = read_mesh(path)?.shape;
    let model = Model::new(&shape).map_err(|error| InputError::new(path.display(), error))?;
    let points = &model.rest_positions()[..model.surface.used];
    let file = toml::Value::from(path.file_name().unwrap_or_default().to_string_lossy().as_ref());
    let header = format!("[[cloth]]\nmesh = {file}\n");

    let normal: Vector3<f32> = model.triangles().iter().map(|&triangle| area_vector(points, triangle)).sum();
    let normal = to_vec3(normal).normalize_or(Vec3::Y);
    let level = Quat::from_rotation_arc(normal * normal.y.signum(), Vec3::Y);
    let laid: Vec<Vector3<f32>> = points.iter().map(|&point| to_vector(level * to_vec3(point))).collect();
    let (low, high) = bounds(&laid);
    let floor_under = |(low, high): (Vector3<f32>, Vector3<f32>)| {
        let (middle, depth) = ((low + high) / 2.0, high.y - FLOOR_DEPTH * (high - low).norm());
        format!(
            "[[collider]]\nplane = {{}}\nposition = {:?}\n",
            [middle.x, depth, middle.z].map(|x| x.clamp(-1e5, 1e5))
        )
    };
    if high.y - low.y > FLAT * (high - low).max() {
        return Ok(format!("{header}pins = [{{ top = 0.03 }}]\n{}", floor_under(bounds(points))));
    }
    let corners = [low.x, high.x].map(|x| {
        let distance = |particle: &usize| (laid[*particle] - Vector3::new(x, low.y, low.z)).norm();
        let nearest = (0..laid.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        model.particle_of().iter().position(|&particle| Some(particle as usize) == nearest).unwrap_or(0)
    });
    let angles = <[f32; 3]>::from(level.to_euler(EulerRot::XYZEx)).map(f32::to_degrees);
    Ok(format!("{header}rotation = {angles:?}\npins = [{{ vertices = {corners:?} }}]\n{}", floor_under((low, high))))
}
