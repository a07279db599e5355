//! Where overloaded cloth rips.
//!
//! A particle's *load* along the weft or the warp is the tension of the threads through it, over their strength. An
//! edge bears `load · sin²θ` of the threads that it meets at the angle `θ`, so a rip prefers to follow the weave.
//!
//! Only the most loaded edge starts a rip, which then runs both ways for as long as the threads ahead are overloaded.
//! The next step lets that relieve the rest. Were every overloaded edge to part at once, the cloth would turn to dust.

use nalgebra::{Vector2, Vector3};

use super::editor::{Edit, Editor, edge};
use crate::sim::fabric::Fabric;
use crate::sim::model::{Cell, Model};

/// What the cells at one particle add up to, along the weft and along the warp.
#[derive(Clone, Copy)]
struct Threads {
    /// N
    force: Vector2<f32>,
    /// m
    width: Vector2<f32>,
    /// The least there, N/m.
    strength: f32,
}

impl Model {
    /// The least stretch at which any thread breaks; infinite if none does.
    pub(crate) fn tearing_stretch(&self, own: &Fabric) -> f32 {
        let fabrics = self.regions.iter().filter_map(|region| region.fabric.as_ref()).chain([own]);
        fabrics.map(|it| it.strength / (it.stretch * it.weft.max(1.0))).fold(f32::INFINITY, f32::min)
    }

    /// With its particles at `x`. `None` if it holds.
    pub(crate) fn rip(&self, own: &Fabric, x: &[Vector3<f32>]) -> Option<Edit> {
        let loads = self.loads(own, x);
        let mut overloaded =
            (0..loads.len() as u32).filter(|&particle| loads[particle as usize].max() > 1.0).peekable();
        overloaded.peek()?;
        let mut editor = Editor::new(self);
        let mut start = None;
        for particle in overloaded {
            let to_beat = start.map_or(1.0, |(load, _)| load);
            if loads[particle as usize].max() > to_beat {
                let worst = worst_edge(&editor, &loads, particle, Vector3::zeros());
                start = worst.filter(|&(load, _)| load > to_beat).map(|(load, to)| (load, [particle, to])).or(start);
            }
        }
        let (_, [first, second]) = start?;
        let mut edges = vec![edge(first, second)];
        for [mut behind, mut tip] in [[second, first], [first, second]] {
            while !editor.is_on_border(tip)
                && let Some((load, ahead)) = worst_edge(&editor, &loads, tip, editor.span([behind, tip]))
                // One edge alone would not open.
                && (concentration(edges.len()) * load > 1.0 || tip == first)
                && !edges.as_flattened().contains(&ahead)
            {
                edges.push(edge(tip, ahead));
                (behind, tip) = (tip, ahead);
            }
        }
        (!editor.sever(&edges).is_empty()).then(|| editor.finish())
    }

    /// By particle, along the weft and the warp.
    fn loads(&self, own: &Fabric, x: &[Vector3<f32>]) -> Vec<Vector2<f32>> {
        let none = Threads { force: Vector2::zeros(), width: Vector2::zeros(), strength: f32::INFINITY };
        let mut sums = vec![none; x.len()];
        for cell in &self.cells {
            let fabric = self.fabric(cell.fabric, own);
            let moduli = [fabric.stretch * fabric.weft, fabric.stretch];
            cell.threads(x, |particle, axis, ratio, width| {
                let sum = &mut sums[particle as usize];
                sum.force[axis] += moduli[axis] * (ratio - 1.0) * width;
                sum.width[axis] += width;
                sum.strength = sum.strength.min(fabric.strength);
            });
        }
        let load =
            |sum: Threads| sum.force.zip_map(&sum.width, |force, width| (force / (width * sum.strength)).max(0.0));
        sums.into_iter().map(load).collect()
    }
}

/// Beside this many broken threads, a thread bears this many times its former load (Hedgepeth, 1961).
fn concentration(broken: usize) -> f32 {
    (1..=broken).map(|count| (2 * count + 2) as f32 / (2 * count + 1) as f32).product()
}

/// The greatest load on an edge between two cells that leaves `from`, and that edge's other end. It does not turn back
/// against `heading`.
fn worst_edge(editor: &Editor, loads: &[Vector2<f32>], from: u32, heading: Vector3<f32>) -> Option<(f32, u32)> {
    let edges = editor.neighbours(from).into_iter().filter(|&to| editor.span([from, to]).dot(&heading) >= 0.0);
    let loaded = edges.filter_map(|to| {
        let mut cells = editor.triangles_on([from, to]).map(|triangle| editor.cell(triangle));
        let cell = cells.next().filter(|&first| cells.any(|other| !std::ptr::eq(first, other)))?;
        let (along, load) = ((cell.rest_of(to) - cell.rest_of(from)).normalize(), loads[from as usize]);
        Some(((load.x * along.y * along.y).max(load.y * along.x * along.x), to))
    });
    loaded.max_by(|a, b| a.0.total_cmp(&b.0))
}

impl Cell {
    /// Gives `visit` each corner with each axis, that thread's length over its rest length, and the width of cloth
    /// that pulls on the corner that way.
    fn threads(&self, x: &[Vector3<f32>], mut visit: impl FnMut(u32, usize, f32, f32)) {
        let corners = self.corners();
        if self.has_edge_springs {
            let first_axis = usize::from(self.is_along_warp(0));
            for (side, [from, to]) in self.sides().enumerate() {
                let rest = (self.rest[(side + 1) % 4] - self.rest[side]).norm();
                let ratio = (x[to as usize] - x[from as usize]).norm() / rest;
                [from, to]
                    .into_iter()
                    .for_each(|end| visit(end, (first_axis + side) % 2, ratio, self.area / rest / 2.0));
            }
            return;
        }
        for places in self.triangles() {
            let ([a, b, c], particles) =
                (places.map(|place| self.rest[place].xy()), places.map(|place| corners[place]));
            let ([p, q, r], area) = (particles.map(|particle| x[particle as usize]), (b - a).perp(&(c - a)) / 2.0);
            for axis in 0..2 {
                // The gradient of each corner's shape function along the axis, times the area.
                let widths = [b - c, c - a, a - b].map(|side| side[1 - axis] / 2.0);
                let ratio = ((q - p) * widths[1] + (r - p) * widths[2]).norm() / area.abs();
                particles
                    .into_iter()
                    .zip(widths)
                    .for_each(|(particle, width)| visit(particle, axis, ratio, width.abs()));
            }
        }
    }
}
