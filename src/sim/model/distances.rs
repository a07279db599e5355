//! Distances along the cloth, which do not cross a slit or the air between two layers.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Model;
use crate::sim::rows::Graph;
use crate::sim::shape::bounds;

impl Model {
    /// Each particle within `radius` of one of the `seeds`, and how far it is from the nearest, m. The nearest come first.
    ///
    /// It is Dijkstra's search along the springs and bends at rest, so on a square grid it may be 8% over the straight way.
    pub(crate) fn within(&self, seeds: &[usize], radius: f32) -> Vec<(usize, f32)> {
        let points = self.rest_positions();
        let seeds = Vec::from_iter(seeds.iter().copied().filter(|&seed| seed < points.len()));
        if seeds.is_empty() {
            return Vec::new();
        }
        // No way along the cloth is shorter than the way through the air.
        let (low, high) = bounds(&Vec::from_iter(seeds.iter().map(|&seed| points[seed])));
        let is_near = |&end: &u32| (points[end as usize].sup(&low).inf(&high) - points[end as usize]).norm() <= radius;
        let links = Vec::from_iter(self.coupled_pairs().filter(|pair| pair.iter().all(is_near)));
        let graph = Graph::from_links(points.len(), links.into_iter());

        // The bits of floats that are not negative sort as their values do.
        let mut queue = BinaryHeap::from_iter(seeds.into_iter().map(|seed| Reverse((0, seed))));
        let (mut found, mut is_found) = (Vec::new(), vec![false; points.len()]);
        while let Some(Reverse((bits, particle))) = queue.pop() {
            if std::mem::replace(&mut is_found[particle], true) {
                continue;
            }
            let distance = f32::from_bits(bits);
            found.push((particle, distance));
            for next in graph.row(particle).iter().map(|&next| next as usize).filter(|&next| !is_found[next]) {
                let onward = distance + (points[next] - points[particle]).norm();
                queue.extend((onward <= radius).then_some(Reverse((onward.to_bits(), next))));
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use crate::sim::{Model, Shape, Vector3};

    #[test]
    fn round_a_fold_the_distance_is_that_of_the_unfolded_sheet() {
        // 21 columns 5 cm apart. The last ten lie back over the first, one column's width above them.
        let flat = |vertex: usize| Vector3::new((vertex % 21) as f32, 0.0, (vertex / 21) as f32) * 0.05;
        let folded = |at: Vector3<f32>| if at.x < 0.51 { at } else { Vector3::new(1.05 - at.x, 0.05, at.z) };
        let quads = (0..20 * 21u32).filter(|first| first % 21 < 20).map(|a| [a, a + 21, a + 22, a + 1]);
        let model = Model::new(&Shape::new((0..21 * 21).map(flat).map(folded).collect(), quads)).unwrap();
        let seed = 10 * 21 + 4;
        let found = model.within(&[seed], 0.52);
        for vertex in 0..21 * 21 {
            let straight = (flat(vertex) - flat(seed)).norm();
            match found.iter().find(|(particle, _)| *particle == vertex) {
                // A bend cuts the corner of each of the two creases by 3 cm.
                Some((_, distance)) => assert!((straight - 0.06..=straight * 1.083).contains(distance), "{vertex}"),
                None => assert!(straight * 1.083 > 0.52, "{vertex}"),
            }
        }
        assert!(found.iter().all(|&(particle, _)| particle != 10 * 21 + 17), "the layer 5 cm above is 65 cm away");
    }
}
