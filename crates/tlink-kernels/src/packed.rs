//! The matrix product for operands that are larger than the caches, of any shape and either way round.
//!
//! The right operand is copied a block at a time to panels that stay in the second-level cache. Each few rows of the
//! left one then pass over all the panels from the first-level cache. So a weight is read from memory once.

use pulp::Simd;

use crate::matrix::{Matrix, View};
use crate::product::{TILE_ROWS, Tile, Update, prefetch, tile_of};
use crate::simd::{Isa, kernel};

/// The rows and columns in a block of the right operand, which fills half of a small second-level cache.
const DEPTH: usize = 256;
const BLOCK_COLUMNS: usize = 256;
/// The columns in a panel, for the widest vectors.
const WIDEST_PANEL: usize = 32;
/// How many rows ahead of a copy to fetch. The processor does not foresee a jump from one page to another.
const AHEAD: usize = 4;

/// Puts `left × right` in `out`: the values from its first element on, and the distance between its rows.
pub(crate) fn multiply(isa: Isa, left: View, right: View, (out, stride): (&mut [f32], usize), update: Update) {
    assert!(left.rows > 0 && left.columns > 0 && right.columns > 0 && left.columns == right.rows);
    assert!(left.is_in_bounds() && right.is_in_bounds());
    assert!([left, right].iter().all(|view| view.row_stride == 1 || view.column_stride == 1));
    assert!(right.columns <= stride && (left.rows - 1) * stride + right.columns <= out.len());
    blocks(isa, left, right, out, stride, update);
}

/// The same with the operands rounded to bfloat16, if this processor then takes less time.
pub(crate) fn multiply_rounded(isa: Isa, left: View, right: View, out: (&mut [f32], usize), update: Update) {
    #[cfg(target_arch = "x86_64")]
    if crate::bfloat16::available() {
        // SAFETY: the processor has the instructions.
        return unsafe { crate::bfloat16::multiply(left, right, out, update) };
    }
    multiply(isa, left, right, out, update);
}

kernel! {
    fn blocks<S>(simd, left: View, right: View, out: &mut [f32], out_stride: usize, update: Update) {
        let width = 2 * S::F32_LANES;
        let run = left.columns.div_ceil(left.columns.div_ceil(DEPTH));
        let mut panels = Matrix::scratch(BLOCK_COLUMNS.min(right.columns).div_ceil(width), run * width);
        // A few rows of a transposed operand would take a cache line for each column.
        let mut strips = (left.column_stride != 1).then(|| Matrix::scratch(left.rows.div_ceil(TILE_ROWS), run * TILE_ROWS));
        for inner in (0..left.columns).step_by(run) {
            let inner = inner..left.columns.min(inner + run);
            let (left, right) = (left.columns(inner.clone()), right.rows(inner.clone()));
            if let Some(strips) = &mut strips {
                for top in (0..left.rows).step_by(16 * TILE_ROWS) {
                    let part = left.rows(top..left.rows.min(top + 16 * TILE_ROWS));
                    pack(part.transposed(), TILE_ROWS, strips, top / TILE_ROWS);
                }
            }
            for first in (0..right.columns).step_by(BLOCK_COLUMNS) {
                let block = right.columns(first..right.columns.min(first + BLOCK_COLUMNS));
                pack(block, width, &mut panels, 0);
                for row in (0..left.rows).step_by(TILE_ROWS) {
                    let rows = TILE_ROWS.min(left.rows - row);
                    let strip = match &strips {
                        Some(strips) => View::new(strips.row(row / TILE_ROWS), inner.len(), rows, TILE_ROWS).transposed(),
                        None => left.rows(row..row + rows),
                    };
                    let out = &mut out[row * out_stride + first..];
                    let add = inner.start > 0 || update == Update::Add;
                    sweep(simd, strip, &panels, block.columns, (out, out_stride), add);
                }
            }
        }
    }
}

/// Copies each `width` columns of `view` to a row of `panels`, from row `first`. Zeros fill up the last panel.
#[inline(always)]
fn pack(view: View, width: usize, panels: &mut Matrix, first: usize) {
    let (out, stride) = panels.rows_from_mut(first);
    let whole = view.columns / width;
    if whole * width < view.columns {
        out[whole * stride..][..view.rows * width].fill(0.0);
    }
    if view.column_stride == 1 {
        for row in 0..view.rows {
            fetch(view.data, (row + AHEAD) * view.row_stride, view.columns);
            let chunks = view.data[row * view.row_stride..][..view.columns].chunks_exact(width);
            let rest = chunks.remainder();
            for (panel, chunk) in chunks.enumerate() {
                out[panel * stride + row * width..][..width].copy_from_slice(chunk);
            }
            if !rest.is_empty() {
                out[whole * stride + row * width..][..rest.len()].copy_from_slice(rest);
            }
        }
    } else {
        for column in 0..view.columns {
            fetch(view.data, (column + AHEAD) * view.column_stride, view.rows);
            let panel = out[column / width * stride..][..view.rows * width].chunks_exact_mut(width);
            for (row, &value) in panel.zip(&view.data[column * view.column_stride..][..view.rows]) {
                row[column % width] = value;
            }
        }
    }
}

/// Asks for `count` floats from `first`, which may lie past the end.
#[inline(always)]
pub(crate) fn fetch(values: &[f32], first: usize, count: usize) {
    for at in (0..count).step_by(16) {
        prefetch(values.as_ptr().wrapping_add(first + at));
    }
}

/// Multiplies up to [`TILE_ROWS`] rows by the panels, which hold `columns` columns.
#[inline(always)]
fn sweep<S: Simd>(
    simd: S,
    strip: View,
    panels: &Matrix,
    columns: usize,
    (out, stride): (&mut [f32], usize),
    add: bool,
) {
    let width = 2 * S::F32_LANES;
    assert!(strip.is_in_bounds() && (strip.rows - 1) * stride + columns <= out.len() && width <= WIDEST_PANEL);
    for column in (0..columns).step_by(width) {
        for row in 0..strip.rows {
            fetch(out, row * stride + column + width - 1, 1);
        }
        let at = Tile {
            left: strip.data.as_ptr(),
            left_row_stride: strip.row_stride,
            left_column_stride: strip.column_stride,
            right: panels.row(column / width)[..strip.columns * width].as_ptr(),
            right_stride: width,
            out: out[column..].as_mut_ptr(),
            out_stride: stride,
            depth: strip.columns,
            add,
        };
        if column + width <= columns {
            // SAFETY: the strip, the panel and these columns of the output have just been checked against their slices.
            unsafe { tile_of::<S, 2>(simd, strip.rows, at) };
            continue;
        }
        let mut edge = [[0.0; WIDEST_PANEL]; TILE_ROWS];
        let at = Tile { out: edge.as_flattened_mut().as_mut_ptr(), out_stride: WIDEST_PANEL, add: false, ..at };
        // SAFETY: as above, and `edge` holds a whole tile.
        unsafe { tile_of::<S, 2>(simd, strip.rows, at) };
        for (row, edge) in edge[..strip.rows].iter().enumerate() {
            for (out, value) in out[row * stride..][column..columns].iter_mut().zip(edge) {
                *out = if add { *out + value } else { *value };
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use candle_core::{DType, Device, Tensor};

    use super::*;
    use crate::testing::{assert_close, noise, values};

    type Multiply = fn(Isa, View, View, (&mut [f32], usize), Update);

    /// On operands that bfloat16 holds exactly, or on any.
    fn assert_matches_candle(multiply: Multiply, exact: bool, tolerance: f32) {
        let operand = |shape, seed| match noise(shape, seed) {
            any if exact => any.to_dtype(DType::BF16).unwrap().to_dtype(DType::F32).unwrap(),
            any => any,
        };
        for (rows, depth, columns) in
            [(1, 1, 1), (7, 3, 2), (101, 259, 33), (13, 17, 300), (12, 512, 64), (260, 515, 17)]
        {
            let (left, right) = (operand((rows, depth), 1), operand((depth, columns), 2));
            let (start, expected) = (noise((rows, columns), 3), left.matmul(&right).unwrap());
            let [a, a_turned, b, b_turned] = [&left, &left.t().unwrap(), &right, &right.t().unwrap()].map(values);
            for isa in Isa::available() {
                for left in [View::dense(&a, depth), View::dense(&a_turned, rows).transposed()] {
                    for right in [View::dense(&b, columns), View::dense(&b_turned, depth).transposed()] {
                        let found = |update| {
                            let mut out = values(&start);
                            multiply(isa, left, right, (&mut out, columns), update);
                            Tensor::from_vec(out, (rows, columns), &Device::Cpu).unwrap()
                        };
                        assert_close(&found(Update::Replace), &expected, tolerance);
                        assert_close(&found(Update::Add), &(&expected + &start).unwrap(), tolerance);
                    }
                }
            }
        }
    }

    #[test]
    fn every_instruction_set_matches_candle_either_way_round() {
        assert_matches_candle(multiply, false, 3e-6);
    }

    #[test]
    fn a_rounded_product_loses_only_its_operands_last_bits() {
        assert_matches_candle(multiply_rounded, true, 3e-6);
        assert_matches_candle(multiply_rounded, false, 1e-2);
    }
}
