//! The panel's buttons that open, save, export and record, and their keys.

use bevy::ecs::system::{SystemParam, SystemParamItem};
use bevy::prelude::*;
use bevy_egui::egui::containers::menu::{MenuButton, MenuConfig};
use bevy_egui::egui::{self, Button, PopupCloseBehavior, RichText, Ui};

use super::dialog::{Dialog, Purpose};
use super::exports::{Export, RECORDINGS, SNAPSHOTS};
use super::jobs::Jobs;
use super::recording::{Recorder, Recording};
use super::watch::Watch;
use crate::sandbox::keyboard::Keyboard;
use crate::sandbox::opening::{Opener, file_name};
use crate::sandbox::panel::FileButtons;
use crate::sandbox::panel::widgets::{Dial, FAINT, Marked, RECORDING};
use crate::sandbox::session::Session;
use crate::scene::{MAX_SECONDS, Scene};

const BUTTON_HEIGHT: f32 = 22.0;

#[derive(SystemParam)]
pub struct Files<'w> {
    dialog: ResMut<'w, Dialog>,
    recorder: ResMut<'w, Recorder>,
    jobs: Res<'w, Jobs>,
}

impl FileButtons for Files<'static> {
    fn show(files: &mut SystemParamItem<Self>, ui: &mut Ui, session: &mut Session, opener: &Opener) {
        match &files.recorder.recording {
            Some(recording) if progress(ui, recording, session.is_paused) => files.recorder.stop(),
            Some(_) => {}
            None => {
                if let Some(purpose) = buttons(ui, &mut session.scene, &mut files.recorder) {
                    files.dialog.ask(purpose, opener);
                }
            }
        }
    }

    fn work_in_progress(files: &SystemParamItem<Self>) -> Vec<String> {
        files.jobs.0.iter().map(|job| format!("Writing {}", file_name(&job.path))).collect()
    }
}

pub fn shortcuts(mut keyboard: Keyboard, mut files: Files, mut opener: ResMut<Opener>, mut watch: ResMut<Watch>) {
    for press in keyboard.presses() {
        match press {
            _ if files.dialog.is_open() || files.recorder.recording.is_some() => {}
            (KeyCode::KeyO, true) => files.dialog.ask(Purpose::Open, &opener),
            (KeyCode::KeyS, true) => files.dialog.ask(Purpose::Save, &opener),
            (KeyCode::F5, _) => watch.reload(&mut opener),
            _ => {}
        }
    }
}

/// What the user has just asked for.
fn buttons(ui: &mut Ui, scene: &mut Scene, recorder: &mut Recorder) -> Option<Purpose> {
    let mut asked = None;
    ui.columns(4, |columns| {
        let [open, save, export, record] = columns else { return };
        let plain = [
            (open, "Open", Purpose::Open, "Open a scene or a mesh (Ctrl+O), or drop one on the window"),
            (save, "Save", Purpose::Save, "Save the scene, with its pins, colliders and settings (Ctrl+S)"),
        ];
        for (ui, name, purpose, tip) in plain {
            let button = ui.add_sized([ui.available_width(), BUTTON_HEIGHT], Button::new(name)).explained(name, tip);
            if button.clicked() {
                asked = Some(purpose);
            }
        }
        drop_down(export, "Export", "Write this moment to a file", |ui| list(ui, &SNAPSHOTS, scene, &mut asked));
        drop_down(record, "Record", "Write the motion to a file as it happens", |ui| {
            list(ui, &RECORDINGS, scene, &mut asked);
            ui.separator();
            recording_choices(ui, recorder, &mut scene.seconds);
        });
    });
    asked
}

fn drop_down(ui: &mut Ui, name: &str, tip: &str, contents: impl FnOnce(&mut Ui)) {
    let size = egui::vec2(ui.available_width(), BUTTON_HEIGHT);
    ui.allocate_ui_with_layout(size, egui::Layout::centered_and_justified(egui::Direction::TopDown), |ui| {
        let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        MenuButton::new(name).config(config).ui(ui, contents).0.explained(name, tip);
    });
}

fn list(ui: &mut Ui, exports: &'static [Export], scene: &Scene, asked: &mut Option<Purpose>) {
    ui.set_min_width(190.0);
    for export in exports {
        let button = Button::new(export.name).right_text(RichText::new(format!(".{}", export.extension)).color(FAINT));
        if ui.add_enabled(export.suits(scene), button).explained(export.name, export.tip).clicked() {
            *asked = Some(Purpose::Export(export));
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
