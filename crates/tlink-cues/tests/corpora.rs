//! The rules alone against annotated training notes, with the events given.

use std::path::{Path, PathBuf};

use tlink_cues::Cues;
use tlink_document::Document;
use tlink_formats::ReadOptions;

fn read(path: &Path) -> impl Iterator<Item = Document> + use<> {
    tlink_formats::read(path, &ReadOptions::default()).unwrap().map(|parsed| parsed.unwrap().document)
}

fn f1(notes: &[Document], name: &str, value: &str) -> f64 {
    let cues = Cues::english();
    let (mut right, mut total) = (0, 0);
    for note in notes {
        let is_gold = |index: usize| note.entities[index].properties.get(name) == Some(value);
        let found: Vec<_> =
            cues.judge(note).into_iter().filter(|(_, verdict)| verdict.get(name) == Some(value)).collect();
        right += found.iter().filter(|(index, _)| is_gold(*index)).count();
        total += found.len() + (0..note.entities.len()).filter(|&index| is_gold(index)).count();
    }
    let f1 = 200.0 * right as f64 / total as f64;
    println!("{name} {value}: {f1:.1}");
    f1
}

#[test]
fn the_sample_training_notes() {
    let notes: Vec<_> = read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../data/sample/train")).collect();
    assert!(f1(&notes, "Polarity", "NEG") > 95.0);
    assert!(f1(&notes, "DocTimeRel", "AFTER") > 80.0);
    assert!(f1(&notes, "ContextualModality", "HEDGED") > 80.0);
    assert!(f1(&notes, "ContextualModality", "HYPOTHETICAL") > 80.0);
    assert!(f1(&notes, "Subject", "OTHER") > 80.0);
}

#[test]
#[ignore = "needs TLINK_DATA"]
fn the_e3c_training_documents() {
    let e3c = PathBuf::from(std::env::var_os("TLINK_DATA").unwrap()).join("e3c");
    let split = std::fs::read_to_string(e3c.join("documentation/train_test_split.txt")).unwrap();
    let ids = split.split('\'').filter(|id| id.starts_with("EN1"));
    let notes: Vec<_> =
        ids.flat_map(|id| read(&e3c.join(format!("data_annotation/English/layer1/{id}.xml")))).collect();
    assert_eq!(notes.len(), 36);
    assert!(f1(&notes, "Polarity", "NEG") > 83.0);
}
