//! Seams and pressure.

use crate::window_driver::{Window, number};

#[test]
#[ignore = "needs a display"]
fn the_shirt_is_sewn_and_stays_on_its_form() {
    let mut window = Window::open("shirt --set cloth.0.cell=0.04");
    let worn = window.run_for(2.5);
    assert!(number(&worn["cloths"][0]["lowest"]) > 0.7 && !worn["notices"].to_string().contains("seam"), "{worn}");
}

#[test]
#[ignore = "needs a display"]
fn a_seam_that_cannot_close_is_named() {
    let pinned = "--set cloth.0.stitches=[{vertices=[0],to=[1000]}] --set cloth.0.pins=[{vertices=[0,1000]}]";
    Window::open(&format!("flag {pinned}")).notice("`stitches.0` cannot close");
}
