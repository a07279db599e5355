//! What a rip and a cut cost, beside the steps before them.

use std::path::Path;
use std::time::Instant;

use bevy_drape::sim::*;

use crate::scenes::{REPEATS, square};
use crate::table::{Table, ms, ratio};

/// Seconds.
struct Costs {
    ordinary: f64,
    ripping: f64,
    cut: f64,
}

/// A 64² sheet of cotton is notched, and pulled apart at 0.4 m/s.
pub fn rips(_: &Path) -> Table {
    let mut table =
        Table::new(&["64² sheet", "A step before the rip", "Slowest until it parts", "Of the step before", "A cut"]);
    // Off the grain, quads have their springs inside their triangles.
    let bias = square(64).with_grain(1.0);
    for (name, shape, collides) in
        [("Quads", square(64), false), ("With self-collision", square(64), true), ("Triangles", bias, false)]
    {
        let runs = Vec::from_iter((0..REPEATS).map(|_| rip(&shape, collides)));
        let [ordinary, ripping, cut] = [|it: &Costs| it.ordinary, |it: &Costs| it.ripping, |it: &Costs| it.cut]
            .map(|cost| runs.iter().map(cost).fold(f64::MAX, f64::min));
        table.add([name.into(), ms(ordinary), ms(ripping), ratio(Some(ripping / ordinary)), ms(cut)]);
    }
    table
}

fn rip(shape: &Shape, collides: bool) -> Costs {
    let model = Model::new(shape).expect("a valid shape");
    let (mut x, mut surroundings) = (model.rest_positions().to_vec(), Surroundings::default());
    let sides = x.iter().enumerate().filter(|(_, at)| at.x.abs() == 0.5);
    surroundings.pins = sides.map(|(particle, &at)| Target::new(particle, at)).collect();
    surroundings.self_collision = collides;
    let mut solver = Solver::new(model, Fabric::COTTON.with_strength(150.0)).expect("a valid fabric");
    let mut v = vec![Vector3::zeros(); x.len()];
    let [from, to] = [-0.6, -0.4].map(|z| [-1.0, 1.0].map(|y| Vector3::new(0.04, y, z)));
    solver.cut(&Blade::new(from, to), None, &mut x, &mut v).expect("a valid cut");
    let (mut times, mut first_rip) = (Vec::new(), None);
    // The step after it has parted counts too, since that has the recoil.
    let mut steps_left = usize::MAX;
    while steps_left > 0 {
        surroundings.pins.iter_mut().filter(|pin| pin.position.x > 0.0).for_each(|pin| pin.position.x += 0.4 / 60.0);
        let started = Instant::now();
        solver.step(&mut x, &mut v, 1.0 / 60.0, &SolverSettings::default(), &surroundings).expect("a valid step");
        let tear = solver.tear(&mut x, &mut v).expect("valid lengths");
        first_rip = first_rip.or(tear.as_ref().map(|_| times.len()));
        times.push(started.elapsed().as_secs_f64());
        steps_left = if tear.is_some_and(|tear| !tear.loose.is_empty()) { 1 } else { steps_left - 1 };
    }
    // The notch followed the mesh's edges. This goes across its faces, as most cuts do.
    let ([from, to], started) =
        ([-0.3, -0.1].map(|x| [-1.0, 1.0].map(|y| Vector3::new(x, y, x + 0.007))), Instant::now());
    solver.cut(&Blade::new(from, to), None, &mut x, &mut v).expect("a valid cut").expect("it meets the cloth");
    let cut = started.elapsed().as_secs_f64();
    let (before, during) = times.split_at_mut(first_rip.expect("it has parted"));
    before.sort_by(f64::total_cmp);
    Costs { ordinary: before[before.len() / 2], ripping: during.iter().copied().fold(0.0, f64::max), cut }
}
