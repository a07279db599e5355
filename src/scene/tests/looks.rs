//! What a mesh brings with it: its picture, and the files to watch.

use bevy::prelude::*;
use serde_json::json;

use super::Desk;
use super::gltf_file::{GltfFile, png};

#[test]
fn every_file_that_was_read_is_listed_once() {
    let (desk, file) = (Desk::new(), GltfFile::square().textured(|_| json!({ "uri": "b.png" })));
    desk.write("square.mtl", "newmtl Weave\nmap_Kd weave.png").write("b.gltf", file.gltf("b.bin"));
    desk.write("b.bin", &file.bytes).write("b.png", png(1, 1)).write("c.png", png(1, 1));
    let text =
        "cloth = [{ mesh = 'square.obj' }, { mesh = 'b.gltf' }, { texture = 'c.png' }]\ncollider.mesh = 'b.gltf'";
    let names = ["a.toml", "square.obj", "square.mtl", "weave.png", "b.gltf", "b.bin", "b.png", "c.png"];
    assert_eq!(desk.open("a.toml", text).unwrap().files, names.map(|name| desk.path(name)));
}

#[test]
fn the_scene_files_colour_and_texture_come_before_the_meshs() {
    let (desk, file) =
        (Desk::new(), GltfFile::square().textured(|file| json!({ "bufferView": file.view(&png(3, 3)) })));
    let look = |keys: &str| {
        let scene =
            desk.write("a.glb", file.glb()).open("a.toml", format!("[[cloth]]\nmesh = 'a.glb'\n{keys}")).unwrap();
        (
            scene.cloths[0].looks.materials[0].colour.map(|dye| dye.to_hex()),
            scene.cloths[0].looks.pictures().next().unwrap().bytes.to_vec(),
        )
    };
    assert_eq!(look(""), (Some("#FF8000".into()), png(3, 3)));
    assert_eq!(look("color = '#123456'"), (Some("#123456".into()), png(3, 3)));
    assert_eq!(look("texture = 'weave.png'"), (None, png(2, 2)));
}

#[test]
fn a_materials_tiling_moves_the_uvs() {
    let desk = Desk::new();
    let moved = |name: &str, contents: &[u8], uv: Vec2| {
        desk.open(name, contents).unwrap().cloths[0].looks.pictures().next().unwrap().uv_transform.transform_point2(uv)
    };
    // With V up, (0.5, 0.25) goes to (0.5 × 4 + 0.1, 0.25 × 2 + 0.2).
    desk.write("square.mtl", "newmtl Weave\nmap_Kd -o 0.1 0.2 0 -s 4 2 1 weave.png");
    assert!(moved("square.obj", super::SQUARE.as_bytes(), vec2(0.5, 0.75)).abs_diff_eq(vec2(2.1, 1.0 - 0.7), 1e-6));

    // Scaled, then turned anticlockwise as seen with V down, then moved.
    let mut file = GltfFile::square().textured(|_| json!({ "uri": "weave.png" }));
    let transform = json!({ "offset": [0, 1], "rotation": std::f32::consts::FRAC_PI_2, "scale": [0.5, 0.5] });
    file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"]["KHR_texture_transform"] =
        transform;
    assert!(moved("a.glb", &file.glb(), Vec2::X).abs_diff_eq(vec2(0.0, 0.5), 1e-6));
}
