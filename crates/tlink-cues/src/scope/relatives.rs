//! Whether a relative is the one to whom something happened, or only the one who tells of it.

use super::Scopes;
use crate::parts::{FARTHEST, Joint, NEAR};
use crate::roles::{Class, Cue, Effects, Reach};

impl Scopes<'_> {
    pub(super) fn relative(&mut self, part: usize, at: usize) {
        let (strand, this) = (self.strand, &self.strand.parts[part]);
        let last = strand
            .before(part, at)
            .rev()
            .take(NEAR)
            .find(|&at| !strand.units[at].has(Class::SLIGHT | Class::NUMBER | Class::RELATIVE));
        let next = strand.after(part, at);
        // Past "and father" and "has also", to the verb that tells what they did.
        let passed = Class::SLIGHT | Class::AUXILIARY | Class::RELATIVE | Class::WHO;
        let mut rest = strand.units[at + 1..].iter().take(NEAR);
        if rest
            .find(|unit| {
                let is_not = unit.says(Effects::NEGATED) && unit.words.len() == 1 && !unit.has(Class::WITNESS);
                !unit.has(passed) && !is_not
            })
            .is_some_and(|verb| verb.has(Class::WITNESS))
        {
            return self.onward(part, at, Effects::PATIENT);
        }

        let is_described = next.is_some_and(|next| next.has(Class::WHO | Class::VERB) || next.is("with"));
        let is_followed_by_who = strand.units.get(at + 1).is_some_and(|next| next.has(Class::WHO));
        match last.map(|last| (last, strand.units[last])) {
            Some((last, unit)) if unit.is("in") => {
                self.back(part, last, Effects::OTHER);
                self.onward(part, at, Effects::OTHER);
            }
            Some(_) if is_followed_by_who => self.onward(part, at, Effects::OTHER),
            Some((_, unit)) if unit.has(Class::PREPOSITION | Class::PURPOSE) => {}
            Some((_, unit)) => {
                if is_described
                    && (unit.has(Class::VERB | Class::WHO | Class::ASIDE | Class::SEQUEL) || !unit.cues.is_empty())
                {
                    self.onward(part, at, Effects::OTHER);
                }
            }
            None if this.joint == Joint::Colon && next.is_none() => self.label(part - 1, Effects::OTHER),
            // "Seen with her mother and father for a cough" goes on with a list.
            None if matches!(this.joint, Joint::Comma | Joint::And | Joint::Or) => {
                let is_listed = strand.units[this.units.start - 1].has(Class::RELATIVE);
                if is_followed_by_who
                    || next.is_some_and(|next| {
                        next.has(Class::VERB) || (!is_listed && (is_described || next.is_content()))
                    })
                {
                    self.onward(part, at, Effects::OTHER);
                }
            }
            None => self.onward(part, at, Effects::OTHER),
        }
    }

    /// Paints from a relative to where the sentence turns to someone else.
    fn onward(&mut self, mut part: usize, relative: usize, effects: Effects) {
        let strand = self.strand;
        let from = relative + 1;
        for at in from..strand.units.len().min(from + FARTHEST) {
            let unit = strand.units[at];
            let opens = at == strand.parts[part].units.end;
            part += usize::from(opens);
            // In "father died after he had a stroke" the pronoun is still the father.
            let turns =
                opens && (strand.parts[part].joint == Joint::Start || unit.has(Class::PRONOUN | Class::WITNESS));
            let is_told = unit.has(Class::PRONOUN) && strand.any(at.saturating_sub(2).max(from)..at, Class::WITNESS);
            if turns || (effects == Effects::OTHER && (unit.has(Class::PERSON) || is_told)) {
                return;
            }
            self.paint(at, effects);
        }
        let is_label = from == strand.units.len()
            && strand.parts.last().is_some_and(|last| last.joint == Joint::Colon && last.units.is_empty());
        if is_label {
            self.waiting.push(Cue { effects, reach: Reach::Clause });
        }
    }
}
