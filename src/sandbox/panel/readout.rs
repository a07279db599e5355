//! The figures of the latest steps.

use bevy_egui::egui::Ui;

use super::widgets::{ALARM, Prose, TEXT, row};
use crate::sandbox::history::History;
use crate::sandbox::pace::{Pace, sliced};
use crate::sandbox::session::Session;
use crate::sim::Outcome;
use crate::units::{duration, figure, percent};

pub fn show(ui: &mut Ui, session: &Session, history: &History, pace: &Pace, time: f64) {
    let Some((log, sample)) = history.copies.get(session.selected).and_then(|log| Some((log, log.samples.back()?)))
    else {
        return;
    };
    let (solver, report) = (session.solver(session.selected), sample.report);
    let slices = sliced(&session.scene, solver, &log.mode).rate / solver.rate;
    let worst = log.recent().map(|sample| sample.report.outcome).max().unwrap_or_default();
    let outcome = if log.blow_up.is_some() { Outcome::Diverged } else { worst };

    ui.scope(|ui| {
        (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (2.0, 16.0);
        let mut line = |name: &str, tip: &str, text: String, is_alarming: bool| {
            row(ui, name, tip, |ui| Prose::new(&text).colour(if is_alarming { ALARM } else { TEXT }).tip(tip).show(ui));
        };
        let is_stopped = pace.is_stopped;
        let speed = if is_stopped { "stopped".into() } else { format!("{:.2}× real time", pace.real_time_ratio) };
        let is_behind = !is_stopped && pace.real_time_ratio < 0.9 * f64::from(session.speed);
        line("Time", "Simulated time. A machine that cannot keep up runs it slower.", format!("{time:.2} s, {speed}"), is_behind);
        line("Energy", "Kinetic, potential and elastic together", format!("{} J", figure(report.energy())), false);
        if let Some([(x, _), (exact, _)]) = sample.spring {
            line("Error", "The simulated position less the exact one", format!("{:+.4} m", x - exact), false);
        } else {
            let [mean, max] = [report.mean_stretch, report.max_stretch].map(|stretch| percent(stretch.into()));
            line("Stretch", "How much longer the threads are than at rest", format!("{mean} mean, {max} max"), report.max_stretch > 1.0);
        }
        let solve = match report.solves > 0 {
            true => format!("{:.0} iter., residual {:.0e}", log.recent_mean(|s| s.report.cg_iterations.into()) * slices, report.residual),
            false => "nothing to solve".into(),
        };
        line("CG", "The iterations in one step, and the largest residual that they left", solve, outcome == Outcome::NotConverged);
        let cost = duration(log.recent_mean(|sample| sample.report.times.total.as_secs_f64()) * slices);
        let most_parts = log.recent().filter(|sample| sample.split_steps > 0).map(|sample| sample.report.parts).max();
        let cost = match (outcome, most_parts) {
            (Outcome::Converged, None) => cost,
            (Outcome::Converged, Some(parts)) => format!("{cost}, split in {parts}"),
            _ => format!("{cost}, {outcome}"),
        };
        let tip = "Computing time for one step. It says so if a recent step slept, was split, was limited, or did not converge.";
        line("Cost a step", tip, cost, outcome > Outcome::Converged);
    });
    ui.add_space(2.0);
}
