//! The .glb, as the gltf crate reads it, and frames at any rate.

use crate::folder::Folder;

/// Positions, and normals.
type Pose = [Vec<[f32; 3]>; 2];

/// The key times, and the first mesh at each of them.
fn play(folder: &Folder, name: &str) -> (Vec<f32>, Vec<Pose>) {
    let file = gltf::Gltf::open(folder.path(name)).unwrap();
    let primitive = file.meshes().next().unwrap().primitives().next().unwrap();
    let channel = file.animations().next().unwrap().channels().next().unwrap();
    let (mesh, keys) = (primitive.reader(|_| file.blob.as_deref()), channel.reader(|_| file.blob.as_deref()));
    let Some(gltf::animation::util::ReadOutputs::MorphTargetWeights(weights)) = keys.read_outputs() else { panic!() };
    let weights: Vec<f32> = weights.into_f32().collect();
    let frames = weights.chunks(mesh.read_morph_targets().len()).map(|weights| {
        let mut pose: Pose = [mesh.read_positions().unwrap().collect(), mesh.read_normals().unwrap().collect()];
        for ((positions, normals, _), weight) in mesh.read_morph_targets().zip(weights) {
            for (sums, changes) in pose.iter_mut().zip([positions, normals]) {
                let parts = sums.as_flattened_mut().iter_mut().zip(changes.unwrap().flatten());
                parts.for_each(|(sum, change)| *sum += weight * change);
            }
        }
        pose
    });
    let frames = frames.collect();
    (keys.read_inputs().unwrap().collect(), frames)
}

/// The times of a .glb's frames.
pub fn key_times(folder: &Folder, name: &str) -> Vec<f32> {
    let file = gltf::Gltf::open(folder.path(name)).unwrap();
    let channel = file.animations().next().unwrap().channels().next().unwrap();
    channel.reader(|_| file.blob.as_deref()).read_inputs().unwrap().collect()
}

#[test]
fn a_glb_has_30_frames_a_second_and_normals_that_turn_with_the_cloth() {
    let folder = Folder::new();
    folder.drape("run scene.toml --out a.glb --out a.pc2", 0);
    let ((times, frames), steps) = (play(&folder, "a.glb"), folder.point_cache("a.pc2"));
    assert_eq!(times, Vec::from_iter((0..=6).map(|frame| frame as f32 / 30.0)));
    for ([positions, normals], step) in frames.iter().zip(steps.iter().step_by(2)) {
        assert!(positions.as_flattened().iter().zip(step.as_flattened()).all(|(a, b)| (a - b).abs() < 1e-6));
        // Vertex 1 is in one triangle, and its normal is that triangle's.
        let [a, b, c] = [0, 1, 2].map(|corner| nalgebra::Vector3::from(step[corner]));
        assert!(((b - a).cross(&(c - a)).normalize() - nalgebra::Vector3::from(normals[1])).norm() < 1e-5);
    }
    assert!(frames[6][1][1][2].abs() > 0.2, "the cloth should have swung");
}

#[test]
fn frames_are_on_time_at_any_rate() {
    let folder = Folder::new();
    // At a steady 1 m/s, a vertex's X is the time.
    folder.write(
        "s.toml",
        "seconds = 1\ngravity = [0, 0, 0]\nair.density = 0\n[[cloth]]\nmesh = 'square.obj'\nvelocity = [1, 0, 0]\n",
    );
    for (rate, fps, count) in
        [(60, 0.5, 1), (60, 1.0, 2), (60, 23.976, 24), (60, 24.0, 25), (7, 50.0, 51), (50, 144.0, 145)]
    {
        folder.drape(
            &format!("run s.toml --set solver.rate={rate} --fps {fps} --out a.glb --out a.pc2 --out f####.obj"),
            0,
        );
        let ((times, animation), cache) = (play(&folder, "a.glb"), folder.point_cache("a.pc2"));
        assert_eq!([times.len(), cache.len(), folder.names().len() - 5], [count; 3], "{fps}");
        for frame in 0..count {
            let in_sequence: f32 = folder.statements(&format!("f{frame:04}.obj"), "v")[0][0].parse().unwrap();
            let found = [times[frame], animation[frame][0][0][0], cache[frame][0][0], in_sequence];
            assert!(found.iter().all(|time| (time - frame as f32 / fps).abs() < 1e-4), "{fps}, {frame}: {found:?}");
        }
    }
}

#[test]
fn a_glb_grows_in_step_with_its_frames() {
    let folder = Folder::new();
    let [short, long] = [10, 100].map(|seconds| {
        folder.drape(&format!("run scene.toml --seconds {seconds} --out a.glb"), 0);
        folder.path("a.glb").metadata().unwrap().len()
    });
    assert!(long < 11 * short, "{short} and {long} bytes");
}

#[test]
fn a_glb_that_the_format_cannot_hold_is_refused_first() {
    let folder = Folder::new();
    let said = folder.drape("run scene.toml --seconds 3000 --out a.glb", 2);
    assert!(said.err.contains("90001 frames are over the limit of 65535"), "{}", said.err);
    let said = folder.drape("run swing --set cloth.0.grid.particles=[100,100] --seconds 600 --out a.glb", 2);
    assert!(said.err.contains("4.3 GB, over the limit of 4 GB"), "{}", said.err);
}

#[test]
fn a_glb_holds_a_meshs_own_picture_once_and_places_it_as_its_material_did() {
    let folder = Folder::new();
    image::RgbImage::new(2, 3).save(folder.path("weave.png")).unwrap();
    let mesh = "mtllib m.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 0 1\nvt 0 0\nvt 0.5 0\nvt 0 0.25\nf 1/1 2/2 3/3\n";
    folder.write("m.obj", mesh).write("m.mtl", "newmtl m\nmap_Kd -s 4 2 weave.png\n");
    folder.write("s.toml", "[[cloth]]\nmesh = 'm.obj'\n".repeat(2)).drape("run s.toml --seconds 0 --out a.glb", 0);

    let file = gltf::Gltf::open(folder.path("a.glb")).unwrap();
    assert_eq!((file.meshes().len(), file.images().len()), (2, 1));
    for primitive in file.meshes().flat_map(|mesh| mesh.primitives()) {
        let uvs = primitive.reader(|_| file.blob.as_deref()).read_tex_coords(0).unwrap().into_f32();
        assert_eq!(uvs.collect::<Vec<_>>(), [[0.0, 1.0], [2.0, 1.0], [0.0, 0.5]]);
        let texture = primitive.material().pbr_metallic_roughness().base_color_texture().unwrap().texture();
        let gltf::image::Source::View { view, .. } = texture.source().source() else { panic!() };
        let held = &file.blob.as_ref().unwrap()[view.offset()..][..view.length()];
        assert_eq!(held, std::fs::read(folder.path("weave.png")).unwrap());
    }
}
