//! What a web page adds to the viewer: links, picked files, downloads and touch.
//!
//! Only `browser` calls JavaScript. The rest knows the browser as a [`Page`], and so is tested without one.

#[cfg(feature = "web")]
pub mod browser;
mod buttons;
mod files;
mod leaving;
pub mod link;
pub mod page;
mod touch;

use bevy::prelude::*;

use super::notices::{Notices, Tone, Topic};
use super::stages::Stage;
use super::status;
use link::Link;
use page::{Host, Page};

/// Adds the whole sandbox to an app that has the engine. `query` is the part of the address from its `?` on.
pub fn furnish(app: &mut App, page: impl Page, query: &str) {
    let Link { scene, source, faults, wants_status } = Link::follow(query);
    super::add_viewer::<buttons::Files>(app, scene, source);
    if !faults.is_empty() {
        let mut notices = app.world_mut().resource_mut::<Notices>();
        notices.post(Topic::Opening, Tone::Warning, "Part of the link was left out", faults.join("\n\n"));
    }
    app.insert_resource(Host(Box::new(page)))
        .add_plugins(touch::plugin)
        .add_observer(files::pick_mesh)
        .add_systems(Update, (buttons::shortcuts, files::receive, files::tell_of_drag).before(Stage::Applying))
        .add_systems(Last, (link::keep_in_step, leaving::guard.run_if(leaving::may_have_changed)));
    if wants_status {
        let offer = |In(status): In<serde_json::Value>, host: Res<Host>| host.offer_status(&status.to_string());
        app.add_systems(Last, status::describe.pipe(offer));
    }
}
