//! A surface with fewer particles and the same outline: for a fine mesh to follow, or to stand in for a collider.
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
/// For an even result, a pass looks at this share of the edges, the shortest, unless none of them can go.
const PASS_SHARE: f32 = 0.25;

struct Simplifier<'a> {
    points: &'a [Vector3<f32>],
    /// `None` once collapsed.
    triangles: Vec<Option<[u32; 3]>>,
    /// The triangles round each point.
    fans: Vec<Vec<usize>>,
    points_left: usize,
    /// Working memory.
    spokes: [Vec<u32>; 2],
}

/// A point that is about to go.
pub struct Collapse<'a> {
    pub from: u32,
    /// The point that it is moved onto.
    pub to: u32,
    /// The numbers of the triangles round it.
    pub old: &'a [usize],
    /// Those of them that stay, with their new corners.
    pub new: &'a [(usize, [u32; 3])],
}

/// About `most` points, or more if the outline needs them. The shape has no others.
pub fn simplify(surface: &Surface, most: usize) -> Shape {
    let mut simplifier = Simplifier::new(&surface.points[..surface.used], &surface.triangles);
    for roundness in LEAST_ROUNDNESS {
        while simplifier.points_left > most && simplifier.pass(most, roundness, PASS_SHARE, &mut |_| true) {}
    }
    simplifier.shape()
}

/// Makes each collapse that keeps the surface sound, and that `accepts` takes.
pub fn simplify_while(
    points: &[Vector3<f32>],
    triangles: &[[u32; 3]],
    mut accepts: impl FnMut(Collapse) -> bool,
) -> Shape {
    let (mut simplifier, mut before) = (Simplifier::new(points, triangles), usize::MAX);
    // A pass that takes under a twentieth is the last.
    while simplifier.points_left < before - before / 20 {
        before = simplifier.points_left;
        simplifier.pass(0, LEAST_ROUNDNESS[1], 1.0, &mut accepts);
    }
    simplifier.shape()
}

impl<'a> Simplifier<'a> {
    fn new(points: &'a [Vector3<f32>], triangles: &[[u32; 3]]) -> Self {
        let mut fans = vec![Vec::new(); points.len()];
        for (index, triangle) in triangles.iter().enumerate() {
            triangle.iter().for_each(|&corner| fans[corner as usize].push(index));
        }
        let triangles = triangles.iter().copied().map(Some).collect();
        Self { points, triangles, fans, points_left: points.len(), spokes: Default::default() }
    }

    fn shape(&self) -> Shape {
        let (mut kept, mut new_index) = (Vec::new(), Vec::new());
        for (fan, &point) in self.fans.iter().zip(self.points) {
            new_index.push(kept.len() as u32);
            kept.extend((!fan.is_empty()).then_some(point));
        }
        Shape::new(
            kept,
            self.triangles.iter().flatten().map(|triangle| triangle.map(|corner| new_index[corner as usize])),
        )
    }

    /// Collapses edges that share no end, among the shortest `share`. Returns whether there was one.
    fn pass(
        &mut self,
        most: usize,
        least_roundness: f32,
        share: f32,
        accepts: &mut dyn FnMut(Collapse) -> bool,
    ) -> bool {
        let (mut old, mut new) = (Vec::new(), Vec::new());
        let (mut edges, live) = (Vec::new(), self.triangles.iter().flatten().copied().collect::<Vec<_>>());
        edges_of(&live, self.fans.len(), |edge| {
            edges.push((self.offset(edge.ends[0], edge.ends[1]).norm(), edge.ends));
        });
        edges.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (before, mut is_changed) = (self.points_left, vec![false; self.fans.len()]);
        for (index, &(_, [a, b])) in edges.iter().enumerate() {
            let is_far_enough = index as f32 > share * edges.len() as f32 && self.points_left < before;
            if self.points_left <= most || is_far_enough {
                break;
            }
            if is_changed[a as usize] || is_changed[b as usize] {
                continue;
            }
            self.find_spokes([a, b]);
            let [of_a, of_b] = &self.spokes;
            let ways = [([a, b], [of_a, of_b]), ([b, a], [of_b, of_a])]
                .map(|(ends, spokes)| Some((self.judge(ends, spokes, least_roundness)?, ends)));
            let Some((_, [from, to])) = ways.into_iter().flatten().max_by(|a, b| a.0.total_cmp(&b.0)) else { continue };
            self.fans[from as usize].clone_into(&mut old);
            old.retain(|&index| self.triangles[index].is_some());
            new.clear();
            new.extend(old.iter().filter_map(|&index| Some((index, moved(self.triangles[index]?, [from, to])?))));
            if accepts(Collapse { from, to, old: &old, new: &new }) {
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

    /// Lists the neighbours of each of `ends` in order, once for each triangle on the edge to them.
    fn find_spokes(&mut self, ends: [u32; 2]) {
        let mut spokes = std::mem::take(&mut self.spokes);
        for (spokes, point) in spokes.iter_mut().zip(ends) {
            spokes.clear();
            self.fan(point).for_each(|corners| spokes.extend(corners.into_iter().filter(|&corner| corner != point)));
            spokes.sort_unstable();
        }
        self.spokes = spokes;
    }

    /// The roundness of the worst triangle left by moving `from` onto `to`; `None` if that must not be done.
    fn judge(&self, [from, to]: [u32; 2], [ours, theirs]: [&Vec<u32>; 2], least_roundness: f32) -> Option<f32> {
        let spokes = || ours.chunk_by(|a, b| a == b).map(|same| (same[0], same.len()));
        // A border, or a seam between three sheets, may only be slid along, and only where it runs straight.
        let mut seams = spokes().filter(|(_, sides)| *sides != 2).map(|(other, _)| other);
        let may_move = match [seams.next(), seams.next(), seams.next()] {
            [None, ..] => true,
            [Some(a), Some(b), None] => {
                (a == to || b == to) && self.offset(a, from).angle(&self.offset(from, b)).cos() > CORNER
            }
            _ => false,
        };
        // With any other neighbour in common, two edges would become one and pinch the surface.
        let shared = spokes().filter(|(other, _)| theirs.binary_search(other).is_ok()).count();
        if !may_move || !spokes().any(|spoke| spoke == (to, shared)) {
            return None;
        }
        let (mut worst_before, mut worst_after) = (1.0f32, None::<f32>);
        for (old, new) in self.fan(from).filter_map(|old| Some((old, moved(old, [from, to])?))) {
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
            self.triangles[index] = self.triangles[index].and_then(|triangle| moved(triangle, [from, to]));
            self.fans[to as usize].push(index);
        }
        self.fans[to as usize].retain(|&index| self.triangles[index].is_some());
        self.points_left -= 1;
    }
}

/// With its corner `from` moved onto `to`; `None` if that collapses it.
fn moved(triangle: [u32; 3], [from, to]: [u32; 2]) -> Option<[u32; 3]> {
    (!triangle.contains(&to)).then(|| triangle.map(|corner| if corner == from { to } else { corner }))
}

/// 1 for an equilateral triangle, and 0 for a collapsed one.
fn roundness(points: &[Vector3<f32>], triangle: [u32; 3]) -> f32 {
    let [a, b, c] = triangle.map(|corner| points[corner as usize]);
    let squares = (b - a).norm_squared() + (c - b).norm_squared() + (a - c).norm_squared();
    4.0 * 3f32.sqrt() * area_vector(points, triangle).norm() / squares
}
