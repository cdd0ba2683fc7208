//! First and last dates over several notes.

use tlink_document::Document;
use tlink_time::dates::{Episodes, Sighting};

use crate::markup::note;

fn patient(notes: &[(&str, &str)]) -> Vec<Document> {
    let document = |&(date, markup): &(&str, &str)| {
        let mut document = note(markup);
        (document.id, document.date, document.patient) = (date.into(), Some(date.into()), Some("p".into()));
        document
    };
    notes.iter().map(document).collect()
}

fn gather<'a>(documents: impl IntoIterator<Item = &'a Document>) -> Episodes {
    let mut episodes = Episodes::default();
    documents.into_iter().for_each(|document| episodes.add(document));
    episodes
}

/// The first and last date of the only concept, and `!` for a conflict, after checking that order does not matter.
fn dates(notes: &[(&str, &str)]) -> String {
    let documents = patient(notes);
    let (forward, backward) = (gather(&documents), gather(documents.iter().rev()));
    assert!(forward.rows().eq(backward.rows()));
    assert_eq!(forward.rows().len(), 1);
    let row = forward.rows().next().unwrap();
    let date = |sighting: Option<&Sighting>| sighting.and_then(|s| s.date).map_or("?".into(), |date| date.to_string());
    format!("{} {}{}", date(row.first), date(row.last), if row.conflict { " !" } else { "" })
}

const STARTED: (&str, &str) = ("2024-06-01", "Started [warfarin] on {3 May|2024-05-03}.");

#[test]
fn a_stated_start_wins_over_going_on() {
    assert_eq!(dates(&[STARTED, ("2024-07-01", "Continues [warfarin].")]), "2024-05-03 2024-07-01");
    assert_eq!(dates(&[STARTED, ("2024-04-01", "Continues [warfarin].")]), "2024-05-03 2024-05-03 !");
    assert_eq!(
        dates(&[("2024-04-01", "Takes [warfarin]."), ("2024-07-01", "Takes [warfarin].")]),
        "2024-04-01 2024-07-01"
    );
}

#[test]
fn the_last_date_is_a_stated_end_unless_it_came_back() {
    let stopped = ("2024-08-01", "[Warfarin] was stopped in {July|2024-07}.");
    assert_eq!(dates(&[STARTED, stopped, ("2024-07-02", "Takes [warfarin].")]), "2024-05-03 2024-07");
    assert_eq!(dates(&[STARTED, stopped, ("2024-09-01", "Takes [warfarin].")]), "2024-05-03 2024-09-01");
    let course = ("2024-06-01", "Started [warfarin] on {3 May|2024-05-03} for {six months|P6M}.");
    assert_eq!(dates(&[course]), "2024-05-03 2024-06-01");
}

#[test]
fn a_day_wins_over_its_month_unless_it_says_less() {
    let month = ("2024-07-01", "On [warfarin] since {May|2024-05}.");
    assert_eq!(dates(&[month, STARTED]), "2024-05-03 2024-07-01");
    assert_eq!(dates(&[month, ("2024-05-20", "Takes [warfarin].")]), "2024-05 2024-07-01");
    assert_eq!(dates(&[("2024-06-10", "A {3-week|P3W} history of [cough].")]), "2024-05-20 2024-06-10");
}

#[test]
fn what_did_not_happen_has_no_date() {
    for property in ["Polarity=NEG", "DocTimeRel=AFTER", "Subject=OTHER", "ContextualModality=HYPOTHETICAL"] {
        assert_eq!(dates(&[("2024-06-01", &format!("[Stroke|{property}] in {{2020|2020}}."))]), "? ?");
    }
    assert_eq!(dates(&[("2024-06-01", "[Surgery] on {1 July|2024-07-01}.")]), "? ?");
    assert_eq!(dates(&[("2024-06-01", "Restart [warfarin] on {1 July|2024-07-01}.")]), "? ?");
}

#[test]
fn a_history_only_bounds_the_date() {
    let notes = [("2024-06-01", "History of [stroke]."), ("2024-02-01", "History of [stroke].")];
    assert_eq!(dates(&notes), "? ?");
    let episodes = gather(&patient(&notes));
    let first = episodes.rows().next().unwrap().first.unwrap();
    assert_eq!((first.range.to_string(), &*first.note, first.span.begin), ("../2024-02-01".into(), "2024-02-01", 11));
    assert_eq!(dates(&[notes[1], ("2024-06-01", "[Stroke] in {May|2024-05}.")]), "2024-05 2024-05 !");
}

#[test]
fn a_note_without_a_patient_stands_alone() {
    let mut documents = patient(&[STARTED; 3]);
    (documents[0].id, documents[0].patient) = ("p".into(), None);
    (documents[1].id, documents[1].patient) = ("q".into(), Some(" ".into()));
    let episodes = gather(&documents);
    let rows: Vec<_> = episodes.rows().map(|row| (row.patient, row.anonymous, row.mentions)).collect();
    assert_eq!(rows, [("p", false, 1), ("p", true, 1), ("q", true, 1)]);
}
