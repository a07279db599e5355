//! Bakes with bodies that play clips and caches, and with the pins that follow them.

use bevy::math::{Quat, Vec3};
use serde_json::json;

use crate::folder::Folder;
use crate::inputs::gltf_file::{CORNERS, F32, GltfFile};

/// Gives `file` a clip, `Move`, with one channel.
pub fn animated(
    mut file: GltfFile,
    (node, path): (usize, &str),
    kind: &str,
    times: &[f32],
    values: &[f32],
) -> GltfFile {
    let (shape, width) = match path {
        "weights" => ("SCALAR", 1),
        "rotation" => ("VEC4", 4),
        _ => ("VEC3", 3),
    };
    let input = file.accessor(bytemuck::cast_slice(times), F32, "SCALAR", times.len());
    file.json["accessors"][input]["max"] = json!([times.last()]);
    let output = file.accessor(bytemuck::cast_slice(values), F32, shape, values.len() / width);
    let (sampler, target) =
        (json!({ "input": input, "output": output, "interpolation": kind }), json!({ "node": node, "path": path }));
    file.add(
        "animations",
        json!({ "name": "Move", "samplers": [sampler], "channels": [{ "sampler": 0, "target": target }] }),
    );
    file
}

pub fn bake(folder: &Folder, scene: &str, options: &str) -> Vec<Vec<Vec3>> {
    folder.write("clip.toml", scene).drape(&format!("run clip.toml --out a.pc2 {options}"), 0);
    folder.point_cache("a.pc2").into_iter().map(|frame| frame.into_iter().map(Vec3::from).collect()).collect()
}

fn cache(frames: &[[[f32; 3]; 4]]) -> Vec<u8> {
    let header = [1, 4, 0, 1f32.to_bits(), frames.len() as u32].map(u32::to_le_bytes);
    [b"POINTCACHE2\0", header.as_flattened(), bytemuck::cast_slice(frames.as_flattened().as_flattened())].concat()
}

/// Over a loop and a half, corner 2 of the square, pinned, is where `place` says for each time in the clip.
#[track_caller]
fn assert_plays(file: &GltfFile, place: impl Fn(f32) -> Vec3) {
    let folder = Folder::new();
    folder.write("a.glb", file.glb());
    let frames = bake(&folder, "seconds = 1.5\n[[cloth]]\nmesh = 'a.glb'\nclip = 'move'\npins.vertices = [2]", "");
    // Whether a key has been reached at its own time is a matter of rounding.
    for (step, frame) in frames.iter().enumerate().filter(|(step, _)| step % 30 > 0) {
        let wanted = place((step % 60) as f32 / 60.0);
        assert!(frame[2].distance(wanted) < 1e-4, "step {step}: {} for {wanted}", frame[2]);
    }
}

#[test]
fn every_kind_of_interpolation_follows_the_specification() {
    let (corner, square) = (Vec3::from(CORNERS[2]), GltfFile::square);
    let keys = [0.0, 0.0, 0.0, 0.0, 0.1, 0.0, 0.0, 0.0, 0.0];
    let moved = |kind| animated(square(), (0, "translation"), kind, &[0.0, 0.5, 1.0], &keys);
    assert_plays(&moved("STEP"), |time| corner + Vec3::Y * if time < 0.5 { 0.0 } else { 0.1 });
    assert_plays(&moved("LINEAR"), |time| corner + Vec3::Y * 0.2 * time.min(1.0 - time));
    // Tangents of 1 and −2 between two keys at zero give t − t³.
    let spline = [[9.0; 3], [0.0; 3], [1.0, 0.0, 0.0], [-2.0, 0.0, 0.0], [0.0; 3], [9.0; 3]];
    let spline = animated(square(), (0, "translation"), "CUBICSPLINE", &[0.0, 1.0], spline.as_flattened());
    assert_plays(&spline, |time| corner + Vec3::X * (time - time.powi(3)));
    // The second key is the same turn with the other sign, so the short way must be found.
    let turns = [Quat::IDENTITY, -Quat::from_rotation_y(2.0)].map(|turn| turn.to_array());
    let turned = animated(square(), (0, "rotation"), "LINEAR", &[0.0, 1.0], turns.as_flattened());
    assert_plays(&turned, |time| Quat::from_rotation_y(2.0 * time) * corner);
}

#[test]
fn pins_follow_joints_and_morph_weights() {
    let (corner, rise) = (Vec3::from(CORNERS[2]), [0.0, 3.0, 0.0, 0.0, 3.2, 0.0, 0.0, 3.0, 0.0]);
    let skinned = animated(GltfFile::square().skinned(), (2, "translation"), "LINEAR", &[0.0, 0.5, 1.0], &rise);
    assert_plays(&skinned, |time| corner + Vec3::Y * (3.0 + 0.4 * time.min(1.0 - time)));
    let mut morphed = GltfFile::square();
    morphed.primitive()["targets"] = json!([{ "POSITION": morphed.sparse(2, [0.0, 0.3, 0.0]) }]);
    let morphed = animated(morphed, (0, "weights"), "LINEAR", &[0.0, 0.5, 1.0], &[0.0, 1.0, 0.0]);
    assert_plays(&morphed, |time| corner + Vec3::Y * 0.6 * time.min(1.0 - time));
}

#[test]
fn a_pin_follows_a_collider_that_turns_or_plays_a_cache() {
    let folder = Folder::new();
    let cloth = "seconds = 1.5\n[[cloth]]\ngrid = { size = [0.2, 0.2], particles = [4, 4] }\nposition = [0.3, -0.1, 0.3]\n\
                 pins = { vertices = [0], follow = 0 }\n[[collider]]\nmesh = 'square.obj'\n";
    let (start, share) = (Vec3::new(0.2, -0.1, 0.2), |step: usize| (step as f32 / 60.0).min(1.0));
    for (step, frame) in bake(&folder, &format!("{cloth}turn = [[1, 0, 90, 0]]"), "").iter().enumerate() {
        assert!(frame[0].distance(Quat::from_rotation_y(share(step) * 90f32.to_radians()) * start) < 1e-5);
    }
    let (path, alone) =
        ("path = [[1, 0, 0, 2]]\n", cloth.replace("[[collider]]", "path = [[1, 0, 0, 2]]\n[[collider]]"));
    assert!(bake(&folder, &(alone + path), "")[90][0].distance(start + Vec3::Z * 2.0) < 1e-5);
    folder.write("rise.pc2", cache(&[0.0, 0.2, 0.4].map(|rise| CORNERS.map(|[x, _, z]| [x, rise, z]))));
    for (step, frame) in bake(&folder, &format!("{cloth}cache = 'rise.pc2'\ncache_fps = 2"), "").iter().enumerate() {
        assert!(frame[0].distance(start + Vec3::Y * 0.4 * share(step)) < 1e-5);
    }
}

#[test]
fn a_waistband_that_follows_a_body_keeps_its_shape_where_the_body_parts() {
    let folder = Folder::new();
    let halves = "v -1 0 -1\nv -0.001 0 -1\nv -0.001 0 1\nv -1 0 1\nv 0.001 0 -1\nv 1 0 -1\nv 1 0 1\nv 0.001 0 1\n";
    let place = |gap: f32| {
        let half = |[from, to]: [f32; 2]| [[from, 0.0, -1.0], [to, 0.0, -1.0], [to, 0.0, 1.0], [from, 0.0, 1.0]];
        [half([-1.0, -0.001]), half([0.001 + gap, 1.0 + gap])]
    };
    let header = [1, 8, 0, 1f32.to_bits(), 2].map(u32::to_le_bytes);
    let frames = [place(0.0), place(0.04)];
    let points: &[u8] = bytemuck::cast_slice(frames.as_flattened().as_flattened().as_flattened());
    folder.write("halves.obj", format!("{halves}f 1 2 3 4\nf 5 6 7 8"));
    folder.write("halves.pc2", [b"POINTCACHE2\0", header.as_flattened(), points].concat());
    let scene = "seconds = 0.1\n[[cloth]]\ngrid = { size = [0.6, 0.02], particles = [31, 2] }\nposition = [0.01, 0.05, 0]\n\
                 pins = { top = 1, follow = 0 }\n[[collider]]\nmesh = 'halves.obj'\ncache = 'halves.pc2'";
    let band = bake(&folder, scene, "").pop().unwrap();
    // The ends go with their halves, and the 4 cm between them are shared out over many edges.
    assert!((band[30].x - band[0].x - 0.64).abs() < 1e-3);
    assert!(band[..31].windows(2).all(|ends| ends[0].distance(ends[1]) < 0.025));
}

#[test]
fn settling_eases_a_body_into_its_first_frame_while_paths_wait() {
    let folder = Folder::new();
    folder.write("high.pc2", cache(&[CORNERS.map(|[x, _, z]| [x, 0.3, z])]));
    let scene = "seconds = 0.5\n[[cloth]]\ngrid = { size = [0.2, 0.2], particles = [4, 4] }\nposition = [0.25, 0.01, 0.25]\n\
                 [[collider]]\nmesh = 'square.obj'\ncache = 'high.pc2'\npath = [[0.5, 0, 0.1, 0]]";
    let frames = bake(&folder, scene, "--set settle=1");
    assert!(frames.len() == 31 && (frames[0][5].y - 0.302).abs() < 0.001 && (frames[30][5].y - 0.402).abs() < 0.001);
    assert!(folder.drape("info clip.toml", 0).err.contains("settle = 1"));
    folder.write("high.pc2", cache(&[CORNERS.map(|[x, _, z]| [x, z, 0.0])]));
    assert!(folder.drape("info clip.toml --set settle=1", 0).err.contains("with the same axes"));
    assert!(folder.drape("info clip.toml --set cloth.0.layer=1", 0).err.contains("without `self_collision = true`"));
}

#[test]
fn cloth_goes_along_when_a_clip_that_travels_starts_again() {
    let folder = Folder::new();
    let file = animated(GltfFile::square(), (0, "translation"), "LINEAR", &[0.0, 1.0], &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0]);
    folder.write("a.glb", file.glb());
    let body = "[[collider]]\nmesh = 'a.glb'\nclip = 'Move'\nfriction = 2";
    let patch = "grid = { size = [0.2, 0.2], particles = [5, 5] }\nvelocity = [1, 0, 0]";
    for keys in [
        format!("{patch}\nposition = [0.25, 0.002, 0.25]\n{body}"),
        format!("{patch}\nposition = [0.25, -0.3, 0.25]\npins = {{ vertices = [0, 4], follow = 0 }}\n{body}"),
        "mesh = 'a.glb'\nclip = 'Move'\nvelocity = [1, 0, 0]\npins.vertices = [0, 1]".into(),
    ] {
        let frames = bake(&folder, &format!("seconds = 2.5\nair.density = 0\n[[cloth]]\n{keys}"), "");
        for (step, frame) in frames.iter().enumerate().filter(|(step, _)| step % 60 > 0) {
            let travel = (step % 60) as f32 / 60.0;
            assert!(
                frame.iter().zip(&frames[0]).all(|(now, first)| (now.x - first.x - travel).abs() < 0.02),
                "{step}: {keys}"
            );
        }
    }
}

#[test]
fn info_lists_clips_and_the_outputs_count_crossings() {
    let folder = Folder::new();
    let listed = folder.drape("info dancer", 0).out;
    assert!(listed.contains("Dance  4.00 s") && listed.contains("Run    700 ms"), "{listed}");
    let sheet = "[[cloth]]\ngrid.particles = [9, 9]\nself_collision = true\n";
    let scene = format!(
        "seconds = 2\ngravity = [0, 0, 0]\n{sheet}{sheet}position = [0.03, 0.04, 0.05]\nrotation = [6, 10, 0]\nscale = 0.9"
    );
    let said = folder.write("x.toml", scene).drape("run x.toml --json --out a.csv", 0).out;
    let (run, column) =
        (&serde_json::from_str::<serde_json::Value>(&said).unwrap()["runs"][0], folder.column("a.csv", "crossings"));
    assert!(
        column[0] > 0.0
            && column[120] == 0.0
            && run["initial_crossings"] == column[0] as u32
            && run["final_crossings"] == 0
    );
    assert!(folder.drape("info x.toml", 0).out.contains(&format!("{} at the start", column[0])));
}

#[test]
fn a_garment_chosen_from_a_character_is_worn_by_the_rest_of_it() {
    let folder = Folder::new();
    folder.write("hero.glb", include_bytes!("../../assets/figure.glb"));
    let said = folder.drape("info hero.glb --set cloth.0.node=Dress --set cloth.0.clip=Run --set cloth.0.scale=2", 0);
    let triangles = |text: &str| text.lines().find(|line| line.starts_with("collider 0")).unwrap().to_owned();
    assert_eq!(said.err, "");
    assert_eq!(triangles(&said.out), triangles(&folder.drape("info dancer --set collider.0.scale=2", 0).out));
}

#[test]
fn a_bad_clip_or_cache_is_named() {
    let folder = Folder::new();
    let good = cache(&[CORNERS; 2]);
    folder.write("short.pc2", &good[..good.len() - 4]).write("text.pc2", "hello").write("good.pc2", &good);
    folder
        .write("nan.pc2", cache(&[CORNERS, [[f32::NAN; 3]; 4]]))
        .write("three.obj", "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3");
    let falling = animated(GltfFile::square(), (0, "translation"), "LINEAR", &[1.0, 0.0], &[0.0; 6]);
    let lacking = animated(GltfFile::square(), (0, "scale"), "CUBICSPLINE", &[0.0, 1.0], &[1.0; 6]);
    folder.write("falling.glb", falling.glb()).write("lacking.glb", lacking.glb());
    for (keys, wanted) in [
        ("mesh = 'square.obj'\ncache = 'short.pc2'", "short.pc2: it lists 2 frames and holds 1"),
        ("mesh = 'square.obj'\ncache = 'text.pc2'", "text.pc2: this is not a PC2"),
        ("mesh = 'square.obj'\ncache = 'nan.pc2'", "in frame 1, point 0"),
        ("mesh = 'three.obj'\ncache = 'good.pc2'", "it has 4 points, but the mesh has 3"),
        ("mesh = 'square.obj'\nclip = 'Run'", "an OBJ has no clips"),
        ("mesh = 'built-in:figure.glb'\nclip = 'Danse'", "did you mean `Dance`"),
        ("mesh = 'falling.glb'\nclip = 'Move'", "channel 0: its times must rise"),
        ("mesh = 'lacking.glb'\nclip = 'Move'", "it has 2 values for 2 times"),
        ("sphere = {}\ncache = 'good.pc2'", "applies only to a `mesh`"),
        ("sphere = {}\n[[cloth]]\npins = { top = 0.1, follow = 1 }", "there is no collider 1"),
    ] {
        let error = folder.write("bad.toml", format!("[[cloth]]\n[[collider]]\n{keys}")).drape("run bad.toml", 2).err;
        assert!(error.contains("bad.toml") && error.contains(wanted), "{keys}: {error}");
    }
}
