//! Drives the real window with `xdotool`, and reads its state back from the status file.

use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use bevy::math::{Vec2, Vec3};
use serde_json::Value;

use crate::folder::Folder;

/// Software rendering gives a few frames a second, and compiles its shaders first.
const PATIENCE: Duration = Duration::from_secs(90);

/// There is one mouse.
static DISPLAY: Mutex<()> = Mutex::new(());

pub struct Window {
    process: Child,
    pub folder: Folder,
    _turn: MutexGuard<'static, ()>,
}

pub fn number(value: &Value) -> f32 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number")) as f32
}

pub fn vec3(value: &Value) -> Vec3 {
    Vec3::from_array([0, 1, 2].map(|axis| number(&value[axis])))
}

pub fn pixel(value: &Value) -> Vec2 {
    Vec2::new(number(&value[0]), number(&value[1]))
}

impl Window {
    /// In a new [`Folder`].
    pub fn open(arguments: &str) -> Self {
        let (turn, folder) = (DISPLAY.lock().unwrap_or_else(PoisonError::into_inner), Folder::new());
        let mut command = Command::new(env!("CARGO_BIN_EXE_drape"));
        command.args(arguments.split_whitespace()).arg("--status-file").arg(folder.path("status.json"));
        // xdotool reaches only X11 windows.
        command.env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        let mut window = Self { process: command.current_dir(folder.path("")).spawn().unwrap(), folder, _turn: turn };
        window
            .until("the panel is up", |status| status["widgets"]["Reset"].is_array() && number(&status["frame"]) > 5.0);
        // With no window manager, nothing else gives it the keyboard.
        window.send("search --name ^Drape$ windowfocus");
        window
    }

    pub fn until(&mut self, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
        let (started, mut status) = (Instant::now(), Value::Null);
        while started.elapsed() < PATIENCE {
            assert_eq!(self.process.try_wait().unwrap(), None, "drape ended before {what}");
            if let Ok(text) = std::fs::read_to_string(self.folder.path("status.json")) {
                status = serde_json::from_str(&text).unwrap();
                assert!(status["cloths"].as_array().unwrap().iter().all(|cloth| cloth["drawn_finite"] == true));
                if holds(&status) {
                    return status;
                }
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        panic!("waited in vain until {what}: {status}");
    }

    /// Sends events, and returns the state once they have had time to arrive.
    pub fn send(&mut self, events: &str) -> Value {
        assert!(Command::new("xdotool").args(events.split(' ')).status().expect("xdotool must be installed").success());
        let frame = number(&self.until("there is a status", |_| true)["frame"]);
        self.until("a few frames pass", |status| number(&status["frame"]) > frame + 2.0)
    }

    pub fn point_at(&mut self, place: Vec2) -> Value {
        self.send(&format!("mousemove {:.0} {:.0}", place.x, place.y))
    }

    pub fn click(&mut self, widget: &str) -> Value {
        self.click_beside(widget, 0.0)
    }

    /// `offset` pixels right of the widget's centre.
    pub fn click_beside(&mut self, widget: &str, offset: f32) -> Value {
        let shown = self.until(&format!("`{widget}` is shown"), |status| status["widgets"][widget].is_array());
        // What has just appeared is laid out again in its second frame, and the panel may then scroll to it.
        let mut earlier = shown;
        let settled = loop {
            let later =
                self.until("it has settled", |status| number(&status["frame"]) > number(&earlier["frame"]) + 1.0);
            if later["widgets"][widget] == earlier["widgets"][widget] {
                break later;
            }
            earlier = later;
        };
        self.point_at(pixel(&settled["widgets"][widget]) + Vec2::X * offset);
        self.send("mousedown 1");
        self.send("mouseup 1")
    }

    /// Types into the open dialog, and presses Enter.
    pub fn enter(&mut self, text: &str) -> Value {
        self.until("the dialog is open", |status| status["dialog"] == true);
        self.send(&format!("type {text}"));
        self.send("key Return")
    }

    /// Waits for a notice with these words.
    pub fn notice(&mut self, words: &str) -> Value {
        self.until(&format!("a notice says `{words}`"), |status| status["notices"].to_string().contains(words))
    }

    /// Sends Ctrl-C twice at once, as a closing terminal may, and returns the exit status.
    pub fn interrupt(&mut self) -> Option<i32> {
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -INT {0}; sleep 0.02; kill -INT {0}", self.process.id())])
                .status()
                .unwrap()
                .success()
        );
        self.process.wait().unwrap().code()
    }

    /// Waits for `seconds` of simulated time.
    pub fn run_for(&mut self, seconds: f32) -> Value {
        let start = number(&self.until("there is a status", |_| true)["time"]);
        self.until("time passes", |status| number(&status["time"]) > start + seconds)
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        _ = Command::new("xdotool").args(["mouseup", "1", "keyup", "shift"]).status();
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
