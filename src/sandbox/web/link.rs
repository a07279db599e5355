//! The address names the scene and the method: `?scene=spring&method=bdf2`.

use bevy::prelude::*;
use percent_encoding::percent_decode_str;

use super::page::Host;
use crate::sandbox::opening::{Opener, Source};
use crate::sandbox::session::Session;
use crate::scene::{self, BUILT_IN, InputError, Scene, built_in, integrator_named};
use crate::sim::Integrator;

pub struct Link {
    pub scene: Scene,
    pub source: Source,
    /// Why some of it could not be followed.
    pub faults: Vec<String>,
    pub wants_status: bool,
}

impl Link {
    /// Only a built-in scene can be named, so a link never makes the page fetch anything.
    pub fn follow(query: &str) -> Self {
        let given = |key: &str| value_of(query, key).filter(|value| !value.is_empty());
        let mut faults = Vec::new();
        let mut note = |key: &str, cause: String| faults.push(InputError::new(key, cause).to_string());
        let named = given("scene").and_then(|name| built_in(&name).map_err(|cause| note("scene", cause)).ok());
        let method =
            given("method").and_then(|name| integrator_named(&name).map_err(|cause| note("method", cause)).ok());

        let load = |source: Source| {
            scene::load_if::<InputError>(&source.path, &source.overrides, &|_| Ok(()))
                .scene
                .map(|scene| (scene, source))
        };
        let plain = Source::new(named.unwrap_or(&BUILT_IN[0]).name);
        let with_method = method.and_then(|method| {
            let overrides = vec![(format!("solver.integrator={method}"), format!("method={method}"))];
            let loaded =
                load(Source { overrides, ..plain.clone() }).map_err(|error| note("method", error.cause)).ok()?;
            if !loaded.0.variants.is_empty() {
                note("method", "this scene compares several methods, and keeps its own".into());
                return None;
            }
            Some(loaded)
        });
        let (scene, source) = with_method.unwrap_or_else(|| load(plain).expect("every built-in scene loads"));
        Self { scene, source, faults, wants_status: value_of(query, "status").is_some() }
    }
}

fn value_of(query: &str, key: &str) -> Option<String> {
    let mut pairs = query.trim_start_matches('?').split('&').map(|pair| pair.split_once('=').unwrap_or((pair, "")));
    let (_, value) = pairs.find(|(name, _)| *name == key)?;
    Some(percent_decode_str(&value.replace('+', " ")).decode_utf8_lossy().into())
}

type Named = (Option<&'static str>, Option<Integrator>);

/// A link cannot name a picked file, or the methods of several copies.
pub fn keep_in_step(host: Res<Host>, opener: Res<Opener>, session: Res<Session>, mut shown: Local<Option<Named>>) {
    let scene = BUILT_IN.iter().map(|scene| scene.name).find(|&name| opener.source.path.as_os_str() == name);
    let method = scene.filter(|_| session.scene.variants.len() < 2).map(|_| session.solver(0).settings.integrator);
    if shown.replace((scene, method)) != Some((scene, method)) {
        host.set_link(scene, method.map(|method| method.to_string()).as_deref());
    }
}
