//! The bodies of a step, and the pins that ride on them.
//!
//! A pin on a body is no unknown: its particle is wherever the body puts it. The forces on that particle, and its
//! inertia, act on the body.

use nalgebra::Vector3;

use super::free_body::FreeBody;
use super::rigid::{BodyPoint, Placement, Rigid, SpatialVector, narrow, widen};
use crate::sim::linear::{Block, Vec3a};

const NO_RIDER: u32 = u32::MAX;

/// A particle that is pinned to a body.
#[derive(Clone)]
struct Rider {
    row: usize,
    body: usize,
    mass: f32,
    /// In the body's frame: where it is at the start of the step, and where it is to be at the end.
    path: [Vector3<f64>; 2],
}

#[derive(Clone, Default)]
pub struct Bodies {
    pub list: Vec<Rigid>,
    riders: Vec<Rider>,
    /// By row; empty if there are no riders.
    rider_of: Vec<u32>,
    /// The substep's length, and its start and end as shares of the whole step.
    h: f64,
    span: [f32; 2],
}

impl Rider {
    fn at(&self, placement: &Placement, share: f32) -> Vector3<f64> {
        placement.place(self.path[0].lerp(&self.path[1], share.into()))
    }

    fn point(&self, placement: &Placement, share: f32) -> BodyPoint {
        BodyPoint { body: self.body, arm: narrow(self.at(placement, share) - placement.centre) }
    }

    /// The steady velocity that takes it to its place, if the body ends a substep of length `h` at `end`.
    fn velocity(&self, [start, end]: [&Placement; 2], span: [f32; 2], h: f64) -> Vec3a {
        narrow((self.at(end, span[1]) - self.at(start, span[0])) / h)
    }
}

impl Bodies {
    /// Takes in the bodies of a step. Each of `pins` is a row, and its body and place on that if it has one.
    pub fn meet(
        &mut self,
        (bodies, origin): (&[FreeBody], Vec3a),
        pins: impl DoubleEndedIterator<Item = (usize, Option<(usize, Vector3<f32>)>)>,
        x: &[Vec3a],
        masses: &[f32],
    ) {
        self.list.clear();
        self.list.extend(bodies.iter().map(|body| Rigid::new(body, origin)));
        self.riders.clear();
        self.rider_of.clear();
        if bodies.is_empty() {
            return;
        }
        // A particle that is pinned twice follows the later pin.
        const TAKEN: u32 = NO_RIDER - 1;
        self.rider_of.resize(x.len(), NO_RIDER);
        for (row, attachment) in pins.rev() {
            if self.rider_of[row] == NO_RIDER {
                self.rider_of[row] = attachment.map_or(TAKEN, |_| self.riders.len() as u32);
                self.riders.extend(attachment.map(|(body, place)| {
                    let Placement { centre, rotation } = self.list[body].start;
                    let path = [rotation.inverse_transform_vector(&(widen(x[row]) - centre)), place.cast()];
                    Rider { row, body, mass: masses[row], path }
                }));
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn has_riders(&self) -> bool {
        !self.riders.is_empty()
    }

    pub fn rider_count(&self) -> usize {
        self.riders.len()
    }

    /// A rider's row, and where it is on its body at the end of the substep.
    pub fn rider(&self, index: usize) -> (usize, BodyPoint) {
        let rider = &self.riders[index];
        (rider.row, rider.point(&self.list[rider.body].end, self.span[1]))
    }

    /// Where `row` is on the body that it is pinned to, at the end of the substep.
    #[inline(always)]
    pub fn point_of(&self, row: usize) -> Option<BodyPoint> {
        let index = *self.rider_of.get(row)? as usize;
        (index < self.riders.len()).then(|| self.rider(index).1)
    }

    /// Gives `take` each rider's row, and the change of velocity that its body's `delta` means there.
    pub fn spread_deltas(&self, mut take: impl FnMut(usize, Vec3a)) {
        for (row, point) in (0..self.riders.len()).map(|index| self.rider(index)) {
            take(row, point.motion(&self.list[point.body].delta));
        }
    }

    /// Starts a substep, in which the bodies coast. Each shares its momentum with its riders, and `takes_outer_force` at
    /// once, unless a solve is to apply that.
    ///
    /// It leaves each body's `inverse` as that of its mass with its riders'.
    pub fn begin(&mut self, h: f32, span: [f32; 2], takes_outer_force: bool, v: &mut [Vec3a]) {
        let h = f64::from(h);
        (self.h, self.span) = (h, span);
        for body in &mut self.list {
            body.begin();
            body.set_travel(body.velocity * h);
            body.block = body.mass;
            body.rhs = if takes_outer_force { body.outer_force() * h } else { SpatialVector::zeros() };
        }
        for rider in &mut self.riders {
            let body = &mut self.list[rider.body];
            let point = rider.point(&body.start, span[0]);
            body.block += point.block_with(&point, Block::identity(rider.mass));
            body.rhs += point.wrench((v[rider.row] - rider.velocity([&body.start, &body.end], span, h)) * rider.mass);
        }
        for body in &mut self.list {
            body.invert();
            body.velocity += body.inverse * body.rhs;
            body.start_velocity = body.velocity;
            body.set_travel(body.velocity * h);
        }
        self.ride(|row, velocity| v[row] = velocity);
    }

    /// Goes back to the start of the substep.
    pub fn rewind(&mut self) {
        self.list.iter_mut().for_each(|body| (body.velocity, body.end) = (body.start_velocity, body.start));
    }

    /// Adds this `share` of each body's `delta` to its velocity, with which it moves through the whole substep.
    pub fn accelerate(&mut self, share: f32) {
        for body in &mut self.list {
            body.velocity += body.delta * f64::from(share);
            body.set_travel(body.velocity * self.h);
        }
    }

    pub fn clear_deltas(&mut self) {
        self.list.iter_mut().for_each(|body| body.delta = SpatialVector::zeros());
    }

    /// Moves each body by its `delta`, and its riders in `x`.
    pub fn displace(&mut self, x: &mut [Vec3a]) {
        self.list.iter_mut().for_each(|body| body.set_travel(body.travel + body.delta));
        self.place_riders(x);
    }

    /// Adds `factor` times each body's `delta` to its velocity, and to those of its riders in `v`.
    pub fn kick(&mut self, factor: f32, v: &mut [Vec3a]) {
        self.spread_deltas(|row, change| v[row] += change * factor);
        self.list.iter_mut().for_each(|body| body.velocity += body.delta * f64::from(factor));
    }

    /// Sets each body's `delta` to what its outer force alone would do in the substep.
    pub fn take_outer_forces(&mut self) {
        self.list.iter_mut().for_each(|body| body.delta = body.inverse * body.outer_force() * self.h);
    }

    /// If `row` is a rider: how far the caller has moved it on its body in the substep.
    pub fn slide_of(&self, row: usize) -> Option<Vec3a> {
        let rider = self.riders.get(*self.rider_of.get(row)? as usize)?;
        let [from, to] = self.span.map(|share| rider.at(&self.list[rider.body].end, share));
        Some(narrow(to - from))
    }

    /// Gives `take` each rider's row, and its velocity through the substep.
    pub fn ride(&self, mut take: impl FnMut(usize, Vec3a)) {
        for rider in &self.riders {
            let Rigid { start, end, .. } = &self.list[rider.body];
            take(rider.row, rider.velocity([start, end], self.span, self.h));
        }
    }

    /// Puts the riders where they end the substep.
    pub fn place_riders(&self, x: &mut [Vec3a]) {
        self.riders.iter().for_each(|rider| x[rider.row] = narrow(rider.at(&self.list[rider.body].end, self.span[1])));
    }

    /// Sets each body's `delta` to what the `forces` on its riders, which are by row, do to it in the substep.
    pub fn take_forces(&mut self, forces: &[Vec3a]) {
        self.clear_deltas();
        for rider in &self.riders {
            let body = &mut self.list[rider.body];
            let impulse = forces[rider.row] * self.h as f32;
            body.delta += body.inverse * rider.point(&body.start, self.span[0]).wrench(impulse);
        }
    }

    /// Their share of an implicit step's objective.
    pub fn objective(&self) -> f64 {
        self.list.iter().map(|body| body.objective(self.h)).sum()
    }

    /// What the bodies and their riders have gained from the cloth in the substep, J. `v` is before it and after.
    pub fn energy_gained(&self, [before, after]: [&[Vec3a]; 2]) -> f64 {
        let gain =
            |rider: &Rider| 0.5 * rider.mass * (after[rider.row].norm_squared() - before[rider.row].norm_squared());
        self.list.iter().map(Rigid::energy_gained).chain(self.riders.iter().map(gain).map(f64::from)).sum()
    }

    pub fn are_finite(&self) -> bool {
        self.list.iter().all(|body| (body.velocity.norm() + body.end.centre.norm()).is_finite())
    }
}
