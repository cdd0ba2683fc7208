//! The documents that the ready-made model learns from, and those that score it.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tlink::train::{checksum, folds};
use tlink::{Document, Unlabeled};

use crate::reproduce::corpus::e3c::ENGLISH;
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
    pub fn read(data: Option<PathBuf>, out: &Path, words: usize, development: bool) -> Result<Self> {
        let download = out.join("download");
        let data = ENGLISH.obtain(data.as_deref(), &download)?;
        let texts = longest(ENGLISH.unlabeled(&data)?.concat(), words);
        let e3c = Corpus::read(Name::E3c, &Location { data: Some(data), ..Location::default() }, &download)?;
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
        let (mut unlabeled, unlabeled_checksum) = (Unlabeled::default(), checksum(&texts));
        unlabeled.extend(&Vec::from_iter(texts.iter().map(|document| &document.text)));
        Ok(Self { gold, case_reports: train.len(), unlabeled, unlabeled_checksum, tests })
    }
}

/// The longest texts, up to about so many words. They are most like notes, and the short ones are abstracts.
fn longest(mut texts: Vec<Document>, words: usize) -> Vec<Document> {
    texts.sort_by_key(|document| Reverse(document.text.len()));
    let mut taken = 0;
    texts.retain(|document| {
        taken += document.text.split_whitespace().count();
        taken <= words
    });
    texts
}
