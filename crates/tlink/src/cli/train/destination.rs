//! Where a model is put, so that it appears only when it is whole.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use tlink::Trained;
use tlink_formats::internal::Partial;

use crate::cli::Usage;

/// The model's folder, and the one in which it grows.
pub struct Destination {
    /// The folder for the checkpoints, which outlive a run that fails.
    pub partial: PathBuf,
    work: Partial,
}

impl Destination {
    /// Fails now, and not after an hour's training, if the model could not be put there.
    pub fn new(out: &Path, force: bool) -> anyhow::Result<Self> {
        if out.file_name().is_none() {
            bail!(Usage(format!("-o {}: name a folder for the model alone", out.display())));
        } else if out.exists() && !out.is_dir() {
            bail!("{} cannot hold a model: it is not a folder", out.display());
        }
        let mut work = Partial::create(out, true, force)?;
        work.keep(true);
        Ok(Self { partial: work.folder().into(), work })
    }

    pub fn finish(self, trained: &Trained) -> anyhow::Result<()> {
        self.work.clear()?;
        trained.model.save(self.work.content())?;
        let record = self.work.content().join("training.json");
        fs::write(&record, serde_json::to_vec_pretty(&trained.record)?)
            .with_context(|| record.display().to_string())?;
        Ok(self.work.finish()?)
    }
}
