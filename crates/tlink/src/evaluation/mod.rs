//! Predictions scored against a reference: the work of `tlink evaluate`.

mod agreement;
mod corpus;
mod findings;
mod memory;
mod mixed;
mod offsets;
mod pairing;
mod rows;
mod study;
mod table;

use std::io::{self, Write};
use std::path::PathBuf;

use serde::Serialize;
use tlink_eval::anafora::Comparison;
use tlink_formats::{Counting, ReadOptions};

use self::findings::Findings;
pub use self::memory::{Totals, evaluate_documents};
use self::rows::Table;
pub use self::study::Study;
use crate::{Error, Result};

/// What to [`evaluate`], and how. The fields are the flags of `tlink evaluate`, and messages name them as flags.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The reference annotations: a file or a folder, in any format.
    pub reference: PathBuf,
    /// The predictions. Without them, the annotators of the reference are compared with each other.
    pub predicted: Option<PathBuf>,
    /// How to read both sides. Neither needs its text.
    pub reading: ReadOptions,
    /// How the predictions' offsets count. By default they count as the reference's do, but in code points.
    pub offsets_of_predictions: Option<Counting>,
    /// Score only these: `TYPE`, `TYPE:PROPERTY` or `TYPE:PROPERTY:VALUE`, where `*` is anything.
    pub include: Vec<String>,
    /// Leave these out.
    pub exclude: Vec<String>,
    /// Count a link as right if the other side's links imply it.
    pub closure: bool,
    /// Give each mistake with its words from the note.
    pub verbose: bool,
    /// anaforatools' table obeys only one of `closure` and `verbose`. If both are set, this chooses `verbose`.
    pub verbose_is_last: bool,
    /// Let spans match if they share a character.
    pub overlap: bool,
    /// Give the scores of each document.
    pub per_document: bool,
    /// Scores by label, in place of anaforatools' table.
    pub study: Study,
}

/// Scores predictions, or annotators against each other. With `verbose`, the table's mistakes go to `mistakes`.
pub fn evaluate(options: &Options, mistakes: &mut impl Write) -> Result<Report> {
    let mut reading = options.reading.clone();
    reading.allow_missing_text = true;
    (reading.annotated_only, reading.keep_ids) = (false, true);
    if options.study.is_wanted() {
        return Ok(Report(Form::ByLabel(Box::new(study::run(options, &reading)?))));
    }
    let comparison = options.comparison()?;
    let scored = match &options.predicted {
        Some(predicted) => table::score(options, predicted, &comparison, &reading)?,
        None => agreement::score(&options.reference, &comparison, &reading)?,
    };
    let documents = table::announce(scored, mistakes)?;
    Ok(Report(Form::Table(Table::new(documents, comparison.closure, options.per_document))))
}

/// The scores. It serialises as `tlink evaluate --json` prints it.
#[derive(Serialize)]
pub struct Report(Form);

#[derive(Serialize)]
#[serde(untagged)]
enum Form {
    Table(Table),
    ByLabel(Box<Findings>),
}

impl Report {
    /// Writes the tables, with tabs between their columns.
    pub fn print(&self, out: &mut impl Write) -> io::Result<()> {
        match &self.0 {
            Form::Table(table) => table.print(out),
            Form::ByLabel(findings) => findings.print(out),
        }
    }
}

impl Options {
    /// How to read predictions, given how to read the reference. tlink writes code points, whatever it has read.
    fn for_predictions(&self, reference: &ReadOptions) -> ReadOptions {
        let mut options = reference.clone();
        options.counting.utf16 = false;
        options.counting = self.offsets_of_predictions.unwrap_or(options.counting);
        options
    }

    fn comparison(&self) -> Result<Comparison> {
        let mut comparison = Comparison::default();
        comparison.include.clone_from(&self.include);
        comparison.exclude.clone_from(&self.exclude);
        comparison.overlap = self.overlap;
        comparison.differences = self.verbose && (self.verbose_is_last || !self.closure);
        comparison.closure = self.closure && !comparison.differences;
        if self.closure && self.verbose {
            let ignored = if self.verbose_is_last { "temporal-closure" } else { "verbose" };
            tracing::warn!("--{ignored} has no effect: of --temporal-closure and --verbose, the last counts");
        }
        if comparison.closure && self.include.is_empty() && self.exclude.is_empty() {
            return Err(Error::usage("--temporal-closure needs the links to be named, as in -i TLINK:Type"));
        }
        Ok(comparison)
    }
}
