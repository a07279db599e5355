//! A surface with fewer particles and the same outline, for a fine mesh to follow.
//!
//! The shortest edges are collapsed first, each onto one of its ends, so what is left is even and
//! lies on the original.

use nalgebra::Vector3;

use super::{Shape, Surface, area_vector, edges_of};

/// A point of the outline stays if the outline turns there by more than this cosine's angle, 30°.
const CORNER: f32 = 0.866;
/// A collapse may turn no triangle by more than this cosine's angle, 45°.
const MOST_TURN: f32 = 0.707;
/// The least [`roundness`] that a collapse may leave. The second is tried once the first allows no more.
const LEAST_ROUNDNESS: [f32; 2] = [0.5, 0.2];
/// A pass looks at this share of the edges, the shortest, unless none of them can go.
const PASS_SHARE: f32 = 0.25;

struct Simplifier<'a> {
    points: &'a [Vector3<f32>],
    /// `None` once collapsed.
    triangles: Vec<Option<[u32; 3]>>,
    /// The triangles round each point.
    fans: Vec<Vec<usize>>,
    points_left: usize,
}

/// About `most` points, or more if the outline needs them. The shape has no others.
pub fn simplify(surface: &Surface, most: usize) -> Shape {
    let mut fans = vec![Vec::new(); surface.used];
    for (index, triangle) in surface.triangles.iter().enumerate() {
        triangle.iter().for_each(|&corner| fans[corner as usize].push(index));
    }
    let triangles = surface.triangles.iter().copied().map(Some).collect();
    let mut simplifier = Simplifier { points: &surface.points, triangles, fans, points_left: surface.used };
    for roundness in LEAST_ROUNDNESS {
        while simplifier.points_left > most && simplifier.pass(most, roundness) {}
    }
    let (mut kept, mut new_index) = (Vec::new(), Vec::new());
    for (fan, &point) in simplifier.fans.iter().zip(&surface.points) {
        new_index.push(kept.len() as u32);
        kept.extend((!fan.is_empty()).then_some(point));
    }
    let triangles = simplifier.triangles.iter().flatten();
    Shape::new(kept, triangles.map(|triangle| triangle.map(|corner| new_index[corner as usize])))
}

impl Simplifier<'_> {
    /// Collapses short edges that share no end. Returns whether there was one.
    fn pass(&mut self, most: usize, least_roundness: f32) -> bool {
        let (mut edges, live) = (Vec::new(), self.triangles.iter().flatten().copied().collect::<Vec<_>>());
        edges_of(&live, self.fans.len(), |edge| {
            edges.push((self.offset(edge.ends[0], edge.ends[1]).norm(), edge.ends));
        });
        edges.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (before, mut is_changed) = (self.points_left, vec![false; self.fans.len()]);
        for (index, &(_, [a, b])) in edges.iter().enumerate() {
            let is_far_enough = index as f32 > PASS_SHARE * edges.len() as f32 && self.points_left < before;
            if self.points_left <= most || is_far_enough {
                break;
            }
            if is_changed[a as usize] || is_changed[b as usize] {
                continue;
            }
            let ways = [[a, b], [b, a]].map(|[from, to]| Some((self.judge(from, to, least_roundness)?, from, to)));
            if let Some((_, from, to)) = ways.into_iter().flatten().max_by(|a, b| a.0.total_cmp(&b.0)) {
                self.collapse(from, to);
                (is_changed[a as usize], is_changed[b as usize]) = (true, true);
            }
        }
        self.points_left < before
    }

    fn offset(&self, from: u32, to: u32) -> Vector3<f32> {
        self.points[to as usize] - self.points[from as usize]
    }

    fn fan(&self, point: u32) -> impl Iterator<Item = [u32; 3]> {
        self.fans[point as usize].iter().filter_map(|&index| self.triangles[index])
    }

    /// Each neighbour, and the number of triangles on the edge to it.
    fn spokes(&self, point: u32) -> Vec<(u32, usize)> {
        let mut corners: Vec<u32> = self.fan(point).flatten().filter(|&corner| corner != point).collect();
        corners.sort_unstable();
        corners.chunk_by(|a, b| a == b).map(|same| (same[0], same.len())).collect()
    }

    /// The roundness of the worst triangle left by moving `from` onto `to`; `None` if that must not be done.
    fn judge(&self, from: u32, to: u32, least_roundness: f32) -> Option<f32> {
        let (spokes, theirs) = (self.spokes(from), self.spokes(to));
        // A border, or a seam between three sheets, may only be slid along, and only where it runs straight.
        let seams: Vec<u32> = spokes.iter().filter(|(_, sides)| *sides != 2).map(|&(other, _)| other).collect();
        let may_move = match seams[..] {
            [] => true,
            [a, b] => (a == to || b == to) && self.offset(a, from).angle(&self.offset(from, b)).cos() > CORNER,
            _ => false,
        };
        // With any other neighbour in common, two edges would become one and pinch the surface.
        let shared = spokes.iter().filter(|(other, _)| theirs.iter().any(|(their, _)| their == other)).count();
        if !may_move || !spokes.contains(&(to, shared)) {
            return None;
        }
        let (mut worst_before, mut worst_after) = (1.0f32, None::<f32>);
        for old in self.fan(from).filter(|triangle| !triangle.contains(&to)) {
            let new = old.map(|corner| if corner == from { to } else { corner });
            let [old_normal, new_normal] = [old, new].map(|triangle| area_vector(self.points, triangle).normalize());
            if !(MOST_TURN..).contains(&old_normal.dot(&new_normal)) {
                return None;
            }
            worst_before = worst_before.min(roundness(self.points, old));
            worst_after = Some(worst_after.unwrap_or(1.0).min(roundness(self.points, new)));
        }
        worst_after.filter(|&worst| worst >= least_roundness.min(worst_before))
    }

    fn collapse(&mut self, from: u32, to: u32) {
        for index in std::mem::take(&mut self.fans[from as usize]) {
            let triangle = &mut self.triangles[index];
            *triangle = (triangle.filter(|corners| !corners.contains(&to)))
                .map(|corners| corners.map(|corner| if corner == from { to } else { corner }));
            self.fans[to as usize].push(index);
        }
        self.fans[to as usize].retain(|&index| self.triangles[index].is_some());
        self.points_left -= 1;
    }
}

/// 1 for an equilateral triangle, and 0 for a collapsed one.
fn roundness(points: &[Vector3<f32>], triangle: [u32; 3]) -> f32 {
    let [a, b, c] = triangle.map(|corner| points[corner as usize]);
    let squares = (b - a).norm_squared() + (c - b).norm_squared() + (a - c).norm_squared();
    4.0 * 3f32.sqrt() * area_vector(points, triangle).norm() / squares
}
