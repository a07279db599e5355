//! Bakes of cloth that is torn and cut.

use crate::folder::Folder;

/// A level sheet of 11 × 9. A blade cuts a corner off, and then the pins pull the rest in two.
pub const RIPPED_AND_CUT: &str = "
seconds = 1
gravity = [0, 0, 0]
[[cloth]]
grid = { size = [1, 0.8], particles = [11, 9] }
fabric = { strength = 50 }
pins = [
  { box = [[-0.6, -1, -1], [-0.49, 1, 1]] },
  { box = [[0.49, -1, -1], [0.6, 1, 1]], path = [[0.3, 0, 0, 0], [1, 0.4, 0, 0]] },
]
[[blade]]
ends = [[-0.2, -1, 0.5], [-0.2, 1, 0.5]]
path = [[0.2, -0.4, 0, -0.37]]
";

/// Each face's vertices and UVs, counted from 0.
fn faces(folder: &Folder, name: &str) -> Vec<Vec<[usize; 2]>> {
    let corner = |word: &String| [0, 1].map(|part| word.split('/').nth(part).unwrap().parse::<usize>().unwrap() - 1);
    folder.statements(name, "f").iter().map(|face| face.iter().map(corner).collect()).collect()
}

fn area(points: &[[f32; 3]], face: &[[usize; 2]]) -> f32 {
    let at = |place: usize| points[face[place % face.len()][0]];
    (0..face.len()).map(|place| at(place)[2] * at(place + 1)[0] - at(place)[0] * at(place + 1)[2]).sum::<f32>() / 2.0
}

#[test]
fn every_frame_has_the_vertices_of_the_last_and_fits_its_faces() {
    let folder = Folder::new();
    folder.write("torn.toml", RIPPED_AND_CUT);
    let said = folder.drape("run torn.toml --out a.pc2 --out a.obj --out f####.obj", 0).out;
    folder.drape("run torn.toml --seconds 0 --out whole.pc2", 0);
    let (frames, faces) = (folder.point_cache("a.pc2"), faces(&folder, "a.obj"));
    assert!(frames.len() == 61 && frames[0].len() > 99 && frames[0][..99] == folder.point_cache("whole.pc2")[0]);
    assert!(said.contains(&format!("with {} more vertices", frames[0].len() - 99)), "{said}");
    assert!(folder.statements("a.obj", "v").len() == frames[0].len() && faces == self::faces(&folder, "f0000.obj"));
    assert!(faces.iter().filter(|face| face.len() == 4).count() > 70, "quads stay quads");
    for frame in [&frames[0], &frames[60]] {
        assert!((faces.iter().map(|face| area(frame, face)).sum::<f32>() - 0.8).abs() < 0.01);
    }
    assert!(faces.iter().all(|face| area(&frames[0], face) > 0.0));
    let uvs = folder.statements("a.obj", "vt");
    for &[vertex, uv] in faces.iter().flatten() {
        let ([x, _, z], uv) = (frames[0][vertex], [0, 1].map(|axis| uvs[uv][axis].parse::<f32>().unwrap()));
        assert!((uv[0] - 0.5 - x).abs() < 1e-5 && (uv[1] - 0.5 + z / 0.8).abs() < 1e-5);
    }
    // In the middle of the rip, a copy lies on its parent while the sheet stretches, and then they part.
    let copy = frames[0].iter().rposition(|point| point[2] == 0.0).unwrap();
    let parent = frames[0].iter().position(|point| *point == frames[0][copy]).unwrap();
    assert!(parent < 99 && copy >= 99 && frames[20][parent] == frames[20][copy] && frames[20][copy] != frames[0][copy]);
    assert!((frames[60][parent][0] - frames[60][copy][0]).abs() > 0.2);
}

#[test]
fn copies_of_a_scene_tear_each_in_its_own_way() {
    let folder = Folder::new();
    folder.write("torn.toml", format!("{RIPPED_AND_CUT}[[variant]]\n[[variant]]\nintegrator = 'bdf2'\nrate = 30\n"));
    folder.drape("run torn.toml --out a.pc2 --out a.obj --out a.glb", 0);
    let (frames, faces) = (folder.point_cache("a.pc2"), faces(&folder, "a.obj"));
    assert!((faces.iter().map(|face| area(&frames[60], face)).sum::<f32>() - 1.6).abs() < 0.02);
}

#[test]
fn bad_keys_are_refused_with_their_place() {
    let folder = Folder::new();
    for (set, words) in [
        ("cloth.0.fabric.strength=0", "strength: 0 is out of range: it must be at least 0.001"),
        ("blade=[{path=[[1,0,0,0]]}]", "two different `ends`"),
        ("blade=[{ends=[0,1,0]}]", "blade.0.ends"),
    ] {
        let said = folder.drape(&format!("run flag --set {set}"), 2);
        assert!(said.err.contains(words), "{}", said.err);
    }
}
