//! A cloth's materials, with their cut-outs and samplers, in pictures and in a bake.

use gltf::material::AlphaMode;
use gltf::texture::{MagFilter, MinFilter, WrappingMode};
use image::{Rgb, Rgba, RgbaImage};
use serde_json::{Value, json};

use crate::folder::Folder;
use crate::inputs::gltf_file::{GltfFile, U16};
use crate::pictures::{STAGE, gif, leads, pixel_at, png};

const REPEAT: u32 = 10497;
const CLAMP: u32 = 33071;
const MIRROR: u32 = 33648;
const NEAREST: u32 = 9728;

/// Holds `lace.png`, whose top left quarter is red and whose rest is clear black, and `lace.glb`.
pub fn with_lace() -> Folder {
    let folder = Folder::new();
    let pixel = |x, y| Rgba(if x + y == 0 { [255, 0, 0, 255] } else { [0; 4] });
    RgbaImage::from_fn(2, 2, pixel).save(folder.path("lace.png")).unwrap();
    folder.write("lace.glb", lace([MIRROR, CLAMP]).glb());
    folder
}

/// Two upright squares of 1 m, side by side. The left is blue. The right has `lace.png`, with UVs from 0 to 2.
fn lace([wrap_s, wrap_t]: [u32; 2]) -> GltfFile {
    let mut file = GltfFile::square();
    let square = |left: f32| [[left, 0.5, 0.0], [left, -0.5, 0.0], [left + 1.0, -0.5, 0.0], [left + 1.0, 0.5, 0.0]];
    let [left, right] = [-1.0, 0.0].map(|left| file.floats(&square(left)));
    let uvs = file.floats(&[[0.0, 0.0], [0.0, 2.0], [2.0, 2.0], [2.0, 0.0]]);
    file.json["meshes"][0]["primitives"] = json!([
        { "attributes": { "POSITION": left }, "indices": 1, "material": 0 },
        { "attributes": { "POSITION": right, "TEXCOORD_0": uvs }, "indices": 1, "material": 1 },
    ]);
    let printed = json!({ "baseColorTexture": { "index": 0 } });
    file.json["materials"] = json!([
        { "name": "Trim", "pbrMetallicRoughness": { "baseColorFactor": [0, 0, 1, 1] } },
        { "name": "Lace \"A\"", "alphaMode": "MASK", "alphaCutoff": 0.25, "pbrMetallicRoughness": printed },
    ]);
    file.add("images", json!({ "uri": "lace.png" }));
    file.add("samplers", json!({ "wrapS": wrap_s, "wrapT": wrap_t, "magFilter": NEAREST, "minFilter": NEAREST }));
    file.add("textures", json!({ "source": 0, "sampler": 0 }));
    file
}

/// `mesh` as a cloth with `keys`, as the gltf crate reads its bake.
fn bake(folder: &Folder, mesh: &str, keys: &str) -> gltf::Gltf {
    folder.write("bake.toml", format!("[[cloth]]\nmesh = '{mesh}'\n{keys}"));
    assert_eq!(folder.drape("run bake.toml --seconds 0 --out bake.glb --out bake.obj", 0).err, "");
    gltf::Gltf::open(folder.path("bake.glb")).unwrap()
}

fn primitives(file: &gltf::Gltf) -> Vec<gltf::Primitive<'_>> {
    file.meshes().flat_map(|mesh| mesh.primitives()).collect()
}

fn positions(file: &gltf::Gltf, primitive: &gltf::Primitive) -> Vec<[f32; 3]> {
    primitive.reader(|_| file.blob.as_deref()).read_positions().unwrap().collect()
}

fn sampler<'a>(material: &gltf::Material<'a>) -> gltf::texture::Sampler<'a> {
    material.pbr_metallic_roughness().base_color_texture().unwrap().texture().sampler()
}

#[test]
fn a_bake_has_each_material_of_a_gltf_on_its_own_faces() {
    let folder = with_lace();
    let file = bake(&folder, "lace.glb", "");
    let [trim, lace] = &primitives(&file)[..] else { panic!("there should be two primitives") };
    assert_eq!([trim, lace].map(|it| positions(&file, it)[0]), [[-1.0, 0.5, 0.0], [0.0, 0.5, 0.0]]);
    let (trim, lace) = (trim.material(), lace.material());
    assert_eq!((trim.name(), trim.alpha_mode()), (Some("Trim"), AlphaMode::Opaque));
    let blue = trim.pbr_metallic_roughness().base_color_factor();
    assert!(blue[..2] == [0.0; 2] && blue[2] > 0.999, "{blue:?}");
    assert_eq!((lace.name(), lace.alpha_mode()), (Some("Lace \"A\""), AlphaMode::Mask));
    assert_eq!(lace.alpha_cutoff(), Some(0.25));
    let sampler = sampler(&lace);
    assert_eq!([sampler.wrap_s(), sampler.wrap_t()], [WrappingMode::MirroredRepeat, WrappingMode::ClampToEdge]);
    assert_eq!((sampler.mag_filter(), sampler.min_filter()), (Some(MagFilter::Nearest), Some(MinFilter::Nearest)));

    let dyed = bake(&folder, "lace.glb", "color = '#00ff00'");
    assert!(dyed.materials().all(|it| it.pbr_metallic_roughness().base_color_factor()[2] == 0.0));
    assert_eq!(Vec::from_iter(dyed.materials().map(|it| it.alpha_mode())), [AlphaMode::Opaque, AlphaMode::Mask]);
    assert_eq!(primitives(&bake(&folder, "lace.glb", "texture = 'lace.png'")).len(), 1);
}

#[test]
fn an_objs_materials_split_its_glb_and_leave_its_other_outputs_alone() {
    let folder = with_lace();
    // A strip of three quads, whose outer two have one material.
    let vertices: String = (0..8).map(|vertex| format!("v {} {} 0\n", vertex / 2, vertex % 2)).collect();
    let faces = "usemtl Veil\nf 1/1 3/1 4/1 2/1\nusemtl Lace\nf 3/1 5/1 6/1 4/1\nusemtl Veil\nf 5/1 7/1 8/1 6/1\n";
    folder.write("strip.obj", format!("mtllib strip.mtl\n{vertices}vt 0 0\n{faces}"));
    let without_library = bake(&folder, "strip.obj", "");
    let plain_obj = folder.text("bake.obj");
    assert_eq!(primitives(&without_library).len(), 1);

    let library = "newmtl Lace\nmap_Kd -clamp on lace.png\nmap_d lace.png\nnewmtl Veil\nmap_Kd lace.png\nd 0.25\n";
    let file = bake(folder.write("strip.mtl", library), "strip.obj", "");
    assert_eq!(folder.text("bake.obj"), plain_obj);
    let [veil, lace] = &primitives(&file)[..] else { panic!("there should be two primitives") };
    let across = |primitive| Vec::from_iter(positions(&file, primitive).iter().map(|point| point[0] as u8));
    assert_eq!((across(veil), across(lace)), (vec![0, 0, 1, 1, 2, 2, 3, 3], vec![1, 1, 2, 2]));
    assert_eq!([veil, lace].map(|it| it.indices().unwrap().count()), [12, 6]);
    let both = [veil, lace].map(gltf::Primitive::material);
    assert_eq!(both.each_ref().map(|it| it.alpha_mode()), [AlphaMode::Blend, AlphaMode::Mask]);
    assert_eq!(both.each_ref().map(|it| it.pbr_metallic_roughness().base_color_factor()[3]), [0.25, 1.0]);
    assert_eq!(both.each_ref().map(|it| sampler(it).wrap_s()), [WrappingMode::Repeat, WrappingMode::ClampToEdge]);
    assert_eq!(file.images().len(), 1);
}

#[test]
fn past_the_limit_the_materials_with_the_fewest_faces_give_way() {
    let (folder, mut mesh, mut library) = (Folder::new(), String::from("mtllib many.mtl\n"), String::new());
    for x in 0..300 {
        mesh += &format!("v {x} 0 0\nv {x} 1 0\nv {x} 0 1\nusemtl m{}\nf -1 -2 -3\n", x.min(298));
        library += &format!("newmtl m{x}\nKd 1 0 0\n");
    }
    folder.write("many.obj", mesh).write("many.mtl", library);
    let said = folder.drape("run many.obj --seconds 0 --out a.glb", 0).err;
    assert!(said.contains("299 materials are over the limit of 256"), "{said}");
    let file = gltf::Gltf::open(folder.path("a.glb")).unwrap();
    let triangles = Vec::from_iter(primitives(&file).iter().map(|it| it.indices().unwrap().count() / 3));
    assert_eq!(triangles, [vec![1; 255], vec![45]].concat());
}

#[test]
fn quantised_uvs_are_restored_in_every_output_and_under_another_picture() {
    let folder = with_lace();
    // Twelve bits in sixteen, spanning 0.25 to 1 in U and 0 to 1 in V.
    let packed: [u16; 8] = [0, 0, 4095, 0, 4095, 4095, 0, 4095];
    let transform = json!({ "offset": [0.25, 0], "scale": [0.75 * 65535.0 / 4095.0, 65535.0 / 4095.0] });
    let texture = json!({ "index": 0, "extensions": { "KHR_texture_transform": transform } });
    let materials =
        [json!({ "pbrMetallicRoughness": { "baseColorTexture": texture } }), json!({ "normalTexture": texture })];
    for material in materials {
        let mut file = GltfFile::square().textured(|_| json!({ "uri": "lace.png" }));
        let uvs = file.accessor(bytemuck::cast_slice(&packed), U16, "VEC2", 4);
        (file.json["accessors"][uvs]["normalized"], file.json["materials"][0]) = (true.into(), material);
        file.primitive()["attributes"]["TEXCOORD_0"] = uvs.into();
        for keys in ["", "texture = 'lace.png'"] {
            let file = bake(folder.write("packed.glb", file.glb()), "packed.glb", keys);
            let primitive = &primitives(&file)[0];
            let in_glb = primitive.reader(|_| file.blob.as_deref()).read_tex_coords(0).unwrap().into_f32();
            let in_obj = folder.statements("bake.obj", "vt").into_iter();
            let in_obj = in_obj.map(|words| [words[0].parse().unwrap(), 1.0 - words[1].parse::<f32>().unwrap()]);
            let found = Vec::from_iter(in_glb.chain(in_obj).map(|uv| uv.map(|part| (part * 1e4).round() / 1e4)));
            assert_eq!(found, [[0.25, 0.0], [1.0, 0.0], [1.0, 1.0], [0.25, 1.0]].repeat(2), "{keys}");
        }
    }
}

#[test]
fn integers_written_as_decimals_give_the_same_bake() {
    fn as_decimals(value: &mut Value) {
        match value {
            Value::Number(number) => *value = number.as_f64().into(),
            Value::Array(items) => items.iter_mut().for_each(as_decimals),
            Value::Object(members) => members.values_mut().for_each(as_decimals),
            _ => {}
        }
    }
    let (folder, mut file) = (with_lace(), lace([MIRROR, CLAMP]));
    as_decimals(&mut file.json);
    let text = file.gltf("lace.bin").replace("\"count\": 6.0", "\"count\": 0.6e1");
    assert!(text.contains("\"index\": 0.0") && text.contains("0.6e1"));
    folder.write("decimals.gltf", text).write("lace.bin", &file.bytes);
    let [plain, decimals] = ["lace.glb", "decimals.gltf"].map(|mesh| {
        assert_eq!(bake(&folder, mesh, "").images().len(), 1);
        std::fs::read(folder.path("bake.glb")).unwrap()
    });
    assert!(plain == decimals);
}

/// Renders `file` just in front of a green sheet, as `shot.png` and `shot.gif`.
fn render(folder: &Folder, file: &GltfFile) {
    let backing = "grid.size = [2.4, 1.4]\nrotation = [90, 0, 0]\nposition = [0, 0, -0.01]\ncolor = '#00ff00'";
    let scene = format!("seconds = 0\n{STAGE}[[cloth]]\nmesh = 'lace.glb'\n[[cloth]]\n{backing}");
    folder.write("lace.glb", file.glb()).write("shot.toml", scene);
    folder.drape("run shot.toml --out shot.png --out shot.gif --size 300x200", 0);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_picture_shows_each_material_and_what_is_behind_a_cut_out_as_its_sampler_repeats_it() {
    let folder = with_lace();
    // Which quarters of the square fall on the first half of the picture.
    let is_thread = |wrap: u32, quarter: u8| matches!((wrap, quarter), (_, 0) | (REPEAT, 2) | (MIRROR, 3));
    for wraps in [[REPEAT, CLAMP], [CLAMP, MIRROR], [MIRROR, REPEAT]] {
        render(&folder, &lace(wraps));
        for picture in [png(&folder, "shot.png"), gif(&folder, "shot.gif").remove(0).0] {
            assert!(leads(pixel_at(&picture, [-0.5, 0.0]), 2), "the trim should be blue");
            for (column, row) in (0..16).map(|cell| (cell % 4, cell / 4)) {
                let pixel = pixel_at(&picture, [0.125 + 0.25 * f64::from(column), 0.375 - 0.25 * f64::from(row)]);
                let channel = if is_thread(wraps[0], column) && is_thread(wraps[1], row) { 0 } else { 1 };
                assert!(leads(pixel, channel), "{wraps:?}: {pixel:?} in column {column} of row {row}");
            }
        }
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_blended_material_mixes_with_what_is_behind_and_an_opaque_one_ignores_its_alpha() {
    let (folder, mut file) = (with_lace(), lace([CLAMP; 2]));
    file.json["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"][3] = 0.5.into();
    (file.json["materials"][0]["alphaMode"], file.json["materials"][1]["alphaMode"]) =
        ("BLEND".into(), "OPAQUE".into());
    render(&folder, &file);
    let picture = png(&folder, "shot.png");
    let (&Rgb([red, green, blue]), clear) = (pixel_at(&picture, [-0.5, 0.0]), pixel_at(&picture, [0.75, 0.0]));
    assert!(green / 2 > red && blue / 2 > red, "{red}, {green}, {blue}");
    assert!(clear.0.iter().all(|&level| level < 50), "{clear:?}");
}
