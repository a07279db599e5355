//! Pins, which hold particles exactly.

use std::sync::{Arc, Weak};

use bevy::ecs::entity_disabling::Disabled;
use bevy::math::{Affine3A, Vec3A};
use bevy::prelude::*;

use super::mesh::Source;
use super::poses::Tracker;
use super::wearer::{Joint, Skeleton};
use super::{Cloth, ClothBody, ClothSelection, Paint, Positions, label};
use crate::sim::Model;

/// [`Pin::side`] takes the vertices within this share of the cloth's extent from the farthest.
const SIDE_DEPTH: f32 = 1e-3;

/// Holds some vertices of a [`Cloth`]. Spawn it as a child of the cloth, and despawn it to let them go.
///
/// The vertices are caught where they are when the pin appears, and from then on move with the
/// pin's own transform, which includes the cloth's. On a skinned cloth they follow the skin instead.
/// Either way they are drawn with no lag. A cloth that needs only one pin may carry it itself.
///
/// Directions and places are in the cloth entity's axes, and refer to the mesh as it was made.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_drape::prelude::*;
/// fn pick_up(mut commands: Commands, cloth: Entity, hand: Entity) {
///     commands.spawn((Pin::near(Vec3::new(0.5, 0.0, 0.5), 0.05).following(hand), ChildOf(cloth)));
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component)]
#[require(Transform)]
pub struct Pin {
    // Games save these names in their scenes, so they must not change.
    selection: ClothSelection,
    #[entities]
    leader: Option<Entity>,
}

impl Pin {
    /// The vertices of any selection, such as `ClothSelection::material("Waistband")`.
    pub fn new(selection: impl Into<ClothSelection>) -> Self {
        Self { selection: selection.into(), leader: None }
    }

    /// These source vertices, counted from 0. In a cloth of several meshes, each mesh's follow the last one's.
    pub fn vertices(vertices: impl IntoIterator<Item = usize>) -> Self {
        Self::new(ClothSelection::Vertices(vertices.into_iter().collect()))
    }

    /// The vertices that lie farthest in `direction`: a straight edge, or a corner.
    pub fn side(direction: Dir3) -> Self {
        Self::band(direction, SIDE_DEPTH)
    }

    /// The vertices in the last `share` of the cloth's extent along `direction`. `Pin::band(Dir3::Y, 0.1)` is the top tenth.
    pub fn band(direction: Dir3, share: f32) -> Self {
        Self::new(ClothSelection::Band { direction, share })
    }

    /// The vertices in the box between two opposite corners.
    pub fn inside(corner: Vec3, opposite: Vec3) -> Self {
        Self::new(ClothSelection::inside(corner, opposite))
    }

    /// The vertices within `radius` of a point.
    pub fn near(point: Vec3, radius: f32) -> Self {
        Self::new(ClothSelection::Ball { point, radius })
    }

    /// The vertices whose paint is over a half.
    pub fn painted(paint: impl Into<Paint>) -> Self {
        Self::new(ClothSelection::Painted(paint.into()))
    }

    /// Makes the vertices move with `entity`, such as a joint, in place of the pin's transform or the skin.
    /// They are let go if it is despawned.
    #[must_use]
    pub fn following(self, entity: Entity) -> Self {
        Self { leader: Some(entity), ..self }
    }
}

/// A pin's particles, each with its place in the frame that it follows.
#[derive(Component, Clone)]
#[component(clone_behavior = Ignore)]
pub struct Anchors(pub Vec<(usize, Vec3)>);

/// What a pin's [`Anchors`] were caught for.
#[derive(Component, Clone)]
#[component(clone_behavior = Ignore)]
pub struct Hold {
    pub pin: Pin,
    pub cloth: Entity,
    /// A cloth that is built again has another, and other particles.
    model: Weak<Model>,
    /// What they follow; `None` for the skin.
    pub joint: Option<Joint>,
    /// Whether its cloth is being built again only to make it whole, so that the hold lasts.
    pub awaits_mending: bool,
}

impl Hold {
    pub fn follows_pose(&self) -> bool {
        self.pin.leader.is_none()
    }

    pub fn is_on(&self, cloth: Entity, body: &ClothBody) -> bool {
        self.cloth == cloth && self.model.as_ptr() == Arc::as_ptr(&body.whole)
    }
}

type Pinnable<'a> = (Ref<'a, ClothBody>, &'a Positions, &'a mut Source, &'a Skeleton);
type Placed<'a> = (Entity, Ref<'a, Pin>, Option<&'a ChildOf>, Option<(&'a mut Anchors, &'a mut Hold)>, Has<Cloth>);

pub fn anchor(
    mut commands: Commands,
    mut pins: Query<Placed>,
    mut cloths: Query<Pinnable>,
    names: Query<&Name>,
    mut tracker: Tracker,
) {
    for (entity, pin, child_of, caught, is_cloth) in &mut pins {
        let cloth = child_of.filter(|_| !is_cloth && !cloths.contains(entity)).map_or(entity, ChildOf::parent);
        if caught.as_ref().is_some_and(|(_, hold)| hold.cloth != cloth || pin.is_changed()) {
            commands.entity(entity).try_remove::<(Anchors, Hold)>();
        }
        let Ok((body, positions, mut source, skeleton)) = cloths.get_mut(cloth) else { continue };
        if let Some((mut anchors, mut hold)) = caught
            && !pin.is_changed()
            && if body.is_added() { hold.cloth == cloth && hold.awaits_mending } else { hold.is_on(cloth, &body) }
        {
            if body.is_added() {
                anchors.0.retain(|&(particle, _)| particle < body.rest().len());
                (hold.model, hold.awaits_mending) = (Arc::downgrade(&body.whole), false);
            }
            if !anchors.0.is_empty() && pin.leader.is_some_and(|leader| !tracker.has(leader)) {
                anchors.0.clear();
            }
            continue;
        }
        let leader = pin.leader.unwrap_or(entity);
        // Hidden by a scale of zero, it has no frame to catch anything in yet.
        let Some(poses) = tracker.poses(leader).or((!tracker.has(leader)).then(default)) else { continue };
        let selected = if tracker.has(leader) {
            pin.selection.particles(&body, &mut source)
        } else {
            Err(format!("{leader}, which it is to follow, is gone or has no `Transform`"))
        };
        let mut particles = selected.unwrap_or_else(|cause| {
            error!("a pin of cloth {} holds nothing: {cause}", label(cloth, names.get(cloth).ok()));
            Vec::new()
        });
        particles.sort_unstable();
        particles.dedup();
        if matches!(pin.selection, ClothSelection::Band { share: ..1.0, .. })
            && particles.len() >= body.model.used_particles().count()
        {
            let cloth = label(cloth, names.get(cloth).ok());
            warn!("a pin holds all of cloth {cloth}, which is flat in the pin's direction; choose one along the cloth");
        }

        let is_new = body.is_added();
        let to_leader = poses.of_particles(is_new).inverse();
        let skin: Vec<Affine3A> = (skeleton.joints.iter())
            .map(|joint| tracker.poses(joint.entity).unwrap_or_default().of_particles(is_new) * joint.bind)
            .collect();
        let place = |particle: usize| {
            // A cloth that has just been built has yet to take up its pose.
            let (blend, point) = (&skeleton.blends[particle], skeleton.shapes[usize::from(is_new)].points[particle]);
            let is_unposed = is_new && !body.is_resumed && (skeleton.is_skinned || skeleton.is_posed);
            let place = if is_unposed { blend.place(&skin, point) } else { Vec3A::from(*positions.get(particle)?) };
            // An anchor that will follow the cloth's pose leaves out what that has added so far.
            let posing = if pin.leader.is_none() { point - Vec3A::from(body.rest()[particle]) } else { Vec3A::ZERO };
            Some(Vec3::from(place - blend.turn(&skin, posing)))
        };
        let anchors =
            particles.iter().filter_map(|&particle| Some((particle, to_leader.transform_point3(place(particle)?))));
        let anchors: Vec<(usize, Vec3)> = anchors.collect();
        let bind = fit(to_leader * skin[0], &anchors, body.rest());
        let follows_skin = pin.leader.is_none() && skeleton.is_skinned;
        let joint = (!follows_skin).then_some(Joint { entity: leader, bind });
        commands.entity(entity).try_insert((
            Anchors(anchors),
            Hold { pin: Pin::clone(&pin), cloth, model: Arc::downgrade(&body.whole), joint, awaits_mending: false },
        ));
    }
}

/// An edit that was made while a pin was disabled has been seen by no system. Any other pin keeps its hold.
pub fn notice_enabling(enabled: On<Remove, Disabled>, mut pins: Query<(&mut Pin, &Hold), Allow<Disabled>>) {
    if let Ok((mut pin, hold)) = pins.get_mut(enabled.entity)
        && *pin != hold.pin
    {
        pin.set_changed();
    }
}

/// `bind`, shifted so that it takes the rest shape to the anchors on average. A reset puts the cloth there.
fn fit(bind: Affine3A, anchors: &[(usize, Vec3)], rest: &[Vec3]) -> Affine3A {
    let misses = anchors.iter().map(|&(particle, anchor)| anchor - bind.transform_point3(rest[particle]));
    Affine3A::from_translation(misses.sum::<Vec3>() / anchors.len().max(1) as f32) * bind
}
