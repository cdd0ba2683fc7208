//! The layers of a BERT encoder (Devlin et al., 2019) as one operation.

mod attention;
mod cpu;
mod gelu;
mod norm;
mod reference;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use candle_core::{Result, Tensor, bail};

use crate::simd::Isa;
use crate::{Dropout, Int8Affine};

/// The weights of an encoder, and the dropout masks of one pass through it.
#[derive(Clone, Debug)]
pub struct Stack {
    /// The layer norm of the embeddings, `[2, width]`: its gain and its bias.
    pub norm: Tensor,
    /// The mask after that norm.
    pub dropout: Dropout,
    /// What every norm adds to the variance.
    pub epsilon: f32,
    /// Whether the weights' products round their operands to bfloat16, on a CPU that has instructions for it.
    pub bfloat16: bool,
    /// In BERT, attention and a feed-forward network take turns.
    pub sublayers: Vec<Sublayer>,
}

/// `norm(x + dropout(outer(mixing(inner(x)))))`.
#[derive(Clone, Debug)]
pub struct Sublayer {
    /// A weight as [`affine`](crate::affine) takes it, with `width` inputs.
    pub inner: Tensor,
    /// What lies between the two products.
    pub mixing: Mixing,
    /// A weight as [`affine`](crate::affine) takes it, with `width` outputs.
    pub outer: Tensor,
    /// The mask on the outer product.
    pub dropout: Dropout,
    /// `[2, width]`: the gain and the bias.
    pub norm: Tensor,
    /// `inner` and `outer` in 8 bits, which take their place on a CPU when no gradient is wanted.
    pub rounded: Option<Arc<[Int8Affine; 2]>>,
}

/// The middle of a [`Sublayer`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Mixing {
    /// Self-attention within each sequence, on queries, keys and values that lie side by side.
    Attention {
        /// How many equal parts each of the three has.
        heads: usize,
        /// The mask on the shares of attention.
        dropout: Dropout,
    },
    /// GELU in its exact form, with the error function.
    Gelu,
}

/// Encodes sequences of the given lengths, which lie one after another in `input`, and returns the states of the tokens
/// numbered in `rows`, which may repeat.
///
/// `input` is `[tokens, 2 × width]`: a word's embedding beside its position's, as [`gather`](crate::gather) gives them.
pub fn transformer(input: &Tensor, stack: &Stack, lengths: &[usize], rows: &[u32]) -> Result<Tensor> {
    let (tokens, columns) = input.dims2()?;
    if columns % 2 != 0 || !stack.fits(columns / 2) {
        bail!("transformer: the weights do not fit each other, or an input of {:?}", input.shape());
    }
    if tokens == 0 || lengths.contains(&0) || lengths.iter().sum::<usize>() != tokens {
        bail!("transformer: the lengths must be positive and add up to the {tokens} tokens");
    }
    if rows.is_empty() || rows.iter().any(|&row| row as usize >= tokens) {
        bail!("transformer: expected some rows, all below {tokens}");
    }
    let sequences = Sequences::new(lengths);
    if input.device().is_cpu() {
        cpu::transformer(Isa::best(), input, stack, sequences, rows)
    } else {
        reference::transformer(input, stack, &sequences, rows)
    }
}

impl Stack {
    fn fits(&self, width: usize) -> bool {
        let fits = |sublayer: &Sublayer| {
            let (&[inputs, inner], &[mixed, outputs]) = (sublayer.inner.dims(), sublayer.outer.dims()) else {
                return false;
            };
            let middle = match sublayer.mixing {
                Mixing::Attention { heads, .. } => {
                    inner == 3 * width && mixed == width + 1 && width.is_multiple_of(heads)
                }
                Mixing::Gelu => inner > 0 && mixed == inner + 1,
            };
            let shapes = [[inputs, inner], [mixed, outputs]];
            let alike = sublayer.rounded.iter().all(|own| own.each_ref().map(Int8Affine::dims) == shapes);
            middle && alike && inputs == width + 1 && outputs == width && sublayer.norm.dims() == [2, width]
        };
        width > 0 && self.norm.dims() == [2, width] && self.sublayers.iter().all(fits)
    }

    /// The first norm, and then each sublayer's inner weight, outer weight and norm.
    fn weights(&self) -> Vec<&Tensor> {
        let rest = self.sublayers.iter().flat_map(|sublayer| [&sublayer.inner, &sublayer.outer, &sublayer.norm]);
        [&self.norm].into_iter().chain(rest).collect()
    }

    /// The same stack with other weights, made in the order of [`Self::weights`].
    fn map(&self, mut change: impl FnMut(&Tensor) -> Result<Tensor>) -> Result<Self> {
        let mut stack = self.clone();
        stack.norm = change(&self.norm)?;
        for Sublayer { inner, outer, norm, .. } in &mut stack.sublayers {
            (*inner, *outer, *norm) = (change(inner)?, change(outer)?, change(norm)?);
        }
        Ok(stack)
    }
}

/// How the tokens are divided.
struct Sequences {
    lengths: Vec<usize>,
    longest: usize,
    /// Each token's row if all sequences are padded to the longest. Masks go by it, so that they are the same on every
    /// device.
    places: Vec<usize>,
}

impl Sequences {
    fn new(lengths: &[usize]) -> Self {
        let longest = lengths.iter().copied().max().unwrap_or(0);
        let places = lengths.iter().enumerate().flat_map(|(i, length)| i * longest..i * longest + length).collect();
        Self { lengths: lengths.to_vec(), longest, places }
    }
}
