//! Bakes, read back by other programs.

pub mod engine;

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::folder::Folder;
use crate::materials::with_lace;

/// How far Blender's vertices may be from ours, m.
const TOLERANCE: f32 = 1e-4;

/// A lopsided panel with all that upsets the numbering. Vertex 2 is in no face. Vertices 4 and 6 are in one place, and
/// so is 9, which is only in a face with no area. Vertices 1 and 3 have two UVs each.
const PANEL: &str = "\
v 0 1 0\nv 3 0.2 -1\nv 0.3 1.02 0\nv 0.35 0.9 0.3\nv 0 0.95 0.25\nv 0.35 0.9 0.3\nv 0.7 1 0.05\nv 0.8 0.85 0.4
v 0.35 0.9 0.3
vt 0 0\nvt 0.4 0\nvt 0.4 0.3\nvt 0 0.3\nvt 0.5 0.6\nvt 0.5 0.9\nvt 1 0.6\nvt 1 0.9\nvt 0.1 0.7
f 1/1 4/3 3/2\nf 1/9 5/4 4/3\nf 3/5 6/6 8/8 7/7\nf 4/3 9/3 5/4
";
/// The panel, and a level grid whose 15 vertices follow its 9.
const TWO_CLOTHS: &str = r##"
seconds = 1
air = { wind = [2, 0, 1] }
[[cloth]]
mesh = "panel.obj"
color = "#ff8000"
pins = [{ vertices = [0, 6] }]
[[cloth]]
grid = { size = [0.8, 0.3], particles = [5, 3] }
position = [2, 3, -1]
texture = "weave.png"
pins = [{ vertices = [0, 3] }]
"##;

fn two_cloths() -> Folder {
    let folder = with_lace();
    image::RgbImage::from_fn(3, 5, |x, y| image::Rgb([80 * x as u8, 50 * y as u8, 0]))
        .save(folder.path("weave.png"))
        .unwrap();
    folder.write("panel.obj", PANEL).write("two.toml", TWO_CLOTHS);
    folder
}

/// Runs a program on one of the scripts beside this file, and gives what it prints.
fn run_script(folder: &Folder, program: &str, script: &str, arguments: &str) -> String {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/app/round_trip").join(script);
    let mut words = program.split(' ');
    let name = words.next().unwrap();
    // Debian's Blender takes its modules from the first Python on the path, which may be a virtual environment's.
    let mut folders: Vec<_> = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect();
    folders.sort_by_key(|folder| !folder.join(name).exists());
    let mut command = Command::new(name);
    command.env("PATH", std::env::join_paths(folders).unwrap());
    command.args(words).arg(script).args(arguments.split_whitespace()).current_dir(folder.path(""));
    let done = command.output().unwrap_or_else(|error| panic!("{program}: {error}; .ci/run installs it"));
    let [out, err] = [done.stdout, done.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(done.status.success(), "{program}: {out}{err}");
    out
}

fn blender(folder: &Folder, script: &str, arguments: &str) {
    run_script(folder, "blender --background --factory-startup --python-exit-code 1 --python", script, arguments);
}

/// From Blender's axes to ours: its Z is up, and its Y points away from the viewer.
fn y_up(points: &Value) -> Vec<[f32; 3]> {
    let points: Vec<[f32; 3]> = serde_json::from_value(points.clone()).unwrap();
    points.into_iter().map(|[x, y, z]| [x, z, -y]).collect()
}

fn is_near(a: &[f32; 3], b: &[f32; 3]) -> bool {
    (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f32>().sqrt() < TOLERANCE
}

fn assert_same(theirs: &[[f32; 3]], ours: &[[f32; 3]], what: &str) {
    let is_same = theirs.len() == ours.len() && theirs.iter().zip(ours).all(|(a, b)| is_near(a, b));
    assert!(is_same, "{what}: they have {theirs:?}, and we have {ours:?}");
}

#[test]
#[ignore = "needs Blender"]
fn blender_plays_the_animation_and_the_point_cache_where_we_put_the_cloth() {
    let folder = two_cloths();
    folder.drape("run two.toml --fps 25 --out a.glb --out a.obj --out a.pc2", 0);
    blender(&folder, "play.py", "-- a 25 0 13 25");
    let seen: Value = serde_json::from_str(&folder.text("a.json")).unwrap();
    let ([panel, grid], cached) = ([&seen["glb"][0], &seen["glb"][1]], &seen["pc2"][0]);

    let ours = folder.point_cache("a.pc2");
    assert!(ours.len() == 26 && !is_near(&ours[0][7], &ours[13][7]) && !is_near(&ours[13][7], &ours[25][7]));
    for (place, frame) in [0, 13, 25].into_iter().enumerate() {
        let ours = &ours[frame];
        assert_same(&y_up(&cached["frames"][place]), ours, &format!("the point cache's frame {frame}"));
        let with_seam_copies = [&ours[..9], &[ours[0], ours[2]]].concat();
        assert_same(&y_up(&panel["frames"][place]), &with_seam_copies, &format!("the panel's frame {frame}"));
        assert_same(&y_up(&grid["frames"][place]), &ours[9..], &format!("the grid's frame {frame}"));
    }
    // The scene says that the grid's first corner is 3 m up.
    assert!((grid["frames"][0][0][2].as_f64().unwrap() - 3.0).abs() < 1e-6);

    // Each corner has the UV that the source gave it, the right way up.
    let uvs = |mesh: &Value, vertices: &[u32]| {
        let corners: Vec<(u32, [f32; 2])> = serde_json::from_value(mesh["corners"].clone()).unwrap();
        let chosen = corners.into_iter().filter(|(vertex, _)| vertices.contains(vertex));
        Vec::from_iter(chosen.map(|(_, uv)| uv.map(|part| (part * 100.0).round() as u32)).collect::<Sorted>())
    };
    type Sorted = std::collections::BTreeSet<[u32; 2]>;
    assert_eq!([uvs(panel, &[0, 9]), uvs(cached, &[0])], [[[0, 0], [10, 70]]; 2]);
    assert_eq!([uvs(panel, &[2, 10]), uvs(cached, &[2])], [[[40, 0], [50, 60]]; 2]);

    assert_eq!([panel, grid, cached].map(|mesh| mesh["faces"].as_u64().unwrap()), [4, 16, 3 + 8]);
    assert_eq!([panel, grid, cached].map(|mesh| mesh["flat_faces"].as_u64().unwrap()), [0; 3]);
    let (dyed, printed) = (&panel["materials"][0], &grid["materials"][0]);
    // sRGB 0x80 is 21.6% of the light.
    assert!((dyed["colour"][1].as_f64().unwrap() - 0.216).abs() < 1e-3 && dyed["is_two_sided"] == true, "{dyed}");
    assert_eq!((&dyed["pictures"], &printed["pictures"]), (&json!([]), &json!([[3, 5]])));
}

#[test]
#[ignore = "needs Blender"]
fn blender_plays_torn_cloth() {
    let folder = Folder::new();
    folder.write("torn.toml", crate::tearing::RIPPED_AND_CUT);
    folder.drape("run torn.toml --fps 25 --out a.glb --out a.obj --out a.pc2", 0);
    blender(&folder, "play.py", "-- a 25 0 25");
    let (seen, ours): (Value, _) = (serde_json::from_str(&folder.text("a.json")).unwrap(), folder.point_cache("a.pc2"));
    for (place, frame) in [0, 25].into_iter().enumerate() {
        assert_same(&y_up(&seen["pc2"][0]["frames"][place]), &ours[frame], "the point cache");
        assert_same(&y_up(&seen["glb"][0]["frames"][place])[..ours[frame].len()], &ours[frame], "the animation");
    }
}

#[test]
#[ignore = "needs Blender"]
fn blender_finds_each_material_with_its_cut_out_and_plays_them_together() {
    let folder = with_lace();
    folder.drape("run lace.glb --seconds 0.4 --fps 25 --out a.glb --out a.obj --out a.pc2", 0);
    blender(&folder, "play.py", "-- a 25 10");
    let (seen, ours): (Value, _) = (serde_json::from_str(&folder.text("a.json")).unwrap(), folder.point_cache("a.pc2"));
    assert!(ours[0] != ours[10]);
    assert_same(&y_up(&seen["glb"][0]["frames"][0]), &ours[10], "the last frame");
    let [trim, lace] = [0, 1].map(|slot| &seen["glb"][0]["materials"][slot]);
    assert_eq!((&trim["name"], &trim["cutoff"], &trim["pictures"]), (&json!("Trim"), &json!(null), &json!([])));
    assert_eq!((&lace["cutoff"], &lace["pictures"]), (&json!(0.25), &json!([[2, 2]])));
}

#[test]
#[ignore = "needs Node.js, with the gltf-validator package on NODE_PATH"]
fn the_khronos_validator_finds_no_fault() {
    let folder = two_cloths();
    let runs = [
        ("two.toml --fps 25", 0),
        ("two.toml --seconds 0", 0),
        ("scene.toml --seconds 10", 0),
        ("lace.glb --seconds 0.2", 0),
        ("two.toml --set cloth.0.mesh=lace.glb --set variant=[{rate=30},{rate=60}]", 0),
        ("dancer --seconds 0.1 --bodies --set settle=0.1 --set variant=[{rate=30},{rate=60}]", 0),
        ("two.toml --set blade=[{ends=[[0.2,0,-2],[0.2,4,2]],path=[[0.5,3,0,0]]}]", 0),
        ("hammock --seconds 0.2 --set collider.2.scale=2 --set variant=[{rate=30},{rate=60}]", 0),
        ("side-by-side --seconds 0.2 --set variant.0.substeps=1", 3),
    ];
    for (arguments, status) in runs {
        folder.drape(&format!("run {arguments} --out a.glb"), status);
        let issues: Value = serde_json::from_str(&run_script(&folder, "node", "validate.cjs", "a.glb")).unwrap();
        assert!(issues["numErrors"] == 0 && issues["numWarnings"] == 0, "{arguments}: {issues:#}");
    }
}

#[test]
#[ignore = "needs Node.js, with the gltf-validator package on NODE_PATH"]
fn the_khronos_validator_finds_no_fault_in_the_built_in_figure() {
    let folder = Folder::new();
    folder.write("a.glb", include_bytes!("../../assets/figure.glb"));
    let issues: Value = serde_json::from_str(&run_script(&folder, "node", "validate.cjs", "a.glb")).unwrap();
    assert!(issues["numErrors"] == 0 && issues["numWarnings"] == 0, "{issues:#}");
}

#[test]
#[ignore = "needs Blender"]
fn a_baked_body_moves_as_blender_plays_its_clip() {
    let folder = Folder::new();
    folder.write("figure.glb", include_bytes!("../../assets/figure.glb"));
    folder.drape("run dancer --seconds 0.7 --fps 30 --bodies --out a.glb", 0);
    blender(&folder, "body.py", "-- 20");
    let [rigged, baked]: [Value; 2] = serde_json::from_str(&folder.text("body.json")).unwrap();
    assert_same(&y_up(&baked), &y_up(&rigged), "the body");
}

#[test]
#[ignore = "needs Blender"]
fn an_object_from_blender_opens_where_it_stood_and_takes_its_point_cache_back() {
    let folder = Folder::new();
    let corners = |task: &str| {
        blender(&folder, "sheet.py", task);
        y_up(&serde_json::from_str(&folder.text("sheet.json")).unwrap())
    };
    let at_rest = corners("-- export");
    for mesh in ["sheet.glb", "sheet.obj"] {
        folder.write("s.toml", format!("[[cloth]]\nmesh = '{mesh}'\npins = [{{ top = 0.01 }}]\n"));
        folder.drape("run s.toml --seconds 0.5 --fps 24 --out sheet.pc2", 0);
        // Blender's glTF exporter has an order of its own.
        let first = &folder.point_cache("sheet.pc2")[0];
        assert!(at_rest.iter().all(|corner| first.iter().any(|ours| is_near(corner, ours))), "{mesh}: {first:?}");
    }
    let last = &folder.point_cache("sheet.pc2")[12];
    assert!(!is_near(&last[0], &at_rest[0]));
    assert_same(&corners("-- play 12"), last, "the object's last frame");
}
