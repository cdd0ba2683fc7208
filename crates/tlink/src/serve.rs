//! `extract` and `timeline` over HTTP.

use tlink_formats::internal::{json_line, read_values};
use tlink_formats::{Encoding, Finding, ReadOptions};
use tlink_service::{Backend, BadNote, Form, Note};
pub use tlink_service::{Error as ServerError, Options, Server, Stopper};

use crate::{Document, Episodes, Error, Extractor, ModelError, Result, Setup};

/// What a [`Server`] needs to give the commands' results.
pub struct Engine {
    extractor: Extractor,
    reading: ReadOptions,
}

impl Engine {
    /// Reads the rules and opens the model. `reading` names the keys of a note, and the order of its date.
    pub fn new(setup: &Setup, mut reading: ReadOptions) -> Result<Self> {
        let extractor = setup.extractor()?;
        setup.check_finds_events(&extractor)?;
        // JSON over HTTP is UTF-8.
        reading.encoding = Encoding::default();
        Ok(Self { extractor, reading })
    }
}

impl Backend for Engine {
    fn read(&self, values: &[&str]) -> Vec<Result<Note, BadNote>> {
        let notes = read_values(values, &self.reading).into_iter().zip(1_usize..).map(|(parsed, number)| {
            let parsed = parsed.map_err(|bad| BadNote::new(Some(bad.id), bad.message))?;
            let warning = |finding: &Finding| format!("note {number}: {}", finding.message);
            Ok(Note { warnings: parsed.findings.iter().map(warning).collect(), document: parsed.document })
        });
        notes.collect()
    }

    fn extract(&self, note: Document) -> Result<Vec<u8>, String> {
        let note = self.extractor.extract(note).map_err(|error| reason(error.into()))?;
        json_line(&note).map_err(|error| error.to_string())
    }

    fn prepare(&self, note: Document, form: Form) -> Result<Document, String> {
        self.extractor.prepare(note, form == Form::Episodes).map_err(reason)
    }

    fn timeline(&self, notes: &[Document], form: Form) -> Result<Vec<u8>, String> {
        if form == Form::Page {
            return crate::timeline_html(notes).map(String::into_bytes).map_err(|error| error.to_string());
        }
        let mut episodes = if self.extractor.has_terms() { Episodes::of_terms() } else { Episodes::default() };
        notes.iter().flat_map(|note| self.extractor.named_events(note)).try_for_each(|row| episodes.add_row(&row))?;
        serde_json::to_vec(&Vec::from_iter(episodes.courses())).map_err(|error| error.to_string())
    }
}

/// Why a note has no result. Its id stands beside this.
fn reason(error: Error) -> String {
    match error {
        Error::Model(ModelError::Document { message, .. }) => message,
        other => other.to_string(),
    }
}
