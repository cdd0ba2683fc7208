//! E3C's English part.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tlink::formats::Format;

use super::fetch::Source;
use super::{Parts, read_as};

const SPLIT: &str = "documentation/train_test_split.txt";
const ANNOTATED: &str = "data_annotation/English/layer1";
/// The collection's `layer1` has the test set's text, so it must never be among these.
const UNLABELED: [&str; 2] = ["data_collection/English/layer2", "data_collection/English/layer3"];

pub const SOURCE: Source = Source {
    url: "https://github.com/hltfbk/E3C-Corpus",
    commit: "8196181eacd5d65828d324dcc63970c503aff5e9",
    paths: &[SPLIT, ANNOTATED, UNLABELED[0], UNLABELED[1]],
    licence: "E3C is licensed CC BY-NC: credit its authors, and make no commercial use of it",
};

pub fn read(data: &Path) -> Result<Parts> {
    let path = data.join(SPLIT);
    let split = fs::read_to_string(&path).with_context(|| format!("expected E3C's {}", path.display()))?;
    let mut listed: BTreeSet<&str> = split.split(|c: char| !c.is_alphanumeric()).filter(|word| is_id(word)).collect();
    let annotated = read_as(Format::Xmi, &data.join(ANNOTATED))?;
    let (train, test): (Vec<_>, Vec<_>) = annotated.into_iter().partition(|document| listed.remove(&*document.id));
    ensure!(listed.is_empty(), "{} lacks the training documents {listed:?}", data.join(ANNOTATED).display());
    ensure!(!train.is_empty() && !test.is_empty(), "{} must list some English documents, not all", path.display());

    let mut parts = Parts { train, test, ..Parts::default() };
    for layer in UNLABELED {
        let documents = read_as(Format::Jsonl, &data.join(layer))?;
        parts.unlabeled.extend(&Vec::from_iter(documents.iter().map(|document| &document.text)));
        parts.unlabeled_checksum += &tlink::train::checksum(&documents);
    }
    Ok(parts)
}

fn is_id(word: &str) -> bool {
    word.strip_prefix("EN").is_some_and(|number| number.parse::<u32>().is_ok())
}
