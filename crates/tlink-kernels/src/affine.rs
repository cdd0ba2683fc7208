//! A dense layer.

use candle_core::{Device, Result, Tensor, bail};

use crate::autograd::{plain, with_backward};
use crate::host::Floats;
use crate::matrix::{Matrix, View};
use crate::product::{Update, product};
use crate::simd::{Isa, add_scaled};

/// `input × weight + bias`, for an input of `[rows, inputs]` and a weight of `[inputs + 1, outputs]` whose last row is
/// the bias.
///
/// Unlike candle's product it stays on the calling thread, so that threads which each have a slice of a batch do not
/// contend for one pool.
pub fn affine(input: &Tensor, weight: &Tensor) -> Result<Tensor> {
    let ((rows, inputs), (weight_rows, outputs)) = (input.dims2()?, weight.dims2()?);
    if weight_rows != inputs + 1 || rows * inputs * outputs == 0 {
        bail!("affine: an input of {:?} does not fit a weight of {:?}", input.shape(), weight.shape());
    }
    if input.device().is_cpu() { fused(Isa::best(), input, weight) } else { reference(input, weight) }
}

pub(crate) fn reference(input: &Tensor, weight: &Tensor) -> Result<Tensor> {
    let inputs = input.dim(1)?;
    input
        .contiguous()?
        .matmul(&weight.narrow(0, 0, inputs)?.contiguous()?)?
        .broadcast_add(&weight.narrow(0, inputs, 1)?)
}

fn fused(isa: Isa, input: &Tensor, weight: &Tensor) -> Result<Tensor> {
    let ((rows, inputs), outputs) = (input.dims2()?, weight.dim(1)?);
    let (x, w) = (plain(input)?, plain(weight)?);
    let (x, w) = (Floats::of(&x)?, Floats::of(&w)?);
    let w = Matrix::padded(View::dense(&w, outputs), isa.pad(outputs));
    let mut out = Matrix::scratch(rows, isa.pad(outputs));
    (0..rows).for_each(|row| out.row_mut(row).copy_from_slice(w.row(inputs)));
    product(isa, View::dense(&x, inputs), w.view().rows(0..inputs), &mut out, 0, Update::Add);
    let out = Tensor::from_vec(out.to_vec(outputs), (rows, outputs), &Device::Cpu)?;

    with_backward(out, input, weight, move |gradient, x, w| {
        let (gradient, x, w) = (Floats::of(gradient)?, Floats::of(x)?, Floats::of(w)?);
        let gradient = View::dense(&gradient, outputs);
        let transposed = Matrix::padded(View::dense(&w, outputs).rows(0..inputs).transposed(), isa.pad(inputs));
        let mut dx = Matrix::scratch(rows, isa.pad(inputs));
        product(isa, gradient, transposed.view(), &mut dx, 0, Update::Replace);

        let gradient = Matrix::padded(gradient, isa.pad(outputs));
        let mut dw = Matrix::zeros(inputs + 1, isa.pad(outputs));
        product(isa, View::dense(&x, inputs).transposed(), gradient.view(), &mut dw, 0, Update::Replace);
        (0..rows).for_each(|row| add_scaled(isa, dw.row_mut(inputs), 1.0, gradient.row(row)));
        Ok((
            Tensor::from_vec(dx.to_vec(inputs), (rows, inputs), &Device::Cpu)?,
            Tensor::from_vec(dw.to_vec(outputs), (inputs + 1, outputs), &Device::Cpu)?,
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_finite_differences, assert_same_op, noise};

    #[test]
    fn every_instruction_set_matches_the_reference() {
        for (rows, inputs, outputs) in [(1, 1, 1), (7, 3, 2), (13, 209, 33), (400, 17, 48), (8, 450, 129)] {
            let (x, w) = (noise((rows, inputs), 1), noise((inputs + 1, outputs), 2));
            for isa in Isa::available() {
                assert_same_op(&x, &w, |x, w| fused(isa, x, w), reference, 2e-6);
            }
        }
    }

    #[test]
    fn gradients_match_finite_differences() {
        assert_finite_differences(&noise((3, 4), 1), &noise((5, 2), 2), affine);
    }

    #[test]
    fn honours_strides_and_offsets() {
        let x = noise((6, 9), 1).narrow(0, 1, 4).unwrap().t().unwrap();
        let w = noise((8, 3), 2).narrow(0, 2, 5).unwrap();
        crate::testing::assert_close(&affine(&x, &w).unwrap(), &reference(&x, &w).unwrap(), 2e-6);
    }
}
