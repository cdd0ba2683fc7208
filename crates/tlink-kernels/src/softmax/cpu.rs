//! The softmax on one CPU thread.
//!
//! The logits are held transposed, a class to a row and an input row to a vector lane. The large weight is then read
//! where it lies in all three products, and the sums over classes need no shuffles.

use candle_core::{Device, Result, Tensor};

use super::{SoftmaxLoss, Target};
use crate::host::Floats;
use crate::matrix::{Matrix, View};
use crate::product::{Update, product};
use crate::simd::{Isa, exp, kernel, vectors, vectors_mut};

/// The most input rows whose logits are held at a time.
const BLOCK: usize = 64;
/// Classes that go through two stages together, while they are in the first-level cache.
const RUN: usize = 96;

pub(super) fn softmax_loss(
    isa: Isa,
    input: &Tensor,
    weight: &Tensor,
    targets: &[(f32, &[Target])],
) -> Result<SoftmaxLoss> {
    let (inputs, (classes, span)) = (input.dim(1)?, weight.dims2()?);
    let (x, w) = (Floats::of(input)?, Floats::of(weight)?);
    let weights = View::dense(&w, span);
    let runs = || (0..classes).step_by(RUN).map(|first| first..classes.min(first + RUN));
    let (mut loss, mut dx, mut dw) = (0.0, Vec::with_capacity(x.len()), Matrix::scratch(classes, isa.pad(span)));
    let mut update = Update::Replace;
    for (x, targets) in x.chunks(BLOCK * inputs).zip(targets.chunks(BLOCK)) {
        let (rows, lanes) = (targets.len(), isa.pad(targets.len()));
        let mut joined = Matrix::padded(View::dense(x, inputs), isa.pad(span));
        (0..rows).for_each(|row| joined.row_mut(row)[inputs] = 1.0);
        let transposed = Matrix::padded(joined.view().columns(0..span).transposed(), lanes);

        let mut logits = Matrix::scratch(classes, lanes);
        let (mut most, mut sums) = ([f32::NEG_INFINITY; BLOCK], [0.0; BLOCK]);
        for run in runs() {
            product(isa, weights.rows(run.clone()), transposed.view(), &mut logits, run.start, Update::Replace);
            raise(isa, &logits, run, &mut most[..lanes]);
        }
        let wanted: Vec<f32> = (0..rows)
            .map(|row| targets[row].1.iter().map(|t| t.weight * (logits.row(t.class as usize)[row] - most[row])).sum())
            .collect();
        exponentiate(isa, &mut logits, classes, &most[..lanes], &mut sums[..lanes]);

        // A logit's gradient is `scale × (e^logit - sum × its share of the targets)`. The scale waits for the products.
        let mut scales = [0.0; BLOCK];
        for (row, &(factor, targets)) in targets.iter().enumerate() {
            let total: f32 = targets.iter().map(|target| target.weight).sum();
            loss += factor * (total * sums[row].ln() - wanted[row]);
            scales[row] = factor * total / sums[row];
            if total > 0.0 {
                targets.iter().for_each(|t| logits.row_mut(t.class as usize)[row] -= sums[row] * t.weight / total);
            }
            joined.row_mut(row).iter_mut().for_each(|value| *value *= scales[row]);
        }
        let mut d_transposed = Matrix::zeros(inputs, lanes);
        for run in runs() {
            let (errors, weights) = (logits.view().rows(run.clone()), weights.rows(run.clone()).columns(0..inputs));
            product(isa, weights.transposed(), errors, &mut d_transposed, 0, Update::Add);
            product(isa, errors.columns(0..rows), joined.view(), &mut dw, run.start, update);
        }
        for (row, scale) in scales[..rows].iter().enumerate() {
            dx.extend((0..inputs).map(|column| scale * d_transposed.row(column)[row]));
        }
        update = Update::Add;
    }
    Ok(SoftmaxLoss {
        loss,
        input: Tensor::from_vec(dx, input.shape(), &Device::Cpu)?,
        weight: Tensor::from_vec(dw.to_vec(span), weight.shape(), &Device::Cpu)?,
    })
}

kernel! {
    fn raise<S>(simd, logits: &Matrix, classes: std::ops::Range<usize>, most: &mut [f32]) {
        for class in classes {
            for (most, &logit) in vectors_mut::<S>(most).iter_mut().zip(vectors::<S>(logits.row(class))) {
                *most = simd.max_f32s(*most, logit);
            }
        }
    }
}

kernel! {
    fn exponentiate<S>(simd, logits: &mut Matrix, classes: usize, most: &[f32], sums: &mut [f32]) {
        let (most, sums) = (vectors::<S>(most), vectors_mut::<S>(sums));
        for class in 0..classes {
            for ((logit, &most), sum) in vectors_mut::<S>(logits.row_mut(class)).iter_mut().zip(most).zip(&mut *sums) {
                *logit = exp(simd, simd.sub_f32s(*logit, most));
                *sum = simd.add_f32s(*sum, *logit);
            }
        }
    }
}
