//! The springs, and the stiffness that gives a fabric's stretch and shear on any cell.
//!
//! Every cell has springs along the warp and the weft, and two on the bias. A quad that is cut on the grain has them
//! on its sides and diagonals. Any other cell has them inside each of its triangles.

use nalgebra::Vector3;

use super::Cell;
use crate::sim::fabric::Fabric;
use crate::sim::rows::Rows;

/// Bias springs also resist stretch. They may carry at most this share of the stiffness along a thread.
const MOST_ON_BIAS: f32 = 0.9;
/// A quad's four sides and two diagonals, as places among its corners.
const QUAD_SPRINGS: [[usize; 2]; 6] = [[0, 1], [1, 2], [2, 3], [3, 0], [0, 2], [1, 3]];

/// A side or a diagonal of a quad.
#[derive(Clone, Copy, Debug)]
pub struct EdgeSpring {
    /// Higher particle first.
    pub ends: [u32; 2],
    /// At rest. Between two quads that shrink differently, it is the mean of what they ask for.
    pub length: f32,
    /// A side. Otherwise it is a diagonal.
    pub is_thread: bool,
}

/// A triangle with its springs inside it.
#[derive(Clone, Copy, Debug)]
pub struct WovenTriangle {
    pub corners: [u32; 3],
    /// The rest length of each spring, which is the square root of the area, m.
    pub length: f32,
    /// The weft spring and the warp spring, as multiples of the sides from the first corner to the other two.
    pub threads: [[f32; 2]; 2],
    pub fabric: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Weave {
    pub edges: Vec<EdgeSpring>,
    /// Each cell that has edge springs, and which they are, in the order of [`QUAD_SPRINGS`].
    quads: Vec<(u32, [u32; 6])>,
    pub triangles: Vec<WovenTriangle>,
}

/// What a cell's springs must supply together, N/m.
pub struct Moduli {
    /// `C` along the weft and the warp: tension over strain when the other direction is held.
    pub threads: [f32; 2],
    /// `G`
    pub shear: f32,
}

impl Weave {
    pub fn new(cells: &[Cell], particles: usize) -> Self {
        let quads = (0..).zip(cells).filter(|(_, cell)| cell.has_edge_springs);
        let ends = |cell: &Cell, places: [usize; 2]| {
            let [a, b] = places.map(|place| cell.corners()[place]);
            [a.max(b), a.min(b)]
        };
        let asked = quads.clone().flat_map(|(_, cell)| {
            QUAD_SPRINGS.into_iter().enumerate().map(move |(spring, places @ [from, to])| {
                let [high, low] = ends(cell, places);
                (high, (low, (cell.rest[to] - cell.rest[from]).norm(), 1.0, spring < 4))
            })
        });
        let mut merged = Rows::collect(particles, asked);
        merged.merge(
            |&(low, ..)| low,
            |sum, (_, length, count, is_side)| *sum = (sum.0, sum.1 + length, sum.2 + count, sum.3 || is_side),
        );
        let edges: Vec<EdgeSpring> = (merged.pairs())
            .map(|(high, &(low, lengths, count, is_thread))| EdgeSpring {
                ends: [high, low],
                length: lengths / count,
                is_thread,
            })
            .collect();

        let find = |ends: [u32; 2]| edges.partition_point(|edge| edge.ends < ends) as u32;
        let quads = quads.map(|(index, cell)| (index, QUAD_SPRINGS.map(|places| find(ends(cell, places))))).collect();
        let woven = cells.iter().filter(|cell| !cell.has_edge_springs);
        let triangles =
            woven.flat_map(|cell| cell.triangles().map(|places| WovenTriangle::new(cell, places))).collect();
        Self { edges, quads, triangles }
    }

    /// Each edge spring's stiffness in N/m, damping in N·s/m and rest length in m, with its quads' springs side by side.
    ///
    /// On an `a × b` quad, diagonals of `k = G d²/(2ab)` give the shear modulus `G`. They also add `G a²/b²` to the
    /// modulus along `a`, and the sides supply the rest.
    pub fn edge_constants<'a>(&self, cells: &[Cell], fabric_of: impl Fn(&Cell) -> &'a Fabric) -> Vec<[f32; 3]> {
        let mut constants = vec![[0.0; 3]; self.edges.len()];
        for &(cell, springs) in &self.quads {
            let cell = &cells[cell as usize];
            let (fabric, area) = (fabric_of(cell), cell.rest_area());
            let lengths = QUAD_SPRINGS.map(|[from, to]| (cell.rest[to] - cell.rest[from]).norm());
            let slenderness = lengths.map(|length| length * length / area);
            // 0 for a side along the weft, and 1 along the warp.
            let axis = |side: usize| usize::from(cell.is_along_warp(side));
            let mut on_bias = [0.0f32; 2];
            (0..4).for_each(|side| on_bias[axis(side)] = on_bias[axis(side)].max(slenderness[side].powi(2)));
            let Moduli { threads, shear } = Moduli::new(fabric, on_bias);
            for (place, (spring, slender)) in springs.into_iter().zip(slenderness).enumerate() {
                let from_diagonals = shear * slender;
                let stiffness =
                    if place < 4 { threads[axis(place)] / slender - from_diagonals } else { from_diagonals } / 2.0;
                let excess = lengths[place] - self.edges[spring as usize].length;
                let [k, c, pull] = &mut constants[spring as usize];
                (*k, *c, *pull) = (*k + stiffness, *c + fabric.damping * stiffness, *pull + excess * stiffness);
            }
        }
        for ([stiffness, _, pull], edge) in constants.iter_mut().zip(&self.edges) {
            *pull = edge.length + *pull / stiffness.max(f32::MIN_POSITIVE);
        }
        constants
    }
}

impl Cell {
    /// Whether the quad's side from this corner to the next is a warp thread, and not a weft thread.
    pub fn is_along_warp(&self, side: usize) -> bool {
        let [a, b, c, d] = self.rest;
        let [even, odd] = [(b - a) + (c - d), (d - a) + (c - b)].map(|sides| sides.y.abs() / sides.norm());
        (even > odd) == side.is_multiple_of(2)
    }
}

impl WovenTriangle {
    fn new(cell: &Cell, places: [usize; 3]) -> Self {
        let [origin, first, second] = places.map(|place| cell.rest[place].cast::<f64>());
        let (first, second) = (first - origin, second - origin);
        let doubled_area = first.cross(&second).norm();
        let (normal, length) = (first.cross(&second) / doubled_area, (doubled_area / 2.0).sqrt());
        let weft = Vector3::y().cross(&normal).normalize();
        let in_sides = |thread: Vector3<f64>| {
            [thread.cross(&second), first.cross(&thread)].map(|area| (length * area.dot(&normal) / doubled_area) as f32)
        };
        let corners = places.map(|place| cell.corners()[place]);
        Self { corners, length: length as f32, threads: [weft, normal.cross(&weft)].map(in_sides), fabric: cell.fabric }
    }

    /// Of the weft, the warp and the two bias springs, N/m. Bias springs of `2G` add `G` along each thread.
    pub fn stiffnesses(fabric: &Fabric) -> [f32; 4] {
        let Moduli { threads: [weft, warp], shear } = Moduli::new(fabric, [1.0; 2]);
        [weft - shear, warp - shear, 2.0 * shear, 2.0 * shear]
    }
}

impl Moduli {
    /// For a cell whose bias springs add `on_bias` times `G` to the modulus along the weft and along the warp.
    ///
    /// They also couple the two directions by `G`. For a free strip to show the fabric's `Y₁` or `Y₂`, the moduli must
    /// be `s Y₁` and `s Y₂` with `s² − s = G²/(Y₁Y₂)`. Where the bias would carry too much, `G` gives way.
    fn new(fabric: &Fabric, on_bias: [f32; 2]) -> Self {
        let [weft, warp] = [fabric.stretch * fabric.weft, fabric.stretch];
        let mean = fabric.stretch * fabric.weft.sqrt();
        // At the limit, `G = ratio · s · mean`.
        let ratio = MOST_ON_BIAS * (weft / on_bias[0]).min(warp / on_bias[1]) / mean;
        let shear = fabric.shear.min(mean * ratio / (1.0 - ratio * ratio));
        let scale = (1.0 + (2.0 * shear / mean).hypot(1.0)) / 2.0;
        Self { threads: [scale * weft, scale * warp], shear }
    }
}
