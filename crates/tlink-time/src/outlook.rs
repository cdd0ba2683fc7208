//! Whether a date that could be in any year lies behind the writer or ahead.

use tlink_syntax::{Analysis, Role, Tense};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Outlook {
    Past,
    Future,
    /// There are signs of both.
    Mixed,
}

impl Outlook {
    /// At the token with which an expression starts.
    pub fn at(analysis: &Analysis, token: usize) -> Option<Self> {
        let (word, mut before) = (analysis.tokens[token].word, analysis.preceding(token));
        let (last, second) = (before.next(), before.next());
        match analysis.tense_at(word) {
            _ if second.is_some_and(|verb| verb.text == "moved") => Some(Self::Mixed),
            // "Will review the CT from 3 May" looks ahead to something past.
            Some(Tense::Future) if last.is_some_and(|last| last.is(&["from", "of", "dated"])) => Some(Self::Mixed),
            Some(Tense::Future) => Some(Self::Future),
            Some(Tense::Intended) => Some(Self::Mixed),
            Some(Tense::Past | Tense::Continuing) => Some(Self::Past),
            Some(Tense::Present) | None => {
                let cue = analysis
                    .preceding(token)
                    .take(tlink_syntax::NEAR)
                    .find(|token| token.has(Role::AHEAD | Role::HISTORY))?;
                Some(if cue.has(Role::AHEAD) { Self::Future } else { Self::Past })
            }
        }
    }
}
