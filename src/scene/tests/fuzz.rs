//! Each reader takes a damaged file and either refuses it in one printable line or gives a sound scene.
//!
//! `DRAPE_FUZZ_CASES` raises the number of cases for each reader. A failure names its seed, and keeps its files.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::json;

use super::gltf_file::{GltfFile, data_uri, png};
use super::mutation::Mutator;
use super::saving::{assert_same, reopened};
use super::{Desk, SQUARE, VERSION_1, seeded};
use crate::scene::{BUILT_IN, InputError, Scene, load};

const OBJ: &str = "# créé\nmtllib square.mtl other.mtl\no Coat\nv 0 0 0\nv 2 0 0 1 0.5 0.5\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\n\
                   v 0 1 0\nvt 0 0\nvt 1 0.5\nvn 0 0 1\ng left sleeve\nusemtl Weave\ns 1\nf 1/1 2/2 3/1 4/2 5/1 6/2 7/1\n\
                   o Back\nv 0 0 1\nv 2 0 1\nf 1//1 -2//1 \\\n -1//1 2//1\nusemtl Trim\nf 1/1/1 7/2/1 8/1/1\nl 1 2\n\
                   f 1 2 3 4 5 6 7 8 9 3 1\n";
const MTL: &str =
    "newmtl Trim\nKd 0.1 0.2 0.3\nnewmtl Weave\nKa 1 1 1\nKd 0.5\nmap_Kd -o 0.1 0.2 -s 4 4 1 -clamp on .\\weave.png\n";

fn fuzz(reader: &str, case: impl Fn(&Desk, &mut Mutator) -> Result<Scene, InputError>) {
    let cases = std::env::var("DRAPE_FUZZ_CASES").map_or(1000, |cases| cases.parse().unwrap());
    let (mut desk, mut opened) = (Desk::new(), 0);
    for seed in 0..cases {
        let outcome = catch_unwind(AssertUnwindSafe(|| match case(&desk, &mut Mutator(seeded(seed))) {
            Ok(scene) => {
                assert_sound(&scene);
                assert_same(&scene, &reopened(&scene, &desk), 0.0);
                opened += 1;
            }
            Err(error) => assert!(!error.to_string().contains(char::is_control), "{error:?}"),
        }));
        if outcome.is_err() {
            desk.0.disable_cleanup(true);
            panic!("{reader}: seed {seed} failed; its files are in {}", desk.0.path().display());
        }
    }
    println!("{reader}: {opened} of {cases} cases opened");
    assert!(opened > cases / 20, "too few cases get past the parser to test what follows it");
}

fn assert_sound(scene: &Scene) {
    assert!(!scene.warnings.concat().contains(char::is_control), "{:?}", scene.warnings);
    for cloth in &scene.cloths {
        let (mesh, area) = (&cloth.mesh, cloth.model.area());
        assert!(area.is_finite() && area > 0.0 && cloth.bounds.0.is_finite() && cloth.bounds.1.is_finite());
        assert!(mesh.shape.uvs.as_flattened().iter().all(|part| part.is_finite()));
        assert_eq!(mesh.shape.uv_faces.len(), mesh.shape.faces.len());
        for (face, uvs) in
            mesh.shape.faces.iter().zip(&mesh.shape.uv_faces).filter_map(|(face, uvs)| Some((face, (*uvs)?)))
        {
            assert_eq!(face.corners().len(), uvs.corners().len());
            assert!(uvs.corners().iter().all(|&uv| (uv as usize) < mesh.shape.uvs.len()));
        }
        assert!(cloth.pinned.iter().flatten().all(|&vertex| (vertex as usize) < mesh.shape.vertices().len()));
    }
}

/// As a bare mesh, or with one of `nodes` as both cloth and collider.
fn open_mesh(
    desk: &Desk,
    mutator: &mut Mutator,
    name: &str,
    contents: &[u8],
    nodes: &[&str],
) -> Result<Scene, InputError> {
    if mutator.below(2) == 0 {
        return desk.open(name, contents);
    }
    let body = format!("{{ mesh = '{name}', node = '{}', up = 'z' }}", mutator.pick(nodes));
    desk.write(name, contents).open("a.toml", format!("cloth = {body}\ncollider = {body}"))
}

#[test]
fn scene_files() {
    // On small grids, since building a cloth takes far longer than reading it.
    let small = |line: &str| {
        if line.starts_with("grid") {
            "grid = { size = [1, 1], particles = [9, 9] }\n".into()
        } else if line.starts_with("cell") {
            "cell = 0.1\n".into()
        } else {
            format!("{line}\n")
        }
    };
    let built_in =
        BUILT_IN.iter().map(|scene| scene.text.lines().filter(|line| !line.starts_with('#')).map(small).collect());
    let originals: Vec<String> =
        built_in.chain(vec![VERSION_1.replace("\"square.obj\"", "\".\\square.obj\""); 9]).collect();
    fuzz("scene", |desk, mutator| {
        let original = mutator.pick(&originals);
        desk.open("a.toml", mutator.text(original.as_bytes()))
    });
}

#[test]
fn assignments() {
    let originals = [
        "cloth.0.fabric.stretch=100",
        "cloth.0.pins.0={ top = 0.5 }",
        "collider.1.sphere.radius=.5",
        "cloth.0.node=Sheet",
        "cloth.0.regions={ material = 'Weave', fabric = { weft = 0.5 }, shrink = [0.2, 0], grain = 30 }",
        "cloth.0.grain=45",
        "cloth.0.proxy={ mesh = 'square.obj', node = 'Sheet' }",
        "cloth.0.max_distance.distance=0.25",
        "cloth.0.backstop={ distance = 0.01, radius = 0.5 }",
        "cloth.0.rotation=[10, 20, 30]",
        "cloth.0.scale=2",
        "variant.0.rate=30",
    ];
    fuzz("--set", |desk, mutator| {
        let original = mutator.pick(&originals);
        let assignment = String::from_utf8_lossy(&mutator.text(original.as_bytes())).into_owned();
        let source = desk.write("a.toml", VERSION_1).path(["a.toml", "square.obj"][mutator.below(2)]);
        load(&source, &[(assignment, "--set".into())])
    });
}

#[test]
fn obj_files() {
    fuzz("OBJ", |desk, mutator| {
        let contents = mutator.text(OBJ.as_bytes());
        open_mesh(desk, mutator, "a.obj", &contents, &["Coat", "sleeve", "back"])
    });
}

#[test]
fn mtl_files_and_pictures() {
    fuzz("MTL", |desk, mutator| {
        // After the signature, a JPEG's frame header for 2 × 2 grey pixels, and the header of its scan.
        let jpeg =
            b"\xFF\xD8\xFF\xC0\0\x0B\x08\0\x02\0\x02\x01\x01\x11\0\xFF\xDA\0\x08\x01\x01\0\0\x3F\0\xFF\xD9".to_vec();
        let mut picture = mutator.pick(&[png(2, 2), jpeg]).clone();
        if mutator.below(2) == 0 {
            mutator.binary(&mut picture);
        }
        desk.write("square.mtl", mutator.text(MTL.as_bytes())).write("weave.png", picture);
        Ok(desk.open("square.obj", SQUARE).expect("a material is never fatal"))
    });
}

#[test]
fn patterns() {
    let shirt = serde_json::from_str(include_str!("../../../assets/shirt.json")).unwrap();
    let originals = [shirt, super::patterns::squares()];
    fuzz("pattern", |desk, mutator| {
        let mut pattern = mutator.pick(&originals).clone();
        let contents = if mutator.below(4) == 0 {
            mutator.text(format!("{pattern:#}").as_bytes())
        } else {
            (0..=mutator.below(2)).for_each(|_| mutator.json(&mut pattern));
            pattern.to_string().into()
        };
        desk.write("a.json", contents).open("a.toml", "cloth = { pattern = 'a.json', cell = 0.08 }")
    });
}

#[test]
fn gltf_files() {
    let mut original = GltfFile::square().skinned().textured(|file| json!({ "bufferView": file.view(&png(2, 2)) }));
    original.primitive()["targets"] = json!([{ "POSITION": original.sparse(1, [0.0, 1.0, 0.0]) }]);
    (original.json["meshes"][0]["weights"], original.json["bufferViews"][0]["byteStride"]) = (json!([0.5]), json!(12));
    let strip = original.add("meshes", json!({ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 5 }] }));
    let cape = json!({ "name": "Cape", "mesh": strip, "rotation": [0, 1, 0, 1], "scale": [1, -1, 2] });
    original.json["nodes"][2]["children"] = json!([original.add("nodes", cape)]);
    fuzz("glTF", |desk, mutator| {
        let mut file = original.clone();
        let contents = match mutator.below(8) {
            0 => mutator.text(file.gltf(&data_uri(&file.bytes)).as_bytes()),
            1 => {
                let mut glb = file.glb();
                let end = *mutator.pick(&[20, glb.len()]);
                mutator.binary(&mut glb[..end]);
                glb
            }
            2 => {
                mutator.binary(&mut file.bytes);
                file.glb()
            }
            _ => {
                (0..=mutator.below(3)).for_each(|_| mutator.json(&mut file.json));
                file.glb()
            }
        };
        open_mesh(desk, mutator, "a.glb", &contents, &["Sheet", "cape", "hip", "Plane.001"])
    });
}
