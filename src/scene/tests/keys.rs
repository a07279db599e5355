//! A key that is declared is also used: it survives a save, and the manual has it.

use super::Desk;
use crate::scene::schema::*;
use crate::scene::to_toml;

const LABELLED: &str = "o Cuff\nv 0 0 0 0 0 0\nv 1 0 0 1 0 0\nv 1 0 1 1 0 0\nv 0 0 1 1 0 0\nusemtl Collar\nf 1 2 3 4\n";

/// With the spring below, it sets every key to something other than its default.
const CLOTH: &str = r##"
settle = 0.5
subdivide = 1
gravity = [0, -1, 0]
variant = { label = "Fine", rate = 90 }
camera = { position = [1, 1, 1], target = [0, 0, 0] }
air = { density = 1, wind = [1, 0, 0], gusts = 0.5 }

[[cloth]]
proxy = { mesh = "square.obj", node = "Sheet" }
color = "#102030"
texture = "weave.png"
velocity = [1, 0, 0]
grain = 30
self_collision = true
motion = 0.5
layer = 2
backstop = { distance = 0.1, radius = 1 }

[[cloth]]
mesh = "labelled.obj"
up = "z"
rotation = [0, 10, 0]
scale = 2
max_distance = { distance = 1, paint = "red" }
pull = { frequency = 2, paint = "red" }
pins = [{ vertices = [0], path = [[1, 1, 0, 0]] }, { top = 0.5, follow = 1 }, { material = "Collar" }]
regions = [{ group = "Cuff", shrink = [0.1, 0] }]
sew = true
uv_scale = 1
stitches = [{ vertices = [0], to = [1], cloth = 0 }]

[cloth.fabric]
density = 0.11
stretch = 11
weft = 1.1
shear = 1.1
bending = 0.11
damping = 0.11
bending_damping = 0.11
thickness = 0.011
friction = 0.11
strength = 111

[[cloth]]
pattern = "built-in:pillow.json"
cell = 0.1
pressure = 5
trapped = true

[[fan]]
position = [0, 1, 1]
direction = [1, 0, 0]
speed = 2
radius = 0.5

[[blade]]
ends = [[0, 1, 0], [0, 2, 0]]
path = [[1, 1, 0, 0]]

[[collider]]
plane = {}
spin = [0, 1, 0]
turn = [[1, 0, 90, 0]]
[[collider]]
sphere = {}
mass = 0.3
velocity = [0, 1, 0]
[[collider]]
capsule = {}
[[collider]]
box = {}
[[collider]]
mesh = "square.obj"
hollow = true
cache = "square.pc2"
cache_fps = 30
[[collider]]
mesh = "built-in:figure.glb"
clip = "Run"
"##;

#[test]
fn every_key_is_saved_and_is_in_the_manual() {
    let desk = Desk::new();
    let header = [1, 4, 0, 1f32.to_bits(), 1].map(u32::to_le_bytes);
    desk.write("labelled.obj", LABELLED);
    desk.write("square.pc2", [b"POINTCACHE2\0", header.as_flattened(), &[0; 48]].concat());
    let saved = [CLOTH, "[spring]"].map(|text| to_toml(&desk.open("a.toml", text).unwrap(), desk.0.path())).concat();
    let tables = [SceneKeys::names, SolverKeys::names, CameraKeys::names, AirKeys::names, SpringKeys::names];
    let bodies = [ClothKeys::names, FabricKeys::names, PinKeys::names, RegionKeys::names, ColliderKeys::names];
    let worn = [ProxyKeys::names, MaxDistanceKeys::names, BackstopKeys::names, PullKeys::names, BladeKeys::names];
    for key in tables.iter().chain(&bodies).chain(&worn).chain(&[StitchKeys::names as _]).flat_map(|names| names()) {
        let forms = [format!("{key} = "), format!("[{key}]"), format!("`{key}`")];
        for text in [&saved, include_str!("../../../docs/scene-file.md")] {
            assert!(forms.iter().any(|form| text.contains(form)), "`{key}` is not in:\n{text}");
        }
    }
}
