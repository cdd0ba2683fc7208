use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use tlink_formats::limits::DOCUMENT_BYTES;

use crate::*;

fn gzip(content: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(content.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn reads_notes_in_order_and_leaves_the_litter() {
    let files = folder(&[
        ("b.TXT", "\u{feff}x\r\n"),
        ("a 1.2.txt", "x"),
        ("c.1/c.1", "x"),
        ("sub/d", "x"),
        (".DS_Store", "\0"),
        ("._b.TXT", "\0"),
        ("__MACOSX/e.txt", "\0"),
        ("README.txt", "x"),
        ("scan.pdf", "x"),
    ]);
    let reader = read(&files, &ReadOptions::default()).unwrap();
    let (all, unread): (Vec<_>, Vec<_>) = reader.partition(Result::is_ok);
    assert!(matches!(&unread[..], [Err(tlink_formats::Error::Unread { path, .. })] if path.ends_with("scan.pdf")));
    let all = Vec::from_iter(all.into_iter().flatten());
    assert_eq!((ids(&all), all[1].document.text.as_str()), (vec!["a 1.2", "b", "c.1", "d"], "x\r\n"));
}

#[test]
fn bare_notes_beside_annotated_ones_are_read_unless_it_is_a_corpus() {
    let files = folder(&[("a.TXT", "x"), ("a.ANN", "T1\tX 0 1\tx"), ("split.txt", "a"), ("annotation.conf", "")]);
    assert_eq!(ids(&read_all(&files, &ReadOptions::default()).unwrap()), ["a", "split"]);
    let reader = read(&files, &ReadOptions::corpus()).unwrap();
    assert!(matches!(reader.findings(), [finding] if finding.message.ends_with("split.txt")));
    assert_eq!(reader.count(), 1);
    assert_eq!(ids(&read_all(&files, &options(|o| o.format = Some(Format::Text))).unwrap()), ["a", "split"]);
}

#[test]
fn an_empty_folder_is_an_error() {
    assert_refused(&[(".DS_Store", "")], "no documents found");
    assert_refused(&[("n.jsonl", "\n")], "no documents found");
}

#[test]
fn gzip_is_read_to_its_last_member_and_must_be_whole() {
    let joined = [gzip("id,text\n1,a\n"), gzip("2,b\n")].concat();
    let files = folder(&[("n.txt.gz", gzip("x")), ("t.CSV.GZ", joined.clone())]);
    assert_eq!(ids(&read_all(files, &ReadOptions::default()).unwrap()), ["n", "1", "2"]);
    assert_refused(&[("t.csv.gz", &joined[..joined.len() - 9])], "t.csv.gz");
}

#[test]
fn another_encoding_must_be_named() {
    for (name, content) in
        [("n.txt", &b"\ncaf\xe9"[..]), ("n.csv", b"text\ncaf\xe9"), ("n.jsonl", b"\n{\"text\":\"caf\xe9\"}")]
    {
        assert_refused(&[(name, content)], &format!("{name}:2: not UTF-8 text: name its encoding, as in --encoding"));
        let all = read_all(folder(&[(name, content)]), &options(|o| o.encoding = "latin1".parse().unwrap())).unwrap();
        assert_eq!(all[0].document.text.trim(), "café");
    }
    let utf16: Vec<u8> = "text\na".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_refused(&[("n.txt", &utf16)], "--encoding");
    assert_refused(&[("n.csv", &utf16)], "--encoding");
}

#[test]
fn a_document_past_the_limit_is_refused() {
    for (name, start) in [("n.txt", "note"), ("n.jsonl", "{\"text\": \""), ("n.csv", "text\n\"")] {
        let files = folder(&[(name, start)]);
        let file = fs::File::options().write(true).open(files.path().join(name)).unwrap();
        file.set_len(DOCUMENT_BYTES as u64 + (1 << 20)).unwrap();
        assert!(read_all(&files, &ReadOptions::default()).unwrap_err().ends_with("limit of 64 MiB"), "{name}");
    }
}

#[test]
fn json_lines_go_on_after_one_past_the_limit() {
    let files = folder(&[("n.jsonl", &("x".repeat(DOCUMENT_BYTES + 9) + "\n{\"text\": \"a\"}"))]);
    let mut reader = tlink_formats::read(&files, &ReadOptions::default()).unwrap();
    assert_eq!(reader.remaining(), None);
    assert!(reader.next().unwrap().is_err());
    assert_eq!(reader.next().unwrap().unwrap().line, Some(2));
}

#[test]
fn a_document_named_like_litter_is_written_so_that_it_is_read_back() {
    let documents = ["~$a", ".b", "c.xml"].map(|id| Document::new(id, "x"));
    for format in [Format::Anafora, Format::Brat, Format::Xmi] {
        let out = TempDir::new().unwrap();
        write_all(out.path(), format, &documents);
        assert_eq!(ids(&read_all(&out, &ReadOptions::default()).unwrap()), ["_.b", "_~$a", "c.xml"], "{format}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_back_to_the_folder_is_passed_over() {
    let files = folder(&[("sub/a.txt", "x")]);
    std::os::unix::fs::symlink(files.path(), files.path().join("sub/loop")).unwrap();
    assert_eq!(ids(&read_all(&files, &ReadOptions::default()).unwrap()), ["a"]);
}
