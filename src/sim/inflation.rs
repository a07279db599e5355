//! The pressure that a cloth is to have, and how far it has come.

/// A new pressure is reached over this long, s. At once, it would throw slack cloth outwards.
const RISE_TIME: f32 = 0.5;
/// Air that is to be trapped is shut in after this long, by when the cloth has filled, s.
const FILL_TIME: f32 = 1.0;

/// The air inside closed cloth. Each closed part has its own, and loses it when it is torn or cut.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "plugin", derive(bevy::reflect::Reflect), type_path = "bevy_drape")]
#[non_exhaustive]
pub struct Pressure {
    /// Above the outside, Pa. It is reached in half a second.
    pub pascals: f32,
    /// Whether the air is shut in after a second, so that it resists being squashed. If not, the pressure is constant.
    pub is_trapped: bool,
}

impl Pressure {
    /// Pa
    pub(crate) const MOST: f32 = 1e6;

    /// As from a fan, which lets air in and out.
    pub fn constant(pascals: f32) -> Self {
        Self { pascals, is_trapped: false }
    }

    /// As in a cushion or a ball.
    pub fn trapped(pascals: f32) -> Self {
        Self { pascals, is_trapped: true }
    }
}

/// One piece's pressure on its way to the goal.
#[derive(Clone, Copy, Default)]
pub struct Inflation {
    pub goal: Pressure,
    /// What it was when the goal was set, Pa, and how long ago that is, s.
    from: f32,
    age: f32,
}

impl Inflation {
    pub fn pascals(&self) -> f32 {
        self.from + (self.goal.pascals - self.from) * (self.age / RISE_TIME).min(1.0)
    }

    pub fn is_empty(&self) -> bool {
        self.goal == Pressure::default() && self.pascals() == 0.0
    }

    pub fn is_filling(&self) -> bool {
        !self.is_empty() && self.age < FILL_TIME
    }

    pub fn aim_at(&mut self, goal: Pressure) {
        *self = Self { goal, from: self.pascals(), age: 0.0 };
    }

    pub fn advance(&mut self, dt: f32) {
        self.age = (self.age + dt).min(FILL_TIME);
    }

    /// For a cloth that starts again.
    pub fn restart(&mut self) {
        (self.from, self.age) = (0.0, 0.0);
    }
}
