//! glTF in each of the forms that the format allows, against positions worked out by hand.

use serde_json::json;

use super::gltf_file::{CORNERS, F32, GltfFile, I16, data_uri, png};
use super::{Point, assert_near, assert_says, read_back};
use crate::folder::Folder;

fn read(file: &GltfFile, keys: &str) -> (Vec<Point>, Vec<Vec<usize>>) {
    read_back(Folder::new().write("a.glb", file.glb()), "a.glb", keys)
}

fn moved([dx, dy, dz]: Point) -> [Point; 4] {
    CORNERS.map(|[x, y, z]| [x + dx, y + dy, z + dz])
}

#[test]
fn however_it_is_packed_it_is_the_same_square() {
    let (folder, file) = (Folder::new(), GltfFile::square());
    let embedded = file.gltf(&data_uri(&file.bytes));
    folder.write("drapé one.bin", &file.bytes).write("50%25.bin", &file.bytes);
    let address = format!("file://{}", folder.path("drapé one.bin").display());
    let forms: [(&str, Vec<u8>); 13] = [
        ("a.glb", file.glb()),
        ("A.GLB", [file.glb(), vec![0; 7]].concat()),
        ("misnamed.gltf", file.glb()),
        ("misnamed.glb", embedded.clone().into()),
        ("a.gltf", format!("\u{FEFF}{}", embedded.replace('\n', "\r\n")).into()),
        ("a.gltf", embedded.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("a.gltf", file.gltf("drap%C3%A9%20one.bin").into()),
        ("a.gltf", file.gltf("drapé one.bin").into()),
        ("a.gltf", file.gltf(".\\DRAPÉ ONE.BIN").into()),
        ("a.gltf", file.gltf("C:\\Users\\artist\\drapé one.bin").into()),
        ("a.gltf", file.gltf(&address).into()),
        ("a.gltf", file.gltf("50%25.bin").into()),
        ("a.gltf", file.gltf(data_uri(&[&file.bytes[..], &[0]].concat()).trim_end_matches('=')).into()),
    ];
    for (index, (name, contents)) in forms.into_iter().enumerate() {
        let got = read_back(folder.write(name, contents), name, "");
        assert_eq!(got, (CORNERS.into(), vec![vec![0, 1, 2], vec![0, 2, 3]]), "form {index}");
    }
}

#[test]
fn what_makes_no_shape_may_be_absent_or_wrong() {
    let changes = [
        ("scenes", json!([{ "nodes": [0] }, { "name": "empty" }])),
        ("scenes", json!(null)),
        ("animations", json!([{ "channels": [{ "target": { "path": "pointer" } }] }])),
        ("materials", json!("none")),
        ("extensionsUsed", json!(["VENDOR_anything", "KHR_draco_mesh_compression"])),
        ("extensionsRequired", json!(["KHR_materials_unlit", "KHR_mesh_quantization", "KHR_texture_basisu"])),
        (
            "extensionsRequired",
            json!(["KHR_node_visibility", "KHR_interactivity", "ADOBE_materials_thin_transparency"]),
        ),
        ("extensionsRequired", json!(["KHR_physics_rigid_bodies", "MSFT_lod", "VRMC_springBone"])),
    ];
    for (key, value) in changes {
        let mut file = GltfFile::square();
        file.json[key] = value;
        assert_eq!(read(&file, "").0, CORNERS, "{key}");
    }
    let mut library = GltfFile::square();
    (library.json["nodes"], library.json["scenes"]) = (json!([]), json!([]));
    assert_eq!(read(&library, "node = 'Plane.001'").0, CORNERS);
}

#[test]
fn strips_fans_and_lists_without_indices_keep_their_winding() {
    for (mode, indices, faces) in [(5, [1, 2, 0, 3], [[1, 2, 0], [2, 3, 0]]), (6, [0, 1, 2, 3], [[0, 1, 2], [0, 2, 3]])]
    {
        let mut file = GltfFile::square();
        (file.primitive()["indices"], file.primitive()["mode"]) = (file.indices(&indices).into(), mode.into());
        assert_eq!(read(&file, "").1, faces);
    }
    let (mut file, soup) = (GltfFile::square(), [0, 1, 2, 0, 2, 3].map(|corner| CORNERS[corner]));
    *file.primitive() = json!({ "attributes": { "POSITION": file.floats(&soup) } });
    assert_eq!(read(&file, ""), (soup.into(), vec![vec![0, 1, 2], vec![3, 4, 5]]));
}

#[test]
fn interleaved_quantised_and_sparse_accessors_are_read() {
    let mut file = GltfFile::square();
    let mixed = CORNERS.map(|[x, y, z]| [9.0, 9.0, x, y, z]);
    let view = file.view(bytemuck::cast_slice(mixed.as_flattened()));
    file.json["bufferViews"][view]["byteStride"] = 20.into();
    file.json["accessors"][0] =
        json!({ "bufferView": view, "byteOffset": 8, "componentType": F32, "type": "VEC3", "count": 4 });
    assert_eq!(read(&file, "").0, CORNERS);

    let patch = file.sparse(2, [1.0, 2.0, 3.0]);
    file.json["accessors"][0]["sparse"] = file.json["accessors"][patch]["sparse"].clone();
    assert_eq!(read(&file, "").0, [CORNERS[0], CORNERS[1], [1.0, 2.0, 3.0], CORNERS[3]]);

    let shorts: [i16; 12] = [0, 0, 0, 32767, 0, 0, 32767, 0, -32768, 0, 0, -32767];
    let quantised = file.accessor(bytemuck::cast_slice(&shorts), I16, "VEC3", 4);
    file.primitive()["attributes"]["POSITION"] = quantised.into();
    assert_eq!(read(&file, "").0[2], [32767.0, 0.0, -32768.0]);
    file.json["accessors"][quantised]["normalized"] = true.into();
    assert_eq!(read(&file, "").0, [[0.0; 3], [1.0, 0.0, 0.0], [1.0, 0.0, -1.0], [0.0, 0.0, -1.0]]);
}

#[test]
fn nodes_place_their_meshes_and_a_mirror_keeps_the_front() {
    let mut file = GltfFile::square();
    // A quarter turn about X takes (x, y, z) to (x, -z, y).
    let half = std::f32::consts::FRAC_1_SQRT_2;
    file.json["nodes"] = json!([
        { "children": [1], "matrix": [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 10, 0, 0, 1] },
        { "mesh": 0, "translation": [0, 1, 0], "rotation": [half, 0, 0, half], "scale": [1, 1, 3] },
    ]);
    let placed = CORNERS.map(|[x, _, z]| [10.0 + 2.0 * x, 2.0 - 6.0 * z, 0.0]);
    assert_near(&read(&file, "").0, &placed);
    assert_near(&read(&file, "up = 'Z'\nscale = 0.5").0, &placed.map(|[x, y, z]| [x / 2.0, z / 2.0, -y / 2.0]));
    assert_near(&read(&file, "up = 'x'").0, &placed.map(|[x, y, z]| [-y, x, z]));

    file.json["nodes"] = json!([{ "children": [1], "scale": [-1, 1, 1] }, { "mesh": 0 }]);
    assert_eq!(read(&file, ""), (CORNERS.map(|[x, y, z]| [-x, y, z]).into(), vec![vec![0, 2, 1], vec![0, 3, 2]]));
}

#[test]
fn primitives_follow_one_another_and_lines_keep_their_vertices() {
    let mut file = GltfFile::square();
    let (line, second) = (file.floats(&[[5.0; 3], [6.0; 3]]), file.floats(&moved([0.5, 0.0, 0.0])));
    file.json["meshes"][0]["primitives"] = json!([
        { "attributes": { "POSITION": 0 }, "indices": 1 },
        { "attributes": { "POSITION": line }, "mode": 1 },
        { "attributes": {} },
        { "attributes": { "POSITION": second }, "indices": 1 },
    ]);
    let (vertices, faces) = read(&file, "");
    assert_eq!(vertices, [&CORNERS[..], &[[5.0; 3], [6.0; 3]], &moved([0.5, 0.0, 0.0])].concat());
    assert_eq!(faces, [[0, 1, 2], [0, 2, 3], [6, 7, 8], [6, 8, 9]]);
}

#[test]
fn default_morph_weights_and_the_skin_pose_the_mesh() {
    let mut file = GltfFile::square().skinned();
    // The format says that a skinned mesh takes no notice of its own node's transform.
    file.json["nodes"][0]["translation"] = json!([100, 0, 0]);
    let mut posed = [[0.0, 1.0, 0.0], [0.5, 1.0, 0.0], [0.5, 3.0, 0.5], [0.0, 0.8 * 1.0 + 0.2 * 3.0, 0.5]];
    assert_near(&read(&file, "").0, &posed);

    let targets = [file.sparse(1, [1.0, 0.0, 0.0]), file.sparse(0, [0.0, 0.0, -1.0])];
    file.primitive()["targets"] = targets.map(|target| json!({ "POSITION": target })).into();
    assert_near(&read(&file, "").0, &posed);
    (file.json["meshes"][0]["weights"], posed[1][0]) = (json!([0.25, 0]), 0.75);
    assert_near(&read(&file, "").0, &posed);
    (file.json["nodes"][0]["weights"], posed[1][0], posed[0][2]) = (json!([0, 0.5]), 0.5, -0.5);
    assert_near(&read(&file, "").0, &posed);
}

/// Squares at heights 1 (Body), 2 (its child Red Cape), 3 (unnamed), and 4 (Spare, in no scene).
fn knight() -> GltfFile {
    let mut file = GltfFile::square();
    file.json["meshes"][0]["name"] = json!(null);
    file.json["nodes"] = json!([
        { "name": "Knight", "children": [1] },
        { "name": "Body", "mesh": 0, "translation": [0, 1, 0], "children": [2] },
        { "name": "Red Cape", "mesh": 0, "translation": [0, 1, 0] },
        { "mesh": 0, "translation": [0, 3, 0] },
        { "name": "Spare", "mesh": 0, "translation": [0, 4, 0] },
        { "name": "Lamp" },
    ]);
    file.json["scenes"][0]["nodes"] = json!([0, 3, 5]);
    file
}

#[test]
fn node_chooses_a_mesh_or_a_group_where_it_stands() {
    let choices: [(&str, &[f32]); 7] = [
        ("", &[1.0, 2.0, 3.0]),
        ("node = 'Body'", &[1.0]),
        ("node = 'Red Cape'", &[2.0]),
        ("node = ' red cape '", &[2.0]),
        ("node = 'Knight'", &[1.0, 2.0]),
        ("node = 'node_3'", &[3.0]),
        ("node = 'Spare'", &[4.0]),
    ];
    for (keys, heights) in choices {
        let wanted: Vec<Point> = heights.iter().flat_map(|&height| moved([0.0, height, 0.0])).collect();
        assert_eq!(read(&knight(), keys).0, wanted, "{keys}");
    }
    let folder = Folder::new();
    let refusal = |node: &str| {
        folder.write("a.glb", knight().glb()).drape(&format!("info a.glb --set cloth.0.node={node}"), 2).err
    };
    assert_says(&refusal("Cape"), "did you mean `Red Cape`? The file has: Body, Red Cape, node_3, Spare");
    assert_says(&refusal("Bodi"), "did you mean `Body`?");
    assert_says(&refusal("12"), "no node named `12`. The file has: Body");
    assert_says(&refusal("Lamp"), "node `Lamp` holds no mesh");
    assert_says(&folder.drape("info swing --set cloth.0.node=Body", 2).err, "only to a `mesh`");
}

#[test]
fn a_hidden_node_and_all_under_it_are_left_out_unless_they_are_named() {
    let hiding = |nodes: &[usize]| {
        let mut file = knight();
        file.json["extensionsRequired"] = json!(["KHR_node_visibility"]);
        for node in 0..6 {
            let visibility = json!({ "visible": !nodes.contains(&node) });
            file.json["nodes"][node]["extensions"] = json!({ "KHR_node_visibility": visibility });
        }
        file
    };
    let choices: [(usize, &str, &[f32]); 5] = [
        (2, "", &[1.0, 3.0]),
        (1, "", &[3.0]),
        (0, "", &[3.0]),
        (2, "node = 'Knight'", &[1.0]),
        (1, "node = 'Red Cape'", &[2.0]),
    ];
    for (hidden, keys, heights) in choices {
        let wanted: Vec<Point> = heights.iter().flat_map(|&height| moved([0.0, height, 0.0])).collect();
        assert_eq!(read(&hiding(&[hidden]), keys).0, wanted, "{hidden} {keys}");
    }
    // Node 4 is visible, but is not in the scene.
    let said = Folder::new().write("a.glb", hiding(&[0, 3]).glb()).drape("info a.glb", 2);
    assert_says(&said.err, "a.glb: every mesh is hidden; choose one with `node`");
}

#[test]
fn a_bare_mesh_is_hung_as_its_node_scale_and_up_leave_it() {
    let folder = Folder::new();
    folder.write("a.glb", knight().glb());
    folder.drape(
        "run a.glb --set cloth.0.node=Spare --set cloth.0.scale=2 --set cloth.0.up=z --seconds 0.5 --out a.pc2",
        0,
    );
    let frames = folder.point_cache("a.pc2");
    let (start, end) = (&frames[0], &frames[30]);
    assert!(start.len() == 4 && start.iter().all(|corner| (corner[1] - start[0][1]).abs() < 1e-5), "{start:?}");
    assert!((start[1][0] - start[0][0] - 1.0).abs() < 1e-5, "{start:?}");
    let drops = [0, 1, 2, 3].map(|corner| start[corner][1] - end[corner][1]);
    let count = |test: fn(&&f32) -> bool| drops.iter().filter(test).count();
    assert_eq!((count(|drop| drop.abs() < 1e-5), count(|drop| **drop > 0.6)), (2, 2), "{drops:?}");
}

#[test]
fn cloth_rests_on_a_node_as_a_collider() {
    let folder = Folder::new();
    let scene = "[[cloth]]\ngrid = { size = [0.2, 0.2], particles = [4, 4] }\nposition = [0.25, 2.1, 0.25]\n\
                 [[collider]]\nmesh = 'a.glb'\nnode = 'Body'\n";
    folder.write("a.glb", knight().glb()).write("scene.toml", scene).drape("run scene.toml --seconds 2 --out a.pc2", 0);
    let last = folder.point_cache("a.pc2").pop().unwrap();
    assert!(last.iter().all(|vertex| (1.0..1.01).contains(&vertex[1])), "{last:?}");
}

#[test]
fn the_base_colour_and_its_picture_come_with_the_mesh() {
    let folder = Folder::new();
    folder.write("my weave.png", png(3, 2));
    let embedded = GltfFile::square().textured(|file| json!({ "bufferView": file.view(&png(3, 2)) }));
    let at = |uri: &str| GltfFile::square().textured(|_| json!({ "uri": uri }));
    for file in [embedded, at(&data_uri(&png(3, 2))), at("my%20weave.png")] {
        let said = folder.write("a.glb", file.glb()).drape("info a.glb", 0);
        // 0.2158605 is the sRGB curve at 128/255.
        assert_says(&said.out, "#ff8000");
        assert_says(&said.out, "3 × 2 png");
        assert_eq!(said.err, "");
    }
    read_back(&folder, "a.glb", "");
    assert_eq!(folder.statements("read-back.obj", "vt"), [["0", "1"], ["1", "1"], ["1", "0.25"], ["0", "0.25"]]);

    for (file, cause) in [(at("gone.png"), "gone.png: cannot be read"), (at("square.obj"), "not a PNG or a JPEG")] {
        let said = folder.write("a.glb", file.glb()).drape("info a.glb", 0);
        assert_says(&said.err, cause);
        assert_says(&said.out, "#ff8000");
    }
}
