//! `tlink timeline`.

use serde_json::json;

use crate::ward::{RULES, Ward, line};

const DATES: &str = "patient concept first last";

fn notes() -> [String; 4] {
    [
        line("a1", "=a", "2024-05-10", "He started warfarin on 3 May. No fever."),
        line("b1", "b", "2024-01-20", "Fever on 2 January. Will start warfarin. Her mother had a cough in 2001."),
        line("a2", "=a", "2024-08-01", "Warfarin was stopped on 9 July."),
        line("b2", "b", "2024-03-01", "Pyrexia on 5 February."),
    ]
}

fn ward() -> Ward {
    let ward = Ward::new();
    ward.write("notes.jsonl", notes().concat());
    ward
}

#[test]
fn gives_first_and_last_dates_only_for_what_happened() {
    let printed = ward().run(&format!("timeline notes.jsonl {RULES} --to csv"), 0);
    assert!(printed.out.starts_with("patient,concept,first,last,first_note,first_offset_begin,first_offset_end,"));
    let expected = [
        "'=a fever  ",
        "'=a warfarin 2024-05-03 2024-07-09",
        "b cough  ",
        "b fever 2024-01-02 2024-02-05",
        "b warfarin  ",
    ];
    assert_eq!(printed.columns(DATES), expected);
    assert_eq!(printed.columns("first_note first_offset_begin first_offset_end last_note")[1], "a1 34 42 a2");
    assert_eq!(printed.columns("mentions happened")[..2], ["1 0", "2 2"]);
}

#[test]
fn extracts_output_in_any_form_and_order_gives_the_same_table() {
    let ward = ward();
    let expected = ward.run(&format!("timeline notes.jsonl {RULES}"), 0).out;
    ward.write("backwards.jsonl", String::from_iter(notes().into_iter().rev()));
    for out in ["e.jsonl", "e.csv", "e.tsv", "e.csv.gz"] {
        ward.run(&format!("extract backwards.jsonl {RULES} --show-text -o {out}"), 0);
        assert_eq!(ward.run(&format!("timeline {out} --no-model"), 0).out, expected, "{out}");
        assert_eq!(
            ward.pipe(std::fs::read(ward.path(out)).unwrap(), "timeline - --no-model", 0).out,
            expected,
            "{out}"
        );
    }
    assert_eq!(ward.run(&format!("timeline e.jsonl {RULES}"), 0).out, expected);

    for (part, note) in notes().into_iter().enumerate() {
        ward.pipe(note, &format!("extract - {RULES} -o parts/{part}.csv"), 0);
    }
    assert_eq!(ward.run("timeline parts --no-model", 0).out, expected);
    let joined = String::from_iter((0..4).map(|part| ward.text(&format!("parts/{part}.csv"))));
    let resaved = format!("\u{feff}{}", joined.replace(',', ";").replace('\n', "\r\n;;\r\n").replace("false", "FALSE"));
    assert_eq!(ward.pipe(resaved, "timeline - --no-model", 0).out, expected);
}

#[test]
fn new_terms_replace_those_of_the_extraction() {
    let ward = ward();
    ward.run(&format!("extract notes.jsonl {RULES} -o e.jsonl"), 0);
    ward.write("terms.csv", "concept,term\nhot,pyrexia\n");
    assert_eq!(ward.run(&format!("timeline e.jsonl {RULES}"), 0).columns(DATES), ["b hot 2024-02-05 2024-02-05"]);
}

#[test]
fn a_corpus_keeps_its_own_properties_and_links() {
    let entities = [
        json!({"id": "e", "type": "EVENT", "spans": [[3, 8]], "properties": {"Polarity": "POS"}}),
        json!({"id": "f", "type": "EVENT", "spans": [[13, 18]]}),
        json!({"id": "t", "type": "TIMEX3", "spans": [[29, 34]]}),
    ];
    let link = json!({"id": "r", "label": "CONTAINS", "source": "t", "target": "e"});
    let note = json!({"text": "No fever. No cough. That was 3 May.", "date": "2024-05-10", "patient": "p",
        "entities": entities, "relations": [link]});
    let printed = Ward::new().pipe(note.to_string(), &format!("timeline - {RULES}"), 0);
    assert_eq!(printed.columns("concept first happened"), ["cough  0", "fever 2024-05-03 1"]);
}

#[test]
fn the_page_holds_the_chosen_patients_notes() {
    let ward = ward();
    ward.run(&format!("timeline notes.jsonl {RULES} --patient b -o t.html"), 0);
    let page = ward.text("t.html");
    assert!(page.to_lowercase().starts_with("<!doctype html>") && page.contains("Pyrexia") && !page.contains("9 July"));
    assert!(ward.run(&format!("timeline notes.jsonl {RULES} -o t.html"), 1).log.contains("--force"));
    assert!(ward.run(&format!("timeline notes.jsonl {RULES} --patient z -o z.html"), 1).log.contains("--patient"));
}

#[test]
fn what_is_missing_is_said_and_nothing_is_left() {
    let ward = ward();
    ward.run(&format!("extract notes.jsonl {RULES} -o e.csv"), 0);
    ward.write("narrow.csv", ward.text("e.csv").replace("standing", "status"));
    let cases = [
        ("notes.jsonl -o out.csv", 2, "--terms"),
        ("notes.jsonl -o out.html", 2, "--terms"),
        ("notes.jsonl -o out.pdf", 2, "give --to"),
        ("e.csv -o out.html", 2, "without their notes"),
        ("narrow.csv -o out.csv", 1, "lacks the column standing"),
    ];
    let before = ward.bytes("");
    for (arguments, code, expected) in cases {
        let log = ward.run(&format!("timeline --no-model {arguments}"), code).log;
        assert!(log.contains(expected) && ward.bytes("") == before, "{arguments}: {log}");
    }
}

#[test]
fn a_bad_row_of_events_is_listed_and_passed_over() {
    let ward = ward();
    let events = ward.run(&format!("extract notes.jsonl {RULES} --to csv"), 0).out;
    ward.write("e.csv", events.replace("2024-02-05", "05/02/2024"));
    let printed = ward.run("timeline e.csv --no-model", 3);
    assert!(printed.log.contains("e.csv:8: ") && !printed.log.contains("05/02"), "{}", printed.log);
    assert_eq!(printed.columns(DATES)[3], "b fever 2024-01-02 2024-01-02");
}

#[test]
#[cfg(feature = "english")]
fn with_the_model_raw_notes_give_what_their_extraction_gives() {
    let ward = Ward::new();
    ["notes.csv", "terms.csv"].iter().for_each(|name| ward.copy(&format!("data/examples/{name}"), name));
    let direct = ward.run("timeline notes.csv --terms terms.csv", 0);
    assert!(direct.columns("patient concept first").contains(&"B warfarin 2023-11-03".into()), "{}", direct.out);
    for format in ["jsonl", "csv"] {
        let extracted = ward.run(&format!("extract notes.csv --terms terms.csv --to {format}"), 0).out;
        assert_eq!(ward.pipe(extracted, "timeline -", 0).out, direct.out, "{format}");
    }
}

#[test]
fn an_order_of_dates_that_extracted_notes_would_ignore_is_refused() {
    let ward = Ward::new();
    ward.pipe(line("n", "p", "2024-02-01", "Fever on 3/4/2023."), &format!("extract - {RULES} -o e.jsonl"), 0);
    assert!(ward.run("timeline e.jsonl --no-model --date-order dmy", 2).log.contains("give that flag to extract"));
    assert_eq!(ward.run("timeline e.jsonl --no-model --date-order mdy", 0).columns("first"), ["2023-03-04"]);
}
