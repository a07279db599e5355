//! A sword that cuts a banner. The sword follows the mouse and cuts while its left button is down. R hangs the banner whole again.

use bevy::prelude::*;
use bevy_drape::prelude::*;

/// m
const SWORD_LENGTH: f32 = 1.2;

#[derive(Component)]
struct Sword;

fn main() {
    let mut app = App::new();
    app.add_plugins((DefaultPlugins, ClothPlugin::default()));
    app.add_systems(Startup, hang).add_systems(Update, (swing, sharpen, mend)).add_observer(cheer).run();
}

fn hang(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>, mut materials: ResMut<Assets<StandardMaterial>>) {
    info!("drag to cut; R mends the banner");
    let blue = StandardMaterial { double_sided: true, cull_mode: None, ..Color::srgb(0.2, 0.3, 0.7).into() };
    commands.insert_resource(Wind::new(Vec3::new(0.5, 0.0, -0.4)).with_gusts(0.8));
    // However fast the mouse is, the sword has not been teleported.
    let mut motion = ClothMotion::default();
    motion.teleport_speed = f32::INFINITY;
    commands.spawn((
        Mesh3d(meshes.add(Plane3d::new(Vec3::Z, Vec2::new(0.5, 0.8)).mesh().subdivisions(24))),
        MeshMaterial3d(materials.add(blue)),
        Transform::from_xyz(0.0, 1.4, 0.0),
        Cloth::new(Fabric::WOOL),
        motion,
        children![Pin::side(Dir3::Y)],
    ));
    let grey = MeshMaterial3d(materials.add(Color::srgb(0.6, 0.6, 0.62)));
    commands.spawn((
        Sword,
        Mesh3d(meshes.add(Cuboid::new(0.01, 0.05, SWORD_LENGTH))),
        grey.clone(),
        Transform::from_xyz(-1.2, 1.4, 0.0).with_rotation(Quat::from_euler(EulerRot::YXZ, -0.5, 0.35, 0.0)),
        children![(
            Mesh3d(meshes.add(Cuboid::new(0.03, 0.22, 0.03))),
            MeshMaterial3d(materials.add(Color::srgb(0.7, 0.5, 0.15))),
            Transform::from_translation(Vec3::Z * (SWORD_LENGTH / 2.0 - 0.15)),
        )],
    ));
    commands.spawn((
        Mesh3d(meshes.add(Cuboid::new(1.2, 0.03, 0.03))),
        grey.clone(),
        Transform::from_xyz(0.0, 2.21, 0.0),
    ));
    commands.spawn((ClothCollider::plane(), Mesh3d(meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(3.0)))), grey));
    let sun = DirectionalLight { shadow_maps_enabled: true, illuminance: 4000.0, ..default() };
    commands.spawn((sun, Transform::from_xyz(-2.0, 2.0, 1.5).looking_at(Vec3::ZERO, Vec3::Y)));
    commands.spawn((Camera3d::default(), Transform::from_xyz(0.6, 1.5, 3.6).looking_at(Vec3::Y * 1.1, Vec3::Y)));
}

/// Keeps the middle of the sword where the pointer meets the banner's plane.
fn swing(
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    mut sword: Single<&mut Transform, With<Sword>>,
) {
    let ray = window.cursor_position().and_then(|cursor| camera.0.viewport_to_world(camera.1, cursor).ok());
    if let Some(point) = ray.and_then(|ray| ray.plane_intersection_point(Vec3::ZERO, InfinitePlane3d::new(Vec3::Z))) {
        sword.translation = point;
    }
}

fn sharpen(mut commands: Commands, buttons: Res<ButtonInput<MouseButton>>, sword: Single<Entity, With<Sword>>) {
    if buttons.just_pressed(MouseButton::Left) {
        commands.entity(*sword).insert(ClothBlade::new(Vec3::Z * SWORD_LENGTH / 2.0, Vec3::NEG_Z * SWORD_LENGTH / 2.0));
    } else if !buttons.pressed(MouseButton::Left) {
        commands.entity(*sword).remove::<ClothBlade>();
    }
}

fn mend(mut commands: Commands, keys: Res<ButtonInput<KeyCode>>, banner: Single<Entity, With<Cloth>>) {
    if keys.just_pressed(KeyCode::KeyR) {
        commands.entity(*banner).insert(ResetCloth);
    }
}

fn cheer(torn: On<ClothTorn>) {
    for piece in &torn.tear.loose {
        info!("a piece of {} particles came away", piece.len());
    }
}
