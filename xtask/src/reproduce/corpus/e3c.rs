//! One language's part of E3C.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tlink::Document;
use tlink::formats::Format;

use super::fetch::Source;
use super::{Parts, read_as};

const SPLIT: &str = "documentation/train_test_split.txt";

pub struct Language {
    /// How its documents' ids start.
    prefix: &'static str,
    /// The split, the annotations, and the two unlabelled layers. The collection's `layer1` has the test set's text, so
    /// it must never be among these.
    paths: [&'static str; 4],
}

pub static ENGLISH: Language = Language {
    prefix: "EN",
    paths: [
        SPLIT,
        "data_annotation/English/layer1",
        "data_collection/English/layer2",
        "data_collection/English/layer3",
    ],
};

pub static SPANISH: Language = Language {
    prefix: "ES",
    paths: [
        SPLIT,
        "data_annotation/Spanish/layer1",
        "data_collection/Spanish/layer2",
        "data_collection/Spanish/layer3",
    ],
};

impl Language {
    pub(super) fn source(&self) -> Source<'_> {
        Source {
            url: "https://github.com/hltfbk/E3C-Corpus",
            commit: "8196181eacd5d65828d324dcc63970c503aff5e9",
            paths: &self.paths,
            licence: "E3C is licensed CC BY-NC: credit its authors, and make no commercial use of it",
        }
    }

    /// The user's copy, or else one that is fetched into `download`.
    pub fn obtain(&self, data: Option<&Path>, download: &Path) -> Result<PathBuf> {
        data.map_or_else(|| self.source().fetch(download, |_| Ok(())), Ok).map(Path::to_owned)
    }

    pub fn read(&self, data: &Path) -> Result<Parts> {
        let (path, folder) = (data.join(SPLIT), data.join(self.paths[1]));
        let split = fs::read_to_string(&path).with_context(|| format!("expected E3C's {}", path.display()))?;
        let is_id = |word: &&str| word.strip_prefix(self.prefix).is_some_and(|number| number.parse::<u32>().is_ok());
        let mut listed: BTreeSet<&str> = split.split(|c: char| !c.is_alphanumeric()).filter(is_id).collect();
        let annotated = read_as(Format::Xmi, &folder)?;
        let (train, test): (Vec<_>, Vec<_>) = annotated.into_iter().partition(|document| listed.remove(&*document.id));
        ensure!(listed.is_empty(), "{} lacks the training documents {listed:?}", folder.display());
        ensure!(
            !train.is_empty() && !test.is_empty(),
            "{} must list some of {}, not all",
            path.display(),
            folder.display()
        );

        let mut parts = Parts { train, test, ..Parts::default() };
        for documents in self.unlabeled(data)? {
            parts.unlabeled.extend(&Vec::from_iter(documents.iter().map(|document| &document.text)));
        }
        Ok(parts)
    }

    /// The documents of each unlabelled layer.
    pub fn unlabeled(&self, data: &Path) -> Result<Vec<Vec<Document>>> {
        self.paths[2..].iter().map(|layer| read_as(Format::Jsonl, &data.join(layer))).collect()
    }
}
