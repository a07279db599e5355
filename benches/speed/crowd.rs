//! Thirty running capes at each level of detail, the frames in which a cloth is built, and snapshots.

use std::path::Path;
use std::time::{Duration, Instant};

use bevy::camera::CameraPlugin;
use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_drape::prelude::*;

use crate::table::{Table, ms};

const CAPES: u32 = 30;
const NEAR: u32 = 4;
const FRAMES: u32 = 120;
const RUNS: usize = 3;

/// The centre of its ring, and how far round it starts, s.
#[derive(Component)]
struct Runner(Vec3, f32);

/// Round a ring of 3 m at 4 m/s, with a bob.
fn run(time: Res<Time>, mut runners: Query<(&Runner, &mut Transform)>) {
    for (&Runner(centre, start), mut runner) in &mut runners {
        let time = time.elapsed_secs() + start;
        runner.rotation = Quat::from_rotation_y(time * 4.0 / 3.0);
        runner.translation = centre + runner.rotation * Vec3::NEG_X * 3.0 + Vec3::Y * 0.03 * (17.0 * time).sin();
    }
}

/// Each update is one tick at 60 Hz. A camera at the origin looks along −Z.
fn stage() -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, AssetPlugin::default(), bevy::mesh::MeshPlugin, CameraPlugin));
    app.add_plugins(ClothPlugin::default()).add_systems(Update, run);
    app.insert_resource(Time::<Fixed>::from_hz(60.0)).insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    let lens = PerspectiveProjection { fov: 2.0, ..default() };
    app.world_mut().spawn((Camera3d::default(), Projection::from(lens)));
    app
}

/// Gives the cape, which is not cloth yet.
fn add_runner(app: &mut App, runner: Runner, side: u32) -> Entity {
    let world = app.world_mut();
    let mesh = Mesh3d(world.add_asset(Plane3d::new(Vec3::NEG_Z, Vec2::new(0.3, 0.5)).mesh().subdivisions(side - 2)));
    let back = ClothCollider::limb(Vec3::new(0.0, 0.4, 0.17), Vec3::new(0.0, -0.2, 0.17), 0.15);
    let wearer = world.spawn((runner, Transform::default(), Visibility::default(), children![back])).id();
    world.spawn((mesh, Pin::side(Dir3::Y), ChildOf(wearer))).id()
}

/// The near ones are 6 m ahead of the camera, and the others `distance`.
fn crowd(distance: f32, dress: impl Fn(EntityWorldMut)) -> App {
    let mut app = stage();
    let capes = Vec::from_iter((0..CAPES).map(|index| {
        let centre = match index {
            ..NEAR => Vec3::NEG_Z * 6.0,
            _ => Quat::from_rotation_y(0.04 * (index as f32 - 17.0)) * Vec3::NEG_Z * distance,
        };
        add_runner(&mut app, Runner(centre, 1.2 * index as f32), 22)
    }));
    app.update();
    capes.into_iter().for_each(|cape| dress(app.world_mut().entity_mut(cape)));
    app
}

fn time_update(app: &mut App) -> f64 {
    let start = Instant::now();
    app.update();
    start.elapsed().as_secs_f64()
}

/// The mean update of the quickest run, s, and how many capes it ends with at full and at reduced detail.
fn time_crowd(make: impl Fn() -> App) -> (f64, [usize; 2]) {
    let time = |_| {
        let mut app = make();
        (0..90).for_each(|_| app.update());
        let seconds = (0..FRAMES).map(|_| time_update(&mut app)).sum::<f64>() / f64::from(FRAMES);
        let mut details = app.world_mut().query_filtered::<Option<&ClothDetail>, With<Cloth>>();
        let mut count =
            |wanted| details.iter(app.world()).filter(|it| it.copied().unwrap_or_default() == wanted).count();
        (seconds, [count(ClothDetail::Full), count(ClothDetail::Reduced)])
    };
    (0..RUNS).map(time).min_by(|a, b| a.0.total_cmp(&b.0)).expect("at least one run")
}

fn add_crowds(table: &mut Table) {
    let with_lod = |distance, lod: ClothLod| crowd(distance, |mut cape| _ = cape.insert((Cloth::default(), lod)));
    let (bare, _) = time_crowd(|| crowd(40.0, |_| {}));
    let cases: [(&str, &dyn Fn() -> App); 5] = [
        ("30 capes, all simulated", &|| crowd(40.0, |mut cape| _ = cape.insert(Cloth::default()))),
        ("4 near, 26 frozen", &|| with_lod(40.0, default())),
        ("4 near, 26 reduced", &|| with_lod(17.0, default())),
        ("All hidden", &|| {
            crowd(40.0, |mut it| _ = it.insert((Cloth::default(), ClothLod::default(), Visibility::Hidden)))
        }),
        ("A budget of 4 ms", &|| {
            let mut app = with_lod(17.0, ClothLod::new(100.0, 100.0));
            app.insert_resource(ClothBudget::time(Duration::from_millis(4)));
            app
        }),
    ];
    let mut all = None;
    for (name, make) in cases {
        let (seconds, [full, reduced]) = time_crowd(make);
        let share = 100.0 * (seconds - bare) / *all.get_or_insert(seconds - bare);
        table.add([name.into(), ms(seconds - bare), format!("{share:.0}% of all; {full} full, {reduced} reduced")]);
    }
}

/// The slowest update until the cloth has taken its first steps, each less the time of its solver, s.
fn time_building(side: u32, particles: usize, cloth: &Cloth) -> f64 {
    let mut app = stage();
    let cape = add_runner(&mut app, Runner(Vec3::NEG_Z * 6.0, 0.0), side);
    (0..5).for_each(|_| app.update());
    app.world_mut().entity_mut(cape).insert((cloth.clone(), ClothProxy::Particles(particles)));
    let (mut slowest, mut steps) = (0.0f64, 0);
    while steps < 3 {
        let seconds = time_update(&mut app);
        let report = app.world().get::<ClothReport>(cape).expect("it is cloth");
        slowest = slowest.max(seconds - report.times.total.as_secs_f64());
        steps += u32::from(report.outcome > Outcome::Asleep);
        // The rest of a frame.
        std::thread::sleep(Duration::from_millis(5));
    }
    slowest
}

fn add_builds(table: &mut Table) {
    for (side, particles) in [(22, 484), (71, 484), (71, 5041)] {
        let best =
            |cloth: Cloth| (0..RUNS).map(|_| time_building(side, particles, &cloth)).fold(f64::INFINITY, f64::min);
        table.add([
            format!("Slowest frame but for the step, building {} vertices as {particles} particles", side * side),
            ms(best(Cloth::default().with_background_build())),
            format!("in the background; {} at once", ms(best(Cloth::default()))),
        ]);
    }
}

fn add_snapshots(table: &mut Table) {
    let mut app = crowd(40.0, |mut cape| _ = cape.insert(Cloth::default()));
    (0..60).for_each(|_| app.update());
    let world = app.world_mut();
    let mut snapshot = ClothSnapshot::of_all(world);
    let bytes = allocation_counter::measure(|| std::mem::forget(ClothSnapshot::of_all(world))).bytes_current;
    let best = |work: &mut dyn FnMut()| {
        let time = |_| {
            let start = Instant::now();
            work();
            start.elapsed().as_secs_f64() / f64::from(CAPES)
        };
        (0..10).map(time).fold(f64::INFINITY, f64::min)
    };
    let taking = best(&mut || snapshot = ClothSnapshot::of_all(world));
    let restoring = best(&mut || snapshot.restore(world).expect("nothing is gone"));
    let note = format!("{} kB; {} to restore", bytes / i64::from(CAPES) / 1000, ms(restoring));
    table.add(["A snapshot, for each cape".into(), ms(taking), note]);
}

pub fn crowds(_: &Path) -> Table {
    let mut table = Table::new(&["Case", "Time", "Notes"]);
    add_crowds(&mut table);
    add_builds(&mut table);
    add_snapshots(&mut table);
    table
}
