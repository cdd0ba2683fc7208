//! A date for each event of a note, and the first and last date for each patient and concept.
//!
//! [`date_events`] bounds each event's start and end from the note's wording, its links and its date. [`Episodes`]
//! gathers those dates over any number of notes.
//!
//! ```
//! use tlink_document::{Document, Entity, Span};
//! use tlink_time::dates::{Basis, date_events};
//!
//! let mut note = Document::new("n1", "She has taken warfarin since March 2024.");
//! note.date = Some("2024-06-10".into());
//! note.entities.push(Entity::new("e1", "EVENT", [Span::new(14, 22)]));
//! tlink_time::mark(&mut note, Default::default());
//!
//! let warfarin = &date_events(&note)[0];
//! assert_eq!(warfarin.start.range.to_string(), "2024-03");
//! assert_eq!(warfarin.start.basis, Basis::Stated);
//! assert_eq!(warfarin.end.range.to_string(), "2024-06-10/..");
//! ```

mod dated;
mod episodes;
mod grammar;
mod propagate;
mod range;
mod sentence;
mod standing;
mod ties;
mod values;
mod wording;
mod words;

pub use dated::{Basis, Bound, Conflict, Dated, Edge, Step, StepKind};
pub use episodes::{Episode, Episodes, Mention, Sighting};
pub use range::{ParseError, Period, Precision, Range};
pub use standing::Standing;

use tlink_document::Document;

use propagate::Solution;
use ties::Note;

/// The label of an ALINK from this word, if the word settles it: "stopped" can only be `TERMINATES`.
#[doc(hidden)]
pub fn aspect_of(word: &str) -> Option<&'static str> {
    use words::{AGAIN, Classes, GO_ON, START, STOP};
    let classes = Classes::of(&word.to_lowercase());
    let labels = [(AGAIN, "REINITIATES"), (GO_ON, "CONTINUES"), (START, "INITIATES"), (STOP, "TERMINATES")];
    labels.into_iter().find(|(class, _)| classes.any(*class)).map(|(_, label)| label)
}

/// Bounds the start and end of every `EVENT`, in the order of the document's entities.
///
/// The document needs no links, but its times need their `Value`: call [`resolve`](crate::resolve) first if they may
/// lack it. Values and links that cannot be understood say nothing. The time taken is close to linear in the note.
pub fn date_events(document: &Document) -> Vec<Dated> {
    let note = Note::new(document);
    let solution = Solution::new(&note, ties::ties(&note));
    let today = note.today.map(|day| Range::from(Period::from(day)));
    let date = |entity: usize| {
        let [start, end] = solution.bounds(entity);
        let standing = match Standing::of(&document.entities[entity].properties) {
            Standing::Happened if today.is_some_and(|today| today.precedes(start.range)) => Standing::Planned,
            standing => standing,
        };
        Dated { entity, standing, start, end, conflicts: solution.conflicts(entity) }
    };
    (0..document.entities.len()).filter(|&entity| note.is_event(entity)).map(date).collect()
}
