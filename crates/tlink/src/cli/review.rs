//! `tlink review`.

use std::path::PathBuf;

use clap::Args;
use tlink::bulk::Job;

use super::annotator::{Annotator, Finding};
use super::input::Input;
use super::progress::Bar;
use super::{Global, Outcome};

/// Draw a sample of first dates, as a page on which a person checks each against the notes
#[derive(Args)]
#[command(after_help = "\
The page saves its verdicts as a CSV, for `evaluate -r` and `timeline --corrections`.

Examples:
  tlink review data/examples/notes.csv --terms data/examples/terms.csv --sample 20 -o review.html")]
pub struct Review {
    /// Raw or annotated notes: a file or a folder
    path: PathBuf,
    /// How many pairs of a patient and a concept to draw
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u16).range(1..=10_000))]
    sample: u16,
    /// The seed of the draw
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The page to write
    #[arg(short, long = "output", visible_alias = "out", value_name = "OUT")]
    out: PathBuf,
    /// Replace a file that exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    finding: Finding,
    #[command(flatten)]
    annotator: Annotator,
    #[command(flatten)]
    input: Input,
}

impl Review {
    pub fn run(self, global: &Global) -> anyhow::Result<Outcome> {
        let mut job = Job::new(self.path, self.out);
        job.writing.force = self.force;
        self.annotator.configure(&mut job, self.finding, &self.input, global)?;
        Ok(job.review(self.sample.into(), self.seed, &mut Bar::default())?.into())
    }
}
