//! The file dialog, and the question before a file is replaced.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use bevy_egui::EguiContexts;
use bevy_egui::egui::{self, Align2, RichText};
use egui_file_dialog::{DialogState, FileDialog, Filter};

use super::exports::{Export, with_extension, would_replace};
use super::saving;
use crate::sandbox::opening::{Opener, Source, file_name};
use crate::sandbox::panel::widgets::Marked;
use crate::sandbox::picking::{Addition, MeshPicked, MeshWanted};
use crate::sandbox::pointer::HasDialog;
use crate::sandbox::session::Session;
use crate::scene::MESH_EXTENSIONS;

const SIZE: egui::Vec2 = egui::vec2(720.0, 430.0);

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Open,
    Add(Addition),
    Save,
    Export(&'static Export),
}

enum Stage {
    Choosing(Box<FileDialog>),
    /// The name to write to, and a file that is in its way.
    Confirming(PathBuf, PathBuf),
}

#[derive(Resource, Default)]
pub struct Dialog {
    open: Option<(Purpose, Stage)>,
    /// Where the last file was written, which is where the next is likely to go.
    written_to: Option<PathBuf>,
    /// Where the last mesh was added from.
    added_from: Option<PathBuf>,
}

impl Purpose {
    fn reads(self) -> bool {
        matches!(self, Self::Open | Self::Add(_))
    }

    fn path_for(self, typed: &Path) -> PathBuf {
        match self {
            Self::Open | Self::Add(_) => typed.into(),
            Self::Save => with_extension(typed, "toml"),
            Self::Export(export) => export.path_for(typed),
        }
    }
}

impl Dialog {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn ask(&mut self, purpose: Purpose, opener: &Opener) {
        let (title, folder, extensions) = match purpose {
            Purpose::Open => ("Open a scene or a mesh".into(), None, [&["toml"][..], &MESH_EXTENSIONS].concat()),
            Purpose::Add(addition) => {
                let title = if addition == Addition::Cloth { "Add a cloth" } else { "Add a collider" };
                (title.into(), self.added_from.clone(), vec!["obj", "gltf", "glb"])
            }
            Purpose::Save => ("Save the scene".into(), None, vec!["toml"]),
            Purpose::Export(export) => {
                (format!("{} (.{})", export.name, export.extension), self.written_to.clone(), vec![export.extension])
            }
        };
        let mut dialog = FileDialog::new()
            .title(&title)
            .initial_directory(folder.unwrap_or_else(|| opener.folder()))
            .anchor(Align2::CENTER_CENTER, egui::Vec2::ZERO)
            .default_size(SIZE)
            .show_devices(cfg!(windows))
            .show_pinned_folders(false)
            .allow_path_edit_to_save_file_without_extension(false);
        if purpose.reads() {
            let filter = Filter::new(move |path: &Path| {
                path.extension()
                    .is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
            });
            let kinds = if purpose == Purpose::Open { "Scenes and meshes" } else { "Meshes" };
            dialog = dialog.add_file_filter(kinds, filter).default_file_filter(kinds);
            dialog.pick_file();
        } else {
            let stem = opener.source.path.file_stem().unwrap_or_default().to_string_lossy();
            // Not the name of the mesh itself, after which a scene file is often named.
            let suffix = if opener.source.path.is_file() && purpose != Purpose::Save { "-draped" } else { "" };
            dialog = dialog.default_file_name(&file_name(&purpose.path_for(Path::new(&format!("{stem}{suffix}")))));
            dialog.save_file();
        }
        self.open = Some((purpose, Stage::Choosing(Box::new(dialog))));
    }
}

pub fn ask_for_mesh(wanted: On<MeshWanted>, mut dialog: ResMut<Dialog>, opener: Res<Opener>) {
    dialog.ask(Purpose::Add(wanted.0), &opener);
}

pub fn tell_viewer(dialog: Res<Dialog>, mut has_dialog: ResMut<HasDialog>) {
    has_dialog.0 = dialog.is_open();
}

pub fn show(
    mut commands: Commands,
    mut egui: EguiContexts,
    mut dialog: ResMut<Dialog>,
    mut opener: ResMut<Opener>,
    mut session: ResMut<Session>,
) -> Result {
    let (context, Some((purpose, stage))) = (egui.ctx_mut()?, &mut dialog.open) else { return Ok(()) };
    let (purpose, chosen) = match stage {
        Stage::Choosing(chooser) => match chooser.update(context).state().clone() {
            DialogState::Open => return Ok(()),
            DialogState::Picked(typed) => {
                let path = purpose.path_for(&typed);
                // The chooser has asked about the name as it was typed, but it knows nothing of any other.
                let is_settled = purpose.reads() || path == typed && path.exists();
                if let Some(existing) = would_replace(&path).filter(|_| !is_settled) {
                    *stage = Stage::Confirming(path, existing);
                    return Ok(());
                }
                (*purpose, Some(path))
            }
            _ => (*purpose, None),
        },
        Stage::Confirming(path, existing) => match confirm(context, path, existing) {
            Some(is_agreed) => (*purpose, is_agreed.then(|| path.clone())),
            None => return Ok(()),
        },
    };
    dialog.open = None;
    match (purpose, chosen) {
        (_, None) => {}
        (Purpose::Open, Some(path)) => opener.open(Source::new(path)),
        (Purpose::Add(addition), Some(path)) => {
            dialog.added_from = path.parent().map(Into::into);
            commands.trigger(MeshPicked { addition, path });
        }
        (Purpose::Save, Some(path)) => session.requests.push(saving::request(path)),
        (Purpose::Export(export), Some(path)) => {
            dialog.written_to = path.parent().map(Into::into);
            session.requests.push(export.request(path));
        }
    }
    Ok(())
}

/// `None` until the user has answered.
fn confirm(context: &egui::Context, path: &Path, existing: &Path) -> Option<bool> {
    let frame = egui::Frame::popup(&context.global_style()).inner_margin(16);
    let modal = egui::Modal::new("replace".into()).frame(frame).show(context, |ui| {
        ui.set_width(380.0);
        let others = if path == existing { "" } else { " and the rest of its sequence" };
        ui.label(RichText::new(format!("Replace {}{others}?", file_name(existing))).size(17.0));
        ui.weak(format!("In {}", existing.parent().unwrap_or(existing).display()));
        ui.add_space(8.0);
        let buttons = ui.horizontal(|ui| ["Cancel", "Replace"].map(|name| ui.button(name).marked(name).clicked()));
        buttons.inner.iter().position(|&is_clicked| is_clicked).map(|button| button == 1)
    });
    modal.inner.or(modal.should_close().then_some(false))
}
