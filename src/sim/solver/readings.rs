//! What can be read off a solver after a step: bodies, forces, and each particle's mass, normal and stretch.

use nalgebra::Vector3;

use super::{NO_ROW, Solver};
use crate::sim::bodies::free_body::{FreeBody, Reaction};
use crate::sim::error::ClothError;
use crate::sim::linear::Vec3a;

/// Of the latest step.
#[derive(Clone, Default)]
pub struct Readings {
    bodies: Vec<FreeBody>,
    obstacles: Vec<Reaction>,
    pins: Vec<Vector3<f32>>,
}

impl Solver {
    /// Each of [`Surroundings::bodies`](crate::sim::Surroundings::bodies) at the end of the latest step.
    /// A step that diverges leaves them as they were.
    pub fn bodies(&self) -> &[FreeBody] {
        &self.readings.bodies
    }

    /// What the cloth exerted on each obstacle in the latest step, with or without a body.
    ///
    /// Empty unless the step had [`measures_reactions`](crate::sim::Surroundings::measures_reactions) or a body.
    /// Cloth that sleeps keeps those of its last step. In a limited step they may be incomplete.
    pub fn obstacle_reactions(&self) -> &[Reaction] {
        &self.readings.obstacles
    }

    /// The same for each pin, N. It includes the weight of the pinned particle, which the last pin on it bears.
    pub fn pin_reactions(&self) -> &[Vector3<f32>] {
        &self.readings.pins
    }

    /// The mass of each particle, kg. One that belongs to no face has none.
    pub fn particle_masses(&self) -> impl ExactSizeIterator<Item = f32> + Clone {
        self.masses.iter().copied()
    }

    /// The cloth's unit normal at each of `positions`, weighted by the areas of the faces there. Zero if there is none.
    pub fn particle_normals(&self, positions: &[Vector3<f32>]) -> Result<Vec<Vector3<f32>>, ClothError> {
        let x = self.by_row(positions)?;
        let mut sums = vec![Vec3a::ZERO; x.len()];
        for corners in self.stepper.system.elements.faces.iter().map(|face| face.map(|row| row as usize)) {
            let [a, b, c] = corners.map(|row| x[row]);
            corners.into_iter().for_each(|row| sums[row] += (b - a).cross(c - a));
        }
        Ok(self.by_particle(&sums).map(|sum| Vector3::from(sum).try_normalize(0.0).unwrap_or_default()).collect())
    }

    /// The strain at each of `positions`: the share by which the most stretched thread there is longer than at rest.
    ///
    /// It is 0 where all are slack, and the greatest is a report's [`max_stretch`](crate::sim::StepReport::max_stretch).
    pub fn particle_strains(&self, positions: &[Vector3<f32>]) -> Result<Vec<f32>, ClothError> {
        let (x, elements) = (self.by_row(positions)?, &self.stepper.system.elements);
        let mut strains = vec![0.0f32; x.len()];
        let mut note = |rows: &[u32], ratio: f32| {
            rows.iter().for_each(|&row| strains[row as usize] = strains[row as usize].max(ratio - 1.0));
        };
        for edge in elements.edges.iter().filter(|edge| edge.spring.is_thread) {
            note(&edge.ends, (x[edge.ends[0] as usize] - x[edge.ends[1] as usize]).norm() / edge.spring.rest);
        }
        for membrane in &elements.membranes {
            let [weft, warp, ..] = membrane.spans(&x);
            note(&membrane.nodes, weft.norm().max(warp.norm()) / membrane.rest);
        }
        Ok(self.by_particle(&strains).collect())
    }

    fn by_particle<T: Copy + Default>(&self, by_row: &[T]) -> impl ExactSizeIterator<Item = T> + Clone {
        self.rows.iter().map(|&row| by_row.get(row as usize).copied().unwrap_or_default())
    }

    fn by_row(&self, positions: &[Vector3<f32>]) -> Result<Vec<Vec3a>, ClothError> {
        if positions.len() != self.rows.len() {
            return Err(ClothError::WrongLength { given: positions.len(), particles: self.rows.len() });
        }
        let mut x = vec![Vec3a::ZERO; self.stepper.state.x.len()];
        let used = self.rows.iter().zip(positions).filter(|(row, _)| **row != NO_ROW);
        used.for_each(|(&row, &position)| x[row as usize] = position.into());
        Ok(x)
    }

    /// After a step of length `dt`, which may have diverged.
    pub(super) fn take_readings(&mut self, dt: f32, is_sound: bool) {
        let Self { readings: Readings { bodies, obstacles, pins }, stepper, surroundings, rows, origin, .. } = self;
        bodies.clone_from(&surroundings.bodies);
        obstacles.clear();
        pins.clear();
        if !stepper.system.pin_loads.is_on {
            return;
        }
        pins.resize(surroundings.pins.len(), Vector3::zeros());
        if !is_sound {
            return obstacles.resize(surroundings.obstacles.len(), Reaction::default());
        }
        bodies.iter_mut().zip(&stepper.system.bodies.list).for_each(|(body, moved)| *body = moved.result(*origin));
        obstacles.extend(stepper.contacts.reactions(dt));
        for (force, pin) in pins.iter_mut().zip(&surroundings.pins).rev() {
            if let Some(impulse) = stepper.system.pin_loads.impulses.get_mut(rows[pin.particle] as usize) {
                *force = (std::mem::take(impulse) * dt.recip()).into();
            }
        }
    }
}
