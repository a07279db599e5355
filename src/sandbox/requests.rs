//! Makes the running world match the [`Session`]: carries out its requests, and applies its settings.

use bevy::prelude::*;

use super::blow_up;
use super::history::History;
use super::notices::{Notices, Topic};
use super::opening::{self, Opener};
use super::pace::sliced;
use super::rebuilding::{rebuild, reset, respawn};
use super::session::{Request, Session};
use super::unsaved::{self, Original, Unsaved};
use crate::plugin::{Cloth, ClothGravity, ClothPressure, ClothSolver, Wind};
use crate::scene::{self, Part, Scene, SolverChoice};

/// Triggered just before the number of cloths or of their vertices may change.
#[derive(Event)]
pub struct ClothsChanging;

/// Triggered when the running scene gives way to another, or to a later version of its file.
#[derive(Event)]
pub struct SceneReplaced;

pub fn carry_out(world: &mut World) {
    world.resource_scope(|world, mut session: Mut<Session>| {
        // The exact solution holds only from the start, so any change to the spring starts it again.
        if world.resource::<History>().spring != session.spring() {
            session.requests.push(Request::Reset);
        }
        for request in std::mem::take(&mut session.requests) {
            if matches!(
                request,
                Request::Show { .. } | Request::GoBack(_) | Request::Recopy { .. } | Request::Regrid(_)
            ) {
                world.trigger(ClothsChanging);
            }
            match request {
                Request::Show { scene, is_reload } => {
                    let original = Original::read(world.resource::<Opener>().source.clone(), &scene);
                    show(world, &mut session, *scene, original, is_reload);
                }
                Request::GoBack(name) => {
                    let put_aside = &mut world.resource_mut::<Unsaved>().into_inner().put_aside;
                    let Some((scene, original)) = put_aside.extract_if(.., |(scene, _)| scene.name == name).next()
                    else {
                        continue;
                    };
                    world.resource_mut::<Opener>().cancel();
                    opening::go_on_from(world, original.source.clone(), &original.files);
                    let mut notices = world.resource_mut::<Notices>();
                    [Topic::Opening, Topic::Unsaved].into_iter().for_each(|topic| notices.withdraw(topic));
                    show(world, &mut session, scene, original, false);
                }
                Request::Reset => {
                    world.resource_mut::<Unsaved>().original.note_reset();
                    reset(world, &mut session);
                }
                Request::Recopy { from, select } => {
                    rebuild(world, &mut session, from, None);
                    (session.selected, session.wants_framing) = (select, true);
                }
                Request::Regrid(longer_side) => {
                    let from = session.selected;
                    rebuild(world, &mut session, from, Some(longer_side));
                }
                Request::Step => {
                    let mut clock = world.resource_mut::<Time<Fixed>>();
                    let period = std::time::Duration::from_secs_f64(session.solver(session.selected).rate.recip());
                    clock.accumulate_overstep(period);
                }
                Request::AddCollider(entry) => session.selected_collider = Some(scene::spawn_collider(world, &entry)),
                Request::Recover(copy) => blow_up::recover(world, copy),
                Request::Run(task) => task(world, &mut session),
            }
        }
    });
}

fn show(world: &mut World, session: &mut Session, scene: Scene, original: Original, is_reload: bool) {
    // A new choice of units, node or axis for the same mesh is an edit like any other.
    if !(original.source.has_choices && scene.name == session.scene.name) || is_reload {
        world.trigger(SceneReplaced);
    }
    unsaved::make_way(world, session, original);
    world.resource_mut::<Notices>().warn_of(&scene.warnings);
    session.replace_scene(scene, is_reload);
    respawn(world, session);
}

type ClothSettings<'a> = (&'a mut Cloth, &'a mut ClothPressure);

pub fn apply_settings(
    session: Res<Session>,
    history: Res<History>,
    (mut gravity, mut wind): (ResMut<ClothGravity>, ResMut<Wind>),
    mut clock: ResMut<Time<Fixed>>,
    mut parts: Query<(&Part, &mut ClothSolver, Option<ClothSettings>)>,
) {
    let scene = &session.scene;
    gravity.set_if_neq(ClothGravity(scene.gravity));
    wind.set_if_neq(scene.wind);
    let solvers: Vec<SolverChoice> =
        (history.copies.iter().enumerate()).map(|(copy, log)| sliced(scene, session.solver(copy), &log.mode)).collect();
    let clock_rate = solvers.iter().map(|solver| solver.rate).fold(1.0, f64::max);
    let period = std::time::Duration::from_secs_f64(clock_rate.recip());
    if period != clock.timestep() {
        // What is left of a long tick would be many short ones, even while paused.
        let excess = clock.overstep().saturating_sub(period / 2);
        clock.discard_overstep(excess);
        clock.set_timestep(period);
    }
    for (part, mut solver, cloth) in &mut parts {
        // Other settings would set a copy going that has blown up, so it gets them once it has recovered.
        if history.copies[part.copy].blow_up.is_none() {
            solver.set_if_neq(solvers[part.copy].component(clock_rate));
        }
        if let (Some((mut cloth, mut pressure)), Some(entry)) = (cloth, scene.cloths.get(part.cloth)) {
            cloth.set_if_neq(entry.cloth.clone());
            pressure.set_if_neq(ClothPressure(entry.pressure));
        }
    }
}
