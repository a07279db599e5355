//! A sleeveless dress with self-collision and no pins, on the dress form as it stands and as it dances.

use std::f32::consts::TAU;
use std::path::Path;

use bevy_drape::sim::*;
use parry3d::math::Vector;
use parry3d::query::{Ray, RayCast};
use parry3d::shape::TriMesh;

use crate::peers;
use crate::scenes::{REPEATS, Scene, in_turns};
use crate::table::{Table, ms, or_dash, ratio};

/// Vertices in a ring of the dress, and rings above the chest and from there down.
const AROUND: u32 = 58;
const YOKE_RINGS: u32 = 13;
const LOWER_RINGS: u32 = 43;
/// Heights on the form, m.
const CHEST: f32 = 1.2;
const HIPS: f32 = 0.86;
/// Between the lower rings, m.
const RING_GAP: f32 = 0.0165;
/// How far above level the neckline is, as seen from the middle of the chest.
const NECKLINE_DEGREES: f32 = 62.0;
/// The yoke is cut away beyond this distance to either side, m.
const ARMHOLE: f32 = 0.15;
/// Between the form and the dress, m.
const EASE: f32 = 0.008;
/// The skirt's radius grows by this share of its drop below the hips.
const FLARE: f32 = 0.2;

struct Form {
    vertices: Vec<Vector3<f32>>,
    triangles: Vec<[u32; 3]>,
}

impl Form {
    /// Each quad of `form.obj` is four triangles round its middle, which makes the mesh as fine as a scanned body.
    fn new() -> Self {
        let lines = |key: &'static str| {
            let own = include_str!("../../assets/form.obj").lines().filter_map(move |line| line.strip_prefix(key));
            own.map(|numbers| numbers.split(' '))
        };
        let vertices = lines("v ").map(|words| Vector3::from_iterator(words.map(|it| it.parse().expect("a number"))));
        let mut form = Self { vertices: vertices.collect(), triangles: Vec::new() };
        for words in lines("f ") {
            let quad = Vec::from_iter(words.map(|word| word.parse::<u32>().expect("an index") - 1));
            let middle = quad.iter().map(|&corner| form.vertices[corner as usize]).sum::<Vector3<f32>>() / 4.0;
            form.triangles.extend((0..4).map(|side| [quad[side], quad[(side + 1) % 4], form.vertices.len() as u32]));
            form.vertices.push(middle);
        }
        form
    }

    /// Rings of vertices, each found by a ray from the form's axis. Every other ring is turned by half a cell.
    fn dress(&self) -> Shape {
        let points = self.vertices.iter().map(|at| Vector::new(at.x, at.y, at.z));
        let skin = TriMesh::new(points.collect(), self.triangles.clone()).expect("the form has triangles");
        let place = |index: u32| {
            let (ring, column) = (index / AROUND, index % AROUND);
            let (sin, cos) = ((column as f32 + 0.5 * (ring % 2) as f32) / AROUND as f32 * TAU).sin_cos();
            let tilt = NECKLINE_DEGREES.to_radians() * YOKE_RINGS.saturating_sub(ring) as f32 / YOKE_RINGS as f32;
            let height = CHEST - RING_GAP * ring.saturating_sub(YOKE_RINGS) as f32;
            let way = Vector::new(tilt.cos() * sin, tilt.sin(), tilt.cos() * cos);
            // Off the axis by a hair, or a ray can slip between two triangles at the form's plane of symmetry.
            let ray = Ray::new(Vector::new(1e-5, height.max(HIPS), 0.0), way);
            let reach = skin.cast_local_ray(&ray, 1.0, false).expect("the form is closed");
            let at = Vector::Y * height + way * (reach + EASE + FLARE * (HIPS - height).max(0.0));
            Vector3::new(at.x, at.y, at.z)
        };
        let (mut vertices, mut numbers) = (Vec::new(), Vec::new());
        for index in 0..AROUND * (YOKE_RINGS + LOWER_RINGS) {
            let kept = Some(place(index)).filter(|at| index / AROUND >= YOKE_RINGS || at.x.abs() < ARMHOLE);
            numbers.push(kept.map(|_| vertices.len() as u32));
            vertices.extend(kept);
        }
        let triangles = (0..numbers.len() as u32 - AROUND).flat_map(|a| {
            let d = a / AROUND * AROUND + (a + 1) % AROUND;
            let [b, c] = [a + AROUND, d + AROUND];
            if (a / AROUND).is_multiple_of(2) { [[a, b, d], [d, b, c]] } else { [[a, b, c], [a, c, d]] }
        });
        let renumbered = |corners: [u32; 3]| corners.iter().map(|&it| numbers[it as usize]).collect::<Option<Vec<_>>>();
        Shape::new(vertices, triangles.filter_map(renumbered))
    }
}

/// Where a point of the form is after this many seconds. It sways, bobs and twists once a second, and never folds.
fn dance(at: Vector3<f32>, seconds: f32) -> Vector3<f32> {
    let (size, beat) = ((seconds / 0.5).min(1.0).powi(2), TAU * seconds);
    let turn = size * (0.9 * (beat / 2.0).sin() + 0.6 * (at.y - 1.0) * beat.sin());
    let shift = Vector3::new(0.1 * beat.sin() * (2.5 * at.y).sin(), 0.04 * (2.0 * beat).sin(), 0.0);
    UnitQuaternion::from_scaled_axis(Vector3::y() * turn) * at + shift * size
}

/// In cotton: standing for three seconds, and dancing for two, after which the dance repeats.
pub fn standing_and_dancing() -> [Scene; 2] {
    let form = Form::new();
    let body = ColliderMesh::new(&Shape::new(form.vertices.clone(), &form.triangles)).expect("a valid mesh");
    let mut standing = Scene { fabric: Fabric::COTTON, frames: 180, ..Scene::new(&form.dress()) };
    standing.surroundings.obstacles.push(Obstacle::new(0, ColliderShape::Mesh(body.clone()), Pose::default()));
    standing.surroundings.self_collision = true;
    let mut dancing = Scene { frames: 120, ..standing.clone() };
    for frame in 0..=dancing.frames {
        let vertices = Vec::from_iter(form.vertices.iter().map(|&at| dance(at, frame as f32 / 60.0)));
        dancing.deformation.push(body.deformed(&vertices).expect("the form's vertices"));
    }
    [standing, dancing]
}

/// The last two columns show that speed is not bought with crossings, or with a dress that has fallen off.
pub fn on_a_body(_: &Path) -> Table {
    let (scenes, jolt) = (standing_and_dancing(), peers::jolt_at_equal_stretch(64));
    let mut table =
        Table::new(&["Dress", "Time, stretch", "Slowest step", "Of Jolt's swing", "Most self-crossings", "Slipped"]);
    let top = |positions: &[Vector3<f32>]| positions.iter().map(|at| at.y).fold(f32::MIN, f32::max);
    let runs = in_turns(scenes.each_ref(), REPEATS);
    for ((name, scene), run) in ["standing", "dancing"].into_iter().zip(&scenes).zip(runs) {
        table.add([
            format!("{} vertices, {name}", run.end.len()),
            run.timing().to_string(),
            ms(run.slowest()),
            ratio(jolt.map(|jolt| run.timing().seconds / jolt.seconds)),
            or_dash(run.reports.iter().map(|report| report.crossings).max()),
            format!("{:.1} cm", (top(scene.model.rest_positions()) - top(&run.end)) * 100.0),
        ]);
    }
    table
}
