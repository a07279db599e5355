//! Chooses vertices of a cloth, for a pin or a region.

use bevy::prelude::*;

use super::mesh::{Part, Source};
use super::{ClothBody, Paint};
use crate::sim::{ClothError, check_range};

/// Some vertices of a [`Cloth`](super::Cloth), for a [`Pin`](super::Pin) or a [`ClothRegion`](super::ClothRegion).
///
/// Directions and places are in the cloth entity's axes, and refer to the mesh as it was made. Names must match
/// exactly, in case too.
// Games save these names in their scenes, so they must not change.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[type_path = "bevy_drape"]
#[type_name = "Selection"]
#[non_exhaustive]
pub enum ClothSelection {
    /// These source vertices, counted from 0. In a cloth of several meshes, each mesh's follow the last one's.
    Vertices(Vec<usize>),
    /// The far end of the cloth.
    Band {
        /// Which end.
        direction: Dir3,
        /// Of the cloth's extent in that direction, from 0 to 1.
        share: f32,
    },
    /// A box.
    Box {
        /// Its lowest corner.
        low: Vec3,
        /// Its highest corner.
        high: Vec3,
    },
    /// A ball.
    Ball {
        /// Its centre.
        point: Vec3,
        /// Its radius.
        radius: f32,
    },
    /// The vertices whose paint is over a half.
    Painted(Paint),
    /// The glTF primitives that have the material of this name. Bevy names their entities `mesh.material`, so these
    /// are the meshes whose `Name` ends in a full stop and this.
    Material(String),
    /// The meshes whose entity, or an entity between that and the cloth, has this `Name`.
    /// If there are none, the vertices where the mesh attribute of this name is over a half.
    Group(String),
}

impl ClothSelection {
    /// The box between two opposite corners.
    pub fn inside(corner: Vec3, opposite: Vec3) -> Self {
        Self::Box { low: corner.min(opposite), high: corner.max(opposite) }
    }

    /// See [`Self::Material`].
    pub fn material(name: impl Into<String>) -> Self {
        Self::Material(name.into())
    }

    /// See [`Self::Group`].
    pub fn group(name: impl Into<String>) -> Self {
        Self::Group(name.into())
    }

    /// A listed vertex is one lip of a slit, and may be a new one. Any other selection takes both lips.
    pub(super) fn particles(&self, body: &ClothBody, source: &mut Source) -> Result<Vec<usize>, String> {
        match self {
            Self::Vertices(vertices) => {
                vertices.iter().try_for_each(|&it| body.find_particle(it).map(drop)).map_err(|it| it.to_string())?;
                Ok(body.particles_for(vertices))
            }
            _ => Ok(body.with_offspring(body.particles_for(&self.vertices(source)?))),
        }
    }

    pub(super) fn vertices(&self, source: &mut Source) -> Result<Vec<usize>, String> {
        let count = source.points.len();
        match *self {
            Self::Vertices(ref vertices) => match vertices.iter().find(|&&vertex| vertex >= count) {
                Some(&index) => Err(ClothError::NoSuchVertex { index, count }.to_string()),
                None => Ok(vertices.clone()),
            },
            Self::Band { direction, share } => {
                check_range("share", share, 0.0, 1.0).map_err(|error| error.to_string())?;
                let height = |vertex: usize| source.points[vertex].dot(*direction);
                let heights = source.triangles.as_flattened().iter().map(|&vertex| height(vertex as usize));
                let (low, high) = heights.fold((f32::MAX, f32::MIN), |(low, high), y| (low.min(y), high.max(y)));
                let lowest = high - share * (high - low) - slack(source);
                used_where(source, |vertex| height(vertex) >= lowest)
            }
            Self::Box { low, high } => {
                let (points, slack) = (&source.points, slack(source));
                used_where(source, |vertex| points[vertex].distance(points[vertex].max(low).min(high)) <= slack)
            }
            Self::Ball { point, radius } => {
                let reach = radius + slack(source);
                used_where(source, |vertex| source.points[vertex].distance(point) <= reach)
            }
            Self::Painted(ref paint) => {
                let values = paint.read(source)?;
                used_where(source, |vertex| values[vertex] > 0.5)
            }
            Self::Material(ref name) => {
                let suffix = format!(".{name}");
                let has_it = |part: &Part| part.name.as_ref().is_some_and(|own| own.ends_with(&suffix));
                of_parts(source, has_it).ok_or_else(|| unknown("has the material", name, source))
            }
            Self::Group(ref name) => {
                if let Some(vertices) = of_parts(source, |part| part.names().any(|own| own == name)) {
                    return Ok(vertices);
                }
                let values = Paint::Attribute(name.clone()).read(source);
                let values = values.map_err(|_| unknown("has the name or the attribute", name, source))?;
                used_where(source, |vertex| values[vertex] > 0.5)
            }
        }
    }
}

impl From<Paint> for ClothSelection {
    fn from(paint: Paint) -> Self {
        Self::Painted(paint)
    }
}

/// A vertex meant to lie on a selection's edge must not be lost to rounding, m.
fn slack(source: &Source) -> f32 {
    1e-6 * source.points.iter().fold(0.0, |most, point| point.length().max(most))
}

/// The chosen vertices that some face uses, in ascending order.
fn used_where(source: &Source, is_chosen: impl Fn(usize) -> bool) -> Result<Vec<usize>, String> {
    let corners = source.triangles.as_flattened().iter().map(|&vertex| vertex as usize);
    let mut chosen: Vec<usize> = corners.filter(|&vertex| is_chosen(vertex)).collect();
    chosen.sort_unstable();
    chosen.dedup();
    if chosen.is_empty() { Err("no vertex is in its region or has its paint".into()) } else { Ok(chosen) }
}

/// `None` if no part is wanted.
fn of_parts(source: &Source, is_wanted: impl Fn(&Part) -> bool) -> Option<Vec<usize>> {
    let vertices = source.parts.iter().filter(|part| is_wanted(part)).flat_map(|part| part.vertices.clone());
    Some(vertices.collect()).filter(|vertices: &Vec<usize>| !vertices.is_empty())
}

fn unknown(what: &str, name: &str, source: &Source) -> String {
    let names: std::collections::BTreeSet<&String> = source.parts.iter().flat_map(Part::names).collect();
    format!("none of its meshes {what} {name:?}; their names are {:?}", Vec::from_iter(names))
}
