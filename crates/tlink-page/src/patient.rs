//! Gathering notes by patient, with each patient's line of the index.

use std::collections::BTreeMap;

use serde::Serialize;
use tlink_chart::{Course, Episodes, History};
use tlink_document::Document;
use tlink_time::note_date;

use crate::note::Note;
use crate::wording;

pub(crate) struct Patient {
    pub entry: Entry,
    /// By date, with the undated ones last.
    pub notes: Vec<Note>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Entry {
    /// The patient, or else the id of the only note.
    name: String,
    has_patient: bool,
    notes: usize,
    events: usize,
    /// The dates of the first and last notes.
    written: Option<String>,
    /// Only those that happened to the patient: the index must not show a fever that a note denies.
    concepts: Vec<Concept>,
}

#[derive(Serialize)]
struct Concept {
    name: String,
    /// The same date as in the table of first and last dates.
    first: Option<String>,
}

/// The patients by name, and then each note that names none: two such notes may be about different people.
pub(crate) fn patients(documents: &[Document]) -> impl Iterator<Item = Patient> {
    let (mut named, mut alone) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for document in documents {
        match document.patient() {
            Some(name) => named.entry(name).or_default().push(document),
            None => alone.push(document),
        }
    }
    let named = named.into_iter().map(|(name, documents)| patient(name, true, &documents));
    named.chain(alone.into_iter().map(|document| patient(&document.id, false, &[document])))
}

fn patient(name: &str, has_patient: bool, documents: &[&Document]) -> Patient {
    let mut dated = Vec::from_iter(documents.iter().map(|&document| (note_date(document), document)));
    dated.sort_by_key(|&(date, _)| (date.is_none(), date));
    let notes = Vec::from_iter(dated.iter().map(|&(date, document)| Note::new(document, date)));
    let days = || dated.iter().filter_map(|&(date, _)| date);
    let written = days().min().zip(days().max()).map(|(first, last)| wording::span(first.into(), last.into(), "to"));

    let mut episodes = Episodes::of_terms();
    documents.iter().for_each(|document| episodes.add(document));
    let concepts = episodes.histories().filter(|history| history.happened > 0);
    let concepts = concepts.map(|history| Concept { first: first_date(&history), name: history.concept });

    let events = notes.iter().map(Note::event_count).sum();
    let concepts = concepts.collect();
    Patient { entry: Entry { name: name.into(), has_patient, notes: notes.len(), events, written, concepts }, notes }
}

/// A sighting that only bounds the start is told as "by".
fn first_date(history: &History) -> Option<String> {
    let first = history.courses.first()?.first.as_ref()?;
    let date = match (first.range.earliest, first.range.latest) {
        (None, Some(latest)) => format!("by {}", wording::period(first.date.unwrap_or(latest))),
        _ => first.date.map(wording::period).or(wording::range(first.range))?,
    };
    Some(if history.courses.iter().any(Course::has_conflict) { format!("{date} (mentions conflict)") } else { date })
}
