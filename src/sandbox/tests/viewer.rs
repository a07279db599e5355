//! The viewer by itself, with none of the desktop's resources or systems.

mod web;

use bevy::ecs::system::SystemParamItem;
use bevy_egui::egui::Ui;

use super::rig::{Rig, source};
use crate::sandbox::add_viewer;
use crate::sandbox::opening::Opener;
use crate::sandbox::panel::FileButtons;
use crate::sandbox::session::Session;
use crate::scene::SceneClock;

impl FileButtons for () {
    fn show(_: &mut SystemParamItem<Self>, _: &mut Ui, _: &mut Session, _: &Opener) {}

    fn work_in_progress(_: &SystemParamItem<Self>) -> Vec<String> {
        Vec::new()
    }
}

#[test]
fn the_viewer_alone_runs_changes_scene_and_goes_back() {
    let mut rig = Rig::furnished(source("spring", &[]), add_viewer::<()>);
    assert!(rig.widgets.contains_key("Reset") && !rig.widgets.contains_key("Save"));
    ["Add copy", "Scene", "flag"].into_iter().for_each(|widget| rig.click(widget));
    rig.settle();
    assert!(!rig.drawn().is_empty() && rig.world().resource::<SceneClock>().time > 0.0);
    ["Scene", "Back to my spring"].into_iter().for_each(|widget| rig.click(widget));
    rig.run(1);
    assert!(rig.session().scene.spring.is_some() && rig.session().scene.variants.len() == 2);
}
