//! First and last dates over several notes.

use rand::SeedableRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_chacha::ChaCha8Rng;
use tlink_chart::Episodes;
use tlink_document::{Document, Entity, Span};

/// `[pain]` or `[pain|Polarity=NEG]` is an event, whose concept is its words.
fn note(date: &str, markup: &str) -> Document {
    let mut note = Document::new(date, "");
    (note.date, note.patient) = (Some(date.into()), Some("p".into()));
    for (number, piece) in markup.split(['[', ']']).enumerate() {
        let (words, property) = piece.split_once('|').unwrap_or((piece, ""));
        let span = Span::new(note.text.len(), note.text.len() + words.len());
        note.text += words;
        if number % 2 == 1 {
            let mut event = Entity::new(format!("e{number}"), "EVENT", [span]);
            event.properties =
                property.split_once('=').into_iter().chain([("Concept", &*words.to_lowercase())]).collect();
            note.entities.push(event);
        }
    }
    tlink_time::mark(&mut note, Default::default());
    note
}

fn patient(notes: &[(&str, &str)]) -> Vec<Document> {
    notes.iter().map(|(date, markup)| note(date, markup)).collect()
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
    assert!(forward.courses().eq(backward.courses()));
    assert_eq!(forward.rows().count(), 1);
    let row = forward.rows().next().unwrap();
    let [first, last] = [row.first, row.last].map(|date| date.unwrap_or("?".into()));
    format!("{first} {last}{}", if row.conflict { " !" } else { "" })
}

const STARTED: (&str, &str) = ("2024-06-01", "Started [warfarin] on 3 May.");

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
    let stopped = ("2024-08-01", "[Warfarin] was stopped in July.");
    assert_eq!(dates(&[STARTED, stopped, ("2024-07-02", "Takes [warfarin].")]), "2024-05-03 2024-07");
    assert_eq!(dates(&[STARTED, stopped, ("2024-09-01", "Takes [warfarin].")]), "2024-05-03 2024-09-01");
    let course = ("2024-06-01", "Started [warfarin] on 3 May for six months.");
    assert_eq!(dates(&[course]), "2024-05-03 2024-06-01");
}

#[test]
fn a_day_wins_over_its_month_unless_it_says_less() {
    let month = ("2024-07-01", "On [warfarin] since May.");
    assert_eq!(dates(&[month, STARTED]), "2024-05-03 2024-07-01");
    assert_eq!(dates(&[month, ("2024-05-20", "Takes [warfarin].")]), "2024-05 2024-07-01");
    assert_eq!(dates(&[("2024-06-10", "A 3-week history of [cough].")]), "2024-05-20 2024-06-10");
}

#[test]
fn what_did_not_happen_has_no_date() {
    for property in ["Polarity=NEG", "DocTimeRel=AFTER", "Subject=OTHER", "ContextualModality=HYPOTHETICAL"] {
        assert_eq!(dates(&[("2024-06-01", &format!("[Stroke|{property}] in 2020."))]), "? ?");
    }
    assert_eq!(dates(&[("2024-06-01", "[Surgery] on 1 July 2024.")]), "? ?");
    assert_eq!(dates(&[("2024-06-01", "Restart [warfarin] on 1 July 2024.")]), "? ?");
}

#[test]
fn a_history_only_bounds_the_date() {
    let notes = [("2024-06-01", "History of [stroke]."), ("2024-02-01", "History of [stroke].")];
    assert_eq!(dates(&notes), "? ?");
    let episodes = gather(&patient(&notes));
    let row = episodes.rows().next().unwrap();
    assert_eq!((row.first_range.as_deref(), row.first_offset_begin), (Some("../2024-02-01"), Some(11)));
    assert_eq!(dates(&[notes[1], ("2024-06-01", "[Stroke] in May.")]), "2024-05 2024-05 !");
}

#[test]
fn a_note_without_a_patient_stands_alone() {
    let mut documents = patient(&[STARTED; 3]);
    (documents[0].id, documents[0].patient) = ("p".into(), None);
    (documents[1].id, documents[1].patient) = ("q".into(), Some(" ".into()));
    let episodes = gather(&documents);
    let rows =
        Vec::from_iter(episodes.histories().map(|own| format!("{} {} {}", own.patient, own.anonymous, own.mentions)));
    assert_eq!(rows, ["p false 1", "note p true 1", "q true 1"]);
}

#[test]
fn names_merge_across_case_plurals_and_spelling() {
    assert_eq!(Episodes::key("Pulmonary Oedemas"), Episodes::key("pulmonary edema"));
    assert_ne!(Episodes::key("abscess"), Episodes::key("absces"));
}

#[test]
fn the_order_of_random_notes_changes_nothing() {
    let verbs = ["Started", "Stopped", "Restarted", "Continues", "History of", "Had"];
    let times = ["on 3 May", "in March", "in 2023", "today", "two weeks ago", "since April", "for a week", ""];
    let mut generator = ChaCha8Rng::seed_from_u64(2);
    for _ in 0..60 {
        let mut notes = Vec::from_iter((1..10).map(|month| {
            let [verb, time] = [&verbs[..], &times].map(|words| words.choose(&mut generator).unwrap());
            note(&format!("2024-0{month}-15"), &format!("{verb} [warfarin] {time}."))
        }));
        let before = Vec::from_iter(gather(&notes).courses());
        notes.shuffle(&mut generator);
        assert_eq!(Vec::from_iter(gather(&notes).courses()), before);
    }
}
