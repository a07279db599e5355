//! The files that a run writes.

mod animation;
mod safety;

use std::collections::BTreeSet;

use crate::folder::Folder;

#[test]
fn exports_keep_the_sources_vertices_faces_and_uvs() {
    let folder = Folder::new();
    // Two triangles split along a seam, with a stray vertex between them.
    let seamed = "v 0 0 0\nv 1 0 0\nv 0 0 1\nv 5 5 5\nv 1 0 0\nv 0 0 1\nv 1 0 1\nvt 0 0\nvt 0.25 1\nf 1/1 3/2 2/1\nf 5/2 6/2 7/1\n";
    folder
        .write("square.obj", seamed)
        .drape("run scene.toml --set cloth.0.position=[0,2,0] --out a.pc2 --out a.obj", 0);
    let frames = folder.point_cache("a.pc2");
    let numbers = |file: &str| -> Vec<[f32; 3]> {
        folder.statements(file, "v").iter().map(|words| [0, 1, 2].map(|axis| words[axis].parse().unwrap())).collect()
    };
    assert_eq!(frames[0], numbers("square.obj").iter().map(|&[x, y, z]| [x, y + 2.0, z]).collect::<Vec<_>>());
    assert_eq!((frames.len(), &frames[12]), (13, &numbers("a.obj")));
    assert!(frames[12][2] == frames[12][5] && frames[12][2][1] < 1.9 && frames[12][3] == [5.0, 7.0, 5.0]);
    for kind in ["vt", "f"] {
        assert_eq!(folder.statements("a.obj", kind), folder.statements("square.obj", kind));
    }
}

#[test]
fn a_quad_with_no_area_in_one_half_is_exported_without_the_corner_that_stays_behind() {
    let folder = Folder::new();
    folder.write("square.obj", "v 0 0 0\nv 0.5 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3 4\n");
    folder.drape("run scene.toml --set cloth.0.pins=[] --out a.obj", 0);
    assert_eq!(folder.statements("a.obj", "f"), [["1", "3", "4"]]);
}

#[test]
fn panels_wound_both_ways_agree_in_the_obj_as_they_do_in_the_glb() {
    let folder = Folder::new();
    // A strip in which a quad and a triangle face away from the rest. Each vertex has the UV with its own number.
    let vertices: String = (0..11).map(|at| format!("v {} {} 0\nvt {} {}\n", at / 2, at % 2, at / 2, at % 2)).collect();
    let faces = |faces: &[&[u32]]| {
        Vec::from_iter(faces.iter().map(|face| Vec::from_iter(face.iter().map(|at| format!("{at}/{at}")))))
    };
    let given = faces(&[&[1, 3, 4, 2], &[3, 4, 6, 5], &[5, 7, 8, 6], &[7, 9, 10, 8], &[9, 10, 11]]);
    let given = String::from_iter(given.iter().map(|face| format!("f {}\n", face.join(" "))));
    folder.write("square.obj", vertices + &given).drape("run scene.toml --seconds 0 --out a.obj --out a.glb", 0);
    let agreed: [&[u32]; 5] = [&[1, 3, 4, 2], &[3, 5, 6, 4], &[5, 7, 8, 6], &[7, 9, 10, 8], &[9, 11, 10]];
    assert_eq!(folder.statements("a.obj", "f"), faces(&agreed));

    let file = gltf::Gltf::open(folder.path("a.glb")).unwrap();
    let primitive = file.meshes().next().unwrap().primitives().next().unwrap();
    let indices: Vec<u32> = primitive.reader(|_| file.blob.as_deref()).read_indices().unwrap().into_u32().collect();
    let fans = agreed.iter().flat_map(|face| face[1..].windows(2).map(|side| [face[0], side[0], side[1]]));
    let in_glb = indices.as_chunks::<3>().0.iter().map(|triangle| triangle.map(|vertex| vertex + 1));
    assert_eq!(BTreeSet::from_iter(in_glb), BTreeSet::from_iter(fans));
}

#[test]
fn placement_turns_about_x_then_y_then_z_and_a_pin_follows_its_path() {
    let folder = Folder::new();
    let turned =
        "--set cloth.0.rotation=[90,90,0] --set cloth.0.scale=2 --set cloth.0.pins.0.path=[[0.1,0,0,0],[0.2,0.06,0,0]]";
    folder.drape(&format!("run scene.toml {turned} --seconds 0.3 --out a.pc2"), 0);
    let frames = folder.point_cache("a.pc2");
    let near = |a: [f32; 3], b: [f32; 3]| (0..3).all(|axis| (a[axis] - b[axis]).abs() < 1e-5);
    assert!(near(frames[0][1], [0.0, 0.0, -1.0]) && near(frames[0][3], [0.0, -1.0, 0.0]), "{:?}", frames[0]);
    assert!(
        [(6, 0.0), (9, 0.03), (12, 0.06), (18, 0.06)].iter().all(|&(step, x)| near(frames[step][0], [x, 0.0, 0.0]))
    );
}

#[test]
fn fps_resamples_caches_and_sequences() {
    let folder = Folder::new();
    folder.drape("run scene.toml --out all.pc2", 0);
    folder.drape("run scene.toml --fps 40 --out some.pc2 --out f####.obj", 0);
    let (all, some) = (folder.point_cache("all.pc2"), folder.point_cache("some.pc2"));
    assert_eq!((some.len(), &some[2], &some[8]), (9, &all[3], &all[12]));
    assert!((some[1][2][1] - f32::midpoint(all[1][2][1], all[2][2][1])).abs() < 1e-7);
    assert_eq!(folder.names().iter().filter(|name| name.starts_with("f000")).count(), 9);
}

#[test]
fn the_table_starts_from_the_initial_state_and_adds_up() {
    let folder = Folder::new();
    folder.drape("run scene.toml --set cloth.0.position=[0,2,0] --set cloth.0.fabric.density=0.4 --out a.csv", 0);
    assert!(
        folder
            .text("a.csv")
            .starts_with("time,kinetic,potential,elastic,energy,mean_stretch,max_stretch,cg_iterations,residual")
    );
    let [kinetic, potential, elastic, energy] =
        ["kinetic", "potential", "elastic", "energy"].map(|name| folder.column("a.csv", name));
    assert!((potential[0] - 0.1 * 9.81 * 2.0).abs() < 1e-5 && kinetic[0] == 0.0);
    assert!((0..13).all(|step| (kinetic[step] + potential[step] + elastic[step] - energy[step]).abs() < 1e-12));
}

#[test]
fn a_label_stays_text() {
    let (folder, label) = (Folder::new(), "=1+1, \"<b>&\"");
    folder.write("s.toml", format!("[spring]\n[[variant]]\nlabel = '{label}'\n"));
    let said = folder.drape("run s.toml --seconds 0.1 --json --out a.csv --out a.svg", 0);
    assert_eq!(folder.table("a.csv")[0]["variant"], format!("'{label}"));
    assert!(folder.words_in_svg("a.svg").contains(label));
    assert_eq!(serde_json::from_str::<serde_json::Value>(&said.out).unwrap()["runs"][0]["label"], label);
    folder.write("s.toml", "[spring]\n[[variant]]\nlabel = \"a\\u001B[2J\\nb\"\n");
    assert!(folder.drape("run s.toml --seconds 0.1", 0).out.contains("(a?[2J?b)"));
}

#[test]
fn a_failed_output_is_found_first_and_destroys_nothing() {
    let folder = Folder::new();
    let said = folder.write("a.csv", "earlier work").drape("run swing --seconds 10000 --out a.csv --out gone/b.csv", 1);
    assert!(said.err.contains("gone/b.csv"), "{}", said.err);
    assert_eq!((folder.text("a.csv").as_str(), folder.names().len()), ("earlier work", 3));
}
