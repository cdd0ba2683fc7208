//! Finding documents in folders as they arrive.

use std::fs;
use std::path::Path;

use anafora_reader::{Status, find_documents};
use tempfile::TempDir;

fn tree(files: &[&str]) -> TempDir {
    let root = tempfile::tempdir().unwrap();
    for file in files {
        let path = root.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, if file.contains("schema") { "<?xml version='1.0'?><schema/>" } else { "<data/>" }).unwrap();
    }
    root
}

/// Each document's name, its number of annotation files, and its text's name.
fn summary(root: &Path) -> Vec<String> {
    let documents = find_documents(root).unwrap().into_iter();
    documents
        .map(|document| {
            let text = document.text.as_deref().and_then(Path::file_name).unwrap_or_default();
            format!("{}|{}|{}", document.name, document.annotations.len(), text.display())
        })
        .collect()
}

#[test]
fn finds_documents_in_nested_splits_among_clutter() {
    let root = tree(&[
        "train/a/v1.2 note/v1.2 note",
        "train/a/v1.2 note/v1.2 note.Temporal-Relation.ann.lee.completed.xml",
        "train/a/v1.2 note/v1.2 note.Temporal-Relation.kim.InProgress.XML",
        "train/a/v1.2 note/._v1.2 note.Temporal-Relation.kim.completed.xml",
        "train/a/v1.2 note/v1.2 note.schema.xml",
        "train/a/v1.2 note/.DS_Store",
        "train/unannotated/unannotated",
        "dev/b/b.TXT",
        "dev/b/b.Coreference.gold.completed.xml",
        "dev/c/c.Coreference.gold.completed.xml",
        "dev/d/output.xml",
        "__MACOSX/dev/b/b.Coreference.gold.completed.xml",
        ".setting.xml",
        "temporal-schema.xml",
    ]);
    assert_eq!(summary(root.path()), ["b|1|b.TXT", "c|1|", "d|1|", "v1.2 note|2|v1.2 note"]);
    let note = find_documents(root.path()).unwrap().pop().unwrap();
    let labels = note.annotations.iter().map(|it| (it.schema.as_deref(), it.annotator.as_deref(), it.status));
    let schema = Some("Temporal-Relation");
    assert_eq!(
        labels.collect::<Vec<_>>(),
        [(schema, Some("ann.lee"), Some(Status::Completed)), (schema, Some("kim"), Some(Status::InProgress))]
    );
}

#[test]
fn finds_documents_in_a_flat_folder() {
    let root =
        tree(&["n.1.S.kim.completed.xml", "n.1.S.lee.completed.xml", "n2.txt", "n2.S.a.lee.completed.xml", "n3.xml"]);
    assert_eq!(summary(root.path()), ["n.1|2|", "n2|1|n2.txt", "n3|1|"]);
}

#[test]
fn a_flat_folder_can_share_a_name_with_a_document() {
    let root = tree(&["a/a.xml", "a/b.xml", "a/b.txt"]);
    assert_eq!(summary(root.path()), ["a|1|", "b|1|b.txt"]);
}

#[test]
fn starts_from_one_file() {
    let root = tree(&["n/n", "n/n.S.kim.completed.xml", "n/n.S.lee.completed.xml", "n/output.xml"]);
    assert_eq!(summary(&root.path().join("n/n.S.kim.completed.xml")), ["n|1|n"]);
    assert_eq!(summary(&root.path().join("n/output.xml")), ["n|1|n"]);
}

#[test]
fn finds_text_in_a_separate_folder() {
    let root = tree(&["xml/a/a.xml", "xml/b.1/b.1.xml", "xml/c/c.xml", "text/a", "text/b.1.txt"]);
    let text = root.path().join("text");
    let found: Vec<_> = find_documents(root.path().join("xml")).unwrap().iter().map(|it| it.find_text(&text)).collect();
    assert_eq!(found, [Some(text.join("a")), Some(text.join("b.1.txt")), None]);
}

#[test]
fn lists_a_damaged_file_and_refuses_a_missing_folder() {
    let root = tree(&[]);
    assert!(summary(root.path()).is_empty());
    fs::write(root.path().join("a.xml"), "<da").unwrap();
    assert!(find_documents(root.path()).unwrap()[0].annotations[0].read().is_err());
    let missing = root.path().join("missing");
    assert_eq!(find_documents(&missing).unwrap_err().path, Some(missing));
}

#[cfg(unix)]
#[test]
fn follows_links_but_not_loops() {
    use std::os::unix::fs::symlink;
    let (root, other) = (tree(&["a/a.xml"]), tree(&["b/b.xml"]));
    symlink(other.path(), root.path().join("more")).unwrap();
    symlink(root.path(), root.path().join("a/loop")).unwrap();
    symlink("nowhere", root.path().join("a/.#a.xml")).unwrap();
    assert_eq!(summary(root.path()), ["a|1|", "b|1|"]);
}

#[test]
fn a_folder_names_its_document_whatever_the_files_are_called() {
    let root =
        tree(&["a/b.S.kim.completed.xml", "a/b.S.lee.completed.xml", "c.xml/c.xml", "c.xml/c.xml.S.kim.completed.xml"]);
    assert_eq!(summary(root.path()), ["a|2|", "c.xml|1|c.xml"]);
}
