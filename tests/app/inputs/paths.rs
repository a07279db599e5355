//! Names and paths in a scene file as people write them, and things that are not files.

use super::assert_says;
use crate::folder::{Folder, SCENE, SQUARE};

#[test]
fn however_a_path_or_a_key_is_written_the_result_is_the_same() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("Mes Modèles")).unwrap();
    // The second has its accent stored as a Mac stores it.
    for name in ["Mes Modèles/table.OBJ", "Mes Modèles/carre\u{301}.obj", "Mes Modèles/square.obj"] {
        folder.write(name, SQUARE);
    }
    let bake = |scene: &[u8]| {
        folder.write("Other.TOML", scene).drape("run other.toml --out a.pc2", 0);
        folder.point_cache("a.pc2")
    };
    let clean = bake(SCENE.as_bytes());
    let paths = [
        r#""Mes Modèles/table.OBJ""#,
        r#""mes modÈles/TABLE.obj""#,
        r#""Mes Modèles\\table.obj""#,
        r#""Mes Modèles\table.obj""#,
        r#"".\Mes Modèles\square.obj""#,
        r#"'Mes Modèles\..\SQUARE.OBJ'"#,
        r#"'Mes Modèles/carré.obj'"#,
        r#"'C:\Users\artist\Mes Modèles\table.obj'"#,
        r#"' square.obj '"#,
    ];
    for path in paths {
        assert_eq!(bake(SCENE.replace("\"square.obj\"", path).as_bytes()), clean, "{path}");
    }
    assert_eq!(bake(SCENE.to_uppercase().as_bytes()), clean);
    assert_eq!(bake(format!("{SCENE}\u{1A}").as_bytes()), clean);
    let accented = SCENE.replace("square", "Mes Modèles/table");
    assert_eq!(bake(&[b"# cr\xE9\xE9 \x93ici\x94\n", accented.as_bytes()].concat()), clean, "Latin-1 among UTF-8");
    assert_eq!(bake(&accented.chars().map(|letter| letter as u8).collect::<Vec<u8>>()), clean, "Latin-1");
    assert_eq!(bake(&accented.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<u8>>()), clean, "UTF-16");
}

#[test]
fn each_slip_in_a_scene_file_is_named() {
    let slips = [
        ("{ vertices = [0, 1] }", "{ top = 0,02 }", "not a comma"),
        ("fabric = \"cotton\"", "position = [0,5, 1, 0]", "with a point, not a comma"),
        ("fabric = \"cotton\"", "position = [0,5; 1; 0]", "with a point, not a comma"),
        ("0.2", "\"0,2\"", "with a point, not a comma"),
        ("0.2", ".2", "a digit before the point"),
        ("0.2", "\u{A0}0.2", "no-break"),
        ("\"cotton\"", "“cotton”", "straight quotes"),
        ("fabric = \"cotton\"", "color = '#b0303080'", "cloth is opaque"),
        ("fabric = \"cotton\"", "color = #b03030", "put a colour in quotes"),
        ("fabric = \"cotton\"", "self_collision = True", "lower case"),
        ("fabric = \"cotton\"", "Mesh = \"square.obj\"", "given twice"),
        ("fabric = \"cotton\"", "up = \"w\"", "cloth.0.up: unknown name"),
        ("square.obj", "sqare.obj", "sqare.obj: cannot be read: no such file; did you mean `square.obj`?"),
        ("square.obj", "square.fbx", "only .obj, .gltf and .glb"),
        ("square.obj", "", "expected the name of a file"),
        ("square.obj", ".", "this is a folder"),
        ("0.2", "0.2\n[solver]\niterations = 9", "did you mean `max_iterations`?"),
        ("0.2", "0.2\n[solver]\nsubsteps = 10001", "from 1 to 10000"),
    ];
    for (from, to, cause) in slips {
        let said = Folder::new().write("scene.toml", SCENE.replace(from, to)).drape("info scene.toml", 2).err;
        assert_says(&said, cause);
        assert_says(&said, "error: scene.toml:");
    }
}

#[test]
fn what_is_no_file_or_too_large_is_refused_unread() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("folder.obj")).unwrap();
    assert_says(&folder.drape("info folder.obj", 2).err, "this is a folder");
    assert_says(&folder.drape("info scene.toml --set cloth.0.mesh=folder.obj", 2).err, "this is a folder");
    for (name, megabytes) in [("big.toml", 16), ("big.obj", 500), ("big.glb", 500)] {
        std::fs::File::create(folder.path(name)).unwrap().set_len(megabytes * 1_000_000 + 1).unwrap();
        assert_says(&folder.drape(&format!("info {name}"), 2).err, &format!("over the limit of {megabytes} MB"));
    }
    #[cfg(unix)]
    {
        let _socket = std::os::unix::net::UnixListener::bind(folder.path("socket.glb")).unwrap();
        assert_says(&folder.drape("info socket.glb", 2).err, "a device or a pipe");
    }
    // Its first line is wrong, so the message shows that the count came before the parsing.
    let crowd = "v wrong\r\n".to_owned() + &" v 0 0 0\r\n".repeat(1_100_000);
    assert_says(&folder.write("a.obj", crowd).drape("info a.obj", 2).err, "over the limit of 1100000 vertices");

    // The first cloth would fail to build, so the message shows that the count came first.
    let cloths = "[[cloth]]\ngrid = { size = [0, 1], particles = [1000, 1000] }\n".repeat(2);
    assert_says(&folder.write("a.toml", cloths).drape("info a.toml", 2).err, "2000000 particles is over the limit");
    let pins = format!("[[cloth]]\ngrid = {{ particles = [1000, 1000] }}\npins = [{}]", "{ top = 1 },".repeat(101));
    assert_says(
        &folder.write("a.toml", pins).drape("info a.toml", 2).err,
        "pins and regions times vertices is over the limit",
    );
}
