//! Undo and the timeline.

use bevy::math::Vec2;

use super::cloth;
use crate::window_driver::{Window, number, pixel};

#[test]
#[ignore = "needs a display"]
fn a_pin_is_undone_and_the_timeline_goes_back_and_on() {
    let mut window = Window::open("flag --set cloth.0.grid.particles=[17,13]");
    window.run_for(0.5);
    let paused = window.click("Pause");
    let pins = number(&cloth(&paused)["pins"]);
    window.point_at(pixel(&cloth(&paused)["centre"]["screen"]));
    ["keydown shift", "mousedown 1", "mouseup 1", "keyup shift"].into_iter().for_each(|event| _ = window.send(event));
    window.click("Step");
    window.until("there is a new pin", |status| number(&cloth(status)["pins"]) == pins + 1.0);
    let undone = window.send("key ctrl+z");
    assert_eq!((number(&cloth(&undone)["pins"]), &undone["time"]), (pins, &paused["time"]));
    window.click("Redo");
    window.click("Step");
    window.until("the pin is back", |status| number(&cloth(status)["pins"]) == pins + 1.0);

    window.click("Pause");
    window.run_for(1.0);
    let stopped = window.send("key space");
    let (last, middle) = (number(&stopped["time"]), pixel(&stopped["widgets"]["Timeline"]));
    window.point_at(middle + Vec2::X * 200.0);
    window.send("mousedown 1");
    window.point_at(middle - Vec2::X * 200.0);
    let earlier = window.send("mouseup 1");
    // The timeline reaches from the start, and is about 740 pixels long.
    let share = number(&earlier["time"]) / last;
    assert!((0.15..0.35).contains(&share) && earlier["paused"] == true, "{share}");
    window.click("Go on");
    assert!(number(&cloth(&window.run_for(0.5))["max_stretch"]) < 0.2);
}
