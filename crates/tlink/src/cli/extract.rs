//! `tlink extract`.

use std::path::PathBuf;

use anyhow::bail;
use clap::Args;

use super::annotator::{Annotator, Finding};
use super::bulk::{Notes, check_length};
use super::input::Input;
use super::results::Results;
use super::{Global, Outcome, Usage};

/// Find the events, times and links in raw notes
#[derive(Args)]
#[command(after_help = "\
A bad note is listed and passed over, and the exit code is then 3. If a run with -o is killed, the same command goes on \
from OUT.partial. The ready-made model is for non-commercial use; --no-model does without it.

Examples:
  tlink extract data/examples/note.txt --date 2024-05-10
  echo \"No fever since 3 May 2024.\" | tlink extract -
  tlink extract data/examples/notes.csv --terms data/examples/terms.csv -o events.csv
  tlink extract discharge.csv.gz -o discharge.jsonl.gz")]
pub struct Extract {
    /// The notes: a file, a folder, or - for standard input. Any annotations are ignored
    path: PathBuf,
    #[command(flatten)]
    finding: Finding,
    #[command(flatten)]
    annotator: Annotator,
    #[command(flatten)]
    results: Results,
    #[command(flatten)]
    input: Input,
}

impl Extract {
    pub fn run(self, global: &Global) -> anyhow::Result<Outcome> {
        self.results.format()?;
        let loaded = self.annotator.load(&self.finding, &self.input, global)?;
        if let Some(why) = loaded.cannot_find_events(&self.finding) {
            bail!(Usage(why.into()));
        }
        let mut options = self.input.options();
        options.refuse_bad_dates = true;
        let reader = tlink_formats::read(&self.path, &options)?;
        let notes = Notes { path: &self.path, reader, strict: false, need_dates: true };
        let tally = self.results.write(notes, &loaded, "extract", |extractor, note| {
            check_length(&note)?;
            Ok(extractor.extract(note)?)
        })?;
        Ok(tally.outcome())
    }
}
