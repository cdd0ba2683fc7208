//! Gathering notes by patient, with each patient's line of the index.

use std::collections::BTreeMap;

use serde::Serialize;
use tlink_document::Document;
use tlink_time::dates::Episodes;
use tlink_time::note_date;

use super::note::Note;
use super::wording;

pub(super) struct Patient {
    pub entry: Entry,
    /// By date, with the undated ones last.
    pub notes: Vec<Note>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Entry {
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
pub(super) fn patients(documents: &[Document]) -> impl Iterator<Item = Patient> {
    let (mut named, mut alone) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for document in documents {
        match document.patient.as_deref().filter(|name| !name.trim().is_empty()) {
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

    let mut episodes = Episodes::default();
    documents.iter().for_each(|document| episodes.add(document));
    let concepts = episodes.rows().filter(|episode| episode.happened > 0).map(|episode| {
        let date = episode.first.and_then(|first| first.date.map(wording::period).or(wording::range(first.range)));
        let first = date.map(|date| if episode.conflict { format!("{date} (mentions conflict)") } else { date });
        Concept { name: episode.concept.into(), first }
    });

    let events = notes.iter().map(Note::event_count).sum();
    let concepts = concepts.collect();
    Patient { entry: Entry { name: name.into(), has_patient, notes: notes.len(), events, written, concepts }, notes }
}
