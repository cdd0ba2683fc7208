//! How a run trains and predicts. `build.rs` counts this file among the code that decides a result.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tlink::train::Record;
use tlink::{Device, Document, Model, Relation, Reporter};

use super::corpus::Corpus;
use super::run::Run;
use crate::saved;

/// Links are saved from this score, so that precision can be plotted against recall.
pub const LOWEST_SCORE: f64 = 0.02;

/// What a finished run leaves. It holds no text.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Saved {
    /// With every value that training chose, in TOML.
    pub recipe: String,
    pub record: Record,
    /// The time that training took, from its last resumption.
    pub seconds: f64,
    pub threads: usize,
    pub device: String,
    pub version: String,
    /// The size of the model's folder, if it was kept.
    pub bytes: Option<u64>,
    pub threshold: f64,
    /// The scored links of each document that it predicted.
    pub links: Vec<Vec<Relation>>,
    /// In each of those, the ids of the annotated links that were no candidates.
    pub unreached: Vec<Vec<String>>,
}

/// Goes on from any checkpoint in `folder`, and shares pre-training through `embeddings`.
pub fn perform(run: &Run, corpus: &Corpus, device: Device, folder: &Path, embeddings: &Path) -> Result<(Model, Saved)> {
    let split = &run.split;
    let [train, validate] =
        [&split.train, &split.validate].map(|indices| Vec::from_iter(corpus.documents(indices).cloned()));
    let mut unlabeled = corpus.unlabeled.clone();
    unlabeled.extend(&Vec::from_iter(corpus.documents(&split.text_only).map(|document| &document.text)));

    let (start, mut reporter) = (Instant::now(), Reporter::default());
    let training = saved::resumable(run.recipe.clone(), &train, device, folder);
    let training = training.dev(&validate).unlabeled(&unlabeled).embeddings(embeddings);
    let trained = training.run_with(|progress| reporter.observe(progress))?;
    let (seconds, model) = (start.elapsed().as_secs_f64(), trained.model);
    drop(reporter);

    let predict = |document: &&Document| model.predict_above(document, model.threshold().min(LOWEST_SCORE));
    let documents = Vec::from_iter(corpus.documents(&split.predict));
    let saved = Saved {
        recipe: model.recipe().to_toml()?,
        record: trained.record,
        seconds,
        threads: rayon::current_num_threads(),
        device: device.to_string(),
        version: tlink::VERSION.into(),
        bytes: None,
        threshold: model.threshold(),
        links: documents.par_iter().map(predict).collect::<Result<_, _>>()?,
        unreached: documents.par_iter().map(|document| unreached(&model, document)).collect::<Result<_>>()?,
    };
    Ok((model, saved))
}

fn unreached(model: &Model, document: &Document) -> Result<Vec<String>> {
    let prepared = model.features().prepare(document, model.recipe().note(document))?;
    let mut pairs: HashSet<(u32, u32)> = prepared.candidates.iter().map(|pair| (pair.source, pair.target)).collect();
    // In a passage, one candidate stands for both directions.
    if model.recipe().reads_passages() {
        pairs.extend(prepared.candidates.iter().map(|pair| (pair.target, pair.source)));
    }
    let places: HashMap<&str, usize> = document.entities.iter().map(|entity| entity.id.as_str()).zip(0..).collect();
    let mention = |id: &str| prepared.note.mention_of(*places.get(id)?);
    let is_reached =
        |link: &Relation| mention(&link.source).zip(mention(&link.target)).is_some_and(|pair| pairs.contains(&pair));
    Ok(document.relations.iter().filter(|link| !is_reached(link)).map(|link| link.id.clone()).collect())
}
