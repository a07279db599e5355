//! Every method on the 1-D spring.

use bevy_drape::sim::*;
use proptest::prelude::*;

use crate::sheet::{METHODS, seeded};

pub const X0: f32 = 0.3;
pub const V0: f32 = 1.5;

/// `(x, v)` at the start and after each step, until it diverges.
pub fn trajectory(spring: Oscillator, method: Integrator, h: f32, steps: usize) -> Vec<(f64, f64)> {
    let (mut settings, mut surroundings) = (SolverSettings::default(), Surroundings::default());
    settings.integrator = method;
    (surroundings.gravity, surroundings.pins) = (Vector3::zeros(), vec![Target::new(0, Vector3::zeros())]);
    let ([mut x, mut v], mut solver) =
        ([X0, V0].map(|bob| [Vector3::zeros(), Vector3::x() * bob]), Solver::for_oscillator(spring).unwrap());
    let later = (0..steps).map_while(|_| {
        let report = solver.step(&mut x, &mut v, h, &settings, &surroundings).unwrap();
        (report.outcome != Outcome::Diverged).then(|| (x[1].x.into(), v[1].x.into()))
    });
    [(X0.into(), V0.into())].into_iter().chain(later).collect()
}

pub fn energy(spring: Oscillator, (x, v): (f64, f64)) -> f64 {
    0.5 * (f64::from(spring.stiffness) * x * x + f64::from(spring.mass) * v * v)
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn each_method_scales_the_energy_by_its_own_factor(mass in 0.1..10f32, stiffness in 1.0..1e4f32, h_omega in 0.05..1.5f64) {
        let spring = Oscillator::new(mass, stiffness, 0.0);
        let (h, k) = (h_omega / f64::from(stiffness / mass).sqrt(), h_omega * h_omega);
        let factors = [
            (Integrator::ExplicitEuler, 1.0 + k),
            (Integrator::BaraffWitkin, 1.0 / (1.0 + k)),
            (Integrator::ImplicitEuler, 1.0 / (1.0 + k)),
            (Integrator::Rk4, 1.0 - k.powi(3) / 72.0 + k.powi(4) / 576.0),
        ];
        for (method, factor) in factors {
            for pair in trajectory(spring, method, h as f32, 10).windows(2) {
                let measured = energy(spring, pair[1]) / energy(spring, pair[0]);
                prop_assert!((measured / factor - 1.0).abs() < 1e-5, "{method}: {measured}, not {factor}");
            }
        }
        // The symplectic methods each keep a slightly different energy exactly.
        let stiffness = f64::from(stiffness);
        let kept = |method, (x, v): (f64, f64)| {
            energy(spring, (x, v)) - stiffness * if method == Integrator::Verlet { k * x * x / 8.0 } else { h * x * v / 2.0 }
        };
        for method in [Integrator::EulerCromer, Integrator::Verlet] {
            let states = trajectory(spring, method, h as f32, 200);
            prop_assert!((kept(method, states[200]) / kept(method, states[0]) - 1.0).abs() < 1e-4, "{method}");
        }
    }

    #[test]
    fn the_exact_solution_solves_its_equation_under_any_damping(
        ratio in prop_oneof![Just(0.0), Just(1.0), 0.0..1f32, 1.0..50f32],
        t in 0.0..3f64,
    ) {
        // Critical damping for m = 2 and k = 50 is 20.
        let (spring, nudge) = (Oscillator::new(2.0, 50.0, 20.0 * ratio), 1e-6);
        let [start, behind, (x, v), ahead] = [0.0, t - nudge, t, t + nudge].map(|t| spring.exact(0.3, 1.5, t));
        prop_assert!((start.0 - 0.3).abs() < 1e-12 && (start.1 - 1.5).abs() < 1e-12);
        prop_assert!(((ahead.0 - behind.0) / (2.0 * nudge) - v).abs() < 1e-6);
        prop_assert!((2.0 * (ahead.1 - behind.1) / (2.0 * nudge) + 50.0 * x + f64::from(spring.damping) * v).abs() < 1e-3);
    }
}

#[test]
fn bdf2_scales_the_energy_by_its_larger_root() {
    // At hω = 1 the larger root of (3 − 2i) r² − 4 r + 1 = 0 is (2 + √(1 + 2i))/(3 − 2i).
    let real = f64::midpoint(5f64.sqrt(), 1.0).sqrt();
    let (factor, spring) = (((2.0 + real).powi(2) + real.powi(-2)) / 13.0, Oscillator::new(2.0, 50.0, 0.0));
    let states = trajectory(spring, Integrator::Bdf2, 0.2, 30);
    assert!((energy(spring, states[30]) / energy(spring, states[29]) / factor - 1.0).abs() < 1e-4);
}

#[test]
fn each_method_has_its_order() {
    for (method, order) in METHODS.into_iter().zip([1.0, 1.0, 2.0, 4.0, 1.0, 1.0, 2.0]) {
        let measured = [0.0, 3.0].map(|damping| {
            let spring = Oscillator::new(2.0, 50.0, damping);
            let error = |rate: usize| {
                let states = trajectory(spring, method, 1.0 / rate as f32, rate).into_iter().enumerate();
                states
                    .map(|(step, (x, _))| (x - spring.exact(X0.into(), V0.into(), step as f64 / rate as f64).0).abs())
                    .fold(0.0, f64::max)
            };
            // Finer steps would take RK4 down to the rounding of f32.
            let rate = if order == 4.0 { 16 } else { 200 };
            (error(rate) / error(2 * rate)).log2()
        });
        println!("order of {method}: {:.2} undamped, {:.2} damped (theory {order})", measured[0], measured[1]);
        assert!(measured.iter().all(|measured| (measured - order).abs() < 0.2), "{method}: {measured:?}");
    }
}
