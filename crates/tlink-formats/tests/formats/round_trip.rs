use std::collections::HashMap;

use tlink_document::{Entity, Group, Properties, Relation, Span};

use crate::*;

/// A note with every awkward kind of span, name and value.
pub fn awkward() -> Document {
    let mut note = Document::new("a note.1", "\u{feff}Left\r\narm\tpain, e\u{301} <&> 痛 on 3 May");
    let spans: [&[(usize, usize)]; 7] =
        [&[(1, 10)], &[(7, 15)], &[(7, 15)], &[(11, 15), (1, 5)], &[(1, 4), (2, 5)], &[(17, 17)], &[(17, 25)]];
    for (number, spans) in spans.iter().enumerate() {
        note.entities.push(Entity::new(format!("x{number}"), "EVENT", spans.iter().map(|&(a, b)| Span::new(a, b))));
    }
    note.entities[0].kind = "Sign or symptom".into();
    note.entities[0].category = Some("Findings".into());
    note.entities[1].properties =
        [("Degree", ""), ("Type", "N/A"), ("Part", "a"), ("Part", "b"), ("Note", " a < b & c ")].into_iter().collect();
    let links = [("TLINK", "CONTAINS"), ("ALINK", "INITIATES"), ("TLINK", "DURING"), (Relation::PLAIN, "part of")];
    for (number, (kind, label)) in links.into_iter().enumerate() {
        note.relations.push(Relation::new(format!("link {number}"), kind, label, "x1", format!("x{}", number + 2)));
    }
    note.relations[0].properties.push("Sure", "no");
    note
}

/// A note as `extract` leaves it.
pub fn extracted() -> Document {
    let mut note = Document::new("n", "😀 No fever on 3 May. Heparin 5mg three times a week.");
    (note.date, note.patient) = (Some("2024-05-10".into()), Some("p1".into()));
    let mut add = |id: &str, kind: &str, begin: usize, end: usize, properties: &[(&str, &str)]| {
        let mut entity = Entity::new(id, kind, [Span::new(begin, end)]);
        entity.properties = properties.iter().copied().collect();
        note.entities.push(entity);
    };
    add("e1", "EVENT", 5, 10, &[("Kind", "problem"), ("Polarity", "NEG"), ("Reason", "No"), ("ReasonSpan", "2,4")]);
    add("t2", "TIMEX3", 14, 19, &[("Class", "DATE"), ("Value", "2024-05-03")]);
    add("e3", "EVENT", 21, 28, &[("Kind", "drug"), ("Dose", "5mg"), ("Concept", "heparin")]);
    add("t4", "TIMEX3", 33, 51, &[("Class", "SET"), ("Value", "P1W"), ("Freq", "3X"), ("Quant", "EVERY")]);
    note.relations.push(Relation::new("r1", "TLINK", "CONTAINS", "t2", "e1"));
    note
}

/// The document with its ids replaced by positions, since formats renumber them.
pub fn renumbered(document: &Document) -> Document {
    let mut note = document.clone();
    let ids = note.entities.iter().map(|e| &e.id).chain(note.relations.iter().map(|r| &r.id));
    let ids = ids.chain(note.groups.iter().map(|group| &group.id));
    let new: HashMap<_, _> = ids.enumerate().map(|(place, id)| (id.clone(), place.to_string())).collect();
    let members = |members: &Properties| members.iter().map(|(role, id)| (role, &new[id])).collect();
    for entity in &mut note.entities {
        (entity.id, entity.arguments) = (new[&entity.id].clone(), members(&entity.arguments));
    }
    for link in &mut note.relations {
        [link.id, link.source, link.target] = [&link.id, &link.source, &link.target].map(|id| new[id].clone());
    }
    for group in &mut note.groups {
        (group.id, group.members) = (new[&group.id].clone(), members(&group.members));
    }
    note
}

fn there_and_back(note: &Document, format: Format) -> (Document, Vec<String>) {
    let root = TempDir::new().unwrap();
    let out = root.path().join(if format == Format::Jsonl { "out.jsonl.gz" } else { "out" });
    let losses = write_all(&out, format, [note]);
    (renumbered(&read_all(out, &ReadOptions::default()).unwrap()[0].document), losses)
}

#[test]
fn every_span_property_and_link_comes_back() {
    for format in [Format::Anafora, Format::Brat, Format::Jsonl] {
        assert_eq!(there_and_back(&awkward(), format), (renumbered(&awkward()), vec![]), "{format}");
    }
}

#[test]
fn dates_doses_and_comments_come_back() {
    let mut note = extracted();
    note.entities[1].properties.push("AnnotatorNotes", "check; or 5 March");
    note.entities[3].properties.push("Value", "P7D");
    let (back, losses) = there_and_back(&note, Format::Brat);
    assert_eq!((back, losses), (renumbered(&note), vec![]));
    assert_eq!(there_and_back(&note, Format::Anafora).0, renumbered(&note));
}

#[test]
fn what_does_not_come_back_is_named() {
    let mut note = awkward();
    (note.date, note.patient, note.ignored) = (Some("2024-05-10".into()), Some("p1".into()), vec![Span::new(0, 3)]);
    note.groups.push(Group::new("g", "Identical", [("First", "x1"), ("Next", "x2")].into_iter().collect()));
    assert_eq!(there_and_back(&note, Format::Anafora), (renumbered(&note), vec![]));
    let (again, losses) = there_and_back(&note, Format::Brat);
    assert_eq!((&again.date, &again.patient, losses.len()), (&note.date, &note.patient, 2));

    note.relations[0].score = Some(0.93);
    note.entities[2].properties.push("1 odd name", "\u{1}");
    assert_eq!(there_and_back(&note, Format::Jsonl), (renumbered(&note), vec![]));
    let (back, losses) = there_and_back(&note, Format::Anafora);
    assert_eq!((back.entities[2].properties.get("_1_odd_name"), losses.len()), (Some(" "), 3));
}

#[test]
fn a_blank_label_does_not_cost_its_link() {
    let mut note = awkward();
    note.relations[0].label = "\0".into();
    assert_eq!(there_and_back(&note, Format::Anafora).0.relations[0].label, "_");
}

#[test]
fn brat_gets_only_spans_that_it_accepts() {
    let out = TempDir::new().unwrap();
    write_all(out.path(), Format::Brat, [&awkward()]);
    let written = fs::read_to_string(out.path().join("a note.1.ann")).unwrap();
    for line in ["T0\tSign_or_symptom 1 5;7 10\tLeft arm", "T4\tEVENT 1 5\tLeft", "R0\tCONTAINS Arg1:T1 Arg2:T2"] {
        assert!(written.lines().any(|written| written == line), "{line}");
    }
}
