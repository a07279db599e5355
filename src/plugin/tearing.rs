//! Tears and cuts each cloth after its step, and gives the new particles what their parents have.

use std::collections::HashMap;

use bevy::prelude::*;

use super::blade::{Aim, Stroke, Strokes};
use super::island::{Membership, Simulation};
use super::pin::{Anchors, Hold};
use super::wearer::{Rig, Skeleton};
use super::{ClothBody, ClothLayers, DrawnMesh, Positions, Velocities, vectors};
use crate::sim::{ClothError, Tear, Vector3};

/// A cloth has been torn or cut. By then its [`Positions`], [`Velocities`] and [`ClothBody`] have the new particles.
///
/// It is both triggered on the cloth and written as a message. Pieces that come loose stay a part of the same cloth.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_drape::prelude::*;
/// App::new().add_observer(|torn: On<ClothTorn>, cloths: Query<&Positions>| -> Result {
///     let place = cloths.get(torn.entity)?[torn.tear.first_particle];
///     info!("a rip at {place}; {} pieces came away", torn.tear.loose.len());
///     Ok(())
/// });
/// ```
#[derive(EntityEvent, Message, Clone, Debug, PartialEq, Reflect)]
#[type_path = "bevy_drape"]
#[non_exhaustive]
pub struct ClothTorn {
    /// The entity with the [`Cloth`](super::Cloth).
    pub entity: Entity,
    /// What split, and what came loose.
    pub tear: Tear,
    /// Whether a blade did it, and not tension.
    pub is_cut: bool,
}

type State<'a> = (&'a mut ClothBody, &'a mut Positions, &'a mut Velocities, Option<&'a ClothLayers>);
type Followers<'a> = (&'a mut Rig, &'a mut Skeleton, &'a mut DrawnMesh);

pub fn tear_and_cut(
    mut commands: Commands,
    mut strokes: Strokes,
    mut simulations: Query<&mut Simulation>,
    (mut cloths, mut memberships): (Query<(State, Followers)>, Query<&mut Membership>),
    mut pins: Query<(&mut Anchors, &Hold)>,
    mut messages: MessageWriter<ClothTorn>,
) {
    let (strokes, is_still) = (strokes.take(), strokes.tracker.tick.seconds == 0.0);
    for simulation in simulations.iter_mut().filter(|simulation| simulation.standstill.is_none()) {
        let Simulation { solver, members, inputs, tally, complaints, .. } = simulation.into_inner();
        let (has_stepped, mut first_particle) = (tally.has_news && !is_still, 0);
        let is_loaded = solver.is_near_tearing();
        for (piece, &entity) in members.iter().enumerate() {
            if let Ok(mut membership) = memberships.get_mut(entity) {
                membership.first_particle = first_particle;
            }
            let count = solver.model_of(piece).rest_positions().len();
            first_particle += count;
            let Ok(((mut body, mut x, mut v, layers), (mut rig, mut skeleton, mut drawn))) = cloths.get_mut(entity)
            else {
                continue;
            };
            let is_met = |stroke: &&Stroke| match stroke.aim {
                Aim::At(cloth) => cloth == entity,
                Aim::Through { layers: own, speed } => {
                    own.meets(layers.copied().unwrap_or_default()) && speed <= rig.journey.settings.teleport_speed
                }
            };
            let met = Vec::from_iter(strokes.iter().filter(is_met));
            let may_rip = has_stepped && is_loaded && solver.may_tear(piece);
            if met.is_empty() && !may_rip {
                continue;
            } else if !body.embeddings.is_empty() {
                complaints.log(ClothError::CannotTear);
                continue;
            }
            // An edit would count as one by the game.
            let mut particles = Particles(x.bypass_change_detection(), v.bypass_change_detection());
            for stroke in met.into_iter().map(Some).chain(may_rip.then_some(None)) {
                let is_swept = has_stepped && body.span > 0.0 && stroke.is_some_and(|it| !matches!(it.aim, Aim::At(_)));
                let earlier = is_swept.then_some(vectors(&body.previous));
                let tear = particles.edit(|x, v| match stroke {
                    Some(stroke) => solver.cut_piece(piece, &stroke.blade, earlier, x, v),
                    None => solver.tear_piece(piece, x, v),
                });
                body.follow(solver.model_of(piece));
                let Some(tear) = tear.map_err(|error| complaints.log(error)).ok().flatten() else { continue };
                skeleton.follow(&body.model);
                rig.follow(&body.model);
                drawn.follow(&body.model);
                let own_pins = pins.iter_mut().filter(|(_, hold)| hold.is_on(entity, &body));
                // The rig notices new anchors by their count, since a snapshot cannot restore change ticks.
                own_pins.for_each(|(mut anchors, _)| hold_new_particles(anchors.bypass_change_detection(), &tear));
                let later = inputs.impulses.iter_mut().filter(|(particle, _)| *particle >= first_particle);
                later.for_each(|(particle, _)| *particle += tear.origins.len());
                first_particle += tear.origins.len();
                let torn = ClothTorn { entity, tear, is_cut: stroke.is_some() };
                messages.write(torn.clone());
                commands.trigger(torn);
            }
        }
    }
}

struct Particles<'a>(&'a mut Positions, &'a mut Velocities);

impl Particles<'_> {
    /// Lends them in the solver's own type, so that `edit` may add more.
    fn edit<R>(&mut self, edit: impl FnOnce(&mut Vec<Vector3<f32>>, &mut Vec<Vector3<f32>>) -> R) -> R {
        let [mut x, mut v] = [&mut self.0.0, &mut self.1.0].map(|own| bytemuck::cast_vec(std::mem::take(own)));
        let result = edit(&mut x, &mut v);
        (self.0.0, self.1.0) = (bytemuck::cast_vec(x), bytemuck::cast_vec(v));
        result
    }
}

/// A pin holds a new particle if it holds its parents.
fn hold_new_particles(anchors: &mut Anchors, tear: &Tear) {
    let mut held: HashMap<usize, Vec3> = anchors.0.iter().copied().collect();
    for (particle, origin) in (tear.first_particle..).zip(&tear.origins) {
        if let [Some(from), Some(to)] = origin.parents.map(|parent| held.get(&parent).copied()) {
            held.insert(particle, from.lerp(to, origin.share));
            anchors.0.push((particle, held[&particle]));
        }
    }
}
