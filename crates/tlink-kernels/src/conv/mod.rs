//! Convolution over tokens, with ReLU and max pooling, as one operation.
//!
//! candle's own `conv1d` gives wrong gradients on the CPU for a batch above one.

mod cpu;
mod reference;

use candle_core::{Result, Tensor, bail};

use crate::simd::Isa;

/// Each filter's strongest response in each sequence, or zero if none is positive: `[sequences, filters]`.
///
/// The sequences lie one after another in `input`, `[tokens, inputs]`. `weight` is `[filters, width × inputs + 1]`,
/// with the bias last. A sequence shorter than the width is extended with zeros.
pub fn convolve_and_pool(input: &Tensor, weight: &Tensor, lengths: &[usize]) -> Result<Tensor> {
    let ((tokens, inputs), (filters, span)) = (input.dims2()?, weight.dims2()?);
    if filters == 0 || inputs == 0 || span <= inputs || (span - 1) % inputs != 0 {
        bail!("convolution: an input of {:?} does not fit a weight of {:?}", input.shape(), weight.shape());
    }
    if tokens == 0 || lengths.contains(&0) || lengths.iter().sum::<usize>() != tokens {
        bail!("convolution: the lengths must be positive and add up to the {tokens} tokens");
    }
    if input.device().is_cpu() {
        cpu::convolve_and_pool(Isa::best(), input, weight, lengths)
    } else {
        reference::convolve_and_pool(input, weight, lengths)
    }
}

#[cfg(test)]
mod tests {
    use candle_core::Device;

    use super::*;
    use crate::testing::{assert_close, assert_finite_differences, assert_same_op, noise, values};

    /// Lengths, inputs, width and filters.
    const CASES: [(&[usize], usize, usize, usize); 4] =
        [(&[1], 1, 1, 1), (&[2, 9, 3, 1], 5, 3, 7), (&[250, 4, 100], 3, 5, 33), (&[12, 20], 110, 4, 40)];

    #[test]
    fn every_instruction_set_matches_the_reference() {
        for (lengths, inputs, width, filters) in CASES {
            let (x, w) = (noise((lengths.iter().sum(), inputs), 1), noise((filters, width * inputs + 1), 2));
            for isa in Isa::available() {
                let fused = |x: &Tensor, w: &Tensor| cpu::convolve_and_pool(isa, x, w, lengths);
                assert_same_op(&x, &w, fused, |x, w| reference::convolve_and_pool(x, w, lengths), 3e-6);
            }
        }
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn gpu_matches_the_cpu() {
        let gpu = Device::new_cuda(0).unwrap();
        for (lengths, inputs, width, filters) in CASES {
            let (x, w) = (noise((lengths.iter().sum(), inputs), 1), noise((filters, width * inputs + 1), 2));
            let on_gpu = |x: &Tensor, w: &Tensor| convolve_and_pool(&x.to_device(&gpu)?, &w.to_device(&gpu)?, lengths);
            assert_same_op(&x, &w, on_gpu, |x, w| convolve_and_pool(x, w, lengths), 1e-4);
        }
    }

    #[test]
    fn the_forward_pass_is_candles_convolution() {
        let (x, w) = (noise((9, 4), 1), noise((6, 13), 2));
        let kernel =
            w.narrow(1, 0, 12).unwrap().reshape((6, 3, 4)).unwrap().transpose(1, 2).unwrap().contiguous().unwrap();
        let responses = x.t().unwrap().unsqueeze(0).unwrap().contiguous().unwrap().conv1d(&kernel, 0, 1, 1, 1).unwrap();
        let expected = (responses.max(2).unwrap() + w.narrow(1, 12, 1).unwrap().t().unwrap()).unwrap().relu().unwrap();
        assert_close(&convolve_and_pool(&x, &w, &[9]).unwrap(), &expected, 2e-6);
    }

    #[test]
    fn gradients_match_finite_differences() {
        assert_finite_differences(&noise((11, 3), 1), &noise((4, 10), 2), |x, w| convolve_and_pool(x, w, &[5, 2, 4]));
    }

    #[test]
    fn tied_windows_share_one_gradient() {
        let x = candle_core::Var::new(&[[1f32], [1.0], [1.0]], &Device::Cpu).unwrap();
        let out = convolve_and_pool(&x, &Tensor::new(&[[2f32, 0.0]], &Device::Cpu).unwrap(), &[3]).unwrap();
        assert_eq!(values(out.backward().unwrap().get(&x).unwrap()), [2.0, 0.0, 0.0]);
    }
}
