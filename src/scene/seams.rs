//! A scene's seams: those of its patterns, of its meshes' loose edges, and of its `stitches`.

use bevy::prelude::*;

use super::cloth::{ClothRecipe, StitchEntry};
use super::field::{Field, Read};
use super::mesh::NamedSeam;
use super::{ClothEntry, Part};
use crate::plugin::{ClothSeam, ClothSeamGap};
use crate::sim::ClothError;
use crate::sim::shape::closed_parts;
use crate::sim::union_find::UnionFind;

impl StitchEntry {
    /// Each vertex of the shorter list, with the one that is as far along the longer.
    fn pairs(&self) -> Vec<[u32; 2]> {
        let count = self.vertices.len().min(self.to.len());
        let pick = |list: &[u32], place: usize| list[(place * (list.len() - 1) + (count - 1) / 2) / (count - 1).max(1)];
        (0..count).map(|place| [pick(&self.vertices, place), pick(&self.to, place)]).collect()
    }
}

impl ClothRecipe {
    /// Each with the number of the cloth at its other side, if that is given.
    pub fn seams(&self) -> impl Iterator<Item = (NamedSeam, Option<u32>)> {
        let of_source = self.source.loaded().filter(|loaded| self.sews || loaded.file.is_pattern());
        let listed = self.stitches.iter().enumerate();
        let listed = listed
            .map(|(index, it)| (NamedSeam { name: format!("`stitches.{index}`"), stitches: it.pairs() }, it.cloth));
        of_source.into_iter().flat_map(|loaded| &loaded.seams).map(|seam| (seam.clone(), None)).chain(listed)
    }
}

/// Refuses a stitch of `cloths[own]` to a cloth or a vertex that is not there.
pub fn check(cloths: &[ClothRecipe], own: usize, table: &Field) -> Read<()> {
    let count_of = |cloth: &ClothRecipe| cloth.source.vertex_count() as usize;
    let loose = cloths[own].source.loaded().filter(|_| cloths[own].sews).into_iter().flat_map(|loaded| &loaded.seams);
    if loose.flat_map(|seam| seam.stitches.as_flattened()).any(|&vertex| vertex as usize >= count_of(&cloths[own])) {
        return Err(table.at("sew").error("a loose edge of the mesh names a vertex that it does not have"));
    }
    for (entry, field) in cloths[own].stitches.iter().zip(table.at("stitches").items()) {
        let other = entry.cloth.map_or(own, |other| other as usize);
        let missing = || format!("there is no cloth {other}: the scene has {}, numbered from 0", cloths.len());
        let other = cloths.get(other).ok_or_else(|| field.at("cloth").error(missing()))?;
        for (key, list, count) in
            [("vertices", &entry.vertices, count_of(&cloths[own])), ("to", &entry.to, count_of(other))]
        {
            if list.is_empty() {
                return Err(field.error("stitches need two lists of vertices: `vertices` and `to`"));
            } else if let Some(&index) = list.iter().find(|&&vertex| vertex as usize >= count) {
                return Err(field.at(key).refusal(ClothError::NoSuchVertex { index: index as usize, count }));
            }
        }
    }
    Ok(())
}

/// For each cloth, whether some part of it is closed once all the seams are.
pub fn hold_air(cloths: &[ClothEntry]) -> Vec<bool> {
    let counts = cloths.iter().map(|cloth| cloth.model.rest_positions().len() as u32);
    let firsts = Vec::from_iter(counts.clone().scan(0, |next, count| Some(std::mem::replace(next, *next + count))));
    let (total, particle) = (counts.sum::<u32>() as usize, |cloth: usize, vertex: u32| {
        firsts[cloth] + cloths[cloth].model.particle_of()[vertex as usize]
    });
    let mut names = UnionFind::new(total);
    for (own, cloth) in cloths.iter().enumerate() {
        for (seam, other) in cloth.seams() {
            let other = other.map_or(own, |other| other as usize);
            seam.stitches.iter().for_each(|&[a, b]| _ = names.join(particle(own, a), particle(other, b)));
        }
    }
    let names = Vec::from_iter((0..total as u32).map(|particle| names.root(particle)));
    let triangles = |cloth: usize| {
        let (names, first) = (&names, firsts[cloth]);
        cloths[cloth]
            .model
            .triangles()
            .iter()
            .map(move |triangle| triangle.map(|corner| names[(first + corner) as usize]))
    };
    let mut is_closed = vec![false; total];
    let parts = closed_parts(&Vec::from_iter((0..cloths.len()).flat_map(triangles)), total);
    parts.iter().flatten().flatten().for_each(|&name| is_closed[name as usize] = true);
    (0..cloths.len()).map(|cloth| triangles(cloth).any(|triangle| is_closed[triangle[0] as usize])).collect()
}

/// For one copy, whose cloths are `parts`.
pub fn spawn(world: &mut World, cloths: &[ClothEntry], parts: &[Entity]) {
    for (cloth, &part) in cloths.iter().zip(parts) {
        for (NamedSeam { name, stitches }, other) in cloth.seams() {
            let seam = ClothSeam::new(stitches.into_iter().map(|pair| pair.map(|vertex| vertex as usize)));
            let other = other.map(|other| parts[other as usize]);
            world.spawn((ClothSeam { other, ..seam }, Name::new(name), ChildOf(part)));
        }
    }
}

/// A seam that has stopped short.
pub struct OpenSeam {
    pub part: Part,
    pub name: String,
    /// m
    pub width: f32,
    pub message: String,
}

/// Whether any seam is still on its way.
pub fn is_sewing(world: &mut World) -> bool {
    world.query::<&ClothSeamGap>().iter(world).any(|gap| gap.width > 0.0 && !gap.is_stuck)
}

/// The widest first.
pub fn open_seams(world: &mut World) -> Vec<OpenSeam> {
    let mut seams = world.query::<(&ClothSeam, &ClothSeamGap, &Name, &ChildOf)>();
    let stuck = seams.iter(world).filter(|(_, gap, ..)| gap.is_stuck).filter_map(|(seam, gap, name, cloth)| {
        let part = *world.get::<Part>(cloth.parent())?;
        let message = format!("in cloth {}, the seam of {name} cannot close: {}", part.cloth, seam.describe(gap));
        Some(OpenSeam { part, name: name.to_string(), width: gap.width, message })
    });
    let mut open = Vec::from_iter(stuck);
    open.sort_by(|a, b| b.width.total_cmp(&a.width));
    open
}
