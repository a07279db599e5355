//! Makes a scene from a document, with the checks that concern more than one key.

use std::path::Path;

use bevy::prelude::Vec3;

use super::document::Node;
use super::field::{Field, Read};
use super::library::Library;
use super::read_bodies::Bodies;
use super::schema::{BladeKeys, CameraKeys, Ends, LARGEST, SceneKeys, SolverKeys, Vector, deserialize};
use super::warnings::Warnings;
use super::{
    Admit, BladeEntry, InputError, KeyedPath, Outline, Scene, SolverChoice, Spring, Variant, Viewpoint, fans, seams,
};
use crate::plugin::ClothBlade;
use crate::sim::{ClothError, Pressure};

/// Paths in the document start from `folder`.
pub fn scene<E: From<InputError>>(
    document: &Node,
    name: &str,
    folder: &Path,
    library: &mut Library,
    admit: Admit<E>,
) -> Result<Scene, E> {
    let top = Field::root(document);
    let keys: SceneKeys = deserialize(&top)?;
    let mut scene = keys.apply_to(Scene { name: name.into(), ..Scene::default() });
    scene.solver = solver(keys.solver.unwrap_or_default(), &top.at("solver"), scene.solver)?;
    scene.variants = top.each("variant", keys.variant, |keys, table| {
        Ok(Variant { label: keys.label, solver: solver(keys.keys_of_solver, table, scene.solver)? })
    })?;
    scene.wind = keys.air.unwrap_or_default().apply_to(scene.wind);
    scene.wind.air().validate().map_err(|error| top.at("air").refusal(error))?;
    scene.camera = keys.camera.map(|keys| camera(keys, &top.at("camera"))).transpose()?;
    scene.spring = keys.spring.map(|keys| keys.apply_to(Spring::default()));

    // Every cloth is checked against the limits before any is built.
    let mut warnings = Warnings::default();
    let mut bodies = Bodies::new(&mut scene, folder, library, &mut warnings);
    let colliders = keys.collider.as_ref().map_or(0, Vec::len);
    let recipes = top.each("cloth", keys.cloth, |keys, table| bodies.recipe(keys, table, colliders))?;
    (0..recipes.len()).zip(top.at("cloth").items()).try_for_each(|(own, table)| seams::check(&recipes, own, &table))?;
    scene.colliders = top.each("collider", keys.collider, |keys, table| bodies.collider(keys, table, &recipes))?;
    scene.blades = top.each("blade", keys.blade, blade)?;
    scene.fans = top.each("fan", keys.fan, fans::read)?;
    if let Some(spring) = scene.spring {
        spring.oscillator.validate().map_err(|error| top.at("spring").refusal(error))?;
        if !recipes.is_empty() || !scene.colliders.is_empty() || !scene.blades.is_empty() || !scene.fans.is_empty() {
            Err(top.at("spring").error("the 1-D spring cannot share a scene with cloth or colliders"))?;
        }
        (scene.gravity, scene.settle) = (Vec3::ZERO, 0.0);
    } else if recipes.is_empty() {
        Err(top.error("a scene needs a [[cloth]] or a [spring]"))?;
    }
    admit(&Outline { scene: &scene, sources: recipes.iter().map(|recipe| &recipe.source).collect() })?;

    scene.cloths = top.each("cloth", Some(recipes), |recipe, table| {
        let source = table.get("grid").or_else(|| table.get("pattern")).unwrap_or_else(|| table.at("mesh"));
        let cloth = recipe.build().map_err(|error| source.refusal(error))?;
        warnings.check_cloth(&cloth, table, &scene.colliders);
        warnings.check_tearing(&cloth, table, !scene.blades.is_empty());
        Ok(cloth)
    })?;
    let closed = seams::hold_air(&scene.cloths);
    for ((cloth, holds_air), table) in scene.cloths.iter_mut().zip(closed).zip(top.at("cloth").items()) {
        cloth.holds_air = holds_air;
        if cloth.pressure != Pressure::default() && !holds_air {
            Err(table
                .at(if cloth.pressure.pascals > 0.0 { "pressure" } else { "trapped" })
                .error(ClothError::NotClosed))?;
        }
    }
    (scene.warnings, scene.files) = (warnings.into_list(), library.files.list());
    Ok(scene)
}

fn solver(keys: SolverKeys, table: &Field, base: SolverChoice) -> Read<SolverChoice> {
    let choice = keys.apply_to(base);
    choice.settings.validate().map(|()| choice).map_err(|error| table.refusal(error))
}

fn blade(keys: BladeKeys, table: &Field) -> Read<BladeEntry> {
    match keys.ends {
        Some(Ends(Vector(hilt), Vector(tip))) if hilt != tip => Ok(BladeEntry {
            blade: ClothBlade::new(hilt, tip),
            path: keys.path.map(KeyedPath::from).unwrap_or_default(),
        }),
        _ => Err(table.error("a blade needs two different `ends`, as [[x, y, z], [x, y, z]]")),
    }
}

fn camera(keys: CameraKeys, table: &Field) -> Read<Viewpoint> {
    let target = keys.target.map_or(Vec3::ZERO, Vec3::from);
    let position = keys.position.map_or((target + Vec3::new(2.0, 1.0, 3.0)).min(Vec3::splat(LARGEST)), Vec3::from);
    if position == target {
        return Err(table.error("`position` and `target` must differ"));
    }
    Ok(Viewpoint { position, target })
}
