//! Cloth that starts a step inside an obstacle, and its way out.
//!
//! Sweeps keep cloth out, so this is looked for only when there is cause: a new obstacle, one that
//! jumped, edited positions, a hit that the safety net could not mend, or cloth that was inside before.

use super::body::Body;
use super::candidates::Touch;
use super::skin::Skin;
use super::solid::Solid;
use crate::sim::linear::Vec3a;

/// Where a vertex is.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    #[default]
    Outside,
    /// Outside, at the end of an edge that runs through.
    Beside,
    Inside,
}

/// A point of the cloth that is inside: `share` of the way between `ends`.
pub struct Sunk {
    pub touch: Touch,
    pub ends: [u32; 2],
    pub share: f32,
    /// The nearest point of the surface, in the unscaled shape's space.
    pub exit: Vec3a,
    pub normal: Vec3a,
}

#[derive(Default)]
pub struct Burial {
    /// Leaves out the vertices inside a solid, which its distance function finds by itself.
    pub sunk: Vec<Sunk>,
    /// Empty when all are outside.
    depths: Vec<Depth>,
}

impl Burial {
    #[inline(always)]
    pub fn depth(&self, vertex: u32) -> Depth {
        self.depths.get(vertex as usize).copied().unwrap_or_default()
    }

    pub fn is_clear(&self) -> bool {
        self.depths.is_empty()
    }

    pub fn clear(&mut self) {
        self.sunk.clear();
        self.depths.clear();
    }

    /// Finds all that is inside `body` at the start of its substep.
    pub fn survey(&mut self, skin: &Skin, body: &Body, x: &[Vec3a]) {
        self.clear();
        self.depths.extend(x.iter().map(|&point| if contains(body, point) { Depth::Inside } else { Depth::Outside }));
        if body.mesh().is_some() {
            let inside = (0..).zip(&self.depths).filter(|&(_, &depth)| depth == Depth::Inside);
            self.sunk.extend(inside.filter_map(|(row, _)| way_out(body, Touch::Vertex(row), [row; 2], 0.0, x)));
        }
        for (edge, &ends) in (0..).zip(&skin.features.edges) {
            let [a, b] = ends.map(|end| end as usize);
            if self.depths[a].max(self.depths[b]) < Depth::Inside
                && let Some(share) = middle_of_chord(body, [x[a], x[b]])
            {
                self.sunk.extend(way_out(body, Touch::Edge(edge), ends, share, x));
                (self.depths[a], self.depths[b]) = (Depth::Beside, Depth::Beside);
            }
        }
        if self.depths.iter().all(|&depth| depth == Depth::Outside) {
            self.depths.clear();
        }
    }
}

/// Whether `point` is inside at the start of the substep.
pub fn contains(body: &Body, point: Vec3a) -> bool {
    match (body.mesh(), body.solids) {
        (Some(mesh), _) => mesh.contains(body.frames[0].unplace(point)),
        (_, solids) => solids.is_some_and(|[solid, _]| solid.nearest(body.frames[0].local(point)).0 < 0.0),
    }
}

/// How far along an edge, whose ends are outside, the middle of its part inside a box or a mesh is.
fn middle_of_chord(body: &Body, ends: [Vec3a; 2]) -> Option<f32> {
    let [enters, leaves] = match (body.mesh(), body.solids) {
        (Some(mesh), _) => mesh.chord(ends.map(|end| body.frames[0].unplace(end)))?,
        (_, Some([Solid::Rounded { half, radius: 0.0 }, _])) => {
            let [from, to] = ends.map(|end| body.frames[0].local(end));
            chord_of_box([-half, half], from, to - from, 1.0)?
        }
        _ => return None,
    };
    Some(0.5 * (enters + leaves))
}

/// The part of `origin + s · direction` that is inside a box, for `s` from 0 to `most`.
pub fn chord_of_box([low, high]: [Vec3a; 2], origin: Vec3a, direction: Vec3a, most: f32) -> Option<[f32; 2]> {
    let (mut enters, mut leaves) = (0.0f32, most);
    for axis in 0..3 {
        let [a, b] = [low, high].map(|corner| (corner.0[axis] - origin.0[axis]) / direction.0[axis]);
        (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
    }
    (enters <= leaves).then_some([enters, leaves])
}

fn way_out(body: &Body, touch: Touch, ends: [u32; 2], share: f32, x: &[Vec3a]) -> Option<Sunk> {
    let (frame, point) = (&body.frames[0], x[ends[0] as usize] * (1.0 - share) + x[ends[1] as usize] * share);
    let (depth, normal) = match (body.mesh(), body.solids) {
        (Some(mesh), _) => mesh.way_out(frame.local(point), frame.scale)?,
        (_, solids) => {
            let (distance, normal) = solids?[0].nearest(frame.local(point));
            (-distance, normal)
        }
    };
    let exit = frame.unplace(point + frame.turn(normal) * depth);
    Some(Sunk { touch, ends, share, exit, normal: body.frames[1].turn(normal) })
}
