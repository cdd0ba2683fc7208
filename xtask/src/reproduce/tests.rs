//! The plan, and the keys of its runs.

use std::collections::HashSet;

use tlink::Document;

use super::authors::{DIFFERENCES, Following};
use super::corpus::{Corpus, Name, Parts};
use super::plan::{Experiment, Planner, Request, Topic};
use super::run::{Run, Store};

fn parts(dev: usize) -> Parts {
    let notes = |part: &str, count: usize| (0..count).map(|i| Document::new(format!("{part}{i}"), "Pain.")).collect();
    Parts { train: notes("train", 12), dev: notes("dev", dev), test: notes("test", 4), ..Parts::default() }
}

fn plan(corpus: &Corpus, only: &[&str], settings: &[&str]) -> Vec<Experiment> {
    let [only, set] = [only, settings].map(|words| Vec::from_iter(words.iter().map(|word| word.to_string())));
    planned(corpus, Request { seeds: Some(2), only, set, settings: Some(Following::Paper), ..Request::default() })
}

fn planned(corpus: &Corpus, request: Request) -> Vec<Experiment> {
    Planner { corpus, request: &request }.experiments().unwrap()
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
        |parts| parts.unlabeled.extend(&["Fever."]),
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
    let plan = plan(&Corpus::new(Name::E3c, parts(0)).unwrap(), &["RC-SG", "relations"], &["skip_gram.weight=1"]);
    let wanted = plan[0].rows.iter().filter(|row| row.wanted > 0).map(|row| row.name.as_str());
    assert_eq!(Vec::from_iter(wanted), ["rc-sg", "relations"]);
    assert!(plan[0].rows.iter().all(|row| row.name != "rc-sg-fixed"));
}

#[test]
fn the_authors_settings_are_thymes_default_and_reach_only_the_papers_recipes() {
    let main = |name, settings| {
        planned(&Corpus::new(name, parts(3)).unwrap(), Request { settings, ..Request::default() }).remove(0).rows
    };
    let (usual, paper) = (main(Name::Thyme, None), main(Name::Thyme, Some(Following::Paper)));
    let changed = usual.iter().zip(&paper).filter(|(a, b)| a.recipe() != b.recipe()).map(|(a, _)| a.name.as_str());
    assert_eq!(Vec::from_iter(changed), Name::Thyme.paper().recipes());
    assert_eq!((usual[3].recipe().input.tag_width, paper[3].recipe().input.tag_width), (20, 40));
    assert_eq!(main(Name::E3c, None)[3].recipe(), paper[3].recipe());
    assert_eq!(main(Name::E3c, Some(Following::Authors))[3].recipe(), usual[3].recipe());
    assert!(Request { settings: Some(Following::Authors), ..Request::default() }.check(Name::Scienceie).is_err());
}

#[test]
fn each_of_the_authors_settings_is_compared_alone_and_nothing_else_is_trained() {
    let corpus = Corpus::new(Name::E3c, parts(0)).unwrap();
    let request = Request { compare_settings: true, settings: Some(Following::Authors), ..Request::default() };
    let all = planned(&corpus, request);
    for experiment in &all {
        let seeds = if experiment.topic == Topic::Authors { 3 } else { 0 };
        assert!(experiment.rows.iter().all(|row| row.wanted == seeds));
    }
    let compared = all.iter().find(|experiment| experiment.topic == Topic::Authors).unwrap();
    let keys: HashSet<&String> = compared.runs().map(|run| &run.key).collect();
    assert_eq!(keys.len(), (DIFFERENCES.len() + 2) * 3 * 2);
    let paper = plan(&corpus, &[], &[]);
    assert_eq!(runs(&all, Topic::Authors, "as in the paper")[0].key, runs(&paper, Topic::Develop, "rc-sg")[0].key);
    assert_eq!(runs(&all, Topic::Authors, "all of these")[0].key, runs(&all, Topic::Develop, "rc-sg")[0].key);
}

#[test]
fn the_search_is_for_rc_sg_unless_only_names_others() {
    let corpus = Corpus::new(Name::E3c, parts(0)).unwrap();
    let searched = |only: &[&str]| {
        let only = only.iter().map(|name| name.to_string()).collect();
        let all = planned(&corpus, Request { only, study: true, ..Request::default() });
        let searches = all.iter().filter(|experiment| experiment.topic == Topic::Search);
        Vec::from_iter(searches.map(|search| search.rows.iter().map(|row| row.wanted).sum::<usize>()))
    };
    assert_eq!(searched(&[]), [0, 0, 0, 11, 0]);
    assert_eq!(searched(&["rc-random", "rc-sglr"]), [9, 0, 0, 0, 11]);
}

#[test]
fn a_run_has_one_claim_at_a_time() {
    let (out, all) = (tempfile::tempdir().unwrap(), plan(&Corpus::new(Name::E3c, parts(0)).unwrap(), &[], &[]));
    let (store, folds) = (Store::new(out.path()), runs(&all, Topic::Develop, "rc-sg"));
    let claim = store.claim(&folds[0], false).unwrap();
    assert!(claim.is_some() && store.claim(&folds[0], false).unwrap().is_none());
    assert!(store.claim(&folds[1], false).unwrap().is_some());
    drop(claim);
    assert!(store.claim(&folds[0], true).unwrap().is_some());
}
