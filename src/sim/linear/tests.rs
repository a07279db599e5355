//! The product and CG against nalgebra-sparse's scalar matrices and its Cholesky factorisation.

use fearless_simd::Level;
use nalgebra::DVector;
use nalgebra_sparse::factorization::CscCholesky;
use nalgebra_sparse::{CooMatrix, CscMatrix};
use proptest::prelude::*;

use super::{Block, BlockMatrix, Coupling, Stop, Vec3a};
use crate::sim::forces::Weights;
use crate::sim::integrators::Stepper;
use crate::sim::testing::{chain, dome, noise, seeded, solver_of};
use crate::sim::{Fabric, Preconditioner, Shape, Solver};

/// With the matrix of an implicit step assembled, in a slightly stretched and wrinkled pose.
fn assembled(solver: Solver, h: f32, seed: u64) -> Stepper {
    let model = solver.model().clone();
    let (rest, mut stepper) = (model.rest_positions(), solver.stepper);
    let spacing = (model.area() / rest.len() as f32).sqrt();
    for ((&row, &point), jitter) in solver.rows.iter().zip(rest).zip(noise(rest.len(), seed)) {
        stepper.state.x[row as usize] = Vec3a::from(point) * 1.002 + jitter * 0.01 * spacing;
    }
    stepper.system.evaluate(stepper.state.motion(), Some(Weights::implicit(h)));
    stepper
}

fn scalar(matrix: &BlockMatrix) -> CscMatrix<f64> {
    let mut entries = CooMatrix::new(3 * matrix.size(), 3 * matrix.size());
    for ([row, column], block) in matrix.entries().zip(matrix.blocks()) {
        let (row, column, block) = (3 * row as usize, 3 * column as usize, block.to_matrix().cast::<f64>());
        entries.push_matrix(row, column, &block);
        if row != column {
            entries.push_matrix(column, row, &block.transpose());
        }
    }
    CscMatrix::from(&entries)
}

fn flat(vectors: &[Vec3a]) -> DVector<f64> {
    DVector::from_iterator(3 * vectors.len(), vectors.iter().flat_map(|vector| &vector.0[..3]).map(|&part| part.into()))
}

fn solve(stepper: &mut Stepper, b: &[Vec3a], preconditioner: Preconditioner, tolerance: f32) -> (Vec<Vec3a>, u32) {
    let (system, cg, multigrid) = (&mut stepper.system, &mut stepper.linear.cg, &mut stepper.linear.multigrid);
    system.matrix.invert_diagonal();
    multigrid.update(&system.matrix);
    let mut x = noise(b.len(), 99);
    let solved =
        cg.solve(&mut &system.matrix, b, &mut x, Stop { tolerance, max_iterations: 5000, least_scale: 0.0 }, |r, z| {
            match preconditioner {
                Preconditioner::None => z.copy_from_slice(r),
                Preconditioner::BlockJacobi => system.matrix.jacobi(r, z),
                Preconditioner::Multigrid => multigrid.apply(&system.matrix, r, z),
            }
        });
    assert!(solved.converged, "{solved:?}");
    (x, solved.iterations)
}

fn square(side: u32) -> Solver {
    solver_of(&Shape::grid([1.0; 2], [side; 2]).unwrap(), Fabric { shear: 100.0, ..Fabric::COTTON })
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn cg_matches_a_direct_solve(seed in 0..1u64 << 32, side in 2..14u32) {
        for solver in [chain(1e4), square(side), solver_of(&dome(side), Fabric::LEATHER)] {
            let mut stepper = assembled(solver, 1.0 / 30.0, seed);
            let b = noise(stepper.state.x.len(), seed + 1);
            let direct = CscCholesky::factor(&scalar(&stepper.system.matrix)).unwrap().solve(&flat(&b));
            for (_, preconditioner) in Preconditioner::NAMED {
                let (x, _) = solve(&mut stepper, &b, preconditioner, 1e-6);
                prop_assert!((flat(&x) - &direct).norm() < 1e-3 * direct.norm(), "{preconditioner:?}");
            }
        }
    }
}

/// Large enough to be cut into regions, on every instruction set that this machine has.
#[test]
fn every_instruction_set_gives_the_scalar_product_and_solves() {
    let mut levels = vec![Level::baseline(), Level::new()];
    #[cfg(target_arch = "x86_64")]
    levels
        .extend(Level::new().as_sse4_2().map(Level::Sse4_2).into_iter().chain(Level::new().as_avx2().map(Level::Avx2)));
    for solver in [square(70), solver_of(&dome(70).map(|point| point / 69.0), Fabric::COTTON)] {
        let mut stepper = assembled(solver, 1.0 / 60.0, 3);
        let (a, b) = (scalar(&stepper.system.matrix), noise(4900, 4));
        let expected = &a * flat(&b);
        for &level in &levels {
            stepper.system.matrix.level = level;
            let mut product = vec![Vec3a::ZERO; b.len()];
            let curvature = stepper.system.matrix.multiply(&b, &mut product);
            assert!((flat(&product) - &expected).norm() < 1e-6 * expected.norm(), "{level:?}");
            assert!((curvature / expected.dot(&flat(&b)) - 1.0).abs() < 1e-5, "{level:?}");
            let (x, _) = solve(&mut stepper, &product, Preconditioner::Multigrid, 1e-5);
            assert!((&a * flat(&x) - &expected).norm() < 2e-5 * expected.norm(), "{level:?}");
        }
    }
}

#[test]
fn multigrid_needs_few_iterations_at_any_size_and_on_any_mesh() {
    for side in [16, 33, 96] {
        for solver in [square(side), solver_of(&dome(side).map(|point| point / side as f32), Fabric::COTTON)] {
            let mut stepper = assembled(solver, 1.0 / 60.0, 1);
            let b = noise(stepper.state.x.len(), 2);
            let [multigrid, jacobi] = [Preconditioner::Multigrid, Preconditioner::BlockJacobi]
                .map(|kind| solve(&mut stepper, &b, kind, 1e-2).1);
            assert!(multigrid <= 20 && 3 * multigrid < jacobi, "{side}: {multigrid} against {jacobi}");
        }
    }
}

/// Stiff links between far rows, as layers that touch make.
#[test]
fn couplings_between_regions_solve_the_scalar_system() {
    let mut stepper = assembled(square(34), 1.0 / 60.0, 5);
    let (matrix, rows) = (&mut stepper.system.matrix, 34 * 34);
    let blocks = Vec::from_iter(noise(400, 6).into_iter().map(|normal| Block::outer(normal) * 0.05));
    let mut links = CooMatrix::new(3 * rows, 3 * rows);
    let before = scalar(matrix);
    for (index, &block) in blocks.iter().enumerate() {
        let ends @ [a, b] = [index, rows - 1 - index * 7 % 500];
        ends.iter().for_each(|&row| *matrix.diagonal_mut(row) += block);
        matrix.add_coupling(Coupling::new(ends, index, -1.0));
        for (row, column, sign) in [(a, a, 1.0), (b, b, 1.0), (a, b, -1.0), (b, a, -1.0)] {
            links.push_matrix(3 * row, 3 * column, &(block.to_matrix().cast::<f64>() * sign));
        }
    }
    matrix.couple(&blocks);
    let (a, b) = (before + CscMatrix::from(&links), noise(rows, 7));
    let (x, _) = solve(&mut stepper, &b, Preconditioner::Multigrid, 1e-4);
    assert!((a * flat(&x) - flat(&b)).norm() < 1e-3 * flat(&b).norm());
}

/// CG is only valid if it is.
#[test]
fn the_v_cycle_is_symmetric() {
    let Stepper { mut system, linear, .. } = assembled(square(50), 1.0 / 240.0, 1);
    let mut multigrid = linear.multigrid;
    system.matrix.invert_diagonal();
    multigrid.update(&system.matrix);
    let (a, b) = (noise(2500, 2), noise(2500, 3));
    let [of_a, of_b] = [&a, &b].map(|vector| {
        let mut result = vector.clone();
        multigrid.apply(&system.matrix, vector, &mut result);
        flat(&result)
    });
    assert!((flat(&b).dot(&of_a) - flat(&a).dot(&of_b)).abs() < 1e-4 * flat(&a).dot(&of_a));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_blocks_absolute_value_is_that_of_an_eigendecomposition(seed in 0..1u64 << 32, signs in prop::array::uniform3(-1..2i8)) {
        let terms = noise(3, seed).into_iter().zip(signs).map(|(n, sign)| Block::outer(n) * f32::from(sign));
        let block = terms.fold(Block::ZERO, |sum, term| sum + term);
        let mut eigen = block.to_matrix().cast::<f64>().symmetric_eigen();
        eigen.eigenvalues = eigen.eigenvalues.abs();
        prop_assert!((block.abs().to_matrix().cast() - eigen.recompose()).norm() < 1e-5);
    }
}
