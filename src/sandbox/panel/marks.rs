//! Pins and names, drawn over the scene in the window and in a rendered picture alike.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32, FontId, Painter, Pos2, Stroke, vec2};

use super::widgets::{FAINT, PANEL, colour_of, rgb};
use crate::methods::EXACT_COLOUR;
use crate::plugin::DrawnMesh;
use crate::sandbox::spring_view::{BOB_RADIUS, Bob, rest_length};
use crate::scene::{Scene, SolverChoice};
use crate::sim::FastestMode;
use crate::units::figure;

pub const BLEW_UP: &str = "blew up";

/// The part of the view that the tour's card leaves, while that is open.
#[derive(Resource, Default)]
pub struct Uncovered(pub Option<egui::Rect>);

/// A clear canvas over a camera's view.
pub struct Canvas<'a> {
    pub painter: Painter,
    pub camera: (&'a Camera, &'a GlobalTransform),
}

pub fn step_text(solver: &SolverChoice, mode: &FastestMode) -> String {
    match solver.substeps(mode) {
        1 => format!("{} steps a second", solver.rate),
        substeps => format!("{} × {substeps} a second", solver.rate),
    }
}

/// Where a copy's name stands: over the back of its cloth as that starts.
pub fn name_anchor(scene: &Scene, copy: usize) -> Vec3 {
    let (low, high) = scene.bounds();
    low.midpoint(high).with_y(high.y + 0.17 * low.distance(high)).with_z(low.z) + scene.copy_offset(copy)
}

impl Canvas<'_> {
    pub fn on_screen(&self, world: Vec3) -> Option<Pos2> {
        self.camera.0.world_to_viewport(self.camera.1, world).ok().map(|at| Pos2::new(at.x, at.y))
    }

    /// The particles that one pin holds.
    pub fn pins(&self, cloth: &DrawnMesh, particles: impl ExactSizeIterator<Item = usize>) {
        let radius = if particles.len() > 12 { 2.5 } else { 4.5 };
        for at in particles.filter_map(|particle| self.on_screen(cloth.place_of(particle)?)) {
            self.painter.circle(at, radius, Color32::from_rgb(255, 214, 90), Stroke::new(1.0, PANEL));
        }
    }

    /// Names the copies if there are several: each over its cloth with its line of `details`, or level with its bob.
    pub fn names_of_copies(&self, scene: &Scene, details: &[String], bobs: &Query<(&Bob, &Transform)>) {
        let copies = scene.copies();
        for (bob, transform) in bobs {
            let variant = bob.copy.and_then(|copy| copies.get(copy));
            let (title, colour) = variant.map_or(("Exact", rgb(EXACT_COLOUR)), |variant| {
                (variant.title(), colour_of(variant.solver.settings.integrator))
            });
            self.true_position(bob, transform.translation, colour);
            if copies.len() > 1 {
                self.beside_swing(transform.translation.with_x(rest_length(scene) - 2.0 * BOB_RADIUS), title, colour);
            }
        }
        if copies.len() < 2 || scene.spring.is_some() {
            return;
        }
        for (copy, (variant, detail)) in copies.iter().zip(details).enumerate() {
            if let Some(above) = self.on_screen(name_anchor(scene, copy)) {
                self.name(above, variant.title(), detail, colour_of(variant.solver.settings.integrator), 17.0);
            }
        }
    }

    /// Text that starts at `place`, or further left if it would leave the view.
    fn beside_swing(&self, place: Vec3, text: &str, colour: Color32) {
        let Some(at) = self.on_screen(place) else { return };
        let text = self.painter.layout_no_wrap(text.into(), FontId::proportional(15.0), colour);
        let left = at.x.min(self.painter.clip_rect().right() - text.size().x - 8.0);
        let place = Align2::LEFT_CENTER.anchor_size(Pos2::new(left, at.y), text.size());
        self.painter.rect_filled(place.expand2(vec2(6.0, 2.0)), 6.0, PANEL);
        self.painter.galley(place.min, text, colour);
    }

    /// Says where a bob is, if the post has stopped its picture or it has left the view. A film's font has no arrows.
    fn true_position(&self, bob: &Bob, drawn: Vec3, colour: Color32) {
        let has_left = || self.on_screen(drawn).is_none_or(|at| at.x > self.painter.clip_rect().right());
        if bob.is_stopped {
            let text = format!("« really at x = {} m", figure(bob.x.into()));
            self.beside_swing(drawn + Vec3::X * 1.8 * BOB_RADIUS, &text, colour);
        } else if bob.x > 0.0 && has_left() {
            let text = format!("x = {} m »", figure(bob.x.into()));
            self.beside_swing(drawn.with_x(BOB_RADIUS), &text, colour);
        }
    }

    /// A title with a line of detail under it, on a dark ground so that it can be read over cloth.
    pub fn name(&self, at: Pos2, title: &str, detail: &str, colour: Color32, size: f32) {
        let ground = self.painter.add(egui::Shape::Noop);
        let title = self.painter.text(at, Align2::CENTER_BOTTOM, title, FontId::proportional(size), colour);
        let detail = self.painter.text(at, Align2::CENTER_TOP, detail, FontId::proportional(12.0), FAINT);
        let area = title.union(detail).expand2(vec2(10.0, 4.0));
        self.painter.set(ground, egui::Shape::rect_filled(area, 8.0, PANEL.gamma_multiply(0.7)));
    }
}
