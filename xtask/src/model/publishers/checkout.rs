//! The files and tables of a publisher's repository, at whatever depth they lie.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use csv::StringRecord;
use walkdir::WalkDir;

use crate::reproduce::corpus::fetch::execute;

/// Every file but the hidden ones, in the order of their paths.
pub fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(folder).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !name(entry.path()).starts_with('.')) {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

/// The first of the files that has this name.
pub fn find<'a>(files: &'a [PathBuf], wanted: &str) -> Result<&'a Path> {
    let path = files.iter().find(|path| name(path) == wanted);
    path.map(PathBuf::as_path).with_context(|| format!("the publisher's copy lacks {wanted}"))
}

pub fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// Takes the tables out of VAERS' yearly archives, unless they lie beside them already.
pub fn unpack(checkout: &Path) -> Result<()> {
    for archive in files(checkout)?.iter().filter(|path| name(path).ends_with("VAERSData.zip")) {
        let table = name(archive).replace("Data.zip", "DATA.csv");
        if !archive.with_file_name(&table).exists() {
            let mut unzip = Command::new("unzip");
            unzip.args(["-q", "-j", "-o", "-C"]).arg(archive).arg(format!("*{table}"));
            execute(unzip.arg("-d").arg(checkout.join("unpacked")))?;
        }
    }
    Ok(())
}

/// A CSV file.
pub struct Table {
    pub header: StringRecord,
    pub rows: Vec<StringRecord>,
}

impl Table {
    /// What is not UTF-8 is Windows-1252, as VAERS' tables are. Line ends within a cell become line feeds.
    pub fn read(path: &Path) -> Result<Self> {
        let place = || path.display().to_string();
        let bytes = fs::read(path).with_context(place)?;
        let text = String::from_utf8(bytes)
            .unwrap_or_else(|error| encoding_rs::WINDOWS_1252.decode(error.as_bytes()).0.into_owned());
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let mut reader = csv::ReaderBuilder::new().flexible(true).from_reader(text.as_bytes());
        let header = reader.headers().with_context(place)?.clone();
        let rows = reader.into_records().collect::<Result<Vec<_>, _>>().with_context(place)?;
        Ok(Self { header, rows })
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        self.header.iter().position(|own| own == name)
    }

    /// Each row's cells in two columns, if the table has both.
    pub fn pairs(&self, columns: [&str; 2]) -> Option<Vec<[&str; 2]>> {
        let columns = [self.column(columns[0])?, self.column(columns[1])?];
        Some(self.rows.iter().map(|row| columns.map(|column| row.get(column).unwrap_or_default())).collect())
    }
}
