//! The scene's clock, and the cloths, pins and colliders that move by it.

use std::sync::Arc;

use bevy::prelude::*;

use super::Scene;
use super::deformation::Deformation;
use super::jumps::carry_over_jumps;
use super::posing::{deform_colliders, pose_cloths};
use crate::plugin::{ClothBody, ClothPlugin, ClothSystems, Velocities};

/// The cloth plugin, and what a scene file adds to it.
pub struct ScenePlugin;

/// Moves the clock on, and all that goes by it.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SceneMotion;

impl Plugin for ScenePlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins(ClothPlugin::default())
            .init_resource::<SceneClock>()
            .add_systems(
                FixedPostUpdate,
                (carry_over_jumps, advance, deform_colliders, pose_cloths)
                    .chain()
                    .in_set(SceneMotion)
                    .before(ClothSystems::Prepare),
            )
            .add_systems(FixedPostUpdate, launch.after(ClothSystems::Prepare).before(ClothSystems::Step))
            .add_systems(PostUpdate, interpolate.after(TransformSystems::Propagate).before(ClothSystems::Draw));
    }
}

/// Seconds from the start of the scene to the end of the current tick.
#[derive(Resource, Clone, Copy, Default)]
pub struct SceneClock {
    /// It is negative while the scene settles.
    pub time: f64,
    /// How long that takes.
    pub settle: f64,
    /// It starts again after this many steps, of this many seconds each.
    period: Option<(u64, f64)>,
}

impl SceneClock {
    /// At time 0.
    pub fn of(scene: &Scene) -> Self {
        let rate = scene.solver.rate;
        let period = scene.is_periodic.then(|| (scene.steps(), rate.recip()));
        Self { time: 0.0, settle: (scene.settle * rate).ceil() / rate, period }
    }

    #[must_use]
    pub fn advanced(self, seconds: f64) -> Self {
        let time = self.time + seconds;
        let ended = self.period.filter(|&(steps, step)| time > (steps as f64 + 0.5) * step);
        Self { time: ended.map_or(time, |(steps, step)| time - steps as f64 * step), ..self }
    }

    /// How far clips and caches have come from their rest poses, from 0 to 1. They take half of the settling time.
    pub fn easing(&self) -> f64 {
        let share = if self.time < 0.0 { (2.0 + 2.0 * self.time / self.settle).clamp(0.0, 1.0) } else { 1.0 };
        share * share * (3.0 - 2.0 * share)
    }
}

/// Sets the clock, and puts all that moves by it in place.
pub fn go_to(world: &mut World, time: f64) {
    world.resource_mut::<SceneClock>().time = time;
    for (motion, mut transform) in world.query::<(&Motion, &mut Transform)>().iter_mut(world) {
        transform.set_if_neq(motion.at(time));
    }
    _ = (world.run_system_cached(deform_colliders), world.run_system_cached(pose_cloths));
}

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
    /// Angles in degrees, as for [`rotation_of`].
    pub turn: KeyedPath,
    /// Of a collider's mesh.
    pub deformation: Option<Deformation>,
}

/// About X, then Y, then Z, all fixed axes.
pub fn rotation_of(degrees: Vec3) -> Quat {
    let angles = degrees.map(f32::to_radians);
    Quat::from_euler(EulerRot::XYZEx, angles.x, angles.y, angles.z)
}

impl Motion {
    /// It waits while the scene settles.
    pub fn at(&self, time: f64) -> Transform {
        let time = time.max(0.0);
        let angle = (f64::from(self.spin.length()) * time) % std::f64::consts::TAU;
        let spun = Quat::from_axis_angle(self.spin.normalize_or(Vec3::Y), angle as f32);
        Transform {
            translation: self.start.translation + self.path.at(time),
            rotation: spun * rotation_of(self.turn.at(time)) * self.start.rotation,
            ..self.start
        }
    }
}

/// A mover's transform before the latest tick, once there has been one.
#[derive(Component, Default)]
pub struct EarlierPose(pub(super) Option<Transform>);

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
    *clock = clock.advanced(fixed.timestep().as_secs_f64());
    for (motion, mut transform, mut earlier) in &mut movers {
        earlier.0 = Some(*transform);
        transform.set_if_neq(motion.at(clock.time));
    }
}
