//! The colours of one frame of a GIF.

use std::cmp::Reverse;
use std::collections::HashMap;

use color_quant::NeuQuant;

pub type Colour = [u8; 3];

/// A GIF has 256 entries, and one is kept for transparency.
const MOST_COLOURS: usize = 255;
/// This many colours are kept exactly. Left to the quantiser, smooth shading would show bands.
const EXACT_COLOURS: usize = 128;
/// The quantiser learns a little from each sample, so a short list of colours is repeated up to this length.
const LEAST_SAMPLES: usize = 20_000;

pub struct Palette {
    pub colours: Vec<Colour>,
    index_of: HashMap<Colour, u8>,
}

impl Palette {
    /// Each pixel comes with how many levels it may be off. Common colours that may be least off are kept exactly.
    pub fn new(pixels: impl Iterator<Item = (Colour, u8)>) -> Self {
        let mut weights: HashMap<Colour, u64> = HashMap::new();
        for (colour, tolerance) in pixels {
            *weights.entry(colour).or_default() += 100 / u64::from(tolerance.max(1)).pow(2);
        }
        let mut colours: Vec<Colour> = weights.keys().copied().collect();
        colours.sort_by_cached_key(|colour| (Reverse(weights[colour]), *colour));
        if colours.len() > MOST_COLOURS {
            let rest = colours.split_off(EXACT_COLOURS);
            let samples = rest.iter().cycle().take(rest.len().max(LEAST_SAMPLES));
            let rgba: Vec<u8> = samples.flat_map(|&[red, green, blue]| [red, green, blue, u8::MAX]).collect();
            colours.extend(NeuQuant::new(1, MOST_COLOURS - EXACT_COLOURS, &rgba).color_map_rgb().as_chunks::<3>().0);
        }
        let nearest = |colour: Colour| {
            let distance = |other: &Colour| (0..3).map(|i| u32::from(other[i].abs_diff(colour[i])).pow(2)).sum::<u32>();
            Some((colour, colours.iter().map(distance).zip(0..=u8::MAX).min()?.1))
        };
        Self { index_of: weights.into_keys().filter_map(nearest).collect(), colours }
    }

    /// `None` for a colour that it was not made from.
    pub fn index_of(&self, colour: Colour) -> Option<u8> {
        self.index_of.get(&colour).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn smooth_shading_is_exact_and_a_small_pin_keeps_its_colour_beside_a_busy_pattern() {
        let floor = (0..10_000).map(|pixel| ([30, 34, 42].map(|level| level + (pixel / 100) as u8), 1));
        let cloth = (0..120).flat_map(|red| (0..30).map(move |green| ([100 + red, 30 + green, 50], 10)));
        let pin = (0..20).map(|shade| ([255 - shade, 210 - shade, 80], 10));
        let pixels: Vec<(Colour, u8)> = floor.chain(cloth).chain(pin).collect();
        let palette = Palette::new(pixels.iter().copied());
        assert_eq!(palette.colours.len(), MOST_COLOURS);
        for (colour, tolerance) in pixels {
            let shown = palette.colours[usize::from(palette.index_of(colour).unwrap())];
            assert!((0..3).all(|i| shown[i].abs_diff(colour[i]) < tolerance), "{colour:?} is shown as {shown:?}");
        }
    }
}
