//! Runs a network over documents.

use std::ops::Range;

use candle_core::Tensor;
use tlink_model::{Batch, Network, Pass};

use crate::shards::FEWEST_TOKENS;
use crate::{Examples, Features, Model, Passage, Prepared, Result, map_shards};

/// The first reading of a longer text is made twice, not kept for the second: it takes up to 3 KB a token.
const KEPT_TOKENS: usize = 20_000;
/// An LSTM needs several passages side by side to run at speed, so a note of the usual length stays on one thread.
const LSTM_TOKENS: usize = 1500;
/// What a transformer reads in about 2 GB of a GPU's memory.
const TRANSFORMER_GPU_TOKENS: usize = 12_000;

/// What a network says of a document, or what it should learn to say. In what is learned, a row of zeros is passed over.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Probabilities {
    /// A row for each token, over the tags.
    pub tags: Vec<f32>,
    /// A row for each mention, over the values of the first property, then of the second, and so on.
    pub properties: Vec<f32>,
    /// A row for each candidate, over the classes.
    pub pairs: Vec<f32>,
}

impl Probabilities {
    /// Adds a share of each of `other`'s.
    pub(crate) fn add(&mut self, other: Self, share: f32) {
        let sums = [&mut self.tags, &mut self.properties, &mut self.pairs];
        for (sums, terms) in sums.into_iter().zip([other.tags, other.properties, other.pairs]) {
            sums.resize(sums.len().max(terms.len()), 0.0);
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += share * term);
        }
    }
}

/// Turns rows of logits into probabilities. Each row has one softmax for each of the `groups` of columns.
pub fn softmax(logits: &Tensor, groups: &[usize]) -> Result<Vec<f32>> {
    let mut values = logits.flatten_all()?.to_vec1::<f32>()?;
    let for_each_group = |mut rest: &mut [f32], change: fn(&mut [f32])| {
        groups.iter().cycle().map_while(|&size| rest.split_off_mut(..size)).for_each(change);
    };
    for_each_group(&mut values, |group| {
        let top = group.iter().fold(f32::MIN, |top, &value| if value > top { value } else { top });
        group.iter_mut().for_each(|value| *value -= top);
    });
    tlink_kernels::exponentiate(&mut values);
    for_each_group(&mut values, |group| {
        let sum: f32 = group.iter().sum();
        group.iter_mut().for_each(|value| *value /= sum);
    });
    Ok(values)
}

/// The probability of each class for each of the first `count` windows, where a window is the context of one pair.
pub fn classify(network: &Network, examples: &impl Examples, count: usize) -> Result<Vec<f32>> {
    let (classes, mut order) = (network.architecture().classes, Vec::from_iter(0..count));
    let shards = map_shards(examples, &mut order, network.device(), |_, _, batch| {
        softmax(&network.logits(&mut Pass::predicting(network.parameters()), &batch)?, &[classes])
    })?;
    let mut probabilities = vec![0.0; count * classes];
    for (example, row) in order.into_iter().zip(shards.iter().flat_map(|shard| shard.chunks_exact(classes))) {
        probabilities[example * classes..][..classes].copy_from_slice(row);
    }
    Ok(probabilities)
}

/// Some documents whose examples, numbered through, share batches.
pub(crate) struct Reading<'a> {
    features: &'a Features,
    network: &'a Network,
    documents: &'a [Prepared],
    /// The document of each example, and its index there.
    places: Vec<(usize, usize)>,
}

impl<'a> Reading<'a> {
    pub fn new(Model { features, network, .. }: &'a Model, documents: &'a [Prepared]) -> Self {
        let places = documents.iter().enumerate().flat_map(|(i, own)| (0..own.lengths.len()).map(move |j| (i, j)));
        Self { features, network, documents, places: places.collect() }
    }

    /// The probabilities of the tags, and the states of each shard for [`weigh`](Self::weigh).
    pub fn tag(&self) -> Result<(Vec<Probabilities>, Vec<Tensor>)> {
        let (network, tags) = (self.network, self.features.tags());
        let keep = self.documents.iter().map(|own| own.note.tokens().len()).sum::<usize>() <= KEPT_TOKENS;
        let mut order = Vec::from_iter(0..self.places.len());
        let shards = map_shards(self, &mut order, network.device(), |_, _, batch| {
            let mut pass = Pass::predicting(network.parameters());
            let states = network.read(&mut pass, &batch)?;
            Ok((softmax(&network.tags(&pass, &states)?, &self.features.tag_groups())?, keep.then_some(states)))
        })?;
        let (rows, states): (Vec<_>, Vec<_>) = shards.into_iter().unzip();
        let (rows, mut all, mut at) = (rows.concat(), vec![Probabilities::default(); self.documents.len()], 0);
        for (document, Passage { tokens, core, .. }) in self.passages(order) {
            place(&mut all[document].tags, core, &rows[(at + core.start - tokens.start) * tags..], tags);
            at += tokens.len();
        }
        Ok((all, states.into_iter().flatten().collect()))
    }

    /// The probabilities of the pairs and the properties. The text is read afresh unless there are `states`.
    pub fn weigh(&self, states: &[Tensor]) -> Result<Vec<Probabilities>> {
        let (network, classes) = (self.network, self.network.architecture().classes);
        let mut all = vec![Probabilities::default(); self.documents.len()];
        if !self.features.recipe.reads_passages() {
            let mut rows = classify(network, self, self.places.len())?.into_iter();
            for (own, prepared) in all.iter_mut().zip(self.documents) {
                own.pairs = rows.by_ref().take(prepared.candidates.len() * classes).collect();
            }
            return Ok(all);
        }
        let groups = self.features.schema.value_counts();
        let (values, mut order) = (groups.iter().sum::<usize>(), Vec::from_iter(0..self.places.len()));
        let shards = map_shards(self, &mut order, network.device(), |shard, _, batch| {
            if batch.mentions.is_empty() {
                return Ok(Default::default());
            }
            let mut pass = Pass::predicting(network.parameters());
            let states = states.get(shard).map_or_else(|| network.read(&mut pass, &batch), |kept| Ok(kept.clone()))?;
            let linked = network.link(&mut pass, &batch, &states)?;
            let rows = |logits: Option<Tensor>, groups| logits.map_or(Ok(Vec::new()), |rows| softmax(&rows, groups));
            Ok((rows(linked.pairs, &[classes])?, rows(linked.properties, &groups)?))
        })?;
        let (pairs, properties): (Vec<_>, Vec<_>) = shards.into_iter().unzip();
        let (pairs, properties, mut pair, mut mention) = (pairs.concat(), properties.concat(), 0, 0);
        for (document, passage) in self.passages(order) {
            place(&mut all[document].pairs, &passage.candidates, &pairs[pair * classes..], classes);
            place(&mut all[document].properties, &passage.mentions, &properties[mention * values..], values);
            (pair, mention) = (pair + passage.candidates.len(), mention + passage.mention_rows);
        }
        Ok(all)
    }

    fn passages(&self, order: Vec<usize>) -> impl Iterator<Item = (usize, &Passage)> {
        order.into_iter().map(|example| self.places[example]).map(|(i, j)| (i, &self.documents[i].passages[j]))
    }
}

/// Fills some rows of a matrix, which grows to have them, from the start of `values`.
fn place(matrix: &mut Vec<f32>, rows: &Range<usize>, values: &[f32], width: usize) {
    matrix.resize(matrix.len().max(rows.end * width), 0.0);
    matrix[rows.start * width..rows.end * width].copy_from_slice(&values[..rows.len() * width]);
}

impl Examples for Reading<'_> {
    fn length(&self, example: usize) -> usize {
        let (document, index) = self.places[example];
        self.documents[document].lengths[index] as usize
    }

    fn batch(&self, examples: &[usize]) -> Batch {
        self.features.batch(examples.iter().map(|&example| self.places[example]).map(|(i, j)| (&self.documents[i], j)))
    }

    fn fewest_tokens(&self) -> usize {
        let recurrent = self.features.recipe.reads_passages() && self.features.lexicon.transformer().is_none();
        if recurrent { LSTM_TOKENS } else { FEWEST_TOKENS }
    }

    fn are_read_alone(&self) -> bool {
        self.features.recipe.encoder.int8 && self.features.lexicon.transformer().is_none()
    }

    fn gpu_tokens(&self) -> Option<usize> {
        self.features.lexicon.transformer().map(|_| TRANSFORMER_GPU_TOKENS)
    }
}
