//! Rows to typed columns.

use std::io::{self, Write};
use std::mem::take;
use std::sync::Arc;

use jiff::civil::{Date, DateTime, date};
use parquet::basic::{Compression, LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DoubleType, Int32Type, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::{Type as Schema, TypePtr};
use serde_json::Value;

/// A row group ends at so many rows, or bytes of text.
const GROUP_ROWS: usize = 1 << 16;
const GROUP_BYTES: usize = 32 << 20;
const EPOCH: Date = date(1970, 1, 1);

/// What a column holds. Any cell may be null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// A string.
    Text,
    /// A whole number of 64 bits.
    Integer,
    /// A double.
    Float,
    /// True or false.
    Boolean,
    /// A day, given as `2024-05-13`.
    Date,
    /// A time on a local clock, given as `2024-05-13T10:30:00`.
    Timestamp,
}

/// Writes a table. What it has written is a Parquet file only after [`finish`](Self::finish).
pub struct Writer<W> {
    /// It writes to memory, which is emptied after each row group. So a full disk or a closed pipe keeps its own error.
    file: SerializedFileWriter<Vec<u8>>,
    out: W,
    columns: Vec<Column>,
    rows: usize,
}

/// One column of the row group that is being gathered.
struct Column {
    kind: Type,
    /// For each row, 0 for a null and 1 for a value.
    levels: Vec<i16>,
    /// For each value, its number, the bits of a float, or the length of a text.
    numbers: Vec<i64>,
    text: String,
}

impl<W: Write> Writer<W> {
    /// Starts a table with these names and types.
    pub fn new<'a>(columns: impl IntoIterator<Item = (&'a str, Type)>, out: W) -> io::Result<Self> {
        let columns = Vec::from_iter(columns);
        let fields = columns.iter().map(|&(name, kind)| field(name, kind)).collect::<Result<Vec<_>, _>>()?;
        let schema = Schema::group_type_builder("schema").with_fields(fields).build()?;
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let file = SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::new(properties))?;
        Ok(Self { file, out, columns: columns.iter().map(|column| Column::new(column.1)).collect(), rows: 0 })
    }

    /// Adds a row, which has a cell of the right type for each column. After an error the table is spoilt.
    pub fn push(&mut self, row: &[Value]) -> io::Result<()> {
        let fits = row.len() == self.columns.len()
            && self.columns.iter_mut().zip(row).all(|(column, cell)| column.push(cell).is_some());
        if !fits {
            return Err(io::Error::new(io::ErrorKind::InvalidData, "a row does not fit the columns of its table"));
        }
        self.rows += 1;
        let bytes: usize = self.columns.iter().map(|column| column.text.len()).sum();
        if self.rows == GROUP_ROWS || bytes >= GROUP_BYTES { self.end_group() } else { Ok(()) }
    }

    /// Writes the last rows and the footer.
    pub fn finish(mut self) -> io::Result<()> {
        if self.rows > 0 {
            self.end_group()?;
        }
        self.out.write_all(&self.file.into_inner()?)?;
        self.out.flush()
    }

    fn end_group(&mut self) -> io::Result<()> {
        let mut group = self.file.next_row_group()?;
        for column in &mut self.columns {
            column.write(group.next_column()?.expect("the schema was made from these columns"))?;
        }
        group.close()?;
        self.rows = 0;
        self.out.write_all(&take(self.file.inner_mut()))
    }
}

impl Column {
    fn new(kind: Type) -> Self {
        Self { kind, levels: Vec::new(), numbers: Vec::new(), text: String::new() }
    }

    fn push(&mut self, cell: &Value) -> Option<()> {
        self.levels.push(i16::from(!cell.is_null()));
        let number = match self.kind {
            _ if cell.is_null() => return Some(()),
            Type::Text => {
                let text = cell.as_str()?;
                self.text.push_str(text);
                text.len() as i64
            }
            Type::Integer => cell.as_i64()?,
            Type::Float => cell.as_f64()?.to_bits().cast_signed(),
            Type::Boolean => i64::from(cell.as_bool()?),
            Type::Date => cell.as_str()?.parse::<Date>().ok()?.duration_since(EPOCH).as_hours() / 24,
            Type::Timestamp => {
                cell.as_str()?.parse::<DateTime>().ok()?.duration_since(EPOCH.at(0, 0, 0, 0)).as_micros() as i64
            }
        };
        self.numbers.push(number);
        Some(())
    }

    /// Writes what has been gathered, and starts afresh.
    fn write(&mut self, mut out: SerializedColumnWriter<'_>) -> Result<(), ParquetError> {
        let Self { kind, levels, numbers, text } = std::mem::replace(self, Self::new(self.kind));
        let (levels, each) = (Some(&levels[..]), numbers.iter().copied());
        match kind {
            Type::Text => {
                let (all, mut end) = (ByteArray::from(text.into_bytes()), 0);
                let values = Vec::from_iter(each.map(|length| {
                    end += length as usize;
                    all.slice(end - length as usize, length as usize)
                }));
                out.typed::<ByteArrayType>().write_batch(&values[..], levels, None)?
            }
            Type::Integer | Type::Timestamp => out.typed::<Int64Type>().write_batch(&numbers[..], levels, None)?,
            Type::Float => {
                let values = Vec::from_iter(each.map(|bits| f64::from_bits(bits.cast_unsigned())));
                out.typed::<DoubleType>().write_batch(&values[..], levels, None)?
            }
            Type::Boolean => {
                let values = Vec::from_iter(each.map(|number| number != 0));
                out.typed::<BoolType>().write_batch(&values[..], levels, None)?
            }
            Type::Date => {
                let values = Vec::from_iter(each.map(|days| days as i32));
                out.typed::<Int32Type>().write_batch(&values[..], levels, None)?
            }
        };
        out.close()
    }
}

fn field(name: &str, kind: Type) -> Result<TypePtr, ParquetError> {
    let (physical, logical) = match kind {
        Type::Text => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
        Type::Integer => (Physical::INT64, None),
        Type::Float => (Physical::DOUBLE, None),
        Type::Boolean => (Physical::BOOLEAN, None),
        Type::Date => (Physical::INT32, Some(LogicalType::Date)),
        Type::Timestamp => (Physical::INT64, Some(LogicalType::timestamp(false, TimeUnit::MICROS))),
    };
    let builder = Schema::primitive_type_builder(name, physical).with_repetition(Repetition::OPTIONAL);
    builder.with_logical_type(logical).build().map(Arc::new)
}
