//! Pairs of scenes that differ in one thing, and what that thing costs.

use std::f32::consts::{PI, TAU};
use std::path::Path;

use bevy_drape::sim::*;

use crate::scenes::{BALL_RADIUS, REPEATS, Scene, in_turns};
use crate::table::{Table, ratio};

fn compare(header: &[&str; 4], pairs: impl IntoIterator<Item = (&'static str, [Scene; 2])>) -> Table {
    let mut table = Table::new(header);
    for (name, scenes) in pairs {
        let [first, second] = in_turns(scenes.each_ref(), REPEATS).map(|run| run.timing());
        table.add([name.into(), first.to_string(), second.to_string(), ratio(Some(first.seconds / second.seconds))]);
    }
    table
}

pub fn growth(_: &Path) -> Table {
    let on_mesh_ball = |(around, down)| Scene { frames: 120, ..Scene::drop_on(48, ball(around, down), BALL_RADIUS) };
    let pairs = [
        ("The swing, 256² against 64²", [256, 64].map(Scene::swing)),
        ("20 stacked sheets against 2", [20, 2].map(stack)),
        ("A collider of 200,000 triangles against 2,000", [(400, 251), (40, 26)].map(on_mesh_ball)),
    ];
    compare(&["Scenes", "The larger", "The smaller", "Ratio"], pairs)
}

pub fn bdf2(_: &Path) -> Table {
    let by_each_method = |scene: Scene| {
        [Integrator::Bdf2, Integrator::ImplicitEuler].map(|method| {
            let mut scene = scene.clone();
            scene.settings.integrator = method;
            scene
        })
    };
    let scenes = [
        ("The swing, 32²", Scene::swing(32)),
        ("The swing, 64²", Scene::swing(64)),
        ("The swing, 128²", Scene::swing(128)),
        ("Two seconds on a sphere, 64²", Scene { frames: 120, ..Scene::on_sphere(64) }),
    ];
    compare(&["Scene", "`bdf2`", "`implicit-euler`", "Ratio"], scenes.map(|(name, it)| (name, by_each_method(it))))
}

/// Sheets of 16² and 60 cm, each 1 cm above the last and turned 13° from it, fall 2 cm onto a ball of 20 cm radius.
fn stack(count: u32) -> Scene {
    const SIDE: u32 = 16;
    let sheet = Shape::grid([0.6; 2], [SIDE; 2]).expect("a valid grid");
    let flat = sheet.vertices();
    let vertices = (0..count).flat_map(|layer| {
        let turn = UnitQuaternion::from_scaled_axis(Vector3::y() * (13.0 * layer as f32).to_radians());
        flat.iter().map(move |at| turn * at + Vector3::y() * (0.22 + 0.01 * layer as f32))
    });
    let origins = (0..count * SIDE * SIDE).filter(|first| first % SIDE < SIDE - 1 && first / SIDE % SIDE < SIDE - 1);
    let quads = origins.map(|first| [first, first + SIDE, first + SIDE + 1, first + 1]);
    // Each sheet's threads turn with it.
    let uv = |vertex: usize, _| [flat[vertex % flat.len()].x, -flat[vertex % flat.len()].z];
    let mut scene = Scene::new(&Shape::new(vertices.collect(), quads).with_uvs(uv));
    scene.surroundings.obstacles.push(Obstacle::new(0, ColliderShape::Sphere { radius: 0.2 }, Pose::default()));
    scene.surroundings.self_collision = true;
    scene
}

/// A globe of `2 * around * (down - 1)` triangles. Its poles are at the sides, away from where the cloth lands.
fn ball(around: u32, down: u32) -> ColliderShape {
    let vertex = |index: u32| {
        let (sin, cos) = ((index % around) as f32 / around as f32 * TAU).sin_cos();
        let (radius, x) = ((index / around + 1) as f32 / down as f32 * PI).sin_cos();
        Vector3::new(x, radius * cos, radius * sin)
    };
    let (count, last_ring) = (around * (down - 1), around * (down - 2));
    let vertices = (0..count).map(vertex).chain([Vector3::x(), -Vector3::x()]).map(|at| at * BALL_RADIUS);
    let next = |index: u32| index / around * around + (index + 1) % around;
    let bands = (0..last_ring).flat_map(|a| [[a, a + around, next(a) + around], [a, next(a) + around, next(a)]]);
    let caps = (0..around).flat_map(|a| [[count, a, next(a)], [count + 1, last_ring + next(a), last_ring + a]]);
    ColliderShape::Mesh(ColliderMesh::new(&Shape::new(vertices.collect(), bands.chain(caps))).expect("a valid mesh"))
}
