//! The tables with a row for each patient and concept, and for each episode.

use serde::Serialize;
use tlink_time::dates::Basis;

use crate::{History, Sighting, Status};

/// When a concept first and last happened to a patient: a row of `tlink timeline --to csv`. It serialises with the
/// columns' names, in their order. `None` is an empty cell.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EpisodeRow {
    /// The patient, or the id of a note that names none.
    pub patient: String,
    /// The concept's name.
    pub concept: String,
    /// When it first happened, in ISO form at its precision.
    pub first: Option<String>,
    /// When it last happened.
    pub last: Option<String>,
    /// The id of the note that gives `first`.
    pub first_note: Option<String>,
    /// Where the mention begins in that note, in code points.
    pub first_offset_begin: Option<usize>,
    /// One past where it ends.
    pub first_offset_end: Option<usize>,
    /// The id of the note that gives `last`.
    pub last_note: Option<String>,
    /// Where the mention begins in that note.
    pub last_offset_begin: Option<usize>,
    /// One past where it ends.
    pub last_offset_end: Option<usize>,
    /// The [kind of knowledge](tlink_time::dates::Basis) behind `first`.
    pub first_basis: Option<String>,
    /// The kind of knowledge behind `last`.
    pub last_basis: Option<String>,
    /// The [range](tlink_time::dates::Range) within which `first` lies. It may be known where `first` is not.
    pub first_range: Option<String>,
    /// The range within which `last` lies.
    pub last_range: Option<String>,
    /// How often the concept is mentioned.
    pub mentions: u64,
    /// How many of those mentions say that it really happened to the patient.
    pub happened: u64,
    /// Whether the notes also hold evidence against `first` or `last`.
    pub conflict: bool,
    /// The concept's kind.
    pub kind: Option<String>,
    /// Its code, as `VOCABULARY:CODE`, if the terms are a vocabulary's.
    pub code: Option<String>,
}

impl EpisodeRow {
    /// The names of the columns.
    pub const COLUMNS: &[&str] = &[
        "patient",
        "concept",
        "first",
        "last",
        "first_note",
        "first_offset_begin",
        "first_offset_end",
        "last_note",
        "last_offset_begin",
        "last_offset_end",
        "first_basis",
        "last_basis",
        "first_range",
        "last_range",
        "mentions",
        "happened",
        "conflict",
        "kind",
        "code",
    ];
}

impl EpisodeRow {
    /// The row of one history, from its first and its last episode.
    pub fn of(history: &History) -> Self {
        let first = history.courses.first().and_then(|course| course.first.as_ref());
        let last = history.courses.last().and_then(|course| course.last.as_ref());
        Self {
            patient: history.patient.clone(),
            concept: history.concept.clone(),
            first: date(first),
            last: date(last),
            first_note: cited(first).map(|own| own.note.clone()),
            first_offset_begin: cited(first).map(|own| own.span.begin),
            first_offset_end: cited(first).map(|own| own.span.end),
            last_note: cited(last).map(|own| own.note.clone()),
            last_offset_begin: cited(last).map(|own| own.span.begin),
            last_offset_end: cited(last).map(|own| own.span.end),
            first_basis: first
                .map(Sighting::shown_basis)
                .or(history.is_denied.then_some(Basis::Reviewed))
                .map(|basis| basis.to_string()),
            last_basis: last.map(|last| last.shown_basis().to_string()),
            first_range: first.map(|first| first.range.to_string()),
            last_range: last.map(|last| last.range.to_string()),
            mentions: history.mentions,
            happened: history.happened,
            conflict: history.courses.iter().any(crate::Course::has_conflict),
            kind: history.kind.map(|kind| kind.to_string()),
            code: history.code.clone(),
        }
    }
}

/// The most pieces of evidence that a row lists against its dates.
const MOST_AGAINST: usize = 10;

/// One episode: a row of `tlink timeline --to episodes`. It serialises as an [`EpisodeRow`] does.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CourseRow {
    /// The patient, or the id of a note that names none.
    pub patient: String,
    /// The concept's name.
    pub concept: String,
    /// Its kind.
    pub kind: Option<String>,
    /// Its number among the concept's episodes, from 1.
    pub episode: usize,
    /// When it started, if a note says.
    pub start: Option<String>,
    /// When it ended, if a note says.
    pub end: Option<String>,
    /// Whether it is over.
    pub status: Status,
    /// The first date on which it is known to have been there.
    pub first_seen: Option<String>,
    /// The last such date.
    pub last_seen: Option<String>,
    /// The range within which its start lies. It is open if that is only bounded.
    pub start_range: Option<String>,
    /// The kind of knowledge behind that range.
    pub start_basis: Option<String>,
    /// The probability that its note was read rightly.
    pub start_score: Option<f64>,
    /// The id of that note.
    pub start_note: Option<String>,
    /// Where the mention begins in it, in code points.
    pub start_offset_begin: Option<usize>,
    /// One past where it ends.
    pub start_offset_end: Option<usize>,
    /// The range within which its end lies.
    pub end_range: Option<String>,
    /// The kind of knowledge behind that range.
    pub end_basis: Option<String>,
    /// The probability that its note was read rightly.
    pub end_score: Option<f64>,
    /// The id of that note.
    pub end_note: Option<String>,
    /// Where the mention begins in it, in code points.
    pub end_offset_begin: Option<usize>,
    /// One past where it ends.
    pub end_offset_end: Option<usize>,
    /// The id of the note that gives `last_seen`.
    pub last_seen_note: Option<String>,
    /// Where the mention begins in it.
    pub last_seen_offset_begin: Option<usize>,
    /// One past where it ends.
    pub last_seen_offset_end: Option<usize>,
    /// The notes that tell of it in words of their own.
    pub mentions: usize,
    /// Whether the notes also hold evidence against its dates.
    pub conflict: bool,
    /// The first few pieces of evidence that lost, each as `DATE in NOTE at BEGIN-END`, joined by `; `.
    pub against: Option<String>,
    /// The concept's code, as `VOCABULARY:CODE`, if the terms are a vocabulary's.
    pub code: Option<String>,
    /// Whether `patient` is a note's id. It is no column.
    #[serde(skip)]
    pub anonymous: bool,
    /// The ids of the notes that `mentions` counts. It is no column.
    #[serde(skip)]
    pub notes: Vec<String>,
}

impl CourseRow {
    /// The names of the columns.
    pub const COLUMNS: &[&str] = &[
        "patient",
        "concept",
        "kind",
        "episode",
        "start",
        "end",
        "status",
        "first_seen",
        "last_seen",
        "start_range",
        "start_basis",
        "start_score",
        "start_note",
        "start_offset_begin",
        "start_offset_end",
        "end_range",
        "end_basis",
        "end_score",
        "end_note",
        "end_offset_begin",
        "end_offset_end",
        "last_seen_note",
        "last_seen_offset_begin",
        "last_seen_offset_end",
        "mentions",
        "conflict",
        "against",
        "code",
    ];

    /// A row for each episode of one history.
    pub fn all(history: &History) -> Vec<Self> {
        let score = |own: &Sighting| (f64::from(own.score) * 1000.0).round() / 1000.0;
        let against = |own: &Sighting| format!("{} in {} at {}-{}", own.range, own.note, own.span.begin, own.span.end);
        let rows = history.courses.iter().zip(1..).map(|(course, episode)| {
            let (start, end) = (course.start.as_ref(), course.end.as_ref());
            Self {
                patient: history.patient.clone(),
                concept: history.concept.clone(),
                kind: history.kind.map(|kind| kind.to_string()),
                episode,
                start: date(start),
                end: date(end),
                status: course.status,
                first_seen: date(course.first.as_ref()),
                last_seen: date(course.last.as_ref()),
                start_range: course.first.as_ref().map(|own| own.range.to_string()),
                start_basis: course.first.as_ref().map(|own| own.shown_basis().to_string()),
                start_score: course.first.as_ref().map(score),
                start_note: cited(course.first.as_ref()).map(|own| own.note.clone()),
                start_offset_begin: cited(course.first.as_ref()).map(|own| own.span.begin),
                start_offset_end: cited(course.first.as_ref()).map(|own| own.span.end),
                end_range: end.map(|own| own.range.to_string()),
                end_basis: end.map(|own| own.shown_basis().to_string()),
                end_score: end.map(score),
                end_note: cited(end).map(|own| own.note.clone()),
                end_offset_begin: cited(end).map(|own| own.span.begin),
                end_offset_end: cited(end).map(|own| own.span.end),
                last_seen_note: cited(course.last.as_ref()).map(|own| own.note.clone()),
                last_seen_offset_begin: cited(course.last.as_ref()).map(|own| own.span.begin),
                last_seen_offset_end: cited(course.last.as_ref()).map(|own| own.span.end),
                mentions: course.notes.len(),
                conflict: course.has_conflict(),
                against: (!course.beaten.is_empty())
                    .then(|| Vec::from_iter(course.beaten.iter().take(MOST_AGAINST).map(against)).join("; ")),
                anonymous: history.anonymous,
                notes: course.notes.iter().cloned().collect(),
                code: history.code.clone(),
            }
        });
        rows.collect()
    }
}

fn date(sighting: Option<&Sighting>) -> Option<String> {
    sighting?.date.map(|date| date.to_string())
}

/// A date that a reviewer corrected has no mention behind it.
fn cited(sighting: Option<&Sighting>) -> Option<&Sighting> {
    sighting.filter(|own| own.basis != Basis::Reviewed || !own.note.is_empty())
}
