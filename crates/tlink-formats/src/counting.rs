//! Offsets that were counted in another way than ours, and the signs that give them away.

use std::borrow::Cow;

use tlink_document::{Entity, Span, TextIndex};

use crate::decode::{self, BOM};
use crate::{Counting, Parsed, ReadOptions, Result, Severity, validate};

/// How many spans must cut words apart before that proves anything.
const ENOUGH_SPANS: usize = 3;

impl Counting {
    /// The text that the offsets were counted in, before Git or an editor changed it. Mending the text, and not the
    /// offsets, keeps them comparable with those of the files that they came from.
    fn restore(self, text: &str) -> Cow<'_, str> {
        let text = if self.skip_bom { decode::without_bom(text) } else { text };
        match (self.skip_cr, self.add_cr) {
            (true, _) => text.replace("\r\n", "\n").into(),
            (_, true) => text.replace("\r\n", "\n").replace('\n', "\r\n").into(),
            _ => text.into(),
        }
    }

    /// Spans in the restored text, as code points.
    fn spans(self, spans: &[Span], index: &TextIndex) -> Vec<Span> {
        let convert = |&span: &Span| {
            // An edge between the two halves of a character takes in all of it.
            let mut edges = [(0, 0), (1, 0), (0, 1), (1, 1)].into_iter();
            let widened =
                |(left, right)| index.span_of_utf16(span.begin.checked_sub(left)?, span.end.checked_add(right)?);
            if self.utf16 && span.begin <= span.end { edges.find_map(widened).unwrap_or(span) } else { span }
        };
        spans.iter().map(convert).collect()
    }

    /// The other countings that make a difference to this text, the simplest first.
    fn alternatives(text: &str) -> Vec<Self> {
        let (crlf, lines) = (text.matches("\r\n").count(), text.matches('\n').count());
        let possible = u8::from(text.starts_with(BOM))
            | u8::from(crlf > 0) << 1
            | u8::from(lines > crlf) << 2
            | u8::from(text.bytes().any(|byte| byte >= 0xf0)) << 3;
        let mut choices: Vec<u8> = (1..16).filter(|choice| choice & !possible == 0 && choice & 6 != 6).collect();
        choices.sort_by_key(|choice| choice.count_ones());
        let counting = |choice: u8| {
            let [skip_bom, skip_cr, add_cr, utf16] = [1, 2, 4, 8].map(|bit| choice & bit != 0);
            Self { skip_bom, skip_cr, add_cr, utf16, stated: false }
        };
        choices.into_iter().map(counting).collect()
    }

    /// Its value for `--offsets`, and the same in words.
    fn describe(self) -> (String, String) {
        let parts = [
            (self.utf16, "utf16", "count UTF-16 units"),
            (self.skip_cr, "lf", "fit the text with LF line ends"),
            (self.add_cr, "crlf", "fit the text with CRLF line ends"),
            (self.skip_bom, "no-bom", "leave out the byte-order mark"),
        ];
        let (flags, words): (Vec<_>, Vec<_>) = parts.iter().filter(|part| part.0).map(|part| (part.1, part.2)).unzip();
        (flags.join(","), words.join(" and "))
    }

    /// The places of the entities that `fails`, given the text, its index, the place and the spans, under this counting.
    fn failures(self, parsed: &Parsed, fails: impl Fn(&str, &TextIndex, usize, &[Span]) -> bool) -> Vec<usize> {
        let (text, entities) = (self.restore(&parsed.document.text), &parsed.document.entities);
        let index = TextIndex::new(&text);
        let places = 0..entities.len();
        places.filter(|&place| fails(&text, &index, place, &self.spans(&entities[place].spans, &index))).collect()
    }
}

/// Makes the entities' offsets, given under `counting`, count the code points of the text.
pub(crate) fn apply(parsed: &mut Parsed, counting: Counting) {
    let document = &mut parsed.document;
    document.text = counting.restore(&document.text).into_owned();
    let index = TextIndex::new(&document.text);
    document.entities.iter_mut().for_each(|entity| entity.spans = counting.spans(&entity.spans, &index));
}

fn adopt(parsed: &mut Parsed, counting: Counting, evidence: &str) {
    apply(parsed, counting);
    let message = format!("the offsets {}, as {evidence} show, so the file is read in that way", counting.describe().1);
    parsed.report_at(Severity::Warning, None, None, message);
}

/// Checks each entity against the words that the file quotes for it. `quotes` runs parallel to the entities.
///
/// If another counting makes every quotation match, that proves how the file counts, and it is used.
pub(crate) fn check_quotes(parsed: &mut Parsed, quotes: &[Option<String>], options: &ReadOptions) -> Result<()> {
    validate::sizes(parsed)?;
    let misquoted = |_: &str, index: &TextIndex, place: usize, spans: &[Span]| {
        // Tools differ in what they put for a line break, a tab or the gap between fragments.
        let visible = |c: &char| !c.is_whitespace();
        let same = |words: String, quote: &str| words.chars().filter(visible).eq(quote.chars().filter(visible));
        quotes[place].as_ref().is_some_and(|quote| !index.words(spans).is_some_and(|words| same(words, quote)))
    };
    let mut wrong = Counting::default().failures(parsed, misquoted);
    if wrong.is_empty() {
        return Ok(());
    }
    let mut alternatives = Counting::alternatives(&parsed.document.text).into_iter();
    if !options.counting.stated
        && let Some(counting) = alternatives.find(|counting| counting.failures(parsed, misquoted).is_empty())
    {
        adopt(parsed, counting, "the quoted words");
        return Ok(());
    }
    // A span outside the text has its own finding later.
    let length = parsed.document.text.chars().count();
    wrong.retain(|&place| parsed.document.entities[place].spans.iter().all(|&span| validate::fits(span, length)));
    for &place in &wrong {
        let Entity { id, spans, .. } = parsed.document.entities[place].clone();
        let message = format!("entity {id} quotes other words than the text has at {}", validate::list(&spans));
        parsed.report(Severity::Error, &id, message);
    }
    if !options.allow_missing_text {
        let mut places = 0..;
        parsed.document.entities.retain(|_| places.next().is_some_and(|place| wrong.binary_search(&place).is_err()));
    }
    Ok(())
}

/// For a file that quotes nothing: looks for a counting under which far fewer entities cut words apart.
pub(crate) fn check_word_edges(parsed: &mut Parsed) {
    let ragged = |counting: Counting| {
        counting.failures(parsed, |text, index, _, spans| spans.iter().any(|&span| is_ragged(text, index, span))).len()
    };
    let now = ragged(Counting::default());
    if now == 0 {
        return;
    }
    let alternatives = Counting::alternatives(&parsed.document.text).into_iter();
    match alternatives.map(|counting| (ragged(counting), counting)).min_by_key(|best| best.0) {
        Some((then, counting)) if then * 4 < now && now >= ENOUGH_SPANS => {
            adopt(parsed, counting, "the edges of words")
        }
        Some((0, counting)) => {
            let (flags, words) = counting.describe();
            let message = format!("a span cuts a word apart: if the offsets {words}, give --offsets {flags}");
            parsed.report_at(Severity::Warning, None, None, message);
        }
        _ => {}
    }
}

fn is_ragged(text: &str, index: &TextIndex, span: Span) -> bool {
    let Some(bytes) = index.to_bytes(span) else { return true };
    let letter = char::is_alphanumeric;
    let in_word = |at: usize| text[..at].ends_with(letter) && text[at..].starts_with(letter);
    let words = &text[bytes.begin..bytes.end];
    in_word(bytes.begin)
        || in_word(bytes.end)
        || words.starts_with(char::is_whitespace)
        || words.ends_with(char::is_whitespace)
}
