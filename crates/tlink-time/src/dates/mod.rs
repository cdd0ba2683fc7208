//! A date for each event of a note.
//!
//! [`date_events`] bounds each event's start and end from the note's wording, its links and its date.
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
mod places;
mod propagate;
mod ties;

pub use dated::{Basis, Bound, Conflict, Dated, Edge, Limit, Offset, Step, StepKind, sighting};
use propagate::Solution;
use ties::Graph;
pub use ties::LEAST_LINK;
use tlink_document::Document;
pub use tlink_document::clinical::Standing;

pub use crate::calendar::{ParseError, Period, Precision, Range};

/// Bounds the start and end of every `EVENT`, in the order of the document's entities.
///
/// The document needs no links, but its times need their `Value`: call [`resolve`](crate::resolve) first if they may
/// lack it. Values and links that cannot be understood say nothing. The time taken is close to linear in the note.
pub fn date_events(document: &Document) -> Vec<Dated> {
    let graph = Graph::new(document);
    let solution = Solution::new(&graph, graph.ties());
    let date = |entity: usize| {
        let [start, end] = solution.bounds(entity);
        // A chain of guesses must not hide what happened, so only a date of the event's own makes it a plan.
        let is_ahead = graph.today.is_some_and(|today| start.range.compare(today).is_gt())
            && document.entities[entity].anchors.is_none();
        let standing = match Standing::of(&document.entities[entity].properties) {
            Standing::Happened if is_ahead => Standing::Planned,
            standing => standing,
        };
        let is_restart = graph.anchors[entity].iter().any(|anchor| anchor.again);
        Dated {
            entity,
            standing,
            start,
            end,
            conflicts: solution.conflicts(entity),
            offset: None,
            step: None,
            is_restart,
        }
    };
    let mut events = Vec::from_iter((0..document.entities.len()).filter(|&entity| graph.is_event(entity)).map(date));
    places::place(&graph, &mut events);
    events
}
