//! The plan, and the keys of its runs.

use std::collections::HashSet;

use tlink::Document;

use super::corpus::{Corpus, Name, Parts};
use super::plan::{Experiment, Planner, Topic};
use super::run::Run;

fn parts(dev: usize) -> Parts {
    let notes = |part: &str, count: usize| (0..count).map(|i| Document::new(format!("{part}{i}"), "Pain.")).collect();
    Parts { train: notes("train", 12), dev: notes("dev", dev), test: notes("test", 4), ..Parts::default() }
}

fn plan(corpus: &Corpus, only: &[&str], settings: &[&str]) -> Vec<Experiment> {
    let [only, settings] = [only, settings].map(|words| Vec::from_iter(words.iter().map(|word| word.to_string())));
    Planner { corpus, seeds: Some(2), only: &only, settings: &settings }.experiments().unwrap()
}

/// The first seed's runs.
fn runs<'a>(plan: &'a [Experiment], topic: Topic, label: &str) -> &'a [Run] {
    let rows = &plan.iter().find(|experiment| experiment.topic == topic).unwrap().rows;
    &rows.iter().find(|row| row.label() == label).unwrap().seeds[0]
}

#[test]
fn the_study_never_sees_the_test_set_nor_trains_on_what_it_scores() {
    for (name, dev) in [(Name::E3c, 0), (Name::Thyme, 3), (Name::Scienceie, 3)] {
        let corpus = Corpus::new(name, parts(dev)).unwrap();
        for folds in plan(&corpus, &[], &[])[1..].iter().flat_map(|study| &study.rows).flat_map(|row| &row.seeds) {
            for split in folds.iter().map(|run| &run.split) {
                let mut read = split.train.iter().chain(&split.text_only);
                assert!(read.all(|document| corpus.train.contains(document) && !split.predict.contains(document)));
                assert!(split.validate.iter().all(|document| corpus.dev.contains(document)));
            }
            let mut scored = Vec::from_iter(folds.iter().flat_map(|run| run.split.predict.clone()));
            scored.sort_unstable();
            assert_eq!(&scored, if dev == 0 { &corpus.train } else { &corpus.dev });
        }
    }
}

#[test]
fn thymes_test_runs_train_on_dev_and_scienceies_validate_on_it() {
    let split = |name| plan(&Corpus::new(name, parts(3)).unwrap(), &[], &[])[0].rows[0].seeds[0][0].split.clone();
    assert_eq!(
        [Name::Thyme, Name::Scienceie].map(split).map(|s| (s.train.len(), s.validate.len())),
        [(15, 0), (12, 3)]
    );
}

#[test]
fn smaller_training_sets_nest_and_keep_the_text() {
    let plan = plan(&Corpus::new(Name::E3c, parts(0)).unwrap(), &[], &[]);
    let splits = [25, 50, 75, 100].map(|size| &runs(&plan, Topic::Sizes, &format!("rc-sg at {size}"))[0].split);
    assert_eq!(splits.map(|split| (split.train.len(), split.text_only.len())), [(2, 4), (3, 3), (5, 1), (6, 0)]);
    assert!(splits.windows(2).all(|pair| pair[0].train.iter().all(|document| pair[1].train.contains(document))));
}

#[test]
fn equal_runs_share_a_key() {
    let corpus = Corpus::new(Name::E3c, parts(0)).unwrap();
    let (usual, unweighted) = (plan(&corpus, &[], &[]), plan(&corpus, &[], &["skip_gram.weight=0"]));
    let key = |plan, topic, label| &runs(plan, topic, label)[0].key;
    let base = key(&usual, Topic::Settings, "rc-sg");
    assert_eq!(key(&usual, Topic::Sizes, "rc-sg at 100"), base);
    assert_eq!(key(&usual, Topic::Encoders, "LSTM"), base);
    // λ = 0 is rc-sg-init, to the byte.
    assert_eq!(key(&unweighted, Topic::Test, "rc-sg"), key(&usual, Topic::Test, "rc-sg-init"));
}

#[test]
fn any_change_to_a_run_changes_its_key() {
    let changes: [fn(&mut Parts); 5] = [
        |_| {},
        |parts| parts.train[3].text.push('!'),
        |parts| parts.dev[0].text.push('!'),
        |parts| parts.test[0].text.push('!'),
        |parts| parts.unlabeled_checksum.push('1'),
    ];
    let mut keys = HashSet::new();
    for change in changes {
        let mut parts = parts(3);
        change(&mut parts);
        let corpus = Corpus::new(Name::Thyme, parts).unwrap();
        for settings in [&[][..], &["dropout.input=0.25"]] {
            let main = plan(&corpus, &[], settings).remove(0);
            assert!(main.rows.iter().flat_map(|row| &row.seeds).all(|runs| keys.insert(runs[0].key.clone())));
        }
    }
}

#[test]
fn a_setting_need_only_suit_the_recipes_that_are_trained() {
    let plan = plan(&Corpus::new(Name::E3c, parts(0)).unwrap(), &["rc-sg", "relations"], &["skip_gram.weight=1"]);
    let wanted = plan[0].rows.iter().filter(|row| row.wanted > 0).map(|row| row.name.as_str());
    assert_eq!(Vec::from_iter(wanted), ["rc-sg", "relations"]);
    assert!(plan[0].rows.iter().all(|row| row.name != "rc-sg-fixed"));
}
