//! Lights and backdrop.

use bevy::light::{CascadeShadowConfig, CascadeShadowConfigBuilder, ShadowFilteringMethod};
use bevy::prelude::*;
use bevy::render::renderer::RenderAdapterInfo;
use bevy_panorbit_camera::PanOrbitCamera;

const BACKDROP: Color = Color::srgb(0.145, 0.16, 0.195);

pub fn light(mut commands: Commands) {
    commands.insert_resource(ClearColor(BACKDROP));
    commands.insert_resource(GlobalAmbientLight { color: Color::srgb(0.85, 0.9, 1.0), brightness: 330.0, ..default() });
    let from = |place: Vec3| Transform::from_translation(place).looking_at(Vec3::ZERO, Vec3::Y);
    // A warm key light from the side rakes across the folds; two cool ones keep the far side readable.
    let key = DirectionalLight {
        color: Color::srgb(1.0, 0.96, 0.9),
        illuminance: 3700.0,
        shadow_maps_enabled: true,
        ..default()
    };
    commands.spawn((key, from(Vec3::new(-2.4, 3.2, 2.2))));
    let fill = DirectionalLight { color: Color::srgb(0.8, 0.88, 1.0), illuminance: 900.0, ..default() };
    commands.spawn((fill, from(Vec3::new(3.0, 0.8, 1.0))));
    commands.spawn((DirectionalLight { illuminance: 1400.0, ..fill }, from(Vec3::new(0.8, 1.5, -3.0))));
}

/// A software renderer spends most of a frame on antialiasing and soft shadows.
pub fn spare_software_renderer(
    mut commands: Commands,
    adapter: Option<Res<RenderAdapterInfo>>,
    camera: Single<Entity, With<Camera3d>>,
) {
    if adapter.is_some_and(|adapter| adapter.device_type == wgpu::DeviceType::Cpu) {
        commands.entity(*camera).insert((Msaa::Off, ShadowFilteringMethod::Hardware2x2));
    }
}

/// Fades the floor out behind a subject at `distance`.
pub fn fog(distance: f32) -> DistanceFog {
    DistanceFog {
        color: BACKDROP,
        falloff: FogFalloff::Linear { start: 1.6 * distance, end: 4.0 * distance },
        ..default()
    }
}

/// Spends the shadow map on a subject at `distance`.
pub fn shadows(distance: f32) -> CascadeShadowConfig {
    let (minimum_distance, maximum_distance) = (0.05 * distance, 2.2 * distance);
    CascadeShadowConfigBuilder { num_cascades: 1, minimum_distance, maximum_distance, ..default() }.build()
}

pub fn fit_to_view(
    camera: Single<(&PanOrbitCamera, &mut DistanceFog), Changed<PanOrbitCamera>>,
    mut lights: Query<&mut CascadeShadowConfig>,
) {
    let (orbit, mut own_fog) = camera.into_inner();
    let radius = orbit.radius.unwrap_or(1.0).max(1e-3);
    *own_fog = fog(radius);
    lights.iter_mut().for_each(|mut own| *own = shadows(radius));
}
