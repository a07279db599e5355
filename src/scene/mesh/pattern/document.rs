//! The parts of a pattern file that give its shape. Its other keys are passed over.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use serde_json::Value;

use crate::scene::text::{excerpt, suggestion};

#[derive(Deserialize)]
pub struct Document {
    pub pattern: Pattern,
    #[serde(default)]
    pub properties: Properties,
}

#[derive(Deserialize)]
pub struct Pattern {
    pub panels: BTreeMap<String, Panel>,
    #[serde(default)]
    stitches: Vec<Vec<Value>>,
}

#[derive(Default, Deserialize)]
pub struct Properties {
    units_in_meter: Option<f64>,
    curvature_coords: Option<String>,
}

#[derive(Deserialize)]
pub struct Panel {
    pub vertices: Vec<[f64; 2]>,
    pub edges: Vec<Edge>,
    /// Degrees about X, then Y, then Z.
    #[serde(default)]
    pub rotation: [f64; 3],
    #[serde(default)]
    pub translation: [f64; 3],
}

#[derive(Deserialize)]
pub struct Edge {
    pub endpoints: [usize; 2],
    pub curvature: Option<Value>,
}

#[derive(Deserialize)]
#[serde(tag = "type", content = "params", rename_all = "lowercase")]
pub enum Curvature {
    Quadratic([[f64; 2]; 1]),
    Cubic([[f64; 2]; 2]),
    /// The radius, and the flags for a large arc and for the sweep, as in SVG.
    Circle([Flagged; 3]),
}

/// A number, which may be written as `true` or `false`.
#[derive(Clone, Copy, Deserialize)]
#[serde(untagged)]
pub enum Flagged {
    Number(f64),
    Flag(bool),
}

#[derive(Clone, Deserialize)]
pub struct Side {
    pub panel: String,
    pub edge: usize,
}

pub struct Stitch {
    pub sides: [Side; 2],
    /// Whether its two edges run the same way. Usually they run against each other.
    pub runs_alike: bool,
}

impl Document {
    pub fn parse(text: &str) -> Result<Self, String> {
        let parsed = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text));
        let document: Self = parsed.map_err(|error| format!("not a GarmentCode pattern: {error}"))?;
        match document.properties.units_in_meter {
            Some(units) if !(1e-3..=1e6).contains(&units) => {
                Err(format!("`units_in_meter` is {units}, but must be from 0.001 to 1000000"))
            }
            _ => Ok(document),
        }
    }

    /// Each is checked against the panels.
    pub fn stitches(&self) -> Result<Vec<Stitch>, String> {
        let read =
            |(index, items): (usize, &Vec<Value>)| self.stitch(items).map_err(|it| format!("stitch {index}: {it}"));
        self.pattern.stitches.iter().enumerate().map(read).collect()
    }

    fn stitch(&self, items: &[Value]) -> Result<Stitch, String> {
        let [first, second, rest @ ..] = items else { return Err("it needs two edges".into()) };
        let runs_alike = match rest {
            [] => false,
            [word] if word == "right_wrong" => true,
            _ => return Err("only \"right_wrong\" may follow its two edges".into()),
        };
        let sides @ [first, second] = &[self.side(first)?, self.side(second)?];
        if (&first.panel, first.edge) == (&second.panel, second.edge) {
            return Err(format!("it joins {first} to itself"));
        }
        Ok(Stitch { sides: sides.clone(), runs_alike })
    }

    fn side(&self, value: &Value) -> Result<Side, String> {
        let (side, panels) = (Side::deserialize(value).map_err(|error| error.to_string())?, &self.pattern.panels);
        match panels.get(&side.panel).map(|panel| panel.edges.len()) {
            Some(count) if side.edge < count => Ok(side),
            Some(count) => Err(format!("there is no {side}: that panel has {count}, numbered from 0")),
            None => {
                let hint = suggestion(&side.panel, panels.keys().map(String::as_str));
                Err(format!("there is no panel `{}`; {hint}", excerpt(&side.panel)))
            }
        }
    }
}

impl Properties {
    /// In one unit of the file. Older files name none, and are in centimetres.
    pub fn metres(&self) -> f64 {
        self.units_in_meter.unwrap_or(100.0).recip()
    }

    /// Whether control points are in the panel's own coordinates, and not relative to their edge.
    pub fn has_absolute_curves(&self) -> bool {
        self.curvature_coords.as_deref() == Some("absolute")
    }
}

impl Curvature {
    /// A bare pair is the older way to write a quadratic curve.
    pub fn read(value: &Value) -> Result<Self, String> {
        let curvature = if value.is_array() {
            Deserialize::deserialize(value).map(|it| Self::Quadratic([it]))
        } else {
            Self::deserialize(value)
        };
        curvature.map_err(|error| format!("its `curvature`: {error}"))
    }
}

impl From<Flagged> for f64 {
    fn from(value: Flagged) -> Self {
        match value {
            Flagged::Number(number) => number,
            Flagged::Flag(flag) => flag.into(),
        }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "edge {} of `{}`", self.edge, excerpt(&self.panel))
    }
}
