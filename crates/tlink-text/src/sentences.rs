//! Rules for where English sentences end, in prose and in the headings and lists of notes.

use crate::characters::LINE_BREAKS;
use crate::{Token, TokenSpan};

/// Abbreviations that lead into whatever follows them.
const LEADING: &[&str] = &["approx", "cf", "dr", "drs", "eg", "ie", "mrs", "prof", "viz", "vs"];
/// Titles that in capitals are diagnoses or leads: MR, MS, ST.
const TITLES: &[&str] = &["Mr", "Ms", "St", "mr"];
/// Abbreviations that end a sentence only before a capitalised word.
const ABBREVIATIONS: &[&str] = &[
    "al", "apr", "aug", "ca", "cap", "caps", "co", "dec", "dept", "eq", "eqn", "eqs", "etc", "feb", "fig", "figs",
    "inc", "incl", "jan", "jr", "jul", "jun", "ltd", "mar", "max", "mcg", "mg", "min", "ml", "no", "nos", "nov", "oct",
    "pp", "pt", "ref", "refs", "resp", "sec", "sect", "sep", "sept", "sp", "spp", "sr", "tab", "tabs", "var", "vol",
    "wt",
];
/// Words that are capitalised only because they open a sentence, unlike a surname.
const OPENERS: &[&str] = &[
    "A", "After", "All", "Although", "An", "As", "At", "But", "Denies", "During", "For", "He", "Her", "Here", "His",
    "However", "I", "If", "In", "It", "No", "On", "Our", "Patient", "Pt", "She", "The", "Their", "There", "These",
    "They", "This", "Thus", "We", "When",
];
/// Words on which no sentence ends.
const CONNECTIVES: &[&str] = &[
    ",", "(", "a", "an", "and", "are", "as", "at", "by", "for", "from", "in", "is", "of", "on", "or", "the", "to",
    "was", "were", "with",
];
const STOPS: &[&str] = &[".", "!", "?"];
const CLOSERS: &[&str] = &[")", "]", "}", "\"", "'", "”", "’"];
const BULLETS: &[char] = &['-', '*', '#', '•', '·', '▪', '◦', '–', '—'];

/// A line that with the next word comes to this many characters may have been broken to fit a page.
const WRAP_WIDTHS: std::ops::RangeInclusive<usize> = 50..=140;
/// The same for a narrow column, where a lower-case letter must follow as well.
const NARROWEST_WRAP: usize = 32;
/// The most letters in an abbreviation that is not listed, such as "bilat".
const LONGEST_ABBREVIATION: usize = 5;
/// The most tokens in a label such as "History of present illness:".
const LONGEST_LABEL: usize = 5;

/// Divides the `tokens` of `text` into sentences, headings and list items.
///
/// Every token is in exactly one, and line breaks go with the words before them.
pub fn sentences(text: &str, tokens: &[Token]) -> Vec<TokenSpan> {
    let note = Note { text, tokens };
    let mut words = (0..tokens.len()).filter(|&index| !note.is_line_break(index));
    let mut found = Vec::new();
    let mut begin = 0;
    if let Some(first) = words.next() {
        let mut gap = Gap { sentence: first, line: first, last: first, next: first };
        for next in words {
            (gap.last, gap.next) = (gap.next, next);
            if note.ends_sentence(gap) {
                found.push(TokenSpan { begin, end: next });
                (begin, gap.sentence) = (next, next);
            }
            if gap.line_breaks() > 0 {
                gap.line = next;
            }
        }
    }
    if begin < tokens.len() {
        found.push(TokenSpan { begin, end: tokens.len() });
    }
    found
}

/// The place between two tokens that have only line breaks between them.
#[derive(Clone, Copy)]
struct Gap {
    /// The first word of the sentence so far.
    sentence: usize,
    /// The first word of the line that `last` is on.
    line: usize,
    last: usize,
    next: usize,
}

impl Gap {
    fn line_breaks(self) -> usize {
        self.next - self.last - 1
    }
}

struct Note<'a> {
    text: &'a str,
    tokens: &'a [Token],
}

impl Note<'_> {
    fn ends_sentence(&self, gap: Gap) -> bool {
        let breaks = gap.line_breaks();
        if breaks > 1 || (breaks == 1 && self.opens_item(gap)) {
            return true;
        }
        match self.final_stop(gap.last) {
            Some(stop) => self.stop_ends_sentence(stop, gap) || (breaks == 1 && self.line_is_short(gap, stop)),
            None => breaks == 1 && !self.is_wrapped(gap),
        }
    }

    /// The stop at `last`, or just inside the quotes and brackets that close there.
    fn final_stop(&self, last: usize) -> Option<usize> {
        let mut inside = (last.saturating_sub(3)..=last).rev();
        let stop = inside.find(|&index| !(CLOSERS.contains(&self.word(index)) && self.is_attached(index)))?;
        STOPS.contains(&self.word(stop)).then_some(stop)
    }

    fn stop_ends_sentence(&self, stop: usize, gap: Gap) -> bool {
        let (before, next) = (self.word_before(stop, 1), self.word(gap.next));
        if gap.line_breaks() == 0 && self.is_attached(gap.next) {
            // Decimals and addresses, unless the writer only forgot the space.
            return before.len() > 2 && next.len() > 1 && OPENERS.contains(&next);
        }
        if STOPS.contains(&next) || [",", ";", ":", ")", "]"].contains(&next) {
            return false;
        }
        if stop != gap.last || self.word(stop) != "." || before == "." {
            // After a quotation, an aside, a query or an ellipsis the sentence often goes on.
            return stop != gap.sentence && starts_upper(next);
        }
        if (stop == gap.sentence + 1 && is_ordinal(before)) || self.leads_on(stop) {
            return false;
        }
        // "b.i.d." and "U.S." end in a single letter too.
        let is_dotted = self.word_before(stop, 2) == ".";
        let is_unit = ["/", "'", "’"].contains(&self.word_before(stop, 2));
        if is_letter(before) && !is_unit {
            return if is_dotted && !starts_upper(before) {
                is_capitalised(next)
            } else {
                OPENERS.contains(&next) && self.word(gap.next + 1) != "."
            };
        }
        // A writer who began with a capital would do so again, so a short word before lower case is an abbreviation.
        let goes_on = starts_upper(self.word(gap.sentence)) && next.chars().all(char::is_lowercase);
        if goes_on && before.len() <= LONGEST_ABBREVIATION && before.starts_with(char::is_alphabetic) {
            return false;
        }
        !is_among(before, ABBREVIATIONS) || is_capitalised(next) || next == "I"
    }

    /// Whether the stop belongs to "Dr.", "e.g." or the like.
    fn leads_on(&self, stop: usize) -> bool {
        let [first, dot, last] = [3, 2, 1].map(|distance| self.word_before(stop, distance));
        let is_latin = dot == "." && matches!((first, last), ("e" | "E", "g") | ("i" | "I", "e"));
        is_latin || is_among(last, LEADING) || TITLES.contains(&last)
    }

    /// Whether a line that ends in an abbreviation, as in a list of drugs, stopped short of the margin.
    fn line_is_short(&self, gap: Gap, stop: usize) -> bool {
        self.width(gap) < NARROWEST_WRAP && stop != gap.sentence + 1 && !self.leads_on(stop)
    }

    /// Whether a line without a stop was broken only to fit the page.
    fn is_wrapped(&self, gap: Gap) -> bool {
        let (last, next) = (self.word(gap.last), self.word(gap.next));
        if CONNECTIVES.contains(&last) {
            true
        } else if next.starts_with(char::is_lowercase) {
            self.width(gap) >= NARROWEST_WRAP
        } else {
            WRAP_WIDTHS.contains(&self.width(gap)) && last != ":" && !OPENERS.contains(&next)
        }
    }

    /// How long the line would be with the next word on it.
    fn width(&self, gap: Gap) -> usize {
        let line = self.tokens[gap.last].span.end - self.tokens[gap.line].span.begin;
        let next = self.tokens[gap.next].span;
        line + 1 + (next.end - next.begin)
    }

    /// Whether the next line begins with a bullet, an item's number or a label.
    fn opens_item(&self, gap: Gap) -> bool {
        let first = gap.next;
        let word = self.word(first);
        if word.starts_with(BULLETS) {
            let is_signed_number = self.is_attached(first + 1) && self.word(first + 1).starts_with(char::is_numeric);
            return !is_signed_number;
        }
        // "on day\n3. He" and "(Table\n2) and" are wrapped prose.
        if CONNECTIVES.contains(&self.word(gap.last)) {
            return false;
        }
        let number = first + usize::from(word == "(");
        let is_numbered = is_ordinal(self.word(number))
            && [".", ")"].contains(&self.word(number + 1))
            && !self.is_attached(number + 2)
            && (!starts_upper(self.word(number)) || starts_upper(self.word(number + 2)));
        let mut rest = (first + 1..=first + LONGEST_LABEL).map(|index| self.word(index));
        let label_end = rest.find(|&word| word != "/" && !word.starts_with(char::is_alphabetic));
        is_numbered || (starts_upper(word) && label_end == Some(":"))
    }

    /// The token at `index`, or nothing past the end.
    fn word(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |token| token.text(self.text))
    }

    fn word_before(&self, index: usize, distance: usize) -> &str {
        index.checked_sub(distance).map_or("", |index| self.word(index))
    }

    fn is_line_break(&self, index: usize) -> bool {
        self.word(index).starts_with(|c: char| !c.is_ascii_graphic() && LINE_BREAKS.contains(c))
    }

    /// Whether the token follows the one before it with no space, and is not a line break.
    fn is_attached(&self, index: usize) -> bool {
        let touches = |token: &Token| index > 0 && self.tokens[index - 1].span.end == token.span.begin;
        self.tokens.get(index).is_some_and(touches) && !self.is_line_break(index)
    }
}

fn is_among(word: &str, list: &[&str]) -> bool {
    list.iter().any(|entry| entry.eq_ignore_ascii_case(word))
}

fn starts_upper(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
}

/// "Blood" and "CT", but not the "S1" of "Fig. S1".
fn is_capitalised(word: &str) -> bool {
    starts_upper(word) && !word.contains(char::is_numeric)
}

fn is_letter(word: &str) -> bool {
    word.starts_with(char::is_alphabetic) && word.chars().nth(1).is_none()
}

/// Whether `word` could number an item of a list.
fn is_ordinal(word: &str) -> bool {
    let digits = word.trim_start_matches('#');
    let is_number = (1..=2).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number || is_letter(word) || ["ii", "iii", "iv", "vi"].contains(&word)
}
