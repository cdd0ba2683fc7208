//! The encoder on one CPU thread. Activations and their gradients go from layer to layer without becoming tensors.

use candle_core::{Device, Result, Tensor};

use super::attention::Attention;
use super::norm::Norm;
use super::{Mixing, Sequences, Stack, Sublayer, gelu};
use crate::autograd::{needs_gradient, plain, with_backward_of_many};
use crate::host::Floats;
use crate::matrix::{Matrix, View};
use crate::packed::{multiply, multiply_rounded};
use crate::product::Update;
use crate::simd::{Isa, add_scaled, kernel};
use crate::{Dropout, Int8Affine};

pub(super) fn transformer(
    isa: Isa,
    input: &Tensor,
    stack: &Stack,
    sequences: Sequences,
    rows: &[u32],
) -> Result<Tensor> {
    let ((tokens, columns), weights) = (input.dims2()?, stack.weights());
    let (width, training) = (columns / 2, weights.iter().any(|weight| needs_gradient(input, weight)));
    let run = Run { isa, stack: stack.map(plain)?, sequences, training };

    let embeddings = plain(input)?;
    let embeddings = Floats::of(&embeddings)?;
    let mut sum = Matrix::scratch(tokens, width);
    for (token, both) in embeddings.chunks_exact(columns).enumerate() {
        sum.row_mut(token).copy_from_slice(&both[..width]);
        add_scaled(isa, sum.row_mut(token), 1.0, &both[width..]);
    }
    let (mut states, first_norm) = Norm::forward(isa, sum, &Floats::of(&run.stack.norm)?, stack.epsilon);
    drop_states(isa, stack.dropout, &run.sequences, &mut states);
    let mut kept = Vec::new();
    for sublayer in &run.stack.sublayers {
        let activations;
        (states, activations) = run.forward(sublayer, states)?;
        kept.extend(training.then_some(activations));
    }
    let out = rows.iter().map(|&row| states.row(row as usize)).collect::<Vec<_>>().concat();
    let (out, rows) = (Tensor::from_vec(out, (rows.len(), width), &Device::Cpu)?, rows.to_vec());

    with_backward_of_many(out, input, &weights, move |for_rows| {
        let mut gradient = Matrix::zeros(tokens, width);
        for (&row, values) in rows.iter().zip(Floats::of(for_rows)?.chunks_exact(width)) {
            add_scaled(isa, gradient.row_mut(row as usize), 1.0, values);
        }
        let mut for_weights = Vec::new();
        for (sublayer, activations) in run.stack.sublayers.iter().zip(&kept).rev() {
            for_weights.extend(run.backward(sublayer, activations, &mut gradient)?.into_iter().rev());
        }
        drop_states(isa, run.stack.dropout, &run.sequences, &mut gradient);
        for_weights.push(first_norm.backward(isa, &Floats::of(&run.stack.norm)?, &mut gradient));

        let for_input = (0..2 * tokens).map(|half| gradient.row(half / 2)).collect::<Vec<_>>().concat();
        let for_weights = for_weights.into_iter().rev().zip(run.stack.weights());
        let for_weights = for_weights.map(|(values, weight)| Tensor::from_vec(values, weight.shape(), &Device::Cpu));
        Ok((Tensor::from_vec(for_input, (tokens, columns), &Device::Cpu)?, for_weights.collect::<Result<_>>()?))
    })
}

struct Run {
    isa: Isa,
    stack: Stack,
    sequences: Sequences,
    training: bool,
}

/// What a sublayer keeps for the backward pass, a row for each token.
struct Activations {
    input: Matrix,
    /// The queries, keys and values, or GELU's slopes.
    inner: Matrix,
    mixed: Matrix,
    norm: Norm,
}

impl Run {
    fn forward(&self, sublayer: &Sublayer, input: Matrix) -> Result<(Matrix, Activations)> {
        let (isa, tokens) = (self.isa, input.view().rows);
        let rounded = sublayer.rounded.as_deref().filter(|_| !self.training);
        let mut inner = self.affine(input.view(), &sublayer.inner, rounded.map(|both| &both[0]))?;
        let mixed = match sublayer.mixing {
            Mixing::Attention { heads, dropout } => self.attention(heads, dropout, &inner).forward(),
            Mixing::Gelu => {
                let mut mixed = Matrix::scratch(tokens, inner.view().columns);
                gelu::forward(isa, &mut inner, &mut mixed);
                mixed
            }
        };
        let mut sum = self.affine(mixed.view(), &sublayer.outer, rounded.map(|both| &both[1]))?;
        drop_states(isa, sublayer.dropout, &self.sequences, &mut sum);
        (0..tokens).for_each(|token| add_scaled(isa, sum.row_mut(token), 1.0, input.row(token)));
        let (out, norm) = Norm::forward(isa, sum, &Floats::of(&sublayer.norm)?, self.stack.epsilon);
        Ok((out, Activations { input, inner, mixed, norm }))
    }

    /// Turns the gradient of the output into that of the input, and returns those of the three weights.
    fn backward(&self, sublayer: &Sublayer, kept: &Activations, gradient: &mut Matrix) -> Result<[Vec<f32>; 3]> {
        let (isa, mixed) = (self.isa, kept.mixed.view());
        let for_norm = kept.norm.backward(isa, &Floats::of(&sublayer.norm)?, gradient);
        let mut for_change = Matrix::padded(gradient.view(), gradient.view().columns);
        drop_states(isa, sublayer.dropout, &self.sequences, &mut for_change);
        let mut for_mixed = Matrix::scratch(mixed.rows, mixed.columns);
        let for_outer = self.affine_backward(mixed, &sublayer.outer, &for_change, &mut for_mixed, Update::Replace)?;
        match sublayer.mixing {
            Mixing::Attention { heads, dropout } => {
                for_mixed = self.attention(heads, dropout, &kept.inner).backward(for_mixed.view());
            }
            Mixing::Gelu => gelu::backward(isa, &kept.inner, &mut for_mixed),
        }
        let for_inner = self.affine_backward(kept.input.view(), &sublayer.inner, &for_mixed, gradient, Update::Add)?;
        Ok([for_inner, for_outer, for_norm])
    }

    fn attention<'a>(&'a self, heads: usize, dropout: Dropout, projected: &'a Matrix) -> Attention<'a> {
        Attention { isa: self.isa, sequences: &self.sequences, heads, dropout, projected: projected.view() }
    }

    fn multiply(&self, left: View, right: View, out: (&mut [f32], usize), update: Update) {
        let multiply = if self.stack.bfloat16 { multiply_rounded } else { multiply };
        multiply(self.isa, left, right, out, update);
    }

    fn affine(&self, input: View, weight: &Tensor, rounded: Option<&Int8Affine>) -> Result<Matrix> {
        if let Some(rounded) = rounded {
            return Ok(rounded.apply_to(self.isa, input));
        }
        let (outputs, values) = (weight.dim(1)?, Floats::of(weight)?);
        let (weight, bias) = values.split_at(input.columns * outputs);
        let mut out = Matrix::scratch(input.rows, outputs);
        (0..input.rows).for_each(|row| out.row_mut(row).copy_from_slice(bias));
        self.multiply(input, View::dense(weight, outputs), out.rows_from_mut(0), Update::Add);
        Ok(out)
    }

    /// Puts the gradient of the input in `for_input`, and returns that of the weight.
    fn affine_backward(
        &self,
        input: View,
        weight: &Tensor,
        gradient: &Matrix,
        for_input: &mut Matrix,
        update: Update,
    ) -> Result<Vec<f32>> {
        let (isa, outputs, values) = (self.isa, weight.dim(1)?, Floats::of(weight)?);
        let weight = View::dense(&values, outputs).rows(0..input.columns);
        self.multiply(gradient.view(), weight.transposed(), for_input.rows_from_mut(0), update);
        let mut for_weight = vec![0.0; values.len()];
        let (for_product, for_bias) = for_weight.split_at_mut(input.columns * outputs);
        self.multiply(input.transposed(), gradient.view(), (for_product, outputs), Update::Replace);
        (0..input.rows).for_each(|row| add_scaled(isa, for_bias, 1.0, gradient.row(row)));
        Ok(for_weight)
    }
}

kernel! {
    fn drop_states<S>(_simd, dropout: Dropout, sequences: &Sequences, states: &mut Matrix) {
        for (token, place) in sequences.places.iter().enumerate() {
            let state = states.row_mut(token);
            dropout.apply_from(place * state.len(), state);
        }
    }
}
