//! The relation loss, alone or with the skip-gram loss (Leeuwenberg and Moens, equation 5).

use candle_core::Tensor;
use rand::seq::{IndexedRandom, SliceRandom};
use tlink_model::{Batch, Network, Parameters, Pass, Stream};
use tlink_pipeline::{Examples, Features, Prepared, WORDS, map_shards};

use crate::Result;
use crate::skip_gram::Corpus;
use crate::stage::{Objective, Step};

/// The candidates of the training documents, numbered through. Windows are laid out when they are needed.
pub(crate) struct Candidates<'a> {
    features: &'a Features,
    documents: Vec<&'a Prepared>,
    /// The document of each candidate, and its index there.
    places: Vec<(u32, u32)>,
}

impl<'a> Candidates<'a> {
    pub fn new(features: &'a Features, documents: Vec<&'a Prepared>) -> Self {
        let each = documents
            .iter()
            .zip(0..)
            .flat_map(|(prepared, i)| (0..prepared.candidates.len() as u32).map(move |j| (i, j)));
        Self { features, places: each.collect(), documents }
    }

    fn locate(&self, example: usize) -> (&Prepared, usize) {
        let (document, index) = self.places[example];
        (self.documents[document as usize], index as usize)
    }
}

impl Examples for Candidates<'_> {
    fn length(&self, example: usize) -> usize {
        let (prepared, index) = self.locate(example);
        prepared.lengths[index] as usize
    }

    fn batch(&self, examples: &[usize]) -> Batch {
        self.features.batch(examples.iter().map(|&example| self.locate(example)))
    }
}

/// The stage that learns the relations.
pub(crate) struct Relations<'a> {
    pub network: &'a Network,
    pub examples: &'a dyn Examples,
    pub classes: &'a [u32],
    /// The share of the negative examples that an epoch draws.
    pub negative_share: f64,
    pub fixed_words: bool,
    /// The text and the parameters of the skip-gram loss, if it goes on.
    pub skip_gram: Option<(&'a Corpus, &'a Parameters)>,
}

/// The share of negatives that makes `ratio` of them for each positive. A ratio of 0 means all.
pub(crate) fn negative_share(classes: &[u32], ratio: usize) -> f64 {
    let positives = classes.iter().filter(|&&class| class > 0).count();
    if ratio == 0 { 1.0 } else { ((ratio * positives) as f64 / (classes.len() - positives) as f64).min(1.0) }
}

impl Relations<'_> {
    fn relation_loss(&self, chosen: &mut [usize], stream: Stream) -> Result<Step> {
        let (device, count) = (self.network.device(), chosen.len());
        // Drawing fewer negatives lowers their odds by a known factor. Putting that factor in the loss keeps it out of
        // the weights, so that the model's scores remain probabilities.
        let mut prior = vec![0.0; self.network.architecture().classes];
        prior[0] = self.negative_share.ln() as f32;
        let prior = Tensor::new(prior, device)?;
        let steps = map_shards(self.examples, chosen, device, |shard, examples, batch| {
            let tokens = batch.lengths.iter().sum();
            let mut pass = Pass::training(self.network.parameters(), stream.numbered(shard as u64));
            let logits = self.network.logits(&mut pass, &batch)?;
            let classes = Tensor::from_iter(examples.iter().map(|&example| self.classes[example]), device)?;
            let mean = candle_nn::loss::cross_entropy(&logits.broadcast_add(&prior)?, &classes)?;
            let loss = (mean * (examples.len() as f64 / count as f64))?;
            let mut gradients = pass.gradients(&loss)?;
            gradients.retain(|(name, _)| !(self.fixed_words && name == WORDS));
            Ok(Step { loss: loss.to_scalar::<f32>()?.into(), skip_gram_loss: 0.0, tokens, gradients })
        })?;
        Ok(steps.into_iter().sum())
    }
}

impl Objective for Relations<'_> {
    fn examples(&self, stream: Stream) -> Vec<usize> {
        let mut generator = stream.generator();
        let (mut order, negatives): (Vec<usize>, Vec<usize>) =
            (0..self.classes.len()).partition(|&i| self.classes[i] > 0);
        order.extend(negatives.sample(&mut generator, (negatives.len() as f64 * self.negative_share).round() as usize));
        order.shuffle(&mut generator);
        order
    }

    fn step(&self, chosen: &mut [usize], stream: Stream) -> Result<Step> {
        let count = chosen.len();
        crate::skip_gram::beside(self.skip_gram, count, stream, || self.relation_loss(chosen, stream.named("dropout")))
    }
}
