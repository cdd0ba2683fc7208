//! A trained model on disk.

use std::fs;

use tlink_pipeline::Model;

use crate::notes::temporal;
use crate::{files, saved, train};

const NEEDED: [&str; 4] = ["model.json", "recipe.toml", "tokenizer.json", "weights.safetensors"];

/// Opens a copy of the model in which one file has been changed or, for `None`, removed.
fn load_changed(model: &Model, name: &str, change: impl Fn(Vec<u8>) -> Option<Vec<u8>>) -> Result<Model, String> {
    let folder = saved(model);
    let path = folder.path().join(name);
    change(fs::read(&path).unwrap()).map_or_else(|| fs::remove_file(&path), |bytes| fs::write(&path, bytes)).unwrap();
    Model::load(&folder).map_err(|error| error.to_string())
}

fn replacing(old: &str, new: &str) -> impl Fn(Vec<u8>) -> Option<Vec<u8>> {
    move |bytes| Some(String::from_utf8(bytes).unwrap().replace(old, new).into())
}

#[test]
fn a_loaded_model_predicts_and_saves_as_the_trained_one() {
    let (notes, test) = (temporal(&[1]), temporal(&[2]));
    for name in ["rc-sglr", "labda", "relations"] {
        let model = train(name, &["rules=[{ label = 'CONTAINS', between = 'or' }]"], &notes).model;
        let (folder, scored) = (saved(&model), |model: &Model, note| model.predict_above(note, 0.0).unwrap());
        let loaded = Model::load(&folder).unwrap();
        for note in &test {
            assert_eq!(scored(&loaded, note).len(), 1);
            assert_eq!(scored(&loaded, note), scored(&model, note), "{name}");
        }
        assert_eq!(loaded.threshold(), model.threshold());
        assert!(files(saved(&loaded)) == files(&folder), "{name}");
    }
}

#[test]
fn the_stored_recipe_repeats_the_training() {
    let notes = temporal(&[1]);
    let first = train("relations", &["seed=5", "schedule.threshold=0.5", "schedule.batch=auto"], &notes);
    let stored = Model::load(saved(&first.model)).unwrap().recipe().clone();
    let again = tlink_train::Training::new(stored, &notes).run().unwrap();
    assert!(files(saved(&again.model)) == files(saved(&first.model)));
}

#[test]
fn a_damaged_file_is_named() {
    let model = train("rc-random", &[], &temporal(&[1])).model;
    type Damage = fn(Vec<u8>) -> Option<Vec<u8>>;
    let damages: [Damage; 4] = [
        |_| None,
        |_| Some(Vec::new()),
        |bytes| Some(bytes[..bytes.len() / 2].into()),
        |bytes| Some(bytes.iter().map(|byte| !byte).collect()),
    ];
    for name in NEEDED {
        for (i, damage) in damages.iter().enumerate() {
            let message = load_changed(&model, name, damage).map(drop).expect_err(&format!("{name}, damage {i}"));
            assert!(message.contains(name), "damage {i}: {message}");
        }
    }
    let flipped = load_changed(&model, "weights.safetensors", |mut bytes| {
        *bytes.last_mut()? ^= 1;
        Some(bytes)
    });
    assert!(flipped.unwrap_err().contains("weights.safetensors is damaged"));
    assert!(
        load_changed(&model, "recipe.toml", replacing("units = 12", "units = 13")).unwrap_err().contains("damaged")
    );
}

#[test]
fn a_model_from_a_later_release_says_so() {
    let model = train("rc-random", &[], &temporal(&[1])).model;
    let message = load_changed(&model, "model.json", replacing("\"format\": ", "\"format\": 9")).unwrap_err();
    assert!(message.contains("needs a later release"), "{message}");
}

#[test]
fn a_model_survives_other_line_ends_and_the_loss_of_its_card() {
    let notes = temporal(&[1]);
    let model = train("rc-random", &[], &notes).model;
    assert!(model.card().contains("words from the training notes"));
    let converted = NEEDED[..3].iter().map(|name| load_changed(&model, name, replacing("\n", "\r\n")));
    for loaded in converted.chain([load_changed(&model, "README.md", |_| None)]) {
        assert_eq!(
            loaded.unwrap().predict_above(&notes[0], 0.0).unwrap(),
            model.predict_above(&notes[0], 0.0).unwrap()
        );
    }
}
