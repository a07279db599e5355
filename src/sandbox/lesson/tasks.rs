//! What a step asks the student to do, and how to tell that it has been done.

use bevy::prelude::*;

use crate::plugin::Wind;
use crate::sandbox::panel::widgets::Route;
use crate::sandbox::session::{Request, Session};
use crate::scene::{ClothSource, Scene, SolverChoice, Variant};
use crate::sim::{Fabric, Integrator, Oscillator, Preconditioner, Substeps};

#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    Method(Integrator),
    /// From a blow-up, with Euler-Cromer.
    GoOn,
    AddBdf2,
    OneSubstep,
    Precondition(Preconditioner),
    /// To four times the stretch stiffness, though any other will do.
    Stiffen,
    /// To half the spacing of the particles, though any other will do.
    Refine,
}

pub struct Task {
    pub prompt: &'static str,
    pub route: Route,
    pub change: Change,
    /// The step's text once it is done.
    pub result: &'static str,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Progress {
    /// As it was set up.
    #[default]
    Waiting,
    Done,
    /// Changed in some other way, so that the text may not hold.
    Strayed,
}

/// The settings that a step's text depends on.
#[derive(Clone, PartialEq)]
pub struct Conditions {
    solvers: Vec<SolverChoice>,
    oscillator: Option<Oscillator>,
    surroundings: (Vec3, Wind),
    /// Each one's fabric, and the particles along its side.
    pub cloths: Vec<(Fabric, u32)>,
}

impl Conditions {
    pub fn of(scene: &Scene) -> Self {
        let side = |source: &ClothSource| match source {
            ClothSource::Grid { particles, .. } => particles[0],
            ClothSource::Mesh(_) => 0,
        };
        Self {
            solvers: scene.copies().iter().map(|copy| copy.solver).collect(),
            oscillator: scene.spring.map(|spring| spring.oscillator),
            surroundings: (scene.gravity, scene.wind),
            cloths: scene.cloths.iter().map(|entry| (entry.cloth.fabric, side(&entry.source))).collect(),
        }
    }
}

impl Change {
    /// Does what the control would.
    pub fn make(self, session: &mut Session) {
        match self {
            Self::Method(method) => session.set_method(0, method),
            Self::GoOn => {
                session.set_method(0, Integrator::EulerCromer);
                session.solver_mut(0).settings.substeps = Substeps::Auto;
                session.requests.push(Request::Recover(0));
            }
            Self::AddBdf2 => {
                let mut solver = session.solver(0);
                solver.settings.integrator = Integrator::Bdf2;
                session.scene.variants = [session.scene.copies(), vec![Variant { label: None, solver }]].concat();
                session.requests.push(Request::Recopy { from: 0, select: 1 });
            }
            Self::OneSubstep => session.solver_mut(0).settings.substeps = Substeps::Exactly(1),
            Self::Precondition(kind) => session.solver_mut(0).settings.preconditioner = kind,
            Self::Stiffen => session.scene.cloths.iter_mut().for_each(|entry| entry.cloth.fabric.stretch *= 4.0),
            Self::Refine => {
                let first = Conditions::of(&session.scene).cloths.into_iter().next();
                session.requests.extend(first.map(|(_, side)| Request::Regrid(2 * side - 1)));
            }
        }
    }

    /// Whether `now` is `start` with this change and no other.
    pub fn leads_to(self, start: &Scene, now: &Conditions) -> bool {
        let mut changed = Session::new(start.clone());
        self.make(&mut changed);
        let mut expected = Conditions::of(&changed.scene);
        for ((fabric, side), (own_fabric, own_side)) in expected.cloths.iter_mut().zip(&now.cloths) {
            match self {
                Self::Stiffen => fabric.stretch = own_fabric.stretch,
                Self::Refine => *side = *own_side,
                _ => {}
            }
        }
        // The card after a blow-up is another way to Euler-Cromer.
        expected == *now || self == Self::Method(Integrator::EulerCromer) && Self::GoOn.leads_to(start, now)
    }
}
