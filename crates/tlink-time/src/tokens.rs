//! Runs of letters, runs of digits and single marks, with the layout around them.

use tlink_document::Span;

use crate::words::{Entry, Role, Sense, look_up};

/// The most bytes in a de-identifier's mark, such as `[**Name (NI) 123**]`.
const LONGEST_MASK: usize = 120;
/// A shorter line was ended by its writer and not wrapped.
const NARROWEST_WRAP: usize = 50;

/// What lies between a token and the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gap {
    Glued,
    Space,
    /// The end of a line, which an expression may cross.
    Wrap,
    /// The start of a list item or a label, which no expression crosses.
    Item,
    Paragraph,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Case {
    Lower,
    Title,
    Upper,
}

#[derive(Clone, Debug)]
pub(crate) struct Token<'a> {
    /// In lower case, with typographic marks as their ASCII forms.
    pub text: &'a str,
    pub entry: Entry,
    pub case: Case,
    pub gap: Gap,
    pub span: Span,
    pub sentence: usize,
    pub paragraph: usize,
    /// Whether someone has marked it as part of a time expression, so that it needs no cue.
    pub vouched: bool,
}

/// Stands for whatever is out of a rule's reach.
pub(crate) static EDGE: Token = Token {
    text: "",
    entry: Entry::bare(Sense::Mark),
    case: Case::Lower,
    gap: Gap::Paragraph,
    span: Span::new(0, 0),
    sentence: usize::MAX,
    paragraph: usize::MAX,
    vouched: false,
};

impl Token<'_> {
    pub fn sense(&self) -> Sense {
        self.entry.sense
    }

    pub fn has(&self, role: Role) -> bool {
        self.entry.has(role)
    }

    pub fn is(&self, words: &[&str]) -> bool {
        words.contains(&self.text)
    }

    pub fn is_digits(&self) -> bool {
        matches!(self.sense(), Sense::Digits(_))
    }

    pub fn is_word(&self) -> bool {
        !matches!(self.sense(), Sense::Digits(_) | Sense::Mark | Sense::Masked)
    }

    pub fn is_glued(&self) -> bool {
        self.gap == Gap::Glued
    }
}

/// The tokens of `text`, given `lower`, the same text with its ASCII letters in lower case.
pub(crate) fn tokenize<'a>(text: &str, lower: &'a str) -> Vec<Token<'a>> {
    let mut tokens = Vec::with_capacity(text.len() / 4);
    let (mut byte, mut position, mut gap) = (0, 0, Gap::Paragraph);
    while let Some(first) = lower[byte..].chars().next() {
        let rest = &lower[byte..];
        if first.is_whitespace() || first.is_control() || matches!(first, '\u{feff}' | '\u{200b}') {
            let ends_line =
                matches!(first, '\n' | '\r' | '\x0c' | '\u{85}' | '\u{2028}' | '\u{2029}') && !rest.starts_with("\r\n");
            gap = match (ends_line, gap >= Gap::Wrap) {
                (true, true) => Gap::Paragraph,
                (true, false) => Gap::Wrap,
                (false, _) => gap.max(Gap::Space),
            };
            (byte, position) = (byte + first.len_utf8(), position + 1);
            continue;
        }
        let (length, word, entry) = next_token(rest, first);
        let span = Span::new(position, position + rest[..length].chars().count());
        let case = match text.as_bytes()[byte..byte + length] {
            [b'A'..=b'Z', b'a'..=b'z', ..] => Case::Title,
            [b'A'..=b'Z', ..] => Case::Upper,
            _ => Case::Lower,
        };
        tokens.push(Token { text: word, entry, case, gap, span, sentence: 0, paragraph: 0, vouched: false });
        (byte, position, gap) = (byte + length, span.end, Gap::Glued);
    }
    find_items(&mut tokens);
    number_sentences(&mut tokens);
    tokens
}

/// The length in bytes, the text and the entry of the token that opens `rest`.
fn next_token(rest: &str, first: char) -> (usize, &str, Entry) {
    let run = |inside: fn(char) -> bool| &rest[..rest.find(|c| !inside(c)).unwrap_or(rest.len())];
    if first.is_ascii_digit() {
        let digits = run(|c| c.is_ascii_digit());
        return (digits.len(), digits, Entry::bare(Sense::Digits(digits.parse().unwrap_or(u32::MAX))));
    }
    if first.is_alphabetic() {
        let word = run(char::is_alphabetic);
        return (word.len(), word, look_up(word));
    }
    if let Some(inner) = rest.strip_prefix("[**")
        && let Some(end) = inner.as_bytes().windows(3).take(LONGEST_MASK).position(|bytes| bytes == b"**]")
    {
        return (end + "[****]".len(), inner[..end].trim(), Entry::bare(Sense::Masked));
    }
    let mark = match first {
        '\u{2010}'..='\u{2014}' | '\u{2212}' => "-",
        '‘' | '’' => "'",
        '×' => "x",
        _ => &rest[..first.len_utf8()],
    };
    let mut entry = look_up(mark);
    entry.sense = Sense::Mark;
    (first.len_utf8(), mark, entry)
}

/// Tells the lines that open with a bullet, a list's next number or a label from those that were wrapped.
fn find_items(tokens: &mut [Token]) {
    let mut last_number = 0u32;
    for index in 0..tokens.len() {
        if tokens[index].gap < Gap::Wrap {
            continue;
        }
        let [first, second, third] = [0, 1, 2].map(|ahead| tokens.get(index + ahead).unwrap_or(&EDGE));
        let closed_by = |marks: &[&str]| second.is(marks) && second.is_glued() && !third.is_glued();
        let opens_item = match first.sense() {
            Sense::Digits(number) if closed_by(&[".", ")"]) && (number == 1 || number == last_number + 1) => {
                last_number = number;
                true
            }
            Sense::Mark => first.is(&["-", "*", "•", "#"]),
            _ => closed_by(&[":"]),
        };
        if opens_item {
            tokens[index].gap = tokens[index].gap.max(Gap::Item);
        }
    }
}

fn number_sentences(tokens: &mut [Token]) {
    let (mut sentence, mut paragraph, mut line_start) = (0, 0, 0);
    for index in 1..tokens.len() {
        let (token, last) = (&tokens[index], &tokens[index - 1]);
        let continues = token.is_word() && token.case == Case::Lower;
        let stopped = last.is(&[".", "!", "?"]) && !token.is_glued() && {
            let word = index.checked_sub(2).map_or(&EDGE, |before| &tokens[before]);
            let short = word.is_word() && word.text.len() <= 3;
            !(word.has(Role::Title)
                || short && continues
                || matches!(word.sense(), Sense::Month(_)) && token.is_digits())
        };
        let line_ended = token.gap == Gap::Wrap
            && last.span.end - line_start < NARROWEST_WRAP
            && !continues
            && !(last.text == ":" || last.has(Role::BeforeDay) || last.has(Role::BeforePeriod));
        sentence += usize::from(stopped || line_ended || token.gap >= Gap::Item);
        paragraph += usize::from(token.gap == Gap::Paragraph);
        if token.gap >= Gap::Wrap {
            line_start = token.span.begin;
        }
        (tokens[index].sentence, tokens[index].paragraph) = (sentence, paragraph);
    }
}

/// The tokens before `index` in its sentence, nearest first.
pub(crate) fn preceding<'a>(tokens: &'a [Token<'a>], index: usize) -> impl Iterator<Item = &'a Token<'a>> + Clone {
    let sentence = tokens.get(index).unwrap_or(&EDGE).sentence;
    tokens[..index.min(tokens.len())].iter().rev().take_while(move |token| token.sentence == sentence)
}
