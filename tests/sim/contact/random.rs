//! Random drops and drags.

use bevy_drape::sim::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::rig::*;
use super::trial::Trial;

prop_compose! {
    fn trial()(
        particles in 8..18u32,
        fabric in 0..4usize,
        is_bdf2: bool,
        obstacle in 0..5usize,
        degrees in prop::array::uniform3(-90.0..90.0f32),
        velocity in prop::array::uniform3(-3.0..3.0f32),
        grabbed in 0.0..1.0f32,
        stops in prop::array::uniform4(prop::array::uniform3(-0.5..0.5f32)),
    ) -> Trial {
        Trial { particles, fabric, is_bdf2, obstacle, degrees, velocity, grabbed, stops }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(7),
        max_shrink_iters: 16,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn nothing_passes_through_anything(trial in trial()) {
        let (mut crossings, mut clearance) = (0, f32::MAX);
        trial.run(|rig, _| {
            crossings += rig.crossings();
            clearance = clearance.min(rig.clearance(|point| trial.distance(point)));
        });
        prop_assert_eq!(crossings, 0);
        prop_assert!(clearance > 0.0, "{clearance} m clear");
    }
}

#[test]
fn the_count_finds_crossings_where_there_are_some() {
    let crossed =
        together(&[sheet(6, 1.0, V::zeros(), [20.0, 0.0, 0.0]), sheet(7, 1.0, v(0.01, 0.02, 0.0), [-30.0, 10.0, 0.0])]);
    assert!(Rig::new(&crossed, canvas(), Integrator::default(), []).crossings() > 10);
}
