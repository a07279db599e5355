//! Lets cloth push avian's dynamic bodies back.

use avian3d::dynamics::integrator::VelocityIntegrationData;
use avian3d::prelude::*;
use bevy::ecs::intern::Interned;
use bevy::ecs::schedule::ScheduleLabel;
use bevy::math::Isometry3d;
use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;

use crate::plugin::clock::Tick;
use crate::plugin::coupling::FreeBodies;
use crate::plugin::coupling::bodies::{Coupled, SpatialVector, add, response};
use crate::plugin::coupling::exchange::steadied;
use crate::plugin::coupling::systems::{settle_bodies, write_loads};
use crate::plugin::poses::present;
use crate::plugin::{ClothSystems, to_vector};
use crate::sim::{FreeBody, Vector3};

/// A body that has moved by more than this between two of avian's steps was put there by the game, m or rad.
const PLACING_SLACK: f32 = 1e-4;

/// Put this on one of avian's dynamic bodies, and cloth pushes and pulls it. Without it, the body feels nothing.
///
/// Cloth acts through every collider on the body or its descendants, and through every [`Pin`](crate::plugin::Pin) that
/// follows one of those entities. Body and cloth are solved together, so either may be far heavier than the other.
///
/// ```
/// # use avian3d::prelude::*;
/// # use bevy::prelude::*;
/// # use bevy_drape::prelude::*;
/// fn hang_lantern(mut commands: Commands, banner: Entity) {
///     let lantern = commands.spawn((RigidBody::Dynamic, Collider::sphere(0.1), Mass(2.0), ClothCoupling)).id();
///     commands.spawn((Pin::side(Dir3::NEG_Y).following(lantern), ChildOf(banner)));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component, Default)]
#[require(CouplingState)]
pub struct ClothCoupling;

#[derive(Component, Default)]
pub struct CouplingState {
    /// Whether avian has stepped the body since the last tick.
    has_stepped: bool,
}

pub fn add_systems(app: &mut App, schedule: Interned<dyn ScheduleLabel>) {
    app.register_type::<ClothCoupling>()
        .add_systems(PhysicsSchedule, advance_loads.before(PhysicsStepSystems::First).ambiguous_with_all())
        .add_systems(schedule, write_back.in_set(ClothSystems::Step).after(settle_bodies).before(write_loads));
}

type Placed<'a> = (&'a Position, &'a Rotation, &'a ComputedCenterOfMass);

fn placement((position, rotation, centre): Placed) -> Isometry3d {
    Isometry3d::new(position.0 + rotation.0 * centre.0, rotation.0)
}

type Massive<'a> = (&'a RigidBody, &'a ComputedMass, &'a ComputedAngularInertia, Option<&'a LockedAxes>);

/// `None` if nothing can move it. avian takes a mass or an inertia of zero to be infinite.
fn free_body((kind, mass, inertia, locks): Massive) -> Option<FreeBody> {
    let bits = locks.map_or(0, LockedAxes::to_bits);
    let mut body = FreeBody::new(mass.value(), Vector3::repeat(1.0), Vector3::zeros());
    body.locked = [5, 4, 3, 2, 1, 0].map(|bit| bits >> bit & 1 == 1);
    // In f64, since the determinant of a small body's inverse tensor is beyond the range of f32.
    let tensor = inertia.inverse_tensor().to_mat3().as_dmat3().inverse().as_mat3();
    let turning = FreeBody { inertia: tensor.to_cols_array_2d(), ..body };
    body.locked[3..].fill(true);
    [turning, body].into_iter().find(|body| kind.is_dynamic() && body.validate().is_ok())
}

/// avian's seconds in each of the cloth's.
fn pace(clock: Option<&Time<Physics>>) -> f32 {
    clock.map_or(1.0, PhysicsTime::relative_speed).max(1e-3)
}

type Awake = (With<ClothCoupling>, Without<Sleeping>, Without<RigidBodyDisabled>);
type Stepping<'a> = (Entity, Placed<'a>, Massive<'a>, &'a mut VelocityIntegrationData, &'a mut CouplingState);

/// At the start of avian's step: notes where each body is, and gives it the cloth's steady load.
fn advance_loads(clock: Res<Time<Physics>>, mut listed: ResMut<FreeBodies>, mut bodies: Query<Stepping, Awake>) {
    let pace = pace(Some(&clock));
    for (entity, placed, massive, mut integration, mut state) in &mut bodies {
        let (now, Some(body)) = (placement(placed), free_body(massive)) else { continue };
        let coupled = listed.entry(entity).or_insert_with(|| Coupled::at(now));
        if !std::mem::replace(&mut state.has_stepped, true) {
            let since = coupled.after.inverse_mul(now);
            if since.translation.length().max(since.rotation.xyz().length()) > PLACING_SLACK {
                coupled.links.iter_mut().for_each(|link| link.known = None);
            }
            coupled.before = now;
        }
        for link in &mut coupled.links {
            let [linear, angular] = response(&body, now.rotation, link.steady).map(|it| it / (pace * pace));
            integration.apply_linear_acceleration(linear);
            integration.apply_angular_acceleration(angular);
            link.advanced = add(link.advanced, link.steady, clock.delta_secs() / pace);
        }
    }
}

type Stepped<'a> = (Entity, Placed<'a>, Massive<'a>, &'a AngularVelocity, &'a mut CouplingState, Has<Sleeping>);

/// A body that avian has not stepped is an obstacle like any other for this tick.
pub fn list(
    (tick, clock): (Res<Tick>, Option<Res<Time<Physics>>>),
    mut listed: ResMut<FreeBodies>,
    mut bodies: Query<Stepped, With<ClothCoupling>>,
) {
    listed.retain(|&entity, _| bodies.contains(entity));
    for (entity, placed, massive, spin, mut state, is_asleep) in &mut bodies {
        let now = placement(placed);
        let coupled = listed.entry(entity).or_insert_with(|| Coupled::at(now));
        coupled.free = None;
        if tick.seconds == 0.0 {
            continue;
        }
        let is_free = std::mem::take(&mut state.has_stepped) && !is_asleep;
        let angular_velocity = to_vector(spin.0 * pace(clock.as_deref()));
        coupled.free = free_body(massive).filter(|_| is_free).map(|body| FreeBody { angular_velocity, ..body });
        (coupled.uncorrected, coupled.after, coupled.velocity_change) = (now, now, default());
        for link in &mut coupled.links {
            link.is_kept = false;
            if coupled.free.is_none() {
                (link.known, link.advanced) = default();
            }
        }
    }
}

type Moved<'a> =
    (&'a mut Position, &'a mut Rotation, &'a mut LinearVelocity, &'a mut AngularVelocity, &'a ComputedCenterOfMass);
type Sleeper<'a> = (Massive<'a>, &'a mut SleepTimer, &'a SleepThreshold, Has<Sleeping>);

fn write_back(
    (tick, mut listed): (Res<Tick>, ResMut<FreeBodies>),
    clock: Option<Res<Time<Physics>>>,
    (time_to_sleep, unit): (Option<Res<TimeToSleep>>, Option<Res<PhysicsLengthUnit>>),
    (mut bodies, mut sleepers, parents): (Query<Moved>, Query<Sleeper>, Query<&ChildOf>),
    mut transforms: ParamSet<(TransformHelper, Query<&mut Transform>)>,
) {
    let pace = pace(clock.as_deref());
    for (&entity, coupled) in listed.iter_mut().filter(|_| tick.seconds > 0.0) {
        if let Ok((mut position, mut rotation, mut velocity, mut spin, centre)) = bodies.get_mut(entity)
            && coupled.free.is_some()
            && (coupled.correction().is_some() || coupled.velocity_change != SpatialVector::default())
        {
            // Unseen, or avian would take these for the game's edits, and ignore any that it makes to the transform.
            let (turn, origin) = (coupled.after.rotation, Vec3::from(coupled.after.transform_point(-centre.0)));
            (position.bypass_change_detection().0, rotation.bypass_change_detection().0) = (origin, turn);
            velocity.bypass_change_detection().0 += coupled.velocity_change[0] / pace;
            spin.bypass_change_detection().0 += coupled.velocity_change[1] / pace;
            let above = parents.get(entity).ok().and_then(|child_of| present(&transforms.p0(), child_of.parent()));
            if let Ok(mut transform) = transforms.p1().get_mut(entity) {
                transform.translation = above.map_or(origin, |above| above.inverse().transform_point3(origin));
                transform.rotation =
                    above.map_or(turn, |above| above.to_scale_rotation_translation().1.inverse() * turn);
            }
        }

        // A body stays awake, or wakes, if the change in its load would take it past avian's threshold of speed.
        let Ok((massive, mut timer, threshold, is_asleep)) = sleepers.get_mut(entity) else { continue };
        let Some((body, wait)) = free_body(massive).zip(time_to_sleep.as_deref()) else { continue };
        let change = add(coupled.load, coupled.usual_load, -1.0).map(|it| it * wait.0);
        let [speed, turning] = response(&body, coupled.after.rotation, change).map(Vec3::length);
        if speed > threshold.linear * unit.as_ref().map_or(1.0, |unit| unit.0) || turning > threshold.angular {
            timer.0 = 0.0;
        }
        if !is_asleep {
            coupled.usual_load = steadied(coupled.usual_load, coupled.load, tick.seconds as f32);
        }
    }
}
