//! What the recipe `relations` finds out about a corpus.

use tlink_document::{Document, Entity};

use crate::notes::{EVENTS, described, plain};
use crate::{THOROUGH, train};

const DRUGS: [&str; 4] = ["aspirin", "warfarin", "heparin", "statin"];

/// One label has a direction, one is given as a set, and one is given both ways.
fn pharmacology() -> Vec<Document> {
    let each = |i: usize| {
        let (drug, other, problem) = (DRUGS[i % 4], DRUGS[(i + 1 + i / 4) % 4], EVENTS[i % 6]);
        let mut same = plain(&format!("Gave {drug}/Drug alias {other}/Drug ."), &[(0, "Same", 1)]);
        same.relations[0].set = Some(same.relations[0].id.clone());
        [
            plain(&format!("Gave {drug}/Drug for the {problem}/Problem ."), &[(0, "Treats", 1)]),
            plain(&format!("Gave {drug}/Drug despite the {problem}/Problem ."), &[]),
            plain(&format!("Gave {drug}/Drug against {other}/Drug ."), &[(0, "Interacts", 1), (1, "Interacts", 0)]),
            same,
        ]
    };
    (0..12).flat_map(each).collect()
}

#[test]
fn labels_directions_types_and_reach_come_from_the_corpus() {
    let mut notes = pharmacology();
    notes.extend(pharmacology());
    notes.push(plain(&format!("Gave aspirin/Drug {}fever/Problem .", "and ".repeat(50)), &[(0, "Treats", 1)]));
    let model = train("relations", &[], &notes).model;
    let labels = Vec::from_iter(model.schema().labels.iter().map(ToString::to_string));
    assert_eq!(labels, ["Interacts: Drug ↔ Drug", "Same: Drug ↔ Drug", "Treats: Drug → Problem"]);
    assert_eq!(model.schema().types, ["Drug", "Problem"]);
    // The one distant link in 97 does not set the reach.
    let candidates = &model.recipe().candidates;
    assert_eq!((candidates.max_tokens, candidates.max_sentences), (Some(3), Some(0)));

    for text in ["Gave fever/Problem for scan/Problem .", "Gave aspirin/Unseen for fever/Problem .", "Nothing", ""] {
        assert_eq!(model.predict_above(&plain(text, &[]), 0.0).unwrap(), [], "{text}");
    }
    let backwards = model.predict_above(&plain("For fever/Problem gave aspirin/Drug .", &[]), 0.0).unwrap();
    assert_eq!(described(&backwards), ["e1 Treats e0"]);
}

#[test]
fn a_link_with_no_direction_comes_out_once() {
    let notes = pharmacology();
    let model = train("relations", &[THOROUGH, &["schedule.held_out=16"]].concat(), &notes).model;
    for note in &notes[..4] {
        let links = model.predict(note).unwrap();
        assert_eq!(described(&links), described(&note.relations[..note.relations.len().min(1)]), "{}", note.text);
        assert!(links.iter().all(|link| link.set.is_some() == (link.label != "Treats")));
    }
}

#[test]
fn links_join_brat_events_and_not_their_triggers() {
    let each = |event: &str| {
        let mut note = plain(&format!("The {event}/Cause led to fever/Effect ."), &[(2, "Causes", 3)]);
        for trigger in note.entities.clone() {
            let mut event = Entity::new(format!("e{}", note.entities.len()), trigger.kind, trigger.spans);
            event.trigger = Some(trigger.id);
            note.entities.push(event);
        }
        note
    };
    let notes = EVENTS.map(each);
    let trained = train("relations", &[], &notes);
    assert_eq!((trained.record.reach.candidates, trained.record.reach.recall), (6, 1.0));
    assert_eq!(described(&trained.model.predict(&notes[0]).unwrap()), ["e2 Causes e3"]);
}

#[test]
fn hundreds_of_types_and_a_label_seen_once_rule_out_no_pair() {
    let each =
        |i| plain(&format!("A scan/Left{i} then fever/Right{i} ."), &[(0, if i == 0 { "Rare" } else { "Next" }, 1)]);
    let trained = train("relations", &[], &Vec::from_iter((0..200).map(each)));
    let schema = trained.model.schema();
    assert_eq!((schema.types.len(), trained.record.reach.recall), (400, 1.0));
    let labels = Vec::from_iter(schema.labels.iter().map(ToString::to_string));
    assert_eq!(labels, ["Next: any type → any type", "Rare: any type → any type"]);
    let links = trained.model.predict(&plain("A scan/Left3 then fever/Right150 .", &[])).unwrap();
    assert_eq!(described(&links), ["e0 Next e1"]);
}
