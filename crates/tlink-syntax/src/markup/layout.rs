//! Line breaks and spaces that an export lost.

use std::sync::LazyLock;

use regex::Regex;

use super::edits::{Edit, of_matches, pattern};

/// From this many, a run of spaces stands for an empty line.
const PARAGRAPH_SPACES: usize = 4;

static SPACES: LazyLock<Regex> = LazyLock::new(|| pattern("  +"));
static OPENING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:[A-Z]{3}|[A-Z][A-Za-z /]{1,30}:|[-*•] |[0-9]{1,2}[.)] )"));
static ANSWER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?i-u:yes|no|y|n)(?:  |\t|\.?\s*$)"));

/// In a note with no line break at all, a run of spaces before a capital or a bullet was one.
pub(super) fn lost_breaks(text: &str) -> Vec<Edit> {
    if !text.contains("  ") || text.trim().contains(['\n', '\r']) {
        return Vec::new();
    }
    of_matches(text, &SPACES, |found| {
        let (before, after) = (&text[..found.start()], &text[found.end()..]);
        // Typists put two spaces after a stop or a colon.
        let opens = OPENING.is_match(after)
            || after.starts_with(char::is_uppercase) && !before.ends_with(['.', '!', '?', ':', ',', ';']);
        (opens && !before.is_empty() && !ANSWER.is_match(after))
            .then(|| if found.len() < PARAGRAPH_SPACES { "\n" } else { "\n\n" }.into())
    })
}

/// A full stop between a word and the next sentence, as in "No rash.Cough is worse".
pub(super) fn lost_spaces(text: &str) -> Vec<Edit> {
    let bytes = text.as_bytes();
    let is_between_sentences = |&at: &usize| {
        let ends = at >= 3
            && (bytes[at - 3..at].iter().all(u8::is_ascii_lowercase)
                || bytes[at - 3..at].iter().all(u8::is_ascii_uppercase)
                || bytes[at - 1] == b')');
        let is_year = at >= 4 && bytes[at - 4..at].iter().all(u8::is_ascii_digit);
        let runs_on = ends
            && bytes
                .get(at + 1..at + 5)
                .is_some_and(|next| next.iter().all(u8::is_ascii_lowercase) || next.iter().all(u8::is_ascii_uppercase));
        (ends || is_year)
            && (runs_on
                || matches!(bytes[at + 1..], [b'A'..=b'Z', b'a'..=b'z' | b' ', ..] | [b'A'..=b'Z', b'A'..=b'Z', ..] if bytes[at - 1].is_ascii_lowercase() || bytes[at + 2].is_ascii_lowercase()))
            && !text[..at].ends_with("www")
    };
    memchr::memchr_iter(b'.', bytes).filter(is_between_sentences).map(|at| Edit::new(at..at + 1, ". ")).collect()
}
