//! A flag in the wind.

use bevy::prelude::*;
use bevy_drape::prelude::*;

fn main() {
    App::new().add_plugins((DefaultPlugins, ClothPlugin::default())).add_systems(Startup, hoist).run();
}

fn hoist(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>, mut materials: ResMut<Assets<StandardMaterial>>) {
    let red = StandardMaterial { double_sided: true, cull_mode: None, ..Color::srgb(0.8, 0.2, 0.2).into() };
    commands.insert_resource(Wind::new(Vec3::X * 6.0).with_gusts(0.3));
    commands.spawn((
        Mesh3d(meshes.add(Plane3d::new(Vec3::Z, Vec2::new(0.75, 0.5)).mesh().subdivisions(40))),
        MeshMaterial3d(materials.add(red)),
        Cloth::new(Fabric::COTTON),
        children![Pin::side(Dir3::NEG_X)],
    ));
    commands.spawn((DirectionalLight::default(), Transform::from_xyz(-1.0, 1.0, 1.0).looking_at(Vec3::ZERO, Vec3::Y)));
    commands.spawn((Camera3d::default(), Transform::from_xyz(0.0, 0.0, 3.0)));
}
