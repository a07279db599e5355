//! Names two things that may touch.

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
}
