//! Scenes of the kinds that break cloth simulators, at default settings. Each returns what it measured.

use std::f32::consts::TAU;

use bevy_drape::sim::*;

use super::rig::*;
use crate::irregular::disc;

fn rig(shape: &Shape, fabric: Fabric, obstacles: impl IntoIterator<Item = Obstacle>) -> Rig {
    Rig::new(shape, fabric, Integrator::default(), obstacles)
}

fn block(size: V, position: V, friction: f32) -> Obstacle {
    let mut block = still(ColliderShape::Box { size: size.into() }, position);
    block.friction = friction;
    block
}

/// Round the X axis, with its ends open or closed.
pub fn tube(radius: f32, length: f32, [around, along]: [u32; 2], is_capped: bool) -> Shape {
    let vertex = |index: u32| {
        let (sin, cos) = ((index % around) as f32 * TAU / around as f32).sin_cos();
        v(((index / around) as f32 / (along - 1) as f32 - 0.5) * length, radius * cos, radius * sin)
    };
    let next = |index: u32| index / around * around + (index + 1) % around;
    let sides = (0..around * (along - 1)).map(|at| vec![at, next(at), next(at) + around, at + around]);
    let caps = [(0..around).rev().collect(), (around * (along - 1)..around * along).collect()];
    Shape::new((0..around * along).map(vertex).collect(), sides.chain(caps.into_iter().filter(|_| is_capped)))
}

/// The deepest that falling cloth gets into a bar that spins at `spin` degrees a second, m.
pub fn spinning_bar(spin: f32, half: V, as_mesh: bool) -> (f32, Rig) {
    let mut bar = still(boxes(2.0 * half)[usize::from(as_mesh)].clone(), V::zeros());
    bar.friction = 0.8;
    let (mut rig, mut deepest) = (rig(&sheet(20, 0.8, v(0.0, 0.4, 0.0), [0.0; 3]), Fabric::COTTON, [bar]), f32::MIN);
    rig.run(1.5, |rig| {
        let rotation = rig.world.obstacles[0].to.rotation;
        deepest = deepest.max(-rig.clearance(|point| ((rotation.inverse() * point).abs() - half).max()));
        rig.world.obstacles[0].to.rotation = turn([0.0, spin * STEP, 0.0]) * rotation;
    });
    (deepest, rig)
}

/// A towel lies over `rail` for a second, and is then pulled off by a corner.
pub fn off_a_rail(rail: Obstacle, speed: f32, particles: u32) -> Rig {
    let mut rig = rig(&sheet(particles, 0.6, v(0.0, 0.1, 0.0), [0.0; 3]), Fabric::COTTON, [rail]);
    (rig.world.self_collision, rig.world.obstacles[0].friction) = (true, 0.3);
    rig.world.pins.push(Target::new(0, rig.x[0]));
    rig.run(1.0, |_| {});
    rig.run(1.2 / speed, |rig| rig.world.pins[0].position.z += speed * STEP);
    rig.run(1.0, |_| {});
    rig
}

/// A mesh, a capsule and a square bar.
pub fn rails(radius: f32) -> [Obstacle; 3] {
    let mut capsule = still(ColliderShape::Capsule { radius, length: 1.2 }, V::zeros());
    capsule.to.rotation = turn([0.0, 0.0, 90.0]);
    capsule.from = capsule.to;
    let bar = block(v(1.2, 2.0 * radius, 2.0 * radius), V::zeros(), 0.3);
    [still(mesh(&tube(radius, 1.2, [24, 61], true)), V::zeros()), capsule, bar]
}

/// How far a patch creeps in five seconds, on a table that turns at `spin` degrees a second, m.
pub fn turntable(table: ColliderShape, spin: f32, radius: f32) -> (f32, Rig) {
    let top = if table == ColliderShape::Plane { 0.0 } else { 0.05 };
    let mut rig =
        rig(&sheet(7, 0.06, v(radius, top + 0.002, 0.0), [0.0; 3]), Fabric::COTTON, [still(table, V::zeros())]);
    (rig.world.air.density, rig.world.obstacles[0].friction) = (0.0, 0.8);
    rig.v.fill(v(0.0, 0.0, -spin.to_radians() * radius));
    let mut places = Vec::new();
    for _ in 0..360 {
        rig.world.obstacles[0].to.rotation *= turn([0.0, spin * STEP, 0.0]);
        rig.step();
        places.push(rig.world.obstacles[0].to.rotation.inverse() * rig.centre());
    }
    ((places[359] - places[60]).norm(), rig)
}

/// How far a towel slips in two pads that close to `gap` and lift it, m.
pub fn gripper(gap: f32, fabric: Fabric, as_mesh: bool) -> (f32, Rig) {
    let pads = [1.0, -1.0].map(|side| {
        let mut pad = still(boxes(v(0.03, 0.03, 0.01))[usize::from(as_mesh)].clone(), v(0.0, 0.16, side * 0.01));
        pad.friction = 1.0;
        pad
    });
    let mut rig = rig(&sheet(21, 0.4, V::zeros(), [90.0, 0.0, 0.0]), fabric, pads);
    for _ in 0..3 {
        for (pad, side) in rig.world.obstacles.iter_mut().zip([1.0, -1.0]) {
            pad.to.position.z -= side * (0.005 - gap / 2.0) / 3.0;
        }
        rig.step();
    }
    rig.run(0.2, |_| {});
    let from_pads = |rig: &Rig, particle: usize| rig.x[particle] - v(0.0, rig.world.obstacles[0].from.position.y, 0.0);
    let held =
        (0..rig.x.len()).min_by(|&a, &b| from_pads(&rig, a).norm().total_cmp(&from_pads(&rig, b).norm())).unwrap();
    let before = from_pads(&rig, held);
    rig.run(1.0, |rig| rig.world.obstacles.iter_mut().for_each(|pad| pad.to.position.y += 0.3 * STEP));
    rig.run(2.5, |_| {});
    ((from_pads(&rig, held) - before).xy().norm(), rig)
}

/// Four seconds of a flag.
pub fn gale(wind: f32, [across, up]: [u32; 2], substeps: u32) -> Rig {
    let flag = Shape::grid([1.5, 1.0], [across, up]).unwrap().map(|point| turn([90.0, 0.0, 0.0]) * point);
    let mut rig = rig(&flag, Fabric::COTTON, []);
    rig.world.pins = (0..up).map(|row| (row * across) as usize).map(|at| Target::new(at, rig.x[at])).collect();
    (rig.world.air.wind, rig.settings.substeps) = (v(wind, 0.0, wind / 10.0), Substeps::Exactly(substeps));
    rig.run(4.0, |_| {});
    rig
}

/// The top speed in a typical step of the next second.
pub fn resting_speed(rig: &mut Rig) -> f32 {
    let mut speeds = Vec::new();
    rig.run(1.0, |rig| speeds.push(rig.speed()));
    speeds.sort_by(f32::total_cmp);
    speeds[speeds.len() / 2]
}

/// A disc of small triangles, held by its middle, after five seconds.
pub fn fine_disc(fabric: Fabric, cell: f32, seed: u64) -> Rig {
    let mut rig = rig(&disc(0.15, cell, seed), fabric, []);
    rig.world.pins =
        (0..rig.x.len()).filter(|&at| rig.x[at].norm() < 0.09).map(|at| Target::new(at, rig.x[at])).collect();
    rig.run(5.0, |_| {});
    rig
}

/// When cloth that is dropped on `shape` at `place` falls asleep, s. It is given `most` seconds.
pub fn time_to_sleep(
    shape: ColliderShape,
    (fabric, particles): (Fabric, u32),
    method: Integrator,
    place: V,
    most: f32,
) -> (Option<f32>, Rig) {
    let cloth = sheet(particles, 0.7, place + v(0.0, 0.25, 0.0), [0.0; 3]);
    let mut rig = Rig::new(&cloth, fabric, method, [still(shape, place)]);
    let asleep = (0..(most / STEP) as u32).find(|_| rig.step().outcome == Outcome::Asleep);
    (asleep.map(|steps| steps as f32 * STEP), rig)
}

/// A sheet that stands exactly upright on the floor, after four seconds.
pub fn on_its_edge(fabric: Fabric, particles: u32, method: Integrator, z: f32) -> Rig {
    let upright = Shape::grid([1.0; 2], [particles; 2]).unwrap().map(|point| v(point.x, point.z + 0.6, z));
    let mut rig = Rig::new(&upright, fabric, method, [floor(0.5)]);
    rig.run(4.0, |_| {});
    rig
}

/// How deep a sleeve is in `arm`, a tube of 5 cm, two seconds after some of it started `depth` under the skin, m.
pub fn under_the_skin(arm: &Shape, depth: f32, width: f32) -> (f32, Rig) {
    let is_sunk = |point: V| point.x.abs() < width / 2.0 && point.z.abs() < width / 2.0 && point.y > 0.0;
    let sleeve = tube(0.053, 0.2, [32, 21], false)
        .map(|point| if is_sunk(point) { point - V::y() * (0.003 + depth) } else { point });
    let mut rig = rig(&sleeve, Fabric::COTTON, [still(mesh(arm), V::zeros())]);
    rig.run(2.0, |_| {});
    (0.05 - rig.x.iter().map(|point| point.yz().norm()).fold(f32::MAX, f32::min), rig)
}

/// A ball rises to `height` under a sheet of rubber that is pinned all round.
pub fn trampoline(height: f32, radius: f32, particles: u32) -> Rig {
    let ball = still(ball(radius), v(0.0, -radius - 0.1, 0.0));
    let mut rig = rig(&sheet(particles, 1.0, V::zeros(), [0.0; 3]), Fabric::RUBBER, [ball]);
    rig.world.self_collision = true;
    rig.world.pins =
        (0..rig.x.len()).filter(|&at| rig.x[at].amax() > 0.499).map(|at| Target::new(at, rig.x[at])).collect();
    rig.run(2.0, |rig| rig.world.obstacles[0].to.position.y += (height + 0.1) * STEP / 2.0);
    rig.run(0.5, |_| {});
    rig
}
