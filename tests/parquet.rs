//! Parquet wherever a table is read or written.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};
use tlink_parquet::{Reader, Type, Writer};

use crate::ward::{RULES, SECRET, Ward, numbered};

const CSV: &str = "note_id,person_id,note_date,note_text,visit\n\
    1,7,2024-05-10,Started warfarin in March 2024.,70\n\
    2,7,2024-06-20,Warfarin was stopped on 3 June.,71\n\
    3,8,,Fever in 2019.,\n";

fn write(ward: &Ward, name: &str, columns: &[(&str, Type)], rows: &[Value]) {
    let mut bytes = Vec::new();
    let mut writer = Writer::new(columns.iter().copied(), &mut bytes).unwrap();
    rows.iter().for_each(|row| writer.push(row.as_array().unwrap()).unwrap());
    writer.finish().unwrap();
    ward.write(name, bytes);
}

/// These columns of each row, joined by spaces.
fn columns(ward: &Ward, name: &str, names: &str) -> Vec<String> {
    let (mut reader, mut rows) = (Reader::open(&ward.path(name)).unwrap(), Vec::new());
    while let Some(cells) = reader.next_row().unwrap() {
        let cells = cells.iter().map(|cell| str::from_utf8(cell).unwrap());
        let row = BTreeMap::from_iter(reader.names().iter().map(String::as_str).zip(cells));
        rows.push(Vec::from_iter(names.split(' ').map(|name| row[name])).join(" "));
    }
    rows
}

/// It has the same notes as `notes.csv` and `notes.parquet`.
fn ward() -> Ward {
    let ward = Ward::new();
    ward.write("notes.csv", CSV);
    let kinds = [Type::Integer, Type::Float, Type::Date, Type::Text, Type::Integer];
    let rows = [
        json!([1, 7.0, "2024-05-10", "Started warfarin in March 2024.", 70]),
        json!([2, 7.0, "2024-06-20", "Warfarin was stopped on 3 June.", 71]),
        json!([3, 8.0, null, "Fever in 2019.", null]),
    ];
    write(&ward, "notes.parquet", &Vec::from_iter(CSV.lines().next().unwrap().split(',').zip(kinds)), &rows);
    ward
}

#[test]
fn it_gives_what_csv_gives_under_any_flag_or_name() {
    let ward = ward();
    ward.write("hive/000000_0", std::fs::read(ward.path("notes.parquet")).unwrap());
    for flags in ["", "--where visit=71", "--id-column visit --where person_id=7", "--to csv --keep visit"] {
        let expected = ward.run(&format!("extract notes.csv {RULES} {flags}"), 0).out;
        for input in ["notes.parquet", "hive", "hive --from parquet"] {
            assert_eq!(ward.run(&format!("extract {input} {RULES} {flags}"), 0).out, expected, "{input} {flags}");
        }
    }
}

#[test]
fn a_spark_folder_is_read_with_its_partitions() {
    let (ward, kinds) = (Ward::new(), [("id", Type::Integer), ("text", Type::Text)]);
    write(&ward, "in/patient_id=a/part-0.snappy.parquet", &kinds, &[json!([1, "Cough."])]);
    write(&ward, "in/patient_id=a/part-1.snappy.parquet", &kinds, &[]);
    write(&ward, "in/patient_id=b/part-0.snappy.parquet", &kinds, &[json!([2, "Fever."])]);
    ward.write("in/_SUCCESS", "");
    ward.write("in/patient_id=a/.part-0.snappy.parquet.crc", "crc");
    let printed = ward.run(&format!("extract in {RULES} --to csv"), 0);
    assert_eq!(printed.columns("patient note concept"), ["a 1 cough", "b 2 fever"]);
    ward.write("in/_delta_log/0.json", "{}");
    for flags in ["", "--from parquet"] {
        assert!(ward.run(&format!("extract in {RULES} {flags}"), 1).log.contains("export it as plain Parquet"));
    }
}

#[test]
fn what_cannot_be_read_or_written_is_named() {
    let ward = ward();
    let whole = std::fs::read(ward.path("notes.parquet")).unwrap();
    ward.write("cut.parquet", &whole[..whole.len() - 9]);
    write(&ward, "other.parquet", &[("a", Type::Text)], &[json!([SECRET])]);
    for (arguments, code, expected) in [
        ("cut.parquet", 1, "cut short"),
        ("other.parquet", 1, "--text-column"),
        ("notes.parquet -o e.parquet.gz", 2, ".gz"),
    ] {
        let log = ward.run(&format!("extract {arguments} {RULES}"), code).log;
        assert!(log.contains(expected), "{log}");
    }
    assert!(ward.pipe(whole, &format!("extract - {RULES}"), 1).log.contains("cannot be piped"));
    assert_eq!(ward.pipe("PAR1 is raised. Cough.", &format!("extract - {RULES}"), 0).ids(), ["stdin"]);
}

#[test]
fn each_range_is_a_pair_of_days() {
    let ward = ward();
    let march = "2024-03-01 2024-03-31 month";
    ward.run(&format!("extract notes.parquet {RULES} -o e.parquet"), 0);
    assert_eq!(columns(&ward, "e.parquet", "start_earliest start_latest start_precision")[0], march);
    ward.run(&format!("timeline notes.parquet {RULES} -o f.parquet"), 0);
    assert_eq!(
        columns(&ward, "f.parquet", "first_earliest first_latest first_precision"),
        [march, "2019-01-01 2019-12-31 year"]
    );
    ward.run(&format!("timeline notes.parquet {RULES} --to episodes -o c.parquet"), 0);
    assert_eq!(columns(&ward, "c.parquet", "start end_earliest end_precision")[0], "2024-03 2024-06-03 day");
}

#[test]
fn its_events_give_the_same_episodes_as_their_notes() {
    let ward = ward();
    ward.run(&format!("extract notes.csv {RULES} --keep visit -o parts/e.parquet"), 0);
    for flags in ["--keep visit", "--to episodes"] {
        let expected = ward.run(&format!("timeline notes.csv {RULES} {flags}"), 0).out;
        assert_eq!(ward.run(&format!("timeline parts --no-model {flags}"), 0).out, expected);
    }
    assert!(ward.run(&format!("extract parts {RULES}"), 1).log.contains("table of events"));
}

#[test]
fn a_killed_run_goes_on_and_ends_with_the_same_bytes() {
    let (ward, notes) = (Ward::new(), |count: usize| String::from_iter((0..count).map(numbered)));
    ward.pipe(notes(20), &format!("extract - {RULES} -o whole.parquet"), 0);
    let arguments = format!("extract - {RULES} -o e.parquet");
    let mut child = ward.start(&arguments);
    let mut input = child.stdin.take().unwrap();
    input.write_all((notes(12) + "broken\n").as_bytes()).unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(log.any(|said| said.unwrap().contains("passed over")));
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(!ward.path("e.parquet").exists());
    assert!(ward.pipe(notes(20), &arguments, 0).log.contains("going on after the 12 notes"));
    assert!(ward.bytes("e.parquet") == ward.bytes("whole.parquet"));
}
