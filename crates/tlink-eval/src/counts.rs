//! Counts of links, and the rates that follow from them.

use std::collections::BTreeMap;
use std::iter::Sum;
use std::ops::{Add, AddAssign};

use serde::{Deserialize, Serialize};

/// How many annotations each side has, and how many of them are right.
///
/// The two numbers of correct ones differ only under temporal closure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Counts {
    /// The distinct annotations of the reference.
    pub reference: usize,
    /// The distinct predictions.
    pub predicted: usize,
    /// The predictions that the reference holds or implies.
    pub precision_correct: usize,
    /// The reference's annotations that the predictions hold or imply.
    pub recall_correct: usize,
}

impl Counts {
    /// Counts with these four values.
    pub const fn new(reference: usize, predicted: usize, precision_correct: usize, recall_correct: usize) -> Self {
        Self { reference, predicted, precision_correct, recall_correct }
    }

    /// The share of predictions that are right: 1 if there are none, as in anaforatools.
    pub fn precision(&self) -> f64 {
        share(self.precision_correct, self.predicted).unwrap_or(1.0)
    }

    /// The share of the reference that was found: 1 if it is empty, as in anaforatools.
    pub fn recall(&self) -> f64 {
        share(self.recall_correct, self.reference).unwrap_or(1.0)
    }

    /// The harmonic mean of precision and recall.
    pub fn f1(&self) -> f64 {
        harmonic_mean(self.precision(), self.recall())
    }

    /// The three rates, with 0 for a share of nothing, so that a label never predicted cannot raise an average.
    pub fn strict_rates(&self) -> Rates {
        let precision = share(self.precision_correct, self.predicted).unwrap_or(0.0);
        let recall = share(self.recall_correct, self.reference).unwrap_or(0.0);
        Rates { precision, recall, f1: harmonic_mean(precision, recall) }
    }
}

fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

// The order of operations is anaforatools', so that the last printed digit is too.
fn harmonic_mean(precision: f64, recall: f64) -> f64 {
    if precision + recall == 0.0 { 0.0 } else { 2.0 * precision * recall / (precision + recall) }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.reference += other.reference;
        self.predicted += other.predicted;
        self.precision_correct += other.precision_correct;
        self.recall_correct += other.recall_correct;
    }
}

impl Add for Counts {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self += other;
        self
    }
}

impl Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), Add::add)
    }
}

/// Precision, recall and F1, each from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rates {
    /// The share of predictions that are right.
    pub precision: f64,
    /// The share of the reference that was found.
    pub recall: f64,
    /// Their harmonic mean or, in a macro average, the mean of the labels' F1.
    pub f1: f64,
}

/// Counts by label, for one document or, added up, for many.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Scores(BTreeMap<String, Counts>);

impl Scores {
    /// The counts of all labels together, from which the micro averages follow.
    pub fn total(&self) -> Counts {
        self.0.values().copied().sum()
    }

    /// The counts of one label.
    pub fn label(&self, label: &str) -> Counts {
        self.0.get(label).copied().unwrap_or_default()
    }

    /// Each label that either side has, in order of name.
    pub fn by_label(&self) -> impl Iterator<Item = (&str, Counts)> {
        self.0.iter().map(|(label, &counts)| (label.as_str(), counts))
    }

    /// The unweighted means of the labels' [strict rates](Counts::strict_rates).
    pub fn macro_average(&self) -> Rates {
        let mean = |rate: fn(Rates) -> f64| {
            let sum = self.0.values().fold(0.0, |sum, counts| sum + rate(counts.strict_rates()));
            sum / self.0.len().max(1) as f64
        };
        Rates { precision: mean(|r| r.precision), recall: mean(|r| r.recall), f1: mean(|r| r.f1) }
    }

    pub(crate) fn record(&mut self, label: &str, counts: Counts) {
        match self.0.get_mut(label) {
            Some(sum) => *sum += counts,
            None => drop(self.0.insert(label.to_owned(), counts)),
        }
    }
}

impl AddAssign for Scores {
    fn add_assign(&mut self, other: Self) {
        for (label, counts) in other.0 {
            *self.0.entry(label).or_default() += counts;
        }
    }
}

impl Add for Scores {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self += other;
        self
    }
}

impl Sum for Scores {
    fn sum<I: Iterator<Item = Self>>(scores: I) -> Self {
        scores.fold(Self::default(), Add::add)
    }
}
