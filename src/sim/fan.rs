//! A round jet of air, which adds to the wind.

use nalgebra::Vector3;

use super::error::{ClothError, check_range};
use super::linear::Vec3a;

/// The jet's radius grows by this much for each metre along it, about as a turbulent jet's does.
const SPREAD: f32 = 0.2;
/// The jet's length, in radii of the fan.
const LENGTH: f32 = 40.0;

/// Blows a jet of air, which cloth feels through the same drag and lift as the wind. Nothing shelters cloth from it.
///
/// At a distance `s` in front of the fan, the jet has the radius `w = radius + s / 5` and the speed `speed · radius / w`,
/// which keeps its momentum. That speed fades smoothly to nothing over the outer half of `w`, and from 20 to 40 radii
/// along the jet. The air behind the fan is not moved.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fan {
    /// Its centre in world space, m.
    pub position: Vector3<f32>,
    /// The way that it blows, of any length but 0.
    pub direction: Vector3<f32>,
    /// Of the air as it leaves the fan, m/s.
    pub speed: f32,
    /// m
    pub radius: f32,
}

impl Fan {
    /// A fan that blows along `direction`.
    pub fn new(position: Vector3<f32>, direction: Vector3<f32>, speed: f32, radius: f32) -> Self {
        Self { position, direction, speed, radius }
    }

    /// What it adds to the wind at a point, m/s.
    pub fn velocity_at(&self, point: Vector3<f32>) -> Vector3<f32> {
        let axis = self.direction.normalize();
        axis * self.speed_at((point - self.position).into(), axis.into())
    }

    pub(crate) fn validate(&self) -> Result<(), ClothError> {
        check_range("position", self.position.norm(), 0.0, 1e7)?;
        check_range("direction", self.direction.norm(), 1e-9, 1e9)?;
        check_range("speed", self.speed, 0.0, 1000.0)?;
        check_range("radius", self.radius, 1e-4, 1e4)
    }

    /// The jet's radius at a distance in front of the fan, m.
    #[inline(always)]
    pub(crate) fn width_at(&self, along: f32) -> f32 {
        self.radius + SPREAD * along
    }

    /// False only if the jet misses the ball.
    pub(crate) fn may_reach(&self, centre: Vector3<f32>, radius: f32) -> bool {
        let (offset, axis) = (centre - self.position, self.direction.normalize());
        let along = offset.dot(&axis);
        (-radius..=LENGTH * self.radius + radius).contains(&along)
            && (offset - axis * along).norm() <= self.width_at(along + radius) + radius
    }

    /// Adds the jet to the `wind` at each of the places `x`, which are measured from `origin`.
    #[inline(always)]
    pub(super) fn blow(&self, origin: Vec3a, x: &[Vec3a], wind: &mut [Vec3a]) {
        let (centre, axis) = (Vec3a::from(self.position) - origin, Vec3a::from(self.direction.normalize()));
        wind.iter_mut().zip(x).for_each(|(wind, &x)| *wind += axis * self.speed_at(x - centre, axis));
    }

    #[inline(always)]
    fn speed_at(&self, offset: Vec3a, axis: Vec3a) -> f32 {
        let along = offset.dot(axis);
        if along < 0.0 {
            return 0.0;
        }
        let (width, across) = (self.width_at(along), (offset - axis * along).norm());
        self.speed * self.radius / width * fade(across / width) * fade(along / (LENGTH * self.radius))
    }
}

/// 1 up to a `share` of a half, and then a smooth step down to 0 at 1.
#[inline(always)]
fn fade(share: f32) -> f32 {
    let left = (2.0 - 2.0 * share).clamp(0.0, 1.0);
    left * left * (3.0 - 2.0 * left)
}
