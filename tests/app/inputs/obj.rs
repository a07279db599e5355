//! OBJ and MTL as modellers and scanners write them.

use std::fmt::Write;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::gltf_file::{CORNERS, png};
use super::{Point, assert_says, read_back};
use crate::folder::{Folder, SQUARE};

const MAPPED: &str = "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4";

#[test]
fn each_exporters_habits_give_the_same_square() {
    let folder = Folder::new();
    let forms = [
        SQUARE.to_uppercase(),
        SQUARE.replace(" 0\n", " 0 0.2 0.4 0.6\n").replace(" 0.5\n", " 0.5 255 128 0 255\n"),
        SQUARE.replace(" 0\n", " 0 1.0\n"),
        SQUARE.replace('\n', " \r\r\n\n  "),
        SQUARE.replace('\n', "#note\n"),
        SQUARE.replace(' ', "\u{A0}"),
        SQUARE.replace("v 0.5 0 0.5", "\u{FEFF}v 0.5 0 0.5"),
        SQUARE.replace("v 0.5 0 0.5", "# from C:\\work\\\nv .5 0 \\ \r\n 5e-1"),
        SQUARE.replace("f 1 2 3 4", "vt -nan(ind) 1.#QNAN0\nvn 1.#IND 0 0\nvp 0.5\ns 1\nf 1/1/ 2/1/ 3/1/ 4/1/"),
        SQUARE.replace("f 1 2 3 4", "g\nusemtl\nmtllib\nfo 1/0/0 2/0/0 3/0/0 4/0/0"),
        format!("f 1 2 3 4\n{}", SQUARE.replace("f 1 2 3 4", "")),
        format!("{SQUARE}\u{1A}"),
        format!("{SQUARE}\0\0"),
    ];
    for form in forms {
        let got = read_back(folder.write("a.Obj", &form), "a.Obj", "");
        assert_eq!(got, (CORNERS.into(), vec![vec![0, 1, 2, 3]]), "{form:?}");
    }
}

#[test]
fn each_fault_has_its_line() {
    let corners = (0..10_001).map(|corner| format!(" {}", corner % 4 + 1)).collect::<String>();
    let faults = [
        ("v 0.5 0 0\n", "v0.5 0 0\n", "a.obj:2: `v0.5` needs a space"),
        ("v 0.5 0 0\n", "v 0.5, 0, 0\n", "a.obj:2: `0.5,` has a comma"),
        ("v 0.5 0 0\n", "v 0.5 0 1.#QNAN\n", "a.obj:2: `1.#QNAN` is not a number"),
        ("v 0.5 0 0\n", "v 0.5 0\n", "a.obj:2: a vertex needs three numbers"),
        ("\nv 0 0 0.5", "\r\r\rvt 0,5 1", "a.obj:6: `0,5` has a comma"),
        ("1 2 3 4", "0 1 2 3", "a.obj:5: a face uses vertex 0, but the 4 so far are numbered from 1"),
        ("1 2 3 4", "1 2", "a.obj:5: a face needs at least three corners"),
        (" 1 2 3 4", &corners, "a.obj:5: this face is over the limit of 10000 corners"),
        ("f 1 2 3 4", "cstype bspline\nsurf 0 1 0 1 1 2 3 4", "NURBS"),
    ];
    for (from, to, cause) in faults {
        assert_says(&Folder::new().write("a.obj", SQUARE.replace(from, to)).drape("info a.obj", 2).err, cause);
    }
}

#[test]
fn node_chooses_an_object_or_a_group_with_its_own_vertices() {
    let folder = Folder::new();
    let raised = |y: u32| CORNERS.map(|[x, _, z]| format!("v {x} {y} {z}\n")).concat() + "f -4 -3 -2 -1\n";
    let (first, second, third) = (raised(1), raised(2), raised(3));
    folder.write("a.obj", format!("o Body #1\n{first}o Coat\ng left sleeve\n{second}g Back#2 # a comment\n{third}"));
    let choices: [(&str, &[f32]); 6] = [
        ("", &[1.0, 2.0, 3.0]),
        ("node = 'Body #1'", &[1.0]),
        ("node = 'coat'", &[2.0, 3.0]),
        ("node = 'left sleeve'", &[2.0]),
        ("node = 'sleeve'", &[2.0]),
        ("node = 'Back#2'", &[3.0]),
    ];
    for (keys, heights) in choices {
        let (vertices, faces) = read_back(&folder, "a.obj", keys);
        assert_eq!(
            vertices,
            heights.iter().flat_map(|&y| CORNERS.map(|[x, _, z]| [x, y, z])).collect::<Vec<_>>(),
            "{keys}"
        );
        assert_eq!(faces.concat(), (0..vertices.len()).collect::<Vec<_>>(), "{keys}");
    }
    let said = folder.drape("info a.obj --set cloth.0.node=Cot", 2);
    assert_says(&said.err, "did you mean `Coat`? The file has: Body #1, Coat, left sleeve, Back#2");
    assert_says(&folder.drape("info square.obj --set cloth.0.node=Coat", 2).err, "leave `node` out");
}

#[test]
fn each_material_gives_its_colour_or_its_picture() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("Maps")).unwrap();
    folder.write("Maps/Red Weave.png", png(5, 4));
    let describe = |library: &str, material: &str| {
        let faces = format!("v 0 1 0\nusemtl Trim\nf 1 5 2\nusemtl Material #2\n{MAPPED}");
        folder.write("a.obj", format!("mtllib {library}\n{}", SQUARE.replace("f 1 2 3 4", &faces)));
        folder.write(
            "my cloth.mtl",
            format!("newmtl Trim\r\nKd 0 0 1\r\nnewmtl Material #2\r\n\t{material}\r\nnewmtl Last\r\nKd 1"),
        );
        folder.write("other.mtl", "newmtl Other\nKd 0 1 0").drape("info a.obj", 0)
    };
    assert_says(&describe("my cloth.mtl", "Kd 1 0.2158605 0").out, "#ff8000");
    assert_says(&describe(".\\MY CLOTH.MTL", "KD 0.2158605").out, "#808080");
    assert_says(&describe("other.mtl\nmtllib \"my cloth.mtl\"", "Kd 1 0 0").out, "#ff0000");
    for map in [
        "Maps/Red Weave.png",
        "-s 4 4 1 -clamp on maps\\red weave.PNG",
        "D:\\\\art\\\\Maps\\\\Red Weave.png",
        "/home/artist/Maps/Red Weave.png",
    ] {
        let said = describe("my cloth.mtl", &format!("Kd 0 0 0\nmap_Kd {map}"));
        assert_says(&said.out, "Red Weave.png, 5 × 4 png");
        assert!(!said.out.contains("#000000"), "{}", said.out);
        assert_says(&said.out, "Trim: #0000ff");
        assert_eq!(said.err, "");
    }
    assert_says(
        &describe("my cloth.mtl", "map_Kd gone.png").err,
        "warning: a.obj: the picture is left off: gone.png: cannot be read",
    );
    assert_says(&describe("gone.mtl other.mtl", "").out, "cannot be read");
    assert_says(&describe("other.mtl", "").out, "no material named `Material #2`");
    folder.write("wide.png", png(8193, 1));
    assert_says(&describe("my cloth.mtl", "map_Kd wide.png").err, "over the limit of 8192 pixels");
}

#[test]
fn a_mesh_with_no_material_and_an_empty_library_has_no_fault() {
    let folder = Folder::new();
    folder.write("a.obj", format!("mtllib a.mtl\n{SQUARE}")).write("a.mtl", "# Blender 3.4.1 MTL File: 'None'\n");
    let said = folder.drape("info a.obj", 0).out;
    assert!(!said.contains("material"), "{said}");
}

/// Splits the polygon with these corners in a tilted plane, and checks the triangles against its shoelace area.
fn check_polygon(outline: &[[f32; 2]]) {
    let mut text = String::new();
    outline.iter().for_each(|[a, b]| writeln!(text, "v {} {} {b}", 0.6 * a, 0.8 * a).unwrap());
    text += &(1..=outline.len()).fold("f".to_owned(), |face, corner| format!("{face} {corner}"));
    let (vertices, faces) = read_back(Folder::new().write("a.obj", text), "a.obj", "");
    let flat = |[x, y, z]: Point| [0.6 * x + 0.8 * y, z];
    let area = |corners: &[[f32; 2]]| {
        corners.iter().zip(corners.iter().cycle().skip(1)).map(|(p, q)| (p[0] * q[1] - p[1] * q[0]) / 2.0).sum::<f32>()
    };
    let areas: Vec<f32> =
        faces.iter().map(|face| area(&face.iter().map(|&at| flat(vertices[at])).collect::<Vec<_>>())).collect();
    assert_eq!(faces.len(), outline.len() - 2, "{outline:?} gave {faces:?}");
    assert!(areas.iter().all(|part| part / area(outline) > 0.0), "{outline:?} gave {areas:?}");
    assert!((areas.iter().sum::<f32>() / area(outline) - 1.0).abs() < 1e-4, "{outline:?} gave {areas:?}");
}

#[test]
fn a_concave_polygon_or_one_with_straight_sides_is_covered_exactly() {
    let outlines: [&[[u8; 2]]; 4] = [
        &[[2, 0], [2, 1], [1, 1], [1, 2], [0, 2], [0, 0]],
        &[[0, 0], [3, 0], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3]],
        &[[0, 0], [1, 0], [2, 0], [3, 0], [3, 1], [2, 1], [1, 1], [0, 1]],
        &[[0, 0], [1, 0], [2, 0], [3, 0], [4, 0], [2, 2]],
    ];
    for outline in outlines {
        let mut outline: Vec<[f32; 2]> = outline.iter().map(|corner| corner.map(|x| 0.1 * f32::from(x))).collect();
        for _ in 0..outline.len() {
            outline.rotate_left(1);
            check_polygon(&outline);
            check_polygon(&outline.iter().rev().copied().collect::<Vec<_>>());
        }
    }
}

#[test]
fn a_polygon_that_crosses_itself_keeps_every_corner() {
    let star = "v 0 0 1\nv 0.6 0.1 -0.8\nv -0.9 0 0.3\nv 0.9 0.1 0.3\nv -0.6 0 -0.8\nf 1 2 3 4 5";
    assert_eq!(read_back(Folder::new().write("a.obj", star), "a.obj", "").1, [[0, 1, 2], [0, 2, 3], [0, 3, 4]]);
}

proptest! {
    #![proptest_config(Config { cases: 30, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_star_is_covered_exactly(radii in prop::collection::vec(0.2..1.0f32, 5..120), sense in prop::sample::select(&[1.0f32, -1.0][..])) {
        let angle = |corner: usize| sense * std::f32::consts::TAU * corner as f32 / radii.len() as f32;
        check_polygon(&radii.iter().enumerate().map(|(at, radius)| [radius * angle(at).cos(), radius * angle(at).sin()]).collect::<Vec<_>>());
    }
}

#[test]
fn a_seam_whose_twins_differ_by_rounding_holds_far_from_the_origin() {
    // At 100 m, f32 has steps of 2⁻¹⁷ m, and these twins lie on either side of half a step.
    let [left, right] = [-2e-7, 2e-7].map(|error| 0.5f32.powi(18) + error);
    let text =
        format!("v -1 0 0\nv {left} 0 0\nv {left} 1 0\nv {right} 1 0\nv {right} 0 0\nv 1 0 0\nf 1 2 3\nf 4 5 6\n");
    let folder = Folder::new();
    assert_says(
        &folder.write("square.obj", text).drape("info scene.toml --set cloth.0.position=[100,0,0]", 0).out,
        "4 particles",
    );
}
