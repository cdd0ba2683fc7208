//! A text as the words and marks that phrases are matched against.
//!
//! These are finer than a model's tokens, which keep "#CHF" and "•fever" whole.

use tlink_document::Span;

/// A run of letters and digits, or one other character.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Word<'a> {
    pub text: &'a str,
    pub span: Span,
    /// The line breaks between the word before and this one. The first word counts as opening a paragraph.
    pub breaks: u8,
    /// The white space between the last line break, or the word before, and this one.
    pub indent: u8,
}

impl Word<'_> {
    pub fn is_spaced(&self) -> bool {
        self.breaks > 0 || self.indent > 0
    }

    pub fn is_mark(&self) -> bool {
        !self.text.starts_with(is_letter)
    }

    pub fn is_number(&self) -> bool {
        self.text.bytes().all(|byte| byte.is_ascii_digit())
    }

    pub fn is_dash(&self) -> bool {
        self.text.starts_with(is_dash)
    }

    pub fn starts_upper(&self) -> bool {
        self.text.starts_with(char::is_uppercase)
    }

    pub fn is_upper(&self) -> bool {
        self.starts_upper() && !self.text.contains(char::is_lowercase)
    }

    /// The word in lower case with plain quotes and dashes, written into `buffer`.
    pub fn fold<'b>(&self, buffer: &'b mut String) -> &'b str {
        buffer.clear();
        if self.text.is_ascii() {
            buffer.push_str(self.text);
            buffer.make_ascii_lowercase();
        } else {
            buffer.extend(self.text.chars().flat_map(char::to_lowercase).map(|c| match c {
                '‘' | '’' | '´' => '\'',
                'ς' => 'σ',
                'µ' => 'μ',
                _ if is_dash(c) => '-',
                _ => c,
            }));
        }
        buffer
    }
}

/// A hyphen inside a word is left out, so that it matches a space.
pub(crate) fn split(text: &str) -> Vec<Word<'_>> {
    let mut words: Vec<Word> = Vec::with_capacity(text.len() / 5);
    let (mut breaks, mut indent) = (2_u8, 0_u8);
    let mut characters = text.char_indices().enumerate().peekable();
    while let Some((begin, (from, c))) = characters.next() {
        let (mut end, mut to) = (begin + 1, from + c.len_utf8());
        if c.is_whitespace() || c.is_control() || matches!(c, '\u{200b}' | '\u{feff}') {
            let is_break = matches!(c, '\n' | '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}')
                || (c == '\r' && !text[to..].starts_with('\n'));
            (breaks, indent) =
                if is_break { (breaks.saturating_add(1), 0) } else { (breaks, indent.saturating_add(1)) };
            continue;
        }
        let follows_word = (breaks, indent) == (0, 0) && words.last().is_some_and(|word| !word.is_mark());
        if is_dash(c) && c != '—' && follows_word && goes_on(&text[to..]) {
            continue;
        }
        while is_letter(c)
            && let Some((_, (_, next))) = characters.next_if(|(_, (_, next))| is_letter(*next))
        {
            (end, to) = (end + 1, to + next.len_utf8());
        }
        words.push(Word { text: &text[from..to], span: Span::new(begin, end), breaks, indent });
        (breaks, indent) = (0, 0);
    }
    words
}

/// Whether a word follows at once, or at the start of the next line.
fn goes_on(rest: &str) -> bool {
    let rest = rest.strip_prefix('\r').unwrap_or(rest);
    rest.strip_prefix('\n').unwrap_or(rest).starts_with(is_letter)
}

/// Combining accents belong to their word.
fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || ('\u{300}'..='\u{36f}').contains(&c)
}

fn is_dash(c: char) -> bool {
    matches!(c, '-' | '\u{2010}'..='\u{2014}' | '\u{2212}')
}
