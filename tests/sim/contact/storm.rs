//! Random colliders that move and spin, through layers of cloth that are pulled about. No fault may go unreported.

use bevy_drape::sim::*;

use super::rig::*;
use crate::irregular::{random, rectangle};

/// A shape, and the signed distance to it in its own frame.
fn collider(kind: u64, size: V) -> (ColliderShape, Box<dyn Fn(V) -> f32>) {
    let (radius, half) = (size.x.min(size.z) / 2.0, size / 2.0);
    let from_box = Box::new(move |point: V| (point.abs() - half).max());
    match kind % 4 {
        0 | 1 => (boxes(size)[kind as usize % 2].clone(), from_box),
        2 => (ball(radius), Box::new(move |point: V| point.norm() - radius)),
        _ => {
            let from_capsule = move |point: V| (point - V::y() * point.y.clamp(-half.y, half.y)).norm() - radius;
            (ColliderShape::Capsule { radius, length: size.y }, Box::new(from_capsule))
        }
    }
}

#[derive(Debug, Default)]
pub struct Tally {
    pub steps: u32,
    pub split: u32,
    pub reported: u32,
    /// Steps that ended crossed, or inside a solid.
    pub faulty: u32,
    pub faulty_scenes: u32,
    /// The seed and the step of each such fault whose report said nothing.
    pub silent: Vec<(u64, usize)>,
}

pub fn run(seed: u64, tally: &mut Tally) -> Rig {
    let mut random = random(seed);
    let mut vector = |reach: f32| v(random(), random(), random()) * 2.0 * reach;
    let layer = |index: u64| {
        let (place, degrees) = (v(0.0, 0.5 + 0.03 * index as f32, 0.0), [0.0, 25.0 * index as f32, 0.0]);
        let side = 9 + (seed / 7 % 7) as u32;
        if (seed / 3).is_multiple_of(3) {
            rectangle([0.7; 2], 0.7 / side as f32, seed).map(|point| turn(degrees) * point + place)
        } else {
            sheet(side, 0.7, place, degrees)
        }
    };
    let cloth = together(&Vec::from_iter((0..=seed % 3).map(layer)));
    let fabric = [Fabric::SILK, Fabric::COTTON, Fabric::DENIM, Fabric::KNIT, Fabric::LEATHER][(seed % 5) as usize];
    let (shape, distance) = collider(seed / 2, V::repeat(0.21) + vector(0.19));
    let centre = v(0.0, 0.1, 0.0);
    let obstacles = [still(shape, centre), still(ColliderShape::Plane, v(0.0, -0.5, 0.0))];
    let mut rig = Rig::new(&cloth, fabric, NEWTON[(seed / 11 % 2) as usize], obstacles);
    rig.world.self_collision = true;
    rig.world.obstacles[0].friction = 0.5 + vector(0.5).x;

    // The collider swings at up to 4 m/s, and spins at up to 1,000° a second.
    let (swing, spin, pull) = (vector(0.25), vector(10.0) * STEP, vector(2.0) * STEP);
    let held = ((0.5 + vector(0.5).x) * (rig.x.len() - 1) as f32) as usize;
    let faulty_before = tally.faulty;
    for step in 0..90 {
        let pose = &mut rig.world.obstacles[0].to;
        pose.position = centre + swing * (9.0 * STEP * (step + 1) as f32).sin();
        pose.rotation = UnitQuaternion::from_scaled_axis(spin) * pose.rotation;
        let (pose, target) = (*pose, (40..65).contains(&step).then(|| Target::new(held, rig.x[held] + pull)));
        match seed / 13 % 3 {
            0 => rig.world.pins = Vec::from_iter(target),
            1 => rig.world.grabs = Vec::from_iter(target.map(|_| Target::new(held, pull / STEP))),
            _ => {}
        }
        let report = rig.step();
        let from_solids = |point: V| distance(pose.rotation.inverse() * (point - pose.position)).min(point.y + 0.5);
        // A pin goes where it is told, and takes its threads with it.
        let is_forced = rig.world.pins.iter().any(|pin| from_solids(pin.position) < fabric.thickness);
        let is_faulty = rig.crossings() > 0 || (!is_forced && rig.clearance(from_solids) < 0.0);
        tally.steps += 1;
        tally.split += u32::from(report.parts > 1);
        tally.reported += u32::from(report.outcome > Outcome::Converged);
        tally.faulty += u32::from(is_faulty);
        tally.silent.extend((is_faulty && report.outcome <= Outcome::Converged).then_some((seed, step)));
    }
    tally.faulty_scenes += u32::from(tally.faulty > faulty_before);
    rig
}

#[test]
fn no_step_ends_crossed_or_inside_a_solid_without_saying_so() {
    let scenes = std::env::var("DRAPE_FUZZ_CASES").map_or(24, |cases| cases.parse().unwrap());
    let mut tally = Tally::default();
    (0..scenes).for_each(|seed| _ = run(seed, &mut tally));
    println!("{scenes} scenes: {tally:?}");
    assert!(tally.silent.is_empty() && tally.split > 0, "{tally:?}");
}
