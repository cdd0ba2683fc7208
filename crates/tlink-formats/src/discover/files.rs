//! The files under a path, and what each holds.

use std::io::{self, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use anafora_reader::Status;
use quick_xml::events::Event;
use walkdir::{DirEntry, WalkDir};

use crate::{Encoding, Error, Format, Result, decode, limits, output, table};

/// The folders in which Delta Lake and Hudi note which of a table's files are current.
const TABLE_LOGS: [&str; 2] = ["_delta_log", ".hoodie"];

/// A file. A folder may hold millions, so its path is shared and its name is taken apart only when asked.
#[derive(Clone)]
pub(super) struct File {
    pub path: Arc<Path>,
}

impl File {
    pub fn new(path: impl Into<Arc<Path>>) -> Self {
        Self { path: path.into() }
    }

    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The name without its extension and `.gz`.
    pub fn stem(&self) -> String {
        self.parts().0
    }

    /// In lower case.
    pub fn extension(&self) -> String {
        self.parts().1
    }

    fn parts(&self) -> (String, String) {
        let split = |name: &str| match name.rsplit_once('.') {
            Some((stem, extension)) if !stem.is_empty() => (stem.to_owned(), extension.to_lowercase()),
            _ => (name.to_owned(), String::new()),
        };
        match split(&self.name()) {
            (stem, extension) if extension == "gz" => split(&stem),
            parts => parts,
        }
    }

    pub fn folder(&self) -> &Path {
        super::folder_of(&self.path)
    }

    /// The format that the name shows, or else the root element of `.xml` or the start of Parquet.
    pub fn format(&self) -> Option<Format> {
        Some(match self.extension().as_str() {
            "ann" => Format::Brat,
            "xmi" => Format::Xmi,
            "jsonl" | "ndjson" | "json" => Format::Jsonl,
            "csv" | "tsv" => Format::Csv,
            "txt" | "text" | "rtf" | "html" | "htm" | "" => Format::Text,
            "xml" if Status::of(&self.path).is_some() => Format::Anafora,
            "xml" => match root_element(&self.path).as_deref() {
                Some("XMI") => Format::Xmi,
                // The Anafora reader says what is wrong with a file that has no root.
                Some("data") | None => Format::Anafora,
                Some(_) => return None,
            },
            _ if table::is_parquet(&self.path) => Format::Parquet,
            _ => return None,
        })
    }

    /// Whether it is the kind of file that comes with a corpus and holds no note.
    pub fn is_companion(&self) -> bool {
        let stem = self.stem().to_lowercase();
        let is_schema = || {
            let roots = ["schema", "typeSystemDescription", "project", "projects", "setting", "settings"];
            root_element(&self.path).is_some_and(|root| roots.iter().any(|known| known.eq_ignore_ascii_case(&root)))
        };
        matches!(self.extension().as_str(), "conf" | "ini" | "db" | "dtd" | "xsd" | "schema")
            || (self.extension() == "xml" && is_schema())
            || ["readme", "license", "licence", "notice", "copying"].contains(&stem.as_str())
            || stem.starts_with("license-")
    }
}

/// The files in a folder and, if `deep`, below it, without what systems and editors leave there.
pub(super) fn list(folder: &Path, deep: bool) -> Result<Vec<File>> {
    let walk = WalkDir::new(folder).follow_links(true).max_depth(if deep { usize::MAX } else { 1 });
    let mut files = Vec::new();
    for entry in walk.sort_by_file_name().into_iter().filter_entry(|entry| entry.depth() == 0 || !is_litter(entry)) {
        let entry = match entry {
            Ok(entry) => entry,
            // Only the neighbours of one file are wanted, or an editor has left a dangling link as its lock.
            Err(error) if error.depth() > 0 && (!deep || error.path().is_some_and(is_hidden)) => continue,
            // A link back to a folder above leads to nothing new.
            Err(error) if error.loop_ancestor().is_some() => continue,
            Err(error) => {
                let path = error.path().unwrap_or(folder).into();
                let cause = error.into_io_error().unwrap_or_else(|| io::ErrorKind::Other.into());
                return Err(Error::Io { path, cause });
            }
        };
        if entry.depth() > limits::FOLDER_DEPTH {
            let message = format!("folders nest deeper than the limit of {}", limits::FOLDER_DEPTH);
            return Err(Error::invalid(entry.path(), None, message));
        } else if entry.file_type().is_file() {
            files.push(File::new(entry.into_path()));
        } else if deep && TABLE_LOGS.iter().any(|log| entry.path().join(log).is_dir()) {
            let message = "a Delta or Hudi table keeps its deleted and replaced rows: export it as plain Parquet";
            return Err(Error::invalid(entry.path(), None, message));
        }
    }
    Ok(files)
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn is_litter(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    is_hidden(entry.path())
        // What archivers, Spark and Hadoop leave.
        || ["__MACOSX", "_SUCCESS", "_temporary", "_metadata", "_common_metadata", "_spark_metadata"].contains(&&*name)
        || ["_started_", "_committed_"].iter().any(|start| name.starts_with(start))
        || name.starts_with("~$")
        || (name.ends_with(".partial") && entry.path().join(output::MARKER).exists())
}

fn root_element(path: &Path) -> Option<String> {
    let start = decode::open(path, Encoding::default()).ok()?.take(1 << 20);
    let (mut xml, mut buffer) = (quick_xml::Reader::from_reader(BufReader::new(start)), Vec::new());
    loop {
        match xml.read_event_into(&mut buffer).ok()? {
            Event::Start(tag) | Event::Empty(tag) => return Some(tag.local_name().as_ref().to_owned()),
            Event::Eof => return None,
            _ => buffer.clear(),
        }
    }
}
