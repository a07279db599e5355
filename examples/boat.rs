//! A sail drives a boat. Nothing else pushes it: the wind fills the cloth, and the cloth pulls on its pins.
//!
//! The left and right arrows steer.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_drape::prelude::*;

const MASS: f32 = 120.0;
/// The water's drag on the hull, across it and along it, N·s/m. The first is the keel's.
const KEEL: f32 = 1500.0;
const HULL: f32 = 30.0;
/// What rights the boat, N·m/rad, and what the rudder turns it with, N·m.
const RIGHTING: f32 = 3000.0;
const RUDDER: f32 = 250.0;
/// Between the buoys, m.
const SPACING: f32 = 6.0;

#[derive(Component)]
struct Boat;

#[derive(Component)]
struct Sea;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugins::default(), ClothPlugin::default()))
        .insert_resource(Wind::new(Vec3::new(2.0, 0.0, 7.0)).with_gusts(0.2))
        .insert_resource(ClearColor(Color::srgb(0.6, 0.75, 0.9)))
        .add_systems(Startup, (launch, set_stage))
        .add_systems(FixedUpdate, float)
        .add_systems(Update, follow)
        .run();
}

fn launch(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>, mut materials: ResMut<Assets<StandardMaterial>>) {
    let wood = MeshMaterial3d(materials.add(Color::srgb(0.5, 0.3, 0.15)));
    let hull = Capsule3d::new(0.6, 2.4).mesh().build().rotated_by(Quat::from_rotation_x(90f32.to_radians()));
    let mut spar =
        |length: f32, place: Transform| (Mesh3d(meshes.add(Cylinder::new(0.035, length))), wood.clone(), place);
    let yard =
        |height: f32| Transform::from_xyz(0.0, height, 0.1).with_rotation(Quat::from_rotation_z(90f32.to_radians()));
    let rig = children![spar(3.2, Transform::from_xyz(0.0, 1.6, 0.03)), spar(2.6, yard(3.0)), spar(2.6, yard(0.9))];
    let boat = commands.spawn((
        (Boat, Mesh3d(meshes.add(hull.scaled_by(Vec3::new(1.0, 0.5, 1.0)))), wood, rig),
        (RigidBody::Dynamic, Collider::cuboid(1.2, 0.6, 3.6), Mass(MASS), TransformInterpolation),
        (LockedAxes::new().lock_translation_y(), AngularDamping(3.0)),
        // The first lets the sail pull the boat, and the second tells how hard.
        (ClothCoupling, ClothLoad::default()),
    ));

    // The sail is made longer than the yards are apart, so that it has a belly.
    let mut sail = Plane3d::new(Vec3::Z, Vec2::new(1.2, 1.05)).mesh().subdivisions(22).build();
    if let Some(bevy::mesh::VertexAttributeValues::Float32x3(points)) = sail.attribute_mut(Mesh::ATTRIBUTE_POSITION) {
        points.iter_mut().for_each(|[_, y, z]| *z = 0.4 * (1.0 - (*y / 1.05).powi(2)));
    }
    let canvas = StandardMaterial { double_sided: true, cull_mode: None, ..Color::srgb(0.95, 0.9, 0.8).into() };
    let boat = boat.id();
    commands.spawn((
        (Mesh3d(meshes.add(sail)), MeshMaterial3d(materials.add(canvas)), Transform::from_xyz(0.0, 1.95, 0.12)),
        Cloth::new(Fabric::CANVAS),
        children![Pin::side(Dir3::Y).following(boat), Pin::side(Dir3::NEG_Y).following(boat)],
    ));
}

/// The water and the rudder.
fn float(keys: Res<ButtonInput<KeyCode>>, mut boat: Single<Forces, With<Boat>>) {
    let (rotation, velocity) = (boat.rotation().0, boat.linear_velocity());
    boat.apply_force(-(rotation * (rotation.inverse() * velocity * Vec3::new(KEEL, 0.0, HULL))));
    let helm = f32::from(keys.pressed(KeyCode::ArrowLeft)) - f32::from(keys.pressed(KeyCode::ArrowRight));
    boat.apply_torque((rotation * Vec3::Y).cross(Vec3::Y) * RIGHTING + Vec3::Y * helm * RUDDER);
}

fn set_stage(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let water = (Mesh3d(meshes.add(Circle::new(300.0))), MeshMaterial3d(materials.add(Color::srgb(0.1, 0.3, 0.45))));
    let buoy = (Mesh3d(meshes.add(Sphere::new(0.12))), MeshMaterial3d(materials.add(Color::srgb(0.9, 0.3, 0.1))));
    let places = (0..400).map(|index| (Vec2::new((index % 20) as f32, (index / 20) as f32) - 9.5) * SPACING);
    let buoys = places.map(|place| (buoy.clone(), Transform::from_translation(place.extend(0.0))));
    let level = Transform::from_rotation(Quat::from_rotation_x(-90f32.to_radians()));
    commands.spawn((Sea, water, level, Children::spawn(SpawnIter(Vec::from_iter(buoys).into_iter()))));
    let sun = DirectionalLight { shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(2.0, 2.0, 1.5).looking_at(Vec3::ZERO, Vec3::Y)));
    commands.spawn(Camera3d::default());
}

type Only<T, A, B> = (With<T>, Without<A>, Without<B>);

/// The camera goes with the boat, and so does the sea, a row of buoys at a time.
fn follow(
    boat: Single<(&Transform, &LinearVelocity, &ClothLoad), With<Boat>>,
    mut camera: Single<&mut Transform, Only<Camera3d, Boat, Sea>>,
    mut sea: Single<&mut Transform, Only<Sea, Boat, Camera3d>>,
    mut window: Single<&mut Window>,
) {
    let (&Transform { translation: at, .. }, velocity, load) = *boat;
    **camera = Transform::from_translation(at + Vec3::new(6.5, 2.5, 4.0)).looking_at(at + Vec3::Y * 1.3, Vec3::Y);
    sea.translation = (at / SPACING).round() * SPACING;
    window.title = format!("{:.1} m/s; the sail pulls with {:.0} N", velocity.length(), load.force.xz().length());
}
