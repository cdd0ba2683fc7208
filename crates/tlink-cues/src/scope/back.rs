//! Cues that speak of what comes before them.

use std::ops::Range;

use tlink_syntax::{Class, Effects, Joint, NEAR, Reach};

use super::Scopes;

/// The most items in a list that is the subject of a cue.
const LONGEST_LIST: usize = 30;

impl Scopes<'_> {
    /// Tells "chemotherapy was declined" from "declined chemotherapy", and "pain free" from "free fluid".
    pub(super) fn looks_back(&self, clause: usize, at: usize) -> bool {
        let (segment, unit) = (self.segment, self.segment.units[at]);
        let lead_up = self.lead_up(clause, at);
        let subject = &segment.units[segment.before(clause, lead_up.start)];
        let auxiliary = segment.units[lead_up].iter().rfind(|unit| unit.has(Class::AUXILIARY));
        let is_passive = auxiliary.is_some_and(|last| !["has", "have", "had"].iter().any(|word| last.is(word)))
            && subject.last().is_some_and(|last| last.is_content());
        let is_two_way = unit.cues.iter().any(|cue| cue.reach.is_forward());
        // A hyphen ties the cue to the word before it: "HER2-negative cancer".
        if subject.last().is_some_and(|last| !last.first.is_mark)
            && !unit.first.is_spaced()
            && !unit.first.is_mark
            && !segment.units[at - 1].first.is_mark
        {
            return true;
        }
        match segment.after(clause, at) {
            None => {
                !is_two_way
                    || !segment
                        .clauses
                        .get(clause + 1)
                        .is_some_and(|next| next.joint == Joint::Colon && subject.iter().all(|unit| !unit.is_content()))
            }
            Some(next) if next.has(Class::LINK | Class::NUMBER) && next.cues.is_empty() && !next.has(Class::LIMIT) => {
                !is_two_way || !next.is("to") || subject.last().is_some_and(|last| last.is_content())
            }
            Some(_) if is_two_way => is_passive && unit.says(Effects::NEGATED),
            Some(next) => is_passive || !next.is_content(),
        }
    }

    /// The auxiliaries and fillers just before a cue.
    fn lead_up(&self, clause: usize, at: usize) -> Range<usize> {
        let before = self.segment.before(clause, at).rev().take(NEAR);
        at - before.take_while(|&at| self.segment.units[at].has(Class::AUXILIARY | Class::SLIGHT)).count()..at
    }

    pub(super) fn back(&mut self, mut clause: usize, at: usize, effects: Effects) {
        let segment = self.segment;
        let lead_up = self.lead_up(clause, at);
        let subject = segment.before(clause, lead_up.start);
        // "Surgery was offered, but she declined" and "an embolism, which was ruled out".
        if segment.units[subject.clone()].iter().all(|unit| unit.has(Class::SUBJECT | Class::WHO | Class::SLIGHT)) {
            match segment.clauses[clause].joint {
                Joint::Start => {}
                Joint::Colon => self.label(clause - 1, effects),
                _ => {
                    let clause = segment.before(clause - 1, segment.clauses[clause].units.start);
                    // "Surgery was booked for May but was cancelled": the two passives share a subject.
                    let verb = clause.clone().find(|&at| segment.units[at].has(Class::AUXILIARY));
                    if let Some(verb) = verb.filter(|_| subject.is_empty() && segment.any(lead_up, Class::AUXILIARY)) {
                        self.subject(clause.start..verb, effects);
                    }
                    self.last_name(clause, effects);
                }
            }
            return;
        }
        let is_plural = segment.any(lead_up.clone(), Class::PLURAL);
        let is_bare = !segment.any(lead_up, Class::AUXILIARY);
        let mut is_list = is_plural;
        let mut is_whole = self.subject(subject, effects);
        for _ in 0..LONGEST_LIST {
            let joint = segment.clauses[clause].joint;
            is_list |= joint == Joint::Or || (joint == Joint::And && effects.contains(Effects::NEGATIVE));
            let is_joined = joint == Joint::Or
                || (joint == Joint::And && (is_plural || is_bare))
                || (joint == Joint::Comma && is_list);
            if !is_whole || !is_joined {
                return;
            }
            clause -= 1;
            let item = &segment.clauses[clause];
            let units = segment.before(clause, item.units.end);
            if item.is_finite || item.has(Class::VERB | Class::AFFIRMER) || segment.units[units.start].has(Class::LINK)
            {
                return;
            }
            is_whole = self.subject(units, effects);
        }
    }

    /// Marks the label that a clause is, and any that "and" or "or" joins to it.
    pub(super) fn label(&mut self, clause: usize, effects: Effects) {
        for clause in (0..=clause).rev().take(NEAR) {
            let units = self.segment.before(clause, self.segment.clauses[clause].units.end);
            if !self.subject(units, effects) || !matches!(self.segment.clauses[clause].joint, Joint::And | Joint::Or) {
                return;
            }
        }
    }

    /// Marks the phrase that ends the units, without what hangs on it. Says whether that phrase was all of them.
    fn subject(&mut self, units: Range<usize>, effects: Effects) -> bool {
        let segment = self.segment;
        if units.clone().last().is_some_and(|last| segment.units[last].has(Class::WHO)) {
            self.last_name(units, effects);
            return false;
        }
        let is_edge = |&at: &usize| {
            let unit = segment.units[at];
            unit.has(Class::VERB | Class::WHO | Class::SUBJECT)
                || unit.reaches(Reach::Back)
                || (unit.reaches(Reach::Answer) && at == units.start)
        };
        let start = units.clone().rfind(is_edge).map_or(units.start, |edge| edge + 1);
        let link = (start..units.end).find(|&at| {
            segment.units[at].has(Class::LINK - Class::LIMIT)
                || (segment.units[at].has(Class::LIMIT) && at + 1 < units.end)
        });
        if link == Some(start) && !segment.units[start].has(Class::LIMIT)
            || (start > units.start && link.is_some() && segment.units[start - 1].has(Class::VERB))
        {
            self.last_name(start..units.end, effects);
            return false;
        }
        for at in start..link.map_or(units.end, |link| link + 1) {
            self.assert(at, effects);
            // A negative biopsy of a mass leaves the mass.
            if effects.contains(Effects::NEGATIVE) && segment.units[at].has(Class::ACT) {
                break;
            }
        }
        start == units.start
    }

    /// Marks the last run of words among the units that names something.
    pub(super) fn last_name(&mut self, units: Range<usize>, effects: Effects) {
        let segment = self.segment;
        let names = units.rev().skip_while(|&at| !segment.units[at].is_content());
        names
            .take_while(|&at| segment.units[at].is_content() || segment.units[at].is("of"))
            .for_each(|at| self.assert(at, effects));
    }
}
