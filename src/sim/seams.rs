//! The edges of a seam, where the borders of two cells meet: their length, and the hinge between them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::forces::flat_bends::FlatBend;
use super::layout::Piece;
use super::model::{Cell, seam_hinges};
use super::union_find::UnionFind;

/// A cell's edge on the border of its piece.
#[derive(Clone, Copy)]
struct Side {
    piece: usize,
    cell: usize,
    ends: [u32; 2],
}

impl Side {
    fn cell<'a>(&self, pieces: &'a [Piece]) -> &'a Cell {
        &pieces[self.piece].model.cells[self.cell]
    }
}

/// The pairs of sides whose ends have the same `name`, each with its ends in the same order.
fn meeting_sides(pieces: &[Piece], mut name: impl FnMut(usize, u32) -> u32) -> impl Iterator<Item = [Side; 2]> {
    let mut by_names = BTreeMap::<[u32; 2], Vec<Side>>::new();
    for (piece, Piece { model, .. }) in pieces.iter().enumerate() {
        for (cell, [a, b]) in model.border_sides() {
            let [first, second] = [a, b].map(|end| name(piece, end));
            let ends = if first < second { [a, b] } else { [b, a] };
            by_names.entry([first.min(second), first.max(second)]).or_default().push(Side { piece, cell, ends });
        }
    }
    by_names.into_values().filter_map(|sides| sides.try_into().ok())
}

/// Gathers the longer of each two sides that `stitches` will join. Those are pairs of particles, counted piece after piece.
pub fn ease(pieces: &mut [Piece], stitches: &[[u32; 2]]) {
    let counts = Vec::from_iter(pieces.iter().map(|piece| piece.rows.len() as u32));
    let mut names = UnionFind::new(counts.iter().sum::<u32>() as usize);
    stitches.iter().for_each(|&[a, b]| _ = names.join(a, b));
    let mut gathers = vec![Vec::new(); pieces.len()];
    for sides in meeting_sides(pieces, |piece, particle| names.root(counts[..piece].iter().sum::<u32>() + particle)) {
        let lengths = sides.map(|side| side.cell(pieces).length_of(side.ends));
        let longer = sides[usize::from(lengths[1] > lengths[0])];
        gathers[longer.piece].push((longer.cell, longer.ends, lengths[0].min(lengths[1])));
    }
    for (piece, gathers) in pieces.iter_mut().zip(gathers).filter(|(_, gathers)| !gathers.is_empty()) {
        piece.model = Arc::new(piece.model.gathered(gathers));
    }
}

/// The hinges across the seams that are welded. They are flat at rest.
pub fn hinges(pieces: &[Piece]) -> Vec<FlatBend<4>> {
    let (row, mut hinges) = (|piece: usize, particle: u32| pieces[piece].rows[particle as usize], Vec::new());
    if pieces.iter().all(|piece| piece.sewn_pose.is_none()) {
        return hinges;
    }
    for sides @ [first, second] in meeting_sides(pieces, row) {
        let fabrics = sides.map(|it| pieces[it.piece].model.fabric(it.cell(pieces).fabric, &pieces[it.piece].fabric));
        let (rigidity, damping) = fabrics[0].bending_with(fabrics[1]);
        for ([start, end, near, far], weights) in seam_hinges(sides.map(|side| (side.cell(pieces), side.ends))) {
            let nodes =
                [row(first.piece, start), row(first.piece, end), row(first.piece, near), row(second.piece, far)];
            let weights = weights.map(|weight| weight * rigidity.sqrt());
            hinges.extend((nodes[2] != nodes[3]).then_some(FlatBend { nodes, weights, damping }));
        }
    }
    hinges
}
