//! A fan's jet, against a uniform wind and against the momentum that it carries.

use std::f32::consts::TAU;

use bevy_drape::sim::*;
use proptest::prelude::*;

use crate::sheet::{Sheet, fabric, seeded};

/// A level square in air, with no gravity.
fn afloat(side: f32, particles: u32, fans: &[Fan]) -> Sheet {
    let mut sheet = Sheet::new(&Shape::grid([side; 2], [particles; 2]).unwrap(), fabric(1000.0, 100.0, 1e-4));
    (sheet.surroundings.gravity, sheet.surroundings.air.density) = (Vector3::zeros(), 1.2);
    sheet.surroundings.fans = fans.to_vec();
    sheet
}

/// The air's force on a sheet at rest, from the momentum of a very short step, N.
fn push_on(mut sheet: Sheet, side: f32, particles: u32) -> f32 {
    (sheet.dt, sheet.settings.integrator) = (1e-6, Integrator::ExplicitEuler);
    sheet.step();
    let share = |at: f32| if at.abs() > 0.4999 * side { 0.5 } else { 1.0 } * side / (particles - 1) as f32;
    let momenta = sheet.x.iter().zip(&sheet.v).map(|(x, v)| 0.2 * share(x.x) * share(x.z) * v.y);
    momenta.sum::<f32>() / sheet.dt
}

fn from_below(distance: f32) -> Fan {
    Fan::new(Vector3::y() * -distance, Vector3::y() * 3.0, 20.0, 0.2)
}

#[test]
fn a_small_sheet_in_the_jet_feels_a_uniform_wind_of_the_stated_speed() {
    for (distance, speed) in [(0.0, 20.0), (1.0, 10.0), (3.0, 5.0), (6.0, 20.0 / 7.0 / 2.0)] {
        let mut in_wind = afloat(0.1, 5, &[]);
        in_wind.surroundings.air.wind.y = speed;
        let [jet, wind] = [afloat(0.1, 5, &[from_below(distance)]), in_wind].map(|sheet| push_on(sheet, 0.1, 5));
        let theory = 0.5 * 1.2 * 1.02 * speed * speed * 0.01;
        assert!((jet / wind - 1.0).abs() < 1e-4 && (jet / theory - 1.0).abs() < 1e-3, "{jet}, {wind}, {theory}");
    }
}

#[test]
fn a_sheet_that_takes_the_whole_jet_is_pushed_alike_at_any_distance() {
    // ½ρU² · 1.02 over the profile, whose square has the first moment 1/8 + 4/35.
    let theory = 0.5 * 1.2 * 1.02 * 400.0 * TAU * 0.04 * (1.0 / 8.0 + 4.0 / 35.0);
    for distance in [0.5, 1.5, 3.5] {
        let push = push_on(afloat(2.0, 101, &[from_below(distance)]), 2.0, 101);
        assert!((push / theory - 1.0).abs() < 0.02, "{push} N at {distance} m, for {theory}");
    }
}

#[test]
fn beside_behind_and_beyond_the_jet_not_a_bit_changes() {
    let beside = Fan::new(Vector3::new(2.0, -2.0, 0.0), Vector3::y(), 20.0, 0.2);
    let [without, with] = [&[][..], &[beside, from_below(-0.1), from_below(9.5)]].map(|fans| {
        let mut sheet = Sheet::swing(9, Fabric::COTTON);
        (sheet.surroundings.air.density, sheet.surroundings.air.wind.x, sheet.surroundings.air.gusts) = (1.2, 1.0, 0.5);
        sheet.surroundings.fans = fans.to_vec();
        sheet.run(0.5);
        sheet.x
    });
    assert_eq!(without, with);
}

#[test]
fn the_jet_is_in_the_same_place_far_from_the_origin() {
    let far = Vector3::new(100.0, 0.0, -40.0);
    let mut sheet = afloat(0.5, 5, &[Fan::new(far - Vector3::y(), Vector3::y(), 8.0, 0.5)]);
    let mut near = afloat(0.5, 5, &[Fan::new(-Vector3::y(), Vector3::y(), 8.0, 0.5)]);
    sheet.x.iter_mut().for_each(|x| *x += far);
    [&mut sheet, &mut near].into_iter().for_each(|sheet| _ = sheet.run(0.2));
    assert!(near.x[12].y > 0.3 && (sheet.x[12] - far - near.x[12]).norm() < 1e-3, "{}, {}", sheet.x[12], near.x[12]);
}

proptest! {
    #![proptest_config(seeded(24))]

    /// The jet acts through the implicit drag, so no step is long enough to overshoot it.
    #[test]
    fn the_lightest_scrap_never_outruns_the_jet(speed in 1f32..300.0, dt in 0.002f32..0.5, density in 0.001f32..0.2) {
        let fan = Fan::new(Vector3::y() * -0.01, Vector3::y(), speed, 5.0);
        let mut sheet = afloat(0.1, 3, &[fan]);
        let mut light = fabric(1000.0, 100.0, 1e-4);
        light.density = density;
        (sheet.solver, sheet.dt) = (Solver::new(sheet.model.clone(), light).unwrap(), dt);
        sheet.settings.integrator = Integrator::ImplicitEuler;
        sheet.step();
        let air = fan.velocity_at(Vector3::zeros()).y;
        prop_assert!(sheet.v[4].y > 0.0 && sheet.top_speed() < 1.02 * air, "{} in {air}", sheet.top_speed());
    }
}
