//! Embeddings, an encoder and a head, put together.

use std::sync::Arc;

use candle_core::{DType, Device, Error, Result, Tensor, bail};
use tlink_kernels::{Pair, affine, lstm_looked_up};

use crate::encoder::open_forget_gates;
use crate::parameters::Blueprint;
use crate::passage::{Rounded, expect_few_links};
use crate::{Encoder, EncoderKind, Heads, Parameters, Pass, PieceBatch, Transformer};

const HEAD: &str = "head";

/// Sixteen gigabytes with Adam's moments, and nearly twice XLM-RoBERTa large.
const MAX_WEIGHTS: usize = 1_000_000_000;

/// Everything that fixes the shapes of a network.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Architecture {
    /// Each token has a row in each table.
    pub tables: Vec<Table>,
    /// The plain numbers that each token has besides.
    pub features: usize,
    /// What reads the tokens.
    pub encoder: Encoder,
    /// A pretrained encoder, which gives passages their first reading.
    pub transformer: Option<Transformer>,
    /// With these a window is a passage, with any number of pairs. Without them it is the context of one pair.
    pub heads: Option<Heads>,
    /// The number of logits for each pair.
    pub classes: usize,
    /// The dropout rate on the rows from the tables.
    pub input_dropout: f32,
    /// Whether that rate covers the features too.
    pub drops_features: bool,
    /// The dropout rate on the encoder's output.
    pub output_dropout: f32,
}

/// A table of embeddings.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Table {
    /// The name of the parameter.
    pub name: String,
    /// The number of ids.
    pub rows: usize,
    /// The floats in a row.
    pub width: usize,
    /// How far from zero its values start.
    pub spread: f32,
}

/// Windows of any lengths, one after another, with no padding.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Batch {
    /// The tokens in each window.
    pub lengths: Vec<usize>,
    /// For each table, the id of each token.
    pub ids: Vec<Vec<u32>>,
    /// The features of the first token, then of the second, and so on.
    pub features: Vec<f32>,
    /// For a transformer, the same windows in its own pieces.
    pub pieces: PieceBatch,
    /// For passages, each token's place in an entity.
    pub marks: Vec<u32>,
    /// For passages, the first and the last token of each mention.
    pub mentions: Vec<[u32; 2]>,
    /// For passages, the pairs of those mentions to classify.
    pub pairs: Vec<Pair>,
}

/// A network and its weights.
#[derive(Clone, Debug)]
pub struct Network {
    architecture: Architecture,
    parameters: Parameters,
    device: Device,
    pub(crate) rounded: Option<Arc<Rounded>>,
}

impl Table {
    /// A table whose values start from `-spread` to `spread`.
    pub fn new(name: impl Into<String>, rows: usize, width: usize, spread: f32) -> Self {
        Self { name: name.into(), rows, width, spread }
    }
}

impl Architecture {
    /// With no features and no dropout.
    pub fn new(tables: Vec<Table>, encoder: Encoder, classes: usize) -> Self {
        let (features, transformer, heads, input_dropout, drops_features, output_dropout) = Default::default();
        Self { tables, features, encoder, transformer, heads, classes, input_dropout, drops_features, output_dropout }
    }

    pub(crate) fn embedded(&self) -> usize {
        self.tables.iter().map(|table| table.width).sum::<usize>() + self.features
    }

    fn blueprints(&self) -> Vec<Blueprint> {
        let tables =
            self.tables.iter().map(|table| Blueprint::new(&table.name, (table.rows, table.width), table.spread));
        if let Some(heads) = &self.heads {
            return tables.chain(heads.blueprints(self)).collect();
        }
        let outputs = self.encoder.outputs();
        let head = Blueprint::layer(HEAD, (outputs + 1, self.classes), outputs);
        tables.chain(self.encoder.blueprints(self.embedded())).chain([head]).collect()
    }
}

impl Network {
    /// A network before training.
    pub fn random(architecture: Architecture, seed: u64, device: &Device) -> Result<Self> {
        Self::around(architecture, Parameters::default(), seed, device)
    }

    /// The same, where some of the weights have been trained already.
    pub fn around(architecture: Architecture, mut parameters: Parameters, seed: u64, device: &Device) -> Result<Self> {
        let blueprints = architecture.blueprints();
        let weights =
            blueprints.iter().fold(0, |sum: usize, part| sum.saturating_add(part.shape.0.saturating_mul(part.shape.1)));
        if weights > MAX_WEIGHTS {
            return Err(Error::msg(format!(
                "the network would have {weights} weights, and the limit is {MAX_WEIGHTS}"
            )));
        }
        for Blueprint { name, shape, spread } in blueprints {
            if parameters.get(&name).is_err() {
                parameters.insert_random(&name, shape, spread, seed, device)?;
            }
        }
        open_forget_gates(&parameters)?;
        if architecture.transformer.is_some() && architecture.heads.as_ref().is_some_and(|heads| heads.tags == 0) {
            expect_few_links(&parameters)?;
        }
        Self::new(architecture, parameters)
    }

    /// A network with these weights, which must be exactly those that the architecture has.
    pub fn new(architecture: Architecture, parameters: Parameters) -> Result<Self> {
        let blueprints = architecture.blueprints();
        for Blueprint { name, shape, .. } in &blueprints {
            let found = parameters.get(name)?;
            if found.dims() != [shape.0, shape.1] || found.dtype() != DType::F32 {
                bail!(
                    "expected `{name}` to be {shape:?} 32-bit floats, found {:?} of {:?}",
                    found.shape(),
                    found.dtype()
                );
            }
        }
        if let Some((name, _)) = parameters.iter().find(|(name, _)| blueprints.iter().all(|part| part.name != *name)) {
            bail!("the architecture has no parameter `{name}`");
        }
        Ok(Self { device: parameters.get(HEAD)?.device().clone(), architecture, parameters, rounded: None })
    }

    /// The shapes.
    pub fn architecture(&self) -> &Architecture {
        &self.architecture
    }

    /// The weights.
    pub fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    /// Where the weights are.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// A row of logits for each window, where a window is the context of one pair.
    pub fn logits(&self, pass: &mut Pass, batch: &Batch) -> Result<Tensor> {
        let (Architecture { encoder, tables, .. }, Batch { lengths, ids, features, .. }) = (&self.architecture, batch);
        let encoded = if pass.is_predicting() && encoder.kind == EncoderKind::Lstm && self.device.is_cpu() {
            let lookups = tables
                .iter()
                .zip(ids)
                .map(|(table, ids)| Ok((self.parameters.get(&table.name)?.as_tensor(), &ids[..])));
            let lookups = lookups.collect::<Result<Vec<_>>>()?;
            let read = |weight: &Tensor, way, states| lstm_looked_up(&lookups, features, weight, lengths, way, states);
            encoder.recur(lengths, |name| pass.weight(name), read)?
        } else {
            encoder.encode(&self.embed(pass, batch)?, lengths, |name| pass.weight(name))?
        };
        affine(&pass.dropout(&encoded, self.architecture.output_dropout)?, &pass.weight(HEAD)?)
    }

    pub(crate) fn embed(&self, pass: &mut Pass, batch: &Batch) -> Result<Tensor> {
        let tables = self.architecture.tables.iter().zip(&batch.ids);
        let lookups = Vec::from_iter(tables.map(|(table, ids)| (table.name.as_str(), ids.as_slice())));
        let Architecture { input_dropout, drops_features, .. } = self.architecture;
        if drops_features {
            let rows = pass.rows(&lookups, &batch.features, 0.0)?;
            return pass.dropout(&rows, input_dropout);
        }
        pass.rows(&lookups, &batch.features, input_dropout)
    }
}
