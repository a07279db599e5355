//! Where the student is in the tour: sets each step up, and follows what becomes of it.

use bevy::prelude::*;

use super::gauges::{Gauge, Subject};
use super::steps::{STEPS, Step};
pub use super::tasks::Progress;
use super::tasks::{Change, Conditions};
use crate::sandbox::history::History;
use crate::sandbox::notices::{Notices, Tone, Topic};
use crate::sandbox::opening::{self, Opener, Source};
use crate::sandbox::panel::layout::Layout;
use crate::sandbox::pointer::{Hand, HandPin};
use crate::sandbox::session::{Request, Session};
use crate::sandbox::unsaved::{Original, Unsaved};
use crate::scene::{self, InputError, Scene, SceneClock};

#[derive(Resource, Default)]
pub struct Tour {
    /// A place in [`STEPS`]. It is kept while the card is closed.
    pub place: usize,
    pub progress: Progress,
    /// By gauge, then by copy.
    pub readings: Vec<Vec<Option<f64>>>,
    /// The last readings before the task was done.
    pub earlier_readings: Vec<Vec<Option<f64>>>,
    /// Whether the scene will start again once it has run for its `seconds`.
    pub is_repeating: bool,
    /// `None` until the step has been set up.
    running: Option<Running>,
}

struct Running {
    start: Scene,
    /// What `progress` was found for.
    conditions: Conditions,
}

impl Tour {
    pub fn step(&self) -> &'static Step {
        &STEPS[self.place]
    }

    /// The step sets itself up afresh, even if it is the present one.
    pub fn go_to(&mut self, place: usize) {
        *self = Self { place, ..default() };
    }

    /// What is true of the scene now, if the step has anything to say of it.
    pub fn text(&self) -> Option<&'static str> {
        match self.progress {
            Progress::Waiting => Some(self.step().text),
            Progress::Done => self.step().task.as_ref().map(|task| task.result),
            Progress::Strayed => None,
        }
    }

    /// Does the task if it is waiting, or else goes on. After the last step the card closes.
    pub fn next(&mut self, session: &mut Session) {
        match &self.step().task {
            _ if self.running.is_none() => {}
            Some(task) if self.progress == Progress::Waiting => task.change.make(session),
            _ => {
                session.is_touring = self.place + 1 < STEPS.len();
                self.go_to((self.place + 1) % STEPS.len());
            }
        }
    }
}

pub fn set_up(world: &mut World) {
    let session = world.resource::<Session>();
    // A request that is waiting is about the running scene, and needs its source.
    let (is_touring, is_busy) = (session.is_touring, !session.requests.is_empty());
    let mut tour = world.resource_mut::<Tour>();
    let (place, step) = (tour.place, tour.step());
    if !is_touring {
        tour.go_to(place);
    }
    if !is_touring || is_busy || tour.running.is_some() {
        return;
    }
    let settings = step.bench.settings.iter().chain(step.settings);
    let overrides = settings.map(|&setting| (setting.into(), "the tour".into())).collect();
    let source = Source { overrides, ..Source::new(step.bench.scene) };
    let mut scene = match scene::load_if::<InputError>(&source.path, &source.overrides, &|_| Ok(())).scene {
        Ok(scene) => scene,
        Err(error) => {
            world.resource_mut::<Notices>().post(Topic::Opening, Tone::Error, "The tour could not be set up", error);
            world.resource_mut::<Session>().is_touring = false;
            return;
        }
    };
    // Scenes are put aside by name, and the tour's must never take the place of the user's own.
    scene.name += " (tour)";
    world.resource_mut::<Opener>().cancel();
    opening::go_on_from(world, source, &scene.files);
    world.resource_mut::<Layout>().page = step.bench.page;
    world.resource_mut::<Tour>().running = Some(Running { conditions: Conditions::of(&scene), start: scene.clone() });
    let resume = move |_: &mut World, session: &mut Session| {
        session.is_touring = true;
        // So that the Implicit button gives the method that the text is about.
        if let Some(Change::Method(method)) = step.task.as_ref().map(|task| task.change)
            && method.is_implicit()
        {
            session.last_implicit = method;
        }
    };
    let requests = [Request::Show { scene: Box::new(scene), is_reload: false }, Request::Run(Box::new(resume))];
    world.resource_mut::<Session>().requests.extend(requests);
}

/// Notices when the task is done, and reads the gauges.
pub fn follow(
    (mut tour, mut session, history): (ResMut<Tour>, ResMut<Session>, Res<History>),
    (mut unsaved, opener): (ResMut<Unsaved>, Res<Opener>),
) {
    let step = tour.step();
    let Tour { running: Some(Running { start, conditions }), progress, readings, earlier_readings, .. } = &mut *tour
    else {
        return;
    };
    let now = Conditions::of(&session.scene);
    if session.is_touring && now != *conditions {
        let at_start = Conditions::of(start);
        *progress = match &step.task {
            _ if now == at_start => Progress::Waiting,
            Some(task) if task.change.leads_to(start, &now) => Progress::Done,
            _ => Progress::Strayed,
        };
        if *progress != Progress::Strayed {
            // What the tour asked for is not the user's work. Any other edit still differs from this.
            let Scene { solver, variants, cloths, .. } = &session.scene;
            let cloths = if now.cloths == at_start.cloths { &start.cloths } else { cloths };
            let asked = Scene { solver: *solver, variants: variants.clone(), cloths: cloths.clone(), ..start.clone() };
            unsaved.original = Original::read(opener.source.clone(), &asked);
            if step.bench.repeats {
                session.requests.push(Request::Reset);
            }
        }
        *conditions = now;
    }
    let subjects = history.copies.iter().enumerate();
    let subjects =
        subjects.map(|(copy, log)| Subject { solver: session.solver(copy), log, spring: session.scene.spring });
    let read = |gauge: &Gauge| subjects.clone().map(|subject| (gauge.read)(&subject)).collect();
    *readings = step.gauges.iter().map(read).collect();
    if *progress == Progress::Waiting {
        earlier_readings.clone_from(readings);
    }
}

/// Starts the experiment again when it has run its course, unless the student has a hand in it.
pub fn repeat(
    (mut tour, mut session): (ResMut<Tour>, ResMut<Session>),
    (clock, history, hand): (Res<SceneClock>, Res<History>, Res<Hand>),
    pins: Query<(), With<HandPin>>,
) {
    let is_as_set_up = session.is_touring && tour.running.is_some() && tour.progress != Progress::Strayed;
    tour.is_repeating = tour.step().bench.repeats && is_as_set_up && pins.is_empty() && !history.has_all_blown_up();
    if tour.is_repeating && clock.time >= session.scene.seconds && !session.is_paused && hand.hold.is_none() {
        session.requests.push(Request::Reset);
    }
}
