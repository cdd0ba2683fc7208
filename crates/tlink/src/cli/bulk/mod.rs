//! A run over any number of notes: on every core, in order, past bad notes, and on from where it was killed.

mod journal;
mod place;
mod progress;

use std::path::Path;

use anyhow::{Result, anyhow};
use tlink::{Document, ModelError};
use tlink_formats::{Error, Finding, Parsed, Reader};

pub use self::journal::Fingerprint;
pub use self::place::{Place, Shape};
use self::progress::Progress;
pub use self::progress::count;
use super::Outcome;

/// The longest note in which events are sought: some 300,000 words. Memory grows with a note's length.
const NOTE_BYTES: usize = 2 << 20;

/// The notes of a run.
pub struct Notes<'a> {
    pub path: &'a Path,
    pub reader: Reader,
    /// Whether a note that cannot be read stops the run, as it should in an annotated corpus.
    pub strict: bool,
    /// Whether to say that a note has no date.
    pub need_dates: bool,
}

/// What became of one note.
#[derive(Default)]
pub struct Made {
    bytes: Vec<u8>,
    entities: usize,
    links: usize,
    is_undated: bool,
}

impl Made {
    /// The `bytes` that stand for an annotated note.
    pub fn new(note: &Document, bytes: Vec<u8>) -> Self {
        Self { bytes, entities: note.entities.len(), links: note.relations.len(), is_undated: note.date.is_none() }
    }
}

/// Why nothing became of a note.
pub enum Failure {
    /// The run goes on without it. The message gives its id or its line, and none of its words.
    Note(String),
    Run(anyhow::Error),
}

impl From<ModelError> for Failure {
    fn from(error: ModelError) -> Self {
        match error {
            ModelError::Document { .. } => Self::Note(error.to_string()),
            _ => Self::Run(error.into()),
        }
    }
}

/// Refuses a note that is too long to seek events in.
pub fn check_length(note: &Document) -> Result<(), Failure> {
    if note.text.len() > NOTE_BYTES {
        return Err(Failure::Note(format!("{:?} is longer than the limit of {} MiB", note.id, NOTE_BYTES >> 20)));
    }
    Ok(())
}

/// What a run did.
#[derive(Default)]
pub struct Tally {
    /// The notes that have a result, with those that an earlier run finished.
    pub notes: usize,
    pub resumed: usize,
    pub passed_over: usize,
    /// In the notes that this run worked on.
    pub entities: usize,
    pub links: usize,
}

impl Tally {
    pub fn outcome(&self) -> Outcome {
        if self.passed_over == 0 {
            return Outcome::Done;
        }
        tracing::warn!("passed over {} in all", count(self.passed_over, "note"));
        Outcome::PassedOver
    }
}

/// A note on its way through the threads.
struct Step<T> {
    id: String,
    findings: Vec<Finding>,
    state: State<T>,
}

enum State<T> {
    Unreadable(Error),
    /// An earlier run's result, or `None` if it passed the note over.
    Kept(Option<Vec<u8>>),
    New(T),
}

impl Notes<'_> {
    /// Gives each note to `work` and its result to the `place`. `take` sees every result in order, an earlier run's too.
    pub fn run(
        self,
        place: &mut Place,
        work: impl Fn(Document) -> Result<Made, Failure> + Send + Sync + 'static,
        take: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<Tally> {
        // A full disk or a lost share can be put right. Bad input leaves nothing behind.
        self.stream(place, work, take).inspect_err(|error| {
            if error.is::<std::io::Error>() || matches!(error.downcast_ref(), Some(Error::Io { .. })) {
                place.keep();
            }
        })
    }

    fn stream(
        self,
        place: &mut Place,
        work: impl Fn(Document) -> Result<Made, Failure> + Send + Sync + 'static,
        mut take: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<Tally> {
        let Self { path, reader, strict, mut need_dates } = self;
        reader.findings().iter().for_each(|finding| tracing::warn!("{finding}"));
        let mut progress = Progress::new(reader.remaining(), !place.is_watched());
        let (mut tally, mut has_said_resumed) = (Tally::default(), false);
        // A first failure that turns out to be all there is becomes the error, so it waits for the next note.
        let (mut first_failure, mut is_held) = (None, false);
        let pass_over = |progress: &Progress, why: &str| progress.warn(format_args!("{why}; it was passed over"));

        for Step { id, findings, state } in steps(reader, place, work) {
            if let Some(why) = first_failure.as_deref().filter(|_| std::mem::take(&mut is_held)) {
                pass_over(&progress, why);
            }
            if matches!(state, State::New(_)) && tally.resumed > 0 && !std::mem::replace(&mut has_said_resumed, true) {
                progress.resumed(tally.resumed);
            }
            findings.iter().for_each(|finding| progress.warn(finding));
            let result = match state {
                // After a failed read, the rest of the only file is out of reach.
                State::Unreadable(error) if strict || (matches!(error, Error::Io { .. }) && !path.is_dir()) => {
                    return Err(error.into());
                }
                State::Unreadable(error) => Err(error.to_string()),
                State::Kept(result) => {
                    place.journal().expect("only a journal keeps results").keep(result.as_deref());
                    tally.resumed += usize::from(result.is_some());
                    result.ok_or_else(|| format!("{id:?} is past a limit, as an earlier run found"))
                }
                State::New((_, Err(Failure::Run(error)))) => return Err(error),
                State::New((note, Err(Failure::Note(why)))) => place.add(note, None).map(|()| Err(why))?,
                State::New((note, Ok(made))) => {
                    if made.is_undated && std::mem::take(&mut need_dates) {
                        progress.warn(format_args!(
                            "{id:?} has no date, so \"today\" or \"3 weeks ago\" cannot be dated: give --date, or a \
                             date for each note. This is said only once"
                        ));
                    }
                    place.add(note, Some(&made.bytes))?;
                    (tally.entities, tally.links) = (tally.entities + made.entities, tally.links + made.links);
                    Ok(made.bytes)
                }
            };
            match result {
                Ok(bytes) => {
                    take(&bytes)?;
                    tally.notes += 1;
                }
                Err(why) => {
                    is_held = tally.notes + tally.passed_over == 0 && path != Path::new("-");
                    if !is_held {
                        pass_over(&progress, &why);
                    }
                    first_failure.get_or_insert(why);
                    tally.passed_over += 1;
                }
            }
            progress.step();
        }
        if tally.resumed > 0 && !has_said_resumed {
            progress.resumed(tally.resumed);
        }
        match first_failure.filter(|_| tally.notes == 0) {
            Some(why) if tally.passed_over == 1 => Err(anyhow!(why)),
            Some(why) => Err(anyhow!("none of the {} notes can be used; the first: {why}", tally.passed_over)),
            None => Ok(tally),
        }
    }
}

/// Each note's result, in order: from the journal for as long as that has them, and then from `work`.
fn steps<W: Fn(Document) -> Result<Made, Failure> + Send + Sync + 'static>(
    reader: Reader,
    place: &mut Place,
    work: W,
) -> impl Iterator<Item = Step<(Fingerprint, Result<Made, Failure>)>> + use<W> {
    let (has_journal, zipped) = (place.journal().is_some(), place.zips_results());
    let mut replay = place.journal().and_then(|journal| journal.take_replay());
    let read = reader.map(move |parsed| match parsed {
        Err(error) => Step { id: String::new(), findings: Vec::new(), state: State::Unreadable(error) },
        Ok(Parsed { document, findings, .. }) => {
            let kept = replay.as_mut().and_then(|replay| replay.next(&document));
            replay.take_if(|_| kept.is_none());
            Step { id: document.id.clone(), findings, state: kept.map_or(State::New(document), State::Kept) }
        }
    });
    let bytes = |step: &Step<Document>| match &step.state {
        State::New(note) => note.text.len(),
        State::Kept(Some(result)) => result.len(),
        _ => 0,
    };
    tlink::map_in_order(read, bytes, move |Step { id, findings, state }| {
        let state = match state {
            State::Unreadable(error) => State::Unreadable(error),
            State::Kept(result) => State::Kept(result),
            State::New(note) => {
                let fingerprint = if has_journal { journal::fingerprint(&note) } else { Fingerprint::default() };
                State::New((
                    fingerprint,
                    work(note).map(|made| Made { bytes: place::pack(made.bytes, zipped), ..made }),
                ))
            }
        };
        Step { id, findings, state }
    })
}
