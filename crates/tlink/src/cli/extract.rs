//! `tlink extract`.

use std::path::PathBuf;

use clap::Args;

use super::annotator::{Annotator, Finding};
use super::input::Input;
use super::output::Results;
use super::progress::Bar;
use super::{Global, Outcome};

/// Find the events, times and links in raw notes
#[derive(Args)]
#[command(after_help = "\
A bad note is listed and passed over, and the exit code is then 3. From standard input to JSON Lines on standard \
output, it is also answered with a line of its id and an error. If a run with -o is killed, the same command goes on \
from OUT.partial.

Examples:
  tlink extract data/examples/note.txt --date 2024-05-10
  echo \"No fever since 3 May 2024.\" | tlink extract -
  tlink extract data/examples/notes.csv --terms data/examples/terms.csv -o events.csv
  tlink extract discharge.csv.gz -o discharge.jsonl.gz
  tlink extract notes.parquet --keep visit_id -o events.parquet
  tlink extract note.csv --to omop -o note_nlp.csv")]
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
        let (mut job, output) = self.results.job(&self.path)?;
        self.annotator.configure(&mut job, self.finding, &self.input, global)?;
        Ok(job.extract(&output, &mut Bar::default())?.into())
    }
}
