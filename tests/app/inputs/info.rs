//! `drape info`

use super::assert_says;
use crate::folder::{Folder, SQUARE};

#[test]
fn counts_size_mass_repairs_and_nodes_are_reported() {
    // A second square beside the first: its seam is split, one half is wound the other way, and one face has no area.
    let beside = "o Right\nv 0.5 0 0\nv 1 0 0\nv 1 0 0.5\nv 0.5 0 0.5\nf 5 6 7\nf 5 8 7\nf 1 2 6\n";
    let said = Folder::new().write("a.obj", format!("o Left\n{SQUARE}{beside}")).drape("info a.obj", 0).out;
    for fact in [
        "8 vertices, 4 faces",
        "6 particles",
        "1.000 × 0.000 × 0.500 m, 0.500 m²",
        "0.0750 kg",
        "2 vertices welded, 1 collapsed triangle dropped, 1 triangle turned over",
        "--set cloth.0.node=NAME",
        "Left   2 triangles",
        "Right  3 triangles",
        "stable explicit step",
    ] {
        assert_says(&said, fact);
    }
    assert!(!said.contains("warning"), "{said}");
}

#[test]
fn a_mesh_in_centimetres_or_millimetres_is_noticed() {
    let folder = Folder::new();
    for (side, advice) in [
        ("50", "centimetres, `scale = 0.01` makes it 0.5 m"),
        ("500", "millimetres, `scale = 0.001` makes it 0.5 m; if in centimetres, `scale = 0.01` makes it 5 m"),
        ("1800", "millimetres, `scale = 0.001` makes it 1.8 m"),
    ] {
        folder.write("a.obj", SQUARE.replace("0.5", side));
        assert_says(&folder.drape("info a.obj", 0).out, advice);
        assert_says(&folder.drape("run a.obj --seconds 0", 0).err, advice);
        assert_says(&folder.drape("info scene.toml --set collider.0.mesh=a.obj", 0).out, advice);
    }
    let said = folder.drape("info a.obj --set cloth.0.scale=.001", 0);
    assert!(said.out.contains("1.800 × 0.000 × 1.800 m") && !said.out.contains("warning") && said.err.is_empty());
    let grid = folder.drape("info swing --set cloth.0.grid.size=[50,50]", 0);
    assert!(!grid.out.contains("centimetres"), "{}", grid.out);
}
