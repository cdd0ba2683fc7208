//! Whether a difference between two systems is more than chance, with the document as the unit.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::Counts;

/// The result of [`paired_t_test`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TTest {
    /// The documents that took part.
    pub documents: usize,
    /// The mean over them of the first system's F1 less the second's.
    pub mean_difference: f64,
    /// Student's t, with one degree of freedom fewer than there are documents.
    pub t: f64,
    /// The two-sided p-value.
    pub p: f64,
}

/// Tests whether two systems differ in F1 by document (Leeuwenberg and Moens, section 5.4).
///
/// Each item holds the two systems' counts on one document. A document in which nobody has a link says nothing and is
/// left out. There is no result with fewer than two documents, or if the difference is the same in all of them.
pub fn paired_t_test(documents: &[(Counts, Counts)]) -> Option<TTest> {
    let differences: Vec<f64> =
        documents.iter().filter(|&&(a, b)| a + b != Counts::default()).map(|(a, b)| a.f1() - b.f1()).collect();
    let n = differences.len() as f64;
    let distribution = StudentsT::new(0.0, 1.0, n - 1.0).ok()?;
    let mean = differences.iter().sum::<f64>() / n;
    let deviation = (differences.iter().map(|d| (d - mean).powi(2)).sum::<f64>() / (n - 1.0)).sqrt();
    // Equal differences can leave a deviation that is only rounding.
    (deviation > 1e-12).then(|| {
        let t = mean / (deviation / n.sqrt());
        TTest { documents: differences.len(), mean_difference: mean, t, p: 2.0 * distribution.sf(t.abs()) }
    })
}

/// A figure with its confidence interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Interval {
    /// The figure on the documents as they are.
    pub estimate: f64,
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

/// Percentile intervals for micro-averaged F1, from drawing documents with replacement.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Bootstrap {
    /// Fixes the draws.
    pub seed: u64,
    /// How many corpora to draw.
    pub resamples: usize,
    /// The share of them that the interval holds.
    pub confidence: f64,
}

impl Bootstrap {
    /// 95% intervals from 10,000 resamples.
    pub fn new(seed: u64) -> Self {
        Self { seed, resamples: 10_000, confidence: 0.95 }
    }

    /// One system's F1, from its counts on each document. There is no interval with fewer than two documents.
    pub fn f1(&self, documents: &[Counts]) -> Option<Interval> {
        self.interval(documents.len(), |drawn| drawn.iter().map(|&i| documents[i]).sum::<Counts>().f1())
    }

    /// The first system's F1 less the second's, from their counts on each document. Both see the same draws.
    pub fn difference(&self, documents: &[(Counts, Counts)]) -> Option<Interval> {
        self.interval(documents.len(), |drawn| {
            let first: Counts = drawn.iter().map(|&i| documents[i].0).sum();
            let second: Counts = drawn.iter().map(|&i| documents[i].1).sum();
            first.f1() - second.f1()
        })
    }

    fn interval(&self, documents: usize, figure: impl Fn(&[usize]) -> f64) -> Option<Interval> {
        if documents < 2 || self.resamples == 0 || !(0.0..=1.0).contains(&self.confidence) {
            return None;
        }
        let mut drawn: Vec<usize> = (0..documents).collect();
        let estimate = figure(&drawn);
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let mut figures = Vec::with_capacity(self.resamples);
        for _ in 0..self.resamples {
            drawn.fill_with(|| rng.random_range(0..documents));
            figures.push(figure(&drawn));
        }
        figures.sort_unstable_by(f64::total_cmp);
        let last = figures.len() - 1;
        let tail = ((1.0 - self.confidence) / 2.0 * last as f64).floor() as usize;
        Some(Interval { estimate, low: figures[tail], high: figures[last - tail] })
    }
}
