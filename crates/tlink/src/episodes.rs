//! The table with a row for each patient and concept.

use serde::Serialize;
use tlink_time::dates::{Episode, Sighting};

/// When a concept first and last happened to a patient: a row of `tlink timeline --to csv`. It serialises with the
/// columns' names, in their order. `None` is an empty cell.
///
/// ```
/// use tlink::{Document, EpisodeRow, Episodes, Extractor, Terms};
///
/// let extractor = Extractor::new(None).terms(Terms::from_iter([("cough", "cough")]));
/// let mut episodes = Episodes::default();
/// episodes.add(&extractor.extract(Document::new("n1", "Cough since March 2024."))?);
/// let rows: Vec<EpisodeRow> = episodes.rows().map(EpisodeRow::from).collect();
/// assert_eq!(rows[0].first.as_deref(), Some("2024-03"));
/// # Ok::<(), tlink::ModelError>(())
/// ```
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
    /// The [kind of knowledge](crate::time::dates::Basis) behind `first`.
    pub first_basis: Option<String>,
    /// The kind of knowledge behind `last`.
    pub last_basis: Option<String>,
    /// The [range](crate::time::dates::Range) within which `first` lies. It may be known where `first` is not.
    pub first_range: Option<String>,
    /// The range within which `last` lies.
    pub last_range: Option<String>,
    /// How often the concept is mentioned.
    pub mentions: u64,
    /// How many of those mentions say that it really happened to the patient.
    pub happened: u64,
    /// Whether the notes also hold evidence against `first` or `last`.
    pub conflict: bool,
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
    ];
}

impl From<Episode<'_>> for EpisodeRow {
    fn from(episode: Episode) -> Self {
        let (first, last) = (episode.first, episode.last);
        let date = |sighting: &Sighting| sighting.date.map(|date| date.to_string());
        Self {
            patient: episode.patient.into(),
            concept: episode.concept.into(),
            first: first.and_then(date),
            last: last.and_then(date),
            first_note: first.map(|first| first.note.clone()),
            first_offset_begin: first.map(|first| first.span.begin),
            first_offset_end: first.map(|first| first.span.end),
            last_note: last.map(|last| last.note.clone()),
            last_offset_begin: last.map(|last| last.span.begin),
            last_offset_end: last.map(|last| last.span.end),
            first_basis: first.map(|first| first.basis.to_string()),
            last_basis: last.map(|last| last.basis.to_string()),
            first_range: first.map(|first| first.range.to_string()),
            last_range: last.map(|last| last.range.to_string()),
            mentions: episode.mentions,
            happened: episode.happened,
            conflict: episode.conflict,
        }
    }
}
