//! All in the running scene that time or the hand changes, as it was at one moment. Settings are no part of it.

use std::sync::Arc;

use bevy::prelude::*;

use super::colliders::{self, ColliderMoment};
use super::pins::{self, PinMoment};
use crate::plugin::{ClothBody, ClothMoment, restart_sweeps};
use crate::sandbox::blow_up;
use crate::sandbox::history::History;
use crate::sandbox::rebuilding::spawn_unsettled;
use crate::sandbox::session::Session;
use crate::scene::fans::FanEntry;
use crate::scene::{self, EarlierPose, Part, SceneClock};
use crate::sim::Model;

pub struct Moment {
    pub clock: SceneClock,
    /// Copy after copy.
    parts: Box<[(ClothMoment, Box<[PinMoment]>)]>,
    colliders: Box<[ColliderMoment]>,
    fans: Vec<FanEntry>,
}

fn parts_in_order(world: &mut World) -> Vec<Entity> {
    world.query::<(Entity, &Part)>().iter(world).sort::<&Part>().map(|(entity, _)| entity).collect()
}

impl Moment {
    /// A copy that has blown up is taken as it last was calm. `None` until the scene has been built.
    pub fn take(world: &mut World, session: &Session) -> Option<Self> {
        let copies = 0..world.resource::<History>().copies.len();
        let states = Vec::from_iter(copies.flat_map(|copy| blow_up::sound_states(world, copy)));
        let cloths = Some(parts_in_order(world)).filter(|cloths| !cloths.is_empty() && cloths.len() == states.len())?;
        let part = |(cloth, state)| Some((ClothMoment::of(world, cloth, state)?, pins::take(world, cloth)));
        let parts = cloths.into_iter().zip(states).map(part).collect::<Option<_>>()?;
        let (colliders, fans) = (colliders::take(world, &session.scene), session.scene.fans.clone());
        Some(Self { clock: *world.resource(), parts, colliders, fans })
    }

    /// The memory that it takes, beyond the torn models that it shares with the moment `before` it.
    pub fn bytes(&self, before: Option<&Self>) -> usize {
        let is_own = |model: &&Arc<Model>| !before.into_iter().flat_map(Self::torn).any(|it| Arc::ptr_eq(it, model));
        let part = |(cloth, pins): &(ClothMoment, Box<[PinMoment]>)| {
            cloth.heap_bytes() + pins.iter().map(PinMoment::bytes).sum::<usize>()
        };
        let lists = size_of::<Self>() + size_of_val(&self.parts[..]) + size_of_val(&self.fans[..]);
        let models = self.torn().filter(is_own).map(|model| model.heap_bytes());
        let colliders = self.colliders.iter().map(ColliderMoment::bytes);
        lists + self.parts.iter().map(part).chain(models).chain(colliders).sum::<usize>()
    }

    fn torn(&self) -> impl Iterator<Item = &Arc<Model>> {
        self.parts.iter().filter_map(|(cloth, _)| cloth.torn.as_ref())
    }

    /// The session's scene must have the cloths, copies and colliders that it had at that moment.
    pub fn restore(&self, world: &mut World, session: &mut Session) {
        // The ticks here take no time, and leave nothing in the plots.
        let stand_in = History::new(session.scene.copies().len(), session.spring());
        let mut history = std::mem::replace(&mut *world.resource_mut::<History>(), stand_in);
        session.scene.fans.clone_from(&self.fans);
        let mut cloths = parts_in_order(world);
        let suits = |(&entity, (cloth, _)): (&Entity, &(ClothMoment, _))| {
            world.get::<ClothBody>(entity).is_some_and(|body| cloth.suits(body))
        };
        if !cloths.iter().zip(&self.parts).all(suits) || colliders::has_lost_any(world, &self.colliders) {
            cloths = spawn_unsettled(world, session);
        }

        colliders::put_back(world, &self.colliders);
        for (&entity, (cloth, pins)) in cloths.iter().zip(&self.parts) {
            blow_up::forget(world, entity);
            cloth.give_to(world, entity);
            pins::put_back(world, entity, pins);
        }
        world.insert_resource(self.clock);
        scene::go_to(world, self.clock.time);
        world.query::<&mut EarlierPose>().iter_mut(world).for_each(|mut earlier| *earlier = default());
        restart_sweeps(world);
        for (&entity, (cloth, pins)) in cloths.iter().zip(&self.parts) {
            cloth.resume_solver(world, entity);
            pins::anchor(world, entity, pins);
        }
        history.go_to(self.clock.time);
        world.insert_resource(history);
    }
}
