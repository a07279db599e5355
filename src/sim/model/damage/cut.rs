//! Where a blade cuts.
//!
//! Each edge that the blade crosses gets a *nick*: a new particle at that very place, or an end of the edge if one is
//! near. Edges between nicks are severed. So the slit follows the blade, and not the mesh.

use nalgebra::Vector3;

use super::editor::{Edit, Editor, edge};
use crate::sim::error::{ClothError, check_range};
use crate::sim::model::Model;
use crate::sim::shape::{area_vector, bounds};

/// A cut goes through a particle that is within this share of a cell. A nearer one would leave a sliver.
const SNAP: f32 = 0.1;
/// The sweep is searched in this many parts, since a turning blade may pass an edge's line twice.
const PARTS: u32 = 4;
/// A blade that moves across an edge by less than this only lies on it, m.
const LEAST_MOVE: f64 = 1e-6;

/// A straight edge that sweeps from one place to another, and cuts what it passes through. It pushes nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Blade {
    /// Its two ends as it starts, in world space, m.
    pub from: [Vector3<f32>; 2],
    /// The same as it stops. Each end goes in a straight line.
    pub to: [Vector3<f32>; 2],
}

impl Blade {
    /// A sweep from one pair of ends to another.
    pub fn new(from: [Vector3<f32>; 2], to: [Vector3<f32>; 2]) -> Self {
        Self { from, to }
    }

    pub(crate) fn validate(&self) -> Result<(), ClothError> {
        self.from.iter().chain(&self.to).try_for_each(|end| check_range("a blade's end", end.norm(), 0.0, 1e7))
    }

    /// How far along an edge it crosses it, while the edge's ends go from `before` to `after`.
    fn crossing(&self, before: [Vector3<f32>; 2], after: [Vector3<f32>; 2]) -> Option<f32> {
        // The edge, the blade, and the way from the start of one to the start of the other.
        let sides = |[p, q]: [Vector3<f32>; 2], [a, b]: [Vector3<f32>; 2]| {
            let [p, q, a, b] = [p, q, a, b].map(Vector3::cast::<f64>);
            [q - p, b - a, a - p]
        };
        let (first, last) = (sides(before, self.from), sides(after, self.to));
        let at = |time: f64| [0, 1, 2].map(|side| first[side].lerp(&last[side], time));
        let volume = |time: f64| {
            let [edge, blade, apart] = at(time);
            edge.cross(&blade).dot(&apart)
        };
        (0..PARTS).find_map(|part| {
            let [mut early, mut late] = [part, part + 1].map(|boundary| f64::from(boundary) / f64::from(PARTS));
            let (start, end) = (volume(early), volume(late));
            let is_lying = || {
                (volume(1.0) - volume(0.0)).abs().max((end - start).abs())
                    <= LEAST_MOVE * last[0].norm() * last[1].norm()
            };
            if start * end > 0.0 || is_lying() {
                return None;
            }
            for _ in 0..30 {
                let middle = early.midpoint(late);
                *(if volume(middle) * start > 0.0 { &mut early } else { &mut late }) = middle;
            }
            let [edge, blade, apart] = at(early);
            let normal = edge.cross(&blade);
            let [on_edge, on_blade] =
                [blade, edge].map(|other| apart.cross(&other).dot(&normal) / normal.norm_squared());
            // Rounding must not let a blade slip between the edges that meet at a particle.
            [on_edge, on_blade].iter().all(|share| (-1e-4..=1.0001).contains(share)).then_some(on_edge as f32)
        })
    }
}

impl Model {
    /// While its particles go from `before` to `after`. `None` if the blade misses.
    pub(crate) fn cut(&self, blade: &Blade, before: &[Vector3<f32>], after: &[Vector3<f32>]) -> Option<Edit> {
        let crossings = self.crossings(blade, before, after);
        let mut editor = (!crossings.is_empty()).then(|| Editor::new(self))?;

        // A particle that the cut goes through stands for the crossings of all its edges.
        let mut fresh = Vec::from_iter(crossings.iter().filter_map(|&(ends, share)| snapped_end(&editor, ends, share)));
        fresh.sort_unstable();
        fresh.dedup();
        let snapped = fresh.len();
        for (ends, share) in crossings {
            if ends.iter().all(|end| fresh[..snapped].binary_search(end).is_err()) {
                fresh.push(editor.bisect(ends, share));
            }
        }
        let mut nicks = [&fresh[..], &self.damage.nicks].concat();
        nicks.sort_unstable();
        nicks.dedup();
        let is_nick = |particle: &u32| nicks.binary_search(particle).is_ok();
        for &particle in &fresh[snapped..] {
            let ring = editor.neighbours(particle);
            for &nick in ring.iter().filter(|it| is_nick(it)) {
                ring.iter().filter(|it| !is_nick(it)).for_each(|&other| editor.flip_if_better([nick, other]));
            }
        }

        let mut edges = self.damage.slits.clone();
        for &particle in &fresh {
            let ends = editor.neighbours(particle).into_iter().filter(is_nick).map(|other| edge(particle, other));
            edges.extend(ends.filter(|&ends| !cuts_a_corner(&editor, ends, is_nick)));
        }
        edges.sort_unstable();
        edges.dedup();
        let parted = editor.sever(&edges);
        nicks.retain(|nick| !parted.contains(nick));
        edges.retain(|&ends| editor.triangles_on(ends).count() > 1);
        (editor.model.damage.nicks, editor.model.damage.slits) = (nicks, edges);
        Some(editor.finish())
    }

    /// Each edge that is crossed, and how far along it.
    fn crossings(&self, blade: &Blade, before: &[Vector3<f32>], after: &[Vector3<f32>]) -> Vec<([u32; 2], f32)> {
        let (low, high) = bounds([blade.from, blade.to].as_flattened());
        let sides = self.triangles().iter().flat_map(|&[a, b, c]| [edge(a, b), edge(b, c), edge(c, a)]);
        let crossed = sides.filter_map(|ends| {
            let [first, last] = [before, after].map(|x| ends.map(|end| x[end as usize]));
            let (own_low, own_high) = bounds([first, last].as_flattened());
            Some((ends, (own_low <= high && low <= own_high).then(|| blade.crossing(first, last))??))
        });
        let mut crossings = Vec::from_iter(crossed);
        crossings.sort_by_key(|&(ends, _)| ends);
        crossings.dedup_by_key(|&mut (ends, _)| ends);
        crossings
    }
}

/// The nearer end of an edge, if a particle `share` of the way along it would leave a sliver.
fn snapped_end(editor: &Editor, ends: [u32; 2], share: f32) -> Option<u32> {
    let (nearer, area) = (share.min(1.0 - share), |it: [u32; 3]| area_vector(editor.model.rest_positions(), it).norm());
    // After many cuts in one place, triangles are too small to be divided at all.
    let is_too_small = |triangle: u32| {
        nearer * area(editor.corners(triangle)) < SNAP * SNAP * area(editor.model.damage.wholes[triangle as usize])
    };
    (nearer < SNAP || editor.triangles_on(ends).any(is_too_small)).then_some(ends[usize::from(share > 0.5)])
}

/// Whether an edge is the longest of a triangle of three nicks. With all three severed, that would drop out.
fn cuts_a_corner(editor: &Editor, ends: [u32; 2], is_nick: impl Fn(&u32) -> bool) -> bool {
    let length = |[a, b]: [u32; 2]| (editor.span([a, b]).norm_squared(), edge(a, b));
    let mut tips = editor.triangles_on(ends).flat_map(|triangle| editor.corners(triangle));
    tips.any(|tip| !ends.contains(&tip) && is_nick(&tip) && ends.iter().all(|&end| length([end, tip]) < length(ends)))
}
