//! Dropout whose mask is a function of a seed, so that it repeats exactly and is never stored.

use candle_core::{CpuStorage, CustomOp1, Device, Layout, Result, Shape, Tensor, bail};

use crate::simd::{Isa, kernel};

/// One draw of a dropout mask, the same on every device.
#[derive(Clone, Copy, Debug)]
pub struct Dropout {
    seed: u32,
    /// An element is kept if its hash is at least this.
    floor: u32,
    scale: f32,
    columns: usize,
}

impl Dropout {
    /// Zeroes each element with probability `rate`, which must be below 1, and scales up the others.
    pub fn new(rate: f32, seed: u32) -> Self {
        let floor = (f64::from(rate) * 2f64.powi(32)) as u32;
        Self { seed: hash(seed), floor, scale: 1.0 / (1.0 - rate), columns: usize::MAX }
    }

    /// Leaves alone all but the first `columns` columns.
    pub fn first_columns(self, columns: usize) -> Self {
        Self { columns, ..self }
    }

    /// Applies the mask to a matrix. Applied to the gradient of the result, it gives the gradient of the matrix.
    pub fn apply(self, matrix: &Tensor) -> Result<Tensor> {
        if self.floor == 0 { Ok(matrix.clone()) } else { matrix.contiguous()?.apply_op1(self) }
    }

    /// Applies the mask to the elements of a matrix from number `first` on, in whatever column.
    #[inline(always)]
    pub(crate) fn apply_from(self, first: usize, values: &mut [f32]) {
        if self.floor > 0 {
            for (i, value) in values.iter_mut().enumerate() {
                *value *= self.factor(first + i);
            }
        }
    }

    #[inline(always)]
    fn factor(self, element: usize) -> f32 {
        if hash(self.seed.wrapping_add(element as u32)) >= self.floor { self.scale } else { 0.0 }
    }
}

/// The finishing step of MurmurHash3. `cuda/kernels.cu` has the same one.
#[inline(always)]
fn hash(mut x: u32) -> u32 {
    x = (x ^ (x >> 16)).wrapping_mul(0x85eb_ca6b);
    x = (x ^ (x >> 13)).wrapping_mul(0xc2b2_ae35);
    x ^ (x >> 16)
}

/// Seeded values from -0.5 to 0.5, on which to compare two kernels.
pub(crate) fn noise(shape: (usize, usize), seed: u32, device: &Device) -> Result<Tensor> {
    let values = (0..shape.0 * shape.1).map(|i| hash(hash(seed).wrapping_add(i as u32)) as f32 / 2f32.powi(32) - 0.5);
    Tensor::from_vec(values.collect(), shape, device)
}

kernel! {
    fn mask<S>(_simd, dropout: Dropout, input: &[f32], width: usize, out: &mut [f32]) {
        for (i, (out, value)) in out.iter_mut().zip(input).enumerate() {
            *out = value * dropout.factor(i);
        }
        if dropout.columns < width {
            for (out, input) in out.chunks_exact_mut(width).zip(input.chunks_exact(width)) {
                out[dropout.columns..].copy_from_slice(&input[dropout.columns..]);
            }
        }
    }
}

impl CustomOp1 for Dropout {
    fn name(&self) -> &'static str {
        "tlink-dropout"
    }

    fn cpu_fwd(&self, storage: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let Some((begin, end)) = layout.contiguous_offsets() else { bail!("dropout: the input is not contiguous") };
        let mut out = vec![0.0; end - begin];
        mask(Isa::best(), *self, &storage.as_slice()?[begin..end], layout.shape().dims2()?.1, &mut out);
        Ok((CpuStorage::F32(out), layout.shape().clone()))
    }

    #[cfg(feature = "cuda")]
    fn cuda_fwd(
        &self,
        storage: &candle_core::CudaStorage,
        layout: &Layout,
    ) -> Result<(candle_core::CudaStorage, Shape)> {
        let (count, width) = (layout.shape().elem_count(), layout.shape().dims2()?.1);
        let numbers = [width as u32, self.columns.min(width) as u32, self.seed, self.floor, self.scale.to_bits()];
        // SAFETY: thread `i` of the kernel reads and writes element `i` alone, and both buffers hold `count`.
        let out = unsafe { crate::cuda::launch("dropout", count, &numbers, &[(storage, layout)], count)? };
        Ok((out, layout.shape().clone()))
    }

    fn bwd(&self, _: &Tensor, _: &Tensor, gradient: &Tensor) -> Result<Option<Tensor>> {
        self.apply(gradient).map(Some)
    }
}

#[cfg(test)]
mod tests {
    use candle_core::{DType, Var};

    use super::*;
    use crate::testing::values;

    #[test]
    fn drops_its_share_and_passes_the_gradient_through_the_same_mask() {
        let ones = Var::ones((500, 21), DType::F32, &Device::Cpu).unwrap();
        let out = Dropout::new(0.75, 7).first_columns(20).apply(&ones).unwrap();
        assert_eq!(values(&out.narrow(1, 20, 1).unwrap()), [1.0; 500]);
        let masked = values(&out.narrow(1, 0, 20).unwrap());
        assert!(masked.iter().all(|&value| value == 0.0 || value == 4.0));
        assert!((2350..2650).contains(&masked.iter().filter(|&&value| value > 0.0).count()));
        assert_eq!(values(out.sum_all().unwrap().backward().unwrap().get(&ones).unwrap()), values(&out));
        assert_ne!(values(&Dropout::new(0.75, 8).first_columns(20).apply(&ones).unwrap()), values(&out));
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn gpu_draws_the_same_mask() {
        let (x, dropout) = (crate::testing::noise((33, 7), 1), Dropout::new(0.5, 3).first_columns(5));
        let on_gpu = dropout.apply(&x.to_device(&Device::new_cuda(0).unwrap()).unwrap()).unwrap();
        assert_eq!(values(&on_gpu), values(&dropout.apply(&x).unwrap()));
    }
}
