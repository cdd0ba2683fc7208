//! Gathering notes by patient, with each patient's line of the index.

use std::collections::BTreeMap;

use serde::Serialize;
use tlink_chart::{Episodes, Review};
use tlink_document::Document;
use tlink_time::note_date;

use crate::episode::{Episode, episodes};
use crate::note::{Note, Pasted};
use crate::wording;

pub(crate) struct Patient {
    pub entry: Entry,
    /// By date, with the undated ones last.
    pub notes: Vec<Note>,
    pub episodes: Vec<Episode>,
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
    concepts: Vec<String>,
}

/// The patients by name, and then each note that names none: two such notes may be about different people.
pub(crate) fn patients(documents: &[Document], reviews: &[Review]) -> impl Iterator<Item = Patient> {
    let (mut named, mut alone) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for document in documents {
        match document.patient() {
            Some(name) => named.entry(name).or_default().push(document),
            None => alone.push((document.id.as_str(), vec![document])),
        }
    }
    let has_terms = documents.iter().flat_map(|note| &note.entities).any(|entity| entity.concepts().next().is_some());
    named.into_iter().chain(alone).map(move |(name, documents)| {
        let mut gathered = if has_terms { Episodes::of_terms() } else { Episodes::default() };
        documents.iter().for_each(|document| gathered.add(document));
        reviews.iter().filter(|review| review.patient == name).for_each(|review| gathered.review(review.clone()));
        patient(name, &documents, &gathered)
    })
}

fn patient(name: &str, documents: &[&Document], gathered: &Episodes) -> Patient {
    let mut dated = Vec::from_iter(documents.iter().map(|&document| (note_date(document), document)));
    dated.sort_by_key(|&(date, _)| (date.is_none(), date));
    let mut pasted = Pasted::default();
    let notes = Vec::from_iter(
        dated.iter().map(|&(date, document)| Note::new(document, date, gathered.has_concepts(), &mut pasted)),
    );
    let days = || dated.iter().filter_map(|&(date, _)| date);
    let written = days().min().zip(days().max()).map(|(first, last)| wording::span(first.into(), last.into(), "to"));

    let histories = Vec::from_iter(gathered.histories());
    let concepts = histories
        .iter()
        .filter(|own| gathered.has_concepts() && !own.courses.is_empty())
        .map(|own| own.concept.clone());
    let (has_patient, events) = (documents[0].patient().is_some(), notes.iter().map(Note::event_count).sum());
    let entry =
        Entry { name: name.into(), has_patient, notes: notes.len(), events, written, concepts: concepts.collect() };
    Patient { entry, episodes: episodes(&histories, &notes), notes }
}
