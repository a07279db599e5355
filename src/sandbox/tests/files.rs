//! Opening, reloading, saving and recording.

use std::path::PathBuf;

use bevy::prelude::*;

use super::rig::{Rig, source};
use crate::plugin::to_vec3;
use crate::sandbox::desktop::exports::{RECORDINGS, SNAPSHOTS, would_replace};
use crate::sandbox::desktop::recording::Recorder;
use crate::sandbox::desktop::saving;
use crate::sandbox::notices::{Notices, Tone};
use crate::sandbox::opening::Opener;
use crate::sandbox::unsaved::Unsaved;
use crate::scene::{self, Headless, SceneClock, SceneCollider};
use crate::sim::Integrator;

const SHEET: &str = "[[cloth]]\ngrid = { particles = [6, 6] }\nrotation = [90, 0, 0]\npins = [{ top = 0.01 }]\n";
/// A tent, 150 units wide and 80 along Z.
const TENT: &str = "v 0 0 0\nv 150 0 0\nv 150 40 80\nv 0 40 80\nv 0 80 0\nv 150 80 0\nf 1 2 3 4\nf 4 3 6 5\n";

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) -> PathBuf {
        std::fs::write(self.path(name), text).unwrap();
        self.path(name)
    }
}

impl Rig {
    fn notices(&mut self, tone: Tone) -> String {
        let notices = self.world().resource::<Notices>().0.iter().filter(|notice| notice.tone == tone);
        notices.map(|notice| format!("{}: {}\n", notice.title, notice.text)).collect()
    }

    fn time(&mut self) -> f64 {
        self.world().resource::<SceneClock>().time
    }

    fn size(&mut self) -> Vec3 {
        let (low, high) = self.session().scene.bounds();
        high - low
    }

    /// As it starts.
    fn sees_all_the_cloth(&mut self) -> bool {
        let (view, model) =
            (self.eye().0.logical_viewport_rect().unwrap(), self.session().scene.cloths[0].model.clone());
        let places = model.rest_positions().iter().map(|&place| self.on_screen(to_vec3(place)).unwrap());
        let around = places.fold(Rect::EMPTY, |around, place| around.union_point(place));
        view.union(around) == view && around.size().max_element() > 250.0
    }

    fn colliders(&mut self) -> Vec<Vec3> {
        let world = self.world();
        let mut colliders = world.query_filtered::<&Transform, With<SceneCollider>>();
        let mut places: Vec<Vec3> = colliders.iter(world).map(|collider| collider.translation).collect();
        places.sort_by(|a, b| a.z.total_cmp(&b.z));
        places
    }

    fn export(&mut self, name: &str, path: PathBuf) {
        let export = SNAPSHOTS.iter().chain(&RECORDINGS).find(|export| export.name == name).unwrap();
        self.session().requests.push(export.request(export.path_for(&path)));
        self.run(1);
    }
}

#[test]
fn a_dropped_mesh_is_framed_and_its_units_and_up_axis_can_be_chosen() {
    let (folder, mut rig) = (Folder::new(), Rig::new(source("spring", &["solver.rate=7"])));
    rig.drop_files(&[folder.write("notes.pdf", "")]);
    assert!(rig.notices(Tone::Error).contains("notes.pdf") && rig.session().scene.spring.is_some());

    rig.drop_files(&[folder.write("Tent.OBJ", TENT), folder.write("tent.mtl", "")]);
    assert!(rig.notices(Tone::Error).is_empty() && rig.notices(Tone::Warning).contains("centimetres"));
    assert!(rig.sees_all_the_cloth() && rig.session().scene.solver.rate == 60.0);
    for (button, size) in
        [("cm", Vec3::new(1.5, 0.8, 0.8)), ("mm", Vec3::new(0.15, 0.08, 0.08)), ("cm", Vec3::new(1.5, 0.8, 0.8))]
    {
        rig.click(button);
        rig.settle();
        assert!(rig.size().distance(size) < 1e-5 && rig.sees_all_the_cloth(), "{button}: {}", rig.size());
    }
    assert_eq!(rig.notices(Tone::Warning), "");
    assert_eq!(rig.pins().iter().map(|pin| pin.0).collect::<Vec<_>>(), [4, 5], "it hangs by its highest Y");
    rig.click("Z");
    rig.settle();
    assert_eq!(rig.pins().iter().map(|pin| pin.0).collect::<Vec<_>>(), [2, 3], "it hangs by its ridge");

    assert!(rig.world().resource::<Unsaved>().put_aside.is_empty(), "no choice has been lost yet");
    let chosen = rig.size();
    rig.drop_files(&[folder.write("sheet.toml", SHEET)]);
    ["Scene", "Back to my Tent.OBJ", "Reset"].into_iter().for_each(|widget| rig.click(widget));
    assert_eq!(rig.size(), chosen);

    // Work that a choice has put aside outlasts the choice.
    ["Objects", "Ball", "mm"].into_iter().for_each(|widget| rig.click(widget));
    rig.settle();
    rig.drop_files(&[folder.path("sheet.toml")]);
    ["Scene", "Back to my Tent.OBJ"].into_iter().for_each(|widget| rig.click(widget));
    rig.settle();
    assert_eq!(rig.colliders().len(), 2, "the floor and the ball");
}

#[test]
fn a_save_neither_hides_a_later_change_nor_stops_a_file_opening() {
    let folder = Folder::new();
    let mut rig = Rig::new(source(folder.write("scene.toml", SHEET), &[]));
    let pinned = rig.particle_on_screen(30);
    rig.shift_click_at(pinned);
    rig.session().requests.push(saving::request(folder.path("scene.toml")));
    rig.settle();
    rig.shift_click_at(pinned);
    assert_eq!(rig.pins().len(), 6);
    rig.press(KeyCode::F5);
    rig.settle();
    assert!(rig.pins().len() == 7 && rig.notices(Tone::News).contains("Back to my scene.toml"));

    rig.world().resource_mut::<Opener>().open(source("spring", &[]));
    rig.session().requests.push(saving::request(folder.path("copy.toml")));
    rig.settle();
    assert!(folder.path("copy.toml").exists() && rig.session().scene.spring.is_some());
    assert_eq!(rig.world().resource::<Opener>().source.path, PathBuf::from("spring"));
}

#[test]
fn an_edit_reloads_with_the_overrides_and_camera_and_a_broken_one_changes_nothing() {
    let folder = Folder::new();
    let text = "[[cloth]]\nmesh = 'tent.obj'\nscale = 0.01\npins = [{ top = 0.01 }]\n";
    folder.write("tent.obj", TENT);
    let mut rig = Rig::new(source(folder.write("scene.toml", text), &["solver.rate=40"]));
    rig.drag(Vec2::new(1250.0, 50.0), &[Vec2::new(1150.0, 90.0)]);
    rig.run(60);
    let eye = rig.eye().1.translation();

    let before = rig.time();
    folder.write("scene.toml", &format!("{text}fabric = 'denin'\n"));
    rig.settle();
    assert!(rig.notices(Tone::Error).contains("scene.toml:5") && rig.notices(Tone::Error).contains("denim"));
    assert!(rig.time() > before + 0.3, "it runs on");

    folder.write("scene.toml", &format!("gravity = [0, -1, 0]\n{text}"));
    rig.settle();
    assert!(rig.notices(Tone::Error).is_empty() && rig.session().scene.gravity == Vec3::NEG_Y);
    folder.write("tent.obj", &TENT.replace("150", "90"));
    rig.settle();
    assert!((rig.size().x - 0.9).abs() < 1e-5 && rig.session().scene.solver.rate == 40.0);
    assert!(rig.eye().1.translation().distance(eye) < 1e-3);

    folder.write("scene.toml", &format!("camera = {{ position = [1, 2, 3] }}\n{text}"));
    rig.settle();
    assert!(rig.eye().1.translation().distance(Vec3::new(1.0, 2.0, 3.0)) < 1e-3, "an edit of the camera counts");

    folder.write("scene.toml", &text.replace("tent.obj", "later.obj"));
    rig.settle();
    assert!(rig.notices(Tone::Error).contains("later.obj"));
    folder.write("later.obj", &TENT.replace("150", "70"));
    rig.settle();
    assert!((rig.size().x - 0.7).abs() < 1e-5, "a mesh that was missing is watched for");
}

#[test]
fn a_saved_scene_opens_with_the_pins_colliders_settings_and_camera_as_they_were() {
    let folder = Folder::new();
    folder.write("tent.obj", TENT);
    let text = format!("{SHEET}[[collider]]\nmesh = 'tent.obj'\nscale = 0.002\nposition = [0, -2, -1]\n");
    let mut rig = Rig::new(source(folder.write("first.toml", &text), &["air.density=0.5"]));
    let released = rig.particle_on_screen(2);
    rig.shift_click_at(released);
    let corner = rig.particle_on_screen(5);
    rig.drag(corner, &[corner + Vec2::new(-25.0, 10.0)]);
    for widget in ["Objects", "Ball", "Method", "BDF2"] {
        rig.click(widget);
    }
    rig.press(KeyCode::Escape);
    rig.run(3);
    let ball = rig.colliders()[1];
    let from = rig.on_screen(ball).unwrap();
    rig.drag(from, &[from + Vec2::X * 350.0]);
    rig.drag(Vec2::new(1250.0, 50.0), &[Vec2::new(1220.0, 60.0)]);
    rig.run(60);
    // The last pin is made while no step runs.
    rig.press(KeyCode::Space);
    let hem = rig.particle_on_screen(30);
    rig.shift_click_at(hem);
    let (pins, colliders, eye) = (rig.pins(), rig.colliders(), rig.eye().1.translation());
    assert_eq!(pins.iter().map(|pin| pin.0).collect::<Vec<_>>(), [0, 1, 3, 4, 5, 30]);
    assert!(pins[4].1.distance(Vec3::new(0.5, 0.5, 0.0)) > 0.03 && colliders[1].distance(ball) > 0.3);

    std::fs::create_dir(folder.path("other")).unwrap();
    let time = rig.time();
    rig.session().requests.push(saving::request(folder.path("other/saved.toml")));
    rig.settle();
    assert!(rig.notices(Tone::News).contains("saved.toml") && rig.time() == time, "saving does not reload");

    let mut opened = Rig::new(source(folder.path("other/saved.toml"), &[]));
    opened.run(30);
    assert_eq!(opened.pins().len(), pins.len());
    assert!(
        opened.pins().iter().zip(&pins).all(|(a, b)| a.0 == b.0 && a.1.distance(b.1) < 1e-5),
        "{:?}",
        opened.pins()
    );
    assert!(opened.colliders() == colliders && opened.eye().1.translation().distance(eye) < 1e-3);
    let scene = &opened.session().scene;
    assert!(scene.solver.settings.integrator == Integrator::Bdf2 && scene.wind.air_density == 0.5);
}

#[test]
fn unsaved_changes_can_be_had_back_after_an_edit_of_the_file_or_another_scene() {
    let folder = Folder::new();
    let mut rig = Rig::new(source(folder.write("scene.toml", SHEET), &[]));
    let released = rig.particle_on_screen(2);
    rig.shift_click_at(released);
    ["Objects", "Ball", "Method", "BDF2"].into_iter().for_each(|widget| rig.click(widget));
    let arranged = |rig: &mut Rig| {
        (rig.pins().len(), rig.colliders().len(), rig.session().scene.solver.settings.integrator == Integrator::Bdf2)
    };
    let go_back = |rig: &mut Rig| {
        ["Scene", "Back to my scene.toml"].into_iter().for_each(|widget| rig.click(widget));
        rig.settle();
    };

    folder.write("scene.toml", &format!("seconds = 2\n{SHEET}"));
    rig.settle();
    assert!(arranged(&mut rig) == (6, 0, false) && rig.notices(Tone::News).contains("Back to my scene.toml"));
    go_back(&mut rig);
    assert_eq!(arranged(&mut rig), (5, 1, true), "and the earlier edit does not reload it");

    // They are still unsaved, and scenes that were only looked at do not take their place.
    for scene in scene::BUILT_IN {
        rig.world().resource_mut::<Opener>().open(source(scene.name, &[]));
        rig.settle();
        rig.drag(Vec2::new(1270.0, 10.0), &[Vec2::new(1200.0, 30.0)]);
        rig.press(KeyCode::KeyR);
    }
    go_back(&mut rig);
    assert_eq!(arranged(&mut rig), (5, 1, true));
    assert!(rig.world().resource::<Unsaved>().put_aside.is_empty());

    // Nor does one that was changed.
    rig.world().resource_mut::<Opener>().open(source("spring", &[]));
    rig.settle();
    rig.session().scene.seconds = 1.0;
    rig.press(KeyCode::F5);
    rig.settle();
    go_back(&mut rig);
    assert_eq!(arranged(&mut rig), (5, 1, true));
    assert_eq!(rig.world().resource_mut::<Unsaved>().put_aside.pop().unwrap().0.name, "spring");

    let hem = rig.particle_on_screen(30);
    rig.shift_click_at(hem);
    rig.session().requests.push(saving::request(folder.path("scene.toml")));
    rig.settle();
    rig.press(KeyCode::KeyR);
    rig.press(KeyCode::F5);
    rig.settle();
    assert!(arranged(&mut rig) == (6, 1, true) && rig.world().resource::<Unsaved>().put_aside.is_empty());
}

/// The frames of a point cache, which must be whole.
fn point_cache(path: &PathBuf) -> Vec<Vec<Vec3>> {
    let bytes = std::fs::read(path).unwrap();
    let words: &[[u8; 4]] = bytes.as_chunks().0;
    let [points, frames] = [4, 7].map(|word| u32::from_le_bytes(words[word]) as usize);
    assert_eq!(bytes.len(), 32 + 12 * points * frames);
    let all: Vec<Vec3> =
        words[8..].as_chunks::<3>().0.iter().map(|point| point.map(f32::from_le_bytes).into()).collect();
    all.chunks(points).map(Vec::from).collect()
}

#[test]
fn a_recording_of_the_whole_run_is_what_a_run_without_a_window_gives() {
    let folder = Folder::new();
    let path = folder.write("scene.toml", &format!("seconds = 1\nsolver.rate = 30\nair.wind = [0, 0, 3]\n{SHEET}"));
    let mut rig = Rig::new(source(&path, &[]));
    rig.run(7);
    rig.click("Record");
    rig.click("From the start");
    rig.export("Point cache", folder.path("bake"));
    rig.run(25);
    rig.settle();
    let (frames, mut run) = (point_cache(&folder.path("bake.pc2")), Headless::new(&scene::load(&path, &[]).unwrap()));
    assert_eq!(frames.len(), 31);
    for frame in &frames {
        assert!(run.vertices(0).zip(frame).all(|(a, b)| a.distance(*b) < 1e-5), "at {} s", run.time());
        run.step();
    }
    assert!(frames[30][35].distance(frames[0][35]) > 0.1);

    rig.export("Sequence", folder.path("frame.obj"));
    rig.run(25);
    rig.settle();
    assert!(folder.path("frame_0030.obj").exists() && !folder.path("frame_0031.obj").exists());
    assert_eq!(would_replace(&folder.path("frame_####.obj")), Some(folder.path("frame_0000.obj")));
    assert_eq!(would_replace(&folder.path("fram####.obj")), None);
}

#[test]
fn a_recording_of_the_whole_run_keeps_the_pins_made_by_hand_and_is_what_the_saved_scene_gives() {
    let folder = Folder::new();
    let mut rig = Rig::new(source(folder.write("scene.toml", &format!("seconds = 2\nsolver.rate = 30\n{SHEET}")), &[]));
    let released = rig.particle_on_screen(2);
    rig.shift_click_at(released);
    let corner = rig.particle_on_screen(5);
    rig.drag(corner, &[corner + Vec2::new(-25.0, 10.0)]);
    rig.run(20);
    let hem = rig.particle_on_screen(30);
    rig.shift_click_at(hem);
    rig.session().requests.push(saving::request(folder.path("saved.toml")));
    rig.settle();
    let pins = rig.pins();
    assert_eq!(pins.iter().map(|pin| pin.0).collect::<Vec<_>>(), [0, 1, 3, 4, 5, 30]);

    rig.world().resource_mut::<Recorder>().takes_whole_run = true;
    for take in ["first.pc2", "second.pc2"] {
        rig.export("Point cache", folder.path(take));
        rig.run(45);
        rig.settle();
        let frames = point_cache(&folder.path(take));
        let mut run = Headless::new(&scene::load(&folder.path("saved.toml"), &[]).unwrap());
        for frame in &frames {
            assert!(run.vertices(0).zip(frame).all(|(a, b)| a.distance(*b) < 1e-5), "{take} at {} s", run.time());
            run.step();
        }
        assert!(pins.iter().all(|&(particle, place)| frames[60][particle].distance(place) < 1e-5), "{take}");
    }
    rig.press(KeyCode::KeyR);
    assert_eq!(rig.pins().iter().map(|pin| pin.0).collect::<Vec<_>>(), [0, 1, 2, 3, 4, 5]);
}

#[test]
fn a_menu_stays_open_when_a_notice_goes() {
    let mut rig = Rig::new(source("spring", &[]));
    rig.press(KeyCode::F5);
    rig.settle();
    rig.click("Record");
    assert!(rig.notices(Tone::News).contains("Reloaded"));
    rig.world().resource_mut::<Notices>().0.clear();
    rig.click("From the start");
    assert!(rig.world().resource::<Recorder>().takes_whole_run);
}

#[test]
fn a_recording_is_whole_however_it_ends_and_a_failure_is_a_notice() {
    let folder = Folder::new();
    let tent = folder.write("tent.obj", TENT);
    let mut rig = Rig::new(source(&tent, &["cloth.0.scale=0.01"]));
    rig.export("Shape", tent.clone());
    assert!(rig.notices(Tone::Error).contains("reads this file") && std::fs::read_to_string(&tent).unwrap() == TENT);
    rig.export("Animation", folder.path("gone/cloth.glb"));
    while rig.world().resource::<Recorder>().recording.is_some() {
        rig.run(1);
    }
    rig.settle();
    assert!(rig.notices(Tone::Error).contains("cloth.glb was not written"));

    rig.world().resource_mut::<Recorder>().takes_whole_run = true;
    rig.session().scene.seconds = 86_400.0;
    rig.export("Animation", folder.path("day.glb"));
    assert!(
        rig.notices(Tone::Error).contains("over the limit") && rig.world().resource::<Recorder>().recording.is_none()
    );
    rig.world().resource_mut::<Recorder>().takes_whole_run = false;

    for ending in ["Stop", "Add copy", "closed"] {
        rig.export("Point cache", folder.path(ending));
        rig.run(20);
        if ending == "closed" {
            rig.world().clear_all();
        } else {
            rig.click(ending);
            rig.settle();
        }
        // A second of recording, and the frames that the click took.
        assert!((30..45).contains(&point_cache(&folder.path(&format!("{ending}.pc2"))).len()), "{ending}");
    }
    assert_eq!(folder.0.path().read_dir().unwrap().count(), 4, "no temporary file is left");
}
