//! A table that is written as its rows come, in CSV or in Parquet.

use std::io::{self, IsTerminal, Write};
use std::mem::take;
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::Value;
use tlink_formats::output::{extension, is_zipped};
use tlink_formats::table::TableWriter;

use super::is_standard;
use super::tables::Layout;
use crate::{Error, Result};

/// The rows are on their way to `out`, which is whole after [`finish`](Self::finish).
pub struct Sink {
    out: PathBuf,
    form: Form,
}

enum Form {
    Csv {
        table: TableWriter,
        /// It waits for the first rows, so that a run that fails at once prints nothing.
        header: Vec<u8>,
        file: Box<dyn Write>,
    },
    #[cfg(feature = "parquet")]
    Parquet(Box<tlink_parquet::Writer<Box<dyn Write>>>),
}

/// Whether the name of `out` asks for Parquet.
pub fn names_parquet(out: &Path) -> bool {
    extension(out) == "parquet"
}

/// Refuses, before any work is done, Parquet that could not be written to `out`.
pub fn check_parquet(out: &Path) -> Result<()> {
    let fault = if !cfg!(feature = "parquet") {
        "this build lacks the feature `parquet`: write CSV"
    } else if is_zipped(out) {
        "Parquet is compressed already, and no program reads it zipped: leave .gz off its name"
    } else if is_standard(out) && io::stdout().is_terminal() {
        "name a file for Parquet, as in -o table.parquet"
    } else {
        return Ok(());
    };
    Err(Error::usage(fault))
}

impl Sink {
    /// `file` is where the output grows that will be called `out`.
    pub fn new(layout: &Layout, is_parquet: bool, out: &Path, file: Box<dyn Write>) -> Result<Self> {
        let form = if is_parquet {
            parquet(layout, file).map_err(Error::io(out))?
        } else {
            let table = csv_writer(layout, out);
            Form::Csv { header: table.header(), table, file }
        };
        Ok(Self { out: out.into(), form })
    }

    /// Adds rows, each with a cell for each column.
    pub fn push(&mut self, rows: impl IntoIterator<Item = Vec<Value>>) -> Result<()> {
        let written = match &mut self.form {
            Form::Csv { table, header, file } if is_zipped(&self.out) => {
                let mut zip = GzEncoder::new(file, Compression::default());
                zip.write_all(&take(header)).and_then(|()| table.write(rows, &mut zip)).and_then(|()| zip.try_finish())
            }
            Form::Csv { table, header, file } => file.write_all(&take(header)).and_then(|()| table.write(rows, file)),
            #[cfg(feature = "parquet")]
            Form::Parquet(writer) => rows.into_iter().try_for_each(|row| writer.push(&row)),
        };
        written.map_err(Error::io(&self.out))
    }

    pub fn finish(self) -> Result<()> {
        let finished = match self.form {
            Form::Csv { header, mut file, .. } => {
                file.write_all(&super::place::pack(header, is_zipped(&self.out))).and_then(|()| file.flush())
            }
            #[cfg(feature = "parquet")]
            Form::Parquet(writer) => writer.finish(),
        };
        finished.map_err(Error::io(&self.out))
    }
}

/// The writer of these columns to a CSV or a TSV called `out`.
pub fn csv_writer(layout: &Layout, out: &Path) -> TableWriter {
    TableWriter::new(layout.columns().iter().map(|column| column.0.as_str()), out)
}

#[cfg(feature = "parquet")]
fn parquet(layout: &Layout, file: Box<dyn Write>) -> io::Result<Form> {
    use tlink_parquet::{Type as Stored, Writer};

    use super::tables::Type;

    let stored = |kind: Type| match kind {
        Type::Text => Stored::Text,
        Type::Integer => Stored::Integer,
        Type::Float => Stored::Float,
        Type::Boolean => Stored::Boolean,
        Type::Date => Stored::Date,
        Type::Timestamp => Stored::Timestamp,
    };
    let columns = layout.columns().iter().map(|(name, kind)| (name.as_str(), stored(*kind)));
    Ok(Form::Parquet(Box::new(Writer::new(columns, file)?)))
}

#[cfg(not(feature = "parquet"))]
fn parquet(_: &Layout, _: Box<dyn Write>) -> io::Result<Form> {
    Err(io::ErrorKind::Unsupported.into())
}
