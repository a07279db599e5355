//! The tour, in the real window.

use serde_json::Value;

use super::cloth;
use crate::window_driver::Window;

fn shows(status: &Value, widget: &str) -> bool {
    status["widgets"][widget].is_array()
}

#[test]
#[ignore = "needs a display"]
fn the_tour_sets_up_points_and_notices() {
    let mut window = Window::open("spring");
    window.click("Add copy");
    window.click("Tour");
    let first = window.until("the first step points", |status| shows(status, "Ring round Explicit"));
    assert!(first["scene"] == "curtain (tour)" && shows(&first, "Step 1 of 14"));
    window.click("Explicit");
    window.until("it blows up", |status| shows(status, "Done") && cloth(status)["blown_up"] == true);

    window.click("Experiment");
    window.click("2. Phase drift");
    window.until("the spring is set up", |status| status["scene"] == "spring (tour)");
    window.click("Next");
    window.until("Next has done it", |status| shows(status, "Done") && cloth(status)["integrator"] == "euler-cromer");

    window.click("Close tour");
    window.click("Scene");
    let back = window.click("Back to my spring");
    assert!(back["scene"] == "spring" && back["cloths"].as_array().unwrap().len() == 2 && !shows(&back, "Next"));
}
