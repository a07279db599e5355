//! The scene's clock, and the pins and colliders that move by it.

use std::sync::Arc;

use bevy::prelude::*;

use crate::plugin::{ClothPlugin, ClothSystems};

/// The cloth plugin, and what a scene file adds to it.
pub struct ScenePlugin;

impl Plugin for ScenePlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins(ClothPlugin::for_scenes())
            .init_resource::<SceneClock>()
            .add_systems(FixedPostUpdate, advance.before(ClothSystems::Prepare));
    }
}

/// Seconds from the start of the scene to the end of the current tick.
#[derive(Resource, Default)]
pub struct SceneClock(pub f64);

/// Offsets at rising times, joined by straight lines and held after the last.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct KeyedPath(pub Arc<[(f64, Vec3)]>);

impl KeyedPath {
    /// Before the first entry it comes from no offset at time 0.
    pub fn at(&self, time: f64) -> Vec3 {
        let next = self.0.partition_point(|&(key, _)| key <= time);
        let (from_time, from) = next.checked_sub(1).map_or((0.0, Vec3::ZERO), |last| self.0[last]);
        self.0
            .get(next)
            .map_or(from, |&(to_time, to)| from.lerp(to, ((time - from_time) / (to_time - from_time)) as f32))
    }
}

/// Sets an entity's transform from the scene's clock.
#[derive(Component, Clone, Default)]
pub struct Motion {
    pub start: Transform,
    /// The axis times the rate, rad/s.
    pub spin: Vec3,
    pub path: KeyedPath,
}

impl Motion {
    pub fn at(&self, time: f64) -> Transform {
        let angle = (f64::from(self.spin.length()) * time) % std::f64::consts::TAU;
        let turn = Quat::from_axis_angle(self.spin.normalize_or(Vec3::Y), angle as f32);
        Transform {
            translation: self.start.translation + self.path.at(time),
            rotation: turn * self.start.rotation,
            ..self.start
        }
    }
}

fn advance(
    time: Res<Time>,
    fixed: Res<Time<Fixed>>,
    mut clock: ResMut<SceneClock>,
    mut movers: Query<(&Motion, &mut Transform)>,
) {
    // A tick of no length builds a new scene and catches its pins where they start.
    if time.delta().is_zero() {
        return;
    }
    clock.0 += fixed.timestep().as_secs_f64();
    for (motion, mut transform) in &mut movers {
        transform.set_if_neq(motion.at(clock.0));
    }
}
