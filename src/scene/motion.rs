//! The scene's clock, and the cloths, pins and colliders that move by it.

use std::sync::Arc;

use bevy::prelude::*;

use crate::plugin::{ClothBody, ClothPlugin, ClothSystems, Velocities};

/// The cloth plugin, and what a scene file adds to it.
pub struct ScenePlugin;

impl Plugin for ScenePlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins(ClothPlugin::default())
            .init_resource::<SceneClock>()
            .add_systems(FixedPostUpdate, advance.before(ClothSystems::Prepare))
            .add_systems(FixedPostUpdate, launch.after(ClothSystems::Prepare).before(ClothSystems::Step))
            .add_systems(PostUpdate, interpolate.after(TransformSystems::Propagate).before(ClothSystems::Draw));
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
#[require(EarlierPose)]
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

/// A mover's transform before the latest tick, once there has been one.
#[derive(Component, Default)]
pub struct EarlierPose(Option<Transform>);

impl EarlierPose {
    /// Where it is drawn, which like the cloth is one tick behind the clock.
    pub fn drawn(&self, now: Transform, clock: &Time<Fixed>) -> Transform {
        let share = clock.overstep_fraction();
        self.0.filter(|earlier| *earlier != now && share < 1.0).map_or(now, |earlier| Transform {
            translation: earlier.translation.lerp(now.translation, share),
            rotation: earlier.rotation.slerp(now.rotation, share),
            scale: earlier.scale.lerp(now.scale, share),
        })
    }
}

/// Of every particle of a cloth when it is built, m/s.
#[derive(Component)]
pub struct StartingVelocity(pub Vec3);

fn launch(mut cloths: Query<(&ClothBody, &StartingVelocity, &mut Velocities), Added<ClothBody>>) {
    for (body, StartingVelocity(velocity), mut velocities) in &mut cloths {
        velocities[..body.model.surface.used].fill(*velocity);
    }
}

/// The plugin draws cloth against the global transforms of its pins and colliders.
fn interpolate(
    clock: Res<Time<Fixed>>,
    mut movers: Query<(Entity, Option<&ChildOf>, &mut GlobalTransform), With<Motion>>,
    poses: Query<(&EarlierPose, &Transform)>,
) {
    let drawn =
        |entity: Entity| poses.get(entity).map(|(earlier, &now)| earlier.drawn(now, &clock)).unwrap_or_default();
    for (entity, cloth, mut global) in &mut movers {
        let above = cloth.map_or(GlobalTransform::IDENTITY, |cloth| drawn(cloth.parent()).into());
        global.set_if_neq(above * drawn(entity));
    }
}

fn advance(
    time: Res<Time>,
    fixed: Res<Time<Fixed>>,
    mut clock: ResMut<SceneClock>,
    mut movers: Query<(&Motion, &mut Transform, &mut EarlierPose)>,
) {
    // A tick of no length builds a new scene and catches its pins where they start.
    if time.delta().is_zero() {
        return;
    }
    clock.0 += fixed.timestep().as_secs_f64();
    for (motion, mut transform, mut earlier) in &mut movers {
        earlier.0 = Some(*transform);
        transform.set_if_neq(motion.at(clock.0));
    }
}
