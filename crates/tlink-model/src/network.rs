//! Embeddings, an encoder and a head, put together.

use candle_core::{DType, Device, Error, Result, Tensor, Var, bail};
use rand::Rng;
use tlink_kernels::{Dropout, Gradient, affine, backward, gather};

use crate::parameters::Blueprint;
use crate::{Encoder, Gradients, Parameters, Stream};

const HEAD: &str = "head";

/// Eight gigabytes with Adam's moments, and a hundred times the largest recipe.
const MAX_WEIGHTS: usize = 500_000_000;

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
    /// The number of logits for each window.
    pub classes: usize,
    /// The dropout rate on the rows from the tables.
    pub input_dropout: f32,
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
}

/// A network and its weights.
#[derive(Clone, Debug)]
pub struct Network {
    architecture: Architecture,
    parameters: Parameters,
    device: Device,
}

/// A forward pass with dropout, from which gradients can be taken.
#[derive(Debug)]
pub struct Pass<'a> {
    /// A row for each window.
    pub logits: Tensor,
    network: &'a Network,
    batch: Batch,
    input: Var,
    input_dropout: Dropout,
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
        Self { tables, features: 0, encoder, classes, input_dropout: 0.0, output_dropout: 0.0 }
    }

    fn embedded(&self) -> usize {
        self.tables.iter().map(|table| table.width).sum()
    }

    fn blueprints(&self) -> Vec<Blueprint> {
        let tables =
            self.tables.iter().map(|table| Blueprint::new(&table.name, (table.rows, table.width), table.spread));
        let outputs = self.encoder.outputs();
        let head = Blueprint::layer(HEAD, (outputs + 1, self.classes), outputs);
        tables.chain(self.encoder.blueprints(self.embedded() + self.features)).chain([head]).collect()
    }
}

impl Network {
    /// A network before training.
    pub fn random(architecture: Architecture, seed: u64, device: &Device) -> Result<Self> {
        let blueprints = architecture.blueprints();
        let weights =
            blueprints.iter().fold(0, |sum: usize, part| sum.saturating_add(part.shape.0.saturating_mul(part.shape.1)));
        if weights > MAX_WEIGHTS {
            return Err(Error::msg(format!(
                "the network would have {weights} weights, and the limit is {MAX_WEIGHTS}"
            )));
        }
        let mut parameters = Parameters::default();
        for Blueprint { name, shape, spread } in blueprints {
            parameters.insert_random(&name, shape, spread, seed, device)?;
        }
        architecture.encoder.open_forget_gates(&parameters)?;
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
        Ok(Self { device: parameters.get(HEAD)?.device().clone(), architecture, parameters })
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

    /// A row of logits for each window, with no dropout and nothing kept for a backward pass.
    pub fn logits(&self, batch: &Batch) -> Result<Tensor> {
        let weight = |name: &str| Ok(self.parameters.get(name)?.detach());
        affine(&self.architecture.encoder.encode(&self.embed(batch)?, &batch.lengths, weight)?, &weight(HEAD)?)
    }

    /// The same for training, with dropout masks drawn from `stream`.
    pub fn pass(&self, batch: Batch, stream: Stream) -> Result<Pass<'_>> {
        let (architecture, mut seeds) = (&self.architecture, stream.generator());
        let input_dropout =
            Dropout::new(architecture.input_dropout, seeds.next_u32()).first_columns(architecture.embedded());
        // The graph starts after the look-up, so that a table's gradient is as large as the batch, not as the table.
        let input = Var::from_tensor(&input_dropout.apply(&self.embed(&batch)?)?)?;
        let weight = |name: &str| Ok(self.parameters.get(name)?.as_tensor().clone());
        let encoded = architecture.encoder.encode(&input, &batch.lengths, weight)?;
        let logits =
            affine(&Dropout::new(architecture.output_dropout, seeds.next_u32()).apply(&encoded)?, &weight(HEAD)?)?;
        Ok(Pass { logits, network: self, batch, input, input_dropout })
    }

    fn embed(&self, batch: &Batch) -> Result<Tensor> {
        let tables = self.architecture.tables.iter().zip(&batch.ids);
        let lookups = tables.map(|(table, ids)| Ok((self.parameters.get(&table.name)?.as_tensor(), ids.as_slice())));
        gather(&lookups.collect::<Result<Vec<_>>>()?, &batch.features)
    }
}

impl Pass<'_> {
    /// The gradient of a loss computed from the logits. It is an error for any parameter to get none.
    pub fn gradients(self, loss: &Tensor) -> Result<Gradients> {
        let (parts, mut gradients) = (backward(loss)?, Gradients::new());
        let parts_of =
            |variable: &Var| Vec::from_iter(parts.iter().filter(|part| part.0 == variable.id()).map(|part| &part.1));
        for part in parts_of(&self.input) {
            let (values, mut column) = (self.input_dropout.apply(part)?, 0);
            for (table, ids) in self.network.architecture.tables.iter().zip(&self.batch.ids) {
                gradients
                    .push((table.name.clone(), Gradient::Rows { ids: ids.clone(), values: values.clone(), column }));
                column += table.width;
            }
        }
        for (name, value) in self.network.parameters.iter() {
            gradients.extend(parts_of(value).into_iter().map(|part| (name.to_owned(), Gradient::Dense(part.clone()))));
            if gradients.iter().all(|(other, _)| other != name) {
                bail!("`{name}` got no gradient");
            }
        }
        Ok(gradients)
    }
}
