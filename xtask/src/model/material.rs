//! The documents that the ready-made model learns from, and those that score it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use tlink::train::folds;
use tlink::{Document, Unlabeled};

use crate::reproduce::corpus::{Corpus, Location, Name};

const DEVELOPMENT_FOLDS: usize = 4;
const DEVELOPMENT_SEED: u64 = 1;

pub struct Material {
    /// E3C's training documents, and then the sample's.
    pub gold: Vec<Document>,
    /// How many of them are E3C's.
    pub case_reports: usize,
    pub unlabeled: Unlabeled,
    pub unlabeled_checksum: String,
    pub tests: Vec<TestSet>,
}

/// Documents that no stage learns from.
pub struct TestSet {
    pub name: &'static str,
    pub documents: Vec<Document>,
}

impl Material {
    /// With `development`, a fixed quarter of E3C's training documents takes the place of both test sets.
    pub fn read(data: Option<PathBuf>, out: &Path, development: bool) -> Result<Self> {
        let download = out.join("download");
        let e3c = Corpus::read(Name::E3c, &Location { data, ..Location::default() }, &download)?;
        let sample = Corpus::read(Name::Sample, &Location::default(), &download)?;
        let take = |corpus: &Corpus, indices: &[usize]| Vec::from_iter(corpus.documents(indices).cloned());
        let assigned = folds(e3c.train.len(), DEVELOPMENT_FOLDS, DEVELOPMENT_SEED);
        let (held, train): (Vec<usize>, Vec<usize>) = e3c.train.iter().partition(|&&i| development && assigned[i] == 0);
        let tests = if development {
            vec![TestSet { name: "E3C English, held out from training", documents: take(&e3c, &held) }]
        } else {
            vec![
                TestSet { name: "E3C English test", documents: take(&e3c, &e3c.test) },
                TestSet { name: "Sample test (model-labelled)", documents: take(&sample, &sample.test) },
            ]
        };
        let gold = [take(&e3c, &train), take(&sample, &sample.train)].concat();
        let Corpus { unlabeled, unlabeled_checksum, .. } = e3c;
        Ok(Self { gold, case_reports: train.len(), unlabeled, unlabeled_checksum, tests })
    }
}
