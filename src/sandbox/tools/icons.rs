//! The toolbar's pictures, drawn with lines on a square from −10 to 10.

use std::f32::consts::TAU;

use bevy_egui::egui::emath::Rot2;
use bevy_egui::egui::{Color32, Painter, Pos2, Shape, Stroke, Vec2};

use crate::sandbox::session::Tool;

struct Pen<'a> {
    painter: &'a Painter,
    centre: Pos2,
    turn: Rot2,
    stroke: Stroke,
}

impl Pen<'_> {
    fn at(&self, point: [f32; 2]) -> Pos2 {
        self.centre + self.turn * Vec2::from(point)
    }

    fn turned(&self, turns: f32) -> Self {
        Self { turn: Rot2::from_angle(TAU * turns), ..*self }
    }

    fn points(&self, points: &[[f32; 2]]) -> Vec<Pos2> {
        points.iter().map(|&point| self.at(point)).collect()
    }

    fn line(&self, points: &[[f32; 2]]) {
        self.painter.line(self.points(points), self.stroke);
    }

    /// The `points` are those of a convex shape, clockwise.
    fn fill(&self, points: &[[f32; 2]]) {
        self.painter.add(Shape::convex_polygon(self.points(points), self.stroke.color, Stroke::NONE));
    }

    /// A thick line with a round tip.
    fn bar(&self, root: [f32; 2], tip: [f32; 2]) {
        self.painter.line_segment([self.at(root), self.at(tip)], Stroke { width: 2.2, ..self.stroke });
        self.dot(tip, 1.1);
    }

    fn ring(&self, centre: [f32; 2], radius: f32) {
        self.painter.circle_stroke(self.at(centre), radius, self.stroke);
    }

    fn dot(&self, centre: [f32; 2], radius: f32) {
        self.painter.circle_filled(self.at(centre), radius, self.stroke.color);
    }
}

pub fn paint(painter: &Painter, tool: Tool, centre: Pos2, colour: Color32) {
    let pen = Pen { painter, centre, turn: Rot2::IDENTITY, stroke: Stroke::new(1.5, colour) };
    match tool {
        // An open hand.
        Tool::Drag => {
            pen.fill(&[[-5.1, 0.0], [6.7, 0.0], [6.5, 5.0], [4.2, 9.2], [-1.4, 9.2], [-5.1, 4.5]]);
            [[-4.0, -6.4], [-0.8, -8.6], [2.4, -7.8], [5.6, -4.8]]
                .into_iter()
                .for_each(|[x, y]| pen.bar([x, 1.0], [x, y]));
            pen.bar([-2.0, 7.4], [-8.4, 1.2]);
        }
        Tool::Pin => {
            let pen = pen.turned(0.11);
            pen.fill(&[[-4.0, -9.5], [4.0, -9.5], [4.0, -7.3], [-4.0, -7.3]]);
            pen.fill(&[[-2.3, -8.0], [2.3, -8.0], [2.8, -1.0], [-2.8, -1.0]]);
            pen.fill(&[[-2.8, -2.0], [2.8, -2.0], [5.8, 2.0], [-5.8, 2.0]]);
            pen.line(&[[0.0, 2.0], [0.0, 10.5]]);
        }
        Tool::Cut => {
            for side in [-1.0, 1.0] {
                pen.ring([side * 5.0, 5.8], 2.9);
                pen.line(&[[side * 3.3, 3.4], [side * -5.5, -9.0]]);
            }
        }
        // A ball with its trail.
        Tool::Throw => {
            let pen = pen.turned(-0.09);
            pen.dot([4.8, 0.0], 5.0);
            [(-7.0, -3.6), (-10.5, 0.0), (-7.0, 3.6)].into_iter().for_each(|(x, y)| pen.line(&[[x, y], [-2.0, y]]));
        }
        Tool::Fan => {
            pen.ring([0.0; 2], 8.8);
            pen.dot([0.0; 2], 1.5);
            for pen in [0.0, 1.0, 2.0].map(|blade| pen.turned(blade / 3.0)) {
                pen.fill(&[[0.0, -1.6], [-2.2, -4.0], [-2.0, -6.0], [0.0, -6.9], [2.4, -6.2], [3.0, -4.4]]);
            }
        }
        Tool::Arrange => {
            for pen in [0.0, 0.25, 0.5, 0.75].map(|turns| pen.turned(turns)) {
                pen.line(&[[0.0, 0.0], [0.0, -6.5]]);
                pen.fill(&[[0.0, -10.0], [3.3, -5.8], [-3.3, -5.8]]);
            }
        }
    }
}
