//! The stable step: just under it is stable, and a stated margin over it is not.

use bevy_drape::sim::*;

use crate::irregular::rectangle;
use crate::sheet::{METHODS, Sheet, fabric, triangulated};
use crate::spring::{energy, trajectory};

fn spring_limit(spring: Oscillator, method: Integrator) -> f64 {
    let mut surroundings = Surroundings::default();
    surroundings.pins.push(Target::new(0, Vector3::zeros()));
    let state = [Vector3::zeros(); 2];
    Solver::for_oscillator(spring).unwrap().fastest_mode(&state, &state, &surroundings).unwrap().stable_step(method)
}

fn spring_grows(spring: Oscillator, method: Integrator, h: f64) -> bool {
    let states = trajectory(spring, method, h as f32, 3000);
    energy(spring, states[states.len() - 1]) > 1e3 * energy(spring, states[0])
}

#[test]
fn the_undamped_limits_are_the_textbook_ones() {
    let limits = [0.0, 2.0, 2.0, 8f64.sqrt(), f64::INFINITY, f64::INFINITY, f64::INFINITY];
    for (method, h_omega) in METHODS.into_iter().zip(limits) {
        let found = 5.0 * spring_limit(Oscillator::new(2.0, 50.0, 0.0), method);
        assert!(found == h_omega || (found - h_omega).abs() < 1e-5, "{method}: {found}");
    }
    assert!(spring_grows(Oscillator::new(2.0, 50.0, 0.0), Integrator::ExplicitEuler, 0.02));
}

#[test]
fn on_the_spring_the_limit_is_sharp() {
    for method in METHODS {
        for damping in [0.0, 4.0, 20.0, 90.0] {
            let spring = Oscillator::new(2.0, 50.0, damping);
            let limit = spring_limit(spring, method);
            if limit.is_infinite() {
                assert!(!spring_grows(spring, method, 100.0), "{method}");
            } else if limit > 0.0 {
                assert!(!spring_grows(spring, method, 0.98 * limit), "{method}, c = {damping}");
                assert!(spring_grows(spring, method, 1.03 * limit), "{method}, c = {damping}");
            }
        }
    }
}

/// Whether a free sheet, shivering slightly, gains a hundredfold energy at `share` of its stable step.
fn cloth_grows(shape: &Shape, method: Integrator, damping: f32, share: f64) -> bool {
    let mut fabric = fabric(1000.0, 100.0, 0.0);
    fabric.damping = damping;
    let mut sheet = Sheet::new(shape, fabric);
    sheet.surroundings.gravity = Vector3::zeros();
    for (index, v) in sheet.v.iter_mut().enumerate() {
        *v = Vector3::new((index * index % 13) as f32 - 6.0, 0.0, (index * index % 17) as f32 - 8.0) * 1e-2;
    }
    let limit = sheet.solver.fastest_mode(&sheet.x, &sheet.v, &sheet.surroundings).unwrap().stable_step(method);
    (sheet.settings.integrator, sheet.settings.substeps, sheet.dt) =
        (method, Substeps::Exactly(100), (100.0 * share * limit) as f32);
    let start = sheet.solver.measure(&sheet.x, &sheet.v, &sheet.surroundings).unwrap().energy();
    (0..10).map(|_| sheet.step()).any(|report| report.outcome == Outcome::Diverged || report.energy() > 100.0 * start)
}

#[test]
fn on_cloth_the_limit_is_safe_and_within_a_stated_margin() {
    for (name, shape, margin) in [
        ("grid", Shape::grid([1.0; 2], [12; 2]).unwrap(), 1.25),
        ("triangles", triangulated([1.0; 2], [11, 13]), 2.0),
        ("irregular triangles", rectangle([1.0; 2], 0.1, 1), 2.0),
    ] {
        let mut onsets = Vec::new();
        for method in METHODS.into_iter().filter(|method| !method.is_implicit()) {
            for damping in
                [0.0, 3e-4, 5e-3].into_iter().filter(|&damping| damping > 0.0 || method != Integrator::ExplicitEuler)
            {
                let onset = (0..30)
                    .map(|twentieths| 0.99 + 0.05 * f64::from(twentieths))
                    .find(|&share| cloth_grows(&shape, method, damping, share));
                assert!(
                    onset.is_some_and(|share| share > 1.0 && share < margin),
                    "{name}, {method}, damping {damping}: {onset:?}"
                );
                onsets.extend(onset);
            }
        }
        onsets.sort_by(f64::total_cmp);
        println!(
            "instability on the {name} sets in at {:.2} to {:.2} times the stated limit",
            onsets[0],
            onsets[onsets.len() - 1]
        );
    }
}

#[test]
fn auto_substeps_carry_every_method_through_the_same_swing() {
    let centres = METHODS.map(|method| {
        let mut fabric = fabric(1000.0, 100.0, 1e-5);
        fabric.damping = 2e-4;
        let mut sheet = Sheet::swing(12, fabric);
        (sheet.settings.integrator, sheet.settings.substeps) = (method, Substeps::Auto);
        sheet.dt = if method.is_implicit() { 1e-3 } else { 0.02 };
        let report = sheet.run(0.4);
        assert_eq!((report.outcome, report.substeps == 1), (Outcome::Converged, method.is_implicit()), "{method}");
        sheet.moved(|_| true)
    });
    assert!(centres[0].y < -0.4 && centres.iter().all(|centre| (centre - centres[3]).norm() < 0.015), "{centres:?}");
}

#[test]
fn auto_says_when_no_step_is_stable() {
    let mut sheet = Sheet::swing(8, fabric(1000.0, 100.0, 0.0));
    (sheet.settings.integrator, sheet.settings.substeps) = (Integrator::ExplicitEuler, Substeps::Auto);
    assert_eq!(sheet.step().outcome, Outcome::Limited);
}
