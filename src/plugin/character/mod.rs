//! Makes a character's meshes solid to cloth.

mod capsules;
mod joints;
mod listing;
mod retraction;
mod skin;

use bevy::ecs::system::SystemParam;
use bevy::mesh::morph::{MeshMorphWeights, MorphWeights};
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;

use super::collider::LIMB_FRICTION;
use super::poses::{Tracker, is_sound};
use super::{Cloth, ClothCollider, ClothLayers, label};
use capsules::Limb;
use joints::Lagging;
pub use listing::list;
use retraction::LimbAxes;
use skin::{Part, Skin};

/// Makes a character solid to cloth: every mesh on this entity and below it, as it is skinned, morphed and moved.
///
/// Step with `ClothPlugin::new(PostUpdate)`. In the fixed schedule cloth is drawn a little late, and fast limbs show through.
/// A limb that gets through a cloth on this character is back on its side in a quarter of a second.
///
/// It may be added before anything has loaded. It leaves out each entity that has a [`Cloth`], a [`ClothCollider`] or
/// [`ClothLayers::NONE`], and all below that one. A mesh that is only hidden is still solid.
/// Each mesh is read once, so an edit of its asset has no effect.
/// The wearer's own [`ClothLayers`] say which cloths meet it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_drape::prelude::*;
/// fn dress(mut commands: Commands, character: Entity, skirt: Entity) {
///     commands.entity(character).insert(ClothWearer::capsules());
///     commands.entity(skirt).insert((Cloth::default(), Pin::band(Dir3::Y, 0.03)));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component)]
#[require(Transform, WearerColliders)]
#[non_exhaustive]
pub struct ClothWearer {
    /// What the cloth meets.
    pub fit: ClothFit,
    /// Coulomb coefficient against cloth. It starts at 0.1, so that cloth which is caught between two limbs slides out.
    pub friction: f32,
    /// Cloth keeps this far from the body, m. It starts at 1 cm. Less fits more closely, and costs more when limbs are fast.
    pub margin: f32,
}

/// How closely a [`ClothWearer`]'s colliders follow its meshes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[type_path = "bevy_drape"]
#[non_exhaustive]
pub enum ClothFit {
    /// Their very triangles.
    Mesh,
    /// One or two tapered capsules round the vertices of each joint. Fingers and the like get none.
    Capsules,
}

impl ClothWearer {
    /// Exact, for close-fitting garments and slow motion. It costs several times as much as [`Self::capsules`].
    pub fn mesh() -> Self {
        Self { fit: ClothFit::Mesh, friction: LIMB_FRICTION, margin: 0.01 }
    }

    /// Cheap, for loose garments.
    pub fn capsules() -> Self {
        Self { fit: ClothFit::Capsules, ..Self::mesh() }
    }

    /// Sets [`Self::friction`].
    #[must_use]
    pub fn with_friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// Sets [`Self::margin`].
    #[must_use]
    pub fn with_margin(self, margin: f32) -> Self {
        Self { margin, ..self }
    }
}

/// What has been made of a wearer's meshes.
#[derive(Component, Clone, Default)]
#[component(clone_behavior = Ignore)]
pub struct WearerColliders {
    /// It is made again when these change.
    fit: Option<ClothFit>,
    meshes: Vec<(Entity, AssetId<Mesh>)>,
    skin: Option<Skin>,
    limbs: Vec<Limb>,
    axes: LimbAxes,
    lagging: Lagging,
    /// How often a limb has been retracted. The colliders are new ones each time, so that the cloth is not swept along.
    retractions: u64,
    /// Whether a fault has been logged, and is still there.
    is_refused: bool,
}

impl WearerColliders {
    fn joints(&self) -> impl Iterator<Item = Entity> {
        self.limbs.iter().map(|limb| limb.joint).chain(self.skin.iter().flat_map(Skin::joints))
    }
}

type Node<'a> = (Option<&'a Mesh3d>, Option<&'a Children>, Option<&'a ClothLayers>);

#[derive(SystemParam)]
pub struct Meshes<'w, 's> {
    nodes: Query<'w, 's, Node<'static>, (Without<Cloth>, Without<ClothCollider>)>,
    skins: Query<'w, 's, &'static SkinnedMesh>,
    assets: Option<Res<'w, Assets<Mesh>>>,
    bind_poses: Option<Res<'w, Assets<SkinnedMeshInverseBindposes>>>,
    weights: Query<'w, 's, &'static MeshMorphWeights>,
    shared_weights: Query<'w, 's, &'static MorphWeights>,
}

impl Meshes<'_, '_> {
    fn under(&self, wearer: Entity) -> Vec<(Entity, AssetId<Mesh>)> {
        let (mut waiting, mut found) = (vec![wearer], Vec::new());
        while let Some(entity) = waiting.pop() {
            if let Ok((mesh, children, layers)) = self.nodes.get(entity)
                && layers != Some(&ClothLayers::NONE)
            {
                found.extend(mesh.map(|mesh| (entity, mesh.id())));
                waiting.extend(children.into_iter().flatten());
            }
        }
        found
    }

    /// `None` while it is loading.
    fn loaded(&self, entity: Entity, mesh: AssetId<Mesh>) -> Option<&Mesh> {
        if let Some((skin, all)) = self.skins.get(entity).ok().zip(self.bind_poses.as_deref()) {
            all.get(&skin.inverse_bindposes)?;
        }
        self.assets.as_ref()?.get(mesh)
    }

    fn morph_weights(&self, entity: Entity) -> &[f32] {
        match self.weights.get(entity) {
            Ok(MeshMorphWeights::Value { weights }) => weights,
            Ok(&MeshMorphWeights::Reference(other)) => {
                self.shared_weights.get(other).map_or(&[], MorphWeights::weights)
            }
            Err(_) => &[],
        }
    }
}

pub fn build(
    mut wearers: Query<(Entity, &ClothWearer, &mut WearerColliders)>,
    meshes: Meshes,
    names: Query<&Name>,
    tracker: Tracker,
) {
    for (entity, wearer, mut colliders) in &mut wearers {
        // One that is still loading, or is hidden by a scale of zero, joins the others when it appears.
        let mut found = meshes.under(entity);
        found
            .retain(|&(part, mesh)| meshes.loaded(part, mesh).and(tracker.frame(part)).is_some_and(|it| is_sound(&it)));
        if (colliders.fit, &colliders.meshes) == (Some(wearer.fit), &found) {
            continue;
        }
        let name = |entity: Entity| label(entity, names.get(entity).ok());
        let read = |&(part, mesh): &(Entity, AssetId<Mesh>)| {
            let (skin, bind_poses) = (meshes.skins.get(part).ok(), meshes.bind_poses.as_deref());
            let read = Part::read(part, meshes.loaded(part, mesh)?, skin, bind_poses);
            read.map_err(|cause| error!("mesh {} of wearer {} is left out: {cause}", name(part), name(entity))).ok()
        };
        let parts: Vec<Part> = found.iter().filter_map(read).collect();
        let limbs = capsules::fit(&parts, &tracker);
        let (axes, mut skin) =
            (LimbAxes::new(&limbs, &tracker), (wearer.fit == ClothFit::Mesh).then(|| Skin::new(parts)));
        // Its first pose says which vertices are welded, so that must be one with no limb retracted.
        if let Some((skin, own)) = skin.as_mut().zip(tracker.frame(entity)) {
            skin.pose(|joint| own.inverse() * tracker.frame(joint).unwrap_or_default(), |_| &[]);
        }
        *colliders = WearerColliders { fit: Some(wearer.fit), meshes: found, skin, limbs, axes, ..default() };
    }
}
