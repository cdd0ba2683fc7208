//! The loss on passages: tags, properties and pairs, against annotations or a teacher's probabilities.

use candle_core::Tensor;
use rand::RngExt;
use rand::seq::SliceRandom;
use tlink_model::{Batch, Network, Parameters, Pass, Stream};
use tlink_pipeline::{Examples, Features, Passage, Prepared, Probabilities, WORDS, map_shards, softmax};
use tlink_text::Vocabulary;

use crate::Result;
use crate::skip_gram::Corpus;
use crate::stage::{Objective, Step};

/// The places that the skip-gram loss draws for each passage of a step.
const SKIP_GRAM_PLACES: usize = 16;
/// A mention's properties are easier to learn than its links, and would crowd them out of the encoder.
const PROPERTY_WEIGHT: f32 = 0.1;

/// A document and what to learn from it.
pub(crate) type Answered<'a> = (&'a Prepared, &'a Probabilities);

/// The stage that learns from passages.
pub(crate) struct Passages<'a> {
    features: &'a Features,
    network: &'a Network,
    /// Each passage, by its document and its index there.
    examples: Vec<(Answered<'a>, usize)>,
    skip_gram: Option<(&'a Corpus, &'a Parameters)>,
}

impl<'a> Passages<'a> {
    pub fn new(
        features: &'a Features,
        network: &'a Network,
        documents: impl Iterator<Item = Answered<'a>>,
        skip_gram: Option<(&'a Corpus, &'a Parameters)>,
    ) -> Self {
        let examples = documents.flat_map(|document| (0..document.0.passages.len()).map(move |i| (document, i)));
        let teaches = |&((prepared, _), i): &(Answered, usize)| {
            features.tags() > 0 || !prepared.passages[i].candidates.is_empty()
        };
        Self { features, network, examples: examples.filter(teaches).collect(), skip_gram }
    }

    fn passage(&self, example: usize) -> (&Passage, &Probabilities) {
        let ((prepared, answers), index) = self.examples[example];
        (&prepared.passages[index], answers)
    }

    /// The answers for some passages, with a row for each row of their batch.
    fn answers(&self, examples: &[usize]) -> Probabilities {
        let (tags, classes) = (self.features.tags(), self.network.architecture().classes);
        let (values, mut all) = (self.features.schema().value_counts().iter().sum::<usize>(), Probabilities::default());
        let pad = |rows: &mut Vec<f32>, floats: usize| rows.resize(rows.len() + floats, 0.0);
        for (Passage { tokens, core, mentions, candidates, mention_rows, .. }, own) in
            examples.iter().map(|&example| self.passage(example))
        {
            pad(&mut all.tags, (core.start - tokens.start) * tags);
            all.tags.extend(&own.tags[core.start * tags..core.end * tags]);
            pad(&mut all.tags, (tokens.end - core.end) * tags);
            all.properties.extend(&own.properties[mentions.start * values..mentions.end * values]);
            pad(&mut all.properties, (mention_rows - mentions.len()) * values);
            all.pairs.extend(&own.pairs[candidates.start * classes..candidates.end * classes]);
        }
        all
    }

    fn loss(&self, chosen: &mut [usize], stream: Stream) -> Result<Step> {
        let (network, recipe) = (self.network, self.features.recipe());
        // Each kind of target has its mean over the whole batch.
        let share = |count: fn(&Passage) -> usize| {
            (chosen.iter().map(|&example| count(self.passage(example).0)).sum::<usize>().max(1) as f32).recip()
        };
        let (per_token, per_pair) = (share(|passage| passage.core.len()), share(|passage| passage.candidates.len()));
        let per_mention = PROPERTY_WEIGHT * share(|passage| passage.mentions.len());
        let steps = map_shards(self, chosen, network.device(), |shard, examples, mut batch| {
            let stream = stream.numbered(shard as u64);
            self.drop_words(&mut batch, stream.named("words"));
            let (mut pass, answers) = (Pass::training(network.parameters(), stream), self.answers(examples));
            let states = network.read(&mut pass, &batch)?;
            let tags = (self.features.tags() > 0).then(|| network.tags(&pass, &states)).transpose()?;
            let linked = network.link(&mut pass, &batch, &states)?;
            let heads = [
                (tags, answers.tags, self.features.tag_groups(), per_token),
                (linked.properties, answers.properties, self.features.schema().value_counts(), per_mention),
                (linked.pairs, answers.pairs, vec![network.architecture().classes], per_pair),
            ];
            let (mut step, mut slopes) = (Step { tokens: batch.marks.len(), ..Step::default() }, Vec::new());
            for (logits, wanted, groups, weight) in heads {
                let Some(logits) = logits else { continue };
                let (loss, slope) = cross_entropy(&logits, &wanted, &groups, weight)?;
                step.loss += loss;
                slopes.push(slope);
            }
            step.gradients = pass.gradients(&Tensor::stack(&slopes, 0)?.sum_all()?)?;
            step.gradients.retain(|(name, _)| !(recipe.input.fixed_words && name == WORDS));
            Ok(step)
        })?;
        Ok(steps.into_iter().sum())
    }

    /// Hides some words, so that the network learns to read those that it has never seen.
    fn drop_words(&self, batch: &mut Batch, stream: Stream) {
        if self.features.lexicon().vocabulary().is_some() {
            let (rate, mut generator) = (self.features.recipe().dropout.words, stream.generator());
            batch.ids[0].iter_mut().filter(|_| generator.random_bool(rate)).for_each(|id| *id = Vocabulary::UNKNOWN);
        }
    }
}

/// The weighted cross-entropy of rows of logits, and a number in the graph that has the same gradient.
///
/// The rows are short and split into groups, which plain loops handle faster than a graph of small operations.
fn cross_entropy(
    logits: &Tensor,
    wanted: &[f32],
    groups: &[usize],
    weight: f32,
) -> tlink_pipeline::Result<(f64, Tensor)> {
    let (mut values, mut loss, mut at) = (softmax(logits, groups)?, 0.0, 0);
    for &size in groups.iter().cycle().take(groups.len() * logits.dim(0)?) {
        let (found, wanted) = (&mut values[at..at + size], &wanted[at..at + size]);
        let mass: f32 = wanted.iter().sum();
        for (found, &wanted) in found.iter_mut().zip(wanted) {
            if wanted > 0.0 {
                loss -= f64::from(weight * wanted * (*found + f32::MIN_POSITIVE).ln());
            }
            *found = weight * (mass * *found - wanted);
        }
        at += size;
    }
    Ok((loss, (logits * Tensor::from_vec(values, logits.shape(), logits.device())?)?.sum_all()?))
}

impl Examples for Passages<'_> {
    fn length(&self, example: usize) -> usize {
        self.passage(example).0.tokens.len()
    }

    fn batch(&self, examples: &[usize]) -> Batch {
        self.features.batch(examples.iter().map(|&example| self.examples[example]).map(|(document, i)| (document.0, i)))
    }
}

impl Objective for Passages<'_> {
    fn examples(&self, stream: Stream) -> Vec<usize> {
        let mut order = Vec::from_iter(0..self.examples.len());
        order.shuffle(&mut stream.generator());
        order
    }

    fn step(&self, chosen: &mut [usize], stream: Stream) -> Result<Step> {
        let places = SKIP_GRAM_PLACES * chosen.len();
        crate::skip_gram::beside(self.skip_gram, places, stream, || self.loss(chosen, stream.named("dropout")))
    }
}

#[cfg(test)]
mod tests {
    use candle_core::{Device, Var};

    use super::*;

    #[test]
    fn the_loss_and_its_gradient_are_candles() {
        let logits = Var::new(&[[0.5f32, -1.0, 2.0, 0.0, 1.0], [1.5, 0.0, -0.5, 3.0, 0.2]], &Device::Cpu).unwrap();
        let wanted = [0.25f32, 0.75, 0.0, 0.0, 1.0, 0.0, 0.0, 0.5, 0.5, 0.0];
        let (loss, slope) = cross_entropy(&logits, &wanted, &[2, 3], 0.5).unwrap();

        let group = |at, size| candle_nn::ops::log_softmax(&logits.narrow(1, at, size).unwrap(), 1).unwrap();
        let terms = Tensor::cat(&[group(0, 2), group(2, 3)], 1).unwrap();
        let terms = (terms * Tensor::from_slice(&wanted, (2, 5), &Device::Cpu).unwrap()).unwrap();
        let expected = (terms.sum_all().unwrap() * -0.5).unwrap();
        assert!((loss as f32 - expected.to_scalar::<f32>().unwrap()).abs() < 1e-6);
        let [found, expected] = [slope, expected].map(|loss| loss.backward().unwrap().remove(&logits).unwrap());
        assert!((found - expected).unwrap().abs().unwrap().max_all().unwrap().to_scalar::<f32>().unwrap() < 1e-6);
    }
}
