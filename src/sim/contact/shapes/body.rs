//! An obstacle during one substep, in the solver's own types.

use std::array::from_fn;

use nalgebra::{UnitQuaternion, Vector3};

use super::obstacle::{ColliderShape, Obstacle, Pose};
use super::solid::Solid;
use crate::sim::contact::ColliderMesh;
use crate::sim::contact::broad_phase::bounds::{Bounds, Path};
use crate::sim::linear::Vec3a;

/// A smaller scale could not be divided by.
const LEAST_SCALE: f32 = 1e-6;
/// At 1, one cap of a capsule would swallow the other.
const MOST_TAPER: f32 = 0.999;

/// Bit `i` of a corner's number says which end of axis `i` it is at. Y comes first, so that a
/// capsule is the first two corners and the first edge, and a sphere is the first corner.
const AXIS_BITS: [u32; 3] = [2, 1, 4];
const BOX_EDGES: [[u32; 2]; 12] =
    [[0, 1], [2, 3], [4, 5], [6, 7], [0, 2], [1, 3], [4, 6], [5, 7], [0, 4], [1, 5], [2, 6], [3, 7]];

/// A pose whose axes carry any mirroring, which leaves the scale positive.
#[derive(Clone, Copy, PartialEq)]
pub struct Frame {
    origin: Vec3a,
    axes: [Vec3a; 3],
    pub scale: Vec3a,
}

impl Frame {
    fn new(pose: &Pose, shape: &ColliderShape) -> Self {
        let scale = Vector3::from(shape.true_scale(from_fn(|axis| pose.scale[axis].abs().max(LEAST_SCALE)))).into();
        let rotation = UnitQuaternion::new_normalize(*pose.rotation);
        let axes = from_fn(|axis| (rotation * Vector3::ith(axis, pose.scale[axis].signum())).into());
        Self { origin: pose.position.into(), axes, scale }
    }

    /// A local direction in world space.
    #[inline(always)]
    pub fn turn(&self, Vec3a([x, y, z, _]): Vec3a) -> Vec3a {
        self.axes[0] * x + self.axes[1] * y + self.axes[2] * z
    }

    /// A point of the unscaled shape in world space.
    #[inline(always)]
    pub fn place(&self, point: Vec3a) -> Vec3a {
        self.origin + self.turn(point.times(self.scale))
    }

    /// A point along the local axes, still in metres.
    #[inline(always)]
    pub fn local(&self, point: Vec3a) -> Vec3a {
        self.unturn(point - self.origin)
    }

    /// The inverse of [`Self::turn`].
    #[inline(always)]
    pub fn unturn(&self, offset: Vec3a) -> Vec3a {
        Vec3a::new(offset.dot(self.axes[0]), offset.dot(self.axes[1]), offset.dot(self.axes[2]))
    }

    /// The inverse of [`Self::place`].
    #[inline(always)]
    pub fn unplace(&self, point: Vec3a) -> Vec3a {
        self.unscale(self.local(point))
    }

    #[inline(always)]
    pub fn unscale(&self, Vec3a([x, y, z, _]): Vec3a) -> Vec3a {
        let scale = self.scale.0;
        Vec3a::new(x / scale[0], y / scale[1], z / scale[2])
    }
}

#[derive(Clone, PartialEq)]
pub struct Body {
    pub shape: ColliderShape,
    pub friction: f32,
    margin: f32,
    /// At the start and the end.
    pub frames: [Frame; 2],
    /// The same, less any spin that does not change the space it fills. A straight line between a
    /// point's places in the two spinning frames would cut through a ball that it never touches.
    pub unspun: [Frame; 2],
    /// `None` for a mesh.
    pub solids: Option<[Solid; 2]>,
    is_moving: bool,
    /// Of a mesh's points as it deforms, in the unscaled shape's space.
    longest_drift: f32,
    mean_drift: Vec3a,
}

impl Body {
    /// `obstacle` between two shares of the way through its step.
    pub fn new(obstacle: &Obstacle, span: [f32; 2]) -> Self {
        let Obstacle { shape, from, to, friction, margin, .. } = obstacle.during(span);
        let poses = [from, to];
        let frames = poses.map(|pose| Frame::new(&pose, &shape));
        let mut unspun = frames;
        match shape {
            ColliderShape::Sphere { .. } => unspun[0].axes = frames[1].axes,
            _ if shape.capsule().is_some() && poses[0].rotation != poses[1].rotation => {
                let [from, to] = poses.map(|pose| pose.rotation * Vector3::y());
                if let Some(back) = UnitQuaternion::rotation_between(&to, &from) {
                    unspun[0] = Frame::new(&Pose { rotation: back * poses[1].rotation, ..poses[0] }, &shape);
                }
            }
            _ => {}
        }
        let rounded = |half: Vec3a, [first, last]: [f32; 2]| {
            Some(frames.map(|Frame { scale, .. }| {
                let (half, growth) = (half.times(scale), (last - first) * scale.0[0]);
                let taper = (growth / (2.0 * half.0[1]).max(f32::MIN_POSITIVE)).clamp(-MOST_TAPER, MOST_TAPER);
                Solid::Rounded { half, radius: first.midpoint(last) * scale.0[0], taper }
            }))
        };
        let along_y = |length: f32| Vec3a::new(0.0, length / 2.0, 0.0);
        let solids = match shape {
            ColliderShape::Plane => Some([Solid::Plane; 2]),
            ColliderShape::Sphere { radius } => rounded(Vec3a::ZERO, [radius; 2]),
            ColliderShape::Capsule { radius, length } => rounded(along_y(length), [radius; 2]),
            ColliderShape::TaperedCapsule { radii, length } => rounded(along_y(length), radii),
            ColliderShape::Box { size } => rounded((Vector3::from(size) / 2.0).into(), [0.0; 2]),
            ColliderShape::Mesh(_) => None,
        };
        let longest_drift = shape.mesh().map_or(0.0, ColliderMesh::longest_drift);
        let mean_drift = shape.mesh().map_or(Vec3a::ZERO, ColliderMesh::mean_drift);
        let is_moving = frames[0] != frames[1] || longest_drift > 0.0;
        Self { shape, friction, margin, frames, unspun, solids, is_moving, longest_drift, mean_drift }
    }

    pub fn is_moving(&self) -> bool {
        self.is_moving
    }

    /// At which cloth of this `thickness` rests on it.
    #[inline(always)]
    pub fn gap(&self, thickness: f32) -> f32 {
        thickness.max(self.margin)
    }

    pub fn mesh(&self) -> Option<&ColliderMesh> {
        self.shape.mesh()
    }

    pub fn is_deformable(&self) -> bool {
        self.mesh().is_some_and(ColliderMesh::is_deformable)
    }

    /// Whether this starts where `earlier` ended, but for rounding.
    pub fn follows(&self, earlier: &Self) -> bool {
        let (now, then) = (&self.frames[0], &earlier.frames[1]);
        let is_near = |a: Vec3a, b: Vec3a| (a - b).norm() <= 1e-6 * (1.0 + a.norm());
        let axes_agree = now.axes.iter().zip(then.axes).all(|(&now, then)| is_near(now, then));
        let meshes = self.mesh().zip(earlier.mesh());
        let shapes_agree = meshes.map_or_else(|| self.shape == earlier.shape, |(mesh, earlier)| mesh.follows(earlier));
        shapes_agree && is_near(now.origin, then.origin) && is_near(now.scale, then.scale) && axes_agree
    }

    /// How far its points and edges are under its surface, at the start and the end. For a tapered capsule that
    /// depends on the `share` of the way from its first point to its second.
    #[inline(always)]
    pub fn radius_at(&self, share: f32) -> [f32; 2] {
        self.solids.map_or([0.0; 2], |solids| solids.map(|solid| solid.radius(share)))
    }

    /// The same for what passes across its core.
    #[inline(always)]
    pub fn girth_at(&self, share: f32) -> [f32; 2] {
        self.solids.map_or([0.0; 2], |solids| solids.map(|solid| solid.girth(share)))
    }

    /// The least and the greatest radius.
    pub fn radii(&self) -> [f32; 2] {
        let all = [self.radius_at(0.0), self.radius_at(1.0)].into_iter().flatten();
        all.fold([f32::MAX, 0.0], |[least, most], radius| [least.min(radius), most.max(radius)])
    }

    /// How many points of a solid could poke between a cloth's vertices.
    pub fn corner_count(&self) -> u32 {
        match self.shape {
            ColliderShape::Sphere { .. } => 1,
            ColliderShape::Capsule { .. } | ColliderShape::TaperedCapsule { .. } => 2,
            ColliderShape::Box { .. } => 8,
            ColliderShape::Plane | ColliderShape::Mesh(_) => 0,
        }
    }

    pub fn edges(&self) -> &[[u32; 2]] {
        match &self.shape {
            ColliderShape::Plane | ColliderShape::Sphere { .. } => &[],
            ColliderShape::Capsule { .. } | ColliderShape::TaperedCapsule { .. } => &BOX_EDGES[..1],
            ColliderShape::Box { .. } => &BOX_EDGES,
            ColliderShape::Mesh(mesh) => &mesh.features().edges,
        }
    }

    /// The path of a mesh's vertex or a solid's corner.
    #[inline(always)]
    pub fn path(&self, point: u32) -> Path {
        let sign = |axis: usize| if point & AXIS_BITS[axis] == 0 { -0.5 } else { 0.5 };
        let local = match &self.shape {
            ColliderShape::Mesh(mesh) => return self.placed(mesh.path(point)),
            ColliderShape::Box { size } => Vec3a::new(sign(0), sign(1), sign(2)).times(Vector3::from(*size).into()),
            ColliderShape::Capsule { length, .. } | ColliderShape::TaperedCapsule { length, .. } => {
                Vec3a::new(0.0, sign(1) * length, 0.0)
            }
            ColliderShape::Plane | ColliderShape::Sphere { .. } => Vec3a::ZERO,
        };
        self.placed([local; 2])
    }

    #[inline(always)]
    fn placed(&self, [start, end]: Path) -> Path {
        let end = self.frames[1].place(end);
        [if self.is_moving { self.frames[0].place(start) } else { end }, end]
    }

    /// Around all its points.
    pub fn bounds(&self) -> Bounds {
        let Some([low, high]) = self.mesh().map(ColliderMesh::extent) else {
            return Bounds::around((0..self.corner_count()).map(|corner| self.path(corner)));
        };
        let corner = |bits: u32| Vec3a(from_fn(|lane| if bits >> lane & 1 == 0 { low.0[lane] } else { high.0[lane] }));
        Bounds::around((0..8).map(|bits| self.placed([corner(bits); 2])))
    }

    /// A box in the unscaled shape's space around all of it that may come within `reach` of `paths`.
    pub fn box_near(&self, paths: impl Iterator<Item = Path>, reach: f32) -> Bounds {
        let [first, last] = &self.frames;
        let mut slide = 0.0f32;
        let local = paths.map(|[start, end]| [first.unplace(start), last.unplace(end)]);
        let bounds = Bounds::around(local.inspect(|&[start, end]| slide = slide.max((end - start).norm())));
        // Seen from a frame that turns or grows, a straight path bows by up to a quarter of that change times its length.
        let change =
            |axis: usize| (last.axes[axis] * last.scale.0[axis] - first.axes[axis] * first.scale.0[axis]).norm();
        let margin = reach + 0.5 * (slide + self.longest_drift) * (change(0) + change(1) + change(2));
        let scale = first.scale.min(last.scale).0;
        bounds.grown(Vec3a::new(margin / scale[0], margin / scale[1], margin / scale[2]))
    }

    /// A `drift` of the unscaled shape's surface, in world space. It adds to [`Self::carry`].
    #[inline(always)]
    pub fn drift_in_world(&self, drift: Vec3a) -> Vec3a {
        self.frames[1].turn(drift.times(self.frames[1].scale))
    }

    /// How far its pose would take a `point` of the cloth that started there and held fast.
    ///
    /// Along `normal` that leaves out its spin, which does not move its surface.
    #[inline(always)]
    pub fn carry(&self, point: Vec3a, normal: Vec3a) -> Vec3a {
        if !self.is_moving {
            return Vec3a::ZERO;
        }
        let [held, unspun] = [&self.frames, &self.unspun].map(|[first, last]| {
            let local = first.unplace(point);
            last.place(local) - first.place(local)
        });
        held + normal * normal.dot(unspun - held)
    }

    /// How much the `carry` of a place on its surface differs from that of the body as a whole, m.
    pub fn limb_motion(&self, carry: Vec3a) -> f32 {
        (carry - (self.frames[1].origin - self.frames[0].origin) - self.drift_in_world(self.mean_drift)).norm()
    }

    /// How far `point` is from its surface at the start, and the way from there to the point.
    pub fn nearest(&self, point: Vec3a) -> Option<(f32, Vec3a)> {
        let frame = &self.frames[0];
        let (distance, normal) = match self.mesh() {
            Some(mesh) => mesh.offset_of(frame.local(point), frame.scale)?,
            None => self.solids?[0].nearest(frame.local(point)),
        };
        Some((distance, frame.turn(normal)))
    }

    /// Whether it turns in a way that moves its surface.
    pub fn turns(&self) -> bool {
        self.unspun[0].axes != self.unspun[1].axes
    }

    /// How far along `normal` the arc of its material at `point` strays from the straight path that is swept, m.
    pub fn sagitta(&self, point: Vec3a, normal: Vec3a) -> f32 {
        let [first, last] = &self.unspun;
        // An eighth of the second difference of its places, over turns like this one.
        let change = |offset: Vec3a| last.turn(first.unturn(offset)) - offset;
        normal.dot(change(change(point - last.origin))).abs() / 8.0
    }

    /// Standing where it ends.
    pub fn at_end(&self) -> Self {
        let (frames, solids) = ([self.frames[1]; 2], self.solids.map(|[_, last]| [last; 2]));
        let shape = self.shape.during([1.0; 2]);
        Self {
            shape,
            frames,
            unspun: frames,
            solids,
            is_moving: false,
            longest_drift: 0.0,
            mean_drift: Vec3a::ZERO,
            ..*self
        }
    }

    /// Makes it stand where it started.
    pub fn rewind(&mut self) {
        (self.frames[1], self.shape) = (self.frames[0], self.shape.during([0.0; 2]));
    }
}
