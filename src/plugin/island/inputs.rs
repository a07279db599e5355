//! What acts on an island from outside, shared out over however many steps a tick holds.

use bevy::prelude::*;

use crate::plugin::coupling::Exchange;
use crate::plugin::wearer::Carry;
use crate::sim::{SphereLimit, Surroundings, Target, Vector3};

#[derive(Clone)]
pub struct Inputs {
    /// The surroundings at the end of this tick.
    pub goal: Surroundings,
    /// Those of the latest step.
    pub latest: Surroundings,
    /// Particles, and what they are to gain in the next steps, N·s.
    pub impulses: Vec<(usize, Vector3<f32>)>,
    /// The colliders are taken to be where they next are already, and not to sweep there.
    pub colliders_have_jumped: bool,
    /// A centre and a radius, once they have been found in this tick. Colliders outside are left out of the goal.
    pub reach: Option<(Vec3, f32)>,
    pub exchange: Exchange,
}

impl Default for Inputs {
    fn default() -> Self {
        let (goal, latest, impulses, exchange) = default();
        Self { goal, latest, impulses, colliders_have_jumped: true, reach: None, exchange }
    }
}

impl Inputs {
    /// Before steps of `span` seconds in all: sets where the goal's colliders and limits come from, and the forces.
    pub(super) fn depart(&mut self, carry: Option<&Carry>, span: f32) {
        let Self { goal, latest: surroundings, impulses, .. } = self;
        let have_jumped = std::mem::take(&mut self.colliders_have_jumped);
        for obstacle in &mut goal.obstacles {
            // A cloth with a low rate last saw it several ticks ago.
            let known = surroundings.obstacles.iter().find(|known| known.id == obstacle.id);
            if let Some(known) = known {
                (obstacle.from, obstacle.shape) = (known.to, obstacle.shape.coming_from(&known.shape));
            }
            if have_jumped {
                *obstacle = obstacle.during([1.0; 2]);
            } else if let Some(carry) = carry {
                obstacle.from = carry.pose(obstacle.from);
            }
        }
        if let Some(carry) = carry {
            goal.sphere_limits.iter_mut().flatten().for_each(|sphere| sphere.from = carry.point(sphere.from));
        }
        surroundings.forces.clear();
        surroundings.forces.extend(impulses.drain(..).map(|(particle, impulse)| (particle, impulse / span)));
    }

    /// Sets up a step in which pins, colliders and limits cover `share` of the way that is left to the goal.
    pub(super) fn approach_goal(&mut self, share: f32, x: &[Vector3<f32>]) {
        let Self { goal, latest: surroundings, .. } = self;
        (surroundings.gravity, surroundings.air, surroundings.self_collision) =
            (goal.gravity, goal.air, goal.self_collision);
        surroundings.measures_reactions = goal.measures_reactions;
        surroundings.fans.clone_from(&goal.fans);
        surroundings.grabs.clone_from(&goal.grabs);
        surroundings.pulls.clone_from(&goal.pulls);
        surroundings.pins.clear();
        surroundings.pins.extend(goal.pins.iter().map(|&pin| match x.get(pin.particle) {
            Some(now) if share < 1.0 && pin.body.is_none() => {
                Target::new(pin.particle, now + (pin.position - now) * share)
            }
            _ => pin,
        }));
        surroundings.obstacles.clear();
        for obstacle in &mut goal.obstacles {
            surroundings.obstacles.push(obstacle.during([0.0, share]));
            *obstacle = obstacle.during([share, 1.0]);
        }
        for (sphere_limits, goals) in surroundings.sphere_limits.iter_mut().zip(&mut goal.sphere_limits) {
            sphere_limits.clear();
            for sphere in goals {
                let to = sphere.centre(share);
                sphere_limits.push(SphereLimit { to, ..*sphere });
                sphere.from = to;
            }
        }
    }
}
