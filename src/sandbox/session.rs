//! The scene being shown, as the panel edits it, and how those edits reach the running world.

use std::path::Path;

use bevy::prelude::*;

use super::blow_up;
use super::handling::Hand;
use super::history::History;
use super::pace::sliced;
use crate::plugin::{Cloth, ClothCollider, ClothGravity, ClothSolver, Positions, Velocities, Wind};
use crate::scene::{
    self, ClothSource, ColliderEntry, Motion, Part, Scene, SceneClock, SceneCollider, SolverChoice, Spring, Variant,
};
use crate::sim::Integrator;

/// A change that needs more than new settings.
pub enum Request {
    Open(&'static str),
    /// Back to the start, with the settings and colliders as they now are.
    Reset,
    /// The list of variants has changed: rebuild, and carry the cloth's state over.
    Recopy {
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
    /// The spring and the solvers as last spawned.
    spring_as_spawned: Option<(Spring, Vec<Variant>)>,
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
            spring_as_spawned: None,
        }
    }

    /// A file's label is dropped, since it may name the old method.
    pub fn set_method(&mut self, copy: usize, method: Integrator) {
        let old = std::mem::replace(&mut self.solver_mut(copy).settings.integrator, method);
        if old.is_implicit() {
            self.last_implicit = old;
        }
        if let Some(variant) = self.scene.variants.get_mut(copy) {
            variant.label = None;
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
        let spring = session.scene.spring.map(|spring| (spring, session.scene.copies()));
        if session.spring_as_spawned != spring {
            session.spring_as_spawned = spring;
            session.requests.push(Request::Reset);
        }
        for request in std::mem::take(&mut session.requests) {
            match request {
                Request::Open(name) => match scene::load(Path::new(name), &[]) {
                    Ok(scene) => {
                        *session = Session { requests: Vec::new(), ..Session::new(scene) };
                        respawn(world, &mut session);
                    }
                    Err(error) => error!("{error}"),
                },
                Request::Reset => {
                    keep_colliders(world, &mut session.scene);
                    respawn(world, &mut session);
                }
                Request::Recopy { select } => {
                    rebuild(world, &mut session, None);
                    (session.selected, session.wants_framing) = (select, true);
                }
                Request::Regrid(longer_side) => rebuild(world, &mut session, Some(longer_side)),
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

fn respawn(world: &mut World, session: &mut Session) -> Vec<Entity> {
    session.selected = session.selected.min(session.scene.copies().len() - 1);
    session.selected_collider = None;
    world.insert_resource(History::new(session.scene.copies().len()));
    world.resource_mut::<Hand>().let_go_of_scene();
    world.resource_mut::<History>().spring = session.scene.spring;
    scene::spawn(world, &session.scene)
}

/// Writes the colliders, as the user has arranged them, back into the scene.
fn keep_colliders(world: &mut World, scene: &mut Scene) {
    if world.query::<&Part>().iter(world).next().is_some() {
        let mut colliders = world.query_filtered::<(&ClothCollider, &Motion), With<SceneCollider>>();
        let entry = |(collider, motion): (&ClothCollider, &Motion)| ColliderEntry {
            collider: collider.clone(),
            motion: motion.clone(),
        };
        scene.colliders = colliders.iter(world).map(entry).collect();
    }
}

/// Every copy continues from the state of the selected one.
fn rebuild(world: &mut World, session: &mut Session, longer_side: Option<u32>) {
    keep_colliders(world, &mut session.scene);
    let (old_cloths, time) = (session.scene.cloths.clone(), world.resource::<SceneClock>().0);
    let states = blow_up::sound_states(world, session.selected);
    for cloth in &mut session.scene.cloths {
        if let (ClothSource::Grid { size, .. }, Some(longer_side)) = (&cloth.source, longer_side) {
            let particles =
                size.map(|side| ((longer_side - 1) as f32 * side / size[0].max(size[1])).round().max(1.0) as u32 + 1);
            *cloth = cloth.regridded(particles).unwrap_or_else(|| cloth.clone());
        }
    }
    let parts = respawn(world, session);
    if old_cloths.is_empty() || states.len() != old_cloths.len() {
        return;
    }
    for (&part, index) in parts.iter().zip((0..old_cloths.len()).cycle()) {
        let [x, v] = states[index].each_ref().map(|values| {
            match (&old_cloths[index].source, &session.scene.cloths[index].source) {
                (ClothSource::Grid { particles: from, .. }, ClothSource::Grid { particles: to, .. }) => {
                    resample(values, *from, *to)
                }
                _ => values.clone(),
            }
        });
        world.entity_mut(part).insert((Positions(x), Velocities(v)));
    }
    world.resource_mut::<SceneClock>().0 = time;
    for (motion, mut transform) in world.query::<(&Motion, &mut Transform)>().iter_mut(world) {
        *transform = motion.at(time);
    }
    for mut simulation in world.query::<&mut crate::plugin::Simulation>().iter_mut(world) {
        simulation.surroundings.obstacles.clear();
    }
}

/// Bilinear, from one grid of values to another.
fn resample(values: &[Vec3], from: [u32; 2], to: [u32; 2]) -> Vec<Vec3> {
    let locate = |index: u32, axis: usize| {
        let place = index as f32 * (from[axis] - 1) as f32 / (to[axis] - 1) as f32;
        let cell = (place as u32).min(from[axis] - 2);
        (cell, place - cell as f32)
    };
    let value = |index: u32| {
        let ((i, across), (j, along)) = (locate(index % to[0], 0), locate(index / to[0], 1));
        let row = |j: u32| values[(i + j * from[0]) as usize].lerp(values[(i + 1 + j * from[0]) as usize], across);
        row(j).lerp(row(j + 1), along)
    };
    (0..to[0] * to[1]).map(value).collect()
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
    clock.set_timestep_hz(clock_rate);
    for (part, mut solver, cloth) in &mut parts {
        solver.set_if_neq(solvers[part.copy].component(clock_rate));
        if let (Some(mut cloth), Some(entry)) = (cloth, scene.cloths.get(part.cloth)) {
            cloth.set_if_neq(entry.cloth.clone());
        }
    }
}
