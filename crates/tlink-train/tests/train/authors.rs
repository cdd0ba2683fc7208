//! The keys for what the released code of Leeuwenberg and Moens does.

use tlink_document::Relation;
use tlink_pipeline::{Model, Recipe};
use tlink_train::Training;

use crate::notes::{described, note, temporal};
use crate::{THOROUGH, recipe, saved, train, weights};

const KEYS: [&str; 7] = [
    "window.source_first=true",
    "window.typed_tags=true",
    "input.position_flags=true",
    "dropout.positions=true",
    "skip_gram.summed=true",
    "skip_gram.word2vec=true",
    "skip_gram.plain_pretraining=false",
];

#[test]
fn each_key_changes_the_model_and_none_is_written_unless_it_is_set() {
    let mut notes = temporal(&[1]);
    notes.push(note("rash/EVENT during/ scan/EVENT", "TLINK", &[(2, "CONTAINS", 0)]));
    let (usual, written) = (weights(&train("rc-sglr", &[], &notes)), Recipe::default().to_toml().unwrap());
    for key in KEYS {
        assert!(weights(&train("rc-sglr", &[key], &notes)) != usual, "{key}");
        assert!(!written.contains(key.split(['.', '=']).nth(1).unwrap()), "{key}");
    }
}

#[test]
fn together_they_learn_a_rule_and_are_kept_with_the_model() {
    let others = ["schedule.min_epochs=1000", "schedule.stop_on_pairs=true", "task.other_labels_negative=false"];
    let (notes, dev) = (temporal(&[1, 2, 5]), temporal(&[3]));
    let trained = Training::new(recipe("rc-sg", &[THOROUGH, &KEYS, &others].concat()), &notes).dev(&dev).run().unwrap();
    let model = Model::load(saved(&trained.model).path()).unwrap();
    for note in &temporal(&[4]) {
        assert_eq!(described(&model.predict(note).unwrap()), described(&note.relations), "{}", note.text);
    }
}

#[test]
fn pairs_and_words_can_be_left_out() {
    let mut notes = temporal(&[1]);
    let mut odd = note("rash/EVENT zygoma zygoma ; itch/EVENT", "TLINK", &[]);
    odd.text = odd.text.replace(" ; ", "\n \n");
    odd.relations.push(Relation::new("r", "TLINK", "BEFORE", &odd.entities[0].id, &odd.entities[1].id));
    notes.push(odd);
    let sizes = |settings: &[&str]| {
        let record = train("rc-random", settings, &notes).record;
        (record.reach.candidates, record.words)
    };
    let (candidates, words) = sizes(&[]);
    assert_eq!(sizes(&["candidates.cross_paragraphs=false"]), (candidates - 2, words));
    assert_eq!(sizes(&["task.other_labels_negative=false"]), (candidates - 1, words));
    assert!(sizes(&["input.min_documents=2"]).1 < sizes(&["input.min_count=2"]).1);
}

#[test]
fn left_and_right_start_from_the_plain_vectors() {
    let notes = temporal(&[1]);
    let fixed = |name| weights(&train(name, &["skip_gram.weight=0", "input.fixed_words=true"], &notes));
    assert!(fixed("rc-sglr") == fixed("rc-sg"));
}
