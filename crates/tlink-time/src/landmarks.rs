//! The admission, operation and discharge from which a note counts days, as far as the note dates them.

use std::collections::HashMap;
use std::ops::Range;

use jiff::civil::Date;

use crate::meaning::Landmark;
use crate::tokens::{Token, preceding};
use crate::words::{Role, look_up};

/// The most tokens between a landmark and its date.
const REACH: usize = 12;

pub(crate) fn landmark(token: &Token) -> Option<Landmark> {
    const ROLES: [(Role, Landmark); 5] = [
        (Role::Admission, Landmark::Admission),
        (Role::Surgery, Landmark::Surgery),
        (Role::Operation, Landmark::Surgery),
        (Role::Discharge, Landmark::Discharge),
        (Role::Start, Landmark::Start),
    ];
    ROLES.iter().find(|(role, _)| token.has(*role)).map(|&(_, landmark)| landmark)
}

/// A date in a sentence.
pub(crate) struct Dating {
    pub tokens: Range<usize>,
    pub day: Option<Date>,
    pub counted_from: Option<Landmark>,
}

/// The latest mention of one landmark.
#[derive(Clone, Copy)]
struct Mention<'a> {
    word: &'a str,
    sentence: usize,
    date: Option<Date>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Landmarks<'a>([Option<Mention<'a>>; 4]);

impl<'a> Landmarks<'a> {
    pub fn date(&self, landmark: Landmark) -> Option<Date> {
        self.0[landmark as usize]?.date
    }

    /// What a bare "day 5" counts from, when the note offers only one thing.
    pub fn origin(&self) -> Option<Landmark> {
        match [Landmark::Admission, Landmark::Surgery]
            .map(|landmark| self.0[landmark as usize].map(|mention| mention.date))
        {
            [None, None] => Some(Landmark::Start),
            [Some(_), None] => Some(Landmark::Admission),
            [None, Some(_)] => Some(Landmark::Surgery),
            [Some(_), Some(_)] => None,
        }
    }

    /// Takes in the landmarks of one sentence, given its dates and the days that links give to tokens.
    pub fn read(
        &mut self,
        tokens: &'a [Token],
        sentence: Range<usize>,
        dates: &[Dating],
        linked: &HashMap<usize, Date>,
    ) {
        for index in sentence {
            let token = &tokens[index];
            let Some(landmark) = landmark(token) else { continue };
            let stated = stated_date(tokens, index, landmark, dates);
            let date = stated.flatten().or_else(|| linked.get(&index).copied());
            let latest = &mut self.0[landmark as usize];
            // An undated "the surgery" is the one already known, but an operation with another name is not.
            let replaces = match *latest {
                None => landmark != Landmark::Start || date.is_some(),
                Some(known) if date.is_some() => date >= known.date || token.has(Role::Operation),
                Some(known) if known.sentence == token.sentence => false,
                Some(known) => {
                    let named = |word| look_up(word).has(Role::Operation);
                    stated.is_some()
                        || token.text == "readmitted"
                        || named(token.text) && named(known.word) && known.word != token.text
                }
            };
            if replaces {
                *latest = Some(Mention { word: token.text, sentence: token.sentence, date });
            }
        }
    }
}

/// The date that belongs to the landmark at `index`, if one does: "admitted on 3 May", "On 3 May she was admitted".
fn stated_date(tokens: &[Token], index: usize, kind: Landmark, dates: &[Dating]) -> Option<Option<Date>> {
    if preceding(tokens, index).take(3).any(|token| token.has(Role::Refers)) && !is_status_post(tokens, index) {
        return None;
    }
    let between = |from: usize, to: usize| {
        let words = tokens.get(from..to)?;
        (words.len() <= REACH && !words.iter().any(|token| token.has(Role::Detaches))).then_some(words)
    };
    let next = dates.partition_point(|dating| dating.tokens.start <= index);
    let following = dates.get(next).filter(|dating| {
        between(index + 1, dating.tokens.start).is_some_and(|words| {
            let joined = words.len() < 2 || words[words.len() - 1].is(&["on", "in", ":", "(", "performed", "done"]);
            joined && (kind == Landmark::Surgery || !words.iter().any(|token| token.text == "and"))
        })
    });
    let leading = dates[..next].last().filter(|dating| {
        let opens = preceding(tokens, dating.tokens.start).next().is_none_or(|token| token.is(&["on", "in", "-"]));
        let told = |words: &[Token]| match kind {
            Landmark::Surgery => {
                let mut around = words.iter().chain(tokens[index..].iter().take(4));
                around.any(|token| token.is(&["underwent", "had", "taken", "went", "performed", "operated", ":"]))
            }
            _ => tokens[index].has(Role::Past),
        };
        opens && between(dating.tokens.end, index).is_some_and(told)
    });
    // "Colectomy, POD 2" does not move the colectomy.
    let mut candidates = following.into_iter().chain(leading);
    candidates
        .find(|dating| dating.counted_from.is_none_or(|from| from != kind && from != Landmark::Start))
        .map(|dating| dating.day)
}

fn is_status_post(tokens: &[Token], index: usize) -> bool {
    preceding(tokens, index).take(4).any(|token| token.text == "status")
}
