//! Pins that move: a curtain on rings. Space draws and opens it, and the mouse drags it.

use bevy::prelude::*;
use bevy_drape::prelude::*;

const RINGS: usize = 9;

/// Where a ring hangs along the rail when the curtain is drawn.
#[derive(Component)]
struct Ring(f32);

fn main() {
    let mut app = App::new();
    app.add_plugins((DefaultPlugins, ClothPlugin::default()));
    app.add_systems(Startup, hang).add_systems(Update, (slide_rings, drag)).run();
}

fn hang(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>, mut materials: ResMut<Assets<StandardMaterial>>) {
    let teal = StandardMaterial {
        double_sided: true,
        cull_mode: None,
        perceptual_roughness: 0.9,
        ..Color::srgb(0.2, 0.55, 0.6).into()
    };
    let sheet = meshes.add(Plane3d::new(Vec3::Z, Vec2::ONE).mesh().subdivisions(39));
    // A slight draught tips the flat sheet into folds.
    let draught = ClothWind(Wind::new(Vec3::Z * 0.3).with_gusts(1.0));
    let curtain = commands
        .spawn((
            Mesh3d(sheet),
            MeshMaterial3d(materials.add(teal)),
            Cloth::new(Fabric::WOOL).with_self_collision(),
            draught,
        ))
        .id();
    for ring in 0..RINGS {
        let x = 2.0 * ring as f32 / (RINGS - 1) as f32 - 1.0;
        commands.spawn((Pin::near(Vec3::new(x, 1.0, 0.0), 0.01), Ring(x), ChildOf(curtain)));
    }
    let rail = Transform::from_xyz(0.0, 1.01, 0.0).with_rotation(Quat::from_rotation_arc(Vec3::Y, Vec3::X));
    commands.spawn((Mesh3d(meshes.add(Cylinder::new(0.015, 2.2))), MeshMaterial3d(materials.add(Color::WHITE)), rail));
    commands.spawn((DirectionalLight::default(), Transform::from_xyz(-2.0, 1.0, 1.5).looking_at(Vec3::ZERO, Vec3::Y)));
    commands.spawn((Camera3d::default(), Transform::from_xyz(0.0, 0.0, 3.5)));
}

fn slide_rings(
    time: Res<Time>,
    keys: Res<ButtonInput<KeyCode>>,
    mut rings: Query<(&Ring, &mut Transform)>,
    mut is_open: Local<bool>,
) {
    *is_open ^= keys.just_pressed(KeyCode::Space);
    let gathered = if *is_open { 0.7 } else { 0.15 };
    for (Ring(x), mut transform) in &mut rings {
        transform.translation.x.smooth_nudge(&(-gathered * (x + 1.0)), 2.0, time.delta_secs());
    }
}

fn drag(
    mut commands: Commands,
    (mouse, window): (Res<ButtonInput<MouseButton>>, Single<&Window>),
    camera: Single<(&Camera, &GlobalTransform)>,
    (cloths, grab): (ClothRayCast, Option<Single<(Entity, &mut Grab)>>),
    mut depth: Local<f32>,
) {
    let ray = window.cursor_position().and_then(|cursor| camera.0.viewport_to_world(camera.1, cursor).ok());
    if let Some(mut grab) = grab {
        match ray.filter(|_| mouse.pressed(MouseButton::Left)) {
            Some(ray) => grab.1.target = ray.get_point(*depth),
            None => commands.entity(grab.0).despawn(),
        }
    } else if let Some(hit) = ray.filter(|_| mouse.just_pressed(MouseButton::Left)).and_then(|ray| cloths.cast_ray(ray))
    {
        *depth = hit.distance;
        commands.spawn(Grab::new(hit.cloth, hit.vertex, hit.point));
    }
}
