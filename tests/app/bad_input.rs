//! Files as people really save them, and files that are wrong.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::folder::{Folder, SCENE, SQUARE};

#[test]
fn however_the_files_are_saved_the_result_is_the_same() {
    let folder = Folder::new();
    let bake = |scene: &[u8], mesh: &[u8]| {
        folder.write("scene.toml", scene).write("square.obj", mesh).drape("run scene.toml --out a.pc2", 0);
        folder.point_cache("a.pc2")
    };
    let clean = bake(SCENE.as_bytes(), SQUARE.as_bytes());
    let encodings: [fn(&str) -> Vec<u8>; 8] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{FEFF}{text}").into(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| [b"# cr\xE9\xE9\n", text.as_bytes()].concat(),
        |text| text.replace(' ', " \t").trim_end().into(),
    ];
    for (index, encode) in encodings.into_iter().enumerate() {
        assert_eq!(bake(&encode(SCENE), &encode(SQUARE)), clean, "encoding {index}");
    }
    let meshes = [
        ("f 1 2 3 4", "f -4 -3 -2 -1 # the sheet"),
        ("f 1 2 ", "f 1 2 \\\n"),
        ("f 1 2 3 4", "mtllib gone.mtl\ng a\nusemtl gone\nvn 0 1 0\nf 1//1 2//1 3//1 4//1\nl 1 2"),
        ("f 1 2 3 4", "f 1/1 2/2 3/3 4/4"),
        ("v 0.5 0 0\n", "v +5.0E-01 0. -0 1 0.5 0.5\n"),
    ];
    for (from, to) in meshes {
        assert_eq!(bake(SCENE.as_bytes(), SQUARE.replace(from, to).as_bytes()), clean, "{to}");
    }
    for (from, to) in [
        ("\"cotton\"", "' Cotton '"),
        ("\"square.obj\"", "'.\\square.obj'"),
        ("[[cloth]]", "[cloth]"),
        ("[0, 1]", "[0.0, 1, 1]"),
    ] {
        assert_eq!(bake(SCENE.replace(from, to).as_bytes(), SQUARE.as_bytes()), clean, "{to}");
    }
}

#[test]
fn each_fault_is_named_with_its_place() {
    let folder = Folder::new();
    let refuse = |arguments: &str, expected: &str| {
        let said = folder.write("a.csv", "earlier work").drape(&format!("run {arguments} --out a.csv"), 2);
        assert!(said.err.contains(expected), "wanted `{expected}` in: {}", said.err);
        assert_eq!(folder.text("a.csv"), "earlier work");
    };
    refuse("curtian", "did you mean `curtain`?");
    refuse("swing --set solver.rat=3", "--set solver.rat=3: solver.rat: unknown key; did you mean `rate`?");
    refuse("swing --set cloth.fabric=silk", "`cloth.0`");
    refuse("swing --integrator vertlet", "did you mean `verlet`?");
    refuse("swing --seconds -1", "--seconds -1: seconds: -1 is out of range");
    refuse("swing --set cloth.0.grid.particles=[1000000,1000000]", "over the limit");
    refuse("swing --seconds 86400 --out big.pc2", "over the limit of 50 GB");
    refuse("square.obj --out ./square.obj", "the scene reads this file");
    refuse("scene.toml --out square.obj", "the scene reads this file");
    refuse("swing --set cloth.1.fabric=silk", "`cloth` is a list of 1");
    refuse("swing --set cloth.0.a\u{1B}b.0.c=1 --set cloth.0.a\u{1B}b.c=1", "`a?b` is a list of 1");
    refuse("scene", "did you mean `scene.toml`?");
    refuse("swing --set solver.0.rate=30", "--set solver.0.rate=30: solver.0");
    refuse("swing b.glb", "--out b.glb");
    refuse("swing --set fabric=silk", "`cloth.0.`");
    assert!(folder.drape("bake square.obj", 2).err.contains("drape run SCENE"));
    assert!(folder.drape("swing -o a.csv", 2).err.contains("drape run swing -o a.csv"));
    refuse("spring --out b.obj", ".csv, .svg");
    let scenes = [
        ("fabric", "fabrik", "scene.toml:4:10: cloth.0.fabrik: unknown key; did you mean `fabric`?"),
        ("cotton", "denin", "did you mean `denim`?"),
        ("\"cotton\"", "{ density = -1 }", "scene.toml:4:22: cloth.0.fabric.density: -1 is out of range"),
        ("\"cotton\"", "{ stretch = nan }", "cloth.0.fabric.stretch: expected a finite number"),
        ("fabric", "gravity = [0, 0, 0]\nfabric", "it belongs at the top"),
        ("[0, 1]", "(0, 1)", "square brackets"),
        ("seconds", "{\\rtf1\\ansi seconds", "plain text"),
        ("0.2", "0,2", "not a comma"),
        ("fabric", "position = [0, 0,05, 0]\nfabric", "not a comma"),
        ("fabric", "position = [0,5, 1.0, 0]\nfabric", "not a comma"),
        ("0.2", "\"long\"", "scene.toml:1:11: seconds: expected a number, found the text \"long\""),
        ("[0, 1]", "[0, 99]", "index 99 is out of range: there are 4 vertices"),
        ("square", "gone", "gone.obj: cannot be read"),
        ("seconds", "version = 7\nlater_key", "version 1, not 7"),
        ("[[cloth]]", "[spring]\n[[cloth]]", "cannot share a scene"),
    ];
    for (from, to, expected) in scenes {
        folder.write("scene.toml", SCENE.replace(from, to));
        refuse("scene.toml", expected);
    }
    let meshes = [
        ("3 4", "3 9", "square.obj:5: a face uses vertex 9, but the file has 4"),
        ("f 1 2 3 4", "", "no faces"),
        ("v 0.5 0 0\n", "v 0,5 0 0\n", "square.obj:2: `0,5` has a comma"),
        ("v 0.5 0 0\n", "v nan 0 0\n", "square.obj:2: `nan` is not a finite number"),
        ("0.5", "0", "no face with any area"),
    ];
    for (from, to, expected) in meshes {
        folder.write("scene.toml", SCENE).write("square.obj", SQUARE.replace(from, to));
        refuse("scene.toml", expected);
    }
}

#[test]
fn set_reaches_into_a_lone_table_and_replaces_a_source_or_a_selector() {
    let folder = Folder::new();
    folder.drape("run scene.toml --set cloth.0.fabric=silk --out clean.pc2", 0);
    folder.write("other.toml", "seconds = 0.2\n[cloth]\ngrid = {}\npins = { top = 0.5 }\n");
    let sets = "--set cloth.0.fabric=silk --set cloth.0.mesh=square.obj --set cloth.0.pins.0.vertices=[0,1]";
    folder.drape(&format!("run other.toml {sets} --out a.pc2"), 0);
    assert_eq!(folder.point_cache("a.pc2"), folder.point_cache("clean.pc2"));
}

#[test]
fn only_a_material_that_cannot_be_read_is_mentioned() {
    let folder = Folder::new();
    let two = format!("mtllib a.mtl\nusemtl body\n{SQUARE}usemtl trim\nv 1 0 0\nf 2 5 3\n");
    assert_eq!(folder.write("square.obj", two).drape("info scene.toml", 0).err, "");
    assert_eq!(folder.write("a.mtl", "newmtl body\nKd 1 0 0").drape("info scene.toml", 0).err, "");
    assert!(folder.write("a.mtl", "newmtl body\nKd 0,8 0 0").drape("info scene.toml", 0).out.contains("not a comma"));
}

#[test]
fn a_cloth_that_starts_under_a_plane_gets_a_warning() {
    let folder = Folder::new();
    let said = |plane: &str| folder.drape(&format!("info scene.toml --set collider.0={{plane={{}},{plane}}}"), 0).err;
    assert!(said("position=[0,0.2,0]").contains("starts 0.2 m inside the plane collider.0"));
    // The square reaches 0.5 m along X, into a wall that faces -X.
    assert!(said("position=[0.2,0,0],rotation=[0,0,90]").contains("starts 0.3 m inside"));
    assert_eq!([said("position=[0,0,0]"), said("position=[0,0.2,0],rotation=[180,0,0]")], ["", ""]);
}

#[test]
fn a_pin_that_holds_nothing_or_everything_gets_a_warning() {
    let folder = Folder::new();
    assert!(folder.drape("run scene.toml --set cloth.0.pins.0.vertices=[]", 0).err.contains("selects no vertex"));
    assert!(folder.drape("run scene.toml --set cloth.0.pins=[{top=0.1}]", 0).err.contains("selects every vertex"));
}

#[test]
fn pieces_that_will_fall_and_a_collider_that_includes_the_cloth_get_a_warning() {
    let folder = Folder::new();
    folder.write("square.obj", format!("o Sheet\n{SQUARE}o Button\nv 0 1 0\nv 1 1 0\nv 0 1 1\nf 5 6 7\n"));
    let warnings = |sets: &str| folder.drape(&format!("info scene.toml {sets}"), 0).err;
    assert!(warnings("").contains("no pin holds 1 separate piece"));
    assert_eq!(warnings("--set cloth.0.pins=[]") + &warnings("--set cloth.0.pins.0.vertices=[0,6]"), "");
    let worn = "--set cloth.0.node=Sheet --set collider.0.mesh=square.obj";
    assert!(warnings(worn).contains("a cloth's own mesh"));
    assert_eq!(warnings(&format!("{worn} --set collider.0.node=Button")), "");
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_mutation_of_a_file_panics(
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(&["0", "-1", "1e-30", "1e30", "9999", "nan", "\"\"", "[]", "é/", "\\"][..])), 1..3),
        is_mesh: bool,
    ) {
        let (folder, scene) = (Folder::new(), include_str!("version-1.toml"));
        // Each edit replaces one number.
        let square = format!("o Sheet\n{SQUARE}");
        let mut text = if is_mesh { &square } else { scene }.to_owned();
        for (place, replacement) in edits {
            let digits: Vec<usize> = text.match_indices(|c: char| c.is_ascii_digit()).map(|(at, _)| at).collect();
            let at = *place.get(&digits);
            let is_outside = |c: char| !c.is_ascii_digit() && c != '.';
            let start = text[..at].trim_end_matches(|c| !is_outside(c)).len();
            text.replace_range(start..text[at..].find(is_outside).map_or(text.len(), |length| at + length), replacement);
        }
        folder.write("scene.toml", scene).write("square.obj", &square).write(if is_mesh { "square.obj" } else { "scene.toml" }, &text);
        prop_assert!([0, 2, 3].contains(&folder.try_drape("run scene.toml --seconds 0.02 --out a.svg").0));
    }
}
