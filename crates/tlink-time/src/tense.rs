//! Whether a sentence looks back or ahead at the place of an expression.

use std::ops::Range;

use crate::tokens::{EDGE, Gap, Token, preceding};
use crate::words::Role;

/// How many tokens before and after an expression are searched for a cue.
const BEHIND: usize = 30;
const AHEAD: usize = 8;
/// The most tokens in a heading.
const LONGEST_HEADING: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Tense {
    Past,
    Future,
    /// There are signs of both.
    Mixed,
}

/// The tense at the tokens `place`, by the nearest cue before them in the clause, or else the first after them.
pub(crate) fn tense(tokens: &[Token], place: Range<usize>) -> Option<Tense> {
    let sentence = tokens[place.start].sentence;
    let in_clause = |&index: &usize| tokens[index].sentence == sentence && tokens[index].text != ";";
    let before = (0..place.start).rev().take(BEHIND).take_while(in_clause);
    let after =
        (place.end..tokens.len()).take(AHEAD).take_while(|index| in_clause(index) && tokens[*index].text != ",");
    // "Will review the CT from 3 May" looks ahead to something past.
    let refers = preceding(tokens, place.start).next().is_some_and(|token| token.is(&["from", "of", "dated"]));
    let ahead = if refers { Tense::Mixed } else { Tense::Future };
    if preceding(tokens, place.start).take(2).map(|token| token.text).eq(["to", "moved"]) {
        return Some(Tense::Mixed);
    }
    let mut intent = false;
    for index in before.chain(after) {
        let (token, last) = (&tokens[index], preceding(tokens, index).next().unwrap_or(&EDGE));
        let follow_up = token.text == "u" && last.text == "/";
        let intends = (token.has(Role::Intent) || follow_up) && index < place.start;
        if token.has(Role::Future)
            && !(token.text == "due" && tokens.get(index + 1).is_some_and(|next| next.text == "to"))
            || intends && last.text == "to"
            || token.text == "be" && last.text == "to"
        {
            return Some(if last.is(&["was", "were"]) { Tense::Mixed } else { ahead });
        }
        if token.has(Role::Past) && last.text != "be" {
            return Some(if intent && index < place.start { Tense::Mixed } else { Tense::Past });
        }
        intent |= intends;
    }
    intent.then_some(ahead)
}

/// The token at which each section starts, and whether its heading announces a plan.
pub(crate) fn sections(tokens: &[Token]) -> Vec<(usize, bool)> {
    let heading = |start: usize| {
        let line = &tokens[start..tokens.len().min(start + LONGEST_HEADING + 1)];
        let length = 1 + line[1..].iter().position(|token| token.text == ":" || token.gap >= Gap::Wrap)?;
        let plans = line[..length].iter().any(|token| token.has(Role::PlanHeading));
        let set_off = line[length].text == ":" || plans || tokens[start].gap == Gap::Paragraph;
        (set_off && tokens[start].is_word()).then_some((start, plans))
    };
    (0..tokens.len()).filter(|&index| tokens[index].gap >= Gap::Wrap).filter_map(heading).collect()
}
