//! Which words of the notes a model keeps.

use std::fs;

use tempfile::TempDir;
use tlink_document::{Document, Entity, Span};
use tlink_train::{Trained, Training, Unlabeled};

use crate::notes::{note, temporal};
use crate::{files, recipe, saved};

const ON: &str = "input.min_patients=2";

/// A note about this patient, or about nobody for `""`.
fn about(patient: &str, marked: &str) -> Document {
    let mut document = note(marked, "TLINK", &[]);
    document.patient = (!patient.is_empty()).then(|| patient.to_owned());
    document
}

/// Trains on these notes, and on some with links, which two patients share.
fn train(settings: &[&str], labelled: &[Document], archive: &[Document]) -> Trained {
    let (mut documents, mut unlabeled) = (temporal(&[1]), Unlabeled::default());
    for (i, document) in documents.iter_mut().enumerate() {
        document.patient = Some(format!("linked {}", i % 2));
    }
    documents.extend_from_slice(labelled);
    unlabeled.extend_notes(archive);
    Training::new(recipe("relations", settings), &documents).unlabeled(&unlabeled).run().unwrap()
}

/// Those of `words` that the saved model holds.
fn kept(trained: &Trained, words: &str) -> String {
    let tokenizer = String::from_utf8(files(saved(&trained.model)).remove("tokenizer.json").unwrap()).unwrap();
    Vec::from_iter(words.split(' ').filter(|word| tokenizer.contains(&format!("\"{word}\":")))).join(" ")
}

#[test]
fn a_word_needs_two_patients_in_labelled_and_unlabelled_notes_together() {
    let labelled = [about("a", "Quill has gout/EVENT and Crohn"), about("b", "Marsh has asthma")];
    let archive = [about("a", "quill has gout again"), about("c", "CROHN , asthma"), about(" a ", "Quill left")];
    let words = "quill marsh gout crohn asthma has";
    let trained = train(&[ON], &labelled, &archive);
    assert_eq!(kept(&trained, words), "crohn asthma has");
    assert!(trained.record.contents().contains("words, each from the notes of at least 2 patients;"));
    assert!(trained.model.card().contains("each from the notes of at least 2 patients"));

    assert_eq!(kept(&train(&["input.min_patients=3"], &labelled, &[about("c", "has asthma")]), words), "has");
    assert_eq!(kept(&train(&[ON, "input.min_count=3"], &labelled, &archive), words), "has");
    for off in ["input.min_patients=0", "input.min_patients=1"] {
        let trained = train(&[off], &labelled, &archive);
        assert_eq!(kept(&trained, words), words);
        assert!(trained.record.contents().contains("can include names"));
    }
}

#[test]
fn with_no_patient_a_word_needs_two_notes_and_must_not_look_like_a_name() {
    let labelled = [about("", "Quill deVries had MRI/EVENT , gout gout . Stable"), about("", "Lone/EVENT")];
    let archive = [about("", "QUILL deVries had MRI"), about(" ", "Quill stable")];
    let trained = train(&[ON], &labelled, &archive);
    assert_eq!(kept(&trained, "quill devries had mri gout stable lone"), "had mri stable");
    assert_eq!(trained.record.unnamed_notes, 4);
    assert!(trained.record.contents().contains("each from at least 2 notes"));
}

#[test]
fn an_unnamed_note_is_not_taken_for_a_second_patient() {
    let archive = [about("a", "Quill has gout"), about("a", "Quill wheezes"), about("", "Quill , gout")];
    assert_eq!(kept(&train(&[ON], &[], &archive), "quill gout wheezes"), "gout");
}

#[test]
fn a_copy_of_a_note_is_not_a_second_note() {
    let labelled = [about("", "quill has gout"), about("", "marsh has asthma")];
    let archive = [about("a", "quill has\ngout"), about("", "marsh has asthma")];
    assert_eq!(kept(&train(&[ON], &labelled, &archive), "quill marsh has"), "has");
}

#[test]
fn the_gap_in_an_entity_is_outside_it() {
    let mut split = about("", "CT Quill Head");
    split.entities.push(Entity::new("e0", "EVENT", [Span::new(0, 2), Span::new(9, 13)]));
    assert_eq!(kept(&train(&[ON], &[split], &[about("", "Quill Head CT")]), "ct quill head"), "ct head");
}

#[test]
fn a_word_with_a_vector_obeys_the_rule() {
    let (folder, words) = (TempDir::new().unwrap(), "quill gout absent");
    let path = folder.path().join("vectors.txt");
    fs::write(&path, words.replace(' ', " 1 0 1 0 1 0 1 0\n") + " 0 1 0 1 0 1 0 1\n").unwrap();
    let vectors = format!("input.vectors='{}'", path.display());
    let archive = [about("a", "Quill has gout"), about("b", "gout")];
    for (rule, expected) in [(ON, "gout"), ("input.min_patients=1", words)] {
        assert_eq!(kept(&train(&[rule, &vectors, "input.min_count=3"], &[], &archive), words), expected);
    }
}

#[test]
fn the_notes_of_one_patient_give_no_words_and_a_warning() {
    let mut notes = temporal(&[1]);
    notes.iter_mut().for_each(|document| document.patient = Some("a".into()));
    let trained = crate::train("relations", &[ON], &notes);
    assert_eq!(kept(&trained, "noted scan during"), "");
    assert!(trained.record.warnings.iter().any(|warning| warning.contains("input.min_patients")));
}
