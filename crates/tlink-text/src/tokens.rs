//! Splitting a text into tokens, and stretches of tokens.

use std::sync::LazyLock;

use tlink_document::{ByteSpan, Span};
use tokenizers::SplitDelimiterBehavior;
use tokenizers::pre_tokenizers::split::{Split, SplitPattern};

use crate::characters::{LINE_BREAKS, PUNCTUATION, TYPOGRAPHIC, escaped, line_break_pattern};

/// Splits `text` as Leeuwenberg & Moens do: at spaces, with each punctuation mark and line break a token of its own.
///
/// The token of a CRLF is its line feed alone. Tabs, no-break and zero-width spaces, byte order marks and control
/// characters count as spaces.
pub fn tokenize(text: &str) -> Vec<Token> {
    let (mut tokens, mut is_open) = (Vec::<Token>::with_capacity(text.len() / 5), false);
    for (place, (at, c)) in text.char_indices().enumerate() {
        let (end, was_open) = (at + c.len_utf8(), is_open);
        let is_alone = || {
            let is_mark = PUNCTUATION.contains(c) || TYPOGRAPHIC.iter().any(|(forms, _)| forms.contains(c));
            is_mark || LINE_BREAKS.contains(c) && !text[at..].starts_with("\r\n")
        };
        is_open = c.is_ascii_alphanumeric();
        if !is_open && (c == ' ' || !is_alone()) {
            if c.is_whitespace() || c.is_control() || matches!(c, '\u{200b}' | '\u{feff}') {
                continue;
            }
            is_open = true;
        }
        match tokens.last_mut().filter(|_| was_open && is_open) {
            Some(word) => (word.span.end, word.bytes.end) = (place + 1, end),
            None => tokens.push(Token { span: Span::new(place, place + 1), bytes: ByteSpan { begin: at, end } }),
        }
    }
    tokens
}

/// The same rule for a saved tokenizer.
pub(crate) static SPLIT: LazyLock<Split> = LazyLock::new(|| {
    let marks = escaped(PUNCTUATION) + &TYPOGRAPHIC.map(|(forms, _)| escaped(forms)).concat();
    let spaces = r"\s\p{Cc}\x{200B}\x{FEFF}";
    let pattern = format!("{}|[{marks}]|[^{marks}{spaces}]+", line_break_pattern());
    Split::new(SplitPattern::Regex(pattern), SplitDelimiterBehavior::Removed, true).expect("the pattern is valid")
});

/// Where a word, a punctuation mark or a line break lies in its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Token {
    /// The position in code points.
    pub span: Span,
    /// The position in bytes.
    pub bytes: ByteSpan,
}

impl Token {
    /// The token as it is written.
    ///
    /// # Panics
    /// May panic if `text` is not the text that the token came from.
    pub fn text<'a>(&self, text: &'a str) -> &'a str {
        &text[self.bytes.begin..self.bytes.end]
    }
}

/// A stretch of tokens by index, end exclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TokenSpan {
    /// The first token.
    pub begin: usize,
    /// One past the last token.
    pub end: usize,
}

impl TokenSpan {
    /// The tokens that share a code point with `span`, or `None` if there are none.
    pub fn covering(tokens: &[Token], span: Span) -> Option<Self> {
        let begin = tokens.partition_point(|token| token.span.end <= span.begin);
        let end = tokens.partition_point(|token| token.span.begin < span.end);
        (span.begin < span.end && begin < end).then_some(Self { begin, end })
    }
}
