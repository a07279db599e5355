//! Where overloaded cloth rips.
//!
//! Threads of tension `T` that meet an edge at the angle `θ` put a *load* of `T sin²θ` over the strength on it. So a rip
//! prefers to follow the weave.
//!
//! Only the most loaded edge starts a rip, which then runs both ways across the same threads while they are overloaded.
//! The next step lets that relieve the rest. Were every overloaded edge to part at once, the cloth would turn to dust.

use nalgebra::{Vector2, Vector3};

use super::editor::{Edit, Editor, edge};
use crate::sim::fabric::Fabric;
use crate::sim::model::{Cell, Model};

/// Finds the loads on the edges of a cloth in one pose.
struct Loads<'a> {
    editor: &'a Editor,
    own: &'a Fabric,
    /// By particle, along the weft and the warp, N/m.
    tensions: &'a [Vector2<f32>],
}

impl Model {
    /// The least stretch at which any thread breaks; infinite if none does.
    pub(crate) fn tearing_stretch(&self, own: &Fabric) -> f32 {
        let fabrics = self.regions.iter().filter_map(|region| region.fabric.as_ref()).chain([own]);
        fabrics.map(|it| it.tearing_tension() / (it.stretch * it.weft.max(1.0))).fold(f32::INFINITY, f32::min)
    }

    /// With its particles at `x`. `None` if it holds.
    pub(crate) fn rip(&self, own: &Fabric, x: &[Vector3<f32>]) -> Option<Edit> {
        let tensions = self.tensions(own, x);
        let mut strengths = vec![f32::INFINITY; x.len()];
        for cell in &self.cells {
            let strength = self.fabric(cell.fabric, own).tearing_tension();
            cell.corners().iter().for_each(|&at| strengths[at as usize] = strengths[at as usize].min(strength));
        }
        // No edge at a particle bears more than this.
        let bound = |&(particle, axis): &(u32, usize)| tensions[particle as usize][axis] / strengths[particle as usize];
        let threads = (0..x.len() as u32).flat_map(|particle| [(particle, 0), (particle, 1)]);
        let mut overloaded = threads.filter(|thread| bound(thread) > 1.0).peekable();
        let mut editor = overloaded.peek().map(|_| Editor::new(self))?;
        let loads = Loads { editor: &editor, own, tensions: &tensions };
        let (mut worst, mut start) = (1.0, None);
        for thread @ (particle, axis) in overloaded {
            if bound(&thread) > worst
                && let Some((load, to)) = loads.worst_edge(axis, particle, Vector3::zeros())
                && load > worst
            {
                (worst, start) = (load, Some((axis, [particle, to])));
            }
        }
        let edges = start.map(|(axis, first)| loads.run(axis, first))?;
        (!editor.sever(&edges).is_empty()).then(|| editor.finish())
    }

    /// By particle, along the weft and the warp, N/m.
    fn tensions(&self, own: &Fabric, x: &[Vector3<f32>]) -> Vec<Vector2<f32>> {
        let mut sums = vec![[Vector2::<f32>::zeros(); 2]; x.len()];
        for cell in &self.cells {
            let fabric = self.fabric(cell.fabric, own);
            let moduli = [fabric.stretch * fabric.weft, fabric.stretch];
            cell.threads(x, |particle, axis, ratio, width| {
                let [forces, widths] = &mut sums[particle as usize];
                forces[axis] += moduli[axis] * (ratio - 1.0) * width;
                widths[axis] += width;
            });
        }
        sums.into_iter()
            .map(|[forces, widths]| forces.zip_map(&widths, |force, width| (force / width).max(0.0)))
            .collect()
    }
}

impl Loads<'_> {
    /// The edges of a rip across the threads along `axis`, which starts at `first` and goes towards `second`.
    fn run(&self, axis: usize, [first, second]: [u32; 2]) -> Vec<[u32; 2]> {
        let mut edges = vec![edge(first, second)];
        for [mut behind, mut tip] in [[second, first], [first, second]] {
            while !self.editor.is_on_border(tip)
                && let Some((load, ahead)) = self.worst_edge(axis, tip, self.editor.span([behind, tip]))
                // One edge alone would not open.
                && (concentration(edges.len()) * load > 1.0 || tip == first)
                && !edges.as_flattened().contains(&ahead)
            {
                edges.push(edge(tip, ahead));
                (behind, tip) = (tip, ahead);
            }
        }
        edges
    }

    /// Of the edges between two cells that leave `from` and do not turn against `heading`, the one that the threads
    /// along `axis` load most: its load, and its other end.
    fn worst_edge(&self, axis: usize, from: u32, heading: Vector3<f32>) -> Option<(f32, u32)> {
        let editor = self.editor;
        let ends = editor.neighbours(from).into_iter().filter(|&to| editor.span([from, to]).dot(&heading) >= 0.0);
        let loaded = ends.filter_map(|to| {
            let cells = editor.triangles_on([from, to]).map(|triangle| editor.cell(triangle));
            let cell = cells.clone().next().filter(|&first| cells.clone().any(|other| !std::ptr::eq(first, other)))?;
            let strength = cells
                .map(|it| editor.model.fabric(it.fabric, self.own).tearing_tension())
                .fold(f32::INFINITY, f32::min);
            let sine = (cell.rest_of(to) - cell.rest_of(from)).normalize()[1 - axis];
            Some((self.tensions[from as usize][axis] * sine * sine / strength, to))
        });
        loaded.max_by(|a, b| a.0.total_cmp(&b.0))
    }
}

/// Beside this many broken threads, a thread bears this many times its former load (Hedgepeth, 1961).
fn concentration(broken: usize) -> f32 {
    (1..=broken).map(|count| (2 * count + 2) as f32 / (2 * count + 1) as f32).product()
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
