//! A saved scene opens the same.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use proptest::prelude::Rng;
use proptest::test_runner::TestRng;

use super::gltf_file::GltfFile;
use super::{Desk, SQUARE, VERSION_1, seeded};
use crate::plugin::ClothCollider;
use crate::scene::cloth::Proxy;
use crate::scene::{
    self, BUILT_IN, ColliderEntry, Motion, PinEntry, Scene, Selector, Variant, Viewpoint, load, to_toml,
};
use crate::sim::{ColliderShape, Fabric, Integrator, Preconditioner, Substeps};

/// Saves `scene` in another folder than its own, and opens that.
pub fn reopened(scene: &Scene, desk: &Desk) -> Scene {
    let text = to_toml(scene, &desk.path("saved/later"));
    desk.open("saved/later/scene.toml", &text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// Every number is equal, but that rotations and spins may differ by `slack`.
pub fn assert_same(a: &Scene, b: &Scene, slack: f32) {
    assert_eq!((a.seconds, a.gravity, a.wind, a.solver), (b.seconds, b.gravity, b.wind, b.solver));
    assert_eq!(a.settle, b.settle);
    assert_eq!((&a.variants, a.camera, a.spring), (&b.variants, b.camera, b.spring));
    assert_eq!((a.cloths.len(), a.colliders.len()), (b.cloths.len(), b.colliders.len()));
    let real = |path: &Option<PathBuf>| path.as_ref().and_then(|path| path.canonicalize().ok());
    for (a, b) in a.cloths.iter().zip(&b.cloths) {
        assert_eq!((&a.mesh, &a.pins, &a.pinned), (&b.mesh, &b.pins, &b.pinned));
        assert_eq!(a.regions, b.regions);
        assert_eq!(
            (a.velocity, &a.cloth, a.colour, real(&a.texture)),
            (b.velocity, &b.cloth, b.colour, real(&b.texture))
        );
        assert!(a.looks == b.looks);
        assert_eq!((&a.path, a.motion_share), (&b.path, b.motion_share));
        assert_eq!((&a.max_distance, a.backstop), (&b.max_distance, b.backstop));
        assert_eq!(a.pull, b.pull);
        match (&a.proxy, &b.proxy) {
            (Some(Proxy::Mesh(_, a)), Some(Proxy::Mesh(_, b))) => assert_eq!(a.shape, b.shape),
            (Some(Proxy::Particles(a)), Some(Proxy::Particles(b))) => assert_eq!(a, b),
            (a, b) => assert!(a.is_none() && b.is_none()),
        }
    }
    for (a, b) in a.colliders.iter().zip(&b.colliders) {
        match (&a.collider.shape, &b.collider.shape) {
            (ColliderShape::Mesh(a), ColliderShape::Mesh(b)) => {
                assert_eq!((a.points(), a.triangles(), a.is_hollow()), (b.points(), b.triangles(), b.is_hollow()));
            }
            (a, b) => assert_eq!(a, b),
        }
        assert_eq!(a.collider.friction, b.collider.friction);
        let (a, b) = (&a.motion, &b.motion);
        assert_eq!((a.start.translation, a.start.scale, &a.path), (b.start.translation, b.start.scale, &b.path));
        assert_eq!(a.turn, b.turn);
        let [turn, other] = [a, b].map(|motion| Mat3::from_quat(motion.start.rotation));
        assert!(
            turn.abs_diff_eq(other, slack) && a.spin.abs_diff_eq(b.spin, slack),
            "{turn} {other} {} {}",
            a.spin,
            b.spin
        );
    }
}

#[test]
fn every_built_in_scene_the_fixture_and_a_hung_mesh_open_the_same() {
    let desk = Desk::new();
    let built_in = BUILT_IN.iter().map(|scene| load(Path::new(scene.name), &[]));
    let tilted = desk.open("tilted.obj", "v 0 0 0\nv 1 0.3 0\nv 1 0.9 1\nv 0 0.6 1\nf 1 2 3 4");
    for scene in built_in.chain([desk.open("a.toml", VERSION_1), tilted]).map(Result::unwrap) {
        let again = reopened(&scene, &desk);
        assert_same(&scene, &again, 0.0);
        assert_eq!(to_toml(&scene, desk.0.path()), to_toml(&again, desk.0.path()));
    }
}

#[test]
fn the_file_is_as_a_person_would_write_it() {
    let text = r##"version = 1
seconds = 2.5

[solver]
integrator = "bdf2"
rate = 60
substeps = 1
max_splits = 3
preconditioner = "multigrid"
tolerance = 0.02
max_iterations = 100
sleep = true

[[variant]]
label = "Fine"
rate = 240

[air]
wind = [0.1, 0, -3]

[[cloth]]
mesh = "../square.obj"
node = "Sheet"
up = "z"
rotation = [0, 120, 0]
color = "#b03030"
fabric = { preset = "silk", bending = 1e-5 }
pins = [
  { vertices = [0, 1] },
  { top = 0.02, path = [[2, 1, 0, 0]] },
]

[[collider]]
sphere = { radius = 0.3 }
spin = [0, 30, 0]
"##;
    let desk = Desk::new();
    assert_eq!(to_toml(&desk.open("scenes/a.toml", text).unwrap(), &desk.path("scenes")), text);
}

#[test]
fn a_scene_at_the_edge_of_the_world_still_opens() {
    let desk = Desk::new();
    let mut scene = desk.open("a.toml", "camera.target = [99999, 0, 0]\ncollider.plane = {}\n[[cloth]]").unwrap();
    assert_same(&scene, &reopened(&scene, &desk), 0.0);
    scene.colliders[0].motion.start.translation.y = -3e5;
    assert_eq!(reopened(&scene, &desk).colliders[0].motion.start.translation.y, -1e5);
}

#[cfg(unix)]
#[test]
fn a_path_holds_from_a_linked_folder_and_with_any_name() {
    let (desk, name) = (Desk::new(), "it's a \"näme\" #1 \\t.obj");
    desk.write("deep/down/here/keep", "");
    std::os::unix::fs::symlink(desk.path("deep/down/here"), desk.path("saved")).unwrap();
    let scene = desk.open(name, SQUARE).unwrap();
    assert_same(&scene, &reopened(&scene, &desk), 0.0);
}

/// Edits, as the sandbox makes them.
struct Hand(TestRng);

impl Hand {
    /// Spread evenly over the decades.
    fn size(&mut self, low: f32, high: f32) -> f32 {
        self.0.random_range(low.ln()..high.ln()).exp()
    }

    fn point(&mut self) -> Vec3 {
        Vec3::from([(); 3].map(|()| self.0.random_range(-2.0..2.0)))
    }

    fn one_of<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.0.random_range(0..choices.len())].clone()
    }

    fn several<T>(&mut self, most: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.0.random_range(0..=most)).map(|_| make(self)).collect()
    }

    fn path(&mut self) -> scene::KeyedPath {
        let mut keys = self.several(6, |hand| (hand.0.random_range(0.0..9.0), hand.point()));
        keys.sort_by(|a, b| f64::total_cmp(&a.0, &b.0));
        scene::KeyedPath(keys.into())
    }

    fn variant(&mut self, scene: &Scene) -> Variant {
        let mut solver = scene.solver;
        let settings = &mut solver.settings;
        (settings.integrator, settings.sleep) = (self.one_of(&Integrator::ALL), self.0.random());
        settings.substeps = self.one_of(&[Substeps::Auto, Substeps::Exactly(1), Substeps::Exactly(10_000)]);
        settings.preconditioner = self.one_of(&Preconditioner::NAMED).1;
        (settings.tolerance, settings.max_iterations) = (self.size(1e-8, 0.9), self.0.random_range(1..=10_000));
        solver.rate = self.0.random_range(1.0..1e5);
        let pieces = [
            "\"",
            "'",
            "'''",
            "\\",
            "\n",
            "\r\n",
            "\t",
            "\0",
            "\u{7F}",
            "\u{FEFF}",
            "# ",
            "é布",
            "[solver]",
            "mesh = \"a\\s\"",
            "1",
        ];
        let label = self.several(6, |hand| hand.one_of(&pieces)).concat();
        Variant { label: self.0.random::<bool>().then_some(label), solver }
    }

    fn collider(&mut self) -> ColliderEntry {
        let (radius, length, size) =
            (self.size(1e-3, 9.0), self.size(1e-3, 9.0), [(); 3].map(|()| self.size(1e-3, 9.0)));
        use ColliderShape::{Box, Capsule, Plane, Sphere};
        let shape = self.one_of(&[Plane, Sphere { radius }, Capsule { radius, length }, Box { size }]);
        // A quarter turn about Y is where Euler angles are singular.
        let singular = Quat::from_rotation_y(std::f32::consts::FRAC_PI_2) * Quat::from_rotation_x(self.point().x);
        let rotations = [Quat::from_scaled_axis(self.point()), singular, Quat::IDENTITY];
        let (rotation, scale) = (self.one_of(&rotations), Vec3::splat(self.size(0.1, 5.0)));
        let motion = Motion {
            turn: default(),
            deformation: None,
            start: Transform { translation: self.point(), rotation, scale },
            spin: self.point(),
            path: self.path(),
        };
        ColliderEntry { collider: ClothCollider::new(shape).with_friction(self.size(0.01, 9.0)), motion, weight: None }
    }

    fn edit(&mut self, scene: &mut Scene) {
        (scene.seconds, scene.gravity, scene.solver) =
            (self.0.random_range(0.0..99.0), self.point(), self.variant(scene).solver);
        (scene.wind.velocity, scene.wind.gusts, scene.wind.air_density) =
            (self.point(), self.0.random(), self.size(1e-3, 1e3));
        scene.variants = self.several(7, |hand| hand.variant(scene));
        scene.camera = self.several(1, |hand| Viewpoint { position: hand.point(), target: hand.point() }).pop();
        scene.colliders.retain(|_| self.0.random());
        scene.colliders.extend(self.several(3, Self::collider));
        for cloth in &mut scene.cloths {
            *cloth = cloth.regridded([(); 2].map(|()| self.0.random_range(2..12))).unwrap_or(cloth.clone());
            let fabric = self.one_of(&Fabric::PRESETS).1;
            let changed =
                Fabric { stretch: self.size(1e-2, 1e6), bending: self.size(1e-12, 1.0), damping: 0.0, ..fabric };
            (cloth.cloth.fabric, cloth.cloth.self_collision) = (self.one_of(&[fabric, changed]), self.0.random());
            let count = cloth.mesh.shape.vertices().len() as u32;
            let by_hand = self.several(3, |hand| PinEntry {
                follow: None,
                selector: Selector::Vertices(hand.several(60, |hand| hand.0.random_range(0..count))),
                path: hand.path(),
            });
            let kept = cloth.pins.iter().filter(|_| self.0.random()).cloned().collect();
            cloth.set_pins([kept, by_hand].concat());
        }
    }
}

#[test]
fn a_scene_edited_at_random_opens_the_same() {
    let desk = Desk::new();
    let more = "[[cloth]]\nmesh = 'a.glb'\nnode = 'sheet'\nup = 'x'\nrotation = [200, -95, 33.3]\n\
                [[collider]]\nmesh = 'a.glb'\nnode = 'Plane.001'\nup = 'z'\nhollow = true";
    let start = desk.write("a.glb", GltfFile::square().glb()).open("a.toml", format!("{VERSION_1}{more}")).unwrap();
    for seed in 0..200 {
        let mut scene = start.clone();
        Hand(seeded(seed)).edit(&mut scene);
        assert_same(&scene, &reopened(&scene, &desk), 1e-5);
    }
}
