//! `tlink check`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use temporal_closure::Table;
use tlink::check::{Options, Report, check};

use super::Outcome;
use super::input::Input;

/// Count what a corpus holds, and list every problem in its annotations
#[derive(Args)]
#[command(after_help = "\
Exits 1 if there are errors, and 0 if there are only warnings.

Examples:
  tlink check corpus/
  tlink check thyme/Dev -x Temporal-Relation --text thyme/text --show-text
  tlink check notes.jsonl --json > report.json")]
pub struct Check {
    /// A file, a folder, or - for standard input
    path: PathBuf,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Show the words of the entities in each problem, as well as their ids and offsets
    #[arg(long)]
    show_text: bool,
    /// What BEGINS-ON and ENDS-ON mean in the search for contradictions
    #[arg(long, value_enum, value_name = "TABLE", default_value_t, ignore_case = true)]
    meanings: Meanings,
    /// The recipe whose candidates are measured, by name or as a file [default: the one that `tlink train` would use]
    #[arg(long, value_name = "NAME|FILE")]
    recipe: Option<PathBuf>,
    #[command(flatten)]
    input: Input,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Meanings {
    /// The two start together, or end together, as in scoring
    #[default]
    Anaforatools,
    /// The source starts where the target ends, or ends where it starts
    Thyme,
}

impl Check {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let meanings = match self.meanings {
            Meanings::Anaforatools => Table::anaforatools(),
            Meanings::Thyme => Table::thyme(),
        };
        let options =
            Options { reading: self.input.options(), meanings, recipe: self.recipe, show_text: self.show_text };
        let report = check(&self.path, &options)?;
        match print(&report, self.json) {
            // `tlink check | head` still owes its verdict.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ if report.has_errors() => Ok(Outcome::BadData),
            _ => Ok(Outcome::Done),
        }
    }
}

fn print(report: &Report, json: bool) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    if json {
        serde_json::to_writer_pretty(&mut out, report)?;
        writeln!(out)?;
    } else {
        write!(out, "{report}")?;
    }
    out.flush()
}
