//! The product of large matrices with its operands rounded to bfloat16, for AVX-512's instructions of that name.
//!
//! One instruction multiplies two neighbours along the inner dimension, so it does twice the work of one on floats.
//! The sums keep 32 bits. The blocking is that of [`packed`](crate::packed), with a pair in the place of each float.

use std::arch::x86_64::{
    __m512bh, __m512i, _mm512_add_ps, _mm512_dpbf16_ps, _mm512_mask_storeu_ps, _mm512_maskz_loadu_ps,
    _mm512_set1_epi32, _mm512_setzero_ps,
};
use std::mem::transmute;

use crate::matrix::{Matrix, View};
use crate::packed::fetch;
use crate::product::Update;

const PAIRS: usize = 256;
const BLOCK_COLUMNS: usize = 256;
const LANES: usize = 16;
/// A tile's sums take 24 of the 32 registers.
const ROWS: usize = 12;
const COLUMNS: usize = 2 * LANES;

/// Whether [`multiply`] can run here.
pub(crate) fn available() -> bool {
    is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512bf16")
}

/// As [`packed::multiply`](crate::packed::multiply).
#[target_feature(enable = "avx512f,avx512bf16")]
pub(crate) fn multiply(left: View, right: View, (out, stride): (&mut [f32], usize), update: Update) {
    let run = left.columns.div_ceil(left.columns.div_ceil(2 * PAIRS)).next_multiple_of(2);
    let mut strips = Matrix::scratch(left.rows.div_ceil(ROWS), run / 2 * ROWS);
    let mut panels = Matrix::scratch(BLOCK_COLUMNS / COLUMNS, run / 2 * COLUMNS);
    for inner in (0..left.columns).step_by(run) {
        let inner = inner..left.columns.min(inner + run);
        let (pairs, add) = (inner.len().div_ceil(2), inner.start > 0 || update == Update::Add);
        pack::<ROWS>(left.columns(inner.clone()).transposed(), &mut strips);
        for first in (0..right.columns).step_by(BLOCK_COLUMNS) {
            let block = right.rows(inner.clone()).columns(first..right.columns.min(first + BLOCK_COLUMNS));
            pack::<COLUMNS>(block, &mut panels);
            for row in (0..left.rows).step_by(ROWS) {
                for column in (0..block.columns).step_by(COLUMNS) {
                    let strip = &strips.row(row / ROWS).as_chunks().0[..pairs];
                    let panel = &panels.row(column / COLUMNS).as_chunks().0[..pairs];
                    let shape = (ROWS.min(left.rows - row), COLUMNS.min(block.columns - column));
                    tile(strip, panel, (&mut out[row * stride + first + column..], stride), shape, add);
                }
            }
        }
    }
}

/// Two rounded values in the bits of one float.
#[inline(always)]
fn pair(low: f32, high: f32) -> f32 {
    let round = |value: f32| value.to_bits().wrapping_add(0x8000);
    f32::from_bits(round(low) >> 16 | round(high) & 0xffff_0000)
}

/// Pairs up the rows of `view`, and puts each `WIDTH` of its columns in a row of `panels`.
///
/// The last panel keeps leftover values beyond the view's edge, whose sums are never stored.
#[inline(always)]
fn pack<const WIDTH: usize>(view: View, panels: &mut Matrix) {
    let (out, stride) = panels.rows_from_mut(0);
    let mut line = [0.0; PAIRS];
    if view.column_stride == 1 {
        // A whole number of panels at a time.
        let span = PAIRS / WIDTH * WIDTH;
        for first in (0..view.columns).step_by(span) {
            let count = span.min(view.columns - first);
            let row = |row: usize| &view.data[row * view.row_stride + first..][..count];
            for top in (0..view.rows).step_by(2) {
                (4..6).for_each(|ahead| fetch(view.data, (top + ahead) * view.row_stride + first, count));
                let below = if top + 1 < view.rows { row(top + 1) } else { &[0.0; PAIRS][..count] };
                line.iter_mut().zip(row(top)).zip(below).for_each(|((both, &low), &high)| *both = pair(low, high));
                for (panel, chunk) in (first / WIDTH..).zip(&line.as_chunks::<WIDTH>().0[..count.div_ceil(WIDTH)]) {
                    out[panel * stride + top / 2 * WIDTH..][..WIDTH].copy_from_slice(chunk);
                }
            }
        }
    } else {
        for column in 0..view.columns {
            fetch(view.data, (column + 2) * view.column_stride, view.rows);
            let (whole, odd) = view.data[column * view.column_stride..][..view.rows].as_chunks::<2>();
            line.iter_mut().zip(whole).for_each(|(both, &[low, high])| *both = pair(low, high));
            odd.iter().for_each(|&last| line[whole.len()] = pair(last, 0.0));
            let panel = out[column / WIDTH * stride..][..view.rows.div_ceil(2) * WIDTH].as_chunks_mut::<WIDTH>().0;
            panel.iter_mut().zip(&line).for_each(|(row, &both)| row[column % WIDTH] = both);
        }
    }
}

#[target_feature(enable = "avx512f,avx512bf16")]
fn tile(
    strip: &[[f32; ROWS]],
    panel: &[[f32; COLUMNS]],
    (out, stride): (&mut [f32], usize),
    (rows, columns): (usize, usize),
    add: bool,
) {
    (0..rows).for_each(|row| fetch(out, row * stride, COLUMNS));
    let mut sums = [[_mm512_setzero_ps(); 2]; ROWS];
    for (left, right) in strip.iter().zip(panel) {
        // SAFETY: any bits are a valid vector.
        let right = unsafe { transmute::<[f32; COLUMNS], [__m512bh; 2]>(*right) };
        for (sums, left) in sums.iter_mut().zip(left) {
            // SAFETY: as above.
            let left = unsafe { transmute::<__m512i, __m512bh>(_mm512_set1_epi32(left.to_bits().cast_signed())) };
            *sums = [_mm512_dpbf16_ps(sums[0], left, right[0]), _mm512_dpbf16_ps(sums[1], left, right[1])];
        }
    }
    for (row, sums) in sums.into_iter().enumerate().take(rows) {
        for (out, sum) in out[row * stride..][..columns].chunks_mut(LANES).zip(sums) {
            let (mask, out) = (u16::MAX >> (LANES - out.len()), out.as_mut_ptr());
            // SAFETY: the mask has a bit for each float of the chunk, and no other is touched.
            unsafe {
                let sum = if add { _mm512_add_ps(sum, _mm512_maskz_loadu_ps(mask, out)) } else { sum };
                _mm512_mask_storeu_ps(out, mask, sum);
            }
        }
    }
}
