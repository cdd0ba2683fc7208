//! 8-bit products with AVX-512 VNNI and with AVX2.

use std::arch::x86_64::*;

use super::product::{Job, Sums};

/// # Safety
/// The machine must have these instructions.
#[target_feature(enable = "avx512f,avx512vnni")]
pub(super) unsafe fn with_vnni(job: Job) {
    // SAFETY: the caller's promise is passed on.
    unsafe { job.run::<__m512i, 6, 4, 8>() }
}

/// # Safety
/// The machine must have these instructions.
#[target_feature(enable = "avx2")]
pub(super) unsafe fn with_avx2(job: Job) {
    // SAFETY: the caller's promise is passed on.
    unsafe { job.run::<__m256i, 4, 2, 4>() }
}

// Each method is one use of the trait's promise.
#[allow(unsafe_op_in_unsafe_fn)]
impl Sums for __m512i {
    const LANES: usize = 16;
    type Left = Self;
    type Right = Self;

    #[inline(always)]
    unsafe fn load(from: *const i32) -> Self {
        _mm512_loadu_si512(from.cast())
    }

    #[inline(always)]
    unsafe fn store(self, to: *mut i32) {
        _mm512_storeu_si512(to.cast(), self);
    }

    #[inline(always)]
    unsafe fn left(bytes: i32) -> Self {
        _mm512_set1_epi32(bytes)
    }

    #[inline(always)]
    unsafe fn right(from: *const i8) -> Self {
        _mm512_loadu_si512(from.cast())
    }

    #[inline(always)]
    unsafe fn add(self, left: Self, right: Self) -> Self {
        _mm512_dpbusd_epi32(self, left, right)
    }
}

#[allow(unsafe_op_in_unsafe_fn)]
impl Sums for __m256i {
    const LANES: usize = 8;
    type Left = Self;
    type Right = Self;

    #[inline(always)]
    unsafe fn load(from: *const i32) -> Self {
        _mm256_loadu_si256(from.cast())
    }

    #[inline(always)]
    unsafe fn store(self, to: *mut i32) {
        _mm256_storeu_si256(to.cast(), self);
    }

    #[inline(always)]
    unsafe fn left(bytes: i32) -> Self {
        _mm256_set1_epi32(bytes)
    }

    #[inline(always)]
    unsafe fn right(from: *const i8) -> Self {
        _mm256_loadu_si256(from.cast())
    }

    #[inline(always)]
    unsafe fn add(self, left: Self, right: Self) -> Self {
        // It cannot saturate: see `Packed::new`.
        let pairs = _mm256_maddubs_epi16(left, right);
        _mm256_add_epi32(self, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)))
    }
}
