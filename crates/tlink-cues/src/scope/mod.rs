//! Which words each cue in a segment speaks of.

mod back;
mod forward;
mod relatives;
mod reversal;

use std::cmp::Ordering;
use std::ops::Range;

use tlink_document::clinical::Section;
use tlink_syntax::{Class, Cue, Effects, Extent, FARTHEST, Joint, NEAR, Reach, Segment};

use crate::marks::Mark;
use crate::reading::Dates;

pub(crate) struct Scopes<'a> {
    pub segment: &'a Segment<'a>,
    pub section: Section,
    /// What has been said of each word of the note.
    pub marks: &'a mut [Mark],
    pub dates: &'a Dates,
    /// The words of the cue that is being followed.
    pub cause: Extent,
    /// The cues that the sentence leaves waiting for a list: "Return if:".
    pub waiting: Vec<(Cue, Extent)>,
}

impl Scopes<'_> {
    pub fn follow_cues(&mut self) {
        let segment = self.segment;
        for (index, clause) in segment.clauses.iter().enumerate() {
            for at in clause.units.clone() {
                let unit = segment.units[at];
                self.cause = unit.words;
                if unit.has(Class::RELATIVE) {
                    self.relative(index, at);
                }
                if self.counts_none(index, at) {
                    self.forward(index, at + 1, Cue { effects: Effects::NEGATED, reach: Reach::Phrase });
                }
                if unit.is("0") && self.is_answer(index, at) {
                    self.label(index - 1, Effects::NEGATED);
                } else if self.tallies_none(index, at) {
                    self.last_name(segment.before(index, at - usize::from(unit.is("0"))), Effects::NEGATED);
                }
                let is_reversed = unit.has(Class::EXCLUDE | Class::LAPSE) && self.reverse(index, at);
                if !unit.cues.is_empty() && !is_reversed {
                    self.cue(index, at);
                }
                if let Some((Ordering::Greater, words)) =
                    self.dates.of(&unit).filter(|_| self.section != Section::PastHistory)
                {
                    self.cause = words;
                    self.around(index, at, Effects::FUTURE);
                }
            }
        }
    }

    /// "Has had 0 seizures", unlike "stage 0 cancer" and "0 mg".
    fn counts_none(&self, clause: usize, at: usize) -> bool {
        let units = &self.segment.units;
        let is_count = || {
            self.segment
                .before(clause, at)
                .last()
                .is_none_or(|last| units[last].has(Class::VERB | Class::PREPOSITION) && units[at].first.is_spaced())
        };
        units[at].is("0")
            && is_count()
            && self
                .segment
                .after(clause, at)
                .is_some_and(|next| next.is_content() && next.first.is_spaced() && next.first.text.len() > 3)
    }

    /// "Emesis x0" and "falls = 0", unlike "x 0.5".
    fn tallies_none(&self, clause: usize, at: usize) -> bool {
        let units = &self.segment.units;
        let last = self.segment.before(clause, at).last().map(|last| units[last]);
        let is_tally = units[at].is("x0") || units[at].is("0") && last.is_some_and(|last| last.is("x") || last.is("="));
        is_tally && self.segment.after(clause, at).is_none_or(|next| next.has(Class::LINK))
    }

    fn cue(&mut self, clause: usize, at: usize) {
        let unit = self.segment.units[at];
        let is_answer = unit.reaches(Reach::Answer) && self.is_answer(clause, at);
        let looks_back = !is_answer && unit.reaches(Reach::Back) && self.looks_back(clause, at);
        for &cue in unit.cues {
            match cue.reach {
                Reach::Answer if is_answer => self.label(clause - 1, cue.effects),
                _ if is_answer => {}
                Reach::Back if looks_back => self.back(clause, at, cue.effects),
                Reach::Word if at + 1 < self.segment.clauses[clause].units.end => {
                    self.marks[unit.words.end].add(cue.effects, unit.words);
                }
                Reach::Phrase | Reach::List | Reach::Clause if !looks_back => self.forward(clause, at + 1, cue),
                Reach::Modifier => self.modifier(clause, at, cue.effects),
                // "Surgery was scheduled for 3 May" is a plan, although the tense is past.
                Reach::Around if unit.reaches(Reach::List) && self.precedes_date(clause, at) => {
                    self.back(clause, at, cue.effects);
                    self.around(clause, at, cue.effects);
                }
                Reach::Around => self.around(clause, at, cue.effects),
                Reach::Order | Reach::Step if self.is_order(clause, at, cue.reach) => {
                    self.assert(at, cue.effects);
                    // "Stop warfarin" is to come, but the warfarin is not.
                    if !unit.says(Effects::ONGOING) {
                        self.forward(clause, at + 1, Cue { reach: Reach::Clause, ..cue });
                    }
                }
                _ => continue,
            }
            // The verb of "not performed" and the noun of "no evidence of" are events too.
            if cue.effects.contains(Effects::NEGATED) {
                self.marks[unit.words.start + 1..unit.words.end]
                    .iter_mut()
                    .for_each(|mark| mark.add(Effects::NEGATED, unit.words));
            }
        }
    }

    /// Says this of one unit.
    pub fn assert(&mut self, at: usize, effects: Effects) {
        self.marks[self.segment.units[at].words.all()].iter_mut().for_each(|mark| mark.add(effects, self.cause));
    }

    /// Marks what no cue has placed in time, leaving out the reasons given for it.
    pub fn spread(&mut self, units: Range<usize>, effects: Effects) {
        let mut barriers = Class::NONE;
        for at in units {
            let unit = self.segment.units[at];
            let is_placed = self.marks[unit.words.start].effects.intersects(Effects::TIME - Effects::FUTURE)
                || unit.says(Effects::ONGOING);
            if !is_placed && (barriers.is_empty() || (barriers == Class::PURPOSE && unit.has(Class::ACT))) {
                self.assert(at, effects);
            }
            barriers |= unit.class & (Class::ASIDE | Class::PURPOSE | Class::WHO);
        }
    }

    fn precedes_date(&self, clause: usize, at: usize) -> bool {
        let rest = &self.segment.units[at + 1..self.segment.clauses[clause].units.end];
        rest.iter().take(2).any(|unit| self.dates.of(unit).is_some() || unit.has(Class::NUMBER))
    }

    /// "Fever: none", and "Fever: no Cough: yes", but not "Chest: no wheeze".
    fn is_answer(&self, clause: usize, at: usize) -> bool {
        let (segment, this) = (self.segment, &self.segment.clauses[clause]);
        let is_last = || {
            segment.after(clause, at).is_none_or(|next| {
                let is_label = segment.clauses.get(clause + 1).is_some_and(|next| next.joint == Joint::Colon);
                let answered = segment.clauses.get(clause + 1).and_then(|next| segment.units.get(next.units.start));
                next.has(Class::SEEN | Class::LINK) && !next.has(Class::LIMIT)
                    || (is_label && answered.is_some_and(|unit| unit.reaches(Reach::Answer)))
            })
        };
        clause > 0 && this.joint == Joint::Colon && at == this.units.start && is_last()
    }

    fn is_order(&self, clause: usize, at: usize, reach: Reach) -> bool {
        let (segment, this) = (self.segment, &self.segment.clauses[clause]);
        let is_planned = self.section.has_orders();
        let before = segment.before(clause, at);
        let opens = segment.units[before.clone()]
            .iter()
            .all(|unit| unit.has(Class::SLIGHT | Class::NUMBER) && !unit.has(Class::DETERMINER))
            && (is_planned || !matches!(this.joint, Joint::And | Joint::Or));
        // "Nurse to recheck", where no verb makes it a purpose.
        let is_delegated = at > before.start
            && segment.units[at - 1].is("to")
            && (is_planned || clause == 0)
            && !segment.any(before, Class::VERB | (Class::LINK - Class::PREPOSITION))
            && !segment.units[segment.before(clause, at - 1)].iter().any(|unit| !unit.cues.is_empty());
        let rest = &segment.units[at + 1..this.units.end];
        let mut main = rest.iter().take(FARTHEST).take_while(|unit| {
            !unit.has(Class::WHO | Class::ASIDE | Class::SEQUEL | Class::SUBJECT) && !unit.reaches(Reach::Clause)
        });
        let is_condition = segment.units[at].says(Effects::HYPOTHETICAL);
        let is_subject = rest.first().is_some_and(|next| next.is("of"))
            || main.any(|unit| unit.has(Class::VERB) || unit.says(Effects::NEGATIVE) || self.dates.is_past(unit));
        let is_label = rest.is_empty()
            && segment.clauses.get(clause + 1).is_some_and(|next| next.joint == Joint::Colon)
            && !is_planned;
        (opens || is_delegated) && (is_condition || !is_subject) && !is_label && (is_planned || reach == Reach::Order)
    }

    fn modifier(&mut self, clause: usize, at: usize, effects: Effects) {
        let (segment, before) = (self.segment, self.segment.before(clause, at));
        if !before.is_empty() && segment.units[at - 1].has(Class::CONDITION) {
            before
                .rev()
                .take(3)
                .take_while(|&at| segment.units[at].is_content())
                .for_each(|at| self.assert(at, effects));
        } else {
            let rest = at + 1..segment.clauses[clause].units.end;
            let name: Vec<_> = rest.take(3).take_while(|&at| segment.units[at].is_content()).collect();
            if name.last().is_some_and(|&head| segment.units[head].has(Class::CONDITION)) {
                name.into_iter().for_each(|at| self.assert(at, effects));
            }
        }
    }

    fn around(&mut self, clause: usize, at: usize, effects: Effects) {
        let (segment, mut before) = (self.segment, self.segment.before(clause, at));
        before.start = before.clone().rfind(|&at| segment.units[at].has(Class::WHO)).unwrap_or(before.start);
        let is_conditional = effects.contains(Effects::HYPOTHETICAL);
        // "She takes it if ..." and "until tomorrow" speak of what has begun.
        let verbs = if is_conditional { Class::VERB } else { Class::PAST };
        let end = if is_conditional { at } else { segment.clauses[clause].units.end.min(at + NEAR) };
        let main = (at..end).find(|&at| segment.units[at].has(Class::WHO | Class::ASIDE)).unwrap_or(end);
        if segment.any(before.start..main, verbs)
            || (!is_conditional && segment.any(before.start.max(at.saturating_sub(2))..at, Class::SEQUEL))
        {
            return;
        }
        self.spread(before.start..end, effects);
        // "CT and CEA on Friday", "Colonoscopy: next week".
        let mut earlier = clause;
        while earlier > clause.saturating_sub(NEAR)
            && (segment.clauses[earlier].joint == Joint::And
                || (segment.clauses[earlier].joint == Joint::Colon && before.len() < 2 && !is_conditional))
            && !segment.clauses[earlier - 1].has(Class::VERB)
            && !segment.units[before.start].has(Class::WHO | Class::SUBJECT)
            && !segment.units[at].reaches(Reach::Clause)
            && before.start == segment.clauses[clause].units.start
        {
            earlier -= 1;
            self.spread(segment.before(earlier, segment.clauses[earlier].units.end), effects);
        }
    }
}
