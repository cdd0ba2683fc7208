//! Tables in which no cell can run as a formula.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use serde_json::Value;

/// The columns and the separator of a table to write.
#[derive(Clone, Debug)]
pub struct TableWriter {
    columns: Vec<String>,
    separator: u8,
}

impl TableWriter {
    /// The separator is a comma, or a tab if `out` is named `.tsv`.
    pub fn new(columns: impl IntoIterator<Item = impl Into<String>>, out: &Path) -> Self {
        let separator = if crate::output::extension(out) == "tsv" { b'\t' } else { b',' };
        Self { columns: columns.into_iter().map(Into::into).collect(), separator }
    }

    /// The first line.
    pub fn header(&self) -> Vec<u8> {
        let (names, mut line) = (Vec::from_iter(self.columns.iter().cloned().map(Value::String)), Vec::new());
        self.write([names], &mut line).expect("memory takes any write");
        line
    }

    /// Writes rows that have a cell for each column.
    pub fn write(&self, rows: impl IntoIterator<Item = Vec<Value>>, out: impl Write) -> io::Result<()> {
        let mut table = csv::WriterBuilder::new().delimiter(self.separator).from_writer(out);
        for row in rows {
            let cells = row.into_iter().map(|cell| match cell {
                Value::Null => String::new(),
                Value::String(text) if needs_guard(&text) => guarded(&text).into(),
                Value::String(text) => text,
                other => other.to_string(),
            });
            // As it is, the csv crate's error would hide a closed pipe.
            table.write_record(cells).map_err(|error| match error.into_kind() {
                csv::ErrorKind::Io(error) => error,
                _ => io::ErrorKind::InvalidData.into(),
            })?;
        }
        table.flush()
    }
}

/// The text with an apostrophe before it, if a spreadsheet could take it for a formula.
pub fn guarded(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

/// A cell as it was before it was [`guarded`].
pub fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or(cell)
}

/// A text that already looks guarded is guarded again, so that it can be read back.
fn needs_guard(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    let visible = text.trim_start_matches(|c: char| c.is_whitespace() || c.is_control() || c == '\u{feff}');
    text.starts_with(['\t', '\r', '\n']) || visible.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

#[test]
fn a_guard_stops_a_formula_and_comes_off_again() {
    let cells = ["=1+1", " @x", "-2", "\tx", "'=1", "＝1", "'tis", "a=b", "", "a,\"b\"\nc"];
    let (table, mut bytes) = (TableWriter::new(["n", "cell"], Path::new("t.csv")), Vec::new());
    table.write(cells.map(|cell| vec![Value::from(1), Value::from(cell)]), &mut bytes).unwrap();
    let rows = csv::ReaderBuilder::new().has_headers(false).from_reader(&bytes[..]).into_records();
    let written = Vec::from_iter(rows.map(|row| row.unwrap()[1].to_owned()));
    assert_eq!(written[..7], ["'=1+1", "' @x", "'-2", "'\tx", "''=1", "'＝1", "'tis"]);
    assert_eq!(Vec::from_iter(written.iter().map(|cell| unguarded(cell))), cells);
}
