//! The forms that values take in a scene file. Each is checked as it is read, and converts to the program's own type.

use bevy::prelude::{Srgba, Vec3};
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{BackstopKeys, MaxDistanceKeys, PullKeys};
use crate::plugin::Backstop;
use crate::scene::cloth::Painted;
use crate::scene::mesh::{CHANNELS, Up};
use crate::scene::motion::KeyedPath;
use crate::scene::subdivision::MOST_LEVELS;
use crate::scene::text::{choose, excerpt};
use crate::sim::{Fabric, Integrator, Preconditioner, Substeps};
use crate::units::figure;

pub const VERSION: u32 = 1;
/// The limit on each part of a vector, of either sign.
pub const LARGEST: f32 = 1e5;

/// The type of a number from `low` to `high`.
macro_rules! within {
    ($low:expr, $high:expr) => { Within<{ f64::to_bits($low as f64) }, { f64::to_bits($high as f64) }> };
}
pub(super) use within;

pub type Coordinate = within!(-LARGEST, LARGEST);
pub type Length = within!(1e-4, 1e4);

/// A number in a range. The ends are the bits of `f64`s, since a float cannot be a const parameter.
#[derive(Clone, Copy, Serialize)]
pub struct Within<const LOW: u64, const HIGH: u64>(pub f64);

impl<'de, const LOW: u64, const HIGH: u64> Deserialize<'de> for Within<LOW, HIGH> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let (number, [low, high]) = (f64::deserialize(from)?, [LOW, HIGH].map(f64::from_bits));
        let show = |end: f64| if end.fract() == 0.0 && end.abs() < 1e7 { end.to_string() } else { figure(end) };
        let refusal = || format!("{number} is out of range: it must be from {} to {}", show(low), show(high));
        if (low..=high).contains(&number) { Ok(Self(number)) } else { Err(D::Error::custom(refusal())) }
    }
}

macro_rules! convert_within {
    ($($float:ty),*) => {$(
        /// Clamped, so that a saved file opens wherever things were dragged. Going by text keeps an `f32`'s 0.1 short.
        impl<const LOW: u64, const HIGH: u64> From<$float> for Within<LOW, HIGH> {
            fn from(number: $float) -> Self {
                Self(number.to_string().parse().unwrap_or(f64::NAN).clamp(f64::from_bits(LOW), f64::from_bits(HIGH)))
            }
        }

        impl<const LOW: u64, const HIGH: u64> From<Within<LOW, HIGH>> for $float {
            fn from(number: Within<LOW, HIGH>) -> Self {
                number.0 as Self
            }
        }
    )*};
}
convert_within!(f32, f64);

/// Text, or a number taken as text, since that is what `--set` makes of a name such as 12.
#[derive(Serialize, Deserialize)]
pub struct Word(pub String);

// Lists of a fixed length. A message about a wrong one quotes its `expecting`.

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(expecting = "[x, y, z]")]
pub struct Xyz<T>(pub T, pub T, pub T);

#[derive(Serialize, Deserialize)]
#[serde(expecting = "[along X, along Z]")]
pub struct Xz<T>(pub T, pub T);

#[derive(Serialize, Deserialize)]
#[serde(expecting = "the opposite corners [[x, y, z], [x, y, z]]")]
pub struct Corners(pub Vector, pub Vector);

#[derive(Serialize, Deserialize)]
#[serde(expecting = "the two ends [[x, y, z], [x, y, z]]")]
pub struct Ends(pub Vector, pub Vector);

#[derive(Serialize, Deserialize)]
#[serde(expecting = "the shares lost along the weft and the warp")]
pub struct Shrink(pub f32, pub f32);

#[derive(Serialize, Deserialize)]
#[serde(expecting = "[time, x, y, z]")]
struct Waypoint(Coordinate, Coordinate, Coordinate, Coordinate);

/// `Form(Value) from Raw` declares a wrapper of `Value`, which is read as a `Raw`. Then come the two conversions.
macro_rules! forms {
    ($($form:ident($value:ty) from $raw:ty { read: $read:expr, write: $write:expr, })*) => {$(
        #[derive(Clone)]
        pub struct $form(pub $value);

        impl<'de> Deserialize<'de> for $form {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let read: fn($raw) -> Result<$value, String> = $read;
                read(Deserialize::deserialize(from)?).map(Self).map_err(D::Error::custom)
            }
        }

        impl Serialize for $form {
            fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                let write: fn($value) -> _ = $write;
                write(self.clone().0).serialize(to)
            }
        }

        impl From<$value> for $form {
            fn from(value: $value) -> Self {
                Self(value)
            }
        }

        impl From<$form> for $value {
            fn from(form: $form) -> Self {
                form.0
            }
        }
    )*};
}

forms! {
    Version(u32) from u32 {
        read: |version| match version {
            VERSION => Ok(version),
            _ => Err(format!("this drape reads scene files of version {VERSION}, not {version}")),
        },
        write: |version| version,
    }
    Vector(Vec3) from Xyz<Coordinate> {
        read: |Xyz(x, y, z)| Ok(Vec3::new(x.into(), y.into(), z.into())),
        write: |vector| vector.to_array().map(Coordinate::from),
    }
    Gravity(Vec3) from Vector {
        read: |Vector(gravity)| {
            if gravity.length() > 1e4 { Err("its size is over the limit of 10000 m/s²".into()) } else { Ok(gravity) }
        },
        write: Vector,
    }
    Scale(Vec3) from within!(1e-6, 1e6) {
        read: |scale| Ok(Vec3::splat(scale.into())),
        write: |scale| scale.x,
    }
    IntegratorName(Integrator) from String {
        read: |name| integrator_named(&name),
        write: |integrator| integrator.to_string(),
    }
    PreconditionerName(Preconditioner) from String {
        read: |name| choose(&name, Preconditioner::NAMED),
        write: |preconditioner| name_of(preconditioner, &Preconditioner::NAMED),
    }
    UpAxis(Up) from String {
        read: |name| choose(&name, Up::NAMED),
        write: |up| name_of(up, &Up::NAMED),
    }
    Preset(Fabric) from String {
        read: |name| choose(&name, Fabric::PRESETS),
        write: |fabric| name_of(fabric, &Fabric::PRESETS),
    }
    SubstepCount(Substeps) from Word {
        read: |Word(text)| {
            let count = text.parse().map(Substeps::Exactly).or_else(|_| choose(&text, [("auto", Substeps::Auto)]));
            count.map_err(|_| format!("expected a whole number or \"auto\", found `{}`", excerpt(&text)))
        },
        write: |substeps| match substeps {
            Substeps::Exactly(count) => toml::Value::from(count),
            Substeps::Auto => "auto".into(),
        },
    }
    Colour(Srgba) from String {
        read: |text| colour(text.trim()),
        write: |colour| colour.to_hex().to_lowercase(),
    }
    Channel(String) from String {
        read: |name| choose(&name, CHANNELS.into_iter().zip(CHANNELS)).map(String::from),
        write: |name| name,
    }
    MaxDistanceForm(Option<Painted>) from MaxDistanceKeys {
        read: |MaxDistanceKeys { distance, paint }| {
            let value = distance.ok_or("this needs a `distance`, in metres")?.into();
            Ok(Some(Painted { value, paint: paint.map(String::from) }))
        },
        write: |limit| {
            limit.map(|it| MaxDistanceKeys { distance: Some(it.value.into()), paint: it.paint.map(Channel) })
        },
    }
    PullForm(Option<Painted>) from PullKeys {
        read: |PullKeys { frequency, paint }| {
            let value = frequency.ok_or("this needs a `frequency`, in hertz")?.into();
            Ok(Some(Painted { value, paint: paint.map(String::from) }))
        },
        write: |pull| pull.map(|it| PullKeys { frequency: Some(it.value.into()), paint: it.paint.map(Channel) }),
    }
    Layer(i32) from within!(-1000, 1000) {
        read: |Within(layer)| if layer.fract() == 0.0 { Ok(layer as i32) } else { Err("expected a whole number".into()) },
        write: |layer| layer,
    }
    Levels(u32) from within!(0, MOST_LEVELS) {
        read: |Within(count)| if count.fract() == 0.0 { Ok(count as u32) } else { Err("expected a whole number".into()) },
        write: |count| count,
    }
    BackstopForm(Option<Backstop>) from BackstopKeys {
        read: |keys| Ok(Some(keys.apply_to(Backstop::new(0.0)))),
        write: |backstop| {
            let changes = |it: Backstop| BackstopKeys::of(&it, Some(&Backstop::new(0.0)));
            backstop.map(|it| BackstopKeys { distance: Some(it.distance.into()), ..changes(it) })
        },
    }
    Waypoints(KeyedPath) from RisingTimes {
        read: |RisingTimes(keys)| Ok(KeyedPath(keys.into())),
        write: |path| {
            let waypoint = |&(time, at): &(f64, Vec3)| Waypoint(time.into(), at.x.into(), at.y.into(), at.z.into());
            Vec::from_iter(path.0.iter().map(waypoint))
        },
    }
}

/// By any of its names.
pub fn integrator_named(name: &str) -> Result<Integrator, String> {
    choose(name, Integrator::ALL.into_iter().flat_map(|method| method.names().iter().map(move |&name| (name, method))))
}

fn name_of<T: PartialEq>(value: T, named: &[(&'static str, T)]) -> &'static str {
    named.iter().find(|(_, other)| *other == value).map_or("", |(name, _)| name)
}

fn colour(text: &str) -> Result<Srgba, String> {
    let is_hex = text.trim_start_matches('#').bytes().all(|digit| digit.is_ascii_hexdigit());
    match Srgba::hex(text).ok().filter(|_| is_hex) {
        Some(colour) if colour.alpha == 1.0 => Ok(colour),
        Some(_) => Err("cloth is opaque, so leave out the last digits, which are the alpha".into()),
        None => Err("expected a colour such as \"#b03030\"".into()),
    }
}

/// Checks each time as it is read, so that an error is put at its entry.
struct RisingTimes(Vec<(f64, Vec3)>);

impl<'de> Deserialize<'de> for RisingTimes {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_seq(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for RisingTimes {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some(Waypoint(Within(time), x, y, z)) = entries.next_element()? {
            if time < self.0.last().map_or(0.0, |&(earlier, _)| earlier) {
                let rule = "each entry is [time, x, y, z], and the times must not go down or start below 0";
                return Err(A::Error::custom(rule));
            }
            self.0.push((time, Vec3::new(x.into(), y.into(), z.into())));
        }
        Ok(self)
    }
}
