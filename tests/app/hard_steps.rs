//! What a run says of steps that are split, and of colliders as a scene starts.

use crate::folder::Folder;

const PATCH: &str = "[[cloth]]\ngrid = { particles = [13, 13], size = [0.3, 0.3] }\n";
const CUBE: &str = "v -1 -1 -1\nv 1 -1 -1\nv 1 1 -1\nv -1 1 -1\nv -1 -1 1\nv 1 -1 1\nv 1 1 1\nv -1 1 1\n\
                    f 1 4 3 2\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n";

#[test]
fn a_board_that_rises_from_the_first_step_lifts_the_cloth() {
    let folder = Folder::new();
    for speed in [0.7, 4.0] {
        let board = format!("box = {{ size = [0.8, 0.01, 0.8] }}\npath = [[0, 0, 0, 0], [1, 0, {speed}, 0]]");
        folder.write("a.toml", format!("seconds = 0.25\n{PATCH}position = [0, 0.008, 0]\n[[collider]]\n{board}"));
        folder.drape("run a.toml --fps 60 --out a.pc2", 0);
        for (frame, points) in folder.point_cache("a.pc2").iter().enumerate() {
            let top = 0.005 + speed * frame as f32 / 60.0;
            assert!(points.iter().all(|point| point[1] > top), "frame {frame} at {speed} m/s");
        }
    }
}

#[test]
fn the_table_and_the_summaries_agree_on_the_steps_that_were_split() {
    let folder = Folder::new();
    let gale = "run flag --seconds 1 --set air.wind=[25,0,3] --out a.csv";
    let line = folder.drape(gale, 0).out;
    let split = folder.column("a.csv", "parts").iter().filter(|&&parts| parts > 1.0).count();
    let summary: serde_json::Value = serde_json::from_str(&folder.drape(&format!("{gale} --json"), 0).out).unwrap();
    assert!(split > 1 && summary["runs"][0]["split_steps"] == split, "{split}, {summary}");
    assert!(line.contains(&format!("{split} steps split")), "{line}");

    folder.drape(&format!("{gale} --set solver.max_splits=0"), 0);
    assert!(folder.column("a.csv", "parts").iter().all(|&parts| parts <= 1.0));
    assert!(folder.table("a.csv").iter().any(|row| row["outcome"] == "limited"));
}

#[test]
fn cloth_wholly_inside_a_solid_is_warned_of_unless_that_is_a_room() {
    let folder = Folder::new();
    folder.write("cube.obj", CUBE);
    let run = |collider: &str, status| {
        let far = "[[collider]]\nsphere = { radius = 1 }\nposition = [9, 0, 0]";
        folder.write("a.toml", format!("seconds = 2\n{PATCH}{far}\n[[collider]]\n{collider}"));
        folder.drape("run a.toml --out a.pc2", status).err
    };
    for solid in ["mesh = 'cube.obj'", "sphere = { radius = 0.5 }", "box = { size = [1, 1, 1] }"] {
        assert!(run(solid, 0).contains("wholly inside the solid collider.1"), "{solid}");
    }
    assert!(run("sphere = { radius = 0.5 }\nhollow = true", 2).contains("only a `mesh` can be hollow"));
    assert_eq!(run("mesh = 'cube.obj'\nhollow = true", 0), "");
    assert!(folder.point_cache("a.pc2").last().unwrap().iter().all(|point| (point[1] + 0.998).abs() < 1e-3));
}
