//! `tlink evaluate`.

mod agreement;
mod corpus;
mod findings;
mod offsets;
mod rows;
mod study;
mod table;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches};
use tlink_eval::anafora::Comparison;
use tlink_formats::{Counting, ReadOptions};

use self::study::Study;
use super::input::Input;
use super::{Outcome, Usage};

/// Score predictions against a reference, with the flags and table of `python -m anafora.evaluate`
#[derive(Args)]
// As in Python's argparse, a flag may be cut short, and the last of a repeated flag counts.
#[command(
    infer_long_args = true,
    args_override_self = true,
    after_help = "\
Examples:
  tlink evaluate -r gold -p out -i TLINK:Type:CONTAINS --temporal-closure
  tlink evaluate -r gold -p out -i TLINK:Type:CONTAINS --scorer closure --compare baseline
  tlink evaluate -r gold-brat -p out.jsonl --by-label
  tlink evaluate -r double-annotated -x Temporal-Relation"
)]
pub struct Evaluate {
    /// The reference annotations: a file or a folder, in any format
    #[arg(short, long, value_name = "PATH")]
    reference: PathBuf,
    /// The predictions [default: compare the annotators of the reference with each other]
    #[arg(short, long, value_name = "PATH")]
    predicted: Option<PathBuf>,
    /// Score only these: TYPE, TYPE:PROPERTY or TYPE:PROPERTY:VALUE, where * is anything
    #[arg(short, long, value_name = "EXPR", num_args = 1.., action = ArgAction::Set)]
    include: Vec<String>,
    /// Leave these out
    #[arg(short, long, value_name = "EXPR", num_args = 1.., action = ArgAction::Set)]
    exclude: Vec<String>,
    #[command(flatten)]
    scoring: Scoring,
    /// Let spans match if they share a character
    #[arg(long)]
    overlap: bool,
    /// Give the scores of each document
    #[arg(long)]
    per_document: bool,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    /// How the predictions' offsets count [default: as --offsets says of the reference, but in code points]
    #[arg(long, value_name = "HOW")]
    offsets_of_predictions: Option<Counting>,
    #[command(flatten)]
    study: Study,
    #[command(flatten)]
    input: Input,
}

impl Evaluate {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let mut options = self.input.options();
        options.allow_missing_text = true;
        let mut out = BufWriter::new(io::stdout().lock());
        if self.study.is_wanted() {
            let findings = study::run(&self, &options)?;
            if self.json { write_json(&mut out, &findings)? } else { findings.print(&mut out)? }
        } else {
            let comparison = self.comparison()?;
            let documents = match &self.predicted {
                Some(predicted) => table::score(&self, predicted, &comparison, &options)?,
                None => agreement::score(&self.reference, &comparison, &options)?,
            };
            let table = rows::Table::new(documents, comparison.closure, self.per_document);
            if self.json { write_json(&mut out, &table)? } else { table.print(&mut out)? }
        }
        out.flush()?;
        Ok(Outcome::Done)
    }

    /// How to read predictions, given how to read the reference. tlink writes code points, whatever it has read.
    fn for_predictions(&self, reference: &ReadOptions) -> ReadOptions {
        let mut options = reference.clone();
        options.counting.utf16 = false;
        options.counting = self.offsets_of_predictions.unwrap_or(options.counting);
        options
    }

    fn comparison(&self) -> Result<Comparison, Usage> {
        let Scoring { closure, verbose, verbose_is_last } = self.scoring;
        let mut comparison = Comparison::default();
        comparison.include.clone_from(&self.include);
        comparison.exclude.clone_from(&self.exclude);
        comparison.overlap = self.overlap;
        comparison.closure = closure && !verbose_is_last;
        comparison.differences = verbose_is_last;
        if closure && verbose {
            let ignored = if verbose_is_last { CLOSURE } else { VERBOSE };
            tracing::warn!("--{ignored} has no effect: of --{CLOSURE} and --{VERBOSE}, the last counts");
        }
        if comparison.closure && self.include.is_empty() && self.exclude.is_empty() {
            return Err(Usage(format!("--{CLOSURE} needs the links to be named, as in -i TLINK:Type")));
        }
        Ok(comparison)
    }
}

fn write_json(out: &mut impl Write, value: &impl serde::Serialize) -> anyhow::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    Ok(writeln!(out)?)
}

const CLOSURE: &str = "temporal-closure";
const VERBOSE: &str = "verbose";

/// Two flags of which anaforatools obeys only the last. clap's derive cannot tell their order.
#[derive(Clone, Copy)]
struct Scoring {
    closure: bool,
    verbose: bool,
    verbose_is_last: bool,
}

impl Args for Scoring {
    fn augment_args(command: clap::Command) -> clap::Command {
        let flag = |name, help| Arg::new(name).long(name).help(help).action(ArgAction::SetTrue);
        command
            .arg(flag(CLOSURE, "Count a link as right if the other side's links imply it"))
            .arg(flag(VERBOSE, "List each mistake on standard error, with its words from the note"))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Scoring {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let [closure, verbose] =
            [CLOSURE, VERBOSE].map(|name| matches.index_of(name).filter(|_| matches.get_flag(name)));
        Ok(Self { closure: closure.is_some(), verbose: verbose.is_some(), verbose_is_last: verbose > closure })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
