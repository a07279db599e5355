//! A shape for a cloth that changes over time, as morph targets or a cache give it.

use bevy::math::Vec3A;
use bevy::prelude::*;

use super::Skeleton;
use crate::plugin::clock::Tick;
use crate::plugin::mesh::Source;
use crate::plugin::{ClothBody, label};

/// Where each source vertex would be if the mesh were not cloth, in the cloth entity's axes and before any skinning.
///
/// Write it in every tick to animate a cloth that has no joints. Pins, [`MaxDistance`](super::MaxDistance),
/// [`Backstop`](super::Backstop) and [`ClothPull`](super::ClothPull) follow it, and a new or reset cloth starts in it.
/// The cloth's size at rest stays that of its mesh.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_drape::prelude::*;
/// fn raise(time: Res<Time>, mut pose: Single<&mut ClothPose>) {
///     pose.0.iter_mut().for_each(|vertex| vertex.y += time.delta_secs());
/// }
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component, Default)]
pub struct ClothPose(pub Vec<Vec3>);

type Posed<'a> = (Entity, Ref<'a, ClothBody>, &'a Source, &'a mut Skeleton, Option<&'a ClothPose>, Option<&'a Name>);

/// A pose that is refused leaves the last one in place.
pub fn accept(tick: Res<Tick>, mut cloths: Query<Posed>) {
    for (entity, body, source, skeleton, pose, name) in &mut cloths {
        if pose.is_none() && !skeleton.is_posed {
            continue;
        }
        let (skeleton, points) = (skeleton.into_inner(), pose.map_or(&source.points, |pose| &pose.0));
        let [earlier, latest] = &mut skeleton.shapes;
        if tick.seconds > 0.0 {
            earlier.clone_from(latest);
        }
        let is_sound = points.len() == source.points.len() && points.iter().all(|point| point.length() < 1e6);
        if !std::mem::replace(&mut skeleton.has_refused_pose, !is_sound) && !is_sound {
            let (cloth, count) = (label(entity, name), source.points.len());
            error!(
                "the pose of cloth {cloth} is left out: it must have a finite position for each of {count} vertices"
            );
        }
        if !is_sound {
            continue;
        }
        let posed = |(&vertex, &rest): (&u32, &Vec3)| {
            let shift = points[vertex as usize] - source.points[vertex as usize];
            Vec3A::from(rest + skeleton.placement.transform_vector3(shift))
        };
        latest.set(
            body.vertices[..body.model.whole_count()].iter().zip(body.rest()).map(posed),
            &body,
            &skeleton.placement,
        );
        if body.is_added() {
            earlier.clone_from(latest);
        }
        skeleton.is_posed = true;
    }
}
