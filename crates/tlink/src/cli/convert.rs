//! `tlink convert`.

use std::path::PathBuf;

use clap::Args;

use super::Outcome;
use super::input::{self, Input};
use super::output::Output;

/// Convert notes and their annotations to another format
#[derive(Args)]
#[command(after_help = "\
Examples:
  tlink convert corpus/ --to brat -o corpus-brat
  tlink convert thyme/Dev -x Temporal-Relation --text thyme/text --to jsonl -o dev.jsonl
  tlink convert notes.csv.gz --date-order dmy --to anafora --annotator maria -o to-annotate")]
pub struct Convert {
    /// A file, a folder, or - for standard input
    path: PathBuf,
    /// Convert annotations that have no text, to anafora or jsonl
    #[arg(long)]
    allow_missing_text: bool,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    input: Input,
}

impl Convert {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let mut options = self.input.options();
        options.allow_missing_text = self.allow_missing_text;
        let documents = input::documents(&self.path, &options)?;
        let mut writer = self.output.create("gold")?;
        for document in documents {
            writer.write(&document?)?;
        }
        self.output.finish(writer)?;
        Ok(Outcome::Done)
    }
}
