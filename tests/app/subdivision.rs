//! Bakes whose faces are subdivided.

use bevy::prelude::Vec3;

use crate::folder::Folder;

const SHEET: &str = "seconds = 0.5\n[[cloth]]\ngrid.particles = [6, 5]\npins = [{ vertices = [0, 5] }]\n";

fn obj_vertices(folder: &Folder, name: &str) -> Vec<[f32; 3]> {
    folder.statements(name, "v").iter().map(|words| [0, 1, 2].map(|axis| words[axis].parse().unwrap())).collect()
}

#[test]
fn every_format_holds_the_same_finer_mesh_with_the_simulated_vertices_first() {
    let folder = Folder::new();
    folder.write("sheet.toml", SHEET).drape("run sheet.toml --fps 10 --out plain.pc2", 0);
    folder.drape("run sheet.toml --fps 10 --subdivide 2 --out fine.pc2 --out fine.obj --out fine.glb", 0);
    let (plain, fine) = (folder.point_cache("plain.pc2"), folder.point_cache("fine.pc2"));
    assert!(fine.len() == 6 && fine[5].len() == 21 * 17 && fine[5] == obj_vertices(&folder, "fine.obj"));
    assert!(plain.iter().zip(&fine).all(|(plain, fine)| fine.starts_with(plain)));
    let faces = folder.statements("fine.obj", "f");
    assert!(faces.len() == 20 * 16 && faces.iter().all(|face| face.len() == 4));

    // At rest, a grid's UVs are its places.
    for (uv, [x, _, z]) in folder.statements("fine.obj", "vt").iter().zip(&fine[0]) {
        let [u, v] = [0, 1].map(|axis| uv[axis].parse::<f32>().unwrap());
        assert!((u - 0.5 - x).abs() < 1e-6 && (v - 0.5 + z).abs() < 1e-6);
    }

    let glb = gltf::Gltf::open(folder.path("fine.glb")).unwrap();
    let primitive = glb.meshes().next().unwrap().primitives().next().unwrap();
    let reader = primitive.reader(|_| glb.blob.as_deref());
    let moves = reader.read_morph_targets().last().unwrap().0.unwrap();
    let last =
        Vec::from_iter(reader.read_positions().unwrap().zip(moves).map(|(at, by)| Vec3::from(at) + Vec3::from(by)));
    assert!(last.len() == fine[5].len() && last.iter().zip(&fine[5]).all(|(own, &at)| own.distance(at.into()) < 1e-5));
}

#[test]
fn a_cloth_that_is_cut_is_subdivided_as_it_ends() {
    let folder = Folder::new();
    let blade = "[[blade]]\nends = [[0.05, -2, -1], [0.05, 2, -1]]\npath = [[0.1, 0, 0, 0], [0.3, 0, 0, 2]]";
    folder.write("cut.toml", format!("{SHEET}{blade}")).drape("run cut.toml --out plain.obj", 0);
    folder.drape("run cut.toml --set subdivide=1 --out fine.obj --out fine.pc2", 0);
    let [plain, fine] = ["plain.obj", "fine.obj"].map(|name| obj_vertices(&folder, name));
    assert!(plain.len() > 30 && fine.starts_with(&plain) && folder.point_cache("fine.pc2").last() == Some(&fine));
    assert_eq!(folder.statements("fine.obj", "f").len(), 4 * folder.statements("plain.obj", "f").len());
}

#[test]
fn too_fine_a_bake_is_refused_before_the_cloth_is_built() {
    let folder = Folder::new();
    assert!(folder.drape("run scene.toml --subdivide 4 --out a.obj", 2).err.contains("--subdivide"));
    assert!(folder.drape("run scene.toml --set subdivide=1.5", 2).err.contains("whole number"));
    for name in ["a.obj", "a.pc2", "a.glb"] {
        let said =
            folder.drape(&format!("run flag --set cloth.0.grid.particles=[900,900] --subdivide 1 --out {name}"), 2);
        assert!(said.err.contains("3240000 vertices, over the limit of 1100000"), "{}", said.err);
    }
    assert!(folder.drape("run scene.toml --subdivide 1", 0).err.contains("--subdivide does nothing"));
}
