//! The table with a row for each event.

use serde::{Deserialize, Serialize};
use tlink_document::{Document, Span, TextIndex};
use tlink_text::TokenSpan;
use tlink_time::dates::{Basis, Dated, Period, date_events};

/// The characters of a sentence that are shown on each side of an event. A table of results can be one long sentence.
const CONTEXT: usize = 400;

/// One event with its dates: a row of `tlink extract --to csv`. It serialises with the columns' names, in their order.
///
/// Dates are in ISO form at their precision, as `2024`, `2024-03` or `2024-03-15`. `None` is an empty cell.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct EventRow {
    /// Whom the note is about.
    pub patient: Option<String>,
    /// The note's id.
    pub note: String,
    /// The day on which the note was written.
    pub note_date: Option<String>,
    /// The kind of heading under which the event stands.
    pub section: Option<String>,
    /// The event's words.
    pub words: String,
    /// Where they begin in the note, in code points.
    pub offset_begin: usize,
    /// One past where they end.
    pub offset_end: usize,
    /// Its DocTimeRel: `BEFORE`, `OVERLAP`, `BEFORE/OVERLAP` or `AFTER`.
    pub doc_time_rel: Option<String>,
    /// `POS` or `NEG`.
    pub polarity: Option<String>,
    /// `ACTUAL`, `HEDGED`, `HYPOTHETICAL` or `GENERIC`.
    pub modality: Option<String>,
    /// `PATIENT` or `OTHER`.
    pub subject: Option<String>,
    /// It started no earlier than this.
    pub start_earliest: Option<String>,
    /// It started no later than this.
    pub start_latest: Option<String>,
    /// It ended no earlier than this.
    pub end_earliest: Option<String>,
    /// It ended no later than this.
    pub end_latest: Option<String>,
    /// The firmer of `start_basis` and `end_basis`.
    pub basis: String,
    /// The confidence in that bound, from 0 to 1, if there is one.
    pub score: Option<f64>,
    /// The concept of which it is a mention. Several are joined by `|`: see [`concepts`](Self::concepts).
    pub concept: Option<String>,
    /// `happened` if it really happened to the patient, and otherwise [why not](crate::time::dates::Standing).
    pub standing: String,
    /// One date that stands for the event, if it can be dated: its start, a time when it was going on, or its end.
    pub date: Option<String>,
    /// The [kind of knowledge](Basis) behind its start.
    pub start_basis: String,
    /// The kind of knowledge behind its end.
    pub end_basis: String,
    /// Whether the note also holds evidence against these dates.
    pub conflict: bool,
    /// Its sentence, on one line. Only [`events_with_sentences`] gives it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sentence: Option<String>,
}

/// A row for each `EVENT` of an annotated note, in the order of its entities.
pub fn events(document: &Document) -> Vec<EventRow> {
    let index = document.index();
    date_events(document).iter().map(|dated| EventRow::new(document, &index, dated)).collect()
}

/// The same, each with its sentence.
pub fn events_with_sentences(document: &Document) -> Vec<EventRow> {
    let (index, tokens) = (document.index(), tlink_text::tokenize(&document.text));
    let span = |sentence: TokenSpan| Span::new(tokens[sentence.begin].span.begin, tokens[sentence.end - 1].span.end);
    let sentences = Vec::from_iter(tlink_text::sentences(&document.text, &tokens).into_iter().map(span));
    let mut rows = events(document);
    for row in &mut rows {
        let (begin, end) = (row.offset_begin, row.offset_end);
        let holding = |offset| sentences.get(sentences.partition_point(|sentence| sentence.end <= offset));
        let first = holding(begin).map_or(begin, |first| first.begin.clamp(begin.saturating_sub(CONTEXT), begin));
        let last = holding(end.saturating_sub(1)).map_or(end, |last| last.end.clamp(end, end.saturating_add(CONTEXT)));
        row.sentence = Some(one_line(index.slice(Span::new(first, last)).unwrap_or_default()));
    }
    rows
}

impl EventRow {
    /// The names of the columns, without the last, `sentence`.
    pub const COLUMNS: &[&str] = &[
        "patient",
        "note",
        "note_date",
        "section",
        "words",
        "offset_begin",
        "offset_end",
        "doc_time_rel",
        "polarity",
        "modality",
        "subject",
        "start_earliest",
        "start_latest",
        "end_earliest",
        "end_latest",
        "basis",
        "score",
        "concept",
        "standing",
        "date",
        "start_basis",
        "end_basis",
        "conflict",
    ];

    fn new(document: &Document, index: &TextIndex, dated: &Dated) -> Self {
        let event = &document.entities[dated.entity];
        let property = |name| event.properties.get(name).filter(|value| !value.is_empty()).map(String::from);
        let iso = |period: Option<Period>| period.map(|period| period.to_string());
        let concepts = event.properties.iter().filter(|&(name, value)| name == "Concept" && !value.is_empty());
        let concepts = Vec::from_iter(concepts.map(|(_, concept)| concept.replace('\\', r"\\").replace('|', r"\|")));
        let (extent, firmest) = (event.extent().unwrap_or(Span::new(0, 0)), dated.firmest());
        Self {
            patient: document.patient.clone(),
            note: document.id.clone(),
            note_date: tlink_time::note_date(document).map(|date| date.to_string()),
            section: property("Section"),
            words: index.words(&event.spans).unwrap_or_default(),
            offset_begin: extent.begin,
            offset_end: extent.end,
            doc_time_rel: property("DocTimeRel"),
            polarity: property("Polarity"),
            modality: property("ContextualModality"),
            subject: property("Subject"),
            start_earliest: iso(dated.start.range.earliest),
            start_latest: iso(dated.start.range.latest),
            end_earliest: iso(dated.end.range.earliest),
            end_latest: iso(dated.end.range.latest),
            basis: firmest.basis.to_string(),
            score: (firmest.basis != Basis::Unknown).then(|| (f64::from(firmest.score) * 1000.0).round() / 1000.0),
            concept: (!concepts.is_empty()).then(|| concepts.join("|")),
            standing: dated.standing.to_string(),
            date: iso(dated.when().and_then(|range| range.estimate())),
            start_basis: dated.start.basis.to_string(),
            end_basis: dated.end.basis.to_string(),
            conflict: !dated.conflicts.is_empty(),
            sentence: None,
        }
    }

    /// The names in [`concept`](Self::concept), where a backslash comes before a `|` or a backslash within one.
    pub fn concepts(&self) -> Vec<String> {
        let (mut names, mut name) = (Vec::new(), String::new());
        let mut characters = self.concept.as_deref().unwrap_or_default().chars();
        while let Some(character) = characters.next() {
            match character {
                '|' => names.push(std::mem::take(&mut name)),
                '\\' => name.extend(characters.next()),
                _ => name.push(character),
            }
        }
        names.push(name);
        names.retain(|name| !name.is_empty());
        names
    }
}

fn one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

#[cfg(test)]
mod tests {
    use tlink_document::Entity;

    use super::*;

    #[test]
    fn a_row_has_its_columns_concepts_and_sentence() {
        let mut note = Document::new("n", "Seen today. She has a\ncough now. Well.");
        let (mut event, concepts) = (Entity::new("e", "EVENT", [Span::new(22, 27)]), ["a|b", r"c\", "d"]);
        event.properties = concepts.iter().map(|&name| ("Concept", name)).collect();
        note.entities.push(event);
        let row = events_with_sentences(&note).remove(0);
        assert_eq!(row.concepts(), concepts);
        assert_eq!((row.words.as_str(), row.sentence.as_deref()), ("cough", Some("She has a cough now.")));

        let mut table = csv::Writer::from_writer(Vec::new());
        table.serialize(row).unwrap();
        let header = EventRow::COLUMNS.join(",") + ",sentence\n";
        assert!(table.into_inner().unwrap().starts_with(header.as_bytes()));
    }
}
