//! The orbiting camera, and the one that draws the panel over it.

use bevy::camera::CameraOutputMode;
use bevy::camera::visibility::RenderLayers;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy::render::render_resource::BlendState;
use bevy_egui::{EguiGlobalSettings, PrimaryEguiContext};
use bevy_panorbit_camera::PanOrbitCamera;

use super::pointer::Hand;
use super::session::Session;
use super::stage;
use crate::scene::{Scene, Viewpoint};

/// Vertical field of view, radians.
const FIELD_OF_VIEW: f32 = 0.66;
/// Scenes are framed for a view this many times as wide as it is high.
const USUAL_ASPECT: f32 = 4.0 / 3.0;
/// From a row of copies to the camera.
pub const FROM_IN_FRONT: Vec3 = Vec3::new(0.2, 0.25, 1.0);

pub fn spawn(mut commands: Commands, mut egui: ResMut<EguiGlobalSettings>) {
    egui.auto_create_primary_context = false;
    let orbit = PanOrbitCamera { use_real_time: true, zoom_sensitivity: 0.4, ..default() };
    commands.spawn((orbit, Tonemapping::None, stage::fog(1.0)));
    let blend = CameraOutputMode::Write {
        blend_state: Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        clear_color: ClearColorConfig::None,
    };
    let over = Camera { order: 1, output_mode: blend, clear_color: ClearColorConfig::Custom(Color::NONE), ..default() };
    commands.spawn((PrimaryEguiContext, Camera2d, RenderLayers::none(), Msaa::Off, over));
}

pub fn frame(mut session: ResMut<Session>, camera: Single<(&Camera, &mut PanOrbitCamera, &mut Projection)>) {
    let (camera, mut orbit, mut projection) = camera.into_inner();
    let aspect_ratio = camera.logical_viewport_size().map_or(USUAL_ASPECT, |size| size.x.max(1.0) / size.y.max(1.0));
    let fov = field_of_view(aspect_ratio);
    if let Projection::Perspective(own) = &*projection
        && own.fov != fov
    {
        *projection = PerspectiveProjection { fov, ..own.clone() }.into();
    }
    if !std::mem::take(&mut session.wants_framing) {
        return;
    }
    let Viewpoint { position, target } = viewpoint(&session.scene);
    let (direction, radius) = (position - target).normalize_and_length();
    let (yaw, pitch) = (direction.x.atan2(direction.z), direction.y.clamp(-1.0, 1.0).asin());
    (orbit.focus, orbit.yaw, orbit.pitch, orbit.radius) = (target, Some(yaw), Some(pitch), Some(radius));
    (orbit.target_focus, orbit.target_yaw, orbit.target_pitch, orbit.target_radius) = (target, yaw, pitch, radius);
    (orbit.zoom_lower_limit, orbit.zoom_upper_limit) = (radius / 10.0, Some(radius * 10.0));
    orbit.force_update = true;
    *projection = lens(radius, aspect_ratio).into();
}

/// Where the user has put the camera.
pub fn viewpoint_of(orbit: &PanOrbitCamera) -> Viewpoint {
    let back = Quat::from_euler(EulerRot::YXZ, orbit.target_yaw, -orbit.target_pitch, 0.0) * Vec3::Z;
    Viewpoint { position: orbit.target_focus + back * orbit.target_radius, target: orbit.target_focus }
}

/// Vertical. A narrow picture sees more above and below, and no less to the sides.
fn field_of_view(aspect_ratio: f32) -> f32 {
    2.0 * ((FIELD_OF_VIEW / 2.0).tan() * (USUAL_ASPECT / aspect_ratio).max(1.0)).atan()
}

/// For a subject at `distance`.
pub fn lens(distance: f32, aspect_ratio: f32) -> PerspectiveProjection {
    let fov = field_of_view(aspect_ratio);
    PerspectiveProjection { fov, aspect_ratio, near: distance / 200.0, far: distance * 200.0, ..default() }
}

/// The scene's own viewpoint, or one that takes in the cloths and the room they have to swing.
pub fn viewpoint(scene: &Scene) -> Viewpoint {
    if scene.spring.is_some() {
        let target = Vec3::Y * 0.42;
        return Viewpoint { position: target + Vec3::new(0.0, 0.25, 1.75 + 0.2 * scene.variants.len() as f32), target };
    }
    let (low, high) = scene.bounds();
    let (size, is_level) = (low.distance(high), high.y - low.y < 0.1 * low.distance(high));
    let default_target = low.midpoint(high) - Vec3::Y * if is_level { 0.3 * size } else { 0.0 };
    let Viewpoint { position, target } = scene
        .camera
        .unwrap_or(Viewpoint { position: default_target + Vec3::new(0.9, 0.45, 1.6) * size, target: default_target });
    if scene.variants.len() < 2 {
        return Viewpoint { position, target };
    }
    // A row of copies is seen from nearly in front, and from far enough back to hold them all.
    let width = 2.0 * scene.copy_offset(0).length() + (high - low).x;
    let distance = position.distance(target).max(1.1 * width + 0.5 * (high - low).z);
    let own = scene.camera.map(|_| (position - target).normalize()).filter(|back| back.z > 0.0 && back.x.abs() < 0.35);
    Viewpoint { position: target + own.unwrap_or(FROM_IN_FRONT.normalize()) * distance, target }
}

pub fn yield_to_hand(hand: Res<Hand>, mut orbit: Single<&mut PanOrbitCamera>) {
    orbit.enabled = hand.frees_camera;
}
