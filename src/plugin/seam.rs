//! Seams, within a cloth or between two.

use bevy::prelude::*;

use super::island::neighbours::NeedsRegrouping;
use super::{ClothBody, Membership, Simulation, label};
use crate::sim::{Seam, SeamGap};

/// Sews vertices of a [`Cloth`](super::Cloth) together. Spawn it as a child of the cloth, and despawn it to unpick them.
///
/// The seams of a cloth close in about a second, round any colliders. Gravity, wind and pressure wait until they have.
/// The cloth is then one surface, which bends across each seam. Where one side is the longer, it gathers.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_drape::prelude::*;
/// fn attach(mut commands: Commands, cape: Entity, collar: Entity) {
///     commands.spawn((ClothSeam::new((0..20).map(|at| [at, at + 60])).to(collar), ChildOf(cape)));
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component)]
#[require(ClothSeamGap)]
#[non_exhaustive]
pub struct ClothSeam {
    /// Pairs of source vertices.
    pub stitches: Vec<[usize; 2]>,
    /// The cloth that the second of each pair is in, if that is another.
    ///
    /// The two are then solved as one, as those of a [`ClothGroup`](super::ClothGroup) are, so give them the same settings.
    #[entities]
    pub other: Option<Entity>,
}

impl ClothSeam {
    /// A seam of these pairs.
    pub fn new(stitches: impl IntoIterator<Item = [usize; 2]>) -> Self {
        Self { stitches: stitches.into_iter().collect(), other: None }
    }

    /// Sets [`Self::other`].
    #[must_use]
    pub fn to(self, cloth: Entity) -> Self {
        Self { other: Some(cloth), ..self }
    }

    /// The cloths at its two sides.
    pub(crate) fn cloths(&self, child_of: &ChildOf) -> [Entity; 2] {
        [child_of.parent(), self.other.unwrap_or(child_of.parent())]
    }
}

/// How far a [`ClothSeam`] is from closed. One that is stuck is also logged.
///
/// It is not updated while a cloth of the seam is missing.
#[derive(Component, Clone, Copy, Debug, Default, Deref, PartialEq, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component, Default)]
pub struct ClothSeamGap(SeamGap);

pub fn notice_removal(_: On<Remove, ClothSeam>, mut needed: ResMut<NeedsRegrouping>) {
    needed.0 = true;
}

pub type IsEdited = (With<ClothSeam>, Or<(Changed<ClothSeam>, Changed<ChildOf>)>);

pub fn notice_edits(edited: Query<(), IsEdited>, mut needed: ResMut<NeedsRegrouping>) {
    needed.0 |= !edited.is_empty();
}

/// Gives each solver its seams, when they or the solver are new.
pub fn gather(
    mut simulations: Query<(Entity, &mut Simulation)>,
    seams: Query<(Entity, Ref<ClothSeam>, &ChildOf)>,
    gaps: Query<&ClothSeamGap>,
    cloths: Query<(&Membership, Ref<ClothBody>)>,
) {
    let leader = |cloth: Entity| cloths.get(cloth).ok().map(|(membership, _)| membership.leader);
    let island_of = |(_, seam, child_of): &(Entity, Ref<ClothSeam>, &ChildOf)| {
        let [first, second] = seam.cloths(child_of).map(leader);
        first.filter(|_| first == second)
    };
    let mut by_island = Vec::from_iter(&seams);
    by_island.sort_by_cached_key(|seam| (island_of(seam), seam.0.index_u32()));
    for (island, simulation) in &mut simulations {
        let start = by_island.partition_point(|seam| island_of(seam) < Some(island));
        let own = &by_island[start..by_island.partition_point(|seam| island_of(seam) <= Some(island))];
        let entities = own.iter().map(|(entity, ..)| *entity);
        let is_edited = own.iter().any(|(_, seam, _)| seam.is_changed());
        if entities.clone().eq(simulation.seams.iter().copied()) && !is_edited {
            continue;
        }
        // When cloths meet or part, they get a new solver.
        let were_done = !is_edited
            && simulation.is_added()
            && cloths.iter_many(&simulation.members).all(|(_, body)| !body.is_added())
            && gaps.iter_many(entities.clone()).all(|gap| gap.is_stuck || gap.width == 0.0);
        let Simulation { solver, seams, complaints, .. } = simulation.into_inner();
        let mut in_particles = |(_, seam, child_of): &(Entity, Ref<ClothSeam>, &ChildOf)| {
            let Ok([first, second]) = cloths.get_many(seam.cloths(child_of)) else { return Seam::default() };
            let particle = |(own, body): &(&Membership, Ref<ClothBody>), vertex| {
                Ok(own.first_particle + body.find_particle(vertex)?)
            };
            let stitches = seam.stitches.iter().map(|&[a, b]| Ok([particle(&first, a)?, particle(&second, b)?]));
            Seam::new(
                stitches.collect::<Result<Vec<_>, _>>().map_err(|error| complaints.log(error)).unwrap_or_default(),
            )
        };
        let own_seams = Vec::from_iter(own.iter().map(&mut in_particles));
        let sewn = if were_done { solver.take_over_seams(&own_seams) } else { solver.sew(&own_seams) };
        sewn.unwrap_or_else(|error| complaints.log(error));
        *seams = entities.collect();
    }
}

pub fn report(simulations: Query<&Simulation>, mut seams: Query<(&ClothSeam, &mut ClothSeamGap, Option<&Name>)>) {
    for Simulation { solver, seams: entities, .. } in &simulations {
        for (&entity, &gap) in entities.iter().zip(solver.seam_gaps()) {
            let Ok((seam, mut known, name)) = seams.get_mut(entity) else { continue };
            if gap.is_stuck && !known.is_stuck {
                warn!("seam {} cannot close: {}", label(entity, name), seam.describe(&gap));
            }
            known.set_if_neq(ClothSeamGap(gap));
        }
    }
}

impl ClothSeam {
    /// Where it is widest, and by how much.
    pub(crate) fn describe(&self, gap: &SeamGap) -> String {
        let [a, b] = self.stitches.get(gap.stitch).copied().unwrap_or_default();
        format!("vertices {a} and {b} stay {:.0} mm apart", 1e3 * gap.width)
    }
}
