//! A dense layer for prediction.

use candle_core::{Device, Result, Tensor, bail};

use super::product::{Aligned, Packed, Path, ROW_BLOCK};
use super::rows::Rows;
use crate::matrix::{Matrix, View};
use crate::simd::{Isa, kernel};

/// A greater weight leaves the cache between uses, so it multiplies more rows at each.
const CACHED_BYTES: usize = 256 << 10;

/// An [`affine`](crate::affine) layer, with weights and inputs rounded to 8 bits.
#[derive(Debug)]
pub struct Int8Affine {
    weight: Packed,
    bias: Vec<f32>,
}

impl Int8Affine {
    /// Takes a weight whose last row is the bias.
    pub fn new(weight: &Tensor) -> Result<Self> {
        Self::with(Path::best(), weight)
    }

    pub(super) fn with(path: Path, weight: &Tensor) -> Result<Self> {
        let ((rows, outputs), values) = (weight.dims2()?, weight.flatten_all()?.to_vec1::<f32>()?);
        if rows < 2 || outputs == 0 {
            bail!("affine: {:?} is no layer's weight", weight.shape());
        }
        let weight = Packed::new(path, (rows - 1, outputs), |row, column| values[row * outputs + column]);
        Ok(Self { weight, bias: values[(rows - 1) * outputs..].into() })
    }

    /// A row of outputs for each row of `input`.
    pub fn apply(&self, input: &Tensor) -> Result<Tensor> {
        let (isa, outputs) = (Isa::best(), self.bias.len());
        let rows = Rows::round(isa, &[input], &self.weight)?;
        let mut out = vec![0.0; rows.scales.len() * outputs];
        self.multiply(isa, &rows, (&mut out, outputs));
        Tensor::from_vec(out, (rows.scales.len(), outputs), &Device::Cpu)
    }

    /// The same for an input that is known to fit.
    pub(crate) fn apply_to(&self, isa: Isa, input: View) -> Matrix {
        let mut out = Matrix::scratch(input.rows, self.bias.len());
        self.multiply(isa, &Rows::of_views(isa, &[input], &self.weight), out.rows_from_mut(0));
        out
    }

    /// The shape of the weight that it was made from.
    pub(crate) fn dims(&self) -> [usize; 2] {
        [self.weight.rows + 1, self.bias.len()]
    }

    fn multiply(&self, isa: Isa, rows: &Rows, (out, stride): (&mut [f32], usize)) {
        let (Self { weight, bias }, count, width) = (self, rows.scales.len(), self.weight.width());
        let block = if weight.depth * width > CACHED_BYTES { 6 * ROW_BLOCK } else { ROW_BLOCK };
        let mut sums = Aligned::new(0, block * width);
        for (row, &scale) in rows.scales.iter().enumerate() {
            if row.is_multiple_of(block) {
                weight.multiply(rows.blocks(row, block.min(count - row)), false, &mut sums);
            }
            restore(isa, &sums[row % block * width..], scale, &weight.scales, bias, &mut out[row * stride..]);
        }
    }
}

kernel! {
    fn restore<S>(_simd, sums: &[i32], scale: f32, scales: &[f32], bias: &[f32], out: &mut [f32]) {
        for (((out, &sum), own), bias) in out.iter_mut().zip(sums).zip(scales).zip(bias) {
            *out = sum as f32 * (scale * own) + bias;
        }
    }
}
