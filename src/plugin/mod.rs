//! Components and systems that put [`sim`](crate::sim) in a Bevy app.

mod cloth;
mod collider;
mod drawing;
mod islands;
mod mesh_source;
mod pin;
mod step;
mod world;

use bevy::prelude::*;

pub use cloth::{Cloth, ClothBody, ClothReport, Positions, Velocities};
pub use collider::ClothCollider;
pub use pin::{Grab, Pin};
pub use world::{ClothGravity, ClothSolver, DefaultClothSolver, Wind};
pub(crate) use {
    cloth::{to_vec3, to_vector, vectors},
    drawing::DrawnMesh,
    islands::{CollisionGroup, Membership, Simulation},
    pin::Anchors,
    step::MAX_RATE,
};

/// Steps every [`Cloth`] in `FixedPostUpdate`, and updates its mesh in `PostUpdate`.
///
/// It never changes the app's clocks.
#[derive(Default)]
#[non_exhaustive]
pub struct ClothPlugin {}

/// The plugin's systems, to order your own against.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ClothSystems {
    /// In the fixed schedule: builds new cloths, and reads pins, grabs, colliders and wind.
    Prepare,
    /// In the fixed schedule: advances [`Positions`] and [`Velocities`], and writes [`ClothReport`].
    Step,
    /// In `PostUpdate`: writes each mesh, interpolated between the last two steps.
    Draw,
}

impl Plugin for ClothPlugin {
    fn build(&self, app: &mut App) {
        let prepare = (
            mesh_source::follow_replaced_meshes,
            mesh_source::build_bodies,
            islands::accept_edits,
            islands::regroup,
            pin::anchor,
            world::gather,
            pin::gather,
            collider::gather,
        );
        app.init_resource::<ClothGravity>()
            .init_resource::<Wind>()
            .init_resource::<islands::NeedsRegrouping>()
            .init_resource::<DefaultClothSolver>()
            .configure_sets(FixedPostUpdate, (ClothSystems::Prepare, ClothSystems::Step).chain())
            .configure_sets(PostUpdate, ClothSystems::Draw.after(TransformSystems::Propagate))
            .add_systems(FixedPostUpdate, prepare.chain().in_set(ClothSystems::Prepare))
            .add_systems(
                FixedPostUpdate,
                (step::step_lone_cloths, step::step_islands).chain().in_set(ClothSystems::Step),
            )
            .add_systems(PostUpdate, drawing::draw.in_set(ClothSystems::Draw).before(bevy::asset::AssetEventSystems))
            .add_observer(mesh_source::give_mesh_back)
            .add_observer(islands::notice_removal);
    }
}

/// An entity as an error message names it.
fn label(entity: Entity, name: Option<&Name>) -> String {
    name.map_or_else(|| format!("{entity}"), |name| format!("\"{name}\" ({entity})"))
}
