//! glTF that is wrong, unsupported or too large.

use std::io::ErrorKind;
use std::net::TcpListener;

use serde_json::{Value, json};

use super::assert_says;
use super::gltf_file::{F32, GltfFile, data_uri};
use crate::folder::Folder;

fn refusal(name: &str, contents: impl AsRef<[u8]>) -> String {
    let said = Folder::new().write(name, contents).drape(&format!("info {name}"), 2).err;
    assert!(said.starts_with(&format!("error: {name}:")), "{said}");
    said
}

#[test]
fn each_wrong_value_is_named() {
    let faults: [(&str, Value, &str); 21] = [
        ("/asset/version", json!("1.0"), "glTF version 1.0"),
        ("/extensionsRequired", json!(["KHR_draco_mesh_compression"]), "Draco compression"),
        ("/extensionsRequired", json!(["EXT_meshopt_compression"]), "meshopt compression"),
        ("/extensionsRequired", json!(["VENDOR_secret"]), "needs the extension VENDOR_secret"),
        ("/scenes/0/nodes", json!([9]), "node 9 is used, but the file has 3"),
        ("/nodes/1/children", json!([1, 2]), "cycle"),
        ("/nodes/0", json!({ "children": [2] }), "node 2 is a child of both node 0 and node 1"),
        ("/nodes/0/mesh", json!(4), "node `Sheet`: mesh 4 is used, but the file has 1"),
        ("/nodes/0/skin", json!(1), "skin 1 is used"),
        ("/nodes/1/translation", json!([0, 1e30, 0]), "vertex 0 is not a finite position"),
        ("/skins/0/joints", json!([1]), "vertex 2 uses joint 1, but its skin has 1"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(99), "accessor 99 is used"),
        ("/meshes/0/primitives/0", json!({ "attributes": { "POSITION": 0 }, "mode": 0 }), "only points or lines"),
        ("/accessors/0/type", json!("VEC2"), "accessor 0: each element has 2 numbers, where 3 are needed"),
        ("/accessors/0/count", json!(5), "accessor 0: it ends at byte 60 of buffer view 0, which has 48"),
        ("/accessors/0/count", json!(3), "a face uses vertex 3, but its primitive has 3"),
        ("/accessors/0/count", json!(-1), "accessors: invalid value"),
        ("/accessors/0/componentType", json!(7), "not one of glTF's"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "buffer view 0 ends at byte"),
        ("/bufferViews/0", json!({ "buffer": 0, "byteLength": 48, "byteStride": 4 }), "their stride is 4"),
        ("/bufferViews/0/buffer", json!(1), "buffer 1 is used"),
    ];
    for (place, value, cause) in faults {
        let mut file = GltfFile::square().skinned();
        file.json["extensionsRequired"] = json!([]);
        *file.json.pointer_mut(place).unwrap() = value;
        assert_says(&refusal("a.glb", file.glb()), cause);
    }
}

#[test]
fn a_damaged_file_is_named_with_its_place() {
    let file = GltfFile::square();
    let (glb, text) = (file.glb(), file.gltf(&data_uri(&file.bytes)));
    assert_says(&refusal("a.glb", &glb[..glb.len() - 9]), "cut short");
    assert_says(&refusal("a.glb", [&glb[..8], &[3, 0, 0, 0], &glb[12..]].concat()), "header is damaged");
    assert_says(&refusal("a.glb", ""), "empty");
    assert_says(&refusal("a.glb", "<html>"), "this is not glTF");
    assert_says(&refusal("a.glb", "version https://git-lfs.github.com/spec/v1\nsize 9\n"), "Git LFS pointer");
    assert_says(&refusal("a.gltf", &text[..200]), "cut short");
    assert_says(&refusal("a.gltf", file.gltf("gone.bin")), "buffer 0: gone.bin: cannot be read");
    assert_says(&refusal("a.gltf", file.gltf("data:;base64,!!!!")), "not valid base64");
    assert_says(&refusal("a.gltf", file.gltf(".")), "a folder");

    let line = text.lines().position(|line| line.contains("\"mesh\": 0")).unwrap() + 1;
    assert_says(&refusal("a.gltf", text.replace("\"mesh\": 0", "\"mesh\": \"one\"")), &format!("a.gltf:{line}:"));
    assert_says(&refusal("a.gltf", text.replace("\"mesh\": 0", "\"mesh\" 0")), &format!("a.gltf:{line}:"));

    let mut compressed = GltfFile::square();
    compressed.json["extensionsUsed"] = json!(["KHR_draco_mesh_compression"]);
    compressed.json["accessors"][0]["bufferView"] = Value::Null;
    assert_says(&refusal("a.glb", compressed.glb()), "Draco");
}

#[test]
fn a_small_file_that_claims_too_much_is_refused_unread() {
    let claiming = |accessor: usize, count: u64| {
        let mut file = GltfFile::square();
        (file.json["accessors"][accessor]["count"], file.json["accessors"][accessor]["bufferView"]) =
            (count.into(), Value::Null);
        file
    };
    // With its buffer missing, any attempt to read would give another message.
    let refuse = |file: GltfFile, cause: &str| assert_says(&refusal("a.gltf", file.gltf("gone.bin")), cause);
    refuse(claiming(0, 1_100_001), "over the limit of 1100000 vertices");
    refuse(claiming(0, u64::MAX), "over the limit of 1100000 vertices");
    refuse(claiming(1, 4_000_000_000), "over the limit of 4400000 triangles");

    let mut crowd = claiming(0, 1000);
    (crowd.json["nodes"], crowd.json["scenes"]) = (vec![json!({ "mesh": 0 }); 2000].into(), Value::Null);
    refuse(crowd, "over the limit of 1100000 vertices");

    let mut morphing = claiming(0, 1_000_000);
    let target = morphing.add("accessors", json!({ "componentType": F32, "type": "VEC3", "count": 1_000_000 }));
    morphing.primitive()["targets"] = vec![json!({ "POSITION": target }); 100].into();
    morphing.json["meshes"][0]["weights"] = vec![0.5; 100].into();
    refuse(morphing, "morph targets");
}

#[test]
fn a_very_long_chain_of_nodes_is_walked() {
    let mut file = GltfFile::square();
    let links = (1..50_000).map(|child| json!({ "children": [child], "translation": [0, 0.0001, 0] }));
    file.json["nodes"] = links.chain([json!({ "mesh": 0 })]).collect();
    let (vertices, _) = super::read_back(Folder::new().write("a.glb", file.glb()), "a.glb", "");
    assert!((vertices[0][1] - 4.9999).abs() < 1e-5, "{vertices:?}");
}

#[test]
fn a_network_address_is_never_opened() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (host, folder) = (listener.local_addr().unwrap(), Folder::new());
    for start in ["http://", "HTTPS://", "ftp://", "file://", "//", "\\\\", "%2F%2F", "file:////"] {
        let uri = format!("{start}{host}/a.bin");
        assert_says(&refusal("a.gltf", GltfFile::square().gltf(&uri)), "is a network address");
        let file = GltfFile::square().textured(|_| json!({ "uri": uri }));
        assert_says(&folder.write("a.glb", file.glb()).drape("info a.glb", 0).err, "is a network address");
    }
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}
