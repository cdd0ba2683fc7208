use tlink_document::{Entity, Span};
use tlink_formats::Error;

use crate::*;

fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        fs::read_dir(folder).unwrap().map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn ids_neither_escape_nor_overwrite() {
    let long = "é".repeat(300);
    let ids = ["../up", "/etc/x", "..", "", "a", "A", "a", "a-2", "c:\\x", "NUL", "x@y", "t.csv", "x\0", &long];
    let notes: Vec<_> = ids.iter().enumerate().map(|(number, id)| Document::new(*id, number.to_string())).collect();
    for format in [Format::Anafora, Format::Brat, Format::Xmi] {
        let root = TempDir::new().unwrap();
        let losses = write_all(&root.path().join("out"), format, &notes);
        assert!(
            losses.iter().any(|loss| loss.contains("suffix")) && losses.iter().any(|loss| loss.contains("file name"))
        );
        assert_eq!(names(root.path()), ["out"]);
        let all = read_all(root.path().join("out"), &ReadOptions::default()).unwrap();
        let mut numbers: Vec<usize> = all.iter().map(|parsed| parsed.document.text.parse().unwrap()).collect();
        numbers.sort();
        assert_eq!(numbers, Vec::from_iter(0..ids.len()), "{format}");
    }
}

#[test]
fn output_takes_its_name_only_when_whole() {
    for &format in Format::WRITABLE {
        let root = TempDir::new().unwrap();
        let create = || Writer::create(root.path().join("out"), format, &WriteOptions::default());
        let mut writer = create().unwrap();
        writer.write(&Document::new("n", "x")).unwrap();
        assert!(!root.path().join("out").exists() && names(root.path()).len() == 1);
        assert!(format == Format::Jsonl || create().is_err_and(|error| error.to_string().contains("another run")));
        let mut broken = Document::new("m", "x");
        broken.entities.push(Entity::new("e", "EVENT", [Span::new(0, 9)]));
        assert!(writer.write(&broken).is_err());
        drop(writer);
        assert!(names(root.path()).is_empty());
    }
}

#[test]
fn only_force_replaces_files_and_it_spares_the_others() {
    let root = folder(&[("out/n.txt", "old"), ("out/mine.md", "mine"), ("out.jsonl", "old")]);
    let mut force = WriteOptions::default();
    force.force = true;
    for (name, format, file) in [("out", Format::Brat, "out/n.txt"), ("out.jsonl", Format::Jsonl, "out.jsonl")] {
        let out = root.path().join(name);
        assert!(matches!(Writer::create(&out, format, &WriteOptions::default()), Err(Error::Exists { .. })));
        let mut writer = Writer::create(&out, format, &force).unwrap();
        writer.write(&Document::new("n", "new")).unwrap();
        assert_eq!(fs::read_to_string(root.path().join(file)).unwrap(), "old");
        writer.finish().unwrap();
        assert!(fs::read_to_string(root.path().join(file)).unwrap().contains("new"));
    }
    assert_eq!(names(&root.path().join("out")), ["annotation.conf", "mine.md", "n.ann", "n.txt"]);
}

#[test]
fn clears_what_a_killed_run_left_but_not_a_folder_of_the_same_name() {
    let root = folder(&[("a.partial/.tlink-partial", ""), ("a.partial/output/old.txt", ""), ("b.partial/mine", "")]);
    write_all(&root.path().join("a"), Format::Brat, []);
    assert!(Writer::create(root.path().join("b"), Format::Brat, &WriteOptions::default()).is_err());
    assert_eq!(names(root.path()), ["a", "b.partial"]);
    assert_eq!(names(&root.path().join("a")), ["annotation.conf"]);
}

#[test]
fn anafora_ids_are_well_formed_and_offsets_can_be_utf16() {
    let mut note = Document::new("n", "😀 pain");
    note.entities.extend(["T7", "e7", "pain & co"].map(|id| Entity::new(id, "EVENT", [Span::new(2, 6)])));
    let (out, mut options) = (TempDir::new().unwrap(), WriteOptions::default());
    (options.annotator, options.utf16) = ("maria".into(), true);
    let mut writer = Writer::create(&out, Format::Anafora, &options).unwrap();
    writer.write(&note).unwrap();
    assert!(writer.finish().unwrap().losses.is_empty());
    let data = anafora_reader::Data::read(out.path().join("n/n.Temporal-Relation.maria.completed.xml")).unwrap();
    let ids: Vec<_> = data.entities.iter().map(|entity| entity.id.as_str()).collect();
    assert_eq!(ids, ["7@e@n@maria", "1@e@n@maria", "2@e@n@maria"]);
    assert_eq!(data.entities[0].spans, [anafora_reader::Span::new(3, 7)]);
}
