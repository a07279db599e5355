//! Lights and backdrop.

use bevy::light::{CascadeShadowConfig, CascadeShadowConfigBuilder, DirectionalLightShadowMap, ShadowFilteringMethod};
use bevy::prelude::*;
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice};
use bevy_panorbit_camera::PanOrbitCamera;

use super::dressing::Smoothing;

const BACKDROP: Color = Color::srgb(0.145, 0.16, 0.195);
/// Texels a side, on a graphics card that allows them.
const FINE_SHADOWS: u32 = 4096;
/// The most triangles that a software renderer's window subdivides cloth into.
const FEW_TRIANGLES: usize = 20_000;

fn is_on_card(adapter: Option<&RenderAdapterInfo>) -> bool {
    adapter.is_some_and(|adapter| adapter.device_type != wgpu::DeviceType::Cpu)
}

pub fn light(mut commands: Commands, adapter: Option<Res<RenderAdapterInfo>>, device: Option<Res<RenderDevice>>) {
    commands.insert_resource(ClearColor(BACKDROP));
    commands.insert_resource(GlobalAmbientLight { color: Color::srgb(0.85, 0.9, 1.0), brightness: 330.0, ..default() });
    if is_on_card(adapter.as_deref()) && device.is_some_and(|it| it.limits().max_texture_dimension_2d >= FINE_SHADOWS) {
        commands.insert_resource(DirectionalLightShadowMap { size: FINE_SHADOWS as usize });
    }
    // A warm key light from the side rakes across the folds. The other lamps are in `looks/lamps.wgsl`.
    let key = DirectionalLight {
        color: Color::srgb(1.0, 0.96, 0.9),
        illuminance: 3700.0,
        shadow_maps_enabled: true,
        ..default()
    };
    commands.spawn((key, Transform::from_xyz(-2.7, 3.1, 2.0).looking_at(Vec3::ZERO, Vec3::Y)));
}

/// A software renderer would spend most of a frame on antialiasing, soft shadows and small triangles.
pub fn spare_software_renderer(
    mut commands: Commands,
    (adapter, mut smoothing): (Option<Res<RenderAdapterInfo>>, ResMut<Smoothing>),
    camera: Single<Entity, With<Camera3d>>,
) {
    if !is_on_card(adapter.as_deref()) {
        commands.entity(*camera).insert((Msaa::Off, ShadowFilteringMethod::Hardware2x2));
        smoothing.most_triangles = FEW_TRIANGLES;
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
pub fn fit_shadows((mut light, mut cascades): (Mut<DirectionalLight>, Mut<CascadeShadowConfig>), distance: f32) {
    let (minimum_distance, maximum_distance) = (0.05 * distance, 2.0 * distance);
    *cascades = CascadeShadowConfigBuilder { num_cascades: 1, minimum_distance, maximum_distance, ..default() }.build();
    // About a texel. More lets light in under whatever stands on the floor.
    light.shadow_depth_bias = 0.002 * distance;
}

pub fn fit_to_view(
    camera: Single<(&PanOrbitCamera, &mut DistanceFog), Changed<PanOrbitCamera>>,
    mut lights: Query<(&mut DirectionalLight, &mut CascadeShadowConfig)>,
) {
    let (orbit, mut own_fog) = camera.into_inner();
    let radius = orbit.radius.unwrap_or(1.0).max(1e-3);
    *own_fog = fog(radius);
    lights.iter_mut().for_each(|light| fit_shadows(light, radius));
}
