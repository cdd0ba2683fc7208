//! A place among the tokens. Every step returns a new cursor, so a rule that fails has nothing to undo.

use std::ops::RangeInclusive;

use tlink_syntax::{Analysis, EDGE, Gap, Role, Sense, Token};

use crate::DateOrder;
use crate::meaning::Expression;

/// What all the rules that are tried at one token share.
pub(super) struct Attempt<'a> {
    pub analysis: &'a Analysis<'a>,
    pub tokens: &'a [Token<'a>],
    /// Whether someone has marked each token as part of a time expression, so that it needs no cue. It may be empty.
    pub vouched: &'a [bool],
    pub start: usize,
    pub order: DateOrder,
    pub previous: Option<&'a Expression>,
}

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub attempt: &'a Attempt<'a>,
    pub at: usize,
}

/// What a rule read, and the place after it.
pub(super) type Read<'a, T> = Option<(Cursor<'a>, T)>;

impl<'a> Cursor<'a> {
    /// The next token, unless a list item or a paragraph begins there.
    pub fn peek(self) -> &'a Token<'a> {
        let token = self.attempt.tokens.get(self.at);
        token.filter(|token| token.gap < Gap::Item || self.at == self.attempt.start).unwrap_or(&EDGE)
    }

    /// The next token if it is on the same line.
    pub fn peek_in_line(self) -> &'a Token<'a> {
        Some(self.peek()).filter(|token| token.gap < Gap::Wrap).unwrap_or(&EDGE)
    }

    pub fn next(self) -> Self {
        Self { at: self.at + usize::from(!std::ptr::eq(self.peek(), &EDGE)), ..self }
    }

    pub fn before(self) -> impl Iterator<Item = &'a Token<'a>> {
        self.attempt.analysis.preceding(self.at)
    }

    /// The token so many places back in the sentence, from 1.
    pub fn back(self, places: usize) -> &'a Token<'a> {
        self.before().nth(places - 1).unwrap_or(&EDGE)
    }

    pub fn any(self, words: &[&str]) -> Option<Self> {
        self.peek().is(words).then(|| self.next())
    }

    pub fn maybe(self, words: &[&str]) -> Self {
        self.any(words).unwrap_or(self)
    }

    pub fn glued(self) -> Option<Self> {
        self.peek().is_glued().then_some(self)
    }

    /// Passes one of `marks` if it touches the token before it.
    pub fn maybe_glued(self, marks: &[&str]) -> Self {
        self.glued().and_then(|here| here.any(marks)).unwrap_or(self)
    }

    /// Passes one of `marks` that touches the tokens on both sides.
    pub fn joint(self, marks: &[&str]) -> Option<Self> {
        self.glued()?.any(marks)?.glued()
    }

    /// Passes the tokens that `phrase` lists with spaces between them.
    pub fn phrase(self, phrase: &str) -> Option<Self> {
        Some(self.row(&[(phrase, ())])?.0)
    }

    /// The first row of `table` whose phrase comes next.
    pub fn row<T: Copy>(self, table: &[(&str, T)]) -> Read<'a, T> {
        let first = self.peek().text.as_bytes().first()?;
        let mut likely = table.iter().filter(|row| row.0.as_bytes().first() == Some(first));
        likely.find_map(|&(phrase, value)| Some((self.pass(phrase.as_bytes())?, value)))
    }

    fn pass(mut self, mut phrase: &[u8]) -> Option<Self> {
        loop {
            let word = self.peek().text.as_bytes();
            // The length alone tells most words apart.
            if word.is_empty() || !matches!(phrase.get(word.len()), None | Some(b' ')) {
                return None;
            }
            match phrase.strip_prefix(word)? {
                [] => return Some(self.next()),
                [_, rest @ ..] => (self, phrase) = (self.next(), rest),
            }
        }
    }

    /// A run of so many digits.
    pub fn digits(self, count: RangeInclusive<usize>) -> Read<'a, u32> {
        match self.peek().sense {
            Sense::Digits(value) if count.contains(&self.peek().text.len()) => Some((self.next(), value)),
            _ => None,
        }
    }

    /// Whether the number that ends here goes on, as in `3.5`, `3/4` and `3:15`.
    pub fn figures_go_on(self) -> bool {
        self.joint(&[".", ",", "/", ":"]).is_some_and(|next| next.peek().is_digits())
    }

    /// Whether the number that ends here is an amount of something.
    pub fn counts_something(self) -> bool {
        let here = self.maybe_glued(&["-"]);
        let next = here.peek_in_line();
        let labels = here.next().peek().is(&[":", "/"]) && next.text.len() == 1;
        next.has(Role::QUANTITY) && !labels || matches!(next.sense, Sense::Unit(..)) && !labels && next.text.len() > 1
    }

    /// Whether one of the last few words names something that is scored or measured.
    pub fn follows_measure(self) -> bool {
        let clause = self.before().take(8).take_while(|token| !token.is(&[";", ","]));
        clause.filter(|token| token.is_word()).take(3).any(|token| token.has(Role::MEASURE))
    }

    /// Whether the word before has the role, or someone has vouched for the expression.
    pub fn cued(self, role: Role) -> bool {
        let cue = if self.back(1).text == ":" { self.back(2) } else { self.back(1) };
        cue.has(role) || self.is_vouched()
    }

    pub fn is_vouched(self) -> bool {
        self.attempt.vouched.get(self.at) == Some(&true)
    }

    /// Whether the token so many places back is in a cue of a plan, as "scheduled" is.
    pub fn follows_plan(self, places: usize) -> bool {
        let (analysis, token) = (self.attempt.analysis, self.back(places));
        token.is_word()
            && analysis.units[analysis.unit_of(token.word)].cues.iter().any(|cue| {
                cue.effects == tlink_syntax::Effects::FUTURE
                    && (cue.reach.is_forward() || cue.reach == tlink_syntax::Reach::Back)
            })
    }

    /// Whether the token before is a verb in the past tense.
    pub fn follows_past_verb(self) -> bool {
        let (analysis, token) = (self.attempt.analysis, self.back(1));
        token.is_word()
            && (token.text.ends_with("ed")
                || analysis.units[analysis.unit_of(token.word)].has(tlink_syntax::Class::PAST))
    }

    /// The date before this one in a range or a list.
    pub fn listed_after(self) -> Option<&'a Expression> {
        let joined = self.back(1).has(Role::RANGE) || self.back(1).is(&["and", "or", ",", "&"]);
        self.attempt.previous.filter(|last| joined && last.tokens.end + 1 == self.at && last.meaning.when().is_some())
    }
}

/// The reading that gets furthest; of equals, the first.
pub(super) fn longest<'a, T>(readings: impl IntoIterator<Item = Read<'a, T>>) -> Read<'a, T> {
    readings.into_iter().flatten().reduce(|best, other| if other.0.at > best.0.at { other } else { best })
}
