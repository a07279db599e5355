//! Carries contacts over a tear, a cut or a weld, so that the cloth keeps its grip.

use std::collections::HashMap;

use super::broad_phase::feature_pair::FeaturePair;
use super::shapes::surface::CollisionSurface;
use super::{ContactSet, Contacts, Role, Tangle};
use crate::sim::layout::Piece;

impl Contacts {
    /// Takes up the new `faces` of `pieces`. `row_of` gives the new row of each old one.
    pub fn follow_damage(&mut self, pieces: &[Piece], faces: &[[u32; 3]], row_of: &[u32]) {
        self.set_layers(pieces);
        let Some(old) = self.surface.take() else { return };
        let new = self.surface.insert(CollisionSurface::new(pieces, faces, &self.stitches));
        let is_needed = |set: &ContactSet| set.has_features && !set.contacts.is_empty();
        let count = if self.sets.iter().any(is_needed) { usize::MAX } else { 0 };
        let edges: HashMap<[u32; 2], u32> = new.features.edges.iter().copied().zip(0..).take(count).collect();
        let triangles: HashMap<[u32; 3], u32> = new.features.triangles.iter().copied().zip(0..).take(count).collect();
        let row = |row: u32| row_of[row as usize];
        let edge = |edge: u32| {
            let [a, b] = old.features.edges[edge as usize].map(row);
            edges.get(&[a.min(b), a.max(b)]).copied()
        };
        let triangle = |triangle: u32| triangles.get(&old.features.triangles[triangle as usize].map(row)).copied();
        let renamed = |features: FeaturePair, is_own: bool| {
            Some(match features {
                FeaturePair::Vertex(a) => FeaturePair::Vertex(row(a)),
                FeaturePair::Edge(a) => FeaturePair::Edge(edge(a)?),
                FeaturePair::Triangle(a) => FeaturePair::Triangle(triangle(a)?),
                FeaturePair::VertexTriangle(a, b) => {
                    FeaturePair::VertexTriangle(row(a), if is_own { triangle(b)? } else { b })
                }
                FeaturePair::EdgeEdge(a, b) if is_own => {
                    // The other way round, its normal and its grip would be reversed.
                    Some((edge(a)?, edge(b)?)).filter(|(a, b)| a < b).map(|(a, b)| FeaturePair::EdgeEdge(a, b))?
                }
                FeaturePair::EdgeEdge(a, b) => FeaturePair::EdgeEdge(edge(a)?, b),
                FeaturePair::TriangleVertex(a, b) => FeaturePair::TriangleVertex(triangle(a)?, b),
                FeaturePair::Underside(a) => FeaturePair::Underside(row(a)),
            })
        };
        for set in &mut self.sets {
            set.contacts.retain_mut(|contact| {
                contact.nodes = contact.nodes.map(row);
                renamed(contact.features, set.role == Role::Itself)
                    .map(|features| contact.features = features)
                    .is_some()
            });
            set.contacts.sort_by_key(|contact| contact.features);
            set.contacts.dedup_by_key(|contact| contact.features);
            set.candidates.clear();
            if !(set.suspects.is_empty() && set.penetration.is_clear()) {
                set.suspects.add_all();
            }
            (set.penetration, set.is_searched) = Default::default();
        }
        (self.tangle, self.squeezed, self.snagged) = (Tangle::default(), Vec::new(), Vec::new());
    }
}
