//! The scene being shown, as the panel edits it, and the changes that are waiting to be made to the world.

use bevy::prelude::*;

use crate::scene::{ColliderEntry, Scene, SolverChoice, Spring, Variant, Viewpoint};
use crate::sim::{Integrator, Substeps};

type Task = Box<dyn FnOnce(&mut World, &mut Session) + Send + Sync>;

/// A change that needs more than new settings.
pub enum Request {
    /// Replace the running scene. `is_reload` means that this is a later version of it.
    Show {
        scene: Box<Scene>,
        is_reload: bool,
    },
    /// The scene of this name that was put aside with unsaved changes.
    GoBack(String),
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
    /// Work that must wait its turn among the other requests, such as saving.
    Run(Task),
}

/// What a drag in the view does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tool {
    #[default]
    Drag,
    Pin,
    Cut,
    Throw,
    Fan,
    /// Selects a cloth or a collider, and moves, turns or resizes it.
    Arrange,
}

#[derive(Resource)]
pub struct Session {
    /// Settings written here apply at the next frame.
    pub scene: Scene,
    /// The copy that the panel shows and edits.
    pub selected: usize,
    pub selected_collider: Option<Entity>,
    /// Its place in the scene's list.
    pub selected_cloth: Option<usize>,
    /// The method that the Implicit button goes back to.
    pub last_implicit: Integrator,
    pub is_paused: bool,
    pub tool: Tool,
    /// Simulated seconds for each real one.
    pub speed: f32,
    pub requests: Vec<Request>,
    /// Set when the camera should frame the scene afresh.
    pub wants_framing: bool,
    /// Whether the tour's card is open. Opening another scene closes it.
    pub is_touring: bool,
}

impl Session {
    pub fn new(scene: Scene) -> Self {
        Self {
            scene,
            selected: 0,
            selected_collider: None,
            selected_cloth: None,
            last_implicit: Integrator::default(),
            is_paused: false,
            tool: Tool::default(),
            speed: 1.0,
            requests: vec![Request::Reset],
            wants_framing: true,
            is_touring: false,
        }
    }

    /// A file's label is dropped, since it may name the old method.
    pub fn set_method(&mut self, copy: usize, method: Integrator) {
        let settings = &mut self.solver_mut(copy).settings;
        let old = std::mem::replace(&mut settings.integrator, method);
        // Auto means one substep for an implicit method anyway. Fixing it at one lets Explicit blow up again.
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

    /// A reload keeps the selection, pause and speed, and also the camera unless the edit changed the view.
    pub fn replace_scene(&mut self, scene: Scene, is_reload: bool) {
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

    /// Takes `tool`, or puts it down if it is in hand. The spring can only be dragged.
    pub fn toggle_tool(&mut self, tool: Tool) {
        self.tool = if self.tool == tool || self.scene.spring.is_some() { Tool::Drag } else { tool };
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
