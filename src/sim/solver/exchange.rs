//! Copies between the caller's particles, which are in the world, and the stepper's rows, which are near its origin.

use nalgebra::Vector3;

use super::{NO_ROW, Solver};
use crate::sim::error::ClothError;
use crate::sim::forces::pushes::Push;
use crate::sim::forces::zero_length::{Capped, Grab};
use crate::sim::layout::Piece;
use crate::sim::linear::Vec3a;
use crate::sim::shape::bounds;
use crate::sim::surroundings::{Surroundings, Target};

/// A grab pulls with at most this many times the cloth's weight on Earth.
const GRAB_WEIGHTS: f32 = 10.0;
/// It reaches that force at this share of the cloth's size from its target.
const GRAB_REACH: f32 = 0.02;
/// The solver measures positions from a multiple of this that is near the cloth, m. Far out, f32 is too coarse for threads.
const ORIGIN_SPACING: f32 = 8.0;

impl Solver {
    pub(super) fn check(
        &self,
        x: &[Vector3<f32>],
        v: &[Vector3<f32>],
        surroundings: &Surroundings,
    ) -> Result<(), ClothError> {
        let particles = self.rows.len();
        let wrong = [x.len(), v.len()].into_iter().find(|&given| given != particles);
        wrong
            .map_or_else(|| surroundings.validate(particles), |given| Err(ClothError::WrongLength { given, particles }))
    }

    /// Takes in the caller's state and surroundings; returns whether either differs from the last.
    pub(super) fn load(
        &mut self,
        x: &[Vector3<f32>],
        v: &[Vector3<f32>],
        surroundings: &Surroundings,
    ) -> Result<bool, ClothError> {
        self.check(x, v, surroundings)?;
        let was_edited = self.load_state(x, v, surroundings.pins.iter().find(|pin| self.rows[pin.particle] != NO_ROW));
        let system = &mut self.stepper.system;
        let row_of = |particle: usize| Some(self.rows[particle]).filter(|&row| row != NO_ROW);
        let pinned = surroundings.pins.iter().filter_map(|pin| row_of(pin.particle));
        let has_new_pins = !pinned.clone().eq(system.pinned.iter().copied());
        if has_new_pins {
            system.pinned.clear();
            system.pinned.extend(pinned);
            system.update_mobility();
        }
        system.loads.grabs.clear();
        let mut particles = 0..0;
        for piece in &self.pieces {
            particles = particles.end..particles.end + piece.model.rest_positions().len();
            let mut spring = None;
            for grab in surroundings.grabs.iter().filter(|grab| particles.contains(&grab.particle)) {
                let full = *spring.get_or_insert_with(|| grab_spring(piece, &system.elements.masses));
                let (target, spring) =
                    (grab.position.into(), Capped { stiffness: full.stiffness * grab.share, ..full });
                system.loads.grabs.extend(row_of(grab.particle).map(|node| Grab { node, target, spring }));
            }
        }
        let pull = |&(Target { particle, position, .. }, frequency): &(Target, f32)| {
            let node = row_of(particle)?;
            let stiffness = system.elements.masses[node as usize] * frequency * frequency;
            Some(Grab { node, target: position.into(), spring: Capped { stiffness, reach: f32::MAX } })
        };
        system.loads.grabs.extend(surroundings.pulls.iter().filter_map(pull));
        system.loads.grabs.iter_mut().for_each(|grab| grab.target -= self.origin);
        system.loads.pushes.clear();
        let push =
            |&(particle, force): &(usize, Vector3<f32>)| Some(Push { node: row_of(particle)?, force: force.into() });
        system.loads.pushes.extend(surroundings.forces.iter().filter_map(push));
        system.loads.gravity = surroundings.gravity.into();

        if was_edited {
            self.stepper.restart();
        } else if has_new_pins {
            self.stepper.forget_motion();
        }
        self.is_measured &= !(was_edited || has_new_pins || surroundings.gravity != self.surroundings.gravity);
        let is_disturbed = was_edited || *surroundings != self.surroundings;
        if is_disturbed {
            self.sleep.wake();
            self.surroundings.copy_from(surroundings);
        }
        Ok(is_disturbed)
    }

    /// Returns whether the caller has changed the state. If not, the stepper keeps its own, which is more precise.
    ///
    /// The origin stays near `pin`, if there is one, since a piece that has come loose may fall for ever.
    fn load_state(&mut self, x: &[Vector3<f32>], v: &[Vector3<f32>], pin: Option<&Target>) -> bool {
        let Self { stepper, rows, origin, sewing, .. } = self;
        let given = || {
            let used = rows.iter().zip(x).zip(v).filter(|((row, _), _)| **row != NO_ROW);
            used.map(|((&row, &x), &v)| (row as usize, Vec3a::from(x), Vec3a::from(v)))
        };
        let differs =
            |&(row, x, v): &(usize, Vec3a, Vec3a)| stepper.state.x[row] + *origin != x || stepper.state.v[row] != v;
        let was_edited = given().any(|particle| differs(&particle));
        // Of the particles that share a row, one that was edited must win.
        let in_welds = Vec::from_iter(given().take_while(|_| was_edited && !sewing.is_empty()).filter(differs));
        let near = pin.map(|pin| Vec3a::from(x[pin.particle])).or_else(|| given().next().map(|(_, x, _)| x));
        let offset = near.map_or(Vector3::zeros(), |near| Vector3::from(near - *origin));
        if offset.amax() > ORIGIN_SPACING && offset.norm() < 1e7 {
            let shift = Vec3a::from(offset.map(|part| (part / ORIGIN_SPACING).round() * ORIGIN_SPACING));
            stepper.carry(|x, v| (x - shift, v));
            (*origin, self.is_measured) = (*origin + shift, false);
        }
        if was_edited {
            given()
                .chain(in_welds)
                .for_each(|(row, x, v)| (stepper.state.x[row], stepper.state.v[row]) = (x - *origin, v));
        }
        was_edited
    }

    pub(super) fn store(&self, positions: &mut [Vector3<f32>], velocities: &mut [Vector3<f32>]) {
        let state = &self.stepper.state;
        for ((&row, x), v) in self.rows.iter().zip(positions).zip(velocities).filter(|((row, _), _)| **row != NO_ROW) {
            (*x, *v) = ((state.x[row as usize] + self.origin).into(), state.v[row as usize].into());
        }
    }
}

/// As strong as suits the cloth that it holds.
fn grab_spring(piece @ Piece { model, .. }: &Piece, masses: &[f32]) -> Capped {
    let (low, high) = bounds(&model.rest_positions()[..model.surface.used]);
    let reach = GRAB_REACH * (high - low).norm().max(1e-3);
    Capped { stiffness: GRAB_WEIGHTS * 9.81 * piece.placed().map(|(_, row)| masses[row]).sum::<f32>() / reach, reach }
}
