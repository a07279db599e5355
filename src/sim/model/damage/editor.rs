//! The three changes that tears and cuts are made of: bisect an edge, flip one, and sever some.

use nalgebra::Vector3;

use super::ParticleOrigin;
use crate::sim::model::{Cell, Model, lump};
use crate::sim::shape::{Face, Surface, area_vector};
use crate::sim::union_find::UnionFind;

/// A model after a tear or a cut.
pub struct Edit {
    pub model: Model,
    /// By particle: whether it is a corner of a cell that has changed.
    pub is_changed: Vec<bool>,
}

pub struct Editor {
    pub model: Model,
    /// The triangles on each particle.
    fans: Vec<Vec<u32>>,
    is_changed: Vec<bool>,
}

/// Lower particle first.
pub fn edge(a: u32, b: u32) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

impl Editor {
    pub fn new(model: &Model) -> Self {
        let mut model = model.with_parts(model.surface.clone(), model.cells.clone(), model.cell_of.clone());
        if model.damage.wholes.is_empty() {
            model.damage.wholes.clone_from(&model.surface.triangles);
        }
        let mut fans = vec![Vec::new(); model.surface.points.len()];
        for (triangle, corners) in (0..).zip(&model.surface.triangles) {
            corners.iter().for_each(|&corner| fans[corner as usize].push(triangle));
        }
        Self { is_changed: vec![false; fans.len()], model, fans }
    }

    pub fn finish(self) -> Edit {
        let Self { mut model, is_changed, .. } = self;
        model.areas = lump(&model.cells, model.surface.points.len(), |_| 1.0);
        Edit { model, is_changed }
    }

    pub fn corners(&self, triangle: u32) -> [u32; 3] {
        self.model.surface.triangles[triangle as usize]
    }

    pub fn cell(&self, triangle: u32) -> &Cell {
        &self.model.cells[self.model.cell_of[triangle as usize] as usize]
    }

    pub fn triangles_on(&self, [a, b]: [u32; 2]) -> impl Iterator<Item = u32> + Clone {
        self.fans[a as usize].iter().copied().filter(move |&triangle| self.corners(triangle).contains(&b))
    }

    /// In rising order.
    pub fn neighbours(&self, particle: u32) -> Vec<u32> {
        let corners = self.fans[particle as usize].iter().flat_map(|&triangle| self.corners(triangle));
        let mut neighbours = Vec::from_iter(corners.filter(|&corner| corner != particle));
        neighbours.sort_unstable();
        neighbours.dedup();
        neighbours
    }

    pub fn is_on_border(&self, particle: u32) -> bool {
        self.neighbours(particle).into_iter().any(|other| self.triangles_on([particle, other]).count() == 1)
    }

    /// From one particle to another in the starting pose.
    pub fn span(&self, [from, to]: [u32; 2]) -> Vector3<f32> {
        self.model.surface.points[to as usize] - self.model.surface.points[from as usize]
    }

    /// Puts a new particle `share` of the way along an edge, and divides each triangle there in two.
    pub fn bisect(&mut self, ends @ [from, to]: [u32; 2], share: f32) -> u32 {
        let middle = self.add_particle(ParticleOrigin { parents: ends.map(|end| end as usize), share });
        for triangle in Vec::from_iter(self.triangles_on(ends)) {
            self.break_quad(triangle);
            let (cell, corners, other) = (*self.cell(triangle), self.corners(triangle), self.duplicate(triangle));
            let place = cell.rest_of(from).lerp(&cell.rest_of(to), share);
            for (half, replaced, part) in [(triangle, to, share), (other, from, 1.0 - share)] {
                let corners = corners.map(|corner| if corner == replaced { middle } else { corner });
                let rest = corners.map(|corner| if corner == middle { place } else { cell.rest_of(corner) });
                self.set_triangle(half, corners, rest, cell.area * part);
            }
        }
        middle
    }

    /// Swaps an edge inside one uncut triangle for the other diagonal of its two triangles, if those get fatter.
    pub fn flip_if_better(&mut self, ends @ [a, b]: [u32; 2]) {
        let Ok(pair @ [first, second]) = <[u32; 2]>::try_from(Vec::from_iter(self.triangles_on(ends))) else { return };
        let wholes = &self.model.damage.wholes;
        if wholes[first as usize] != wholes[second as usize] {
            return;
        }
        let (old, cells) = (pair.map(|it| self.corners(it)), pair.map(|it| *self.cell(it)));
        let [near, far] = old.map(|corners| corners.into_iter().find(|it| !ends.contains(it)).unwrap_or(a));
        let new = [(old[0], b, far), (old[1], a, near)]
            .map(|(all, gone, tip)| all.map(|it| if it == gone { tip } else { it }));
        let rest = |corners: [u32; 3]| corners.map(|it| cells[usize::from(it == far)].rest_of(it));
        let normal = area_vector(&rest(old[0]), [0, 1, 2]).normalize();
        let area = |corners: [u32; 3]| area_vector(&rest(corners), [0, 1, 2]).dot(&normal);
        let height = |corners: [u32; 3]| {
            let [p, q, r] = rest(corners);
            area(corners) / (q - p).norm().max((r - q).norm()).max((p - r).norm())
        };
        if height(new[0]).min(height(new[1])) > height(old[0]).min(height(old[1])) {
            let unshrunk = (cells[0].area + cells[1].area) / (area(new[0]) + area(new[1]));
            for (triangle, corners) in pair.into_iter().zip(new) {
                self.set_triangle(triangle, corners, rest(corners), area(corners) * unshrunk);
            }
        }
    }

    /// Parts the cloth along `edges`, each of which has its lower end first. Returns the particles that were copied.
    ///
    /// An edge opens only at an end that is on the border, or on another of them.
    pub fn sever(&mut self, edges: &[[u32; 2]]) -> Vec<u32> {
        let (mut edges, mut ends) = (edges.to_vec(), edges.as_flattened().to_vec());
        edges.sort_unstable();
        ends.sort_unstable();
        ends.dedup();
        ends.retain(|&particle| {
            let groups = self.groups_around(particle, &edges);
            groups.iter().skip(1).for_each(|group| self.give_copy(particle, group));
            groups.len() > 1
        });
        ends
    }

    /// The triangles on a particle, in the groups that stay joined once the sorted `edges` are severed.
    fn groups_around(&self, particle: u32, edges: &[[u32; 2]]) -> Vec<Vec<u32>> {
        let fan = &self.fans[particle as usize];
        let mut groups = UnionFind::new(fan.len());
        for other in
            self.neighbours(particle).into_iter().filter(|&it| edges.binary_search(&edge(particle, it)).is_err())
        {
            let places = (0..).zip(fan).filter(|&(_, &triangle)| self.corners(triangle).contains(&other));
            places.map(|(place, _)| place).reduce(|first, next| (groups.join(first, next), first).1);
        }
        let mut sorted = Vec::from_iter((0..).zip(fan).map(|(place, &triangle)| (groups.root(place), triangle)));
        sorted.sort_unstable();
        sorted.chunk_by(|a, b| a.0 == b.0).map(|group| group.iter().map(|it| it.1).collect()).collect()
    }

    /// Makes these `triangles` use a new copy of `particle`.
    fn give_copy(&mut self, particle: u32, triangles: &[u32]) {
        let copy = self.add_particle(ParticleOrigin { parents: [particle as usize; 2], share: 0.0 });
        for stays in self.fans[particle as usize].clone().into_iter().filter(|it| !triangles.contains(it)) {
            let cell_of = &self.model.cell_of;
            if triangles.iter().any(|&goes| cell_of[goes as usize] == cell_of[stays as usize]) {
                self.break_quad(stays);
            }
        }
        let rename = |corner: u32| if corner == particle { copy } else { corner };
        for &triangle in triangles {
            self.set_corners(triangle, self.corners(triangle).map(rename));
            let cell = &mut self.model.cells[self.model.cell_of[triangle as usize] as usize];
            cell.corners().iter().for_each(|&corner| self.is_changed[corner as usize] = true);
            cell.face = match cell.face {
                Face::Triangle(corners) => Face::Triangle(corners.map(rename)),
                Face::Quad(corners) => Face::Quad(corners.map(rename)),
            };
        }
    }

    fn add_particle(&mut self, origin: ParticleOrigin) -> u32 {
        let (surface, particle) = (&mut self.model.surface, self.fans.len() as u32);
        surface.points.push(origin.value(&surface.points));
        surface.particle_of.push(particle);
        self.model.damage.origins.push(origin);
        self.fans.push(Vec::new());
        self.is_changed.push(true);
        particle
    }

    /// If a triangle is half of a quad, makes a cell of each half.
    fn break_quad(&mut self, triangle: u32) {
        let quad = *self.cell(triangle);
        let Face::Quad([a, _, c, _]) = quad.face else { return };
        let index = self.model.cell_of[triangle as usize];
        let halves = Vec::from_iter(self.triangles_on([a, c]).filter(|&it| self.model.cell_of[it as usize] == index));
        self.give_own_cell(halves[1]);
        for half in halves {
            let rest = self.corners(half).map(|corner| quad.rest_of(corner));
            let share = area_vector(&rest, [0, 1, 2]).norm() / quad.rest_area();
            self.set_triangle(half, self.corners(half), rest, quad.area * share);
        }
    }

    fn give_own_cell(&mut self, triangle: u32) {
        self.model.cells.push(*self.cell(triangle));
        self.model.cell_of[triangle as usize] = self.model.cells.len() as u32 - 1;
    }

    fn duplicate(&mut self, triangle: u32) -> u32 {
        let Model { surface, cell_of, damage, .. } = &mut self.model;
        let (from, copy) = (triangle as usize, cell_of.len() as u32);
        surface.triangles.push(surface.triangles[from]);
        surface.sources.push(surface.sources[from]);
        damage.wholes.push(damage.wholes[from]);
        cell_of.push(cell_of[from]);
        self.give_own_cell(copy);
        copy
    }

    /// For a triangle that has a cell to itself.
    fn set_triangle(&mut self, triangle: u32, corners: [u32; 3], [a, b, c]: [Vector3<f32>; 3], area: f32) {
        self.set_corners(triangle, corners);
        let cell = &mut self.model.cells[self.model.cell_of[triangle as usize] as usize];
        *cell = Cell { face: Face::Triangle(corners), rest: [a, b, c, a], area, has_edge_springs: false, ..*cell };
    }

    fn set_corners(&mut self, triangle: u32, corners: [u32; 3]) {
        let old = std::mem::replace(&mut self.model.surface.triangles[triangle as usize], corners);
        old.iter().for_each(|&corner| self.fans[corner as usize].retain(|&other| other != triangle));
        corners.iter().for_each(|&corner| self.fans[corner as usize].push(triangle));
        old.iter().chain(&corners).for_each(|&corner| self.is_changed[corner as usize] = true);
    }
}

impl Edit {
    /// Only the cells near the change: enough to make every spring and bend that is on a changed particle.
    pub fn patch(&self) -> Model {
        let Self { model, is_changed } = self;
        let touches = |cell: &Cell, marks: &[bool]| cell.corners().iter().any(|&corner| marks[corner as usize]);
        let mut is_near = is_changed.clone();
        for cell in model.cells.iter().filter(|cell| touches(cell, is_changed)) {
            cell.corners().iter().for_each(|&corner| is_near[corner as usize] = true);
        }
        let mut cells = Vec::new();
        let keep = |cell: &Cell| touches(cell, &is_near).then(|| (cells.push(*cell), cells.len() as u32 - 1).1);
        let kept = Vec::from_iter(model.cells.iter().map(keep));
        let triangles = model.triangles().iter().zip(&model.cell_of);
        let (triangles, cell_of) = triangles.filter_map(|(&it, &cell)| Some((it, kept[cell as usize]?))).unzip();
        let points = model.surface.points.clone();
        model.with_parts(Surface { points, triangles, ..Default::default() }, cells, cell_of)
    }
}
