//! The choice of vector instructions, made at run time, and the functions that kernels build on.

use pulp::Simd;

/// An instruction set that this machine is known to have.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Isa {
    #[cfg(target_arch = "x86_64")]
    Avx512(pulp::x86::V4),
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
    #[cfg(target_arch = "aarch64")]
    Neon(pulp::aarch64::Neon),
    Portable,
    /// Portable code at AVX-512's width, which tests that width's padding on any machine.
    #[cfg(test)]
    PortableWide,
}

impl Isa {
    /// Every instruction set of this machine, the widest first.
    pub fn available() -> impl Iterator<Item = Self> {
        [
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V4::try_new().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V3::try_new().map(Self::Avx2),
            #[cfg(target_arch = "aarch64")]
            pulp::aarch64::Neon::try_new().map(Self::Neon),
            Some(Self::Portable),
            #[cfg(test)]
            Some(Self::PortableWide),
        ]
        .into_iter()
        .flatten()
    }

    pub fn best() -> Self {
        Self::available().next().unwrap_or(Self::Portable)
    }

    /// The name of the instruction set, and the floats in one of its vectors.
    pub fn describe(self) -> (&'static str, usize) {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => ("AVX-512", 16),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => ("AVX2", 8),
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => ("NEON", 4),
            Self::Portable => ("portable", 4),
            #[cfg(test)]
            Self::PortableWide => ("portable", 16),
        }
    }

    /// Rounds a width up to whole vectors.
    pub fn pad(self, width: usize) -> usize {
        width.next_multiple_of(self.describe().1)
    }
}

/// Defines a function that takes an [`Isa`] first and runs its body, compiled for that instruction set.
///
/// Whatever the body calls with `simd` must be `#[inline(always)]`, or it is compiled without the instructions.
macro_rules! kernel {
    ($(#[$meta:meta])* $vis:vis fn $name:ident<$s:ident>($simd:ident, $($arg:ident: $type:ty),* $(,)?) $body:block) => {
        $(#[$meta])*
        $vis fn $name(isa: $crate::simd::Isa, $($arg: $type),*) {
            use $crate::simd::Isa;
            #[inline(always)]
            fn body<$s: pulp::Simd>($simd: $s, $($arg: $type),*) $body
            match isa {
                #[cfg(target_arch = "x86_64")]
                Isa::Avx512(simd) => simd.vectorize($crate::simd::once(#[inline(always)] move || body(simd, $($arg),*))),
                #[cfg(target_arch = "x86_64")]
                Isa::Avx2(simd) => simd.vectorize($crate::simd::once(#[inline(always)] move || body(simd, $($arg),*))),
                #[cfg(target_arch = "aarch64")]
                Isa::Neon(simd) => simd.vectorize($crate::simd::once(#[inline(always)] move || body(simd, $($arg),*))),
                Isa::Portable => body(pulp::Scalar128b, $($arg),*),
                #[cfg(test)]
                Isa::PortableWide => body(pulp::Scalar512b, $($arg),*),
            }
        }
    };
}
pub(crate) use kernel;

/// Makes a closure `FnOnce` and nothing more. Any other is called through a shim which, for a large kernel, is not
/// inlined: the kernel is then compiled without its instructions, and runs sixty times slower.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[inline(always)]
pub(crate) fn once<F: FnOnce()>(closure: F) -> F {
    closure
}

/// The whole vectors of a slice.
#[inline(always)]
pub(crate) fn vectors<S: Simd>(floats: &[f32]) -> &[S::f32s] {
    S::as_simd_f32s(floats).0
}

/// The whole vectors of a slice, to write to.
#[inline(always)]
pub(crate) fn vectors_mut<S: Simd>(floats: &mut [f32]) -> &mut [S::f32s] {
    S::as_mut_simd_f32s(floats).0
}

/// e^x to about one part in a million. `x` is clamped to ±40, which keeps products of results clear of the
/// denormal range, where many processors are a hundred times slower.
#[inline(always)]
pub(crate) fn exp<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    // Adding 1.5 × 2^23 rounds to a whole number n, and leaves n + 127, the exponent of 2^n, in the low bits.
    const ROUND: f32 = 12_582_912.0 + 127.0;
    let x = simd.min_f32s(simd.splat_f32s(40.0), simd.max_f32s(simd.splat_f32s(-40.0), x));
    let rounded = simd.mul_add_e_f32s(x, simd.splat_f32s(std::f32::consts::LOG2_E), simd.splat_f32s(ROUND));
    let n = simd.sub_f32s(rounded, simd.splat_f32s(ROUND));
    let rest = simd.mul_add_e_f32s(n, simd.splat_f32s(-std::f32::consts::LN_2), x);
    let mut series = simd.splat_f32s(1.0 / 720.0);
    for term in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = simd.mul_add_e_f32s(series, rest, simd.splat_f32s(term));
    }
    let power = simd.wrapping_dyn_shl_u32s(simd.transmute_u32s_f32s(rounded), simd.splat_u32s(23));
    simd.mul_f32s(series, simd.transmute_f32s_u32s(power))
}

#[inline(always)]
pub(crate) fn sigmoid<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    let one = simd.splat_f32s(1.0);
    simd.div_f32s(one, simd.add_f32s(one, exp(simd, simd.neg_f32s(x))))
}

#[inline(always)]
pub(crate) fn tanh<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    simd.mul_add_e_f32s(sigmoid(simd, simd.add_f32s(x, x)), simd.splat_f32s(2.0), simd.splat_f32s(-1.0))
}

/// Zero in place of values smaller than `floor`, before they decay into the denormal range.
#[inline(always)]
pub(crate) fn flush<S: Simd>(simd: S, x: S::f32s, floor: f32) -> S::f32s {
    simd.select_f32s(simd.less_than_f32s(simd.abs_f32s(x), simd.splat_f32s(floor)), simd.splat_f32s(0.0), x)
}

/// The sum of `term` over the pairs of two slices of one length, in an order that vectors of any width can follow.
#[inline(always)]
pub(crate) fn sum_over(left: &[f32], right: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<16>(), right.as_chunks::<16>());
    let mut sums = [0.0; 16];
    for (left, right) in left.iter().zip(right) {
        for lane in 0..16 {
            sums[lane] += term(left[lane], right[lane]);
        }
    }
    sums.into_iter().chain(left_rest.iter().zip(right_rest).map(|(&left, &right)| term(left, right))).sum()
}

/// Raises e to each value, to about one part in a million. A value below −40 counts as −40.
pub fn exponentiate(values: &mut [f32]) {
    kernel! {
        fn all<S>(simd, values: &mut [f32]) {
            let (whole, rest) = S::as_mut_simd_f32s(values);
            for value in whole {
                *value = exp(simd, *value);
            }
            let last = exp(simd, simd.partial_load_f32s(rest));
            simd.partial_store_f32s(rest, last);
        }
    }
    all(Isa::best(), values);
}

kernel! {
    /// `sum += scale × values`.
    pub(crate) fn add_scaled<S>(_simd, sum: &mut [f32], scale: f32, values: &[f32]) {
        for (sum, value) in sum.iter_mut().zip(values) {
            *sum += scale * value;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    kernel! {
        fn evaluate<S>(simd, x: &[f32], exps: &mut [f32], tanhs: &mut [f32]) {
            for (i, &x) in vectors::<S>(x).iter().enumerate() {
                vectors_mut::<S>(exps)[i] = exp(simd, x);
                vectors_mut::<S>(tanhs)[i] = tanh(simd, x);
            }
        }
    }

    #[test]
    fn functions_match_the_standard_library() {
        let x: Vec<f32> = (-4000..4000).map(|i| i as f32 / 100.0).chain([1e30, -1e30].repeat(8)).collect();
        for isa in Isa::available() {
            let (mut exps, mut tanhs) = (x.clone(), x.clone());
            evaluate(isa, &x, &mut exps, &mut tanhs);
            for (i, x) in x.iter().enumerate() {
                assert!((exps[i] / x.clamp(-40.0, 40.0).exp() - 1.0).abs() < 3e-6, "{isa:?} exp({x})");
                assert!((tanhs[i] - x.tanh()).abs() < 4e-7, "{isa:?} tanh({x})");
            }
        }
    }
}
