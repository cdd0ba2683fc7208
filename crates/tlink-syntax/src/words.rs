//! A note at its two finest grains: tokens, in which times are read, and words, in which phrases are matched.

use tlink_document::Span;

use crate::{Role, Sense};

/// A run of letters, a run of digits, one mark, or a mask.
#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    /// In lower case, without accents and with plain quotes and dashes. Of a mask, what is inside it.
    pub text: &'a str,
    /// What it stands for by itself.
    pub sense: Sense,
    /// What it says of its neighbours.
    pub roles: Role,
    /// How it is capitalised.
    pub case: Case,
    /// What lies before it.
    pub gap: Gap,
    /// Its place in the text as given.
    pub span: Span,
    /// The word that it is in. A hyphen that joins two words goes with the first.
    pub word: usize,
    /// A number that the tokens of one sentence share with its heading.
    pub sentence: usize,
    /// The same for a paragraph.
    pub paragraph: usize,
}

/// What lies between a token and the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    /// Nothing.
    Glued,
    /// White space within a line.
    Space,
    /// The end of a line.
    Wrap,
    /// The start of an item of a list, or of a label.
    Item,
    /// An empty line, or the start of the note.
    Paragraph,
}

/// How a token is capitalised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    /// `may`, or no letter.
    Lower,
    /// `May`.
    Title,
    /// `MAY`.
    Upper,
}

/// Stands for whatever is out of a rule's reach.
pub static EDGE: Token = Token {
    text: "",
    sense: Sense::Mark,
    roles: Role::empty(),
    case: Case::Lower,
    gap: Gap::Paragraph,
    span: Span::new(0, 0),
    word: 0,
    sentence: usize::MAX,
    paragraph: usize::MAX,
};

impl Token<'_> {
    /// Whether it has any of these roles.
    #[inline]
    pub fn has(&self, roles: Role) -> bool {
        self.roles.intersects(roles)
    }

    /// Whether it is one of these words or marks.
    #[inline]
    pub fn is(&self, words: &[&str]) -> bool {
        let first = self.text.as_bytes().first();
        words.iter().any(|word| word.as_bytes().first() == first && *word == self.text)
    }

    /// Whether it is a run of digits.
    #[inline]
    pub fn is_digits(&self) -> bool {
        matches!(self.sense, Sense::Digits(_))
    }

    /// Whether it is a run of letters.
    #[inline]
    pub fn is_word(&self) -> bool {
        !matches!(self.sense, Sense::Digits(_) | Sense::Mark | Sense::Masked)
    }

    /// Whether it touches the token before it.
    #[inline]
    pub fn is_glued(&self) -> bool {
        self.gap == Gap::Glued
    }
}

/// A run of letters and digits, or one other token.
#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    /// As the plain text has it.
    pub text: &'a str,
    /// In lower case, without accents and with plain quotes and dashes.
    pub folded: &'a str,
    /// Its place in the text as given.
    pub span: Span,
    /// The line breaks between the word before and this one. The first word counts as opening a paragraph.
    pub breaks: u8,
    /// The white space between the last line break, or the word before, and this one.
    pub indent: u8,
    /// Its first token.
    pub token: u32,
    /// Whether it has no letter or digit, or is a mask.
    pub is_mark: bool,
}

impl Word<'_> {
    /// Whether white space comes before it.
    #[inline]
    pub fn is_spaced(&self) -> bool {
        self.breaks > 0 || self.indent > 0
    }

    /// Whether it is all digits.
    pub fn is_number(&self) -> bool {
        self.text.bytes().all(|byte| byte.is_ascii_digit())
    }

    /// Whether it is a dash of any length.
    pub fn is_dash(&self) -> bool {
        self.folded == "-"
    }

    /// Whether it starts with a capital.
    pub fn starts_upper(&self) -> bool {
        self.text.starts_with(char::is_uppercase)
    }

    /// Whether it is all in capitals.
    pub fn is_upper(&self) -> bool {
        self.starts_upper() && !self.text.contains(char::is_lowercase)
    }
}
