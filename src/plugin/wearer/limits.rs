//! How far a cloth may leave the pose that its skin or its transform gives it.

use std::f32::consts::TAU;

use bevy::math::Vec3A;
use bevy::prelude::*;

use super::{Rig, Skeleton};
use crate::plugin::mesh::Source;
use crate::plugin::{ClothBody, Membership, Paint, Simulation, label, to_vector};
use crate::sim::{ClothError, Side, SphereLimit, Target, check_range};

/// A particle that may stray by less than this is pinned, m.
const LEAST_DISTANCE: f32 = 1e-3;
const MOST_DISTANCE: f32 = 1e4;

/// Keeps each vertex within a distance of where it would be if the mesh were not cloth.
///
/// A vertex whose distance is under 1 mm is pinned there. Colliders win where they disagree with it.
///
/// ```
/// # use bevy_drape::prelude::*;
/// // Black follows the skin, and full red may swing 30 cm from it.
/// let skirt = (Cloth::default(), MaxDistance::new(0.3).scaled_by(Paint::Red), Backstop::new(0.01));
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component)]
#[non_exhaustive]
pub struct MaxDistance {
    /// m
    pub distance: f32,
    /// Multiplies the distance at each vertex.
    pub paint: Option<Paint>,
}

impl MaxDistance {
    /// The same distance for every vertex.
    pub fn new(distance: f32) -> Self {
        Self { distance, paint: None }
    }

    /// Sets [`Self::paint`].
    #[must_use]
    pub fn scaled_by(self, paint: impl Into<Paint>) -> Self {
        Self { paint: Some(paint.into()), ..self }
    }
}

/// Keeps each vertex out of a ball just behind where it would be if the mesh were not cloth.
///
/// It stands in for the body under a garment, with no colliders. Behind is away from the front of the mesh's faces.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component)]
#[non_exhaustive]
pub struct Backstop {
    /// How far behind its pose a vertex may go, m.
    pub distance: f32,
    /// Of the ball, m. A vertex that is pressed on a small one slips round it, unless a [`MaxDistance`] holds it.
    pub radius: f32,
}

impl Backstop {
    /// With a radius of 10 m, which is all but flat.
    pub fn new(distance: f32) -> Self {
        Self { distance, radius: 10.0 }
    }

    /// Sets [`Self::radius`].
    #[must_use]
    pub fn with_radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    fn validate(&self) -> Result<(), ClothError> {
        check_range("distance", self.distance, -MOST_DISTANCE, MOST_DISTANCE)?;
        check_range("radius", self.radius, LEAST_DISTANCE, MOST_DISTANCE)
    }
}

/// Pulls each vertex towards where it would be if the mesh were not cloth, so that a skirt that is kicked up comes down.
///
/// Each vertex is on a spring. Its own weight stretches that by 25 cm at 1 Hz, 6 cm at 2 Hz and 1 cm at 5 Hz,
/// whatever the fabric and the resolution.
///
/// ```
/// # use bevy_drape::prelude::*;
/// let skirt = (Cloth::default(), ClothPull::new(2.0).scaled_by(Paint::Green));
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component)]
#[non_exhaustive]
pub struct ClothPull {
    /// At which a vertex would bounce on its spring, Hz. At most 30.
    pub frequency: f32,
    /// Multiplies the frequency at each vertex.
    pub paint: Option<Paint>,
}

impl ClothPull {
    pub(crate) const MOST_FREQUENCY: f32 = 30.0;

    /// The same frequency for every vertex.
    pub fn new(frequency: f32) -> Self {
        Self { frequency, paint: None }
    }

    /// Sets [`Self::paint`].
    #[must_use]
    pub fn scaled_by(self, paint: impl Into<Paint>) -> Self {
        Self { paint: Some(paint.into()), ..self }
    }
}

/// What a cloth's [`MaxDistance`] and [`ClothPull`] mean for its [`Rig`]. Marked as changed only when that must be made again.
#[derive(Component, Clone, Default, PartialEq)]
#[component(clone_behavior = Ignore)]
pub struct Attachment {
    pub pinned: Vec<usize>,
    /// Whether some particle that is not pinned is kept near its pose.
    pub is_tied: bool,
}

/// The limits that have been accepted.
#[derive(Component, Default)]
pub struct Limits {
    /// Whether the cloth had each component when they were last read.
    had: [bool; 3],
    /// How many particles it had then.
    particles: usize,
    /// Particles, and how far each may stray.
    leashes: Vec<(usize, f32)>,
    backstop: Option<Backstop>,
    /// Particles, and how hard each is pulled, Hz.
    frequencies: Vec<(usize, f32)>,
}

type Limited<'a> = (Entity, &'a ClothBody, &'a mut Source, &'a mut Attachment, &'a mut Limits, Option<&'a Name>);

/// Whether a component has been added, changed or removed since it was last asked.
fn is_news<T>(component: &Option<Ref<T>>, had: &mut bool) -> bool {
    std::mem::replace(had, component.is_some()) != component.is_some()
        || component.as_ref().is_some_and(Ref::is_changed)
}

type Asked<'a> = (Option<Ref<'a, MaxDistance>>, Option<Ref<'a, Backstop>>, Option<Ref<'a, ClothPull>>);

pub fn accept(mut cloths: Query<(Limited, Asked)>) {
    for ((entity, body, mut source, mut attachment, mut limits, name), (distance, backstop, pull)) in &mut cloths {
        let refuse =
            |what: &str, cause: String| error!("the {what} of cloth {} is left out: {cause}", label(entity, name));
        let has_new_particles = std::mem::replace(&mut limits.particles, body.rest().len()) != body.rest().len();
        if is_news(&backstop, &mut limits.had[0]) {
            let is_sound = |backstop: &Backstop| {
                backstop.validate().map_err(|error| refuse("backstop", error.to_string())).is_ok()
            };
            limits.backstop = backstop.as_deref().copied().filter(is_sound);
        }
        if is_news(&pull, &mut limits.had[1]) || has_new_particles {
            let frequencies = pull.map_or(Ok(Vec::new()), |pull| {
                by_particle(("frequency", pull.frequency, ClothPull::MOST_FREQUENCY), &pull.paint, body, &mut source)
            });
            limits.frequencies = frequencies.map_err(|cause| refuse("pull", cause)).unwrap_or_default();
        }
        if is_news(&distance, &mut limits.had[2]) || has_new_particles {
            let distances = distance.map_or(Ok(Vec::new()), |limit| {
                by_particle(("distance", limit.distance, MOST_DISTANCE), &limit.paint, body, &mut source)
            });
            let distances = distances.map_err(|cause| refuse("maximum distance", cause)).unwrap_or_default();
            let (pinned, leashes): (Vec<_>, Vec<_>) =
                distances.into_iter().partition(|&(_, distance)| distance < LEAST_DISTANCE);
            let pinned = pinned.into_iter().map(|(particle, _)| particle).collect();
            attachment.set_if_neq(Attachment { pinned, ..*attachment });
            limits.leashes = leashes;
        }
        let is_tied = !(limits.leashes.is_empty() && limits.frequencies.is_empty());
        attachment.reborrow().map_unchanged(|attachment| &mut attachment.is_tied).set_if_neq(is_tied);
    }
}

/// A `value` from 0 to `most`, times the paint, for each particle that is not a stray.
fn by_particle(
    (name, value, most): (&'static str, f32, f32),
    paint: &Option<Paint>,
    body: &ClothBody,
    source: &mut Source,
) -> Result<Vec<(usize, f32)>, String> {
    check_range(name, value, 0.0, most).map_err(|error| error.to_string())?;
    let paint = paint.as_ref().map(|paint| paint.read(source)).transpose()?;
    let scale = |&vertex: &u32| paint.as_ref().map_or(1.0, |paint| paint[vertex as usize]);
    let mut values =
        Vec::from_iter(body.vertices[..body.model.whole_count()].iter().map(|vertex| value * scale(vertex)));
    body.model.extend(&mut values);
    Ok(body.model.used_particles().map(|particle| (particle, values[particle])).collect())
}

pub fn gather(
    mut simulations: Query<&mut Simulation>,
    mut cloths: Query<(&Membership, &ClothBody, &Skeleton, &Limits, &mut Rig)>,
) {
    for mut simulation in &mut simulations {
        simulation.inputs.goal.sphere_limits.iter_mut().for_each(Vec::clear);
        simulation.inputs.goal.pulls.clear();
    }
    for (membership, body, skeleton, limits, mut rig) in &mut cloths {
        let Some(simulation) = simulations.get_mut(membership.leader).ok().filter(|it| !it.is_idle()) else { continue };
        let (goal, matrices) = (&mut simulation.into_inner().inputs.goal, rig.skin_matrices());
        // At the last step, or at the end of this tick.
        let place = |end: usize, particle: usize, behind: f32| {
            let (blend, shape) = (&skeleton.blends[particle], &skeleton.shapes[end]);
            let outward = || blend.turn(matrices[end], shape.outward[particle]).normalize_or_zero();
            let back = if behind == 0.0 { Vec3A::ZERO } else { outward() * behind };
            to_vector((blend.place(matrices[end], shape.points[particle]) - back).into())
        };
        let sphere = |particle: usize, radius: f32, behind: f32| {
            let [from, to] = [0, 1].map(|end| place(end, particle, behind));
            SphereLimit { particle: membership.first_particle + particle, from, to, radius }
        };
        let leashes = limits.leashes.iter().map(|&(particle, distance)| sphere(particle, distance, 0.0));
        goal.sphere_limits[Side::Inside as usize].extend(leashes);
        if let Some(Backstop { distance, radius }) = limits.backstop {
            let balls = body.model.used_particles().map(|particle| sphere(particle, radius, distance + radius));
            goal.sphere_limits[Side::Outside as usize].extend(balls);
        }
        let pull = |&(particle, frequency): &(usize, f32)| {
            (Target::new(membership.first_particle + particle, place(1, particle, 0.0)), TAU * frequency)
        };
        goal.pulls.extend(limits.frequencies.iter().filter(|(_, frequency)| *frequency > 0.0).map(pull));
    }
}
