//! An event or a time, as the page's script reads it. Offsets count UTF-16 units, and items are named by position.

use serde::Serialize;

use crate::placement::Place;

/// An event if it has a `standing`, and otherwise a time.
#[derive(Default, Serialize)]
pub(crate) struct Item {
    pub spans: Vec<(usize, usize)>,
    pub label: (usize, usize),
    pub sentence: (usize, usize),
    #[serde(skip_serializing_if = "Option::is_none")]
    pub standing: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub concepts: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub section: Option<String>,
    /// Its kind, dose and result.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<String>,
    /// The words for which it is set apart from what happened.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Whether an earlier note has its sentence.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub pasted: bool,
    /// Its date or dates, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
    #[serde(flatten)]
    pub bar: Option<Bar>,
    #[serde(flatten)]
    pub position: Option<crate::order::Position>,
    /// Orders the events of one day.
    pub rank: usize,
    /// The confidence in its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inside: Option<Container>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Statement>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conflicts: Vec<Conflict>,
}

/// The first and last days on which an event may have started and ended, as numbers and in words.
#[derive(Serialize)]
pub(crate) struct Bar {
    pub start: [Option<i64>; 2],
    pub end: [Option<i64>; 2],
    pub limits: [Option<String>; 2],
}

/// The innermost item that contains another, and the score of the link that says so.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Container {
    pub item: usize,
    pub score: Option<f32>,
}

/// "`from` `verb` `to`": a link, or a step of evidence.
#[derive(Clone, PartialEq, Serialize)]
pub(crate) struct Statement {
    pub from: usize,
    pub verb: String,
    /// `None` for the note's date.
    pub to: Option<usize>,
    /// The link's position among the note's, unless the statement comes from the wording.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f32>,
}

#[derive(Serialize)]
pub(crate) struct Conflict {
    /// What the other evidence says.
    pub claim: String,
    pub evidence: Vec<Statement>,
}
