//! An accessor's numbers, of any component type: packed or interleaved, normalised, sparse.

use gltf::json::accessor::{ComponentType, sparse::Sparse};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index};

use super::buffers::Buffers;

/// Where elements are in a buffer view, and how each number is stored.
#[derive(Clone, Copy)]
struct Layout {
    view: usize,
    offset: u64,
    kind: ComponentType,
    is_normalised: bool,
}

impl Buffers<'_> {
    /// The first `count` elements, of `N` numbers each. The caller has checked `count` against a limit.
    pub fn read<const N: usize>(&self, index: Index<Accessor>, count: usize) -> Result<Vec<[f64; N]>, String> {
        let accessor = self.document.accessor(index)?;
        self.elements(accessor, count).map_err(|cause| format!("accessor {}: {cause}", index.value()))
    }

    fn elements<const N: usize>(&self, accessor: &Accessor, count: usize) -> Result<Vec<[f64; N]>, String> {
        let (Valid(kind), Valid(shape)) = (accessor.component_type, accessor.type_) else {
            return Err("its `type` or `componentType` is not one of glTF's".into());
        };
        if shape.multiplicity() != N {
            return Err(format!("each element has {} numbers, where {N} are needed", shape.multiplicity()));
        } else if accessor.count.0 < count as u64 {
            return Err(format!("it has {} elements, where {count} are needed", accessor.count.0));
        }
        let offset = accessor.byte_offset.map_or(0, |offset| offset.0);
        let layout = Layout { view: 0, offset, kind: kind.0, is_normalised: accessor.normalized };
        let mut elements = match accessor.buffer_view {
            Some(view) => self.fetch(Layout { view: view.value(), ..layout }, count)?,
            None => vec![[0.0; N]; count],
        };
        if let Some(sparse) = &accessor.sparse {
            self.patch(&mut elements, sparse, layout)?;
        }
        Ok(elements)
    }

    fn patch<const N: usize>(&self, elements: &mut [[f64; N]], sparse: &Sparse, layout: Layout) -> Result<(), String> {
        let (Sparse { count, indices, values, .. }, length) = (sparse, elements.len());
        let Valid(kind) = indices.component_type else { return Err("its sparse indices are of no known type".into()) };
        if count.0 > length as u64 {
            return Err(format!("it has {} sparse values for {length} elements", count.0));
        }
        let (view, offset) = (indices.buffer_view.value(), indices.byte_offset.0);
        let places = self.fetch::<1>(Layout { view, offset, kind: kind.0, is_normalised: false }, count.0 as usize)?;
        let (view, offset) = (values.buffer_view.value(), values.byte_offset.0);
        for ([place], value) in places.into_iter().zip(self.fetch(Layout { view, offset, ..layout }, count.0 as usize)?)
        {
            let place =
                whole_below(place, length).ok_or_else(|| format!("sparse index {place} is not among its {length}"))?;
            elements[place] = value;
        }
        Ok(())
    }

    fn fetch<const N: usize>(&self, layout: Layout, count: usize) -> Result<Vec<[f64; N]>, String> {
        let ((bytes, stride), size) = (self.view(layout.view)?, layout.kind.size());
        let stride = stride.unwrap_or(N * size);
        let span = count.checked_sub(1).map_or(0, |gaps| gaps.saturating_mul(stride).saturating_add(N * size));
        let end = layout.offset.saturating_add(span as u64);
        if stride < N * size {
            return Err(format!("its elements take {} bytes, but their stride is {stride}", N * size));
        } else if end > bytes.len() as u64 {
            return Err(format!("it ends at byte {end} of buffer view {}, which has {}", layout.view, bytes.len()));
        }
        let elements = bytes[layout.offset as usize..end as usize].chunks(stride);
        Ok(elements.map(|element| std::array::from_fn(|part| layout.number(&element[part * size..]))).collect())
    }
}

impl Layout {
    /// The number at the start of `bytes`.
    fn number(&self, bytes: &[u8]) -> f64 {
        let (two, four) = (|| [bytes[0], bytes[1]], || [bytes[0], bytes[1], bytes[2], bytes[3]]);
        let (whole, largest): (f64, f64) = match self.kind {
            ComponentType::F32 => return f32::from_le_bytes(four()).into(),
            ComponentType::I8 => (bytes[0].cast_signed().into(), i8::MAX.into()),
            ComponentType::U8 => (bytes[0].into(), u8::MAX.into()),
            ComponentType::I16 => (i16::from_le_bytes(two()).into(), i16::MAX.into()),
            ComponentType::U16 => (u16::from_le_bytes(two()).into(), u16::MAX.into()),
            ComponentType::U32 => (u32::from_le_bytes(four()).into(), u32::MAX.into()),
        };
        if self.is_normalised { (whole / largest).max(-1.0) } else { whole }
    }
}

/// `number` as an index into `length` things.
pub fn whole_below(number: f64, length: usize) -> Option<usize> {
    Some(number as usize).filter(|&index| index < length && index as f64 == number)
}
