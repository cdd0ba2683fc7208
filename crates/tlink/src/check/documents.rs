//! Which files belong to one document, and which documents share an id.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use tlink_formats::{Finding, Format, Parsed, Severity};

use super::problem::Problem;

/// The file and line at which each id was first seen.
#[derive(Default)]
pub struct DocumentIds {
    firsts: HashMap<String, (Rc<Path>, Option<usize>)>,
    /// The file and id before this one. The rows of a table, which can be millions, share its path.
    last: Option<(Rc<Path>, String)>,
}

impl DocumentIds {
    /// Whether this is one more Anafora file of the document that was last added.
    pub fn continues(&self, parsed: &Parsed) -> bool {
        let same = |(path, id): &(Rc<Path>, String)| *id == parsed.document.id && path.parent() == parsed.path.parent();
        parsed.format == Format::Anafora && self.last.as_ref().is_some_and(same)
    }

    /// Notes a new document, and warns if its id is taken.
    pub fn add(&mut self, parsed: &Parsed) -> Option<Problem> {
        let id = &parsed.document.id;
        let shared = self.last.take().map(|(path, _)| path).filter(|path| **path == parsed.path);
        let path = shared.unwrap_or_else(|| parsed.path.as_path().into());
        self.last = Some((path.clone(), id.clone()));
        let Some((first, line)) = self.firsts.get(id) else {
            self.firsts.insert(id.clone(), (path, parsed.line));
            return None;
        };
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        let message = format!("the document at {}{line} also has the id {id}", first.display());
        let mut finding = Finding::new(Severity::Warning, &parsed.path, message);
        finding.line = parsed.line;
        Some(Problem::new("duplicate-document", finding, Some(id)))
    }
}
