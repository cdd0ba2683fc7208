//! `tlink extract`, and `tlink predict` with the ready-made model.

use serde_json::{Value, json};

use crate::ward::{RULES, Ward, line, numbered};

const STORY: &str = "Cough since 3 March. No fever. Will start warfarin. His mother had pyrexia.";

fn entities(note: &Value) -> &[Value] {
    note["entities"].as_array().unwrap()
}

#[test]
fn the_table_has_its_promised_columns_and_a_row_for_each_event() {
    let printed = Ward::new().pipe(line("n1", "p1", "2024-05-10", STORY), &format!("extract - {RULES} --to csv"), 0);
    let header = "patient,note,note_date,section,words,offset_begin,offset_end,doc_time_rel,polarity,modality,subject,\
        start_earliest,start_latest,end_earliest,end_latest,basis,score,concept,standing,date,start_basis,end_basis,conflict,\
        kind,dose,result,reason,reason_begin,reason_end,start_score,end_score,anchor,days_earliest,days_latest,step,name,\
        fingerprint,flags,code,concept_id";
    assert_eq!(printed.out.lines().next(), Some(header));
    let expected =
        ["Cough cough happened", "fever fever negated", "warfarin warfarin planned", "pyrexia fever other-person"];
    assert_eq!(printed.columns("words concept standing"), expected);
    let first = printed.columns("patient note note_date offset_begin offset_end start_earliest start_latest basis");
    assert_eq!(first[0], "p1 n1 2024-05-10 23 28 2024-03-03 2024-03-03 stated");
    assert_eq!(printed.columns("reason")[..2], ["", "No"]);
    assert_eq!(printed.columns("polarity subject")[1..], ["NEG PATIENT", "POS PATIENT", "POS OTHER"]);
}

#[test]
fn no_cell_can_run_as_a_formula() {
    let ward = Ward::new();
    ward.write("terms.csv", "concept,term\n+cough,cough\n");
    let note = json!({"id": "=1+1", "patient": "@p", "text": "- cough\nagain"}).to_string();
    let printed = ward.pipe(note, &format!("extract - {RULES} --to csv --show-text"), 0);
    assert_eq!(printed.columns("patient note concept"), ["'@p '=1+1 '+cough"]);
    assert!(printed.columns("sentence")[0].starts_with("'- cough"), "{}", printed.out);
}

#[test]
fn the_text_marks_what_did_not_happen_and_cannot_command_a_terminal() {
    let note =
        line("n\u{1b}[2J", "p\u{7}", "2024-05-10", &STORY.replace("No fever", "No fever \u{1b}[8m\u{9b}\u{202e}"));
    for flags in ["", "--show-text"] {
        let text = Ward::new().pipe(note.clone(), &format!("extract - {RULES} --to text {flags}"), 0).out;
        assert!(!text.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{202e}'), "{text:?}");
        for (start, event) in
            [("from 2024-03-03", "Cough"), ("NEGATED", "fever"), ("PLANNED", "warfarin"), ("OTHER PERSON", "pyrexia")]
        {
            assert!(text.lines().any(|line| line.trim().starts_with(start) && line.contains(event)), "{text}");
        }
    }
}

#[test]
fn standard_input_can_be_a_note_a_table_or_json() {
    let ward = Ward::new();
    let cases = [
        ("Cough today.\n", &["stdin"][..]),
        ("Report, final\nCough today.", &["stdin"]),
        ("[**2151-7-16**] cough", &["stdin"]),
        ("\u{feff}note_id;text\r\na;Cough\r\nb;Fever\r\n", &["a", "b"]),
        ("\n{\"text\": \"Cough\"}\n{\"text\": \"Fever\"}", &["stdin-1", "stdin-2"]),
        ("[\n {\"id\": \"a\",\n  \"text\": \"Cough\"}\n]", &["a"]),
    ];
    for (input, ids) in cases {
        assert_eq!(ward.pipe(input, &format!("extract - {RULES}"), 0).ids(), ids, "{input}");
    }
    let answers = ward.pipe(format!("junk\n{}", numbered(1)), &format!("extract - {RULES}"), 3).notes();
    assert!(answers.len() == 2 && answers[0]["error"].is_string() && answers[1]["id"] == "n1");
    assert!(ward.pipe("Export\nid,text\na,Cough\n", &format!("extract - {RULES}"), 0).log.contains("--from csv"));
    assert_eq!(ward.pipe(numbered(1), &format!("extract - {RULES} --from text"), 0).ids(), ["stdin"]);
}

#[test]
fn the_date_is_the_notes_own_or_a_doctime_or_the_flag_and_its_lack_is_said_once() {
    let ward = Ward::new();
    let doctime = json!({"id": "d", "type": "DOCTIME", "spans": [[0, 10]]});
    let old = json!({"id": "old", "type": "EVENT", "spans": [[12, 17]]});
    let notes = [
        json!({"text": "Cough yesterday.", "date": "2021-01-02"}),
        json!({"text": "2 May 2022. Cough yesterday.", "entities": [doctime, old]}),
        json!({"text": "Cough yesterday."}),
        json!({"text": "Cough on 3/5/2020."}),
    ];
    let input = String::from_iter(notes.map(|note| format!("{note}\n")));
    let printed = ward.pipe(input.clone(), &format!("extract - {RULES} --date 2023-03-04 --date-order dmy"), 0);
    let value = |note: &Value| entities(note).last().unwrap()["properties"]["Value"].clone();
    assert_eq!(
        Vec::from_iter(printed.notes().iter().map(value)),
        ["2021-01-01", "2022-05-01", "2023-03-03", "2020-05-03"]
    );
    assert!(!printed.out.contains("\"old\"") && !printed.out.contains("DOCTIME") && printed.log.is_empty());
    assert_eq!(ward.pipe(input, &format!("extract - {RULES}"), 0).log.matches("has no date").count(), 1);
}

#[test]
fn the_format_goes_by_the_extension() {
    let ward = Ward::new();
    ward.write("n.jsonl", numbered(1));
    for (out, start) in
        [("a.JSONL", "{"), ("a.csv", "patient,note,"), ("a.tsv", "patient\tnote\t"), ("a.txt", "Note n1")]
    {
        ward.run(&format!("extract n.jsonl {RULES} -o {out}"), 0);
        assert!(ward.text(out).starts_with(start), "{out}");
    }
    ward.run(&format!("extract n.jsonl {RULES} --to anafora -o folder"), 0);
    assert_eq!(entities(&ward.run("convert folder --to jsonl -o -", 0).notes()[0]).len(), 3);
    assert!(ward.run(&format!("extract a.csv {RULES}"), 1).log.contains("table of events"));
}

#[test]
fn bad_usage_says_what_to_do() {
    let ward = Ward::new();
    ward.write("n.txt", "Cough.");
    let cases = [
        ("--no-model", 2, "--terms"),
        (&format!("{RULES} -o out"), 2, "give --to"),
        (&format!("{RULES} --to brat"), 2, "folder"),
        (&format!("{RULES} --date 3/5/24"), 2, "2024-05-13"),
        (&format!("{RULES} --model m"), 2, "--no-model"),
        ("--no-model --terms absent.csv", 1, "absent.csv"),
        (&format!("{RULES} --cues absent.toml"), 1, "absent.toml"),
    ];
    for (flags, code, expected) in cases {
        let printed = ward.run(&format!("extract n.txt {flags}"), code);
        assert!(printed.out.is_empty() && printed.log.contains(expected), "{flags}: {}", printed.log);
    }
}

#[test]
fn every_command_has_an_example_and_completes() {
    let ward = Ward::new();
    let script = ward.run("completions bash", 0).out;
    for command in ["extract", "timeline", "check", "convert", "train", "predict", "evaluate", "completions"] {
        assert!(ward.run(&format!("{command} --help"), 0).out.contains(&format!("\n  tlink {command} ")), "{command}");
        assert!(script.contains(command), "{command}");
    }
}

#[test]
#[cfg(not(feature = "english"))]
fn a_build_with_no_model_works_by_rules_or_says_what_to_do() {
    let ward = Ward::new();
    assert_eq!(ward.pipe("No fever.", "extract - --terms terms.csv --to csv", 0).columns("standing"), ["negated"]);
    for command in ["extract -", "timeline - -o t.html", "predict -"] {
        assert!(ward.pipe("No fever.", command, 2).log.contains("no ready-made model"), "{command}");
    }
}

#[test]
#[cfg(feature = "english")]
fn the_ready_made_model_gives_whole_events_and_the_rules_overrule_it() {
    let ward = Ward::new();
    let text =
        format!("{STORY} BP 120/80 at [**Hospital 12**]. Colonoscopy showed a mass, and biopsy confirmed cancer.");
    let note = ward.pipe(line("n", "p", "2024-05-10", &text), "extract - --terms terms.csv", 0).notes().remove(0);
    let events = Vec::from_iter(entities(&note).iter().filter(|entity| entity["type"] == "EVENT"));
    assert!(events.iter().any(|event| event["properties"]["Concept"].is_null()), "{note}");
    for name in ["DocTimeRel", "Polarity", "ContextualModality", "Subject"] {
        assert!(events.iter().all(|event| event["properties"][name].is_string()), "{name}: {note}");
    }
    let property =
        |words: &str, name: &str| &events.iter().find(|event| event["text"] == words).unwrap()["properties"][name];
    let ruled = [property("fever", "Polarity"), property("warfarin", "DocTimeRel"), property("pyrexia", "Subject")];
    assert_eq!(ruled, ["NEG", "AFTER", "OTHER"]);
    assert!(entities(&note).iter().all(|entity| entity["text"] != "120/80" && entity["text"] != "Hospital"), "{note}");
}

#[test]
#[cfg(feature = "english")]
fn white_space_at_the_end_of_a_note_changes_nothing() {
    let found = |tail: &str| {
        let note = tlink::Document::new("n", format!("Quit smoking in 1990, before a stroke.{tail}"));
        let note = tlink::Extractor::english().unwrap().extract(note).unwrap();
        (note.entities, note.relations)
    };
    assert!(!found("").1.is_empty());
    assert_eq!(found(""), found(" \r\n\n"));
}

#[test]
#[cfg(feature = "english")]
fn predict_fills_in_only_what_the_entities_lack() {
    let entity = |id, kind, span: [usize; 2], own| json!({"id": id, "type": kind, "spans": [span], "properties": own});
    let given = [
        entity("a", "EVENT", [3, 8], json!({"Polarity": "POS"})),
        entity("b", "EVENT", [12, 17], json!({"Polarity": ""})),
        entity("t", "TIMEX3", [18, 27], json!({})),
    ];
    let note =
        json!({"text": "No fever or cough yesterday. Biopsy showed cancer.", "date": "2024-05-10", "entities": given});
    let predict = |flags| Ward::new().pipe(note.to_string(), &format!("predict - {flags}"), 0).notes().remove(0);
    let predicted = predict("--threshold 0");
    let [a, b, time] = entities(&predicted) else { panic!("{predicted}") };
    assert_eq!([&a["properties"]["Polarity"], &b["properties"]["Polarity"]], ["POS", "NEG"]);
    assert!(a["properties"]["DocTimeRel"].is_string() && time["properties"]["Value"] == "2024-05-09", "{predicted}");

    let links = |note: &Value| note["relations"].as_array().unwrap().len();
    let [minimal, closure] = ["--threshold 0 --links minimal", "--threshold 0 --links closure"].map(predict);
    assert!(0 < links(&minimal) && links(&minimal) <= links(&predicted) && links(&predicted) <= links(&closure));
}

#[test]
fn a_columns_flag_names_a_key_of_json() {
    let note = json!({"text": "Cough.", "written": "2024-05-10"}).to_string();
    let printed = Ward::new().pipe(note, &format!("extract - {RULES} --date-column written --to csv"), 0);
    assert_eq!(printed.columns("note_date"), ["2024-05-10"]);
}
