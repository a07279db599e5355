//! The toolbar and its tools, under the mouse.

use bevy::input::ButtonState;
use bevy::prelude::*;

use super::rig::{Rig, source};
use crate::plugin::{Anchors, ClothFan};
use crate::sandbox::panel::layout::Layout;
use crate::sandbox::pointer::Hand;
use crate::sandbox::session::Tool;
use crate::sandbox::tools::fans::aim_handle;
use crate::sandbox::tools::options::ToolOptions;
use crate::scene::weight::BodyOf;
use crate::scene::{self, Headless, Part, SceneClock, SceneCollider};

/// An upright square metre of 21² particles that faces the camera, hung by its top row.
const SHEET: &str = "camera = { position = [0, 1, 2.5], target = [0, 1, 0] }
[[cloth]]
grid = { size = [1, 1], particles = [21, 21] }
position = [0, 1, 0]
rotation = [90, 0, 0]
pins = [{ top = 0.01 }]
[[collider]]
plane = {}
";
const MIDDLE: usize = 220;

fn open(text: &str) -> Rig {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sheet.toml");
    std::fs::write(&path, text).unwrap();
    // With no desktop, nothing watches the file.
    Rig::furnished(source(path, &[]), crate::sandbox::add_viewer::<()>)
}

fn count<C: Component>(rig: &mut Rig) -> usize {
    let world = rig.world();
    world.query::<&C>().iter(world).count()
}

fn options(rig: &mut Rig) -> Mut<'_, ToolOptions> {
    rig.world().resource_mut()
}

/// The pinned particles of one copy, but for the top row.
fn pinned(rig: &mut Rig, copy: usize) -> Vec<usize> {
    let world = rig.world();
    let mut pins = world.query::<(&Anchors, &ChildOf)>();
    let own = pins.iter(world).filter(|(_, of)| world.get::<Part>(of.parent()).unwrap().copy == copy);
    let mut particles = Vec::from_iter(own.flat_map(|(pin, _)| &pin.0).map(|held| held.0).filter(|&it| it > 20));
    particles.sort_unstable();
    particles
}

/// The scene as a file gives it back.
fn reopened(rig: &mut Rig) -> scene::Scene {
    let arranged =
        rig.world().resource_scope(|world, session| crate::sandbox::rebuilding::as_arranged(world, &session));
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.toml"), scene::to_toml(&arranged, folder.path())).unwrap();
    scene::load(&folder.path().join("a.toml"), &[]).unwrap()
}

#[test]
fn each_tool_has_a_button_a_key_and_only_its_own_options() {
    let mut rig = open(SHEET);
    let all = ["Drag radius", "Brush radius", "Brush pins", "Brush unpins", "Fan speed", "Fan size", "Remove fan"];
    for (name, key, own) in [
        ("Pin", KeyCode::KeyP, &all[1..4]),
        ("Cut", KeyCode::KeyC, &[]),
        ("Throw", KeyCode::KeyT, &[]),
        ("Fan", KeyCode::KeyW, &all[4..]),
        ("Arrange", KeyCode::KeyA, &[]),
        ("Drag", KeyCode::KeyD, &all[..1]),
    ] {
        rig.press(key);
        let by_key = std::mem::take(&mut rig.session().tool);
        rig.click(name);
        rig.run(2);
        assert!(format!("{by_key:?}") == name && rig.session().tool == by_key, "{name}");
        assert_eq!(Vec::from_iter(all.into_iter().filter(|&it| rig.widgets.contains_key(it))), own);
        let view = rig.world().resource::<Layout>().view.unwrap();
        assert!(own.iter().chain([&name]).all(|&it| view.contains(rig.widgets[it].to_array().into())));
    }
    assert_eq!(
        (count::<BodyOf>(&mut rig), count::<ClothFan>(&mut rig)),
        (0, 0),
        "a click on a button is not one in the view"
    );
    [KeyCode::KeyC, KeyCode::KeyB, KeyCode::Space].into_iter().for_each(|key| rig.press_with_control(key));
    assert!(rig.session().tool == Tool::Drag && !rig.session().is_paused && count::<BodyOf>(&mut rig) == 0);
    assert!(!Rig::new(source("spring", &[])).widgets.contains_key("Drag"));
}

#[test]
fn a_soft_drag_holds_the_cloth_round_the_vertex_less_and_less_firmly() {
    // A level sheet with no pins hangs from the hand by its middle.
    let droops = [0.0, 0.3].map(|radius| {
        let mut rig = open("camera = { position = [0, 2, 1], target = [0, 0, 0] }\n[[cloth]]\ngrid = { size = [1, 1], particles = [21, 21] }");
        options(&mut rig).drag_radius = radius / 2f32.sqrt();
        [KeyCode::Space, KeyCode::KeyR].into_iter().for_each(|key| rig.press(key));
        let from = rig.particle_on_screen(MIDDLE);
        rig.point_at(from);
        rig.button(MouseButton::Left, ButtonState::Pressed);
        rig.press(KeyCode::Space);
        (1..=5).for_each(|step| rig.point_at(from + Vec2::X * 10.0 * step as f32));
        while rig.world().resource::<SceneClock>().time < 3.0 {
            rig.run(1);
        }
        let (hand, drawn) = (rig.world().resource::<Hand>().hold.as_ref().unwrap().target, rig.drawn());
        assert!(hand.x > 0.08 && drawn[MIDDLE].distance(hand) < 0.01, "{} for {hand}", drawn[MIDDLE]);
        [2, 5, 8].map(|columns| drawn[MIDDLE].y - drawn[MIDDLE + columns].y)
    });
    let [hard, soft] = droops;
    println!("the droop 10, 25 and 40 cm out, from one vertex and from a radius of 30 cm: {droops:.3?}");
    assert!(hard[0] > 0.05 && soft[0] < 0.005 && soft[1] > soft[0] + 0.005 && soft[2] > soft[1] + 0.05, "{droops:?}");
    assert!(soft[1] < hard[1] - 0.05, "{droops:?}");
}

#[test]
fn the_brush_pins_and_unpins_every_copy_and_its_pins_are_saved_where_they_hold() {
    let mut rig = open(&format!(
        "variant = [{{ integrator = 'bdf2' }}, {{ integrator = 'implicit-euler' }}]\nair.wind = [0, 0, -1]\n{SHEET}"
    ));
    rig.run(10);
    rig.press(KeyCode::Space);
    rig.click("Pin");
    // 6 cm takes in the rows above and below, but not the diagonals.
    options(&mut rig).brush_radius = 0.06 / 2f32.sqrt();
    let (eye, [from, to]) = (rig.eye().1, [215, 225].map(|particle| rig.particle_on_screen(particle)));
    rig.drag(from, &[from.midpoint(to), to]);
    let stroke = Vec::from_iter((194..=204).chain(214..=226).chain(236..=246));
    assert_eq!([pinned(&mut rig, 0), pinned(&mut rig, 1)], [stroke.clone(), stroke.clone()]);
    assert_eq!(count::<Anchors>(&mut rig), 2 * 3, "a pin for each frame of the stroke, and the scene's");

    rig.click("Brush unpins");
    let [above, below] = [157, 283].map(|particle| rig.particle_on_screen(particle));
    rig.drag(above, &[below]);
    let mut left = Vec::from_iter(stroke.into_iter().filter(|particle| !(9..=11).contains(&(particle % 21))));
    assert_eq!([pinned(&mut rig, 0), pinned(&mut rig, 1)], [left.clone(), left.clone()]);

    // A click toggles one, whichever way the brush is set.
    [430, 194].map(|particle| rig.particle_on_screen(particle)).into_iter().for_each(|place| rig.click_at(place));
    left.remove(0);
    left.push(430);
    assert_eq!([pinned(&mut rig, 0), pinned(&mut rig, 1)], [left.clone(), left.clone()]);
    assert_eq!(rig.eye().1, eye, "the brush does not turn the camera");

    let (held, saved) = (rig.drawn(), reopened(&mut rig));
    let mut run = Headless::new(&saved);
    (0..62).for_each(|_| run.step());
    let places = Vec::from_iter(run.vertices(0));
    let shift = places[0] - held[0];
    assert!(left.iter().all(|&particle| (places[particle] - shift).distance(held[particle]) < 1e-4));
    assert_eq!(saved.cloths[0].pinned.iter().flatten().count(), 21 + left.len());
}

#[test]
fn a_stroke_and_a_fan_are_each_undone_and_redone_whole() {
    let mut rig = open(SHEET);
    rig.press(KeyCode::KeyP);
    let [from, to] = [215, 225].map(|particle| rig.particle_on_screen(particle));
    rig.drag(from, &[from.midpoint(to), to]);
    rig.press(KeyCode::KeyW);
    rig.click_at(Vec2::new(1150.0, 300.0));
    let state = |rig: &mut Rig| (pinned(rig, 0), count::<ClothFan>(rig));
    let stroke = Vec::from_iter(215..=225);
    assert_eq!(state(&mut rig), (stroke.clone(), 1));
    let (undo, redo) = (KeyCode::KeyZ, KeyCode::KeyY);
    for (key, pins, fans) in [(undo, &stroke[..], 0), (undo, &[], 0), (redo, &stroke, 0), (redo, &stroke, 1)] {
        rig.press_with_control(key);
        assert_eq!(state(&mut rig), (pins.to_vec(), fans));
    }
}

#[test]
fn the_brush_stops_while_the_scene_can_still_be_saved_and_leaves_no_empty_pin() {
    let mut rig = open(&SHEET.replace("[21, 21]", "[60, 60]"));
    [KeyCode::Space, KeyCode::KeyP].into_iter().for_each(|key| rig.press(key));
    let (before, entities) = (rig.pins().len(), count::<Anchors>(&mut rig));
    let way = [[12, 22], [30, 22], [48, 22], [48, 35], [48, 48], [30, 48], [12, 48]]
        .map(|[i, j]| rig.particle_on_screen(i + 60 * j));
    options(&mut rig).brush_radius = 0.15;
    rig.drag(way[0], &way[1..]);
    assert!(rig.world().resource::<Hand>().press.unwrap().is_out_of_pins);
    let held = rig.pins().len();
    assert!(
        (1000..=2000).contains(&held) && reopened(&mut rig).cloths[0].pinned.iter().flatten().count() == held,
        "{held}"
    );
    options(&mut rig).brush_unpins = true;
    rig.drag(way[0], &way[1..]);
    assert_eq!((rig.pins().len(), count::<Anchors>(&mut rig)), (before, entities));
}

#[test]
fn a_click_throws_a_ball_at_the_place_and_a_drag_only_orbits() {
    let mut rig = open(SHEET);
    rig.click("Throw");
    let (place, eye) = (rig.particle_on_screen(320), rig.eye().1);
    rig.click_at(place);
    let (aimed_at, mut nearest) = (rig.drawn()[320], f32::MAX);
    for _ in 0..8 {
        rig.run(1);
        let world = rig.world();
        let ball = world.query_filtered::<&Transform, With<BodyOf>>().single(world).unwrap();
        nearest = nearest.min(ball.translation.distance(aimed_at));
    }
    assert!(nearest < 0.2, "{nearest}");
    rig.drag(place, &[place + Vec2::X * 60.0]);
    assert!(count::<BodyOf>(&mut rig) == 1 && rig.eye().1 != eye);
}

#[test]
fn no_click_or_stray_key_deletes_a_collider() {
    let mut rig = open(&format!("{SHEET}[[collider]]\nbox = {{ size = [0.3, 0.3, 0.3] }}\nposition = [0.7, 0.6, 0]"));
    let chair = rig.on_screen(Vec3::new(0.7, 0.6, 0.15)).unwrap();
    let world = rig.world();
    let collider = scene::colliders_in_order(world)[1];
    for tool in ["Drag", "Pin", "Cut", "Fan"] {
        rig.click(tool);
        // As it is when it has just been added.
        rig.session().selected_collider = Some(collider);
        rig.shift_click_at(chair);
        rig.press(KeyCode::Backspace);
        rig.click_at(chair);
        rig.press(KeyCode::Delete);
        assert_eq!(count::<SceneCollider>(&mut rig), 2, "{tool}");
    }
    rig.session().selected_collider = None;
    rig.click("Drag");
    rig.click_at(chair);
    assert_eq!(rig.session().selected_collider, None);
    rig.click("Arrange");
    rig.session().selected_collider = Some(collider);
    rig.press(KeyCode::Delete);
    assert_eq!(count::<SceneCollider>(&mut rig), 1);
}

#[test]
fn a_fan_is_placed_moved_aimed_saved_and_removed() {
    let mut rig = open(SHEET);
    rig.click("Fan");
    let (middle, place) = (rig.drawn()[MIDDLE], rig.particle_on_screen(MIDDLE));
    let misses = |fan: &scene::fans::FanEntry, target: Vec3| (target - fan.position).angle_between(fan.direction);
    rig.click_at(place);
    let placed = rig.session().scene.fans[0];
    assert!(misses(&placed, middle) < 0.01 && placed.position.z > 0.2, "{placed:?}");
    rig.run(30);
    assert!(rig.drawn()[MIDDLE].z < -0.05, "it blows the cloth back: {}", rig.drawn()[MIDDLE]);

    let (grip, eye) = (rig.on_screen(placed.position).unwrap(), rig.eye().1);
    rig.click_at(grip);
    assert_eq!(rig.session().scene.fans, [placed], "a click on it changes nothing");
    rig.drag(grip, &[grip + Vec2::new(-60.0, 40.0)]);
    let moved = rig.session().scene.fans[0];
    assert!(rig.on_screen(moved.position).unwrap().distance(grip + Vec2::new(-60.0, 40.0)) < 1.0);
    assert!(misses(&moved, middle) < 0.02, "it stays aimed: {moved:?}");

    let handle = aim_handle(&moved, &rig.session().scene);
    let handle = rig.on_screen(handle).unwrap();
    rig.drag(handle, &[handle - Vec2::Y * 100.0]);
    let aimed = rig.session().scene.fans[0];
    assert!(aimed.position == moved.position && aimed.direction.y > moved.direction.y + 0.2 && rig.eye().1 == eye);
    let speed = rig.widgets["Fan speed"];
    rig.drag(speed, &[speed + Vec2::X * 10.0, speed + Vec2::X * 30.0]);
    rig.press(KeyCode::KeyR);
    let (fans, world) = (rig.session().scene.fans.clone(), rig.world());
    let (fan, pose) = world.query::<(&ClothFan, &Transform)>().single(world).unwrap();
    assert!(
        fan.speed > aimed.speed + 2.0 && fan.speed == fans[0].speed && pose.forward().distance(aimed.direction) < 1e-5
    );
    assert_eq!(reopened(&mut rig).fans, fans);

    // One in empty space stands under the pointer.
    let beside = Vec2::new(1150.0, 300.0);
    rig.click_at(beside);
    let second = rig.session().scene.fans[1];
    assert!(rig.on_screen(second.position).unwrap().distance(beside) < 1.0 && misses(&second, middle) < 0.4);
    rig.click("Remove fan");
    rig.press(KeyCode::Delete);
    assert!(rig.session().scene.fans == fans && count::<ClothFan>(&mut rig) == 1, "none is selected");
    let grip = rig.on_screen(aimed.position).unwrap();
    rig.click_at(grip);
    rig.press(KeyCode::Delete);
    assert!(rig.session().scene.fans.is_empty() && count::<ClothFan>(&mut rig) == 0);
}

#[test]
fn a_fan_in_a_file_blows_with_no_window_and_one_with_no_direction_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let load = |direction: &str| {
        let fan = format!("{SHEET}[[fan]]\nposition = [0, 0.8, 0.5]\ndirection = {direction}\n");
        std::fs::write(folder.path().join("fan.toml"), fan).unwrap();
        scene::load(&folder.path().join("fan.toml"), &[])
    };
    let [towards, away] = ["[0, 0, -7]", "[0, 0, 1]"].map(|direction| {
        let mut run = Headless::new(&load(direction).unwrap());
        (0..60).for_each(|_| run.step());
        run.vertices(0).nth(430).unwrap().z
    });
    assert!(towards < -0.1 && away.abs() < 1e-3, "{towards}, {away}");
    let error = load("[0, 0, 0]").err().unwrap().to_string();
    assert!(error.contains("fan.toml:11") && error.contains("fan.0.direction"), "{error}");
}
