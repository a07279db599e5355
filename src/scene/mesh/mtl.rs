//! An OBJ's materials, from its `.mtl` files: colour, picture and alpha. A fault in one is never an error.

use std::collections::HashMap;
use std::path::Path;

use bevy::math::Affine2;
use bevy::prelude::{LinearRgba, Srgba, Vec2, default};

use super::statement::{first_word, without_comment};
use super::{FARTHEST, Material, Materials, Transparency};
use crate::scene::files::{Files, companion};
use crate::scene::picture::{Picture, PictureStore, Sampler, Wrap};
use crate::scene::text::{self, excerpt};

pub const MAX_LIBRARIES: usize = 32;
const LIMIT_MB: u64 = 16;

/// What follows each keyword that is read, in one `newmtl` block.
#[derive(Clone, Copy, Default)]
struct Definition<'a> {
    kd: Option<&'a str>,
    map_kd: Option<&'a str>,
    d: Option<&'a str>,
    tr: Option<&'a str>,
    map_d: Option<&'a str>,
}

/// A `map_` statement: options such as `-s 4 4 1`, and then the name of a file.
struct Map<'a> {
    file: &'a str,
    /// With V pointing down.
    uv_transform: Affine2,
    sampler: Sampler,
}

/// `runs` are each `usemtl` name with its number of faces, and `libraries` are what followed each `mtllib`.
///
/// Faces with no `usemtl` have the empty name, and take the first material that is defined.
pub fn read(
    mesh: &Path,
    libraries: &[String],
    runs: &[(&str, usize)],
    files: &Files,
    pictures: &mut PictureStore,
) -> Materials {
    let (mut materials, names) = Materials::numbered(runs);
    let (mut found, mut first_faults) = (vec![None; names.len()], vec![None; names.len()]);
    for library in library_names(mesh, libraries) {
        let missing: Vec<usize> = (0..names.len()).filter(|&place| found[place].is_none()).collect();
        if missing.is_empty() {
            break;
        }
        let read_text = |path: &Path| files.text(path, LIMIT_MB).map_err(|error| error.to_string());
        let (text, path) = match companion(mesh, &library).and_then(|path| Ok((read_text(&path)?, path))) {
            Ok(opened) => opened,
            Err(fault) => {
                missing.into_iter().for_each(|place| _ = first_faults[place].get_or_insert_with(|| fault.clone()));
                continue;
            }
        };
        let definitions = definitions(&text);
        for (place, name) in missing.into_iter().map(|place| (place, names[place])) {
            match definitions.get(name) {
                Some(definition) => found[place] = Some(definition.material(&path, files, pictures, &mut materials)),
                // Blender writes an empty library beside a mesh that has no material.
                None if name.is_empty() => {}
                None => {
                    let fault = format!("{}: there is no material named `{}`", path.display(), excerpt(name));
                    first_faults[place].get_or_insert(fault);
                }
            }
        }
    }
    for ((name, material), fault) in names.into_iter().zip(found).zip(first_faults) {
        let fault = fault.filter(|fault| material.is_none() && !materials.faults.contains(fault));
        materials.faults.extend(fault);
        materials.list.push(Material { name: name.chars().take(256).collect(), ..material.unwrap_or_default() });
    }
    materials
}

/// The files to look in, in order.
fn library_names(mesh: &Path, libraries: &[String]) -> Vec<String> {
    // One line may name one file with spaces in it, or several files.
    let whole = libraries.iter().map(|names| names.trim_matches('"'));
    let several = whole.clone().filter(|names| names.contains(' ')).flat_map(str::split_whitespace).take(MAX_LIBRARIES);
    // People rename a mesh and its library together, which leaves the old name in `mtllib`.
    let namesake = libraries.first().map(|_| format!("{}.mtl", mesh.file_stem().unwrap_or_default().to_string_lossy()));
    whole.chain(several).map(String::from).chain(namesake).collect()
}

/// By name. The first is also under the empty name, and of two with one name the first counts.
fn definitions(text: &str) -> HashMap<&str, Definition<'_>> {
    let starts_material = |keyword: &str| keyword.eq_ignore_ascii_case("newmtl");
    let mut statements = text::lines(text).map(|line| first_word(without_comment(line))).peekable();
    let mut definitions = HashMap::new();
    while let Some((_, name)) = statements.find(|&(keyword, _)| starts_material(keyword)) {
        let mut definition = Definition::default();
        while let Some((keyword, rest)) = statements.next_if(|&(keyword, _)| !starts_material(keyword)) {
            match keyword.to_ascii_lowercase().as_str() {
                "kd" => definition.kd = Some(rest),
                "map_kd" => definition.map_kd = Some(rest),
                "d" => definition.d = Some(rest),
                "tr" => definition.tr = Some(rest),
                "map_d" => definition.map_d = Some(rest),
                _ => {}
            }
        }
        for name in ["", name] {
            definitions.entry(name).or_insert(definition);
        }
    }
    definitions
}

impl Definition<'_> {
    /// Without its name. What is wrong with it is added to `notes`.
    fn material(&self, library: &Path, files: &Files, pictures: &mut PictureStore, notes: &mut Materials) -> Material {
        let mut material = Material { transparency: self.transparency(), ..default() };
        // Beside a map, exporters leave `Kd` at a grey or black of their own that is not meant as a tint.
        if let Some(Map { file, uv_transform, sampler }) = self.map_kd.map(Map::parse) {
            let found = companion(library, file).and_then(|path| pictures.file(&path, sampler, files));
            material.picture = notes.picture_or_warn(found).map(|picture| Picture { uv_transform, ..picture });
        } else if let Some(kd) = self.kd {
            material.colour = linear_colour(kd);
            if material.colour.is_none() {
                let hint = if kd.contains(',') { "; write decimals with a point, not a comma" } else { "" };
                notes.faults.push(format!("{}: `Kd {}` is no colour{hint}", library.display(), excerpt(kd)));
            }
        }
        material
    }

    fn transparency(&self) -> Transparency {
        let number = |text: Option<&str>| numbers(text?).0.first().copied();
        let is_picture = |alpha: &str| self.map_kd.is_some_and(|map| Map::parse(map).file == Map::parse(alpha).file);
        match number(self.d).or(number(self.tr).map(|transparency| 1.0 - transparency)) {
            // Some exporters swap the two keywords, so a material that is wholly clear is taken as opaque.
            Some(opacity) if opacity > 0.0 && opacity < 1.0 => Transparency::Blend { opacity },
            _ if self.map_d.is_some_and(is_picture) => Transparency::Mask { opacity: 1.0, cutoff: 0.5 },
            _ => Transparency::Opaque,
        }
    }
}

impl<'a> Map<'a> {
    fn parse(mut text: &'a str) -> Self {
        let (mut scale, mut offset, mut sampler) = (Vec2::ONE, Vec2::ZERO, Sampler::default());
        loop {
            let (option, rest) = first_word(text);
            let ((values, after_values), (word, after_word)) = (numbers(rest), first_word(rest));
            text = match option {
                "-s" | "-o" => {
                    let target = if option == "-s" { &mut scale } else { &mut offset };
                    target.as_mut().iter_mut().zip(values).for_each(|(part, value)| *part = value);
                    after_values
                }
                "-clamp" => {
                    sampler.wrap = [if word.eq_ignore_ascii_case("on") { Wrap::Clamp } else { Wrap::Repeat }; 2];
                    after_word
                }
                "-t" | "-mm" | "-bm" | "-boost" | "-texres" => after_values,
                "-blendu" | "-blendv" | "-cc" | "-imfchan" | "-type" | "-colorspace" => after_word,
                _ => break,
            };
        }
        // The options are given with V pointing up.
        let offset = Vec2::new(offset.x, 1.0 - scale.y - offset.y);
        let uv_transform = Affine2::from_scale_angle_translation(scale, 0.0, offset);
        Self { file: text.trim_matches('"'), uv_transform, sampler }
    }
}

/// Up to three numbers from the start of `text`, and the rest of it. Each is small enough that a UV times it is finite.
fn numbers(mut text: &str) -> (Vec<f32>, &str) {
    let mut numbers = Vec::new();
    while numbers.len() < 3
        && let (word, rest) = first_word(text)
        && let Some(number) = word.parse::<f32>().ok().filter(|number| number.abs() <= FARTHEST)
    {
        numbers.push(number);
        text = rest;
    }
    (numbers, text)
}

/// The numbers are taken as linear, which is how Blender writes them. One number is a grey.
fn linear_colour(text: &str) -> Option<Srgba> {
    let [red, green, blue] = match numbers(text) {
        (grey, "") if grey.len() == 1 => [grey[0]; 3],
        (parts, _) => <[f32; 3]>::try_from(parts).ok()?,
    }
    .map(|part| part.clamp(0.0, 1.0));
    Some(LinearRgba::rgb(red, green, blue).into())
}
