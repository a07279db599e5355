//! Numbers the unknowns so that threads can share a sweep without locks.
//!
//! The rows are cut into two halves that do not touch, and the separator between them, which goes
//! last; then each half is cut again. A row couples only to earlier rows of its own region, so the
//! halves run at once and the result is exactly that of one thread going through in order.

use std::ops::Range;

use super::{Block, Vec3a};
use crate::sim::rows::Graph;
use crate::sim::threads::{SMALLEST_SPLIT, join, split_all};

/// Gives at most sixteen regions; more would be mostly separator.
const DEEPEST_SPLIT: u32 = 4;

/// A numbering of a graph's nodes as matrix rows.
pub struct Ordering {
    /// The row of each node.
    pub row_of: Vec<u32>,
    /// All rows, in an order that crosses the graph from one side to the other.
    pub across: Vec<u32>,
    pub regions: Region,
}

/// The rows `start..own.end`: two smaller regions, if any, and then its own.
#[derive(Clone, Debug)]
pub struct Region {
    start: usize,
    own: Range<usize>,
    halves: Option<Box<[Region; 2]>>,
}

/// The part of a sweep's outputs that one region may write.
pub struct Window<'a, const N: usize> {
    /// The row of the first item of each vector.
    pub first_row: usize,
    pub vectors: [&'a mut [Vec3a]; N],
    /// The matrix slot of the first block.
    pub first_slot: usize,
    /// Empty when the sweep writes no matrix.
    pub blocks: &'a mut [Block],
}

impl Ordering {
    pub fn new(graph: &Graph) -> Self {
        let nodes = banded(graph);
        let mut order = Vec::with_capacity(nodes.len());
        let regions = dissect(graph, &nodes, 0, &mut vec![0; nodes.len()], &mut order);
        let mut row_of = vec![0; nodes.len()];
        for (row, &node) in order.iter().enumerate() {
            row_of[node as usize] = row as u32;
        }
        let across = nodes.iter().map(|&node| row_of[node as usize]).collect();
        Self { row_of, across, regions }
    }

    /// Moves per-node values to their rows.
    pub fn arrange<T: Copy>(&self, by_node: &[T]) -> Vec<T> {
        let mut by_row = by_node.to_vec();
        for (&row, &value) in self.row_of.iter().zip(by_node) {
            by_row[row as usize] = value;
        }
        by_row
    }
}

/// An order in which neighbours are near each other: the given one, or else breadth first.
fn banded(graph: &Graph) -> Vec<u32> {
    let count = graph.len();
    let widest = graph.links().map(|[high, low]| high - low).max().unwrap_or(0);
    if f64::from(widest) <= 4.0 * (count as f64).sqrt() + 4.0 {
        return (0..count as u32).collect();
    }
    // The last node that one search reaches lies at a far end, which gives the second narrow fronts.
    let first = breadth_first(graph, 0..count as u32);
    breadth_first(graph, first.into_iter().rev())
}

fn breadth_first(graph: &Graph, seeds: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut seen = vec![false; graph.len()];
    let mut order = Vec::with_capacity(graph.len());
    let mut visit = |node: u32, order: &mut Vec<u32>| {
        if !std::mem::replace(&mut seen[node as usize], true) {
            order.push(node);
        }
    };
    for seed in seeds {
        let mut next = order.len();
        visit(seed, &mut order);
        while let Some(&node) = order.get(next) {
            graph.row(node as usize).iter().for_each(|&neighbour| visit(neighbour, &mut order));
            next += 1;
        }
    }
    order
}

/// `marks` is scratch, one for each node, and all zero between calls.
fn dissect(graph: &Graph, nodes: &[u32], depth: u32, marks: &mut [u32], order: &mut Vec<u32>) -> Region {
    let start = order.len();
    let (mut own, mut halves) = (nodes.to_vec(), None);
    if nodes.len() >= SMALLEST_SPLIT && depth < DEEPEST_SPLIT {
        let (low, rest) = nodes.split_at(nodes.len() / 2);
        low.iter().for_each(|&node| marks[node as usize] = 1);
        let touches_low = |&node: &u32| graph.row(node as usize).iter().any(|&other| marks[other as usize] > 0);
        let (separator, high): (Vec<u32>, Vec<u32>) = rest.iter().copied().partition(touches_low);
        low.iter().for_each(|&node| marks[node as usize] = 0);
        if separator.len() < high.len() / 3 {
            halves = Some(Box::new([low, &high].map(|half| dissect(graph, half, depth + 1, marks, order))));
            own = separator;
        }
    }
    sort_into_waves(graph, &mut own, marks);
    order.extend(&own);
    Region { start, own: order.len() - own.len()..order.len(), halves }
}

/// Sorts `nodes` by the longest chain of earlier neighbours that leads to each.
///
/// Neighbours keep their order, so a sweep computes the same things. But now a row seldom needs
/// the result of the row just before it, and the processor works on several at once.
fn sort_into_waves(graph: &Graph, nodes: &mut [u32], waves: &mut [u32]) {
    for &node in &*nodes {
        waves[node as usize] =
            1 + graph.row(node as usize).iter().map(|&other| waves[other as usize]).max().unwrap_or(0);
    }
    nodes.sort_by_key(|&node| waves[node as usize]);
    nodes.iter().for_each(|&node| waves[node as usize] = 0);
}

/// Which way a sweep goes through the rows.
#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Forward,
    Backward,
}

impl Region {
    /// Adds rows to the last separator, which may couple to any others.
    pub fn append(&mut self, count: usize) {
        self.own.end += count;
    }

    /// Calls `work` on the own rows of every region, and adds up what it returns.
    pub fn sweep<const N: usize>(
        &self,
        direction: Direction,
        row_offsets: &[usize],
        mut window: Window<N>,
        work: &(impl Fn(Range<usize>, Window<N>) -> f64 + Sync),
    ) -> f64 {
        let Some([low, high]) = self.halves.as_deref() else {
            return work(self.own.clone(), window);
        };
        let mut sum = 0.0;
        if direction == Direction::Backward {
            sum += work(self.own.clone(), window.reborrow());
        }
        let (low_window, high_window) = window.reborrow().split(high.start, row_offsets[high.start]);
        let (low_sum, high_sum) = join(
            || low.sweep(direction, row_offsets, low_window, work),
            || high.sweep(direction, row_offsets, high_window, work),
        );
        sum += low_sum + high_sum;
        if direction == Direction::Forward {
            sum += work(self.own.clone(), window);
        }
        sum
    }
}

impl<'a, const N: usize> Window<'a, N> {
    pub fn whole(vectors: [&'a mut [Vec3a]; N], blocks: &'a mut [Block]) -> Self {
        Self { first_row: 0, vectors, first_slot: 0, blocks }
    }

    #[inline(always)]
    pub fn reborrow(&mut self) -> Window<'_, N> {
        let vectors = self.vectors.each_mut().map(|vector| &mut **vector);
        Window { first_row: self.first_row, vectors, first_slot: self.first_slot, blocks: self.blocks }
    }

    fn split(self, row: usize, slot: usize) -> (Self, Self) {
        let (low, high) = split_all(self.vectors, row - self.first_row);
        let (low_blocks, high_blocks) = self.blocks.split_at_mut((slot - self.first_slot).min(self.blocks.len()));
        (
            Self { first_row: self.first_row, vectors: low, first_slot: self.first_slot, blocks: low_blocks },
            Self { first_row: row, vectors: high, first_slot: slot, blocks: high_blocks },
        )
    }
}
