//! An OBJ's material: the `Kd` and `map_Kd` in its `.mtl` file. Nothing here is fatal.

use std::path::Path;

use bevy::math::Affine2;
use bevy::prelude::*;

use super::Look;
use super::obj::without_comment;
use crate::scene::Picture;
use crate::scene::files::{Files, companion};
use crate::scene::text::{self, excerpt};

pub const MAX_LIBRARIES: usize = 32;
const LIMIT_MB: u64 = 16;

/// `libraries` are what followed each `mtllib`. Faces with no `usemtl` have the empty name, and take the first material.
pub fn look(mesh: &Path, libraries: &[String], material: &str, files: &Files) -> Look {
    // One line may name one file with spaces in it, or several files. A renamed mesh has its library's new name.
    let whole = libraries.iter().map(|names| names.trim_matches('"'));
    let several = whole.clone().filter(|names| names.contains(' ')).flat_map(str::split_whitespace).take(MAX_LIBRARIES);
    let namesake = libraries.first().map(|_| format!("{}.mtl", mesh.file_stem().unwrap_or_default().to_string_lossy()));
    let mut first_fault = None;
    for name in whole.chain(several).chain(namesake.as_deref()) {
        let found = companion(mesh, name).and_then(|path| {
            let text = files.text(&path, LIMIT_MB).map_err(|error| error.to_string())?;
            match find(&text, material, &path, files) {
                None if !material.is_empty() => {
                    Err(format!("{}: there is no material named `{}`", path.display(), excerpt(material)))
                }
                look => Ok(look),
            }
        });
        match found {
            Ok(Some(look)) => return look,
            // Blender writes an empty library beside a mesh that has no material.
            Ok(None) => {}
            Err(fault) => _ = first_fault.get_or_insert(fault),
        }
    }
    Look { material_fault: first_fault, ..default() }
}

fn find(text: &str, material: &str, library: &Path, files: &Files) -> Option<Look> {
    let mut statements = text::lines(text).map(|line| first_word(without_comment(line)));
    let starts_material = |keyword: &str| keyword.eq_ignore_ascii_case("newmtl");
    statements.find(|&(keyword, name)| starts_material(keyword) && (material.is_empty() || name == material))?;
    let (mut colour, mut map, mut material_fault) = (None, None, None);
    for (keyword, rest) in statements.take_while(|(keyword, _)| !starts_material(keyword)) {
        if keyword.eq_ignore_ascii_case("Kd") {
            colour = linear_colour(rest);
            let hint = if rest.contains(',') { "; write decimals with a point, not a comma" } else { "" };
            material_fault =
                colour.is_none().then(|| format!("{}: `Kd {}` is no colour{hint}", library.display(), excerpt(rest)));
        } else if keyword.eq_ignore_ascii_case("map_Kd") {
            map = Some(rest);
        }
    }
    // Beside a map, exporters leave `Kd` at a grey or black of their own that is not meant as a tint.
    Some(match map.map(|map| picture(map, library, files)) {
        None => Look { colour, material_fault, ..default() },
        Some(Ok(picture)) => Look { picture: Some(picture), ..default() },
        Some(Err(fault)) => Look { picture_fault: Some(fault), ..default() },
    })
}

/// And the rest.
fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    (word, rest.trim_start())
}

/// Up to three finite numbers from the start of `text`, and the rest.
fn numbers(mut text: &str) -> (Vec<f32>, &str) {
    let mut numbers = Vec::new();
    while numbers.len() < 3
        && let (word, rest) = first_word(text)
        && let Some(number) = word.parse::<f32>().ok().filter(|number| number.is_finite())
    {
        numbers.push(number);
        text = rest;
    }
    (numbers, text)
}

/// Linear, as Blender writes it. One number is a grey.
fn linear_colour(text: &str) -> Option<Srgba> {
    let [red, green, blue] = match numbers(text) {
        (grey, "") if grey.len() == 1 => [grey[0]; 3],
        (parts, _) => <[f32; 3]>::try_from(parts).ok()?,
    }
    .map(|part| part.clamp(0.0, 1.0));
    Some(LinearRgba::rgb(red, green, blue).into())
}

/// `map` is options, such as `-s 4 4 1`, and then the name of a file.
fn picture(mut map: &str, library: &Path, files: &Files) -> Result<Picture, String> {
    let (mut scale, mut offset) = (Vec2::ONE, Vec2::ZERO);
    loop {
        let (option, rest) = first_word(map);
        let (values, after) = numbers(rest);
        let set = |target: &mut Vec2| target.as_mut().iter_mut().zip(&values).for_each(|(part, value)| *part = *value);
        map = match option {
            "-s" | "-o" => {
                set(if option == "-s" { &mut scale } else { &mut offset });
                after
            }
            "-t" | "-mm" | "-bm" | "-boost" | "-texres" => after,
            "-blendu" | "-blendv" | "-cc" | "-clamp" | "-imfchan" | "-type" | "-colorspace" => first_word(rest).1,
            _ => break,
        };
    }
    let picture = Picture::read(&companion(library, map.trim_matches('"'))?, files)?;
    // The same with V pointing down.
    let offset = Vec2::new(offset.x, 1.0 - scale.y - offset.y);
    Ok(Picture { uv_transform: Affine2::from_scale_angle_translation(scale, 0.0, offset), ..picture })
}
