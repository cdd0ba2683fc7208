//! Adam (Kingma and Ba, 2014), without weight decay, and with moments that can be saved.

use candle_core::{CpuStorage, InplaceOp1, Layout, Result, Tensor, Var, bail};
use rayon::prelude::*;

use crate::host::Floats;
use crate::simd::{Isa, add_scaled, kernel};

const FIRST_DECAY: f32 = 0.9;
const SECOND_DECAY: f32 = 0.999;
const EPSILON: f32 = 1e-8;
/// The floats of a parameter that one task updates. Their summed gradient stays in the cache.
const CHUNK: usize = 16 * 1024;

/// One part of the gradient of a matrix.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Gradient {
    /// A value for every element.
    Dense(Tensor),
    /// Values for some rows, which may repeat.
    Rows {
        /// The row of the matrix for each row of `values`.
        ids: Vec<u32>,
        /// The gradient of a [`gather`](crate::gather).
        values: Tensor,
        /// The column of `values` at which this matrix's part starts.
        column: usize,
    },
}

/// Adam's running means for one parameter.
#[derive(Debug)]
pub struct Moments {
    /// The mean of the gradient.
    pub first: Var,
    /// The mean of its square.
    pub second: Var,
}

impl Moments {
    /// The moments before the first step.
    pub fn zeros(parameter: &Tensor) -> Result<Self> {
        let zeros = || Var::zeros(parameter.shape(), parameter.dtype(), parameter.device());
        Ok(Self { first: zeros()?, second: zeros()? })
    }
}

/// One step of Adam.
#[derive(Clone, Copy, Debug)]
pub struct Adam {
    /// The learning rate, corrected for the bias of the first moment.
    rate: f32,
    /// The correction of the root of the second moment.
    correction: f32,
}

impl Adam {
    /// The step with this number, counted from 1.
    pub fn new(rate: f32, step: u64) -> Self {
        let unbias = |decay: f32| 1.0 / (1.0 - f64::from(decay).powf(step as f64));
        Self { rate: rate * unbias(FIRST_DECAY) as f32, correction: unbias(SECOND_DECAY).sqrt() as f32 }
    }

    /// Updates a matrix by the sum of `gradients`, taken in their order, so the result does not depend on threads.
    pub fn update(self, parameter: &Var, moments: &Moments, gradients: &[Gradient]) -> Result<()> {
        let (rows, width) = parameter.dims2()?;
        let fits = |gradient: &Gradient| match gradient {
            Gradient::Dense(values) => values.dims() == [rows, width],
            Gradient::Rows { ids, values, column } => {
                matches!(*values.dims(), [n, columns] if n == ids.len() && column + width <= columns)
                    && ids.iter().all(|&id| (id as usize) < rows)
            }
        };
        if !gradients.iter().all(fits)
            || moments.first.dims() != [rows, width]
            || moments.second.dims() != [rows, width]
        {
            bail!("adam: a gradient or a moment does not fit a parameter of {:?}", parameter.shape());
        }
        if parameter.device().is_cpu() {
            self.fused(Isa::best(), parameter, moments, gradients)
        } else {
            self.reference(parameter, moments, gradients)
        }
    }

    /// The same in candle ops. A GPU runs this.
    fn reference(self, parameter: &Var, moments: &Moments, gradients: &[Gradient]) -> Result<()> {
        let mut sum = parameter.zeros_like()?;
        for gradient in gradients {
            sum = match gradient {
                Gradient::Dense(values) => (sum + values)?,
                Gradient::Rows { ids, values, column } => {
                    let values = values.narrow(1, *column, parameter.dim(1)?)?.contiguous()?;
                    sum.index_add(&Tensor::new(ids.as_slice(), parameter.device())?, &values, 0)?
                }
            };
        }
        let blend =
            |old: &Var, new: &Tensor, decay: f32| (old.detach() * f64::from(decay))? + (new * f64::from(1.0 - decay))?;
        let (first, second) =
            (blend(&moments.first, &sum, FIRST_DECAY)?, blend(&moments.second, &sum.sqr()?, SECOND_DECAY)?);
        let change =
            ((&first * f64::from(self.rate))? / second.sqrt()?.affine(self.correction.into(), EPSILON.into())?)?;
        parameter.set(&(parameter.detach() - change)?)?;
        moments.first.set(&first)?;
        moments.second.set(&second)
    }

    fn fused(self, isa: Isa, parameter: &Var, moments: &Moments, gradients: &[Gradient]) -> Result<()> {
        let width = parameter.dim(1)?;
        let tensors =
            gradients.iter().map(|(Gradient::Dense(values) | Gradient::Rows { values, .. })| values.contiguous());
        let tensors = tensors.collect::<Result<Vec<_>>>()?;
        let borrowed = tensors.iter().map(Floats::of).collect::<Result<Vec<_>>>()?;
        let parts: Vec<(&Gradient, &[f32])> = gradients.iter().zip(borrowed.iter().map(|floats| &**floats)).collect();
        let rows = CHUNK.div_ceil(width);
        modify(parameter, |values| {
            modify(&moments.first, |first| {
                modify(&moments.second, |second| {
                    let size = rows * width;
                    let chunks = (values.par_chunks_mut(size), first.par_chunks_mut(size), second.par_chunks_mut(size));
                    chunks.into_par_iter().enumerate().for_each(|(chunk, (values, first, second))| {
                        let mut sum = vec![0.0; values.len()];
                        parts.iter().for_each(|&(gradient, floats)| {
                            add_part(isa, &mut sum, chunk * rows, width, gradient, floats)
                        });
                        step(isa, self, &sum, values, first, second);
                    });
                    Ok(())
                })
            })
        })
    }
}

/// Adds to `sum`, which holds the rows from `first`, its share of one gradient.
fn add_part(isa: Isa, sum: &mut [f32], first: usize, width: usize, gradient: &Gradient, floats: &[f32]) {
    match gradient {
        Gradient::Dense(_) => add_scaled(isa, sum, 1.0, &floats[first * width..]),
        Gradient::Rows { ids, values, column } => {
            let (rows, stride) = (first..first + sum.len() / width, values.dims()[1]);
            for (token, &id) in ids.iter().enumerate().filter(|(_, id)| rows.contains(&(**id as usize))) {
                add_scaled(
                    isa,
                    &mut sum[(id as usize - first) * width..][..width],
                    1.0,
                    &floats[token * stride + column..],
                );
            }
        }
    }
}

kernel! {
    fn step<S>(_simd, adam: Adam, gradient: &[f32], values: &mut [f32], first: &mut [f32], second: &mut [f32]) {
        // The moments of a word that is not seen decay for ever, and would become denormal.
        const NEGLIGIBLE: f32 = 1e-30;
        for (((value, first), second), &gradient) in values.iter_mut().zip(first).zip(second).zip(gradient) {
            let gradient = if gradient.abs() < 1e-15 { 0.0 } else { gradient };
            let mean = FIRST_DECAY * *first + (1.0 - FIRST_DECAY) * gradient;
            let square = SECOND_DECAY * *second + (1.0 - SECOND_DECAY) * gradient * gradient;
            *first = if mean.abs() < NEGLIGIBLE { 0.0 } else { mean };
            *second = if square < NEGLIGIBLE { 0.0 } else { square };
            *value -= adam.rate * mean / (square.sqrt() * adam.correction + EPSILON);
        }
    }
}

/// Lends a variable's floats for writing. candle allows that only inside an in-place op.
fn modify(variable: &Var, change: impl FnOnce(&mut [f32]) -> Result<()>) -> Result<()> {
    struct Once<F>(std::cell::Cell<Option<F>>);
    impl<F: FnOnce(&mut [f32]) -> Result<()>> InplaceOp1 for Once<F> {
        fn name(&self) -> &'static str {
            "tlink-adam"
        }

        fn cpu_fwd(&self, storage: &mut CpuStorage, layout: &Layout) -> Result<()> {
            match (storage, layout.contiguous_offsets(), self.0.take()) {
                (CpuStorage::F32(values), Some((begin, end)), Some(change)) => change(&mut values[begin..end]),
                _ => bail!("adam: expected contiguous 32-bit floats"),
            }
        }
    }
    variable.inplace_op1(&Once(Some(change).into()))
}

#[cfg(test)]
mod tests {
    use candle_core::Device;
    use candle_nn::{AdamW, Optimizer, ParamsAdamW};

    use super::*;
    use crate::testing::{assert_close, noise};

    fn assert_matches_candles_adam(device: &Device, update: impl Fn(Adam, &Var, &Moments, &[Gradient]) -> Result<()>) {
        let (start, ids) = (noise((2500, 7), 1), vec![2499, 3, 2499, 0]);
        let (found, expected) =
            (Var::from_tensor(&start.to_device(device).unwrap()).unwrap(), Var::from_tensor(&start).unwrap());
        let moments = Moments::zeros(&found).unwrap();
        let settings = ParamsAdamW { lr: 0.01, weight_decay: 0.0, ..Default::default() };
        let mut candle = AdamW::new(vec![expected.clone()], settings).unwrap();
        for step in 1..=4 {
            let (dense, rows) = (noise((2500, 7), 10 + step), noise((4, 10), 20 + step));
            let looked_up = expected.index_select(&Tensor::new(ids.as_slice(), &Device::Cpu).unwrap(), 0).unwrap();
            let losses =
                [(expected.as_tensor() * &dense).unwrap(), (looked_up * rows.narrow(1, 2, 7).unwrap()).unwrap()];
            candle.backward_step(&Tensor::cat(&losses, 0).unwrap().sum_all().unwrap()).unwrap();
            let gradients = [
                Gradient::Dense(dense.to_device(device).unwrap()),
                Gradient::Rows { ids: ids.clone(), values: rows.to_device(device).unwrap(), column: 2 },
            ];
            update(Adam::new(0.01, step.into()), &found, &moments, &gradients).unwrap();
        }
        assert_close(&found, &expected, 5e-6);
    }

    #[test]
    fn every_path_matches_candles_adam() {
        assert_matches_candles_adam(&Device::Cpu, Adam::reference);
        for isa in Isa::available() {
            assert_matches_candles_adam(&Device::Cpu, |adam, p, moments, gradients| {
                adam.fused(isa, p, moments, gradients)
            });
        }
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn gpu_matches_candles_adam() {
        assert_matches_candles_adam(&Device::new_cuda(0).unwrap(), Adam::update);
    }
}
