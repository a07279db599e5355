//! Adding and editing colliders, and the cloth's own contact settings.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui::Ui;

use super::widgets::{Dial, Marked, row, section};
use crate::plugin::{ClothCollider, Positions};
use crate::sandbox::bodies;
use crate::sandbox::notices::{Notices, Tone, Topic};
use crate::sandbox::session::{Request, Session};
use crate::scene::weight::{MASS_RANGE, Weight, set_weight, why_massless};
use crate::scene::{ColliderEntry, ColliderNumber, Motion};
use crate::sim::ColliderShape;

#[derive(SystemParam)]
pub struct Colliders<'w, 's> {
    commands: Commands<'w, 's>,
    colliders: Query<'w, 's, (Entity, &'static mut ClothCollider, &'static mut Motion)>,
    weights: Query<'w, 's, &'static mut Weight>,
    numbers: Query<'w, 's, &'static ColliderNumber>,
    cloths: Query<'w, 's, &'static Positions>,
    eye: Single<'w, 's, &'static GlobalTransform, With<Camera3d>>,
}

pub fn show(ui: &mut Ui, session: &mut Session, world: &mut Colliders) {
    section(ui, "Contact", false, |ui| {
        add_buttons(ui, session, world);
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
        if let (Some(entity), Some((_, collider, motion))) = (selected, edited.first_mut()) {
            let mut scale = motion.start.scale.x;
            if Dial::logarithmic("Size", "×", "Or hold Shift and turn the wheel over it")
                .show(ui, &mut scale, 0.1..=5.0)
                .changed()
            {
                motion.start.scale = Vec3::splat(scale);
            }
            let is_followed = world.numbers.get(entity).is_ok_and(|number| {
                session.scene.cloths.iter().flat_map(|cloth| &cloth.pins).any(|pin| pin.follow == Some(number.0))
            });
            let weight = world.weights.get_mut(entity).ok();
            mass(ui, session, (entity, collider, motion), weight, is_followed);
            if row(ui, "", "", |ui| {
                ui.button("Delete")
                    .explained("Delete", "Remove the selected collider (Delete, or Shift-click it)")
                    .clicked()
            }) {
                world.commands.entity(entity).try_despawn();
            }
        }

        let Some(mut cloth) = session.scene.cloths.first().map(|entry| entry.cloth.clone()) else { return };
        let tip = "Keep the cloths from passing through themselves and each other. A tangle is worked free, slowly.";
        let changed =
            ui.checkbox(&mut cloth.self_collision, "Self-collision").explained("Self-collision", tip).changed()
                | Dial::linear("On cloth", "N/N", "Coulomb friction of cloth on cloth")
                    .show(ui, &mut cloth.fabric.friction, 0.0..=2.0)
                    .changed();
        for entry in session.scene.cloths.iter_mut().filter(|_| changed) {
            (entry.cloth.self_collision, entry.cloth.fabric.friction) = (cloth.self_collision, cloth.fabric.friction);
        }
    });
}

/// Pins take hold of a body as a scene starts, so it starts again if one `is_followed`.
fn mass(
    ui: &mut Ui,
    session: &mut Session,
    (entity, collider, motion): (Entity, &ClothCollider, &Motion),
    weight: Option<Mut<Weight>>,
    is_followed: bool,
) {
    let (mut is_free, tip) =
        (weight.is_some(), "Give the selected collider mass, so that it falls and cloth pushes it back");
    if row(ui, "Weight", tip, |ui| ui.checkbox(&mut is_free, "Has mass").explained("Has mass", tip)).changed() {
        let refusal = why_massless(&collider.shape, motion).filter(|_| is_free);
        session.requests.push(Request::Run(Box::new(move |world, session| match refusal {
            Some((key, cause)) => {
                let text = format!("Its `{key}` is in the way: {cause}.");
                world.resource_mut::<Notices>().post(Topic::Mass, Tone::Warning, "This cannot have mass", text);
            }
            None if is_free => {
                let weight = Weight { mass: bodies::usual_mass(&session.scene), velocity: Vec3::ZERO };
                set_weight(world, entity, Some(weight));
            }
            None => bodies::freeze(world, entity, session.selected),
        })));
        session.requests.extend((is_followed && refusal.is_none()).then_some(Request::Reset));
    }
    if let Some(mut weight) = weight {
        let mut mass = weight.mass;
        if Dial::logarithmic("Mass", "kg", "Of the selected collider").show(ui, &mut mass, 0.01..=1000.0).changed() {
            weight.mass = mass.clamp(MASS_RANGE[0] as f32, MASS_RANGE[1] as f32);
        }
    }
}

fn add_buttons(ui: &mut Ui, session: &mut Session, world: &Colliders) {
    let (low, high) = session.scene.bounds();
    let radius = 0.09 * low.distance(high);
    let shapes = [
        ("Ball", ColliderShape::Sphere { radius }),
        ("Box", ColliderShape::Box { size: [1.7 * radius; 3] }),
        ("Capsule", ColliderShape::Capsule { radius: 0.45 * radius, length: 2.5 * radius }),
    ];
    row(ui, "Add", "A new collider, in front of the cloth", |ui| {
        for (name, shape) in shapes {
            if ui
                .button(name)
                .explained(name, "Drag it to move it; turn the wheel while dragging to push it through the cloth")
                .clicked()
            {
                // Just clear of the cloth, on the viewer's side.
                let (points, towards) = (
                    world.cloths.iter().next().map_or(&[][..], |x| x),
                    world.eye.back().with_y(0.0).normalize_or(Vec3::Z),
                );
                let centre = points.iter().sum::<Vec3>() / points.len().max(1) as f32;
                let front = points.iter().map(|&point| (point - centre).dot(towards)).fold(0.0, f32::max);
                let place =
                    (centre + towards * (front + 1.8 * radius)).with_y(centre.y.max(low.y.min(0.0) + 1.8 * radius));
                // Beside any collider that is already there.
                let is_free = |place: &Vec3| {
                    world.colliders.iter().all(|(.., other)| other.start.translation.distance(*place) > 2.0 * radius)
                };
                let mut places = (0..).map(|tries| place + Vec3::Y.cross(towards) * 2.4 * radius * tries as f32);
                let place = places.by_ref().take(50).find(is_free).unwrap_or(place);
                let motion = Motion { start: Transform::from_translation(place), ..default() };
                session.requests.push(Request::AddCollider(Box::new(ColliderEntry {
                    collider: ClothCollider::new(shape),
                    motion,
                    weight: None,
                })));
            }
        }
    });
}
