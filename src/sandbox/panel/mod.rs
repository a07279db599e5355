//! Everything drawn with egui: the controls on the left, the lab below, and the marks over the view.
//!
//! In a narrow window the controls fold away behind a row of tabs, and take turns with the lab under the view.

mod colliders;
mod controls;
mod hint;
mod hud;
mod inside;
pub mod layout;
pub mod marks;
mod material;
mod mesh;
mod notices;
mod objects;
mod plots;
mod pointer_marks;
mod readout;
mod scenes;
mod solver;
mod stability;
mod timeline;
pub mod widgets;

use bevy::camera::Viewport;
use bevy::ecs::system::{StaticSystemParam, SystemParam, SystemParamItem};
use bevy::prelude::*;
use bevy_egui::egui::{self, LayerId, Ui, UiBuilder};
use bevy_egui::{EguiContexts, EguiPlugin, EguiPostUpdateSet, EguiPrimaryContextPass};

use super::history::History;
use super::notices::Notices;
use super::opening::{Opener, file_name};
use super::overlays::Overlays;
use super::pace::Pace;
use super::session::Session;
use super::unsaved::Unsaved;
use crate::plugin::ClothSystems;
use crate::scene::SceneClock;
use layout::{Layout, Page};
use widgets::Marked;

const CONTROLS_WIDTH: f32 = 300.0;
const GUTTER: i8 = 10;
const LAB_HEIGHT: f32 = 250.0;
/// The lab's three columns need this much. In less, it scrolls sideways.
const LAB_WIDTH: f32 = 840.0;
/// The controls fold away if they would leave the view less than this.
const NARROWEST_VIEW: f32 = 360.0;
/// What opens under the view takes at most this share of the window's height.
const TALLEST_SHARE: f32 = 0.45;

/// The part of the panel that depends on how files are reached. It stands under the menu of scenes.
pub trait FileButtons: SystemParam + 'static {
    fn show(state: &mut SystemParamItem<Self>, ui: &mut Ui, session: &mut Session, opener: &Opener);
    /// Lines for the foot of the panel.
    fn work_in_progress(state: &SystemParamItem<Self>) -> Vec<String>;
}

/// The systems that draw the panel, and the marks over the view.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PanelSystems;

/// egui, run late enough to draw over this frame's cloth.
pub fn egui_plugin(app: &mut App) {
    app.add_plugins(EguiPlugin::default())
        .configure_sets(PostUpdate, EguiPostUpdateSet::EndPass.after(ClothSystems::Draw))
        // Otherwise the renderer has no font texture in a frame where that grows, and the panel vanishes.
        .configure_sets(PostUpdate, EguiPostUpdateSet::PostProcessOutput.before(bevy::asset::AssetEventSystems));
}

pub fn plugin<F: FileButtons>(app: &mut App) {
    app.add_plugins(egui_plugin)
        .init_resource::<Layout>()
        .add_systems(
            EguiPrimaryContextPass,
            (show_panels::<F>, timeline::show, pointer_marks::show, hud::show, hint::show).chain().in_set(PanelSystems),
        )
        .add_systems(Update, fit_viewport);
}

fn show_panels<F: FileButtons>(
    (mut egui, mut layout): (EguiContexts, ResMut<Layout>),
    (mut session, mut overlays): (ResMut<Session>, ResMut<Overlays>),
    (history, pace, clock): (Res<History>, Res<Pace>, Res<SceneClock>),
    (mut files, mut opener, unsaved, mut notices): (
        StaticSystemParam<F>,
        ResMut<Opener>,
        Res<Unsaved>,
        ResMut<Notices>,
    ),
    mut colliders: colliders::Colliders,
    mut inside: inside::Inside,
    (mut regions, mut is_unfolded): (Local<stability::Regions>, Local<bool>),
) -> Result {
    let context = egui.ctx_mut()?;
    if layout.view.is_none() {
        widgets::set_theme(context);
    }
    if layout.scene != session.scene.name {
        layout.scene.clone_from(&session.scene.name);
        layout.page = layout.page.or(session.scene.spring.map(|_| Page::Plots));
    }
    let mut root = Ui::new(
        context.clone(),
        "root".into(),
        UiBuilder::new().layer_id(LayerId::background()).max_rect(context.viewport_rect()),
    );
    let frame = egui::Frame::new().fill(widgets::PANEL).inner_margin(12);
    let is_narrow = root.available_width() < CONTROLS_WIDTH + NARROWEST_VIEW;
    let tallest = (TALLEST_SHARE * root.available_height()).round();
    let reading = opener.file_being_read().map(|path| format!("Reading {}", file_name(path)));
    let busy: Vec<String> = reading.into_iter().chain(F::work_in_progress(&files)).collect();
    let folder = opener.folder();
    let mut show_notices = |ui: &mut Ui, frame: egui::Frame| {
        if !busy.is_empty() || !notices.0.is_empty() {
            let foot = egui::Panel::bottom("notices").resizable(false).show_separator_line(false);
            foot.frame(frame).show(ui, |ui| notices::show(ui, &mut notices, &busy, &folder));
        }
    };
    let controls = if is_narrow {
        let bar = frame.inner_margin(6);
        let tabs = egui::Panel::bottom("tabs").resizable(false).frame(bar);
        tabs.show(&mut root, |ui| choose_tab(ui, &mut is_unfolded, &mut layout.page));
        show_notices(&mut root, bar);
        is_unfolded.then(|| egui::Panel::bottom("folding controls").exact_size(tallest))
    } else {
        *is_unfolded = false;
        Some(egui::Panel::left("controls").exact_size(CONTROLS_WIDTH))
    };

    // The scroll bar runs in the right margin, and covers no control.
    let column = frame.inner_margin(egui::Margin { right: 12 - GUTTER, ..frame.inner_margin });
    let show_controls = |ui: &mut Ui| {
        if !is_narrow {
            show_notices(ui, egui::Frame::new().inner_margin(egui::Margin { top: 8, right: GUTTER, ..default() }));
        }
        // With an id of its own, or a notice that comes or goes would close its menus and end its drags.
        let mut ui = ui.new_child(UiBuilder::new().id("column".into()));
        egui::ScrollArea::vertical().auto_shrink(false).show(&mut ui, |ui| {
            ui.set_max_width(ui.available_width() - f32::from(GUTTER));
            scenes::show(ui, &mut session, &mut opener, &unsaved);
            F::show(&mut files, ui, &mut session, &opener);
            if let Some(changed) = mesh::show(ui, &opener.source, &session.scene) {
                opener.open(changed);
            }
            ui.separator();
            controls::show(ui, &mut session, &history);
            readout::show(ui, &session, &history, &pace, clock.time);
            if !is_narrow {
                ui.horizontal(|ui| choose_page(ui, &mut layout.page));
            }
            ui.separator();
            material::show_spring(ui, &mut session);
            objects::show(ui, &mut session, &mut colliders);
            solver::show(ui, &mut session, &history);
            if session.scene.spring.is_none() {
                material::show_cloth(ui, &mut session);
                colliders::show(ui, &mut session, &mut colliders);
                controls::show_overlays(ui, &mut overlays);
            }
        });
    };
    if let Some(controls) = controls {
        controls.resizable(false).frame(column).show(&mut root, show_controls);
    }
    if let Some(page) = layout.page.filter(|_| !*is_unfolded) {
        let lab = egui::Panel::bottom("lab").resizable(false).exact_size(LAB_HEIGHT.min(tallest));
        lab.frame(frame).show(&mut root, |ui| {
            at_least_as_wide(ui, LAB_WIDTH, |ui| match page {
                Page::Plots => plots::show(ui, &session, &history),
                Page::Stability => stability::show(ui, &session, &history, &mut regions),
                Page::Inside => inside::show(ui, &session, &history, &mut inside),
            });
        });
    }
    layout.view = Some(root.available_rect_before_wrap());
    Ok(())
}

/// Scrolls sideways if there is less room than `width`.
fn at_least_as_wide(ui: &mut Ui, width: f32, contents: impl FnOnce(&mut Ui)) {
    if ui.available_width() >= width {
        return contents(ui);
    }
    // A finger has no hover to bring out a floating bar.
    ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
    egui::ScrollArea::horizontal().auto_shrink(false).show(ui, |ui| {
        ui.set_width(width);
        contents(ui);
    });
}

/// Opens the controls or a page of the lab, and closes the other.
fn choose_tab(ui: &mut Ui, is_unfolded: &mut bool, page: &mut Option<Page>) {
    // High enough for a finger.
    ui.spacing_mut().interact_size.y = 32.0;
    ui.horizontal(|ui| {
        let button = egui::Button::new("☰ Controls").selected(*is_unfolded);
        if ui.add(button).explained("Controls", "Scenes, files, the method and every setting").clicked() {
            (*is_unfolded, *page) = (!*is_unfolded, None);
        }
        // A scene may have opened a page behind the controls.
        let mut shown = page.filter(|_| !*is_unfolded);
        choose_page(ui, &mut shown);
        if shown.is_some() || !*is_unfolded {
            (*is_unfolded, *page) = (false, shown);
        }
    });
}

fn choose_page(ui: &mut Ui, shown: &mut Option<Page>) {
    let pages = [
        (Page::Plots, "Plots", "Energy and motion over the last ten seconds"),
        (Page::Stability, "Stability", "Where each method is stable, and where this scene is"),
        (Page::Inside, "Inside the solve", "The matrix, CG's residual, and where the time goes"),
    ];
    for (page, name, tip) in pages {
        if ui.add(egui::Button::new(name).selected(*shown == Some(page))).explained(name, tip).clicked() {
            *shown = Some(page).filter(|_| *shown != Some(page));
        }
    }
}

fn fit_viewport(layout: Res<Layout>, window: Single<&Window>, mut camera: Single<&mut Camera, With<Camera3d>>) {
    let (Some(view), whole) = (layout.view, window.physical_size().max(UVec2::ONE)) else { return };
    let pixel = |point: egui::Pos2| (Vec2::new(point.x, point.y) * window.scale_factor()).as_uvec2();
    let physical_position = pixel(view.min).min(whole - 1);
    let physical_size = pixel(view.max).min(whole).saturating_sub(physical_position).max(UVec2::ONE);
    camera.viewport = Some(Viewport { physical_position, physical_size, ..default() });
}
