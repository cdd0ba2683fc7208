//! The matrix product under every CPU kernel.
//!
//! A general library packs both operands on each call, which costs as much as the arithmetic at the sizes of one LSTM
//! step. Here the left operand is read where it lies, and callers lay out the right one once.

use pulp::Simd;

use crate::matrix::{Matrix, View};
use crate::simd::{Isa, kernel};

/// Rows in a tile. Six rows of two vectors, two vectors of the right operand and a broadcast fill AVX2's registers.
pub(crate) const TILE_ROWS: usize = 6;
/// The longest run of the inner dimension, so that a panel of the right operand stays in the first-level cache.
const DEPTH: usize = 208;
/// The most rows that share a panel, so that they stay in the second-level cache.
const BLOCK_ROWS: usize = 32 * TILE_ROWS;

/// A right operand with more floats than this does not stay in the second-level cache, and is fetched a panel ahead.
const CACHED: usize = 80_000;

/// What a product does with the values already in its output.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Update {
    Replace,
    Add,
}

/// Puts `left × right` in the rows of `out` from `first`. The rows of `right` must be contiguous, and whole vectors.
pub(crate) fn product(isa: Isa, left: View, right: View, out: &mut Matrix, first: usize, update: Update) {
    if left.rows == 0 {
        return;
    }
    let (out, stride) = out.rows_from_mut(first);
    assert!(left.columns == right.rows && right.column_stride == 1 && right.columns == isa.pad(right.columns));
    assert!(left.columns > 0 && right.columns > 0 && left.is_in_bounds() && right.is_in_bounds());
    assert!(right.columns <= stride && (left.rows - 1) * stride + right.columns <= out.len());
    blocks(isa, left, right, out, stride, update);
}

/// The name of the vector instructions that the CPU kernels use on this machine.
pub fn instruction_set() -> &'static str {
    Isa::best().describe().0
}

/// Multiplies two matrices that fit the first-level cache `times` times on this thread, and returns the number of
/// floating-point operations. Timing it gives the processor's peak rate for matrix products.
pub fn repeat_product(times: usize) -> usize {
    let (rows, depth, columns) = (2 * TILE_ROWS, 160, 32);
    let (left, right) = (Matrix::zeros(rows, depth), Matrix::zeros(depth, columns));
    let (isa, mut out) = (Isa::best(), Matrix::zeros(rows, columns));
    for _ in 0..times {
        product(isa, left.view(), right.view(), std::hint::black_box(&mut out), 0, Update::Add);
    }
    times * 2 * rows * depth * columns
}

/// Where one tile of a product reads and writes.
#[derive(Clone, Copy)]
pub(crate) struct Tile {
    pub left: *const f32,
    pub left_row_stride: usize,
    pub left_column_stride: usize,
    pub right: *const f32,
    pub right_stride: usize,
    pub out: *mut f32,
    pub out_stride: usize,
    pub depth: usize,
    pub add: bool,
}

kernel! {
    fn blocks<S>(simd, left: View, right: View, out: &mut [f32], out_stride: usize, update: Update) {
        let run = left.columns.div_ceil(left.columns.div_ceil(DEPTH));
        let large = right.rows * right.columns > CACHED;
        for top in (0..left.rows).step_by(BLOCK_ROWS) {
            let bottom = (top + BLOCK_ROWS).min(left.rows);
            for inner in (0..left.columns).step_by(run) {
                for column in (0..right.columns).step_by(2 * S::F32_LANES) {
                    let (mut row, mut fetched) = (top, 0);
                    let depth = run.min(left.columns - inner);
                    // The panel to the right or, after the last, the first of the next run.
                    let next = match column + 2 * S::F32_LANES {
                        next if next < right.columns => inner * right.row_stride + next,
                        _ => (inner + run) * right.row_stride,
                    };
                    let share = if large { depth.div_ceil((bottom - top).div_ceil(TILE_ROWS)) } else { 0 };
                    while row < bottom {
                        // A tile of one or two rows waits on its own sums, so the last rows are shared out evenly.
                        let rest = bottom - row;
                        let rows = if rest > 2 * TILE_ROWS { TILE_ROWS } else { rest.div_ceil(rest.div_ceil(TILE_ROWS)) };
                        for k in fetched..depth.min(fetched + share) {
                            let line = right.data.as_ptr().wrapping_add(next + k * right.row_stride);
                            (0..2 * S::F32_LANES).step_by(16).for_each(|at| prefetch(line.wrapping_add(at)));
                        }
                        fetched += share;
                        let at = Tile {
                            left: left.data.as_ptr().wrapping_add(row * left.row_stride + inner * left.column_stride),
                            left_row_stride: left.row_stride,
                            left_column_stride: left.column_stride,
                            right: right.data.as_ptr().wrapping_add(inner * right.row_stride + column),
                            right_stride: right.row_stride,
                            out: out.as_mut_ptr().wrapping_add(row * out_stride + column),
                            out_stride,
                            depth,
                            add: inner > 0 || update == Update::Add,
                        };
                        // SAFETY: `product` has checked that the three matrices lie inside their slices, and the
                        // tile's rows, depth and vectors end at or before the matrices' edges.
                        unsafe {
                            if right.columns - column >= 2 * S::F32_LANES {
                                tile_of::<S, 2>(simd, rows, at);
                            } else {
                                tile_of::<S, 1>(simd, rows, at);
                            }
                        }
                        row += rows;
                    }
                }
            }
        }
    }
}

#[inline(always)]
pub(crate) fn prefetch(_address: *const f32) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is a hint, and is allowed at any address.
    unsafe {
        std::arch::x86_64::_mm_prefetch(_address.cast(), std::arch::x86_64::_MM_HINT_T1);
    }
}

/// # Safety
/// As for [`tile`], with `rows` from 1 to [`TILE_ROWS`].
#[inline(always)]
pub(crate) unsafe fn tile_of<S: Simd, const VECTORS: usize>(simd: S, rows: usize, at: Tile) {
    // SAFETY: the caller's promise is passed on, for the same number of rows.
    unsafe {
        match rows {
            1 => tile::<S, 1, VECTORS>(simd, at),
            2 => tile::<S, 2, VECTORS>(simd, at),
            3 => tile::<S, 3, VECTORS>(simd, at),
            4 => tile::<S, 4, VECTORS>(simd, at),
            5 => tile::<S, 5, VECTORS>(simd, at),
            _ => tile::<S, TILE_ROWS, VECTORS>(simd, at),
        }
    }
}

/// # Safety
/// At their strides, `left` must hold `ROWS × depth` floats, `right` `depth × VECTORS` vectors and `out`
/// `ROWS × VECTORS` vectors that nothing else refers to.
#[inline(always)]
unsafe fn tile<S: Simd, const ROWS: usize, const VECTORS: usize>(simd: S, at: Tile) {
    let mut sums = [[simd.splat_f32s(0.0); VECTORS]; ROWS];
    for k in 0..at.depth {
        // SAFETY: row `k` of `right` and column `k` of `left` are within the caller's promise.
        unsafe {
            let right = at.right.add(k * at.right_stride).cast::<[S::f32s; VECTORS]>().read_unaligned();
            let left = at.left.add(k * at.left_column_stride);
            for (row, sums) in sums.iter_mut().enumerate() {
                let left = simd.splat_f32s(left.add(row * at.left_row_stride).read());
                for (sum, right) in sums.iter_mut().zip(&right) {
                    *sum = simd.mul_add_e_f32s(left, *right, *sum);
                }
            }
        }
    }
    for (row, sums) in sums.iter().enumerate() {
        for (vector, &sum) in sums.iter().enumerate() {
            // SAFETY: this vector of `out` is within the caller's promise.
            unsafe {
                let out = at.out.add(row * at.out_stride).cast::<S::f32s>().add(vector);
                out.write_unaligned(if at.add { simd.add_f32s(sum, out.read_unaligned()) } else { sum });
            }
        }
    }
}
