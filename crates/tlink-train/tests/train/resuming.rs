//! Equal runs give equal bytes, interrupted or not, and unequal runs share nothing.

use std::fs;
use std::ops::ControlFlow;

use tempfile::TempDir;
use tlink_train::StageName::{Pretraining, Refitting, Relations};
use tlink_train::{Error, Progress, StageName, Trained, Training, Unlabeled};

use crate::notes::temporal;
use crate::{files, recipe, saved, train, weights};

/// Runs to the end, and gives the stages that went on from a checkpoint, with the epochs that it held.
fn finish(training: &Training) -> (Trained, Vec<(StageName, usize)>) {
    let mut resumed = Vec::new();
    let trained = training.run_with(|progress| {
        if let Progress::Resumed { stage, epochs, .. } = progress {
            resumed.push((stage, epochs));
        }
        ControlFlow::Continue(())
    });
    (trained.unwrap(), resumed)
}

#[track_caller]
fn assert_same(one: &Trained, other: &Trained) {
    assert_eq!(one.record, other.record);
    assert!(files(saved(&one.model)) == files(saved(&other.model)), "the models' files differ");
}

fn unlabeled(text: &str) -> Unlabeled {
    let mut unlabeled = Unlabeled::default();
    unlabeled.extend(&[text]);
    unlabeled
}

#[test]
fn the_seed_decides_the_bytes() {
    let notes = temporal(&[1]);
    for name in ["rc-sglr", "labda", "relations"] {
        let [first, again, other] = ["seed=1", "seed=1", "seed=2"].map(|seed| train(name, &[seed], &notes));
        assert_same(&first, &again);
        assert!(weights(&first) != weights(&other), "{name}");
    }
}

#[test]
fn a_run_stopped_anywhere_ends_as_one_left_alone() {
    let notes = temporal(&[1]);
    let training = Training::new(recipe("rc-sg", &["schedule.batch=6", "skip_gram.pretrain_epochs=2"]), &notes);
    let whole = training.run().unwrap();
    for stop in 0.. {
        let folder = TempDir::new().unwrap();
        let (training, mut seen, mut ended) = (training.clone().checkpoints(folder.path()), 0, Vec::new());
        let stopped = training.run_with(|progress| {
            if let Progress::Epoch(stage, epoch) = progress {
                ended.retain(|(other, _)| *other != stage);
                ended.push((stage, epoch.number));
            }
            seen += 1;
            if seen > stop { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        if let Ok(unbroken) = stopped {
            assert_eq!(ended, [(Pretraining, 2), (Relations, 3), (Refitting, 1)]);
            return assert_same(&unbroken, &whole);
        }
        assert!(matches!(stopped, Err(Error::Stopped)));
        let (trained, resumed) = finish(&training);
        assert_eq!(resumed, ended, "stopped at {stop}");
        assert_same(&trained, &whole);
    }
}

#[test]
fn a_changed_run_resumes_only_the_stages_that_are_the_same() {
    let (folder, notes, dev) = (TempDir::new().unwrap(), temporal(&[1]), temporal(&[2]));
    // The changes keep the vocabulary, and so the shapes: an old checkpoint would fit.
    let (text, other_text) = (unlabeled("scan or fever"), unlabeled("fever or scan"));
    let (mut relinked, mut reworded) = (notes.clone(), notes.clone());
    relinked[0].relations.clear();
    reworded[0].text = reworded[0].text.replace("biopsy", "during");
    let run = |settings: &[&str], notes| Training::new(recipe("rc-sg", settings), notes).unlabeled(&text);
    let cases: [(&str, Training, &[StageName]); 10] = [
        ("the first run", run(&[], &notes), &[]),
        ("nothing", run(&[], &notes), &[Pretraining, Relations, Refitting]),
        ("the rate", run(&["schedule.rate=0.02"], &notes), &[Pretraining]),
        ("λ", run(&["skip_gram.weight=3"], &notes), &[Pretraining]),
        ("a link", run(&[], &relinked), &[Pretraining]),
        ("the development set", run(&[], &notes).dev(&dev), &[Pretraining]),
        ("the seed", run(&["seed=2"], &notes), &[]),
        ("the window", run(&["skip_gram.window=1"], &notes), &[]),
        ("a word", run(&[], &reworded), &[]),
        ("the unlabelled text", run(&[], &notes).unlabeled(&other_text), &[]),
    ];
    for (change, training, expected) in cases {
        let (trained, resumed) = finish(&training.clone().checkpoints(folder.path()));
        assert_eq!(Vec::from_iter(resumed.iter().map(|pair| pair.0)), expected, "{change}");
        assert_same(&trained, &training.run().unwrap());
    }
}

#[test]
fn recipes_share_their_pre_training() {
    let (folder, notes) = (TempDir::new().unwrap(), temporal(&[1]));
    let run = |name| finish(&Training::new(recipe(name, &[]), &notes).embeddings(folder.path()));
    assert_eq!(run("rc-sg-init").1, []);
    let (trained, resumed) = run("rc-sg");
    assert_eq!(resumed, [(Pretraining, 2)]);
    assert_same(&trained, &train("rc-sg", &[], &notes));
}

#[test]
fn a_failed_write_is_an_error_and_leaves_the_last_checkpoint_whole() {
    let (folder, notes) = (TempDir::new().unwrap(), temporal(&[1]));
    let training = Training::new(recipe("rc-random", &[]), &notes).checkpoints(folder.path());
    let (mut after_first, aside) = (None, folder.path().with_extension("aside"));
    let failed = training.run_with(|progress| {
        if let Progress::Epoch(..) = progress {
            // A file in the place of the folder stops every user, even root.
            after_first = Some(files(&folder));
            fs::rename(folder.path(), &aside).unwrap();
            fs::write(folder.path(), "").unwrap();
        }
        ControlFlow::Continue(())
    });
    assert!(failed.unwrap_err().to_string().contains(folder.path().to_str().unwrap()));
    fs::remove_file(folder.path()).unwrap();
    fs::rename(&aside, folder.path()).unwrap();
    assert!(Some(files(&folder)) == after_first);

    let (trained, resumed) = finish(&training);
    assert_eq!(resumed, [(Relations, 1)]);
    assert_same(&trained, &train("rc-random", &[], &notes));
}

#[test]
fn a_damaged_checkpoint_is_named_and_can_be_removed() {
    let (folder, notes) = (TempDir::new().unwrap(), temporal(&[1]));
    let training = Training::new(recipe("rc-random", &["schedule.refit=0"]), &notes).checkpoints(folder.path());
    training.run().unwrap();
    let (name, bytes) = files(&folder).pop_first().unwrap();
    fs::write(folder.path().join(&name), &bytes[..bytes.len() / 2]).unwrap();
    let message = training.run().unwrap_err().to_string();
    assert!(message.contains(&name) && message.contains("delete it"), "{message}");

    fs::write(folder.path().join("mine.safetensors"), "kept").unwrap();
    Training::remove_checkpoints(folder.path()).unwrap();
    assert_eq!(Vec::from_iter(files(&folder).into_keys()), ["mine.safetensors"]);
}
