//! Tables written and read again. The Python package's tests try both ways against pyarrow.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parquet::data_type::Int64Type;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use serde_json::{Value, json};
use tempfile::TempDir;
use tlink_parquet::{Error, Reader, Type, Writer};

fn write(path: &Path, columns: &[(&str, Type)], rows: impl IntoIterator<Item = Value>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut writer = Writer::new(columns.iter().copied(), File::create(path).unwrap()).unwrap();
    rows.into_iter().for_each(|row| writer.push(row.as_array().unwrap()).unwrap());
    writer.finish().unwrap();
}

/// The names and then each row, with `|` between the cells.
fn read(path: &Path) -> Result<Vec<String>, Error> {
    let mut reader = Reader::open(path)?;
    let mut lines = vec![reader.names().join("|")];
    while let Some(row) = reader.next_row()? {
        lines.push(String::from_utf8_lossy(&row.join(&b'|')).into_owned());
    }
    Ok(lines)
}

fn scratch(name: &str) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join(name);
    (folder, path)
}

#[test]
fn every_type_and_its_nulls_come_back() {
    let (_folder, path) = scratch("t.parquet");
    let kinds = [Type::Text, Type::Integer, Type::Float, Type::Boolean, Type::Date, Type::Timestamp];
    let columns = Vec::from_iter(["t", "i", "f", "b", "d", "s"].into_iter().zip(kinds));
    let rows = [
        json!(["é\n", i64::MIN, 0.25, true, "1969-12-31", "2024-05-13T23:30:00"]),
        json!([null, null, null, null, null, null]),
        json!(["", 7, 12, false, "2024-02-29", "2024-05-13T00:00:00"]),
    ];
    write(&path, &columns, rows);
    let first = "é\n|-9223372036854775808|0.25|true|1969-12-31|2024-05-13T23:30:00";
    assert_eq!(read(&path).unwrap(), ["t|i|f|b|d|s", first, "|||||", "|7|12|false|2024-02-29|2024-05-13"]);
    write(&path, &columns, []);
    assert_eq!(read(&path).unwrap(), ["t|i|f|b|d|s"]);
}

#[test]
fn a_long_table_is_written_in_groups_and_keeps_its_order() {
    let (_folder, path) = scratch("t.parquet");
    let text = |number: usize| (number % 3 < 2).then(|| format!("n{number}"));
    write(&path, &[("i", Type::Integer), ("t", Type::Text)], (0..70_000).map(|number| json!([number, text(number)])));
    assert_eq!(SerializedFileReader::new(File::open(&path).unwrap()).unwrap().num_row_groups(), 2);
    let expected = (0..70_000).map(|number| format!("{number}|{}", text(number).unwrap_or_default()));
    assert!(read(&path).unwrap().into_iter().skip(1).eq(expected));
}

#[test]
fn a_number_means_what_its_column_says() {
    let (_folder, path) = scratch("t.parquet");
    let schema = "message m { required int64 d (DECIMAL(18,2)); required int64 u (UINT_64); }";
    let schema = Arc::new(parse_message_type(schema).unwrap());
    let mut file = SerializedFileWriter::new(File::create(&path).unwrap(), schema, Default::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    while let Some(mut column) = group.next_column().unwrap() {
        column.typed::<Int64Type>().write_batch(&[1000, -5, 0][..], None, None).unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    file.close().unwrap();
    assert_eq!(read(&path).unwrap(), ["d|u", "10|1000", "-0.05|18446744073709551611", "0|0"]);
}

#[test]
fn partition_folders_are_columns() {
    let (_folder, path) = scratch("x=1/notes/ID=9/site=a%2Fb/ward=__HIVE_DEFAULT_PARTITION__/part-0");
    write(&path, &[("id", Type::Integer)], [json!([1])]);
    assert_eq!(read(&path).unwrap(), ["id|ward|site", "1||a/b"]);
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    let (_folder, path) = scratch("t.parquet");
    write(&path, &[("t", Type::Text)], [json!(["one"]), json!(["two"])]);
    let whole = fs::read(&path).unwrap();
    for length in 0..whole.len() {
        fs::write(&path, &whole[..length]).unwrap();
        assert!(matches!(read(&path), Err(Error::Damaged)), "{length}");
    }
}

#[test]
fn a_wrong_cell_and_a_full_disk_are_errors() {
    let mut writer = Writer::new([("d", Type::Date)], io::sink()).unwrap();
    assert_eq!(writer.push(&[json!("2024-03")]).unwrap_err().kind(), io::ErrorKind::InvalidData);
    let mut room = [0_u8; 8];
    let writer = Writer::new([("d", Type::Date)], &mut room[..]).unwrap();
    assert_eq!(writer.finish().unwrap_err().kind(), io::ErrorKind::WriteZero);
}
