//! The table with a row for each event.

use serde::{Deserialize, Serialize};
use tlink_document::clinical::{
    CODE, CONCEPT_ID, DOSE, DocTimeRel, Kind, Modality, Polarity, Property, RESULT, Section, Subject,
};
use tlink_document::{Document, Properties, Span, TextIndex};
use tlink_time::calendar::Origin;
use tlink_time::dates::{Basis, Bound, Dated, Period, date_events};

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
    /// The probability that that bound is right, if there is one.
    pub score: Option<f64>,
    /// The concept of which it is a mention. Several are joined by `|`: see [`concepts`](Self::concepts).
    pub concept: Option<String>,
    /// `happened` if it really happened to the patient, and otherwise [why not](tlink_time::dates::Standing).
    pub standing: String,
    /// One date that stands for the event, if it can be dated: its start, a time when it was going on, or its end.
    pub date: Option<String>,
    /// The [kind of knowledge](Basis) behind its start.
    pub start_basis: String,
    /// The kind of knowledge behind its end.
    pub end_basis: String,
    /// Whether the note also holds evidence against these dates.
    pub conflict: bool,
    /// Its sentence, on one line. Only `tlink::events_with_sentences` gives it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sentence: Option<String>,
    /// `problem`, `drug`, `procedure`, `test`, `encounter` or `other`.
    pub kind: Option<String>,
    /// A drug's dose, in the note's words.
    pub dose: Option<String>,
    /// A test's result, in the note's words.
    pub result: Option<String>,
    /// The cue, heading or date for which it is set apart from what happened.
    pub reason: Option<String>,
    /// Where those words begin in the note.
    pub reason_begin: Option<usize>,
    /// One past where they end.
    pub reason_end: Option<usize>,
    /// The probability that the range of its start is right.
    pub start_score: Option<f64>,
    /// The same for its end.
    pub end_score: Option<f64>,
    /// With no date, what its days count from: `presentation`, `admission`, `operation`, `discharge` or `birth`.
    pub anchor: Option<String>,
    /// The fewest days after that, which are negative before it.
    pub days_earliest: Option<i64>,
    /// The most.
    pub days_latest: Option<i64>,
    /// If it happened, its place in one order for the note, from 1.
    pub step: Option<u32>,
    /// The name by which it is merged with others, if there are no terms.
    pub name: Option<String>,
    /// What shows that its sentence was pasted, without the words.
    pub fingerprint: Option<String>,
    /// [What its sentence shows](tlink_document::clinical::Flag), with spaces between.
    pub flags: Option<String>,
    /// The code of its first concept, as `VOCABULARY:CODE`, if the terms are a vocabulary's.
    pub code: Option<String>,
    /// OMOP's id for that concept.
    pub concept_id: Option<i64>,
}

/// A row for each `EVENT` of an annotated note, in the order of its entities.
pub fn events(document: &Document) -> Vec<EventRow> {
    let (index, date) = (document.index(), tlink_time::note_date(document).map(|date| date.to_string()));
    date_events(document).iter().map(|dated| EventRow::new(document, &index, date.clone(), dated)).collect()
}

impl EventRow {
    /// The names of the columns, without `sentence`, which follows `conflict`.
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
        "kind",
        "dose",
        "result",
        "reason",
        "reason_begin",
        "reason_end",
        "start_score",
        "end_score",
        "anchor",
        "days_earliest",
        "days_latest",
        "step",
        "name",
        "fingerprint",
        "flags",
        "code",
        "concept_id",
    ];

    fn new(document: &Document, index: &TextIndex, note_date: Option<String>, dated: &Dated) -> Self {
        let event = &document.entities[dated.entity];
        let property = |name| event.properties.stated(name).next().map(String::from);
        let iso = |period: Option<Period>| period.map(|period| period.to_string());
        let concepts = Vec::from_iter(event.concepts().map(|concept| concept.replace('\\', r"\\").replace('|', r"\|")));
        let score =
            |bound: &Bound| (bound.basis != Basis::Unknown).then(|| (f64::from(bound.score) * 1000.0).round() / 1000.0);
        let (reason, context) = (
            event.properties.reason().filter(|_| dated.standing != tlink_time::dates::Standing::Happened),
            event.context.as_ref(),
        );
        let flags = context.map(|own| Vec::from_iter(own.flags.iter().map(|flag| flag.as_str())).join(" "));
        let (extent, firmest) = (event.extent().unwrap_or(Span::new(0, 0)), dated.firmest());
        Self {
            patient: document.patient.clone(),
            note: document.id.clone(),
            note_date,
            section: property(Section::NAME),
            words: index.words(&event.spans).unwrap_or_default(),
            offset_begin: extent.begin,
            offset_end: extent.end,
            doc_time_rel: property(DocTimeRel::NAME),
            polarity: property(Polarity::NAME),
            modality: property(Modality::NAME),
            subject: property(Subject::NAME),
            start_earliest: iso(dated.start.range.earliest),
            start_latest: iso(dated.start.range.latest),
            end_earliest: iso(dated.end.range.earliest),
            end_latest: iso(dated.end.range.latest),
            basis: firmest.shown_basis().to_string(),
            score: score(firmest),
            concept: (!concepts.is_empty()).then(|| concepts.join("|")),
            standing: dated.standing.to_string(),
            date: iso(dated.when().and_then(|range| range.estimate())),
            start_basis: dated.start.shown_basis().to_string(),
            end_basis: dated.end.shown_basis().to_string(),
            conflict: !dated.conflicts.is_empty(),
            kind: event.properties.typed().map(|kind: Kind| kind.to_string()),
            dose: property(DOSE),
            result: property(RESULT),
            reason_begin: reason.as_ref().and_then(|reason| Some(reason.span?.begin)),
            reason_end: reason.as_ref().and_then(|reason| Some(reason.span?.end)),
            reason: reason.map(|reason| reason.words),
            start_score: score(&dated.start),
            end_score: score(&dated.end),
            anchor: dated.offset.map(|own| {
                if own.origin == Origin::Surgery { "operation".into() } else { own.origin.as_str().to_lowercase() }
            }),
            days_earliest: dated.offset.map(|own| own.earliest),
            days_latest: dated.offset.and_then(|own| own.latest),
            step: dated.step,
            name: context.and_then(|own| own.name.clone()),
            fingerprint: context.map(|own| own.fingerprint.clone()),
            flags: flags.filter(|flags| !flags.is_empty()),
            code: property(CODE),
            concept_id: event.properties.stated(CONCEPT_ID).next().and_then(|id| id.parse().ok()),
            sentence: None,
        }
    }

    /// Its standing, dates and evidence, as an event holds them in JSON Lines.
    pub fn dates(&self) -> Properties {
        fn text(cell: Option<impl ToString>) -> Option<String> {
            cell.map(|cell| cell.to_string())
        }
        let cells = [
            ("standing", text(Some(&self.standing))),
            ("date", self.date.clone()),
            ("start_earliest", self.start_earliest.clone()),
            ("start_latest", self.start_latest.clone()),
            ("end_earliest", self.end_earliest.clone()),
            ("end_latest", self.end_latest.clone()),
            ("basis", text(Some(&self.basis))),
            ("start_basis", text(Some(&self.start_basis))),
            ("end_basis", text(Some(&self.end_basis))),
            ("score", text(self.score)),
            ("start_score", text(self.start_score)),
            ("end_score", text(self.end_score)),
            ("conflict", text(Some(self.conflict))),
            ("anchor", self.anchor.clone()),
            ("days_earliest", text(self.days_earliest)),
            ("days_latest", text(self.days_latest)),
            ("step", text(self.step)),
        ];
        cells.into_iter().filter_map(|(name, cell)| Some((name, cell?))).collect()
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

#[cfg(test)]
mod tests {
    use tlink_document::Entity;

    use super::*;

    #[test]
    fn a_row_has_its_columns_and_concepts() {
        let mut note = Document::new("n", "Seen today. She has a\ncough now. Well.");
        let (mut event, concepts) = (Entity::new("e", "EVENT", [Span::new(22, 27)]), ["a|b", r"c\", "d"]);
        event.properties = concepts.iter().map(|&name| ("Concept", name)).collect();
        note.entities.push(event);
        let row = events(&note).remove(0);
        assert_eq!(row.concepts(), concepts);
        assert_eq!(row.words, "cough");

        let mut table = csv::Writer::from_writer(Vec::new());
        table.serialize(row).unwrap();
        let header = EventRow::COLUMNS.join(",") + "\n";
        assert!(table.into_inner().unwrap().starts_with(header.as_bytes()));
    }
}
