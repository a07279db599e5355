//! Colliders with mass, from a scene file to a bake.

use bevy::math::{Quat, Vec3};
use gltf::animation::util::ReadOutputs;

use crate::folder::Folder;

const TRAMPOLINE: &str = r#"
seconds = 3
[[cloth]]
grid = { size = [1, 1], particles = [17, 17] }
fabric = "denim"
pins = [{ box = [[-1, -1, -1], [-0.49, 1, 1]] }, { box = [[0.49, -1, -1], [1, 1, 1]] }]
[[collider]]
box = { size = [0.2, 0.2, 0.2] }
position = [0, 0.3, 0]
mass = 2
"#;

/// The baked poses of the node with this name.
fn poses(folder: &Folder, name: &str) -> Vec<(Vec3, Quat)> {
    let file = gltf::Gltf::open(folder.path("a.glb")).unwrap();
    let (mut places, mut turns) = (Vec::new(), Vec::new());
    for channel in file.animations().next().unwrap().channels().filter(|it| it.target().node().name() == Some(name)) {
        match channel.reader(|_| file.blob.as_deref()).read_outputs().unwrap() {
            ReadOutputs::Translations(keys) => places.extend(keys.map(Vec3::from)),
            ReadOutputs::Rotations(keys) => turns.extend(keys.into_f32().map(Quat::from_array)),
            _ => panic!("{name} is not rigid"),
        }
    }
    assert!(!places.is_empty() && places.len() == turns.len(), "{name}");
    places.into_iter().zip(turns).collect()
}

fn baked(more: &str, arguments: &str) -> Folder {
    let folder = Folder::new();
    folder
        .write("a.toml", format!("{TRAMPOLINE}{more}"))
        .drape(&format!("run a.toml -o a.glb -o a.pc2 {arguments}"), 0);
    folder
}

#[test]
fn a_bake_has_a_body_on_its_parabola_and_then_on_the_cloth() {
    let ball = "[[collider]]\nsphere = {}\nposition = [5, 0, 0]\nvelocity = [1, 4, 0]\nspin = [0, 400, 0]\nmass = 1\n";
    let folder = baked(ball, "--fps 25 --set settle=0.5");
    for (frame, (place, turn)) in poses(&folder, "collider_1").into_iter().enumerate().take(26) {
        let time = frame as f32 / 25.0;
        assert!(
            place.distance(Vec3::new(5.0 + time, 4.0 * time - 4.905 * time * time, 0.0)) < 0.02,
            "{frame}: {place}"
        );
        assert!(turn.angle_between(Quat::from_rotation_y(400f32.to_radians() * time)) < 0.01, "{frame}");
    }
    let ((crated, _), cloth) = (poses(&folder, "collider_0")[75], folder.point_cache("a.pc2")[75][144]);
    // Coarse cloth that is bent round the crate's edges passes a little below its middle.
    assert!(cloth[1] < -0.03 && (0.102..0.115).contains(&(crated.y - cloth[1])), "{crated} {cloth:?}");
}

#[test]
fn bodies_meet_each_other_and_colliders_with_no_mass() {
    let others = "[[collider]]\nplane = {}\nposition = [0, -1, 0]\n\
        [[collider]]\ncapsule = {}\nposition = [3, 0, 0]\nrotation = [90, 0, 0]\nscale = 2\nmass = 1\n\
        [[collider]]\nbox = {}\nposition = [6, -0.5, 0]\npath = [[1, 0, 0, 0], [2, 0, 1, 0]]\n\
        [[collider]]\nbox = {}\nposition = [6, 0.1, 0]\nmass = 1\n\
        [[collider]]\nmesh = \"wedge.obj\"\nposition = [5.9, 0.4, -0.1]\nmass = 1\n";
    let folder = Folder::new();
    folder.write("wedge.obj", "v 0 0 0\nv .3 0 0\nv 0 .3 0\nv 0 0 .3\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
    folder.write("a.toml", format!("{TRAMPOLINE}{others}")).drape("run a.toml -o a.glb", 0);
    for (name, height) in [("collider_2", -0.8), ("collider_4", 1.0), ("collider_5", 1.25)] {
        let (place, _) = poses(&folder, name)[90];
        assert!((place.y - height).abs() < 0.01, "{name}: {place}");
    }
}

#[test]
fn each_copy_has_a_body_of_its_own() {
    let alone = poses(&baked("", ""), "collider_0");
    let copies = baked("[[variant]]\nlabel = \"a\"\n[[variant]]\nlabel = \"b\"\n", "");
    for name in ["collider_0 (a)", "collider_0 (b)"] {
        let own = poses(&copies, name);
        assert!(own[0].0.x.abs() > 0.5 && own.iter().zip(&alone).all(|(a, b)| (a.0.y - b.0.y).abs() < 1e-4), "{name}");
    }
}

#[test]
fn pins_that_follow_a_body_hang_it_from_the_cloth() {
    let scene = "seconds = 8\n[[cloth]]\ngrid = { size = [0.2, 1], particles = [3, 9] }\nrotation = [90, 0, 0]\n\
        fabric = { stretch = 1000, density = 0.1 }\n\
        pins = [{ top = 0.01 }, { box = [[-1, -1, -1], [1, -0.49, 1]], follow = 0 }]\n\
        [[collider]]\nsphere = { radius = 0.1 }\nposition = [0, -0.61, 0]\nmass = 2\n";
    let folder = Folder::new();
    folder.write("a.toml", scene).drape("run a.toml -o a.glb --fps 1", 0);
    let stretch = -0.61 - poses(&folder, "collider_0")[8].0.y;
    assert!((stretch / (2.01 * 9.81 / 200.0) - 1.0).abs() < 0.02, "{stretch}");
}

#[test]
fn what_cannot_have_mass_is_refused_by_its_key() {
    let folder = Folder::new();
    let cases = [
        ("plane = {}\nmass = 1", "collider.1.plane"),
        ("box = {}\nmass = 1\npath = [[1, 0, 1, 0]]", "collider.1.path"),
        ("box = {}\nmass = 1\nturn = [[1, 0, 9, 0]]", "collider.1.turn"),
        ("box = {}\nmass = 0", "collider.1.mass"),
        ("box = {}\nvelocity = [1, 0, 0]", "collider.1.velocity"),
        ("box = {}\nmass = 1\nvelocity = [2000, 0, 0]", "collider.1.velocity"),
        ("mesh = \"square.obj\"\nmass = 1", "collider.1.mesh: this mesh is flat"),
        ("mesh = \"square.obj\"\nmass = 1\nhollow = true", "collider.1.hollow"),
        ("mesh = \"built-in:figure.glb\"\nmass = 1\nclip = \"Dance\"", "collider.1.clip"),
    ];
    for (keys, named) in cases {
        let said = folder.write("a.toml", format!("{TRAMPOLINE}[[collider]]\n{keys}\n")).drape("run a.toml", 2);
        assert!(said.err.contains("a.toml:") && said.err.contains(named), "{keys}: {}", said.err);
    }
}

#[test]
fn a_body_goes_through_cloth_only_if_that_is_too_weak_for_it() {
    for (strength, holds) in [(3000, true), (60, false)] {
        let folder = baked("", &format!("--seconds 1.5 --set cloth.0.fabric={{preset='denim',strength={strength}}}"));
        let (height, vertices) = (poses(&folder, "collider_0")[45].0.y, folder.point_cache("a.pc2")[0].len());
        assert!(if holds { height > -0.1 && vertices == 289 } else { height < -2.0 && vertices > 289 }, "{height}");
    }
}
