//! A headless game, and ways to look at its cloth.

use std::sync::{Mutex, Once};
use std::time::Duration;

use bevy::app::Plugins;
use bevy::log::tracing;
use bevy::log::tracing_subscriber::{self, layer::SubscriberExt};
use bevy::mesh::skinning::SkinnedMeshInverseBindposes;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_drape::prelude::*;

/// Each update after this is one tick of the 64 Hz clock.
pub fn game() -> App {
    game_with(ClothPlugin::default())
}

pub fn game_with<M>(plugins: impl Plugins<M>) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, AssetPlugin::default()))
        .init_asset::<Mesh>()
        .init_asset::<SkinnedMeshInverseBindposes>()
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app.add_plugins(plugins).finish();
    app.update();
    app
}

pub fn run(app: &mut App, updates: u32) {
    (0..updates).for_each(|_| app.update());
}

/// A level square metre of 9 × 9 vertices.
pub fn square() -> Mesh {
    Plane3d::default().mesh().size(1.0, 1.0).subdivisions(7).build()
}

pub fn add(app: &mut App, mesh: Mesh) -> Mesh3d {
    Mesh3d(app.world_mut().resource_mut::<Assets<Mesh>>().add(mesh))
}

pub fn hang(app: &mut App, more: impl Bundle) -> Entity {
    let mesh = add(app, square());
    app.world_mut().spawn((mesh, Cloth::new(Fabric::COTTON), children![Pin::side(Dir3::NEG_Z)])).insert(more).id()
}

pub fn positions(app: &App, cloth: Entity) -> Vec<Vec3> {
    app.world().get::<Positions>(cloth).unwrap().to_vec()
}

pub fn outcome(app: &App, cloth: Entity) -> Outcome {
    app.world().get::<ClothReport>(cloth).unwrap().outcome
}

pub fn drawn(app: &App, cloth: Entity, attribute: bevy::mesh::MeshVertexAttribute) -> Vec<Vec3> {
    let mesh = app.world().resource::<Assets<Mesh>>().get(app.world().get::<Mesh3d>(cloth).unwrap()).unwrap();
    mesh.attribute(attribute).unwrap().as_float3().unwrap().iter().map(|&value| value.into()).collect()
}

pub fn solver(integrator: Integrator, rate: Option<f32>) -> ClothSolver {
    let mut solver = ClothSolver::default();
    (solver.settings.integrator, solver.rate) = (integrator, rate);
    solver
}

pub fn mesh_of(app: &App, entity: Entity) -> &Mesh {
    app.world().resource::<Assets<Mesh>>().get(app.world().get::<Mesh3d>(entity).unwrap()).unwrap()
}

/// The vertices where the renderer would put them.
pub fn seen(app: &App, entity: Entity) -> Vec<Vec3> {
    let frame = app.world().get::<GlobalTransform>(entity).unwrap();
    drawn(app, entity, Mesh::ATTRIBUTE_POSITION).into_iter().map(|point| frame.transform_point(point)).collect()
}

pub fn points(mesh: &Mesh) -> Vec<Vec3> {
    mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap().iter().map(|&point| point.into()).collect()
}

pub fn report(app: &App, cloth: Entity) -> ClothReport {
    *app.world().get::<ClothReport>(cloth).unwrap()
}

pub fn top_speed(app: &App, cloth: Entity) -> f32 {
    app.world().get::<Velocities>(cloth).unwrap().iter().map(|velocity| velocity.length()).fold(0.0, f32::max)
}

pub fn furthest(a: &[Vec3], b: &[Vec3]) -> f32 {
    assert!(a.len() == b.len() && !a.is_empty() && a.iter().chain(b).all(|point| point.is_finite()));
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
}

pub fn frame_of(app: &mut App, seconds: f64) {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(seconds))).update();
}

pub fn in_space(mut app: App) -> App {
    app.insert_resource(ClothGravity(Vec3::ZERO)).world_mut().resource_mut::<Wind>().air_density = 0.0;
    app
}

/// 0.6 m wide and 1 m long, of `side` × `side` vertices. It hangs from the origin and faces −Z.
pub fn cape(side: u32) -> Mesh {
    Plane3d::new(Vec3::NEG_Z, Vec2::new(0.3, 0.5))
        .mesh()
        .subdivisions(side - 2)
        .build()
        .translated_by(Vec3::NEG_Y * 0.5)
}

static LOG: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct Listener;

impl<S: tracing::Subscriber> tracing_subscriber::Layer<S> for Listener {
    fn on_event(&self, event: &tracing::Event<'_>, _: tracing_subscriber::layer::Context<'_, S>) {
        if *event.metadata().level() <= tracing::Level::WARN {
            event.record(&mut |_: &tracing::field::Field, text: &dyn std::fmt::Debug| {
                LOG.lock().unwrap().push(format!("{text:?}"))
            });
        }
    }
}

/// The errors and warnings that any test has logged with `name` in them, since the first call.
pub fn errors_naming(name: &str) -> Vec<String> {
    static LISTEN: Once = Once::new();
    LISTEN
        .call_once(|| tracing::subscriber::set_global_default(tracing_subscriber::registry().with(Listener)).unwrap());
    LOG.lock().unwrap().iter().filter(|line| line.contains(name)).cloned().collect()
}
