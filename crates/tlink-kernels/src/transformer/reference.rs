//! The encoder in candle ops that have a backward pass, on padded sequences. A GPU runs this.

use candle_core::{D, Result, Tensor};
use candle_nn::ops::{layer_norm_slow, softmax};

use super::{Mixing, Sequences, Stack};
use crate::Dropout;
use crate::affine::reference as affine;

/// Added to the score of a key that is padding.
const UNSEEN: f32 = -1e30;

pub(super) fn transformer(input: &Tensor, stack: &Stack, sequences: &Sequences, rows: &[u32]) -> Result<Tensor> {
    let (device, width) = (input.device(), input.dim(1)? / 2);
    let (count, length) = (sequences.lengths.len(), sequences.longest);
    // Padding repeats the first token. Nothing attends to it, so its gradient is zero.
    let (mut sources, mut mask) = (vec![0; count * length], vec![UNSEEN; count * length]);
    for (token, &place) in (0u32..).zip(&sequences.places) {
        (sources[place], mask[place]) = (token, 0.0);
    }
    let mask = Tensor::from_vec(mask, (count, 1, length), device)?;
    let norm = |x: &Tensor, weight: &Tensor| layer_norm_slow(x, &weight.get(0)?, &weight.get(1)?, stack.epsilon);

    let embedded = (input.narrow(1, 0, width)?.contiguous()? + input.narrow(1, width, width)?.contiguous()?)?;
    let padded = embedded.index_select(&Tensor::new(sources, device)?, 0)?;
    let mut states = stack.dropout.apply(&norm(&padded, &stack.norm)?)?;
    for sublayer in &stack.sublayers {
        let inner = affine(&states, &sublayer.inner)?;
        let mixed = match sublayer.mixing {
            Mixing::Attention { heads, dropout } => attend(&inner, &mask, heads, dropout)?,
            Mixing::Gelu => inner.gelu_erf()?,
        };
        let change = sublayer.dropout.apply(&affine(&mixed, &sublayer.outer)?)?;
        states = norm(&(states + change)?, &sublayer.norm)?;
    }
    let wanted: Vec<u32> = rows.iter().map(|&row| sequences.places[row as usize] as u32).collect();
    states.index_select(&Tensor::new(wanted, device)?, 0)
}

fn attend(projected: &Tensor, mask: &Tensor, heads: usize, dropout: Dropout) -> Result<Tensor> {
    let ((count, _, length), width) = (mask.dims3()?, projected.dim(1)? / 3);
    let size = width / heads;
    let part = |index: usize| {
        let part = projected.narrow(1, index * width, width)?.contiguous()?.reshape((count, length, heads, size))?;
        part.transpose(1, 2)?.contiguous()?.reshape((count * heads, length, size))
    };
    let (queries, keys, values) = ((part(0)? / (size as f64).sqrt())?, part(1)?, part(2)?);
    let scores = queries.matmul(&keys.t()?.contiguous()?)?.reshape((count, heads * length, length))?;
    let shares = softmax(&scores.broadcast_add(mask)?.reshape((count * heads * length, length))?, D::Minus1)?;
    let mixed = dropout.apply(&shares)?.reshape((count * heads, length, length))?.matmul(&values)?;
    mixed.reshape((count, heads, length, size))?.transpose(1, 2)?.contiguous()?.reshape((count * length, width))
}
