//! A mesh with fewer triangles, for cloth to touch in place of one that is much finer than itself.
//!
//! Each triangle of cloth would otherwise lie on dozens of the mesh's, with a contact for each.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use super::ColliderMesh;
use crate::sim::contact::narrow_phase::closest::vertex_triangle;
use crate::sim::linear::Vec3a;
use crate::sim::shape::{Collapse, simplify_while};

/// A mesh with fewer triangles than this is used as it is.
const FEWEST_TRIANGLES: usize = 4096;

/// By the power of two that is their tolerance. `None` where too few triangles could go.
#[derive(Default)]
pub struct CoarseMeshes(Mutex<BTreeMap<i32, Option<ColliderMesh>>>);

impl ColliderMesh {
    /// If its edges are under half of `edge` on average and it never deforms: a mesh of at most half as many triangles,
    /// which passes within `tolerance` of each of its points, and has its edges as near to it. That is made once, when it is first asked for.
    pub(crate) fn coarsened(&self, edge: f32, tolerance: f32) -> Option<Self> {
        let topology = &self.topology;
        if self.is_deformable() || self.triangles().len() < FEWEST_TRIANGLES || 2.0 * topology.mean_edge > edge {
            return None;
        }
        let (power, mut made) =
            (tolerance.log2().floor(), topology.coarse.0.lock().unwrap_or_else(PoisonError::into_inner));
        let coarse = made.entry(power as i32).or_insert_with(|| self.simplified(power.exp2()));
        coarse.clone().map(|coarse| Self { is_hollow: self.is_hollow, ..coarse })
    }

    fn simplified(&self, tolerance: f32) -> Option<Self> {
        let point = |point: u32| Vec3a::from(self.points()[point as usize]);
        // By triangle: the points that have gone, and which it stands for.
        let (mut covered, mut moves, mut ends) =
            (vec![Vec::new(); self.triangles().len()], Vec::new(), Vec::<u32>::new());
        let shape = simplify_while(self.points(), self.triangles(), |Collapse { from, to, old, new }| {
            moves.clear();
            let mut latest = 0;
            for gone in std::iter::once(from).chain(old.iter().flat_map(|&triangle| &covered[triangle]).copied()) {
                let covers = |&place: &usize| {
                    let [a, b, c] = new[place].1;
                    vertex_triangle([point(gone), point(a), point(b), point(c)]).distance <= tolerance
                };
                let Some(place) = (latest..new.len()).chain(0..latest).find(covers) else { return false };
                latest = place;
                moves.push((new[place].0, gone));
            }
            // And the other way, or a flat face could grow over a hole, or into what stands on it.
            ends.clear();
            ends.extend(new.iter().flat_map(|(_, corners)| corners).filter(|&&corner| corner != to));
            ends.sort_unstable();
            ends.dedup();
            if !ends.iter().all(|&end| self.patch_near((point(to) + point(end)) * 0.5, tolerance).next().is_some()) {
                return false;
            }
            old.iter().for_each(|&triangle| covered[triangle].clear());
            moves.iter().for_each(|&(triangle, gone)| covered[triangle].push(gone));
            true
        });
        let is_useful = |coarse: &Self| {
            2 * coarse.triangles().len() <= self.triangles().len()
                && coarse.topology.holes.len() == self.topology.holes.len()
        };
        Self::new(&shape).ok().filter(is_useful)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::{Shape, Vector3};

    #[test]
    fn a_round_hole_stays_open() {
        let ring = Shape::grid([1.0; 2], [241, 41]).unwrap().map(|at| {
            let ((sin, cos), radius) = ((at.x * std::f32::consts::TAU).sin_cos(), 0.15 + 0.1 * at.z);
            Vector3::new(radius * cos, 0.0, radius * sin)
        });
        let fine = ColliderMesh::new(&ring).unwrap();
        let coarse = fine.coarsened(0.02, 2.5e-4).unwrap();
        assert!(coarse.distance(Vec3a::ZERO) > 0.1 - 3e-4, "{}", coarse.distance(Vec3a::ZERO));
    }

    #[test]
    fn it_keeps_to_the_true_surface_and_keeps_a_spike() {
        let height = |at: Vector3<f32>| 0.02 * (9.0 * at.x).sin() * (7.0 * at.z).cos();
        let spike = |at: Vector3<f32>| if at.norm() < 1e-4 { 0.003 } else { 0.0 };
        let grid = Shape::grid([0.4; 2], [101; 2]).unwrap();
        let shape = grid.map(|at| at + Vector3::y() * (height(at) + spike(at)));
        let (fine, tolerance) = (ColliderMesh::new(&shape).unwrap(), 2.5e-4);
        let coarse = fine.coarsened(0.02, tolerance).unwrap();
        assert!(10 * coarse.triangles().len() < fine.triangles().len());
        assert!(shape.vertices().iter().all(|&vertex| coarse.distance(vertex.into()) <= tolerance));
        for triangle in coarse.triangles() {
            let centre = triangle.map(|corner| coarse.points()[corner as usize]).iter().sum::<Vector3<f32>>() / 3.0;
            assert!(centre.norm() < 0.01 || (centre.y - height(centre)).abs() < 1.5 * tolerance, "{centre}");
        }
        assert_eq!(fine.coarsened(0.02, tolerance), Some(coarse), "it is made once");
        assert_eq!(fine.coarsened(0.005, tolerance), None, "cloth as fine as the mesh touches the mesh");
    }
}
