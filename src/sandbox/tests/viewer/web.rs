//! The web page's side of the viewer, with a made-up browser. `tests/browser` tries a real one.

use std::sync::{Arc, Mutex, MutexGuard};

use bevy::input::touch::TouchPhase::{self, Canceled, Ended, Moved, Started};
use bevy::prelude::*;
use bevy_panorbit_camera::PanOrbitCamera;
use proptest::prelude::*;

use crate::sandbox::notices::Notices;
use crate::sandbox::panel::layout::Layout;
use crate::sandbox::picking::{Addition, MeshPicked, MeshWanted};
use crate::sandbox::pointer::Hand;
use crate::sandbox::session::Tool;
use crate::sandbox::tests::rig::{Rig, source};
use crate::sandbox::web::page::{Delivery, Page};
use crate::sandbox::web::{self, link::Link};
use crate::scene::files::picked;
use crate::scene::{self, BUILT_IN};
use crate::sim::Integrator;

const SHEET: &str = "mtllib maps\\Sheet.MTL\nusemtl green\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n";

#[derive(Default)]
struct Seen {
    picking_for: Option<Option<Addition>>,
    delivery: Option<Delivery>,
    download: Option<(String, String)>,
    link: [Option<String>; 2],
    asks_before_leaving: bool,
}

#[derive(Resource, Clone, Default)]
struct Browser(Arc<Mutex<Seen>>);

impl Browser {
    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.0.lock().unwrap()
    }
}

impl Page for Browser {
    fn pick(&self, addition: Option<Addition>) {
        self.seen().picking_for = Some(addition);
    }

    fn take_delivery(&self) -> Option<Delivery> {
        self.seen().delivery.take()
    }

    fn has_files_over(&self) -> bool {
        false
    }

    fn download(&self, name: &str, text: &str) {
        self.seen().download = Some((name.into(), text.into()));
    }

    fn set_link(&self, scene: Option<&str>, method: Option<&str>) {
        self.seen().link = [scene, method].map(|name| name.map(Into::into));
    }

    fn ask_before_leaving(&self, must_ask: bool) {
        self.seen().asks_before_leaving = must_ask;
    }

    fn offer_status(&self, _: &str) {}
}

/// The flag, paused.
fn visit() -> (Rig, Browser) {
    let mut rig = Rig::furnished(source("empty", &[]), |app, _, _| {
        let browser = Browser::default();
        web::furnish(app.insert_resource(browser.clone()), browser, "?scene=flag");
    });
    rig.session().is_paused = true;
    rig.run(2);
    let browser = rig.world().resource::<Browser>().clone();
    (rig, browser)
}

/// All within one frame.
fn touch(rig: &mut Rig, touches: &[(u64, TouchPhase, Vec2)]) {
    let window = rig.world().query_filtered::<Entity, With<Window>>().single(rig.app.world()).unwrap();
    for &(id, phase, position) in touches {
        rig.world().write_message(TouchInput { phase, position, window, force: None, id });
    }
    rig.run(1);
}

fn orbit(rig: &mut Rig) -> PanOrbitCamera {
    *rig.world().query::<&PanOrbitCamera>().single(rig.app.world()).unwrap()
}

fn middle_of_cloth(rig: &mut Rig) -> Vec2 {
    let drawn = rig.drawn();
    rig.on_screen(drawn.iter().sum::<Vec3>() / drawn.len() as f32).unwrap()
}

#[test]
fn a_link_names_any_scene_and_any_method() {
    for scene in BUILT_IN {
        let link = Link::follow(&format!("?scene={}", scene.name));
        assert!(link.scene.name == scene.name && link.faults.is_empty() && !link.wants_status);
    }
    for method in Integrator::ALL {
        let link = Link::follow(&format!("?utm=1&method={method}&scene=Spring&status"));
        assert!(link.scene.spring.is_some() && link.wants_status);
        assert_eq!((link.scene.solver.settings.integrator, link.faults), (method, vec![]));
    }
    assert_eq!(
        Link::follow("scene=spr%69ng&method=euler+cromer").scene.solver.settings.integrator,
        Integrator::EulerCromer
    );
}

#[test]
fn a_wrong_link_says_why_and_opens_the_rest() {
    let link = Link::follow("?scene=Cargo.toml&method=rk4");
    assert_eq!((&*link.scene.name, link.scene.solver.settings.integrator), (BUILT_IN[0].name, Integrator::Rk4));
    assert!(matches!(&link.faults[..], [fault] if fault.starts_with("scene: no such built-in")), "{:?}", link.faults);
    let link = Link::follow("?scene=spring&method=verlett%ff");
    assert!(link.scene.spring.is_some() && link.faults[0].contains("`verlet`"), "{:?}", link.faults);
    let link = Link::follow("?scene=side-by-side&method=rk4");
    assert!(link.source.overrides.is_empty() && link.faults[0].contains("several methods"));
}

#[test]
fn picked_files_are_found_by_name_alone() {
    picked::keep("scene.toml", "[[cloth]]\nmesh = 'meshes/sheet.obj'\n".into());
    picked::keep("sheet.obj", SHEET.into());
    let load = || scene::load("scene.toml".as_ref(), &[]).unwrap();
    let colour = || load().cloths[0].looks.materials.first().and_then(|material| material.colour);
    assert_eq!(colour(), None);
    picked::keep("sheet.mtl", "newmtl green\nKd 0 1 0\n".into());
    assert_eq!(colour().map(|colour| colour.to_hex()).as_deref(), Some("#00FF00"));
    assert_eq!(load().cloths[0].model.rest_positions().len(), 4);
}

#[test]
fn the_address_follows_and_a_download_saves() {
    let (mut rig, browser) = visit();
    rig.run(4);
    assert!(!browser.seen().asks_before_leaving);
    ["Method", "Baraff-Witkin"].into_iter().for_each(|widget| rig.click(widget));
    rig.run(4);
    assert_eq!(browser.seen().link, [Some("flag".into()), Some("baraff-witkin".into())]);
    assert!(browser.seen().asks_before_leaving);

    rig.click("Save");
    rig.run(4);
    let (name, text) = browser.seen().download.take().unwrap();
    let table: toml::Table = text.parse().unwrap();
    assert_eq!((&*name, table["solver"]["integrator"].as_str()), ("flag.toml", Some("baraff-witkin")));
    assert_eq!(browser.seen().link, [None, None]);
    assert!(!browser.seen().asks_before_leaving);
}

#[test]
fn a_wanted_mesh_is_picked_from_among_its_files() {
    #[derive(Resource)]
    struct Answer(Addition, std::path::PathBuf);
    let (mut rig, browser) = visit();
    rig.world().add_observer(|picked: On<MeshPicked>, mut commands: Commands| {
        commands.insert_resource(Answer(picked.addition, picked.path.clone()));
    });
    rig.world().trigger(MeshWanted(Addition::Collider));
    let addition = browser.seen().picking_for.unwrap();

    let files = vec![("chair.obj".into(), Ok(SHEET.into())), ("huge.png".into(), Err("Too large.".into()))];
    browser.seen().delivery = Some(Delivery { addition, files });
    rig.run(1);
    assert!(!rig.world().contains_resource::<Answer>());
    assert_eq!(rig.world().resource::<Notices>().0[0].title, "huge.png was not opened");

    let files = ["a.mtl", "chair.obj", "z.png"].map(|name| (name.into(), Ok(SHEET.into()))).into();
    browser.seen().delivery = Some(Delivery { addition, files });
    rig.run(1);
    let Answer(addition, path) = rig.world().resource();
    assert_eq!((*addition, path.to_str()), (Addition::Collider, Some("chair.obj")));
}

#[test]
fn a_finger_takes_hold_where_it_landed_however_slow_the_frames() {
    let (mut rig, _) = visit();
    let (start, before) = (middle_of_cloth(&mut rig), orbit(&mut rig));
    let end = start + Vec2::new(30.0, -250.0);
    touch(&mut rig, &[(7, Started, start), (7, Moved, end), (7, Ended, end)]);
    rig.run(1);
    let hold = rig.world().resource::<Hand>().hold.as_ref().map(|hold| [hold.origin, hold.target]).unwrap();
    let [origin, target] = hold.map(|place| rig.on_screen(place).unwrap());
    assert!(origin.distance(start) < 15.0 && (target - origin).distance(end - start) < 1.0, "{origin} {target}");
    rig.run(1);
    assert!(rig.world().resource::<Hand>().hold.is_none());
    assert_eq!(orbit(&mut rig).target_yaw, before.target_yaw);
    assert_eq!(rig.world().query::<&Window>().single(rig.app.world()).unwrap().cursor_position(), None);
}

#[test]
fn a_finger_orbits_as_far_as_the_mouse_and_taps_once() {
    let (mut rig, _) = visit();
    let path = [1200.0, 1150.0, 1100.0].map(|x| Vec2::new(x, 150.0));
    let start = orbit(&mut rig).target_yaw;
    for (phase, place) in [(Started, path[0]), (Moved, path[1]), (Moved, path[2]), (Ended, path[2])] {
        touch(&mut rig, &[(1, phase, place)]);
    }
    rig.run(2);
    let by_finger = orbit(&mut rig).target_yaw - start;
    rig.drag(path[0], &path[1..]);
    let by_mouse = orbit(&mut rig).target_yaw - start - by_finger;
    assert!(by_mouse > 0.3 && (by_finger - by_mouse).abs() < 1e-4, "{by_finger} {by_mouse}");

    let pause = rig.widgets["Pause"];
    touch(&mut rig, &[(2, Started, pause)]);
    touch(&mut rig, &[(2, Ended, pause)]);
    rig.run(3);
    assert!(!rig.session().is_paused);
}

#[test]
fn two_fingers_pan_and_zoom_and_cut_nothing() {
    let (mut rig, _) = visit();
    rig.session().tool = Tool::Cut;
    let (middle, before, particles) = (middle_of_cloth(&mut rig), orbit(&mut rig), rig.drawn().len());
    let pair =
        |phase, middle: Vec2, half: f32| [(1, phase, middle - Vec2::X * half), (2, phase, middle + Vec2::X * half)];
    for landing in pair(Started, middle, 50.0) {
        touch(&mut rig, &[landing]);
    }
    let (focus, shift) = (rig.on_screen(before.focus).unwrap(), Vec2::new(0.0, 40.0));
    (1..=20).for_each(|step| touch(&mut rig, &pair(Moved, middle + shift * step as f32 / 20.0, 50.0)));
    rig.run(20);
    assert!(rig.on_screen(before.focus).unwrap().distance(focus + shift) < 1.0);
    touch(&mut rig, &pair(Moved, middle + shift, 100.0));
    touch(&mut rig, &pair(Ended, middle + shift, 100.0));
    let after = orbit(&mut rig);
    assert!((after.target_radius / before.target_radius - 0.5).abs() < 1e-3);
    assert_eq!((after.target_yaw, rig.drawn().len()), (before.target_yaw, particles));
}

#[test]
fn any_touches_end_with_the_button_up() {
    let rig = std::cell::RefCell::new(visit().0);
    let event = (0..3u64, 0..4usize, 320.0..1280f32, 100.0..600f32, any::<bool>());
    let config = ProptestConfig { cases: 16, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..default() };
    proptest!(config, |(events in prop::collection::vec(event, 1..24))| {
        let (rig, mut is_down, mut frame) = (&mut *rig.borrow_mut(), [false; 3], Vec::new());
        for &(id, phase, x, y, ends_frame) in &events {
            let phase = if is_down[id as usize] { [Moved, Moved, Ended, Canceled][phase] } else { Started };
            is_down[id as usize] = matches!(phase, Started | Moved);
            frame.push((id, phase, Vec2::new(x, y)));
            if ends_frame {
                touch(rig, &std::mem::take(&mut frame));
            }
        }
        frame.extend((0..3).filter(|&id| is_down[id as usize]).map(|id| (id, Canceled, Vec2::ZERO)));
        touch(rig, &frame);
        rig.run(2 + events.len() as u32);
        prop_assert!(!rig.world().resource::<ButtonInput<MouseButton>>().pressed(MouseButton::Left));
        prop_assert!(rig.world().resource::<Hand>().hold.is_none() && orbit(rig).target_focus.is_finite());
    });
}

#[test]
fn on_a_phone_the_controls_and_the_lab_take_turns_under_the_view() {
    let (mut rig, _) = visit();
    let resize = |rig: &mut Rig, width: f32| {
        let world = rig.world();
        let (window, mut own) = world.query::<(Entity, &mut Window)>().single_mut(world).unwrap();
        own.resolution.set(width, 740.0);
        world.write_message(bevy::window::WindowResized { window, width, height: 740.0 });
        rig.run(3);
    };
    let view = |rig: &mut Rig| {
        rig.run(2);
        rig.world().resource::<Layout>().view.unwrap().size()
    };
    resize(&mut rig, 360.0);
    assert!(view(&mut rig).x == 360.0 && view(&mut rig).y > 640.0 && !rig.widgets.contains_key("Explicit"));
    assert!(rig.widgets["Inside the solve"].x < 320.0);
    rig.click("Controls");
    assert!(view(&mut rig).x == 360.0 && view(&mut rig).y > 300.0 && rig.widgets.contains_key("Explicit"));
    rig.click("Plots");
    assert!(view(&mut rig).y < 500.0 && !rig.widgets.contains_key("Explicit"));
    rig.click("Plots");
    assert!(view(&mut rig).y > 640.0);
    resize(&mut rig, 1280.0);
    assert!(rig.widgets.contains_key("Explicit") && !rig.widgets.contains_key("Controls"));
}
