//! Runs avian for a scene's bodies. It has a schedule of its own, which does not run while there are none.

use avian3d::collider_tree::ColliderTreeOptimization;
use avian3d::physics_transform::PhysicsTransformConfig;
use avian3d::prelude::*;
use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;
use bevy::tasks::{AsyncComputeTaskPool, ComputeTaskPool, TaskPoolBuilder};

use super::shapes::rigid_shape;
use super::{Bodies, BodyOf, TOP_SPEED, Weight, layer_of};
use crate::plugin::{ClothCollider, ClothCoupling, ClothGravity, ClothLayers, ClothSystems};
use crate::scene::motion::{EarlierPose, Motion, SceneClock, SceneMotion};
use crate::sim::ColliderShape;

/// Lets the colliders that have `mass` move. Without it they stay where they are put.
pub struct WeightPlugin;

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct RigidStep;

/// On what avian knows a collider with no mass by.
#[derive(Component)]
#[relationship(relationship_target = StandIn)]
struct StandInFor(Entity);

#[derive(Component)]
#[relationship_target(relationship = StandInFor, linked_spawn)]
struct StandIn(Entity);

/// What an entity's avian collider was made from.
#[derive(Component, PartialEq)]
struct MadeFrom(ClothCollider, Vec3);

/// How a body is moving.
#[derive(Clone, Copy)]
pub struct BodyState {
    pub pose: Transform,
    pub velocity: Vec3,
    pub spin: Vec3,
}

impl Plugin for WeightPlugin {
    fn build(&self, app: &mut App) {
        // Poses go to avian directly. A global transform here holds what is drawn, which is a tick behind.
        let config = PhysicsTransformConfig {
            propagate_before_physics: false,
            transform_to_position: false,
            transform_to_collider_scale: false,
            ..default()
        };
        // avian needs these pools. A run with no window has none, and a few bodies are not worth a second thread.
        let pool = || TaskPoolBuilder::new().num_threads(1).build();
        _ = (ComputeTaskPool::get_or_init(pool), AsyncComputeTaskPool::get_or_init(pool));
        let any_body = any_with_component::<BodyOf>;
        app.add_plugins(PhysicsPlugins::new(RigidStep).build().disable::<PhysicsInterpolationPlugin>())
            .insert_resource(config)
            .insert_resource(ColliderTreeOptimization { use_async_tasks: false, ..default() })
            .edit_schedule(RigidStep, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()))
            .add_systems(
                FixedPostUpdate,
                (provide_stand_ins, take_up_edits, (drive_stand_ins, note_poses, step).chain().run_if(has_begun))
                    .chain()
                    .run_if(any_body)
                    .after(SceneMotion)
                    .before(ClothSystems::Prepare),
            )
            .add_systems(
                PostUpdate,
                interpolate.run_if(any_body).after(TransformSystems::Propagate).before(ClothSystems::Draw),
            );
    }
}

pub(super) fn is_present(world: &World) -> bool {
    world.contains_resource::<Gravity>()
}

/// Makes a new body of a `copy` one of avian's. It gets its shape before the next step.
pub(super) fn launch(body: &mut EntityWorldMut, copy: usize, weight: Weight, motion: &Motion) {
    body.insert((
        (RigidBody::Dynamic, Position(motion.start.translation), Rotation(motion.start.rotation)),
        (Mass(weight.mass), LinearVelocity(weight.velocity), AngularVelocity(motion.spin)),
        (CollisionLayers::new(layer_of(copy), ClothLayers::DEFAULT_LAYER | layer_of(copy)), ClothLayers::NONE),
        (ClothCoupling, SleepingDisabled, MaxLinearSpeed(TOP_SPEED)),
    ));
}

impl BodyState {
    pub fn of(world: &World, body: Entity) -> Option<Self> {
        let (&pose, velocity, spin) =
            world.get_entity(body).ok()?.get_components::<(&Transform, &LinearVelocity, &AngularVelocity)>().ok()?;
        Some(Self { pose, velocity: velocity.0, spin: spin.0 })
    }

    /// It is put there, and sweeps through nothing.
    pub fn give_to(self, world: &mut World, body: Entity) {
        if let Ok(mut body) = world.get_entity_mut(body) {
            let place = (Position(self.pose.translation), Rotation(self.pose.rotation), self.pose);
            body.insert((place, LinearVelocity(self.velocity), AngularVelocity(self.spin), EarlierPose::default()));
        }
    }
}

/// Bodies wait while the scene settles, as paths do.
fn has_begun(time: Res<Time>, clock: Res<SceneClock>) -> bool {
    !time.delta().is_zero() && clock.time > 0.5 * time.delta_secs_f64()
}

type Fixture<'a> = (Entity, &'a ClothCollider, &'a Transform, Has<Weight>, Option<&'a StandIn>);

fn provide_stand_ins(mut commands: Commands, colliders: Query<Fixture, With<Motion>>) {
    for (entity, collider, pose, has_weight, stand_in) in &colliders {
        match (stand_in, has_weight) {
            (Some(stand_in), true) => commands.entity(stand_in.0).despawn(),
            (None, false) => {
                // An endless shape cannot be swept.
                let kind =
                    if collider.shape == ColliderShape::Plane { RigidBody::Static } else { RigidBody::Kinematic };
                let place = (Position(pose.translation), Rotation(pose.rotation));
                commands.spawn((StandInFor(entity), kind, place, ClothLayers::NONE, SleepingDisabled));
            }
            _ => {}
        }
    }
}

type Edited<'a> = (&'a ClothCollider, &'a Motion, Option<(Ref<'a, Weight>, &'a Bodies)>, Option<&'a StandIn>);

/// Gives bodies and stand-ins the shape, size, friction and mass that their colliders now have.
fn take_up_edits(
    mut commands: Commands,
    colliders: Query<Edited>,
    made: Query<(Option<&MadeFrom>, Option<&Children>)>,
) {
    for (collider, motion, weighted, stand_in) in &colliders {
        let (scale, bodies) = (motion.start.scale, weighted.iter().flat_map(|(_, bodies)| bodies.iter()));
        for entity in bodies.chain(stand_in.map(|stand_in| stand_in.0)) {
            if let Some((weight, _)) = weighted.as_ref().filter(|(weight, _)| weight.is_changed()) {
                commands.entity(entity).insert(Mass(weight.mass));
            }
            let wanted = MadeFrom(collider.clone(), scale);
            let Some((_, children)) = made.get(entity).ok().filter(|(old, _)| *old != Some(&wanted)) else { continue };
            for &child in children.into_iter().flatten() {
                commands.entity(child).insert((collider.clone(), Transform::from_scale(scale)));
            }
            commands.entity(entity).insert((wanted, Friction::new(collider.friction)));
            if let Some(shape) = rigid_shape(&collider.shape, scale, weighted.is_some()) {
                commands.entity(entity).insert(shape);
            }
        }
    }
}

type Driven<'a> = (
    &'a StandInFor,
    &'a RigidBody,
    &'a mut Position,
    &'a mut Rotation,
    &'a mut LinearVelocity,
    &'a mut AngularVelocity,
);

/// Each starts the step where its collider was, at the speed that takes it to where that is.
fn drive_stand_ins(time: Res<Time>, mut stand_ins: Query<Driven>, colliders: Query<(&Transform, &EarlierPose)>) {
    for (StandInFor(collider), kind, mut position, mut rotation, mut velocity, mut spin) in &mut stand_ins {
        let Ok((&now, earlier)) = colliders.get(*collider) else { continue };
        let from = earlier.0.filter(|_| kind.is_kinematic()).unwrap_or(now);
        let turn = now.rotation * from.rotation.inverse();
        position.set_if_neq(Position(from.translation));
        rotation.set_if_neq(Rotation(from.rotation));
        velocity.0 = (now.translation - from.translation) / time.delta_secs();
        spin.0 = if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis() / time.delta_secs();
    }
}

fn note_poses(mut bodies: Query<(&Transform, &mut EarlierPose), With<BodyOf>>) {
    bodies.iter_mut().for_each(|(&pose, mut earlier)| earlier.0 = Some(pose));
}

fn step(world: &mut World) {
    world.resource_mut::<Gravity>().0 = world.resource::<ClothGravity>().0;
    world.run_schedule(RigidStep);
}

/// The plugin draws cloth against the global transforms of its pins and colliders.
fn interpolate(
    clock: Res<Time<Fixed>>,
    bodies: Query<(Entity, &Transform, &EarlierPose, &Children), With<BodyOf>>,
    mut frames: Query<(&Transform, &mut GlobalTransform)>,
) {
    for (body, &now, earlier, children) in &bodies {
        let drawn = GlobalTransform::from(earlier.drawn(now, &clock));
        for entity in children.iter().chain([body]) {
            if let Ok((&own, mut global)) = frames.get_mut(entity) {
                global.set_if_neq(if entity == body { drawn } else { drawn * own });
            }
        }
    }
}
