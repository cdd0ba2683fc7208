//! The table of events, with the sentence of each.

use tlink_syntax::{Analysis, Lexicon, Source};

use crate::{Document, EventRow, Span};

/// The characters of a sentence that are shown on each side of an event. A table of results can be one long sentence.
const CONTEXT: usize = 400;

/// A row for each `EVENT` of an annotated note, with its sentence on one line and without markup.
pub fn events_with_sentences(document: &Document) -> Vec<EventRow> {
    let (source, mut rows) = (Source::new(&document.text), crate::events(document));
    let analysis = Analysis::new(&source, Lexicon::english());
    for row in &mut rows {
        let (begin, end) = (row.offset_begin, row.offset_end);
        let whole = analysis.sentence_around(Span::new(begin, end));
        let shown =
            Span::new(whole.begin.max(begin.saturating_sub(CONTEXT)), whole.end.min(end.saturating_add(CONTEXT)));
        row.sentence = Some(analysis.quote(shown));
    }
    rows
}
