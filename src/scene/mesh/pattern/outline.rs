//! A panel's edges as a closed loop of curves, in metres.

use bevy::math::DVec2;
use kurbo::{Arc, CubicBez, ParamCurve, Point, QuadBez, SvgArc};

use super::document::{Curvature, Edge, Panel, Properties};
use crate::scene::mesh::FARTHEST;

/// A curve is measured along this many chords.
const CHORDS: u32 = 128;

/// From the edge's first endpoint to its second.
pub struct Curve {
    points: Vec<DVec2>,
    /// Whether the loop goes along it the other way.
    is_reversed: bool,
}

pub struct Outline {
    pub edges: Vec<Curve>,
}

impl Outline {
    pub fn new(panel: &Panel, properties: &Properties) -> Result<Self, String> {
        let [first, second, ..] = &panel.edges[..] else { return Err("it needs at least two edges".into()) };
        let start = first.endpoints[usize::from(!second.endpoints.contains(&first.endpoints[1]))];
        let (mut reached, mut edges) = (start, Vec::new());
        for (index, edge @ Edge { endpoints: [from, to], .. }) in panel.edges.iter().enumerate() {
            let points = points_of(edge, panel, properties).map_err(|cause| format!("edge {index}: {cause}"))?;
            if ![*from, *to].contains(&reached) {
                return Err(format!(
                    "its loop is open: edge {index} does not start at vertex {reached}, where the one before ends"
                ));
            }
            edges.push(Curve { points, is_reversed: *from != reached });
            reached = if *from == reached { *to } else { *from };
        }
        if reached != start {
            return Err(format!(
                "its loop is open: edge {} ends at vertex {reached}, and edge 0 starts at {start}",
                edges.len() - 1
            ));
        }
        Ok(Self { edges })
    }

    /// m²
    pub fn area(&self) -> f64 {
        let swept = |edge: &Curve| {
            let doubled: f64 = edge.points.windows(2).map(|pair| pair[0].perp_dot(pair[1])).sum();
            if edge.is_reversed { -doubled } else { doubled }
        };
        self.edges.iter().map(swept).sum::<f64>().abs() / 2.0
    }

    /// Points round the loop, with each edge in as many segments as `counts` says. Also each edge's points, from its first endpoint.
    pub fn sample(&self, counts: &[f64]) -> (Vec<DVec2>, Vec<Vec<u32>>) {
        let total: u32 = counts[..self.edges.len()].iter().map(|&count| count as u32).sum();
        let (mut rim, mut edges) = (Vec::new(), Vec::new());
        for (edge, &count) in self.edges.iter().zip(counts) {
            let mut points = edge.evenly(count as u32);
            let mut numbers = Vec::from_iter((0..points.len()).map(|place| (rim.len() + place) as u32 % total));
            if edge.is_reversed {
                points.reverse();
                numbers.reverse();
            }
            rim.extend(&points[..count as usize]);
            edges.push(numbers);
        }
        (rim, edges)
    }
}

impl Curve {
    pub fn length(&self) -> f64 {
        self.points.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
    }

    /// The ends of `count` segments of one length.
    fn evenly(&self, count: u32) -> Vec<DVec2> {
        let (spacing, mut walked, mut points) = (self.length() / f64::from(count), 0.0, vec![self.points[0]]);
        for &[from, to] in self.points.array_windows() {
            let length = from.distance(to);
            while points.len() < count as usize && points.len() as f64 * spacing <= walked + length {
                points.push(from.lerp(to, (points.len() as f64 * spacing - walked) / length));
            }
            walked += length;
        }
        points.extend(self.points.last());
        points
    }
}

fn points_of(edge: &Edge, panel: &Panel, properties: &Properties) -> Result<Vec<DVec2>, String> {
    let missing =
        |index: usize| format!("it uses vertex {index}, but the panel has {}, numbered from 0", panel.vertices.len());
    let vertex = |index: usize| panel.vertices.get(index).map(|&[x, y]| Point::new(x, y)).ok_or_else(|| missing(index));
    let (from, to) = (vertex(edge.endpoints[0])?, vertex(edge.endpoints[1])?);
    let control = |[u, v]: [f64; 2]| match properties.has_absolute_curves() {
        true => Point::new(u, v),
        false => from + (to - from) * u + (to - from).turn_90() * v,
    };
    let along = |at: &dyn Fn(f64) -> Point| (1..CHORDS).map(|step| at(f64::from(step) / f64::from(CHORDS))).collect();
    let between: Vec<Point> = match edge.curvature.as_ref().map(Curvature::read).transpose()? {
        None => Vec::new(),
        Some(Curvature::Quadratic([a])) => along(&|share| QuadBez::new(from, control(a), to).eval(share)),
        Some(Curvature::Cubic([a, b])) => along(&|share| CubicBez::new(from, control(a), control(b), to).eval(share)),
        Some(Curvature::Circle(numbers)) => {
            let [radius, large, sweep] = numbers.map(f64::from);
            let arc = SvgArc {
                from,
                to,
                radii: (radius, radius).into(),
                x_rotation: 0.0,
                large_arc: large != 0.0,
                sweep: sweep != 0.0,
            };
            Arc::from_svg_arc(&arc).map(|arc| along(&|share| arc.eval(share))).unwrap_or_default()
        }
    };
    let points =
        [&[from], &between[..], &[to]].concat().into_iter().map(|it| DVec2::new(it.x, it.y) * properties.metres());
    let points = Vec::from_iter(points);
    if !points.iter().all(|point| point.length() <= FARTHEST.into()) {
        Err(format!("it is not within {FARTHEST} m of the panel's origin"))
    } else if points[0].distance(points[points.len() - 1]) < 1e-6 {
        Err("its two ends are in one place".into())
    } else {
        Ok(points)
    }
}
