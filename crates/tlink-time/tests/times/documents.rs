//! Marking and resolving the entities of a document.

use jiff::civil::date;
use tlink_document::{Document, Entity, Relation, Span};
use tlink_time::{DateOrder, mark, note_date, resolve};

/// A note of 10 May 2024 with entities given by id, type and words.
fn note(text: &str, entities: &[(&str, &str, &str)]) -> Document {
    let mut document = Document::new("note", text);
    document.date = Some("2024-05-10".to_owned());
    for &(id, kind, words) in entities {
        let begin = text.find(words).unwrap();
        document.entities.push(Entity::new(id, kind, [Span::new(begin, begin + words.len())]));
    }
    document
}

fn values(document: &Document) -> Vec<&str> {
    let times = document.entities.iter().filter(|entity| entity.kind == "TIMEX3");
    times.map(|entity| entity.properties.get("Value").unwrap_or("none")).collect()
}

fn link(document: &mut Document, source: &str, label: &str, target: &str) {
    document.relations.push(Relation::new(format!("r{}", document.relations.len()), "TLINK", label, source, target));
}

#[test]
fn marking_passes_over_used_ids_and_marked_times() {
    let mut document =
        note("Fever since May 3, for 2 days.", &[("t1", "EVENT", "Fever"), ("t2", "TIMEX3", "since May")]);
    mark(&mut document, DateOrder::default());
    assert_eq!((&*document.entities[2].id, values(&document)), ("t3", vec!["none", "P2D"]));
    let once = document.clone();
    mark(&mut document, DateOrder::default());
    assert_eq!(document, once);
}

#[test]
fn times_that_others_marked_get_values() {
    let times =
        [("a", "TIMEX3", "on May 3"), ("b", "TIMEX3", "two weeks"), ("c", "TIMEX3", "3/4"), ("d", "TIMEX3", "lunch")];
    let mut document = note("Seen on May 3. Review in two weeks. X-ray 3/4 at lunch.", &times);
    document.entities[1].properties.push("Class", "DURATION");
    document.entities[2].properties.push("Value", "");
    resolve(&mut document, DateOrder::default());
    assert_eq!(values(&document), ["2024-05-03", "P2W", "2024-03-04", "none"]);
    assert_eq!(document.entities[0].properties.get("Class"), Some("DATE"));
}

#[test]
fn given_values_are_kept_and_serve_as_anchors() {
    let mut document =
        note("Fell on May 3. Two days later, pain.", &[("a", "TIMEX3", "May 3"), ("b", "TIMEX3", "Two days later")]);
    document.entities[0].properties.push("Value", "2019-05-03");
    resolve(&mut document, DateOrder::default());
    assert_eq!(values(&document), ["2019-05-03", "2019-05-05"]);
}

#[test]
fn links_supply_anchors() {
    let text = "The colectomy went well. It was done on May 3.\n\nFever on POD 2.\n\nThree days later, a rash.";
    let mut document = note(text, &[("e1", "EVENT", "colectomy"), ("e2", "EVENT", "rash")]);
    mark(&mut document, DateOrder::default());
    resolve(&mut document, DateOrder::default());
    assert_eq!(values(&document), ["2024-05-03", "SURGERY+P2D", "EARLIER+P3D"]);
    link(&mut document, "t1", "CONTAINS", "e1");
    link(&mut document, "t3", "CONTAINS", "e2");
    link(&mut document, "e1", "BEFORE", "e2");
    resolve(&mut document, DateOrder::default());
    assert_eq!(values(&document), ["2024-05-03", "2024-05-05", "2024-05-06"]);
}

#[test]
fn the_date_comes_from_the_document_or_its_doctime() {
    let mut document = note("Written 3/5/2021. Fell yesterday.", &[("d", "DOCTIME", "3/5/2021")]);
    assert_eq!(note_date(&document), Some(date(2024, 5, 10)));
    document.date = None;
    assert_eq!(note_date(&document), Some(date(2021, 3, 5)));
    mark(&mut document, DateOrder::DayFirst);
    assert_eq!((note_date(&document), values(&document)), (Some(date(2021, 5, 3)), vec!["2021-05-02"]));
}

#[test]
fn freq_and_quant_come_with_the_value_that_they_count_in() {
    let mut document = note("Twice daily, then three times a week from May 3.", &[("a", "TIMEX3", "Twice daily")]);
    document.entities[0].properties.push("Value", "P1D");
    mark(&mut document, DateOrder::default());
    resolve(&mut document, DateOrder::default());
    let parts = document.entities.iter().map(|time| ["Freq", "Quant"].map(|name| time.properties.get(name)));
    assert_eq!(Vec::from_iter(parts), [[None, None], [Some("3X"), Some("EVERY")], [None, None]]);
}
