//! Real corpora, there and back.

use std::path::PathBuf;

use tlink_formats::Regex;

use crate::anafora::assert_anafora_opens;
use crate::brat::assert_brat_verifies;
use crate::round_trip::renumbered;
use crate::*;

fn data(path: &str) -> PathBuf {
    Path::new(&std::env::var_os("TLINK_DATA").expect("TLINK_DATA")).join(path)
}

/// Reads a corpus, and checks that each of the formats gives it back.
fn survives(path: &str, options: &ReadOptions, formats: &[Format]) -> Vec<Parsed> {
    let all = read_all(data(path), options).unwrap();
    for &format in formats {
        let root = TempDir::new().unwrap();
        let out = root.path().join("out.jsonl");
        assert_eq!(write_all(&out, format, all.iter().map(|parsed| &parsed.document)), [""; 0], "{path} as {format}");
        match format {
            Format::Anafora => assert_anafora_opens(&out),
            Format::Brat => assert_brat_verifies(&out),
            _ => {}
        }
        let back = read_all(out, &crate::options(|o| o.allow_missing_text = options.allow_missing_text)).unwrap();
        assert_eq!(ids(&back), ids(&all));
        for (before, after) in all.iter().zip(&back) {
            // JSON gathers the values of a repeated name.
            let json = |parsed: &Parsed| serde_json::to_string(&renumbered(&parsed.document)).unwrap();
            assert!(json(before) == json(after), "{} as {format}", before.path.display());
        }
    }
    all
}

#[test]
#[ignore = "needs TLINK_DATA"]
fn thyme() {
    let without_text =
        |pattern| options(|o| (o.allow_missing_text, o.xml_name_regex) = (true, Regex::new(pattern).ok()));
    let formats = [Format::Anafora, Format::Jsonl];
    let all = survives("thyme-annotations/Dev", &without_text("_clinic_.*Temporal-Relation"), &formats);
    let links = all.iter().flat_map(|parsed| &parsed.document.relations);
    assert_eq!((all.len(), links.filter(|link| link.label == "CONTAINS").count()), (98, 6215));
    assert_eq!(survives("thyme-annotations/Dev", &without_text("Coreference"), &formats).len(), 102);
    assert_eq!(survives("thyme-annotations/Dev", &without_text("UMLS"), &formats).len(), 44);
}

#[test]
#[ignore = "needs TLINK_DATA"]
fn scienceie() {
    for (part, count) in [("train", 350), ("dev", 50), ("test", 100)] {
        let all = survives(&format!("scienceie/{part}"), &ReadOptions::default(), &[Format::Brat, Format::Jsonl]);
        assert_eq!((all.len(), all.iter().flat_map(findings).collect::<Vec<_>>()), (count, vec![]));
    }
}

#[test]
#[ignore = "needs TLINK_DATA"]
fn samples_from_the_tools() {
    for tutorial in ["bio", "news"] {
        let path = format!("format-samples/brat/tutorials/{tutorial}");
        assert_eq!(survives(&path, &ReadOptions::default(), &[Format::Brat, Format::Jsonl]).len(), 13);
    }
    let path = "format-samples/ctakes/anafora_annotated";
    let notes = survives(path, &ReadOptions::default(), &[Format::Anafora, Format::Jsonl]);
    // These were annotated with CRLF line ends, which their repository has since changed.
    let mended = notes.iter().filter(|note| findings(note).iter().any(|finding| finding.contains("CRLF")));
    assert_eq!((notes.len(), mended.count()), (15, 11));
    assert!(notes.iter().flat_map(findings).all(|finding| finding.contains("CRLF")));
    // Their types have slashes, and are events where they have arguments and entities where they have none.
    let out = TempDir::new().unwrap();
    write_all(out.path(), Format::Brat, notes.iter().map(|note| &note.document));
    assert_brat_verifies(out.path());
    let both = read_all(data("format-samples/anafora"), &options(|o| o.every_annotation_file = true)).unwrap();
    assert_eq!(ids(&both), ["doc22", "doc22"]);
}
