//! A trained model, and the one path by which it predicts.

use tlink_candidates::Note;
use tlink_document::{Document, Relation};
use tlink_model::{Batch, Network};

use crate::{Examples, Features, Prepared, Recipe, Result, Schema, Scored, map_shards};

/// A trained model. It can be shared between threads.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) features: Features,
    pub(crate) network: Network,
    pub(crate) card: String,
}

impl Model {
    /// Puts together what training made. The recipe must be that of `features`, with its `"auto"` values chosen.
    #[doc(hidden)]
    pub fn assemble(mut features: Features, recipe: Recipe, network: Network, card: String) -> Self {
        features.recipe = recipe;
        Self { features, network, card }
    }

    /// The links between the document's entities, each with its score. The document's own links are ignored.
    pub fn predict(&self, document: &Document) -> Result<Vec<Relation>> {
        self.predict_above(document, self.threshold())
    }

    /// The same with another threshold. A lower one trades precision for recall.
    pub fn predict_above(&self, document: &Document, threshold: f64) -> Result<Vec<Relation>> {
        let prepared = self.features.prepare(document, Note::new(document))?;
        let scored = self.features.score(&self.network, document, &prepared)?;
        Ok(self.features.links(document, &prepared, &scored, threshold))
    }

    /// The score from which [`predict`](Self::predict) gives a link.
    pub fn threshold(&self) -> f64 {
        self.recipe().schedule.threshold.unwrap_or(0.5)
    }

    /// The recipe, with every value that training chose.
    pub fn recipe(&self) -> &Recipe {
        &self.features.recipe
    }

    /// The labels and entity types that it knows.
    pub fn schema(&self) -> &Schema {
        &self.features.schema
    }

    /// What it was trained on and how it scored, in Markdown.
    pub fn card(&self) -> &str {
        &self.card
    }
}

impl Features {
    /// The likeliest link between each pair of a document's mentions.
    pub fn score(&self, network: &Network, document: &Document, prepared: &Prepared) -> Result<Vec<Scored>> {
        let probabilities = probabilities(network, &(self, prepared), prepared.candidates.len())?;
        Ok(self.decode(document, prepared, &probabilities))
    }
}

impl Examples for (&Features, &Prepared) {
    fn length(&self, example: usize) -> usize {
        self.1.lengths[example] as usize
    }

    fn batch(&self, examples: &[usize]) -> Batch {
        self.0.batch(examples.iter().map(|&example| (self.1, example)))
    }
}

/// The probability of each class for each of the first `count` examples, one example after another.
pub fn probabilities(network: &Network, examples: &impl Examples, count: usize) -> Result<Vec<f32>> {
    let (classes, mut order) = (network.architecture().classes, Vec::from_iter(0..count));
    let shards = map_shards(examples, &mut order, network.device(), |_, _, batch| {
        Ok(candle_nn::ops::softmax(&network.logits(&batch)?, 1)?.flatten_all()?.to_vec1::<f32>()?)
    })?;
    let mut probabilities = vec![0.0; count * classes];
    for (example, row) in order.into_iter().zip(shards.iter().flat_map(|shard| shard.chunks_exact(classes))) {
        probabilities[example * classes..][..classes].copy_from_slice(row);
    }
    Ok(probabilities)
}
