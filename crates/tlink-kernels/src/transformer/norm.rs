//! Layer normalisation (Ba et al., 2016). A weight is the gain followed by the bias.

use crate::matrix::Matrix;
use crate::simd::{Isa, kernel, sum_over};

/// What the backward pass needs.
pub(super) struct Norm {
    /// The rows with a mean of zero and a variance of one.
    standard: Matrix,
    /// The factor that made each so.
    scales: Vec<f32>,
}

impl Norm {
    /// Normalises each row of `input`.
    pub fn forward(isa: Isa, input: Matrix, weight: &[f32], epsilon: f32) -> (Matrix, Self) {
        let mut out = Matrix::scratch(input.view().rows, input.view().columns);
        let mut norm = Self { standard: input, scales: Vec::new() };
        forward(isa, &mut norm, weight, epsilon, &mut out);
        (out, norm)
    }

    /// Turns the gradient of the output into that of the input, and returns that of the weight.
    pub fn backward(&self, isa: Isa, weight: &[f32], gradient: &mut Matrix) -> Vec<f32> {
        let mut for_weight = vec![0.0; weight.len()];
        backward(isa, self, weight, gradient, &mut for_weight);
        for_weight
    }
}

kernel! {
    fn forward<S>(_simd, norm: &mut Norm, weight: &[f32], epsilon: f32, out: &mut Matrix) {
        let (gain, bias) = weight.split_at(weight.len() / 2);
        let width = gain.len() as f32;
        for row in 0..out.view().rows {
            let values = norm.standard.row_mut(row);
            let mean = sum_over(values, values, |x, _| x) / width;
            let variance = sum_over(values, values, |x, _| (x - mean) * (x - mean)) / width;
            let scale = (variance + epsilon).sqrt().recip();
            for (((value, out), gain), bias) in values.iter_mut().zip(out.row_mut(row)).zip(gain).zip(bias) {
                *value = (*value - mean) * scale;
                *out = *value * gain + bias;
            }
            norm.scales.push(scale);
        }
    }
}

kernel! {
    fn backward<S>(_simd, norm: &Norm, weight: &[f32], gradient: &mut Matrix, for_weight: &mut [f32]) {
        let (for_gain, for_bias) = for_weight.split_at_mut(weight.len() / 2);
        let width = for_gain.len() as f32;
        for (row, scale) in norm.scales.iter().enumerate() {
            let (standard, gradient) = (norm.standard.row(row), gradient.row_mut(row));
            let sums = for_gain.iter_mut().zip(&mut *for_bias);
            for (((gradient, value), gain), (for_gain, for_bias)) in gradient.iter_mut().zip(standard).zip(weight).zip(sums) {
                *for_gain += *gradient * value;
                *for_bias += *gradient;
                *gradient *= gain;
            }
            let mean = sum_over(gradient, gradient, |gradient, _| gradient) / width;
            let along = sum_over(gradient, standard, |gradient, value| gradient * value) / width;
            for (gradient, value) in gradient.iter_mut().zip(standard) {
                *gradient = (*gradient - mean - along * value) * scale;
            }
        }
    }
}
