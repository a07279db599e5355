//! A cape on a running wearer: a fine mesh simulated whole, and driven by a coarse proxy.

use std::path::Path;
use std::time::Instant;

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use bevy_drape::prelude::*;

use crate::game::{empty_app, time_empty_update, time_updates};
use crate::scenes::{REPEATS, Timing};
use crate::table::Table;

#[derive(Component)]
struct Wearer;

/// Round a ring of 6 m at 4 m/s, with a bob.
fn run(time: Res<Time>, mut wearer: Single<&mut Transform, With<Wearer>>) {
    let time = time.elapsed_secs();
    wearer.rotation = Quat::from_rotation_y(time * 4.0 / 6.0);
    wearer.translation = wearer.rotation * Vec3::NEG_X * 6.0 + Vec3::Y * 0.03 * (17.0 * time).sin();
}

/// A whole update, the seconds of it that the solver took, and the seconds that building the cloth took.
fn time_cape(side: u32, particles: usize) -> (Timing, f64, f64) {
    let mut app = empty_app();
    app.add_systems(Update, run).edit_schedule(Update, |it| _ = it.set_executor(SingleThreadedExecutor::new()));
    let world = app.world_mut();
    let sheet = Plane3d::new(Vec3::NEG_Z, Vec2::new(0.3, 0.5)).mesh().subdivisions(side - 2);
    let mesh = Mesh3d(world.resource_mut::<Assets<Mesh>>().add(sheet));
    let cape = (mesh, Cloth::new(Fabric::COTTON), Pin::side(Dir3::Y), ClothProxy::Particles(particles));
    let back = ClothCollider::limb(Vec3::new(0.0, 0.4, 0.17), Vec3::new(0.0, -0.2, 0.17), 0.15);
    world.spawn((Wearer, Transform::from_xyz(-6.0, 0.0, 0.0), children![cape, back]));
    let start = Instant::now();
    app.update();
    let building = start.elapsed().as_secs_f64();
    (0..60).for_each(|_| app.update());
    let (timing, solving) = time_updates(&mut app);
    (timing, solving, building)
}

pub fn proxies(_: &Path) -> Table {
    let mut table = Table::new(&["Vertices", "Particles", "Update", "Around the solve", "Of the first", "Building"]);
    let (mut first, empty) = (None, time_empty_update());
    for (side, particles) in [(22, 484), (71, 484), (71, 5041)] {
        let runs = (0..REPEATS).map(|_| time_cape(side, particles));
        let (whole, solving, building) =
            runs.min_by(|a, b| a.0.seconds.total_cmp(&b.0.seconds)).expect("at least one run");
        let whole = Timing { seconds: whole.seconds - empty, ..whole };
        table.add([
            (side * side).to_string(),
            particles.to_string(),
            whole.to_string(),
            format!("{:.2} ms", 1e3 * (whole.seconds - solving)),
            format!("{:.1}×", whole.seconds / *first.get_or_insert(whole.seconds)),
            format!("{:.0} ms", 1e3 * building),
        ]);
    }
    table
}
