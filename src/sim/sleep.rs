//! Decides when cloth has come to rest, and makes sure that its balance is a stable one.

use super::integrators::Stepper;
use super::linear::Vec3a;
use super::report::Outcome;

/// Cloth sleeps once no particle has passed this speed, m/s, for this long, s.
const SLEEP_SPEED: f32 = 2e-4;
const SLEEP_TIME: f32 = 0.5;
/// An oblique direction of length 0.5, in units of [`SLEEP_SPEED`].
const NUDGE: Vec3a = Vec3a::new(0.37, 0.11, 0.31);

#[derive(Clone, Default)]
pub struct Sleep {
    calm_time: f32,
    /// Whether the cloth has been nudged since it last moved in earnest.
    is_tested: bool,
}

impl Sleep {
    pub fn is_asleep(&self) -> bool {
        self.calm_time >= SLEEP_TIME
    }

    pub fn wake(&mut self) {
        self.calm_time = 0.0;
    }

    /// After a step of `dt`.
    pub fn watch(&mut self, stepper: &mut Stepper, dt: f32) {
        let speed = stepper.gauges.kinematics.top_speed_squared.sqrt();
        let is_calm = speed < SLEEP_SPEED && stepper.report.outcome == Outcome::Converged;
        self.is_tested &= speed < 10.0 * SLEEP_SPEED;
        let has_weight = stepper.system.loads.gravity != Vec3a::ZERO;
        if is_calm && has_weight && !std::mem::replace(&mut self.is_tested, true) {
            // Real cloth is never exactly upright. A sheet that stands on its edge falls from this, and a drape does not.
            let free =
                stepper.state.v.iter_mut().zip(&stepper.system.mobility).filter(|(_, mobility)| **mobility > 0.0);
            free.for_each(|(v, _)| *v += NUDGE * SLEEP_SPEED);
            stepper.forget_motion();
        }
        let may_sleep = stepper.settings.sleep && stepper.system.elements.links.is_empty();
        self.calm_time = if is_calm && may_sleep { self.calm_time + dt } else { 0.0 };
        if self.is_asleep() {
            stepper.state.v.fill(Vec3a::ZERO);
            stepper.forget_motion();
            stepper.measure();
        }
    }
}
