//! Are the problems, drugs, procedures and tests found, and of their kind?

use std::collections::HashSet;

use tlink::clinical::{Kind, Polarity};
use tlink::{Document, Entity, EventRow};

use super::{Table, covers, rates, share};

const KINDS: [Kind; 4] = [Kind::Problem, Kind::Drug, Kind::Procedure, Kind::Test];

#[derive(Clone, Copy, Default)]
struct Tally {
    wanted: usize,
    given: usize,
    right: usize,
    found: usize,
}

/// A row and an annotation match if they overlap and have one kind. Each is used once.
pub(super) fn table(title: &str, notes: &[Document], rows: &[Vec<EventRow>]) -> Table {
    // After those of the kinds come their sum, and negation among the problems that were found.
    let mut tallies = [Tally::default(); 6];
    let place = |kind: Option<Kind>| KINDS.iter().position(|&own| Some(own) == kind);
    let place_of = |row: &EventRow| place(row.kind.as_deref().and_then(Kind::parse));
    for (note, rows) in notes.iter().zip(rows) {
        rows.iter().filter_map(place_of).flat_map(|own| [own, 4]).for_each(|own| tallies[own].given += 1);
        let mut used = HashSet::new();
        for (entity, own) in note.entities.iter().filter_map(|entity| Some((entity, place(kind(entity))?))) {
            let over = Vec::from_iter(
                (0..rows.len()).filter(|&row| entity.spans.first().is_some_and(|&span| covers(&rows[row], span))),
            );
            let is_right = over.iter().any(|&row| place_of(&rows[row]) == Some(own) && used.insert(row));
            for tally in [own, 4] {
                tallies[tally].add(true, false, is_right, !over.is_empty());
            }
            if let Some(&row) = over.last().filter(|_| KINDS[own] == Kind::Problem) {
                let (wanted, given) = (
                    entity.properties.typed() == Some(Polarity::Negative),
                    rows[row].polarity.as_deref() == Some("NEG"),
                );
                tallies[5].add(wanted, given, wanted && given, wanted);
            }
        }
    }
    let names = ["Problems", "Drugs", "Procedures", "Tests", "All four", "Negated, of the problems found"];
    let row = |(name, Tally { wanted, given, right, found }): (&str, Tally)| {
        (name.into(), wanted, [rates(right, given, wanted), vec![share(found, wanted)]].concat())
    };
    Table {
        title: format!("{title}, {} documents, by overlap. Found is as any kind", notes.len()),
        columns: &["Kind", "Annotated", "Precision", "Recall", "F1", "Found"],
        rows: names.into_iter().zip(tallies).map(row).collect(),
    }
}

impl Tally {
    fn add(&mut self, wanted: bool, given: bool, right: bool, found: bool) {
        self.wanted += usize::from(wanted);
        self.given += usize::from(given);
        self.right += usize::from(right);
        self.found += usize::from(found);
    }
}

/// By its property, or by its type in MACCROBAT.
fn kind(entity: &Entity) -> Option<Kind> {
    match entity.kind.as_str() {
        "Sign_symptom" | "Disease_disorder" => Some(Kind::Problem),
        "Medication" => Some(Kind::Drug),
        "Therapeutic_procedure" => Some(Kind::Procedure),
        "Diagnostic_procedure" => Some(Kind::Test),
        _ => entity.properties.typed(),
    }
}

#[test]
fn a_row_is_used_once_and_must_have_the_kind() {
    let mut note = Document::new("n", "chest pain aspirin");
    let marks = [("Sign_symptom", 0, 5), ("Sign_symptom", 6, 10), ("Medication", 11, 18)];
    note.entities = marks.map(|(kind, begin, end)| Entity::new(kind, kind, [tlink::Span::new(begin, end)])).into();
    let row = |(begin, end)| {
        let mut row = EventRow::default();
        (row.offset_begin, row.offset_end, row.kind) = (begin, end, Some("problem".into()));
        row
    };
    let table = table("", &[note], &[[(0, 10), (11, 18)].map(row).into()]);
    assert_eq!(table.rows[4].2, [0.5, 1.0 / 3.0, 0.4, 1.0].map(Some));
}
