//! Runs the sandbox on one thread and a made-up clock, and sends it the messages that a window would.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::input::keyboard::{Key, KeyboardInput, NativeKey};
use bevy::input::mouse::{MouseButtonInput, MouseMotion, MouseScrollUnit, MouseWheel};
use bevy::input::{ButtonState, InputPlugin, touch::TouchPhase};
use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use bevy::transform::helper::TransformHelper;
use bevy::window::WindowEvent;
use bevy_egui::EguiContext;

use crate::plugin::{Anchors, DrawnMesh};
use crate::sandbox::desktop::jobs::Jobs;
use crate::sandbox::desktop::saving;
use crate::sandbox::opening::{Opener, Source};
use crate::sandbox::panel::widgets::take_landmarks;
use crate::sandbox::session::Session;
use crate::sandbox::{desktop, main_window, window_plugin};
use crate::scene::{self, Part, Scene};

pub const FRAME: Duration = Duration::from_millis(50);

pub struct Rig {
    pub app: App,
    window: Entity,
    /// Where each control was drawn in the latest frame.
    pub widgets: BTreeMap<String, Vec2>,
}

/// Bevy's own systems would use other threads, whose allocations cannot be counted.
fn propagate(mut entities: Query<(Entity, &mut GlobalTransform)>, transforms: TransformHelper) {
    for (entity, mut global) in &mut entities {
        global.set_if_neq(transforms.compute_global_transform(entity).unwrap());
    }
}

pub fn source(path: impl Into<std::path::PathBuf>, sets: &[&str]) -> Source {
    Source { overrides: sets.iter().map(|&set| (set.into(), set.into())).collect(), ..Source::new(path) }
}

impl Rig {
    pub fn new(source: Source) -> Self {
        Self::furnished(source, desktop::furnish)
    }

    pub fn furnished(source: Source, furnish: fn(&mut App, Scene, Source)) -> Self {
        let mut app = App::new();
        let windows = window_plugin(main_window());
        app.add_plugins((TimePlugin, InputPlugin, windows, AssetPlugin::default(), bevy::mesh::MeshPlugin))
            .init_asset::<Image>()
            .init_asset::<Shader>()
            .init_asset::<StandardMaterial>()
            .init_resource::<ManualTextureViews>()
            .add_plugins(bevy::gizmos::GizmoPlugin)
            .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME))
            .add_systems(
                PostUpdate,
                (propagate, bevy::render::camera::camera_system).in_set(TransformSystems::Propagate),
            );
        furnish(&mut app, scene::load(&source.path, &source.overrides).unwrap(), source);
        app.finish();
        for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
        let window = app.world_mut().query_filtered::<Entity, With<Window>>().single(app.world()).unwrap();
        let mut rig = Self { app, window, widgets: default() };
        rig.run(4);
        rig
    }

    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    pub fn session(&mut self) -> Mut<'_, Session> {
        self.world().resource_mut()
    }

    pub fn run(&mut self, frames: u32) {
        for _ in 0..frames {
            self.app.update();
            let world = self.app.world_mut();
            let landmarks = take_landmarks(world.query::<&mut EguiContext>().single_mut(world).unwrap().get_mut());
            self.widgets = landmarks.into_iter().map(|(name, at)| (name, Vec2::new(at.x, at.y))).collect();
        }
    }

    /// Until an edit has been noticed, and the other threads have read and written all that they were given.
    pub fn settle(&mut self) {
        let (started, mut quiet) = (Instant::now(), 0);
        while quiet < 12 {
            self.run(1);
            let world = self.app.world();
            let is_writing = world.get_resource::<Jobs>().is_some_and(|jobs| !jobs.0.is_empty());
            let is_busy = is_writing || world.resource::<Opener>().file_being_read().is_some();
            quiet = if is_busy { 0 } else { quiet + 1 };
            assert!(started.elapsed().as_secs() < 120, "the work never ended");
        }
    }

    fn send<M: Message + Clone + Into<WindowEvent>>(&mut self, message: M) {
        self.world().write_message(message.clone().into());
        self.world().write_message(message);
    }

    pub fn point_at(&mut self, position: Vec2) {
        let window = self.window;
        let mut own = self.world().get_mut::<Window>(window).unwrap();
        let delta = position - own.cursor_position().unwrap_or(position);
        own.set_cursor_position(Some(position));
        self.send(CursorMoved { window, position, delta: Some(delta) });
        self.send(MouseMotion { delta });
        self.run(1);
    }

    pub fn button(&mut self, button: MouseButton, state: ButtonState) {
        self.send(MouseButtonInput { button, state, window: self.window });
        self.run(1);
    }

    pub fn wheel(&mut self, y: f32) {
        self.send(MouseWheel { unit: MouseScrollUnit::Line, x: 0.0, y, window: self.window, phase: TouchPhase::Moved });
        self.run(1);
    }

    pub fn key(&mut self, key_code: KeyCode, state: ButtonState) {
        let logical_key = Key::Unidentified(NativeKey::Unidentified);
        self.send(KeyboardInput { key_code, logical_key, state, text: None, repeat: false, window: self.window });
        self.run(1);
    }

    pub fn press(&mut self, key: KeyCode) {
        self.key(key, ButtonState::Pressed);
        self.key(key, ButtonState::Released);
    }

    pub fn press_with_control(&mut self, key: KeyCode) {
        self.key(KeyCode::ControlLeft, ButtonState::Pressed);
        self.press(key);
        self.key(KeyCode::ControlLeft, ButtonState::Released);
    }

    pub fn click_at(&mut self, place: Vec2) {
        self.drag(place, &[]);
    }

    pub fn click(&mut self, widget: &str) {
        self.run(3);
        self.click_at(
            *self.widgets.get(widget).unwrap_or_else(|| panic!("no `{widget}` in {:?}", self.widgets.keys())),
        );
    }

    pub fn shift_click_at(&mut self, place: Vec2) {
        self.key(KeyCode::ShiftLeft, ButtonState::Pressed);
        self.click_at(place);
        self.key(KeyCode::ShiftLeft, ButtonState::Released);
    }

    pub fn drag(&mut self, from: Vec2, through: &[Vec2]) {
        self.point_at(from);
        self.button(MouseButton::Left, ButtonState::Pressed);
        through.iter().for_each(|&place| self.point_at(place));
        self.button(MouseButton::Left, ButtonState::Released);
    }

    pub fn drop_files(&mut self, paths: &[std::path::PathBuf]) {
        for path in paths {
            self.send(FileDragAndDrop::DroppedFile { window: self.window, path_buf: path.clone() });
        }
        self.settle();
    }

    pub fn eye(&mut self) -> (Camera, GlobalTransform) {
        let mut cameras = self.world().query_filtered::<(&Camera, &GlobalTransform), With<Camera3d>>();
        cameras.single(self.app.world()).map(|(camera, place)| (camera.clone(), *place)).unwrap()
    }

    pub fn on_screen(&mut self, place: Vec3) -> Option<Vec2> {
        let (camera, eye) = self.eye();
        camera.world_to_viewport(&eye, place).ok()
    }

    /// Each pinned particle of the first cloth, and where it is.
    pub fn pins(&mut self) -> Vec<(usize, Vec3)> {
        let (drawn, world) = (self.drawn(), self.world());
        let mut pins: Vec<usize> =
            world.query::<&Anchors>().iter(world).flat_map(|pin| &pin.0).map(|held| held.0).collect();
        pins.sort_unstable();
        pins.into_iter().map(|particle| (particle, drawn[particle])).collect()
    }

    pub fn particle_on_screen(&mut self, particle: usize) -> Vec2 {
        let place = self.drawn()[particle];
        self.on_screen(place).unwrap()
    }

    pub fn saved_and_opened(&mut self) -> Scene {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("saved.toml");
        self.session().requests.push(saving::request(path.clone()));
        self.run(1);
        scene::load(&path, &[]).unwrap()
    }

    /// Every particle as drawn, cloth after cloth.
    pub fn drawn(&mut self) -> Vec<Vec3> {
        let mut cloths = self.world().query::<(&Part, &DrawnMesh)>();
        let cloths = cloths.iter(self.app.world()).sort::<&Part>();
        cloths.flat_map(|(_, drawn)| drawn.shown.iter().map(|&place| place + drawn.offset)).collect()
    }
}
