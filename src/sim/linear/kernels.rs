//! The inner loops, written once and compiled for each instruction set.
//!
//! Only the lower triangle is stored, so a row does two things with its blocks: it *gathers*
//! `Σ Aᵢⱼ xⱼ` from earlier rows, and *scatters* `Aᵢⱼ xᵢ` to them, which is their upper triangle.

use std::ops::Range;

use fearless_simd::{f32x4, f32x8, prelude::*};
use nalgebra_sparse::CsrMatrix;

use super::couplings::Couplings;
use super::{Block, Vec3a, Window};
use crate::sim::rows::Rows;

/// One term of a weighted sum: an index and its weight.
pub type Term = (u32, f32);

#[inline(always)]
fn load<S: Simd>(simd: S, vector: &Vec3a) -> f32x4<S> {
    f32x4::load_array_ref(simd, &vector.0)
}

#[inline(always)]
fn store<S: Simd>(vector: f32x4<S>) -> Vec3a {
    Vec3a(vector.to_array())
}

#[inline(always)]
fn yzx<S: Simd>(v: f32x4<S>) -> f32x4<S> {
    f32x4::load_array(v.simd, [v[1], v[2], v[0], v[3]])
}

#[inline(always)]
fn zxy<S: Simd>(v: f32x4<S>) -> f32x4<S> {
    f32x4::load_array(v.simd, [v[2], v[0], v[1], v[3]])
}

/// A block's `xx, yy, zz` and its `xy, yz, zx`.
#[inline(always)]
fn halves<S: Simd>(simd: S, block: &Block) -> (f32x4<S>, f32x4<S>) {
    (f32x4::from_slice(simd, &block.0[..4]), f32x4::from_slice(simd, &block.0[4..]))
}

/// `block · x + sum`
#[inline(always)]
fn multiply_add<S: Simd>(block: &Block, x: f32x4<S>, sum: f32x4<S>) -> f32x4<S> {
    let (diagonal, off) = halves(x.simd, block);
    zxy(off).mul_add(zxy(x), off.mul_add(yzx(x), diagonal.mul_add(x, sum)))
}

#[inline(always)]
fn multiply<S: Simd>(block: &Block, x: f32x4<S>) -> f32x4<S> {
    let (diagonal, off) = halves(x.simd, block);
    diagonal.mul_add(x, off.mul_add(yzx(x), zxy(off) * zxy(x)))
}

/// A row of the lower triangle.
struct Row<'a> {
    columns: &'a [usize],
    blocks: &'a [Block],
    diagonal: &'a Block,
}

impl<'a> Row<'a> {
    #[inline(always)]
    fn of((offsets, columns, blocks): (&[usize], &'a [usize], &'a [Block]), row: usize) -> Self {
        let (start, diagonal) = (offsets[row], offsets[row + 1] - 1);
        Self { columns: &columns[start..diagonal], blocks: &blocks[start..diagonal], diagonal: &blocks[diagonal] }
    }

    /// `Σ Aᵢⱼ xⱼ` over `j < i`, where `x` starts at row `first`.
    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, x: &[Vec3a], first: usize) -> f32x4<S> {
        // A whole block times `x` twice over gives both its diagonal's part, and the part that is turned one way.
        let (mut both, mut left) = (f32x8::splat(simd, 0.0), f32x4::splat(simd, 0.0));
        for (&column, own) in self.columns.iter().zip(self.blocks) {
            let (block, x) = (f32x8::load_array_ref(simd, &own.0), load(simd, &x[column - first]));
            both = block.mul_add(x.combine(x), both);
            left = halves(simd, own).1.mul_add(yzx(x), left);
        }
        let (straight, right) = both.split();
        straight + left + zxy(right)
    }

    /// `yⱼ += Aᵢⱼ x` over `j < i`, where `y` starts at row `first`.
    #[inline(always)]
    fn scatter<S: Simd>(&self, x: f32x4<S>, y: &mut [Vec3a], first: usize) {
        for (&column, block) in self.columns.iter().zip(self.blocks) {
            let y = &mut y[column - first];
            *y = store(multiply_add(block, x, load(x.simd, y)));
        }
    }
}

/// Runs `body` with `row` of a length that the compiler knows, if it is one that a regular mesh gives.
///
/// The loops over its blocks then unroll, and a gather and a scatter share their loads and checks.
macro_rules! unrolled {
    ($row:ident => $body:block) => {
        unrolled!($row => $body; 6, 10)
    };
    ($row:ident => $body:block; $($length:literal),*) => {
        match $row.columns.len() {
            $($length => {
                let columns: [usize; $length] = std::array::from_fn(|index| $row.columns[index]);
                let $row = Row { columns: &columns, blocks: &$row.blocks[..$length], ..$row };
                $body
            })*
            _ => $body,
        }
    };
}

/// `y = A x` on `rows`; returns their share of `xᵀ A x`.
#[inline(always)]
pub fn product<S: Simd>(simd: S, lower: &CsrMatrix<Block>, rows: Range<usize>, x: &[Vec3a], window: Window<1>) -> f64 {
    let (first, [y], data) = (window.first_row, window.vectors, lower.csr_data());
    let (x, mut curvature) = (&x[first..][..y.len()], 0.0);
    for i in rows {
        let (row, own) = (Row::of(data, i), load(simd, &x[i - first]));
        unrolled!(row => {
            let earlier = row.gather(simd, x, first);
            let sum = multiply_add(row.diagonal, own, earlier);
            y[i - first] = store(sum);
            row.scatter(own, y, first);
            curvature += f64::from((own * (sum + earlier)).reduce_sum());
        });
    }
    curvature
}

/// A forward Gauss-Seidel sweep from `x = 0`. The window holds `x` and the residual `b − A x`.
#[inline(always)]
pub fn relax_forward<S: Simd>(
    simd: S,
    (lower, inverses): (&CsrMatrix<Block>, &[Block]),
    rows: Range<usize>,
    b: &[Vec3a],
    window: Window<2>,
) {
    let (first, [x, residual], data) = (window.first_row, window.vectors, lower.csr_data());
    let residual = &mut residual[..x.len()];
    for i in rows {
        let row = Row::of(data, i);
        unrolled!(row => {
            let own = multiply(&inverses[i], load(simd, &b[i]) - row.gather(simd, x, first));
            x[i - first] = store(own);
            residual[i - first] = Vec3a::ZERO;
            row.scatter(-own, residual, first);
        });
    }
}

/// A backward Gauss-Seidel sweep. The window holds `x` and a copy of `b`, which is used up.
#[inline(always)]
pub fn relax_backward<S: Simd>(
    simd: S,
    (lower, inverses): (&CsrMatrix<Block>, &[Block]),
    rows: Range<usize>,
    window: Window<2>,
) {
    let (first, [x, b], data) = (window.first_row, window.vectors, lower.csr_data());
    let b = &mut b[..x.len()];
    for i in rows.rev() {
        let row = Row::of(data, i);
        unrolled!(row => {
            let own = multiply(&inverses[i], load(simd, &b[i - first]) - row.gather(simd, x, first));
            x[i - first] = store(own);
            row.scatter(-own, b, first);
        });
    }
}

/// `Σ Aᵢⱼ xⱼ` over the couplings of `row`.
#[inline(always)]
pub fn coupled_sum<S: Simd>(simd: S, couplings: &Couplings, row: usize, x: &[Vec3a]) -> Vec3a {
    let mut sum = f32x4::splat(simd, 0.0);
    for (column, block) in couplings.row(row) {
        sum += multiply(block, load(simd, &x[column]));
    }
    store(sum)
}

/// Sets each output to the weighted sum of `source` that its row of `terms` names, plus its own value if it `ADDS`.
#[inline(always)]
pub fn vector_sums<S: Simd, const ADDS: bool>(
    simd: S,
    terms: &Rows<Term>,
    rows: Range<usize>,
    source: &[Vec3a],
    out: &mut [Vec3a],
) {
    for (row, out) in rows.zip(out) {
        let mut sum = load(simd, if ADDS { out } else { &Vec3a::ZERO });
        for &(index, weight) in terms.row(row) {
            sum = load(simd, &source[index as usize]).mul_add(weight, sum);
        }
        *out = store(sum);
    }
}

/// Sets each output to the weighted sum of `source` that its row of `terms` names.
#[inline(always)]
pub fn block_sums<S: Simd>(simd: S, terms: &Rows<Term>, rows: Range<usize>, source: &[Block], out: &mut [Block]) {
    for (row, out) in rows.zip(out) {
        let term =
            |&(index, weight): &Term, sum| f32x8::load_array_ref(simd, &source[index as usize].0).mul_add(weight, sum);
        // Two sums, so that each term need not wait for the one before.
        let (pairs, last) = terms.row(row).as_chunks();
        let [mut even, mut odd] = [f32x8::splat(simd, 0.0); 2];
        for [first, second] in pairs {
            (even, odd) = (term(first, even), term(second, odd));
        }
        *out = Block((last.iter().fold(even, |sum, last| term(last, sum)) + odd).to_array());
    }
}
