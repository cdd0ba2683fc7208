//! The admission, operation and discharge from which a note counts days, as far as the note dates them.

use std::collections::HashMap;
use std::ops::Range;

use jiff::civil::Date;

use tlink_syntax::{Analysis, Role, Sense, Token};

use crate::calendar::{Origin, Period};

/// The most tokens between a landmark and its date.
const REACH: usize = 12;

pub(crate) fn landmark(token: &Token) -> Option<Origin> {
    const ROLES: [(Role, Origin); 5] = [
        (Role::ADMISSION, Origin::Admission),
        (Role::SURGERY, Origin::Surgery),
        (Role::OPERATION, Origin::Surgery),
        (Role::DISCHARGE, Origin::Discharge),
        (Role::OUTSET, Origin::Start),
    ];
    ROLES.iter().find(|(role, _)| token.has(*role)).map(|&(_, landmark)| landmark)
}

/// A date in a sentence.
pub(crate) struct Dating {
    pub tokens: Range<usize>,
    pub day: Option<Date>,
    pub counted_from: Option<Origin>,
}

/// The latest mention of one landmark.
#[derive(Clone, Copy)]
struct Mention<'a> {
    token: &'a Token<'a>,
    date: Option<Date>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Landmarks<'a>([Option<Mention<'a>>; 4]);

impl<'a> Landmarks<'a> {
    pub fn date(&self, landmark: Origin) -> Option<Date> {
        self.0[landmark as usize]?.date
    }

    /// What a bare "day 5" counts from, when the note offers only one thing.
    pub fn origin(&self) -> Option<Origin> {
        match [Origin::Admission, Origin::Surgery].map(|landmark| self.0[landmark as usize].map(|mention| mention.date))
        {
            [None, None] => Some(Origin::Start),
            [Some(_), None] => Some(Origin::Admission),
            [None, Some(_)] => Some(Origin::Surgery),
            [Some(_), Some(_)] => None,
        }
    }

    /// Takes in the landmarks of one sentence, given its dates and the days that links give to tokens.
    pub fn read(
        &mut self,
        analysis: &'a Analysis,
        sentence: Range<usize>,
        dates: &[Dating],
        linked: &HashMap<usize, Date>,
    ) {
        for index in sentence {
            let token = &analysis.tokens[index];
            let Some(landmark) = landmark(token) else { continue };
            let stated = stated_date(analysis, index, landmark, dates);
            let date = stated.flatten().or_else(|| linked.get(&index).copied());
            let latest = &mut self.0[landmark as usize];
            // An undated "the surgery" is the one already known, but an operation with another name is not.
            let replaces = match *latest {
                None => landmark != Origin::Start || date.is_some(),
                Some(known) if date.is_some() => date >= known.date || token.has(Role::OPERATION),
                Some(known) if known.token.sentence == token.sentence => false,
                Some(known) => {
                    stated.is_some()
                        || token.text == "readmitted"
                        || token.has(Role::OPERATION)
                            && known.token.has(Role::OPERATION)
                            && known.token.text != token.text
                }
            };
            if replaces {
                *latest = Some(Mention { token, date });
            }
        }
    }
}

/// The date that belongs to the landmark at `index`, if one does: "admitted on 3 May", "On 3 May she was admitted".
fn stated_date(analysis: &Analysis, index: usize, kind: Origin, dates: &[Dating]) -> Option<Option<Date>> {
    let tokens = &analysis.tokens;
    if analysis.preceding(index).take(3).any(|token| token.has(Role::REFERS)) && !is_status_post(analysis, index) {
        return None;
    }
    let between = |from: usize, to: usize| {
        let words = tokens.get(from..to)?;
        (words.len() <= REACH && !words.iter().any(|token| token.has(Role::DETACHES))).then_some(words)
    };
    let next = dates.partition_point(|dating| dating.tokens.start <= index);
    let following = dates.get(next).filter(|dating| {
        between(index + 1, dating.tokens.start).is_some_and(|words| {
            let joined = words.len() < 2 || words[words.len() - 1].is(&["on", "in", ":", "(", "performed", "done"]);
            joined && (kind == Origin::Surgery || !words.iter().any(|token| token.text == "and"))
        })
    });
    let leading = dates[..next].last().filter(|dating| {
        let opens = analysis.preceding(dating.tokens.start).next().is_none_or(|token| token.is(&["on", "in", "-"]));
        let told = |words: &[Token]| match kind {
            Origin::Surgery => {
                let mut around = words.iter().chain(tokens[index..].iter().take(4));
                around.any(|token| token.is(&["underwent", "had", "taken", "went", "performed", "operated", ":"]))
            }
            _ => tokens[index].text.ends_with("ed"),
        };
        opens && between(dating.tokens.end, index).is_some_and(told)
    });
    // "Colectomy, POD 2" does not move the colectomy.
    let mut candidates = following.into_iter().chain(leading);
    candidates
        .find(|dating| dating.counted_from.is_none_or(|from| from != kind && from != Origin::Start))
        .map(|dating| dating.day)
}

fn is_status_post(analysis: &Analysis, index: usize) -> bool {
    analysis.preceding(index).take(4).any(|token| token.text == "status")
}

/// The date of the last sentence in which each thing was told, by the start of its name.
#[derive(Default)]
pub(crate) struct Mentions<'a>(HashMap<&'a str, Period>);

impl<'a> Mentions<'a> {
    /// Takes in a sentence, given the first token and the value of each of its dates.
    pub fn read(&mut self, analysis: &'a Analysis, sentence: Range<usize>, dates: Vec<(usize, Period)>) {
        for index in sentence.filter(|_| !dates.is_empty()) {
            let next = dates.partition_point(|date| date.0 < index);
            let nearest = dates[next.saturating_sub(1)..].iter().take(2).min_by_key(|date| date.0.abs_diff(index));
            let is_told = || !analysis.preceding(index).take(5).any(|token| token.has(Role::REFERS));
            self.0.extend(stem(&analysis.tokens[index]).filter(|_| is_told()).zip(nearest.map(|date| date.1)));
        }
    }

    /// The date of what these tokens start by naming.
    pub fn date(&self, tokens: &[Token]) -> Option<Period> {
        let name = tokens
            .iter()
            .take(4)
            .take_while(|token| token.is_word() && !token.is(&["she", "he", "patient", "subject"]));
        name.filter_map(|token| self.0.get(stem(token)?)).last().copied()
    }
}

fn stem<'a>(token: &Token<'a>) -> Option<&'a str> {
    const LETTERS: usize = 6;
    if token.has(Role::VACCINATION) {
        Some("vaccin")
    } else {
        token.text.get(..LETTERS).filter(|_| token.sense == Sense::Word && token.text != "patient")
    }
}
