//! Real files, as their publishers distribute them.

use std::path::PathBuf;

use anafora_reader::thyme::{Label, LinkKind, View};
use anafora_reader::{Data, DocumentFiles, Text, find_documents};

fn corpus(name: &str) -> Vec<DocumentFiles> {
    find_documents(PathBuf::from(std::env::var_os("TLINK_DATA").expect("TLINK_DATA is set")).join(name)).unwrap()
}

#[test]
#[ignore = "needs TLINK_DATA"]
fn every_file_survives_writing() {
    let documents = [corpus("thyme-annotations"), corpus("format-samples")].concat();
    let files: Vec<_> = documents.iter().flat_map(|document| &document.annotations).collect();
    assert_eq!(files.len(), 310);
    for file in files {
        let data = file.read().unwrap();
        let xml = data.to_xml().unwrap();
        assert!(Data::parse(&xml).unwrap() == data, "{}", file.path.display());
        // Equality alone would miss an element that reading drops.
        let elements = |xml: &str| xml.matches("</").count() + xml.matches("/>").count();
        assert_eq!(elements(&xml), elements(&std::fs::read_to_string(&file.path).unwrap()), "{}", file.path.display());
    }
}

#[test]
#[ignore = "needs TLINK_DATA"]
fn thyme_dev_has_its_published_links() {
    let (mut notes, mut contains, mut aspectual) = (0, 0, 0);
    for document in corpus("thyme-annotations/Dev").iter().filter(|document| document.name.contains("_clinic_")) {
        for file in document.annotations.iter().filter(|file| file.schema.as_deref() == Some("Temporal-Relation")) {
            let data = file.read().unwrap();
            let links = View::new(&data).links;
            notes += 1;
            contains += links.iter().filter(|link| link.label == Label::Contains).count();
            aspectual += links.iter().filter(|link| link.kind == LinkKind::Aspectual).count();
        }
    }
    assert_eq!((notes, contains, aspectual), (98, 6215, 259));
}

/// Eleven of cTAKES' notes were annotated with CRLF line ends, and are published with LF.
#[test]
#[ignore = "needs TLINK_DATA"]
fn carriage_returns_count_in_real_files() {
    let mut need_crlf = Vec::new();
    for document in corpus("format-samples/ctakes") {
        let entities = document.annotations[0].read().unwrap().entities;
        let is_trimmed = |words: String| words.trim() == words;
        let fits = |text: &Text| entities.iter().all(|entity| text.words(&entity.spans).is_some_and(is_trimmed));
        let crlf = std::fs::read_to_string(document.text.as_ref().unwrap()).unwrap().replace('\n', "\r\n");
        if !fits(&document.read_text().unwrap().unwrap()) && fits(&Text::new(&crlf)) {
            need_crlf.push(document.name);
        }
    }
    assert_eq!(need_crlf.len(), 11, "{need_crlf:?}");
}
