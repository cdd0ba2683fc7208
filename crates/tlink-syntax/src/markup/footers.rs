//! Page footers and running headers, which a printer puts wherever the page ends, even inside a sentence.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::{memchr, memchr3_iter};
use regex::Regex;

use super::edits::{Edit, pattern};

/// A line that only marks a page's end. "P. 80" is a pulse, and "continued" without brackets may be said of a drug.
const MARK_LINE: &str = concat!(
    r"(?imR)^[-–—=_*~#|\[(<. \t]*(?:",
    r"(?:end of )?(?:page|pg\.?)[ :#]*[0-9]{1,3}(?: *(?:of|/) *[0-9]{1,3})?(?:[ ,(-]*continued)?",
    r"|p\. ?[0-9]|p\.? ?[0-9]{1,2} *(?:of|/) *[0-9]{1,2}|[-–—] ?[0-9]{1,3} ?[-–—]|page break",
    r"|cont(?:inued|inues|'?d|\.) (?:overleaf|(?:on|from) (?:the )?(?:(?:next|following|previous) page|page [0-9]+))",
    r"|[(\[]cont(?:inued|'?d)\.?[)\]]",
    r")[-–—=_*~#|\])>. \t]*$",
);
const PAGE_NUMBER: &str = r"(?i-u:\b(?:page|pg\.?)[ :]*[0-9]{1,3}(?: *(?:of|/) *[0-9]{1,3})?\b)";

static MARK: LazyLock<Regex> = LazyLock::new(|| pattern(MARK_LINE));
static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(PAGE_NUMBER));

const LONGEST_LINE: usize = 160;
/// The most words in the name of a person or a place.
const LONGEST_NAME: usize = 5;

/// Words that only the record's own fields have.
const LABELS: &str = "mrn dob d.o.b birth nhs csn fin acct account printed generated confidential confidentiality";
/// Labels that a name follows, after a colon.
const NAME_LABELS: &str = "name patient pt provider physician attending author user facility";
/// Words that end the name of a place or a document.
const TITLES: &str = "hospital infirmary clinic centre center trust summary report note notes letter";
/// Words that may stand among fields and prove nothing.
const FILLERS: &str = "on at of and by date time id no number patient name sex age male female am pm dr md visit \
    encounter service medical record health information document protected private strictly this is contains do not \
    copy distribute continued jan feb mar apr may jun jul aug sep sept oct nov dec january february march april june \
    july august september october november december";
/// Words that show a sentence even when it is written in capitals.
const PROSE: &str = "see refer to in from for with has had was denies";

enum Kind {
    Text,
    /// The record's fields or a rule, which are furniture only beside a mark.
    Fields,
    /// A sure sign of a page's end, with the bytes of the sign itself.
    Mark(Range<usize>),
}

/// A line that is not empty, or a form feed.
struct Line {
    bytes: Range<usize>,
    kind: Kind,
}

pub(super) fn furniture(text: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    if memchr(0x0c, text.as_bytes()).is_none() && !NUMBER.is_match(text) && !MARK.is_match(text) {
        return edits;
    }
    let lines = lines(text);
    let mut passed = 0;
    for run in lines.chunk_by(|a, b| !matches!(a.kind, Kind::Text) && !matches!(b.kind, Kind::Text)) {
        let (before, after) = (lines[..passed].last(), lines.get(passed + run.len()));
        passed += run.len();
        let mut marks = run.iter().filter_map(|line| match &line.kind {
            Kind::Mark(bytes) => Some(bytes.clone()),
            Kind::Text | Kind::Fields => None,
        });
        let Some(before) = before else {
            // The fields at the top may give the note's date.
            edits.extend(marks.map(|bytes| Edit::new(bytes, "")));
            continue;
        };
        if marks.next().is_none() {
            continue;
        }
        let (begin, end) = (before.bytes.end, after.map_or(text.len(), |line| line.bytes.start));
        let is_finished = text[..begin].trim_end().trim_end_matches([')', '"', '”']).ends_with(['.', '!', '?'])
            && !text[end..].trim_start().starts_with(char::is_lowercase);
        let gaps = [begin..run[0].bytes.start, run[run.len() - 1].bytes.end..end];
        let is_set_apart = gaps.into_iter().any(|gap| text[gap].matches('\n').count() > 1);
        edits.push(Edit::new(begin..end, if is_finished && is_set_apart { "\n\n" } else { "\n" }));
    }
    edits
}

fn lines(text: &str) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut begin = 0;
    for end in memchr3_iter(b'\n', b'\r', 0x0c, text.as_bytes()).chain([text.len()]) {
        if !text[begin..end].trim().is_empty() {
            lines.push(Line { bytes: begin..end, kind: kind_of(&text[begin..end], begin) });
        }
        if text[end..].starts_with('\u{c}') {
            lines.push(Line { bytes: end..end + 1, kind: Kind::Mark(end..end + 1) });
        }
        begin = end + 1;
    }
    lines
}

fn kind_of(line: &str, begin: usize) -> Kind {
    if line.trim().len() > LONGEST_LINE {
        return Kind::Text;
    }
    if MARK.is_match(line) {
        return Kind::Mark(begin..begin + line.len());
    }
    if let Some(number) = NUMBER.find(line) {
        let rest = format!("{} {}", &line[..number.start()], &line[number.end()..]);
        let has_total = number.as_str().to_ascii_lowercase().contains("of") || number.as_str().contains('/');
        let is_footer = are_fields(&rest, true) || (has_total && !rest.contains(char::is_alphabetic));
        return if is_footer { Kind::Mark(begin + number.start()..begin + number.end()) } else { Kind::Text };
    }
    let is_rule = line.trim().len() >= 5 && line.trim().chars().all(|c| "-–—─_=* ".contains(c));
    if is_rule || are_fields(line, false) { Kind::Fields } else { Kind::Text }
}

/// Whether `line` has a label of the record's, and nothing else but numbers and a few names.
fn are_fields(line: &str, is_numbered: bool) -> bool {
    let lower = line.to_ascii_lowercase();
    let is_place = [" hospital", " infirmary", " centre", " center"].iter().any(|&end| lower.trim_end().ends_with(end));
    let is_titled = is_numbered || is_place;
    let mut names = if is_titled || lower.contains("mrn") || lower.contains("dob") { LONGEST_NAME } else { 0 };
    let (mut is_labelled, mut follows_by) = (false, false);
    for piece in line.split_inclusive([' ', '\t', ':', '|']) {
        let written = piece.trim_matches(|c: char| !c.is_alphanumeric());
        if written.is_empty() {
            continue;
        }
        let is_in = |list: &str| list.split(' ').any(|word| word.eq_ignore_ascii_case(written));
        let (has_colon, is_capital) = (piece.ends_with(':'), written.starts_with(char::is_uppercase));
        if is_in(PROSE) || (is_in("no") && !is_labelled) {
            return false;
        } else if is_in(LABELS) || (is_titled && is_capital && is_in(TITLES)) {
            is_labelled = true;
        } else if has_colon && is_in(NAME_LABELS) {
            (is_labelled, names) = (true, LONGEST_NAME);
        } else if is_in("by") {
            names = LONGEST_NAME;
        } else if !is_in(FILLERS) && written.len() > 1 && !written.contains(|c: char| c.is_ascii_digit()) {
            // A user's name is often in small letters.
            if has_colon || names == 0 || !(is_capital || follows_by) {
                return false;
            }
            names -= 1;
        }
        follows_by = is_in("by");
    }
    is_labelled
}
