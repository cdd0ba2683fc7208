//! FHIR resources, as the objects of tlink's own that their notes make.

use std::path::Path;

use serde_json::Value;
use tlink_fhir::{Problem, Reader};

use super::record::Object;
use crate::columns::Field;
use crate::{Columns, Error, Parsed, Result};

/// A key or two of the manifest and the log that lie beside the files of a bulk export.
const COMPANIONS: [[&str; 2]; 2] = [["transactionTime", "output"], ["exportId", "eventId"]];

/// What the resources of one file have shown.
#[derive(Default)]
pub(super) struct Resources {
    reader: Reader,
    /// The DocumentReferences that gave a note or an error.
    notes: usize,
}

impl Resources {
    /// The JSON of each note in a resource, or `None` if the object is not FHIR's. `blank` has the file's path and stem.
    pub fn notes(
        &mut self,
        object: &Object,
        json: &str,
        line: usize,
        blank: &Parsed,
        columns: &Columns,
    ) -> Option<Vec<Result<String>>> {
        let has = |key: &str| object.0.contains_key(key);
        let is_fhir = has("resourceType") || COMPANIONS.iter().any(|&[one, other]| has(one) && has(other));
        // A flattened export may keep `resourceType` beside the text.
        if !is_fhir || object.key_of(Field::Text, columns).is_some_and(|key| object.0[&key].get().starts_with('"')) {
            return None;
        }
        let invalid = |message: String| Error::invalid(&blank.path, line, message);
        let Ok(resource) = serde_json::from_str::<Value>(json) else {
            let message = "the resource nests too deep, or has half of a Unicode character or a number out of range";
            return Some(vec![Err(invalid(message.into()))]);
        };
        let mut notes = Vec::new();
        for note in self.reader.notes(&resource) {
            self.notes += 1;
            let named = |problem: Problem| invalid(problem.to_string()).named(&problem.id.unwrap_or_default());
            notes.push(note.map_err(named).map(|mut note| {
                note.id.get_or_insert_with(|| format!("{}-{}", blank.document.id, self.notes));
                serde_json::to_string(&note).expect("a note has only strings")
            }));
        }
        Some(notes)
    }

    /// Says what was left out. No note is lost by it, so it is no error.
    pub fn finish(&self, path: &Path) {
        let (path, retracted) = (path.display(), self.reader.entered_in_error);
        if retracted > 0 {
            tracing::warn!("{path}: DocumentReferences that were entered in error are left out: {retracted}");
        } else if self.notes == 0 && self.reader.other_types > 0 {
            tracing::info!("{path}: none of its FHIR resources is a DocumentReference, so it gives no note");
        }
    }
}
