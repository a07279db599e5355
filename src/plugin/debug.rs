//! Draws what the solver sees, as gizmos.

use bevy::gizmos::config::GizmoConfig;
use bevy::math::Isometry3d;
use bevy::prelude::*;

use super::solids::Solids;
use super::wearer::Rig;
use super::{ClothBody, ClothSystems, DrawnMesh, Simulation, to_vec3, vectors};
use crate::sim::rows::Graph;
use crate::sim::{ColliderShape, Side};

/// Draws threads, grain, pins, colliders, contacts and limits over the scene. [`ClothGizmos`] chooses which.
///
/// ```no_run
/// # use bevy::prelude::*;
/// # use bevy_drape::prelude::*;
/// App::new().add_plugins((DefaultPlugins, ClothPlugin::default(), ClothDebugPlugin)).run();
/// ```
#[derive(Default)]
pub struct ClothDebugPlugin;

/// The colour of each thing that [`ClothDebugPlugin`] draws, or `None` to leave it out. It is in the `GizmoConfigStore`.
///
/// Contacts and limits are as of the latest step, so they trail a moving wearer.
#[derive(Clone, Debug, Reflect, GizmoConfigGroup)]
#[type_path = "bevy_drape"]
#[reflect(Default)]
#[non_exhaustive]
pub struct ClothGizmos {
    /// The simulated mesh, which is the proxy's if there is one.
    pub threads: Option<Color>,
    /// A stroke along the warp in each face. Off by default.
    pub grain: Option<Color>,
    /// A cross on each pinned particle.
    pub pins: Option<Color>,
    /// Outlines. A mesh is shown by its box.
    pub colliders: Option<Color>,
    /// The direction in which each contact pushes.
    pub contacts: Option<Color>,
    /// A line to each particle from the middle of its maximum distance. Off by default.
    pub limits: Option<Color>,
}

impl Default for ClothGizmos {
    fn default() -> Self {
        Self {
            threads: Some(Color::srgba(1.0, 1.0, 1.0, 0.6)),
            grain: None,
            pins: Some(Color::srgb(1.0, 0.8, 0.1)),
            colliders: Some(Color::srgb(0.2, 0.8, 1.0)),
            contacts: Some(Color::srgb(1.0, 0.3, 0.8)),
            limits: None,
        }
    }
}

/// The size of a mark, m.
const MARK: f32 = 0.02;

impl Plugin for ClothDebugPlugin {
    fn build(&self, app: &mut App) {
        // Colliders are mostly inside what they stand for, so lines are drawn in front of everything.
        let line = GizmoLineConfig { width: 1.0, ..default() };
        app.insert_gizmo_config(ClothGizmos::default(), GizmoConfig { depth_bias: -1.0, line, ..default() })
            .add_systems(PostUpdate, (draw_cloths, draw_solves, draw_colliders).after(ClothSystems::Draw));
    }
}

fn draw_cloths(mut gizmos: Gizmos<ClothGizmos>, cloths: Query<(&ClothBody, &DrawnMesh, &Rig)>) {
    for (body, drawn, rig) in &cloths {
        if let Some(colour) = gizmos.config_ext.threads {
            for side in Graph::from_links(body.rest().len(), body.model.sides()).links() {
                gizmos.linestrip(side.into_iter().filter_map(|end| drawn.place_of(end as usize)), colour);
            }
        }
        if let Some(colour) = gizmos.config_ext.grain.filter(|_| !drawn.shown.is_empty()) {
            for line in body.model.grain_lines(vectors(&drawn.shown)) {
                gizmos.linestrip(line.map(|end| to_vec3(end) + drawn.offset), colour);
            }
        }
        if let Some(colour) = gizmos.config_ext.pins {
            rig.held
                .iter()
                .filter_map(|held| drawn.place_of(held.particle))
                .for_each(|at| gizmos.cross(at, MARK, colour));
        }
    }
}

fn draw_solves(mut gizmos: Gizmos<ClothGizmos>, simulations: Query<&Simulation>) {
    for Simulation { solver, inputs, .. } in &simulations {
        if let Some(colour) = gizmos.config_ext.contacts {
            for (point, normal) in solver.contact_points() {
                gizmos.ray(to_vec3(point), to_vec3(normal) * 2.0 * MARK, colour);
            }
        }
        if let Some(colour) = gizmos.config_ext.limits {
            let positions: Vec<_> = solver.attempted_positions().collect();
            for leash in &inputs.latest.sphere_limits[Side::Inside as usize] {
                gizmos
                    .linestrip([Some(leash.to), positions[leash.particle]].into_iter().flatten().map(to_vec3), colour);
            }
        }
    }
}

fn draw_colliders(mut gizmos: Gizmos<ClothGizmos>, solids: Res<Solids>, frames: Query<&GlobalTransform>) {
    let Some(colour) = gizmos.config_ext.colliders else { return };
    for solid in &solids.0 {
        let pose = solid.pose_at(|entity| frames.get(entity).ok().map(GlobalTransform::affine));
        let (scale, place) = (
            to_vec3(pose.scale),
            Isometry3d::new(to_vec3(pose.position), Quat::from_array(pose.rotation.coords.into())),
        );
        let frame = Transform::from_isometry(place).with_scale(scale);
        match &solid.obstacle.shape {
            ColliderShape::Plane => {
                let level = place * Isometry3d::from_rotation(Quat::from_rotation_arc(Vec3::Z, Vec3::Y));
                gizmos.grid(level, UVec2::splat(8), Vec2::splat(0.5), colour);
            }
            ColliderShape::Sphere { radius } => _ = gizmos.sphere(place, radius * scale.abs().max_element(), colour),
            ColliderShape::Capsule { radius, length } => {
                let capsule = Capsule3d::new(radius * scale.xz().abs().max_element(), length * scale.y.abs());
                gizmos.primitive_3d(&capsule, place, colour);
            }
            ColliderShape::TaperedCapsule { radii, length } => {
                let (radii, half) =
                    (radii.map(|it| it * scale.xz().abs().max_element()), Vec3::Y * length * scale.y / 2.0);
                for (radius, end) in radii.into_iter().zip([-half, half]) {
                    gizmos.sphere(place * Isometry3d::from_translation(end), radius, colour);
                }
                for side in [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z] {
                    gizmos.line(place * (side * radii[0] - half), place * (side * radii[1] + half), colour);
                }
            }
            ColliderShape::Box { size } => gizmos.cube(frame * Transform::from_scale((*size).into()), colour),
            ColliderShape::Mesh(mesh) => {
                let (low, high) = crate::sim::shape::bounds(mesh.points());
                let around = Transform::from_translation(to_vec3(low + high) / 2.0).with_scale(to_vec3(high - low));
                gizmos.cube(frame * around, colour);
            }
        }
    }
}
