//! Offsets that were counted in another way than ours, and the quotations that give them away.

use tlink_document::{Entity, Span, TextIndex};

use crate::decode::BOM;
use crate::{Counting, Parsed, ReadOptions, Result, Severity, validate};

/// Turns offsets under one [`Counting`] into code points.
struct Recount {
    /// From each offset in the file's counting onwards, what to add to get code points.
    shifts: Vec<(usize, isize)>,
}

impl Recount {
    fn new(text: &str, counting: Counting) -> Self {
        let (mut shifts, mut counted, mut previous) = (vec![(0, 0)], 0, None);
        for (position, c) in text.chars().enumerate() {
            let width = match c {
                BOM if position == 0 && counting.skip_bom => 0,
                '\n' if previous == Some('\r') && counting.skip_cr => 0,
                _ if counting.utf16 => c.len_utf16(),
                _ => 1,
            };
            counted += width;
            if width != 1 {
                shifts.push((counted, (position + 1).cast_signed() - counted.cast_signed()));
            }
            previous = Some(c);
        }
        Self { shifts }
    }

    fn spans(&self, spans: &[Span]) -> Vec<Span> {
        let offset = |offset: usize| {
            offset.saturating_add_signed(self.shifts[self.shifts.partition_point(|shift| shift.0 <= offset) - 1].1)
        };
        spans.iter().map(|span| Span::new(offset(span.begin), offset(span.end))).collect()
    }
}

impl Counting {
    /// The other countings that make a difference to this text, the simplest first.
    fn alternatives(text: &str) -> impl Iterator<Item = Self> + use<> {
        let possible = u8::from(text.starts_with(BOM))
            | u8::from(text.contains("\r\n")) << 1
            | u8::from(text.bytes().any(|byte| byte >= 0xf0)) << 2;
        let choices = [1, 2, 4, 3, 5, 6, 7].into_iter().filter(move |choice| choice & !possible == 0);
        choices.map(|choice| Self { skip_bom: choice & 1 != 0, skip_cr: choice & 2 != 0, utf16: choice & 4 != 0 })
    }

    fn describe(self) -> (String, String) {
        let parts = [
            (self.utf16, "utf16", "count UTF-16 units"),
            (self.skip_cr, "no-cr", "count CRLF as one character"),
            (self.skip_bom, "no-bom", "leave out the byte-order mark"),
        ];
        let (flags, words): (Vec<_>, Vec<_>) = parts.iter().filter(|part| part.0).map(|part| (part.1, part.2)).unzip();
        (flags.join(","), words.join(" and "))
    }
}

/// Rewrites the entities' offsets, given under `counting`, as code points.
pub(crate) fn apply(parsed: &mut Parsed, mut counting: Counting) {
    let document = &mut parsed.document;
    // A mark that the offsets do not count was added after them, and is no part of the text.
    if std::mem::take(&mut counting.skip_bom) && document.text.starts_with(BOM) {
        document.text.remove(0);
    }
    if counting != Counting::default() {
        let recount = Recount::new(&document.text, counting);
        document.entities.iter_mut().for_each(|entity| entity.spans = recount.spans(&entity.spans));
    }
}

/// Checks each entity against the words that the file quotes for it. `quotes` runs parallel to the entities.
///
/// If another counting makes every quotation match, that proves how the file counts, and it is used.
pub(crate) fn check_quotes(parsed: &mut Parsed, quotes: &[Option<String>], options: &ReadOptions) -> Result<()> {
    validate::sizes(parsed)?;
    let mut wrong = misquoted(parsed, quotes, Counting::default());
    if !wrong.is_empty() {
        let fits = |&counting: &Counting| misquoted(parsed, quotes, counting).is_empty();
        if let Some(counting) = Counting::alternatives(&parsed.document.text).find(fits) {
            apply(parsed, counting);
            let message = format!("the offsets {}, as the quoted words show: read accordingly", counting.describe().1);
            parsed.report_at(Severity::Warning, None, None, message);
            return Ok(());
        }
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

fn misquoted(parsed: &Parsed, quotes: &[Option<String>], counting: Counting) -> Vec<usize> {
    let (index, recount) = (parsed.document.index(), Recount::new(&parsed.document.text, counting));
    // Tools differ in what they put for a line break, a tab or the gap between fragments.
    let visible = |c: &char| !c.is_whitespace();
    let matches = |entity: &Entity, quote: &str| {
        let words = index.words(&recount.spans(&entity.spans));
        words.is_some_and(|words| words.chars().filter(visible).eq(quote.chars().filter(visible)))
    };
    let pairs = parsed.document.entities.iter().zip(quotes).enumerate();
    pairs.filter(|(_, (entity, quote))| quote.as_ref().is_some_and(|q| !matches(entity, q))).map(|p| p.0).collect()
}

/// Warns if the spans of a file that quotes nothing cut words apart, and would not under another counting.
pub(crate) fn check_word_edges(parsed: &mut Parsed) {
    let text = &parsed.document.text;
    let mut alternatives = Counting::alternatives(text).peekable();
    if alternatives.peek().is_none() {
        return;
    }
    let index = TextIndex::new(text);
    let ragged = |counting| {
        let recount = Recount::new(text, counting);
        let spans = parsed.document.entities.iter().flat_map(|entity| recount.spans(&entity.spans));
        spans.filter(|&span| is_ragged(text, &index, span)).count()
    };
    let now = ragged(Counting::default());
    let best = alternatives.map(|counting| (ragged(counting), counting)).min_by_key(|best| best.0);
    if let Some((then, counting)) = best.filter(|best| best.0 * 4 < now) {
        let (flags, words) = counting.describe();
        let message = format!(
            "{now} of the spans cut words apart, but {then} would if the offsets {words}: if they do, give --offsets {flags}"
        );
        parsed.report_at(Severity::Warning, None, None, message);
    }
}

fn is_ragged(text: &str, index: &TextIndex, span: Span) -> bool {
    let Some(bytes) = index.to_bytes(span) else { return true };
    let in_word =
        |at: usize| text[..at].ends_with(char::is_alphanumeric) && text[at..].starts_with(char::is_alphanumeric);
    let words = &text[bytes.begin..bytes.end];
    in_word(bytes.begin)
        || in_word(bytes.end)
        || words.starts_with(char::is_whitespace)
        || words.ends_with(char::is_whitespace)
}
