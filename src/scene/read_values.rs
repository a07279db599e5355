//! The compound values of a cloth or a collider: grid, fabric, colour, pin, region and path.

use bevy::prelude::*;

use super::cloth::{ClothSource, PinEntry, RegionEntry};
use super::fields::{Field, Read};
use super::mesh::{CHANNELS, LabelKind, Labels};
use super::motion::KeyedPath;
use super::selector::Selector;
use crate::plugin::to_vector;
use crate::sim::{ClothError, Fabric, Region};

const SELECTOR_KEYS: [&str; 6] = ["vertices", "top", "box", "material", "group", "paint"];

pub fn grid(table: &Field) -> Read<ClothSource> {
    table.allow(&["size", "particles"])?;
    Ok(ClothSource::Grid {
        size: table.optional("size", |field| field.array(Field::number))?.unwrap_or(ClothSource::DEFAULT_SIZE),
        particles: table
            .optional("particles", |field| field.array(Field::whole))?
            .unwrap_or(ClothSource::DEFAULT_PARTICLES),
    })
}

/// A table that names no preset changes `base`.
pub fn fabric(field: &Field, base: Fabric) -> Read<Fabric> {
    let preset = |field: &Field| field.choice(Fabric::PRESETS.into_iter());
    if field.text().is_ok() {
        return preset(field);
    }
    field.allow(&[
        "preset",
        "density",
        "stretch",
        "weft",
        "shear",
        "bending",
        "damping",
        "bending_damping",
        "thickness",
        "friction",
    ])?;
    let mut fabric = field.optional("preset", preset)?.unwrap_or(base);
    field.update("density", &mut fabric.density, Field::number)?;
    field.update("stretch", &mut fabric.stretch, Field::number)?;
    field.update("weft", &mut fabric.weft, Field::number)?;
    field.update("shear", &mut fabric.shear, Field::number)?;
    field.update("bending", &mut fabric.bending, Field::number)?;
    field.update("damping", &mut fabric.damping, Field::number)?;
    field.update("bending_damping", &mut fabric.bending_damping, Field::number)?;
    field.update("thickness", &mut fabric.thickness, Field::number)?;
    field.update("friction", &mut fabric.friction, Field::number)?;
    fabric.validate().map(|()| fabric).map_err(|error| field.refusal(error))
}

pub fn colour(field: &Field) -> Read<Srgba> {
    let text = field.text()?.trim();
    let is_hex = text.trim_start_matches('#').bytes().all(|digit| digit.is_ascii_hexdigit());
    match Srgba::hex(text).ok().filter(|_| is_hex) {
        Some(colour) if colour.alpha == 1.0 => Ok(colour),
        Some(_) => Err(field.error("cloth is opaque, so leave out the last digits, which are the alpha")),
        None => Err(field.error("expected a colour such as \"#b03030\"")),
    }
}

pub fn pin(table: &Field, source: &ClothSource) -> Read<PinEntry> {
    table.allow(&[&SELECTOR_KEYS[..], &["path"]].concat())?;
    Ok(PinEntry { selector: selector(table, "pin", source)?, path: table.optional("path", path)?.unwrap_or_default() })
}

/// Of a cloth whose own fabric is `base`.
pub fn region(table: &Field, source: &ClothSource, base: Fabric) -> Read<RegionEntry> {
    table.allow(&[&SELECTOR_KEYS[..], &["fabric", "shrink", "grain"]].concat())?;
    let region = Region {
        fabric: table.optional("fabric", |field| fabric(field, base))?,
        shrink: table.optional("shrink", |field| {
            field
                .list()
                .map_err(|_| field.error("expected a list of 2: the shares lost along the weft and the warp"))?;
            field.array(Field::number)
        })?,
        grain: table.optional("grain", Field::number)?,
    };
    region.validate().map_err(|error| table.refusal(error))?;
    Ok(RegionEntry { selector: selector(table, "region", source)?, region })
}

/// Of a pin or a region, which is what `owner` says.
fn selector(table: &Field, owner: &str, source: &ClothSource) -> Read<Selector> {
    let count = source.vertex_count() as usize;
    let vertex = |field: &Field| match field.whole()? {
        index if (index as usize) < count => Ok(index),
        index => Err(field.refusal(ClothError::NoSuchVertex { index: index as usize, count })),
    };
    let label = |kind: LabelKind, field: &Field, name: &str| match source
        .labels()
        .unwrap_or(&Labels::default())
        .spelling(kind, name)
    {
        Ok(name) => Ok(Selector::Label(kind, name.into())),
        Err(cause) => Err(field.error(cause)),
    };
    match table.one_of(&SELECTOR_KEYS)? {
        Some(("vertices", field)) => field.list()?.iter().map(vertex).collect::<Read<_>>().map(Selector::Vertices),
        Some(("top", field)) => Ok(Selector::Top(field.within(0.0, 1.0)? as f32)),
        Some(("box", field)) => {
            field.array(Field::vec3).map(|[a, b]| Selector::Box(to_vector(a.min(b)), to_vector(a.max(b))))
        }
        Some(("material", field)) => label(LabelKind::Material, &field, &field.name()?),
        Some(("group", field)) => label(LabelKind::Group, &field, &field.name()?),
        Some((_, field)) => label(LabelKind::Paint, &field, field.choice(CHANNELS.into_iter().zip(CHANNELS))?),
        None => Err(table.error(format!("a {owner} needs one of: {}", SELECTOR_KEYS.join(", ")))),
    }
}

pub fn path(field: &Field) -> Read<KeyedPath> {
    let mut keys: Vec<(f64, Vec3)> = Vec::new();
    for key in field.list()? {
        let [time, x, y, z] = key.array(Field::coordinate)?;
        if time < keys.last().map_or(0.0, |&(earlier, _)| earlier) {
            return Err(key.error("each entry is [time, dx, dy, dz], and the times must not go down or start below 0"));
        }
        keys.push((time, Vec3::new(x as f32, y as f32, z as f32)));
    }
    Ok(KeyedPath(keys.into()))
}
