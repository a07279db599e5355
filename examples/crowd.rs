//! Sixty runners in capes. Red capes are simulated in full, yellow ones at half the rate, and blue ones are frozen.

use std::time::Duration;

use bevy::prelude::*;
use bevy_drape::prelude::*;

/// The radius of its ring, m, and how far round it starts, rad.
#[derive(Component)]
struct Runner(f32, f32);

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, ClothPlugin::default()))
        .insert_resource(ClothBudget::time(Duration::from_millis(8)))
        .add_systems(Startup, gather)
        .add_systems(Update, (run, tint))
        .run();
}

fn gather(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>, mut materials: ResMut<Assets<StandardMaterial>>) {
    let body = (Mesh3d(meshes.add(Capsule3d::new(0.18, 1.3))), MeshMaterial3d(materials.add(Color::WHITE)));
    let cape = meshes.add(Plane3d::new(Vec3::NEG_Z, Vec2::new(0.3, 0.5)).mesh().subdivisions(14));
    for index in 0..60 {
        let cape = (
            Mesh3d(cape.clone()),
            MeshMaterial3d(materials.add(StandardMaterial { double_sided: true, cull_mode: None, ..default() })),
            Transform::from_xyz(0.0, 0.05, -0.2),
            Cloth::new(Fabric::WOOL).with_background_build(),
            ClothLod::new(9.0, 15.0),
            Pin::side(Dir3::Y),
        );
        let runner = Runner(7.0 + 1.5 * (index % 3) as f32, index as f32 / 60.0 * std::f32::consts::TAU);
        commands.spawn((runner, body.clone(), ClothCollider::capsule(0.18, 1.3), children![cape]));
    }
    let ground = Mesh3d(meshes.add(Plane3d::default().mesh().size(60.0, 60.0)));
    commands.spawn((ground, MeshMaterial3d(materials.add(Color::srgb(0.3, 0.4, 0.3)))));
    commands.spawn((DirectionalLight::default(), Transform::from_xyz(1.0, 2.0, 2.0).looking_at(Vec3::ZERO, Vec3::Y)));
    commands.spawn((Camera3d::default(), Transform::from_xyz(0.0, 3.5, 13.5).looking_at(Vec3::Z * 4.0, Vec3::Y)));
}

fn run(time: Res<Time>, mut runners: Query<(&Runner, &mut Transform)>) {
    for (&Runner(radius, start), mut transform) in &mut runners {
        transform.rotation = Quat::from_rotation_y(start + time.elapsed_secs() * 4.0 / radius);
        transform.translation = transform.rotation * Vec3::NEG_X * radius + Vec3::Y * 0.83;
    }
}

fn tint(
    capes: Query<(&ClothDetail, &MeshMaterial3d<StandardMaterial>), Changed<ClothDetail>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    for (detail, material) in &capes {
        if let Some(mut material) = materials.get_mut(material) {
            material.base_color = match detail {
                ClothDetail::Full => Color::srgb(0.8, 0.2, 0.2),
                ClothDetail::Reduced => Color::srgb(0.9, 0.7, 0.2),
                _ => Color::srgb(0.2, 0.4, 0.8),
            };
        }
    }
}
