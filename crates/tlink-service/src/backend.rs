//! What the service asks of the program that annotates notes.

use serde::Serialize;
use tlink_document::Document;

/// Reads and annotates notes, on several threads at once. An error goes to the client, and must not quote a note.
pub trait Backend: Send + Sync + 'static {
    /// One result for each of a request's values, which are valid JSON of any type.
    fn read(&self, values: &[&str]) -> Vec<Result<Note, BadNote>>;

    /// The note with its annotations, as JSON.
    fn extract(&self, note: Document) -> Result<Vec<u8>, String>;

    /// The note made ready for [`timeline`](Self::timeline). This is where the time should go, as notes share the threads.
    fn prepare(&self, note: Document, form: Form) -> Result<Document, String>;

    /// The timeline of prepared notes. The error says that they are too large for it.
    fn timeline(&self, notes: &[Document], form: Form) -> Result<Vec<u8>, String>;
}

/// A form in which a timeline is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A JSON array with an object for each episode.
    Episodes,
    /// An HTML page that has a content security policy of its own.
    Page,
}

/// A note that could be read.
#[derive(Clone, Debug)]
pub struct Note {
    /// The note.
    pub document: Document,
    /// What was left out of it.
    pub warnings: Vec<String>,
}

impl From<Document> for Note {
    fn from(document: Document) -> Self {
        Self { document, warnings: Vec::new() }
    }
}

/// What stands in the place of a note that has no result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct BadNote {
    /// The note's id, if that much is known.
    pub id: Option<String>,
    /// Why it has no result.
    pub error: String,
}

impl BadNote {
    /// A note with its reason.
    pub fn new(id: Option<String>, error: impl Into<String>) -> Self {
        Self { id, error: error.into() }
    }
}
