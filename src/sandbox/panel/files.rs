//! The top of the panel: which scene this is, and the buttons that open, save, export and record.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui::containers::menu::{MenuButton, MenuConfig};
use bevy_egui::egui::{self, Button, PopupCloseBehavior, RichText, Ui};

use super::dialog::{Dialog, Purpose};
use super::mesh;
use super::widgets::{Dial, FAINT, Marked, RECORDING, item, menu};
use crate::sandbox::files::exports::{Export, RECORDINGS, SNAPSHOTS};
use crate::sandbox::files::file_name;
use crate::sandbox::files::jobs::Jobs;
use crate::sandbox::files::opening::{Opener, Source};
use crate::sandbox::files::recording::{Recorder, Recording};
use crate::sandbox::files::unsaved::{Unsaved, way_back};
use crate::sandbox::session::{Request, Session};
use crate::scene::{BUILT_IN, MAX_SECONDS, Scene};

const BUTTON_HEIGHT: f32 = 22.0;

#[derive(SystemParam)]
pub struct Files<'w> {
    pub opener: ResMut<'w, Opener>,
    dialog: ResMut<'w, Dialog>,
    recorder: ResMut<'w, Recorder>,
    jobs: Res<'w, Jobs>,
    unsaved: Res<'w, Unsaved>,
}

impl Files<'_> {
    /// A line for each file that is being read or finished.
    pub fn work_in_progress(&self) -> Vec<String> {
        let reading = self.opener.file_being_read().map(|path| format!("Reading {}", file_name(path)));
        reading.into_iter().chain(self.jobs.0.iter().map(|job| format!("Writing {}", file_name(&job.path)))).collect()
    }

    fn ask(&mut self, purpose: Purpose) {
        self.dialog.ask(purpose, &self.opener);
    }
}

/// From Bevy's keys, since egui misses a Ctrl that is down and up again within one slow frame.
pub fn shortcuts(keys: Res<ButtonInput<KeyCode>>, mut files: Files) {
    let control = [KeyCode::ControlLeft, KeyCode::ControlRight, KeyCode::SuperLeft, KeyCode::SuperRight];
    let has_control = keys.any_pressed(control) || keys.any_just_released(control);
    for key in keys.get_just_pressed() {
        match key {
            _ if files.dialog.is_open() || files.recorder.recording.is_some() => {}
            KeyCode::KeyO if has_control => files.ask(Purpose::Open),
            KeyCode::KeyS if has_control => files.ask(Purpose::Save),
            KeyCode::F5 => files.opener.reload(),
            _ => {}
        }
    }
}

pub fn show(ui: &mut Ui, session: &mut Session, files: &mut Files) {
    ui.label(RichText::new("Drape").size(22.0).strong());
    menu(ui, "Scene", "Open a built-in scene", file_name(session.scene.name.as_ref()), |ui| {
        for (scene, _) in &files.unsaved.put_aside {
            if item(ui, &way_back(scene), &format!("{}, with the changes that you had not saved", scene.name), false) {
                session.requests.push(Request::GoBack(scene.name.clone()));
            }
        }
        if !files.unsaved.put_aside.is_empty() {
            ui.separator();
        }
        for scene in BUILT_IN {
            if item(ui, scene.name, scene.summary(), session.scene.name == scene.name) {
                files.opener.open(Source::new(scene.name));
            }
        }
    });
    match &files.recorder.recording {
        Some(recording) if progress(ui, recording, session.is_paused) => files.recorder.stop(),
        Some(_) => {}
        None => buttons(ui, session, files),
    }
    if let Some(changed) = mesh::show(ui, &files.opener.source, &session.scene) {
        files.opener.open(changed);
    }
    ui.separator();
}

fn buttons(ui: &mut Ui, session: &mut Session, files: &mut Files) {
    ui.columns(4, |columns| {
        let [open, save, export, record] = columns else { return };
        let plain = [
            (open, "Open", Purpose::Open, "Open a scene or a mesh (Ctrl+O), or drop one on the window"),
            (save, "Save", Purpose::Save, "Save the scene, with its pins, colliders and settings (Ctrl+S)"),
        ];
        for (ui, name, purpose, tip) in plain {
            let button = ui.add_sized([ui.available_width(), BUTTON_HEIGHT], Button::new(name)).explained(name, tip);
            if button.clicked() {
                files.ask(purpose);
            }
        }
        drop_down(export, "Export", "Write this moment to a file", |ui| list(ui, &SNAPSHOTS, &session.scene, files));
        drop_down(record, "Record", "Write the motion to a file as it happens", |ui| {
            list(ui, &RECORDINGS, &session.scene, files);
            ui.separator();
            recording_choices(ui, &mut files.recorder, &mut session.scene.seconds);
        });
    });
}

fn drop_down(ui: &mut Ui, name: &str, tip: &str, contents: impl FnOnce(&mut Ui)) {
    let size = egui::vec2(ui.available_width(), BUTTON_HEIGHT);
    ui.allocate_ui_with_layout(size, egui::Layout::centered_and_justified(egui::Direction::TopDown), |ui| {
        let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        MenuButton::new(name).config(config).ui(ui, contents).0.explained(name, tip);
    });
}

fn list(ui: &mut Ui, exports: &'static [Export], scene: &Scene, files: &mut Files) {
    ui.set_min_width(190.0);
    for export in exports {
        let button = Button::new(export.name).right_text(RichText::new(format!(".{}", export.extension)).color(FAINT));
        if ui.add_enabled(export.suits(scene), button).explained(export.name, export.tip).clicked() {
            files.ask(Purpose::Export(export));
            ui.close();
        }
    }
}

fn recording_choices(ui: &mut Ui, recorder: &mut Recorder, seconds: &mut f64) {
    Dial::logarithmic("Frames", "/s", "Frames a second; a GIF takes 50 at most").show(ui, &mut recorder.fps, 1..=240);
    ui.radio_value(&mut recorder.takes_whole_run, false, "From now until I stop it").marked("From now");
    ui.horizontal(|ui| {
        ui.radio_value(&mut recorder.takes_whole_run, true, "From the start, for")
            .explained("From the start", "Starts the scene again, with your pins and colliders");
        let length = egui::DragValue::new(seconds).range(0.1..=MAX_SECONDS).clamp_existing_to_range(false);
        ui.add(length.speed(0.1).suffix(" s")).explained("Length", "The scene's length, which is saved with it");
    });
}

/// True when the user stops it.
fn progress(ui: &mut Ui, recording: &Recording, is_paused: bool) -> bool {
    let share = recording.length.map(|length| (recording.seconds / length).min(1.0));
    let state = match share {
        _ if is_paused => format!("{:.1} s, paused", recording.seconds),
        Some(share) if share > 0.0 => {
            format!("{:.0}%, {:.0} s left", 100.0 * share, (recording.spent * (1.0 / share - 1.0)).ceil())
        }
        _ => format!("{:.1} s", recording.seconds),
    };
    let line = ui.horizontal(|ui| {
        let stop = ui.add_sized([64.5, BUTTON_HEIGHT], Button::new("⏹ Stop")).explained("Stop", "Finish the file");
        let text = format!("Recording: {state}");
        let bar = egui::ProgressBar::new(share.unwrap_or(1.0) as f32).fill(RECORDING).corner_radius(2);
        ui.add(bar.desired_height(BUTTON_HEIGHT).text(text)).on_hover_text(recording.job.path.display().to_string());
        stop.clicked()
    });
    line.inner
}
