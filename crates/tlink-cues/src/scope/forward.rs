//! Cues that speak of what follows them.

use super::Scopes;
use crate::note::Unit;
use crate::parts::{FARTHEST, Joint, NEAR, Part};
use crate::roles::{Class, Cue, Effects, Reach};

/// A scope on its way through a sentence.
struct Walk {
    cue: Cue,
    /// Whether the cue has met something to speak of.
    is_met: bool,
    /// The classes of the words that have put the rest of this part out of reach.
    shield: Class,
    /// Whether it has crossed from one item of a list to the next.
    is_listing: bool,
    /// Whether the clause tells someone to watch or to call, so that "for" names a warning sign.
    is_alert: bool,
}

impl Scopes<'_> {
    /// Follows a cue from the unit `from`, which is in `part` or just past its end.
    pub fn forward(&mut self, mut part: usize, from: usize, cue: Cue) {
        let strand = self.strand;
        let own = from.checked_sub(1).map_or(Class::NONE, |at| strand.units[at].class);
        let is_alert = own.contains(Class::ALERT);
        let mut walk = Walk { cue, is_met: false, shield: Class::NONE, is_listing: false, is_alert };
        if is_alert && own.contains(Class::PURPOSE) {
            self.warn(&mut walk, part, from);
        }
        if self.came_to_pass(part, from, cue) {
            return;
        }
        let (is_clause, negates) = (cue.reach == Reach::Clause, cue.effects.intersects(Effects::NEGATION));
        for at in from..strand.units.len().min(from + FARTHEST) {
            if at == strand.parts[part].units.end {
                part += 1;
                if !self.enters(&mut walk, &strand.parts[part]) {
                    if negates && strand.parts[part].joint == Joint::Turn {
                        self.affirm(part, at);
                    }
                    return;
                }
            }
            let unit = strand.units[at];
            let ends = if is_clause { Class::WHO } else { Class::WHO | Class::VERB | Class::SUBJECT };
            let is_warning = walk.cue.effects.contains(Effects::HYPOTHETICAL | Effects::FUTURE);
            if walk.is_met && unit.has(ends) && !unit.has(Class::LIMIT) {
                if !(is_warning || walk.is_listing && strand.parts[part].is_closed && !strand.parts[part].is_clause) {
                    return;
                }
                walk.shield |= if is_warning { Class::NONE } else { Class::WHO };
            }
            if walk.shield.is_empty() || (is_clause && walk.shield == Class::PURPOSE && unit.has(Class::ACT)) {
                self.paint(at, walk.cue.effects);
            } else if negates && walk.shield.intersects(Class::ASIDE | Class::LIMIT) {
                self.paint(at, Effects::AFFIRMED);
            }

            walk.is_alert |= unit.has(Class::ALERT);
            let has_object = strand.after(part, at).is_some();
            if is_clause && unit.has(Class::PURPOSE) && walk.is_alert && self.warn(&mut walk, part, at + 1) {
                continue;
            }
            let mut links = Class::ASIDE;
            if !is_clause || negates {
                links |= Class::SEQUEL | if walk.is_met { Class::PREPOSITION | Class::PURPOSE } else { Class::NONE };
            } else if !is_warning && walk.is_met {
                links |= Class::PURPOSE;
            }
            if has_object && (negates || cue.effects.contains(Effects::HEDGED)) {
                links |= Class::LIMIT;
            }
            walk.shield |= unit.class & links;
            walk.is_met |= unit.is_content() || unit.has(Class::LIMIT);
        }

        let ends_in_colon = strand.parts.last().is_some_and(|last| last.units.is_empty() && last.joint == Joint::Colon);
        let is_unmet = strand.units[from..].last().is_none_or(|last| ends_in_colon && !last.is_content());
        if is_unmet && walk.shield.is_empty() && strand.units.len() <= from + FARTHEST {
            self.waiting.push(walk.cue);
        }
    }

    /// Whether the scope goes on into a part.
    fn enters(&self, walk: &mut Walk, part: &Part) -> bool {
        let Cue { effects, reach } = walk.cue;
        let units = &self.strand.units[part.units.clone()];
        let is_conditional = effects.contains(Effects::HYPOTHETICAL);
        let last = self.strand.units[part.units.start - 1];
        let goes_on = match part.joint {
            Joint::Start | Joint::Turn => false,
            Joint::Colon => {
                !walk.is_met || last.has(Class::SLIGHT | Class::LINK) || (is_conditional && reach == Reach::Clause)
            }
            Joint::Or if reach == Reach::Clause => true,
            _ if reach == Reach::Clause && !effects.intersects(Effects::NEGATION) => {
                !part.has(if is_conditional { Class::PAST } else { Class::VERB }) || !part.is_clause
            }
            // What did not change, or came before, may itself be a list.
            _ if !walk.is_listing && walk.shield.contains(Class::LIMIT) => false,
            _ if !walk.is_listing && walk.shield.intersects(Class::ASIDE | Class::SEQUEL) => {
                part.joint == Joint::Comma && part.is_closed && !part.is_clause
            }
            Joint::Or => true,
            _ if part.is_clause => false,
            _ if part.is_closed => true,
            _ if reach == Reach::Phrase => false,
            _ if effects.intersects(Effects::NEGATION) => {
                // "No fever, mild cough", "no murmur, pulse 80" and "no rash, a cyst" have left the list.
                let head = units.iter().take(FARTHEST).take_while(|unit| !unit.has(Class::LINK));
                let is_stated =
                    head.clone().any(|unit| unit.has(Class::AFFIRMER | Class::NUMBER) || unit.says(Effects::HEDGED));
                let opens = units.first().is_some_and(|unit| unit.has(Class::DETERMINER | Class::LINK));
                !(is_stated || opens || (part.joint == Joint::Comma && self.is_label(part)))
            }
            _ => true,
        };
        // "No pain on walking and running".
        if part.joint != Joint::And
            || (reach == Reach::Clause && !walk.shield.contains(Class::PURPOSE))
            || units.first().is_some_and(|unit| !unit.cues.is_empty())
        {
            walk.shield = Class::NONE;
        }
        walk.is_listing |= walk.is_met;
        // The verb of "does not smoke or take drugs" belongs to the list.
        if part.joint == Joint::Or && reach == Reach::Phrase {
            walk.is_met = false;
        }
        goes_on
    }

    /// Whether a colon follows the part, as in "no rash, cough: yes".
    fn is_label(&self, part: &Part) -> bool {
        let next = self.strand.parts.partition_point(|other| other.units.start < part.units.end);
        self.strand.parts.get(next).is_some_and(|next| next.joint == Joint::Colon)
    }

    /// Turns a plan into a warning at "for", unless it is for a test or a procedure.
    fn warn(&self, walk: &mut Walk, part: usize, from: usize) -> bool {
        let rest = &self.strand.units[from..self.strand.parts[part].units.end];
        let mut object = rest.iter().take(FARTHEST).take_while(|unit| !unit.has(Class::LINK));
        let is_warning = walk.cue.effects.contains(Effects::FUTURE) && !object.any(|unit| unit.has(Class::ACT));
        if is_warning {
            walk.cue.effects |= Effects::HYPOTHETICAL;
        }
        is_warning
    }

    /// "Was referred for a biopsy, which showed ...": the plan was carried out.
    fn came_to_pass(&self, part: usize, from: usize, cue: Cue) -> bool {
        let strand = self.strand;
        let is_told = |pair: &[&Unit]| pair[0].has(Class::WHO) && pair[1].has(Class::PAST);
        cue.effects == Effects::FUTURE
            && strand.any(strand.before(part, from), Class::PAST)
            && strand.units[from..].windows(2).take(NEAR).any(is_told)
    }

    /// What follows "no fever but" is real.
    fn affirm(&mut self, part: usize, from: usize) {
        (from..self.strand.parts[part].units.end).for_each(|at| self.paint(at, Effects::AFFIRMED));
    }
}
