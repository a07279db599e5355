//! How the scene is drawn, in the window and in a film alike.

use bevy::prelude::*;

use super::stages::Stage;
use super::{colliders, dressing, spring_view, stage, textures};

pub fn plugin(app: &mut App) {
    let dress = (
        dressing::dress_cloths,
        colliders::dress,
        colliders::place,
        colliders::reshape,
        spring_view::dress,
        spring_view::place,
    );
    app.add_systems(Startup, (stage::light, textures::create))
        .add_systems(Update, dress.chain().in_set(Stage::Dressing));
}
