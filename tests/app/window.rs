//! The real window, with real mouse and key events. Run these under a display with `--ignored`.

mod arranging;
mod bodies;
mod files;
mod looks;
mod moments;
mod sewing;
mod tools;
mod tour;

use bevy::math::Vec2;
use serde_json::Value;

use crate::window_driver::{Window, number, pixel, vec3};

fn cloth(status: &Value) -> &Value {
    &status["cloths"][0]
}

#[test]
#[ignore = "needs a display"]
fn explicit_blows_up_and_both_ways_on_recover() {
    let mut window = Window::open("curtain --set cloth.0.fabric=wool");
    let calm = vec3(&cloth(&window.run_for(1.2))["centre"]["world"]);
    for (button, method) in [("Back to implicit", "bdf2"), ("On to Euler-Cromer", "euler-cromer")] {
        window.click("Explicit");
        let blown = window.until("it blows up", |status| cloth(status)["blown_up"] == true);
        assert_eq!(cloth(&blown)["integrator"], "explicit-euler");
        assert!(number(&cloth(&blown)["max_stretch"]) > 1.0);
        window.click(button);
        let after = window.run_for(0.2);
        assert_eq!((&cloth(&after)["integrator"], &cloth(&after)["blown_up"]), (&method.into(), &false.into()));
        assert!(
            number(&cloth(&after)["max_stretch"]) < 0.5 && vec3(&cloth(&after)["centre"]["world"]).distance(calm) < 0.6
        );
        assert_eq!(number(&cloth(&after)["substeps"]) > 10.0, method == "euler-cromer");
    }
    assert_eq!(cloth(&window.click("Implicit"))["integrator"], "bdf2");
    window.click("Explicit");
    window.until("it blows up again", |status| cloth(status)["blown_up"] == true);
}

#[test]
#[ignore = "needs a display"]
fn scissors_cut_a_piece_off_and_it_falls() {
    let mut window = Window::open("curtain --set air.wind=[0,0,0]");
    let whole = window.run_for(1.0);
    let middle = pixel(&cloth(&whole)["centre"]["screen"]);
    window.click("Cut");
    window.point_at(middle + Vec2::new(-420.0, 10.0));
    window.send("mousedown 1");
    for place in [[-100.0, 60.0], [100.0, 70.0], [420.0, 20.0]] {
        window.point_at(middle + Vec2::from(place));
    }
    window.send("mouseup 1");
    let cut = window.run_for(1.0);
    let [before, after] =
        [&whole, &cut].map(|status| ["particles", "pins", "lowest"].map(|it| number(&cloth(status)[it])));
    assert!(
        after[0] > before[0] + 50.0 && after[1] == before[1] && after[2] < before[2] - 0.1,
        "{before:?}, {after:?}"
    );
    assert_eq!(cut["eye"], whole["eye"], "the drag must not turn the camera");
    assert_eq!(cloth(&window.send("key r"))["particles"], cloth(&whole)["particles"]);
}

#[test]
#[ignore = "needs a display"]
fn a_vertex_is_dragged_pinned_and_reset() {
    let mut window = Window::open("curtain --set air.wind=[0,0,0]");
    window.run_for(1.5);
    let paused = window.send("key space");
    let start = window.send("key r");
    assert!(paused["paused"] == true && number(&paused["time"]) > 1.5 && number(&start["time"]) == 0.0);
    assert!(vec3(&cloth(&start)["centre"]["world"]).distance([0.0, 1.05, 0.0].into()) < 1e-3);

    let middle = pixel(&cloth(&start)["centre"]["screen"]) + Vec2::Y * 80.0;
    let hovering = window.point_at(middle);
    assert_eq!(hovering["hovers_vertex"], true);
    window.send("mousedown 1 key space");
    let level = vec3(&window.point_at(middle + Vec2::new(70.0, -110.0))["hand"]);
    window.send("click 5");
    let held = window.run_for(1.0);
    let [from, vertex, hand] =
        [&cloth(&hovering)["last_hovered"]["world"], &cloth(&held)["last_hovered"]["world"], &held["hand"]].map(vec3);
    assert!(vertex.distance(hand) < 0.03 && vertex.distance(from) > 0.3, "{from} went to {vertex}, for {hand}");
    assert!(
        hand.distance(vec3(&held["eye"])) < level.distance(vec3(&held["eye"])) - 0.05,
        "the wheel brings it nearer"
    );
    assert_eq!(held["eye"], start["eye"], "the camera stays out of a drag");

    window.send("key space");
    window.send("mouseup 1");
    window.send("keydown shift");
    window.send("click 1");
    let pinned = window.send("keyup shift key space");
    assert_eq!(cloth(&window.run_for(0.3))["pins"], 8);
    window.send("mousedown 1");
    window.point_at(middle + Vec2::new(20.0, -130.0));
    window.run_for(0.5);
    window.send("mouseup 1");
    let moved = window.run_for(0.3);
    assert!(
        pixel(&cloth(&moved)["last_hovered"]["screen"]).x < pixel(&cloth(&pinned)["last_hovered"]["screen"]).x - 30.0
    );
    window.click("Add copy");
    window.click("Remove copy");
    let rebuilt = window.run_for(0.1);
    assert_eq!(cloth(&rebuilt)["pins"], 8, "a rebuild keeps the pins");
    window.point_at(pixel(&cloth(&rebuilt)["last_hovered"]["screen"]));
    window.send("keydown shift");
    window.send("click 1");
    window.send("keyup shift");
    assert_eq!(cloth(&window.run_for(0.1))["pins"], 7);

    window.point_at(Vec2::new(1230.0, 80.0));
    window.send("mousedown 1");
    assert!(
        vec3(&window.send("mousemove_relative -- -100 0")["eye"]).distance(vec3(&start["eye"])) > 0.3,
        "the background orbits"
    );
}

#[test]
#[ignore = "needs a display"]
fn one_drag_pulls_every_copy_and_one_blows_up_alone() {
    let mut window = Window::open("side-by-side --set air.density=1.2");
    window.send("key space");
    let start = window.send("key r");
    let middle = pixel(&start["cloths"][2]["centre"]["screen"]);
    window.point_at(middle);
    window.send("mousedown 1 key space");
    window.point_at(middle - Vec2::Y * 70.0);
    let held = window.run_for(1.5);
    for copy in held["cloths"].as_array().unwrap() {
        assert!((vec3(&copy["last_hovered"]["world"]).y - vec3(&held["hand"]).y).abs() < 0.05, "{copy}");
    }
    window.send("mouseup 1");
    window.click("Copy 3");
    window.click("Explicit");
    window.until("the third blows up", |status| status["cloths"][2]["blown_up"] == true);
    for page in ["Plots", "Stability", "Inside the solve"] {
        window.click(page);
    }
    let later = window.run_for(0.3);
    assert!([0, 1, 3].iter().all(|&copy| later["cloths"][copy]["blown_up"] == false));
    assert_eq!(window.click("Remove copy")["cloths"].as_array().unwrap().len(), 3);
}

#[test]
#[ignore = "needs a display"]
fn the_panel_changes_the_running_cloth_and_a_ball_pushes_it() {
    let mut window = Window::open("curtain --set air.wind=[0,0,0]");
    window.click("Fabric");
    let before = window.run_for(1.2);
    let coarser = window.click_beside("Resolution", -35.0);
    assert!(number(&cloth(&coarser)["particles"]) < 1400.0 && number(&coarser["time"]) > number(&before["time"]));
    assert!(number(&cloth(&window.run_for(0.5))["max_stretch"]) < 0.3);
    window.click_beside("Resolution", 50.0);
    window.send("key 3 6");
    assert_eq!(cloth(&window.send("key Return"))["particles"], 36 * 26, "a number can be typed");
    window.click("Fabric");

    window.click("Objects");
    window.click("Ball");
    let added = window.send("key d");
    let count = |status: &Value| status["colliders"].as_array().unwrap().len();
    let ball = |status: &Value| {
        status["colliders"]
            .as_array()
            .unwrap()
            .iter()
            .max_by(|a, b| number(&a["world"][2]).total_cmp(&number(&b["world"][2])))
            .cloned()
    };
    window.point_at(pixel(&ball(&added).unwrap()["screen"]));
    window.send("mousedown 1");
    window.send("click --repeat 4 --delay 10 4");
    let pushed = window.run_for(1.0);
    assert!(
        number(&cloth(&pushed)["contacts"]) > 0.0 && vec3(&cloth(&pushed)["centre"]["world"]).z < -0.05,
        "{pushed}"
    );
    window.send("mouseup 1");
    assert_eq!(count(&window.send("key Delete")), count(&added), "only Arrange deletes");
    window.send("key a");
    assert_eq!(count(&window.send("key Delete")), count(&added) - 1);
}

#[test]
#[ignore = "needs a display"]
fn the_spring_opens_from_the_menu_and_its_bob_is_dragged() {
    let mut window = Window::open("flag");
    window.click("Scene");
    window.click("spring");
    window.until("it has opened", |status| status["scene"] == "spring");
    window.send("key space");
    let bob = pixel(&window.send("key r")["bobs"][0]["screen"]);
    window.point_at(bob);
    window.send("mousedown 1");
    window.point_at(bob + Vec2::X * 100.0);
    let released = window.send("mouseup 1");
    let [exact, simulated] = [0, 1].map(|bob| number(&released["bobs"][bob]["world"][0]));
    assert!(exact > 0.65 && (exact - simulated).abs() < 1e-5, "{exact}, {simulated}");
    window.send("key space");
    // Implicit Euler keeps 1/(1 + 0.1) of the energy in each step: under 1% of the swing after 5 s.
    assert!((2.0 * number(&cloth(&window.run_for(5.0))["centre"]["world"][0])).abs() < 0.01);
}
