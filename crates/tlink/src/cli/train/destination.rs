//! Where a model is put, so that it appears only when it is whole.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use tlink::{Trained, Training};

use crate::cli::Usage;

const LOCK: &str = ".lock";

/// The model's folder, and the one beside it in which it grows.
pub struct Destination {
    out: PathBuf,
    pub partial: PathBuf,
    /// Keeps out a second run with the same output.
    lock: Option<File>,
}

impl Destination {
    /// Fails now, and not after an hour's training, if the model could not be put there.
    pub fn new(out: &Path, force: bool) -> anyhow::Result<Self> {
        if out.file_name().is_none() {
            return Err(Usage(format!("-o {}: name a folder for the model alone", out.display())).into());
        }
        if out.exists() {
            let mut entries = fs::read_dir(out).with_context(|| format!("{} cannot hold a model", out.display()))?;
            if !force && entries.next().is_some() {
                bail!("{} exists; use --force to replace the model in it", out.display());
            }
        }
        let out = PathBuf::from_iter(out.components());
        let partial = out.with_added_extension("partial");
        let lock = fs::create_dir_all(&partial).and_then(|()| File::create(partial.join(LOCK)));
        let lock = lock.with_context(|| format!("cannot write in {}", partial.display()))?;
        // Some network file systems have no locks, so other errors are passed over.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            bail!("another run is training {}", out.display());
        }
        Ok(Self { out, partial, lock: Some(lock) })
    }

    pub fn finish(self, trained: &Trained) -> anyhow::Result<()> {
        let whole = self.partial.join("model");
        trained.model.save(&whole)?;
        let record = whole.join("training.json");
        fs::write(&record, serde_json::to_vec_pretty(&trained.record)?)
            .with_context(|| record.display().to_string())?;
        self.move_in(&whole)
            .with_context(|| format!("cannot move the model from {} to {}", whole.display(), self.out.display()))?;
        Training::remove_checkpoints(&self.partial).with_context(|| format!("cannot clear {}", self.partial.display()))
    }

    /// Into a folder that exists, file by file, so that nothing else in it is lost.
    fn move_in(&self, whole: &Path) -> std::io::Result<()> {
        if !self.out.exists() {
            return fs::rename(whole, &self.out);
        }
        for entry in fs::read_dir(whole)? {
            let entry = entry?;
            fs::rename(entry.path(), self.out.join(entry.file_name()))?;
        }
        fs::remove_dir(whole)
    }
}

/// The working folder goes too, unless it holds checkpoints or someone's other files.
impl Drop for Destination {
    fn drop(&mut self) {
        // Windows does not remove an open file.
        drop(self.lock.take());
        let _ = fs::remove_file(self.partial.join(LOCK)).and_then(|()| fs::remove_dir(&self.partial));
    }
}
