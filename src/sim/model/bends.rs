//! Where a cloth resists bending: across every edge between two cells, and in the twist of every quad.
//!
//! Each bend is a hinge of two triangles with the energy `½ B · factor · (θ − θ₀)²` (Grinspun and others, 2003).
//! Between quads the hinge's tips lie on one thread, so it feels that thread's curvature and no twist. With the
//! hinge on each quad's diagonal, a grid then has the energy of a plate: `½ B (κ₁₁² + κ₂₂² + 2 κ₁₂²)`.

use super::Cell;
use crate::sim::forces::hinges::dihedral_angle;
use crate::sim::shape::{Surface, edges_of};

/// An angle, in radians, that still counts as flat or as square, allowing for rounded coordinates.
const ROUNDING: f32 = 2e-3;

/// A bend on `N` particles, of the fabrics on its two sides.
#[derive(Clone, Copy, Debug)]
pub struct Bend<const N: usize, Law> {
    pub particles: [u32; N],
    pub fabrics: [Option<u32>; 2],
    pub law: Law,
}

/// A hinge that is not flat at rest. Its particles are the edge's two ends, then the two tips.
#[derive(Clone, Copy, Debug)]
pub struct Crease {
    /// `θ₀`
    pub angle: f32,
    pub factor: f32,
    /// Of the smaller triangle, m².
    pub area: f32,
}

/// A flat hinge has the energy `½ B |Σ wᵢ xᵢ|²` with these weights (Bergou and others, 2006). That is linear, and far
/// cheaper. The first particle's weight is minus the sum of the others'.
pub type Weights<const N: usize> = [f32; N];

#[derive(Clone, Debug, Default)]
pub struct Bends {
    pub creases: Vec<Bend<4, Crease>>,
    pub flats: Vec<Bend<4, Weights<4>>>,
    /// Flat hinges with their tips in line with one end of the edge, so that the other end has no weight.
    pub straights: Vec<Bend<3, Weights<3>>>,
}

/// One triangle of a hinge, in material space.
#[derive(Clone, Copy)]
struct Wing {
    tip: u32,
    /// Of the edge, and of the tip above it, m.
    length: f32,
    height: f32,
    /// How far along the edge the tip is, as a share.
    foot: f32,
    fabric: Option<u32>,
}

impl Wing {
    /// On the edge between `ends`, with the other neighbour of `ends[0]` in `cell` for its tip.
    fn beside(cell: &Cell, ends: [u32; 2]) -> Self {
        let (corners, count) = (cell.corners(), cell.corners().len());
        let [start, end] = ends.map(|end| corners.iter().position(|&corner| corner == end).unwrap_or(0));
        let next = (start + 1) % count;
        Self::new(cell, [start, end, if next == end { (start + count - 1) % count } else { next }])
    }

    /// From the places, among the cell's corners, of the edge's ends and of the tip.
    fn new(cell: &Cell, [start, end, tip]: [usize; 3]) -> Self {
        let (edge, arm) = (cell.rest[end] - cell.rest[start], cell.rest[tip] - cell.rest[start]);
        let (length, foot) = (edge.norm(), arm.dot(&edge) / edge.norm_squared());
        Self { tip: cell.corners()[tip], length, height: edge.cross(&arm).norm() / length, foot, fabric: cell.fabric }
    }

    fn area(&self) -> f32 {
        self.length * self.height / 2.0
    }
}

/// The starting pose, and whether the cloth is flat at rest even so.
type Pose<'a> = (&'a Surface, bool);

/// The hinges between two cells, each with its own particles for the edge that they share: the first cell's ends, the
/// wings, and the factor. Two triangles make one hinge. A quad has a tip beside each end, and each hinge takes half.
fn hinges_between(sides: [(&Cell, [u32; 2]); 2]) -> impl Iterator<Item = ([u32; 2], [Wing; 2], f32)> {
    let count = if sides.iter().all(|(cell, _)| cell.corners().len() == 3) { 1 } else { 2 };
    [sides, sides.map(|(cell, [a, b])| (cell, [b, a]))].into_iter().take(count).map(move |sides| {
        let wings @ [first, second] = sides.map(|(cell, ends)| Wing::beside(cell, ends));
        (sides[0].1, wings, first.length * second.length / (first.area() + second.area()) / count as f32)
    })
}

/// A tip turns a flat hinge by one over its height. The ends balance it, by where its foot falls.
fn flat_weights(wings @ [first, second]: [Wing; 2], factor: f32) -> Weights<4> {
    let [near, far] = wings.map(|wing| factor.sqrt() / wing.height);
    let on_end = -near * first.foot - far * second.foot;
    [-near - far - on_end, on_end, near, far]
}

/// The flat hinges across a seam's edge. The last particle of each is the second cell's, and the rest are the first's.
pub fn seam_hinges(sides: [(&Cell, [u32; 2]); 2]) -> impl Iterator<Item = ([u32; 4], Weights<4>)> {
    hinges_between(sides)
        .map(|([a, b], wings, factor)| ([a, b, wings[0].tip, wings[1].tip], flat_weights(wings, factor)))
}

impl Bends {
    pub fn new(pose @ (surface, _): Pose, cells: &[Cell], cell_of: &[u32]) -> Self {
        let mut bends = Self::default();
        edges_of(&surface.triangles, surface.points.len(), |edge| {
            let around = edge.triangles().map(|triangle| cell_of[triangle] as usize);
            for (first, second) in around.clone().zip(around.skip(1)) {
                if first == second {
                    bends.add_twist(pose, &cells[first]);
                } else {
                    let hinges = hinges_between([first, second].map(|cell| (&cells[cell], edge.ends)));
                    hinges.for_each(|(ends, wings, factor)| bends.add(pose, ends, wings, factor));
                }
            }
        });
        bends.merge_straights();
        bends
    }

    /// A twist `κ` turns the diagonal's hinge by `κ l`, and has the energy `B A κ²`.
    fn add_twist(&mut self, pose: Pose, quad: &Cell) {
        let wings @ [first, second] = [1, 3].map(|tip| Wing::new(quad, [0, 2, tip]));
        let factor = 2.0 * (first.area() + second.area()) / first.length.powi(2);
        self.add(pose, [quad.corners()[0], quad.corners()[2]], wings, factor);
    }

    fn add(
        &mut self,
        (surface, is_flat): Pose,
        [start, end]: [u32; 2],
        wings @ [first, second]: [Wing; 2],
        factor: f32,
    ) {
        let (particles, fabrics) = ([start, end, first.tip, second.tip], wings.map(|wing| wing.fabric));
        let angle = dihedral_angle(particles.map(|particle| surface.points[particle as usize].into()));
        if first.tip == second.tip {
            return; // Two quads that share two sides.
        } else if angle.abs() > ROUNDING && !is_flat {
            let law = Crease { angle, factor, area: first.area().min(second.area()) };
            return self.creases.push(Bend { particles, fabrics, law });
        }
        let law @ [_, on_end, near, far] = flat_weights(wings, factor);
        if (on_end * first.length).abs() < ROUNDING * factor.sqrt() {
            let (particles, law) = ([start, first.tip, second.tip], [-near - far, near, far]);
            self.straights.push(Bend { particles, fabrics, law });
        } else {
            self.flats.push(Bend { particles, fabrics, law });
        }
    }

    /// The edges on both sides of a thread give the same straight, each with half of its energy.
    fn merge_straights(&mut self) {
        for Bend { particles, fabrics, law } in
            self.straights.iter_mut().filter(|bend| bend.particles[1] > bend.particles[2])
        {
            particles.swap(1, 2);
            law.swap(1, 2);
            fabrics.reverse();
        }
        self.straights.sort_by_key(|bend| bend.particles);
        self.straights.dedup_by(|next, kept| {
            let is_same = (next.particles, next.fabrics) == (kept.particles, kept.fabrics);
            if is_same {
                let factor = (next.law[0] / kept.law[0]).hypot(1.0);
                kept.law = kept.law.map(|weight| weight * factor);
            }
            is_same
        });
        self.straights.shrink_to_fit();
    }

    /// The particles of each bend.
    pub fn particles(&self) -> impl Iterator<Item = &[u32]> + Clone {
        let creases = self.creases.iter().map(|bend| &bend.particles[..]);
        let flats = self.flats.iter().map(|bend| &bend.particles[..]);
        creases.chain(flats).chain(self.straights.iter().map(|bend| &bend.particles[..]))
    }

    /// The two tips of each bend, which no cell need join.
    pub fn tips(&self) -> impl Iterator<Item = [u32; 2]> + Clone {
        self.particles().filter_map(|particles| particles.last_chunk().copied())
    }
}
