//! Putting a scene together: adding, selecting, posing and removing, and each cloth's own fabric.

use std::path::{Path, PathBuf};

use bevy::input::ButtonState;
use bevy::prelude::*;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::rig::{Rig, source};
use crate::plugin::{Cloth, to_vec3};
use crate::sandbox::arranging::Arranger;
use crate::sandbox::notices::{Notices, Tone};
use crate::sandbox::picking::{Addition, MeshPicked};
use crate::sandbox::pointer::HasDialog;
use crate::sandbox::rebuilding::as_arranged;
use crate::sandbox::rewind::undo::{self, Way};
use crate::sandbox::session::{Session, Tool};
use crate::scene::additions::{Object, Pose, Sizing};
use crate::scene::weight::BodyOf;
use crate::scene::{self, Part, Scene, SceneClock, Up};
use crate::sim::{ColliderShape, Fabric};

/// 50 cm wide, 46 deep and `height` high, with Z up, 80 m from the origin.
fn chair(height: f32) -> String {
    let legs =
        [[0.0, 0.0], [46.0, 0.0], [0.0, 42.0], [46.0, 42.0]].map(|[x, y]| ("legs", [x, y, 0.0], [4.0, 4.0, 40.0]));
    let rest = [("seat", [0.0, 0.0, 40.0], [50.0, 46.0, 5.0]), ("back", [0.0, 42.0, 45.0], [50.0, 4.0, height - 45.0])];
    let mut text = String::new();
    for (name, low, size) in legs.into_iter().chain(rest) {
        text += &format!("o {name}\n");
        for bits in 0..8 {
            let corner = Vec3::from([1, 2, 4].map(|bit| f32::from(u8::from(bits & bit != 0))));
            let at = Vec3::new(5000.0, -6000.0, 0.0) + Vec3::from(low) + corner * Vec3::from(size);
            text += &format!("v {} {} {}\n", at.x, at.y, at.z);
        }
        text += "f -8 -6 -5 -7\nf -4 -3 -1 -2\nf -8 -7 -3 -4\nf -6 -2 -1 -5\nf -8 -4 -2 -6\nf -7 -5 -1 -3\n";
    }
    text
}

fn empty() -> Rig {
    Rig::new(source("empty", &["cloth.0.grid.particles=[15,15]"]))
}

fn write(folder: &tempfile::TempDir, name: &str, text: &str) -> PathBuf {
    std::fs::write(folder.path().join(name), text).unwrap();
    folder.path().join(name)
}

fn pick(rig: &mut Rig, addition: Addition, path: &Path) {
    rig.world().trigger(MeshPicked { addition, path: path.into() });
    rig.settle();
}

fn click_all(rig: &mut Rig, widgets: &[&str]) {
    widgets.iter().for_each(|widget| rig.click(widget));
    rig.settle();
}

/// In two moves.
fn pull(rig: &mut Rig, widget: &str, by: Vec2) {
    rig.run(2);
    let from = *rig.widgets.get(widget).unwrap_or_else(|| panic!("no `{widget}` in {:?}", rig.widgets.keys()));
    rig.drag(from, &[from + by / 2.0, from + by]);
    rig.run(2);
}

fn arranged(rig: &mut Rig) -> Scene {
    rig.world().resource_scope(|world, session: Mut<Session>| as_arranged(world, &session))
}

fn notices(rig: &mut Rig, tone: Tone) -> String {
    let notices = rig.world().resource::<Notices>().0.iter().filter(|notice| notice.tone == tone);
    notices.map(|notice| format!("{}: {}\n", notice.title, notice.text)).collect()
}

fn time(rig: &mut Rig) -> f64 {
    rig.world().resource::<SceneClock>().time
}

fn span(points: impl IntoIterator<Item = Vec3>) -> (Vec3, Vec3) {
    points.into_iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), at| (low.min(at), high.max(at)))
}

/// From the triangles that the solver is given.
fn mesh_bounds(scene: &Scene, collider: usize) -> (Vec3, Vec3) {
    let (entry, start) = (&scene.colliders[collider], scene.colliders[collider].motion.at(0.0));
    span(entry.collider.shape.mesh().unwrap().points().iter().map(|&point| start.transform_point(to_vec3(point))))
}

#[track_caller]
fn assert_near(found: Vec3, expected: impl Into<Vec3>) {
    let expected = expected.into();
    assert!(found.abs_diff_eq(expected, 1e-3), "{found} is not {expected}");
}

/// The same bits in every cloth's rest shape and every collider's start, and the same pins.
#[track_caller]
fn assert_same(opened: &Scene, scene: &Scene) {
    // A path may lead to the same file by another way.
    let text = |scene: &Scene| {
        let whole = scene::to_toml(scene, "".as_ref());
        Vec::from_iter(whole.lines().map(|line| line.rsplit('/').next().unwrap().to_owned()))
    };
    assert_eq!(text(opened), text(scene));
    for (a, b) in opened.cloths.iter().zip(&scene.cloths) {
        assert!(a.model.rest_positions() == b.model.rest_positions());
        assert_eq!(
            (&a.pinned, &a.region_sizes, &a.cloth, a.holds_air),
            (&b.pinned, &b.region_sizes, &b.cloth, b.holds_air)
        );
    }
    for (a, b) in opened.colliders.iter().zip(&scene.colliders) {
        assert_eq!(a.motion.start, b.motion.start);
        assert_eq!(a.collider.shape.mesh().map(|it| it.points()), b.collider.shape.mesh().map(|it| it.points()));
    }
}

#[test]
fn a_blanket_is_laid_over_an_imported_chair_and_the_saved_scene_is_the_same() {
    let (folder, mut rig) = (tempfile::tempdir().unwrap(), empty());
    rig.run(20);
    pick(&mut rig, Addition::Collider, &write(&folder, "chair.obj", &chair(90.0)));
    assert!(notices(&mut rig, Tone::News).contains("centimetres, with Z up"));
    let scene = arranged(&mut rig);
    assert_near(mesh_bounds(&scene, 1).0, [-0.25, 0.0, -0.23]);
    assert_near(mesh_bounds(&scene, 1).1, [0.25, 0.9, 0.23]);
    assert!(time(&mut rig) == 0.0 && rig.session().tool == Tool::Arrange && span(rig.drawn()).0.y > 0.9);

    let from = rig.widgets["Turn about Y"];
    let centre = Vec3::Y * 0.45;
    let (camera, eye) = rig.eye();
    let ray = camera.viewport_to_world(&eye, from).unwrap();
    let arm = ray.get_point(ray.intersect_plane(centre, InfinitePlane3d::new(Vec3::Y)).unwrap()) - centre;
    let path =
        [45f32, 90.0].map(|angle| rig.on_screen(centre + Quat::from_rotation_y(angle.to_radians()) * arm).unwrap());
    rig.drag(from, &path);
    assert_near(mesh_bounds(&arranged(&mut rig), 1).1, [0.23, 0.9, 0.25]);

    for (way, x, z) in [(Way::Back, 0.25, 0.23), (Way::Forward, 0.23, 0.25)] {
        rig.session().requests.push(undo::go(way));
        rig.run(2);
        assert_near(mesh_bounds(&arranged(&mut rig), 1).1, [x, 0.9, z]);
    }

    rig.click("Let it fall");
    while time(&mut rig) < 1.0 {
        rig.run(1);
    }
    let (low, high) = span(rig.drawn());
    assert!((0.85..0.95).contains(&high.y) && low.y < 0.45, "it hangs from the chair's back: {low} {high}");
    let scene = arranged(&mut rig);
    assert_same(&rig.saved_and_opened(), &scene);
}

#[test]
fn units_up_axis_and_part_are_changed_afterwards_and_it_stays_on_the_floor() {
    let (folder, mut rig) = (tempfile::tempdir().unwrap(), empty());
    pick(&mut rig, Addition::Collider, &write(&folder, "chair.obj", &chair(140.0)));
    assert_near(rig.session().scene.bounds().0, [-0.75, 1.55, -0.75]);
    let choices: [(&[&str], [f32; 3]); 5] = [
        (&["Object mm"], [0.05, 0.14, 0.046]),
        (&["Object m"], [50.0, 140.0, 46.0]),
        (&["Object cm"], [0.5, 1.4, 0.46]),
        (&["Object Y"], [0.5, 0.46, 1.4]),
        (&["Part", "seat"], [0.5, 0.46, 0.05]),
    ];
    for (widgets, [x, y, z]) in choices {
        click_all(&mut rig, widgets);
        let (low, high) = mesh_bounds(&arranged(&mut rig), 1);
        assert_near(low, [-x / 2.0, 0.0, -z / 2.0]);
        assert_near(high, [x / 2.0, y, z / 2.0]);
    }
    let scene = arranged(&mut rig);
    assert!(scene.bounds().0.y < 1.6 && scene.collider_meshes.len() == 1);
    assert_same(&rig.saved_and_opened(), &scene);
}

#[test]
fn a_bad_file_is_named_and_leaves_the_scene_running() {
    let (folder, mut rig) = (tempfile::tempdir().unwrap(), empty());
    let before = scene::to_toml(&arranged(&mut rig), "".as_ref());
    let files = [
        folder.path().join("missing.obj"),
        write(&folder, "nothing.obj", ""),
        write(&folder, "index.obj", "v 0 0 0\nv 1 0 0\nf 1 2 9\n"),
        write(&folder, "point.obj", "v 1 1 1\nv 1 1 1\nv 1 1 1\nf 1 2 3\n"),
        write(&folder, "cut.glb", "glTF\u{2}"),
        write(&folder, "it's \"odd\".fbx", "?"),
    ];
    for (path, addition) in files.iter().flat_map(|path| [(path, Addition::Cloth), (path, Addition::Collider)]) {
        let (name, earlier) = (path.file_name().unwrap().to_string_lossy(), time(&mut rig));
        rig.world().resource_mut::<Notices>().0.clear();
        pick(&mut rig, addition, path);
        let said = notices(&mut rig, Tone::Error);
        assert!(said.starts_with(&format!("{name} was not added: {}", path.display())), "{name}: {said}");
        assert!(time(&mut rig) > earlier && !rig.session().is_paused);
    }
    assert_eq!(scene::to_toml(&arranged(&mut rig), "".as_ref()), before);
}

#[test]
fn an_added_file_is_watched_and_its_edit_keeps_the_unsaved_scene() {
    let (folder, mut rig) = (tempfile::tempdir().unwrap(), empty());
    pick(&mut rig, Addition::Collider, &write(&folder, "chair.obj", &chair(90.0)));
    click_all(&mut rig, &["Sheet"]);
    write(&folder, "chair.obj", &chair(100.5));
    rig.settle();
    let scene = arranged(&mut rig);
    assert!(scene.cloths.len() == 2 && notices(&mut rig, Tone::News).contains("Reloaded chair.obj"));
    assert_near(mesh_bounds(&scene, 1).1, [0.25, 1.005, 0.23]);

    write(&folder, "chair.obj", "f 1 2 3\n");
    rig.settle();
    assert!(notices(&mut rig, Tone::Error).contains("chair.obj"));
    assert_same(&arranged(&mut rig), &scene);
}

#[test]
fn the_buttons_ask_for_a_file_and_flat_cloth_from_one_is_laid_level_above_the_rest() {
    let (folder, mut rig) = (tempfile::tempdir().unwrap(), empty());
    pick(
        &mut rig,
        Addition::Cloth,
        &write(&folder, "towel.obj", "v 0 0 7\nv 900 0 7\nv 900 600 7\nv 0 600 7\nf 1 2 3 4\n"),
    );
    let towel = rig.session().scene.cloths[1].clone();
    assert_near(towel.bounds.0, [-0.45, 1.35, -0.3]);
    assert_near(towel.bounds.1, [0.45, 1.35, 0.3]);
    assert!(towel.source.loaded().unwrap().file.up == Up::Z && towel.cloth.self_collision);
    rig.click("Cloth file");
    rig.run(1);
    assert!(rig.world().resource::<HasDialog>().0);
}

#[test]
fn a_click_only_selects_and_a_drag_poses_the_start_with_its_hand_made_pins() {
    let mut rig = empty();
    rig.press(KeyCode::Space);
    rig.press(KeyCode::KeyR);
    rig.run(1);
    let corner = rig.particle_on_screen(0);
    rig.shift_click_at(corner);
    rig.press(KeyCode::Space);
    rig.run(4);
    rig.press(KeyCode::Space);
    rig.session().tool = Tool::Arrange;
    let (grip, before) = (rig.particle_on_screen(112), time(&mut rig));
    rig.drag(grip, &[grip + Vec2::splat(2.0)]);
    assert!(rig.session().selected_cloth == Some(0) && time(&mut rig) == before && before > 0.0);

    rig.run(2);
    let knob = rig.widgets["Move along Y"];
    rig.point_at(knob);
    rig.button(MouseButton::Left, ButtonState::Pressed);
    rig.point_at(knob - Vec2::Y * 40.0);
    rig.run(2);
    let (shown, eye) = (rig.drawn(), rig.eye().1);
    rig.button(MouseButton::Left, ButtonState::Released);
    rig.run(2);
    let start = rig.session().scene.cloths[0].placement.translation;
    assert!(start.y > 1.3 && start.xz().length() < 1e-6 && time(&mut rig) == 0.0 && rig.eye().1 == eye, "{start}");
    shown.iter().zip(rig.drawn()).for_each(|(&shown, kept)| assert_near(shown, kept));

    pull(&mut rig, "Resize 1 0", Vec2::X * 40.0);
    let (low, high) = rig.session().scene.bounds();
    assert!(high.x > 0.8 && (high.z - 0.75).abs() < 1e-5 && (low + high).xz().length() < 1e-5, "{low} {high}");
    pull(&mut rig, "Move along Y", Vec2::Y * 480.0);
    assert!(rig.session().scene.bounds().0.y.abs() < 1e-4, "the floor stops it");
    assert_eq!(rig.pins().into_iter().map(|(particle, _)| particle).collect::<Vec<_>>(), [0]);
    assert_eq!(rig.saved_and_opened().cloths[0].pinned, [[0]]);

    rig.click_at(Vec2::new(1250.0, 250.0));
    rig.press(KeyCode::Delete);
    assert!(rig.session().selected_cloth.is_none() && arranged(&mut rig).colliders.len() == 1);
}

#[test]
fn a_body_follows_the_pointer_in_every_copy_and_a_reset_drops_a_drag() {
    let mut rig = empty();
    click_all(&mut rig, &["Add copy", "Objects", "Box", "Has mass"]);
    rig.run(40);
    let pose = |rig: &mut Rig| rig.world().resource::<Arranger>().selected.as_ref().unwrap().pose;
    let (first, offset) = (pose(&mut rig), rig.session().scene.copy_offset(0));
    let [from, to] = [Vec3::ZERO, Vec3::new(-0.4, 0.0, 0.2)]
        .map(|by| rig.on_screen(first.point(Vec3::new(0.0, -0.5, 1.0)) + offset + by).unwrap());
    rig.drag(from, &[from.midpoint(to), to]);
    rig.run(1);
    let goal = first.centre + Vec3::new(-0.4, 0.0, 0.2);
    let mut bodies = rig.world().query_filtered::<&Transform, With<BodyOf>>();
    let places = Vec::from_iter(bodies.iter(rig.app.world()).map(|body| body.translation));
    assert_eq!(places.len(), 2);
    places.into_iter().for_each(|place| assert_near(place, goal));

    pull(&mut rig, "Size Y", Vec2::X * 60.0);
    let entry = arranged(&mut rig).colliders.remove(1);
    let ColliderShape::Box { size: [x, y, _] } = entry.collider.shape else { panic!("not a box") };
    assert!(x == first.sides.x && y > 1.1 * x && entry.weight.is_some(), "{x} {y}");
    assert_near(entry.motion.start.translation, goal.with_y(y / 2.0));

    let knob = rig.widgets["Resize 1 1"];
    rig.point_at(knob);
    rig.button(MouseButton::Left, ButtonState::Pressed);
    rig.point_at(knob + Vec2::new(30.0, -30.0));
    rig.press(KeyCode::KeyR);
    rig.point_at(knob + Vec2::new(50.0, -30.0));
    rig.button(MouseButton::Left, ButtonState::Released);
    let after = arranged(&mut rig).colliders.remove(1);
    assert_eq!((after.motion.start, after.collider), (entry.motion.start, entry.collider));
}

#[test]
fn removing_keeps_the_numbers_of_stitches_and_followed_colliders_and_the_last_cloth() {
    let folder = tempfile::tempdir().unwrap();
    let cloth =
        |x: u8, more: &str| format!("[[cloth]]\ngrid = {{ particles = [3, 3] }}\nposition = [{x}, 1, 0]\n{more}\n");
    let text =
        cloth(0, "stitches = [{ vertices = [2], to = [0], cloth = 1 }, { vertices = [8], to = [6], cloth = 2 }]")
            + &cloth(1, "")
            + &cloth(2, "pins = [{ vertices = [2], follow = 1 }]")
            + "[[collider]]\nbox = {}\n[[collider]]\nsphere = {}\nposition = [3, 1, 0]\n";
    let mut rig = Rig::new(source(write(&folder, "three.toml", &text), &[]));
    click_all(&mut rig, &["Objects", "Select Box", "Remove", "Select Sheet 2", "Remove"]);
    let saved = rig.saved_and_opened();
    let stitches = Vec::from_iter(saved.cloths[0].stitches.iter().map(|it| (it.vertices[0], it.cloth)));
    assert_eq!((stitches, saved.cloths[1].pins[0].follow, saved.colliders.len()), (vec![(8, Some(1))], Some(0), 1));

    rig.click("Select Sheet 1");
    rig.run(1);
    rig.press(KeyCode::Delete);
    click_all(&mut rig, &["Select Sheet", "Remove"]);
    rig.press(KeyCode::Delete);
    let cloths = rig.saved_and_opened().cloths;
    assert!(cloths.len() == 1 && cloths[0].placement.translation.x == 2.0);
}

#[test]
fn fabric_thickness_and_colour_go_to_the_selected_cloth_or_to_all() {
    let mut rig = empty();
    click_all(&mut rig, &["Objects", "Sheet", "Objects", "Fabric", "Preset", "denim", "Blue"]);
    click_all(&mut rig, &["Applies to", "All cloths", "Thickness"]);
    let mut cloths = rig.world().query::<(&Part, &Cloth)>();
    let running = Vec::from_iter(cloths.iter(rig.app.world()).sort::<&Part>().map(|(_, cloth)| cloth.fabric));
    let thickness = running[0].thickness;
    assert!(thickness > 0.004, "{thickness}");
    assert_eq!(running, [Fabric::WOOL, Fabric::DENIM].map(|preset| Fabric { thickness, ..preset }));
    let (scene, saved, blue) = (arranged(&mut rig), rig.saved_and_opened(), Some(Srgba::rgb_u8(56, 98, 168)));
    assert_same(&saved, &scene);
    for scene in [scene, saved] {
        let colours = Vec::from_iter(scene.cloths.iter().map(|it| (it.colour, it.looks.materials[0].colour)));
        assert_eq!(colours, [(None, None), (blue, blue)]);
    }
}

#[test]
fn any_pose_of_any_object_keeps_its_pins_and_is_saved_exactly() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), TestRng::from_seed(RngAlgorithm::ChaCha, &[3; 32]));
    for name in ["curtain", "cape", "hammock", "dancer", "pillow", "layers"] {
        let mut scene = scene::load(name.as_ref(), &[]).unwrap();
        let pinned = Vec::from_iter(scene.cloths.iter().map(|cloth| cloth.pinned.clone()));
        for object in scene.objects() {
            let mut vector = |reach: f32| Vec3::from([(); 3].map(|()| random.random_range(-reach..reach)));
            let figure = scene.figure(object);
            let pose = Pose { centre: vector(3.0), ..figure.pose }.turned(Quat::from_scaled_axis(vector(3.0)));
            let pose = pose.resized(figure.sizing, Some(0), 1.0 + vector(0.5).x);
            scene.set_pose(object, &pose).unwrap();
            let found = scene.figure(object).pose;
            assert_near(found.centre, pose.centre);
            assert!(found.angles == pose.angles && found.size().abs_diff_eq(pose.size(), 1e-4), "{found:?} {pose:?}");
            if let Object::Cloth(index) = object {
                let (low, high) = figure.bounds(&pose);
                assert_near(scene.cloths[index].bounds.0, low);
                assert_near(scene.cloths[index].bounds.1, high);
            }
        }
        assert!(scene.cloths.iter().map(|cloth| &cloth.pinned).eq(&pinned), "{name}");
        let path = write(&folder, "posed.toml", &scene::to_toml(&scene, folder.path()));
        assert_same(&scene::load(&path, &[]).unwrap(), &scene);
        if name == "dancer" {
            assert_eq!(scene.cloths[0].placement, scene.colliders[0].motion.start, "the dress stays on");
        }
    }
}

#[test]
fn the_angles_shown_give_the_rotation_and_a_pose_out_of_range_is_refused() {
    let start = Pose { centre: Vec3::ZERO, angles: Vec3::ZERO, sides: Vec3::ONE, scale: 1.0 };
    assert_eq!(start.turned(Quat::from_rotation_y(120f32.to_radians())).angles, Vec3::Y * 120.0);
    let steps = || (-4..=4).map(|step| 45.0 * step as f32);
    for angles in steps().flat_map(|x| steps().flat_map(move |y| steps().map(move |z| Vec3::new(x, y, z)))) {
        let rotation = Pose { angles, ..start }.rotation();
        let found = start.turned(rotation).rotation();
        Vec3::AXES.into_iter().for_each(|axis| assert_near(found * axis, rotation * axis));
    }
    assert_eq!(start.resized(Sizing::Free, Some(1), -3.0).size(), Vec3::new(1.0, 1e-3, 1.0));
    let mut scene = scene::load("empty".as_ref(), &[]).unwrap();
    let far = Pose { centre: Vec3::X * 1e6, ..scene.figure(Object::Cloth(0)).pose };
    assert!(scene.set_pose(Object::Cloth(0), &far).unwrap_err().cause.contains("too far"));
}
