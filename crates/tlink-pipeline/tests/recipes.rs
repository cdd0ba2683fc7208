//! Recipes from names, files and settings.

use std::fs;
use std::path::MAIN_SEPARATOR;

use tempfile::TempDir;
use tlink_pipeline::recipe::{EncoderKind, RuleSource};
use tlink_pipeline::{Device, Recipe};

const MINE: &str = r#"# Größe
extends = "rc-sg"
seed = 7

[encoder]
kind = "cnn"
widths = [2, 3]

[schedule]
rate = 0.01

[[rules]]
label = "CONTAINS"
between = 'during|in the course of'
source = "second"
"#;

fn holding(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

/// Loads the first of the files. In an error, paths are relative to their folder.
fn load(files: &[(&str, &str)]) -> Result<Recipe, String> {
    let folder = holding(files);
    let prefix = format!("{}{MAIN_SEPARATOR}", folder.path().display());
    Recipe::load(folder.path().join(files[0].0)).map_err(|error| error.to_string().replace(&prefix, ""))
}

fn mine(text: &str) -> Result<Recipe, String> {
    load(&[("mine.toml", text)])
}

#[test]
fn every_built_in_recipe_loads_and_survives_writing() {
    let names = Vec::from_iter(Recipe::names());
    assert!(["rc-random", "rc-sg-init", "rc-sg-fixed", "rc-sg", "rc-sglr", "labda"].iter().all(|n| names.contains(n)));
    for name in names {
        let recipe = Recipe::load(name).unwrap();
        assert_eq!(recipe.name, name);
        assert_eq!(Recipe::load(name.to_uppercase()).unwrap(), recipe);
        assert_eq!(mine(&recipe.to_toml().unwrap()).unwrap(), recipe);
    }
}

#[test]
fn the_five_settings_differ_only_as_the_paper_says() {
    let settings = ["rc-random", "rc-sg-init", "rc-sg-fixed", "rc-sg", "rc-sglr"].map(|n| Recipe::load(n).unwrap());
    let choices = settings.each_ref().map(|Recipe { input, skip_gram, .. }| {
        [skip_gram.pretrain_epochs > 0, input.fixed_words, skip_gram.weight > 0.0, skip_gram.left_right].map(u8::from)
    });
    assert_eq!(choices, [[0, 0, 0, 0], [1, 0, 0, 0], [1, 1, 0, 0], [1, 0, 1, 0], [1, 0, 1, 1]]);
    let first = &settings[0];
    for mut other in settings.clone() {
        (other.name, other.skip_gram, other.input.fixed_words) = (first.name.clone(), first.skip_gram.clone(), false);
        assert_eq!(&other, first);
    }
}

#[test]
fn only_the_papers_recipes_keep_the_words_of_one_patient() {
    for name in Recipe::names() {
        let published = name.starts_with("rc-") || ["labda", "labda-no-position"].contains(&name);
        assert_eq!(Recipe::load(name).unwrap().input.min_patients, if published { 1 } else { 2 }, "{name}");
    }
}

#[test]
fn a_recipe_stored_without_min_patients_has_the_rule_off() {
    let new = Recipe::load("one-pass").unwrap().to_toml().unwrap();
    let old = new.replace("min_patients = 2\n", "");
    let rule = |recipe: Result<Recipe, String>| recipe.unwrap().input.min_patients;
    assert_eq!([rule(mine(&new)), rule(mine(&old)), rule(mine("input.min_count = 3"))], [2, 1, 2]);
    assert_eq!(rule(load(&[("a.toml", "extends = 'old.toml'"), ("old.toml", &old)])), 1);
    assert_eq!(rule(load(&[("a.toml", "extends = 'old.toml'\ninput.min_patients = 3"), ("old.toml", &old)])), 3);
}

#[test]
fn a_file_changes_only_the_keys_that_it_has() {
    let (recipe, mut expected) = (mine(MINE).unwrap(), Recipe::load("rc-sg").unwrap());
    assert_eq!((recipe.rules.len(), recipe.rules[0].source), (1, RuleSource::Second));
    (expected.name, expected.seed, expected.rules) = ("mine".into(), 7, recipe.rules.clone());
    (expected.encoder.kind, expected.encoder.widths, expected.schedule.rate) =
        (EncoderKind::Cnn, vec![2, 3], Some(0.01));
    assert_eq!(recipe, expected);
    assert_eq!(mine(&recipe.to_toml().unwrap()).unwrap(), recipe);
}

#[test]
fn paths_start_from_the_file_that_has_them() {
    let folder = holding(&[
        ("top.toml", "extends = 'base/middle.toml'\nseed = 3\ncandidates.max_tokens = 'auto'"),
        ("base/middle.toml", "extends = 'bottom.toml'\nseed = 2\ninput.vectors = 'glove.txt'"),
        ("base/bottom.toml", "encoder.units = 9\ncandidates.max_tokens = 5"),
    ]);
    let recipe = Recipe::load(folder.path().join("top.toml")).unwrap();
    assert_eq!((recipe.name.as_str(), recipe.seed, recipe.encoder.units), ("top", 3, 9));
    assert_eq!(recipe.candidates.max_tokens, None);
    assert_eq!(recipe.input.vectors, folder.path().join("base/glove.txt"));
}

#[test]
fn a_bad_base_is_named() {
    let looped = load(&[("a.toml", "extends = 'b.toml'"), ("b.toml", "extends = 'a.toml'")]);
    assert!(looped.unwrap_err().ends_with(".toml: `extends` goes round in a loop"));
    assert!(mine("extends = 'mine.toml'").unwrap_err().contains("loop"));
    assert!(mine("extends = 'absent.toml'").unwrap_err().starts_with("absent.toml: "));
    assert!(mine("extends = 3").unwrap_err().starts_with("mine.toml: `extends` must be"));
    let misspelt = load(&[("a.toml", "extends = 'b.toml'"), ("b.toml", "\nsed = 1")]);
    assert!(misspelt.unwrap_err().starts_with("b.toml:2: unknown key `sed`"));
}

#[test]
fn an_unknown_name_lists_the_known_ones() {
    let message = Recipe::load("relation").unwrap_err().to_string();
    assert!(message.contains("did you mean `relations`?") && message.contains("rc-sglr"), "{message}");
}

#[test]
fn a_mistake_has_its_file_and_line_however_the_file_was_saved() {
    let cases = [
        ("widths =", "width =", "mine.toml:7: unknown key `width`; did you mean `widths`?"),
        ("widths =", "WIDTHS =", "mine.toml:7: unknown key `WIDTHS`; did you mean `widths`?"),
        ("widths =", "zzz =", "mine.toml:7: unknown key `zzz` (known here: kind, "),
        ("[schedule]", "[shedule]", "mine.toml:9: unknown key `shedule`; did you mean `schedule`?"),
        ("\"cnn\"", "\"lsmt\"", "mine.toml:6: unknown value `lsmt`; did you mean `lstm`?"),
        ("between =", "betwen =", "mine.toml:14: unknown key `betwen`; did you mean `between`?"),
        ("seed = 7", "candidates.pairs = [{ sorce = [] }]", "mine.toml:3: unknown key `sorce`; did you mean `source`?"),
        ("0.01", "\"fast\"", "mine.toml:10: invalid type"),
        ("0.01", "0,01", "mine.toml:10: "),
        ("seed = 7", "seed = -7", "mine.toml:3: invalid value"),
        ("seed = 7", "seed = 7\nseed = 8", "mine.toml:4: duplicate key"),
    ];
    for (right, wrong, expected) in cases {
        let text = MINE.replace(right, wrong);
        for text in [format!("\u{feff}{}", text.replace('\n', "\r\n")), text] {
            let message = mine(&text).unwrap_err();
            assert!(message.starts_with(expected), "{wrong}: {message}");
        }
    }
}

#[test]
fn a_byte_order_mark_and_carriage_returns_change_nothing() {
    assert_eq!(mine(&format!("\u{feff}{}", MINE.replace('\n', "\r\n"))).unwrap(), mine(MINE).unwrap());
}

#[test]
fn a_value_out_of_range_is_refused_in_a_file_and_in_a_setting() {
    let cases = [
        "candidates.max_tokens=1001",
        "window.context=1001",
        "input.word_width=0",
        "input.min_count=0",
        "input.min_patients=1000001",
        "input.tag_width=1000000",
        "encoder.units=0",
        "encoder.filters=0",
        "encoder.widths=[]",
        "encoder.widths=[0]",
        "encoder.widths=[3, 3]",
        "dropout.input=1",
        "dropout.output=-0.1",
        "skip_gram.weight=inf",
        "skip_gram.window=0",
        "schedule.batch=0",
        "schedule.rate=0",
        "schedule.rate=nan",
        "schedule.max_epochs=0",
        "schedule.patience=0",
        "schedule.threshold=1.5",
        "large_corpus.batch=0",
    ];
    for setting in cases {
        let (key, mut recipe) = (setting.split_once('=').unwrap().0, Recipe::default());
        let message = mine(setting).unwrap_err();
        assert!(message.starts_with("mine.toml") && message.contains(key), "{message}");
        assert!(recipe.set(setting).unwrap_err().to_string().starts_with(&format!("setting `{setting}`: ")));
        assert_eq!(recipe, Recipe::default(), "{setting}");
    }
}

#[test]
fn a_bad_rule_is_refused_by_its_number() {
    for rule in ["label = 'A'", "between = 'x'", "label = 'A'\nbetween = '('", "label = 'A'\nbetween = 'x'\nlist = '['"]
    {
        let message = mine(&format!("{MINE}[[rules]]\n{rule}")).unwrap_err();
        assert!(message.starts_with("mine.toml") && message.contains("rule 2: "), "{message}");
    }
}

#[test]
fn a_huge_file_is_refused() {
    assert!(mine(&"# comment\n".repeat(200_000)).unwrap_err().contains("at most 1 MB"));
}

#[test]
fn settings_need_no_quotes_and_are_checked_together() {
    let mut recipe = mine("skip_gram.weight = 1\nschedule.batch = 5").unwrap();
    assert!(recipe.set("input.fixed_words=true").unwrap_err().to_string().contains("skip_gram.weight must be 0"));
    recipe.set_all(&["input.fixed_words=true", "skip_gram.weight=0"]).unwrap();
    recipe.set_all(&["encoder.kind = cnn", "task.labels=['A', 'B']", "schedule.batch=auto"]).unwrap();
    assert_eq!((recipe.input.fixed_words, recipe.encoder.kind, recipe.schedule.batch), (true, EncoderKind::Cnn, None));
    assert_eq!(recipe.task.labels.as_deref().unwrap(), ["A", "B"]);
    for setting in ["seed", "=1", "seed=", "seed=x", "encoder=1", "encoder.units.more=1", "extends=rc-sg"] {
        assert!(recipe.set(setting).unwrap_err().to_string().starts_with(&format!("setting `{setting}`: ")));
    }
}

#[test]
fn devices_are_read_as_they_are_written() {
    let devices = ["cpu", "CUDA", "cuda:2"].map(|name| name.parse::<Device>().unwrap().to_string());
    assert_eq!(devices, ["cpu", "cuda:0", "cuda:2"]);
    assert!(["gpu", "cuda:", "cuda:-1", ""].iter().all(|name| name.parse::<Device>().is_err()));
}
