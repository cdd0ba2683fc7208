//! When things happen, as far as the verbs and dates around them tell.

use std::cmp::Ordering;

use crate::parts::{Joint, Strand};
use crate::roles::Class;

/// A value of DocTimeRel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum When {
    Before,
    Overlap,
    BeforeOverlap,
    After,
}

impl When {
    pub fn name(self) -> &'static str {
        match self {
            Self::Before => "BEFORE",
            Self::Overlap => "OVERLAP",
            Self::BeforeOverlap => "BEFORE/OVERLAP",
            Self::After => "AFTER",
        }
    }
}

/// Gives each word of the strand the tense of its part, or of the nearest part that has one.
pub(crate) fn find(strand: &Strand, tenses: &mut [Option<When>]) {
    let own: Vec<_> = strand
        .parts
        .iter()
        .map(|part| {
            let units = &strand.units[part.units.clone()];
            let verb = units.iter().position(|unit| unit.has(Class::VERB));
            // "Since May" is one unit, so that the month is not taken for a doubt.
            let has_begun = units.iter().any(|unit| unit.first.text.eq_ignore_ascii_case("since"));
            let is_dated = units.iter().any(|unit| unit.date == Some(Ordering::Less) || unit.is("ago"));
            match verb.map(|verb| (units[verb], &units[verb + 1..])) {
                Some((verb, _)) if verb.has(Class::PAST) && !has_begun => Some(When::Before),
                _ if has_begun => Some(When::BeforeOverlap),
                _ if is_dated => Some(When::Before),
                // "Has been coughing" goes on, and "has vomited" is over.
                Some((verb, rest)) if verb.has(Class::AUXILIARY) && !verb.is("is") && !verb.is("are") => {
                    match rest.iter().find(|unit| !unit.has(Class::SLIGHT) && unit.cues.is_empty()) {
                        Some(next) if next.is("been") => Some(When::BeforeOverlap),
                        Some(next) if next.has(Class::PAST) => Some(When::Before),
                        _ => Some(When::Overlap),
                    }
                }
                Some(_) => Some(When::Overlap),
                None => None,
            }
        })
        .collect();
    let mut current = own.iter().copied().flatten().next().or_else(|| tenses[strand.host?]);
    for (index, (part, own)) in strand.parts.iter().zip(own).enumerate() {
        if own.is_some() || (index > 0 && part.joint == Joint::Start) {
            current = own;
        }
        for unit in &strand.units[part.units.clone()] {
            tenses[unit.words.clone()].fill(current);
        }
    }
}
