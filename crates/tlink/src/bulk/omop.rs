//! Events as the table `NOTE_NLP` of OMOP's Common Data Model 5.4.

use serde_json::{Value, json};
use tlink_document::TextIndex;
use tlink_document::clinical::{DocTimeRel, Standing};
use tlink_formats::table::guarded;

use super::tables::{Layout, Type, days, precision_of, range_between};
use crate::{Date, Document, Error, EventRow, Result, Span};

const COLUMNS: [(&str, Type); 14] = [
    ("note_nlp_id", Type::Integer),
    ("note_id", Type::Integer),
    ("section_concept_id", Type::Integer),
    ("snippet", Type::Text),
    ("offset", Type::Text),
    ("lexical_variant", Type::Text),
    ("note_nlp_concept_id", Type::Integer),
    ("note_nlp_source_concept_id", Type::Integer),
    ("nlp_system", Type::Text),
    ("nlp_date", Type::Date),
    ("nlp_datetime", Type::Timestamp),
    ("term_exists", Type::Text),
    ("term_temporal", Type::Text),
    ("term_modifiers", Type::Text),
];
/// The places of `note_nlp_id` and `nlp_date`.
const ID: usize = 0;
const DATE: usize = 9;
/// The characters of `snippet` and `lexical_variant`, and of one modifier. Four modifiers can be as long, so all of
/// them stay within the 2,000 of `term_modifiers`.
const LONGEST: usize = 250;

/// Why a note is passed over.
pub const BAD_ID: &str = "NOTE_NLP needs a whole number as the note's id: name its column with --id-column";

pub fn layout() -> Layout {
    Layout::new(COLUMNS.into_iter())
}

/// The note's id as a number. pandas may have made a float of it.
pub fn note_id(note: &Document) -> Option<i64> {
    note.id.strip_suffix(".0").unwrap_or(&note.id).parse().ok()
}

/// A row for each of a note's events, without the id and the day that [`Numbering`] gives it.
pub fn rows(note: &Document, events: &[EventRow]) -> Vec<Value> {
    let (index, length, system) = (note.index(), note.text.chars().count(), format!("tlink {}", crate::VERSION));
    let row = |event: &EventRow| {
        let exists = if Standing::parse(&event.standing) == Some(Standing::Happened) { "Y" } else { "N" };
        json!({
            "note_id": note_id(note),
            "snippet": snippet(event, &index, length),
            "offset": event.offset_begin.to_string(),
            "lexical_variant": fitted(&event.words),
            "note_nlp_concept_id": event.concept_id,
            "nlp_system": system,
            "term_exists": exists,
            "term_temporal": temporal(event),
            "term_modifiers": modifiers(event),
        })
    };
    events.iter().map(row).collect()
}

/// Numbers the rows in the order in which they are written. The column has 32 bits, which is too few for a hash.
pub struct Numbering {
    next: i64,
    today: Date,
}

impl Numbering {
    pub fn new(first: i64) -> Self {
        Self { next: first, today: jiff::ZonedDateTime::now().date() }
    }

    pub fn stamp(&mut self, cells: &mut [Value]) -> Result<()> {
        if self.next == i64::from(i32::MAX) + 1 {
            tracing::warn!("note_nlp_id has passed {}, so its column must be a bigint", i32::MAX);
        }
        (cells[ID], cells[DATE]) = (self.next.into(), self.today.to_string().into());
        self.next = self.next.checked_add(1).ok_or_else(|| Error::usage("--first-id is too large"))?;
        Ok(())
    }
}

/// The event's sentence if it has one, or the text round its words if that is too long.
fn snippet(event: &EventRow, index: &TextIndex, length: usize) -> Option<String> {
    let (mut text, begin, end) = (event.sentence.as_deref()?, event.offset_begin, event.offset_end);
    if text.chars().count() > LONGEST {
        let margin = LONGEST.saturating_sub(end - begin) / 2;
        text = index.slice(Span::new(begin.saturating_sub(margin), (end + margin).min(length)))?;
    }
    // With the dash of a list, a CSV's cell would need a guard, and that would reach the database.
    Some(fitted(text.trim_start().strip_prefix("- ").unwrap_or(text)))
}

/// OMOP has only these two names, so what is yet to come has none.
fn temporal(event: &EventRow) -> Option<&'static str> {
    match DocTimeRel::parse(event.doc_time_rel.as_deref()?)? {
        DocTimeRel::Before => Some("past"),
        DocTimeRel::Overlap | DocTimeRel::BeforeOverlap => Some("present"),
        DocTimeRel::After => None,
    }
}

/// `name=value` for all that is known of the event, joined by semicolons.
fn modifiers(event: &EventRow) -> String {
    let lower = |cell: &Option<String>| cell.as_deref().map(str::to_lowercase);
    let mut pairs = Vec::<String>::new();
    let mut add = |name: &str, value: Option<String>| {
        pairs.extend(value.map(|value| format!("{name}={}", fitted(&value).replace(';', ",").replace('=', ":"))));
    };
    add("standing", Some(event.standing.clone()));
    add("negation", lower(&event.polarity).map(|polarity| (polarity == "neg").to_string()));
    add("subject", lower(&event.subject));
    add("modality", lower(&event.modality));
    for (name, earliest, latest, basis) in [
        ("start", &event.start_earliest, &event.start_latest, &event.start_basis),
        ("end", &event.end_earliest, &event.end_latest, &event.end_basis),
    ] {
        let range = range_between(earliest.as_deref(), latest.as_deref());
        let [first, last] = days(range);
        add(&format!("{name}_earliest"), first);
        add(&format!("{name}_latest"), last);
        add(&format!("{name}_precision"), precision_of(range).map(String::from));
        add(&format!("{name}_basis"), precision_of(range).map(|_| basis.clone()));
    }
    add("offset_end", Some(event.offset_end.to_string()));
    for (name, cell) in [
        ("section", &event.section),
        ("kind", &event.kind),
        ("concept", &event.concept),
        ("code", &event.code),
        ("dose", &event.dose),
        ("result", &event.result),
    ] {
        add(name, cell.clone());
    }
    pairs.join(";")
}

/// The text on one line, without the NULs that PostgreSQL refuses, and short enough even with a CSV's guard.
fn fitted(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let line = Vec::from_iter(words).join(" ");
    line.chars().take(LONGEST + line.len() - guarded(&line).len()).collect()
}

#[test]
fn text_fits_its_column_with_or_without_a_guard() {
    assert_eq!(fitted(" a\0b\r\n c "), "a b c");
    assert_eq!(fitted(&"é".repeat(300)).chars().count(), LONGEST);
    assert_eq!(guarded(&fitted(&"=é".repeat(300))).chars().count(), LONGEST);
    assert_eq!([COLUMNS[ID].0, COLUMNS[DATE].0], ["note_nlp_id", "nlp_date"]);
}
