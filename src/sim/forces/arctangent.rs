//! `atan2` as a polynomial. The C library's takes a third of a hinge's time, and differs between platforms.

use std::f32::consts::{FRAC_PI_2, PI};

use crate::sim::linear::lanes::Real;

/// `atan t = t (1 + c₁ t² + c₂ t⁴ + …)`, fitted for the least greatest error over `0 ≤ t ≤ 1`.
const COEFFICIENTS: [f32; 8] =
    [-0.33333167, 0.19994137, -0.14214209, 0.106789395, -0.07580575, 0.043553505, -0.016581161, 0.002974584];

/// The angle of the point `(x, y)`, to within a few roundings. Zero at the origin.
#[inline(always)]
pub fn arctangent<R: Real>(y: R, x: R) -> R {
    let is_steep = y.abs().is_over(x.abs());
    let (less, greater) = (x.abs().select(is_steep, y.abs()), y.abs().select(is_steep, x.abs()));
    let t = less.select(greater.is_at_most(0.0), less / greater);
    let ([c1, c2, c3, c4, c5, c6, c7, c8], t2) = (COEFFICIENTS, t * t);
    // In pairs, which do not wait for each other.
    let t4 = t2 * t2;
    let series = (t2 * c2 + c1) + (t2 * c4 + c3) * t4 + ((t2 * c6 + c5) + (t2 * c8 + c7) * t4) * (t4 * t4);
    let octant = t + t * t2 * series;
    let quadrant = (-octant + FRAC_PI_2).select(is_steep, octant);
    (-quadrant + PI).select(x.is_under(0.0), quadrant).copysign(y)
}

#[cfg(test)]
mod tests {
    use super::arctangent;

    #[test]
    fn it_is_the_true_angle_all_round_and_at_any_scale() {
        let all_round = (-20_000..=20_000).map(|step| f64::from(step) * std::f64::consts::PI / 20_000.0);
        for angle in all_round.chain((1..20).map(|power| 0.3f64.powi(power))) {
            for radius in [1e-18, 1.0, 1e18] {
                let [y, x] = [angle.sin(), angle.cos()].map(|side| (radius * side) as f32);
                let exact = f64::from(y).atan2(x.into());
                assert!((f64::from(arctangent(y, x)) - exact).abs() <= 3e-7 * exact.abs(), "{angle} at {radius}");
            }
        }
        assert_eq!(arctangent(0.0f32, 0.0), 0.0);
        assert!(arctangent(f32::NAN, 0.0).is_nan() && arctangent(1.0, f32::NAN).is_nan());
    }
}
