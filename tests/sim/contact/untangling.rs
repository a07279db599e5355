//! Cloth that starts crossed, or is forced through itself.

use bevy_drape::sim::*;

use super::rig::*;
use crate::irregular::{random, rectangle};

fn weightless(shapes: &[Shape], fabric: Fabric) -> Rig {
    let mut rig = Rig::new(&together(shapes), fabric, Integrator::default(), []);
    (rig.world.self_collision, rig.world.gravity) = (true, V::zeros());
    rig
}

#[test]
fn bumps_and_edges_that_poke_through_a_sheet_come_free_gently() {
    for seed in 0..12 {
        let mut random = random(seed);
        let (centre, height) = (v(random(), 0.0, random()) * 0.3, 0.02 + 0.02 * random().abs());
        let bump = |at: V| at + V::y() * (height * (-(at - centre).norm_squared() / 0.01).exp() - 0.008);
        let under = match seed % 3 {
            0 => rectangle([0.5; 2], 0.03, seed).map(bump),
            1 => sheet(16, 0.5, V::zeros(), [0.0, 10.0 * seed as f32, 0.0]).map(bump),
            _ => sheet(14, 0.4, v(0.0, -0.02, 0.0), [9.0, 7.0 * seed as f32, 0.0]),
        };
        let fabric = [Fabric::COTTON, Fabric::SILK, Fabric::DENIM, Fabric::KNIT][seed as usize % 4];
        let mut rig = weightless(&[sheet(19, 0.8, V::zeros(), [0.0; 3]), under], fabric);
        // The independent count meets an edge once for each of its triangles.
        let (said, counted) = (rig.solver.measure(&rig.x, &rig.v, &rig.world).unwrap().crossings, rig.crossings());
        assert!(said > 0 && (said..=2 * said).contains(&(counted as u32)), "{seed}: {said}, {counted}");
        rig.run(1.5, |rig| {
            let report = rig.reports.last().unwrap();
            assert_eq!(report.crossings > 0, rig.crossings() > 0, "{seed}");
            assert!(report.crossings == 0 || report.outcome == Outcome::Limited);
        });
        assert!(rig.crossings() == 0 && rig.top_speed < 1.0, "{seed}: {} at {} m/s", rig.crossings(), rig.top_speed);
    }
}

#[test]
fn cloth_that_is_put_through_another_comes_back_on_its_own_side() {
    let layers = [sheet(15, 0.6, V::zeros(), [0.0; 3]), sheet(15, 0.5, v(0.0, 0.01, 0.0), [0.0, 20.0, 0.0])];
    let mut rig = weightless(&layers, Fabric::COTTON);
    rig.step();
    rig.x[225..].iter_mut().for_each(|at| at.y -= 0.025 * (-at.norm_squared() / 0.005).exp());
    assert!(rig.crossings() > 0);
    rig.run(1.0, |_| {});
    assert!(rig.crossings() == 0 && rig.x[225 + 112].y > rig.x[112].y);
}
