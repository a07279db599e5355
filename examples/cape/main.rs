//! A cape on a running character. D shows what the solver sees, T teleports, and R resets.
//!
//! With no arguments it builds its own figure. `-- PATH NODE CLIP` loads a glTF and plays that clip.
//! If the node is a mesh, it becomes the cape; if it is a joint, a cape is hung on it.

mod character;
mod figure;
mod tailor;

use bevy::asset::UnapprovedPathMode;
use bevy::prelude::*;
use bevy_drape::prelude::*;

/// The character runs round a ring of this radius, m, at this speed, m/s.
const RING: f32 = 6.0;
const SPEED: f32 = 4.0;

/// The root of the character.
#[derive(Component, Default)]
#[require(Transform, Visibility)]
struct Runner {
    /// Round the ring, rad.
    angle: f32,
}

fn main() -> AppExit {
    let mut app = App::new();
    let anywhere = AssetPlugin { unapproved_path_mode: UnapprovedPathMode::Allow, ..default() };
    app.add_plugins((DefaultPlugins.set(anywhere), ClothPlugin::default(), ClothDebugPlugin));
    match <[String; 3]>::try_from(std::env::args().skip(1).collect::<Vec<_>>()) {
        Ok([path, node, clip]) => app.add_plugins(character::Character { path, node, clip }),
        Err(arguments) if arguments.is_empty() => app.add_plugins(figure::plugin),
        Err(_) => {
            eprintln!("usage: cape [PATH NODE CLIP]");
            return AppExit::error();
        }
    };
    app.add_systems(Startup, set_stage).add_systems(Update, (keys, run).chain()).run()
}

/// All that makes a mesh a cape. Its collar is pinned, and it feels some of its wearer's motion.
fn cape() -> impl Bundle {
    (Cloth::new(Fabric::COTTON).with_settling(1.0), ClothMotion::from_share(0.7), Pin::band(Dir3::Y, 0.14))
}

fn set_stage(
    mut commands: Commands,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    mut gizmos: ResMut<GizmoConfigStore>,
) {
    gizmos.config_mut::<ClothGizmos>().0.enabled = false;
    commands.insert_resource(Wind::new(Vec3::X).with_gusts(1.0));
    let grass = MeshMaterial3d(materials.add(Color::srgb(0.25, 0.33, 0.25)));
    commands.spawn((Mesh3d(meshes.add(Plane3d::default().mesh().size(40.0, 40.0))), grass, ClothCollider::plane()));
    let post = (Mesh3d(meshes.add(Cylinder::new(0.05, 1.0))), MeshMaterial3d(materials.add(Color::WHITE)));
    for turn in (0..24).map(|post| Quat::from_rotation_y(post as f32 * std::f32::consts::TAU / 24.0)) {
        commands.spawn((post.clone(), Transform::from_translation(turn * Vec3::X * (RING - 2.0))));
    }
    let sun = DirectionalLight { shadow_maps_enabled: true, illuminance: 6000.0, ..default() };
    commands.spawn((sun, Transform::from_xyz(1.0, 2.5, 1.0).looking_at(Vec3::ZERO, Vec3::Y)));
    commands.spawn((Camera3d::default(), AmbientLight { brightness: 600.0, ..default() }));
}

/// The character moves in `Update`, and the cloth needs to be told nothing.
fn run(
    time: Res<Time>,
    mut runner: Single<(&mut Runner, &mut Transform)>,
    mut camera: Single<&mut Transform, (With<Camera>, Without<Runner>)>,
) {
    let (runner, place) = &mut *runner;
    runner.angle += SPEED / RING * time.delta_secs();
    place.rotation = Quat::from_rotation_y(runner.angle);
    place.translation = place.rotation * Vec3::NEG_X * RING;
    let (eye, chest) =
        (place.transform_point(Vec3::new(-2.0, 1.8, -2.8)), place.transform_point(Vec3::new(0.0, 1.05, -0.3)));
    **camera = Transform::from_translation(eye).looking_at(chest, Vec3::Y);
}

fn keys(
    mut commands: Commands,
    keys: Res<ButtonInput<KeyCode>>,
    (mut runner, cape): (Single<&mut Runner>, Single<Entity, With<Cloth>>),
    mut gizmos: ResMut<GizmoConfigStore>,
) {
    if keys.just_pressed(KeyCode::KeyD) {
        gizmos.config_mut::<ClothGizmos>().0.enabled ^= true;
    }
    if keys.just_pressed(KeyCode::KeyT) {
        runner.angle += 2.0;
        commands.entity(*cape).insert(TeleportCloth);
    }
    if keys.just_pressed(KeyCode::KeyR) {
        commands.entity(*cape).insert(ResetCloth);
    }
}
