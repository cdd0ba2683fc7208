//! Scores weights on held-out documents, and chooses the threshold.

use rayon::prelude::*;
use tlink_document::Document;
use tlink_eval::{Counts, Scorer};
use tlink_model::{Network, Parameters};
use tlink_pipeline::{Features, Model, Options};

use crate::{Result, Validation, scheme};

const THRESHOLDS: [f64; 16] = [0.01, 0.02, 0.035, 0.05, 0.075, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];
/// On a few documents F1 jumps about from one threshold to the next, so each is judged with this many on either side.
const SMOOTHING: usize = 2;
/// With this many validation links, the threshold that they give counts as much as the one from theory.
const TRUSTED_LINKS: f64 = 300.0;

pub(crate) struct Validator<'a> {
    features: &'a Features,
    documents: Vec<&'a Document>,
}

impl<'a> Validator<'a> {
    pub fn new(features: &'a Features, documents: impl IntoIterator<Item = &'a Document>) -> Self {
        Self { features, documents: documents.into_iter().collect() }
    }

    pub fn len(&self) -> usize {
        self.documents.len()
    }

    pub fn validate(&self, weights: &Parameters) -> Result<Validation> {
        Ok(self.choose(&self.counts(weights)?))
    }

    /// For each document, its counts at each threshold. A model that finds entities is not given them, unless
    /// it has layers, whose spans need not be those that are linked.
    pub fn counts(&self, weights: &Parameters) -> Result<Vec<Vec<Counts>>> {
        let network = Network::new(self.features.architecture(), weights.clone())?;
        let model = Model::assemble(self.features.clone(), network, String::new())?;
        let (mut measure, mut options) = (scheme::measure(model.recipe()), Options::default());
        if model.recipe().schedule.stop_on_pairs {
            measure.scorer = Scorer::Exact;
        }
        (options.find_entities, options.threshold) =
            (model.finds_entities() && model.recipe().layers.is_empty(), Some(self.thresholds()[0]));
        let each = self.documents.par_iter().map(|&document| {
            let mut predicted = document.clone();
            predicted.entities.retain(|_| !options.find_entities);
            predicted.relations.clear();
            model.annotate(&mut predicted, &options)?;
            let counts = self.thresholds().iter().map(|&threshold| {
                predicted.relations.retain(|link| link.score.is_some_and(|score| f64::from(score) >= threshold));
                measure.score(document, &predicted).total()
            });
            Ok(counts.collect())
        });
        each.collect()
    }

    /// The best threshold for the documents that have these counts.
    pub fn choose(&self, documents: &[Vec<Counts>]) -> Validation {
        let total = |i: usize| documents.iter().map(|counts| counts[i]).sum();
        best(self.thresholds(), &Vec::from_iter((0..self.thresholds().len()).map(total)))
    }

    /// In rising order: the recipe's own, or those to choose from.
    fn thresholds(&self) -> &[f64] {
        let given = &self.features.recipe().schedule.threshold;
        if given.is_some() { given.as_slice() } else { &THRESHOLDS }
    }
}

/// The best threshold for calibrated scores is half of the best F1 (Lipton et al., 2014). Annotators differ so much in
/// how many links they draw that a few documents can put it anywhere, so the one they give is pulled towards that.
fn best(thresholds: &[f64], counts: &[Counts]) -> Validation {
    let smoothed = |i: usize| {
        let near = i.saturating_sub(SMOOTHING)..counts.len().min(i + SMOOTHING + 1);
        let weight = |j: usize| (SMOOTHING + 1 - i.abs_diff(j)) as f64;
        near.clone().map(|j| weight(j) * counts[j].f1()).sum::<f64>() / near.map(weight).sum::<f64>()
    };
    let least =
        |cost: &dyn Fn(usize) -> f64| (0..counts.len()).min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(0);
    let observed = least(&|i| -smoothed(i));
    let (score, links) = (smoothed(observed), counts[observed].reference as f64);
    let trust = links / (links + TRUSTED_LINKS);
    let wanted = trust * thresholds[observed].ln() + (1.0 - trust) * (score / 2.0).max(THRESHOLDS[0]).ln();
    let chosen = least(&|i| (thresholds[i].ln() - wanted).abs());
    Validation { threshold: thresholds[chosen], counts: counts[chosen], score }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(links: usize) -> f64 {
        let mut counts = [Counts::new(links, links, links / 5, links / 5); 16];
        counts[0] = Counts::new(links, links, links * 21 / 50, links * 21 / 50);
        counts[11..].fill(Counts::new(links, links, links * 2 / 5, links * 2 / 5));
        best(&THRESHOLDS, &counts).threshold
    }

    #[test]
    fn many_links_choose_the_broad_hill_and_few_stay_near_half_of_f1() {
        assert!(chosen(100_000) >= 0.7);
        assert_eq!(chosen(10), 0.2);
    }
}
