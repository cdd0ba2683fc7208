//! One training run: what decides its result, and the folder in which results are kept.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tlink::train::Record;
use tlink::{Device, Document, Recipe, Relation, Reporter, Training};

use super::corpus::Corpus;
use crate::saved::{self, Settings, lock, replace};

/// Links are saved from this score, so that precision can be plotted against recall.
pub const LOWEST_SCORE: f64 = 0.02;

/// What a run does with the corpus's documents, each named by its index.
#[derive(Clone, Debug, Default)]
pub struct Split {
    pub train: Vec<usize>,
    /// They choose the epoch and the threshold. With none, tlink holds out some of `train`.
    pub validate: Vec<usize>,
    /// Their text joins the corpus's unlabelled text.
    pub text_only: Vec<usize>,
    pub predict: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub recipe: Recipe,
    pub split: Split,
    /// A checksum of everything that decides the result.
    pub key: String,
}

impl Run {
    pub fn new(recipe: Recipe, split: Split, corpus: &Corpus) -> Result<Self> {
        let Settings(settings, vectors) = Settings::of(&recipe)?;
        let documents = [&split.train, &split.validate, &split.text_only, &split.predict].map(|d| corpus.checksum(d));
        let inputs = (tlink::VERSION, settings, vectors, documents, &corpus.unlabeled_checksum);
        Ok(Self { key: saved::checksum(&serde_json::to_vec(&inputs)?), recipe, split })
    }

    /// What the report calls it: the start of its folder's name.
    pub fn id(&self) -> String {
        self.key[..12].into()
    }
}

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
    /// The size of the model's folder, if it was kept.
    #[serde(default)]
    pub bytes: Option<u64>,
    pub threshold: f64,
    /// The scored links of each document of [`Split::predict`].
    pub links: Vec<Vec<Relation>>,
}

/// The saved runs, their checkpoints, and the pre-trained word vectors that they share.
pub struct Store(PathBuf);

impl Store {
    /// Its name in the output folder.
    pub const FOLDER: &str = "saved";

    pub fn open(out: &Path) -> Result<Self> {
        let folder = out.join(Self::FOLDER);
        fs::create_dir_all(&folder).with_context(|| folder.display().to_string())?;
        Ok(Self(folder))
    }

    pub fn has(&self, run: &Run) -> bool {
        self.file(run).exists()
    }

    pub fn load(&self, run: &Run) -> Result<Saved> {
        let path = self.file(run);
        let bytes = fs::read(&path).with_context(|| path.display().to_string())?;
        let damaged = || format!("{} is damaged; delete it to run again", path.display());
        let read: Saved = serde_json::from_slice(&bytes).with_context(damaged)?;
        Ok(Saved { bytes: read.bytes.or_else(|| saved::size(&self.model(run)).ok()), ..read })
    }

    /// Where the run's model is, if it was kept.
    pub fn model(&self, run: &Run) -> PathBuf {
        self.folder(run).join("model")
    }

    /// Trains, predicts and saves, going on from any checkpoint.
    pub fn complete(&self, run: &Run, corpus: &Corpus, device: Device, keep_model: bool) -> Result<()> {
        let (folder, split) = (self.folder(run), &run.split);
        let _lock = lock(&folder)?;
        // Another process may have held the lock to make this very run.
        if self.has(run) {
            return Ok(());
        }
        let [train, validate] =
            [&split.train, &split.validate].map(|indices| Vec::from_iter(corpus.documents(indices).cloned()));
        let mut unlabeled = corpus.unlabeled.clone();
        unlabeled.extend(&Vec::from_iter(corpus.documents(&split.text_only).map(|document| &document.text)));

        let (start, mut reporter) = (Instant::now(), Reporter::default());
        let training = saved::resumable(run.recipe.clone(), &train, device, &folder);
        let training = training.dev(&validate).unlabeled(&unlabeled).embeddings(self.0.join("embeddings"));
        let trained = training.run_with(|progress| reporter.observe(progress))?;
        let (seconds, model) = (start.elapsed().as_secs_f64(), trained.model);
        drop(reporter);
        trained.record.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));

        let predict = |document: &Document| model.predict_above(document, model.threshold().min(LOWEST_SCORE));
        let documents = Vec::from_iter(corpus.documents(&split.predict));
        let mut recipe = model.recipe().clone();
        // The report shows the recipe, and a folder on this machine means nothing to its readers.
        if Path::new(&recipe.encoder.model).is_dir() {
            recipe.encoder.model = saved::encoder_name(&recipe).into();
        }
        if keep_model {
            model.save(self.model(run))?;
        }
        let saved = Saved {
            recipe: recipe.to_toml()?,
            record: trained.record,
            seconds,
            threads: rayon::current_num_threads(),
            device: device.to_string(),
            bytes: keep_model.then(|| saved::size(&self.model(run))).transpose()?,
            threshold: model.threshold(),
            links: documents.into_par_iter().map(predict).collect::<Result<_, _>>()?,
        };
        replace(&self.file(run), &serde_json::to_vec(&saved)?)?;
        Training::remove_checkpoints(&folder).with_context(|| folder.display().to_string())
    }

    /// Keeps other processes from writing the report until the result is dropped.
    pub fn lock(&self) -> Result<File> {
        lock(&self.0)
    }

    fn folder(&self, run: &Run) -> PathBuf {
        self.0.join(&run.key[..32])
    }

    fn file(&self, run: &Run) -> PathBuf {
        self.folder(run).join("run.json")
    }
}
