//! A primitive's vertex colours and custom attributes, which pins and regions choose by. Unreadable ones are skipped.

use gltf::json::mesh::{Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index};

use super::buffers::Buffers;
use crate::scene::mesh::{CHANNELS, LabelKind, Labels};

/// The most custom attributes that are read from one primitive.
const MAX_ATTRIBUTES: usize = 32;

/// Labels the `count` vertices of a primitive, which are numbered from `first`.
pub fn label(primitive: &Primitive, (first, count): (u32, usize), buffers: &Buffers, labels: &mut Labels) {
    let columns = |accessor: Index<Accessor>| columns(buffers, accessor, count).unwrap_or_default();
    let colours = primitive.attributes.get(&Valid(Semantic::Colors(0))).copied().map(columns).unwrap_or_default();
    for (channel, values) in CHANNELS.into_iter().zip(colours) {
        labels.add_paint(LabelKind::Paint, channel, first, values.into_iter());
    }
    let custom = primitive.attributes.iter().filter(|(semantic, _)| matches!(semantic, Valid(Semantic::Extras(_))));
    for (semantic, &accessor) in custom.take(MAX_ATTRIBUTES) {
        if let Some(values) = columns(accessor).into_iter().next() {
            labels.add_paint(LabelKind::Group, &semantic.to_string(), first, values.into_iter());
        }
    }
}

/// Each component's values, for a scalar or a vector.
fn columns(buffers: &Buffers, accessor: Index<Accessor>, count: usize) -> Option<Vec<Vec<f64>>> {
    fn split<const N: usize>(rows: Result<Vec<[f64; N]>, String>) -> Option<Vec<Vec<f64>>> {
        rows.ok().map(|rows| (0..N).map(|part| rows.iter().map(|row| row[part]).collect()).collect())
    }
    (split::<1>(buffers.read(accessor, count)))
        .or_else(|| split::<2>(buffers.read(accessor, count)))
        .or_else(|| split::<3>(buffers.read(accessor, count)))
        .or_else(|| split::<4>(buffers.read(accessor, count)))
}
