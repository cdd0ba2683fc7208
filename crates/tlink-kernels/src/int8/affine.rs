//! A dense layer for prediction.

use candle_core::{Device, Result, Tensor, bail};

use super::product::{Aligned, Packed, Path, ROW_BLOCK};
use super::rows::Rows;
use crate::simd::{Isa, kernel};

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
        let (isa, Self { weight, bias }) = (Isa::best(), self);
        let rows = Rows::round(isa, &[input], weight)?;
        let (mut sums, mut out) =
            (Aligned::new(0, ROW_BLOCK * weight.width()), vec![0.0; rows.scales.len() * bias.len()]);
        for (row, out) in out.chunks_exact_mut(bias.len()).enumerate() {
            if row.is_multiple_of(ROW_BLOCK) {
                weight.multiply(rows.blocks(row, ROW_BLOCK), false, &mut sums);
            }
            restore(isa, &sums[row % ROW_BLOCK * weight.width()..], rows.scales[row], &weight.scales, bias, out);
        }
        Tensor::from_vec(out, (rows.scales.len(), bias.len()), &Device::Cpu)
    }
}

kernel! {
    fn restore<S>(_simd, sums: &[i32], scale: f32, scales: &[f32], bias: &[f32], out: &mut [f32]) {
        for (((out, &sum), own), bias) in out.iter_mut().zip(sums).zip(scales).zip(bias) {
            *out = sum as f32 * (scale * own) + bias;
        }
    }
}
