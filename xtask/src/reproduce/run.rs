//! One training run: what decides its result, and the folder in which results are kept.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tlink::{Device, Recipe, Training};
use walkdir::WalkDir;

use super::corpus::Corpus;
use super::training::{self, Saved};
use crate::saved::{self, Settings, replace};

/// A checksum of the code that decides a result, from `build.rs`.
pub const SOURCE: &str = env!("TLINK_SOURCE");

const RESULT: &str = "run.json";
/// The arguments with which the run was trained.
const ARGUMENTS: &str = "arguments.txt";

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
        let documents = [&split.train, &split.validate, &split.text_only, &split.predict].map(|d| corpus.key(d));
        let inputs = (SOURCE, settings, vectors, documents, &corpus.unlabeled_checksum);
        Ok(Self { key: saved::checksum(&serde_json::to_vec(&inputs)?), recipe, split })
    }

    /// What the report calls it: the start of its folder's name.
    pub fn id(&self) -> String {
        self.key[..12].into()
    }
}

/// The saved runs, their checkpoints, and the pre-trained word vectors that they share.
///
/// Each version of the source has a folder of its own, so nothing that another made is ever found.
pub struct Store(PathBuf);

/// The right to make a run, which one process has at a time.
pub struct Claim {
    _lock: File,
}

impl Store {
    /// Its name in the output folder.
    pub const FOLDER: &str = "saved";

    pub fn new(out: &Path) -> Self {
        Self(out.join(Self::FOLDER))
    }

    pub fn has(&self, run: &Run) -> bool {
        self.folder(run).join(RESULT).exists()
    }

    pub fn load(&self, run: &Run) -> Result<Saved> {
        let path = self.folder(run).join(RESULT);
        let bytes = fs::read(&path).with_context(|| path.display().to_string())?;
        serde_json::from_slice(&bytes).with_context(|| format!("{} is damaged; delete it to run again", path.display()))
    }

    /// Where the run's model is, if it was kept.
    pub fn model(&self, run: &Run) -> PathBuf {
        self.folder(run).join("model")
    }

    /// Nothing if the run is saved, or if another process is making it and `wait` is false.
    pub fn claim(&self, run: &Run, wait: bool) -> Result<Option<Claim>> {
        let folder = self.folder(run);
        let mut lock = saved::try_lock(&folder)?;
        if lock.is_none() && wait {
            tracing::info!("waiting for another process to finish {}, seed {}", run.recipe.name, run.recipe.seed);
            lock = Some(saved::lock(&folder)?);
        }
        Ok(lock.filter(|_| !self.has(run)).map(|_lock| Claim { _lock }))
    }

    /// Trains, predicts and saves, going on from any checkpoint.
    pub fn complete(&self, run: &Run, _: &Claim, corpus: &Corpus, device: Device, keep_model: bool) -> Result<()> {
        let folder = self.folder(run);
        let (model, mut saved) = training::perform(run, corpus, device, &folder, &self.own().join("embeddings"))?;
        saved.record.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        if keep_model {
            model.save(self.model(run))?;
            saved.bytes = Some(saved::size(&self.model(run))?);
        }
        let arguments = Vec::from_iter(std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()));
        replace(&folder.join(ARGUMENTS), shlex::try_join(arguments.iter().map(String::as_str))?.as_bytes())?;
        replace(&folder.join(RESULT), &serde_json::to_vec(&saved)?)?;
        Training::remove_checkpoints(&folder).with_context(|| folder.display().to_string())
    }

    /// What to say of the runs that other source code made, if there are any.
    pub fn outdated(&self) -> Option<String> {
        let count = self.finished().filter(|folder| !folder.starts_with(self.own())).count();
        (count > 0).then(|| {
            format!(
                "{count} of the runs in {} cannot be used, since tlink's source has changed: this build's go into {SOURCE}",
                self.0.display()
            )
        })
    }

    /// Why a command finds none of its runs here.
    pub fn explain(&self) -> String {
        let own = Vec::from_iter(self.finished().filter(|folder| folder.starts_with(self.own())));
        let commands = BTreeSet::from_iter(own.iter().flat_map(|folder| fs::read_to_string(folder.join(ARGUMENTS))));
        let others = (!own.is_empty()).then(|| {
            let commands = String::from_iter(commands.iter().map(|arguments| format!("\n  cargo xtask {arguments}")));
            format!("this build's runs are of other data, recipes, settings or experiments. They came from{commands}")
        });
        match Vec::from_iter(self.outdated().into_iter().chain(others)) {
            reasons if reasons.is_empty() => format!("{} has no finished run", self.0.display()),
            reasons => reasons.join("\n- "),
        }
    }

    /// Keeps other processes from writing the report until the result is dropped.
    pub fn lock(&self) -> Result<File> {
        saved::lock(&self.0)
    }

    /// The folders of all finished runs, from whichever source.
    fn finished(&self) -> impl Iterator<Item = PathBuf> {
        let folders = WalkDir::new(&self.0).max_depth(2).into_iter().flatten().map(walkdir::DirEntry::into_path);
        folders.filter(|folder| folder.join(RESULT).exists())
    }

    fn own(&self) -> PathBuf {
        self.0.join(SOURCE)
    }

    fn folder(&self, run: &Run) -> PathBuf {
        self.own().join(&run.key[..32])
    }
}
