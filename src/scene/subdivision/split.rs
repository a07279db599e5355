//! Which faces and vertices a mesh has once each face is split in four, wherever they are then put.

use std::ops::{Add, Mul};

use crate::sim::rows::Rows;
use crate::sim::shape::Face;

pub struct Split {
    /// Four for each face, in order. A quad's diagonal runs on through its parts, so unbent they cover its two triangles.
    pub faces: Vec<Face>,
    /// The two vertices that each new one lies between: first for each side, then across each quad.
    pub parents: Vec<[u32; 2]>,
}

/// In the order of the face's winding.
pub fn sides(face: &Face) -> impl Iterator<Item = [u32; 2]> + Clone {
    let corners = face.corners();
    (0..corners.len()).map(move |side| [corners[side], corners[(side + 1) % corners.len()]])
}

impl Split {
    /// The `count` vertices keep their numbers.
    pub fn of(faces: &[Face], count: usize) -> Self {
        let mut higher = Rows::collect(count, faces.iter().flat_map(sides).map(|[a, b]| (a.min(b), a.max(b))));
        higher.merge(|&end| end, |_, _| {});
        let (mut parents, mut firsts) = (Vec::new(), Vec::with_capacity(count));
        for low in 0..count {
            firsts.push(count + parents.len());
            parents.extend(higher.row(low).iter().map(|&high| [low as u32, high]));
        }
        let middle = |a: u32, b: u32| {
            let low = a.min(b) as usize;
            (firsts[low] + higher.row(low).partition_point(|&high| high < a.max(b))) as u32
        };
        let mut parts = Vec::with_capacity(4 * faces.len());
        for &face in faces {
            parts.extend(match face {
                Face::Triangle([a, b, c]) => {
                    let [ab, bc, ca] = [middle(a, b), middle(b, c), middle(c, a)];
                    [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]].map(Face::Triangle)
                }
                Face::Quad([a, b, c, d]) => {
                    let [ab, bc, cd, da] = [middle(a, b), middle(b, c), middle(c, d), middle(d, a)];
                    let ac = (count + parents.len()) as u32;
                    parents.push([a, c]);
                    [[a, ab, ac, da], [ab, b, bc, ac], [ac, bc, c, cd], [da, ac, cd, d]].map(Face::Quad)
                }
            });
        }
        Self { faces: parts, parents }
    }

    /// Appends the mean of its parents' values for each new vertex.
    pub fn extend<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(&self, values: &mut Vec<T>) {
        values.reserve(self.parents.len());
        for &[a, b] in &self.parents {
            values.push((values[a as usize] + values[b as usize]) * 0.5);
        }
    }
}

/// Splits `faces` so many `levels` over, and appends to the `values` at their vertices.
pub fn split_evenly<T>(mut faces: Vec<Face>, values: &mut Vec<T>, levels: u32) -> Vec<Face>
where
    T: Copy + Add<Output = T> + Mul<f32, Output = T>,
{
    for _ in 0..levels {
        let split = Split::of(&faces, values.len());
        split.extend(values);
        faces = split.faces;
    }
    faces
}

/// The sides that have a face on one side only, each in the order of that face's winding.
pub fn border_sides(faces: &[Face], count: usize) -> Vec<[u32; 2]> {
    let next = Rows::collect(count, faces.iter().flat_map(sides).map(|[from, to]| (from, to)));
    let is_border = |&[from, to]: &[u32; 2]| !next.row(to as usize).contains(&from);
    next.pairs().map(|(from, &to)| [from, to]).filter(is_border).collect()
}
