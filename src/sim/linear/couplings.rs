//! Blocks outside a matrix's fixed pattern, which may couple any two rows and change with each solve.

use super::Block;
use super::kernels::Term;
use crate::sim::rows::Rows;

/// A multiple of some block, to be added between two rows.
#[derive(Clone, Copy)]
pub struct Coupling {
    /// Higher row first.
    rows: [u32; 2],
    term: Term,
}

impl Coupling {
    /// `weight` times block number `block`, both above the diagonal and below it. On it, that makes twice.
    #[inline(always)]
    pub fn new([a, b]: [usize; 2], block: usize, weight: f32) -> Self {
        Self { rows: [a.max(b) as u32, a.min(b) as u32], term: (block as u32, weight) }
    }
}

/// The part below the diagonal, row by row.
#[derive(Clone, Default)]
pub struct Couplings {
    offsets: Vec<usize>,
    columns: Vec<usize>,
    blocks: Vec<Block>,
    /// Each row's columns and terms, not yet summed.
    sorted: Rows<(u32, Term)>,
    /// Where the row being summed has each column: a fixed slot, or past the last of those a place in `blocks`.
    places: Vec<u32>,
}

const NOWHERE: u32 = u32::MAX;

impl Couplings {
    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    pub fn clear(&mut self) {
        self.columns.clear();
        self.blocks.clear();
    }

    /// The columns and blocks of a row, if there are any blocks at all.
    #[inline(always)]
    pub fn row(&self, row: usize) -> (&[usize], &[Block]) {
        let slots = self.offsets[row]..self.offsets[row + 1];
        (&self.columns[slots.clone()], &self.blocks[slots])
    }

    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// Row and column of each of [`Self::blocks`].
    pub fn entries(&self) -> impl Iterator<Item = [usize; 2]> + Clone {
        let rows = 0..if self.is_empty() { 0 } else { self.offsets.len() - 1 };
        rows.flat_map(|row| self.row(row).0.iter().map(move |&column| [row, column]))
    }

    /// Sums `couplings` of `source`: into the fixed pattern where it has room, and otherwise here.
    pub fn fill(
        &mut self,
        (fixed_offsets, fixed_columns, fixed): (&[usize], &[usize], &mut [Block]),
        couplings: impl Iterator<Item = Coupling> + Clone,
        source: &[Block],
    ) {
        self.clear();
        if source.is_empty() {
            return;
        }
        let Self { offsets, columns, blocks, sorted, places } = self;
        let size = fixed_offsets.len() - 1;
        sorted.refill(size, couplings.map(|Coupling { rows: [row, column], term }| (row, (column, term))));
        places.resize(size, NOWHERE);
        offsets.clear();
        offsets.push(0);
        for row in 0..size {
            let (terms, slots) = (sorted.row(row), fixed_offsets[row]..fixed_offsets[row + 1]);
            if !terms.is_empty() {
                slots.clone().for_each(|slot| places[fixed_columns[slot]] = slot as u32);
                for &(column, (block, weight)) in terms {
                    let (column, place) = (column as usize, &mut places[column as usize]);
                    if *place == NOWHERE {
                        *place = (fixed.len() + blocks.len()) as u32;
                        columns.push(column);
                        blocks.push(Block::ZERO);
                    }
                    let sum = match (*place as usize).checked_sub(fixed.len()) {
                        Some(extra) => &mut blocks[extra],
                        None => &mut fixed[*place as usize],
                    };
                    *sum += source[block as usize] * if column == row { 2.0 * weight } else { weight };
                }
                fixed_columns[slots]
                    .iter()
                    .chain(&columns[offsets[row]..])
                    .for_each(|&column| places[column] = NOWHERE);
            }
            offsets.push(blocks.len());
        }
    }
}
