use std::f32::consts::FRAC_PI_4;

use bevy::prelude::*;
use proptest::prelude::Rng;

use super::{Solid, Subdivision, smooth};
use crate::plugin::to_vec3;
use crate::scene::tests::{Desk, seeded};
use crate::scene::{ClothEntry, Scene};
use crate::sim::ColliderShape;
use crate::sim::shape::Lay;

fn scene(text: &str) -> Scene {
    Desk::new().open("scene.toml", text).unwrap()
}

/// A square metre, level and about the origin.
fn grid(particles: u32) -> ClothEntry {
    scene(&format!("[[cloth]]\ngrid.particles = [{particles}, {particles}]")).cloths.remove(0)
}

/// Each point's place at rest and once it is smoothed, when `pose` has moved the source's vertices.
fn smoothed(cloth: &ClothEntry, solids: &[Solid], pose: impl FnMut(Vec3) -> Vec3) -> Vec<(Vec3, Vec3)> {
    let subdivision = Subdivision::new(cloth, &[], 2);
    let vertices = Vec::from_iter(cloth.mesh.shape.vertices().iter().copied().map(to_vec3).map(pose));
    let points = smooth(&[subdivision.sheet(&cloth.cloth, &vertices).unwrap()], solids).remove(0);
    subdivision.rest().into_iter().zip(points).collect()
}

#[test]
fn a_rolled_sheet_comes_nearer_to_its_cylinder_as_the_fourth_power_of_the_spacing() {
    const RADIUS: f32 = 0.2;
    // Along the threads, and along each diagonal of the quads.
    for angle in [0.0, FRAC_PI_4, -FRAC_PI_4] {
        let roll = |at: Vec3| {
            let at = Quat::from_rotation_y(angle) * at;
            (Vec2::from_angle(at.x / RADIUS) * RADIUS).extend(at.z)
        };
        let [coarse, fine] = [13, 25].map(|particles| {
            let inner =
                smoothed(&grid(particles), &[], roll).into_iter().filter(|(rest, _)| rest.abs().max_element() < 0.25);
            inner.map(|(_, at)| (at.xy().length() - RADIUS).abs()).fold(0.0, f32::max)
        });
        let sag_of_a_flat_face = RADIUS * (1.0 - (0.5 / 12.0 / RADIUS).cos());
        assert!(coarse < sag_of_a_flat_face / 10.0 && coarse / fine > 12.0, "{angle}: {coarse}, {fine}");
    }
}

#[test]
fn particles_stay_put_and_the_rest_goes_with_any_rigid_motion() {
    let cloth = grid(6);
    for seed in 0..20 {
        let crumpled = |motion: Transform| {
            let (mut random, mut given) = (seeded(seed), Vec::new());
            let points = smoothed(&cloth, &[], |at| {
                let shift = Vec3::from_array(std::array::from_fn(|_| random.random_range(0f32..1.0)));
                given.push(motion * (at + 0.1 * shift));
                given[given.len() - 1]
            });
            assert!(points.len() == 21 * 21 && points.iter().zip(given).all(|(point, given)| point.1 == given));
            points
        };
        let motion =
            Transform::from_xyz(1.0, -2.0, 0.5).with_rotation(Quat::from_scaled_axis(Vec3::new(1.0, seed as f32, 2.0)));
        for (here, there) in crumpled(Transform::IDENTITY).into_iter().zip(crumpled(motion)) {
            assert!((motion * here.1).distance(there.1) < 1e-4, "seed {seed}");
        }
    }
}

#[test]
fn a_cube_keeps_its_edges() {
    let desk = Desk::new();
    let corners = String::from_iter((0..8).map(|at| format!("v {} {} {}\n", at & 1, (at >> 1) & 1, at >> 2)));
    desk.write("cube.obj", corners + "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n");
    let cube = desk.open("cube.toml", "[[cloth]]\nmesh = 'cube.obj'").unwrap().cloths.remove(0);
    let points = smoothed(&cube, &[], |at| at);
    assert!(points.len() == 6 * 16 + 2 && points.iter().all(|(rest, at)| rest.distance(*at) < 1e-6));
}

#[test]
fn a_trough_that_rests_on_a_collider_does_not_curve_into_it() {
    // The two lowest rows are 2 mm up, and the parabola between them is 8 mm under.
    let (cloth, trough) = (grid(6), |at: Vec3| at.with_y(at.x * at.x - 0.008));
    let lowest = |solids: &[Solid]| smoothed(&cloth, solids, trough).iter().map(|point| point.1.y).fold(1.0, f32::min);
    assert!(lowest(&[]) < -0.005);
    let square = scene("[[cloth]]\n[[collider]]\nmesh = 'square.obj'").colliders.remove(0).collider.shape;
    for solid in [
        (ColliderShape::Plane, Transform::IDENTITY),
        (ColliderShape::Box { size: [2.0; 3] }, Transform::from_xyz(0.0, -1.0, 0.0)),
        (square, Transform::from_xyz(-1.0, 0.0, -1.0).with_scale(Vec3::splat(4.0))),
    ] {
        let lowest = lowest(&[solid]);
        assert!(lowest > 0.0 && lowest < 0.0019, "{lowest}");
    }
}

#[test]
fn a_ridge_does_not_curve_through_the_sheet_that_lies_on_it() {
    let (cloth, cover) = (grid(6), grid(5));
    let subdivisions = [&cloth, &cover].map(|it| Subdivision::new(it, &[], 2));
    let pose = |it: &ClothEntry, height: fn(f32) -> f32| {
        Vec::from_iter(it.mesh.shape.vertices().iter().map(|at| Vec3::new(at.x, height(at.x), at.z)))
    };
    let sheets = [
        subdivisions[0].sheet(&cloth.cloth, &pose(&cloth, |x| 0.008 - x * x)).unwrap(),
        subdivisions[1].sheet(&cover.cloth, &pose(&cover, |_| 0.0)).unwrap(),
    ];
    let top = |count: usize| smooth(&sheets[..count], &[])[0].iter().map(|at| at.y).fold(-1.0, f32::max);
    assert!(top(1) > 0.005 && top(2) < 0.0, "{}, {}", top(1), top(2));
}

#[test]
fn the_two_sides_of_a_seam_stay_together() {
    let seam = "stitches = { vertices = [0, 1, 2], to = [0, 1, 2], cloth = 0 }";
    let scene = scene(&format!("[[cloth]]\ngrid.particles = [3, 2]\n[[cloth]]\ngrid.particles = [3, 2]\n{seam}"));
    let along_seam = [(0, Vec3::Z), (1, Vec3::new(0.3, 1.0, -0.2))].map(|(index, away)| {
        let cloth = &scene.cloths[index];
        let subdivision = Subdivision::new(cloth, &scene.stitched(index), 2);
        let pose = |at: Vec3| Vec3::new(at.x, at.x * at.x, 0.0) + away * (at.z + 0.5);
        let vertices = Vec::from_iter(cloth.mesh.shape.vertices().iter().copied().map(to_vec3).map(pose));
        let points = smooth(&[subdivision.sheet(&cloth.cloth, &vertices).unwrap()], &[]).remove(0);
        Vec::from_iter(subdivision.rest().into_iter().zip(points).filter(|(rest, _)| rest.z == -0.5))
    });
    assert!(along_seam[0].len() == 9 && along_seam[0] == along_seam[1]);
}

#[test]
fn the_weave_has_its_true_size_whatever_the_uvs() {
    // A tube with no UVs, with UVs that are stretched, and with those of a palette.
    type Uv = fn(u32, u32) -> [f32; 2];
    let uv_forms: [Option<Uv>; 3] = [None, Some(|i, j| [7.0 * i as f32, 0.01 * j as f32]), Some(|_, _| [0.5; 2])];
    for (form, uv) in uv_forms.into_iter().enumerate() {
        let mut text = String::new();
        for (i, j) in (0..3).flat_map(|j| (0..=24).map(move |i| (i, j))) {
            let (sin, cos) = (15.0 * (i % 24) as f32).to_radians().sin_cos();
            text += &format!("v {sin} {} {cos}\n", 0.4 * j as f32);
            text.extend(uv.map(|uv| format!("vt {} {}\n", uv(i, j)[0], uv(i, j)[1])));
        }
        for first in (0..2).flat_map(|j| (1..=24).map(move |i| i + 25 * j)) {
            let corner =
                |step: u32| if uv.is_some() { format!("{0}/{0}", first + step) } else { (first + step).to_string() };
            text += &format!("f {}\n", [0, 1, 26, 25].map(corner).join(" "));
        }
        let desk = Desk::new();
        let tube =
            desk.write("tube.obj", text).open("tube.toml", "[[cloth]]\nmesh = 'tube.obj'").unwrap().cloths.remove(0);
        let (shape, surface) = (&tube.mesh.shape, &tube.model.surface);
        for (lay, &(face, [a, b, _])) in Lay::all_of(shape, surface).into_iter().zip(&surface.sources) {
            let [flat_a, flat_b] = [a, b].map(|corner| Vec2::from(lay.place(shape, face, corner.into())));
            let [a, b] = [a, b]
                .map(|corner| shape.vertices()[shape.faces[face as usize].corners()[usize::from(corner)] as usize]);
            let ratio = flat_a.distance(flat_b) / (a - b).norm();
            assert!(ratio < 1.001 && ratio > if form == 1 { 0.999 } else { 0.92 }, "form {form}: {ratio}");
        }
    }
}
