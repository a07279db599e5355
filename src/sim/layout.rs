//! Numbers an island's particles as matrix rows, and builds the pattern that its forces fill.

use std::sync::Arc;

use nalgebra::Vector3;

use super::fabric::Fabric;
use super::inflation::Inflation;
use super::linear::{BlockMatrix, Layout, Ordering, Place};
use super::model::{Cell, Model};
use super::rows::Graph;
use super::seams;
use super::shape::edges_of;
use super::union_find::UnionFind;

/// Marks a stray particle, which is no part of the system.
pub const NO_ROW: u32 = u32::MAX;

/// One cloth of an island.
#[derive(Clone)]
pub struct Piece {
    pub model: Arc<Model>,
    pub fabric: Fabric,
    /// How far its regions have shrunk, from 0 in the starting pose to 1.
    pub shrunk: f32,
    /// Where two pieces cross, the higher is eased away from the colliders.
    pub layer: i32,
    pub inflation: Inflation,
    /// Its particles when its seams were welded, if they have been.
    pub sewn_pose: Option<Vec<Vector3<f32>>>,
    /// The matrix row of each particle. Those of a weld share one.
    pub rows: Vec<u32>,
}

impl Piece {
    /// It has no rows yet.
    pub fn new((model, fabric): (Arc<Model>, Fabric)) -> Self {
        let rows = vec![NO_ROW; model.areas.len()];
        Self { model, fabric, shrunk: 1.0, layer: 0, inflation: Inflation::default(), sewn_pose: None, rows }
    }

    /// A pose in which it is all but unstretched, and in which the particles of a weld are together.
    pub fn pose(&self) -> &[Vector3<f32>] {
        self.sewn_pose.as_deref().unwrap_or(self.model.rest_positions())
    }

    /// Each particle that is not a stray, with its row.
    pub fn placed(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        self.model.used_particles().map(|particle| (particle, self.rows[particle] as usize))
    }
}

/// How many rows there are.
pub fn row_count(pieces: &[Piece]) -> usize {
    pieces.iter().flat_map(Piece::placed).map(|(_, row)| row + 1).max().unwrap_or(0)
}

/// The row of each particle, piece after piece.
pub fn all_rows(pieces: &[Piece]) -> Vec<u32> {
    pieces.iter().flat_map(|piece| &piece.rows).copied().collect()
}

/// Pairs of particles, counted piece after piece.
#[derive(Default)]
pub struct Joins {
    /// Those that share a row.
    pub welds: Vec<[u32; 2]>,
    /// Those that the pattern must have room for.
    pub links: Vec<[u32; 2]>,
}

/// Gives each piece its rows.
pub fn lay_out(pieces: &mut [Piece], joins: &Joins) -> (BlockMatrix, Layout) {
    let mut names = UnionFind::new(pieces.iter().map(|piece| piece.rows.len()).sum());
    joins.welds.iter().for_each(|&[a, b]| _ = names.join(a, b));
    let (mut nodes, mut points, mut places) = (Vec::new(), Vec::new(), Vec::new());
    for piece in &mut *pieces {
        let (first, own_places) = (nodes.len(), places_on(&piece.model));
        nodes.resize(first + piece.rows.len(), NO_ROW);
        for particle in piece.model.used_particles() {
            let root = names.root((first + particle) as u32) as usize;
            if nodes[root] == NO_ROW {
                nodes[root] = points.len() as u32;
                points.push(piece.pose()[particle]);
                places.push(own_places[particle]);
            }
            nodes[first + particle] = nodes[root];
        }
        piece.rows = nodes[first..].into();
    }

    let mut touching = Vec::new();
    let mut others = Vec::from_iter(joins.links.iter().map(|pair| pair.map(|particle| nodes[particle as usize])));
    for Piece { model, rows, .. } in &*pieces {
        let node = |pair: [u32; 2]| pair.map(|particle| rows[particle as usize]);
        touching.extend(model.cells.iter().flat_map(Cell::pairs).map(node));
        others.extend(model.bends().tips().map(node));
    }
    others.extend(seams::hinges(pieces).iter().map(|hinge| [hinge.nodes[2], hinge.nodes[3]]));
    let coupled = Graph::from_links(points.len(), touching.iter().chain(&others).copied());
    let ordering = Ordering::new(&coupled);
    let all = pieces.iter_mut().flat_map(|piece| &mut piece.rows);
    all.filter(|node| **node != NO_ROW).for_each(|node| *node = ordering.row_of[*node as usize]);
    let matrix = BlockMatrix::new(&coupled.renamed(&ordering.row_of), ordering.regions.clone());
    let layout = Layout {
        points: ordering.arrange(&points),
        places: ordering.arrange(&places),
        neighbours: Graph::from_links(points.len(), touching.iter().copied()).renamed(&ordering.row_of),
        across: ordering.across,
    };
    (matrix, layout)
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
    let place = |turn: Option<Vector3<f32>>| match turn {
        None => Place::Inside,
        Some(turn) if turn.norm() > 0.7 => Place::Corner,
        Some(_) => Place::Border,
    };
    turns.into_iter().map(place).collect()
}
