//! Controls by name: where they are drawn, and a ring round those that the tour points at.

use std::collections::BTreeMap;

use bevy_egui::egui::{Context, Id, Pos2, Response, Stroke, StrokeKind};

use super::POINTER;

/// A control is brought into sight for this long after it is pointed at, s, which is time for its section to open.
const REVEALING_TIME: f64 = 0.6;
/// On a slow machine, for this many frames instead.
const REVEALING_FRAMES: u64 = 5;

type Landmarks = BTreeMap<String, Pos2>;

/// The way to a control.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Route {
    /// The section of the panel that holds it, if one does.
    pub section: &'static str,
    /// What to click, in order.
    pub controls: &'static [&'static str],
}

#[derive(Clone, Copy, Default)]
struct Pointing {
    route: Route,
    /// The time and the frame.
    since: (f64, u64),
}

/// Where each named control was drawn since the last call.
pub fn take_landmarks(context: &Context) -> Landmarks {
    context.data_mut(|data| std::mem::take(data.get_temp_mut_or_default::<Landmarks>(Id::NULL)))
}

/// Until the next call, these controls have a ring round them.
pub fn point_along(context: &Context, route: Route) {
    if pointing(context).route != route {
        let since = now(context);
        context.data_mut(|data| data.insert_temp(Id::NULL, Pointing { route, since }));
    }
}

fn now(context: &Context) -> (f64, u64) {
    (context.input(|input| input.time), context.cumulative_frame_nr())
}

fn pointing(context: &Context) -> Pointing {
    context.data(|data| data.get_temp(Id::NULL)).unwrap_or_default()
}

/// The route, while it is new. After that the user may close its section or scroll away.
pub(super) fn route_to_reveal(context: &Context) -> Route {
    let Pointing { route, since } = pointing(context);
    let (time, frame) = now(context);
    if time < since.0 + REVEALING_TIME || frame < since.1 + REVEALING_FRAMES { route } else { Route::default() }
}

pub trait Marked {
    /// Notes where the control is, for the status file and the tour.
    fn marked(self, name: &str) -> Self;
    /// Also gives it a tooltip.
    fn explained(self, name: &str, tip: &str) -> Self;
}

impl Marked for Response {
    fn marked(self, name: &str) -> Self {
        if route_to_reveal(&self.ctx).controls.first() == Some(&name) {
            self.scroll_to_me(None);
        }
        if self.interact_rect.is_positive() {
            let note = |name: &str| {
                let (name, centre) = (name.to_owned(), self.interact_rect.center());
                self.ctx.data_mut(|data| data.get_temp_mut_or_default::<Landmarks>(Id::NULL).insert(name, centre));
            };
            note(name);
            if pointing(&self.ctx).route.controls.contains(&name) {
                let (painter, ring) = (self.ctx.layer_painter(self.layer_id), Stroke::new(2.0, POINTER));
                painter.rect_stroke(self.interact_rect.expand(1.0), 4.0, ring, StrokeKind::Outside);
                note(&format!("Ring round {name}"));
            }
        }
        self
    }

    fn explained(self, name: &str, tip: &str) -> Self {
        self.marked(name).on_hover_text(tip).on_disabled_hover_text(tip)
    }
}
