//! Models and their fabrics, turned into masses and force elements in the matrix's row order.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};

use super::forces::flat_bends::FlatBend;
use super::forces::hinges::{self, Hinge};
use super::forces::membranes::{self, Membrane};
use super::forces::springs::{EdgeSpring, Spring};
use super::forces::zero_length::Link;
use super::forces::{Assembly, Element, Motion, Strain};
use super::layout::{NO_ROW, Piece};
use super::linear::{BlockMatrix, Vec3a};
use super::model::{Bend, WovenTriangle};
use super::{seams, threads};

/// Each list is sorted by its elements' last rows, so a range of rows owns a range of elements.
#[derive(Clone, Default)]
pub struct Elements {
    /// kg
    pub masses: Vec<f32>,
    pub faces: Vec<[u32; 3]>,
    pub edges: Vec<EdgeSpring>,
    pub membranes: Vec<Membrane>,
    pub straights: Vec<FlatBend<3>>,
    pub flat_hinges: Vec<FlatBend<4>>,
    pub hinges: Vec<Hinge>,
    pub links: Vec<Link>,
    /// By slot; see [`Element::constant_jacobian`].
    pub constant_jacobian: Vec<[f32; 2]>,
    pub totals: Totals,
}

/// Over all the elements.
#[derive(Clone, Default)]
pub struct Totals {
    /// kg
    pub mass: f64,
    /// Of [`Element::LENGTHS`].
    pub lengths: usize,
    pub springs: usize,
    pub threads: usize,
    /// `Σ k` over the springs, N/m.
    pub stiffness: f64,
    /// The least `c/k` of any spring, s.
    pub damping_time: f64,
}

/// Runs `$body` on each list of elements, alone or with its like in others. A new kind of element is named here, and in [`Elements`].
macro_rules! each_kind {
    ([$elements:expr $(, $others:ident)?], |$list:ident $(, $other:ident)?| $body:expr) => {
        each_kind!(@ $elements, [$($others $other)?], $list, $body, edges membranes straights flat_hinges hinges links)
    };
    ($elements:expr, |$list:ident| $body:expr) => {
        each_kind!([$elements], |$list| $body)
    };
    (@bind [] $kind:ident) => {};
    (@bind [$others:ident $other:ident] $kind:ident) => { let $other = $others.$kind; };
    (@ $elements:expr, $others:tt, $list:ident, $body:expr, $($kind:ident)*) => {{
        let Elements { $($kind,)* .. } = $elements;
        $({
            let $list = $kind;
            each_kind!(@bind $others $kind);
            $body;
        })*
    }};
}

impl Elements {
    pub fn new(pieces: &[Piece], matrix: &BlockMatrix) -> Self {
        let mut elements = Self { masses: vec![0.0; matrix.size()], faces: faces_of(pieces), ..Self::default() };
        pieces.iter().for_each(|piece| elements.add(piece, matrix));
        elements.flat_hinges.extend(seams::hinges(pieces));
        elements.complete(matrix);
        elements
    }

    /// Must follow any change of the lists.
    pub fn complete(&mut self, matrix: &BlockMatrix) {
        let mut by_slot = vec![[0.0; 2]; matrix.blocks().len()];
        each_kind!(&mut *self, |list| {
            list.sort_by_key(Element::last_row);
            list.iter().for_each(|element| add_constant(element, 1.0, matrix, &mut by_slot));
        });
        self.constant_jacobian = by_slot;
        self.add_up();
    }

    fn add_up(&mut self) {
        let mass = self.masses.iter().copied().map(f64::from).sum();
        let mut totals = Totals { mass, damping_time: f64::INFINITY, ..Totals::default() };
        each_kind!(&*self, |list| list.iter().for_each(|element| totals.add(element)));
        self.totals = totals;
    }

    /// After a rip, replaces all that is on a changed particle by its like from `patch`, which is a part of one of `pieces`.
    pub fn replace(&mut self, patch: &Piece, is_changed: &[bool], pieces: &[Piece], matrix: &BlockMatrix) {
        let mut fresh = Self { masses: vec![0.0; matrix.size()], ..Self::default() };
        fresh.add(patch, matrix);
        let (mut is_stale, mut by_slot) = (vec![false; matrix.size()], std::mem::take(&mut self.constant_jacobian));
        self.masses.resize(matrix.size(), 0.0);
        for (&row, _) in patch.rows.iter().zip(is_changed).filter(|(_, is_changed)| **is_changed) {
            (is_stale[row as usize], self.masses[row as usize]) = (true, fresh.masses[row as usize]);
        }
        by_slot.resize(matrix.blocks().len(), [0.0; 2]);
        each_kind!([&mut *self, fresh], |list, fresh| replace(list, fresh, &is_stale, matrix, &mut by_slot));
        (self.constant_jacobian, self.faces) = (by_slot, faces_of(pieces));
        self.add_up();
    }

    fn add(&mut self, piece @ Piece { model, fabric: own, shrunk, rows, .. }: &Piece, matrix: &BlockMatrix) {
        let row = |particle: u32| rows[particle as usize];
        let masses = rows.iter().zip(model.masses(own)).filter(|(row, _)| **row != NO_ROW);
        masses.for_each(|(&row, mass)| self.masses[row as usize] += mass);

        let constants = model.weave().edge_constants(&model.cells, |cell| model.fabric(cell.fabric, own));
        // Until it has shrunk, a spring is at rest somewhere between its length in the starting pose and its own.
        let (pose, slack) = (model.rest_positions(), |posed: f32, own: f32| own + (posed - own) * (1.0 - shrunk));
        self.edges.extend(model.weave().edges.iter().zip(constants).map(|(edge, [stiffness, damping, length])| {
            let ([a, b], [from, to]) = (edge.ends.map(row), edge.ends.map(|end| pose[end as usize]));
            let spring =
                Spring { rest: slack((to - from).norm(), length), stiffness, damping, is_thread: edge.is_thread };
            EdgeSpring { ends: [a.max(b), a.min(b)], slot: matrix.known_slot(a, b), spring }
        }));
        self.membranes.extend(model.weave().triangles.iter().map(|triangle| {
            let (nodes, fabric) = (triangle.corners.map(row), model.fabric(triangle.fabric, own));
            let scales = triangle.posed(pose).1.map(|posed| triangle.length / slack(posed.norm(), triangle.length));
            Membrane {
                nodes,
                slots: membranes::PAIRS.map(|(i, j)| matrix.known_slot(nodes[i], nodes[j])),
                threads: [0, 1].map(|thread| triangle.threads[thread].map(|share| share * scales[thread])),
                rest: triangle.length,
                stiffness: WovenTriangle::stiffnesses(fabric),
                damping: fabric.damping,
            }
        }));

        self.straights.extend(model.bends().straights.iter().map(|bend| piece.flat_bend(bend)));
        self.flat_hinges.extend(model.bends().flats.iter().map(|bend| piece.flat_bend(bend)));
        self.hinges.extend(model.bends().creases.iter().map(|crease| {
            let (nodes, (rigidity, damping)) = (crease.particles.map(row), piece.bending(crease.fabrics));
            Hinge {
                nodes,
                slots: hinges::PAIRS.map(|(i, j)| matrix.known_slot(nodes[i], nodes[j])),
                rest: crease.law.angle,
                stiffness: rigidity * crease.law.factor,
                damping,
                least_area_squared: (0.2 * crease.law.area).powi(2).max(f32::MIN_POSITIVE),
            }
        }));
    }

    /// Adds the elements whose last row is among `rows`; see [`Element::assemble`].
    #[inline(always)]
    pub fn assemble<S: Simd>(&self, simd: S, rows: &Range<usize>, motion: Motion, out: &mut Assembly) -> f64 {
        let (mut objective, mut first_length) = (0.0, 0);
        each_kind!(self, |list| objective += assemble(simd, list, rows, motion, &mut first_length, out));
        objective
    }

    /// See [`Element::fastest_turn`].
    pub fn fastest_turn(&self, level: Level, v: &[Vec3a]) -> f32 {
        let mut fastest = 0.0f32;
        each_kind!(self, |list| {
            let turn = |range| dispatch!(level, simd => Element::fastest_turn(simd, &list[range], v));
            fastest = fastest.max(threads::greatest(list.len(), &turn));
        });
        fastest
    }

    /// Elastic energy and stretch. Also writes each spring's length.
    pub fn measure(&self, level: Level, motion: Motion, lengths: &mut [f32]) -> Strain {
        let (mut strain, mut first_length) = (Strain::default(), 0);
        each_kind!(self, |list| strain = strain + measure(list, level, motion, &mut first_length, lengths));
        strain
    }
}

fn faces_of(pieces: &[Piece]) -> Vec<[u32; 3]> {
    let faces = pieces.iter().flat_map(|Piece { model, rows, .. }| {
        model.triangles().iter().map(|triangle| triangle.map(|particle| rows[particle as usize]))
    });
    faces.collect()
}

/// Adds `factor` times an element's [constant Jacobian](Element::constant_jacobian).
fn add_constant(element: &impl Element, factor: f32, matrix: &BlockMatrix, by_slot: &mut [[f32; 2]]) {
    element.constant_jacobian(|[a, b], [stiffness, damping]| {
        let sum = &mut by_slot[matrix.known_slot(a, b) as usize];
        *sum = [sum[0] + factor * stiffness, sum[1] + factor * damping];
    });
}

/// Swaps the elements of `list` that are on a stale row for those of `fresh` that are.
fn replace<E: Element>(
    list: &mut Vec<E>,
    fresh: Vec<E>,
    is_stale: &[bool],
    matrix: &BlockMatrix,
    by_slot: &mut [[f32; 2]],
) {
    let is_on_stale_row = |element: &E| element.nodes().iter().any(|&row| is_stale[row as usize]);
    list.extract_if(.., |element| is_on_stale_row(element)).for_each(|old| add_constant(&old, -1.0, matrix, by_slot));
    list.extend(fresh.into_iter().filter(is_on_stale_row).inspect(|new| add_constant(new, 1.0, matrix, by_slot)));
    list.sort_by_key(Element::last_row);
}

/// The lengths of `list` start at `first_length`, which is moved past them.
#[inline(always)]
fn assemble<S: Simd, E: Element>(
    simd: S,
    list: &[E],
    rows: &Range<usize>,
    motion: Motion,
    first_length: &mut usize,
    out: &mut Assembly,
) -> f64 {
    let [start, end] = [rows.start, rows.end].map(|row| list.partition_point(|it| (it.last_row() as usize) < row));
    let motion = motion.skipping(*first_length + start * E::LENGTHS);
    *first_length += list.len() * E::LENGTHS;
    E::assemble(simd, &list[start..end], motion, out)
}

/// The same, over the threads.
fn measure<E: Element>(
    list: &[E],
    level: Level,
    motion: Motion,
    first_length: &mut usize,
    lengths: &mut [f32],
) -> Strain {
    let (motion, lengths) = (motion.skipping(*first_length), &mut lengths[*first_length..]);
    *first_length += list.len() * E::LENGTHS;
    threads::fill_strided_and_sum(0..list.len(), E::LENGTHS, lengths, &|range, lengths| {
        let motion = motion.skipping(range.start * E::LENGTHS);
        dispatch!(level, simd => E::measure(simd, &list[range], motion, lengths))
    })
}

impl Totals {
    fn add<E: Element>(&mut self, element: &E) {
        self.lengths += E::LENGTHS;
        for Spring { stiffness, damping, is_thread, .. } in element.springs() {
            (self.springs, self.threads) = (self.springs + 1, self.threads + usize::from(is_thread));
            self.stiffness += f64::from(stiffness);
            if stiffness > 0.0 {
                self.damping_time = self.damping_time.min(f64::from(damping / stiffness));
            }
        }
    }
}

impl Piece {
    fn bending(&self, regions: [Option<u32>; 2]) -> (f32, f32) {
        let [first, second] = regions.map(|region| self.model.fabric(region, &self.fabric));
        first.bending_with(second)
    }

    fn flat_bend<const N: usize>(&self, bend: &Bend<N, [f32; N]>) -> FlatBend<N> {
        let (nodes, (rigidity, damping)) =
            (bend.particles.map(|it| self.rows[it as usize]), self.bending(bend.fabrics));
        FlatBend { nodes, weights: bend.law.map(|weight| weight * rigidity.sqrt()), damping }
    }
}
