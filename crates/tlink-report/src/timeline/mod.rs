//! The timeline page. This side decides where each event belongs and words it; the page's script only draws.

mod item;
mod links;
mod note;
mod order;
mod page;
mod passage;
mod patient;
mod placement;
mod wording;

use tlink_document::Document;

/// The most text that one timeline page holds, in bytes. A reader can stop once it has more than this.
pub const TIMELINE_TEXT_LIMIT: usize = 25_000_000;
const NOTE_LIMIT: usize = 20_000;
const ANNOTATION_LIMIT: usize = 1_000_000;

/// The documents are more than a browser could open as one page.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a timeline page holds at most {limit} {what}: make one page for each patient, or for fewer notes")]
pub struct TooLarge {
    what: &'static str,
    limit: usize,
}

/// The patients' timelines beside their notes, as one HTML file that loads nothing. It holds the notes, and says so.
///
/// Documents with the same `patient` share an axis, and one with none stands alone. Events are dated by
/// [`tlink_time::dates::date_events`]. The page keeps nothing in its address or in storage, so it also works as the
/// `srcdoc` of a frame that allows scripts.
///
/// # Errors
/// If there are more than 20,000 documents, a million entities and links, or [`TIMELINE_TEXT_LIMIT`] bytes of text.
pub fn timeline_html(documents: &[Document]) -> Result<String, TooLarge> {
    let total = |size: fn(&Document) -> usize| documents.iter().map(size).sum::<usize>();
    let sizes = [
        ("notes", documents.len(), NOTE_LIMIT),
        ("bytes of text", total(|document| document.text.len()), TIMELINE_TEXT_LIMIT),
        ("entities and links", total(|document| document.entities.len() + document.relations.len()), ANNOTATION_LIMIT),
    ];
    match sizes.into_iter().find(|(_, size, limit)| size > limit) {
        Some((what, _, limit)) => Err(TooLarge { what, limit }),
        None => Ok(page::render(patient::patients(documents))),
    }
}
