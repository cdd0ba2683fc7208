//! What other systems take from a run: kept columns, OMOP's table, and an answer to every line.

use std::io::{BufRead, BufReader, Read, Write};

use serde_json::{Value, json};

use crate::ward::{RULES, SECRET, Ward, line, numbered};

fn ward() -> Ward {
    let ward = Ward::new();
    let notes = "id,patient,date,text,visit,Kind\n\
        1,a,2024-05-10,Started warfarin in March 2024. No fever.,v1,=letter\n\
        2,a,2024-06-20,Warfarin was stopped on 3 June.,v2,call\n\
        1,b,2024-06-20,She has a cough.,v3,None\n";
    ward.write("notes.csv", notes);
    ward
}

#[test]
fn a_kept_column_reaches_every_table() {
    let (ward, keep) = (ward(), "--keep visit --keep kind");
    let events = ward.run(&format!("extract notes.csv {RULES} {keep} --to csv"), 0);
    assert_eq!(events.columns("visit kept_kind"), ["v1 '=letter", "v1 '=letter", "v2 call", "v3 None"]);
    ward.write("events.csv", events.out);
    for input in [format!("notes.csv {RULES}"), "events.csv --no-model".into()] {
        let first = ward.run(&format!("timeline {input} {keep}"), 0);
        assert_eq!(first.columns("concept visit last_visit"), ["fever  ", "warfarin v1 v2", "cough v3 v3"]);
        let episodes = ward.run(&format!("timeline {input} {keep} --to episodes"), 0);
        assert_eq!(episodes.columns("visit end_visit kept_kind end_kind")[0], "v1 v2 '=letter call");
    }
    let lines = "{\"text\": \"Cough.\"}\n{\"text\": \"Fever.\", \"visit\": 12}\n";
    assert_eq!(ward.pipe(lines, &format!("extract - {RULES} --keep visit --to csv"), 0).columns("visit"), ["", "12"]);
}

#[test]
fn a_column_that_cannot_be_kept_is_refused() {
    let ward = ward();
    ward.write("n.txt", "Cough.");
    ward.write("n.jsonl", numbered(1));
    for (arguments, code) in [
        ("extract notes.csv -o e.csv", 1),
        ("extract n.txt -o e.csv", 1),
        ("extract n.jsonl -o e.csv", 1),
        ("extract notes.csv -o e.jsonl", 2),
        ("timeline notes.csv -o t.html", 2),
    ] {
        let log = ward.run(&format!("{arguments} {RULES} --keep ward"), code).log;
        assert!(log.contains("--keep") && !ward.path("e.csv").exists(), "{arguments}: {log}");
    }
}

#[test]
fn note_nlp_has_numbered_rows_and_a_snippet_only_if_asked() {
    let (ward, omop) = (ward(), format!("extract notes.csv {RULES} --where patient=a --to omop"));
    let rows = ward.run(&omop, 0);
    assert_eq!(
        rows.columns("note_nlp_id note_id offset lexical_variant term_exists snippet"),
        ["1 1 8 warfarin Y ", "2 1 35 fever N ", "3 2 0 Warfarin Y "]
    );
    assert_eq!(rows.columns("term_temporal")[0], "past");
    let modifiers = rows.columns("term_modifiers");
    assert!(modifiers[0].contains(";start_earliest=2024-03-01;start_latest=2024-03-31;start_precision=month;"));
    assert!(modifiers[1].starts_with("standing=negated;negation=true;"));
    let more = ward.run(&format!("{omop} --show-text --first-id 41 --keep visit"), 0);
    assert_eq!(more.columns("note_nlp_id snippet visit")[1], "42 No fever. v1");

    ward.run(&format!("{omop} -o nlp.csv.gz"), 0);
    let (zipped, mut unzipped) = (std::fs::File::open(ward.path("nlp.csv.gz")).unwrap(), String::new());
    flate2::read::MultiGzDecoder::new(zipped).read_to_string(&mut unzipped).unwrap();
    assert_eq!(unzipped.lines().count(), 4);
}

#[test]
fn note_nlp_passes_over_a_note_whose_id_is_no_number() {
    let notes = line(SECRET, "p", "2024-05-10", "Cough.") + &line("5", "p", "2024-05-10", "Fever.");
    let printed = Ward::new().pipe(notes, &format!("extract - {RULES} --to omop"), 3);
    assert_eq!(printed.columns("note_nlp_id note_id"), ["1 5"]);
    assert!(printed.log.contains("--id-column"), "{}", printed.log);
}

#[test]
fn a_bad_line_is_answered_before_the_next_comes() {
    let ward = Ward::new();
    let mut child = ward.start(&format!("extract - {RULES} --from jsonl"));
    let (mut input, mut output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for (note, id, is_bad) in [
        (format!("{SECRET}\n"), Value::Null, true),
        (line("undatable", "p", "2024-02-30", "Cough."), json!("undatable"), true),
        (line("huge", "p", "2024-05-10", &"x".repeat(3 << 20)), json!("huge"), true),
        (numbered(1), json!("n1"), false),
    ] {
        input.write_all(note.as_bytes()).unwrap();
        let text = output.next().unwrap().unwrap();
        let answer: Value = serde_json::from_str(&text).unwrap();
        assert_eq!((&answer["id"], answer["error"].is_string(), text.contains(SECRET)), (&id, is_bad, !is_bad));
    }
    drop(input);
    assert_eq!(child.wait().unwrap().code(), Some(3));
}

#[test]
fn such_an_answer_is_kept_from_a_file_and_does_no_harm_to_a_pipeline() {
    let (ward, notes) = (Ward::new(), line("undatable", "p", "2024-02-30", "Cough.") + &numbered(1));
    let answers = ward.pipe(notes.clone(), &format!("extract - {RULES}"), 3).out;
    ward.pipe(notes, &format!("extract - {RULES} -o e.jsonl"), 3);
    assert_eq!((answers.lines().count(), ward.text("e.jsonl").lines().count()), (2, 1));
    let piped = ward.pipe(answers, "timeline - --no-model", 0);
    assert_eq!(piped.out, ward.run("timeline e.jsonl --no-model", 0).out);
    assert!(piped.log.contains("-:1: "), "{}", piped.log);
}
