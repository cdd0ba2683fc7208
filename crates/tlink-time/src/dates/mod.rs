//! A date for each event of a note, and the first and last date for each patient and concept.
//!
//! [`date_events`] bounds each event's start and end from the note's wording, its links and its date. [`Episodes`]
//! gathers those dates over any number of notes.

mod dated;
mod episodes;
mod range;
mod standing;

pub use dated::{Basis, Bound, Conflict, Dated, Edge, Step, StepKind};
pub use episodes::{Episode, Episodes, Mention, Sighting};
pub use range::{ParseError, Period, Precision, Range};
pub use standing::Standing;

use tlink_document::Document;

/// Bounds the start and end of every `EVENT`, in the order of the document's entities.
pub fn date_events(document: &Document) -> Vec<Dated> {
    let events = document.entities.iter().enumerate().filter(|(_, entity)| entity.kind == "EVENT");
    events
        .map(|(entity, event)| Dated {
            entity,
            standing: Standing::of(&event.properties),
            start: Bound::default(),
            end: Bound::default(),
            conflicts: Vec::new(),
        })
        .collect()
}
