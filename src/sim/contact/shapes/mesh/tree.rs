//! A search tree over a collider's triangles, with a box for each end of a deformation.
//!
//! Points move along straight lines, so a blend of the two boxes holds them at any moment between. One box round the
//! whole motion, as other trees have, would make a fast hand meet all the cloth along its way.

use std::sync::Arc;

use fearless_simd::Simd;
use nalgebra::Vector3;

use crate::sim::contact::broad_phase::bounds::{Bounds, PackedBounds};
use crate::sim::contact::broad_phase::sieve::Sieve;

const LEAF_TRIANGLES: usize = 2;

/// Node 1 is the root, and node `n` has the children `2n` and `2n + 1`. The second half of the nodes are the leaves.
pub struct Tree {
    /// The triangles, leaf after leaf.
    order: Arc<[u32]>,
    nodes: Vec<Bounds>,
}

impl Tree {
    pub fn new(triangles: &[[u32; 3]], points: &[Vector3<f32>]) -> Self {
        let centre = |triangle: &[u32; 3]| triangle.iter().map(|&corner| points[corner as usize]).sum::<Vector3<f32>>();
        let (centres, mut order) =
            (Vec::from_iter(triangles.iter().map(centre)), Vec::from_iter(0..triangles.len() as u32));
        let leaves = triangles.len().div_ceil(LEAF_TRIANGLES).next_power_of_two();
        for level in 0..leaves.ilog2() {
            for node in 0..1 << level {
                let [first, middle, end] = [0, 1, 2].map(|half| start_of(2 * node + half, 2 << level, order.len()));
                let own = &mut order[first..end];
                let [low, high] = Bounds::around(own.iter().map(|&at| [centres[at as usize].into(); 2])).swept();
                let axis = Vector3::from(high - low).imax();
                own.select_nth_unstable_by(middle - first, |&a, &b| {
                    centres[a as usize][axis].total_cmp(&centres[b as usize][axis])
                });
            }
        }
        Self { order: order.into(), nodes: vec![Bounds::EMPTY; 2 * leaves] }.fitted(triangles, [points; 2])
    }

    /// The same tree round points that move from one of `ends` to the other.
    pub fn fitted(&self, triangles: &[[u32; 3]], ends: [&[Vector3<f32>]; 2]) -> Self {
        let (leaves, mut nodes) = (self.nodes.len() / 2, vec![Bounds::EMPTY; self.nodes.len()]);
        for (node, bounds) in nodes.iter_mut().enumerate().skip(leaves) {
            for &triangle in self.triangles_of(node) {
                for corner in triangles[triangle as usize].map(|corner| corner as usize) {
                    *bounds = bounds.with(&Bounds::of([ends[0][corner].into(), ends[1][corner].into()]));
                }
            }
        }
        for node in (1..leaves).rev() {
            nodes[node] = nodes[2 * node].with(&nodes[2 * node + 1]);
        }
        Self { order: self.order.clone(), nodes }
    }

    #[inline(always)]
    fn triangles_of(&self, leaf: usize) -> &[u32] {
        let leaves = self.nodes.len() / 2;
        let [first, end] = [0, 1].map(|next| start_of(leaf - leaves + next, leaves, self.order.len()));
        &self.order[first..end]
    }

    /// The triangles of the leaves that are wanted, as are all the nodes above them.
    #[inline(always)]
    pub fn triangles(&self, is_wanted: impl Fn(&Bounds) -> bool) -> impl Iterator<Item = u32> {
        let mut node = 1;
        let next_leaf = move || {
            while node > 0 {
                let (own, is_wanted) = (node, is_wanted(&self.nodes[node]));
                if is_wanted && 2 * own < self.nodes.len() {
                    node = 2 * own;
                    continue;
                }
                // On to the next sibling, of this node or of one above. After the root there is none.
                node = own >> own.trailing_ones();
                node += usize::from(node > 0);
                if is_wanted {
                    return Some(self.triangles_of(own));
                }
            }
            None
        };
        std::iter::from_fn(next_leaf).flatten().copied()
    }

    /// Lists in `found` the triangles of the leaves that meet `region` during `span`.
    ///
    /// It goes down two levels at a time, and tests all that are left on each. No test then waits for another.
    #[inline(always)]
    pub fn list_near<S: Simd>(&self, region: PackedBounds<S>, span: [f32; 2], [found, above]: [&mut Sieve<u32>; 2]) {
        found.clear();
        found.sift(1, |_| (1, true));
        let mut levels_left = self.nodes.len().ilog2() - 1;
        while levels_left > 0 && !found.kept().is_empty() {
            let levels = levels_left.min(2);
            std::mem::swap(found, above);
            found.clear();
            found.sift(
                above.kept().len() << levels,
                #[inline(always)]
                |index| {
                    let node = above.kept()[index >> levels] << levels | index as u32 & ((1 << levels) - 1);
                    (node, PackedBounds::new(region.simd(), &self.nodes[node as usize]).during(span).meets(region))
                },
            );
            levels_left -= levels;
        }
        std::mem::swap(found, above);
        found.clear();
        found.sift(above.kept().len() * LEAF_TRIANGLES, |index| {
            let own = self.triangles_of(above.kept()[index / LEAF_TRIANGLES] as usize).get(index % LEAF_TRIANGLES);
            (*own.unwrap_or(&0), own.is_some())
        });
    }

    /// The triangle that is nearest by `distance`. `to_box` must never exceed that of a triangle in the box.
    ///
    /// `distance` is also given the best so far, and may give `None` for a triangle that is no nearer.
    pub fn nearest(
        &self,
        to_box: &impl Fn(&Bounds) -> f32,
        distance: &impl Fn(u32, f32) -> Option<f32>,
    ) -> Option<u32> {
        let mut best = (None, f32::MAX);
        self.descend(1, to_box, distance, &mut best);
        best.0
    }

    fn descend(
        &self,
        node: usize,
        to_box: &impl Fn(&Bounds) -> f32,
        distance: &impl Fn(u32, f32) -> Option<f32>,
        best: &mut (Option<u32>, f32),
    ) {
        if 2 * node >= self.nodes.len() {
            for &triangle in self.triangles_of(node) {
                *best = distance(triangle, best.1).map_or(*best, |nearer| (Some(triangle), nearer));
            }
            return;
        }
        let [a, b] = [2 * node, 2 * node + 1].map(|child| (child, to_box(&self.nodes[child])));
        for (child, least) in if a.1 <= b.1 { [a, b] } else { [b, a] } {
            if least < best.1 {
                self.descend(child, to_box, distance, best);
            }
        }
    }
}

/// Where one of `shares` equal shares of `count` things starts. `shares` is a power of two.
#[inline(always)]
fn start_of(share: usize, shares: usize, count: usize) -> usize {
    ((share as u64 * count as u64) >> shares.ilog2()) as usize
}
