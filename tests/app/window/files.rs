//! Files, through the real dialogs.

use bevy::math::Vec2;

use super::cloth;
use crate::folder::SCENE;
use crate::pictures::{gif, is_red, png, share};
use crate::window_driver::{Window, number, pixel};

#[test]
#[ignore = "needs a display"]
fn a_file_is_opened_edited_broken_and_saved() {
    let mut window = Window::open("spring");
    let bob = pixel(&window.send("key space")["bobs"][0]["screen"]);
    let before = window.send("key ctrl+o");
    window.point_at(bob);
    assert!(window.send("mousedown 1")["hand"].is_null(), "a click on the dialog holds nothing");
    window.send("mouseup 1");
    let typed = window.send("key r period space");
    assert!(typed["time"] == before["time"] && typed["paused"] == true, "its keys are no shortcuts");
    window.send("key Escape");
    window.send("key Escape");
    window.click("Open");
    window.send("key slash");
    window.enter("/scene.toml");
    window.until("it has opened", |status| cloth(status)["particles"] == 4);

    window.folder.write("scene.toml", SCENE.replace("cotton", "denin"));
    let broken = window.notice("denim");
    assert!(number(&window.run_for(0.2)["time"]) > number(&broken["time"]) && cloth(&broken)["pins"] == 2);
    window.folder.write("scene.toml", SCENE.replace("[0, 1]", "[0, 1, 2]"));
    let mended = window.until("it has reloaded", |status| cloth(status)["pins"] == 3);
    assert!(!mended["notices"].to_string().contains("denim") && mended["eye"] == broken["eye"]);

    window.point_at(pixel(&cloth(&mended)["first_vertex"]["screen"]));
    window.send("keydown shift");
    window.send("click 1");
    window.send("keyup shift");
    window.folder.write("kept.toml", "earlier work");
    for answer in ["Cancel", "Replace"] {
        assert_eq!(window.folder.text("kept.toml"), "earlier work");
        window.send("key ctrl+s");
        // The stem is selected. With no extension typed, the name that is in the way is one the dialog never saw.
        window.send("key Delete Delete Delete Delete Delete Delete");
        window.enter("kept");
        window.click(answer);
    }
    window.notice("Wrote kept.toml");
    window.folder.drape("run kept.toml --out kept.pc2", 0);
    let frames = window.folder.point_cache("kept.pc2");
    let has_moved = [0, 1, 2].map(|vertex| frames[0][vertex] != frames[frames.len() - 1][vertex]);
    assert_eq!(has_moved, [true, false, false], "the first pin was taken out by hand");
}

#[test]
#[ignore = "needs a display"]
fn a_film_of_the_whole_run_has_its_last_frames() {
    let mut window = Window::open("curtain --set cloth.0.grid.particles=[49,8] --seconds 0.39");
    for widget in ["Record", "From the start", "Film"] {
        window.click(widget);
    }
    window.send("key Return");
    window.notice("Wrote curtain.gif");
    // At 30 a second, frames 0 to 11 fall within the run.
    assert_eq!(gif(&window.folder, "curtain.gif").len(), 12);
}

#[test]
#[ignore = "needs a display"]
fn the_view_is_exported_and_recorded_and_ctrl_c_keeps_the_recording() {
    let mut window = Window::open("curtain --set cloth.0.grid.particles=[49,8]");
    window.run_for(0.3);
    let paused = window.send("key space");
    for (export, name) in [("Shape", "curtain.obj"), ("Screenshot", "curtain.png"), ("Table", "curtain.csv")] {
        window.click("Export");
        window.click(export);
        window.send("key Return");
        window.notice(&format!("Wrote {name}"));
    }
    let heights: Vec<f32> =
        window.folder.statements("curtain.obj", "v").iter().map(|v| v[1].parse().unwrap()).collect();
    let mean = heights.iter().sum::<f32>() / (49.0 * 8.0);
    assert!((mean - number(&cloth(&paused)["centre"]["world"][1])).abs() < 1e-4);
    assert!(
        (window.folder.column("curtain.csv", "time").pop().unwrap() - f64::from(number(&paused["time"]))).abs() < 1e-4
    );
    let picture = png(&window.folder, "curtain.png");
    let centre = pixel(&cloth(&paused)["centre"]["screen"]) - Vec2::X * 300.0;
    assert!(picture.dimensions() == (980, 688) && is_red(picture.get_pixel(centre.x as u32, centre.y as u32)));

    window.click("Record");
    window.click("Film");
    window.send("key Return");
    window.send("key space");
    window.run_for(0.3);
    window.click("Stop");
    window.notice("Wrote curtain.gif");
    let film = gif(&window.folder, "curtain.gif");
    assert!(film.len() > 8 && film.iter().all(|(picture, delay)| share(picture, is_red) > 0.1 && *delay < 0.07));

    window.click("Record");
    window.click("Point cache");
    window.send("key Return");
    window.until("it has recorded", |status| status["recorded"].as_f64() > Some(0.5));
    assert_eq!(window.interrupt(), Some(130));
    let frames = window.folder.point_cache("curtain.pc2");
    assert!(frames.len() > 15 && frames[0].len() == 49 * 8 && frames[0] != frames[15]);
    assert!(!window.folder.names().iter().any(|name| name.starts_with('.')));
}
