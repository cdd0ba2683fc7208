//! Tables and folders as hospitals export them.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::ward::{RULES, SECRET, Ward};

const HEADER: &str = "patient,id,date,text\n";
const DATES: &str = "patient concept first";
const EXPECTED: [&str; 2] = ["a warfarin 2024-05-03", "b fever 2024-01-02"];

fn first_dates(name: &str, content: impl AsRef<[u8]>, flags: &str, code: i32) -> crate::ward::Printed {
    let ward = Ward::new();
    ward.write(name, content);
    ward.run(&format!("timeline {name} {RULES} {flags}"), code)
}

#[test]
fn each_way_of_quoting_reads_exactly_under_its_flag_and_is_refused_without() {
    let table = |text: &str| format!("{HEADER}a,1,2024-05-10,{text}\nb,2,2024-01-20,Fever on 2 January.\n");
    let plain = table(&format!("\"{SECRET} said \"\"no\"\",\nand started warfarin on 3 May.\""));
    assert_eq!(first_dates("n.csv", plain, "", 0).columns(DATES), EXPECTED);
    for (text, quoting) in [
        (r#""She said \"no\" and started warfarin on 3 May.""#, "backslash"),
        (r#""No" she said. Started warfarin on 3 May."#, "none"),
    ] {
        let log = first_dates("n.csv", table(text), "", 1).log;
        assert!(log.contains("n.csv:2") && log.contains(&format!("--quoting {quoting}")), "{log}");
        assert_eq!(first_dates("n.csv", table(text), &format!("--quoting {quoting}"), 0).columns(DATES), EXPECTED);
    }
}

#[test]
fn a_stray_quote_or_line_break_stops_the_run_and_leaves_no_output() {
    for rows in [
        "a,1,2024-05-10,\"Well.\nb,2,2024-01-20,Fever.\n",
        "a,1,2024-05-10,\"Well.\nb,2,2024-01-20,Fever.\nc,3,2024-01-20,Cut 2\"\n",
        "a,1,2024-05-10,Well\nbut for a fever.\nb,2,2024-01-20,Fever.\n",
    ] {
        let ward = Ward::new();
        ward.write("n.csv", format!("{HEADER}{rows}"));
        ward.run(&format!("extract n.csv {RULES} -o out.csv"), 1);
        assert!(!ward.path("out.csv").exists());
    }
}

#[test]
fn the_pieces_of_a_note_are_joined_unless_they_lie_apart() {
    let rows = [
        "a,1,2,2024-05-10,arin on 3 May.\n",
        "a,1,1,2024-05-10,Started warf\n",
        "b,2,1,2024-01-20,Fever on 2 January.\n",
    ];
    let table = |order: [usize; 3]| {
        format!("PAT_MRN_ID,NOTE_ID,LINE,CONTACT_DATE,NOTE_TEXT\n{}", order.map(|at| rows[at]).concat())
    };
    assert_eq!(first_dates("n.txt", table([0, 1, 2]), "", 0).columns(DATES), EXPECTED);
    assert!(first_dates("n.csv", table([1, 2, 0]), "", 1).log.contains("sort"));
}

#[test]
fn json_has_the_same_headings_and_a_look_alike_is_named() {
    let json =
        "{\"PAT_MRN_ID\": \"b\", \"note_datetime\": \"2024-01-20T10:00\", \"note_text\": \"Fever on 2 January.\"}\n";
    assert_eq!(first_dates("n.jsonl", json, "", 0).columns(DATES), EXPECTED[1..]);
    let table = "patient,id,filed_when,text\nb,2,2024-01-20,Fever on 2 January.\n";
    assert!(first_dates("n.csv", table, "", 1).log.contains("--date-column"));
    assert_eq!(first_dates("n.csv", table, "--date-column filed_when", 0).columns(DATES), EXPECTED[1..]);
}

#[test]
fn the_order_of_day_and_month_comes_from_the_note_or_its_column() {
    let fever = |date: &str, text: &str| first_dates("n.csv", format!("{HEADER}a,1,{date},{text}\n"), "", 0);
    for (date, text) in [
        ("2024-12-28", "Seen on 25/05/2024. Fever began on 11/05/2024."),
        ("28/12/2024", "Fever began on 11/05/2024."),
        ("2024-06-28", "Fever began on 11/05/2024."),
    ] {
        assert_eq!(fever(date, text).columns("first"), ["2024-05-11"], "{date} {text}");
    }
    let assumed = fever("2024-12-28", "Fever began on 11/05/2024.");
    assert!(assumed.columns("first") == ["2024-11-05"] && assumed.log.contains("--date-order"), "{}", assumed.log);
    first_dates("n.csv", format!("{HEADER}a,1,28/06/2024,Fever.\na,2,06/28/2024,Fever.\n"), "", 1);
}

#[test]
fn a_folder_loses_no_note_and_merges_no_strangers() {
    let ward = Ward::new();
    ward.write("in/a/discharge.txt", "Date of service: 10 May 2024\nStarted warfarin on 3 May.");
    ward.write("in/b/discharge.txt", "Visit date: 20 January 2024\nFever on 2 January.");
    assert_eq!(ward.run(&format!("timeline in {RULES} --patient-from-folder"), 0).columns(DATES), EXPECTED);
    ward.write("in/more.jsonl", "{\"id\": \"x\", \"patient\": \"NULL\", \"text\": \"Cough.\"}\n{\"id\": \"y\", \"patient\": \"NULL\", \"text\": \"Cough.\"}\n");
    ward.write("in/1042.note", "Cough.");
    let printed = ward.run(&format!("timeline in {RULES}"), 3);
    assert_eq!(std::collections::BTreeSet::from_iter(printed.columns("patient")).len(), 4);
    assert!(printed.log.contains("1042.note"));
}

#[test]
fn no_output_replaces_or_joins_an_input() {
    let (ward, table) = (Ward::new(), format!("{HEADER}a,1,2024-05-10,Fever.\n"));
    ward.write("in/n.csv", &table);
    for (input, out) in [("in/n.csv", "in/n.csv"), ("in", "in/events.csv"), ("in", "terms.csv")] {
        assert!(ward.run(&format!("extract {input} {RULES} -o {out} --force"), 1).log.contains("input"));
    }
    assert_eq!((ward.text("in/n.csv"), ward.bytes("in").len()), (table, 1));
}

/// `Ward::run` looks for the word in every message.
#[test]
fn no_damage_to_a_table_puts_a_notes_words_in_a_message() {
    let row = |number: usize| {
        format!("p{number},n{number},2024-05-10,\"{SECRET}, {SECRET} fever\n{SECRET},{SECRET},{SECRET},{SECRET}.\"\n")
    };
    let (whole, ward) = (String::from_iter((0..4).map(row)), Ward::new());
    let mut generator = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..60 {
        let mut rows = whole.clone();
        for _ in 0..generator.random_range(1..4) {
            let marks = Vec::from_iter(rows.match_indices([',', '"', '\n']).map(|own| own.0));
            let at = marks[generator.random_range(0..marks.len())];
            rows.replace_range(at..=at, ["", "\"", "\n", ",", "\\\"", "\t"][generator.random_range(0..6)]);
        }
        ward.write("n.csv", format!("{HEADER}{rows}"));
        let output = ward.start(&format!("extract n.csv {RULES} --to csv")).wait_with_output().unwrap();
        let log = String::from_utf8(output.stderr).unwrap();
        assert!(!log.contains(SECRET) && matches!(output.status.code(), Some(0 | 1 | 3)), "{rows}\n{log}");
    }
}
