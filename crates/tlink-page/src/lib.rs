#![doc = include_str!("../README.md")]

mod episode;
mod item;
mod links;
mod note;
mod order;
mod page;
mod passage;
mod patient;
mod placement;
mod review;
mod story;
mod wording;

pub use review::{Question, Stratum, review_html};
use tlink_chart::Review;
use tlink_document::Document;

const TEXT_LIMIT: usize = 25_000_000;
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
/// If there are more than 20,000 documents, a million entities and links, or 25 MB of text.
pub fn timeline_html(documents: &[Document]) -> Result<String, TooLarge> {
    reviewed_timeline_html(documents, &[])
}

/// The same, with people's answers in place of the notes' for some episodes.
pub fn reviewed_timeline_html(documents: &[Document], reviews: &[Review]) -> Result<String, TooLarge> {
    TooLarge::check(documents).map(|()| page::render(patient::patients(documents, reviews)))
}

impl TooLarge {
    /// Refuses documents as soon as they are past a limit.
    pub fn check(documents: impl IntoIterator<Item = impl std::borrow::Borrow<Document>>) -> Result<(), Self> {
        let (mut bytes, mut annotations) = (0, 0);
        documents.into_iter().zip(1..).try_for_each(|(document, notes)| {
            let Document { text, entities, relations, .. } = document.borrow();
            (bytes, annotations) = (bytes + text.len(), annotations + entities.len() + relations.len());
            Self::check_totals(notes, bytes, annotations)
        })
    }

    /// The same for so many notes, bytes of text, and entities and links.
    pub fn check_totals(notes: usize, bytes: usize, annotations: usize) -> Result<(), Self> {
        let sizes = [
            ("notes", notes, NOTE_LIMIT),
            ("bytes of text", bytes, TEXT_LIMIT),
            ("entities and links", annotations, ANNOTATION_LIMIT),
        ];
        sizes
            .into_iter()
            .find(|(_, size, limit)| size > limit)
            .map_or(Ok(()), |(what, _, limit)| Err(Self { what, limit }))
    }
}
