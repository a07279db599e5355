//! Patterns: their meshes against the areas of their curves, and what is said of broken ones.

use std::f32::consts::PI;

use serde_json::{Value, json};

use super::Desk;
use crate::scene::{InputError, Scene};

/// Two squares of 40 cm, sewn along one side.
pub fn squares() -> Value {
    let panel = |z: f32| {
        let edges = [[0, 1], [1, 2], [2, 3], [3, 0]].map(|ends| json!({ "endpoints": ends }));
        json!({ "vertices": [[0, 0], [40, 0], [40, 40], [0, 40]], "edges": edges, "translation": [0, 0, z] })
    };
    let stitch = json!([{ "panel": "back", "edge": 1 }, { "panel": "front", "edge": 3 }]);
    json!({ "pattern": { "panels": { "back": panel(-20.0), "front": panel(20.0) }, "stitches": [stitch] } })
}

fn open(pattern: &Value, keys: &str) -> Result<Scene, InputError> {
    Desk::new().write("p.json", pattern.to_string()).open("a.toml", format!("[[cloth]]\npattern = 'p.json'\n{keys}"))
}

fn edited(pointer: &str, value: Value) -> Value {
    let (mut pattern, (parent, key)) = (squares(), pointer.rsplit_once('/').unwrap());
    match pattern.pointer_mut(&format!("/pattern{parent}")).unwrap() {
        Value::Array(items) if key == "-" => items.push(value),
        Value::Array(items) => items[key.parse::<usize>().unwrap()] = value,
        table => table[key] = value,
    }
    pattern
}

#[test]
fn each_kind_of_curve_adds_its_area_at_any_cell() {
    // A parabola has a third of base times control height, and this cubic 0.6 of it. The sweep picks the side.
    for (curvature, gain) in [
        (json!([0.5, -0.3]), 0.4 * 0.12 / 3.0),
        (json!({ "type": "quadratic", "params": [[0.2, 0.3]] }), -0.4 * 0.12 / 3.0),
        (json!({ "type": "cubic", "params": [[0, -0.5], [1, -0.5]] }), 0.6 * 0.4 * 0.2),
        (json!({ "type": "circle", "params": [20, 0, 1] }), PI * 0.02),
        (json!({ "type": "circle", "params": [40, true, true] }), 0.16 * (5.0 * PI / 6.0 + 0.75f32.sqrt() / 2.0)),
    ] {
        for cell in [0.03, 0.011] {
            let scene = open(&edited("/panels/front/edges/0/curvature", curvature.clone()), &format!("cell = {cell}"));
            let model = &scene.unwrap().cloths[0].model;
            assert!((model.area() - 0.32 - gain).abs() < 0.01 * gain.abs(), "{curvature}: {}", model.area());
            let side = (model.area() / model.triangles().len() as f32 / 0.433).sqrt();
            assert!((side / cell - 1.0).abs() < 0.1, "{side} for {cell}");
        }
    }
}

#[test]
fn panels_are_placed_and_named_and_their_uvs_are_in_metres() {
    let mut pattern = edited("/panels/front/rotation", json!([90, 90, 0]));
    pattern["properties"] = json!({ "units_in_meter": 50 });
    let scene = open(&pattern, "cell = 0.1\npins = [{ group = 'front' }]").unwrap();
    let (cloth, shape) = (&scene.cloths[0], &scene.cloths[0].mesh.shape);
    assert_eq!(2 * cloth.pinned[0].len(), shape.vertices.len());
    for &vertex in &cloth.pinned[0] {
        let (at, [u, v]) = (shape.vertices[vertex as usize], shape.uvs[vertex as usize]);
        assert!((at - crate::sim::Vector3::new(v, 0.0, 0.4 - u)).norm() < 1e-6 && u.max(v) <= 0.8);
    }
}

#[test]
fn a_stitch_runs_against_its_other_edge_unless_it_says_not() {
    for (pattern, is_level) in [(squares(), true), (edited("/stitches/0/-", json!("right_wrong")), false)] {
        let scene = open(&pattern, "").unwrap();
        let (seam, _) = scene.cloths[0].seams().next().unwrap();
        assert_eq!(seam.stitches.len(), 21);
        for pair in seam.stitches {
            let [a, b] = pair.map(|vertex| scene.cloths[0].mesh.shape.vertices[vertex as usize]);
            assert!((a.x, b.x) == (0.4, 0.0) && (a.y - if is_level { b.y } else { 0.4 - b.y }).abs() < 1e-6);
        }
    }
}

#[test]
fn a_broken_pattern_is_refused_with_its_panel_and_edge() {
    for (pointer, value, words) in [
        ("/panels/back/edges/2/endpoints", json!([0, 3]), "panel `back`: its loop is open: edge 2"),
        ("/panels/back/edges/3/endpoints", json!([3, 4]), "panel `back`: edge 3: it uses vertex 4"),
        ("/panels/front/vertices/2", json!([-10, 25]), "panel `front`: its outline crosses or touches itself at edge"),
        ("/panels/front/edges/1/curvature", json!({ "type": "spline" }), "panel `front`: edge 1: its `curvature`"),
        ("/panels/front/vertices/1", json!([40]), "pattern.panels.front.vertices[1]"),
        ("/stitches/0/1/edge", json!(4), "stitch 0: there is no edge 4 of `front`"),
        ("/stitches/0/0/panel", json!("bak"), "there is no panel `bak`; did you mean `back`"),
        ("/panels/back/vertices/2", json!([4e4, 3e4]), "panel `back`: edge 2 is 499.8 m long"),
    ] {
        let error = open(&edited(pointer, value), "").err().expect(words).to_string();
        assert!(error.contains("p.json") && error.contains(words), "{error}");
    }
    assert!(open(&squares(), "cell = 0.0005").err().unwrap().to_string().contains("particles, over the limit"));
}

#[test]
fn keys_that_cannot_hold_are_refused() {
    for (keys, words) in [
        ("pressure = 10", "is not closed"),
        ("trapped = true", "is not closed"),
        ("stitches = [{ vertices = [0], to = [9999] }]", "9999"),
        ("stitches = [{ vertices = [0], to = [1], cloth = 1 }]", "there is no cloth 1"),
        ("stitches = [{ vertices = [0] }]", "two lists"),
    ] {
        let error = open(&squares(), keys).err().expect(words).to_string();
        assert!(error.contains("a.toml:3") && error.contains(words), "{error}");
    }
}
