//! A BERT or RoBERTa encoder that can be fine-tuned.

mod checkpoint;
mod sizes;
#[cfg(test)]
mod tests;
mod windows;

use std::sync::Arc;

use candle_core::{Error, Result, Tensor};
use serde::{Deserialize, Serialize};
use tlink_kernels::{Dropout, Int8Affine, Mixing, Stack, Sublayer, transformer};

use self::sizes::Sizes;
use self::windows::Windows;
use crate::parameters::{Blueprint, Parameters};
use crate::pass::Pass;

const WORDS: &str = "transformer.words";
const POSITIONS: &str = "transformer.positions";
const NORM: &str = "transformer.norm";
/// The two halves of a layer.
const ATTENTION: &str = "attention";
const FEED_FORWARD: &str = "feed_forward";

/// The sizes of a BERT, RoBERTa or XLM-RoBERTa encoder. Its weights are [`Parameters`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Sizes")]
pub struct Transformer(Sizes);

/// The two weights of each half of each layer, in 8 bits.
pub(crate) type RoundedLayers = Vec<Arc<[Int8Affine; 2]>>;

/// How the weights multiply on a CPU.
#[derive(Clone, Copy, Default)]
pub(crate) struct Products<'a> {
    pub bfloat16: bool,
    /// Empty for none.
    pub rounded: &'a [Arc<[Int8Affine; 2]>],
}

/// Sequences of word pieces, and which of their states are wanted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PieceBatch {
    /// The sequences one after another, with no padding and no special pieces.
    pub ids: Vec<u32>,
    /// The number of pieces in each. There is no limit.
    pub lengths: Vec<usize>,
    /// The indices into `ids` whose states are wanted. They may repeat.
    pub rows: Vec<u32>,
    /// The ids that open and close a sequence, such as `[CLS]` and `[SEP]`.
    pub ends: [u32; 2],
}

impl Transformer {
    /// How the name of each of the encoder's parameters starts.
    pub const PREFIX: &str = "transformer.";

    /// Reads a Hugging Face `config.json`.
    pub fn from_config(config_json: &str) -> Result<Self> {
        Sizes::from_config(config_json).and_then(Self::try_from).map_err(Error::Msg)
    }

    /// The floats in a piece's state.
    pub fn width(&self) -> usize {
        self.0.width
    }

    /// The number of different pieces.
    pub fn pieces(&self) -> usize {
        self.0.pieces
    }

    pub(crate) fn blueprints(&self) -> Vec<Blueprint> {
        let Sizes { pieces, positions, width, inner, layers, .. } = self.0;
        let mut blueprints = Vec::from(
            [(WORDS, pieces), (POSITIONS, positions), (NORM, 2)]
                .map(|(name, rows)| Blueprint::new(name, (rows, width), 1.0)),
        );
        for layer in 0..layers {
            for (half, inner, mixed) in [(ATTENTION, 3 * width, width), (FEED_FORWARD, inner, inner)] {
                let [inner_name, outer_name, norm_name] = names(layer, half);
                blueprints.push(Blueprint::layer(inner_name, (width + 1, inner), width));
                blueprints.push(Blueprint::layer(outer_name, (mixed + 1, width), mixed));
                blueprints.push(Blueprint::new(norm_name, (2, width), 1.0));
            }
        }
        blueprints
    }

    pub(crate) fn round(&self, parameters: &Parameters) -> Result<RoundedLayers> {
        let halves = (0..self.0.layers).flat_map(|layer| [ATTENTION, FEED_FORWARD].map(|half| names(layer, half)));
        let round = |name: &str| Int8Affine::new(parameters.get(name)?);
        halves.map(|[inner, outer, _]| Ok(Arc::new([round(&inner)?, round(&outer)?]))).collect()
    }

    /// The states of the batch's `rows`, `[rows, width]`.
    pub(crate) fn encode(&self, pass: &mut Pass, batch: &PieceBatch, products: Products) -> Result<Tensor> {
        let windows = Windows::new(batch, self.0.positions)?;
        let embeddings = pass.rows(&[(WORDS, &windows.ids), (POSITIONS, &windows.positions)], &[], 0.0)?;
        transformer(&embeddings, &self.stack(pass, products)?, &windows.lengths, &windows.rows)
    }

    fn stack(&self, pass: &mut Pass, Products { bfloat16, rounded }: Products) -> Result<Stack> {
        let Sizes { layers, heads, epsilon, dropout, attention_dropout, .. } = self.0;
        let mask = |pass: &mut Pass, rate| pass.mask(rate).unwrap_or(Dropout::new(0.0, 0));
        let mut sublayers = Vec::new();
        for layer in 0..layers {
            let attention = Mixing::Attention { heads, dropout: mask(pass, attention_dropout) };
            for (half, mixing) in [(ATTENTION, attention), (FEED_FORWARD, Mixing::Gelu)] {
                let [inner, outer, norm] = names(layer, half).map(|name| pass.weight(&name));
                sublayers.push(Sublayer {
                    inner: inner?,
                    mixing,
                    outer: outer?,
                    dropout: mask(pass, dropout),
                    norm: norm?,
                    rounded: rounded.get(sublayers.len()).cloned(),
                });
            }
        }
        Ok(Stack { norm: pass.weight(NORM)?, dropout: mask(pass, dropout), epsilon, bfloat16, sublayers })
    }
}

impl TryFrom<Sizes> for Transformer {
    type Error = String;

    fn try_from(sizes: Sizes) -> std::result::Result<Self, String> {
        sizes.check().map(|()| Self(sizes))
    }
}

/// The inner weight, the outer weight and the norm of half a layer.
fn names(layer: usize, half: &str) -> [String; 3] {
    ["inner", "outer", "norm"].map(|part| format!("{}{layer}.{half}.{part}", Transformer::PREFIX))
}
