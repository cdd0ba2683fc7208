//! The one tokeniser: runs of letters, runs of digits, single marks, and what a de-identifier left.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use tlink_document::Span;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::markup::Plain;
use crate::{Sense, Word};

/// The most bytes in a de-identifier's mark, such as `[**Name (NI) 123**]`.
const LONGEST_MASK: usize = 120;

/// What other de-identifiers leave: `[DATE]`, `<NAME_1>`, `**DATE` and `XX/XX/XXXX`.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let kind = "(?:DATE|NAME|REDACTED|PHI|PERSON|LOCATION|HOSPITAL|REMOVED)";
    let pattern = format!(
        r"^(?:[\[<{{]{{1,2}}(?i-u:{kind})(?:[_-][A-Z0-9_]{{1,20}})?[\]>}}]{{1,2}}|\*\*{kind}|[Xx]{{2,4}}[/.-][Xx]{{2}}[/.-][Xx]{{2,4}})"
    );
    Regex::new(&pattern).expect("the pattern is valid")
});

/// A note's text without its markup, cut into tokens. An [`Analysis`](crate::Analysis) borrows it.
#[derive(Clone, Debug)]
pub struct Source {
    plain: Plain,
    /// Every token in lower case, without accents and with plain quotes and dashes.
    folded: String,
    pub(crate) pieces: Vec<Piece>,
}

/// One token, before the lexicon has been asked.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    bytes: Range<u32>,
    folded: Range<u32>,
    /// In the plain text.
    pub span: Span,
    pub shape: Shape,
    /// The line breaks before it. The first token counts as opening a paragraph.
    pub breaks: u8,
    /// The white space between the last line break, or the token before, and this one.
    pub indent: u8,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shape {
    Letters,
    Digits,
    Mark,
    Mask,
}

impl Source {
    /// Takes the markup out of a text, and cuts it up.
    pub fn new(given: &str) -> Self {
        Self::cut(Plain::new(given))
    }

    /// The same for an entry of a list or a term, which has no markup.
    pub fn literal(text: &str) -> Self {
        Self::cut(Plain::literal(text))
    }

    fn cut(plain: Plain) -> Self {
        let text = plain.text();
        let (mut folded, mut pieces) = (String::with_capacity(text.len()), Vec::with_capacity(text.len() / 4));
        let (mut byte, mut position, mut breaks, mut indent) = (0, 0, 2_u8, 0_u8);
        while let Some(first) = text[byte..].chars().next() {
            let rest = &text[byte..];
            if first.is_whitespace() || first.is_control() || matches!(first, '\u{feff}' | '\u{200b}') {
                let ends_line =
                    matches!(first, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}') && !rest.starts_with("\r\n");
                (breaks, indent) =
                    if ends_line { (breaks.saturating_add(1), 0) } else { (breaks, indent.saturating_add(1)) };
                (byte, position) = (byte + first.len_utf8(), position + 1);
                continue;
            }
            let (shape, length, inner) = next_token(rest, first);
            let (from, span) = (folded.len() as u32, Span::new(position, position + rest[..length].chars().count()));
            fold(inner, shape, &mut folded);
            let bytes = byte as u32..(byte + length) as u32;
            pieces.push(Piece { bytes, folded: from..folded.len() as u32, span, shape, breaks, indent });
            (byte, position, breaks, indent) = (byte + length, span.end, 0, 0);
        }
        Self { plain, folded, pieces }
    }

    /// The text without its markup.
    pub fn text(&self) -> &str {
        self.plain.text()
    }

    /// Whether the text had no markup, so that offsets are the same in both.
    pub fn is_unchanged(&self) -> bool {
        self.plain.is_unchanged()
    }

    /// Where a span of the plain [`text`](Self::text) stands in the text as given.
    pub fn to_given(&self, span: Span) -> Span {
        self.plain.to_given(span)
    }

    /// Where a span of the text as given stands in the plain text.
    pub fn to_plain(&self, span: Span) -> Span {
        self.plain.to_plain(span)
    }

    /// The plain and the folded text from one piece to another that touches it, or to itself.
    pub(crate) fn texts(&self, first: &Piece, last: &Piece) -> (&str, &str) {
        let plain = &self.text()[first.bytes.start as usize..last.bytes.end as usize];
        (plain, &self.folded[first.folded.start as usize..last.folded.end as usize])
    }

    /// The words. Letters and digits that touch are one, and a hyphen inside a word is left out, so that it matches a space.
    pub fn words(&self) -> Vec<Word<'_>> {
        let (pieces, mut words, mut at) = (&self.pieces, Vec::<Word>::with_capacity(self.pieces.len()), 0);
        let is_word =
            |at: usize| pieces.get(at).is_some_and(|piece| matches!(piece.shape, Shape::Letters | Shape::Digits));
        let is_glued = |at: usize| (pieces[at].breaks, pieces[at].indent) == (0, 0);
        let mut follows_hyphen = false;
        while let Some(first) = pieces.get(at) {
            let mut end = at + 1;
            while is_word(at) && is_word(end) && is_glued(end) {
                end += 1;
            }
            let (text, folded) = self.texts(first, &pieces[end - 1]);
            let goes_on = || is_word(end) && pieces[end].breaks <= 1 && pieces[end].indent == 0;
            let is_hyphen = folded == "-" && text != "—" && is_glued(at) && is_word(at - 1) && goes_on();
            if !is_hyphen {
                let span = self.to_given(Span::new(first.span.begin, pieces[end - 1].span.end));
                let (breaks, indent) = if follows_hyphen { (0, 0) } else { (first.breaks, first.indent) };
                words.push(Word { text, folded, span, breaks, indent, token: at as u32, is_mark: !is_word(at) });
            }
            (at, follows_hyphen) = (end, is_hyphen);
        }
        words
    }
}

impl Shape {
    /// What a token stands for, unless the lexicon knows better.
    pub fn sense(self, text: &str) -> Sense {
        match self {
            Self::Letters => Sense::Word,
            Self::Digits => Sense::Digits(text.parse().unwrap_or(u32::MAX)),
            Self::Mark => Sense::Mark,
            Self::Mask => Sense::Masked,
        }
    }
}

/// The shape of the token that opens `rest`, its length in bytes, and the part of it that says something.
fn next_token(rest: &str, first: char) -> (Shape, usize, &str) {
    let run = |shape, inside: fn(char) -> bool| {
        let length = rest.find(|c| !inside(c)).unwrap_or(rest.len());
        (shape, length, &rest[..length])
    };
    if let Some(mask) = matches!(first, '[' | '<' | '{' | 'X' | 'x' | '*').then(|| PLACEHOLDER.find(rest)).flatten() {
        (Shape::Mask, mask.end(), "")
    } else if first.is_ascii_digit() {
        run(Shape::Digits, |c| c.is_ascii_digit())
    } else if first.is_alphabetic() && first != 'ʼ' {
        run(Shape::Letters, |c| c.is_alphabetic() && c != 'ʼ' || !c.is_ascii() && is_combining_mark(c))
    } else if rest.starts_with("___") && !rest.starts_with("______") {
        (Shape::Mask, run(Shape::Mask, |c| c == '_').1, "")
    } else if rest.starts_with("__") {
        run(Shape::Mark, |c| c == '_')
    } else if let Some(inner) = rest.strip_prefix("[**")
        && let Some(end) = inner.as_bytes().windows(3).take(LONGEST_MASK).position(|bytes| bytes == b"**]")
        && !inner[..end].contains("[**")
    {
        (Shape::Mask, end + "[****]".len(), inner[..end].trim())
    } else {
        (Shape::Mark, first.len_utf8(), &rest[..first.len_utf8()])
    }
}

fn fold(text: &str, shape: Shape, folded: &mut String) {
    if text.is_ascii() {
        let from = folded.len();
        folded.push_str(text);
        return folded[from..].make_ascii_lowercase();
    } else if shape != Shape::Letters {
        return folded.extend(text.chars().map(|c| match c {
            '\u{2010}'..='\u{2014}' | '\u{2212}' => '-',
            '‘' | '’' | 'ʼ' | '´' | '′' => '\'',
            '×' => 'x',
            _ => c,
        }));
    }
    for c in text.nfkd().filter(|&c| !is_combining_mark(c)).flat_map(char::to_lowercase) {
        match c {
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ß' => folded.push_str("ss"),
            'ø' if text.len() > c.len_utf8() => folded.push('o'),
            'ς' => folded.push('σ'),
            _ => folded.push(c),
        }
    }
}
