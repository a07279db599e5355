//! Going back: undo and redo, and the timeline. Both keep [`moment::Moment`]s.

mod colliders;
mod moment;
mod pins;
pub mod timeline;
pub mod undo;

use bevy::prelude::*;

use super::stages::Stage;
use super::{blow_up, opening, requests};

pub fn plugin(app: &mut App) {
    let before_requests = undo::expect_requests.after(opening::show_what_has_loaded).before(requests::carry_out);
    app.init_resource::<timeline::Timeline>()
        .init_resource::<undo::Edits>()
        .add_observer(timeline::forget)
        .add_observer(undo::follow_scene)
        .add_observer(undo::note_tear)
        .add_observer(undo::begin_run)
        .add_systems(FixedLast, timeline::record.after(blow_up::detect))
        .add_systems(Update, (undo::follow_gestures.before(Stage::Pointing), before_requests))
        .add_systems(Update, undo::keys.in_set(Stage::Handling));
}
