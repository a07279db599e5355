//! Garments that are sewn from loose edges, lists and patterns, and then kept.

use std::collections::BTreeSet;

use bevy::math::Vec3;
use serde_json::Value;

use crate::folder::Folder;

/// Two upright strips of 12 × 2 vertices, 33 cm wide, with loose edges between their ends.
fn strips() -> String {
    let vertex = |at: u32| {
        format!(
            "v {} {} {}\n",
            (at % 12) as f32 * 0.03 - 0.165,
            (at / 12 % 2) as f32 * 0.03,
            (at / 24) as f32 * 0.4 - 0.2
        )
    };
    let face = |at: u32| format!("f {at} {} {} {}\n", at + 1, at + 13, at + 12);
    let edges = [1, 12, 13, 24].map(|at| format!("l {at} {}\n", at + 24));
    (0..48).map(vertex).chain((1..12).chain(25..36).map(face)).chain(edges).collect()
}

fn summary(folder: &Folder, arguments: &str) -> Value {
    serde_json::from_str::<Value>(&folder.drape(&format!("run --json {arguments}"), 0).out).unwrap()["runs"][0].take()
}

#[test]
fn loose_edges_close_round_a_post_or_the_run_says_which_cannot() {
    let folder = Folder::new();
    let scene = "seconds = 3\ngravity = [0, 0, 0]\ncloth = { mesh = 'a.obj', sew = true }\ncollider.capsule = { radius = 0.09, length = 2 }";
    folder.write("a.obj", strips()).write("a.toml", scene);
    assert_eq!(summary(&folder, "a.toml -o a.pc2")["open_seams"], Value::Array(Vec::new()));
    let last = folder.point_cache("a.pc2").pop().unwrap();
    assert!([0, 11, 12, 23].iter().all(|&at| last[at] == last[at + 24]));
    assert!(last.iter().all(|at| at[0].hypot(at[2]) > 0.09));

    let tight = "a.toml --set collider.0.capsule.radius=0.18";
    assert!(summary(&folder, tight)["open_seams"][0]["gap"].as_f64().unwrap() > 0.1);
    assert!(folder.drape(&format!("run {tight}"), 0).err.contains("mm apart"));

    assert!(folder.drape("run a.toml --seconds 0.1", 0).err.contains("before the seams had closed"));

    folder.drape("run a.toml --set cloth.0.sew=false -o a.pc2", 0);
    let frames = folder.point_cache("a.pc2");
    assert!(frames[0].iter().zip(&frames[180]).all(|(&a, &b)| Vec3::from(a).distance(b.into()) < 1e-4));
}

#[test]
fn listed_stitches_hang_one_cloth_from_another() {
    let folder = Folder::new();
    let scene = "seconds = 5
        [[cloth]]
        grid = { size = [0.4, 0.4], particles = [5, 5] }
        pins = [{ vertices = [0, 1, 2, 3, 4] }]
        [[cloth]]
        grid = { size = [0.4, 0.4], particles = [9, 5] }
        position = [0, 0, 0.6]
        stitches = [{ vertices = [0, 1, 2, 3, 4, 5, 6, 7, 8], to = [20, 21, 22, 23, 24], cloth = 0 }]";
    folder.write("a.toml", scene).drape("run a.toml -o a.pc2", 0);
    let last = folder.point_cache("a.pc2").pop().unwrap();
    assert!((0..5).all(|at| last[20 + at] == last[25 + 2 * at]) && (last[65][1] + 0.8).abs() < 0.03, "{:?}", last[65]);
}

#[test]
fn the_shirt_is_sewn_into_one_surface_with_four_openings_and_stays_so_when_kept() {
    let folder = Folder::new();
    let run = summary(&folder, "shirt --set cloth.0.cell=0.035 -o worn.obj -o a.pc2 -o a.csv");
    assert!(run["open_seams"].as_array().unwrap().is_empty() && run["final_crossings"] == 0);
    let worn = folder.point_cache("a.pc2").pop().unwrap();
    let place = |word: &String| worn[word.split('/').next().unwrap().parse::<usize>().unwrap() - 1].map(f32::to_bits);
    let faces = folder.statements("worn.obj", "f");
    let edges =
        faces.iter().flat_map(|face| [0, 1, 2].map(|at| BTreeSet::from([at, (at + 1) % 3].map(|it| place(&face[it])))));
    let (vertices, edges) = (BTreeSet::from_iter(faces.iter().flatten().map(place)), BTreeSet::from_iter(edges));
    // Euler's formula for a sphere with four holes.
    assert_eq!(vertices.len() + faces.len() + 2, edges.len());

    let kept =
        "cloth = { mesh = 'worn.obj', uv_scale = 1, self_collision = true }\ncollider.mesh = 'built-in:form.obj'";
    folder.write("kept.toml", kept);
    let told = folder.drape("info kept.toml --set cloth.0.regions=[{group='left_sleeve_back',grain=0}]", 0).out;
    let panel = folder
        .drape("info shirt --set cloth.0.cell=0.035 --set cloth.0.regions=[{group='left_sleeve_back',grain=0}]", 0)
        .out;
    assert!(panel.contains(told.lines().find(|line| line.contains("region 0")).unwrap()), "{told}{panel}");
    let again = summary(&folder, "kept.toml --seconds 1 -o b.pc2 -o b.csv");
    let moves = folder
        .point_cache("b.pc2")
        .pop()
        .unwrap()
        .into_iter()
        .zip(&worn)
        .map(|(a, &b)| Vec3::from(a).distance(b.into()));
    assert!(moves.sum::<f32>() / (worn.len() as f32) < 0.003 && again["final_crossings"] == 0);
    let [sewn, kept] = ["a.csv", "b.csv"].map(|name| folder.column(name, "mean_stretch"));
    assert!((kept[0] / sewn[sewn.len() - 1] - 1.0).abs() < 0.05, "it must start as stretched as it ended: {}", kept[0]);
}

#[test]
fn a_pattern_opens_by_itself_and_info_describes_it() {
    let folder = Folder::new();
    folder.write("mine.json", format!("\u{feff}{}", include_str!("../../assets/pillow.json").replace('\n', "\r\n")));
    let said = folder.drape("info mine.json", 0).out;
    assert!(["4 seams", "cell of 0.02 m", "bottom", "top"].iter().all(|words| said.contains(words)), "{said}");
}
