//! Forms and shorthand, rewritten as a label with its answer: tick boxes, Yes/No columns, and plus and minus signs.

use std::sync::LazyLock;

use regex::Regex;

use super::edits::{Edit, of_matches, pattern};

const BOX: &str = r"(?:\[ ?[xX✓✔*]? ?\]|\[_+\]|\( ?[xX✓✔•*]? ?\)|[☐☑☒□■▢○●◯✓✔]|_+[xX]?_+)";
const WORD: &str = r"(?i-u:\b(?:yes|no|y|n|unknown|unsure|n/a)\b)";

static BOXES: LazyLock<Regex> = LazyLock::new(|| {
    let group = |one: String| format!("{one}(?:[ \t/,]*{one}){{1,2}}");
    let (before, after) = (group(format!("{BOX}[ \t]*{WORD}")), group(format!("{WORD}[ \t]*{BOX}")));
    pattern(&format!("[ \t]*[:?]?[ \t]*(?:{before}|{after})"))
});
static SQUARE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[ \t]*:?[ \t]*(?:\[ ?[xX✓✔*]? ?\]|[☐☑☒□■])"));
static CHOICE: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("{BOX}|{WORD}")));
static COLUMN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)(?:[ ]*\t[ \t]*|  +| *\| *| ?\.{3,} ?)(?i-u:yes|no|y|n)(?:[ |]*\r?$|\t|  )"));
static HEADER: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?im)(?-u:\b)(yes|no)[ \t|]+(yes|no)[ \t|]*\r?$"));
static SIGN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?:^|[ ,;:])[-+−–][A-Za-z]{2}|[A-Za-z]{2}[-+−–](?:[ ,;.]|\r?$)|[A-Za-z]{2} (?:-|\++)(?:[,;]|\r?$)")
});

/// "Stroke: [ ] Yes [x] No". The answer goes after its label, even where the boxes come first in their line.
pub(super) fn boxes(text: &str) -> Vec<Edit> {
    if !text.contains(['[', '(', '_']) && text.is_ascii() {
        return Vec::new();
    }
    let mut edits = Vec::new();
    for found in BOXES.find_iter(text) {
        let parts = Vec::from_iter(CHOICE.find_iter(found.as_str()).map(|part| part.as_str()));
        let ticked = parts
            .chunks(2)
            .find(|pair| pair.iter().any(|part| is_ticked(part)))
            .and_then(|pair| pair.iter().find(|part| !is_ticked(part)));
        let answer = ticked.map_or("unanswered".into(), |word| word.to_lowercase());
        let leads = text[..found.start()].chars().next_back().is_none_or(|last| last == '\n');
        let sign = if answer.starts_with('y') {
            "(+)"
        } else if matches!(&*answer, "n" | "no") {
            "(-)"
        } else {
            "?"
        };
        edits.push(Edit::new(found.range(), if leads { sign.into() } else { format!(": {answer};") }));
    }
    edits
}

/// "Fever [ ]  Cough [x]": in a line that ends with a box, each box follows its label.
pub(super) fn trailing_boxes(text: &str) -> Vec<Edit> {
    let (mut edits, mut at) = (Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        let (start, filled) = (at, line.trim_end());
        at += line.len();
        if !filled.ends_with([']', '☐', '☑', '☒', '□', '■']) {
            continue;
        }
        let boxes = Vec::from_iter(SQUARE.find_iter(filled));
        if boxes.last().is_some_and(|last| last.end() == filled.len())
            && filled[..boxes[0].start()].contains(char::is_alphabetic)
        {
            let answer = |found: &regex::Match| if is_ticked(found.as_str()) { ": yes;" } else { ": no;" };
            edits
                .extend(boxes.iter().map(|found| Edit::new(start + found.start()..start + found.end(), answer(found))));
        }
    }
    edits
}

fn is_ticked(part: &str) -> bool {
    part.contains(['x', 'X', '✓', '✔', '*', '•', '☑', '☒', '■', '●'])
}

/// "Stroke", a tab and "No".
pub(super) fn columns(text: &str) -> Vec<Edit> {
    if !text.contains(['\t', '|']) && !text.contains("  ") && !text.contains("...") {
        return Vec::new();
    }
    let separator = |found: regex::Match| {
        let length = found.as_str().find(char::is_alphabetic)?;
        let label = text[..found.start()].rsplit(|c: char| !c.is_alphanumeric() && c != ')').next()?;
        let is_header = ["", "yes", "no"].iter().any(|word| label.eq_ignore_ascii_case(word))
            || HEADER.is_match(line_at(text, found.start()));
        (!is_header).then(|| Edit::new(found.start()..found.start() + length, ": "))
    };
    COLUMN.find_iter(text).filter_map(separator).collect()
}

/// Rows with a cross under "Yes" or "No".
pub(super) fn crosses(text: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    if !text.contains(['\t', '|']) && !text.contains("  ") {
        return edits;
    }
    for header in HEADER.captures_iter(text) {
        let (words, mut at) = (
            [header.get(1), header.get(2)].map(|word| word.expect("both groups are required")),
            header.get_match().end() + 1,
        );
        let columns = words.map(|word| column(text, word.start()));
        for row in text.get(at..).unwrap_or_default().split_inclusive('\n') {
            let filled = row.trim_end_matches(|c: char| c.is_whitespace() || c == '|');
            let label = filled.strip_suffix(['x', 'X', '✓', '✔']).filter(|label| label.ends_with([' ', '\t', '|']));
            let Some(label) = label else { break };
            let own = column(text, at + label.len());
            let nearest =
                words.iter().zip(columns).min_by_key(|(_, other)| (other.0.abs_diff(own.0), other.1.abs_diff(own.1)));
            let end = label.trim_end_matches(|c: char| c.is_whitespace() || c == '|').len();
            edits.extend(
                nearest.map(|(word, _)| Edit::new(at + end..at + filled.len(), format!(": {}", word.as_str()))),
            );
            at += row.len();
        }
    }
    edits
}

/// The cell and the character at which a byte stands in its line.
fn column(text: &str, byte: usize) -> (usize, usize) {
    let before = text[..byte].chars().rev().take(LONGEST_ROW).take_while(|&c| c != '\n');
    (before.clone().filter(|c| matches!(c, '\t' | '|')).count(), before.count())
}

const LONGEST_ROW: usize = 200;

fn line_at(text: &str, byte: usize) -> &str {
    let rest = &text[byte..text.floor_char_boundary(byte + LONGEST_ROW)];
    rest.split('\n').next().unwrap_or_default()
}

/// "+cough, -fever" and "cough+ fever-". A lone dash is a bullet or a hyphen, so a line needs a plus or a second minus.
pub(super) fn signs(text: &str) -> Vec<Edit> {
    let (mut edits, mut at) = (Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        let start = std::mem::replace(&mut at, 0);
        at = start + line.len();
        if !line.contains(['+', '-', '−', '–']) {
            continue;
        }
        let found = of_matches(line, &SIGN, |found| {
            let is_ve = found.as_str().ends_with("ve") && !line[found.end()..].starts_with(char::is_alphabetic);
            let is_suspended = ["and ", "or ", "to "].iter().any(|word| line[found.end()..].starts_with(word));
            (!is_ve && !is_suspended).then_some("".into())
        });
        let signs = Vec::from_iter(found.iter().filter_map(|edit| {
            let (offset, sign) = line[edit.bytes.clone()].char_indices().find(|(_, c)| "-+−–".contains(*c))?;
            Some((edit.bytes.start + offset, sign, offset < 2))
        }));
        let is_bullet = |&(byte, sign, _): &(usize, char, bool)| sign != '+' && line[..byte].trim().is_empty();
        let has_plus = signs.iter().any(|sign| sign.1 == '+');
        // "ST- segment" and "Wolff– Parkinson" are hyphens with a stray space.
        let is_hyphen =
            |&(byte, sign, leads): &(usize, char, bool)| !leads && line[byte + sign.len_utf8()..].starts_with(' ');
        let is_listed = signs.len() > 1
            && (has_plus || !signs.iter().all(is_hyphen))
            && (has_plus || signs.iter().filter(|sign| !is_bullet(sign)).count() > 1 || line.contains(','));
        for &(byte, sign, leads) in signs.iter().filter(|_| is_listed) {
            let answer = if sign == '+' { "(+)" } else { "(-)" };
            let written = if leads { format!("{answer} ") } else { format!(" {answer};") };
            edits.push(Edit::new(start + byte..start + byte + sign.len_utf8(), written));
        }
    }
    edits
}
