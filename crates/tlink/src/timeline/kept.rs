//! The columns that `--keep` carries from the notes to a patient's dates.

use std::collections::HashMap;

use tlink_document::clinical::is_missing;

use crate::EventRow;

/// The kept cells of each note that has an event, by its patient and its id.
pub struct Kept<'a> {
    names: &'a [String],
    notes: HashMap<(Option<String>, String), Vec<String>>,
}

impl<'a> Kept<'a> {
    pub fn new(names: &'a [String]) -> Self {
        Self { names, notes: HashMap::new() }
    }

    /// Takes the cells of an event's note, one for each name.
    pub fn add(&mut self, event: &EventRow, cells: &[String]) {
        if !self.names.is_empty() {
            let patient = event.patient.clone().filter(|patient| !is_missing(patient));
            self.notes.entry((patient, event.note.clone())).or_insert_with(|| cells.to_vec());
        }
    }

    /// A row cites two notes, so each name makes two columns. The one for the `later` note has that word before it.
    pub fn columns(&self, later: &str) -> Vec<String> {
        self.names.iter().flat_map(|name| [name.clone(), format!("{later}_{name}")]).collect()
    }

    /// The cells of those columns, for a row that cites these notes.
    pub fn cells(&self, patient: &str, notes: [&Option<String>; 2]) -> Vec<Option<&str>> {
        let [earlier, later] = notes.map(|note| {
            let of = |patient: Option<&str>| self.notes.get(&(patient.map(String::from), note.clone()?));
            of(Some(patient)).or_else(|| of(None))
        });
        let both = |place: usize| [earlier, later].map(|cells| Some(cells?.get(place)?.as_str()));
        (0..self.names.len()).flat_map(both).collect()
    }
}
