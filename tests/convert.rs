//! `tlink convert`.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::tlink;

fn note() -> Value {
    json!({"id": "n1", "text": "Colonoscopy on 3 May found a polyp.",
        "entities": [
            {"id": "e1", "type": "EVENT", "spans": [[0, 11]], "text": "Colonoscopy", "properties": {"Polarity": "POS"}},
            {"id": "t2", "type": "TIMEX3", "spans": [[15, 20]], "text": "3 May", "properties": {}}],
        "relations": [{"id": "r1", "type": "TLINK", "label": "CONTAINS", "source": "t2", "target": "e1"}]})
}

/// A folder with one file.
fn holding(name: &str, content: impl AsRef<[u8]>) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join(name), content).unwrap();
    folder
}

/// Runs in `folder`, expects `code`, and gives standard output and standard error.
#[track_caller]
fn convert(folder: impl AsRef<Path>, arguments: &str, code: i32) -> (String, String) {
    let run = tlink().current_dir(folder).arg("convert").args(arguments.split(' ')).assert().code(code);
    let output = run.get_output().clone();
    (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_note_passes_through_every_format() {
    let folder = holding("in.jsonl", note().to_string());
    let same = convert(&folder, "in.jsonl --to jsonl -o -", 0);
    assert_eq!((serde_json::from_str::<Value>(&same.0).unwrap(), same.1.as_str()), (note(), ""));

    convert(&folder, "in.jsonl --to xmi -o x", 0);
    convert(&folder, "x --to anafora -o a --annotator maria", 0);
    assert!(folder.path().join("a/n1/n1.Temporal-Relation.maria.completed.xml").exists());
    assert_eq!(convert(&folder, "a --to brat -o b", 0), (String::new(), "wrote 1 document to b\n".into()));
    let expected = note().to_string().replace("e1", "T1").replace("t2", "T2").replace("r1", "R1");
    let back: Value = serde_json::from_str(&convert(&folder, "b --to jsonl -o -", 0).0).unwrap();
    assert_eq!(back, serde_json::from_str::<Value>(&expected).unwrap());
}

#[test]
fn anafora_tasks_come_with_their_schema_and_keep_their_spans_after_an_emoji() {
    let shifted = note().to_string().replace("Colonoscopy on", "😀 Colonoscopy on");
    let folder = holding("in.jsonl", shifted.replace("[0,11]", "[2,13]").replace("[15,20]", "[17,22]"));
    let log = convert(&folder, "in.jsonl --to anafora --annotator preannotation -o tasks", 0).1;
    assert_eq!(log, "wrote 1 document to tasks\n");
    let file = |name: &str| fs::read_to_string(folder.path().join("tasks").join(name)).unwrap();
    assert!(file("n1/n1.Temporal-Relation.preannotation.completed.xml").contains("<span>3,14</span>"));
    assert!(file("temporal-schema.xml").contains(r#"<relation type="TLINK""#));
    let (back, log) = convert(&folder, "tasks --to jsonl -o -", 0);
    let back: Value = serde_json::from_str(&back).unwrap();
    assert_eq!((&back["entities"][0]["spans"], log.as_str()), (&json!([[2, 13]]), ""));
}

#[test]
fn warnings_go_to_standard_error_unless_quiet() {
    let mut note = note();
    (note["relations"][0]["target"], note["patient"]) = (json!("e9"), json!("p1"));
    let folder = holding("in.jsonl", note.to_string());
    let expected = "warning: in.jsonl:1: link r1 names the missing entity e9\n\
        wrote 1 document to b\n";
    assert_eq!(convert(&folder, "in.jsonl --to brat -o b", 0).1, expected);
    assert!(convert(&folder, "in.jsonl --to brat -o b -q", 1).1.contains("--force"));
    assert_eq!(convert(&folder, "in.jsonl --to brat -o b -q --force --threads 1", 0).1, "");
}

#[test]
fn bad_data_leaves_no_output() {
    let folder = holding("in.jsonl", format!("{}\n{{\"text\": \n", note()));
    assert!(convert(&folder, "in.jsonl --to anafora -o out", 1).1.starts_with("error: in.jsonl:2: not valid JSON"));
    assert!(convert(&folder, "absent --to anafora -o out", 1).1.starts_with("error: absent: "));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn bad_usage_exits_2() {
    let folder = holding("n.txt", "x");
    for flags in
        ["--to csv -o o", "--to brat -o -", "--to brat -o o --encoding x", "--to anafora -o o --annotator ../x"]
    {
        assert!(convert(&folder, &format!("n.txt {flags}"), 2).1.starts_with("error: "), "{flags}");
    }
}

#[test]
fn a_table_is_read_as_the_flags_say() {
    let folder = holding("t.csv", b"Nr;Tag;Wer;Art;Befund\n7;01.02.2024;p;a;\xd6dem\n8;01.02.2024;p;b;x\n");
    let flags = "--text-column Befund --id-column Nr --date-column Tag --patient-column Wer --where Art=a";
    let line = convert(&folder, &format!("t.csv --to jsonl -o - {flags} --date-order dmy --encoding latin1"), 0).0;
    let expected =
        r#"{"id":"7","text":"Ödem","date":"2024-02-01","date_order":"dmy","patient":"p","entities":[],"relations":[]}"#;
    assert_eq!(line.trim_end(), expected);
}

#[test]
fn reads_standard_input() {
    let expected = "{\"id\":\"stdin\",\"text\":\"pain\",\"entities\":[],\"relations\":[]}\n";
    tlink().args(["convert", "-", "--to", "jsonl", "-o", "-"]).write_stdin("pain").assert().success().stdout(expected);
}

#[test]
fn a_closed_pipe_is_success() {
    let folder = holding("n.txt", "word ".repeat(100_000));
    let mut command = Command::new(env!("CARGO_BIN_EXE_tlink"));
    command.current_dir(&folder).args(["convert", "n.txt", "--to", "jsonl", "-o", "-"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}
