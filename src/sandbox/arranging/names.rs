//! What the panel calls each cloth and collider, since a scene file gives them no names.

use crate::scene::{LoadedMesh, Motion, Scene};
use crate::sim::ColliderShape;

pub fn cloth_names(scene: &Scene) -> Vec<String> {
    numbered(scene.cloths.iter().map(|cloth| cloth.source.loaded().map_or("Sheet".into(), mesh_name)).collect())
}

pub fn collider_names<'a>(
    scene: &Scene,
    colliders: impl Iterator<Item = (&'a ColliderShape, &'a Motion)>,
) -> Vec<String> {
    let name = |(shape, motion): (&ColliderShape, &Motion)| match shape {
        ColliderShape::Plane if motion.start.up().y > 0.9 => "Floor".into(),
        ColliderShape::Plane => "Plane".into(),
        ColliderShape::Sphere { .. } => "Ball".into(),
        ColliderShape::Box { .. } => "Box".into(),
        ColliderShape::Capsule { .. } | ColliderShape::TaperedCapsule { .. } => "Capsule".into(),
        ColliderShape::Mesh(mesh) => scene.source_of(mesh).map_or("Mesh".into(), mesh_name),
    };
    numbered(colliders.map(name).collect())
}

fn mesh_name(loaded: &LoadedMesh) -> String {
    let stem = loaded.file.path.file_stem().unwrap_or_default().to_string_lossy();
    loaded.file.node.clone().unwrap_or_else(|| stem.trim_start_matches("built-in:").into())
}

/// Those that share a name are numbered from 1.
fn numbered(names: Vec<String>) -> Vec<String> {
    let count = |name: &String, among: &[String]| among.iter().filter(|other| *other == name).count();
    let distinct = |(index, name): (usize, &String)| match count(name, &names) {
        1 => name.clone(),
        _ => format!("{name} {}", count(name, &names[..=index])),
    };
    names.iter().enumerate().map(distinct).collect()
}
