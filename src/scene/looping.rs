//! Makes a scene start again, for a bake that loops.

use super::deformation::Deformation;
use super::{KeyedPath, MAX_SECONDS, Scene, SceneClock};

/// Two poses are one if they differ by less than this, in metres and in radians.
const SAME_POSE: f32 = 1e-3;

impl Scene {
    /// Makes its clock start again after `seconds`, which becomes a whole number of loops of its longest clip.
    ///
    /// Returns a warning for each body that will jump then.
    pub fn make_periodic(&mut self) -> Vec<String> {
        let of_colliders = self.colliders.iter().filter_map(|entry| entry.motion.deformation.clone());
        let deformations = self.cloths.iter().filter_map(|cloth| cloth.source.deformation()).chain(of_colliders);
        let longest = deformations.filter_map(|it| Some(it.mesh.clip.as_ref()?.seconds)).fold(0.0, f64::max);
        if longest > 0.0 {
            self.seconds = ((self.seconds / longest).round().max(1.0) * longest).min(MAX_SECONDS);
        }
        self.is_periodic = true;

        let end = self.steps() as f64 / self.solver.rate;
        let strays = |path: &KeyedPath| !path.at(end).abs_diff_eq(path.at(0.0), SAME_POSE);
        let clock = SceneClock::of(self);
        let deforms = |deformation: &Deformation| {
            let [first, last] = [clock, clock.advanced(end)].map(|at| deformation.vertices(deformation.moment(&at)));
            first.into_iter().zip(last).any(|(first, last)| !first.abs_diff_eq(last, SAME_POSE))
        };
        let cloths = self.cloths.iter().enumerate().filter(|(_, cloth)| {
            strays(&cloth.path)
                || cloth.pins.iter().any(|pin| strays(&pin.path))
                || cloth.source.deformation().as_ref().is_some_and(deforms)
        });
        let colliders = self.colliders.iter().enumerate().filter(|(_, entry)| {
            let [first, last] = [0.0, end].map(|time| entry.motion.at(time).compute_affine());
            entry.weight.is_some()
                || !first.abs_diff_eq(last, SAME_POSE)
                || entry.motion.deformation.as_ref().is_some_and(deforms)
        });
        let names =
            cloths.map(|(index, _)| format!("cloth.{index}")).chain(colliders.map(|it| format!("collider.{}", it.0)));
        names.map(|name| format!("{name} does not end where it starts, so it jumps as the loop begins")).collect()
    }
}
