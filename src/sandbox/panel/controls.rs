//! The first view of the panel: the method, and the transport buttons.

use bevy_egui::egui::{self, Button, RichText, Ui};

use super::widgets::{self, Dial, Marked, colour_of, equation, menu, rgb, row, section};
use crate::methods::describe;
use crate::sandbox::history::History;
use crate::sandbox::overlays::{self, Overlays};
use crate::sandbox::session::{Request, Session};
use crate::scene::Variant;
use crate::sim::{Integrator, Substeps};

/// The panel adds copies up to this many; a file may list more.
const MOST_COPIES: usize = 4;

pub fn show(ui: &mut Ui, session: &mut Session, history: &History) {
    choose_copy(ui, session, history);
    choose_method(ui, session);
    ui.separator();

    ui.columns(3, |columns| {
        let mut button = |column: usize, name: &str, label: &str, tip: &str| {
            let (ui, button) = (&mut columns[column], Button::new(label));
            ui.spacing_mut().button_padding.x = 2.0;
            ui.add_sized([ui.available_width(), 24.0], button).explained(name, tip).clicked()
        };
        session.is_paused ^=
            button(0, "Pause", if session.is_paused { "▶ Run" } else { "⏸ Pause" }, "Stop or resume time (Space)");
        if button(1, "Step", "⏭ Step", "Pause, and take one step (full stop)") {
            session.step_once();
        }
        if button(2, "Reset", "⟲ Reset", "Back to the start, keeping the settings (R)") {
            session.requests.push(Request::Reset);
        }
    });
    Dial::logarithmic("Speed", "×", "Slow motion: simulated seconds for each real one").show(
        ui,
        &mut session.speed,
        0.02..=1.0,
    );
    ui.separator();
}

fn choose_copy(ui: &mut Ui, session: &mut Session, history: &History) {
    let copies = session.scene.copies();
    row(
        ui,
        "Side by side",
        "Copies of the scene, each with its own solver. The controls below set the chosen one.",
        |ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            ui.spacing_mut().button_padding.x = if copies.len() > MOST_COPIES { 3.0 } else { 8.0 };
            for (copy, (variant, log)) in copies.iter().zip(&history.copies).enumerate().filter(|_| copies.len() > 1) {
                let label = if log.blow_up.is_some() { "!".into() } else { (copy + 1).to_string() };
                let button =
                    Button::new(RichText::new(label).color(colour_of(variant.solver.settings.integrator)).strong());
                if ui
                    .add(button.selected(copy == session.selected))
                    .explained(&format!("Copy {}", copy + 1), variant.title())
                    .clicked()
                {
                    session.selected = copy;
                }
            }
            let label = if copies.len() == 1 { "Add a method" } else { "+" };
            if copies.len() < MOST_COPIES
                && ui.button(label).explained("Add copy", "Add a copy under another method, from this state").clicked()
            {
                let unused =
                    [Integrator::ImplicitEuler, Integrator::Bdf2, Integrator::EulerCromer, Integrator::BaraffWitkin]
                        .into_iter()
                        .find(|&method| copies.iter().all(|copy| copy.solver.settings.integrator != method));
                let mut solver = session.solver(session.selected);
                solver.settings.integrator = unused.unwrap_or_default();
                if session.scene.spring.is_none() && !solver.settings.integrator.is_implicit() {
                    solver.settings.substeps = Substeps::Auto;
                }
                if session.scene.variants.is_empty() {
                    session.scene.variants.clone_from(&copies);
                }
                session.scene.variants.push(Variant { label: None, solver });
                session.requests.push(Request::Recopy { from: session.selected, select: copies.len() });
            }
            if copies.len() > 1 && ui.button("−").explained("Remove copy", "Remove the chosen copy").clicked() {
                session.scene.variants.remove(session.selected);
                session.requests.push(Request::Recopy { from: usize::from(session.selected == 0), select: 0 });
            }
        },
    );
}

fn choose_method(ui: &mut Ui, session: &mut Session) {
    let current = session.solver(session.selected).settings.integrator;
    let mut chosen = current;
    let families = [
        (
            "Explicit",
            Integrator::ExplicitEuler,
            "Step on the forces as they are now. Cheap, and stable only in tiny steps.",
        ),
        (
            "Implicit",
            session.last_implicit,
            "Solve for the forces at the end of the step. Dearer, and stable in any step.",
        ),
    ];
    ui.columns(2, |columns| {
        for (ui, (name, method, tip)) in columns.iter_mut().zip(families) {
            let is_current = method.is_implicit() == current.is_implicit();
            let button = Button::new(RichText::new(name).size(16.0)).selected(is_current);
            if ui.add_sized([ui.available_width(), 32.0], button).explained(name, tip).clicked() && !is_current {
                chosen = method;
            }
        }
    });
    let title = |method: Integrator| RichText::new(describe(method).title).color(colour_of(method));
    menu(ui, "Method", "The integrator. Point at one in the list for its equation.", title(current), |ui| {
        for method in Integrator::ALL.into_iter().filter(|method| method.is_implicit() == current.is_implicit()) {
            let line = ui.selectable_label(method == current, title(method)).marked(describe(method).title);
            if line.on_hover_ui(|ui| explain(ui, method)).clicked() {
                chosen = method;
            }
        }
    });
    if chosen != current {
        session.set_method(session.selected, chosen);
    }
}

fn explain(ui: &mut Ui, method: Integrator) {
    equation::describe_in_full(ui, method);
    ui.weak(format!("Names: {}", method.names().join(", ")));
}

pub fn show_overlays(ui: &mut Ui, shown: &mut Overlays) {
    let switches = [
        (
            &mut shown.threads,
            "Threads",
            rgb(overlays::THREAD_COLOUR),
            "The warp and weft springs, which resist stretch",
        ),
        (&mut shown.shear, "Shear springs", rgb(overlays::SHEAR_COLOUR), "The two springs on the bias of each face"),
        (&mut shown.grain, "Grain", rgb(overlays::GRAIN_COLOUR), "A stroke along the warp in each face"),
        (&mut shown.bends, "Bends", rgb(overlays::BEND_COLOUR), "A stroke across each place that resists bending"),
        (&mut shown.stretch, "Stretch map", widgets::TEXT, "Colour each particle by its most stretched thread"),
        (
            &mut shown.velocities,
            "Velocities",
            rgb(overlays::VELOCITY_COLOUR),
            "Where each particle is going in the next 0.1 s",
        ),
        (&mut shown.contacts, "Contacts", rgb(overlays::CONTACT_COLOUR), "Each contact, along its normal"),
    ];
    section(ui, "Overlays", false, |ui| {
        egui::Grid::new("overlays").min_col_width(130.0).show(ui, |ui| {
            for (index, (is_on, name, colour, tip)) in switches.into_iter().enumerate() {
                ui.checkbox(is_on, RichText::new(name).color(colour)).explained(name, tip);
                if index % 2 == 1 {
                    ui.end_row();
                }
            }
        });
    });
}
