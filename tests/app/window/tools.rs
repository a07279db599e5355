//! The toolbar's tools.

use bevy::math::Vec2;

use crate::window_driver::{Window, number, pixel, vec3};

#[test]
#[ignore = "needs a display"]
fn pins_are_brushed_on_and_off_and_a_fan_blows_the_freed_curtain() {
    let mut window = Window::open("curtain --set air.wind=[0,0,0]");
    let calm = window.run_for(1.0);
    let (middle, pins) = (pixel(&calm["cloths"][0]["centre"]["screen"]), number(&calm["cloths"][0]["pins"]));
    let stroke = |window: &mut Window, reach: f32| {
        window.point_at(middle - Vec2::X * reach);
        window.send("mousedown 1");
        window.point_at(middle + Vec2::X * reach);
        number(&window.send("mouseup 1")["cloths"][0]["pins"])
    };
    window.click("Pin");
    let brushed = stroke(&mut window, 80.0);
    assert!(brushed > pins + 30.0, "{brushed}");
    window.click("Brush unpins");
    window.click_beside("Brush radius", 0.0);
    window.send("key 3 0 Return");
    assert_eq!(stroke(&mut window, 100.0), pins);

    window.send("key w");
    window.point_at(middle);
    let placed = window.send("click 1");
    assert!(placed["scene_text"].as_str().unwrap().contains("[[fan]]"), "{placed}");
    window.until("the curtain gives", |status| vec3(&status["cloths"][0]["centre"]["world"]).z < -0.1);
    assert_eq!(placed["eye"], calm["eye"], "no tool turned the camera");
}
