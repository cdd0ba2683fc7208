use tlink_formats::DateOrder;

use crate::*;

fn rows(table: &str, options: &ReadOptions) -> Result<Vec<String>, String> {
    let row = |Parsed { document: note, .. }| {
        [note.id, note.patient.unwrap_or_default(), note.date.unwrap_or_default(), note.text].join("|")
    };
    Ok(read_all(folder(&[("t.csv", table)]), options)?.into_iter().map(row).collect())
}

#[test]
fn reads_tables_as_spreadsheets_save_them() {
    for table in [
        "id,patient,date,text\nn1,p1,2024-05-13,\"a, b;\n\"\"c\"\"\"\nn2,p2,2024-02-01,d\n",
        "\u{feff}sep=;\r\nNote ID;Patient ID;Note Date;Note Text\r\nn1;p1;13.05.2024;\"a, b;\n\"\"c\"\"\"\r\nn2;p2;01.02.2024;d",
        "Notes\t\t\t\n\t\t\t\n TEXT \tDATE\tMRN\tID\t\n\"a, b;\n\"\"c\"\"\"\t5/13/2024\tp1\tn1\t\n\n\t\t\t\nd\t1 Feb 2024\tp2\tn2\t\n\n",
        "id|patient|date|text\rn1|p1|20240513|\"a, b;\n\"\"c\"\"\"\rid|patient|date|text\rn2|p2|2024/2/1|d\r",
    ] {
        let rows = rows(table, &ReadOptions::default()).unwrap();
        assert_eq!(rows, ["n1|p1|2024-05-13|a, b;\n\"c\"", "n2|p2|2024-02-01|d"], "{table:?}");
    }
    assert_eq!(rows("text\npain, rash\n", &ReadOptions::default()).unwrap(), ["t-1|||pain, rash"]);
}

#[test]
fn knows_mimic_and_chooses_rows() {
    let three = "ROW_ID,SUBJECT_ID,HADM_ID,CHARTDATE,CHARTTIME,STORETIME,CATEGORY,DESCRIPTION,CGID,ISERROR,TEXT
1,20,3,2151-08-04,,,Discharge summary,Report,,,\"a\nb\"
2,21,3,2151-08-05,,,Nursing,Report,,,c\n";
    let summaries = options(|o| o.row_conditions.push(("category".into(), "discharge summary".into())));
    assert_eq!(rows(three, &summaries).unwrap(), ["1|20|2151-08-04|a\nb"]);
    let four = "note_id,subject_id,hadm_id,note_type,note_seq,charttime,storetime,text
9-DS-1,9,3,DS,1,2180-05-07 00:00:00,2180-05-09 15:26:00,a\n";
    assert_eq!(rows(four, &ReadOptions::default()).unwrap(), ["9-DS-1|9|2180-05-07|a"]);
}

#[test]
fn columns_can_be_named() {
    let table = "Nr,Befund\n1,a\n";
    assert_refused(&[("t.csv", table)], "--text-column");
    let mut named = options(|o| (o.columns.text, o.columns.id) = (Some("befund".into()), Some("Nr".into())));
    assert_eq!(rows(table, &named).unwrap(), ["1|||a"]);
    named.columns.date = Some("Datum".into());
    assert!(
        rows(table, &named)
            .unwrap_err()
            .ends_with("t.csv:1: the header has no column \"Datum\", which --date-column names")
    );
    assert_refused(&[("t.csv", "text,text\na,b\n")], "two columns");
}

#[test]
fn an_ambiguous_date_asks_for_the_order() {
    let table = "date,text\n01/02/2024,a\n";
    assert_refused(
        &[("t.csv", table)],
        "t.csv:2: the date is ambiguous, as its day and month could be either way round: give --date-order",
    );
    assert_eq!(rows(table, &options(|o| o.date_order = Some(DateOrder::MonthFirst))).unwrap(), ["t-1||2024-01-02|a"]);
    assert_eq!(rows(&format!("{table}25/02/2024,b\n"), &ReadOptions::default()).unwrap()[0], "t-1||2024-02-01|a");
}

#[test]
fn faults_name_their_line() {
    for ending in ["\n", "\r\n"] {
        let table = |last: &str| [("t.csv", format!("Title\nid,text\n1,\"a\nb\"\n\n{last}\n").replace('\n', ending))];
        assert_refused(&table("2,pain, rash"), "t.csv:6: expected 2 cells as in the header, found 3");
        assert_refused(&table("2,\"cut\nshort"), "t.csv:6: a quote opens in this row and never closes");
        assert_refused(&table("Total: 1"), "t.csv:6: expected 2 cells as in the header, found 1");
    }
    assert_refused(&[("t.csv", "id,text\n")], "no documents");
}

#[test]
fn rows_past_the_preview_are_read() {
    let table: String = (0..3000).map(|row| format!("{row},\"{}\n\"\n", "é".repeat(100))).collect();
    let all = read_all(folder(&[("t.csv", format!("id,text\n{table}"))]), &ReadOptions::default()).unwrap();
    assert_eq!((all.len(), all[2999].line), (3000, Some(6000)));
    assert!(all.iter().all(|parsed| parsed.document.text.len() == 201));
}
