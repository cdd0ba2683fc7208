//! Every format but XMI, through files on disk.

mod anafora;
mod brat;
mod corpora;
mod folders;
mod json;
mod mutation;
mod output;
mod round_trip;
mod tables;

use std::fs;
use std::path::Path;

use tempfile::TempDir;
use tlink_document::Document;
use tlink_formats::{Format, Parsed, ReadOptions, WriteOptions, Writer, read};

/// A temporary folder with these files.
fn folder<C: AsRef<[u8]>>(files: &[(&str, C)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    folder
}

fn options(change: impl FnOnce(&mut ReadOptions)) -> ReadOptions {
    let mut options = ReadOptions::default();
    change(&mut options);
    options
}

fn read_all(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Vec<Parsed>, String> {
    read(&path, options).and_then(Iterator::collect).map_err(|error| error.to_string())
}

/// The one document in these files.
fn only<C: AsRef<[u8]>>(files: &[(&str, C)]) -> Parsed {
    let [parsed] = read_all(folder(files), &ReadOptions::default()).unwrap().try_into().unwrap();
    parsed
}

#[track_caller]
fn assert_refused<C: AsRef<[u8]>>(files: &[(&str, C)], expected: &str) {
    let error = read_all(folder(files), &ReadOptions::default()).map(|all| all.len()).unwrap_err();
    assert!(error.contains(expected), "{error}");
}

/// Each entity's words.
fn words(document: &Document) -> Vec<String> {
    let index = document.index();
    document.entities.iter().map(|entity| index.words(&entity.spans).unwrap()).collect()
}

/// Each finding as `line: message`.
fn findings(parsed: &Parsed) -> Vec<String> {
    parsed.findings.iter().map(|finding| format!("{}: {}", finding.line.unwrap_or(0), finding.message)).collect()
}

fn ids(all: &[Parsed]) -> Vec<&str> {
    all.iter().map(|parsed| parsed.document.id.as_str()).collect()
}

/// Writes the documents, and gives the losses.
fn write_all<'a>(out: &Path, format: Format, documents: impl IntoIterator<Item = &'a Document>) -> Vec<String> {
    let mut writer = Writer::create(out, format, &WriteOptions::default()).unwrap();
    documents.into_iter().for_each(|document| writer.write(document).unwrap());
    writer.finish().unwrap().losses.into_iter().map(|loss| loss.what).collect()
}
