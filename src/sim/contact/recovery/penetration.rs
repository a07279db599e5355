//! Cloth that starts a step inside an obstacle, and its way out.
//!
//! Sweeps keep cloth out, so this is looked for only when there is cause: a new obstacle, one that
//! jumped, edited positions, a hit that the safety net could not mend, or cloth that was inside before.

use super::sides;
use super::suspects::Suspects;
use crate::sim::contact::broad_phase::bounds::{Bounds, chord_of_box};
use crate::sim::contact::broad_phase::feature_pair::FeaturePair;
use crate::sim::contact::narrow_phase::closest::SweepResult;
use crate::sim::contact::response::constraint::Contact;
use crate::sim::contact::shapes::body::Body;
use crate::sim::contact::shapes::features::Features;
use crate::sim::contact::shapes::solid::Solid;
use crate::sim::contact::shapes::surface::CollisionSurface;
use crate::sim::linear::Vec3a;
use crate::sim::threads::{self, QUERY_COST};

/// Where a vertex is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Depth {
    Outside,
    /// Outside, but on an edge or a triangle that runs through.
    Beside,
    Inside,
}

/// A point of the cloth that is inside: a blend of the first `count` of `nodes`.
#[derive(Clone)]
pub struct Sunk {
    pub features: FeaturePair,
    pub nodes: [u32; 3],
    pub weights: [f32; 3],
    pub count: usize,
    /// Where on the surface it is to come out, in the unscaled shape's space.
    pub exit: Vec3a,
    /// How far the surface moves there as it deforms, in the same space.
    pub drift: Vec3a,
    pub normal: Vec3a,
}

#[derive(Clone, Default)]
pub struct Penetration {
    /// Leaves out the vertices inside a solid, which its distance function finds by itself.
    pub sunk: Vec<Sunk>,
    /// Empty when all are outside.
    depths: Vec<Depth>,
    /// By row, for cloth that a pinch has pressed in: the way back out, along the obstacle's axes. Empty if there is none.
    ways: Vec<Option<Vec3a>>,
    /// Working memory of [`Self::survey`]: each feature to look at, and what was found.
    queries: Vec<(FeaturePair, Option<Sunk>)>,
}

impl Penetration {
    /// Whether the vertex, edge or triangle on `nodes` is taken to be inside.
    #[inline(always)]
    pub fn includes(&self, nodes: &[u32]) -> bool {
        let too_deep = if nodes.len() == 1 { Depth::Inside } else { Depth::Beside };
        !self.is_clear() && nodes.iter().any(|&node| self.depths[node as usize] >= too_deep)
    }

    /// The nearest way out of a thin pad may be through its back, so what is pinched keeps to the way that it came in.
    ///
    /// Between two limbs of one body, that way would lead into the other limb.
    pub fn remember_ways(&mut self, contacts: &[Contact], body: Option<&Body>, rows: usize) {
        let is_pressed_in = |contact: &&Contact| {
            contact.is_pinched || (contact.sweep == SweepResult::Buried && self.way_of(contact.nodes[0]).is_some())
        };
        let (mut ways, body) = (Vec::new(), body.filter(|body| !body.is_deformable()));
        for (contact, body) in contacts.iter().filter(is_pressed_in).zip(body.into_iter().cycle()) {
            ways.resize(rows, None);
            for (row, _) in contact.terms() {
                let way = self.way_of(row as u32).filter(|_| contact.sweep == SweepResult::Buried);
                ways[row].get_or_insert(way.unwrap_or(body.frames[1].unturn(contact.normal)));
            }
        }
        self.ways = ways;
    }

    #[inline(always)]
    pub fn way_of(&self, row: u32) -> Option<Vec3a> {
        *self.ways.get(row as usize)?
    }

    pub fn is_clear(&self) -> bool {
        self.depths.is_empty()
    }

    /// Those that are inside, or are on an edge or a triangle that is.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        (0..self.depths.len()).filter(|&row| self.depths[row] != Depth::Outside)
    }

    pub fn clear(&mut self) {
        self.sunk.clear();
        self.depths.clear();
    }

    /// Finds all of `suspects` that is inside `body` at the start of its substep.
    pub fn survey(&mut self, surface: &CollisionSurface, body: &Body, x: &[Vec3a], suspects: &Suspects) {
        self.clear();
        let depth = |is_inside: bool| if is_inside { Depth::Inside } else { Depth::Outside };
        if let Some(mesh) = body.mesh().filter(|mesh| !mesh.is_solid()) {
            let points: Vec<Vec3a> = x.iter().map(|&point| body.frames[0].unplace(point)).collect();
            match sides::misplaced(mesh, &points, &surface.features.edges, suspects) {
                None => self.depths.resize(x.len(), Depth::Outside),
                Some(is_misplaced) if is_misplaced.contains(&true) => {
                    self.depths.extend(is_misplaced.into_iter().map(depth))
                }
                // A flat sheet encloses nothing, so neither of its sides is the wrong one.
                Some(_) => return,
            }
        } else {
            self.depths.resize(x.len(), Depth::Outside);
            threads::fill_weighted(&mut self.depths, QUERY_COST, &|rows, depths| {
                for (row, own) in rows.zip(depths).filter(|&(row, _)| suspects.includes(&[row as u32])) {
                    *own = depth(contains(body, x[row]));
                }
            });
        }
        self.list_queries(surface, body, x, suspects);
        let (Self { queries, ways, .. }, features) = (&mut *self, &surface.features);
        threads::fill_weighted(queries, QUERY_COST, &|_, queries| {
            queries.iter_mut().for_each(|(feature, sunk)| *sunk = Sunk::find(*feature, features, body, x, ways));
        });
        for sunk in self.queries.drain(..).filter_map(|(_, sunk)| sunk) {
            for &node in &sunk.nodes[..sunk.count] {
                self.depths[node as usize] = self.depths[node as usize].max(Depth::Beside);
            }
            self.sunk.push(sunk);
        }
        if let Some(mesh) = body.mesh() {
            self.sunk.iter_mut().for_each(|sunk| sunk.drift = mesh.drift_near(sunk.exit));
        }
        if self.depths.iter().all(|&depth| depth == Depth::Outside) {
            self.depths.clear();
        }
    }

    /// Lists the vertices that are inside a mesh, and the suspect edges and triangles that may run through `body`.
    fn list_queries(&mut self, surface: &CollisionSurface, body: &Body, x: &[Vec3a], suspects: &Suspects) {
        let (Features { edges, triangles, .. }, whole) = (&surface.features, body.bounds().at_start());
        let is_inside = |&row: &u32| self.depths[row as usize] == Depth::Inside;
        let may_run_through = |nodes: &[u32]| {
            suspects.includes(nodes)
                && !nodes.iter().any(is_inside)
                && Bounds::around(nodes.iter().map(|&node| [x[node as usize]; 2])).comes_within(0.0, &whole)
        };
        let vertices = (0..x.len() as u32).filter(|row| body.mesh().is_some() && is_inside(row));
        let edges = (0..edges.len() as u32).filter(|&edge| may_run_through(&edges[edge as usize]));
        let triangles = (0..triangles.len() as u32).filter(|&triangle| may_run_through(&triangles[triangle as usize]));
        let all = vertices
            .map(FeaturePair::Vertex)
            .chain(edges.map(FeaturePair::Edge))
            .chain(triangles.map(FeaturePair::Triangle));
        self.queries.extend(all.map(|feature| (feature, None)));
    }
}

impl Sunk {
    /// The point of one of the cloth's `features` that is inside `body`, if any, with its way out.
    fn find(
        feature: FeaturePair,
        features: &Features,
        body: &Body,
        x: &[Vec3a],
        ways: &[Option<Vec3a>],
    ) -> Option<Self> {
        match feature {
            FeaturePair::Vertex(row) => Self::new(feature, [row], [1.0]).way_out(body, x, ways),
            FeaturePair::Edge(edge) => {
                let ends = features.edges[edge as usize];
                let share = middle_of_chord(body, ends.map(|end| x[end as usize]))?;
                Self::new(feature, ends, [1.0 - share, share]).way_out(body, x, ways)
            }
            FeaturePair::Triangle(triangle) => {
                let corners = features.triangles[triangle as usize];
                Self::over_corner(body, triangle, corners, x, ways.get(corners[0] as usize).copied().flatten())
            }
            _ => None,
        }
    }

    fn new<const N: usize>(features: FeaturePair, nodes: [u32; N], weights: [f32; N]) -> Self {
        let [exit, drift, normal] = [Vec3a::ZERO; 3];
        let mut sunk = Self { features, nodes: [0; 3], weights: [0.0; 3], count: N, exit, drift, normal };
        sunk.nodes[..N].copy_from_slice(&nodes);
        sunk.weights[..N].copy_from_slice(&weights);
        sunk
    }

    pub fn point(&self, x: &[Vec3a]) -> Vec3a {
        (0..self.count).fold(Vec3a::ZERO, |sum, place| sum + x[self.nodes[place] as usize] * self.weights[place])
    }

    /// Sends it back the way that it was pressed in, or else to the nearest point of the surface.
    fn way_out(self, body: &Body, x: &[Vec3a], ways: &[Option<Vec3a>]) -> Option<Self> {
        let (frame, point) = (&body.frames[0], self.point(x));
        let way = ways.get(self.nodes[0] as usize).copied().flatten();
        let (depth, normal) = match (body.mesh(), body.solids) {
            (Some(mesh), _) if let Some(way) = way => {
                (mesh.depth_along(frame.unplace(point), frame.unscale(way))?, way)
            }
            (_, Some([solid, _])) if let Some(way) = way => (-solid.lead(frame.local(point), way), way),
            (Some(mesh), _) => mesh.way_out(frame.local(point), frame.scale)?,
            (_, solids) => {
                let (distance, normal) = solids?[0].nearest(frame.local(point));
                (-distance, normal)
            }
        };
        Some(Self {
            exit: frame.unplace(point + frame.turn(normal) * depth),
            normal: body.frames[1].turn(normal),
            ..self
        })
    }

    /// If edges of `body` run through the triangle, lifts it over the nearest of their ends that sticks out.
    fn over_corner(body: &Body, triangle: u32, corners: [u32; 3], x: &[Vec3a], way: Option<Vec3a>) -> Option<Self> {
        let [a, b, c] = corners.map(|corner| x[corner as usize]);
        let (frame, normal) = (&body.frames[0], (b - a).cross(c - a));
        let normal = normal * normal.norm().recip();
        let lift = |edge: u32| {
            let ends = body.edges()[edge as usize].map(|end| body.path(end)[0]);
            let heights = ends.map(|end| normal.dot(end - a));
            let through = ends[0] + (ends[1] - ends[0]) * (heights[0] / (heights[0] - heights[1]));
            let shares = [[b, c], [c, a], [a, b]].map(|[from, to]| (from - through).cross(to - through).dot(normal));
            let is_second = way.map(|way| frame.turn(way).dot(normal) * heights[1] > 0.0);
            let tip = usize::from(is_second.unwrap_or(heights[1].abs() < heights[0].abs()));
            (heights[0] * heights[1] < 0.0 && shares.iter().all(|&share| share > 0.0)).then(|| {
                let weights = shares.map(|share| share / shares.iter().sum::<f32>());
                let normal = normal * heights[tip].signum();
                let exit = frame.unplace(ends[tip] + normal * body.radius_at(tip as f32)[0]);
                (
                    heights[tip].abs(),
                    Self { exit, normal, ..Self::new(FeaturePair::Triangle(triangle), corners, weights) },
                )
            })
        };
        let lower = |a: &(f32, Self), b: &(f32, Self)| a.0.total_cmp(&b.0);
        let lowest = if let Some(mesh) = body.mesh() {
            let near = mesh.triangles_near(Bounds::around([a, b, c].map(|corner| [frame.unplace(corner); 2])));
            near.flat_map(|near| mesh.features().owned_by(&(near..near + 1))[1].clone()).filter_map(lift).min_by(lower)
        } else {
            (0..body.edges().len() as u32).filter_map(lift).min_by(lower)
        };
        lowest.map(|(_, sunk)| sunk)
    }
}

/// Cloth that lies on one limb, and is inside another that has closed over it, stays where it lies. Its nearest way
/// out may be through the far side of that other limb.
pub fn leave_covered(contacts: &mut Vec<Contact>) {
    let sunk = contacts.partition_point(|contact| matches!(contact.features, FeaturePair::Vertex(_)));
    let (eased, resting) = contacts.split_at_mut(sunk);
    let lies_on_surface = |row: u32| {
        let next = resting.get(resting.partition_point(|it| it.features < FeaturePair::VertexTriangle(row, 0)));
        next.is_some_and(|next| matches!(next.features, FeaturePair::VertexTriangle(own, _) if own == row))
    };
    eased.iter_mut().filter(|contact| lies_on_surface(contact.nodes[0])).for_each(|contact| contact.count = 0);
    contacts.retain(|contact| contact.count > 0);
}

/// Whether `point` is inside at the start of the substep.
pub fn contains(body: &Body, point: Vec3a) -> bool {
    match (body.mesh(), body.solids) {
        (Some(mesh), _) => mesh.is_solid() && mesh.encloses(body.frames[0].unplace(point)),
        (_, solids) => solids.is_some_and(|[solid, _]| solid.nearest(body.frames[0].local(point)).0 < 0.0),
    }
}

/// How far along an edge, whose ends are outside, the middle of its part inside a box or a mesh is.
///
/// A round solid needs no such search: the sweep of its core finds the edges that it overlaps.
fn middle_of_chord(body: &Body, ends: [Vec3a; 2]) -> Option<f32> {
    let [enters, leaves] = match (body.mesh(), body.solids) {
        (Some(mesh), _) => mesh.chord(ends.map(|end| body.frames[0].unplace(end)))?,
        (_, Some([Solid::Rounded { half, radius: 0.0, .. }, _])) => {
            let [from, to] = ends.map(|end| body.frames[0].local(end));
            chord_of_box([-half, half], from, to - from, 1.0)?
        }
        _ => return None,
    };
    Some(0.5 * (enters + leaves))
}
