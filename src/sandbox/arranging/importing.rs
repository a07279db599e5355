//! Adds a mesh from a file, and reads one again: for another part or way up, or because its file has changed.

use std::path::PathBuf;

use bevy::prelude::*;

use super::editing::{bring_into_view, change_start, report};
use super::selection;
use crate::sandbox::notices::{Notices, Tone, Topic};
use crate::sandbox::opening::{Opener, file_name};
use crate::sandbox::picking::{Addition, MeshPicked};
use crate::sandbox::rebuilding::{as_arranged, saved_colliders};
use crate::sandbox::session::{Request, Session};
use crate::scene::additions::{Import, Object, UNITS};
use crate::scene::mesh::Role;
use crate::scene::{InputError, Up};

pub fn read_picked_mesh(picked: On<MeshPicked>, mut opener: ResMut<Opener>) {
    let (path, role) =
        (picked.path.clone(), if picked.addition == Addition::Cloth { Role::Cloth } else { Role::Collider });
    opener.read_addition(path.clone(), move || {
        let (import, name) = (Import::guess(&path, role), file_name(&path));
        Request::Run(Box::new(move |world, session| {
            let outcome = import.and_then(|import| add(world, session, import, &name));
            report(world, format!("{name} was not added"), outcome);
        }))
    });
}

fn add(world: &mut World, session: &mut Session, import: Import, name: &str) -> Result<(), InputError> {
    let unit = UNITS.into_iter().find(|&(.., metres)| metres == import.likely_scale());
    let size = unit.map_or("Scaled to fit".into(), |(_, word, _)| format!("Read as {word}"));
    let (guess, warnings) = (format!("{size}, with {:?} up.", import.file().up), import.warnings.clone());
    change_start(world, session, |scene| scene.add(import).map(Some))?;
    bring_into_view(world, session);
    announce(world, format!("Added {name}"), guess, warnings);
    Ok(())
}

fn announce(world: &mut World, title: String, text: String, warnings: Vec<String>) {
    let tone = if warnings.is_empty() { Tone::News } else { Tone::Warning };
    let text = Vec::from_iter([text].into_iter().filter(|text| !text.is_empty()).chain(warnings)).join("\n\n");
    world.resource_mut::<Notices>().post(Topic::Opening, tone, title, text);
}

/// Another `node` of the file that `object` is made from, or another way `up`.
pub fn choose(object: Object, path: PathBuf, node: Option<String>, up: Up) -> Request {
    Request::Run(Box::new(move |world, _| read_again(world, object, (path, node, up), false)))
}

/// Reads each of these meshes again, for all that is made from it.
pub fn refresh(paths: Vec<PathBuf>) -> Request {
    Request::Run(Box::new(move |world, session| {
        let scene = as_arranged(world, session);
        for object in scene.objects().filter(|&object| scene.can_replace_mesh(object)) {
            if let Some(file) = scene.file_of(object).filter(|file| paths.contains(&file.path)) {
                read_again(world, object, (file.path.clone(), file.node.clone(), file.up), true);
            }
        }
    }))
}

/// A reload, like that of a scene, keeps the pause, the tool and the selection.
fn read_again(world: &mut World, object: Object, (path, node, up): (PathBuf, Option<String>, Up), is_reload: bool) {
    let role = if matches!(object, Object::Cloth(_)) { Role::Cloth } else { Role::Collider };
    world.resource_mut::<Opener>().read_addition(path.clone(), move || {
        let (import, name) = (Import::read(&path, node.as_deref(), up, role), file_name(&path));
        Request::Run(Box::new(move |world, session| {
            let (was_paused, tool) = (session.is_paused, session.tool);
            let selected = selection::object_in(session, &saved_colliders(world));
            let warnings = import.as_ref().map(|import| import.warnings.clone()).unwrap_or_default();
            let outcome = change_start(world, session, |scene| {
                let import = import?;
                if scene.file_of(object).is_none_or(|file| file.path != import.file().path) {
                    return Err(InputError::new(&name, "the scene changed while this was being read"));
                }
                scene.replace_mesh(object, import).map(|()| selected)
            });
            if !report(world, format!("{name} was not read again"), outcome) {
                return;
            }
            if is_reload {
                (session.is_paused, session.tool) = (was_paused, tool);
            } else {
                bring_into_view(world, session);
            }
            if is_reload || !warnings.is_empty() {
                announce(world, format!("Reloaded {name}"), String::new(), warnings);
            } else {
                world.resource_mut::<Notices>().withdraw(Topic::Opening);
            }
        }))
    });
}
