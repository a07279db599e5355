//! Which cloths the latest frame has shown.

use bevy::prelude::*;
use bevy_camera::Camera;
use bevy_camera::visibility::ViewVisibility;

use crate::plugin::{ClothSubmesh, DrawnMesh};

/// Kept from the end of a frame, since Bevy clears `ViewVisibility` for a part of `PostUpdate`.
#[derive(Component, Default)]
pub struct IsHidden(pub bool);

/// An app with no camera hides nothing, and neither is a cloth hidden that has no mesh.
pub fn notice(
    cameras: Query<&Camera>,
    mut cloths: Query<(&DrawnMesh, Option<&Children>, &mut IsHidden)>,
    (views, submeshes): (Query<&ViewVisibility>, Query<&ViewVisibility, With<ClothSubmesh>>),
) {
    let is_watched = cameras.iter().any(|camera| camera.is_active);
    for (drawn, children, mut is_hidden) in &mut cloths {
        let meshes = views.iter_many(drawn.parts()).chain(submeshes.iter_many(children.into_iter().flatten()));
        is_hidden.0 = is_watched && meshes.map(|view| view.get()).max() == Some(false);
    }
}
