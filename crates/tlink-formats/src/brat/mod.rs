//! brat's stand-off format.

mod comment;
mod configuration;
mod line;
mod read;
pub(crate) mod sidecar;
mod spelling;
mod write;

pub(crate) use configuration::Configuration;
pub(crate) use read::read;
use tlink_document::Span;
pub(crate) use write::write;

// The types of the `#` notes in which we keep what brat has no place for.
const TYPE_NOTE: &str = "tlink-type";
const LABEL_NOTE: &str = "tlink-label";
const CATEGORY_NOTE: &str = "tlink-category";
const SPANS_NOTE: &str = "tlink-spans";
const NAME_NOTE: &str = "tlink-name";
const ROLE_NOTE: &str = "tlink-role";

/// A relation's usual roles. Any others are kept as the properties of these names.
const ROLES: [&str; 2] = ["Arg1", "Arg2"];

/// The value of an attribute that has none.
const FLAG: &str = "true";

/// Where Python, and so brat, ends a line.
fn is_line_break(c: char) -> bool {
    matches!(c, '\n'..='\r' | '\u{1c}'..='\u{1e}' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Spans as brat accepts them: at least one, in order, apart, and each within a line.
fn fragments(spans: &[Span], index: &tlink_document::TextIndex) -> Vec<Span> {
    let mut merged = spans.to_vec();
    merged.sort();
    merged.dedup_by(|next, last| {
        let overlaps = next.begin < last.end;
        if overlaps {
            last.end = last.end.max(next.end);
        }
        overlaps
    });
    let mut fragments = Vec::new();
    for span in &merged {
        let mut begin = span.begin;
        for line in index.slice(*span).unwrap_or_default().split(is_line_break) {
            let end = begin + line.chars().count();
            if end > begin {
                fragments.push(Span::new(begin, end));
            }
            begin = end.saturating_add(1);
        }
    }
    if fragments.is_empty() {
        let begin = merged.first().map_or(0, |span| span.begin);
        fragments.push(Span::new(begin, begin));
    }
    fragments
}
