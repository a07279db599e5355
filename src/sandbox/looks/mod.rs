//! How the scene is drawn, in the window and in a film alike.

pub mod dyeing;
pub mod material;
pub mod pieces;
pub mod presets;
pub mod weaves;

use bevy::asset::AssetEventSystems;
use bevy::prelude::*;

use super::stages::Stage;
use super::{colliders, dressing, spring_view, stage, textures};
use crate::plugin::ClothSystems;

pub fn plugin(app: &mut App) {
    let dress = (
        dressing::dress_cloths,
        dyeing::dye,
        colliders::dress,
        colliders::place,
        colliders::reshape,
        spring_view::dress,
        spring_view::place,
    );
    app.add_plugins(material::plugin)
        .init_resource::<dressing::Smoothing>()
        .add_systems(Startup, (stage::light, textures::create))
        .add_systems(Update, dress.chain().in_set(Stage::Dressing))
        .add_systems(PostUpdate, dressing::shape_cloths.after(ClothSystems::Draw).before(AssetEventSystems));
}
