//! Files that tlink once wrote, with a folder for each version of the model's format. They must open and give the
//! stored results. A refresh makes those that are missing, and never replaces one.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::{Deserializer, Value, json};
use tempfile::TempDir;
use tlink::train::{Corpus, Job};
use tlink::{Document, Extractor, Model, Recipe, Training};
use tlink_pipeline::Options;

use super::kept;
use crate::train::Desk;

/// One of the papers' recipes, and one that reads passages.
const MODELS: [&str; 2] = ["rc-sg", "end-to-end"];
/// Processors add in different orders, which moves the last digits of a score.
const TOLERANCE: f64 = 1e-4;

fn is_wanted(path: &Path) -> bool {
    env::var_os("UPDATE_EXPECT").is_some() && !path.exists()
}

fn lines(text: &str) -> Value {
    Deserializer::from_str(text).into_iter::<Value>().map(Result::unwrap).collect()
}

/// Fields may have been added since.
fn assert_keeps(stored: &Value, now: &Value, place: &str) {
    match (stored, now) {
        (Value::Object(fields), _) => {
            fields.iter().for_each(|(key, value)| assert_keeps(value, &now[key], &format!("{place}.{key}")));
        }
        (Value::Array(stored), Value::Array(now)) => {
            assert_eq!(stored.len(), now.len(), "the length of {place}");
            (0..now.len()).for_each(|i| assert_keeps(&stored[i], &now[i], &format!("{place}[{i}]")));
        }
        _ => match stored.as_f64().zip(now.as_f64()) {
            Some((stored, now)) => assert!((stored - now).abs() < TOLERANCE, "{place} was {stored}, and is {now}"),
            None => assert_eq!(stored, now, "{place}"),
        },
    }
}

/// The model alone annotates the notes, since the extractor's rules are free to improve. If it finds entities, it then
/// does the same with the bare text.
fn results(model: &Model, notes: &[Document]) -> String {
    let mut options = Options::default();
    (options.find_entities, options.threshold) = (true, Some(0.05));
    let bare = notes.iter().filter(|_| model.finds_entities()).map(|note| Document::new("bare", &note.text));
    let mut notes = Vec::from_iter(notes.iter().cloned().chain(bare));
    for note in &mut notes {
        (note.relations, note.groups) = Default::default();
        model.annotate(note, &options).unwrap();
    }
    assert!(!notes.last().unwrap().relations.is_empty(), "results with no link would prove little");
    notes.iter().map(|note| serde_json::to_string(note).unwrap() + "\n").collect()
}

fn assert_gives(model: &Model, notes: &[Document], stored: &Path) {
    let expected = lines(&fs::read_to_string(stored).unwrap());
    assert_keeps(&expected, &lines(&results(model, notes)), &stored.display().to_string());
}

#[test]
fn a_plain_model_is_still_written_in_format_1() {
    let desk = Desk::new();
    desk.train("-o model", 0);
    let description: Value = serde_json::from_slice(&desk.files("model")["model.json"]).unwrap();
    assert_eq!(description["format"], 1);
}

fn train_layered(out: &Path) -> Model {
    let mut job = Job::default();
    job.corpora = ["../../data/sample/train", "v2/clinic.jsonl"].map(|path| Corpus::Path(kept(path))).into();
    (job.recipe, job.out) = (Some(kept("v2/layered.toml")), out.into());
    job.run(|_| ControlFlow::Continue(())).unwrap();
    Model::load(out).unwrap()
}

#[test]
fn a_second_corpus_teaches_kinds_and_anchors() {
    let folder = TempDir::new().unwrap();
    let mut note = Document::new("n", "She had cough. On 9 May she was seen. We gave aspirin.");
    note.date = Some("2024-05-20".into());
    let extractor = Extractor::new(Some(train_layered(&folder.path().join("model"))));
    let rows = tlink::events(&extractor.extract(note).unwrap());
    let named = rows.iter().filter(|row| row.name.is_some());
    let found = Vec::from_iter(named.map(|row| (&*row.words, row.kind.as_deref(), row.date.as_deref())));
    assert_eq!(found, [("cough", Some("problem"), None), ("aspirin", Some("drug"), Some("2024-05-09"))]);
}

#[test]
fn a_model_with_layers_and_anchors_opens_and_gives_the_same_results() {
    let (path, notes) = (kept("v2/layered"), tlink::read(kept("v1/notes.jsonl")).unwrap());
    let answers = |model: &Model| json!(model.anchors().unwrap().answer(&[1, 2], [&[3_u32, 4][..], &[5]].into_iter()));
    if is_wanted(&path) {
        let model = train_layered(&path);
        fs::remove_file(path.join("training.json")).unwrap();
        fs::write(path.with_extension("jsonl"), results(&model, &notes)).unwrap();
        fs::write(kept("v2/anchors.json"), answers(&model).to_string()).unwrap();
    }
    let model = Model::load(&path).unwrap();
    assert_gives(&model, &notes, &path.with_extension("jsonl"));
    assert_keeps(&lines(&fs::read_to_string(kept("v2/anchors.json")).unwrap())[0], &answers(&model), "anchors");
}

#[test]
fn json_lines_lose_nothing() {
    for path in ["v1/notes.jsonl", "v2/extracted.jsonl"].map(kept) {
        let (desk, stored) = (Desk::new(), fs::read_to_string(&path).unwrap());
        desk.write("stored.jsonl", &stored);
        let (out, log) = desk.run("convert stored.jsonl --to jsonl -o -", 0);
        assert!(!log.contains("warning"), "{log}");
        assert_keeps(&lines(&stored), &lines(&out), &path.display().to_string());
    }
}

#[test]
fn models_and_recipes_open_and_give_the_same_results() {
    for (folder, name) in MODELS.map(|name| (kept("v1"), name)) {
        let (path, notes) = (folder.join(name), tlink::read(folder.join("notes.jsonl")).unwrap());
        let recipe = Recipe::load(path.with_extension("toml")).unwrap();
        if is_wanted(&path) {
            let sample = tlink::read(kept("../../data/sample/train")).unwrap();
            let model = Training::new(recipe, &sample).run().unwrap().model;
            fs::write(path.with_extension("jsonl"), results(&model, &notes)).unwrap();
            model.save(&path).unwrap();
        }
        assert_gives(&Model::load(&path).unwrap(), &notes, &path.with_extension("jsonl"));

        let whole = path.join("recipe.toml");
        let now = Recipe::load(&whole).unwrap().to_toml().unwrap();
        for line in fs::read_to_string(&whole).unwrap().lines() {
            assert!(now.lines().any(|kept| kept == line), "{} has lost `{line}`", whole.display());
        }
    }
}

#[test]
fn recipes_stored_before_min_patients_have_it_off() {
    for folder in MODELS.map(|name| kept("v1").join(name)) {
        assert_eq!(Model::load(&folder).unwrap().recipe().input.min_patients, 1);
        assert_eq!(Recipe::load(folder.join("recipe.toml")).unwrap().input.min_patients, 1);
    }
}

fn only_file(folder: &Path) -> PathBuf {
    let mut files = Vec::from_iter(fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
    assert_eq!(files.len(), 1, "{files:?}");
    files.remove(0)
}

/// Only the very same run finds a checkpoint, so the stored one takes the place of one from a run with another seed.
#[test]
fn a_run_goes_on_from_the_stored_checkpoint() {
    let folder = kept("v1");
    let (stored, notes) = (folder.join("resumed"), tlink::read(folder.join("notes.jsonl")).unwrap());
    let train = |seed, checkpoints: &Path| {
        let mut recipe = Recipe::load(stored.with_extension("toml")).unwrap();
        recipe.set(&format!("seed={seed}")).unwrap();
        Training::new(recipe, &notes).checkpoints(checkpoints).run().unwrap().model
    };
    if is_wanted(&stored) {
        fs::write(stored.with_extension("jsonl"), results(&train(1, &stored), &notes)).unwrap();
    }
    let checkpoints = TempDir::new().unwrap();
    train(2, checkpoints.path());
    let files = [stored.as_path(), checkpoints.path()].map(only_file);
    let [then, now] =
        files.each_ref().map(|file| file.file_name().unwrap().to_str().unwrap().rsplit_once('-').unwrap().0);
    assert_eq!(then, now);
    fs::copy(&files[0], &files[1]).unwrap();
    assert_gives(&train(2, checkpoints.path()), &notes, &stored.with_extension("jsonl"));
}

/// Six notes of three patients, of which the stored run held out one note.
#[test]
fn a_stored_run_that_was_split_by_note_keeps_its_split() {
    let folder = kept("v1");
    let notes = tlink::read(folder.join("split-by-note.jsonl")).unwrap();
    let mut recipe = Recipe::load(folder.join("resumed.toml")).unwrap();
    recipe.set_all(&["seed=1", "schedule.held_out=1"]).unwrap();
    let held_out = |checkpoints: &TempDir| {
        Training::new(recipe.clone(), &notes).checkpoints(checkpoints.path()).run().unwrap().record.validation_documents
    };
    let (fresh, resumed) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let stored = only_file(&folder.join("split-by-note"));
    fs::copy(&stored, resumed.path().join(stored.file_name().unwrap())).unwrap();
    assert_eq!([held_out(&fresh), held_out(&fresh), held_out(&resumed)], [2, 2, 1]);
    only_file(resumed.path());
}
