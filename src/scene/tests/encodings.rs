//! Every form of text file that the manual lists, with letters that are not ASCII.

use super::{Desk, SQUARE};

#[test]
fn each_encoding_and_line_end_keeps_a_name_with_accents() {
    let encodings: [fn(&str) -> Vec<u8>; 7] = [
        |text| text.into(),
        |text| format!("\u{FEFF}{text}").into(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| text.chars().map(|letter| u8::try_from(letter).unwrap()).collect(),
    ];
    let (desk, scene) = (Desk::new(), "variant.label = 'Ärmel'\n[[cloth]]\nmesh = 'a.obj'\nnode = 'Ärmel'\n");
    for (index, encode) in encodings.into_iter().enumerate() {
        for line_end in ["\n", "\r\n", "\r"] {
            for file_end in [&b""[..], b"\0", b"\x1A"] {
                let saved = |text: &str| [&encode(&text.replace('\n', line_end))[..], file_end].concat();
                let opened = desk.write("a.obj", saved(&SQUARE.replace("Sheet", "Ärmel"))).open("a.toml", saved(scene));
                let opened = opened.unwrap_or_else(|error| panic!("{index} {line_end:?} {file_end:?}: {error}"));
                assert_eq!(opened.variants[0].title(), "Ärmel");
                assert_eq!(opened.cloths[0].source.loaded().unwrap().nodes[0].name, "Ärmel");
            }
        }
    }
}

#[test]
fn utf_32_is_refused_by_name() {
    for bytes in [u32::to_le_bytes, u32::to_be_bytes] {
        let file: Vec<u8> = "\u{FEFF}[[cloth]]".chars().map(u32::from).flat_map(bytes).collect();
        assert!(Desk::new().open("a.toml", file).err().unwrap().cause.contains("UTF-32"));
    }
}

#[test]
fn a_file_is_found_however_its_accents_are_stored() {
    for (on_disk, in_scene) in [("re\u{301}ve\u{30C}", "Révě"), ("Ёж", "е\u{308}ж"), ("か\u{3099}", "が")] {
        let desk = Desk::new();
        let scene =
            desk.write(&format!("{on_disk}.obj"), SQUARE).open("a.toml", format!("cloth.mesh = '{in_scene}.obj'"));
        assert_eq!(scene.unwrap().cloths[0].source.vertex_count(), 4);
    }
}
