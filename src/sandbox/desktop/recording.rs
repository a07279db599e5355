//! Writes what happens in the window to a file, as it happens.

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use bevy::prelude::*;

use super::capture::{self, Capture};
use super::jobs::{Job, Jobs, Written};
use super::shapes::{self, Shapes, Vertices};
use crate::export::{Detail, Format, GIF_SIZE, MAX_GIF_FPS, PendingFile};
use crate::sandbox::film::GifWriter;
use crate::sandbox::history::History;
use crate::sandbox::pace::Pace;
use crate::sandbox::rebuilding::{entry_of, replay};
use crate::sandbox::requests::ClothsChanging;
use crate::sandbox::session::Session;
use crate::scene::weight::{Weight, bodies_in_order};
use crate::scene::{Island, Part, Sample, Scene, SceneClock, colliders_in_order};
use crate::sim::Outcome;

/// The window waits once the writer is this many frames behind, so that memory stays flat.
const QUEUE_LENGTH: usize = 8;
/// A picture that the renderer has not handed back after this many frames is not coming, as when the window is hidden.
const MOST_FRAMES_LATE: u32 = 30;

#[derive(Resource)]
pub struct Recorder {
    pub fps: u32,
    /// Whether a recording restarts the scene and lasts for its `seconds`, or goes from now until it is stopped.
    pub takes_whole_run: bool,
    pub recording: Option<Recording>,
    /// Each with the frames for which it has waited for its last pictures.
    stopped: Vec<(Recording, u32)>,
}

impl Default for Recorder {
    fn default() -> Self {
        Self { fps: 30, takes_whole_run: false, recording: None, stopped: Vec::new() }
    }
}

pub struct Recording {
    /// Declared before `job` so that it is dropped first: `job` waits for its thread, which ends when this closes.
    /// Each picture on its way back from the renderer has a weak reference to it.
    writer: Arc<SyncSender<Piece>>,
    pub job: Job,
    /// Simulated seconds so far, and in all if that is known.
    pub seconds: f64,
    pub length: Option<f64>,
    /// Real seconds for which time has been running.
    pub spent: f64,
    medium: Medium,
}

enum Medium {
    Steps {
        wants_vertices: bool,
        /// Those of the colliders with mass, and where each was last seen.
        bodies: Vec<(Option<Entity>, Transform)>,
    },
    /// `clock` is the time in the film. Slow motion stretches it, and a slow machine does not.
    Film { fps: f64, clock: f64, frames_due: f64 },
}

enum Piece {
    Step { time: f64, samples: Vec<Option<Sample>>, vertices: Vertices, bodies: Vec<Transform> },
    Picture { time: f64, capture: Capture },
}

impl Recorder {
    /// The file is finished in the background.
    pub fn stop(&mut self) {
        self.stopped.extend(self.recording.take().map(|recording| (recording, 0)));
    }
}

/// A file can hold only the cloths that it was begun with.
pub fn stop_for_other_cloths(_: On<ClothsChanging>, mut recorder: ResMut<Recorder>) {
    recorder.stop();
}

pub fn set_pace(recorder: Res<Recorder>, mut pace: ResMut<Pace>) {
    pace.picture_interval = match recorder.recording {
        Some(Recording { medium: Medium::Film { fps, .. }, .. }) => Some(fps.recip()),
        _ => None,
    };
}

pub fn finish_stopped(mut recorder: ResMut<Recorder>, mut jobs: ResMut<Jobs>) {
    let whole = recorder.stopped.extract_if(.., |(recording, waited)| {
        *waited += 1;
        Arc::weak_count(&recording.writer) == 0 || *waited > MOST_FRAMES_LATE
    });
    jobs.0.extend(whole.map(|(recording, _)| recording.job));
}

/// With no `format`, a GIF.
pub fn start(world: &mut World, session: &mut Session, path: &Path, format: Option<Format>) {
    world.resource_mut::<Recorder>().stop();
    let &Recorder { fps, takes_whole_run, .. } = world.resource();
    if takes_whole_run {
        replay(world, session);
        session.is_paused = false;
    }
    let (fps, (writer, pieces)) = (f64::from(fps), sync_channel(QUEUE_LENGTH));
    let (job, medium) = if let Some(format) = format {
        let (mut scene, wants_vertices) = (session.scene.clone(), format.has_shape());
        let mut colliders = colliders_in_order(world);
        scene.colliders = colliders.iter().filter_map(|&collider| entry_of(world, collider)).collect();
        colliders.retain(|&collider| world.entity(collider).contains::<Weight>());
        let place = |body: Option<Entity>| body.and_then(|body| world.get(body).copied()).unwrap_or_default();
        let bodies = Vec::from_iter(bodies_in_order(world, &colliders).into_iter().map(|body| (body, place(body))));
        let history = world.resource::<History>().copies.iter();
        let samples = history.map(|log| log.samples.back().copied()).collect();
        let vertices = Shapes::vertices_in(world, &scene);
        _ = writer.send(Piece::Step {
            time: 0.0,
            samples,
            vertices,
            bodies: bodies.iter().map(|body| body.1).collect(),
        });
        (
            Job::start(path, move |path| write_steps(path, format, scene, fps, &pieces)),
            Medium::Steps { wants_vertices, bodies },
        )
    } else {
        let (view, fps) = (capture::view(world).size().as_vec2(), fps.min(MAX_GIF_FPS));
        let size = (view * (GIF_SIZE.x as f32 / view.max_element()).min(1.0)).as_uvec2().max(UVec2::ONE);
        (
            Job::start(path, move |path| write_film(path, size, fps, &pieces)),
            Medium::Film { fps, clock: 0.0, frames_due: 0.0 },
        )
    };
    let length = takes_whole_run.then_some(session.scene.seconds);
    world.resource_mut::<Recorder>().recording =
        Some(Recording { writer: writer.into(), job, seconds: 0.0, length, spent: 0.0, medium });
}

fn write_steps(path: &Path, format: Format, scene: Scene, fps: f64, pieces: &Receiver<Piece>) -> Written {
    let (mut output, mut seconds) = (shapes::open(path, format, &scene, Detail::at(fps))?, 0.0);
    for piece in pieces {
        let Piece::Step { time, samples, vertices, bodies } = piece else { continue };
        match output.record(&vertices.frame(time, &samples, &bodies)) {
            Ok(()) => seconds = time,
            Err(error) if error.is_at_limit => {
                return output.finish().map(|()| Some(format!("The recording ends after {seconds:.1} s: {error}")));
            }
            Err(error) => return Err(error),
        }
    }
    output.finish()?;
    Ok((format == Format::Glb).then(|| format.warning(path, &Scene { seconds, ..scene }, Some(fps))).flatten())
}

fn write_film(path: &Path, size: UVec2, fps: f64, pieces: &Receiver<Piece>) -> Written {
    let (mut gif, mut latest) = (GifWriter::new(PendingFile::create(path)?, size)?, None);
    for piece in pieces {
        // One that has been overtaken on its way back from the renderer is left out.
        if let Piece::Picture { time, capture } = piece
            && latest < Some(time)
        {
            let picture = capture.picture_of_size(size).map_err(|cause| gif.error(cause))?;
            gif.add(&picture, time)?;
            latest = Some(time);
        }
    }
    let latest = latest.ok_or_else(|| gif.error("the recording was stopped before its first picture"))?;
    gif.finish(latest + fps.recip()).map(|()| None)
}

pub fn record_step(
    mut recorder: ResMut<Recorder>,
    (session, history, clock, fixed): (Res<Session>, Res<History>, Res<SceneClock>, Res<Time<Fixed>>),
    (islands, shapes, poses): (Query<(&Part, Island)>, Shapes, Query<&Transform>),
) {
    let Some(recording) = &mut recorder.recording else { return };
    // The clock rounds its period to nanoseconds, which must not cost a run its last frame.
    let period = 1e3 / (1e3 / fixed.timestep().as_secs_f64()).round();
    recording.seconds += period;
    if let Medium::Steps { wants_vertices, ref mut bodies } = recording.medium {
        let samples = history.latest_samples(clock.time, &islands).into_iter();
        let samples = samples.map(|sample| sample.filter(|sample| sample.report.outcome < Outcome::Diverged)).collect();
        let vertices = if wants_vertices { shapes.vertices(&session.scene) } else { Vertices::default() };
        for (body, pose) in &mut *bodies {
            *pose = *body.and_then(|body| poses.get(body).ok()).unwrap_or(pose);
        }
        let bodies = bodies.iter().map(|body| body.1).collect();
        // A writer that has failed is noticed below.
        _ = recording.writer.send(Piece::Step { time: recording.seconds, samples, vertices, bodies });
    }
    if recording.length.is_some_and(|length| recording.seconds + period / 2.0 > length) {
        recorder.stop();
    }
}

pub fn record_view(
    mut commands: Commands,
    mut recorder: ResMut<Recorder>,
    (real, time, session): (Res<Time<Real>>, Res<Time<Virtual>>, Res<Session>),
) {
    let Some(recording) = &mut recorder.recording else { return };
    if recording.job.is_over() {
        return recorder.stop();
    }
    recording.spent += if time.delta().is_zero() { 0.0 } else { real.delta_secs_f64() };
    let Medium::Film { fps, clock, frames_due } = &mut recording.medium else { return };
    *clock += if *frames_due == 0.0 { 0.0 } else { time.delta_secs_f64() / f64::from(session.speed) };
    let (time, frame) = (*clock, (*clock * *fps + 1e-3).floor());
    if frame < std::mem::replace(frames_due, frame + 1.0) {
        return;
    }
    let writer = Arc::downgrade(&recording.writer);
    commands.queue(move |world: &mut World| {
        capture::take(world, move |_, capture| {
            if let Some(writer) = writer.upgrade() {
                _ = writer.send(Piece::Picture { time, capture });
            }
        });
    });
}
