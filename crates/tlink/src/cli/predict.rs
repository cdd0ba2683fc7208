//! `tlink predict`.

use std::path::PathBuf;

use anyhow::bail;
use clap::Args;

use super::annotator::{Annotator, Finding};
use super::bulk::{Notes, Tally};
use super::input::Input;
use super::results::Results;
use super::{Global, Outcome, Usage};

/// Find the links between the entities of annotated notes
#[derive(Args)]
#[command(after_help = "\
Any links in the input are ignored. An end-to-end model, such as the ready-made one, also fills in the properties that \
the entities lack. If a run with -o is killed, the same command goes on from OUT.partial.

Examples:
  tlink predict data/sample/test --model model --to anafora -o predicted
  tlink predict notes.jsonl --threshold 0.7 --links minimal -o linked.jsonl")]
pub struct Predict {
    /// The notes, with their entities: a file, a folder, or - for standard input
    path: PathBuf,
    #[command(flatten)]
    annotator: Annotator,
    #[command(flatten)]
    results: Results,
    #[command(flatten)]
    input: Input,
}

impl Predict {
    pub fn run(self, global: &Global) -> anyhow::Result<Outcome> {
        self.results.format()?;
        let loaded = self.annotator.load(&Finding::default(), &self.input, global)?;
        let Some(model) = loaded.extractor.model() else {
            bail!(Usage("this build has no ready-made model: give --model with one that `tlink train` wrote".into()));
        };
        let reader = tlink_formats::read(&self.path, &self.input.options())?;
        let notes = Notes { path: &self.path, reader, strict: true, need_dates: model.finds_entities() };
        let tally = self.results.write(notes, &loaded, "predict", |extractor, note| Ok(extractor.predict(note)?))?;
        match tally {
            // The counts leave out these notes.
            Tally { passed_over: 1.., .. } | Tally { resumed: 1.., .. } => {}
            Tally { entities: 0, .. } => {
                tracing::warn!("the notes have no entities, and predict only links those that are given: use extract")
            }
            Tally { links: 0, .. } => {
                let threshold = self.annotator.threshold.unwrap_or(model.threshold());
                let labels: Vec<_> = model.schema().labels.iter().take(5).map(ToString::to_string).collect();
                tracing::warn!(
                    "the model found no links at the threshold {threshold}; it knows {}",
                    labels.join(" | ")
                );
            }
            Tally { links, entities, .. } => tracing::info!("found {links} links between {entities} entities"),
        }
        Ok(tally.outcome())
    }
}
