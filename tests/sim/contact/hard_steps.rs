//! The scenes of [`field`](super::field), and what must hold in each.

use bevy_drape::sim::*;

use super::field::*;
use super::rig::*;

fn count(rig: &Rig, test: impl Fn(&StepReport) -> bool) -> usize {
    rig.reports.iter().filter(|report| test(report)).count()
}

#[test]
fn a_spinning_bar_never_cuts_in() {
    for (spin, as_mesh) in [(600.0, false), (-900.0, true)] {
        let (deepest, _) = spinning_bar(spin, v(0.3, 0.04, 0.015), as_mesh);
        assert!(deepest < 0.0, "{spin}°/s: {deepest} m");
    }
}

#[test]
fn a_towel_slides_off_a_rail_and_over_an_edge() {
    for rail in rails(0.025) {
        let rig = off_a_rail(rail, 2.4, 25);
        assert!(rig.most_stretch < 0.25 && rig.x.iter().all(|point| point.z > 0.1), "{}", rig.most_stretch);
    }
}

#[test]
fn nothing_creeps_on_a_turntable() {
    for table in boxes(v(2.0, 0.1, 2.0)).into_iter().chain([ColliderShape::Plane]) {
        let (creep, _) = turntable(table, 110.0, 0.7);
        assert!(creep < 0.001, "{creep} m");
    }
}

#[test]
fn a_patch_that_needs_more_friction_than_it_has_leaves_the_turntable() {
    // ω² r is 1.3 times μ g.
    assert!(turntable(ColliderShape::Plane, 335.0, 0.3).0 > 1.0);
}

#[test]
fn pads_hold_however_far_they_close() {
    for (gap, fabric, as_mesh) in
        [(0.001, Fabric::WOOL, false), (-0.004, Fabric::COTTON, true), (-0.007, Fabric::SILK, false)]
    {
        let (slip, rig) = gripper(gap, fabric, as_mesh);
        assert!(slip < 0.002 && rig.most_stretch < 0.25, "{gap}: slipped {slip} m, stretched {}", rig.most_stretch);
    }
}

#[test]
fn a_flag_in_a_gale_stretches_as_it_does_in_short_steps() {
    let [split, short] = [1, 10].map(|substeps| gale(24.0, [25, 17], substeps));
    assert!(split.most_stretch < short.most_stretch + 0.04, "{} and {}", split.most_stretch, short.most_stretch);
    assert!(count(&split, |report| report.parts > 1) > 0 && count(&split, |report| report.parts > 8) == 0);
}

#[test]
fn an_easy_step_is_one_solve_and_one_that_may_not_be_split_is_solved_or_says_so() {
    let breeze = gale(5.0, [25, 17], 1);
    assert_eq!(count(&breeze, |report| (report.parts, report.solves) != (1, 1)), 0);

    let mut storm = gale(40.0, [25, 17], 1);
    storm.settings.max_splits = 0;
    storm.reports.clear();
    storm.run(2.0, |_| {});
    assert_eq!(count(&storm, |report| report.parts != 1), 0);
    assert!(count(&storm, |report| report.solves > 1 && report.outcome == Outcome::Converged) > 0);
    assert!(count(&storm, |report| report.solves == 8 && report.outcome == Outcome::Limited) > 0);
}

#[test]
fn a_split_step_is_its_two_halves() {
    // A corner is jerked sideways, too far for one step.
    let [mut whole, mut halves] = [(1, 1), (2, 0)].map(|(substeps, splits)| {
        let mut rig = Rig::new(&sheet(12, 0.5, V::zeros(), [0.0; 3]), canvas(), Integrator::default(), []);
        (rig.settings.substeps, rig.settings.max_splits) = (Substeps::Exactly(substeps), splits);
        rig.world.pins.push(Target::new(0, rig.x[0] + v(0.0, 0.1, 0.0)));
        rig
    });
    assert_eq!([whole.step(), halves.step()].map(|report| (report.substeps, report.parts)), [(1, 2), (2, 2)]);
    assert_eq!(whole.x, halves.x);
}

#[test]
fn fine_light_cloth_does_not_jitter() {
    for (fabric, cell) in [(Fabric::SILK, 0.007), (Fabric::CHIFFON, 0.009)] {
        let speed = resting_speed(&mut fine_disc(fabric, cell, 5));
        assert!(speed < 0.005, "{speed} m/s");
    }
}

#[test]
fn draped_cloth_is_still_within_twenty_seconds_and_then_sleeps_near_the_origin_and_far_from_it() {
    let [block, _] = boxes(v(0.25, 0.4, 0.35));
    for (shape, cloth, place) in
        [(block, (Fabric::WOOL, 18), V::zeros()), (ball(0.18), (Fabric::COTTON, 22), v(-400.0, 30.0, 300.0))]
    {
        for method in NEWTON {
            let (_, mut rig) = time_to_sleep(shape.clone(), cloth, method, place, 20.0);
            assert!(
                rig.speed() < 0.002 && rig.heights()[1] > place.y + 0.17,
                "{shape:?}, {method}: {} m/s",
                rig.speed()
            );
            rig.run(15.0, |_| {});
            assert_eq!(rig.step().outcome, Outcome::Asleep, "{shape:?}, {method}");
        }
    }
}

#[test]
fn damping_does_not_slow_a_curved_sheet_that_tumbles_in_a_vacuum() {
    let [damped, undamped] = [1.0, 0.0].map(|seconds| {
        let mut fabric = Fabric::LEATHER;
        fabric.bending_damping = seconds;
        let mut rig = Rig::new(&tube(0.2, 0.4, [12, 5], false), fabric, Integrator::Bdf2, []);
        (rig.world.gravity, rig.world.air.density) = (V::zeros(), 0.0);
        rig.v = rig.x.iter().map(|point| V::x().cross(point) + v(0.0, 0.1, 0.0)).collect();
        rig.run(3.0, |_| {});
        rig.step().kinetic
    });
    assert!(undamped > 0.005 && (damped / undamped - 1.0).abs() < 0.005, "{damped} and {undamped} J");
}

#[test]
fn a_sheet_does_not_stay_standing_on_its_edge() {
    for (fabric, method, z) in [(Fabric::COTTON, NEWTON[0], 0.0), (Fabric::DENIM, NEWTON[1], 3.0)] {
        let height = on_its_edge(fabric, 20, method, z).heights()[1];
        assert!(height < 0.3, "{height} m");
    }
}

#[test]
fn cloth_under_the_skin_is_eased_out_of_an_arm_that_is_open_or_made_of_overlapping_pieces() {
    let piece =
        |x: f32, radius: f32, is_capped| tube(radius, 0.22, [27, 12], is_capped).map(|point| point + V::x() * x);
    // The nearest triangles to the sunk cloth are the lids that are inside the arm.
    let pieces = |is_capped| together(&[piece(-0.108, 0.05, is_capped), piece(0.108, 0.0499, is_capped)]);
    for arm in [tube(0.05, 0.5, [31, 20], false), tube(0.05, 0.5, [31, 20], true), pieces(true), pieces(false)] {
        // A dent of one vertex is stiff, and must be snapped through.
        for (depth, width) in [(0.004, 0.03), (0.001, 0.005), (0.003, 0.005)] {
            let (left, rig) = under_the_skin(&arm, depth, width);
            assert!(left < 0.0, "{left} m is left of a dent of {depth} by {width} m");
            assert!(rig.reports[119].outcome <= Outcome::Converged);
            assert!(depth < 0.002 || rig.reports[0].outcome == Outcome::Limited);
        }
    }
}

#[test]
fn cloth_stays_in_a_hollow_room_and_is_drawn_back_into_a_bowl_that_it_pokes_through() {
    let [_, ColliderShape::Mesh(room)] = boxes(V::repeat(1.0)) else { panic!() };
    let bowl = Shape::grid([1.0; 2], [25, 9]).unwrap().map(|point| {
        let (east, north) = (point.x * std::f32::consts::TAU, (point.z - 0.35) * 1.848);
        v(north.cos() * east.cos(), north.sin(), north.cos() * east.sin()) * 0.5
    });
    for shape in [ColliderShape::Mesh(room.hollow()), mesh(&bowl)] {
        let cloth = sheet(9, 0.2, v(0.0, -0.45, 0.0), [0.0; 3])
            .map(|point| if point.xz().norm() < 0.01 { v(0.003, -0.505, 0.002) } else { point });
        let mut rig = Rig::new(&cloth, Fabric::SILK, Integrator::default(), [still(shape, V::zeros())]);
        rig.run(2.0, |_| {});
        assert!(rig.heights()[0] > -0.5 && rig.heights()[1] < -0.4, "{:?}", rig.heights());
    }
}

#[test]
fn a_slow_ball_stretches_rubber_and_does_not_pop_through() {
    let rig = trampoline(0.7, 0.13, 24);
    assert!(rig.heights()[1] > 0.695 && rig.most_stretch > 1.0, "{:?}", rig.heights());
    assert!(rig.clearance(|point| (point - V::y() * 0.57).norm() - 0.13) > 0.0);
}

#[test]
fn a_fan_about_one_vertex_takes_no_more_memory_than_a_few_grids() {
    let rim = (0..6000).map(|place| turn([0.0, place as f32 * 0.06, 0.0]) * V::x());
    let fan = Shape::new(rim.chain([V::zeros()]).collect(), (0..6000).map(|place| [6000, place, (place + 1) % 6000]));
    let [fan, grid] = [fan, sheet(78, 1.0, V::zeros(), [0.0; 3])].map(|shape| {
        let floor = || [still(ColliderShape::Plane, -V::y())];
        let step = || Rig::new(&shape, Fabric::COTTON, Integrator::default(), floor()).run(0.017, |_| {});
        crate::behaviour::on_threads(1, || allocation_counter::measure(step).bytes_max)
    });
    assert!(fan < 3 * grid, "{fan} and {grid} bytes");
}
