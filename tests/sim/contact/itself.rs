//! Cloth against itself.

use bevy_drape::sim::*;

use super::rig::*;

fn colliding(shape: &Shape, fabric: Fabric, method: Integrator, obstacle: Obstacle) -> Rig {
    let mut rig = Rig::new(shape, fabric, method, [obstacle]);
    rig.world.self_collision = true;
    rig
}

fn is_untangled(rig: &mut Rig) {
    assert_eq!(rig.crossings(), 0);
}

#[test]
fn a_sheet_dropped_edge_first_folds_and_rests() {
    for method in NEWTON {
        let mut rig = colliding(&sheet(24, 1.0, v(0.0, 0.6, 0.0), [80.0, 0.0, 5.0]), canvas(), method, floor(0.8));
        rig.run(2.0, is_untangled);
        rig.run(4.0, |rig| assert!(rig.heights()[0] > 0.0));
        is_untangled(&mut rig);
        assert!(
            rig.most_stretch < 0.3 && rig.heights()[1] < 0.3 && rig.speed() < 0.05,
            "{method}: {} m/s",
            rig.speed()
        );
    }
}

#[test]
fn two_sheets_on_a_ball_keep_their_order() {
    let layers =
        together(&[sheet(16, 1.0, v(0.0, 0.35, 0.0), [0.0; 3]), sheet(16, 1.0, v(0.0, 0.45, 0.0), [0.0, 30.0, 0.0])]);
    for method in NEWTON {
        let mut rig = colliding(&layers, canvas(), method, still(ball(0.25), V::zeros()));
        rig.run(2.0, is_untangled);
        let [lower, upper] = [&rig.x[..256], &rig.x[256..]].map(|layer| layer.iter().map(|x| x.y).fold(0.0, f32::max));
        assert!(0.24 < lower && lower < upper && upper < 0.3 && rig.most_stretch < 0.3, "{method}: {lower}, {upper}");
    }
}

#[test]
fn a_fast_sheet_does_not_tunnel_through_another() {
    let layers = together(&[sheet(6, 0.5, V::zeros(), [0.0; 3]), sheet(6, 0.3, v(0.0, 0.7, 0.0), [0.0, 30.0, 0.0])]);
    for method in ALL {
        let mut rig = colliding(&layers, damped(), method, still(ball(0.1), v(5.0, 0.0, 0.0)));
        rig.world.air.density = 0.0;
        rig.v[36..].fill(v(0.0, -30.0, 0.0));
        rig.run(0.1, is_untangled);
        assert!(rig.x[14].y < -0.3, "{method}: the lower sheet was not carried along");
    }
}

#[test]
fn the_fabric_s_friction_acts_between_layers() {
    let layers =
        together(&[sheet(5, 2.0, v(0.0, 0.002, 0.0), [0.0; 3]), sheet(4, 0.2, v(0.0, 0.004, 0.0), [0.0, 30.0, 0.0])]);
    let (sin, cos) = 20f32.to_radians().sin_cos();
    for friction in [0.5, 0.2] {
        let mut fabric = canvas();
        fabric.friction = friction;
        let mut rig = colliding(&layers, fabric, Integrator::Bdf2, floor(1.0));
        (rig.world.gravity, rig.world.air.density) = (v(sin, -cos, 0.0) * 9.81, 0.0);
        let [first, last] = [0.25, 0.5].map(|seconds| {
            rig.run(seconds, |_| {});
            rig.v[30].x
        });
        let (gained, expected) = (last - first, 0.5 * 9.81 * (sin - friction * cos).max(0.0));
        assert!((gained - expected).abs() < 0.05 * expected + 1e-3, "gained {gained} m/s, not {expected}");
        assert!(friction < 0.5 || last.abs() < 1e-3);
    }
}

#[test]
fn the_sides_of_a_slit_collide_though_they_lie_flat() {
    let grid = Model::new(&sheet(17, 0.8, V::zeros(), [0.0; 3])).unwrap();
    let is_cut =
        |triangle: &&[u32; 3]| triangle.iter().all(|&corner| (8..=9).contains(&(corner % 17)) && corner / 17 >= 2);
    let kept = grid.triangles().iter().filter(|triangle| !is_cut(triangle));
    let mut rig =
        colliding(&Shape::new(grid.rest_positions().to_vec(), kept), Fabric::SILK, Integrator::Bdf2, floor(0.0));
    rig.x.iter_mut().for_each(|x| x.y = 0.001 + 0.002 * (x.z * 40.0 + x.x * 9.0).sin().abs());
    for (velocity, x) in rig.v.iter_mut().zip(&rig.x) {
        velocity.x = -(x.x - 0.02).signum() * (x.z + 0.4);
    }
    rig.run(0.5, is_untangled);
}

#[test]
fn cloth_thicker_than_its_cells_lies_still() {
    let mut fabric = canvas();
    fabric.thickness = 0.03;
    let mut rig = colliding(&sheet(12, 0.1, v(0.0, 0.03, 0.0), [0.0; 3]), fabric, Integrator::Bdf2, floor(0.5));
    rig.run(0.5, |_| {});
    assert!(rig.top_speed < 0.2 && rig.most_stretch < 0.01);
}

#[test]
fn a_tangled_start_keeps_moving_and_settles() {
    let crossed = together(&[
        sheet(12, 1.0, v(0.0, 0.6, 0.0), [20.0, 0.0, 0.0]),
        sheet(12, 1.0, v(0.01, 0.6, 0.0), [-30.0, 10.0, 0.0]),
    ]);
    for method in NEWTON {
        let mut rig = colliding(&crossed, canvas(), method, floor(0.5));
        assert!(rig.crossings() > 0);
        rig.run(3.0, |_| {});
        assert!(rig.centre().y < 0.1 && rig.top_speed < 6.0 && rig.most_stretch < 0.3, "{method}: {:?}", rig.heights());
    }
}

#[test]
fn an_explicit_method_keeps_its_contacts_when_one_corner_is_torn_far_away() {
    let shape = sheet(12, 1.0, v(0.0, 0.01, 0.0), [0.0; 3]);
    let mut rig = colliding(&shape, damped(), Integrator::EulerCromer, floor(0.5));
    rig.x[0] += v(-0.7, 0.0, -0.7);
    rig.v.fill(v(0.0, -2.0, 0.0));
    rig.world.pins.push(Target::new(0, rig.x[0]));
    rig.run(0.05, |rig| assert!(rig.heights()[0] > 0.0));
    assert!(rig.most_stretch > 0.5);
}
