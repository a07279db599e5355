//! The plugin in an app: what surrounds the solve, and many small cloths against one large one.

use std::path::Path;
use std::time::Instant;

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_drape::prelude::*;

use crate::scenes::{REPEATS, Timing, fabric};
use crate::table::Table;

const FRAMES: u32 = 120;

/// Each update is one tick at 60 Hz.
pub fn empty_app() -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, AssetPlugin::default(), ClothPlugin::default()))
        .init_asset::<Mesh>();
    app.insert_resource(Time::<Fixed>::from_hz(60.0)).insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    // Waking Bevy's threads for each schedule takes longer, and varies more, than all that is measured around the solve.
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    app
}

/// The seconds of an update with no cloth.
pub fn time_empty_update() -> f64 {
    (0..REPEATS).map(|_| time_swings(0, 2, false).0.seconds).fold(f64::INFINITY, f64::min)
}

fn time_swings(count: u32, side: u32, may_sleep: bool) -> (Timing, f64) {
    let mut app = empty_app();
    let world = app.world_mut();
    world.resource_mut::<Wind>().air_density = 0.0;
    world.resource_mut::<DefaultClothSolver>().settings.sleep = may_sleep;
    // The same steps as in the races.
    world.resource_mut::<DefaultClothSolver>().stretch_goal = f32::INFINITY;
    if may_sleep {
        world.insert_resource(ClothGravity(Vec3::ZERO));
    }
    for _ in 0..count {
        let mesh = world.resource_mut::<Assets<Mesh>>().add(Plane3d::default().mesh().subdivisions(side - 2));
        world.spawn((Mesh3d(mesh), Cloth::new(fabric()), children![Pin::vertices([0, side as usize - 1])]));
    }
    (0..if may_sleep { 60 } else { 2 }).for_each(|_| app.update());
    time_updates(&mut app)
}

/// A whole update, and the seconds of it that the solvers took.
pub fn time_updates(app: &mut App) -> (Timing, f64) {
    let count = app.world_mut().query::<&Cloth>().iter(app.world()).count() as u32;
    let (mut reports, mut timing, mut solving) =
        (app.world_mut().query::<&ClothReport>(), Timing { seconds: 0.0, stretch: 0.0 }, 0.0);
    for _ in 0..FRAMES {
        let start = Instant::now();
        app.update();
        timing.seconds += start.elapsed().as_secs_f64() / f64::from(FRAMES);
        for report in reports.iter(app.world()) {
            timing.stretch += f64::from(report.mean_stretch) / f64::from(FRAMES * count);
            solving += report.times.total.as_secs_f64() / f64::from(FRAMES);
        }
    }
    (timing, solving)
}

pub fn overheads(_: &Path) -> Table {
    let best = |count: u32, side: u32, may_sleep: bool| {
        let runs = (0..REPEATS).map(|_| time_swings(count, side, may_sleep));
        runs.min_by(|a, b| a.0.seconds.total_cmp(&b.0.seconds)).expect("at least one run")
    };
    let empty = time_empty_update();
    let mut table = Table::new(&["Cloths", "Update, less an empty app's", "Around the solve"]);
    for (count, side, may_sleep) in [(1, 64, false), (1, 160, false), (100, 16, false), (1, 64, true)] {
        let (whole, solving) = best(count, side, may_sleep);
        let own = Timing { seconds: (whole.seconds - empty).max(0.0), ..whole };
        // Several solvers run at once, so their times do not add up to a share of the update.
        let share = if count == 1 && !may_sleep {
            format!("{:.0}%", 100.0 * (1.0 - solving / own.seconds))
        } else {
            "-".into()
        };
        table.add([format!("{count} of {side}²{}", if may_sleep { ", asleep" } else { "" }), own.to_string(), share]);
    }
    table
}
