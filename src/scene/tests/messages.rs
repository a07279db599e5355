//! What a fault in a scene file's keys is called, and where it is put.

use super::Desk;

/// The message from the line number on.
pub fn refusal(text: &str) -> String {
    let error = Desk::new().open("a.toml", text).err().unwrap_or_else(|| panic!("this opened:\n{text}")).to_string();
    error.split_once("a.toml:").unwrap().1.into()
}

#[test]
fn a_path_entry_of_seven_numbers_is_told_what_an_entry_holds() {
    for entry in ["[1, 0, 0.5, 0, 0, 90, 0]", "[1,0,1,0,0,90,0]", "[1, 0,1,0, 0,90,0]"] {
        assert_eq!(
            refusal(&format!("[[cloth]]\n[[collider]]\nplane = {{}}\npath = [\n{entry},\n]")),
            "5:1: collider.0.path.0: expected a list of 4, [time, x, y, z], found a list of 7"
        );
    }
}

#[test]
fn decimal_commas_are_blamed_where_they_fit() {
    for position in ["[0,5, 1, 0]", "[0,5,1,0]", "[0,5, -1,5, 2,25]"] {
        assert!(refusal(&format!("cloth.position = {position}")).contains("not a comma"), "{position}");
    }
    assert!(!refusal("cloth.position = [0, 5, 1, 0]").contains("comma"));
}

#[test]
fn each_kind_of_fault_has_its_line_its_key_and_its_cause() {
    for (text, expected) in [
        ("[[cloth]]\ngrain = 400", "2:9: cloth.0.grain: 400 is out of range: it must be from -360 to 360"),
        ("[[cloth]]\nposition = [0,\n1e6, 0]", "3:1: cloth.0.position.1: 1000000 is out of range"),
        ("[[cloth]]\nSCALE = 1\nscale = 2", "3:9: cloth.0.scale: given twice; keys ignore case"),
        ("[[cloth]]\ngrid = {}\nmesh = 'a.obj'", "3:8: cloth.0.mesh: give `grid` or `mesh`, not both"),
        ("[[cloth]]\ngrid = 3", "2:8: cloth.0.grid: expected a table such as { size = … }, found the number 3"),
        ("[[cloth]]\nfabric = 'slik'", "2:10: cloth.0.fabric: unknown name \"slik\"; did you mean `silk`?"),
        ("[[cloth]]\nshrink = [0, 0]", "2:10: cloth.0.shrink: unknown key; it belongs in one of a cloth's `regions`"),
        ("[[cloth]]\nkeys_of_source = {}", "2:18: cloth.0.keys_of_source: unknown key"),
        (
            "[[cloth]]\npins = [{}]",
            "2:9: cloth.0.pins.0: a pin needs one of: vertices, top, box, material, group, paint",
        ),
        ("[cloth.pins]\ntop = 0\npath = [[2, 0, 0, 0],\n[1, 0, 0, 0]]", "4:1: cloth.pins.path.1: each entry is [time,"),
        ("[[variant]]\nsubsteps = 1.5", "2:12: variant.0.substeps: expected a whole number or \"auto\""),
        ("[[variant]]\nlabl = 'a'", "2:8: variant.0.labl: unknown key; did you mean `label`?"),
        ("[[variant]]\ntolerance = 2", "2:13: variant.0.tolerance: 2 is out of range"),
        ("variant = [{}, {}, {}, {}, {}, {}, {}, {}]", "1:11: variant: 8 of these is over the limit of 7"),
        ("collider.plane = { size = 1 }", "1:27: collider.plane.size: unknown key; this table takes none"),
    ] {
        let said = refusal(text);
        assert!(said.starts_with(expected), "wanted `{expected}`, got `{said}`");
    }
}
