//! A cloth's pins at one moment.

use bevy::prelude::*;

use crate::plugin::{Anchors, Pin};
use crate::sandbox::handling::Steer;
use crate::sandbox::pointer::HandPin;
use crate::scene::Motion;

pub struct PinMoment {
    /// `None` for one of the scene's.
    by_hand: Option<Pin>,
    motion: Motion,
    anchors: Option<Anchors>,
}

/// The scene's come first, in its order.
fn pins_of(world: &World, cloth: Entity) -> Vec<Entity> {
    let children = world.get::<Children>(cloth).into_iter().flatten().copied();
    let mut pins = Vec::from_iter(children.filter(|&child| world.entity(child).contains::<Pin>()));
    pins.sort_by_key(|&pin| world.entity(pin).contains::<HandPin>());
    pins
}

pub fn take(world: &World, cloth: Entity) -> Box<[PinMoment]> {
    let moment = |pin: EntityRef| PinMoment {
        by_hand: pin.get().filter(|_| pin.contains::<HandPin>()).cloned(),
        motion: pin.get().cloned().unwrap_or_default(),
        anchors: pin.get().cloned(),
    };
    pins_of(world, cloth).into_iter().map(|pin| moment(world.entity(pin))).collect()
}

/// Gives the cloth those pins. Once they have caught hold, call [`anchor`].
pub fn put_back(world: &mut World, cloth: Entity, moments: &[PinMoment]) {
    for (index, pin) in pins_of(world, cloth).into_iter().enumerate() {
        match moments.get(index).filter(|_| !world.entity(pin).contains::<HandPin>()) {
            Some(moment) => _ = world.entity_mut(pin).remove::<Steer>().insert(moment.motion.clone()),
            None => _ = world.despawn(pin),
        }
    }
    for moment in moments {
        if let Some(pin) = &moment.by_hand {
            world.spawn((HandPin, pin.clone(), moment.motion.clone(), ChildOf(cloth)));
        }
    }
}

pub fn anchor(world: &mut World, cloth: Entity, moments: &[PinMoment]) {
    for (pin, moment) in pins_of(world, cloth).into_iter().zip(moments) {
        if let Some((mut own, then)) = world.get_mut::<Anchors>(pin).zip(moment.anchors.as_ref()) {
            own.clone_from(then);
        }
    }
}

impl PinMoment {
    /// A pin made by hand also lists a vertex for each anchor.
    pub fn bytes(&self) -> usize {
        let anchors = self.anchors.as_ref().map_or(&[][..], |anchors| &anchors.0);
        size_of::<Self>() + size_of_val(anchors) + anchors.len() * size_of::<usize>()
    }
}
