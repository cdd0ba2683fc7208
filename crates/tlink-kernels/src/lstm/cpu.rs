//! The LSTM on one CPU thread: one product and one pass over the gates for each step.
//!
//! Each gate is padded to whole vectors. The padding has zero weights, so it changes nothing.

use candle_core::{Device, Result, Tensor};

use super::schedule::Schedule;
use crate::autograd::{needs_gradient, plain, with_backward};
use crate::host::Floats;
use crate::matrix::{Matrix, View};
use crate::product::{Update, product};
use crate::simd::{Isa, add_scaled, flush, kernel, sigmoid, tanh, vectors, vectors_mut};

/// Tokens whose share of the weights' gradient is taken in one product, while they are still in the cache.
const GRADIENT_RUN: usize = 144;

pub(super) fn lstm(isa: Isa, input: &Tensor, weight: &Tensor, schedule: Schedule) -> Result<Tensor> {
    let ((tokens, inputs), units) = (input.dims2()?, weight.dim(1)? / 4);
    let pass = Pass { isa, inputs, units, padded: isa.pad(units), schedule };
    let (x, w) = (plain(input)?, plain(weight)?);
    let (out, tape) = pass.forward(&Floats::of(&x)?, &Floats::of(&w)?, needs_gradient(input, weight));
    let out = Tensor::from_vec(out, (pass.schedule.output_rows, units), &Device::Cpu)?;
    with_backward(out, input, weight, move |gradient, _, w| {
        let (dx, dw) = pass.backward(&Floats::of(gradient)?, &Floats::of(w)?, &tape);
        Ok((Tensor::from_vec(dx, (tokens, inputs), &Device::Cpu)?, Tensor::from_vec(dw, w.shape(), &Device::Cpu)?))
    })
}

struct Pass {
    isa: Isa,
    inputs: usize,
    units: usize,
    padded: usize,
    schedule: Schedule,
}

/// What the forward pass saves, a row for each packed position.
struct Tape {
    /// The previous hidden state, the token's input, and a 1 for the bias.
    joined: Matrix,
    /// The four gates after their activations.
    gates: Matrix,
    /// The previous cell state.
    cells: Matrix,
}

impl Pass {
    fn depth(&self) -> usize {
        self.units + self.inputs + 1
    }

    /// Without `keep`, every step reuses the first rows of the tape, which then stays in the cache.
    fn forward(&self, input: &[f32], weight: &[f32], keep: bool) -> (Vec<f32>, Tape) {
        let &Self { isa, inputs, units, padded, ref schedule } = self;
        let mut weights = Matrix::zeros(self.depth(), 4 * padded);
        for (i, gate) in weight.chunks_exact(units).enumerate() {
            weights.row_mut(i / 4)[i % 4 * padded..][..units].copy_from_slice(gate);
        }
        let sequences = schedule.steps[0].len();
        let rows = if keep { schedule.tokens.len() } else { sequences };
        let mut tape = Tape {
            joined: Matrix::scratch(rows, self.depth()),
            gates: Matrix::scratch(rows, 4 * padded),
            cells: Matrix::scratch(rows, padded),
        };
        let (mut hidden, mut cell) = (Matrix::zeros(sequences, padded), Matrix::zeros(sequences, padded));
        let mut out = vec![0.0; schedule.output_rows * units];
        for step in &schedule.steps {
            let first = if keep { step.start } else { 0 };
            for (i, &token) in schedule.tokens[step.clone()].iter().enumerate() {
                let joined = tape.joined.row_mut(first + i);
                joined[..units].copy_from_slice(&hidden.row(i)[..units]);
                joined[units..units + inputs].copy_from_slice(&input[token as usize * inputs..][..inputs]);
                joined[units + inputs] = 1.0;
            }
            let joined = tape.joined.view().rows(first..first + step.len());
            product(isa, joined, weights.view(), &mut tape.gates, first, Update::Replace);
            for (i, output) in schedule.outputs[step.clone()].iter().enumerate() {
                let (gates, previous) = (tape.gates.row_mut(first + i), tape.cells.row_mut(first + i));
                advance(isa, gates, previous, cell.row_mut(i), hidden.row_mut(i));
                if let Some(row) = output {
                    out[*row as usize * units..][..units].copy_from_slice(&hidden.row(i)[..units]);
                }
            }
        }
        (out, tape)
    }

    /// The gradients of the input and of the weight.
    fn backward(&self, gradient: &[f32], weight: &[f32], tape: &Tape) -> (Vec<f32>, Vec<f32>) {
        let &Self { isa, inputs, units, padded, ref schedule } = self;
        let width = isa.pad(units + inputs);
        let mut transposed = Matrix::zeros(4 * padded, width);
        for gate in 0..4 {
            let block =
                View::dense(weight, 4 * units).rows(0..units + inputs).columns(gate * units..(gate + 1) * units);
            transposed.write(gate * padded, block.transposed());
        }
        let sequences = schedule.steps[0].len();
        // Rows of sequences that have not been reached yet stay zero, as their gradients are.
        let (mut d_joined, mut d_cell) = (Matrix::zeros(sequences, width), Matrix::zeros(sequences, padded));
        let (mut dx, mut dw) = (vec![0.0; schedule.tokens.len() * inputs], Matrix::zeros(self.depth(), 4 * padded));
        // The gates' gradients fill from the bottom, in packed order, until a run is ready.
        let capacity = GRADIENT_RUN + sequences;
        let (mut d_gates, mut first) = (Matrix::scratch(capacity, 4 * padded), capacity);
        for step in schedule.steps.iter().rev() {
            first -= step.len();
            for (i, at) in step.clone().enumerate() {
                if let Some(row) = schedule.outputs[at] {
                    add_scaled(isa, d_joined.row_mut(i), 1.0, &gradient[row as usize * units..][..units]);
                }
                let (gates, previous) = (tape.gates.row(at), tape.cells.row(at));
                retreat(isa, gates, previous, d_joined.row(i), d_cell.row_mut(i), d_gates.row_mut(first + i));
            }
            let fresh = d_gates.view().rows(first..first + step.len());
            product(isa, fresh, transposed.view(), &mut d_joined, 0, Update::Replace);
            for (i, &token) in schedule.tokens[step.clone()].iter().enumerate() {
                dx[token as usize * inputs..][..inputs].copy_from_slice(&d_joined.row(i)[units..units + inputs]);
            }
            if first < sequences || step.start == 0 {
                let joined = tape.joined.view().rows(step.start..step.start + capacity - first);
                product(isa, joined.transposed(), d_gates.view().rows(first..capacity), &mut dw, 0, Update::Add);
                first = capacity;
            }
        }
        let mut unpadded = Vec::with_capacity(weight.len());
        for i in 0..4 * self.depth() {
            unpadded.extend_from_slice(&dw.row(i / 4)[i % 4 * padded..][..units]);
        }
        (dx, unpadded)
    }
}

kernel! {
    /// One step of one sequence. It activates `gates` in place, and saves the old `cell` in `previous`.
    fn advance<S>(simd, gates: &mut [f32], previous: &mut [f32], cell: &mut [f32], hidden: &mut [f32]) {
        let (gates, previous) = (vectors_mut::<S>(gates), vectors_mut::<S>(previous));
        let (cell, hidden) = (vectors_mut::<S>(cell), vectors_mut::<S>(hidden));
        let n = cell.len();
        // Short loops of independent work overlap better than one loop with a long chain.
        for (k, gate) in gates.chunks_exact_mut(n).enumerate() {
            for value in gate {
                *value = if k == 2 { tanh(simd, *value) } else { sigmoid(simd, *value) };
            }
        }
        for j in 0..n {
            previous[j] = cell[j];
            cell[j] = simd.mul_add_e_f32s(gates[n + j], cell[j], simd.mul_f32s(gates[j], gates[2 * n + j]));
            hidden[j] = simd.mul_f32s(gates[3 * n + j], tanh(simd, cell[j]));
        }
    }
}

kernel! {
    /// The same step backwards. It moves `d_cell` to the step before.
    fn retreat<S>(simd, gates: &[f32], previous: &[f32], d_hidden: &[f32], d_cell: &mut [f32], d_gates: &mut [f32]) {
        const NEGLIGIBLE: f32 = 1e-18;
        let (gates, previous, d_hidden) = (vectors::<S>(gates), vectors::<S>(previous), vectors::<S>(d_hidden));
        let (d_cell, d_gates) = (vectors_mut::<S>(d_cell), vectors_mut::<S>(d_gates));
        let (n, one) = (d_cell.len(), simd.splat_f32s(1.0));
        for j in 0..n {
            let [input, forget, candidate, output] = [gates[j], gates[n + j], gates[2 * n + j], gates[3 * n + j]];
            let squashed = tanh(simd, simd.mul_add_e_f32s(forget, previous[j], simd.mul_f32s(input, candidate)));
            let through = simd.mul_f32s(d_hidden[j], output);
            let dc = simd.mul_add_e_f32s(through, simd.negate_mul_add_e_f32s(squashed, squashed, one), d_cell[j]);
            let (written, kept) = (simd.mul_f32s(dc, input), simd.mul_f32s(dc, forget));
            let factors = [
                (simd.mul_f32s(written, candidate), simd.sub_f32s(one, input)),
                (simd.mul_f32s(kept, previous[j]), simd.sub_f32s(one, forget)),
                (written, simd.negate_mul_add_e_f32s(candidate, candidate, one)),
                (simd.mul_f32s(through, squashed), simd.sub_f32s(one, output)),
            ];
            for (k, (a, b)) in factors.into_iter().enumerate() {
                d_gates[k * n + j] = flush(simd, simd.mul_f32s(a, b), NEGLIGIBLE);
            }
            d_cell[j] = flush(simd, kept, NEGLIGIBLE);
        }
    }
}
