//! What the settings and the encoders learn.

use std::path::Path;

use candle_core::Device;
use tlink_pipeline::{WORDS, load_tensors};
use tlink_train::{Error, Training};

use crate::notes::{described, note, plain, temporal};
use crate::{THOROUGH, recipe, saved, train, weights};

fn values(file: &Path, name: &str) -> Vec<f32> {
    load_tensors(file, &Device::Cpu).unwrap()[name].flatten_all().unwrap().to_vec1().unwrap()
}

#[test]
fn a_weight_of_zero_gives_the_pre_trained_setting() {
    let notes = temporal(&[1]);
    let initialised = weights(&train("rc-sg-init", &[], &notes));
    assert!(weights(&train("rc-sg", &["skip_gram.weight=0"], &notes)) == initialised);
    assert!(weights(&train("rc-sg", &["skip_gram.weight=0.1"], &notes)) != initialised);
    assert!(weights(&train("rc-random", &[], &notes)) != initialised);
}

#[test]
fn only_the_fixed_setting_keeps_the_pre_trained_vectors() {
    let notes = temporal(&[1]);
    let words = |name: &str, setting: &str| {
        values(&saved(&train(name, &[setting], &notes).model).path().join("weights.safetensors"), WORDS)
    };
    let fixed = words("rc-sg-fixed", "schedule.rate=0.01");
    assert!(words("rc-sg-fixed", "schedule.rate=0.1") == fixed);
    assert!(words("rc-sg-fixed", "skip_gram.pretrain_epochs=1") != fixed);
    assert!(words("rc-sg-init", "schedule.rate=0.01") != fixed);
}

#[test]
fn each_encoder_learns_a_rule_that_holds_for_new_pairs() {
    let (notes, dev, test) = (temporal(&[1, 2, 5]), temporal(&[3]), temporal(&[4]));
    let encoders: [(&str, &[&str]); 6] = [
        ("rc-random", &[]),
        ("rc-random", &["encoder.bidirectional=true"]),
        ("rc-random", &["encoder.attention=true"]),
        ("rc-sglr", &[]),
        ("rc-sg", &["encoder.kind=cnn"]),
        ("labda", &["task.scorer=exact"]),
    ];
    for (name, settings) in encoders {
        let trained =
            Training::new(recipe(name, &[THOROUGH, &["schedule.min_epochs=1000"], settings].concat()), &notes)
                .dev(&dev)
                .run()
                .unwrap();
        assert_eq!(trained.record.warnings, [""; 0]);
        for note in &test {
            let links = trained.model.predict(note).unwrap();
            assert_eq!(described(&links), described(&note.relations), "{name} {settings:?}: {}", note.text);
        }
    }
}

#[test]
fn training_stops_when_patience_runs_out() {
    let record = train("rc-random", &["schedule.max_epochs=200", "schedule.patience=4"], &temporal(&[1, 2])).record;
    assert_eq!(record.epochs.len(), record.best_epoch + 4);
    let best = record.validation().unwrap().score;
    assert!(best > 0.0 && record.epochs.iter().all(|epoch| epoch.validation.unwrap().score <= best));
}

#[test]
fn no_epoch_before_the_minimum_is_kept_and_held_out_notes_are_trained_on_afterwards() {
    let notes = temporal(&[1, 2]);
    let run = |refit| train("rc-random", &["schedule.min_epochs=20", "schedule.max_epochs=20", refit], &notes);
    let (plain, refitted) = (run("schedule.refit=0"), run("schedule.refit=0.25"));
    assert_eq!((plain.record.best_epoch, plain.record.refit_epochs, refitted.record.refit_epochs), (20, 0, 5));
    assert_eq!(plain.record.epochs, refitted.record.epochs);
    assert!(weights(&plain) != weights(&refitted));
}

#[test]
fn a_label_that_the_corpus_lacks_gets_a_warning() {
    let record = train("rc-random", &[r#"task.labels=["CONTAINS", "BEFOR"]"#], &temporal(&[1])).record;
    assert!(record.warnings.iter().any(|warning| warning.contains("BEFOR")), "{:?}", record.warnings);
}

#[test]
fn a_sentence_far_longer_than_labdas_is_trained_on_and_predicted() {
    let long = plain(&format!("Iron/Material {}metal/Material .", "and ".repeat(300)), &[(0, "Hyponym-of", 1)]);
    let trained = train("labda", &["schedule.max_epochs=20"], std::slice::from_ref(&long));
    assert_eq!((trained.record.reach.candidates, trained.record.reach.recall), (2, 1.0));
    assert_eq!(described(&trained.model.predict(&long).unwrap()), ["e0 Hyponym-of e1"]);
}

#[test]
fn rules_give_links_whatever_the_network_says() {
    let rules = r"rules=[
        { label = 'Synonym-of', between = '\(', after = '\)', abbreviation = true },
        { label = 'hyponym-of', between = ',? ?such as', list = ',|,? ?and', source = 'second' },
        { label = 'Absent', between = '.*' }]";
    let notes = [plain("Iron/M is a metal/M called Fe/M .", &[(0, "Hyponym-of", 1), (0, "Synonym-of", 2)])];
    let model = train("labda", &[rules], &notes).model;
    let cases: [(&str, &[&str]); 5] = [
        ("Carbon_nanotubes/M ( CNTs/M ) bend .", &["e0 Synonym-of e1"]),
        ("Carbon_nanotubes/M ( Sigma/M ) bend .", &[]),
        ("Carbon_nanotubes/M ( CNTs/M , 2 g ) bend .", &[]),
        (
            "Metals/M , SUCH as tin/M , zinc/M and lead/M in air/M .",
            &["e1 Hyponym-of e0", "e2 Hyponym-of e0", "e3 Hyponym-of e0"],
        ),
        ("Metals/M not such as tin/M .", &[]),
    ];
    for (text, expected) in cases {
        assert_eq!(described(&model.predict_above(&plain(text, &[]), 1.0).unwrap()), expected, "{text}");
    }
    let ruled = plain(cases[0].0, &[]);
    assert_eq!(described(&model.predict_above(&ruled, 0.0).unwrap()), cases[0].1);
}

#[test]
fn a_doubtful_model_comes_with_warnings() {
    let warnings = train("rc-random", &["schedule.threshold=1"], &temporal(&[1])[..1]).record.warnings.join("\n");
    assert!(warnings.contains("no document was held out") && warnings.contains("finds no links"), "{warnings}");
}

#[test]
fn a_corpus_with_nothing_to_learn_says_why() {
    let text = "Noted scan/EVENT long before fever/EVENT .";
    let cases = [
        (vec![], "0 documents have no links"),
        (vec![note(text, "TLINK", &[(0, "CONTAINS", 0), (0, "CONTAINS", 9)])], "between two entities"),
        (vec![note(text, "TLINK", &[(0, "BEFORE", 1)])], "[\"BEFORE\"], which the recipe `relations` learns"),
        (vec![note(text, "TLINK", &[(0, "CONTAINS", 1)])], "candidates.max_tokens"),
    ];
    for (notes, expected) in cases {
        let error = Training::new(recipe("rc-sg", &["candidates.max_tokens=2"]), &notes).run().unwrap_err();
        assert!(matches!(error, Error::NoLinks(_)) && error.to_string().contains(expected), "{error}");
    }
}
