//! The names that a mesh file gives to parts of its surface, by which pins and regions choose them.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::scene::text::{excerpt, folded, listed, nearest};
use crate::units::count;

/// The channels of a vertex colour, by their names in a scene file.
pub const CHANNELS: [&str; 4] = ["red", "green", "blue", "alpha"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LabelKind {
    Material,
    /// An OBJ's group or object, or a glTF's node or custom attribute.
    Group,
    /// One of [`CHANNELS`].
    Paint,
}

/// The faces and vertices that have one name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Labelled {
    pub faces: Vec<Range<usize>>,
    /// Those whose paint is over a half.
    pub vertices: Vec<u32>,
    /// For a colour channel, each vertex whose paint is over 0, with that paint.
    paint: Vec<(u32, f32)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Labels([BTreeMap<String, Labelled>; 3]);

impl LabelKind {
    pub const ALL: [Self; 3] = [Self::Material, Self::Group, Self::Paint];

    /// The key that selects by this kind in a scene file.
    pub fn key(self) -> &'static str {
        ["material", "group", "paint"][self as usize]
    }
}

impl Labels {
    pub fn add_faces(&mut self, kind: LabelKind, name: &str, faces: Range<usize>) {
        if !name.is_empty() && !faces.is_empty() {
            self.0[kind as usize].entry(name.into()).or_default().faces.push(faces);
        }
    }

    /// For a mesh whose faces are parts of these, in order.
    pub fn for_faces(&self, sources: &[usize]) -> Self {
        let (mut labels, first_part) = (self.clone(), |face: usize| sources.partition_point(|&source| source < face));
        let ranges = labels.0.iter_mut().flat_map(BTreeMap::values_mut).flat_map(|labelled| &mut labelled.faces);
        ranges.for_each(|faces| *faces = first_part(faces.start)..first_part(faces.end));
        labels
    }

    /// Each run of faces that has a name of this kind, by its first face.
    pub fn runs(&self, kind: LabelKind) -> BTreeMap<usize, &str> {
        let all = self.0[kind as usize].iter();
        all.flat_map(|(name, labelled)| labelled.faces.iter().map(|faces| (faces.start, name.as_str()))).collect()
    }

    /// From a value for each vertex, counted from `first`.
    pub fn add_paint(&mut self, kind: LabelKind, name: &str, first: u32, values: impl Iterator<Item = f64>) {
        let labelled = self.0[kind as usize].entry(name.into()).or_default();
        for (vertex, value) in (first..).zip(values).filter(|&(_, value)| value > 0.0) {
            labelled.vertices.extend((value > 0.5).then_some(vertex));
            labelled.paint.extend((kind == LabelKind::Paint).then_some((vertex, value as f32)));
        }
    }

    /// One of [`CHANNELS`] at each of the mesh's `vertex_count` vertices. One that has no colour has 0.
    pub fn paint_values(&self, channel: &str, vertex_count: usize) -> Vec<f32> {
        let mut values = vec![0.0; vertex_count];
        for &(vertex, value) in self.get(LabelKind::Paint, channel).into_iter().flat_map(|it| &it.paint) {
            values[vertex as usize] = value;
        }
        values
    }

    pub fn get(&self, kind: LabelKind, name: &str) -> Option<&Labelled> {
        self.0[kind as usize].get(name)
    }

    fn names(&self, kind: LabelKind) -> impl Iterator<Item = &str> + Clone {
        self.0[kind as usize].keys().map(String::as_str)
    }

    /// Each name, with how many faces or vertices have it.
    pub fn summary(&self, kind: LabelKind) -> String {
        let describe =
            |(name, Labelled { faces, vertices, .. }): (&String, &Labelled)| match faces.iter().map(Range::len).sum() {
                0 => format!("{name} ({} of the vertices)", vertices.len()),
                faces => format!("{name} ({})", count(faces, "face")),
            };
        listed(Vec::from_iter(self.0[kind as usize].iter().map(describe)).iter().map(String::as_str))
    }

    /// The file's own spelling of `wanted`. Case does not matter, nor the underscore that starts a glTF attribute.
    pub fn spelling(&self, kind: LabelKind, wanted: &str) -> Result<&str, String> {
        if let Some((name, _)) = self.0[kind as usize].get_key_value(wanted) {
            return Ok(name);
        }
        let (names, plain) = (self.names(kind), |name: &str| folded(name.trim_start_matches('_')));
        let wanted_plain = plain(wanted);
        names.clone().find(|name| plain(name) == wanted_plain).ok_or_else(|| {
            let (key, guess) = (kind.key(), nearest(wanted, names.clone()));
            let other =
                LabelKind::ALL.into_iter().find(|&other| self.names(other).any(|name| plain(name) == wanted_plain));
            if let Some(other) = other {
                return format!("`{}` is no {key} of this cloth; choose it with `{}`", excerpt(wanted), other.key());
            }
            match (names.clone().next(), kind) {
                (None, LabelKind::Paint) => "this cloth has no vertex colours".into(),
                (None, _) => format!("this cloth has no named {key}s"),
                _ => {
                    let guess = guess.map_or(".".into(), |name| format!("; did you mean `{name}`?"));
                    format!("this cloth has no {key} `{}`{guess} It has: {}", excerpt(wanted), listed(names))
                }
            }
        })
    }
}
