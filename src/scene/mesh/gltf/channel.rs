//! One animated property of a node: its keys, and its value between them.

use bevy::math::DQuat;
use gltf::json::Index;
use serde_json::Value;

use super::buffers::Buffers;

#[derive(Clone, Copy, PartialEq)]
pub enum Property {
    Translation,
    Rotation,
    Scale,
    /// Of the morph targets.
    Weights,
}

#[derive(Clone, Copy, PartialEq)]
enum Interpolation {
    Step,
    Linear,
    /// Each key holds a tangent coming in, a value, and a tangent going out.
    CubicSpline,
}

pub struct Channel {
    pub node: usize,
    pub property: Property,
    interpolation: Interpolation,
    /// s
    times: Vec<f64>,
    /// Key after key.
    values: Vec<f64>,
    /// How many numbers a value has.
    width: usize,
}

pub fn index<T>(json: &Value) -> Option<Index<T>> {
    json.as_u64().and_then(|index| index.try_into().ok()).map(Index::new)
}

impl Channel {
    /// `None` if it moves no node. It takes the numbers that it reads from `budget`.
    pub fn read(json: &Value, samplers: &Value, budget: &mut usize, buffers: &Buffers) -> Result<Option<Self>, String> {
        let property = match json["target"]["path"].as_str() {
            Some("translation") => Property::Translation,
            Some("rotation") => Property::Rotation,
            Some("scale") => Property::Scale,
            Some("weights") => Property::Weights,
            _ => return Ok(None),
        };
        let Some(node) = json["target"]["node"].as_u64().map(|node| node as usize) else { return Ok(None) };
        super::document::entry(&buffers.document.nodes, node, "node")?;
        let sampler = &samplers[json["sampler"].as_u64().ok_or("it has no `sampler`")? as usize];
        let interpolation = match sampler["interpolation"].as_str() {
            Some("STEP") => Interpolation::Step,
            Some("LINEAR") | None => Interpolation::Linear,
            Some("CUBICSPLINE") => Interpolation::CubicSpline,
            Some(_) => return Err("its `interpolation` is not one of glTF's".into()),
        };
        let mut numbers = |key: &str, width: usize| {
            let accessor = index(&sampler[key]).ok_or_else(|| format!("its sampler has no `{key}`"))?;
            let count = buffers.document.accessor(accessor)?.count.0.try_into().unwrap_or(usize::MAX);
            *budget = budget.checked_sub(count.saturating_mul(width)).ok_or("the clip has too many keys")?;
            let numbers = match width {
                1 => buffers.read::<1>(accessor, count)?.into_flattened(),
                3 => buffers.read::<3>(accessor, count)?.into_flattened(),
                _ => buffers.read::<4>(accessor, count)?.into_flattened(),
            };
            let is_finite = numbers.iter().all(|number| number.is_finite());
            if is_finite { Ok(numbers) } else { Err(format!("its `{key}` has a number that is not finite")) }
        };
        let parts = match property {
            Property::Weights => 1,
            Property::Rotation => 4,
            _ => 3,
        };
        let (times, values) = (numbers("input", 1)?, numbers("output", parts)?);
        if times.is_empty() || !times.is_sorted() {
            return Err("its times must rise, and there must be one".into());
        }
        let rows = times.len() * if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        let width = if property == Property::Weights { values.len() / rows } else { parts };
        if values.len() != rows * width {
            return Err(format!("it has {} values for {} times", values.len() / parts, times.len()));
        }
        Ok(Some(Self { node, property, interpolation, times, values, width }))
    }

    /// s
    pub fn end(&self) -> f64 {
        self.times[self.times.len() - 1]
    }

    /// The first and the last key hold outside their times.
    pub fn at(&self, time: f64) -> Vec<f64> {
        let next = self.times.partition_point(|&key| key <= time);
        let (before, after) = (next.saturating_sub(1), next.min(self.times.len() - 1));
        let span = self.times[after] - self.times[before];
        let s = if span > 0.0 { (time - self.times[before]) / span } else { 0.0 };
        let row = |row: usize| &self.values[row * self.width..][..self.width];
        let blend = |terms: &[(usize, f64)]| {
            (0..self.width).map(|part| terms.iter().map(|&(at, weight)| row(at)[part] * weight).sum()).collect()
        };
        match self.interpolation {
            Interpolation::Step => row(before).into(),
            Interpolation::Linear if self.property == Property::Rotation => {
                let [from, to] = [before, after].map(|key| rotation(row(key)));
                from.slerp(to, s).to_array().into()
            }
            Interpolation::Linear => blend(&[(before, 1.0 - s), (after, s)]),
            Interpolation::CubicSpline => blend(&[
                (3 * before + 1, (2.0 * s - 3.0) * s * s + 1.0),
                (3 * before + 2, span * s * (s - 1.0).powi(2)),
                (3 * after + 1, (3.0 - 2.0 * s) * s * s),
                (3 * after, span * s * s * (s - 1.0)),
            ]),
        }
    }
}

/// From four numbers of any length.
pub fn rotation(parts: &[f64]) -> DQuat {
    Some(DQuat::from_slice(parts).normalize()).filter(|turn| turn.is_finite()).unwrap_or(DQuat::IDENTITY)
}
