//! The scene file's top level: time, solver, air, camera and the 1-D spring.

use std::path::Path;

use bevy::prelude::Vec3;

use super::document::Node;
use super::fields::{Field, LARGEST, Read, choose};
use super::library::Library;
use super::read_bodies::Bodies;
use super::{Admit, InputError, Outline, Scene, SolverChoice, Spring, Variant, Viewpoint};
use crate::plugin::{ClothGravity, Wind};
use crate::sim::{Integrator, Oscillator, Preconditioner, SolverSettings, Substeps};

pub const VERSION: u32 = 1;
pub const MAX_RATE: f64 = crate::plugin::MAX_RATE as f64;
pub const MAX_SECONDS: f64 = 86_400.0;
const MAX_VARIANTS: usize = 7;
const MAX_BODIES: usize = 1000;

const TOP_KEYS: [&str; 10] =
    ["version", "seconds", "gravity", "solver", "variant", "camera", "air", "cloth", "collider", "spring"];
const SOLVER_KEYS: [&str; 8] =
    ["integrator", "rate", "substeps", "max_splits", "preconditioner", "tolerance", "max_iterations", "sleep"];

/// Paths in the document start from `folder`.
pub fn scene<E: From<InputError>>(
    document: &Node,
    name: &str,
    folder: &Path,
    library: &mut Library,
    admit: Admit<E>,
) -> Result<Scene, E> {
    let top = Field::root(document);
    // First, since a later version's keys would otherwise be reported as misspelt.
    top.optional("version", |field| match field.whole()? {
        VERSION => Ok(()),
        other => Err(field.error(format!("this drape reads scene files of version {VERSION}, not {other}"))),
    })?;
    top.allow(&TOP_KEYS)?;

    let plain = SolverChoice { settings: SolverSettings::default(), rate: 60.0 };
    let solver =
        top.optional("solver", |table| table.allow(&SOLVER_KEYS).and_then(|()| solver(table, plain)))?.unwrap_or(plain);
    let mut scene = Scene {
        name: name.into(),
        seconds: top.optional("seconds", |field| field.within(0.0, MAX_SECONDS))?.unwrap_or(5.0),
        gravity: top.optional("gravity", gravity)?.unwrap_or(ClothGravity::default().0),
        wind: top.optional("air", air)?.unwrap_or_default(),
        solver,
        variants: top.tables("variant", MAX_VARIANTS, |table| variant(table, solver))?,
        camera: top.optional("camera", camera)?,
        spring: top.optional("spring", spring)?,
        cloths: Vec::new(),
        colliders: Vec::new(),
        warnings: Vec::new(),
        files: Vec::new(),
        collider_meshes: Vec::new(),
        written_angles: Vec::new(),
    };
    let mut bodies = Bodies::new(folder, scene.variants.len().max(1), library);
    // Every cloth is checked against the limits before any is built.
    let recipes = top.tables("cloth", MAX_BODIES, |table| Ok((bodies.recipe(table)?, table.clone())))?;
    scene.colliders = top.tables("collider", MAX_BODIES, |table| bodies.collider(table))?;
    match (top.get("spring"), recipes.is_empty() && scene.colliders.is_empty()) {
        (Some(table), false) => Err(table.error("the 1-D spring cannot share a scene with cloth or colliders"))?,
        (None, _) if recipes.is_empty() => Err(top.error("a scene needs a [[cloth]] or a [spring]"))?,
        (Some(_), true) => scene.gravity = Vec3::ZERO,
        (None, _) => {}
    }
    admit(&Outline { scene: &scene, sources: recipes.iter().map(|(recipe, _)| &recipe.source).collect() })?;
    let cloths = recipes.into_iter().map(|(recipe, table)| bodies.build(recipe, &table, &scene.colliders));
    scene.cloths = cloths.collect::<Read<_>>()?;
    bodies.finish(&mut scene);
    Ok(scene)
}

/// By any of its names.
pub fn integrator_named(name: &str) -> Result<Integrator, String> {
    choose(name, Integrator::ALL.into_iter().flat_map(|method| method.names().iter().map(move |&name| (name, method))))
}

fn solver(table: &Field, mut choice: SolverChoice) -> Read<SolverChoice> {
    let settings = &mut choice.settings;
    table.update("integrator", &mut settings.integrator, |field| {
        integrator_named(field.text()?).map_err(|cause| field.error(cause))
    })?;
    table.update("substeps", &mut settings.substeps, |field| match field.text() {
        Ok(_) => field.choice([("auto", Substeps::Auto)].into_iter()),
        Err(_) => field.whole().map(Substeps::Exactly),
    })?;
    table.update("preconditioner", &mut settings.preconditioner, |field| {
        field.choice(Preconditioner::NAMED.into_iter())
    })?;
    table.update("tolerance", &mut settings.tolerance, Field::number)?;
    table.update("max_iterations", &mut settings.max_iterations, Field::whole)?;
    table.update("max_splits", &mut settings.max_splits, Field::whole)?;
    table.update("sleep", &mut settings.sleep, Field::flag)?;
    settings.validate().map_err(|error| table.refusal(error))?;
    table.update("rate", &mut choice.rate, |field| field.within(1.0, MAX_RATE))?;
    Ok(choice)
}

fn variant(table: &Field, base: SolverChoice) -> Read<Variant> {
    table.allow(&[&SOLVER_KEYS[..], &["label"]].concat())?;
    Ok(Variant { label: table.optional("label", Field::text)?.map(Into::into), solver: solver(table, base)? })
}

fn gravity(field: &Field) -> Read<Vec3> {
    let gravity = field.vec3()?;
    if gravity.length() > 1e4 { Err(field.error("its size is over the limit of 10000 m/s²")) } else { Ok(gravity) }
}

fn air(table: &Field) -> Read<Wind> {
    table.allow(&["density", "wind", "gusts"])?;
    let mut wind = Wind::default();
    table.update("density", &mut wind.air_density, Field::number)?;
    table.update("wind", &mut wind.velocity, Field::vec3)?;
    table.update("gusts", &mut wind.gusts, Field::number)?;
    wind.air().validate().map(|()| wind).map_err(|error| table.refusal(error))
}

fn camera(table: &Field) -> Read<Viewpoint> {
    table.allow(&["position", "target"])?;
    let target = table.optional("target", Field::vec3)?.unwrap_or_default();
    let position = table
        .optional("position", Field::vec3)?
        .unwrap_or((target + Vec3::new(2.0, 1.0, 3.0)).min(Vec3::splat(LARGEST)));
    if position == target {
        Err(table.error("`position` and `target` must differ"))
    } else {
        Ok(Viewpoint { position, target })
    }
}

fn spring(table: &Field) -> Read<Spring> {
    table.allow(&["mass", "stiffness", "damping", "x0", "v0"])?;
    let mut spring = Spring { oscillator: Oscillator::new(1.0, 40.0, 0.0), x0: 0.5, v0: 0.0 };
    table.update("mass", &mut spring.oscillator.mass, Field::number)?;
    table.update("stiffness", &mut spring.oscillator.stiffness, Field::number)?;
    table.update("damping", &mut spring.oscillator.damping, Field::number)?;
    table.update("x0", &mut spring.x0, Field::coordinate)?;
    table.update("v0", &mut spring.v0, Field::coordinate)?;
    spring.oscillator.validate().map(|()| spring).map_err(|error| table.refusal(error))
}
