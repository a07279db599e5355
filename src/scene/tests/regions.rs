//! Grain and regions, and the selectors that regions share with pins.

use serde_json::json;

use super::Desk;
use super::gltf_file::{CORNERS, F32, GltfFile, U8};
use super::saving::{assert_same, reopened};
use crate::plugin::vectors;
use crate::scene::{ClothEntry, Scene};
use crate::sim::Fabric;

/// Three squares in a row along X. The outer two are the collar, and the last is the cuff. Blender writes it so.
const SHIRT: &str = "o Shirt\nv 0 0 0 1 0 0\nv 0 0 1 0.9 0 0\nv 1 0 0 0.4 0 0\nv 1 0 1 0 0 0\n\
    v 2 0 0 0 1 0\nv 2 0 1 0 1 0\nv 3 0 0 0 1 0\nv 3 0 1 0 1 0\n\
    usemtl Stiff collar\nf 1 2 4 3\nusemtl Body\nf 3 4 6 5\ng Cuff left\nusemtl Stiff collar\nf 5 6 8 7\n";

fn open(desk: &Desk, file: &str, keys: &str) -> Scene {
    desk.open("a.toml", format!("[[cloth]]\nmesh = '{file}'\n{keys}")).unwrap_or_else(|error| panic!("{error}"))
}

/// The vertices that a pin holds, and the mass of the cloth with that region of a fabric 10 kg/m² heavier.
fn chosen_by(desk: &Desk, file: &str, more: &str, selector: &str) -> (Vec<u32>, f32) {
    let keys =
        format!("{more}\nfabric.density = 1\npins = {{ {selector} }}\nregions = {{ {selector}, fabric.density = 11 }}");
    let scene = open(desk, file, &keys);
    assert_same(&scene, &reopened(&scene, desk), 0.0);
    let ClothEntry { model, pinned, .. } = &scene.cloths[0];
    let mass: f32 = model.masses(&scene.cloths[0].cloth.fabric).iter().sum();
    (pinned[0].clone(), ((mass - model.area()) * 100.0).round() / 1000.0)
}

#[test]
fn an_objs_materials_groups_and_colours_choose_pins_and_regions() {
    let desk = Desk::new();
    desk.write("shirt.obj", SHIRT)
        .write("scan.obj", SHIRT.replace(" 0 1 0\n", " 0 200 0\n").replace("0.9 0 0", "0 100 0"));
    let chosen = |selector: &str| chosen_by(&desk, "shirt.obj", "", selector);
    // The middle square has all of its corners on the collar, and is no part of it.
    assert_eq!(chosen("material = ' stiff COLLAR'"), ((0..8).collect(), 2.0));
    assert_eq!(chosen("group = 'Shirt'"), ((0..8).collect(), 3.0));
    for selector in ["group = 'cuff'", "group = 'Cuff left'", "paint = 'Green'", "box = [[2, 0, 0], [3, 0, 1]]"] {
        assert_eq!(chosen(selector), (vec![4, 5, 6, 7], 1.0), "{selector}");
    }
    assert_eq!(chosen("paint = 'red'"), (vec![0, 1], 0.0));
    assert_eq!(chosen_by(&desk, "scan.obj", "", "paint = 'green'"), (vec![4, 5, 6, 7], 1.0));
    assert_eq!(chosen_by(&desk, "shirt.obj", "node = 'left'", "paint = 'green'"), (vec![0, 1, 2, 3], 1.0));
}

#[test]
fn a_gltfs_materials_nodes_colours_and_attributes_choose_pins_and_regions() {
    let (desk, mut file) = (Desk::new(), GltfFile::square());
    let positions = file.floats(&CORNERS.map(|[x, y, z]| [x + 0.5, y, z]));
    let colours =
        file.accessor([[255, 0, 0, 0], [255, 0, 0, 0], [200, 0, 0, 0], [100, 0, 0, 255]].as_flattened(), U8, "VEC4", 4);
    file.json["accessors"][colours]["normalized"] = true.into();
    let weights = file.accessor(bytemuck::cast_slice(&[0.0f32, 1.0, 0.7, 0.2]), F32, "SCALAR", 4);
    let material = file.add("materials", json!({ "name": "Collar" }));
    let attributes = json!({ "POSITION": positions, "COLOR_0": colours, "_PIN": weights, "_BROKEN": 99 });
    let mesh =
        file.add("meshes", json!({ "primitives": [{ "attributes": attributes, "indices": 1, "material": material }] }));
    let node = file.add("nodes", json!({ "name": "Trim", "mesh": mesh }));
    file.json["scenes"][0]["nodes"] = json!([0, node]);
    desk.write("shirt.glb", file.glb());
    let chosen = |selector: &str| chosen_by(&desk, "shirt.glb", "", selector);
    assert_eq!(chosen("material = 'Collar'"), (vec![4, 5, 6, 7], 0.25));
    assert_eq!(chosen("group = 'Sheet'"), (vec![0, 1, 2, 3], 0.25));
    assert_eq!(chosen("group = 'Pin'"), (vec![5, 6], 0.0));
    assert_eq!(chosen("paint = 'red'"), (vec![4, 5, 6], 0.125));
    assert_eq!(chosen("paint = 'alpha'"), (vec![7], 0.0));
}

#[test]
fn a_regions_fabric_starts_from_the_cloths_unless_it_names_a_preset() {
    let desk = Desk::new();
    let keys = "fabric = 'knit'\ngrain = -45\nregions = [{ top = 1, fabric = { bending = 1e-3 }, shrink = [0.2, 0] },\
                { top = 1, fabric = { preset = 'canvas', weft = 0.5 }, grain = 90 }]";
    let scene = open(desk.write("shirt.obj", SHIRT), "shirt.obj", keys);
    let fabrics: Vec<_> = scene.cloths[0].regions.iter().map(|entry| entry.region.fabric.unwrap()).collect();
    assert_eq!(fabrics, [Fabric { bending: 1e-3, ..Fabric::KNIT }, Fabric { weft: 0.5, ..Fabric::CANVAS }]);
    assert_same(&scene, &reopened(&scene, &desk), 0.0);
}

#[test]
fn with_no_uvs_the_warp_turns_with_the_mesh() {
    let desk = Desk::new();
    // Upright in the file, whose up is Z.
    desk.write("panel.obj", "v 0 0 0\nv 1 0 0.2\nv 0.3 0 1\nf 1 2 3");
    let scene = open(&desk, "panel.obj", "up = 'z'\nrotation = [0, 0, -60]");
    let model = &scene.cloths[0].model;
    let [from, to] = model.grain_lines(model.rest_positions()).next().unwrap();
    let wanted = vectors(&[bevy::math::Vec3::new(0.75f32.sqrt(), 0.5, 0.0)])[0];
    assert!((to - from).normalize().cross(&wanted).norm() < 1e-5);
}

#[test]
fn a_region_by_vertices_keeps_its_place_on_a_finer_grid() {
    let text = "[[cloth]]\ngrid.particles = [3, 3]\nregions = { vertices = [0, 1, 2, 3, 4, 5], fabric = 'denim' }";
    let finer = Desk::new().open("a.toml", text).unwrap().cloths[0].regridded([41, 41]).unwrap();
    assert_eq!(finer.region_sizes, [40 * 20]);
}

#[test]
fn a_slip_is_named_with_its_place_and_what_there_is_to_choose_from() {
    let desk = Desk::new();
    desk.write("shirt.obj", SHIRT);
    for (keys, wanted) in [
        (
            "mesh = 'shirt.obj'\nregions = [{ material = 'Stif collar' }]",
            "did you mean `Stiff collar`? It has: Body, Stiff collar",
        ),
        (
            "mesh = 'shirt.obj'\npins = [{ group = 'Hem' }]",
            "pins.0.group: this cloth has no group `Hem`. It has: Cuff,",
        ),
        ("mesh = 'shirt.obj'\npins = [{ paint = 'alpha' }]", "no paint `alpha`. It has: blue, green, red"),
        (
            "mesh = 'shirt.obj'\npins = [{ group = 'body' }]",
            "`body` is no group of this cloth; choose it with `material`",
        ),
        ("\nweft = 0.5", "it belongs in a `fabric"),
        ("mesh = 'square.obj'\npins = [{ paint = 'red' }]", "has no vertex colours"),
        ("\npins = [{ material = 'Collar' }]", "has no named materials"),
        ("\npins = [{ paint = 'reed' }]", "did you mean `red`?"),
        ("\nregions = [{ fabric = 'silk' }]", "a region needs one of: vertices, top, box, material, group, paint"),
        (
            "\nregions = [{ top = 1, shrink = [20, 0] }]",
            "regions.0.shrink: 20 is out of range: it must be from -1 to 0.9",
        ),
        ("\nregions = [{ top = 1, shrink = 0.2 }]", "expected a list of 2"),
        ("\nfabric = { weft = 0 }", "fabric.weft: 0 is out of range"),
        ("\ngrain = 400", "grain: 400 is out of range"),
    ] {
        let error = desk.open("a.toml", format!("[[cloth]]\n{keys}")).err().unwrap().to_string();
        assert!(error.contains("a.toml:3") && error.contains(wanted), "{error}");
    }
    let scene = open(&desk, "shirt.obj", "regions = [{ paint = 'red', fabric = 'denim' }]");
    assert!(scene.warnings[0].contains("a.toml:3") && scene.warnings[0].contains("this region has no face"));
}

#[test]
fn pins_that_overlap_list_each_vertex_once_under_the_last() {
    let desk = Desk::new();
    desk.write("shirt.obj", SHIRT);
    let scene =
        open(&desk, "shirt.obj", &format!("pins = [{}{{ vertices = [4] }}]", "{ group = 'cuff' }, ".repeat(50)));
    let pinned = &scene.cloths[0].pinned;
    assert_eq!((pinned.concat(), &pinned[50]), (vec![5, 6, 7, 4], &vec![4]));
}
