//! `tlink predict`.

use std::path::PathBuf;

use clap::Args;

use super::annotator::{Annotator, Finding};
use super::input::Input;
use super::output::Results;
use super::progress::Bar;
use super::{Global, Outcome};

/// Find the links between the entities of annotated notes
#[derive(Args)]
#[command(after_help = "\
The input's links are replaced where the model knows their label, and otherwise kept. An end-to-end model, such as the ready-made one, also fills in the properties that \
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
        let (mut job, output) = self.results.job(&self.path)?;
        self.annotator.configure(&mut job, Finding::default(), &self.input, global)?;
        Ok(job.predict(&output, &mut Bar::default())?.into())
    }
}
