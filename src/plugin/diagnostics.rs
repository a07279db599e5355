//! What the cloth costs, as Bevy diagnostics.

use bevy::diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic};
use bevy::prelude::*;

use super::{ClothReport, ClothSystems, Positions, Simulation};
use crate::sim::Outcome;

/// Records the latest tick of all cloths once a frame, for `LogDiagnosticsPlugin` or an overlay to show.
///
/// ```
/// # use bevy::{diagnostic::LogDiagnosticsPlugin, prelude::*};
/// # use bevy_drape::prelude::*;
/// App::new().add_plugins((ClothPlugin::default(), ClothDiagnosticsPlugin, LogDiagnosticsPlugin::default()));
/// ```
#[derive(Default)]
pub struct ClothDiagnosticsPlugin;

impl ClothDiagnosticsPlugin {
    /// The solvers' times added up, ms. Several may run at once.
    pub const STEP_TIME: DiagnosticPath = DiagnosticPath::const_new("cloth/step_time");
    /// The particles of the cloths that are neither asleep nor frozen.
    pub const AWAKE_PARTICLES: DiagnosticPath = DiagnosticPath::const_new("cloth/awake_particles");
    /// Over all solves.
    pub const CG_ITERATIONS: DiagnosticPath = DiagnosticPath::const_new("cloth/cg_iterations");
    /// The contacts that are pushing.
    pub const CONTACTS: DiagnosticPath = DiagnosticPath::const_new("cloth/contacts");
    /// Of the most stretched thread, %.
    pub const MAX_STRETCH: DiagnosticPath = DiagnosticPath::const_new("cloth/max_stretch");
}

impl Plugin for ClothDiagnosticsPlugin {
    fn build(&self, app: &mut App) {
        app.register_diagnostic(Diagnostic::new(Self::STEP_TIME).with_suffix(" ms"))
            .register_diagnostic(Diagnostic::new(Self::AWAKE_PARTICLES))
            .register_diagnostic(Diagnostic::new(Self::CG_ITERATIONS))
            .register_diagnostic(Diagnostic::new(Self::CONTACTS))
            .register_diagnostic(Diagnostic::new(Self::MAX_STRETCH).with_suffix("%"))
            .add_systems(PostUpdate, record.after(ClothSystems::Draw));
    }
}

fn record(
    mut diagnostics: Diagnostics,
    solvers: Query<&ClothReport, With<Simulation>>,
    cloths: Query<(&ClothReport, &Positions)>,
) {
    type Paths = ClothDiagnosticsPlugin;
    let total = |value: fn(&ClothReport) -> f64| move || solvers.iter().map(value).sum();
    diagnostics.add_measurement(&Paths::STEP_TIME, total(|report| 1e3 * report.times.total.as_secs_f64()));
    diagnostics.add_measurement(&Paths::CG_ITERATIONS, total(|report| report.cg_iterations.into()));
    diagnostics.add_measurement(&Paths::CONTACTS, total(|report| report.contacts.into()));
    diagnostics.add_measurement(&Paths::MAX_STRETCH, || {
        solvers.iter().map(|report| 100.0 * f64::from(report.max_stretch)).fold(0.0, f64::max)
    });
    diagnostics.add_measurement(&Paths::AWAKE_PARTICLES, || {
        let awake = cloths.iter().filter(|(report, _)| !matches!(report.outcome, Outcome::Asleep | Outcome::Frozen));
        awake.map(|(_, all)| all.len() as f64).sum()
    });
}
