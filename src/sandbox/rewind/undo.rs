//! Undo and redo. No tool reports its edits: the scene is compared before and after each gesture.
//!
//! Undo goes back to the moment before the edit, so the blanket is on the chair again when the chair comes back.

use std::sync::Arc;

use bevy::ecs::system::SystemState;
use bevy::input::mouse::AccumulatedMouseScroll;
use bevy::prelude::*;

use super::moment::Moment;
use super::timeline::Timeline;
use crate::plugin::ClothTorn;
use crate::sandbox::bodies::Thrown;
use crate::sandbox::keyboard::{Keyboard, SHIFT, is_held};
use crate::sandbox::opening::{self, Opener, Source};
use crate::sandbox::pointer::Hand;
use crate::sandbox::rebuilding::{Respawned, as_arranged, respawn_unsettled};
use crate::sandbox::requests::{ClothsChanging, SceneReplaced};
use crate::sandbox::session::{Request, Session};
use crate::sandbox::unsaved;
use crate::scene::Scene;

/// The oldest edit is forgotten beyond this many, or beyond this much memory.
const MOST_EDITS: usize = 100;
const MOST_BYTES: usize = 256_000_000;
/// A gesture ends this long after the last input, in real seconds, so that the notches of a wheel are one edit.
const GESTURE_GAP: f64 = 0.4;

/// What differs after an edit, and after nothing else.
#[derive(PartialEq)]
struct Contents {
    tables: Vec<String>,
    balls: Vec<Thrown>,
    tears_by_hand: u32,
}

struct Version {
    scene: Scene,
    source: Source,
    selected: usize,
    moment: Moment,
    contents: Contents,
    run: Run,
}

/// Counts the times that the scene has been spawned. Versions of one run have the same cloths and copies.
#[derive(Clone, Copy, Default, PartialEq)]
struct Run(u64);

#[derive(Resource, Default)]
pub struct Edits {
    /// The version before each edit, latest last.
    undoable: Vec<Version>,
    redoable: Vec<Version>,
    /// The version before the gesture that is under way.
    before: Option<Version>,
    /// In real seconds.
    last_input: f64,
    /// Since the scene was spawned.
    tears_by_hand: u32,
    run: Run,
    latest_run: Run,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Back,
    Forward,
}

impl Edits {
    /// The latest is kept, however large it is.
    fn forget_oldest(&mut self) {
        let versions = &self.undoable;
        let totals = (0..versions.len()).rev().scan(0, |total, index| {
            *total += versions[index].bytes(versions.get(index + 1));
            Some(*total)
        });
        let kept = totals.take_while(|&total| total <= MOST_BYTES).count().clamp(1, MOST_EDITS);
        self.undoable.drain(..self.undoable.len() - kept);
    }

    pub fn can_go(&self, way: Way) -> bool {
        !if way == Way::Back { &self.undoable } else { &self.redoable }.is_empty()
    }
}

impl Contents {
    fn of(world: &mut World, session: &Session) -> Self {
        let mut balls = Vec::from_iter(world.query::<&Thrown>().iter(world).copied());
        balls.sort_unstable();
        let tables = unsaved::contents(&as_arranged(world, session));
        Self { tables, balls, tears_by_hand: world.resource::<Edits>().tears_by_hand }
    }
}

impl Version {
    fn take(world: &mut World, session: &Session) -> Option<Self> {
        Some(Self {
            moment: Moment::take(world, session)?,
            contents: Contents::of(world, session),
            scene: session.scene.clone(),
            source: world.resource::<Opener>().source.clone(),
            selected: session.selected,
            run: world.resource::<Edits>().run,
        })
    }

    /// The memory that it takes, beyond the models that it shares with the `next` version.
    fn bytes(&self, next: Option<&Self>) -> usize {
        let shared = || next.into_iter().flat_map(|next| &next.scene.cloths);
        let own = self.scene.cloths.iter().filter(|own| shared().all(|other| !Arc::ptr_eq(&own.model, &other.model)));
        self.moment.bytes(next.map(|next| &next.moment)) + own.map(|cloth| cloth.model.heap_bytes()).sum::<usize>()
    }

    /// Saving is not undone: the scene stays with the file that it now has.
    fn restore(self, world: &mut World, session: &mut Session) {
        world.trigger(ClothsChanging);
        let Scene { name, files, camera, variants, .. } = std::mem::take(&mut session.scene);
        session.wants_framing |= variants.len() != self.scene.variants.len();
        (session.scene, session.selected) = (Scene { name, files, camera, ..self.scene }, self.selected);
        let source = &world.resource::<Opener>().source;
        if source.path == self.source.path && *source != self.source {
            opening::go_on_from(world, self.source, &session.scene.files);
        }
        session.selected_cloth = session.selected_cloth.filter(|&cloth| cloth < session.scene.cloths.len());
        if self.run != world.resource::<Edits>().run {
            respawn_unsettled(world, session);
        }
        world.resource_mut::<Timeline>().cut_at(self.moment.clock.time);
        self.moment.restore(world, session);
        let mut edits = world.resource_mut::<Edits>();
        (edits.tears_by_hand, edits.run) = (self.contents.tears_by_hand, self.run);
    }
}

fn begin_gesture(world: &mut World, session: &Session) {
    if world.resource::<Edits>().before.is_none() {
        world.resource_mut::<Edits>().before = Version::take(world, session);
    }
    world.resource_mut::<Edits>().last_input = world.resource::<Time<Real>>().elapsed_secs_f64();
}

fn end_gesture(world: &mut World, session: &Session) {
    let before = world.resource_mut::<Edits>().before.take();
    if let Some(before) = before.filter(|before| before.contents != Contents::of(world, session)) {
        let mut edits = world.resource_mut::<Edits>();
        edits.redoable.clear();
        edits.undoable.push(before);
        edits.forget_oldest();
    }
}

type Input<'w> = (Res<'w, ButtonInput<MouseButton>>, Res<'w, ButtonInput<KeyCode>>, Res<'w, AccumulatedMouseScroll>);

pub fn follow_gestures(world: &mut World, input: &mut SystemState<Input>) -> Result {
    let (buttons, keys, wheel) = input.get(world)?;
    let is_dragging = buttons.get_pressed().chain(buttons.get_just_released()).any(|&it| !buttons.just_pressed(it));
    let has_press = buttons.get_just_pressed().len() + keys.get_just_pressed().len() > 0;
    let has_input = has_press || is_dragging || wheel.delta != Vec2::ZERO;
    let silence = world.resource::<Time<Real>>().elapsed_secs_f64() - world.resource::<Edits>().last_input;
    world.resource_scope(|world, session: Mut<Session>| {
        let is_over = if has_input { has_press && !is_dragging } else { silence > GESTURE_GAP };
        if is_over && session.requests.is_empty() {
            end_gesture(world, &session);
        }
        if has_input {
            begin_gesture(world, &session);
        }
    });
    Ok(())
}

/// An edit may come long after its click, as a mesh that is read in the background does.
pub fn expect_requests(world: &mut World) {
    if !world.resource::<Session>().requests.is_empty() {
        world.resource_scope(|world, session: Mut<Session>| begin_gesture(world, &session));
    }
}

/// Cloth that rips by itself has not been edited.
pub fn note_tear(_: On<ClothTorn>, hand: Res<Hand>, mut edits: ResMut<Edits>) {
    edits.tears_by_hand += u32::from(hand.hold.is_some() || !hand.stroke.is_empty());
}

pub fn begin_run(_: On<Respawned>, mut edits: ResMut<Edits>) {
    edits.latest_run.0 += 1;
    (edits.run, edits.tears_by_hand) = (edits.latest_run, 0);
}

/// The scene that was replaced has been put aside, if it had edits.
pub fn follow_scene(_: On<SceneReplaced>, mut edits: ResMut<Edits>) {
    *edits = default();
}

pub fn go(way: Way) -> Request {
    Request::Run(Box::new(move |world, session| {
        end_gesture(world, session);
        let can_go = world.resource::<Edits>().can_go(way);
        let Some(present) = can_go.then(|| Version::take(world, session)).flatten() else { return };
        let Edits { undoable, redoable, .. } = world.resource_mut::<Edits>().into_inner();
        let (from, to) = if way == Way::Back { (undoable, redoable) } else { (redoable, undoable) };
        to.push(present);
        from.pop().into_iter().for_each(|version| version.restore(world, session));
    }))
}

pub fn keys(mut keyboard: Keyboard, mut session: ResMut<Session>) {
    for press in keyboard.presses() {
        match press {
            (KeyCode::KeyZ, true) if !is_held(&keyboard.held, SHIFT) => session.requests.push(go(Way::Back)),
            (KeyCode::KeyZ | KeyCode::KeyY, true) => session.requests.push(go(Way::Forward)),
            _ => {}
        }
    }
}
