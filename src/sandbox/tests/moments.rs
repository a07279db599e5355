//! Undo, redo, the timeline, and the question before closing.

use bevy::prelude::*;
use bevy::window::WindowCloseRequested;

use super::rig::{Rig, source};
use crate::plugin::{Positions, Simulation};
use crate::sandbox::history::History;
use crate::sandbox::rewind::timeline::{self, MOST_BYTES, Timeline};
use crate::sandbox::rewind::undo::{Edits, Way};
use crate::sandbox::session::{Request, Session, Tool};
use crate::scene::weight::BodyOf;
use crate::scene::{self, Part, SceneClock, SceneCollider};
use crate::sim::Integrator;

const SMALL: &str = "cloth.0.grid.particles=[13,11]";

impl Rig {
    fn now(&mut self) -> f64 {
        self.world().resource::<SceneClock>().time
    }

    /// Every particle, then every body.
    fn state(&mut self) -> Vec<Vec3> {
        let world = self.world();
        let mut cloths = world.query::<(&Part, &Positions)>();
        let mut state =
            Vec::from_iter(cloths.iter(world).sort::<&Part>().flat_map(|(_, positions)| positions.to_vec()));
        let mut bodies = world.query_filtered::<&Transform, With<BodyOf>>();
        let mut bodies = Vec::from_iter(bodies.iter(world).map(|body| body.translation));
        bodies.sort_by(|a, b| a.x.total_cmp(&b.x));
        state.extend(bodies);
        state
    }

    fn pause(&mut self) {
        self.session().is_paused = true;
        self.run(2);
    }

    fn scrub_to(&mut self, time: f64) {
        self.session().requests.push(timeline::go_to(time));
        self.run(2);
    }

    fn run_until(&mut self, time: f64) {
        self.pause();
        while self.now() < time - 1e-3 {
            self.session().step_once();
            self.run(2);
        }
    }

    fn with_control(&mut self, key: KeyCode) {
        self.key(KeyCode::ControlLeft, bevy::input::ButtonState::Pressed);
        self.press(key);
        self.key(KeyCode::ControlLeft, bevy::input::ButtonState::Released);
    }

    fn collider_count(&mut self) -> usize {
        let world = self.world();
        world.query::<&SceneCollider>().iter(world).count()
    }

    fn asked_to_close(&mut self) -> bool {
        self.world().write_message(WindowCloseRequested { window: Entity::PLACEHOLDER });
        self.run(1);
        self.app.should_exit().is_some()
    }
}

fn farthest(a: &[Vec3], b: &[Vec3]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
}

/// The first run is the reference. Friction and BDF2 start afresh, so the second is only near it.
#[test]
fn going_on_from_a_moment_repeats_what_came_after_it() {
    let scenes: [(&str, &[&str], [f64; 3]); 7] = [
        ("flag", &[SMALL], [0.5, 0.7, 1.0]),
        ("spring", &[], [0.3, 0.5, 0.6]),
        ("cape", &[], [0.2, 0.3, 0.5]),
        ("hammock", &[SMALL], [0.1, 0.3, 0.5]),
        ("pillow", &["cloth.0.cell=0.03"], [0.05, 0.2, 1.2]),
        ("pillow", &["cloth.0.cell=0.03"], [0.9, 1.1, 1.4]),
        ("dancer", &["settle=0.1"], [0.05, 0.15, 0.25]),
    ];
    for (name, sets, [from, to, end]) in scenes {
        let mut rig = Rig::new(source(name, sets));
        rig.pause();
        rig.session().requests.push(Request::Reset);
        let [then, later, last] = [from, to, end].map(|time| {
            rig.run_until(time);
            rig.state()
        });
        rig.scrub_to(from);
        assert!(rig.state() == then, "{name}");
        rig.scrub_to(end);
        assert!(rig.state() == last, "{name}");
        rig.scrub_to(from);
        rig.run_until(to);
        let (miss, travel) = (farthest(&rig.state(), &later), farthest(&then, &later));
        println!("{name} is {miss} m off, after moving {travel} m");
        assert!(miss < 0.1 * travel + 1e-3, "{name}");
        let [_, newest] = rig.world().resource::<Timeline>().reach().unwrap();
        let plotted = rig.world().resource::<History>().copies[0].samples.back().unwrap().time;
        assert!((newest - to).abs() < 1e-3 && (plotted - to).abs() < 1e-3, "{name}: {newest}, {plotted}");
    }
}

#[test]
fn the_timeline_mends_and_tears_again() {
    let mut rig = Rig::new(source("tear", &[SMALL]));
    rig.run_until(0.25);
    let whole = rig.state();
    rig.run_until(0.9);
    let cut = rig.state();
    assert!(cut.len() > whole.len());
    for (time, state) in [(0.25, &whole), (0.9, &cut), (0.25, &whole), (0.9, &cut)] {
        rig.scrub_to(time);
        assert!(rig.state() == *state && rig.drawn().len() == state.len());
    }
    rig.run_until(1.0);
    assert!(farthest(&rig.state(), &cut) < 0.1);
}

#[test]
fn the_timeline_keeps_to_its_span_and_counts_its_memory() {
    let mut rig = Rig::new(source("flag", &[SMALL]));
    while rig.now() < 11.5 {
        rig.run(1);
    }
    let timeline = std::mem::take(&mut *rig.world().resource_mut::<Timeline>());
    let ([first, last], stated) = (timeline.reach().unwrap(), timeline.bytes());
    assert!(last > 11.0 && (last - first - 10.0).abs() < 0.02 && stated < MOST_BYTES);
    let freed = -allocation_counter::measure(move || drop(timeline)).bytes_current as f64;
    assert!((freed / stated as f64 - 1.0).abs() < 0.15, "{stated} bytes were stated, and {freed} freed");
}

#[test]
fn each_kind_of_edit_is_undone_and_redone() {
    let mut rig = Rig::new(source("table", &[SMALL]));
    rig.run(10);
    rig.pause();
    let edits: [fn(&mut Rig); 8] = [
        |rig| {
            let place = rig.particle_on_screen(70);
            rig.shift_click_at(place);
        },
        |rig| rig.click("Add copy"),
        |rig| rig.press(KeyCode::KeyB),
        |rig| {
            let table = scene::colliders_in_order(rig.world())[1];
            rig.session().tool = Tool::Arrange;
            rig.session().selected_collider = Some(table);
            rig.run(2);
            rig.press(KeyCode::Delete);
            rig.press(KeyCode::Escape);
        },
        |rig| {
            let [from, to] = [28, 114].map(|particle| rig.particle_on_screen(particle) + Vec2::new(3.0, 2.0));
            rig.press(KeyCode::KeyC);
            rig.drag(from, &[from.midpoint(to), to]);
            rig.press(KeyCode::KeyC);
        },
        |rig| rig.press(KeyCode::KeyR),
        |rig| rig.session().requests.push(Request::Regrid(9)),
        |rig| rig.click("Explicit"),
    ];
    let version = |rig: &mut Rig| {
        rig.run(12);
        let text = scene::to_toml(&scene::Scene { camera: None, ..rig.saved_and_opened() }, "".as_ref());
        (text, rig.state(), rig.collider_count(), rig.now())
    };
    let mut versions = vec![version(&mut rig)];
    for edit in edits {
        edit(&mut rig);
        versions.push(version(&mut rig));
        assert!(
            versions[versions.len() - 2] != versions[versions.len() - 1],
            "edit {} did nothing",
            versions.len() - 2
        );
    }
    for (index, expected) in versions.iter().enumerate().rev().skip(1) {
        rig.with_control(KeyCode::KeyZ);
        assert!(version(&mut rig) == *expected, "undoing edit {index}");
    }
    assert!(!rig.world().resource::<Edits>().can_go(Way::Back));
    for (index, expected) in versions[1..].iter().enumerate() {
        rig.click("Redo");
        assert!(version(&mut rig) == *expected, "redoing edit {index}");
    }
}

#[test]
fn playing_is_no_edit() {
    let mut rig = Rig::new(source("flag", &[SMALL]));
    let place = rig.particle_on_screen(70);
    rig.drag(place, &[place + 30.0, place + 60.0]);
    rig.drag(Vec2::new(1200.0, 600.0), &[Vec2::new(1150.0, 590.0)]);
    [KeyCode::Space, KeyCode::Period, KeyCode::Space, KeyCode::KeyR].into_iter().for_each(|key| rig.press(key));
    rig.run(20);
    rig.click("Timeline");
    rig.run(12);
    assert!(!rig.world().resource::<Edits>().can_go(Way::Back) && rig.asked_to_close());
}

#[test]
fn undo_takes_back_a_blow_up() {
    let mut rig = Rig::new(source("swing", &[SMALL]));
    rig.click("Explicit");
    rig.run(30);
    assert!(rig.world().resource::<History>().has_all_blown_up());
    rig.click("Undo");
    let then = rig.now();
    rig.run_until(then + 0.5);
    let [first, _] = rig.world().resource::<Timeline>().reach().unwrap();
    assert!(first < then - 0.1, "the timeline has lost what came before the edit");
    let world = rig.world();
    assert_eq!(world.resource::<Session>().solver(0).settings.integrator, Integrator::ImplicitEuler);
    assert!(world.query::<&Simulation>().iter(world).all(|simulation| !simulation.is_halted()));
    assert!(rig.state().iter().all(|place| place.length() < 5.0));
}

#[test]
fn closing_asks_until_the_work_is_saved_or_given_up() {
    let mut rig = Rig::new(source("flag", &[SMALL]));
    rig.click("Add copy");
    assert!(!rig.asked_to_close());
    rig.click("Cancel");
    rig.saved_and_opened();
    assert!(rig.asked_to_close());

    let mut rig = Rig::new(source("flag", &[SMALL]));
    ["Add copy", "Scene", "spring"].into_iter().for_each(|widget| rig.click(widget));
    rig.settle();
    assert!(!rig.asked_to_close());
    rig.click("Close without saving");
    assert!(rig.app.should_exit().is_some());
}
