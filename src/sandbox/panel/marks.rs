//! Pins and names, drawn over the scene in the window and in a rendered picture alike.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32, FontId, Painter, Pos2, Stroke, vec2};

use super::widgets::{FAINT, PANEL, colour_of, rgb};
use crate::methods::EXACT_COLOUR;
use crate::plugin::DrawnMesh;
use crate::sandbox::spring_view::Bob;
use crate::scene::{Scene, SolverChoice};
use crate::sim::FastestMode;

pub const BLEW_UP: &str = "blew up";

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
        if copies.len() < 2 {
            return;
        }
        let beside_bob = |copy: Option<usize>, title: &str, colour: Color32| {
            let bob = bobs.iter().find(|(bob, _)| bob.copy == copy);
            if let Some(at) = bob.and_then(|(_, bob)| self.on_screen(bob.translation.with_x(0.0))) {
                let at = Pos2::new(self.painter.clip_rect().left() + 16.0, at.y);
                self.painter.text(at, Align2::LEFT_CENTER, title, FontId::proportional(16.0), colour);
            }
        };
        beside_bob(None, "Exact", rgb(EXACT_COLOUR));
        for (copy, (variant, detail)) in copies.iter().zip(details).enumerate() {
            let colour = colour_of(variant.solver.settings.integrator);
            if scene.spring.is_some() {
                beside_bob(Some(copy), variant.title(), colour);
            } else if let Some(above) = self.on_screen(name_anchor(scene, copy)) {
                self.name(above, variant.title(), detail, colour, 17.0);
            }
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
