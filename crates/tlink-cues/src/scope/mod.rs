//! Which words each cue in a strand speaks of.

mod back;
mod forward;
mod relatives;

use std::cmp::Ordering;
use std::ops::Range;

use crate::parts::{FARTHEST, Joint, NEAR, Strand};
use crate::roles::{Class, Cue, Effects, Reach, Section};

pub(crate) struct Scopes<'a> {
    pub strand: &'a Strand<'a>,
    pub section: Section,
    /// What has been said of each word of the note.
    pub marks: &'a mut [Effects],
    /// The cues that the sentence leaves waiting for a list: "Return if:".
    pub waiting: Vec<Cue>,
}

impl Scopes<'_> {
    pub fn follow_cues(&mut self) {
        let strand = self.strand;
        for (index, part) in strand.parts.iter().enumerate() {
            for at in part.units.clone() {
                let unit = strand.units[at];
                if unit.has(Class::RELATIVE) {
                    self.relative(index, at);
                }
                if unit.date == Some(Ordering::Greater) && self.section != Section::PastHistory {
                    self.around(index, at, Effects::FUTURE);
                }
                if !unit.cues.is_empty() {
                    self.cue(index, at);
                }
            }
        }
    }

    fn cue(&mut self, part: usize, at: usize) {
        let unit = self.strand.units[at];
        let is_answer = unit.reaches(Reach::Answer) && self.is_answer(part, at);
        let looks_back = !is_answer && unit.reaches(Reach::Back) && self.looks_back(part, at);
        for &cue in unit.cues {
            match cue.reach {
                Reach::Answer if is_answer => self.label(part - 1, cue.effects),
                _ if is_answer => {}
                Reach::Back if looks_back => self.back(part, at, cue.effects),
                Reach::Word if at + 1 < self.strand.parts[part].units.end => {
                    self.marks[unit.words.end] |= cue.effects;
                }
                Reach::Phrase | Reach::List | Reach::Clause if !looks_back => self.forward(part, at + 1, cue),
                Reach::Modifier => self.modifier(part, at, cue.effects),
                // "Surgery was scheduled for 3 May" is a plan, although the tense is past.
                Reach::Around if unit.reaches(Reach::List) && self.precedes_date(part, at) => {
                    self.back(part, at, cue.effects);
                    self.around(part, at, cue.effects);
                }
                Reach::Around => self.around(part, at, cue.effects),
                Reach::Order | Reach::Step if self.is_order(part, at, cue.reach) => {
                    self.paint(at, cue.effects);
                    // "Stop warfarin" is to come, but the warfarin is not.
                    if !unit.says(Effects::ONGOING) {
                        self.forward(part, at + 1, Cue { reach: Reach::Clause, ..cue });
                    }
                }
                _ => continue,
            }
            // The verb of "not performed" and the noun of "no evidence of" are events too.
            if cue.effects.contains(Effects::NEGATED) {
                self.marks[unit.words.start + 1..unit.words.end].iter_mut().for_each(|mark| *mark |= Effects::NEGATED);
            }
        }
    }

    /// The nearest cue decides when something happens.
    pub fn paint(&mut self, at: usize, effects: Effects) {
        for mark in &mut self.marks[self.strand.units[at].words.clone()] {
            if effects.intersects(Effects::TIME) {
                mark.remove(Effects::TIME);
            }
            if effects.intersects(Effects::ONGOING | Effects::PAST) {
                mark.remove(Effects::HYPOTHETICAL);
            }
            *mark |= effects;
        }
    }

    /// Paints what no cue has placed in time, leaving out the reasons given for it.
    pub fn spread(&mut self, units: Range<usize>, effects: Effects) {
        let mut shield = Class::NONE;
        for at in units {
            let unit = self.strand.units[at];
            let is_placed =
                self.marks[unit.words.start].intersects(Effects::TIME - Effects::FUTURE) || unit.says(Effects::ONGOING);
            if !is_placed && (shield.is_empty() || (shield == Class::PURPOSE && unit.has(Class::ACT))) {
                self.paint(at, effects);
            }
            shield |= unit.class & (Class::ASIDE | Class::PURPOSE | Class::WHO);
        }
    }

    fn precedes_date(&self, part: usize, at: usize) -> bool {
        let rest = &self.strand.units[at + 1..self.strand.parts[part].units.end];
        rest.iter().take(2).any(|unit| unit.date.is_some() || unit.has(Class::NUMBER))
    }

    /// "Fever: none", and "Fever: no Cough: yes", but not "Chest: no wheeze".
    fn is_answer(&self, part: usize, at: usize) -> bool {
        let (strand, this) = (self.strand, &self.strand.parts[part]);
        let is_last = || {
            strand.after(part, at).is_none_or(|next| {
                let is_label = strand.parts.get(part + 1).is_some_and(|next| next.joint == Joint::Colon);
                let answered = strand.parts.get(part + 1).and_then(|next| strand.units.get(next.units.start));
                next.has(Class::SEEN | Class::LINK)
                    || (is_label && answered.is_some_and(|unit| unit.reaches(Reach::Answer)))
            })
        };
        part > 0 && this.joint == Joint::Colon && at == this.units.start && is_last()
    }

    fn is_order(&self, part: usize, at: usize, reach: Reach) -> bool {
        let (strand, this) = (self.strand, &self.strand.parts[part]);
        let is_planned = self.section.has_orders();
        let before = strand.before(part, at);
        let opens = strand.units[before.clone()]
            .iter()
            .all(|unit| unit.has(Class::SLIGHT | Class::NUMBER) && !unit.has(Class::DETERMINER))
            && (is_planned || !matches!(this.joint, Joint::And | Joint::Or));
        // "Nurse to recheck", where no verb makes it a purpose.
        let is_delegated = at > before.start
            && strand.units[at - 1].is("to")
            && (is_planned || part == 0)
            && !strand.any(before, Class::VERB | (Class::LINK - Class::PREPOSITION))
            && !strand.units[strand.before(part, at - 1)].iter().any(|unit| !unit.cues.is_empty());
        let rest = &strand.units[at + 1..this.units.end];
        let mut main = rest.iter().take(FARTHEST).take_while(|unit| {
            !unit.has(Class::WHO | Class::ASIDE | Class::SEQUEL | Class::SUBJECT) && !unit.reaches(Reach::Clause)
        });
        let is_condition = strand.units[at].says(Effects::HYPOTHETICAL);
        let is_subject = rest.first().is_some_and(|next| next.is("of"))
            || main
                .any(|unit| unit.has(Class::VERB) || unit.says(Effects::NEGATIVE) || unit.date == Some(Ordering::Less));
        let is_label =
            rest.is_empty() && strand.parts.get(part + 1).is_some_and(|next| next.joint == Joint::Colon) && !is_planned;
        (opens || is_delegated) && (is_condition || !is_subject) && !is_label && (is_planned || reach == Reach::Order)
    }

    fn modifier(&mut self, part: usize, at: usize, effects: Effects) {
        let (strand, before) = (self.strand, self.strand.before(part, at));
        if !before.is_empty() && strand.units[at - 1].has(Class::CONDITION) {
            before.rev().take(3).take_while(|&at| strand.units[at].is_content()).for_each(|at| self.paint(at, effects));
        } else {
            let rest = at + 1..strand.parts[part].units.end;
            let name: Vec<_> = rest.take(3).take_while(|&at| strand.units[at].is_content()).collect();
            if name.last().is_some_and(|&head| strand.units[head].has(Class::CONDITION)) {
                name.into_iter().for_each(|at| self.paint(at, effects));
            }
        }
    }

    fn around(&mut self, part: usize, at: usize, effects: Effects) {
        let (strand, mut before) = (self.strand, self.strand.before(part, at));
        before.start = before.clone().rfind(|&at| strand.units[at].has(Class::WHO)).unwrap_or(before.start);
        let is_conditional = effects.contains(Effects::HYPOTHETICAL);
        // "She takes it if ..." and "until tomorrow" speak of what has begun.
        let verbs = if is_conditional { Class::VERB } else { Class::PAST };
        let end = if is_conditional { at } else { strand.parts[part].units.end.min(at + NEAR) };
        let main = (at..end).find(|&at| strand.units[at].has(Class::WHO | Class::ASIDE)).unwrap_or(end);
        if strand.any(before.start..main, verbs)
            || (!is_conditional && strand.any(before.start.max(at.saturating_sub(2))..at, Class::SEQUEL))
        {
            return;
        }
        self.spread(before.start..end, effects);
        // "CT and CEA on Friday", "Colonoscopy: next week".
        let mut earlier = part;
        while earlier > part.saturating_sub(NEAR)
            && (strand.parts[earlier].joint == Joint::And
                || (strand.parts[earlier].joint == Joint::Colon && before.len() < 2 && !is_conditional))
            && !strand.parts[earlier - 1].has(Class::VERB)
            && !strand.units[before.start].has(Class::WHO | Class::SUBJECT)
            && !strand.units[at].reaches(Reach::Clause)
            && before.start == strand.parts[part].units.start
        {
            earlier -= 1;
            self.spread(strand.before(earlier, strand.parts[earlier].units.end), effects);
        }
    }
}
