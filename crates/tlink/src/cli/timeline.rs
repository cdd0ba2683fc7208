//! `tlink timeline`.

use std::path::PathBuf;

use clap::Args;
use tlink::bulk::Job;
use tlink::timeline::{Options, To};

use super::annotator::{Annotator, Finding};
use super::input::Input;
use super::progress::Bar;
use super::{Global, Outcome};

/// Draw each patient's timeline, or list when each concept first and last happened, or its episodes
#[derive(Args)]
#[command(after_help = "\
Raw notes are extracted on the way. Annotated ones keep their annotations, and rules fill in what they lack. If a run \
with -o is killed, the same command goes on from OUT.partial.

Examples:
  tlink timeline data/examples/notes.csv -o timeline.html
  tlink timeline data/examples/notes.csv --terms data/examples/terms.csv -o first-dates.csv
  tlink timeline extracted.jsonl.gz --patient 10042 -o 10042.html")]
pub struct Timeline {
    /// Raw notes, an annotated corpus, or what extract wrote: a file, a folder, or - for standard input
    path: PathBuf,
    /// The format to write [default: by OUT's extension; with no OUT, csv]
    #[arg(long, value_enum, value_name = "FORMAT", ignore_case = true)]
    to: Option<To>,
    /// The file to write [default: standard output]
    #[arg(short, long = "output", visible_alias = "out", value_name = "OUT")]
    out: Option<PathBuf>,
    /// Replace a file that exists
    #[arg(long)]
    force: bool,
    /// Take only this patient's notes; may be repeated
    #[arg(long = "patient", value_name = "ID")]
    patients: Vec<String>,
    /// Apply a review's verdicts, or a table of patient,concept,first and perhaps last
    #[arg(long, value_name = "FILE")]
    corrections: Option<PathBuf>,
    /// Carry this column of the notes through to the table, from the notes that a row cites; may be repeated
    #[arg(long, value_name = "COLUMN")]
    keep: Vec<String>,
    #[command(flatten)]
    finding: Finding,
    #[command(flatten)]
    annotator: Annotator,
    #[command(flatten)]
    input: Input,
}

impl Timeline {
    pub fn run(self, global: &Global) -> anyhow::Result<Outcome> {
        let (mut job, mut options) = (Job::new(self.path, self.out.unwrap_or_else(|| "-".into())), Options::default());
        (job.writing.force, options.to, options.patients) = (self.force, self.to, self.patients);
        (options.corrections, options.keep) = (self.corrections, self.keep);
        self.annotator.configure(&mut job, self.finding, &self.input, global)?;
        Ok(job.timeline(&options, &mut Bar::default())?.into())
    }
}
