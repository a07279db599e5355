//! Blocks outside a matrix's fixed pattern, which may couple any two rows and change with each solve.

use std::ops::Range;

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

#[derive(Clone, Default)]
pub struct Couplings {
    /// Those below the diagonal, and the row and column of each.
    pub blocks: Vec<Block>,
    pub entries: Vec<[u32; 2]>,
    /// Each row's columns on both sides of the diagonal, with their places in `blocks`.
    by_row: Rows<[u32; 2]>,
    /// By row: the sum of its blocks' norms.
    norms: Vec<f32>,
    /// What is to be added, and the same by row.
    pub pending: Vec<Coupling>,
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
        self.entries.clear();
        self.blocks.clear();
        self.norms.clear();
    }

    /// The columns and blocks of a row, if there are any blocks at all.
    #[inline(always)]
    pub fn row(&self, row: usize) -> impl Iterator<Item = (usize, &Block)> {
        self.by_row.row(row).iter().map(|&[column, place]| (column as usize, &self.blocks[place as usize]))
    }

    /// The sum of the norms of a row's blocks.
    #[inline(always)]
    pub fn norm(&self, row: usize) -> f32 {
        self.norms.get(row).copied().unwrap_or(0.0)
    }

    /// Sums the `pending` multiples of `source`: into the fixed pattern where it has room, and otherwise here.
    pub fn fill(&mut self, (offsets, columns, fixed): (&[usize], &[usize], &mut [Block]), source: &[Block]) {
        self.clear();
        if self.pending.is_empty() {
            return;
        }
        let (Self { entries, blocks, by_row, norms, pending, sorted, places }, size) = (self, offsets.len() - 1);
        sorted.refill(size, pending.iter().map(|&Coupling { rows: [row, column], term }| (row, (column, term))));
        pending.clear();
        places.resize(size, NOWHERE);
        for row in (0..size).filter(|&row| !sorted.row(row).is_empty()) {
            let (slots, first): (Range<usize>, _) = (offsets[row]..offsets[row + 1], entries.len());
            slots.clone().for_each(|slot| places[columns[slot]] = slot as u32);
            for &(column, (block, weight)) in sorted.row(row) {
                let place = &mut places[column as usize];
                if *place == NOWHERE {
                    *place = (fixed.len() + blocks.len()) as u32;
                    entries.push([row as u32, column]);
                    blocks.push(Block::ZERO);
                }
                let sum = match (*place as usize).checked_sub(fixed.len()) {
                    Some(extra) => &mut blocks[extra],
                    None => &mut fixed[*place as usize],
                };
                *sum += source[block as usize] * if column as usize == row { 2.0 * weight } else { weight };
            }
            columns[slots].iter().for_each(|&column| places[column] = NOWHERE);
            entries[first..].iter().for_each(|&[_, column]| places[column as usize] = NOWHERE);
        }
        by_row.refill(size, entries.iter().zip(0..).flat_map(|(&[a, b], place)| [(a, [b, place]), (b, [a, place])]));
        norms.resize(size, 0.0);
        for (entry, block) in entries.iter().zip(&*blocks) {
            let norm = block.norm();
            entry.iter().for_each(|&row| norms[row as usize] += norm);
        }
    }
}
