//! `tlink evaluate`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches};
use serde::Deserialize;
use serde::de::value::{Error as NameError, StringDeserializer};
use tlink::evaluation::{Options, Study, evaluate};
use tlink::{Error, review};
use tlink_eval::Scorer;
use tlink_formats::Counting;

use super::Outcome;
use super::input::Input;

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
  tlink evaluate -r double-annotated -x Temporal-Relation
  tlink evaluate -r verdicts.csv -p dates.csv --tolerance 30"
)]
pub struct Evaluate {
    /// The reference annotations: a file or a folder, in any format. Or a review's verdicts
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
    review: ReviewFlags,
    #[command(flatten)]
    study: StudyFlags,
    #[command(flatten)]
    input: Input,
}

/// For a reference that is a table of `patient,concept,first`.
#[derive(Args)]
#[command(next_help_heading = "First dates against a review")]
struct ReviewFlags {
    /// How many days a date may be out [default: 30]
    #[arg(long, value_name = "DAYS")]
    tolerance: Option<u32>,
    /// Another reviewer's verdicts, for their agreement with the first's
    #[arg(long, value_name = "FILE")]
    with_reviewer: Option<PathBuf>,
}

/// Any of these flags replaces anaforatools' table with one by label.
#[derive(Args)]
#[command(next_help_heading = "Links by label")]
struct StudyFlags {
    /// Print a row for each label of link, with micro and macro averages
    #[arg(long)]
    by_label: bool,
    /// When a link counts as right [default: exact]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = scorer())]
    scorer: Option<Scorer>,
    /// Score only these labels
    #[arg(long, value_name = "LABEL", num_args = 1..)]
    labels: Vec<String>,
    /// Labels that have no direction
    #[arg(long, value_name = "LABEL", num_args = 1..)]
    undirected: Vec<String>,
    /// Also score event-event and time-event links and, with --train, bands of argument frequency
    #[arg(long)]
    subsets: bool,
    /// The types of entity that are events
    #[arg(long, value_name = "TYPE", num_args = 1.., requires = "subsets")]
    #[arg(default_values_t = Study::default().event_types)]
    event_types: Vec<String>,
    /// The types of entity that are times
    #[arg(long, value_name = "TYPE", num_args = 1.., requires = "subsets")]
    #[arg(default_values_t = Study::default().time_types)]
    time_types: Vec<String>,
    /// The training text in which to count words
    #[arg(long, value_name = "PATH", num_args = 1..)]
    train: Vec<PathBuf>,
    /// The frequencies at which one band ends and the next begins
    #[arg(long, value_name = "N", value_delimiter = ',', default_value = "100,500", action = ArgAction::Set)]
    #[arg(requires_all = ["subsets", "train"])]
    bands: Vec<u32>,
    /// Other predictions to test the first against, by a paired t-test and a bootstrap interval
    #[arg(long, value_name = "PATH")]
    compare: Option<PathBuf>,
    /// Give a 95% bootstrap interval for F1
    #[arg(long)]
    interval: bool,
    /// Draw this many false positives and false negatives, and sort them into classes
    #[arg(long, value_name = "N", requires = "train")]
    errors: Option<usize>,
    /// An argument is infrequent if it occurs less often than this in the training text
    #[arg(long, value_name = "N", default_value_t = Study::default().infrequent, requires = "errors")]
    infrequent: u32,
    /// An argument is frequent if it occurs more often than this
    #[arg(long, value_name = "N", default_value_t = Study::default().frequent, requires = "errors")]
    frequent: u32,
    /// The seed of the bootstrap and of the draw of errors
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

fn scorer() -> impl TypedValueParser<Value = Scorer> {
    PossibleValuesParser::new(["exact", "closure", "scienceie"])
        .try_map(|name| Scorer::deserialize(StringDeserializer::<NameError>::new(name.to_lowercase())))
}

impl Evaluate {
    fn score_dates(self) -> anyhow::Result<Outcome> {
        let Self { include, exclude, scoring, study, .. } = &self;
        let is_study = study.by_label
            || study.scorer.is_some()
            || study.subsets
            || study.interval
            || study.compare.is_some()
            || study.errors.is_some();
        if is_study
            || self.overlap
            || self.per_document
            || scoring.closure
            || scoring.verbose
            || !include.is_empty()
            || !exclude.is_empty()
            || !study.labels.is_empty()
        {
            return Err(Error::Usage(
                "a table of verdicts takes only -p, --tolerance, --with-reviewer and --json".into(),
            )
            .into());
        }
        let mut scoring = review::Scoring::default();
        (scoring.verdicts, scoring.dates, scoring.reading) = (self.reference, self.predicted, self.input.options());
        (scoring.second, scoring.tolerance) = (self.review.with_reviewer, self.review.tolerance.unwrap_or(30));
        let accuracy = review::score(&scoring)?;
        let text = if self.json { serde_json::to_string_pretty(&accuracy)? + "\n" } else { accuracy.to_string() };
        io::stdout().write_all(text.as_bytes())?;
        Ok(Outcome::Done)
    }

    pub fn run(self) -> anyhow::Result<Outcome> {
        let wants_dates = self.review.tolerance.is_some() || self.review.with_reviewer.is_some();
        if wants_dates || review::is_verdicts(&self.reference, &self.input.options()) {
            return self.score_dates();
        }
        let Self { reference, predicted, include, exclude, scoring, overlap, per_document, study, .. } = self;
        let options = Options {
            reference,
            predicted,
            reading: self.input.options(),
            offsets_of_predictions: self.offsets_of_predictions,
            include,
            exclude,
            closure: scoring.closure,
            verbose: scoring.verbose,
            verbose_is_last: scoring.verbose_is_last,
            overlap,
            per_document,
            study: Study {
                by_label: study.by_label,
                scorer: study.scorer,
                labels: study.labels,
                undirected: study.undirected,
                subsets: study.subsets,
                event_types: study.event_types,
                time_types: study.time_types,
                train: study.train,
                bands: study.bands,
                compare: study.compare,
                interval: study.interval,
                errors: study.errors,
                infrequent: study.infrequent,
                frequent: study.frequent,
                seed: study.seed,
            },
        };
        let report = evaluate(&options, &mut io::stderr())?;
        let mut out = BufWriter::new(io::stdout().lock());
        if self.json {
            serde_json::to_writer_pretty(&mut out, &report)?;
            writeln!(out)?;
        } else {
            report.print(&mut out)?;
        }
        out.flush()?;
        Ok(Outcome::Done)
    }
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
