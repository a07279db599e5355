//! The scene being shown, as the panel edits it, and how those edits reach the running world.

use std::path::PathBuf;

use bevy::prelude::*;

use super::blow_up;
use super::files::exports::Export;
use super::files::opening::Opener;
use super::files::recording::Recorder;
use super::files::saving;
use super::files::unsaved::{self, Original, Unsaved};
use super::history::History;
use super::notices::{Notices, Topic};
use super::pace::sliced;
use super::rebuilding::{rebuild, reset, respawn};
use crate::plugin::{Cloth, ClothGravity, ClothSolver, Wind};
use crate::scene::{self, ColliderEntry, Part, Scene, SolverChoice, Spring, Variant, Viewpoint};
use crate::sim::{Integrator, Substeps};

/// A change that needs more than new settings.
pub enum Request {
    /// In place of the running scene, of which a reload is a later version.
    Show {
        scene: Box<Scene>,
        is_reload: bool,
    },
    /// The scene of this name that was put aside with unsaved changes.
    GoBack(String),
    Save(PathBuf),
    Export(&'static Export, PathBuf),
    /// Back to the start, with the settings and colliders as they now are.
    Reset,
    /// The list of variants has changed: rebuild, and carry over the state of what was copy `from`.
    Recopy {
        from: usize,
        select: usize,
    },
    /// This many particles along each grid's longer side.
    Regrid(u32),
    Step,
    AddCollider(Box<ColliderEntry>),
    /// Take a copy that blew up back to its last calm state.
    Recover(usize),
}

#[derive(Resource)]
pub struct Session {
    /// Settings written here apply at the next frame.
    pub scene: Scene,
    /// The copy that the panel shows and edits.
    pub selected: usize,
    pub selected_collider: Option<Entity>,
    /// The method that the Implicit button goes back to.
    pub last_implicit: Integrator,
    pub is_paused: bool,
    /// Simulated seconds for each real one.
    pub speed: f32,
    pub requests: Vec<Request>,
    /// Set when the camera should frame the scene afresh.
    pub wants_framing: bool,
}

impl Session {
    pub fn new(scene: Scene) -> Self {
        Self {
            scene,
            selected: 0,
            selected_collider: None,
            last_implicit: Integrator::default(),
            is_paused: false,
            speed: 1.0,
            requests: vec![Request::Reset],
            wants_framing: true,
        }
    }

    /// A file's label is dropped, since it may name the old method.
    pub fn set_method(&mut self, copy: usize, method: Integrator) {
        let settings = &mut self.solver_mut(copy).settings;
        let old = std::mem::replace(&mut settings.integrator, method);
        // The same for an implicit method, and the next click on Explicit shows the explosion again.
        if method.is_implicit() && settings.substeps == Substeps::Auto {
            settings.substeps = Substeps::Exactly(1);
        }
        if old.is_implicit() {
            self.last_implicit = old;
        }
        if let Some(variant) = self.scene.variants.get_mut(copy) {
            variant.label = None;
        }
    }

    /// The spring, and the solvers that run it.
    pub fn spring(&self) -> Option<(Spring, Vec<Variant>)> {
        self.scene.spring.map(|spring| (spring, self.scene.copies()))
    }

    /// Keeps the user's place through a reload, and the camera unless the edit was to that.
    fn replace_scene(&mut self, scene: Scene, is_reload: bool) {
        let view = |scene: &Scene| {
            (
                scene.camera.map(|Viewpoint { position, target }| [position, target]),
                scene.spring.is_some(),
                scene.variants.len(),
            )
        };
        if is_reload {
            self.wants_framing |= view(&scene) != view(&self.scene);
            self.scene = scene;
        } else {
            *self = Self { requests: Vec::new(), ..Self::new(scene) };
        }
    }

    /// Pauses, and takes one step.
    pub fn step_once(&mut self) {
        self.is_paused = true;
        self.requests.push(Request::Step);
    }

    pub fn solver_mut(&mut self, copy: usize) -> &mut SolverChoice {
        self.scene.variants.get_mut(copy).map_or(&mut self.scene.solver, |variant| &mut variant.solver)
    }

    pub fn solver(&self, copy: usize) -> SolverChoice {
        self.scene.variants.get(copy).map_or(self.scene.solver, |variant| variant.solver)
    }
}

pub fn carry_out_requests(world: &mut World) {
    world.resource_scope(|world, mut session: Mut<Session>| {
        // The exact solution holds only from the start, so any change to the spring starts it again.
        if world.resource::<History>().spring != session.spring() {
            session.requests.push(Request::Reset);
        }
        for request in std::mem::take(&mut session.requests) {
            // A file has room for the cloths that it was begun with.
            if matches!(
                request,
                Request::Show { .. } | Request::GoBack(_) | Request::Recopy { .. } | Request::Regrid(_)
            ) {
                world.resource_mut::<Recorder>().stop();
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
                    world.resource_mut::<Opener>().go_on_from(original.source.clone(), &scene);
                    let mut notices = world.resource_mut::<Notices>();
                    [Topic::Opening, Topic::Unsaved].into_iter().for_each(|topic| notices.withdraw(topic));
                    show(world, &mut session, scene, original, false);
                }
                Request::Save(path) => saving::save(world, &mut session, &path),
                Request::Export(export, path) => export.start(world, &mut session, path),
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
            }
        }
    });
}

fn show(world: &mut World, session: &mut Session, scene: Scene, original: Original, is_reload: bool) {
    unsaved::make_way(world, session, original);
    world.resource_mut::<Notices>().warn_of(&scene.warnings);
    session.replace_scene(scene, is_reload);
    respawn(world, session);
}

pub fn apply_settings(
    session: Res<Session>,
    history: Res<History>,
    (mut gravity, mut wind): (ResMut<ClothGravity>, ResMut<Wind>),
    mut clock: ResMut<Time<Fixed>>,
    mut parts: Query<(&Part, &mut ClothSolver, Option<&mut Cloth>)>,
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
        solver.set_if_neq(solvers[part.copy].component(clock_rate));
        if let (Some(mut cloth), Some(entry)) = (cloth, scene.cloths.get(part.cloth)) {
            cloth.set_if_neq(entry.cloth.clone());
        }
    }
}
