//! The page on which a person checks a sample of first dates.

use std::collections::BTreeMap;

use askama::Template;
use serde::Serialize;
use sha2::{Digest, Sha256};
use tlink_chart::{EpisodeRow, events};
use tlink_document::{Document, Span};
use tlink_syntax::Source;

use crate::page::{Inline, joined, json};
use crate::passage::Passages;
use crate::wording;

/// What tlink found of a patient and a concept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stratum {
    /// A first date.
    Dated,
    /// Mentions, but no date.
    Undated,
    /// Nothing.
    Unmentioned,
}

/// One answer to check.
#[derive(Clone, Debug)]
pub struct Question {
    /// The patient, or the id of a note that names none.
    pub patient: String,
    /// The concept's name.
    pub concept: String,
    /// The part of the population that it was drawn from.
    pub stratum: Stratum,
    /// How many it stands for.
    pub weight: f64,
    /// tlink's answer.
    pub row: Option<EpisodeRow>,
}

#[derive(Template)]
#[template(path = "review.html")]
struct Page {
    style: Inline,
    script: Inline,
    sample: String,
}

#[derive(Serialize)]
struct Sample<'a> {
    /// Names this sample in the browser's storage.
    key: String,
    questions: Vec<Shown<'a>>,
    /// Each patient's notes, by date.
    charts: Vec<Vec<Note<'a>>>,
}

#[derive(Serialize)]
struct Shown<'a> {
    patient: &'a str,
    concept: &'a str,
    stratum: Stratum,
    weight: f64,
    chart: usize,
    first: Option<&'a str>,
    /// The date in words.
    answer: Option<String>,
    basis: Option<&'a str>,
    conflict: bool,
    /// The note and the offset, in code points, of the mention that gives the date.
    source: Option<(&'a str, usize)>,
}

#[derive(Serialize)]
struct Note<'a> {
    id: &'a str,
    date: Option<String>,
    text: &'a str,
    mentions: Vec<Mention>,
}

/// Its `span` and `sentence` count UTF-16 units.
#[derive(Serialize)]
struct Mention {
    concepts: Vec<String>,
    offset: usize,
    span: (usize, usize),
    sentence: (usize, usize),
    standing: String,
    date: Option<String>,
}

/// The page for these questions, as one HTML file that loads nothing. It holds their patients' annotated `notes`.
///
/// The browser stores each verdict by its place in the sample, and never a name or any text.
pub fn review_html(questions: &[Question], notes: &[Document]) -> String {
    let mut charts =
        BTreeMap::<&str, Vec<&Document>>::from_iter(questions.iter().map(|own| (&*own.patient, Vec::new())));
    notes
        .iter()
        .for_each(|note| charts.get_mut(note.patient().unwrap_or(&note.id)).into_iter().for_each(|own| own.push(note)));
    charts.values_mut().for_each(|own| own.sort_by_key(|note| (note.day().is_none(), note.day())));
    let patients = Vec::from_iter(charts.keys().copied());
    let questions = Vec::from_iter(
        questions.iter().map(|own| Shown::new(own, patients.binary_search(&&*own.patient).unwrap_or_default())),
    );
    let key = Sha256::digest(json(&questions)).iter().take(8).map(|byte| format!("{byte:02x}")).collect();
    let charts = charts.into_values().map(|own| own.into_iter().map(Note::new).collect()).collect();
    let page = Page {
        style: Inline::new(joined!("layout.css", "note.css", "review.css")),
        script: Inline::new(joined!("elements.js", "verdicts.js", "review.js")),
        sample: json(&Sample { key, questions, charts }),
    };
    page.render().expect("writing strings to a string cannot fail")
}

impl<'a> Shown<'a> {
    fn new(Question { patient, concept, stratum, weight, row }: &'a Question, chart: usize) -> Self {
        let (row, cell) = (row.as_ref(), |get: fn(&'a EpisodeRow) -> &'a Option<String>| get(row.as_ref()?).as_deref());
        let (first, is_bound) =
            (cell(|row| &row.first), cell(|row| &row.first_range).is_some_and(|range| range.starts_with("..")));
        Self {
            patient,
            concept,
            stratum: *stratum,
            weight: *weight,
            chart,
            first,
            answer: first.and_then(in_words).map(|date| if is_bound { format!("by {date}") } else { date }),
            basis: cell(|row| &row.first_basis),
            conflict: row.is_some_and(|row| row.conflict),
            source: cell(|row| &row.first_note).zip(row.and_then(|row| row.first_offset_begin)),
        }
    }
}

fn in_words(date: &str) -> Option<String> {
    date.parse().ok().map(wording::period)
}

impl<'a> Note<'a> {
    fn new(note: &'a Document) -> Self {
        let source = Source::new(&note.text);
        let passages = Passages::new(&note.text, &source, std::iter::empty());
        let mentions = events(note).into_iter().filter(|row| row.concept.is_some()).filter_map(|row| {
            let span = Span::new(row.offset_begin, row.offset_end);
            Some(Mention {
                concepts: row.concepts(),
                offset: span.begin,
                span: passages.offsets(span)?,
                sentence: passages.offsets(passages.sentence(span))?,
                date: row.date.as_deref().and_then(in_words),
                standing: row.standing,
            })
        });
        Self {
            id: &note.id,
            date: note.day().map(|day| wording::period(day.into())),
            text: &note.text,
            mentions: mentions.collect(),
        }
    }
}
