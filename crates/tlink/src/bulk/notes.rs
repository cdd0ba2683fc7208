//! Takes the notes of a run through the threads and the journal.

use std::path::Path;

use tlink_document::clinical::Property;
use tlink_formats::{Finding, Reader};

use super::journal::{self, Fingerprint, Finished};
use super::place::{self, Place};
use super::{Progress, Tally, count, is_standard};
use crate::{DateOrder, Document, Error, ModelError, Result};

/// The notes of a run.
pub struct Notes<'a> {
    pub path: &'a Path,
    pub reader: Reader,
    /// Whether a note that cannot be read stops the run, as it should in an annotated corpus.
    pub strict: bool,
    /// Whether to say that a note has no date.
    pub need_dates: bool,
    pub progress: &'a mut dyn Progress,
}

/// What became of one note.
#[derive(Default)]
pub struct Rendered {
    result: Finished,
    entities: usize,
    links: usize,
    is_undated: bool,
    /// Why it is passed over, if it is.
    fault: Option<&'static str>,
}

impl Rendered {
    /// The `bytes` that stand for an annotated note.
    pub fn new(note: &Document, bytes: Vec<u8>) -> Self {
        let assumed_dates = note.entities.iter().filter(|time| time.properties.states(DateOrder::NAME)).count() as u32;
        let links = note.relations.iter().filter(|link| link.score.is_some()).count();
        Self {
            result: Finished { bytes, assumed_dates },
            entities: note.entities.len(),
            links,
            is_undated: note.date.is_none(),
            fault: None,
        }
    }

    /// A note that the output has no place for.
    pub fn refused(fault: &'static str) -> Self {
        Self { fault: Some(fault), ..Self::default() }
    }
}

/// A note on its way through the threads.
struct Step<T> {
    /// Its file and line. In a damaged table, an id may be words of a note.
    place: String,
    /// For the answer to a bad note, which goes where its result would.
    id: Option<String>,
    findings: Vec<Finding>,
    state: State<T>,
}

enum State<T> {
    Unreadable(tlink_formats::Error),
    /// An earlier run's result, or `None` if it passed the note over.
    Kept(Option<Finished>),
    New(T),
}

impl Notes<'_> {
    /// Gives each note to `work` and its result to the `place`. `take` sees every result in order, an earlier run's too.
    ///
    /// The run goes on without a note for which `work` gives [`ModelError::Document`].
    pub fn run(
        self,
        place: &mut Place,
        work: impl Fn(Document) -> Result<Rendered> + Send + Sync + 'static,
        take: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<Tally> {
        let Self { path, reader, strict, need_dates, progress } = self;
        reader.findings().iter().for_each(|finding| tracing::warn!("{finding}"));
        progress.start(reader.remaining(), place.is_watched());
        let steps = steps(reader, place, work);
        let mut run = Run { place, progress, strict, need_dates, tally: Tally::default() };
        let outcome = run.all(steps, is_standard(path), take);
        run.progress.finish();
        // A full disk or a lost share can be put right. Bad input leaves nothing behind.
        if outcome.as_ref().is_err_and(|error| error.io_kind().is_some()) {
            run.place.keep();
        }
        outcome.map(|()| run.tally)
    }
}

type Worked = (Fingerprint, Result<Rendered>);

struct Run<'a> {
    place: &'a mut Place,
    progress: &'a mut dyn Progress,
    strict: bool,
    need_dates: bool,
    tally: Tally,
}

impl Run<'_> {
    fn all(
        &mut self,
        steps: impl Iterator<Item = Step<Worked>>,
        is_live: bool,
        mut take: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        // A first failure that turns out to be all there is becomes the error, so it waits for the next note.
        let (mut first_failure, mut held, mut has_said_resumed) = (None, None, false);
        for Step { place, id, findings, state } in steps {
            held.take().into_iter().for_each(|why: String| self.pass_over(&why));
            if matches!(state, State::New(_)) && !std::mem::replace(&mut has_said_resumed, true) {
                self.say_resumed();
            }
            findings.iter().for_each(|finding| self.progress.interrupt(&|| tracing::warn!("{finding}")));
            let is_resumed = matches!(state, State::Kept(_));
            match self.settle(&place, state)? {
                Ok(Finished { bytes, assumed_dates }) => {
                    take(&bytes)?;
                    self.tally.notes += 1;
                    self.tally.assumed_dates += assumed_dates as usize;
                }
                Err(why) => {
                    self.place.answer(id.as_deref(), &why)?;
                    if self.tally.notes + self.tally.passed_over == 0 && !is_live {
                        held = Some(why.clone());
                    } else {
                        self.pass_over(&why);
                    }
                    first_failure.get_or_insert(why);
                    self.tally.passed_over += 1;
                }
            }
            self.progress.step(is_resumed);
        }
        if !has_said_resumed {
            self.say_resumed();
        }
        match (first_failure.filter(|_| self.tally.notes == 0), self.tally.passed_over) {
            (Some(why), 1) => Err(Error::Data(why)),
            (Some(why), all) => Err(Error::data(format_args!("none of the {all} notes can be used; the first: {why}"))),
            (None, _) => Ok(()),
        }
    }

    /// Records the note that stands `at` a place. It gives its result, or why it is passed over.
    fn settle(&mut self, at: &str, state: State<Worked>) -> Result<Result<Finished, String>> {
        Ok(match state {
            State::Unreadable(error) => {
                let is_unread = matches!(error, tlink_formats::Error::Unread { .. });
                if error.is_fatal() || self.strict && !is_unread {
                    return Err(error.into());
                }
                Err(error.to_string())
            }
            State::Kept(result) => {
                self.place.journal().expect("only a journal keeps results").keep(result.as_ref());
                self.tally.resumed += usize::from(result.is_some());
                result.ok_or_else(|| format!("{at}: the note cannot be used, as an earlier run found"))
            }
            State::New((note, Err(Error::Model(ModelError::Document { message, .. })))) => {
                self.place.add(note, None)?;
                Err(format!("{at}: {message}"))
            }
            State::New((note, Ok(Rendered { fault: Some(fault), .. }))) => {
                self.place.add(note, None)?;
                Err(format!("{at}: {fault}"))
            }
            State::New((note, rendered)) => {
                let Rendered { result, entities, links, is_undated, .. } = rendered?;
                if is_undated && std::mem::take(&mut self.need_dates) {
                    self.progress.interrupt(&|| {
                        tracing::warn!(
                            "{at}: the note has no date, so \"today\" or \"3 weeks ago\" cannot be dated: name a table's \
                             column with --date-column, or give --date if all notes have one day. This is said only once"
                        );
                    });
                }
                self.place.add(note, Some(&result))?;
                (self.tally.entities, self.tally.links) = (self.tally.entities + entities, self.tally.links + links);
                Ok(result)
            }
        })
    }

    fn pass_over(&self, why: &str) {
        self.progress.interrupt(&|| tracing::warn!("{why}; it was passed over"));
    }

    fn say_resumed(&self) {
        if self.tally.resumed > 0 {
            let notes = count(self.tally.resumed, "note");
            self.progress.interrupt(&|| tracing::info!("going on after the {notes} that an earlier run finished"));
        }
    }
}

/// Each note's result, in order: from the journal for as long as that has them, and then from `work`.
fn steps<W: Fn(Document) -> Result<Rendered> + Send + Sync + 'static>(
    mut reader: Reader,
    place: &mut Place,
    work: W,
) -> impl Iterator<Item = Step<Worked>> + use<W> {
    let (has_journal, zipped) = (place.journal().is_some(), place.zips_results());
    let mut replay = place.journal().and_then(|journal| journal.take_replay());
    let read = std::iter::from_fn(move || Some((reader.next()?, reader.bad_id().map(String::from))));
    let read = read.map(move |(parsed, id)| match parsed {
        Err(error) => Step { place: String::new(), id, findings: Vec::new(), state: State::Unreadable(error) },
        Ok(parsed) => {
            let kept = replay.as_mut().and_then(|replay| replay.next(&parsed.document));
            replay.take_if(|_| kept.is_none());
            Step {
                place: parsed.place(),
                id: Some(parsed.document.id.clone()),
                findings: parsed.findings,
                state: kept.map_or(State::New(parsed.document), State::Kept),
            }
        }
    });
    let bytes = |step: &Step<Document>| match &step.state {
        State::New(note) => note.text.len(),
        State::Kept(Some(result)) => result.bytes.len(),
        _ => 0,
    };
    crate::map_in_order(read, bytes, move |Step { place, id, findings, state }| {
        let state = match state {
            State::Unreadable(error) => State::Unreadable(error),
            State::Kept(result) => State::Kept(result),
            State::New(note) => {
                let fingerprint = if has_journal { journal::fingerprint(&note) } else { Fingerprint::default() };
                let pack = |mut rendered: Rendered| {
                    rendered.result.bytes = place::pack(rendered.result.bytes, zipped);
                    rendered
                };
                State::New((fingerprint, work(note).map(pack)))
            }
        };
        Step { place, id, findings, state }
    })
}
