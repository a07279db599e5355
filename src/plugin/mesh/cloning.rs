//! A clone of a cloth's entity gets the mesh as it was made, and not the copy that the cloth draws.
//!
//! The components that hold a cloth's working state are never cloned, so the clone is built like any new cloth.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::Allow;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;

use super::Part;

/// What a mesh entity had before it was cloth.
#[derive(Component, Clone)]
pub struct Original {
    /// Cloning does not map it, which is how a clone is known.
    owner: Entity,
    mesh: Handle<Mesh>,
    inverse_bindposes: Option<Handle<SkinnedMeshInverseBindposes>>,
    #[entities]
    joints: Vec<Entity>,
}

impl Original {
    pub fn of(part: &Part) -> Self {
        let (inverse_bindposes, joints) = part.skin.clone().map(|skin| (skin.inverse_bindposes, skin.joints)).unzip();
        Self { owner: part.entity, mesh: part.original.clone(), inverse_bindposes, joints: joints.unwrap_or_default() }
    }
}

pub fn give_clone_the_original(
    added: On<Add, Original>,
    mut commands: Commands,
    originals: Query<&Original, Allow<Disabled>>,
) {
    let Some(original) = originals.get(added.entity).ok().filter(|it| it.owner != added.entity) else { return };
    let mut clone = commands.entity(added.entity);
    clone.try_insert(Mesh3d(original.mesh.clone())).try_remove::<Original>();
    if let Some(inverse_bindposes) = original.inverse_bindposes.clone() {
        clone.try_insert(SkinnedMesh { inverse_bindposes, joints: original.joints.clone() });
    }
}
