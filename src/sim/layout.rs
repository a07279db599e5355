//! Numbers an island's particles as matrix rows, and builds the pattern that its forces fill.

use std::sync::Arc;

use super::fabric::Fabric;
use super::linear::{BlockMatrix, Layout, Ordering, Place};
use super::model::{Cell, Model};
use super::rows::Graph;
use super::shape::edges_of;

/// Marks a stray particle, which is no part of the system.
pub const NO_ROW: u32 = u32::MAX;

/// One cloth of an island.
pub struct Piece {
    pub model: Arc<Model>,
    pub fabric: Fabric,
    /// How far its regions have shrunk, from 0 in the starting pose to 1.
    pub shrunk: f32,
    /// Where two pieces cross, the higher is eased away from the colliders.
    pub layer: i32,
    /// The matrix row of each particle.
    pub rows: Vec<u32>,
}

impl Piece {
    /// Each particle that is not a stray, with its row.
    pub fn placed(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        self.model.used_particles().map(|particle| (particle, self.rows[particle] as usize))
    }
}

/// The row of each particle, piece after piece.
pub fn all_rows(pieces: &[Piece]) -> Vec<u32> {
    pieces.iter().flat_map(|piece| &piece.rows).copied().collect()
}

/// The pattern has room for `links` too.
pub fn lay_out(cloths: Vec<(Arc<Model>, Fabric)>, links: &[[u32; 2]]) -> (Vec<Piece>, BlockMatrix, Layout) {
    let (mut touching, mut bending) = (links.to_vec(), Vec::new());
    let (mut points, mut places) = (Vec::new(), Vec::new());
    for (model, _) in &cloths {
        let (mut nodes, own_places) = (vec![NO_ROW; model.areas.len()], places_on(model));
        for particle in model.used_particles() {
            nodes[particle] = points.len() as u32;
            points.push(model.surface.points[particle]);
            places.push(own_places[particle]);
        }
        let node = |pair: [u32; 2]| pair.map(|particle| nodes[particle as usize]);
        touching.extend(model.cells.iter().flat_map(Cell::pairs).map(node));
        bending.extend(model.bends().tips().map(node));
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
        .map(|(model, fabric)| {
            let mut own = vec![NO_ROW; model.areas.len()];
            model.used_particles().zip(&mut rows).for_each(|(particle, row)| own[particle] = row);
            Piece { model, fabric, shrunk: 1.0, layer: 0, rows: own }
        })
        .collect();
    (pieces, matrix, layout)
}

/// A corner is where the border turns by more than about 40°.
fn places_on(model: &Model) -> Vec<Place> {
    let points = &model.surface.points;
    let mut turns = vec![None; points.len()];
    edges_of(model.triangles(), points.len(), |edge| {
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
