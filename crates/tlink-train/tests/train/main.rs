//! Training from end to end, on notes of one sentence.

mod authors;
mod folder;
mod learning;
mod notes;
mod passages;
mod resuming;
mod scheme;
mod vocabulary;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use tempfile::TempDir;
use tlink_document::Document;
use tlink_pipeline::{Model, Recipe};
use tlink_train::{Trained, Training};

/// Sizes and a schedule under which a run takes milliseconds, whatever the built-in recipes say.
const TINY: &[&str] = &[
    "input.word_width=8",
    "input.min_count=1",
    "input.min_patients=1",
    "encoder.units=12",
    "encoder.filters=8",
    "dropout.input=0.1",
    "dropout.output=0.1",
    "schedule.batch=16",
    "schedule.rate=0.03",
    "schedule.negatives=1",
    "schedule.averaging=2",
    "schedule.min_epochs=3",
    "schedule.max_epochs=3",
    "schedule.patience=100",
    "schedule.held_out=6",
    "schedule.threshold=auto",
];

/// On top of [`TINY`], enough to learn the notes' rule without a mistake.
const THOROUGH: &[&str] = &["schedule.max_epochs=40", "schedule.negatives=0"];

fn recipe(name: &str, settings: &[&str]) -> Recipe {
    let mut recipe = Recipe::load(name).unwrap();
    recipe.skip_gram.pretrain_epochs = recipe.skip_gram.pretrain_epochs.min(2);
    recipe.set_all(&[TINY, settings].concat()).unwrap();
    recipe
}

#[track_caller]
fn train(name: &str, settings: &[&str], documents: &[Document]) -> Trained {
    Training::new(recipe(name, settings), documents).run().unwrap()
}

fn saved(model: &Model) -> TempDir {
    let folder = TempDir::new().unwrap();
    model.save(folder.path()).unwrap();
    folder
}

/// The bytes of each file in a folder, by name.
fn files(folder: impl AsRef<Path>) -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(folder.as_ref()).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_file());
    let read = |entry: fs::DirEntry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap());
    let files = BTreeMap::from_iter(entries.map(read));
    assert!(!files.is_empty());
    files
}

fn weights(trained: &Trained) -> Vec<u8> {
    files(saved(&trained.model)).remove("weights.safetensors").unwrap()
}
