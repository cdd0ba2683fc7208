//! GELU: `x Φ(x)`, where Φ is the normal distribution function.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use pulp::Simd;

use crate::matrix::Matrix;
use crate::simd::{exp, kernel, vectors_mut};

kernel! {
    /// Writes the function's values to `out`, and replaces each argument by the slope there.
    pub(super) fn forward<S>(simd, arguments: &mut Matrix, out: &mut Matrix) {
        for row in 0..out.view().rows {
            let (arguments, out) = (vectors_mut::<S>(arguments.whole_row_mut(row)), vectors_mut::<S>(out.whole_row_mut(row)));
            for (x, out) in arguments.iter_mut().zip(out) {
                let (below, density) = normal(simd, *x);
                (*out, *x) = (simd.mul_f32s(*x, below), simd.mul_add_e_f32s(*x, density, below));
            }
        }
    }
}

kernel! {
    /// Turns the gradient of the values into that of the arguments.
    pub(super) fn backward<S>(_simd, slopes: &Matrix, gradient: &mut Matrix) {
        for row in 0..slopes.view().rows {
            for (gradient, slope) in gradient.row_mut(row).iter_mut().zip(slopes.row(row)) {
                *gradient *= slope;
            }
        }
    }
}

/// Φ and its density, which share one exponential in formula 7.1.26 of Abramowitz and Stegun.
#[inline(always)]
fn normal<S: Simd>(simd: S, x: S::f32s) -> (S::f32s, S::f32s) {
    let one = simd.splat_f32s(1.0);
    let t =
        simd.div_f32s(one, simd.mul_add_e_f32s(simd.abs_f32s(x), simd.splat_f32s(0.327_591_1 * FRAC_1_SQRT_2), one));
    let mut series = simd.splat_f32s(0.5 * 1.061_405_4);
    for term in [-1.453_152, 1.421_413_8, -0.284_496_72, 0.254_829_6] {
        series = simd.mul_add_e_f32s(series, t, simd.splat_f32s(0.5 * term));
    }
    let bell = exp(simd, simd.mul_f32s(simd.mul_f32s(x, x), simd.splat_f32s(-0.5)));
    let tail = simd.mul_f32s(simd.mul_f32s(series, t), bell);
    let below = simd.select_f32s(simd.less_than_f32s(x, simd.splat_f32s(0.0)), tail, simd.sub_f32s(one, tail));
    (below, simd.mul_f32s(bell, simd.splat_f32s(0.5 * FRAC_2_SQRT_PI * FRAC_1_SQRT_2)))
}
