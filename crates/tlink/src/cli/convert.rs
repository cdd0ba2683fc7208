//! `tlink convert`.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use tlink::formats::Format;

use super::Outcome;
use super::input::Input;
use super::output::Writing;

/// Convert notes and their annotations to another format
#[derive(Args)]
#[command(after_help = "\
Examples:
  tlink convert corpus/ --to brat -o corpus-brat
  tlink convert thyme/Dev -x Temporal-Relation --text thyme/text --to jsonl -o dev.jsonl
  tlink convert notes.csv.gz --date-order dmy --to anafora --annotator preannotation -o to-annotate")]
pub struct Convert {
    /// A file, a folder, or - for standard input
    path: PathBuf,
    /// Convert annotations that have no text, to anafora or jsonl
    #[arg(long)]
    allow_missing_text: bool,
    /// The format to write
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = writable(), help_heading = "Writing")]
    to: Format,
    /// A folder; for jsonl a file, gzipped if it ends in .gz, or - for standard output
    #[arg(short, long = "output", visible_alias = "out", value_name = "OUT", help_heading = "Writing")]
    out: PathBuf,
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    input: Input,
}

impl Convert {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let mut options = self.input.options();
        options.allow_missing_text = self.allow_missing_text;
        let writing = self.writing.options(self.to == Format::Anafora, "gold")?;
        Ok(tlink::bulk::convert(&self.path, &options, &self.out, self.to, &writing)?.into())
    }
}

fn writable() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::WRITABLE.iter().map(|format| format.name())).try_map(|name| name.parse())
}
