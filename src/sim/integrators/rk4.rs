//! Classical Runge-Kutta: four slopes, at the start, the middle twice and the end, averaged 1:2:2:1.

use super::{History, Stepper, add_scaled};

/// Each slope's weight, and how far along the step it leads the next stage.
const STAGES: [(f32, f32); 4] = [(1.0 / 6.0, 0.5), (1.0 / 3.0, 0.5), (1.0 / 3.0, 1.0), (1.0 / 6.0, 0.0)];

pub fn step(stepper: &mut Stepper, h: f32) {
    // `trial` adds up the mean slope, and `state` visits the stages.
    stepper.history.start.state.copy_from(&stepper.state);
    stepper.trial.x.fill(Default::default());
    stepper.trial.v.fill(Default::default());
    for (weight, lead) in STAGES {
        stepper.accelerate();
        stepper.load_pins(weight);
        let Stepper { state, history: History { start, .. }, trial: slope, accelerations: a, .. } = stepper;
        add_scaled(&mut slope.x, weight, &state.v);
        add_scaled(&mut slope.v, weight, a);
        state.x.copy_from_slice(&start.state.x);
        add_scaled(&mut state.x, lead * h, &state.v);
        state.v.copy_from_slice(&start.state.v);
        add_scaled(&mut state.v, lead * h, a);
    }
    add_scaled(&mut stepper.state.x, h, &stepper.trial.x);
    add_scaled(&mut stepper.state.v, h, &stepper.trial.v);
}
