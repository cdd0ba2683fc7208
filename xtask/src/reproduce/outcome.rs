//! Saved runs, set against the annotations.

use anyhow::{Result, ensure};
use rayon::prelude::*;
use tlink::eval::{Counts, Judgement, Measure};
use tlink::{Document, Relation};

use super::corpus::Corpus;
use super::plan::{Experiment, Row};
use super::run::{Run, Store};
use super::training::Saved;

/// A run with what it left.
pub struct Outcome<'a> {
    pub run: &'a Run,
    pub saved: Saved,
    /// The documents that it predicted, in the order of the saved links.
    pub references: Vec<&'a Document>,
}

impl<'a> Outcome<'a> {
    pub fn load(run: &'a Run, corpus: &'a Corpus, store: &Store) -> Result<Self> {
        let (saved, references) = (store.load(run)?, Vec::from_iter(corpus.documents(&run.split.predict)));
        let is_whole = [saved.links.len(), saved.unreached.len()] == [references.len(); 2];
        ensure!(is_whole, "the saved run {} is damaged; delete it", run.id());
        Ok(Self { run, saved, references })
    }

    /// One of the documents with the links that the model gave it from this score, in place of its own.
    pub fn prediction(&self, document: usize, threshold: f64) -> Document {
        let passes = |link: &&Relation| link.score.is_none_or(|score| f64::from(score) >= threshold);
        let mut prediction = self.references[document].clone();
        prediction.groups.clear();
        prediction.relations = self.saved.links[document].iter().filter(passes).cloned().collect();
        prediction
    }
}

/// A row with at least one seed whose runs have all ended.
pub struct Finished<'a> {
    pub row: &'a Row,
    pub seeds: Vec<Vec<Outcome<'a>>>,
    measure: &'a Measure,
}

impl<'a> Finished<'a> {
    pub fn rows(experiment: &'a Experiment, corpus: &'a Corpus, store: &Store) -> Result<Vec<Self>> {
        let mut rows = Vec::new();
        for row in &experiment.rows {
            let whole = row.seeds.iter().filter(|runs| runs.iter().all(|run| store.has(run)));
            let seeds = whole.map(|runs| runs.iter().map(|run| Outcome::load(run, corpus, store)).collect());
            let seeds: Vec<_> = seeds.collect::<Result<_>>()?;
            rows.extend((!seeds.is_empty()).then_some(Self { row, seeds, measure: &corpus.measure }));
        }
        Ok(rows)
    }

    pub fn outcomes(&self) -> impl Iterator<Item = &Outcome<'a>> {
        self.seeds.iter().flatten()
    }

    pub fn ids(&self) -> Vec<String> {
        self.outcomes().map(|outcome| outcome.run.id()).collect()
    }

    /// The counts of all links, at each model's own threshold.
    pub fn total(&self) -> Tally {
        self.tally(None, |_, judgement| judgement.scores().total())
    }

    /// What `count` finds in each document, which it knows by its index in the corpus.
    pub fn tally(&self, threshold: Option<f64>, count: impl Fn(usize, &Judgement) -> Counts + Sync) -> Tally {
        self.tally_by(self.measure, threshold, count)
    }

    /// The same with another measure than the corpus's.
    pub fn tally_by(
        &self,
        measure: &Measure,
        threshold: Option<f64>,
        count: impl Fn(usize, &Judgement) -> Counts + Sync,
    ) -> Tally {
        let documents = |outcome: &Outcome| -> Vec<Counts> {
            let each = outcome.run.split.predict.par_iter().enumerate().map(|(place, &index)| {
                let prediction = outcome.prediction(place, threshold.unwrap_or(outcome.saved.threshold));
                count(index, &measure.judge(outcome.references[place], &prediction))
            });
            each.collect()
        };
        Tally(self.seeds.iter().map(|folds| folds.iter().flat_map(documents).collect()).collect())
    }
}

/// Counts for each seed and document.
pub struct Tally(Vec<Vec<Counts>>);

impl Tally {
    /// Each seed's counts over all documents.
    pub fn by_seed(&self) -> Vec<Counts> {
        self.0.iter().map(|documents| documents.iter().copied().sum()).collect()
    }

    /// Each document's counts over all seeds.
    pub fn by_document(&self) -> Vec<Counts> {
        (0..self.0[0].len()).map(|document| self.0.iter().map(|seed| seed[document]).sum()).collect()
    }

    /// Each document's counts here and in `other`.
    pub fn paired(&self, other: &Self) -> Vec<(Counts, Counts)> {
        self.by_document().into_iter().zip(other.by_document()).collect()
    }

    /// The number of links in the annotations.
    pub fn support(&self) -> usize {
        self.by_seed()[0].reference
    }

    /// The mean of a figure over the seeds.
    pub fn mean(&self, figure: impl Fn(&Counts) -> f64) -> f64 {
        self.by_seed().iter().map(figure).sum::<f64>() / self.0.len() as f64
    }

    /// Its sample standard deviation, if there are several seeds.
    pub fn deviation(&self, figure: impl Fn(&Counts) -> f64) -> Option<f64> {
        let (mean, seeds) = (self.mean(&figure), self.0.len() as f64);
        (seeds > 1.0).then(|| (self.mean(|counts| (figure(counts) - mean).powi(2)) * seeds / (seeds - 1.0)).sqrt())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeds_are_averaged_and_documents_summed() {
        let right = |right| Counts::new(10, 10, right, right);
        let tally = Tally(vec![vec![right(1), right(3)], vec![right(4), right(4)], vec![right(9), right(3)]]);
        assert!((tally.mean(Counts::f1) - 0.4).abs() < 1e-12);
        assert!((tally.deviation(Counts::f1).unwrap() - 0.2).abs() < 1e-12);
        assert_eq!(tally.by_document(), [Counts::new(30, 30, 14, 14), Counts::new(30, 30, 10, 10)]);
        assert_eq!(tally.support(), 20);
        assert_eq!(Tally(vec![vec![right(1)]]).deviation(Counts::f1), None);
    }
}
