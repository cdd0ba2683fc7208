//! The layers that read a passage once and answer every question about it.
//!
//! The first reading knows nothing of the entities, so it can find them. The second has them marked.

use std::sync::Arc;

use candle_core::{Result, Tensor};
use tlink_kernels::{Direction, Int8Affine, Int8Lstm, States, affine, join_pairs, lstm};

use crate::parameters::Blueprint;
use crate::transformer::{Products, RoundedLayers};
use crate::{Architecture, Batch, Network, Parameters, Pass};

const FIRST: [(&str, Direction); 2] =
    [("lstm.first.forward", Direction::Forward), ("lstm.first.backward", Direction::Backward)];
const SECOND: [(&str, Direction); 2] = [("lstm.forward", Direction::Forward), ("lstm.backward", Direction::Backward)];
const MARKS: &str = "marks";
const TAGS: &str = "head.tags";
const PROPERTIES: &str = "head.properties";
const ARGUMENTS: &str = "head.arguments";
const DISTANCES: &str = "head.distances";
const PAIRS: &str = "head";
const HEADS: [&str; 5] = [TAGS, PROPERTIES, ARGUMENTS, DISTANCES, PAIRS];

/// The sizes of a network that reads passages.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Heads {
    /// The rows and the width of the table that marks the entities.
    pub marks: (usize, usize),
    /// The rows of the table of distances.
    pub distances: usize,
    /// The logits for each token. 0 for none.
    pub tags: usize,
    /// The logits for each mention. 0 for none.
    pub properties: usize,
}

/// The logits of the second reading. Each is `None` if the batch or the network has nothing of the kind.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Linked {
    /// A row for each of the batch's pairs.
    pub pairs: Option<Tensor>,
    /// A row for each of its mentions.
    pub properties: Option<Tensor>,
}

/// The layers that do most of the work, with their weights in 8 bits.
#[derive(Debug)]
pub(crate) struct Rounded {
    transformer: RoundedLayers,
    first: Option<Int8Lstm>,
    second: Int8Lstm,
    arguments: Int8Affine,
}

impl Heads {
    pub(crate) fn blueprints(&self, architecture: &Architecture) -> Vec<Blueprint> {
        let (units, half) = (architecture.encoder.units, architecture.encoder.pair_width);
        let cells = |names: [(&str, Direction); 2], inputs: usize| {
            names.map(|(name, _)| Blueprint::layer(name, (units + inputs + 1, 4 * units), units))
        };
        let dense = |name, inputs: usize, outputs| Blueprint::layer(name, (inputs + 1, outputs), inputs);
        let (mut parts, mut states) = (Vec::new(), architecture.embedded());
        if let Some(transformer) = &architecture.transformer {
            parts.extend(transformer.blueprints());
            states += transformer.width();
        } else if architecture.encoder.layers > 1 {
            parts.extend(cells(FIRST, states));
            states = 2 * units;
        }
        parts.extend(cells(SECOND, states + self.marks.1));
        parts.extend([
            Blueprint::new(MARKS, self.marks, 1.0),
            dense(TAGS, states, self.tags),
            dense(PROPERTIES, 2 * units, self.properties),
            dense(ARGUMENTS, 2 * units, 4 * half),
            Blueprint::new(DISTANCES, (self.distances, half), 0.1),
            dense(PAIRS, 2 * half, architecture.classes),
        ]);
        parts.retain(|part| part.shape.1 > 0);
        parts
    }
}

impl Network {
    /// The network made ready to predict, after which its weights must not change. With `encoder.int8` it can train no more.
    pub fn finished(mut self) -> Result<Self> {
        let round = |[forward, backward]: [(&str, Direction); 2]| {
            Int8Lstm::new([self.parameters().get(forward.0)?, self.parameters().get(backward.0)?])
        };
        if self.architecture().encoder.int8 && self.device().is_cpu() {
            let first = self.parameters().get(FIRST[0].0).is_ok().then(|| round(FIRST)).transpose()?;
            let arguments = Int8Affine::new(self.parameters().get(ARGUMENTS)?)?;
            let transformer = self.architecture().transformer.as_ref().map(|own| own.round(self.parameters()));
            let transformer = transformer.transpose()?.unwrap_or_default();
            self.rounded = Some(Arc::new(Rounded { transformer, first, second: round(SECOND)?, arguments }));
        }
        Ok(self)
    }

    /// The first reading of some passages: a row for each token. It does not look at the batch's entities.
    pub fn read(&self, pass: &mut Pass, batch: &Batch) -> Result<Tensor> {
        let architecture = self.architecture();
        let rows = self.embed(pass, batch)?;
        if let Some(first) = self.rounded.as_ref().and_then(|rounded| rounded.first.as_ref()) {
            return first.states(&[&rows], &batch.lengths);
        }
        let parts = match &architecture.transformer {
            Some(transformer) => {
                let rounded = self.rounded.as_ref().map_or(&[][..], |own| &own.transformer);
                let products = Products { bfloat16: architecture.encoder.bfloat16, rounded };
                vec![transformer.encode(pass, &batch.pieces, products)?, rows]
            }
            None if architecture.encoder.layers > 1 => both_ways(pass, FIRST, &rows, batch)?,
            None => return Ok(rows),
        };
        pass.dropout(&Tensor::cat(&parts, 1)?, architecture.output_dropout)
    }

    /// The forward and the backward states of the lowest LSTM, in a network that has no transformer.
    pub fn lowest_states(&self, pass: &mut Pass, batch: &Batch) -> Result<Vec<Tensor>> {
        let rows = self.embed(pass, batch)?;
        if self.architecture().encoder.layers > 1 {
            both_ways(pass, FIRST, &rows, batch)
        } else {
            read_marked(pass, &rows, batch)
        }
    }

    /// The tables and the LSTMs, whose shapes do not depend on the labels. They share the network's memory.
    pub fn below_heads(&self) -> Result<Parameters> {
        let mut below = Parameters::default();
        let mut weights = self.parameters().iter().filter(|(name, _)| !HEADS.contains(name));
        weights.try_for_each(|(name, value)| below.insert(name, value)).map(|()| below)
    }

    /// The logits of each token's tag, from the first reading.
    pub fn tags(&self, pass: &Pass, states: &Tensor) -> Result<Tensor> {
        affine(states, &pass.weight(TAGS)?)
    }

    /// The second reading, over the states of the first.
    pub fn link(&self, pass: &mut Pass, batch: &Batch, states: &Tensor) -> Result<Linked> {
        let (architecture, mut linked) = (self.architecture(), Linked::default());
        let Some(heads) = architecture.heads.as_ref().filter(|_| !batch.mentions.is_empty()) else { return Ok(linked) };
        let mentions = self.read_mentions(pass, batch, states)?;
        let mentions = pass.dropout(&mentions, architecture.output_dropout)?;
        if heads.properties > 0 {
            linked.properties = Some(affine(&mentions, &pass.weight(PROPERTIES)?)?);
        }
        if !batch.pairs.is_empty() {
            let arguments = match &self.rounded {
                Some(rounded) => rounded.arguments.apply(&mentions)?,
                None => affine(&mentions, &pass.weight(ARGUMENTS)?)?,
            };
            let pairs = join_pairs(&arguments, &pass.weight(DISTANCES)?, &batch.pairs)?;
            linked.pairs = Some(affine(&pass.dropout(&pairs, architecture.output_dropout)?, &pass.weight(PAIRS)?)?);
        }
        Ok(linked)
    }

    /// A row for each mention. Each direction's state is taken where it has read the whole mention.
    fn read_mentions(&self, pass: &mut Pass, batch: &Batch, states: &Tensor) -> Result<Tensor> {
        if let Some(rounded) = &self.rounded {
            let both = rounded.second.states(&[states, &marks(pass, batch)?], &batch.lengths)?;
            let halves = batch.mentions.iter().flat_map(|[first, last]| [2 * last, 2 * first + 1]);
            let ends =
                both.reshape(((), both.dim(1)? / 2))?.index_select(&Tensor::from_iter(halves, self.device())?, 0)?;
            return ends.reshape((batch.mentions.len(), ()));
        }
        let ends = read_marked(pass, states, batch)?.into_iter().zip([1, 0]).map(|(states, end)| {
            states.index_select(&Tensor::from_iter(batch.mentions.iter().map(|rows| rows[end]), self.device())?, 0)
        });
        Tensor::cat(&ends.collect::<Result<Vec<_>>>()?, 1)
    }
}

/// Starts the first class, which is no link, as twenty times likelier than the rest together.
///
/// Otherwise a wide encoder learns that by saturating the LSTM, and with no tags to learn it never recovers.
pub(crate) fn expect_few_links(parameters: &Parameters) -> Result<()> {
    let weight = parameters.get(PAIRS)?;
    let (classes, mut values) = (weight.dim(1)?, weight.flatten_all()?.to_vec1::<f32>()?);
    let bias = values.len() - classes;
    values[bias] = (20.0 * (classes - 1).max(1) as f32).ln();
    weight.set(&Tensor::from_vec(values, weight.shape(), weight.device())?)
}

fn read_marked(pass: &mut Pass, states: &Tensor, batch: &Batch) -> Result<Vec<Tensor>> {
    let marked = Tensor::cat(&[states, &marks(pass, batch)?], 1)?;
    both_ways(pass, SECOND, &marked, batch)
}

fn marks(pass: &mut Pass, batch: &Batch) -> Result<Tensor> {
    pass.rows(&[(MARKS, &batch.marks)], &[], 0.0)
}

fn both_ways(pass: &Pass, cells: [(&str, Direction); 2], input: &Tensor, batch: &Batch) -> Result<Vec<Tensor>> {
    let run = |(name, direction)| lstm(input, &pass.weight(name)?, &batch.lengths, direction, States::All);
    cells.into_iter().map(run).collect()
}
