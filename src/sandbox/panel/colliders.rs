//! Contact: friction, self-collision, and a ball to throw.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui::Ui;

use super::widgets::{Dial, Marked, row, section};
use crate::plugin::ClothCollider;
use crate::sandbox::arranging::Arranger;
use crate::sandbox::bodies;
use crate::sandbox::session::Session;
use crate::scene::weight::Weight;
use crate::scene::{ColliderNumber, Motion};

/// What the sections on objects and on contact need of the world.
#[derive(SystemParam)]
pub struct Colliders<'w, 's> {
    pub(super) commands: Commands<'w, 's>,
    pub(super) arranger: ResMut<'w, Arranger>,
    pub(super) colliders: Query<'w, 's, (Entity, &'static mut ClothCollider, &'static Motion)>,
    pub(super) weights: Query<'w, 's, &'static mut Weight>,
    pub(super) numbers: Query<'w, 's, &'static ColliderNumber>,
}

pub fn show(ui: &mut Ui, session: &mut Session, world: &mut Colliders) {
    section(ui, "Contact", false, |ui| {
        let tip = "Throw a ball of twice the cloth's mass. B throws one at whatever the pointer is over. A reset removes them.";
        if row(ui, "Play", tip, |ui| ui.button("Throw a ball").explained("Throw a ball", tip).clicked()) {
            session.requests.push(bodies::throw(false));
        }
        let selected = session.selected_collider.filter(|&entity| world.colliders.contains(entity));
        let mut edited: Vec<_> =
            world.colliders.iter_mut().filter(|(entity, ..)| selected.is_none_or(|only| only == *entity)).collect();
        if let Some(mut friction) = edited.first().map(|(_, collider, _)| collider.friction) {
            let tip = "Coulomb friction between cloth and the selected collider, or all of them if none is selected";
            if Dial::linear("Friction", "N/N", tip).show(ui, &mut friction, 0.0..=2.0).changed() {
                edited.iter_mut().for_each(|(_, collider, _)| collider.friction = friction);
            }
        }

        let Some(mut cloth) = session.scene.cloths.first().map(|entry| entry.cloth.clone()) else { return };
        let tip = "Keep the cloths from passing through themselves and each other. A tangle is worked free, slowly.";
        if ui.checkbox(&mut cloth.self_collision, "Self-collision").explained("Self-collision", tip).changed() {
            session.scene.cloths.iter_mut().for_each(|entry| entry.cloth.self_collision = cloth.self_collision);
        }
        let dial = Dial::linear("On cloth", "N/N", "Coulomb friction of cloth on cloth");
        if dial.show(ui, &mut cloth.fabric.friction, 0.0..=2.0).changed() {
            session.scene.cloths.iter_mut().for_each(|entry| entry.cloth.fabric.friction = cloth.fabric.friction);
        }
    });
}
