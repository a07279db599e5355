//! The few colours that stand for many, by cutting the set in two again and again.

use std::collections::HashMap;

use bevy::math::Vec3;

pub type Colour = [u8; 3];

/// A group is not cut further once its colours are this close to their mean, as a share of their tolerance.
const CLOSE_ENOUGH: f32 = 0.3;

pub struct Palette {
    pub colours: Vec<Colour>,
    index_of: HashMap<Colour, u8>,
}

/// Colours that share an entry, each with how much it matters.
struct Group {
    members: Vec<(Colour, f32)>,
    mean: Vec3,
    /// The weighted sum of squares about the mean, by channel.
    spread: Vec3,
    is_close_enough: bool,
}

fn vector(colour: Colour) -> Vec3 {
    colour.map(f32::from).into()
}

impl Group {
    fn new(members: Vec<(Colour, f32)>, tolerance_of: &impl Fn(Colour) -> f32) -> Self {
        let weight: f32 = members.iter().map(|&(_, weight)| weight).sum();
        let mean = members.iter().map(|&(colour, weight)| vector(colour) * weight).sum::<Vec3>() / weight;
        let spread = members.iter().map(|&(colour, weight)| (vector(colour) - mean).powf(2.0) * weight).sum();
        let is_close = |&(colour, _): &(Colour, f32)| {
            (vector(colour) - mean).abs().max_element() <= (CLOSE_ENOUGH * tolerance_of(colour)).max(0.5)
        };
        Self { is_close_enough: members.iter().all(is_close), members, mean, spread }
    }
}

impl Palette {
    /// At most `most` colours, for pixels that may each be so many levels off. The least tolerant count for most.
    pub fn new(pixels: impl Iterator<Item = (Colour, u8)>, most: usize) -> Self {
        let mut uses: HashMap<Colour, (f32, f32)> = HashMap::new();
        for (colour, tolerance) in pixels {
            let (count, least) = uses.entry(colour).or_insert((0.0, f32::MAX));
            (*count, *least) = (*count + 1.0, least.min(f32::from(tolerance.max(1))));
        }
        // By the root of the count, or a wide floor would leave nothing for a small pin.
        let mut all: Vec<(Colour, f32)> =
            uses.iter().map(|(&colour, &(count, tolerance))| (colour, count.sqrt() / tolerance.powi(2))).collect();
        all.sort_unstable_by_key(|&(colour, _)| colour);
        let tolerance_of = |colour: Colour| uses[&colour].1;
        let mut groups = if all.is_empty() { Vec::new() } else { vec![Group::new(all, &tolerance_of)] };
        while groups.len() < most {
            let open = groups.iter().enumerate().filter(|(_, group)| !group.is_close_enough);
            let worst = open.max_by(|a, b| a.1.spread.element_sum().total_cmp(&b.1.spread.element_sum()));
            let Some((index, _)) = worst else { break };
            let Group { mut members, mean, spread, .. } = groups.swap_remove(index);
            let channel = spread.max_position();
            members.sort_by_key(|(colour, _)| colour[channel]);
            let cut = members.partition_point(|(colour, _)| f32::from(colour[channel]) <= mean[channel]);
            let upper = members.split_off(cut.clamp(1, members.len() - 1));
            groups.extend([members, upper].map(|half| Group::new(half, &tolerance_of)));
        }
        let entries = groups.iter().zip(0..=u8::MAX);
        Self {
            colours: groups.iter().map(|group| group.mean.to_array().map(|level| level.round() as u8)).collect(),
            index_of: entries.flat_map(|(group, index)| group.members.iter().map(move |&(c, _)| (c, index))).collect(),
        }
    }

    /// `None` for a colour that it was not made from.
    pub fn index_of(&self, colour: Colour) -> Option<u8> {
        self.index_of.get(&colour).copied()
    }
}
