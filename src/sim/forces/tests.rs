//! Each force against finite differences of its energy, and each Jacobian against those of its force.

use proptest::prelude::*;

use super::gas::Chamber;
use super::stitches::Stitch;
use super::zero_length::{Capped, Grab};
use super::{Lengthening, Motion, Weights};
use crate::sim::linear::Vec3a;
use crate::sim::system::{State, System};
use crate::sim::testing::{chain, dome, noise, seeded, solver_of};
use crate::sim::{Air, Fabric, Oscillator, Region, Shape, Solver, Vector3};

const NUDGE: f32 = 2e-3;
const SPRINGY: Fabric =
    Fabric { bending: 0.0, damping: 0.0, bending_damping: 0.0, weft: 0.6, shear: 100.0, ..Fabric::COTTON };

fn grid() -> Shape {
    Shape::grid([3.0, 2.4], [4, 4]).unwrap()
}

fn flat_triangles() -> Shape {
    dome(4).map(|point| Vector3::new(point.x, 0.0, point.z))
}

/// Has both edge springs and membranes.
fn partly_on_the_bias() -> Shape {
    grid().with_region(Region { grain: Some(30.0), ..Region::default() }, |_, at| at.z > 0.0)
}

fn upright_noise(seed: u64) -> Vec<Vec3a> {
    noise(16, seed).iter().map(|&v| v.times(Vec3a::new(0.0, 1.0, 0.0))).collect()
}

/// The system, in its rest shape scaled by `scale` and jittered by `jitter`.
fn posed(solver: Solver, scale: f32, jitter: f32, seed: u64) -> (System, State) {
    let rest = solver.model().rest_positions().to_vec();
    let mut state = State { x: noise(rest.len(), seed), v: noise(rest.len(), seed + 1) };
    for (&row, &point) in solver.rows.iter().zip(&rest) {
        state.x[row as usize] = Vec3a::from(point) * scale + state.x[row as usize] * jitter;
    }
    (solver.stepper.system, state)
}

fn nudged(values: &[Vec3a], direction: &[Vec3a], by: f32) -> Vec<Vec3a> {
    values.iter().zip(direction).map(|(&value, &direction)| value + direction * by).collect()
}

fn dot(a: &[Vec3a], b: &[Vec3a]) -> f32 {
    a.iter().zip(b).map(|(a, &b)| a.dot(b)).sum()
}

fn force(system: &mut System, motion: Motion) -> Vec<Vec3a> {
    system.evaluate(motion, None);
    system.force.clone()
}

fn times(system: &mut System, motion: Motion, weights: Weights, direction: &[Vec3a]) -> Vec<Vec3a> {
    system.evaluate(motion, Some(weights));
    let mut product = direction.to_vec();
    system.matrix.multiply(direction, &mut product);
    product
}

/// `product` must be minus the slope between the forces a nudge behind and a nudge ahead.
fn assert_slope(product: &[Vec3a], [behind, ahead]: [Vec<Vec3a>; 2]) {
    let miss = nudged(product, &nudged(&ahead, &behind, -1.0), 0.5 / NUDGE);
    let (size, miss) = (dot(product, product).sqrt(), dot(&miss, &miss).sqrt());
    assert!(size > 0.0 && miss < 3e-3 * size, "the Jacobian is {miss} off, of {size}");
}

fn check_gradient(system: &mut System, motion: Motion, seed: u64) {
    let (direction, mut lengths) = (noise(motion.x.len(), seed + 2), vec![0.0; system.elements.totals.lengths]);
    let [behind, ahead] = [-NUDGE, NUDGE].map(|by| {
        let motion = Motion { x: &nudged(motion.x, &direction, by), ..motion };
        system.objective(motion, &system.measure(motion, &mut lengths))
    });
    let (slope, force) = ((ahead - behind) as f32 / (2.0 * NUDGE), force(system, motion));
    let size = dot(&force, &force).sqrt();
    assert!(size > 0.0 && (slope + dot(&force, &direction)).abs() < 3e-3 * size, "slope {slope}, force {size}");

    // The line search compares the objective that assembly returns with the one that measuring gives.
    let measured = system.objective(motion, &system.measure(motion, &mut lengths));
    assert!((system.evaluate(motion, Some(Weights::STIFFNESS)) / measured - 1.0).abs() < 1e-5);
}

fn check_stiffness(system: &mut System, motion: Motion, weights: Weights, direction: &[Vec3a]) {
    let forces = [-NUDGE, NUDGE].map(|by| force(system, Motion { x: &nudged(motion.x, direction, by), ..motion }));
    assert_slope(&times(system, motion, weights, direction), forces);
}

fn check_damping(system: &mut System, motion: Motion, direction: &[Vec3a]) {
    let forces = [-0.5, 0.5].map(|by| force(system, Motion { v: &nudged(motion.v, direction, by), ..motion }));
    assert_slope(&times(system, motion, Weights { velocity: 0.5 / NUDGE, ..Weights::DAMPING }, direction), forces);
}

fn bending_alone(shape: &Shape) -> Solver {
    let mut solver = solver_of(shape, Fabric { bending: 1.0, ..SPRINGY });
    let System { elements, matrix, .. } = &mut solver.stepper.system;
    (elements.edges, elements.membranes) = Default::default();
    elements.complete(matrix);
    solver
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn taut_springs(seed in 0..1u64 << 32) {
        for solver in [solver_of(&grid(), SPRINGY), solver_of(&dome(4), SPRINGY), chain(1e4)] {
            let (mut system, state) = posed(solver, 1.4, 0.03, seed);
            check_gradient(&mut system, state.motion(), seed);
            check_stiffness(&mut system, state.motion(), Weights::STIFFNESS, &noise(state.x.len(), seed + 3));
        }
    }

    #[test]
    fn slack_springs_have_true_forces_and_a_definite_jacobian(seed in 0..1u64 << 32) {
        for shape in [grid(), flat_triangles()] {
            let (mut system, state) = posed(solver_of(&shape, SPRINGY), 0.6, 0.05, seed);
            check_gradient(&mut system, state.motion(), seed);
            let sideways = upright_noise(seed + 3);
            prop_assert!(dot(&sideways, &times(&mut system, state.motion(), Weights::STIFFNESS, &sideways)) > 0.0);
        }
    }

    #[test]
    fn dashpots(seed in 0..1u64 << 32) {
        for shape in [grid(), dome(4), partly_on_the_bias()] {
            let (mut system, state) = posed(solver_of(&shape, Fabric { damping: 0.05, ..SPRINGY }), 1.4, 0.03, seed);
            let direction = noise(16, seed + 3);
            check_damping(&mut system, state.motion(), &direction);

            // Measured from earlier lengths, a dashpot depends on the positions alone.
            let (mut lengths, time) = (vec![0.0; system.elements.totals.lengths], 0.02);
            system.measure(state.motion(), &mut lengths);
            lengths.iter_mut().for_each(|length| *length *= 0.85);
            let motion = Motion { lengthening: Lengthening::Since { lengths: &lengths, time }, ..state.motion() };
            check_gradient(&mut system, motion, seed);
            check_stiffness(&mut system, motion, Weights { velocity: time.recip(), ..Weights::STIFFNESS }, &direction);
        }
    }

    #[test]
    fn flat_bends(seed in 0..1u64 << 32) {
        for (shape, counts) in [(grid(), [16, 9, 0]), (flat_triangles(), [0, 21, 0])] {
            let (mut system, state) = posed(bending_alone(&shape), 1.0, 0.2, seed);
            let elements = &system.elements;
            prop_assert_eq!([elements.straights.len(), elements.flat_hinges.len(), elements.hinges.len()], counts);
            check_gradient(&mut system, state.motion(), seed);
            check_stiffness(&mut system, state.motion(), Weights::STIFFNESS, &noise(16, seed + 3));
        }
    }

    #[test]
    fn hinges(seed in 0..1u64 << 32) {
        let (mut system, state) = posed(bending_alone(&dome(4)), 1.0, 0.12, seed);
        check_gradient(&mut system, state.motion(), seed);

        // Their Jacobian is exact across a flat sheet that is at rest.
        let (mut system, mut state) = posed(bending_alone(&dome(4)), 1.0, 0.0, seed);
        system.elements.hinges.iter_mut().for_each(|hinge| hinge.rest = 0.0);
        state.x.iter_mut().for_each(|x| x.0[1] = 0.0);
        prop_assert_eq!(system.elements.hinges.len(), 21);
        check_stiffness(&mut system, state.motion(), Weights::STIFFNESS, &upright_noise(seed + 3));
    }

    #[test]
    fn bending_dashpots_have_true_forces_and_spare_rigid_motion(seed in 0..1u64 << 32) {
        for (shape, jitter) in [(grid(), 0.4), (flat_triangles(), 0.4), (dome(4), 0.12)] {
            let fabric = Fabric { stretch: 1e-3, shear: 0.0, bending: 1.0, bending_damping: 0.1, ..SPRINGY };
            let (mut system, state) = posed(solver_of(&shape, fabric), 1.0, jitter, seed);
            let mut lengths = vec![0.0; system.elements.totals.lengths];
            system.measure(state.motion(), &mut lengths);
            lengths.iter_mut().for_each(|length| *length *= 0.85);
            check_gradient(&mut system, Motion { lengthening: Lengthening::Since { lengths: &lengths, time: 0.1 }, ..state.motion() }, seed);

            let mut force_at = |v: Vec<Vec3a>| force(&mut system, Motion { v: &v, ..state.motion() });
            let spin = state.x.iter().map(|&x| Vec3a::new(1.0, 2.0, -3.0).cross(x) + Vec3a::new(3.0, 0.0, 1.0)).collect();
            let (still, spinning, shaking) = (force_at(vec![Vec3a::ZERO; 16]), force_at(spin), force_at(state.v.clone()));
            let [idle, loss] = [spinning, shaking].map(|moving| nudged(&moving, &still, -1.0));
            prop_assert!(dot(&idle, &idle) < 1e-8 * dot(&loss, &loss) && dot(&loss, &state.v) < 0.0);
        }
    }

    #[test]
    fn links_and_grabs(seed in 0..1u64 << 32) {
        let direction = noise(2, seed + 3);
        let (mut system, mut state) = posed(Solver::for_oscillator(Oscillator::new(2.0, 50.0, 3.0)).unwrap(), 1.0, 0.5, seed);
        check_damping(&mut system, state.motion(), &direction);
        state.v.fill(Vec3a::ZERO);
        let grab = Grab { node: 1, target: Vec3a::new(2.0, 0.0, 0.0), spring: Capped { stiffness: 30.0, reach: 10.0 } };
        system.loads.grabs = vec![grab];
        check_gradient(&mut system, state.motion(), seed);
        check_stiffness(&mut system, state.motion(), Weights::STIFFNESS, &direction);

        system.loads.grabs = vec![Grab { spring: Capped { reach: 0.5, ..grab.spring }, ..grab }];
        check_gradient(&mut system, state.motion(), seed);
        prop_assert!((system.loads.grabs[0].force(&state.x).norm() - 15.0).abs() < 1e-4);
    }

    #[test]
    fn stitches(seed in 0..1u64 << 32) {
        let (mut system, state) = posed(bending_alone(&grid()), 1.0, 0.2, seed);
        let ends = [system.elements.faces[0][0], system.elements.faces[0][1]];
        let (slot, spring) = (system.matrix.known_slot(ends[0], ends[1]), Capped { stiffness: 30.0, reach: 10.0 });
        system.loads.stitches = vec![Stitch { ends, slot, spring }];
        check_gradient(&mut system, state.motion(), seed);
        check_stiffness(&mut system, state.motion(), Weights::STIFFNESS, &noise(16, seed + 3));

        system.loads.stitches[0].spring.reach = 0.1;
        check_gradient(&mut system, state.motion(), seed);
    }

    #[test]
    fn gas(seed in 0..1u64 << 32) {
        let corners = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(|[x, y, z]| Vec3a::new(x, y, z));
        let (x, direction) = (nudged(&corners, &noise(4, seed), 0.1), noise(4, seed + 1));
        let mut chamber = Chamber::new(vec![[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]], &x);
        prop_assert!((chamber.volume(&corners) - 1.0 / 6.0).abs() < 1e-7);
        let force = |chamber: &mut Chamber, x: &[Vec3a]| {
            let mut forces = vec![Vec3a::ZERO; 4];
            chamber.add_forces(x, &mut forces);
            forces
        };
        for (pressure, sealed) in [(50.0, None), (50.0, Some(0.3))] {
            (chamber.pressure, chamber.sealed) = (pressure, sealed);
            let [behind, ahead] = [-NUDGE, NUDGE].map(|by| chamber.energy(&nudged(&x, &direction, by)));
            let forces = force(&mut chamber, &x);
            let (size, total) = (dot(&forces, &forces).sqrt(), forces.iter().fold(Vec3a::ZERO, |sum, &it| sum + it));
            prop_assert!(((ahead - behind) as f32 / (2.0 * NUDGE) + dot(&forces, &direction)).abs() < 3e-3 * size);
            prop_assert!(total.norm() < 1e-5 * size);
        }

        // The Jacobian is exact where the pressure is that of the outside.
        (chamber.pressure, chamber.sealed) = (0.0, Some(chamber.volume(&x)));
        let forces = [-NUDGE, NUDGE, 0.0].map(|by| force(&mut chamber, &nudged(&x, &direction, by)));
        let ([behind, ahead, _], mut product) = (forces, vec![Vec3a::ZERO; 4]);
        chamber.add_product(1.0, &direction, &mut product, |_| true);
        assert_slope(&product, [behind, ahead]);
    }

    #[test]
    fn air(seed in 0..1u64 << 32) {
        let (mut system, state) = posed(bending_alone(&grid()), 1.0, 0.2, seed);
        system.blow(&Air { wind: Vector3::new(3.0, 1.0, 0.0), gusts: 0.5, ..Air::default() }, 0.7, Vec3a::ZERO, &state.x);
        system.update_drag(&state);
        check_damping(&mut system, state.motion(), &noise(16, seed + 3));
    }
}

#[test]
fn a_plate_feels_the_stated_drag_and_lift() {
    let (mut system, mut state) = posed(bending_alone(&grid()), 1.0, 0.0, 0);
    state.v.fill(Vec3a::ZERO);
    system.blow(&Air { wind: Vector3::new(4.0, 3.0, 0.0), ..Air::default() }, 0.0, Vec3a::ZERO, &state.x);
    system.update_drag(&state);
    let total = force(&mut system, state.motion()).into_iter().fold(Vec3a::ZERO, |sum, force| sum + force);
    // ½ρA times: (3 + 4) · 3 along the normal, and skin friction 0.02 · 5 times the wind.
    let expected = Vec3a::new(0.4, 21.3, 0.0) * (0.5 * 1.2 * 7.2);
    assert!((total - expected).norm() < 1e-4 * expected.norm(), "{total:?}");
}
