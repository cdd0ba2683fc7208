//! 8-bit products with NEON, with and without its dot product.

use std::arch::aarch64::*;
use std::arch::asm;

use super::product::{Job, Sums};

/// # Safety
/// The machine must have these instructions.
#[target_feature(enable = "neon,dotprod")]
pub(super) unsafe fn with_dot_product(job: Job) {
    // SAFETY: the caller's promise is passed on.
    unsafe { job.run::<Neon<true>, 4, 4, 8>() }
}

/// # Safety
/// The machine must have these instructions.
#[target_feature(enable = "neon")]
pub(super) unsafe fn with_neon(job: Job) {
    // SAFETY: the caller's promise is passed on.
    unsafe { job.run::<Neon<false>, 4, 4, 8>() }
}

#[derive(Clone, Copy)]
struct Neon<const DOT: bool>(int32x4_t);

/// `vdotq_s32`, which stable Rust lacks.
#[inline]
#[target_feature(enable = "neon,dotprod")]
fn dot(mut sums: int32x4_t, left: int8x16_t, right: int8x16_t) -> int32x4_t {
    // SAFETY: the instruction touches only these registers.
    unsafe {
        asm!("sdot {:v}.4s, {:v}.16b, {:v}.16b", inout(vreg) sums, in(vreg) left, in(vreg) right, options(pure, nomem, nostack));
    }
    sums
}

// Each method is one use of the trait's promise.
#[allow(unsafe_op_in_unsafe_fn)]
impl<const DOT: bool> Sums for Neon<DOT> {
    const LANES: usize = 4;
    type Left = int8x16_t;
    type Right = int8x16_t;

    #[inline(always)]
    unsafe fn load(from: *const i32) -> Self {
        Self(vld1q_s32(from))
    }

    #[inline(always)]
    unsafe fn store(self, to: *mut i32) {
        vst1q_s32(to, self.0);
    }

    #[inline(always)]
    unsafe fn left(bytes: i32) -> int8x16_t {
        vreinterpretq_s8_s32(vdupq_n_s32(bytes))
    }

    #[inline(always)]
    unsafe fn right(from: *const i8) -> int8x16_t {
        vld1q_s8(from)
    }

    #[inline(always)]
    unsafe fn add(self, left: int8x16_t, right: int8x16_t) -> Self {
        if DOT {
            return Self(dot(self.0, left, right));
        }
        let (low, high) = (vmull_s8(vget_low_s8(left), vget_low_s8(right)), vmull_high_s8(left, right));
        Self(vpadalq_s16(self.0, vpaddq_s16(low, high)))
    }
}
