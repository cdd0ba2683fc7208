//! A document as it came from a file.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

use tlink_document::Document;

use crate::{Finding, Format, Severity};

/// A document, with where it came from and what was wrong with it.
///
/// Broken annotations are already left out: ids are unique, spans lie within the text, and links end on entities.
/// Self-links, repeated links and contradictions stay.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parsed {
    /// The document.
    pub document: Document,
    /// Its problems, in the order of their lines.
    pub findings: Vec<Finding>,
    /// The file that holds its annotations.
    pub path: PathBuf,
    /// That file's format.
    pub format: Format,
    /// The line on which it starts, in a file that holds many documents.
    pub line: Option<usize>,
    /// False if its text is missing. The document's text is then empty, and its spans are unchecked.
    pub has_text: bool,
    lines: HashMap<String, usize>,
}

impl Parsed {
    pub(crate) fn new(id: &str, path: &Path, format: Format) -> Self {
        Self {
            document: Document::new(id, ""),
            findings: Vec::new(),
            path: path.into(),
            format,
            line: None,
            has_text: true,
            lines: HashMap::new(),
        }
    }

    /// Its file, with its line if the file holds many. Messages name a note so, since in a damaged table an id may be
    /// words of a note.
    pub fn place(&self) -> String {
        format!("{}{}", self.path.display(), self.line.map(|line| format!(":{line}")).unwrap_or_default())
    }

    /// The line of an annotation in [`path`](Self::path), from 1.
    pub fn line_of(&self, id: &str) -> Option<usize> {
        self.lines.get(id).copied().or(self.line)
    }

    /// A finding about an annotation of this document, with its file and line.
    pub fn finding(&self, severity: Severity, id: &str, message: impl Into<String>) -> Finding {
        Finding { line: self.line_of(id), id: Some(id.into()), ..Finding::new(severity, &self.path, message) }
    }

    /// Notes an annotation's line. If the id is taken, this reports it and gives false: pass the annotation over.
    pub(crate) fn declare(&mut self, id: &str, line: usize) -> bool {
        let first = match self.lines.entry(id.into()) {
            Entry::Occupied(first) => *first.get(),
            Entry::Vacant(place) => {
                place.insert(line);
                return true;
            }
        };
        self.report_at(Severity::Error, line, Some(id), format!("the id {id} is already used on line {first}"));
        false
    }

    pub(crate) fn is_declared(&self, id: &str) -> bool {
        self.lines.contains_key(id)
    }

    /// Records a finding about an annotation that has been declared.
    pub(crate) fn report(&mut self, severity: Severity, id: &str, message: impl Into<String>) {
        self.findings.push(self.finding(severity, id, message));
    }

    /// Records a finding at a line, or about the whole document.
    pub(crate) fn report_at(
        &mut self,
        severity: Severity,
        line: impl Into<Option<usize>>,
        id: Option<&str>,
        message: impl Into<String>,
    ) {
        let (line, id) = (line.into().or(self.line), id.map(String::from));
        self.findings.push(Finding { line, id, ..Finding::new(severity, &self.path, message) });
    }
}
