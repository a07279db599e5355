//! A multigrid V-cycle, as a preconditioner for CG.
//!
//! Gauss-Seidel quickly removes error that varies from node to node, and hardly touches smooth
//! error. On a coarser level the smooth error varies from node to node again, so each level sweeps
//! once, hands the rest down, and sweeps once more. With the interpolation `P`, the coarse matrix
//! is `Pᵀ A P`.

use fearless_simd::{Level, dispatch};

use super::dense::DenseSolver;
use super::kernels::{self, Term};
use super::{BlockMatrix, Coupling, Layout, Ordering, Vec3a};
use crate::sim::rows::{Graph, Rows};
use crate::sim::threads;

/// A level this small is solved directly.
const DIRECT_SIZE: usize = 16;

#[derive(Clone)]
pub struct Multigrid {
    levels: Vec<CoarseLevel>,
    /// Absent if coarsening stalled, as on a mesh of many loose pieces; the last level then only sweeps.
    direct: Option<DenseSolver>,
    scratch: Vec<Vec3a>,
}

#[derive(Clone)]
struct CoarseLevel {
    matrix: BlockMatrix,
    /// `P`: each finer row in terms of this level's rows.
    prolong: Rows<Term>,
    /// `Pᵀ`
    restrict: Rows<Term>,
    /// `Pᵀ A P`: each block here in terms of the finer level's slots. `P` is scalar, so this is a weighted sum.
    galerkin: Rows<Term>,
    b: Vec<Vec3a>,
    x: Vec<Vec3a>,
    scratch: Vec<Vec3a>,
}

impl Multigrid {
    /// Builds the levels below `finest`, whose rows lie as `layout` says.
    pub fn new(finest: &BlockMatrix, mut layout: Layout) -> Self {
        let mut levels: Vec<CoarseLevel> = Vec::new();
        while layout.points.len() > DIRECT_SIZE {
            let (coarse, prolong) = layout.coarsen();
            if coarse.points.len() * 10 > layout.points.len() * 9 {
                break;
            }
            let (level, coarse) =
                CoarseLevel::new(levels.last().map_or(finest, |level| &level.matrix), coarse, &prolong);
            levels.push(level);
            layout = coarse;
        }
        let direct = (layout.points.len() <= DIRECT_SIZE).then(|| DenseSolver::new(layout.points.len()));
        Self { levels, direct, scratch: vec![Vec3a::ZERO; finest.size()] }
    }

    pub fn has_levels(&self) -> bool {
        !self.levels.is_empty()
    }

    /// Takes in the rows that have been appended to `finest`. Each is a copy of one of `parents`, and is interpolated alike.
    pub fn append(&mut self, finest: &BlockMatrix, parents: &[u32]) {
        let (first, CoarseLevel { matrix, prolong, restrict, galerkin, .. }) =
            (self.scratch.len(), &mut self.levels[0]);
        for &parent in parents {
            let weights = prolong.row(parent as usize).to_vec();
            prolong.push(&weights);
        }
        let terms = (first..finest.size())
            .flat_map(|fine| prolong.row(fine).iter().map(move |&(coarse, weight)| (coarse, (fine as u32, weight))));
        restrict.insert(terms.collect());
        let by_slot =
            galerkin_terms(finest, first, prolong).filter_map(|([a, b], term)| Some((matrix.slot(a, b)?, term)));
        galerkin.insert(by_slot.collect());
        self.scratch.resize(finest.size(), Vec3a::ZERO);
    }

    /// Rebuilds the coarse matrices from the blocks of `finest`.
    pub fn update(&mut self, finest: &BlockMatrix) {
        let mut finer = finest;
        for CoarseLevel { matrix, prolong, galerkin, .. } in &mut self.levels {
            matrix.level = finer.level;
            threads::fill(matrix.blocks_mut(), &|slots, blocks| {
                dispatch!(finer.level, simd => kernels::block_sums(simd, galerkin, slots, finer.blocks(), blocks));
            });
            coarsen_couplings(finer, prolong, matrix);
            matrix.invert_diagonal();
            finer = matrix;
        }
        if let Some(direct) = &mut self.direct {
            direct.factorise(finer);
        }
    }

    /// Sets `x` to an estimate of `A⁻¹ b`.
    pub fn apply(&mut self, finest: &BlockMatrix, b: &[Vec3a], x: &mut [Vec3a]) {
        cycle(finest, b, x, &mut self.scratch, &mut self.levels, self.direct.as_mut());
    }

    /// The number of rows on each level, finest first.
    pub fn sizes(&self) -> impl Iterator<Item = usize> {
        std::iter::once(self.scratch.len()).chain(self.levels.iter().map(|level| level.x.len()))
    }
}

fn cycle(
    matrix: &BlockMatrix,
    b: &[Vec3a],
    x: &mut [Vec3a],
    scratch: &mut [Vec3a],
    below: &mut [CoarseLevel],
    direct: Option<&mut DenseSolver>,
) {
    match (below.split_first_mut(), direct) {
        (None, Some(direct)) => direct.solve(b, x),
        (coarse, direct) => {
            matrix.relax_forward(b, x, scratch);
            if let Some((coarse, below)) = coarse {
                transfer::<false>(matrix.level, &coarse.restrict, scratch, &mut coarse.b);
                cycle(&coarse.matrix, &coarse.b, &mut coarse.x, &mut coarse.scratch, below, direct);
                transfer::<true>(matrix.level, &coarse.prolong, &coarse.x, x);
            }
            matrix.relax_backward(b, x, scratch);
        }
    }
}

/// Between levels; see [`kernels::vector_sums`].
fn transfer<const ADDS: bool>(level: Level, terms: &Rows<Term>, source: &[Vec3a], out: &mut [Vec3a]) {
    threads::fill_weighted(out, source.len().div_ceil(out.len()), &|rows, out| {
        dispatch!(level, simd => kernels::vector_sums::<_, ADDS>(simd, terms, rows, source, out));
    });
}

impl CoarseLevel {
    /// Also returns `layout` renumbered to this level's rows.
    fn new(finer: &BlockMatrix, layout: Layout, prolong: &Rows<Term>) -> (Self, Layout) {
        let size = layout.points.len();
        let graph = Graph::from_links(size, galerkin_terms(finer, 0, prolong).map(|(pair, _)| pair));
        let ordering = Ordering::new(&graph);
        let row_of = |node: u32| ordering.row_of[node as usize];
        let matrix = BlockMatrix::new(&graph.renamed(&ordering.row_of), ordering.regions.clone());

        let terms = prolong.pairs().map(|(fine, &(coarse, weight))| (fine, (row_of(coarse), weight)));
        let restrict = Rows::collect(size, terms.clone().map(|(fine, (coarse, weight))| (coarse, (fine, weight))));
        let prolong = Rows::collect(finer.size(), terms);
        let by_slot = galerkin_terms(finer, 0, &prolong).filter_map(|([a, b], term)| Some((matrix.slot(a, b)?, term)));
        let mut galerkin = Rows::collect(matrix.blocks().len(), by_slot);
        galerkin.merge(|&(slot, _)| slot, |sum, (_, weight)| sum.1 += weight);

        let layout = Layout {
            points: ordering.arrange(&layout.points),
            places: ordering.arrange(&layout.places),
            neighbours: layout.neighbours.renamed(&ordering.row_of),
            across: ordering.row_of.clone(),
        };
        let [b, x, scratch] = std::array::from_fn(|_| vec![Vec3a::ZERO; size]);
        (Self { matrix, prolong, restrict, galerkin, b, x, scratch }, layout)
    }
}

/// `Pᵀ A P` for the part of `A` outside its fixed pattern.
fn coarsen_couplings(finer: &BlockMatrix, prolong: &Rows<Term>, coarse: &mut BlockMatrix) {
    for (block, &[i, j]) in finer.couplings.entries.iter().enumerate() {
        for &(a, from_a) in prolong.row(i as usize) {
            for &(b, from_b) in prolong.row(j as usize) {
                coarse.add_coupling(Coupling::new([a as usize, b as usize], block, from_a * from_b));
            }
        }
    }
    coarse.couple(&finer.couplings.blocks);
}

/// Every product `Pᵢₐ Aᵢⱼ Pⱼᵦ` from row `first` on: the coarse pair `[a, b]`, and the fine slot with its weight.
fn galerkin_terms<'a>(
    finer: &'a BlockMatrix,
    first: usize,
    prolong: &'a Rows<Term>,
) -> impl Iterator<Item = ([u32; 2], Term)> + Clone + 'a {
    finer.entries().enumerate().filter(move |(_, [i, _])| *i as usize >= first).flat_map(move |(slot, [i, j])| {
        prolong.row(i as usize).iter().flat_map(move |&(a, from_a)| {
            prolong.row(j as usize).iter().filter(move |&&(b, _)| i != j || b <= a).map(move |&(b, from_b)| {
                // A stored block stands for its mirror image too, and both land on a coarse diagonal.
                let copies = if i != j && a == b { 2.0 } else { 1.0 };
                ([a, b], (slot as u32, copies * from_a * from_b))
            })
        })
    })
}
