//! Follows a game that shifts its origin, by shifting all that the plugin remembers of the world.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::{Allow, QueryFilter};
use bevy::ecs::system::SystemParam;
use bevy::math::Vec3A;
use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;

use super::blade::EarlierBlades;
use super::coupling::FreeBodies;
use super::poses::{Poses, Tracks, present};
use super::solids::Solids;
use super::{ClothBody, ClothPlacement, DrawnMesh, Membership, Positions, Rig, Simulation, to_vector};

/// A shorter jump is not taken for a shift of the origin unless the game says so, m.
const LEAST_SHIFT: f32 = 50.0;

/// Trigger this as you move everything in the world by the same offset. Cloth goes on as if nothing had happened.
///
/// [`Positions`] are moved for you, unless you have just moved them. A shift of over 50 m is mostly noticed unasked.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_drape::prelude::*;
/// fn recentre(mut commands: Commands, mut roots: Query<&mut Transform, Without<ChildOf>>) {
///     let offset = Vec3::X * -1024.0;
///     roots.iter_mut().for_each(|mut root| root.translation += offset);
///     commands.trigger(ClothOriginShift::new(offset));
/// }
/// ```
#[derive(Event, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "bevy_drape"]
#[non_exhaustive]
pub struct ClothOriginShift {
    /// What has been added to every position, m.
    pub offset: Vec3,
}

impl ClothOriginShift {
    /// A shift by this offset.
    pub fn new(offset: Vec3) -> Self {
        Self { offset }
    }
}

type State<'a> = (&'a mut ClothBody, &'a mut Positions, &'a mut Rig, &'a mut DrawnMesh, &'a mut ClothPlacement);

/// Everything of the plugin's that is in world space, and lasts from one tick to the next. `F` chooses the cloths.
#[derive(SystemParam)]
pub struct InWorldSpace<'w, 's, F: QueryFilter + 'static> {
    cloths: Query<'w, 's, (State<'static>, Option<&'static Membership>), F>,
    simulations: Query<'w, 's, &'static mut Simulation, F>,
    tracks: ResMut<'w, Tracks>,
    solids: ResMut<'w, Solids>,
    blades: ResMut<'w, EarlierBlades>,
    bodies: ResMut<'w, FreeBodies>,
}

/// How far the game has moved a cloth since the plugin last did.
fn edit_of(body: &ClothBody, positions: &Positions) -> Vec3 {
    positions.first().map_or(Vec3::ZERO, |&first| first - body.landmark)
}

/// Whether a `travel` is a shift by `offset`, give or take what things do in a frame.
fn is_about(travel: Vec3, offset: Vec3) -> bool {
    travel.distance(offset) < offset.length().min(LEAST_SHIFT) / 2.0
}

impl<F: QueryFilter> InWorldSpace<'_, '_, F> {
    fn shift(&mut self, offset: Vec3) {
        self.tracks.shift(offset.into());
        self.solids.shift(offset);
        self.blades.values_mut().flatten().for_each(|end| *end += offset);
        self.bodies.values_mut().for_each(|body| body.shift(offset.into()));
        for mut simulation in &mut self.simulations {
            simulation.solver.shift_origin(to_vector(offset));
            simulation.inputs.exchange.exertions.iter_mut().for_each(|exertion| exertion.point += offset);
            for obstacle in &mut simulation.inputs.latest.obstacles {
                *obstacle = obstacle.seen_from(to_vector(-offset));
            }
        }
        for ((mut body, mut positions, mut rig, mut drawn, mut placement), membership) in &mut self.cloths {
            if !is_about(edit_of(&body, &positions), offset) {
                positions.iter_mut().for_each(|position| *position += offset);
            }
            if let Some(own) = membership
                && let Ok(Simulation { solver, .. }) = self.simulations.get(own.leader)
            {
                solver.match_shifted(own.first_particle, bytemuck::cast_slice_mut(&mut positions.0), to_vector(offset));
            }
            body.previous.iter_mut().chain(&mut drawn.shown).for_each(|position| *position += offset);
            body.landmark += offset;
            placement.0.translation += Vec3A::from(offset);
            rig.shift(offset.into());
        }
    }

    /// The offset, if all that cloth follows or touches has jumped alike.
    ///
    /// Only something that stood still gives it exactly, or else positions that the game has moved.
    fn find_shift(&self, transforms: &TransformHelper) -> Option<Vec3> {
        let jump = |(entity, poses): (Entity, &Poses)| {
            let now = present(transforms, entity)?;
            let is_exact = poses.is_still() && now.matrix3 == poses.now.matrix3;
            Some((entity, Vec3::from(now.translation - poses.now.translation), is_exact))
        };
        let mut jumps = self.tracks.iter().filter_map(jump);
        let (_, first, _) = jumps.clone().next().filter(|(_, travel, _)| travel.length() > LEAST_SHIFT)?;
        let exact = jumps.clone().filter(|&(.., is_exact)| is_exact).min_by_key(|&(entity, ..)| entity);
        let mut edits = self.cloths.iter().map(|((body, positions, ..), _)| edit_of(body, positions));
        let offset = exact.map(|(_, travel, _)| travel).or_else(|| edits.find(|&edit| is_about(edit, first)))?;
        jumps.all(|(_, travel, _)| is_about(travel, offset)).then_some(offset)
    }

    /// A wearer that jumps takes its cloth along. If the game has moved the cloth too, that is undone, or it would go
    /// twice as far. `tick` is in seconds.
    fn undo_edits(&mut self, transforms: &TransformHelper, tick: f32) {
        for ((body, mut positions, rig, ..), _) in &mut self.cloths {
            let edit = edit_of(&body, &positions);
            let mut travels = rig.frames.iter().filter(|frame| frame.share > 0.0).filter_map(|frame| {
                Some(Vec3::from(present(transforms, frame.joint.entity)?.translation - frame.stepped.translation))
            });
            let least = LEAST_SHIFT.max(rig.journey.settings.teleport_speed * tick);
            if edit.length() > least && rig.is_attached && travels.any(|travel| is_about(travel, edit)) {
                positions.iter_mut().for_each(|position| *position -= edit);
            }
        }
    }
}

pub fn follow(shift: On<ClothOriginShift>, mut state: InWorldSpace<Allow<Disabled>>) {
    match shift.offset.is_finite() {
        true => state.shift(shift.offset),
        false => error!("a shift of the origin by {} is left out: it is not finite", shift.offset),
    }
}

/// Before anything compares transforms with those of the last tick.
///
/// Disabled cloths are left alone: nothing tracks them, so a teleport of all the rest looks like a shift.
pub fn notice(mut state: InWorldSpace<()>, transforms: TransformHelper, clock: Option<Res<Time<Fixed>>>) {
    let Some(offset) = state.find_shift(&transforms) else {
        return state.undo_edits(&transforms, clock.as_deref().copied().unwrap_or_default().timestep().as_secs_f32());
    };
    // A body that the engine has stepped since the shift started that step in its new place.
    for body in state.bodies.values_mut() {
        if is_about((body.before.translation - body.after.translation).into(), offset) {
            body.before.translation -= Vec3A::from(offset);
        }
    }
    state.shift(offset);
}
