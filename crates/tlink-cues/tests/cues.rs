//! The rules' verdicts, and files that extend them.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tlink_cues::Cues;
use tlink_document::{Document, Entity, Span};

static ENGLISH: LazyLock<Cues> = LazyLock::new(Cues::english);

/// The values that say that an event did not happen to the patient.
const APART: [&str; 6] = ["NEG", "AFTER", "HEDGED", "HYPOTHETICAL", "GENERIC", "OTHER"];

/// The note that a case describes, and the values that it expects of each event.
fn parse(case: &str, respell: fn(&str) -> String) -> (Document, Vec<Vec<&str>>) {
    let (mut note, mut expected) = (Document::default(), Vec::new());
    for (place, piece) in case.split(['<', '>']).enumerate() {
        let is_event = place % 2 == 1;
        let (words, values) = piece.split_once('=').filter(|_| is_event).unwrap_or((piece, ""));
        let begin = note.text.chars().count();
        note.text += &respell(&words.replace("\\n", "\n"));
        if is_event {
            note.entities.push(Entity::new(place.to_string(), "EVENT", [Span::new(begin, note.text.chars().count())]));
            expected.push(values.split_terminator(',').collect());
        }
    }
    (note, expected)
}

fn mistakes(cues: &Cues, note: &Document, expected: &[Vec<&str>]) -> Vec<String> {
    let verdicts = cues.judge(note);
    let check = |(index, expected): (usize, &Vec<&str>)| {
        let verdict = verdicts.iter().filter(|(event, _)| *event == index);
        let found: Vec<_> = verdict.flat_map(|(_, properties)| properties.iter()).map(|(_, value)| value).collect();
        let is_right = expected.iter().all(|value| found.contains(value))
            && found.iter().all(|value| expected.contains(value) || !APART.contains(value));
        (!is_right).then(|| format!("{:?}, event {index}: expected {expected:?}, found {found:?}", note.text))
    };
    expected.iter().enumerate().filter_map(check).collect()
}

#[track_caller]
fn assert_case(cues: &Cues, case: &str) {
    let (note, expected) = parse(case, str::to_owned);
    assert_eq!(mistakes(cues, &note, &expected), [""; 0]);
}

fn extended(rules: &str) -> Result<Cues, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cues.txt");
    std::fs::write(&path, rules).unwrap();
    let mut cues = ENGLISH.clone();
    cues.extend(path).map(|()| cues).map_err(|error| error.to_string())
}

#[test]
fn every_case_holds_as_written_in_capitals_and_with_crlf() {
    let mut wrong = Vec::new();
    for case in include_str!("cases.txt").lines().filter(|line| !line.is_empty() && !line.starts_with("# ")) {
        for respell in [str::to_owned, str::to_uppercase, |text: &str| text.replace('\n', "\r\n")] {
            let (note, expected) = parse(case, respell);
            wrong.extend(mistakes(&ENGLISH, &note, &expected));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_plain_statement_is_left_to_the_model() {
    assert_eq!(ENGLISH.judge(&parse("He had a <cough>.", str::to_owned).0), []);
}

#[test]
fn a_date_after_the_notes_is_in_the_future() {
    let (mut note, expected) = parse("<Colonoscopy=AFTER> on 9 May.", str::to_owned);
    let mut time = Entity::new("t", "TIMEX3", [Span::new(15, 20)]);
    time.properties.push("Value", "2024-05-09");
    note.entities.push(time);
    note.date = Some("2024-05-01".into());
    assert_eq!(mistakes(&ENGLISH, &note, &expected), [""; 0]);
    note.date = Some("2024-06-01".into());
    assert_eq!(ENGLISH.judge(&note), []);
}

#[test]
fn defaults_fill_only_what_is_missing() {
    let text = "He <vomited>. He has a <rash>. History of <stroke>. He has had <pain> since May. No <fever>.";
    let (mut note, _) = parse(text, str::to_owned);
    note.entities[0].properties.push("Polarity", "NEG");
    let defaults = ENGLISH.defaults(&note);
    let times: Vec<_> = defaults.iter().map(|(_, properties)| properties.get("DocTimeRel").unwrap()).collect();
    assert_eq!(times, ["BEFORE", "OVERLAP", "BEFORE", "BEFORE/OVERLAP", "OVERLAP"]);
    let rest = [("DocTimeRel", "BEFORE"), ("ContextualModality", "ACTUAL"), ("Subject", "PATIENT")];
    assert_eq!(defaults[0].1, rest.into_iter().collect());
    assert_eq!(defaults[4].1.get("Polarity"), Some("NEG"));
}

#[test]
fn a_file_adds_rules_and_switches_others_off() {
    let cues = extended(
        "\u{feff}# Ours\r\n[Negated List]\r\n{pt|patient} disclaims  # a remark\r\n\r\n[heading family history]\r\nPedigree\r\n\
         [ignore]\r\nno show\r\n[off]\r\nconsistent with\r\n[off heading plan]\r\nrecs\r\n",
    )
    .unwrap();
    assert_case(&cues, "Pt disclaims <fever=NEG> or <rash=NEG>.\\nPEDIGREE: <stroke=OTHER>");
    assert_case(&cues, "No show <visit>. Consistent with <gout>.\\nRecs: <colchicine>");
    assert_case(&ENGLISH, "No show <visit=NEG>. Consistent with <gout=HEDGED>.\\nRecs: <colchicine=AFTER>");
}

#[test]
fn a_mistake_in_a_file_is_named_with_its_line() {
    for (rules, message) in [
        ("no sign", "cues.txt:1: expected the name of a list"),
        ("\n[negated lsit]", "cues.txt:2: expected a reach: one of word"),
        ("[heading plans]", "cues.txt:1: expected a kind of section"),
        ("[end", "cues.txt:1: expected ]"),
        ("[end]\nbut, {a|b", "cues.txt:2: entry 2 has a { with no }"),
        ("[off]\n\nno such cue", "cues.txt:3: entry 1 is not among the rules"),
        (&format!("[end]\n{}", "{a|b}".repeat(40)), "cues.txt:2: entry 1 stands for more than the limit"),
    ] {
        let error = extended(rules).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_event_gets_its_defaults_whatever_the_text_and_spans(
        pieces in prop::collection::vec(prop::sample::select(include_str!("cases.txt").split_inclusive([' ', '<', '>']).chain([
            "\n", "\n\n", "\r", "\n- ", "\n1. ", "(", ")", ":", ",", "?", "é", "\u{301}", "-", "**", "\nPlan:", " mother ", " no ", " or ",
        ].repeat(100)).collect::<Vec<_>>()), 0..25),
        spans in prop::collection::vec((0..120_usize, 0..120_usize), 1..6),
    ) {
        let mut note = Document::new("", pieces.concat().replace(['<', '>'], "").replace("\\n", "\n"));
        note.entities = spans.iter().map(|&(begin, end)| Entity::new("e", "EVENT", [Span::new(begin, end)])).collect();
        let defaults = ENGLISH.defaults(&note);
        prop_assert_eq!(defaults.len(), spans.len());
        prop_assert!(defaults.iter().all(|(_, properties)| properties.iter().count() == 4));
    }
}
