//! The state of a cloth that has been built: its particles, and how its source vertices follow them.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, OnceLock};

use bevy::prelude::*;

use super::clock::until_next_tick;
use super::mesh::{Deformation, Embedding};
use crate::sim::{ClothError, Model, Outcome, StepReport};

/// Each particle's position in world space, m. Empty until the cloth is built.
///
/// This is the state itself: what a system writes here is where the next step starts.
/// [`ClothBody::particle_of`] finds the particle of a source vertex.
///
/// A cloth that is spawned with saved positions, and [`Velocities`] if it has them, goes on from there.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component, Default)]
pub struct Positions(pub(crate) Vec<Vec3>);

/// Each particle's velocity in world space, m/s. See [`Positions`].
#[derive(Component, Clone, Debug, Default, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component, Default)]
pub struct Velocities(pub(crate) Vec<Vec3>);

/// Slices, so that the number of particles cannot be changed.
macro_rules! deref_to_slice {
    ($($component:ty),*) => {$(
        impl Deref for $component {
            type Target = [Vec3];
            fn deref(&self) -> &[Vec3] {
                &self.0
            }
        }

        impl From<Vec<Vec3>> for $component {
            fn from(saved: Vec<Vec3>) -> Self {
                Self(saved)
            }
        }

        impl DerefMut for $component {
            fn deref_mut(&mut self) -> &mut [Vec3] {
                &mut self.0
            }
        }
    )*};
}
deref_to_slice!(Positions, Velocities);

/// The report of the cloth's latest step. Cloths that are solved together share one.
#[derive(Component, Clone, Copy, Debug, Deref, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component, Default)]
pub struct ClothReport(pub(crate) StepReport);

impl Default for ClothReport {
    fn default() -> Self {
        Self(StepReport { outcome: Outcome::Waiting, ..default() })
    }
}

/// Appears on a [`Cloth`](super::Cloth) once it has been built from its mesh.
#[derive(Component)]
pub struct ClothBody {
    pub(crate) model: Arc<Model>,
    /// The same before any tear or cut.
    pub(super) whole: Arc<Model>,
    /// The particle of each source vertex, and a source vertex for each particle.
    pub(crate) particles: Vec<u32>,
    pub(crate) vertices: Vec<u32>,
    /// With a proxy, where each source vertex sits on it. Otherwise empty.
    pub(super) embeddings: Vec<Embedding>,
    /// Made when it is first needed, which it never is for a plain cloth that nobody draws.
    deformation: OnceLock<Deformation>,
    /// The positions before the latest steps, which took `span` seconds; drawing starts from these.
    pub(crate) previous: Vec<Vec3>,
    pub(crate) span: f64,
    /// How far the cloth's time is ahead of the fixed clock's, s. Only a cloth with its own rate leads.
    pub(crate) lead: f64,
    /// Where the plugin last left the first particle, which shows whether the game has moved the cloth since.
    pub(super) landmark: Vec3,
    /// Whether it started from saved positions, and whether it was built in the background.
    pub(super) is_resumed: bool,
    pub(super) is_late: bool,
}

/// What time changes in a [`ClothBody`].
#[derive(Clone)]
pub(super) struct BodyState {
    whole: Arc<Model>,
    model: Arc<Model>,
    previous: Vec<Vec3>,
    span: f64,
    lead: f64,
    landmark: Vec3,
}

impl ClothBody {
    pub(crate) fn new(model: Arc<Model>) -> Self {
        let (particles, vertices) = (model.particle_of().to_vec(), model.surface.first_vertices());
        let (embeddings, deformation) = default();
        Self {
            whole: model.clone(),
            model,
            particles,
            vertices,
            embeddings,
            deformation,
            previous: Vec::new(),
            span: 0.0,
            lead: 0.0,
            landmark: Vec3::ZERO,
            is_resumed: false,
            is_late: false,
        }
    }

    /// For a proxy's `model`, with the nearest source vertex to each of its particles.
    pub(super) fn standing_in(model: Model, embeddings: Vec<Embedding>, vertices: Vec<u32>) -> Self {
        let particles = embeddings.iter().map(Embedding::nearest_particle).collect();
        Self { particles, vertices, embeddings, ..Self::new(Arc::new(model)) }
    }

    /// Takes up the solver's model, which may have been torn or cut.
    pub(super) fn follow(&mut self, model: &Arc<Model>) {
        for particle in self.vertices.len()..model.rest_positions().len() {
            self.vertices.push(self.particles.len() as u32);
            self.particles.push(particle as u32);
            self.deformation = OnceLock::new();
        }
        model.extend(&mut self.previous);
        self.model = model.clone();
    }

    pub(super) fn state(&self) -> BodyState {
        let (whole, model, previous) = (self.whole.clone(), self.model.clone(), self.previous.clone());
        BodyState { whole, model, previous, span: self.span, lead: self.lead, landmark: self.landmark }
    }

    /// Whether `state` is of this body, and not of an earlier build.
    pub(super) fn has_had(&self, state: &BodyState) -> bool {
        Arc::ptr_eq(&self.whole, &state.whole)
    }

    /// Goes back to a state that it [has had](Self::has_had), with the tears of that time.
    pub(super) fn restore(&mut self, state: &BodyState) {
        if !Arc::ptr_eq(&self.model, &state.model) {
            let added = self.vertices.len() - self.whole.rest_positions().len();
            self.vertices.truncate(self.vertices.len() - added);
            self.particles.truncate(self.particles.len() - added);
            self.previous.clear();
            self.deformation = OnceLock::new();
            self.follow(&state.model);
        }
        self.previous.clone_from(&state.previous);
        (self.span, self.lead, self.landmark) = (state.span, state.lead, state.landmark);
    }

    /// Whether it is settled as it starts. One that has been seen already must go on from what was seen.
    pub(super) fn settles(&self) -> bool {
        !(self.is_resumed || self.is_late)
    }

    /// The index in [`Positions`] and [`Velocities`] of a source vertex. With a proxy, it is the nearest particle.
    ///
    /// Each particle that a tear or a cut has added counts as one more source vertex, after those of the meshes.
    pub fn particle_of(&self, vertex: usize) -> Option<usize> {
        self.particles.get(vertex).map(|&particle| particle as usize)
    }

    /// A source vertex at a particle, or with a proxy the nearest.
    pub fn vertex_of(&self, particle: usize) -> Option<usize> {
        self.vertices.get(particle).map(|&vertex| vertex as usize)
    }

    /// The rest shape of what is simulated, in world space as it was when the cloth was built.
    pub fn model(&self) -> &Model {
        &self.model
    }

    pub(crate) fn find_particle(&self, vertex: usize) -> Result<usize, ClothError> {
        self.particle_of(vertex).ok_or(ClothError::NoSuchVertex { index: vertex, count: self.particles.len() })
    }

    pub(crate) fn rest(&self) -> &[Vec3] {
        bytemuck::cast_slice(self.model.rest_positions())
    }

    /// The components of a cloth that stands still in its model's shape.
    pub(crate) fn at_rest(self) -> (Self, Positions, Velocities) {
        let (positions, velocities) = (self.rest().to_vec(), vec![Vec3::ZERO; self.rest().len()]);
        (self, Positions(positions), Velocities(velocities))
    }

    /// The particles to hold so that these source vertices are held.
    pub(crate) fn particles_for(&self, vertices: &[usize]) -> Vec<usize> {
        let nearest = |&vertex: &usize| self.particles[vertex] as usize;
        if self.embeddings.is_empty() {
            return vertices.iter().map(nearest).collect();
        }
        // Those that lie on one of the vertices. The nearest to each would reach a row too far into the cloth.
        let mut is_chosen = vec![false; self.embeddings.len()];
        vertices.iter().for_each(|&vertex| is_chosen[vertex] = true);
        let is_held = |particle: u32| is_chosen[self.vertices[particle as usize] as usize];
        let loose = vertices.iter().filter(|&&vertex| !self.embeddings[vertex].particles.into_iter().any(is_held));
        (0..self.vertices.len()).filter(|&particle| is_held(particle as u32)).chain(loose.map(nearest)).collect()
    }

    /// `particles` of the whole cloth, and those that tears and cuts have made from them alone.
    pub(crate) fn with_offspring(&self, mut particles: Vec<usize>) -> Vec<usize> {
        let mut is_chosen = vec![false; self.model.whole_count()];
        particles.iter().for_each(|&particle| is_chosen[particle] = true);
        for origin in self.model.origins() {
            let is_offspring = origin.parents.iter().all(|&parent| is_chosen[parent]);
            particles.extend(is_offspring.then_some(is_chosen.len()));
            is_chosen.push(is_offspring);
        }
        particles
    }

    /// The deformation gradient at each particle, when the particles are at `points`.
    pub(super) fn gradients(&self, points: &[Vec3]) -> impl Iterator<Item = Mat3A> {
        self.deformation().gradients(points)
    }

    pub(super) fn deformation(&self) -> &Deformation {
        self.deformation.get_or_init(|| Deformation::new(&self.model))
    }

    /// Where the source vertices are when the particles are at `points`.
    pub(crate) fn source_vertices(&self, points: &[Vec3]) -> Vec<Vec3> {
        if self.embeddings.is_empty() {
            return self.particles.iter().map(|&particle| points[particle as usize]).collect();
        }
        let gradients: Vec<Mat3A> = self.gradients(points).collect();
        self.embeddings.iter().map(|embedding| embedding.point(points, &gradients).into()).collect()
    }

    /// The particles one tick behind the clock, a moment whose neighbouring states are both known.
    pub(crate) fn interpolate(&self, positions: &[Vec3], clock: &Time<Fixed>) -> impl Iterator<Item = Vec3> {
        self.before_tick_end(positions, until_next_tick(clock))
    }

    /// The particles this many seconds before the end of the latest tick.
    pub(crate) fn before_tick_end(&self, positions: &[Vec3], seconds: f64) -> impl Iterator<Item = Vec3> {
        let (before, back) = self.way_back(seconds);
        positions
            .iter()
            .enumerate()
            .map(move |(index, &now)| before.get(index).map_or(now, |&then| now + (then - now) * back))
    }

    /// The previous positions, if any, and the share of the way back to them that such a moment lies.
    pub(super) fn way_back(&self, seconds: f64) -> (&[Vec3], f32) {
        if self.span > 0.0 {
            (&self.previous, ((seconds + self.lead) / self.span).clamp(0.0, 1.0) as f32)
        } else {
            (&[], 0.0)
        }
    }
}
