//! Whether a relative is the one to whom something happened, or only the one who tells of it.

use tlink_syntax::{Class, Cue, Effects, FARTHEST, Joint, NEAR, Reach};

use super::Scopes;

impl Scopes<'_> {
    pub(super) fn relative(&mut self, clause: usize, at: usize) {
        let (segment, this) = (self.segment, &self.segment.clauses[clause]);
        let last = segment
            .before(clause, at)
            .rev()
            .take(NEAR)
            .find(|&at| !segment.units[at].has(Class::SLIGHT | Class::NUMBER | Class::RELATIVE));
        let next = segment.after(clause, at);
        // Past "and father" and "has also", to the verb that tells what they did.
        let passed = Class::SLIGHT | Class::AUXILIARY | Class::RELATIVE | Class::WHO;
        let mut rest = segment.units[at + 1..].iter().take(NEAR);
        if rest
            .find(|unit| {
                let is_not = unit.says(Effects::NEGATED) && unit.words.all().len() == 1 && !unit.has(Class::WITNESS);
                !unit.has(passed) && !is_not
            })
            .is_some_and(|verb| verb.has(Class::WITNESS))
        {
            return self.onward(clause, at, Effects::PATIENT);
        }

        // In "her son drove her to the clinic" the rest is about the verb's object.
        let after = &segment.units[at + 1..this.units.end];
        let is_object = |pair: &[tlink_syntax::Unit]| {
            pair[0].is("him")
                || pair[0].is("her") && pair.get(1).is_none_or(|next| !next.is_content())
                || pair[0].has(Class::PERSON)
        };
        let verb = after.iter().take(3).position(|unit| unit.has(Class::VERB) && !unit.has(Class::AUXILIARY));
        if verb.is_some_and(|verb| after.len() > verb + 1 && is_object(&after[verb + 1..])) {
            return self.onward(clause, at, Effects::PATIENT);
        }

        let is_described = next.is_some_and(|next| next.has(Class::WHO | Class::VERB) || next.is("with"));
        let is_followed_by_who = segment.units.get(at + 1).is_some_and(|next| next.has(Class::WHO));
        match last.map(|last| (last, segment.units[last])) {
            Some((last, unit)) if unit.is("in") => {
                self.back(clause, last, Effects::OTHER);
                self.onward(clause, at, Effects::OTHER);
            }
            Some(_) if is_followed_by_who => self.onward(clause, at, Effects::OTHER),
            // "From a donor with hepatitis", unlike "brought in by his mother with a fever".
            Some((last, unit)) if unit.has(Class::PREPOSITION | Class::PURPOSE) => {
                let is_met = segment.any(segment.before(clause, last), Class::CONTACT);
                let is_stranger = segment.units[last + 1..=at]
                    .iter()
                    .any(|unit| matches!(unit.first.folded, "a" | "an" | "someone" | "another"));
                if is_described && (is_met || (is_stranger || unit.is("from")) && !unit.is("by")) {
                    self.onward(clause, at, Effects::OTHER);
                }
            }
            Some((_, unit)) => {
                if is_described
                    && (unit.has(Class::VERB | Class::WHO | Class::ASIDE | Class::SEQUEL) || !unit.cues.is_empty())
                {
                    self.onward(clause, at, Effects::OTHER);
                }
            }
            None if this.joint == Joint::Colon && next.is_none() => self.label(clause - 1, Effects::OTHER),
            // "Seen with her mother and father for a cough" goes on with a list.
            None if matches!(this.joint, Joint::Comma | Joint::And | Joint::Or) => {
                let is_listed = segment.units[this.units.start - 1].has(Class::RELATIVE);
                if is_followed_by_who
                    || next.is_some_and(|next| {
                        next.has(Class::VERB) || (!is_listed && (is_described || next.is_content()))
                    })
                {
                    self.onward(clause, at, Effects::OTHER);
                }
            }
            None => self.onward(clause, at, Effects::OTHER),
        }
    }

    /// Marks from a relative to where the sentence turns to someone else.
    fn onward(&mut self, mut clause: usize, relative: usize, effects: Effects) {
        let segment = self.segment;
        let from = relative + 1;
        for at in from..segment.units.len().min(from + FARTHEST) {
            let unit = segment.units[at];
            let opens = at == segment.clauses[clause].units.end;
            clause += usize::from(opens);
            // In "father died after he had a stroke" the pronoun is still the father.
            let turns =
                opens && (segment.clauses[clause].joint == Joint::Start || unit.has(Class::PRONOUN | Class::WITNESS));
            let is_told = unit.has(Class::PRONOUN) && segment.any(at.saturating_sub(2).max(from)..at, Class::WITNESS);
            if turns || (effects == Effects::OTHER && (unit.has(Class::PERSON) || is_told)) {
                return;
            }
            self.assert(at, effects);
        }
        let is_label = from == segment.units.len()
            && segment.clauses.last().is_some_and(|last| last.joint == Joint::Colon && last.units.is_empty());
        if is_label {
            self.waiting.push((Cue { effects, reach: Reach::Clause }, self.cause));
        }
    }
}
