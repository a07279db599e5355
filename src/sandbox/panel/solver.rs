//! The step, and the linear solver.

use bevy_egui::egui::Ui;

use super::widgets::{ALARM, Dial, FAINT, Marked, item, menu, row, section};
use crate::sandbox::history::History;
use crate::sandbox::session::Session;
use crate::sim::{Preconditioner, Substeps};
use crate::units::duration;

pub fn preconditioner_title(kind: Preconditioner) -> (&'static str, &'static str) {
    match kind {
        Preconditioner::Multigrid => {
            ("Multigrid", "Solves coarser copies of the cloth too: a few iterations at any size")
        }
        Preconditioner::BlockJacobi => {
            ("Block Jacobi", "Each particle's own block: a pull crosses one spring in each iteration")
        }
        Preconditioner::None => ("None", "Plain conjugate gradient"),
    }
}

pub fn show(ui: &mut Ui, session: &mut Session, history: &History) {
    let mode = history.copies.get(session.selected).map(|log| log.mode).unwrap_or_default();
    let solver = session.solver_mut(session.selected);
    section(ui, "Step and solver", false, |ui| {
        let mut rate = solver.rate.round() as u32;
        if Dial::logarithmic("Rate", "/s", "Steps a second").show(ui, &mut rate, 5..=1000).changed() {
            solver.rate = rate.into();
        }
        let (step, method) = (solver.substep(&mode), solver.settings.integrator);
        let mut count = solver.substeps(&mode);
        if Dial::logarithmic("Substeps", "a step", "Each step is cut into this many")
            .show(ui, &mut count, 1..=2000)
            .changed()
        {
            solver.settings.substeps = Substeps::Exactly(count);
        }
        row(ui, "", "", |ui| {
            let mut is_auto = solver.settings.substeps == Substeps::Auto;
            if ui
                .checkbox(&mut is_auto, "As many as are stable")
                .explained("Auto", "Follows the cloth's fastest mode; one for an implicit method")
                .changed()
            {
                solver.settings.substeps = if is_auto { Substeps::Auto } else { Substeps::Exactly(1) };
            }
        });
        let stable = mode.stable_step(method);
        let verdict = match stable {
            0.0 => "none is stable".into(),
            f64::INFINITY => "any is stable".into(),
            _ => format!("limit {}", duration(stable)),
        };
        row(ui, "Step h", "The substep in use, and the longest that is stable for this method here", |ui| {
            ui.colored_label(if step > stable { ALARM } else { FAINT }, format!("{}; {verdict}", duration(step)));
        });

        let settings = &mut solver.settings;
        ui.add_enabled_ui(method.is_implicit(), |ui| {
            let tip = "How many times over implicit Euler and BDF2 may halve a step that is too hard. 0 is the textbook method.";
            Dial::linear("Splits", "at most", tip).show(ui, &mut settings.max_splits, 0..=6);
            menu(
                ui,
                "Precondition",
                "How CG guesses the answer from a residual",
                preconditioner_title(settings.preconditioner).0,
                |ui| {
                    for (_, kind) in Preconditioner::NAMED {
                        let (title, tip) = preconditioner_title(kind);
                        if item(ui, title, tip, kind == settings.preconditioner) {
                            settings.preconditioner = kind;
                        }
                    }
                },
            );
            let tip = "CG stops when its residual is this share of the right-hand side b";
            Dial::logarithmic("Tolerance", "|b|", tip).show(ui, &mut settings.tolerance, 1e-6..=0.5);
            let tip = "CG gives up after this many iterations, and the step says that it did not converge";
            Dial::logarithmic("At most", "iter.", tip).show(ui, &mut settings.max_iterations, 1..=1000);
        });
    });
}
