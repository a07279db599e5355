//! Colliders with mass.

use bevy::math::Vec2;

use crate::window_driver::{Window, number, pixel, vec3};

#[test]
#[ignore = "needs a display"]
fn a_thrown_ball_pushes_the_curtain_and_a_reset_removes_it() {
    let mut window = Window::open("curtain --set air.wind=[0,0,0]");
    let calm = window.run_for(1.0)["cloths"][0]["centre"].clone();
    window.point_at(pixel(&calm["screen"]) - Vec2::Y * 30.0);
    assert_eq!(window.send("key b")["bodies"].as_array().unwrap().len(), 1);
    window.until("the curtain gives", |status| vec3(&status["cloths"][0]["centre"]["world"]).z < -0.04);
    let after = window.run_for(1.5);
    assert!(number(&after["bodies"][0]["world"][1]) > 0.0, "it is on the floor: {}", after["bodies"]);
    assert!(window.send("key r")["bodies"].as_array().unwrap().is_empty());
}
