//! Works cloth that passes through cloth free again.
//!
//! Contact sees only nearness, so it would keep a wrong side for ever. Instead the surfaces are eased past each other
//! along each *contour*, the curve where they cross, until it is gone. Contacts there that would resist are muted, and
//! the rest still bear the cloth's weight. The first of these rules that applies says which way:
//!
//! 1. Of two cloths in different layers, the higher goes away from the colliders.
//! 2. The smallest patch that the contour cuts off is pulled back through (Baraff, Witkin and Kass, 2003).
//! 3. The two sides move in the way that shortens the contour fastest (Volino and Magnenat-Thalmann, 2006).

use std::collections::HashMap;

use crate::sim::contact::narrow_phase::closest::{Closest, Kind, vertex_triangle};
use crate::sim::contact::narrow_phase::crossings::{Crossing, crossings};
use crate::sim::contact::shapes::features::Features;
use crate::sim::contact::shapes::surface::CollisionSurface;
use crate::sim::linear::Vec3a;
use crate::sim::union_find::UnionFind;

/// Moves the point where an edge crosses a triangle, and that triangle the other way.
#[derive(Clone)]
pub struct Nudge {
    pub edge: u32,
    /// The edge's ends and the triangle's two nearest corners, with positive and then negative weights.
    pub nodes: [u32; 4],
    pub weights: [f32; 4],
    pub direction: Vec3a,
}

#[derive(Clone, Default)]
pub struct Tangle {
    crossings: Vec<Crossing>,
    /// By row: whether it is on an edge or a triangle that is crossed. Empty if none is.
    is_on_contour: Vec<bool>,
    /// By row: the sum of the ways in which its crossings are nudged. Empty if there are none.
    ways: Vec<Vec3a>,
    /// At most one for each edge, in their order.
    pub nudges: Vec<Nudge>,
}

/// One crossing, as it lies.
struct Site {
    ends: [u32; 2],
    corners: [u32; 3],
    /// Of the way along the edge.
    share: f32,
    point: Vec3a,
    /// Of the triangle, turned so that the edge's second end is in front.
    forwards: Vec3a,
    /// The same, as the triangle is wound.
    normal: Vec3a,
}

impl Tangle {
    pub fn find(surface: &CollisionSurface, x: &[Vec3a]) -> Self {
        let (features, mut tangle) = (&surface.features, Self { crossings: crossings(surface, x), ..Self::default() });
        for &Crossing { edge, triangle } in &tangle.crossings {
            tangle.is_on_contour.resize(x.len(), false);
            tangle.ways.resize(x.len(), Vec3a::ZERO);
            let rows = features.edges[edge as usize].into_iter().chain(features.triangles[triangle as usize]);
            rows.for_each(|row| tangle.is_on_contour[row as usize] = true);
        }
        tangle
    }

    pub fn crossing_count(&self) -> usize {
        self.crossings.len()
    }

    /// Whether a contact has both of its features at a contour, and does not push them the way that they are nudged.
    #[inline(always)]
    pub fn mutes(&self, kind: Kind, nodes: [u32; 4], Closest { weights, normal, .. }: &Closest) -> bool {
        let (first, second) = nodes.split_at(if kind == Kind::EdgeEdge { 2 } else { 1 });
        let is_on_contour = |nodes: &[u32]| nodes.iter().any(|&node| self.is_on_contour[node as usize]);
        let help = |(&node, weight): (&u32, &f32)| weight * self.ways[node as usize].dot(*normal);
        !self.crossings.is_empty()
            && is_on_contour(first)
            && is_on_contour(second)
            && nodes.iter().zip(weights).map(help).sum::<f32>() <= 0.0
    }

    /// Chooses the nudges. `layers` is by row, and `outward` gives the way from the nearest collider to a point.
    pub fn plan(&mut self, surface: &CollisionSurface, x: &[Vec3a], layers: &[i32], outward: impl Fn(Vec3a) -> Vec3a) {
        self.nudges.clear();
        if self.crossings.is_empty() {
            return;
        }
        self.ways.fill(Vec3a::ZERO);
        let sites: Vec<Site> = self.crossings.iter().map(|&it| Site::new(&surface.features, it, x)).collect();
        let beside = self.triangles_by_edge(&surface.features);
        let sides = self.contour_sides(&sites, &beside);
        let patches = self.patch_sizes(&surface.features, x.len());
        let layer = |row: u32| layers.get(row as usize).copied().unwrap_or(0);
        let rank = |site: &Site| layer(site.ends[0]).cmp(&layer(site.corners[0])) as i32 as f32;

        // By side of a contour: its smallest patch, and the way that shortens it. By part of the cloth: its winding.
        let (mut smallest, mut gradients) = (vec![u32::MAX; 2 * sites.len()], vec![Vec3a::ZERO; 2 * sites.len()]);
        let mut windings = vec![0.0; x.len()];
        for (site, &[own, other]) in sites.iter().zip(&sides) {
            smallest[own] = smallest[own].min(site.cut(&patches).map_or(u32::MAX, |(size, _)| size));
            let gradient = site.gradient(&beside[&site.ends], &surface.features, x);
            gradients[own] += gradient;
            gradients[other] -= gradient;
            if rank(site) != 0.0 {
                let outward = outward(site.point);
                windings[surface.part_of(site.corners[0])] += site.normal.dot(outward);
                windings[surface.part_of(site.ends[0])] +=
                    edge_normal(&beside[&site.ends], &surface.features, x).dot(outward);
            }
        }
        for ((site, [own, other]), Crossing { edge, .. }) in sites.iter().zip(sides).zip(&self.crossings) {
            let [own_winding, winding] = [site.ends[0], site.corners[0]].map(|row| windings[surface.part_of(row)]);
            let direction = if rank(site) * winding != 0.0 {
                // Halfway between the two outward normals, the wrong patch shrinks on both cloths. Along one
                // alone, the walls of a pleat that pokes through would only be pressed together.
                let own_normal = edge_normal(&beside[&site.ends], &surface.features, x);
                (site.normal * winding.signum() + own_normal * own_winding.signum()) * rank(site)
            } else if smallest[own].min(smallest[other]) == u32::MAX {
                gradients[own]
            } else {
                let is_pulled = (smallest[own], own) <= (smallest[other], other);
                site.cut(&patches).filter(|_| is_pulled).map_or(Vec3a::ZERO, |(_, way)| way)
            };
            if !direction.norm().is_normal() {
                continue;
            }
            let direction = direction * direction.norm().recip();
            site.ends.iter().for_each(|&row| self.ways[row as usize] += direction);
            site.corners.iter().for_each(|&row| self.ways[row as usize] -= direction);
            if self.nudges.last().is_none_or(|last| last.edge != *edge) {
                self.nudges.push(site.nudge(*edge, direction, x));
            }
        }
    }

    /// The triangles on each edge that lies at a contour, by its ends.
    fn triangles_by_edge(&self, features: &Features) -> HashMap<[u32; 2], Vec<u32>> {
        let mut triangles = HashMap::<_, Vec<u32>>::new();
        for (triangle, &[a, b, c]) in (0..).zip(&features.triangles) {
            for ends in [[a, b], [b, c], [c, a]].map(|[from, to]| [from.min(to), from.max(to)]) {
                if ends.iter().all(|&end| self.is_on_contour[end as usize]) {
                    triangles.entry(ends).or_default().push(triangle);
                }
            }
        }
        triangles
    }

    /// For each crossing, numbers for the two surfaces that meet at its contour: that of its edge, and that of its triangle.
    ///
    /// Two triangles cross in one segment of a contour, so the two crossings that name them both are its ends.
    fn contour_sides(&self, sites: &[Site], beside: &HashMap<[u32; 2], Vec<u32>>) -> Vec<[usize; 2]> {
        let (mut sides, mut segments) = (UnionFind::new(2 * sites.len()), HashMap::new());
        for (side, (site, crossing)) in (0..).step_by(2).zip(sites.iter().zip(&self.crossings)) {
            for &own in &beside[&site.ends] {
                for (segment, side) in [([own, crossing.triangle], side), ([crossing.triangle, own], side + 1)] {
                    sides.join(side, *segments.entry(segment).or_insert(side));
                }
            }
        }
        (0..sites.len() as u32).map(|site| [2 * site, 2 * site + 1].map(|side| sides.root(side) as usize)).collect()
    }

    /// By row: the patch that edges which cross nothing join it to, and how many rows that has.
    fn patch_sizes(&self, features: &Features, rows: usize) -> Vec<(u32, u32)> {
        let (mut patches, mut sizes) = (UnionFind::new(rows), vec![0; rows]);
        for (edge, &[a, b]) in (0..).zip(&features.edges) {
            if self.crossings.binary_search_by_key(&edge, |crossing| crossing.edge).is_err() {
                patches.join(a, b);
            }
        }
        let roots: Vec<u32> = (0..rows as u32).map(|row| patches.root(row)).collect();
        roots.iter().for_each(|&root| sizes[root as usize] += 1);
        roots.into_iter().map(|root| (sizes[root as usize], root)).collect()
    }
}

/// The mean normal of the triangles `beside` an edge, as they are wound. It is short on a sharp fold.
fn edge_normal(beside: &[u32], features: &Features, x: &[Vec3a]) -> Vec3a {
    let normals = beside.iter().map(|&triangle| {
        let [a, b, c] = features.triangles[triangle as usize].map(|corner| x[corner as usize]);
        let normal = (b - a).cross(c - a);
        normal * (normal.norm() * beside.len() as f32).recip()
    });
    normals.filter(|normal| normal.norm().is_finite()).fold(Vec3a::ZERO, |sum, normal| sum + normal)
}

impl Site {
    fn new(features: &Features, Crossing { edge, triangle }: Crossing, x: &[Vec3a]) -> Self {
        let (ends, corners) = (features.edges[edge as usize], features.triangles[triangle as usize]);
        let ([p, q], [a, b, c]) = (ends.map(|end| x[end as usize]), corners.map(|corner| x[corner as usize]));
        let normal = (b - a).cross(c - a);
        let normal = normal * normal.norm().recip();
        let rise = normal.dot(q - p);
        let share = (normal.dot(a - p) / rise).clamp(0.0, 1.0);
        Self { ends, corners, share, point: p + (q - p) * share, forwards: normal * rise.signum(), normal }
    }

    /// If the edge's ends are in different patches: the size of the smaller, and the way that takes it through.
    fn cut(&self, patches: &[(u32, u32)]) -> Option<(u32, Vec3a)> {
        let [first, second] = self.ends.map(|end| patches[end as usize]);
        (first != second).then(|| (first.min(second).0, if first < second { self.forwards } else { -self.forwards }))
    }

    /// How fast the contour's segments in the triangles `beside` the edge shorten as those move.
    fn gradient(&self, beside: &[u32], features: &Features, x: &[Vec3a]) -> Vec3a {
        let edge = x[self.ends[1] as usize] - x[self.ends[0] as usize];
        let tips = beside.iter().flat_map(|&triangle| features.triangles[triangle as usize]);
        let gradients = tips.filter(|corner| !self.ends.contains(corner)).map(|tip| {
            let facing = edge.cross(x[tip as usize] - self.point);
            let segment = self.normal.cross(facing);
            let inwards = segment * (segment.dot(facing.cross(edge)).signum() / segment.norm());
            inwards - self.normal * (edge.dot(inwards) / edge.dot(self.normal))
        });
        gradients.filter(|gradient| gradient.norm().is_finite()).fold(Vec3a::ZERO, |sum, gradient| sum + gradient)
    }

    fn nudge(&self, edge: u32, direction: Vec3a, x: &[Vec3a]) -> Nudge {
        let [a, b, c] = self.corners.map(|corner| x[corner as usize]);
        let [_, weights @ ..] = vertex_triangle([self.point, a, b, c]).weights;
        let mut order = [0, 1, 2];
        order.sort_by(|&a, &b| weights[a].total_cmp(&weights[b]));
        let [first, second, _] = order;
        let share = weights[first] / (weights[first] + weights[second]);
        let nodes = [self.ends[0], self.ends[1], self.corners[first], self.corners[second]];
        Nudge { edge, nodes, weights: [1.0 - self.share, self.share, -share, share - 1.0], direction }
    }
}
