//! One drop and drag, given by plain numbers.

use bevy_drape::sim::*;

use super::rig::*;

const HALF: f32 = 0.15;
const CENTRE: V = V::new(0.0, HALF, 0.0);

#[derive(Clone, Debug)]
pub struct Trial {
    pub particles: u32,
    pub fabric: usize,
    pub is_bdf2: bool,
    /// What stands on the floor: a box, a mesh, a ball, a capsule, or nothing.
    pub obstacle: usize,
    pub degrees: [f32; 3],
    pub velocity: [f32; 3],
    /// Which particle, as a share of their number.
    pub grabbed: f32,
    /// The grab jumps to each in turn, wherever the cloth and the obstacles are.
    pub stops: [[f32; 3]; 4],
}

impl Trial {
    pub fn run(&self, mut after: impl FnMut(&Rig, StepReport)) {
        let [solid, hollow] = boxes(V::repeat(2.0 * HALF));
        let shapes = [solid, hollow, ball(HALF), ColliderShape::Capsule { radius: 0.02, length: 2.0 * HALF }];
        let obstacles = shapes.into_iter().nth(self.obstacle).map(|shape| still(shape, CENTRE));
        let shape = sheet(self.particles, 0.7, v(0.0, 0.85, 0.0), self.degrees);
        let fabric = [Fabric::SILK, Fabric::COTTON, Fabric::DENIM, canvas()][self.fabric];
        let method = if self.is_bdf2 { Integrator::Bdf2 } else { Integrator::ImplicitEuler };
        let mut rig = Rig::new(&shape, fabric, method, obstacles.into_iter().chain([floor(0.6)]));
        rig.world.self_collision = true;
        rig.v.fill(V::from(self.velocity).component_mul(&v(0.2, 1.0, 0.2)));
        let grabbed = (self.grabbed * (rig.x.len() - 1) as f32) as usize;
        for step in 0..150usize {
            let stop = step.checked_sub(50).and_then(|since| self.stops.get(since / 18));
            rig.world.grabs = Vec::from_iter(stop.map(|&stop| Target::new(grabbed, V::from(stop) + v(0.0, 0.35, 0.0))));
            let report = rig.step();
            after(&rig, report);
        }
    }

    /// Negative inside an obstacle.
    pub fn distance(&self, point: V) -> f32 {
        let local = point - CENTRE;
        point.y.min(match self.obstacle {
            0 | 1 => from_cube(HALF)(local),
            2 => local.norm() - HALF,
            3 => (local - v(0.0, local.y.clamp(-HALF, HALF), 0.0)).norm() - 0.02,
            _ => f32::MAX,
        })
    }
}
