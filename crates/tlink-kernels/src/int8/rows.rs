//! A left operand in 8 bits. Each row has a scale of its own, so no result depends on what else is in a batch.

use candle_core::{Result, Tensor, bail};

use super::product::{Packed, ROW_BLOCK, TOP, byte};
use crate::autograd::plain;
use crate::host::Floats;
use crate::matrix::View;
use crate::simd::{Isa, kernel};

pub(super) struct Rows {
    bytes: Vec<u8>,
    depth: usize,
    /// What 1 stands for in each row.
    pub scales: Vec<f32>,
}

impl Rows {
    /// Rounds the rows of some matrices, side by side, for a product with `right`.
    pub fn round(isa: Isa, parts: &[&Tensor], right: &Packed) -> Result<Self> {
        let shapes = parts.iter().map(|part| part.dims2()).collect::<Result<Vec<_>>>()?;
        let (count, width) =
            (shapes.first().map_or(0, |shape| shape.0), shapes.iter().map(|shape| shape.1).sum::<usize>());
        if shapes.iter().any(|shape| shape.0 != count) || width != right.rows {
            bail!("inputs of {shapes:?} do not fit a weight of {} rows", right.rows);
        }
        let parts = parts.iter().map(|part| plain(part)).collect::<Result<Vec<_>>>()?;
        let floats = parts.iter().map(Floats::of).collect::<Result<Vec<_>>>()?;
        let parts = floats.iter().zip(shapes).map(|(values, (rows, width))| View::new(values, rows, width, width));
        Ok(Self::of_views(isa, &Vec::from_iter(parts), right))
    }

    /// The same for matrices that are known to fit, and whose columns are neighbours in memory.
    pub fn of_views(isa: Isa, parts: &[View], right: &Packed) -> Self {
        let (count, zero, depth) = (parts.first().map_or(0, |part| part.rows), right.path.zero(), right.depth);
        let mut rows = Self { bytes: vec![zero; (count + ROW_BLOCK) * depth], depth, scales: vec![0.0; count] };
        round(isa, parts, zero, &mut rows);
        rows
    }

    /// So many rows from `first`, and any more that fill their last block.
    pub fn blocks(&self, first: usize, count: usize) -> &[u8] {
        &self.bytes[first * self.depth..][..count.next_multiple_of(ROW_BLOCK) * self.depth]
    }
}

kernel! {
    fn round<S>(_simd, parts: &[View], zero: u8, rows: &mut Rows) {
        for (row, (mut bytes, scale)) in rows.bytes.chunks_exact_mut(rows.depth).zip(&mut rows.scales).enumerate() {
            // Sizes are in the order of their bits, and the greatest of whole numbers is found a vector at a time.
            let mut top = 1e-20f32.to_bits();
            for part in parts {
                top = part.data[row * part.row_stride..][..part.columns].iter().fold(top, |top, value| top.max(value.abs().to_bits()));
            }
            let factor = TOP / f32::from_bits(top);
            for part in parts {
                let own = bytes.split_off_mut(..part.columns).unwrap_or_default();
                own.iter_mut().zip(&part.data[row * part.row_stride..]).for_each(|(rounded, value)| *rounded = byte(value * factor, zero));
            }
            *scale = f32::from_bits(top) / TOP;
        }
    }
}
