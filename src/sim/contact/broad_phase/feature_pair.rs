//! Names two things that may touch.

use std::ops::Range;

use crate::sim::contact::narrow_phase::closest::Kind;

/// A feature of the cloth, and one of the other side: an obstacle, or the cloth again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FeaturePair {
    /// A vertex and a solid, or the inside of a mesh.
    Vertex(u32),
    /// An edge that runs through the inside of an obstacle, or through the cloth.
    Edge(u32),
    /// A triangle that a corner of an obstacle pokes through.
    Triangle(u32),
    VertexTriangle(u32, u32),
    EdgeEdge(u32, u32),
    TriangleVertex(u32, u32),
    /// A vertex and the underside of a limb that grazes another.
    Underside(u32),
}

impl FeaturePair {
    /// A number that is in the same order, and is quicker to compare. No surface has 2³⁰ features.
    #[inline(always)]
    pub fn key(self) -> u64 {
        let (rank, first, second) = match self {
            Self::Vertex(first) => (0, first, 0),
            Self::Edge(first) => (1, first, 0),
            Self::Triangle(first) => (2, first, 0),
            Self::VertexTriangle(first, second) => (3, first, second),
            Self::EdgeEdge(first, second) => (4, first, second),
            Self::TriangleVertex(first, second) => (5, first, second),
            Self::Underside(first) => (6, first, 0),
        };
        rank << 60 | u64::from(first) << 30 | u64::from(second)
    }
}

/// The kinds of [`FeaturePair`] that have a feature on each side. Their four points are listed with any vertex first.
#[derive(Clone, Copy, PartialEq)]
pub enum Pairing {
    VertexTriangle,
    EdgeEdge,
    TriangleVertex,
}

impl Pairing {
    pub const ALL: [Self; 3] = [Self::VertexTriangle, Self::EdgeEdge, Self::TriangleVertex];

    #[inline(always)]
    pub fn kind(self) -> Kind {
        if self == Self::EdgeEdge { Kind::EdgeEdge } else { Kind::VertexTriangle }
    }

    /// Which of the four points are on the cloth's side.
    #[inline(always)]
    pub fn cloth(self) -> Range<usize> {
        match self {
            Self::VertexTriangle => 0..1,
            Self::EdgeEdge => 0..2,
            Self::TriangleVertex => 1..4,
        }
    }

    #[inline(always)]
    pub fn of(self, [ours, theirs]: [u32; 2]) -> FeaturePair {
        match self {
            Self::VertexTriangle => FeaturePair::VertexTriangle(ours, theirs),
            Self::EdgeEdge => FeaturePair::EdgeEdge(ours, theirs),
            Self::TriangleVertex => FeaturePair::TriangleVertex(ours, theirs),
        }
    }
}
