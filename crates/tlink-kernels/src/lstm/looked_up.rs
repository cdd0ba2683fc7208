//! The LSTM for prediction on a CPU, straight from the tables of embeddings.
//!
//! With nothing to keep for a backward pass it does a third less arithmetic than [`lstm`](super::lstm). A small table
//! is multiplied by its weights once, and not again for each token. And the gates lie side by side, where padding each
//! to whole vectors would turn 100 units into 112 with AVX-512.

use candle_core::{Device, Result, Tensor, bail};

use super::schedule::Schedule;
use super::{Direction, States, check_shapes};
use crate::autograd::plain;
use crate::host::Floats;
use crate::matrix::{Matrix, View};
use crate::product::{Update, product};
use crate::simd::{Isa, kernel, sigmoid, tanh, vectors, vectors_mut};

/// The most rows of a table that is multiplied first. It must not depend on the batch, or the sums' last bits would.
const SMALL: usize = 64;

/// [`lstm`](super::lstm) over the rows that [`gather`](crate::gather) would give, with no gradient.
pub fn lstm_looked_up(
    lookups: &[(&Tensor, &[u32])],
    features: &[f32],
    weight: &Tensor,
    lengths: &[usize],
    direction: Direction,
    states: States,
) -> Result<Tensor> {
    let (tokens, width) = crate::gather::shape(lookups, features)?;
    check_shapes((tokens, width), weight, lengths)?;
    if !weight.device().is_cpu() {
        bail!("lstm: only a CPU reads straight from the tables");
    }
    run(Isa::best(), lookups, features, weight, &Schedule::new(lengths, direction, states))
}

pub(super) fn run(
    isa: Isa,
    lookups: &[(&Tensor, &[u32])],
    features: &[f32],
    weight: &Tensor,
    schedule: &Schedule,
) -> Result<Tensor> {
    let (units, weight, extra) = (weight.dim(1)? / 4, plain(weight)?, features.len() / schedule.tokens.len());
    let (weight, width) = (Floats::of(&weight)?, isa.pad(4 * units));
    let tables = lookups.iter().map(|(table, _)| Floats::of(table)).collect::<Result<Vec<_>>>()?;
    let mut parts = Vec::from_iter(
        lookups.iter().zip(&tables).map(|((table, ids), all)| (View::dense(all, table.dims()[1]), *ids)),
    );

    // tanh(x) is 2 × sigmoid(2x) − 1, so one function activates all four gates.
    let lay_out = |rows: &mut dyn Iterator<Item = usize>| {
        let rows = Vec::from_iter(rows);
        let mut matrix = Matrix::zeros(rows.len(), width);
        for (place, row) in rows.into_iter().enumerate() {
            matrix.row_mut(place)[..4 * units].copy_from_slice(&weight[row * 4 * units..][..4 * units]);
            matrix.row_mut(place)[2 * units..3 * units].iter_mut().for_each(|value| *value *= 2.0);
        }
        matrix
    };
    let small = (0..parts.len()).filter(|&part| parts[part].0.rows <= SMALL).max_by_key(|&part| parts[part].0.columns);
    let first = units + parts[..small.unwrap_or(0)].iter().map(|part| part.0.columns).sum::<usize>();
    let (small, bias) = (small.map(|part| parts.remove(part)), weight.len() / (4 * units) - 1);
    let skipped = first..first + small.map_or(0, |part| part.0.columns);
    // Where each token's gates start: the bias, and its row of the small table times that table's weights.
    let mut starts = lay_out(&mut std::iter::repeat_n(bias, small.map_or(1, |part| part.0.rows)));
    if let Some((table, _)) = small {
        product(isa, table, lay_out(&mut skipped.clone()).view(), &mut starts, 0, Update::Add);
    }
    let weights = lay_out(&mut (0..bias).filter(|row| !skipped.contains(row)));

    let (sequences, depth, padded) = (schedule.steps[0].len(), weights.view().rows, isa.pad(units));
    // A gate's last vector runs on into the next gate, and the hidden state's into the input, which is written after it.
    let (mut joined, mut cells) = (Matrix::zeros(sequences, depth.max(padded)), Matrix::zeros(sequences, padded));
    let mut gates = Matrix::zeros(sequences, width.max(3 * units + padded));
    let mut out = vec![0.0; schedule.output_rows * units];
    for step in &schedule.steps {
        for (i, token) in schedule.tokens[step.clone()].iter().map(|&token| token as usize).enumerate() {
            let mut rest = &mut joined.row_mut(i)[units..depth];
            for (table, ids) in &parts {
                let own = &table.data[ids[token] as usize * table.columns..][..table.columns];
                rest.split_off_mut(..own.len()).expect("the widths add up").copy_from_slice(own);
            }
            rest.copy_from_slice(&features[token * extra..][..extra]);
            gates.row_mut(i)[..width].copy_from_slice(starts.row(small.map_or(0, |part| part.1[token] as usize)));
        }
        // Before the first step the hidden state is zero.
        let inner = if step.start == 0 { units..depth } else { 0..depth };
        if !inner.is_empty() {
            let left = joined.view().rows(0..step.len()).columns(inner.clone());
            product(isa, left, weights.view().rows(inner), &mut gates, 0, Update::Add);
        }
        for (i, output) in schedule.outputs[step.clone()].iter().enumerate() {
            advance(isa, units, gates.row_mut(i), cells.row_mut(i), &mut joined.row_mut(i)[..padded]);
            if let Some(row) = output {
                out[*row as usize * units..][..units].copy_from_slice(&joined.row(i)[..units]);
            }
        }
    }
    Tensor::from_vec(out, (schedule.output_rows, units), &Device::Cpu)
}

kernel! {
    /// One step of one sequence.
    fn advance<S>(simd, units: usize, gates: &mut [f32], cell: &mut [f32], hidden: &mut [f32]) {
        for value in vectors_mut::<S>(gates) {
            *value = sigmoid(simd, *value);
        }
        let [input, forget, candidate, output] = [0, 1, 2, 3].map(|gate| vectors::<S>(&gates[gate * units..]));
        for (j, (cell, hidden)) in vectors_mut::<S>(cell).iter_mut().zip(vectors_mut::<S>(hidden)).enumerate() {
            let candidate = simd.mul_add_e_f32s(candidate[j], simd.splat_f32s(2.0), simd.splat_f32s(-1.0));
            *cell = simd.mul_add_e_f32s(forget[j], *cell, simd.mul_f32s(input[j], candidate));
            *hidden = simd.mul_f32s(output[j], tanh(simd, *cell));
        }
    }
}
