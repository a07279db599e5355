//! Finds which cloths of a group are near enough to touch, so that those far apart are solved apart.

use std::collections::BTreeMap;

use bevy::prelude::*;

use super::{Membership, Simulation};
use crate::plugin::{Cloth, ClothBody, Positions, ResetCloth, TeleportCloth, Velocities};
use crate::sim::union_find::UnionFind;

/// Cloths with the same number, and with [`Cloth::self_collision`] on, collide with each other.
///
/// While they are near each other they are solved as one, with the solver settings, wind, layers and motion of any one
/// of them, so give them all the same. When one is [settled](Cloth::settling), that time passes for all.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component)]
pub struct ClothGroup(pub u64);

/// Set when the islands may no longer be right. A resource, since a frame may pass with no fixed tick to see an event.
#[derive(Resource, Default)]
pub struct NeedsRegrouping(pub bool);

/// The lowest entity in this cloth's connected set of near cloths.
#[derive(Component, Clone, Copy, PartialEq)]
#[component(clone_behavior = Ignore)]
pub struct Neighbourhood(pub Entity);

type Member<'a> = (Entity, &'a Cloth, &'a ClothGroup, (&'a Positions, &'a Velocities), Ref<'a, ClothBody>);
type AboutToJump = Or<(With<ResetCloth>, With<TeleportCloth>)>;

/// Cloths join when their reaches meet, and part only at twice that distance, since either builds a solver anew.
pub fn find(
    mut commands: Commands,
    time: Res<Time>,
    cloths: Query<(Member, Option<&Neighbourhood>, Option<&Membership>)>,
    about_to_jump: Query<(), AboutToJump>,
    simulations: Query<&Simulation>,
    mut needed: ResMut<NeedsRegrouping>,
) {
    let mut groups: BTreeMap<ClothGroup, Vec<_>> = BTreeMap::new();
    for ((entity, cloth, &group, state, body), old, membership) in
        cloths.iter().filter(|((_, cloth, ..), ..)| cloth.self_collision)
    {
        let simulation = membership.and_then(|own| simulations.get(own.leader).ok());
        let step = simulation.map_or(time.delta_secs(), |simulation| simulation.period(time.delta_secs()));
        // One that is about to settle or to jump may end up anywhere.
        let is_loose = (body.is_added() && body.settles() && cloth.settling > 0.0) || about_to_jump.contains(entity);
        let seconds = if is_loose { f32::INFINITY } else { step };
        let is_frozen = simulation.is_some_and(Simulation::is_frozen) && !is_loose;
        groups.entry(group).or_default().push((entity, old.copied(), is_frozen, state, seconds));
    }
    for mut members in groups.into_values() {
        members.sort_by_key(|(entity, ..)| entity.index_u32());
        let mut neighbours = UnionFind::new(members.len());
        let reaches = members.iter().filter(|_| members.len() > 1).map(|&(.., state, seconds)| reach(state, seconds));
        let reaches: Vec<_> = reaches.collect();
        for (a, b) in (0..reaches.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let were_together = members[a].1.is_some() && members[a].1 == members[b].1;
            let margin = (reaches[a].1 + reaches[b].1) * if were_together { 2.0 } else { 1.0 };
            let ([low, high], [other_low, other_high]) = (reaches[a].0, reaches[b].0);
            let are_near = (low - other_high).max(other_low - high).max_element() <= margin;
            // Two that are frozen cannot touch, so a crowd builds no solvers as it mills about.
            if are_near && (were_together || !(members[a].2 && members[b].2)) {
                neighbours.join(a as u32, b as u32);
            }
        }
        for (index, &(entity, old, ..)) in (0..).zip(&members) {
            let new = Neighbourhood(members[neighbours.root(index) as usize].0);
            if old != Some(new) {
                commands.entity(entity).try_insert(new);
                needed.0 = true;
            }
        }
    }
}

/// A cloth's box, and how far past it the cloth may get in `seconds`: by its own speed, or by half its size if it is struck.
fn reach((positions, velocities): (&Positions, &Velocities), seconds: f32) -> ([Vec3; 2], f32) {
    let (low, high) = positions.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &at| (low.min(at), high.max(at)));
    let speed = velocities.iter().map(|velocity| velocity.length_squared()).fold(0.0, f32::max).sqrt();
    let margin = low.distance(high) / 2.0 + 2.0 * speed.max(1.0) * seconds;
    ([low, high], margin.min(f32::MAX.sqrt()))
}
