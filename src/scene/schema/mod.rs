//! Every key of a scene file. Reading, saving, `--set` and the hints in messages all follow from these tables.
//!
//! To add a key, add a line to its table:
//!
//! ```text
//! grain: within!(-360, 360) => cloth.grain,
//! ```
//!
//! That is the key, its form and range in the file, and the field that it sets. Its default is that field's. A key
//! with no `=>` sets no single field, so `read` and `write` convert it. A plain number takes its range from the
//! simulation's own `validate`. Keys are saved in the order of these tables.
//!
//! A form is `bool`, `u32`, `f32`, `String`, a `Vec`, another table, or one from [`values`]. A list of tables also
//! needs a line in [`list_limit`].

mod deserializer;
mod layout;
mod table;
mod values;

use bevy::prelude::{Transform, Vec3};
use serde::{Deserialize, Serialize};

use super::cloth::{ClothRecipe, ClothSource, PinEntry, StitchEntry};
use super::document::Value;
use super::fans::FanEntry;
use super::look::Looks;
use super::weight::MASS_RANGE;
use super::{ColliderEntry, KeyedPath, Motion, Scene, SolverChoice, Spring};
use crate::plugin::{Backstop, Cloth, ClothCollider, ClothGravity, ClothPull, Wind};
use crate::sim::shape::MAX_GRAIN;
use crate::sim::{Fabric, Oscillator, Pressure, Region, SolverSettings};
pub use deserializer::deserialize;
pub use layout::{quoted, to_text};
use table::table;
pub use values::*;

pub const MAX_RATE: f64 = crate::plugin::MAX_RATE as f64;
pub const MAX_SECONDS: f64 = 86_400.0;

table! {
    /// TOML needs the plain values before the tables. `version` is first, so that it is checked first.
    SceneKeys for Scene {
        version: Version,
        seconds: within!(0, MAX_SECONDS) => seconds,
        settle: within!(0, 60) => settle,
        subdivide: Levels => subdivide,
        gravity: Gravity => gravity,
        solver: SolverKeys,
        variant: Vec<VariantKeys>,
        camera: CameraKeys,
        air: AirKeys,
        spring: SpringKeys,
        cloth: Vec<ClothKeys>,
        collider: Vec<ColliderKeys>,
        blade: Vec<BladeKeys>,
        fan: Vec<FanKeys>,
    }

    SolverKeys for SolverChoice {
        integrator: IntegratorName => settings.integrator,
        rate: within!(1, MAX_RATE) => rate,
        substeps: SubstepCount => settings.substeps,
        max_splits: u32 => settings.max_splits,
        preconditioner: PreconditionerName => settings.preconditioner,
        tolerance: f32 => settings.tolerance,
        max_iterations: u32 => settings.max_iterations,
        sleep: bool => settings.sleep,
    }

    CameraKeys {
        position: Vector,
        target: Vector,
    }

    AirKeys for Wind {
        density: f32 => air_density,
        wind: Vector => velocity,
        gusts: f32 => gusts,
    }

    SpringKeys for Spring {
        mass: f32 => oscillator.mass,
        stiffness: f32 => oscillator.stiffness,
        damping: f32 => oscillator.damping,
        x0: Coordinate => x0,
        v0: Coordinate => v0,
    }

    ClothKeys for ClothRecipe {
        ..keys_of_source: SourceKeys,
        ..keys_of_placement: PlacementKeys,
        cell: within!(1e-4, 10),
        velocity: Vector => velocity,
        color: Colour,
        texture: String,
        fabric: FabricKeys,
        grain: within!(-MAX_GRAIN, MAX_GRAIN) => cloth.grain,
        uv_scale: Option<f32> => cloth.uv_scale,
        regions: Vec<RegionKeys>,
        sew: bool => sews,
        stitches: Vec<StitchKeys>,
        pressure: within!(0, Pressure::MOST) => pressure.pascals,
        trapped: bool => pressure.is_trapped,
        self_collision: bool => cloth.self_collision,
        layer: Layer => cloth.layer,
        pins: Vec<PinKeys>,
        proxy: ProxyKeys,
        path: Waypoints => path,
        motion: within!(0, 1) => motion_share,
        max_distance: MaxDistanceForm => max_distance,
        backstop: BackstopForm => backstop,
        pull: PullForm => pull,
    }

    /// A proxy has `particles` or a `mesh`.
    ProxyKeys {
        particles: u32,
        mesh: String,
        node: Word,
    }

    MaxDistanceKeys {
        distance: within!(0, 1e4),
        paint: Channel,
    }

    PullKeys {
        frequency: within!(0, ClothPull::MOST_FREQUENCY),
        paint: Channel,
    }

    BackstopKeys for Backstop {
        distance: within!(-1e4, 1e4) => distance,
        radius: within!(1e-3, 1e4) => radius,
    }

    /// A cloth has at most one of these.
    SourceKeys {
        grid: GridKeys,
        mesh: String,
        pattern: String,
    }

    StitchKeys for StitchEntry {
        vertices: Vec<u32> => vertices,
        to: Vec<u32> => to,
        cloth: Option<u32> => cloth,
    }

    PlacementKeys for Transform {
        node: Word,
        up: UpAxis,
        clip: Word,
        position: Vector => translation,
        rotation: Vector,
        scale: Scale => scale,
    }

    FabricKeys for Fabric {
        preset: Preset,
        density: f32 => density,
        stretch: f32 => stretch,
        weft: f32 => weft,
        shear: f32 => shear,
        bending: f32 => bending,
        damping: f32 => damping,
        bending_damping: f32 => bending_damping,
        thickness: f32 => thickness,
        friction: f32 => friction,
        strength: Option<f32> => strength,
    }

    /// A pin or a region has exactly one of these.
    SelectorKeys {
        vertices: Vec<u32>,
        top: within!(0, 1),
        r#box: Corners,
        material: Word,
        group: Word,
        paint: Channel,
    }

    PinKeys for PinEntry {
        ..keys_of_selector: SelectorKeys,
        path: Waypoints => path,
        follow: Option<u32> => follow,
    }

    RegionKeys for Region {
        ..keys_of_selector: SelectorKeys,
        fabric: FabricKeys,
        shrink: Shrink,
        grain: Option<f32> => grain,
    }

    ColliderKeys for ColliderEntry {
        ..keys_of_shape: ShapeKeys,
        ..keys_of_placement: PlacementKeys,
        hollow: bool,
        spin: Vector,
        friction: within!(0, 10) => collider.friction,
        path: Waypoints => motion.path,
        turn: Waypoints => motion.turn,
        mass: within!(MASS_RANGE[0], MASS_RANGE[1]),
        velocity: Vector,
        cache: String,
        cache_fps: within!(0.01, 1e4),
    }

    BladeKeys {
        ends: Ends,
        path: Waypoints,
    }

    FanKeys for FanEntry {
        position: Vector => position,
        direction: Vector => direction,
        speed: within!(0, 100) => speed,
        radius: within!(1e-3, 1e3) => radius,
    }

    /// A collider has exactly one of these.
    ShapeKeys {
        plane: PlaneKeys,
        sphere: SphereKeys,
        capsule: CapsuleKeys,
        r#box: BoxKeys,
        mesh: String,
    }
}

table! {
    with defaults:
    GridKeys { size: Xz<f32> = Xz(1.0, 1.0), particles: Xz<u32> = Xz(32, 32) }
    PlaneKeys {}
    SphereKeys { radius: Length = Within(0.3) }
    CapsuleKeys { radius: Length = Within(0.1), length: within!(0, 1e4) = Within(0.5) }
    BoxKeys { size: Xyz<Length> = Xyz(Within(0.5), Within(0.5), Within(0.5)) }
    VariantKeys { label: Option<String> = None, keys_of_solver: SolverKeys = SolverKeys::default() }
}

/// The most tables that `key` may list, if it is a list of tables. One table there counts as a list of one.
pub fn list_limit(key: &str) -> Option<usize> {
    match key {
        "variant" => Some(7),
        "cloth" | "collider" | "blade" | "fan" | "regions" => Some(1000),
        "pins" | "stitches" => Some(10_000),
        _ => None,
    }
}

/// The key that a single `value` stands for, where `key` takes a table.
///
/// `fabric = "silk"` is short for `fabric = { preset = "silk" }`.
pub fn shorthand(key: &str, value: &Value) -> Option<&'static str> {
    match (key, value) {
        ("fabric", Value::Text(_)) => Some("preset"),
        ("proxy", Value::Text(_)) => Some("mesh"),
        ("proxy", Value::Number(_)) => Some("particles"),
        ("max_distance" | "backstop", Value::Number(_)) => Some("distance"),
        ("pull", Value::Number(_)) => Some("frequency"),
        _ => None,
    }
}

/// The keys of which the table under `key` has only one.
pub fn alternatives(key: &str) -> Vec<&'static str> {
    match key {
        "proxy" => vec!["particles", "mesh"],
        _ => [SourceKeys::names(), ShapeKeys::names(), SelectorKeys::names()].concat(),
    }
}

/// Where `key` may be written, for a message about one that is in the wrong table.
fn homes_of(key: &str) -> Vec<&'static str> {
    let homes = [
        (SceneKeys::names(), "at the top, before any [table]"),
        (SolverKeys::names(), "in [solver]"),
        (AirKeys::names(), "in [air]"),
        (FabricKeys::names(), "in a `fabric = { … }`"),
        (ClothKeys::names(), "in a [[cloth]] (for --set, start the key with `cloth.0.`)"),
        (PinKeys::names(), "in one of a cloth's `pins`"),
        (RegionKeys::names(), "in one of a cloth's `regions`"),
        (ColliderKeys::names(), "in a [[collider]]"),
        (BladeKeys::names(), "in a [[blade]]"),
        (FanKeys::names(), "in a [[fan]]"),
    ];
    homes.into_iter().filter(|(names, _)| names.contains(&key)).map(|(_, home)| home).collect()
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            name: String::new(),
            seconds: 5.0,
            settle: 0.0,
            subdivide: 0,
            is_periodic: false,
            gravity: ClothGravity::default().0,
            wind: Wind::default(),
            solver: SolverChoice { settings: SolverSettings::default(), rate: 60.0 },
            variants: Vec::new(),
            camera: None,
            cloths: Vec::new(),
            spring: None,
            colliders: Vec::new(),
            blades: Vec::new(),
            fans: Vec::new(),
            remade: Vec::new(),
            warnings: Vec::new(),
            files: Vec::new(),
            collider_meshes: Vec::new(),
            written_angles: Vec::new(),
        }
    }
}

impl Default for Spring {
    fn default() -> Self {
        Self { oscillator: Oscillator::new(1.0, 40.0, 0.0), x0: 0.5, v0: 0.0 }
    }
}

impl Default for ClothRecipe {
    fn default() -> Self {
        Self {
            source: GridKeys::default().into(),
            placement: Transform::IDENTITY,
            velocity: Vec3::ZERO,
            cloth: Cloth::default(),
            colour: None,
            texture: None,
            looks: Looks::default(),
            regions: Vec::new(),
            pins: Vec::new(),
            sews: false,
            stitches: Vec::new(),
            pressure: Pressure::default(),
            proxy: None,
            path: KeyedPath::default(),
            motion_share: 1.0,
            max_distance: None,
            backstop: None,
            pull: None,
        }
    }
}

impl Default for ColliderEntry {
    fn default() -> Self {
        Self { collider: ClothCollider::plane(), motion: Motion::default(), weight: None }
    }
}

impl From<GridKeys> for ClothSource {
    fn from(GridKeys { size, particles }: GridKeys) -> Self {
        Self::Grid { size: [size.0, size.1], particles: [particles.0, particles.1] }
    }
}
