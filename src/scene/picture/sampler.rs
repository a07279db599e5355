//! How a picture is read past its edges and between its pixels. The numbers are glTF's.

use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Wrap {
    Repeat = 10497,
    Clamp = 33071,
    Mirror = 33648,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Filter {
    Nearest = 9728,
    Linear = 9729,
}

/// Each `minFilter`, with its filter within a mip level and its filter between levels.
const MIN_FILTERS: [(u32, Filter, Option<Filter>); 6] = [
    (9728, Filter::Nearest, None),
    (9729, Filter::Linear, None),
    (9984, Filter::Nearest, Some(Filter::Nearest)),
    (9985, Filter::Linear, Some(Filter::Nearest)),
    (9986, Filter::Nearest, Some(Filter::Linear)),
    (9987, Filter::Linear, Some(Filter::Linear)),
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// Along U, and along V.
    pub wrap: [Wrap; 2],
    pub mag_filter: Filter,
    pub min_filter: Filter,
    /// `None` if only the full-size picture is used.
    pub mipmap_filter: Option<Filter>,
}

impl Default for Sampler {
    fn default() -> Self {
        let smooth = Filter::Linear;
        Self { wrap: [Wrap::Repeat; 2], mag_filter: smooth, min_filter: smooth, mipmap_filter: Some(smooth) }
    }
}

impl Sampler {
    /// Whatever is missing or unknown takes the default.
    pub fn from_gltf(json: &Value) -> Self {
        let wrap = |key: &str| [Wrap::Clamp, Wrap::Mirror].into_iter().find(|&wrap| json[key] == wrap as u32);
        let wrap = ["wrapS", "wrapT"].map(|key| wrap(key).unwrap_or(Wrap::Repeat));
        let mag_filter = if json["magFilter"] == Filter::Nearest as u32 { Filter::Nearest } else { Filter::Linear };
        match MIN_FILTERS.into_iter().find(|&(code, ..)| json["minFilter"] == code) {
            Some((_, min_filter, mipmap_filter)) => Self { wrap, mag_filter, min_filter, mipmap_filter },
            None => Self { wrap, mag_filter, ..Self::default() },
        }
    }

    pub fn to_gltf(self) -> Value {
        let is_own = |&(_, within, between): &(u32, _, _)| (within, between) == (self.min_filter, self.mipmap_filter);
        json!({
            "wrapS": self.wrap[0] as u32,
            "wrapT": self.wrap[1] as u32,
            "magFilter": self.mag_filter as u32,
            "minFilter": MIN_FILTERS.into_iter().find(is_own).map(|(code, ..)| code),
        })
    }
}
