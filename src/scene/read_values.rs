//! The compound values of a cloth or a collider: grid, fabric, colour, pin and path.

use bevy::prelude::*;

use super::cloth::{ClothSource, PinEntry, Selector};
use super::fields::{Field, Read};
use super::motion::KeyedPath;
use crate::plugin::to_vector;
use crate::sim::{ClothError, Fabric};

pub fn grid(table: &Field) -> Read<ClothSource> {
    table.allow(&["size", "particles"])?;
    Ok(ClothSource::Grid {
        size: table.optional("size", |field| field.array(Field::number))?.unwrap_or(ClothSource::DEFAULT_SIZE),
        particles: table
            .optional("particles", |field| field.array(Field::whole))?
            .unwrap_or(ClothSource::DEFAULT_PARTICLES),
    })
}

pub fn fabric(field: &Field) -> Read<Fabric> {
    let preset = |field: &Field| field.choice(Fabric::PRESETS.into_iter());
    if field.text().is_ok() {
        return preset(field);
    }
    field.allow(&["preset", "density", "stretch", "shear", "bending", "damping", "thickness", "friction"])?;
    let mut fabric = field.optional("preset", preset)?.unwrap_or_default();
    field.update("density", &mut fabric.density, Field::number)?;
    field.update("stretch", &mut fabric.stretch, Field::number)?;
    field.update("shear", &mut fabric.shear, Field::number)?;
    field.update("bending", &mut fabric.bending, Field::number)?;
    field.update("damping", &mut fabric.damping, Field::number)?;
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

pub fn pin(table: &Field, vertex_count: u64) -> Read<PinEntry> {
    table.allow(&["vertices", "top", "box", "path"])?;
    let vertex = |field: &Field| match field.whole()? {
        index if u64::from(index) < vertex_count => Ok(index),
        index => Err(field.refusal(ClothError::NoSuchVertex { index: index as usize, count: vertex_count as usize })),
    };
    let selector = match table.one_of(&["vertices", "top", "box"])? {
        Some(("vertices", field)) => Selector::Vertices(field.list()?.iter().map(vertex).collect::<Read<_>>()?),
        Some(("top", field)) => Selector::Top(field.within(0.0, 1.0)? as f32),
        Some((_, field)) => {
            field.array(Field::vec3).map(|[a, b]| Selector::Box(to_vector(a.min(b)), to_vector(a.max(b))))?
        }
        None => return Err(table.error("a pin needs one of: vertices, top, box")),
    };
    Ok(PinEntry { selector, path: table.optional("path", path)?.unwrap_or_default() })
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
