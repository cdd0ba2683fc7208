//! The tense of each word, from the verbs around it.

use crate::{Class, Effects, Joint, Reach, Segment, Unit};

/// Which way a clause looks from the time of writing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tense {
    /// "Had", "has vomited".
    Past,
    /// "Is", "takes".
    Present,
    /// It began earlier and goes on: "has been", "since".
    Continuing,
    /// "Will", or an order such as "repeat".
    Future,
    /// A plan that is told in the past, and may be over: "was scheduled".
    Intended,
}

/// Gives each word the tense of the last verb before it in its clause, or else of the nearest clause that has one.
pub(crate) fn find(segment: &Segment, tenses: &mut [Option<Tense>]) {
    let mut own = vec![None; segment.units.len()];
    for clause in &segment.clauses {
        let (units, mut current) = (&segment.units[clause.units.clone()], None);
        let has_begun = units.iter().any(|unit| unit.first.folded == "since");
        for (at, slot) in own[clause.units.clone()].iter_mut().enumerate() {
            current = step(units, at, current)
                .map(|tense| if has_begun && tense != Tense::Future { Tense::Continuing } else { tense });
            *slot = current;
        }
        let first =
            own[clause.units.clone()].iter().copied().flatten().next().or(has_begun.then_some(Tense::Continuing));
        own[clause.units.clone()].iter_mut().take_while(|slot| slot.is_none()).for_each(|slot| *slot = first);
    }
    let mut current = None;
    for (index, clause) in segment.clauses.iter().enumerate() {
        if clause.joint == Joint::Start {
            let rest = segment.clauses[index + 1..].iter().take_while(|next| next.joint != Joint::Start);
            let end = rest.last().unwrap_or(clause).units.end;
            current = own[clause.units.start..end].iter().copied().flatten().next().or_else(|| tenses[segment.host?]);
        }
        for at in clause.units.clone() {
            current = own[at].or(current);
            tenses[segment.units[at].words.all()].fill(current);
        }
    }
}

/// The tense from the unit `at` of a clause on, given the one before it.
fn step(units: &[Unit], at: usize, before: Option<Tense>) -> Option<Tense> {
    let (unit, last) = (&units[at], at.checked_sub(1).map(|last| &units[last]));
    let plans =
        |reaches: fn(Reach) -> bool| unit.cues.iter().any(|cue| cue.effects == Effects::FUTURE && reaches(cue.reach));
    let is_order = plans(|reach| matches!(reach, Reach::Order | Reach::Step))
        && !unit.has(Class::VERB)
        && last.map_or(!units.iter().take(crate::FARTHEST).any(|unit| unit.has(Class::VERB)), |last| {
            last.is("to") || before.is_none() && last.has(Class::FILLER)
        });
    if is_order || plans(|reach| !matches!(reach, Reach::Order | Reach::Step)) {
        let is_told =
            matches!(before, Some(Tense::Past | Tense::Intended)) && !unit.is("will") && !unit.reaches(Reach::Around)
                || last.is_some_and(|last| last.is("was") || last.is("were"));
        return Some(if is_told { Tense::Intended } else { Tense::Future });
    }
    // A second verb belongs to the first, unless a new subject or a word such as "which" lies between.
    let since_verb = || units[..at].iter().rev().take(crate::NEAR).take_while(|unit| !unit.has(Class::VERB));
    let is_dependent = || {
        since_verb()
            .any(|unit| unit.has(Class::WHO | Class::SUBJECT | Class::ASIDE | Class::SEQUEL) || unit.is_content())
    };
    if !unit.has(Class::VERB) || before.is_some() && !is_dependent() {
        return before;
    } else if unit.has(Class::PAST) {
        return Some(Tense::Past);
    }
    let mut rest = units[at + 1..].iter().take(crate::NEAR).filter(|_| unit.is("has") || unit.is("have"));
    Some(match rest.find(|next| !next.has(Class::SLIGHT) && next.cues.is_empty()) {
        Some(next) if next.is("been") => Tense::Continuing,
        Some(next) if next.has(Class::PAST) => Tense::Past,
        _ => Tense::Present,
    })
}
