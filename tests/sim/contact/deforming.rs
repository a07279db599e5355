//! Colliders that change shape, and the tapered capsules that stand in for them.

use bevy_drape::sim::*;

use super::rig::*;

/// Runs with obstacle 0 in the shape that `place` gives each of `rest`'s vertices at each time.
fn animate(rig: &mut Rig, rest: &Shape, seconds: f32, place: impl Fn(V, f32) -> V, mut after: impl FnMut(&Rig, f32)) {
    let ColliderShape::Mesh(mut mesh) = rig.world.obstacles[0].shape.clone() else { panic!() };
    for time in (1..=(seconds / STEP).round() as u32).map(|step| step as f32 * STEP) {
        let vertices = Vec::from_iter(rest.vertices().iter().map(|&vertex| place(vertex, time)));
        mesh = mesh.deformed(&vertices).unwrap().coming_from(&mesh);
        rig.world.obstacles[0].shape = ColliderShape::Mesh(mesh.clone());
        rig.step();
        after(rig, time);
    }
}

#[test]
fn a_belt_speeds_cloth_up_by_coulomb_s_law_until_it_keeps_pace() {
    let belt = sheet(9, 6.0, V::zeros(), [0.0; 3]);
    for method in NEWTON {
        let cloth = sheet(6, 0.3, v(0.0, 0.002, 0.0), [0.0, 20.0, 0.0]);
        let mut rig = Rig::new(&cloth, canvas(), method, [still(mesh(&belt), V::zeros())]);
        (rig.world.air.density, rig.world.obstacles[0].friction) = (0.0, 0.2);
        let mut speeds = Vec::new();
        animate(
            &mut rig,
            &belt,
            2.0,
            |at, time| at + V::z() * 2.5 * time,
            |rig, _| speeds.push(rig.v.iter().sum::<V>().z / 36.0),
        );
        let acceleration = (speeds[41] - speeds[5]) / (36.0 * STEP);
        assert!((acceleration / (0.2 * 9.81) - 1.0).abs() < 0.05, "{method}: {acceleration} m/s²");
        let hardest = speeds[5..42].windows(2).map(|pair| (pair[1] - pair[0]) / STEP).fold(0.0, f32::max);
        assert!(hardest < 1.25 * 0.2 * 9.81, "{method}: the belt's inner edges caught the cloth at {hardest} m/s²");
        assert!((rig.v[14].z - 2.5).abs() < 0.005);
    }
}

#[test]
fn a_thin_sheet_that_bulges_fast_does_not_pass_through_cloth() {
    let skin = sheet(13, 1.2, V::zeros(), [0.0; 3]);
    let height = |at: V, time: f32| 12.0 * time.min(0.04) * (1.0 - (at.x / 0.6).powi(2));
    for method in ALL {
        let cloth = sheet(7, 0.3, v(0.0, 0.1, 0.0), [0.0, 15.0, 0.0]);
        let mut rig = Rig::new(&cloth, damped(), method, [still(mesh(&skin), V::zeros())]);
        // The mesh's flat faces lie up to 4 mm under the curve.
        let check = |rig: &Rig, time| assert!(rig.clearance(|at| at.y - height(at, time)) > -0.004, "{method}");
        animate(&mut rig, &skin, 0.1, |at, time| at + V::y() * height(at, time), check);
    }
}

#[test]
fn cloth_stays_on_a_breathing_body_whether_or_not_it_has_holes() {
    let whole = globe(0.2, 16);
    let model = Model::new(&whole).unwrap();
    let is_kept = |corners: &&[u32; 3]| model.rest_positions()[corners[0] as usize].y > -0.15;
    let holed = Shape::new(model.rest_positions().to_vec(), model.triangles().iter().filter(is_kept));
    let scale = |time: f32| v(1.0 + 0.3 * (9.0 * time).sin(), 1.0 - 0.2 * (9.0 * time).sin(), 1.0);
    for body in [whole, holed] {
        let cloth = sheet(20, 0.7, v(0.0, 0.21, 0.0), [0.0; 3]);
        let mut rig = Rig::new(&cloth, Fabric::COTTON, Integrator::default(), [still(mesh(&body), V::zeros())]);
        let check = |rig: &Rig, time| assert!(rig.clearance(|at| at.component_div(&scale(time)).norm()) > 0.198);
        animate(&mut rig, &body, 2.0, |at, time| at.component_mul(&scale(time)), check);
        assert!(rig.heights()[1] > 0.15 && rig.most_stretch < 0.15, "{}", rig.most_stretch);
    }
}

#[test]
fn cloth_is_calm_where_a_limb_closes_over_it_and_comes_out_where_it_lay() {
    let arm = globe(0.06, 10).map(|at| at + v(0.03, 0.3, 0.0));
    let body = together(&[globe(0.2, 16), arm]);
    // The arm sinks 2 cm into the trunk, and rises again.
    let press = |at: V, time: f32| at - V::y() * if at.y > 0.22 { 0.06 * (1.57 * time).sin().max(0.0) } else { 0.0 };
    let cloth = sheet(22, 0.5, v(0.0, 0.203, 0.0), [0.0; 3]);
    let mut rig = Rig::new(&cloth, Fabric::COTTON, Integrator::default(), [still(mesh(&body), V::zeros())]);
    animate(&mut rig, &body, 3.0, press, |rig, time| assert!(time < 0.7 || rig.speed() < 1.0, "{}", rig.speed()));
    assert!(rig.clearance(|at| at.norm()) > 0.198 && (0.19..0.21).contains(&rig.heights()[1]));
    assert!(rig.most_stretch < 0.25 && rig.reports.last().unwrap().outcome <= Outcome::Converged);
}

#[test]
fn cloth_rests_on_the_true_surface_of_a_tapered_capsule() {
    let (radii, length) = ([0.15, 0.05], 0.6);
    // The least distance to the balls that sweep it out.
    let from_capsule = |at: V| {
        let from_ball = |share: f32| (at - V::x() * length * (share - 0.5)).norm() - radii[0] + 0.1 * share;
        (0..=200).map(|ball| from_ball(ball as f32 / 200.0)).fold(f32::MAX, f32::min)
    };
    // Long edges that cross a cone at a slant may cut into it a little.
    for (side, least) in [(7, -0.001), (25, 0.0)] {
        let mut limb = still(ColliderShape::TaperedCapsule { radii, length }, V::zeros());
        (limb.from.rotation, limb.to.rotation) = (turn([0.0, 0.0, -90.0]), turn([0.0, 0.0, -90.0]));
        let cloth = sheet(side, 0.6, v(0.0, 0.17, 0.0), [0.0; 3]);
        let mut rig = Rig::new(&cloth, Fabric::COTTON, Integrator::default(), [limb]);
        rig.run(1.5, |_| {});
        let gap = rig.clearance(from_capsule);
        assert!(least < gap && gap < 0.0025, "{side}: {gap}");
    }
}

#[test]
fn a_shape_that_does_not_fit_the_mesh_is_refused() {
    let flat = sheet(3, 1.0, V::zeros(), [0.0; 3]);
    let (mesh, mut vertices) = (ColliderMesh::new(&flat).unwrap(), flat.vertices().to_vec());
    assert!(matches!(mesh.deformed(&vertices[1..]), Err(ClothError::WrongVertexCount { given: 8, count: 9, .. })));
    vertices[4].y = f32::NAN;
    assert_eq!(mesh.deformed(&vertices), Err(ClothError::BadVertex(4)));
}

#[test]
fn a_limb_that_brushes_past_another_leaves_the_cloth_where_it_lay() {
    let thigh = sheet(9, 2.0, V::zeros(), [0.0; 3]);
    let body = together(&[thigh, globe(0.04, 8).map(|at| at + v(-0.6, 0.036, 0.01))]);
    let swing = |at: V, time: f32| at + V::x() * if at.y == 0.0 { 0.0 } else { 6.0 * time.min(0.2) };
    let cloth = sheet(21, 0.5, v(0.0, 0.002, 0.0), [0.0; 3]);
    let mut rig = Rig::new(&cloth, Fabric::COTTON, Integrator::default(), [still(mesh(&body), V::zeros())]);
    animate(&mut rig, &body, 1.0, swing, |_, _| {});
    let travel = rig.x.iter().zip(cloth.vertices()).map(|(now, first)| now.x - first.x).sum::<f32>() / 441.0;
    assert!(travel < 0.1 && rig.most_stretch < 0.25 && rig.heights()[0] > 0.0, "{travel}, {}", rig.most_stretch);
}

#[test]
fn a_hand_that_brushes_a_hip_presses_the_folds_flat_and_does_not_go_through_them() {
    // A palm, and two fingertips that dip 1 mm into the hip and would hook a fold between them.
    let balls = [(v(0.0, 0.05, 0.0), 0.04), (v(0.04, 0.009, 0.015), 0.01), (v(0.04, 0.009, -0.015), 0.01)];
    let hand = together(&balls.map(|(centre, radius)| globe(radius, 6).map(|at| at + centre + V::y())));
    let body = together(&[globe(1.0, 6).map(|at| v(at.x, at.y.min(0.0), at.z)), hand]);
    let folds = |at: V| at + V::y() * 0.03 * (27.0 * (at.x + 0.1).max(0.0)).sin().powi(2);
    for (side, speed, method) in [(15, 9.0, NEWTON[0]), (25, 3.0, NEWTON[1]), (41, 6.0, NEWTON[0])] {
        let travel = |time: f32| v(speed * time - 0.4, 0.0, 0.003);
        let swing = |at: V, time: f32| if at.y > 0.5 { at - V::y() + travel(time) } else { at };
        let start = Vec::from_iter(body.vertices().iter().map(|&at| swing(at, 0.0)));
        let posed = ColliderShape::Mesh(ColliderMesh::new(&body).unwrap().deformed(&start).unwrap());
        let cloth = sheet(side, 0.5, v(0.0, 0.002, 0.0), [0.0; 3]).map(folds);
        let mut rig = Rig::new(&cloth, Fabric::DENIM, method, [still(posed, V::zeros())]);
        let near_side = (0..rig.x.len()).step_by(side as usize).map(|at| Target::new(at, rig.x[at]));
        (rig.world.pins, rig.world.self_collision) = (near_side.collect(), true);
        animate(&mut rig, &body, 1.0 / speed, swing, |rig, time| {
            let from_ball = |at: V, (centre, radius): (V, f32)| (at - centre - travel(time)).norm() - radius;
            let from_hand = |at: V| balls.map(|ball| from_ball(at, ball)).into_iter().fold(f32::MAX, f32::min);
            // Only cloth that lies on the hip, up to three layers deep, has no room.
            let gap = rig.clearance(|at| if at.y > 3.0 * Fabric::DENIM.thickness { from_hand(at) } else { 1.0 });
            assert!(gap > 0.0 && rig.heights()[0] > 0.0, "{side}, {time} s: {gap}, {:?}", rig.heights());
            let is_touching = rig.clearance(from_hand) < -0.002;
            assert!(!is_touching || rig.reports.last().unwrap().outcome == Outcome::Limited);
        });
        assert!(rig.most_stretch < 0.25 && rig.crossings() == 0, "{side}: {}", rig.most_stretch);
    }
}

#[test]
fn a_limb_that_brushes_past_another_keeps_its_sleeve_on() {
    // A ball dips 1 mm into the hip, inside a tube that is thrown along with it.
    let (radius, height) = (0.04, 0.039);
    let limb = globe(radius, 8).map(|at| at + V::y() * (1.0 + height));
    let body = together(&[globe(1.0, 6).map(|at| v(at.x, at.y.min(0.0), at.z)), limb]);
    for (speed, method) in [(3.0, NEWTON[0]), (6.0, NEWTON[1])] {
        let travel = |time: f32| v(speed * time - 0.4, (0.03 - speed * time * 0.1).max(0.0), 0.0);
        let swing = |at: V, time: f32| if at.y > 0.5 { at - V::y() + travel(time) } else { at };
        let start = Vec::from_iter(body.vertices().iter().map(|&at| swing(at, 0.0)));
        let posed = ColliderShape::Mesh(ColliderMesh::new(&body).unwrap().deformed(&start).unwrap());
        let round = |at: V| (at.z / 0.3 * std::f32::consts::TAU).sin_cos();
        let tube = |at: V| v(at.x, height + 0.05 * round(at).1, 0.05 * round(at).0) + travel(0.0);
        let cloth = sheet(17, 0.3, V::zeros(), [0.0; 3]).map(tube);
        let mut rig = Rig::new(&cloth, Fabric::COTTON, method, [still(posed, V::zeros())]);
        rig.v.fill(V::x() * speed);
        animate(&mut rig, &body, 0.6 / speed, swing, |rig, time| {
            let centre = travel(time) + V::y() * height;
            // The ball's flat faces lie up to 2 mm inside the sphere.
            let gap = rig.clearance(|at| if at.y > centre.y { (at - centre).norm() - radius } else { 1.0 });
            assert!(gap > -0.002 && rig.heights()[1] > centre.y + radius, "{speed} m/s, {time} s: {gap}");
        });
    }
}

#[test]
fn cloth_rests_at_a_margin_that_is_wider_than_it_is_thick() {
    let slab = [ColliderShape::Plane, ColliderShape::Box { size: [2.0, 0.0, 2.0] }];
    for shape in slab.into_iter().chain([mesh(&sheet(5, 2.0, V::zeros(), [0.0; 3]))]) {
        for (margin, gap) in [(0.02, 0.02), (0.001, Fabric::COTTON.thickness)] {
            let (mut floor, cloth) = (still(shape.clone(), V::zeros()), sheet(6, 0.3, v(0.1, 0.05, 0.2), [0.0; 3]));
            floor.margin = margin;
            let mut rig = Rig::new(&cloth, Fabric::COTTON, Integrator::default(), [floor]);
            rig.run(1.0, |_| {});
            assert!(rig.heights().iter().all(|height| (height / gap - 1.0).abs() < 0.11), "{shape:?}, {margin}");
        }
    }
}
