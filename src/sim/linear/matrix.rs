//! The sparse symmetric matrix of blocks.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use nalgebra_sparse::{CsrMatrix, pattern::SparsityPattern};

use super::couplings::{Coupling, Couplings};
use super::ordering::{Direction, Region};
use super::{Block, Vec3a, Window, kernels};
use crate::sim::rows::Graph;
use crate::sim::threads;

/// A symmetric matrix whose pattern is built once. Each row ends with its diagonal block.
///
/// A *slot* is a block's place in the array of values.
#[derive(Clone)]
pub struct BlockMatrix {
    lower: CsrMatrix<Block>,
    inverse_diagonal: Vec<Block>,
    /// They join regions, so a sweep takes them at the values that it starts with. Their norms are added to the
    /// diagonal, which keeps it convergent (l1-Jacobi: Baker, Falgout, Kolev and Yang, 2011).
    pub(super) couplings: Couplings,
    regions: Region,
    /// The instruction set that the kernels run on.
    pub level: Level,
}

/// `blocks` are filled up with zeros.
fn with_pattern(offsets: Vec<usize>, columns: Vec<usize>, mut blocks: Vec<Block>) -> CsrMatrix<Block> {
    let size = offsets.len() - 1;
    blocks.resize(columns.len(), Block::ZERO);
    let pattern = SparsityPattern::try_from_offsets_and_indices(size, size, offsets, columns)
        .expect("the rows are sorted and hold no repeats");
    CsrMatrix::try_from_pattern_and_values(pattern, blocks).expect("one block for each entry")
}

impl BlockMatrix {
    /// A zero matrix with a block for every link of `graph`, whose nodes are rows of `regions`.
    pub fn new(graph: &Graph, regions: Region) -> Self {
        let size = graph.len();
        let (mut offsets, mut columns) = (vec![0], Vec::new());
        for row in 0..size {
            columns.extend(graph.row(row).iter().map(|&column| column as usize).filter(|&column| column < row));
            columns.push(row);
            offsets.push(columns.len());
        }
        Self {
            lower: with_pattern(offsets, columns, Vec::new()),
            inverse_diagonal: vec![Block::ZERO; size],
            couplings: Couplings::default(),
            regions,
            level: Level::new(),
        }
    }

    /// Adds `count` rows, with a block for each of `links`, all of which must have an end among them. Slots keep their numbers.
    pub fn append(&mut self, count: usize, links: &[[u32; 2]]) {
        let (first, lower) = (self.size(), std::mem::replace(&mut self.lower, CsrMatrix::zeros(0, 0)));
        let (mut offsets, mut columns, blocks) = lower.disassemble();
        let diagonal = (first..first + count).map(|row| [row; 2]);
        let mut entries =
            Vec::from_iter(links.iter().map(|&[a, b]| [a.max(b) as usize, a.min(b) as usize]).chain(diagonal));
        entries.sort_unstable();
        entries.dedup();
        for row in entries.chunk_by(|a, b| a[0] == b[0]) {
            columns.extend(row.iter().map(|[_, column]| column));
            offsets.push(columns.len());
        }
        self.lower = with_pattern(offsets, columns, blocks);
        self.inverse_diagonal.resize(first + count, Block::ZERO);
        self.regions.append(count);
        self.couplings.clear();
    }

    /// The number of block rows.
    pub fn size(&self) -> usize {
        self.lower.nrows()
    }

    /// The slot of the block that couples `a` and `b`, if the pattern has one.
    pub fn slot(&self, a: u32, b: u32) -> Option<u32> {
        let (row, column) = (a.max(b) as usize, a.min(b) as usize);
        let place = self.lower.pattern().lane(row).binary_search(&column).ok()?;
        Some((self.lower.row_offsets()[row] + place) as u32)
    }

    /// The slot of a pair that the pattern was built from.
    pub fn known_slot(&self, a: u32, b: u32) -> u32 {
        self.slot(a, b).expect("the pattern has a block for every pair that an element couples")
    }

    /// Row and column of every slot, in order.
    pub fn entries(&self) -> impl Iterator<Item = [u32; 2]> + Clone {
        let lanes = (0..self.size()).map(|row| (row, self.lower.pattern().lane(row)));
        lanes.flat_map(|(row, columns)| columns.iter().map(move |&column| [row as u32, column as u32]))
    }

    pub fn blocks(&self) -> &[Block] {
        self.lower.values()
    }

    pub fn blocks_mut(&mut self) -> &mut [Block] {
        self.lower.values_mut()
    }

    pub fn diagonal(&self, row: usize) -> &Block {
        &self.lower.values()[self.lower.row_offsets()[row + 1] - 1]
    }

    pub fn diagonal_mut(&mut self, row: usize) -> &mut Block {
        let slot = self.lower.row_offsets()[row + 1] - 1;
        &mut self.lower.values_mut()[slot]
    }

    /// Lets `work` fill in `vector`, and the matrix if `with_blocks`, a range of rows at a time.
    ///
    /// `work` also gets the row offsets. It may add to any earlier row that its own rows couple to.
    /// Returns the sum of its results.
    pub fn assemble(
        &mut self,
        vector: &mut [Vec3a],
        with_blocks: bool,
        work: &(impl Fn(Range<usize>, &[usize], Window<1>) -> f64 + Sync),
    ) -> f64 {
        if with_blocks {
            self.couplings.clear();
        }
        let (offsets, _, blocks) = self.lower.csr_data_mut();
        let window = Window::whole([vector], if with_blocks { blocks } else { &mut [] });
        self.regions.sweep(Direction::Forward, offsets, window, &|rows, window| work(rows, offsets, window))
    }

    /// Notes a coupling for the next [`Self::couple`].
    #[inline(always)]
    pub fn add_coupling(&mut self, coupling: Coupling) {
        self.couplings.pending.push(coupling);
    }

    /// Adds the couplings, which are multiples of the blocks in `source`, once after each assembly.
    pub fn couple(&mut self, source: &[Block]) {
        self.couplings.fill(self.lower.csr_data_mut(), source);
    }

    /// The row offsets, and all of `vector` and the matrix, for terms that belong to no region.
    pub fn whole_window<'a>(&'a mut self, vector: &'a mut [Vec3a]) -> (&'a [usize], Window<'a, 1>) {
        let (offsets, _, blocks) = self.lower.csr_data_mut();
        (offsets, Window::whole([vector], blocks))
    }

    /// Adds the absolute value of each coupling that `counts` to both of its diagonal blocks.
    pub fn fold_couplings_into_diagonal(&mut self, counts: impl Fn(u32, u32) -> bool) {
        let (offsets, columns, blocks) = self.lower.csr_data_mut();
        for row in 0..offsets.len() - 1 {
            let diagonal = offsets[row + 1] - 1;
            for slot in (offsets[row]..diagonal).filter(|&slot| counts(row as u32, columns[slot] as u32)) {
                let size = blocks[slot].abs();
                blocks[diagonal] += size;
                blocks[offsets[columns[slot] + 1] - 1] += size;
            }
        }
    }

    /// `y = A x`; returns `xᵀ A x`.
    pub fn multiply(&self, x: &[Vec3a], y: &mut [Vec3a]) -> f64 {
        let curvature = self.sweep(
            Direction::Forward,
            [y],
            &|rows, window| dispatch!(self.level, simd => kernels::product(simd, &self.lower, rows, x, window)),
        );
        if self.couplings.is_empty() {
            return curvature;
        }
        let coupled = threads::fill_and_sum([y], &|rows, [y]| {
            let mut curvature = 0.0;
            dispatch!(self.level, simd => for (row, y) in rows.zip(y) {
                let sum = kernels::coupled_sum(simd, &self.couplings, row, x);
                (*y, curvature) = (*y + sum, curvature + f64::from(sum.dot(x[row])));
            });
            curvature
        });
        curvature + coupled
    }

    /// Must follow any change of the blocks, before [`Self::jacobi`] or a Gauss-Seidel sweep.
    pub fn invert_diagonal(&mut self) {
        let ((offsets, _, blocks), level, couplings) = (self.lower.csr_data(), self.level, &self.couplings);
        threads::fill(&mut self.inverse_diagonal, &|rows, inverses| {
            dispatch!(level, _ => for (row, inverse) in rows.zip(inverses) {
                *inverse = (blocks[offsets[row + 1] - 1] + Block::identity(couplings.norm(row))).inverse();
            });
        });
    }

    /// `x = D⁻¹ b`, where `D` is the block diagonal as a sweep takes it.
    pub fn jacobi(&self, b: &[Vec3a], x: &mut [Vec3a]) {
        for ((x, &b), &inverse) in x.iter_mut().zip(b).zip(&self.inverse_diagonal) {
            *x = inverse * b;
        }
    }

    /// One Gauss-Seidel sweep on `A x = b` from `x = 0`, which also leaves the residual.
    pub fn relax_forward(&self, b: &[Vec3a], x: &mut [Vec3a], residual: &mut [Vec3a]) {
        let matrix = (&self.lower, &self.inverse_diagonal[..]);
        self.sweep(Direction::Forward, [x, residual], &|rows, window| {
            dispatch!(self.level, simd => kernels::relax_forward(simd, matrix, rows, b, window));
            0.0
        });
        if !self.couplings.is_empty() {
            threads::fill(residual, &|rows, residual| self.add_unswept(rows, x, residual));
        }
    }

    /// One Gauss-Seidel sweep in reverse, which keeps the pair of sweeps symmetric as CG needs.
    pub fn relax_backward(&self, b: &[Vec3a], x: &mut [Vec3a], scratch: &mut [Vec3a]) {
        threads::fill(scratch, &|rows, scratch| {
            scratch.copy_from_slice(&b[rows.clone()]);
            if !self.couplings.is_empty() {
                self.add_unswept(rows, x, scratch);
            }
        });
        let matrix = (&self.lower, &self.inverse_diagonal[..]);
        self.sweep(Direction::Backward, [x, scratch], &|rows, window| {
            dispatch!(self.level, simd => kernels::relax_backward(simd, matrix, rows, window));
            0.0
        });
    }

    /// Adds `(S − A) x` on `rows`, where `S` is the matrix as a sweep takes it.
    fn add_unswept(&self, rows: Range<usize>, x: &[Vec3a], out: &mut [Vec3a]) {
        dispatch!(self.level, simd => for (row, out) in rows.zip(out) {
            *out += x[row] * self.couplings.norm(row) - kernels::coupled_sum(simd, &self.couplings, row, x);
        });
    }

    fn sweep<const N: usize>(
        &self,
        direction: Direction,
        outputs: [&mut [Vec3a]; N],
        work: &(impl Fn(Range<usize>, Window<N>) -> f64 + Sync),
    ) -> f64 {
        self.regions.sweep(direction, self.lower.row_offsets(), Window::whole(outputs, &mut []), work)
    }
}
