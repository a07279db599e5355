//! Putting a scene together, in the real window.

use bevy::math::Vec2;

use super::cloth;
use crate::window_driver::{Window, number, pixel};

/// A block of 110 × 110 × 60 cm, with Z up, 50 m from the origin.
const BLOCK: &str = "v 5000 300 0\nv 5110 300 0\nv 5000 410 0\nv 5110 410 0\n\
    v 5000 300 60\nv 5110 300 60\nv 5000 410 60\nv 5110 410 60\n\
    f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n";

#[test]
#[ignore = "needs a display"]
fn a_collider_is_added_from_a_file_and_a_sheet_falls_on_it() {
    let mut window = Window::open("empty --set cloth.0.grid.particles=[16,16]");
    window.folder.write("block.obj", BLOCK);
    window.click("Objects");
    window.click("Mesh file");
    window.until("the dialog is open", |status| status["dialog"] == true);
    window.send("key slash");
    window.enter("/block.obj");
    let added = window.notice("centimetres, with Z up");
    assert!(added["paused"] == true && added["time"] == 0.0 && added["tool"] == "Arrange", "{added}");

    let knob = pixel(&window.click("Select Sheet")["widgets"]["Move along Y"]);
    window.point_at(knob);
    window.send("mousedown 1");
    window.point_at(knob + Vec2::Y * 60.0);
    let lowered = number(&cloth(&window.send("mouseup 1"))["lowest"]);
    assert!((0.7..1.1).contains(&lowered), "{lowered}");

    window.click("Let it fall");
    let fallen = window.run_for(1.0);
    let (middle, hem) = (number(&cloth(&fallen)["centre"]["world"][1]), number(&cloth(&fallen)["lowest"]));
    assert!((0.5..0.62).contains(&middle) && (0.2..0.5).contains(&hem), "it lies on the block: {middle}, {hem}");
}
