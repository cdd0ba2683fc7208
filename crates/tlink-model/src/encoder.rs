//! Encoders: from the rows of a window's tokens to one row for the window.

use candle_core::{DType, Result, Tensor};
use serde::{Deserialize, Serialize};
use tlink_kernels::{Direction, States, affine, convolve_and_pool, lstm};

use crate::Parameters;
use crate::parameters::Blueprint;

/// The choice of encoder and its sizes. Each kind reads only its own fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Encoder {
    /// Which encoder.
    pub kind: EncoderKind,
    /// The LSTM's units in each direction.
    pub units: usize,
    /// Whether a second LSTM reads the window backwards.
    pub bidirectional: bool,
    /// Whether the LSTM's states are summed by attention (Zhou et al., 2016), in place of taking the last.
    pub attention: bool,
    /// The widths of the CNN's filters, in tokens.
    pub widths: Vec<usize>,
    /// The CNN's filters of each width.
    pub filters: usize,
    /// For passages: with 2, a first bidirectional LSTM reads the words before the entities are marked.
    pub layers: usize,
    /// For passages: the epochs in which the lowest LSTM first learns to foretell the next word. 0 for none.
    pub pretrain_epochs: usize,
    /// For passages: a BERT or RoBERTa encoder, as a folder or a Hugging Face name, in place of the word vectors and of
    /// that first LSTM. Empty for none.
    pub model: String,
    /// Whether that encoder multiplies in bfloat16 on a CPU that has instructions for it. Its weights keep 32 bits.
    pub bfloat16: bool,
    /// For passages: whether the encoders predict with 8-bit products on a CPU. They train in 32 bits all the same.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub int8: bool,
    /// For passages: the width of the sum of a pair's two mentions, and of their product.
    pub pair_width: usize,
}

/// The built-in encoders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum EncoderKind {
    /// Leeuwenberg and Moens, section 3.1.
    Lstm,
    /// LaBDA, section 3.
    Cnn,
}

/// The sizes of the two papers.
impl Default for Encoder {
    fn default() -> Self {
        Self {
            kind: EncoderKind::Lstm,
            units: 100,
            bidirectional: false,
            attention: false,
            widths: vec![3, 4, 5],
            filters: 200,
            layers: 1,
            pretrain_epochs: 0,
            model: String::new(),
            bfloat16: false,
            int8: false,
            pair_width: 128,
        }
    }
}

impl Encoder {
    pub(crate) fn outputs(&self) -> usize {
        match self.kind {
            EncoderKind::Lstm => self.units * self.directions().count(),
            EncoderKind::Cnn => self.filters * self.widths.len(),
        }
    }

    pub(crate) fn blueprints(&self, inputs: usize) -> Vec<Blueprint> {
        match self.kind {
            EncoderKind::Lstm => {
                let shape = (self.units + inputs + 1, 4 * self.units);
                let attention =
                    self.attention.then(|| Blueprint::layer("attention", (self.outputs() + 1, 1), self.outputs()));
                self.directions().map(|(name, _)| Blueprint::layer(name, shape, self.units)).chain(attention).collect()
            }
            EncoderKind::Cnn => {
                let filters =
                    |width| Blueprint::layer(filter_name(width), (self.filters, width * inputs + 1), width * inputs);
                self.widths.iter().copied().map(filters).collect()
            }
        }
    }

    /// `weight` gives a parameter by its name.
    pub(crate) fn encode(
        &self,
        input: &Tensor,
        lengths: &[usize],
        weight: impl Fn(&str) -> Result<Tensor>,
    ) -> Result<Tensor> {
        match self.kind {
            EncoderKind::Lstm => {
                self.recur(lengths, weight, |weight, way, states| lstm(input, weight, lengths, way, states))
            }
            EncoderKind::Cnn => {
                let parts =
                    self.widths.iter().map(|&width| convolve_and_pool(input, &weight(&filter_name(width))?, lengths));
                Tensor::cat(&parts.collect::<Result<Vec<_>>>()?, 1)
            }
        }
    }

    /// The same for an LSTM, of which `read` runs one direction with its weight.
    pub(crate) fn recur(
        &self,
        lengths: &[usize],
        weight: impl Fn(&str) -> Result<Tensor>,
        read: impl Fn(&Tensor, Direction, States) -> Result<Tensor>,
    ) -> Result<Tensor> {
        let states = if self.attention { States::All } else { States::Last };
        let parts = self.directions().map(|(name, direction)| read(&weight(name)?, direction, states));
        let joined = Tensor::cat(&parts.collect::<Result<Vec<_>>>()?, 1)?;
        if self.attention { attend(&joined, lengths, &weight("attention")?) } else { Ok(joined) }
    }

    fn directions(&self) -> impl Iterator<Item = (&'static str, Direction)> {
        let both = [("lstm.forward", Direction::Forward), ("lstm.backward", Direction::Backward)];
        both.into_iter().take(1 + usize::from(self.bidirectional))
    }
}

/// Starts the forget gates mostly open, so that the arguments are still remembered at the end of the window.
pub(crate) fn open_forget_gates(parameters: &Parameters) -> Result<()> {
    for (_, weight) in parameters.iter().filter(|(name, _)| name.starts_with("lstm.")) {
        let (units, mut values) = (weight.dim(1)? / 4, weight.flatten_all()?.to_vec1::<f32>()?);
        let forget_bias = values.len() - 3 * units;
        values[forget_bias..][..units].fill(1.0);
        weight.set(&Tensor::from_vec(values, weight.shape(), weight.device())?)?;
    }
    Ok(())
}

fn filter_name(width: usize) -> String {
    format!("filters.{width}")
}

/// The mean of each sequence's states, weighted by a softmax of their scores.
fn attend(states: &Tensor, lengths: &[usize], weight: &Tensor) -> Result<Tensor> {
    let owners =
        lengths.iter().enumerate().flat_map(|(sequence, &length)| std::iter::repeat_n(sequence as u32, length));
    let owners = Tensor::from_iter(owners, states.device())?;
    // The states lie within ±1 already, so they need no tanh. The clamp stands in for subtracting each maximum.
    let shares = affine(states, weight)?.clamp(-30f32, 30f32)?.exp()?;
    let sum = |rows: &Tensor| {
        Tensor::zeros((lengths.len(), rows.dim(1)?), DType::F32, rows.device())?.index_add(&owners, rows, 0)
    };
    sum(&states.broadcast_mul(&shares)?)?.broadcast_div(&sum(&shares)?)
}
