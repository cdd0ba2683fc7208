//! Runs over any number of notes: on every core, in order, past bad notes, and on from where they were killed.

mod annotate;
mod convert;
mod fields;
mod journal;
pub(crate) mod notes;
mod omop;
pub(crate) mod place;
pub(crate) mod sink;
pub(crate) mod tables;

use std::path::{Path, PathBuf};

use tlink_formats::{ReadOptions, WriteOptions, output};

pub use self::annotate::{Output, To};
pub use self::convert::convert;
pub use self::tables::{Layout, Table, Type};
use crate::{Result, Setup};

/// Notes, how to annotate them, and where the results go.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Job {
    /// A file, a folder, or `-` for standard input.
    pub path: PathBuf,
    /// How it is read.
    pub reading: ReadOptions,
    /// The model and the rules.
    pub setup: Setup,
    /// A file, a folder, or `-` for standard output.
    pub out: PathBuf,
    /// How that is written.
    pub writing: WriteOptions,
}

impl Job {
    /// A job with the default options.
    pub fn new(path: impl Into<PathBuf>, out: impl Into<PathBuf>) -> Self {
        let mut writing = WriteOptions::default();
        writing.annotator = "system".into();
        Self { path: path.into(), out: out.into(), reading: ReadOptions::default(), setup: Setup::default(), writing }
    }

    /// The options that pass over the job's own files. It refuses an output that would harm an input.
    pub(crate) fn checked_reading(&self) -> Result<ReadOptions> {
        output::refuse_overlap(
            &self.out,
            self.setup.files().chain([self.path.clone()]).chain(self.reading.text_dir.clone()),
        )?;
        let mut reading = self.reading.clone();
        reading.excluded.extend(self.setup.files());
        Ok(reading)
    }
}

/// What a run did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Tally {
    /// The notes that have a result, with those that an earlier run finished.
    pub notes: usize,
    /// Those that an earlier run finished.
    pub resumed: usize,
    /// The notes that were lost. Each was listed in a `tracing` warning.
    pub passed_over: usize,
    /// The dates such as 3/5/24 that were read month first because nothing showed their order.
    pub assumed_dates: usize,
    /// The entities in the notes that this run worked on.
    pub entities: usize,
    /// Their links.
    pub links: usize,
}

impl Tally {
    /// Says what the user should know once the output is written.
    pub(crate) fn conclude(self) -> Self {
        if self.passed_over > 0 {
            tracing::warn!("passed over {} in all", count(self.passed_over, "note"));
        }
        if self.assumed_dates > 0 {
            tracing::warn!(
                "read {} such as 03/05/2024 month first, as nothing showed the order: give --date-order dmy or mdy",
                count(self.assumed_dates, "date")
            );
        }
        self
    }
}

/// Shows how far a run has come. `()` shows nothing.
pub trait Progress {
    /// The run starts, on so many notes if that is known. `prints` says that its results will appear on the terminal.
    fn start(&mut self, _total: Option<usize>, _prints: bool) {}

    /// One more note is done. A note that an earlier run finished says nothing of the speed.
    fn step(&mut self, _is_resumed: bool) {}

    /// Makes way for a message, which `say` logs.
    fn interrupt(&self, say: &dyn Fn()) {
        say();
    }

    /// No more notes will come.
    fn finish(&mut self) {}
}

impl Progress for () {}

/// `1 note`, `2 notes`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub(crate) fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

/// Says what has been written to a file or a folder, and how many `older` documents stay beside it.
pub(crate) fn announce(what: &str, out: &Path, older: usize) {
    if older > 0 {
        tracing::warn!(
            "{} also holds {} from before, which this run did not replace",
            out.display(),
            count(older, "older document")
        );
    }
    if !output::is_stream(out) {
        tracing::info!("wrote {what} to {}", out.display());
    }
}
