//! Where a substep deals with [free bodies](crate::sim::bodies), and keeps account of the forces on pins and obstacles.
//! With neither, nothing here does any work.

use super::{Part, Stepper};
use crate::sim::contact::Contacts;
use crate::sim::linear::Vec3a;
use crate::sim::system::System;

/// Starts a substep. An implicit solve starts from where a body would coast to with no force, as it does for the cloth.
pub(super) fn begin(Stepper { system, state, settings, .. }: &mut Stepper, Part { h, span, .. }: Part) {
    system.bodies.begin(h, span, !settings.integrator.is_implicit(), &mut state.v);
}

/// Moves the bodies on by this `share` of their `delta`, and the contacts with them.
pub(super) fn move_bodies(system: &mut System, contacts: &mut Contacts, share: f32) {
    system.bodies.accelerate(share);
    contacts.follow_bodies(&system.bodies, share);
}

/// Finds the contacts on the way to `end`, with the bodies where they would fall to.
pub(super) fn detect_falling(system: &mut System, contacts: &mut Contacts, end: &[Vec3a]) {
    system.bodies.take_outer_forces();
    system.bodies.accelerate(1.0);
    contacts.pose_on_bodies(&system.bodies);
    contacts.detect(system, end);
    move_bodies(system, contacts, -1.0);
}

/// After a solve has moved the cloth and the bodies: reads the contacts' forces, and poses the obstacles for the next search.
pub(super) fn end_solve(Stepper { system, state, contacts, linear, .. }: &mut Stepper, tau: f32) {
    if system.pin_loads.is_on {
        contacts.read_reactions(system, [&state.x, &linear.delta], tau);
        contacts.pose_on_bodies(&system.bodies);
    }
}

/// After an explicit method has moved the cloth: moves the bodies by the pull on their pins, as Euler-Cromer would.
pub(super) fn pull_bodies(Stepper { system: System { bodies, pin_loads, .. }, state, contacts, .. }: &mut Stepper) {
    if bodies.has_riders() {
        bodies.take_forces(&pin_loads.forces);
        bodies.accelerate(1.0);
        bodies.ride(|row, velocity| state.v[row] = velocity);
        bodies.place_riders(&mut state.x);
        contacts.pose_on_bodies(bodies);
    }
}

/// Ends a substep of length `h` that is kept.
pub(super) fn finish(Stepper { system, state, contacts, .. }: &mut Stepper, h: f32) {
    if system.pin_loads.is_on {
        system.bodies.place_riders(&mut state.x);
        system.pin_loads.finish_substep(h);
        contacts.keep_reactions();
    }
}

/// Sets the riders' part of `delta`, so that this `share` of it takes them from `v` to where the bodies now put them.
pub(super) fn aim_riders(system: &System, v: &[Vec3a], delta: &mut [Vec3a], share: f32) {
    system.bodies.ride(|row, velocity| delta[row] = (velocity - v[row]) * share.recip());
}
