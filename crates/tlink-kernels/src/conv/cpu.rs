//! The convolution on one CPU thread. A window is a run of the input's own memory, so nothing is unfolded.

use std::ops::Range;

use candle_core::{Device, Result, Tensor};

use crate::autograd::{plain, with_backward};
use crate::host::Floats;
use crate::matrix::{Matrix, View};
use crate::product::{Update, product};
use crate::simd::{Isa, add_scaled, kernel};

/// Windows whose responses are held at a time, so that they are pooled while still in the cache.
const RUN: usize = 192;

pub(super) fn convolve_and_pool(isa: Isa, input: &Tensor, weight: &Tensor, lengths: &[usize]) -> Result<Tensor> {
    let (inputs, (filters, span)) = (input.dim(1)?, weight.dims2()?);
    let (x, w) = (plain(input)?, plain(weight)?);
    let (x, w) = (Floats::of(&x)?, Floats::of(&w)?);
    let depth = span - 1;
    let weights = Matrix::padded(View::dense(&w, span).transposed(), isa.pad(filters));
    let mut responses = Matrix::scratch(RUN, isa.pad(filters));

    let mut out = vec![f32::NEG_INFINITY; lengths.len() * filters];
    // For each output, the floats of the input under the winning window. None if ReLU passes no gradient.
    let mut winners: Vec<Option<Range<usize>>> = Vec::with_capacity(out.len());
    let (mut places, mut start) = (vec![0; filters], 0);
    for (&length, best) in lengths.iter().zip(out.chunks_exact_mut(filters)) {
        // The zeros after a short sequence add nothing, so its one window is simply shallower.
        let reach = depth.min(length * inputs);
        let windows = View::new(&x[start..], length - reach / inputs + 1, reach, inputs);
        places.fill(0);
        for first in (0..windows.rows).step_by(RUN) {
            let run = windows.rows(first..windows.rows.min(first + RUN));
            product(isa, run, weights.view().rows(0..reach), &mut responses, 0, Update::Replace);
            (0..run.rows).for_each(|row| keep_best(isa, responses.row(row), (first + row) as u32, best, &mut places));
        }
        for ((best, bias), &place) in best.iter_mut().zip(weights.row(depth)).zip(&places) {
            *best = (*best + bias).max(0.0);
            let begin = start + place as usize * inputs;
            winners.push((*best > 0.0).then_some(begin..begin + reach));
        }
        start += length * inputs;
    }
    let out = Tensor::from_vec(out, (lengths.len(), filters), &Device::Cpu)?;

    with_backward(out, input, weight, move |gradient, input, weight| {
        let (gradient, x, w) = (Floats::of(gradient)?, Floats::of(input)?, Floats::of(weight)?);
        let (gradient, x, w) = (&*gradient, &*x, &*w);
        let (mut dx, mut dw) = (vec![0.0; x.len()], vec![0.0; w.len()]);
        for (filter, (dw, w)) in dw.chunks_exact_mut(span).zip(w.chunks_exact(span)).enumerate() {
            for (&gradient, winner) in gradient.iter().zip(&winners).skip(filter).step_by(filters) {
                if let Some(window) = winner.clone().filter(|_| gradient != 0.0) {
                    add_scaled(isa, dw, gradient, &x[window.clone()]);
                    add_scaled(isa, &mut dx[window], gradient, w);
                    dw[depth] += gradient;
                }
            }
        }
        Ok((Tensor::from_vec(dx, input.shape(), &Device::Cpu)?, Tensor::from_vec(dw, weight.shape(), &Device::Cpu)?))
    })
}

kernel! {
    fn keep_best<S>(_simd, responses: &[f32], place: u32, best: &mut [f32], places: &mut [u32]) {
        for ((best, winner), &response) in best.iter_mut().zip(places).zip(responses) {
            let better = response > *best;
            *winner = if better { place } else { *winner };
            *best = if better { response } else { *best };
        }
    }
}
