//! What cuts cloth.

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::poses::Tracker;
use super::{ClothLayers, to_vector};
use crate::sim::Blade;

/// A straight edge that cuts all the cloth it sweeps through, or that moves through it. It pushes nothing.
///
/// It moves with its entity, and [`ClothLayers`] choose what it cuts. Remove it while the sword is sheathed.
/// If the entity moves faster than a cloth's [`teleport_speed`](super::ClothMotion::teleport_speed), it has jumped, and cuts nothing.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_drape::prelude::*;
/// fn sharpen(mut commands: Commands, sword: Entity) {
///     commands.entity(sword).insert(ClothBlade::new(Vec3::Y * 0.1, Vec3::Y * 0.9));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component)]
#[require(Transform)]
#[non_exhaustive]
pub struct ClothBlade {
    /// In the entity's own frame. A change of them is swept too.
    pub ends: [Vec3; 2],
}

impl ClothBlade {
    /// The edge between two points.
    pub fn new(hilt: Vec3, tip: Vec3) -> Self {
        Self { ends: [hilt, tip] }
    }
}

/// Write this to cut one cloth once, in the next tick: where a line passes as it goes from one place to another.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_drape::prelude::*;
/// /// Along a stroke of the pointer, between two rays from the camera.
/// fn slash(mut cuts: MessageWriter<ClothCut>, cloth: Entity, rays: [Ray3d; 2]) {
///     let [from, to] = rays.map(|ray| [ray.origin, ray.get_point(50.0)]);
///     cuts.write(ClothCut::new(cloth, from, to));
/// }
/// ```
#[derive(Message, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "bevy_drape"]
#[non_exhaustive]
pub struct ClothCut {
    /// The entity with the [`Cloth`](super::Cloth).
    pub cloth: Entity,
    /// The line's two ends as it starts, in world space.
    pub from: [Vec3; 2],
    /// The same as it stops.
    pub to: [Vec3; 2],
}

impl ClothCut {
    /// A cut from its three parts.
    pub fn new(cloth: Entity, from: [Vec3; 2], to: [Vec3; 2]) -> Self {
        Self { cloth, from, to }
    }
}

/// One blade in one tick.
pub struct Stroke {
    pub blade: Blade,
    pub aim: Aim,
}

/// Which cloth a stroke is for.
#[derive(Clone, Copy)]
pub enum Aim {
    /// This one, as it stands.
    At(Entity),
    /// All in these layers, as they have moved during the tick. `speed` is that of the blade's entity, m/s.
    Through { layers: ClothLayers, speed: f32 },
}

/// Where each blade's ends were in the last tick.
#[derive(Resource, Clone, Default, Deref, DerefMut)]
pub struct EarlierBlades(EntityHashMap<[Vec3; 2]>);

#[derive(SystemParam)]
pub struct Strokes<'w, 's> {
    blades: Query<'w, 's, (Entity, &'static ClothBlade, Option<&'static ClothLayers>)>,
    cuts: MessageReader<'w, 's, ClothCut>,
    pub tracker: Tracker<'w, 's>,
    last: ResMut<'w, EarlierBlades>,
}

impl Strokes<'_, '_> {
    /// Call it once in a tick.
    pub fn take(&mut self) -> Vec<Stroke> {
        let blade = |from: [Vec3; 2], to: [Vec3; 2]| Blade::new(from.map(to_vector), to.map(to_vector));
        let mut strokes = Vec::from_iter(
            self.cuts.read().map(|cut| Stroke { blade: blade(cut.from, cut.to), aim: Aim::At(cut.cloth) }),
        );
        self.last.retain(|&entity, _| self.blades.contains(entity));
        for (entity, ClothBlade { ends }, layers) in &self.blades {
            let Some(poses) = self.tracker.poses(entity) else {
                self.last.remove(&entity);
                continue;
            };
            let (to, seconds) = (ends.map(|end| poses.now.transform_point3(end)), self.tracker.tick.seconds as f32);
            let speed =
                if seconds > 0.0 { poses.now.translation.distance(poses.before.translation) / seconds } else { 0.0 };
            let aim = Aim::Through { layers: layers.copied().unwrap_or_default(), speed };
            strokes.push(Stroke { blade: blade(self.last.insert(entity, to).unwrap_or(to), to), aim });
        }
        strokes
    }
}
