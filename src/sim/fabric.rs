//! What a cloth is made of.

use super::error::{ClothError, check_range};

/// A material in SI units, which mean the same at every resolution.
///
/// Start from a preset and change what you need:
///
/// ```
/// let mut sailcloth = bevy_drape::sim::Fabric::COTTON;
/// sailcloth.stretch = 8000.0;
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "plugin", derive(bevy::reflect::Reflect), type_path = "bevy_drape")]
#[non_exhaustive]
pub struct Fabric {
    /// Mass per area, kg/m².
    pub density: f32,
    /// Tension per unit of strain along the warp, N/m. Raising it shortens the stable explicit step.
    pub stretch: f32,
    /// The same across the warp, as a share of `stretch`.
    #[cfg_attr(feature = "plugin", reflect(default = "even_weave"))]
    pub weft: f32,
    /// Resistance to skewing the weave, N/m. Lower drapes more closely.
    pub shear: f32,
    /// Bending rigidity, N·m. Raising it makes folds wider.
    pub bending: f32,
    /// Seconds: each spring's dashpot is this times its stiffness. It never slows rigid motion.
    pub damping: f32,
    /// The same for bending, s. It calms folds that flutter.
    #[cfg_attr(feature = "plugin", reflect(default = "usual_bending_damping"))]
    pub bending_damping: f32,
    /// The gap that the cloth keeps from colliders and from itself, m.
    pub thickness: f32,
    /// Coulomb coefficient against cloth.
    pub friction: f32,
    /// The tension along the warp or the weft at which it tears, N/m. With none, as in every preset, it never does.
    #[cfg_attr(feature = "plugin", reflect(default))]
    pub strength: Option<f32>,
}

/// The `weft` of a fabric that was saved without one.
const fn even_weave() -> f32 {
    1.0
}

const fn usual_bending_damping() -> f32 {
    0.05
}

impl Fabric {
    /// Light and fluid.
    pub const SILK: Self = Self::new(0.06, 400.0, 2.0, 9e-7, 0.001, 0.2);
    /// Plain shirting, and the default.
    pub const COTTON: Self = Self::new(0.15, 1000.0, 15.0, 2e-5, 0.002, 0.4);
    /// Heavier than cotton, and softer.
    pub const WOOL: Self = Self::new(0.235, 500.0, 8.0, 1.5e-5, 0.003, 0.5);
    /// Heavy, with broad folds.
    pub const DENIM: Self = Self::new(0.4, 3000.0, 60.0, 9e-5, 0.003, 0.5);
    /// A skin with no weave to shear.
    pub const LEATHER: Self = Self::new(0.8, 6000.0, 2000.0, 1e-3, 0.004, 0.6);
    /// A sheet that visibly stretches.
    pub const RUBBER: Self = Self::new(0.5, 120.0, 40.0, 2e-5, 0.002, 0.9);
    /// Jersey, as in a T-shirt: it stretches, and more across than along.
    pub const KNIT: Self = Self { weft: 0.4, ..Self::new(0.18, 100.0, 15.0, 3e-6, 0.002, 0.5) };
    /// Heavy and stiff, for sails, tents and bags.
    pub const CANVAS: Self = Self::new(0.45, 8000.0, 200.0, 4e-4, 0.003, 0.5);
    /// Sheer, and lighter than silk.
    pub const CHIFFON: Self = Self::new(0.035, 150.0, 0.5, 3e-7, 0.001, 0.2);

    /// The presets by the names that scene files use.
    pub(crate) const PRESETS: [(&str, Self); 9] = [
        ("silk", Self::SILK),
        ("cotton", Self::COTTON),
        ("wool", Self::WOOL),
        ("denim", Self::DENIM),
        ("leather", Self::LEATHER),
        ("rubber", Self::RUBBER),
        ("knit", Self::KNIT),
        ("canvas", Self::CANVAS),
        ("chiffon", Self::CHIFFON),
    ];

    const fn new(density: f32, stretch: f32, shear: f32, bending: f32, thickness: f32, friction: f32) -> Self {
        Self {
            density,
            stretch,
            weft: even_weave(),
            shear,
            bending,
            damping: 1e-4,
            bending_damping: usual_bending_damping(),
            thickness,
            friction,
            strength: None,
        }
    }

    /// Sets [`Self::strength`].
    #[must_use]
    pub const fn with_strength(self, strength: f32) -> Self {
        Self { strength: Some(strength), ..self }
    }

    /// N/m; infinite if it never tears.
    pub(crate) fn tearing_tension(&self) -> f32 {
        self.strength.unwrap_or(f32::INFINITY)
    }

    pub(crate) fn validate(&self) -> Result<(), ClothError> {
        check_range("density", self.density, 1e-4, 1e3)?;
        check_range("stretch", self.stretch, 1e-3, 1e7)?;
        check_range("weft", self.weft, 1e-2, 1e2)?;
        check_range("shear", self.shear, 0.0, 1e7)?;
        check_range("bending", self.bending, 0.0, 1e3)?;
        check_range("damping", self.damping, 0.0, 10.0)?;
        check_range("bending_damping", self.bending_damping, 0.0, 10.0)?;
        check_range("thickness", self.thickness, 1e-5, 1.0)?;
        check_range("strength", self.tearing_tension(), 1e-3, f32::INFINITY)?;
        check_range("friction", self.friction, 0.0, 10.0)
    }

    /// The rigidity in N·m of a bend between it and `other`, which bend in series, and its damping time.
    pub(crate) fn bending_with(&self, other: &Self) -> (f32, f32) {
        let (a, b) = (self.bending, other.bending);
        (if a == b { a } else { 2.0 * a * b / (a + b) }, self.bending_damping.midpoint(other.bending_damping))
    }

    /// The fabric `share` of the way to `other`, by equal factors since stiffnesses span decades.
    pub(crate) fn towards(&self, other: &Self, share: f32) -> Self {
        if share >= 1.0 {
            return *other;
        }
        let mix = |from: f32, to: f32| {
            if from > 0.0 && to > 0.0 { from * (to / from).powf(share) } else { from + (to - from) * share }
        };
        Self {
            density: mix(self.density, other.density),
            stretch: mix(self.stretch, other.stretch),
            weft: mix(self.weft, other.weft),
            shear: mix(self.shear, other.shear),
            bending: mix(self.bending, other.bending),
            thickness: mix(self.thickness, other.thickness),
            ..*other
        }
    }
}

impl Default for Fabric {
    fn default() -> Self {
        Self::COTTON
    }
}
