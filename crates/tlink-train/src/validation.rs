//! Scores weights on held-out documents, and chooses the threshold.

use rayon::prelude::*;
use tlink_document::Document;
use tlink_eval::{Counts, Measure};
use tlink_model::{Network, Parameters};
use tlink_pipeline::{Features, Prepared};

use crate::{Result, Validation};

const THRESHOLDS: [f64; 16] = [0.01, 0.02, 0.035, 0.05, 0.075, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];
/// On a few documents F1 jumps about from one threshold to the next, so each is judged with this many on either side.
const SMOOTHING: usize = 2;

pub(crate) struct Validator<'a> {
    pub features: &'a Features,
    pub measure: Measure,
    pub documents: Vec<(&'a Document, &'a Prepared)>,
    /// The recipe's threshold, if it has one.
    pub threshold: Option<f64>,
}

impl Validator<'_> {
    pub fn validate(&self, weights: &Parameters) -> Result<Validation> {
        let network = Network::new(self.features.architecture(), weights.clone())?;
        let thresholds = if self.threshold.is_some() { self.threshold.as_slice() } else { &THRESHOLDS };
        let each = self.documents.par_iter().map(|&(document, prepared)| {
            let scored = self.features.score(&network, document, prepared)?;
            let mut predicted = Document::default();
            predicted.entities.clone_from(&document.entities);
            let counts = thresholds.iter().map(|&threshold| {
                predicted.relations = self.features.links(document, prepared, &scored, threshold);
                self.measure.score(document, &predicted).total()
            });
            Ok(counts.collect())
        });
        let each: Vec<Vec<Counts>> = each.collect::<Result<_>>()?;
        let counts: Vec<Counts> = (0..thresholds.len()).map(|i| each.iter().map(|counts| counts[i]).sum()).collect();
        Ok(best(thresholds, &counts))
    }
}

/// Of equally good thresholds, the one nearest to a half.
fn best(thresholds: &[f64], counts: &[Counts]) -> Validation {
    let smoothed = |i: usize| {
        let near = i.saturating_sub(SMOOTHING)..counts.len().min(i + SMOOTHING + 1);
        let weight = |j: usize| (SMOOTHING + 1 - i.abs_diff(j)) as f64;
        near.clone().map(|j| weight(j) * counts[j].f1()).sum::<f64>() / near.map(weight).sum::<f64>()
    };
    let each =
        (0..counts.len()).map(|i| Validation { threshold: thresholds[i], counts: counts[i], score: smoothed(i) });
    let off_centre = |validation: &Validation| (validation.threshold - 0.5).abs();
    each.max_by(|a, b| a.score.total_cmp(&b.score).then(off_centre(b).total_cmp(&off_centre(a)))).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_broad_hill_beats_a_lone_peak() {
        let counts = [0, 9, 0, 0, 6, 7, 8, 7, 6].map(|right| Counts::new(10, 10, right, right));
        assert_eq!(best(&THRESHOLDS[..9], &counts).threshold, THRESHOLDS[6]);
    }
}
