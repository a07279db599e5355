//! Bakes that loop, and that hold the body.

use bevy::math::Vec3;

use crate::clips::{animated, bake};
use crate::folder::Folder;
use crate::inputs::gltf_file::{CORNERS, GltfFile};

const FLAG: &str = "seconds = 2\nair = { wind = [4, 0, 0], gusts = 0.5 }\n[[cloth]]\ngrid.particles = [9, 9]\n\
                    rotation = [90, 0, 0]\npins = { vertices = [0, 36, 72], path = [[1, 0, 0.5, 0], [2, 0, 0, 0]] }";

#[test]
fn a_loop_ends_where_it_starts_and_as_smoothly_as_it_runs() {
    let folder = Folder::new();
    let frames = bake(&folder, FLAG, "--loop");
    assert!(frames.len() == 121 && frames[120] == frames[0] && frames[60] != frames[0]);
    let jolt = |[before, now, after]: [usize; 3]| {
        (0..81).map(|at| (frames[before][at] - 2.0 * frames[now][at] + frames[after][at]).length()).fold(0.0, f32::max)
    };
    assert!(jolt([119, 0, 1]) <= (1..120).map(|now| jolt([now - 1, now, now + 1])).fold(0.0, f32::max) + 1e-5);
    assert!(frames[60][0].distance(frames[0][0] + Vec3::Y * 0.5) < 1e-4);
    let uneven = bake(&folder, FLAG, "--loop --fps 10.3");
    assert!(uneven.len() == 21 && uneven[20] == uneven[0]);
    assert!(folder.drape("run clip.toml --loop --seconds 1", 0).err.contains("cloth.0 does not end where it starts"));
}

#[test]
fn a_glb_holds_the_body_for_whole_loops_of_its_clip() {
    let folder = Folder::new();
    let keys = [0.0, 0.0, 0.0, 0.0, 0.1, 0.0, 0.0, 0.0, 0.0];
    folder.write("b.glb", animated(GltfFile::square(), (0, "translation"), "LINEAR", &[0.0, 0.4, 0.8], &keys).glb());
    let scene = "seconds = 1.5\n[[cloth]]\ngrid.particles = [3, 3]\n[[collider]]\nsphere = {}\nposition = [9, 0, 0]\n\
                 [[collider]]\nmesh = 'b.glb'\nclip = 'Move'\nposition = [5, 0, 0]";
    assert_eq!(bake(&folder, scene, "--loop --bodies --fps 10 --out a.glb").len(), 17);
    let glb = gltf::Gltf::open(folder.path("a.glb")).unwrap();
    assert_eq!(Vec::from_iter(glb.meshes().map(|mesh| mesh.name().unwrap())), ["cloth_0", "collider_1"]);
    let primitive = glb.meshes().nth(1).unwrap().primitives().next().unwrap();
    let reader = primitive.reader(|_| glb.blob.as_deref());
    assert!(reader.read_positions().unwrap().eq(CORNERS.map(|[x, y, z]| [x + 5.0, y, z])));
    for (frame, (shifts, ..)) in reader.read_morph_targets().enumerate() {
        let rise = 0.025 * (frame % 8).min(8 - frame % 8) as f32;
        assert!(shifts.unwrap().all(|shift| Vec3::from(shift).distance(Vec3::Y * rise) < 1e-5), "{frame}");
    }
    assert!(folder.drape("run scene.toml --bodies --out a.glb", 0).err.contains("--bodies does nothing"));
}
