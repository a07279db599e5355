//! Poses each wearer's colliders for a tick.

use bevy::math::Affine3A;
use bevy::prelude::*;

use super::capsules::Limb;
use super::joints::{Joints, When};
use super::retraction::LimbAxes;
use super::skin::Skin;
use super::{ClothWearer, Meshes, WearerColliders};
use crate::plugin::poses::{Tracker, is_sound};
use crate::plugin::solids::{Solid, Solids};
use crate::plugin::{ClothBody, ClothCollider, ClothLayers, Membership, Positions, Simulation, Velocities, label};
use crate::sim::ColliderShape;

type Listed<'a> = (Entity, &'a ClothWearer, &'a mut WearerColliders, Option<&'a ClothLayers>, Option<&'a Name>);
type Worn<'a> = (Entity, &'a ClothBody, &'a Positions, &'a Membership, Option<&'a ClothLayers>);

/// One whose own cloths are frozen is left out, unless some other cloth is near.
pub fn list(
    mut solids: ResMut<Solids>,
    mut wearers: Query<Listed>,
    (cloths, states): (Query<Worn>, Query<(&Positions, &Velocities)>),
    mut simulations: Query<&mut Simulation>,
    (meshes, mut tracker): (Meshes, Tracker),
) {
    for (entity, wearer, colliders, layers, name) in wearers.iter_mut().filter(|_| !cloths.is_empty()) {
        let (colliders, layers) = (colliders.into_inner(), layers.copied().unwrap_or_default());
        let Some(mut joints) = Joints::track(entity, colliders.joints(), &mut tracker) else { continue };
        joints.limit_speed(&colliders.limbs, &mut colliders.lagging);

        let worn = cloths.iter().filter(|&(cloth, ..)| joints.tracker.lineage(cloth).any(|above| above == entity));
        let (worn, tick) = (Vec::from_iter(worn), joints.tracker.tick.seconds as f32);
        let is_idle = |(.., membership, _): &Worn| simulations.get(membership.leader).is_ok_and(Simulation::is_idle);
        if !worn.is_empty()
            && worn.iter().all(is_idle)
            && let Some((centre, radius)) = bounding_ball(&colliders.limbs, &joints)
            && simulations.iter_mut().filter(|it| !it.is_idle()).all(|mut simulation| {
                let (other, reach) = simulation.reach(&states, tick);
                centre.distance(other) > radius + reach
            })
        {
            continue;
        }

        let mut has_retracted = false;
        for (_, body, positions, membership, its_layers) in worn {
            if let Some(when) = simulations.get(membership.leader).ok().and_then(moment_of)
                && layers.meets(its_layers.copied().unwrap_or_default())
                && positions.len() == body.rest().len()
            {
                let triangles = body.model.surface.triangles.iter().map(|it| it.map(|at| positions[at as usize]));
                has_retracted |= colliders.axes.retract_pierced(triangles, &joints, when);
            }
        }
        colliders.retractions += u64::from(has_retracted);
        colliders.axes.grow(joints.tracker.tick.seconds as f32);

        let shapes = match &mut colliders.skin {
            Some(skin) => Vec::from_iter(posed_skin(skin, &colliders.axes, &joints, &meshes, has_retracted)),
            None => Vec::from_iter(posed_limbs(&colliders.limbs, &colliders.axes, &joints, wearer.margin)),
        };
        let mut fault = None;
        for Placed { rank, joint, shape, place } in shapes {
            let (collider, Some(poses)) =
                (ClothCollider::new(shape).with_friction(wearer.friction), joints.poses(joint))
            else {
                continue;
            };
            let mut solid = Solid::new((joint, 0), (&collider, layers), poses, |it| it * place, &joints.tracker.tick);
            joints.animated.get(&joint).into_iter().for_each(|&frame| solid.lag_behind(frame));
            // The highest id wins a pinch, so a hand does not press cloth into a thigh.
            solid.obstacle.id = entity.to_bits() ^ (!(2 * rank + colliders.retractions % 2) << 40);
            solid.obstacle.margin = wearer.margin;
            match solid.obstacle.validate() {
                Ok(()) => solids.0.push(solid),
                Err(error) => fault = Some(error),
            }
        }
        if let (false, Some(error)) = (std::mem::replace(&mut colliders.is_refused, fault.is_some()), fault) {
            error!("wearer {} is left out: {error}", label(entity, name));
        }
    }
}

/// A centre and a radius that hold the wearer, with as much again to spare for what has no capsule.
fn bounding_ball(limbs: &[Limb], joints: &Joints) -> Option<(Vec3, f32)> {
    let ends = limbs.iter().flat_map(|limb| {
        let frame = joints.frame(limb.joint, When::Now);
        let radius = limb.radii[0].max(limb.radii[1]) * frame.matrix3.x_axis.length();
        limb.core.map(|end| frame.transform_point3(end)).map(|end| (end - radius, end + radius))
    });
    let (low, high) = ends.reduce(|all, end| (all.0.min(end.0), all.1.max(end.1)))?;
    Some((low.midpoint(high), low.distance(high)))
}

/// A collider's shape, and its place in the frame of a joint.
struct Placed {
    /// Among its wearer's colliders, from the thickest.
    rank: u64,
    joint: Entity,
    shape: ColliderShape,
    place: Affine3A,
}

/// `None` if one of its joints has been despawned.
fn posed_skin(
    skin: &mut Skin,
    axes: &LimbAxes,
    joints: &Joints,
    meshes: &Meshes,
    has_retracted: bool,
) -> Option<Placed> {
    if !skin.joints().all(|joint| joints.poses(joint).is_some() || joints.tracker.has(joint)) {
        return None;
    }
    let mut pose = |when: When| {
        let to_wearer = joints.frame(joints.wearer, when).inverse();
        skin.pose(|joint| to_wearer * axes.frame(joint, joints, when), |part| meshes.morph_weights(part))
    };
    // The limbs that have not shrunk are still swept.
    let (before, now) = (has_retracted.then(|| pose(When::Before)).flatten(), pose(When::Now)?);
    let shape = ColliderShape::Mesh(before.map_or(now.clone(), |before| now.coming_from(&before)));
    Some(Placed { rank: 0, joint: joints.wearer, shape, place: Affine3A::IDENTITY })
}

fn posed_limbs(limbs: &[Limb], axes: &LimbAxes, joints: &Joints, margin: f32) -> impl Iterator<Item = Placed> {
    (0..).zip(limbs).filter_map(move |(rank, limb @ &Limb { joint, .. })| {
        let frame = joints.poses(joint)?.now;
        // Cloth comes no nearer than a quarter of the margin, so that much of the limb need not be solid.
        let (shape, place) = limb.collider(0.25 * margin / frame.matrix3.x_axis.length());
        let shrunk = axes.frame(joint, joints, When::Now);
        let place = if shrunk == frame { place } else { frame.inverse() * shrunk * place };
        is_sound(&place).then_some(Placed { rank, joint, shape, place })
    })
}

/// The poses that a simulation's particles go with. `None` if it has missed a tick.
fn moment_of(simulation: &Simulation) -> Option<When> {
    let when = if simulation.inputs.colliders_have_jumped { When::Now } else { When::Before };
    (simulation.standstill.is_none() && (when == When::Now || simulation.tally.has_news)).then_some(when)
}
