//! Short invented notes, each with one kind of wording and its model-labelled answer, through the ready-made model.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use tlink::{Document, Extractor, Terms};

/// Cells of a row. `a|b` allows either.
type Cells = BTreeMap<String, String>;

#[derive(Deserialize)]
struct Case {
    kind: String,
    /// A note of 10 May 2024.
    text: String,
    /// Some event has each of these.
    #[serde(default)]
    rows: Vec<Cells>,
    /// No event has any of these.
    #[serde(default)]
    absent: Vec<Cells>,
}

/// The kinds of the cases that fail, and the number of cases.
fn failures(cases: &str) -> (Vec<String>, usize) {
    let extractor = Extractor::english().unwrap();
    let fails = |Case { text, rows, absent, .. }: &Case| {
        let terms =
            Terms::from_iter(rows.iter().chain(absent).map(|row| (row["concept"].clone(), row["concept"].clone())));
        let mut note = Document::new("n", text);
        note.date = Some("2024-05-10".into());
        let found =
            serde_json::to_value(tlink::events(&extractor.clone().terms(terms).extract(note).unwrap())).unwrap();
        let fits = |row: &Value, (name, wanted): (&String, &String)| {
            wanted.split('|').any(|own| own == row[name].as_str().unwrap_or(""))
        };
        let has = |cells: &Cells| found.as_array().unwrap().iter().any(|row| cells.iter().all(|cell| fits(row, cell)));
        !rows.iter().all(has) || absent.iter().any(has)
    };
    let all = Vec::from_iter(cases.lines().map(|line| serde_json::from_str::<Case>(line).unwrap()));
    (all.iter().filter(|case| fails(case)).map(|case| case.kind.clone()).collect(), all.len())
}

#[test]
fn wording_gives_the_right_standing() {
    let (failed, all) = failures(include_str!("cases/wording.jsonl"));
    assert!(failed.len() * 100 <= all * 6, "{failed:#?}");
}

#[test]
fn a_story_gives_the_right_dates() {
    let (failed, all) = failures(include_str!("cases/story.jsonl"));
    assert!(failed.len() * 100 <= all * 12, "{failed:#?}");
}
