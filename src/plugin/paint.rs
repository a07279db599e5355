//! A number for each vertex, as an artist paints it.

use bevy::mesh::{MeshVertexAttribute, VertexAttributeValues};
use bevy::prelude::*;

use super::mesh::Source;

/// Where a value from 0 to 1 for each vertex comes from.
///
/// A colour that is used as paint is no longer drawn: red, green or blue takes the vertex colours
/// out of the cloth's mesh, and alpha only makes them opaque. In a cloth of several meshes, those that
/// lack the paint read 0.
///
/// ```
/// # use bevy_drape::prelude::*;
/// let collar = Pin::painted(Paint::Red);
/// let freedom = MaxDistance::new(0.4).scaled_by(Paint::Green);
/// ```
#[derive(Clone, Debug, PartialEq, Reflect)]
#[type_path = "bevy_drape"]
#[non_exhaustive]
pub enum Paint {
    /// The red of `Mesh::ATTRIBUTE_COLOR`, which is a glTF's `COLOR_0`.
    Red,
    /// Its green.
    Green,
    /// Its blue.
    Blue,
    /// Its alpha.
    Alpha,
    /// The first component of the mesh attribute with this name, which must hold floats or `Unorm`s.
    Attribute(String),
    /// One value for each source vertex.
    Values(Vec<f32>),
}

impl From<MeshVertexAttribute> for Paint {
    fn from(attribute: MeshVertexAttribute) -> Self {
        Self::Attribute(attribute.name.into())
    }
}

impl Paint {
    /// The attribute's name, and which of its components.
    fn place(&self) -> Option<(&str, usize)> {
        let colour = |channel: usize| Some((Mesh::ATTRIBUTE_COLOR.name, channel));
        match self {
            Self::Red => colour(0),
            Self::Green => colour(1),
            Self::Blue => colour(2),
            Self::Alpha => colour(3),
            Self::Attribute(name) => Some((name, 0)),
            Self::Values(_) => None,
        }
    }

    /// The value at each source vertex. A colour is marked in `source` as one to hide.
    pub(crate) fn read(&self, source: &mut Source) -> Result<Vec<f32>, String> {
        let mut values = if let Self::Values(values) = self { values.clone() } else { Vec::new() };
        if let Some((name, channel)) = self.place() {
            let mut is_found = false;
            for part in &source.parts {
                if let Some((_, found)) = part.mesh.attributes().find(|(attribute, _)| attribute.name == name) {
                    values
                        .extend(floats(found, channel).ok_or_else(|| format!("`{name}` holds no floats or `Unorm`s"))?);
                    is_found = true;
                }
                values.resize(part.vertices.end, 0.0);
            }
            if !is_found {
                return Err(format!("the mesh has no `{name}` attribute to read {self:?} from"));
            }
            if name == Mesh::ATTRIBUTE_COLOR.name {
                *(if channel < 3 { &mut source.hides_colour } else { &mut source.hides_alpha }) = true;
            }
        }
        if values.len() != source.points.len() {
            return Err(format!("{} values were given for {} vertices", values.len(), source.points.len()));
        }
        Ok(values.into_iter().map(|value| if value > 0.0 { value.min(1.0) } else { 0.0 }).collect())
    }
}

fn floats(values: &VertexAttributeValues, channel: usize) -> Option<Vec<f32>> {
    fn pick<T: Copy + Into<f32>, const N: usize>(values: &[[T; N]], channel: usize, one: f32) -> Option<Vec<f32>> {
        values.iter().map(|value| Some((*value.get(channel)?).into() / one)).collect()
    }
    match values {
        VertexAttributeValues::Float32(values) => Some(values.clone()),
        VertexAttributeValues::Float32x2(values) => pick(values, channel, 1.0),
        VertexAttributeValues::Float32x3(values) => pick(values, channel, 1.0),
        VertexAttributeValues::Float32x4(values) => pick(values, channel, 1.0),
        VertexAttributeValues::Unorm8x2(values) => pick(values, channel, u8::MAX.into()),
        VertexAttributeValues::Unorm8x4(values) => pick(values, channel, u8::MAX.into()),
        VertexAttributeValues::Unorm16x2(values) => pick(values, channel, u16::MAX.into()),
        VertexAttributeValues::Unorm16x4(values) => pick(values, channel, u16::MAX.into()),
        _ => None,
    }
}
