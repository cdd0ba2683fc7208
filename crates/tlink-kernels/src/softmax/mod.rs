//! The skip-gram's output layer: a softmax over the whole vocabulary, with its loss and gradients.

mod cpu;

use candle_core::{Result, Tensor, Var, bail};

use crate::autograd::plain;
use crate::simd::Isa;

/// A class that a row should predict, and how much that counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    /// The row of the weight.
    pub class: u32,
    /// The factor on this target's cross-entropy.
    pub weight: f32,
}

/// A loss and its gradients.
#[derive(Debug)]
#[non_exhaustive]
pub struct SoftmaxLoss {
    /// The weighted sum of cross-entropies.
    pub loss: f32,
    /// Its gradient with respect to the input.
    pub input: Tensor,
    /// Its gradient with respect to the weight.
    pub weight: Tensor,
}

/// The cross-entropy of a softmax layer, for an input of `[rows, inputs]` and a weight of `[classes, inputs + 1]` with
/// the bias last.
///
/// Each row has a factor and any number of targets, which all share its one softmax. The loss and the gradients are
/// found together, a few rows at a time, so the logits of the batch are never stored.
pub fn softmax_loss(input: &Tensor, weight: &Tensor, targets: &[(f32, &[Target])]) -> Result<SoftmaxLoss> {
    let ((rows, inputs), (classes, span)) = (input.dims2()?, weight.dims2()?);
    if rows * inputs * classes == 0 || span != inputs + 1 || targets.len() != rows {
        bail!("softmax: {:?} with {} targets does not fit {:?}", input.shape(), targets.len(), weight.shape());
    }
    if targets.iter().flat_map(|row| row.1).any(|target| target.class as usize >= classes) {
        bail!("softmax: a target is not among the {classes} classes");
    }
    let (input, weight) = (plain(input)?, plain(weight)?);
    if input.device().is_cpu() {
        cpu::softmax_loss(Isa::best(), &input, &weight, targets)
    } else {
        reference(&input, &weight, targets)
    }
}

/// The same in candle ops. A GPU runs this.
fn reference(input: &Tensor, weight: &Tensor, targets: &[(f32, &[Target])]) -> Result<SoftmaxLoss> {
    let (device, classes) = (input.device(), weight.dim(0)?);
    let (input, weight) = (Var::from_tensor(input)?, Var::from_tensor(weight)?);
    let logits = crate::affine::reference(&input, &weight.t()?)?;
    let mut wanted = vec![0.0; logits.elem_count()];
    for (row, (factor, targets)) in targets.iter().enumerate() {
        targets.iter().for_each(|target| wanted[row * classes + target.class as usize] += factor * target.weight);
    }
    // Summed here, since candle's scatters take one GPU thread for a whole list of places.
    let wanted = Tensor::from_vec(wanted, logits.shape(), device)?;
    let loss = (candle_nn::ops::log_softmax(&logits, 1)? * wanted)?.sum_all()?.neg()?;
    let mut gradients = loss.backward()?;
    let (Some(input), Some(weight)) = (gradients.remove(&input), gradients.remove(&weight)) else {
        bail!("softmax: no gradient")
    };
    Ok(SoftmaxLoss { loss: loss.to_scalar()?, input, weight })
}

#[cfg(test)]
mod tests {
    use candle_core::Device;

    use super::*;
    use crate::testing::{assert_close, noise};

    fn assert_matches_reference(path: impl Fn(&Tensor, &Tensor, &[(f32, &[Target])]) -> Result<SoftmaxLoss>) {
        for (rows, inputs, classes) in [(1, 1, 2), (5, 3, 7), (131, 25, 450)] {
            let (x, w) = ((noise((rows, inputs), 1) * 8.0).unwrap(), noise((classes, inputs + 1), 2));
            let target =
                |row: usize, k: usize| Target { class: ((row * 31 + k * k) % classes) as u32, weight: 1.0 + k as f32 };
            let lists: Vec<Vec<Target>> =
                (0..rows).map(|row| (0..(row + 1) % 5).map(|k| target(row, k)).collect()).collect();
            let targets: Vec<_> =
                lists.iter().enumerate().map(|(row, list)| (1.0 / (1 + row % 3) as f32, &list[..])).collect();
            let (found, expected) = (path(&x, &w, &targets).unwrap(), reference(&x, &w, &targets).unwrap());
            assert!((found.loss / expected.loss - 1.0).abs() < 1e-5, "{} against {}", found.loss, expected.loss);
            assert_close(&found.input, &expected.input, 1e-5);
            assert_close(&found.weight, &expected.weight, 1e-5);
        }
    }

    #[test]
    fn every_instruction_set_matches_the_reference() {
        for isa in Isa::available() {
            assert_matches_reference(|x, w, targets| cpu::softmax_loss(isa, x, w, targets));
        }
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn gpu_matches_the_reference() {
        let gpu = Device::new_cuda(0).unwrap();
        assert_matches_reference(|x, w, targets| softmax_loss(&x.to_device(&gpu)?, &w.to_device(&gpu)?, targets));
    }
}
