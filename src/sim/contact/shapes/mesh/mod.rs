//! A triangle mesh made ready to collide with.

mod coarse;
mod queries;
mod tree;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use nalgebra::Vector3;

use super::features::Features;
use crate::sim::contact::broad_phase::bounds::{Bounds, Path};
use crate::sim::contact::broad_phase::feature_pair::FeaturePair;
use crate::sim::error::ClothError;
use crate::sim::linear::Vec3a;
use crate::sim::rows::Rows;
use crate::sim::shape::{Shape, Surface, area_vector, bounds, edges_of};
use crate::sim::union_find::UnionFind;
use coarse::CoarseMeshes;
use tree::Tree;

/// Shares of a deformation that are this close are one moment.
const SAME_SHARE: f32 = 1e-6;

/// The triangles of a collider and their search tree. Clones share them, and only clones are equal.
///
/// A body that bends is given to each step in its new shape, along with the shape that it comes from:
///
/// ```
/// # use bevy_drape::sim::*;
/// let flat = Shape::grid([1.0, 1.0], [8, 8])?;
/// let raised: Vec<_> = flat.vertices().iter().map(|at| at + Vector3::y() * at.x * at.x).collect();
/// let before = ColliderMesh::new(&flat)?;
/// let rising = before.deformed(&raised)?.coming_from(&before);
/// let obstacle = Obstacle::new(0, ColliderShape::Mesh(rising), Pose::default());
/// # Ok::<(), ClothError>(())
/// ```
#[derive(Clone)]
#[cfg_attr(
    feature = "plugin",
    derive(bevy::reflect::Reflect),
    type_path = "bevy_drape",
    reflect(opaque, Clone, Debug, PartialEq)
)]
pub struct ColliderMesh {
    topology: Arc<Topology>,
    /// Its points at the start and the end of a deformation: the same twice if it keeps its shape.
    ends: [Arc<Points>; 2],
    /// The part of that deformation which it goes through, as shares.
    span: [f32; 2],
    /// Around the whole deformation, and fitted when it is first searched. `None` in the shape that it was made from.
    refitted: Option<Arc<OnceLock<Tree>>>,
    is_hollow: bool,
}

struct Topology {
    features: Features,
    /// Of the shape that it was made from.
    tree: Tree,
    rest: Arc<Points>,
    holes: Vec<Hole>,
    is_wound_outwards: bool,
    /// For each point, the first of the shape's vertices that were welded into it.
    vertices: Vec<u32>,
    vertex_count: usize,
    /// Each point's share of the surface.
    area_shares: Vec<f32>,
    /// The triangles on each point.
    rings: Rows<u32>,
    mean_edge: f32,
    coarse: CoarseMeshes,
}

/// Connected edges that have only one triangle.
struct Hole {
    /// Each in the direction that it is wound.
    rim: Vec<[u32; 2]>,
    /// Of a box round it, in the shape that the mesh was made from.
    diagonal: f32,
}

struct Points {
    all: Vec<Vector3<f32>>,
    /// The lowest and highest corner of their box.
    extent: [Vec3a; 2],
    /// Of the surface.
    centre: Vec3a,
}

impl Points {
    fn new(all: Vec<Vector3<f32>>, area_shares: &[f32]) -> Arc<Self> {
        let extent = <[_; 2]>::from(bounds(&all)).map(Vec3a::from);
        let centre = all.iter().zip(area_shares).map(|(point, &share)| point * share).sum::<Vector3<f32>>().into();
        Arc::new(Self { all, extent, centre })
    }
}

impl ColliderMesh {
    /// Welds the seams of `shape` and drops its collapsed faces. It may be open or closed, and wound either way.
    pub fn new(shape: &Shape) -> Result<Self, ClothError> {
        let surface = Surface::new(shape)?;
        let (mut vertices, Surface { mut points, used, triangles, .. }) = (surface.first_vertices(), surface);
        points.truncate(used);
        vertices.truncate(used);
        let area_shares = area_shares(&triangles, &points);
        let points = Points::new(points, &area_shares);
        let mut rim = Vec::new();
        edges_of(&triangles, used, |edge| {
            if let (Some(only), 1) = (edge.triangles().next(), edge.triangles().len()) {
                let [low, high] = edge.ends;
                rim.push(if edge.runs_up(triangles[only]) { [low, high] } else { [high, low] });
            }
        });
        let middle = (points.extent[0] + points.extent[1]) * 0.5;
        let volume = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|corner| Vec3a::from(points.all[corner as usize]) - middle);
            f64::from(a.cross(b).dot(c))
        };
        let (is_wound_outwards, tree) =
            (triangles.iter().map(volume).sum::<f64>() >= 0.0, Tree::new(&triangles, &points.all));
        let features = Features::new(triangles, used);
        let topology = Topology {
            mean_edge: features.mean_edge(|point| points.all[point as usize].into()),
            rings: features.rings(used),
            coarse: CoarseMeshes::default(),
            is_wound_outwards,
            tree,
            features,
            rest: points.clone(),
            holes: holes(&rim, &points.all),
            vertices,
            area_shares,
            vertex_count: shape.vertices().len(),
        };
        let ends = [points.clone(), points];
        Ok(Self { topology: Arc::new(topology), ends, span: [0.0, 1.0], refitted: None, is_hollow: false })
    }

    /// The same triangles as a wall with two sides, even if they close. Cloth may then be inside, as in a room.
    #[must_use]
    pub fn hollow(self) -> Self {
        Self { is_hollow: true, ..self }
    }

    /// The same triangles in another shape, with a position for each vertex of the [`Shape`] that it was made from.
    ///
    /// Vertices that were welded stay together, where the first of them is.
    pub fn deformed(&self, vertices: &[Vector3<f32>]) -> Result<Self, ClothError> {
        if vertices.len() != self.topology.vertex_count {
            return Err(ClothError::WrongVertexCount { given: vertices.len(), count: self.topology.vertex_count });
        }
        let point = |&vertex: &u32| {
            let point = vertices[vertex as usize];
            if point.norm() <= 1e6 { Ok(point) } else { Err(ClothError::BadVertex(vertex as usize)) }
        };
        let points = Points::new(
            self.topology.vertices.iter().map(point).collect::<Result<_, _>>()?,
            &self.topology.area_shares,
        );
        Ok(self.between([points.clone(), points]))
    }

    /// This shape, reached during a step from the one that `earlier` ends in. Each vertex goes in a straight line,
    /// pushes the cloth in its way and drags it by friction.
    ///
    /// The two must have been [deformed](Self::deformed) from one mesh. Otherwise this is returned as it is.
    #[must_use]
    pub fn coming_from(&self, earlier: &Self) -> Self {
        if !self.has_triangles_of(earlier) || Arc::ptr_eq(&self.ends[0], &earlier.ends[1]) {
            return self.clone();
        }
        self.between([earlier.ends[1].clone(), self.ends[1].clone()])
    }

    fn between(&self, ends: [Arc<Points>; 2]) -> Self {
        Self { ends, span: [0.0, 1.0], refitted: Some(Arc::default()), ..self.clone() }
    }

    /// Between two shares of the way through its motion.
    pub(crate) fn during(&self, shares: [f32; 2]) -> Self {
        let [start, end] = self.span;
        let span = shares.map(|share| if share < 1.0 { start + (end - start) * share } else { end });
        Self { span: if self.deforms() { span } else { self.span }, ..self.clone() }
    }

    /// Whether it has been given another shape than it was made from, and so is likely a body with limbs.
    pub(crate) fn is_deformable(&self) -> bool {
        self.refitted.is_some()
    }

    pub(crate) fn deforms(&self) -> bool {
        self.span[0] != self.span[1] && !Arc::ptr_eq(&self.ends[0], &self.ends[1])
    }

    /// Whether this starts in the shape that `earlier` ends in.
    pub(crate) fn follows(&self, earlier: &Self) -> bool {
        let ((ends, share), (earlier_ends, earlier_share)) = (self.moment(0), earlier.moment(1));
        ends == earlier_ends && (share - earlier_share).abs() <= SAME_SHARE && self.is_hollow == earlier.is_hollow
    }

    /// Names its shape at one end of its span: the points that are blended, and by how much.
    fn moment(&self, end: usize) -> ([*const Points; 2], f32) {
        match (self.ends.each_ref().map(Arc::as_ptr), self.span[end]) {
            ([first, _], 0.0) => ([first; 2], 0.0),
            ([first, last], share) if share == 1.0 || first == last => ([last; 2], 0.0),
            blend => blend,
        }
    }

    pub(crate) fn is_hollow(&self) -> bool {
        self.is_hollow
    }

    pub(crate) fn has_triangles_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.topology, &other.topology)
    }

    /// In the shape that its deformation ends in.
    pub(crate) fn points(&self) -> &[Vector3<f32>] {
        &self.ends[1].all
    }

    /// Its points in the shape that it was made from.
    pub(crate) fn rest(&self) -> &[Vector3<f32>] {
        &self.topology.rest.all
    }

    #[inline(always)]
    pub(crate) fn path(&self, point: u32) -> Path {
        let last = Vec3a::from(self.ends[1].all[point as usize]);
        if self.refitted.is_none() {
            return [last; 2];
        }
        let whole = last - Vec3a::from(self.ends[0].all[point as usize]);
        [last - whole * (1.0 - self.span[0]), last - whole * (1.0 - self.span[1])]
    }

    /// A place on the mesh's side of a pair, in the shape that it was made from. `None` if it has no such side.
    pub(crate) fn at_rest(&self, pair: FeaturePair) -> Option<Vec3a> {
        let point = match pair {
            FeaturePair::VertexTriangle(_, triangle) => self.triangles()[triangle as usize][0],
            FeaturePair::EdgeEdge(_, edge) => self.features().edges[edge as usize][0],
            FeaturePair::TriangleVertex(_, vertex) => vertex,
            FeaturePair::Vertex(_) | FeaturePair::Edge(_) | FeaturePair::Triangle(_) | FeaturePair::Underside(_) => {
                return None;
            }
        };
        Some(self.rest()[point as usize].into())
    }

    /// Where it starts.
    #[inline(always)]
    fn point(&self, point: u32) -> Vec3a {
        self.path(point)[0]
    }

    /// How far a point moves as the mesh deforms.
    #[inline(always)]
    pub(crate) fn drift(&self, point: u32) -> Vec3a {
        let [start, end] = self.path(point);
        end - start
    }

    /// The length of the longest drift.
    pub(crate) fn longest_drift(&self) -> f32 {
        let points = 0..if self.deforms() { self.points().len() as u32 } else { 0 };
        points.map(|point| self.drift(point).norm_squared()).fold(0.0, f32::max).sqrt()
    }

    pub(crate) fn mean_drift(&self) -> Vec3a {
        (self.ends[1].centre - self.ends[0].centre) * (self.span[1] - self.span[0])
    }

    pub(crate) fn triangles(&self) -> &[[u32; 3]] {
        &self.topology.features.triangles
    }

    pub(crate) fn triangles_on(&self, point: u32) -> impl Iterator<Item = &[u32; 3]> {
        self.topology.rings.row(point as usize).iter().map(|&triangle| &self.triangles()[triangle as usize])
    }

    pub(crate) fn features(&self) -> &Features {
        &self.topology.features
    }

    /// Whether all that it encloses is out of bounds.
    pub(crate) fn is_solid(&self) -> bool {
        self.topology.holes.is_empty() && !self.is_hollow
    }

    /// How far from its origin it reaches, at most.
    pub(crate) fn radius(&self) -> f32 {
        let [low, high] = self.extent();
        high.max(-low).norm()
    }

    /// The lowest and highest corner of a box around all of its shapes.
    pub(crate) fn extent(&self) -> [Vec3a; 2] {
        let [first, last] = self.ends.each_ref().map(|points| points.extent);
        [first[0].min(last[0]), first[1].max(last[1])]
    }

    fn tree(&self) -> &Tree {
        let refit = || self.topology.tree.fitted(self.triangles(), self.ends.each_ref().map(|points| &points.all[..]));
        self.refitted.as_ref().map_or(&self.topology.tree, |tree| tree.get_or_init(refit))
    }
}

fn area_shares(triangles: &[[u32; 3]], points: &[Vector3<f32>]) -> Vec<f32> {
    let mut areas = vec![0.0; points.len()];
    for &triangle in triangles {
        let area = area_vector(points, triangle).norm();
        triangle.iter().for_each(|&corner| areas[corner as usize] += area);
    }
    let total: f32 = areas.iter().sum();
    areas.into_iter().map(|area| area / total).collect()
}

fn holes(rim: &[[u32; 2]], points: &[Vector3<f32>]) -> Vec<Hole> {
    let (mut groups, mut rims) = (UnionFind::new(points.len()), BTreeMap::<u32, Vec<[u32; 2]>>::new());
    rim.iter().for_each(|&[from, to]| _ = groups.join(from, to));
    rim.iter().for_each(|&edge| rims.entry(groups.root(edge[0])).or_default().push(edge));
    let hole = |rim: Vec<[u32; 2]>| {
        let [low, high] = Bounds::around(rim.as_flattened().iter().map(|&at| [points[at as usize].into(); 2])).swept();
        Hole { rim, diagonal: (high - low).norm() }
    };
    rims.into_values().map(hole).collect()
}

impl PartialEq for ColliderMesh {
    fn eq(&self, other: &Self) -> bool {
        [0, 1].into_iter().all(|end| self.moment(end) == other.moment(end)) && self.is_hollow == other.is_hollow
    }
}

impl fmt::Debug for ColliderMesh {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("ColliderMesh").field("triangles", &self.triangles().len()).finish_non_exhaustive()
    }
}
