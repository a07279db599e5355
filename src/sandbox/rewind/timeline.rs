//! The last seconds of the running scene, to look back through and to go on from.

use std::collections::VecDeque;

use bevy::prelude::*;

use super::moment::Moment;
use crate::sandbox::history::SPAN;
use crate::sandbox::rebuilding::Respawned;
use crate::sandbox::requests::ClothsChanging;
use crate::sandbox::session::{Request, Session};
use crate::scene::SceneClock;

pub const MOST_BYTES: usize = 128_000_000;
/// A hair under the usual step, s, so that every one of those is kept.
const LEAST_GAP: f64 = 0.016;

#[derive(Resource, Default)]
pub struct Timeline {
    /// Oldest first, each with the memory that it adds to those before it.
    moments: VecDeque<(Moment, usize)>,
}

impl Timeline {
    /// The times of its first and last moments.
    pub fn reach(&self) -> Option<[f64; 2]> {
        Some([self.moments.front()?, self.moments.back()?].map(|(moment, _)| moment.clock.time))
    }

    pub fn bytes(&self) -> usize {
        self.moments.iter().map(|(_, bytes)| bytes).sum()
    }

    /// Drops the moments from `time` on, which are of a future that has been given up.
    pub fn cut_at(&mut self, time: f64) {
        while self.moments.pop_back_if(|(last, _)| last.clock.time >= time).is_some() {}
    }

    fn push(&mut self, moment: Moment) {
        let now = moment.clock.time;
        self.cut_at(now);
        let bytes = moment.bytes(self.moments.back().map(|(last, _)| last));
        self.moments.push_back((moment, bytes));
        let mut total = self.bytes();
        while let Some((_, freed)) =
            self.moments.pop_front_if(|(first, _)| total > MOST_BYTES || first.clock.time < now - SPAN)
        {
            total -= freed;
            if let Some((first, bytes)) = self.moments.front_mut() {
                let whole = first.bytes(None);
                total += whole - std::mem::replace(bytes, whole);
            }
        }
    }

    /// Whether a moment at `time` would be too near to the last one to be worth keeping.
    fn has_just_had(&self, time: f64) -> bool {
        self.reach().is_some_and(|[_, last]| (0.0..LEAST_GAP).contains(&(time - last)))
    }
}

fn keep(world: &mut World, session: &Session) {
    if let Some(moment) = Moment::take(world, session) {
        world.resource_mut::<Timeline>().push(moment);
    }
}

pub fn record(world: &mut World) {
    let (timeline, time) = (world.resource::<Timeline>(), world.resource::<SceneClock>().time);
    // The same time again is a step from the moment before the last.
    if !timeline.has_just_had(time) || timeline.reach().is_some_and(|[_, last]| last == time) {
        world.resource_scope(|world, session: Mut<Session>| keep(world, &session));
    }
}

pub fn forget(_: On<Respawned>, mut timeline: ResMut<Timeline>) {
    timeline.moments.clear();
}

/// Pauses at the moment nearest to `time`.
pub fn go_to(time: f64) -> Request {
    Request::Run(Box::new(move |world, session| {
        world.trigger(ClothsChanging);
        let now = world.resource::<SceneClock>().time;
        // The present may have edits that the last moment lacks.
        if world.resource::<Timeline>().reach().is_some_and(|[_, last]| now >= last) {
            keep(world, session);
        }
        session.is_paused = true;
        world.resource_scope(|world, timeline: Mut<Timeline>| {
            let gap = |moment: &Moment| (moment.clock.time - time).abs();
            let nearest = timeline.moments.iter().map(|(moment, _)| moment).min_by(|a, b| gap(a).total_cmp(&gap(b)));
            if let Some(moment) = nearest.filter(|moment| moment.clock.time != now) {
                moment.restore(world, session);
            }
        });
    }))
}
