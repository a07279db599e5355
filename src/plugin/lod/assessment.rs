//! The detail that each island deserves.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;
use bevy_camera::{Camera, Camera3d};

use super::visibility::IsHidden;
use super::{ClothLod, ClothViewer};
use crate::plugin::clock::Tick;
use crate::plugin::poses::present;
use crate::plugin::{ClothDetail, Positions, Simulation};

/// Detail drops only once it has not been needed for this long, so that it cannot flicker at a border, s.
const LINGER_TIME: f32 = 0.25;
/// A cloth's distance is that of the nearest of about this many of its particles.
const DISTANCE_SAMPLES: usize = 16;

/// On the first cloth of an island whose cloths all have a [`ClothLod`].
#[derive(Component, Clone)]
#[component(clone_behavior = Ignore)]
pub struct Assessment {
    /// What it is to have in this tick.
    pub detail: ClothDetail,
    /// From the nearest viewer, m.
    pub distance: f32,
    pub reduced_interval: u32,
    /// The solver's seconds for each second of motion, when reduced and at full detail. `None` until measured.
    pub costs: [Option<f32>; 2],
    /// For how much longer the budget keeps it from rising, s.
    pub held_for: f32,
    /// By distance and visibility alone, and for how much longer that lasts if it is not needed again, s.
    deserved: ClothDetail,
    lingers_for: f32,
}

impl Default for Assessment {
    fn default() -> Self {
        let (detail, deserved) = (ClothDetail::Full, ClothDetail::Frozen);
        Self { detail, distance: 0.0, reduced_interval: 1, costs: [None; 2], held_for: 0.0, deserved, lingers_for: 0.0 }
    }
}

#[derive(SystemParam)]
pub struct Viewers<'w, 's> {
    marked: Query<'w, 's, Entity, With<ClothViewer>>,
    cameras: Query<'w, 's, (Entity, &'static Camera), With<Camera3d>>,
    transforms: TransformHelper<'w, 's>,
}

impl Viewers<'_, '_> {
    fn places(&self) -> impl Iterator<Item = Vec3> {
        let cameras = self.cameras.iter().filter(|(_, camera)| camera.is_active && self.marked.is_empty());
        let viewers = self.marked.iter().chain(cameras.map(|(entity, _)| entity));
        viewers.filter_map(|viewer| Some(present(&self.transforms, viewer)?.translation.into()))
    }
}

fn distance(positions: &[Vec3], viewers: &[Vec3]) -> f32 {
    let samples = positions.iter().step_by(positions.len() / DISTANCE_SAMPLES + 1);
    let squares = samples.flat_map(|sample| viewers.iter().map(|viewer| viewer.distance_squared(*sample)));
    squares.reduce(f32::min).map_or(0.0, f32::sqrt)
}

pub fn assess(
    mut commands: Commands,
    (tick, viewers, mut places): (Res<Tick>, Viewers, Local<Vec<Vec3>>),
    mut islands: Query<(Entity, &mut Simulation, Option<&mut Assessment>)>,
    cloths: Query<(&ClothLod, &Positions, &IsHidden)>,
) {
    places.clear();
    places.extend(viewers.places());
    for (island, simulation, known) in islands.iter_mut().filter(|_| tick.seconds > 0.0) {
        let Simulation { members, complaints, inputs, .. } = simulation.into_inner();
        let is_sound = |lod: &ClothLod| lod.validate().map_err(|error| complaints.log(error)).is_ok();
        let own = || cloths.iter_many(&*members);
        // A coupled body that is held, or within reach, would fall through a frozen cloth.
        let bears_body = inputs.exchange.bodies().next().is_some();
        if own().map(|(lod, ..)| lod).map(is_sound).filter(|&it| it).count() < members.len() || bears_body {
            if known.is_some() {
                commands.entity(island).try_remove::<Assessment>();
            }
            continue;
        }
        let (mut next, mut needed) = (known.as_deref().cloned().unwrap_or_default(), ClothDetail::Frozen);
        (next.detail, next.distance, next.reduced_interval) = (ClothDetail::Frozen, f32::INFINITY, u32::MAX);
        for (lod, positions, is_hidden) in own() {
            let distance = distance(positions, &places);
            needed = needed.max(lod.detail_at(distance, is_hidden.0).min(lod.limit));
            next.detail = next.detail.max(lod.limit);
            next.distance = next.distance.min(distance);
            next.reduced_interval = next.reduced_interval.min(lod.reduced_interval);
        }
        next.lingers_for -= tick.seconds as f32;
        if needed >= next.deserved || next.lingers_for <= 0.0 {
            (next.deserved, next.lingers_for) = (needed, LINGER_TIME);
        }
        next.detail = next.detail.min(next.deserved);
        match known {
            Some(mut known) => *known = next,
            None => _ = commands.entity(island).try_insert(next),
        }
    }
}
