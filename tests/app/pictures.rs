//! Pictures rendered without a window.

use std::process::Command;

use image::{Rgb, RgbImage};

use crate::folder::Folder;
use crate::inputs::gltf_file::GltfFile;

/// Seen squarely from 3 m, through a lens of 0.66 rad.
pub const STAGE: &str = "gravity = [0, 0, 0]\nair.density = 0\ncamera = { position = [0, 0, 3], target = [0, 0, 0] }\n";
/// The height that the [`STAGE`]'s camera sees, m.
const VIEW_HEIGHT: f64 = 2.055;
const SHEET: &str = "[[cloth]]\ngrid = { size = [0.6, 0.6], particles = [3, 3] }\nrotation = [90, 0, 0]\n";

pub fn png(folder: &Folder, name: &str) -> RgbImage {
    image::open(folder.path(name)).unwrap().into_rgb8()
}

/// Each frame as a viewer shows it, and for how many seconds.
pub fn gif(folder: &Folder, name: &str) -> Vec<(RgbImage, f64)> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let decoder = options.read_info(std::fs::File::open(folder.path(name)).unwrap()).unwrap();
    let mut screen = RgbImage::new(decoder.width().into(), decoder.height().into());
    let frames = decoder.into_iter().map(Result::unwrap).map(|frame| {
        let [left, top, width] = [frame.left, frame.top, frame.width].map(u32::from);
        for (pixel, &[r, g, b, _]) in (0..).zip(frame.buffer.as_chunks().0).filter(|(_, rgba)| rgba[3] > 0) {
            screen.put_pixel(left + pixel % width, top + pixel / width, Rgb([r, g, b]));
        }
        (screen.clone(), f64::from(frame.delay) / 100.0)
    });
    frames.collect()
}

/// Whether one channel stands well above the others.
pub fn leads(&Rgb(levels): &Rgb<u8>, channel: usize) -> bool {
    (0..3).all(|other| other == channel || f32::from(levels[channel]) > 1.5 * f32::from(levels[other]) + 10.0)
}

pub fn is_red(pixel: &Rgb<u8>) -> bool {
    leads(pixel, 0)
}

pub fn share(picture: &RgbImage, matches: impl Fn(&Rgb<u8>) -> bool) -> f64 {
    picture.pixels().filter(|pixel| matches(pixel)).count() as f64 / picture.pixels().count() as f64
}

/// The middle of the matching pixels, in metres on the plane that the [`STAGE`]'s camera looks at.
fn place(picture: &RgbImage, matches: impl Fn(&Rgb<u8>) -> bool) -> [f64; 2] {
    let found: Vec<_> = picture.enumerate_pixels().filter(|(.., pixel)| matches(pixel)).collect();
    let [x, y] = [found.iter().map(|at| at.0).sum::<u32>(), found.iter().map(|at| at.1).sum()];
    let [x, y] = [x, y].map(|sum| f64::from(sum) / found.len() as f64 + 0.5);
    let (width, height) = (f64::from(picture.width()), f64::from(picture.height()));
    [x - width / 2.0, height / 2.0 - y].map(|pixels| pixels / height * VIEW_HEIGHT)
}

/// The pixel at a place in metres on that plane.
pub fn pixel_at(picture: &RgbImage, [x, y]: [f64; 2]) -> &Rgb<u8> {
    let (width, height) = (f64::from(picture.width()), f64::from(picture.height()));
    picture.get_pixel((width / 2.0 + x / VIEW_HEIGHT * height) as u32, (height / 2.0 - y / VIEW_HEIGHT * height) as u32)
}

fn assert_near(found: [f64; 2], expected: [f64; 2]) {
    assert!((found[0] - expected[0]).hypot(found[1] - expected[1]) < 0.03, "{found:?}, not {expected:?}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn cloth_and_colliders_are_where_they_should_be_at_the_time_that_each_frame_is_shown() {
    let folder = Folder::new();
    let cloth = format!("{SHEET}color = '#e02020'\nposition = [-0.5, 0.5, 0]\nvelocity = [1, 0, 0]\n");
    let slab =
        "[[collider]]\nbox = { size = [0.4, 0.4, 0.001] }\nposition = [0.6, -0.5, 0]\npath = [[1, -1.2, 0, 0]]\n";
    folder.write("drift.toml", format!("seconds = 1\n{STAGE}{cloth}{slab}"));
    folder.drape("run drift.toml --out drift.gif --out drift.png --fps 7 --size 200x140", 0);
    let (frames, mut time) = (gif(&folder, "drift.gif"), 0.0);
    let last = (png(&folder, "drift.png"), 0.0);
    assert!(frames.len() == 8 && last.0.dimensions() == (200, 140));
    for (picture, delay) in frames.iter().chain([&last]) {
        assert_near(place(picture, is_red), [f64::min(time, 1.0) - 0.5, 0.5]);
        assert_near(place(picture, |&Rgb(levels)| levels[1] > 90), [0.6 - 1.2 * f64::min(time, 1.0), -0.5]);
        time += delay;
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_mesh_wears_its_own_picture_the_right_way_up() {
    let folder = Folder::new();
    let quarters = [[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 255]]];
    RgbImage::from_fn(90, 50, |x, y| Rgb(quarters[y as usize / 25][x as usize / 45]))
        .save(folder.path("flag.png"))
        .unwrap();
    let corners = "v -.5 -.5 0\nv .5 -.5 0\nv .5 .5 0\nv -.5 .5 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n";
    folder.write("flag.obj", format!("mtllib flag.mtl\n{corners}usemtl flag\nf 1/1 2/2 3/3 4/4\n"));
    folder.write("flag.mtl", "newmtl flag\nmap_Kd flag.png\n");
    folder.write("flag.toml", format!("seconds = 0\n{STAGE}[[cloth]]\nmesh = 'flag.obj'\n"));
    folder.drape("run flag.toml --out shot.png --size 200x140", 0);
    for (channel, expected) in [[-0.25, 0.25], [0.25, 0.25], [-0.25, -0.25]].into_iter().enumerate() {
        assert_near(place(&png(&folder, "shot.png"), |pixel| leads(pixel, channel)), expected);
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_collider_is_shaded_smoothly_where_its_file_is() {
    let folder = Folder::new();
    // A roof with a level ridge that points at the camera, so that the light falls more on its upper face.
    let corners = [[-1., 0.3, -0.2], [1., 0.3, -0.2], [-1., 0., 0.], [1., 0., 0.], [-1., -0.3, -0.1], [1., -0.3, -0.1]];
    let normals = [[0., 0.55, 0.83], [0., 0.13, 0.99], [0., -0.32, 0.95]];
    let lines =
        |kind: &str, rows: &[[f32; 3]]| String::from_iter(rows.iter().map(|[x, y, z]| format!("{kind} {x} {y} {z}\n")));
    let obj = |faces: &str| format!("{}{}{faces}", lines("v", &corners), lines("vn", &normals)).into_bytes();
    let mut file = GltfFile::square();
    let attributes = serde_json::json!({
        "POSITION": file.floats(&corners),
        "NORMAL": file.floats(&[0, 0, 1, 1, 2, 2].map(|row| normals[row])),
    });
    let indices = file.indices(&[0, 2, 3, 0, 3, 1, 2, 4, 5, 2, 5, 3]);
    *file.primitive() = serde_json::json!({ "attributes": attributes, "indices": indices });
    let forms = [
        ("normals.obj", obj("f 1//1 3//2 4//2 2//1\nf 3//2 5//3 6//3 4//2"), true),
        ("group.obj", obj("s 1\nf 1 3 4 2\nf 3 5 6 4"), true),
        ("normals.glb", file.glb(), true),
        ("sharp.obj", obj("s 1\nf 1//1 3//1 4//1 2//1\nf 3//3 5//3 6//3 4//3"), false),
        ("plain.obj", obj("f 1 3 4 2\nf 3 5 6 4"), false),
    ];
    for (name, contents, is_smooth) in forms {
        let scene = format!("seconds = 0\n{STAGE}{SHEET}position = [0, -5, 0]\n[[collider]]\nmesh = '{name}'\n");
        folder.write(name, contents).write("roof.toml", scene).drape("run roof.toml --out roof.png --size 300x400", 0);
        let picture = png(&folder, "roof.png");
        let [above, below] = [0.01, -0.01].map(|y| pixel_at(&picture, [0.0, y])[1]);
        let jump = above.abs_diff(below);
        assert!(below > 60 && if is_smooth { jump < 6 } else { jump > 20 }, "{name}: {above} and {below}");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn cloth_casts_a_shadow_and_wool_has_a_grain_where_rubber_has_not_a_speck() {
    let folder = Folder::new();
    let sheet =
        |fabric: &str, x: f32| format!("{SHEET}fabric = '{fabric}'\ncolor = '#e02020'\nposition = [{x}, 0.3, 0.4]\n");
    let wall = "[[collider]]\nbox = { size = [4, 4, 0.001] }";
    folder.write("wall.toml", format!("seconds = 0\n{STAGE}{}{}{wall}", sheet("wool", -0.7), sheet("rubber", 0.0)));
    folder.drape("run wall.toml --out wall.png --size 600x420", 0);
    let picture = png(&folder, "wall.png");
    // The key light comes from (-2.7, 3.1, 2).
    let [shaded, lit] = [[0.54, -0.32], [1.1, 0.7]].map(|place| pixel_at(&picture, place)[1]);
    assert!(lit > shaded + 40, "{lit}, {shaded}");
    let [wool, rubber] = [-0.8, 0.0].map(|x| {
        let row = Vec::from_iter((-40..40).map(|step| pixel_at(&picture, [x + 0.005 * f64::from(step), 0.35])[0]));
        row.windows(2).map(|pair| pair[0].abs_diff(pair[1])).max().unwrap()
    });
    assert!(wool > 5 && rubber <= 1, "{wool}, {rubber}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_copy_that_blows_up_does_not_hide_the_one_beside_it() {
    let folder = Folder::new();
    let variants = "[[variant]]\nintegrator = 'explicit-euler'\n[[variant]]\nintegrator = 'bdf2'\n";
    folder.write("pair.toml", format!("seconds = 0.5\n{variants}{SHEET}pins = [{{ top = 0.01 }}]\n"));
    folder.drape("run pair.toml --out pair.png --size 300x200", 3);
    let (picture, is_teal) = (png(&folder, "pair.png"), |&Rgb([r, g, _]): &Rgb<u8>| g / 2 > r);
    assert!((0.02..0.3).contains(&share(&picture, is_red)) && share(&picture, is_teal) > 0.08);
    assert!(place(&picture, is_red)[0] < -0.3 && place(&picture, is_teal)[0] > 0.3);
}

#[test]
fn with_no_graphics_adapter_a_picture_is_refused_in_one_line_before_the_run() {
    let folder = Folder::new();
    folder.write("shot.gif", "earlier work");
    let mut command = Command::new(env!("CARGO_BIN_EXE_drape"));
    // A day of simulated time, were it to start; and a backend that a desktop does not have.
    command
        .args(["run", "flag", "--seconds", "86400", "--fps", "0.01", "--out", "shot.gif"])
        .env("WGPU_BACKEND", "webgpu");
    let done = command.current_dir(folder.path("")).output().unwrap();
    let said = String::from_utf8(done.stderr).unwrap();
    assert!(done.status.code() == Some(1) && said.lines().count() == 1 && said.contains("graphics adapter"), "{said}");
    assert!(folder.text("shot.gif") == "earlier work" && folder.names().len() == 3);
}
