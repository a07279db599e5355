//! avian's colliders push cloth, with no further set-up: balls roll through a hanging sheet.

use std::time::Duration;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy::time::common_conditions::on_timer;
use bevy_drape::prelude::*;

fn main() {
    let mut app = App::new();
    app.add_plugins((DefaultPlugins, PhysicsPlugins::default(), ClothPlugin::default()));
    app.add_systems(Startup, set_stage).add_systems(Update, bowl.run_if(on_timer(Duration::from_secs(2)))).run();
}

fn set_stage(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let gold = StandardMaterial {
        double_sided: true,
        cull_mode: None,
        perceptual_roughness: 0.9,
        ..Color::srgb(0.9, 0.65, 0.2).into()
    };
    commands.spawn((
        Mesh3d(meshes.add(Plane3d::new(Vec3::Z, Vec2::new(0.8, 0.7)).mesh().subdivisions(28))),
        MeshMaterial3d(materials.add(gold)),
        Transform::from_xyz(0.0, 0.8, 0.0),
        Cloth::new(Fabric::COTTON),
        children![Pin::side(Dir3::Y)],
    ));
    let floor = (
        Mesh3d(meshes.add(Plane3d::default().mesh().size(12.0, 12.0))),
        MeshMaterial3d(materials.add(Color::srgb(0.3, 0.3, 0.33))),
    );
    commands.spawn((floor, RigidBody::Static, Collider::half_space(Vec3::Y)));
    let sun = DirectionalLight { shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(1.0, 2.0, 1.5).looking_at(Vec3::ZERO, Vec3::Y)));
    commands.spawn((Camera3d::default(), Transform::from_xyz(3.0, 1.4, 2.2).looking_at(Vec3::Y * 0.6, Vec3::Y)));
}

fn bowl(
    mut commands: Commands,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    earlier: Query<Entity, (With<RigidBody>, With<Restitution>)>,
) {
    earlier.iter().for_each(|ball| commands.entity(ball).despawn());
    commands.spawn((
        (Mesh3d(meshes.add(Sphere::new(0.3))), MeshMaterial3d(materials.add(Color::srgb(0.3, 0.5, 0.9)))),
        (RigidBody::Dynamic, Collider::sphere(0.3), Restitution::new(0.6), LinearVelocity(Vec3::Z * 3.0)),
        (Transform::from_xyz(0.0, 1.0, -2.0), TransformInterpolation),
    ));
}
