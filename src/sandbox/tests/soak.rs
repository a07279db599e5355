//! Random use for a long time. `DRAPE_SOAK_MINUTES` sets how long, in simulated time.

use bevy::input::ButtonState;
use bevy::prelude::*;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::rig::{Rig, source};
use crate::plugin::{Anchors, ClothBody, ClothFan, Handful, Positions, Velocities};
use crate::sandbox::bodies::Thrown;
use crate::sandbox::colliders::Likeness;
use crate::sandbox::desktop::saving;
use crate::sandbox::history::History;
use crate::sandbox::overlays::Overlays;
use crate::sandbox::pointer::{Hand, Thing};
use crate::sandbox::session::{Request, Tool};
use crate::sandbox::spring_view::Bob;
use crate::sandbox::tools::keys::TOOL_KEYS;
use crate::sandbox::tools::options::ToolOptions;
use crate::sandbox::unsaved::Unsaved;
use crate::scene::{self, BUILT_IN, Part, SceneCollider};

/// The window right of the panel, in pixels.
const VIEW: Rect = Rect { min: Vec2::new(310.0, 5.0), max: Vec2::new(1275.0, 715.0) };
const ROUNDS: usize = 12;
/// Tables, fonts and buffers have reached their sizes after this many rounds.
const WARM_UP_ROUNDS: usize = 4;
/// Bytes, at any length: tables and caches keep the size of their fullest moment. In an hour, a leak of 15 bytes a
/// frame goes over it.
const MOST_GROWTH: i64 = 500_000;
/// These open dialogs, read on other threads, or make a step so dear that the soak would take hours.
const LEFT_ALONE: [&str; 11] =
    ["Scene", "Tour", "Cloth file", "Mesh file", "Open", "Save", "Export", "Record", "Resolution", "Rate", "Substeps"];

struct Monkey {
    rig: Rig,
    random: TestRng,
    folder: tempfile::TempDir,
    /// How often each kind of thing really happened.
    tally: std::collections::BTreeMap<&'static str, u32>,
}

impl Monkey {
    fn count(&mut self, what: &'static str, has_happened: bool) {
        *self.tally.entry(what).or_default() += u32::from(has_happened);
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        (!choices.is_empty()).then(|| choices[self.random.random_range(0..choices.len())].clone())
    }

    fn somewhere(&mut self) -> Vec2 {
        Vec2::new(self.random.random_range(VIEW.min.x..VIEW.max.x), self.random.random_range(VIEW.min.y..VIEW.max.y))
    }

    /// Usually on a particle, a pin, a collider, a fan or a bob.
    fn on_something(&mut self) -> Vec2 {
        let (drawn, world) = (self.rig.drawn(), self.rig.world());
        let mut solids = world.query_filtered::<&Transform, Or<(With<Likeness>, With<Bob>, With<ClothFan>)>>();
        let solids: Vec<Vec3> = solids.iter(world).map(|solid| solid.translation).collect();
        let mut pins = world.query::<&Anchors>();
        let pins =
            pins.iter(world).flat_map(|pin| &pin.0).filter_map(|&(particle, _)| drawn.get(particle).copied()).collect();
        let kind = self.pick(&[drawn.clone(), drawn, solids, pins]).unwrap();
        let place = self.pick(&kind).and_then(|place| self.rig.on_screen(place));
        place.filter(|place| VIEW.contains(*place)).unwrap_or_else(|| self.somewhere())
    }

    fn show(&mut self, name: &str, side: u32) {
        let mut scene = scene::load(name.as_ref(), &[]).unwrap();
        scene.cloths.iter_mut().for_each(|cloth| *cloth = cloth.regridded([side; 2]).unwrap());
        self.rig.session().requests.push(Request::Show { scene: Box::new(scene), is_reload: false });
    }

    /// The panel may have scrolled down to a section that was opened.
    fn click_near_top(&mut self, widget: &str) {
        self.rig.point_at(Vec2::new(20.0, 300.0));
        for _ in 0..10 {
            if self.rig.widgets.contains_key("Scene") {
                break;
            }
            self.rig.wheel(100.0);
            self.rig.run(6);
        }
        self.rig.click(widget);
    }

    fn drag(&mut self) {
        let from = self.on_something();
        self.drag_from(from);
    }

    /// Sometimes with a key pressed or the scene replaced before the button is let go.
    fn drag_from(&mut self, from: Vec2) {
        let to = self.somewhere();
        let button = self.pick(&[MouseButton::Left, MouseButton::Left, MouseButton::Left, MouseButton::Right]).unwrap();
        self.rig.point_at(from);
        self.rig.button(button, ButtonState::Pressed);
        let is_holding = self.rig.world().resource::<Hand>().hold.is_some();
        self.count("things dragged", is_holding);
        let world = self.rig.world();
        let is_soft = world.query::<&Handful>().iter(world).any(|handful| handful.0.len() > 1);
        let is_fan = world.resource::<Hand>().hold.as_ref().is_some_and(|hold| matches!(hold.thing, Thing::Fan { .. }));
        self.count("soft drags", is_soft);
        self.count("fans dragged", is_fan);
        let frames = self.random.random_range(1..25);
        for frame in 1..=frames {
            self.rig.point_at(from.lerp(to, frame as f32 / frames as f32));
            match self.random.random_range(0..60) {
                0..4 => self.rig.wheel(self.random.random_range(-4.0..4.0)),
                4 => self.press_a_key(),
                5 => self.change_scene(),
                _ => {}
            }
        }
        self.rig.button(button, ButtonState::Released);
    }

    fn press_a_key(&mut self) {
        let key = self
            .pick(&[
                KeyCode::KeyR,
                KeyCode::Space,
                KeyCode::Period,
                KeyCode::KeyF,
                KeyCode::KeyB,
                KeyCode::KeyC,
                KeyCode::KeyA,
                KeyCode::Escape,
                KeyCode::Delete,
            ])
            .unwrap();
        self.rig.press(key);
        self.count("resets", key == KeyCode::KeyR);
    }

    /// Ctrl+Z or Ctrl+Y, up to three times.
    fn undo_or_redo(&mut self) {
        let key = self.pick(&[KeyCode::KeyZ, KeyCode::KeyZ, KeyCode::KeyY]).unwrap();
        (0..self.random.random_range(1..=3)).for_each(|_| self.rig.press_with_control(key));
    }

    /// Pinned particles, thrown balls and fans.
    fn belongings(&mut self) -> [usize; 3] {
        let world = self.rig.world();
        let pins = world.query::<&Anchors>().iter(world).map(|anchors| anchors.0.len()).sum();
        [pins, world.query::<&Thrown>().iter(world).count(), world.query::<&ClothFan>().iter(world).count()]
    }

    /// Takes a tool with any options, clicks and drags with it, and usually puts it down.
    fn use_tool(&mut self, tool: Tool, key: KeyCode) {
        self.rig.press(KeyCode::Escape);
        self.rig.press(key);
        let (drag_radius, brush_radius) = (self.random.random_range(0.0..0.5), self.random.random_range(0.0..0.2));
        let (fan_speed, fan_radius) = (self.random.random_range(0.0..40.0), self.random.random_range(0.01..0.4));
        let brush_unpins = self.random.random_bool(0.3);
        *self.rig.world().resource_mut() =
            ToolOptions { drag_radius, brush_radius, brush_unpins, fan_speed, fan_radius, selected_fan: None };
        let (place, before) = (self.on_something(), self.belongings());
        self.rig.click_at(place);
        let clicked = self.belongings();
        let fan = self.rig.session().scene.fans.last().map(|fan| fan.position).filter(|_| tool == Tool::Fan);
        let from = fan.and_then(|fan| self.rig.on_screen(fan)).filter(|&at| VIEW.contains(at));
        let from = from.unwrap_or_else(|| self.on_something());
        self.drag_from(from);
        let dragged = self.belongings();
        self.count("brush strokes", tool == Tool::Pin && dragged[0].abs_diff(clicked[0]) > 1);
        self.count("balls thrown by a click", clicked[1] > before[1]);
        self.count("fans placed", clicked[2] > before[2]);
        if self.random.random_bool(0.3) {
            self.rig.press(KeyCode::Delete);
        }
        if self.random.random_bool(0.7) {
            self.rig.press(KeyCode::Escape);
        }
    }

    fn change_scene(&mut self) {
        let (name, side) = (self.pick(&coarse_scenes()).unwrap(), self.random.random_range(4..=9));
        self.show(name, side);
        self.count("scene changes", true);
    }

    /// Whatever has been done to the scene, its file opens, with as many pins, colliders and fans.
    fn save(&mut self) {
        let path = self.folder.path().join("saved.toml");
        self.rig.session().requests.push(saving::request(path.clone()));
        self.rig.run(1);
        let (saved, selected, world) =
            (scene::load(&path, &[]).unwrap(), self.rig.session().selected, self.rig.world());
        let mut kept = world.query_filtered::<&SceneCollider, Without<Thrown>>();
        assert_eq!(saved.colliders.len(), kept.iter(world).count());
        assert_eq!(saved.fans.len(), world.query::<&ClothFan>().iter(world).count());
        let mut pins = world.query::<(&Anchors, &ChildOf)>();
        let own = pins.iter(world).filter(|(_, of)| world.get::<Part>(of.parent()).unwrap().copy == selected);
        let in_file: usize = saved.cloths.iter().flat_map(|cloth| &cloth.pinned).map(Vec::len).sum();
        let held: usize = own.map(|(anchors, _)| anchors.0.len()).sum();
        // A pin holds both lips of a slit, and the file has no slits.
        let agree = in_file == held || (self.is_torn() && in_file < held);
        assert!(saved.spring.is_some() || agree, "{in_file} pins in the file, and {held} held");
        self.count("saves", true);
    }

    fn act(&mut self) {
        match self.random.random_range(0..32) {
            0..5 => self.drag(),
            5..7 => {
                let place = self.on_something();
                self.rig.shift_click_at(place);
            }
            7..9 => self.press_a_key(),
            9..11 => self.change_scene(),
            11 => self.rig.session().requests.push(Request::Regrid(self.random.random_range(4..=9))),
            12 => self.save(),
            // Among so many widgets, a click seldom finds this.
            13 => self.click_near_top("Explicit"),
            14..22 => {
                let (tool, key, _) = self.pick(&TOOL_KEYS).unwrap();
                self.use_tool(tool, key);
            }
            22..24 => self.undo_or_redo(),
            _ => {
                let offered = self.rig.widgets.iter().filter(|(name, _)| !LEFT_ALONE.contains(&name.as_str()));
                let places: Vec<Vec2> = offered.map(|(_, &place)| place).collect();
                let place = self.pick(&places).unwrap();
                self.rig.click_at(place);
                self.count("clicks on the panel", true);
            }
        }
        // Or most of the time would be spent paused.
        self.rig.session().is_paused &= self.random.random_bool(0.6);
        self.rig.run(self.random.random_range(4..20));
        let has_blown_up = self.rig.world().resource::<History>().copies.iter().any(|log| log.blow_up.is_some());
        self.count("actions", true);
        let is_torn = self.is_torn();
        self.count("actions with cloth torn or cut", is_torn);
        self.count("actions with a copy blown up", has_blown_up);
    }

    fn is_torn(&mut self) -> bool {
        let world = self.rig.world();
        world.query::<&ClothBody>().iter(world).any(|body| !body.model().origins().is_empty())
    }

    fn assert_none_is_held_twice(&mut self) {
        let (world, mut held) = (self.rig.world(), std::collections::BTreeSet::new());
        for (anchors, cloth) in world.query::<(&Anchors, &ChildOf)>().iter(world) {
            for &(particle, _) in &anchors.0 {
                assert!(held.insert((cloth.parent(), particle)), "two pins hold particle {particle}");
            }
        }
    }

    fn assert_finite(&mut self) {
        let world = self.rig.world();
        assert!(
            world
                .query::<(&Positions, &Velocities)>()
                .iter(world)
                .all(|(x, v)| x.iter().chain(v.iter()).all(|part| part.is_finite()))
        );
        assert!(world.query::<&Transform>().iter(world).all(Transform::is_finite));
        for (_, mesh) in world.resource::<Assets<Mesh>>().iter() {
            for attribute in [Mesh::ATTRIBUTE_POSITION, Mesh::ATTRIBUTE_NORMAL] {
                let values = mesh.attribute(attribute).and_then(|values| values.as_float3()).unwrap();
                assert!(values.as_flattened().iter().all(|value| value.is_finite()));
            }
        }
        let samples = world.resource::<History>().copies.iter().flat_map(|log| &log.samples);
        assert!(samples.into_iter().all(|sample| sample.report.energy().is_finite()));
    }

    /// Bevy keeps a table for each set of components that it has seen. Chance would take many minutes to show it them all.
    fn tour(&mut self) {
        for name in coarse_scenes() {
            self.show(name, 6);
            for key in [KeyCode::KeyB, KeyCode::KeyC, KeyCode::KeyC, KeyCode::Delete, KeyCode::KeyR] {
                self.rig.press(key);
                self.rig.run(20);
                self.drag();
            }
            TOOL_KEYS.into_iter().for_each(|(tool, key, _)| self.use_tool(tool, key));
            self.undo_or_redo();
        }
    }

    /// Back in one and the same state: the entities, meshes, materials and images.
    fn census(&mut self) -> [usize; 4] {
        self.show("ball", 6);
        // The map's one material stays once it has been made.
        *self.rig.world().resource_mut() = Overlays { stretch: true, ..default() };
        // The first click may only close a menu.
        ["Reset", "Plots", "Stability", "Inside the solve"].into_iter().for_each(|widget| self.click_near_top(widget));
        self.rig.run(6);
        *self.rig.world().resource_mut() = Overlays::default();
        // These are kept on purpose, and are as large as whatever was added to them.
        self.rig.world().resource_mut::<Unsaved>().put_aside.clear();
        let world = self.rig.app.world();
        let [meshes, materials, images] = [
            world.resource::<Assets<Mesh>>().len(),
            world.resource::<Assets<StandardMaterial>>().len(),
            world.resource::<Assets<Image>>().len(),
        ];
        [world.entities().count_spawned() as usize, meshes, materials, images]
    }

    fn simulated_minutes(&self) -> f64 {
        self.rig.app.world().resource::<Time<Virtual>>().elapsed_secs_f64() / 60.0
    }
}

/// A mesh or a pattern cannot be made coarse, and would take most of the time.
fn coarse_scenes() -> Vec<&'static str> {
    BUILT_IN.iter().map(|scene| scene.name).filter(|name| !["dancer", "shirt", "pillow"].contains(name)).collect()
}

fn soak(minutes: f64) {
    let random = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
    let mut monkey =
        Monkey { rig: Rig::new(source("spring", &[])), random, folder: tempfile::tempdir().unwrap(), tally: default() };
    let (mut heap, mut rounds) = (0, Vec::with_capacity(ROUNDS));
    monkey.tour();
    let start = monkey.simulated_minutes();
    for round in 1..=ROUNDS {
        let mut census = [0; 4];
        heap += allocation_counter::measure(|| {
            while monkey.simulated_minutes() < start + minutes * round as f64 / ROUNDS as f64 {
                monkey.act();
                monkey.assert_finite();
                monkey.assert_none_is_held_twice();
            }
            census = monkey.census();
        })
        .bytes_current;
        let time = monkey.simulated_minutes();
        println!("{time:5.1} min: entities, meshes, materials and images {census:?}; heap {:+} kB", heap / 1000);
        rounds.push((census, heap));
    }
    println!("{:?}", monkey.tally);
    assert!(monkey.tally.values().all(|&count| count > 0), "{:?}", monkey.tally);
    let (settled, rounds) = (rounds[WARM_UP_ROUNDS - 1], &rounds[WARM_UP_ROUNDS..]);
    assert!(rounds.iter().all(|(census, _)| *census == settled.0), "{rounds:?}");
    assert!(rounds.iter().all(|(_, heap)| heap - settled.1 < MOST_GROWTH), "{rounds:?}");
}

#[test]
fn random_use_leaves_no_nan_and_nothing_behind() {
    let minutes = std::env::var("DRAPE_SOAK_MINUTES").map_or(2.0, |minutes| minutes.parse().unwrap());
    // Allocations are counted on one thread.
    rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(8 << 20).build().unwrap().install(|| soak(minutes));
}
