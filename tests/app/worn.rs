//! Bakes of a cloth that has a proxy, a path, a share of motion or limits.

use bevy::math::Vec3;

use crate::folder::Folder;

/// Level, and pinned at two corners, so that it swings down.
const SWING: &str = "grid.particles = [8, 8]\npins.vertices = [0, 7]";
/// 2 m along Z in the first second.
const PATH: &str = "path = [[1, 0, 0, 2]]";

/// Each frame of a second and a half of a cloth with these keys.
fn bake(folder: &Folder, keys: &str) -> Vec<Vec<Vec3>> {
    // At the usual tolerance, rounding changes when CG stops, and two equal runs part by millimetres.
    let solver = "solver = { sleep = false, tolerance = 1e-5 }";
    folder.write("worn.toml", format!("seconds = 1.5\n{solver}\n[[cloth]]\n{keys}"));
    folder.drape("run worn.toml --out a.pc2", 0);
    let frames = folder.point_cache("a.pc2");
    assert_eq!(frames.len(), 91);
    frames.into_iter().map(|frame| frame.into_iter().map(Vec3::from).collect()).collect()
}

fn along_path(frame: usize) -> Vec3 {
    Vec3::Z * 2.0 * (frame as f32 / 60.0).min(1.0)
}

/// The greatest distance of any vertex, in any frame, from `place(frame, vertex)`.
fn farthest(frames: &[Vec<Vec3>], place: impl Fn(usize, usize) -> Vec3) -> f32 {
    let distance = |frame: usize, vertex: usize| frames[frame][vertex].distance(place(frame, vertex));
    let all = (0..frames.len()).flat_map(|frame| (0..frames[0].len()).map(move |vertex| (frame, vertex)));
    all.map(|(frame, vertex)| distance(frame, vertex)).max_by(f32::total_cmp).unwrap()
}

/// A level square of side 1 as an OBJ, whose red rises from 0 to 1 along Z.
fn square(side: usize) -> String {
    let share = |index: usize| index as f32 / (side - 1) as f32;
    let vertex = |at: usize| format!("v {} 0 {z} {z} 0 0\n", share(at % side), z = share(at / side));
    let face = |at: usize| format!("f {} {} {} {}\n", at + 1, at + side + 1, at + side + 2, at + 2);
    let faces = (0..side * (side - 1)).filter(|at| at % side < side - 1).map(face);
    (0..side * side).map(vertex).chain(faces).collect()
}

#[test]
fn a_cloths_path_carries_its_pins_as_their_own_path_would() {
    let folder = Folder::new();
    let (carried, dragged) =
        (bake(&folder, &format!("{SWING}\n{PATH}")), bake(&folder, &format!("{SWING}\npins.{PATH}")));
    for (frame, vertices) in carried.iter().enumerate() {
        assert!(vertices[7].distance(carried[0][7] + along_path(frame)) < 1e-5);
    }
    assert!(farthest(&carried, |frame, vertex| dragged[frame][vertex]) < 1e-3);
}

#[test]
fn with_no_share_of_the_motion_a_moving_cloth_has_the_shape_of_a_standing_one() {
    let folder = Folder::new();
    let standing = bake(&folder, SWING);
    let error = |share: f32| {
        let moving = bake(&folder, &format!("{SWING}\n{PATH}\nmotion = {share}"));
        farthest(&moving, |frame, vertex| standing[frame][vertex] + along_path(frame))
    };
    let errors = [0.0, 0.5, 1.0].map(error);
    assert!(errors[0] < 2e-3 && errors[1] > 0.05 && errors[2] > errors[1], "{errors:?}");
}

#[test]
fn the_maximum_distance_bounds_how_far_a_vertex_strays_from_its_moving_pose() {
    let frames = bake(&Folder::new(), &format!("grid.particles = [8, 8]\n{PATH}\nmax_distance = 0.2"));
    let strayed = farthest(&frames, |frame, vertex| frames[0][vertex] + along_path(frame));
    // It rests one thickness, 2 mm, inside the limit.
    assert!((0.1979..=0.2).contains(&strayed), "{strayed}");
}

#[test]
fn paint_scales_the_maximum_distance_of_each_vertex() {
    let folder = Folder::new();
    folder.write("fine.obj", square(9));
    let frames = bake(&folder, "mesh = 'fine.obj'\nmax_distance = { distance = 0.2, paint = 'Red' }");
    for (vertex, start) in frames[0].iter().enumerate() {
        // With nothing under it, each vertex sinks as far as it may.
        let sunk = frames.iter().map(|frame| frame[vertex].distance(*start)).fold(0.0, f32::max);
        assert!((sunk - 0.2 * start.z).abs() < 2e-3, "{start}: {sunk}");
    }
}

#[test]
fn a_backstop_holds_a_falling_cloth_at_its_distance_behind() {
    let frames = bake(&Folder::new(), "grid.particles = [8, 8]\nbackstop = 0.05");
    assert!(frames.concat().iter().all(|vertex| vertex.y > -0.051));
    assert!(frames[90].iter().all(|vertex| vertex.y < -0.049));
}

#[test]
fn a_mesh_proxy_is_what_is_simulated_and_it_carries_every_vertex() {
    let folder = Folder::new();
    folder.write("fine.obj", square(17)).write("coarse.obj", square(5));
    let placed = "position = [1, 2, 3]\nscale = 0.5\nrotation = [30, 0, 0]\npins.top = 0.001";
    let coarse = bake(&folder, &format!("mesh = 'coarse.obj'\n{placed}"));
    let fine = bake(&folder, &format!("mesh = 'fine.obj'\n{placed}"));
    let carried = bake(&folder, &format!("mesh = 'fine.obj'\nproxy = 'coarse.obj'\n{placed}"));
    assert_eq!(carried[0].len(), 17 * 17);
    assert!(farthest(&carried[..1], |_, vertex| fine[0][vertex]) < 1e-5);
    // Every fourth vertex of the fine mesh lies on a particle of the proxy.
    let on_fine = |vertex: usize| 4 * (vertex % 5) + 4 * 17 * (vertex / 5);
    let errors = [&carried, &fine].map(|other| farthest(&coarse, |frame, vertex| other[frame][on_fine(vertex)]));
    assert!(errors[0] < 1e-3 && errors[1] > 5e-3, "{errors:?}");
}

#[test]
fn every_output_of_a_cloth_with_a_proxy_has_the_whole_source() {
    let folder = Folder::new();
    let keys = "grid.particles = [25, 25]\nrotation = [30, 0, 0]\npins.top = 0.001";
    let (fine, carried) = (bake(&folder, keys), bake(&folder, &format!("{keys}\nproxy = 100")));
    let error = farthest(&carried, |frame, vertex| fine[frame][vertex]);
    assert!(error > 0.0 && error < 0.1 && fine[90][624].distance(fine[0][624]) > 0.5, "{error}");
    assert!(folder.drape("info worn.toml", 0).out.contains("about 100 particles"));

    folder.drape("run worn.toml --out a.obj --out a.glb", 0);
    let in_obj = folder.statements("a.obj", "v");
    assert_eq!((in_obj.len(), folder.statements("a.obj", "f").len()), (625, 24 * 24));
    for (words, baked) in in_obj.iter().zip(&carried[90]) {
        assert!(Vec3::from_array([0, 1, 2].map(|axis| words[axis].parse().unwrap())).distance(*baked) < 1e-5);
    }
    let glb = gltf::Gltf::open(folder.path("a.glb")).unwrap();
    let primitive = glb.meshes().next().unwrap().primitives().next().unwrap();
    assert_eq!(primitive.get(&gltf::Semantic::Positions).unwrap().count(), 625);
}
