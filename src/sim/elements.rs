//! Models and their fabrics, turned into masses and force elements in the matrix's row order.

use std::ops::Range;
use std::sync::Arc;

use super::fabric::Fabric;
use super::forces::hinges::{self, Hinge};
use super::forces::springs::Spring;
use super::forces::straights::{self, Straight};
use super::forces::tethers::Link;
use super::linear::{BlockMatrix, Layout, Ordering, Place};
use super::model::Model;
use super::rows::Graph;
use super::shape::{area_vector, edges_of};

/// One cloth of an island.
pub struct Piece {
    pub model: Arc<Model>,
    pub fabric: Fabric,
    /// The matrix row of each particle that is not a stray.
    pub rows: Vec<u32>,
}

/// Each list is sorted by its elements' last rows, so a range of rows owns a range of elements.
#[derive(Default)]
pub struct Elements {
    /// kg
    pub masses: Vec<f32>,
    pub springs: Vec<Spring>,
    pub straights: Vec<Straight>,
    /// The straights' constant `−∂f/∂x`, by slot.
    pub straight_stiffness: Vec<f32>,
    pub hinges: Vec<Hinge>,
    pub links: Vec<Link>,
    pub faces: Vec<[u32; 3]>,
    pub thread_count: usize,
    /// kg
    pub total_mass: f64,
    /// `Σ k` over the springs, N/m.
    pub total_stiffness: f64,
}

/// Numbers the particles of `cloths` as rows, and builds the pattern that their forces and `links` fill.
pub fn lay_out(cloths: Vec<(Arc<Model>, Fabric)>, links: &[[u32; 2]]) -> (Vec<Piece>, BlockMatrix, Layout) {
    let (mut touching, mut bending) = (links.to_vec(), Vec::new());
    let (mut points, mut places) = (Vec::new(), Vec::new());
    for (model, _) in &cloths {
        let first = points.len() as u32;
        let node = |pair: [u32; 2]| pair.map(|particle| first + particle);
        touching.extend(model.weave.strands.iter().map(|strand| node(strand.ends)));
        bending.extend(model.bends.straights.iter().map(|bend| node([bend.particles[0], bend.particles[2]])));
        bending.extend(model.bends.creases.iter().map(|bend| node([bend.particles[2], bend.particles[3]])));
        points.extend(&model.surface.points[..model.surface.used]);
        places.extend(places_on(model));
    }
    let coupled = Graph::from_links(points.len(), touching.iter().chain(&bending).copied());
    let ordering = Ordering::new(&coupled);
    let matrix = BlockMatrix::new(&coupled.renamed(&ordering.row_of), ordering.regions.clone());
    let layout = Layout {
        points: ordering.arrange(&points),
        places: ordering.arrange(&places),
        neighbours: Graph::from_links(points.len(), touching.iter().copied()).renamed(&ordering.row_of),
        across: ordering.across,
    };
    let mut rows = ordering.row_of.into_iter();
    let pieces = (cloths.into_iter())
        .map(|(model, fabric)| Piece { rows: rows.by_ref().take(model.surface.used).collect(), model, fabric })
        .collect();
    (pieces, matrix, layout)
}

/// A corner is where the border turns by more than about 40°.
fn places_on(model: &Model) -> Vec<Place> {
    let (points, used) = (&model.surface.points, model.surface.used);
    let mut turns = vec![None; used];
    edges_of(model.triangles(), used, |edge| {
        if edge.triangles().len() == 1 {
            let [a, b] = edge.ends.map(|end| end as usize);
            let along = (points[b] - points[a]).normalize();
            for (end, outward) in [(a, along), (b, -along)] {
                turns[end] = Some(turns[end].map_or(outward, |other| other + outward));
            }
        }
    });
    let place = |turn: Option<nalgebra::Vector3<f32>>| match turn {
        None => Place::Inside,
        Some(turn) if turn.norm() > 0.7 => Place::Corner,
        Some(_) => Place::Border,
    };
    turns.into_iter().map(place).collect()
}

impl Elements {
    pub fn new(pieces: &[Piece], matrix: &BlockMatrix) -> Self {
        let mut elements = Self { masses: vec![0.0; matrix.size()], ..Self::default() };
        pieces.iter().for_each(|piece| elements.add(piece, matrix));
        elements.springs.sort_by_key(|spring| spring.slot);
        elements.straights.sort_by_key(Straight::last_row);
        elements.hinges.sort_by_key(Hinge::last_row);
        elements.straight_stiffness = straights::stiffness_by_slot(&elements.straights, matrix);
        elements.thread_count = elements.springs.iter().filter(|spring| spring.is_thread).count();
        elements.total_mass = elements.masses.iter().copied().map(f64::from).sum();
        elements.total_stiffness = elements.springs.iter().map(|spring| f64::from(spring.stiffness)).sum();
        elements
    }

    fn add(&mut self, Piece { model, fabric, rows }: &Piece, matrix: &BlockMatrix) {
        let row = |particle: u32| rows[particle as usize];
        for (&row, area) in rows.iter().zip(&model.areas) {
            self.masses[row as usize] = fabric.density * area;
        }
        self.faces.extend(model.triangles().iter().map(|triangle| triangle.map(row)));
        let strands = model.weave.strands.iter().zip(model.weave.stiffnesses(fabric));
        self.springs.extend(strands.map(|(strand, stiffness)| {
            let [a, b] = strand.ends.map(row);
            Spring {
                ends: [a.max(b), a.min(b)],
                slot: matrix.known_slot(a, b),
                rest: strand.length,
                stiffness,
                damping: fabric.damping * stiffness,
                is_thread: strand.is_thread,
            }
        }));
        self.straights.extend(model.bends.straights.iter().map(|bend| Straight {
            nodes: bend.particles.map(row),
            weights: [bend.weights[0], bend.weights[2]].map(|weight| weight * fabric.bending.sqrt()),
        }));
        self.hinges.extend(model.bends.creases.iter().map(|crease| {
            let (nodes, [a, b, c, d]) = (crease.particles.map(row), crease.particles);
            let [first, second] = [c, d].map(|tip| area_vector(model.rest_positions(), [a, b, tip]).norm());
            Hinge {
                nodes,
                slots: hinges::PAIRS.map(|(i, j)| matrix.known_slot(nodes[i], nodes[j])),
                rest: crease.angle,
                stiffness: fabric.bending * crease.factor,
                least_area_squared: (0.2 * first.min(second)).powi(2).max(f32::MIN_POSITIVE),
            }
        }));
    }
}

/// The elements whose last row is among `rows`.
pub fn owned_by<T>(elements: &[T], rows: &Range<usize>, last_row: impl Fn(&T) -> u32) -> Range<usize> {
    let first_at = |row: usize| elements.partition_point(|element| (last_row(element) as usize) < row);
    first_at(rows.start)..first_at(rows.end)
}
