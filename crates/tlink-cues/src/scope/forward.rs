//! Cues that speak of what follows them.

use tlink_syntax::{Class, Clause, Cue, Effects, FARTHEST, Joint, NEAR, Reach, Unit};

use super::Scopes;

/// A scope on its way through a sentence.
struct Scope {
    cue: Cue,
    /// Whether the cue has met something to speak of.
    is_met: bool,
    /// The classes of the words that have put the rest of this clause out of reach.
    barriers: Class,
    /// Whether it has crossed from one item of a list to the next.
    is_listing: bool,
    /// Whether the clause tells someone to watch or to call, so that "for" names a warning sign.
    is_alert: bool,
}

impl Scopes<'_> {
    /// Follows a cue from the unit `from`, which is in `clause` or just past its end.
    pub fn forward(&mut self, mut clause: usize, from: usize, cue: Cue) {
        let segment = self.segment;
        let own = from.checked_sub(1).map_or(Class::NONE, |at| segment.units[at].class);
        let is_alert = own.contains(Class::ALERT);
        let mut scope = Scope { cue, is_met: false, barriers: Class::NONE, is_listing: false, is_alert };
        if is_alert && own.contains(Class::PURPOSE) {
            self.warn(&mut scope, clause, from);
        }
        if self.came_to_pass(clause, from, cue) {
            return;
        }
        let (is_clause, negates) = (cue.reach == Reach::Clause, cue.effects.intersects(Effects::NEGATION));
        for at in from..segment.units.len().min(from + FARTHEST) {
            if at == segment.clauses[clause].units.end {
                clause += 1;
                if !self.enters(&mut scope, &segment.clauses[clause]) {
                    if negates && segment.clauses[clause].joint == Joint::Turn {
                        self.affirm(clause, at);
                    }
                    return;
                }
            }
            let unit = segment.units[at];
            let ends = if is_clause { Class::WHO } else { Class::WHO | Class::VERB | Class::SUBJECT };
            let is_warning = scope.cue.effects.contains(Effects::HYPOTHETICAL | Effects::FUTURE);
            if scope.is_met && unit.has(ends) && !unit.has(Class::LIMIT) {
                if !(is_warning
                    || scope.is_listing && segment.clauses[clause].is_closed && !segment.clauses[clause].is_finite)
                {
                    return;
                }
                scope.barriers |= if is_warning { Class::NONE } else { Class::WHO };
            }
            if scope.barriers.is_empty() || (is_clause && scope.barriers == Class::PURPOSE && unit.has(Class::ACT)) {
                self.assert(at, scope.cue.effects);
            } else if negates && scope.barriers.intersects(Class::ASIDE | Class::LIMIT) {
                self.assert(at, Effects::AFFIRMED);
            }

            scope.is_alert |= unit.has(Class::ALERT);
            let has_object = segment.after(clause, at).is_some();
            if is_clause && unit.has(Class::PURPOSE) && scope.is_alert && self.warn(&mut scope, clause, at + 1) {
                continue;
            }
            let mut links = Class::ASIDE;
            if !is_clause || negates {
                links |= Class::SEQUEL | if scope.is_met { Class::PREPOSITION | Class::PURPOSE } else { Class::NONE };
            } else if !is_warning && scope.is_met {
                links |= Class::PURPOSE;
            }
            if has_object && (negates || cue.effects.contains(Effects::HEDGED)) {
                links |= Class::LIMIT;
            }
            scope.barriers |= unit.class & links;
            scope.is_met |= unit.is_content() || unit.has(Class::LIMIT);
        }

        let ends_in_colon =
            segment.clauses.last().is_some_and(|last| last.units.is_empty() && last.joint == Joint::Colon);
        let is_unmet = segment.units[from..].last().is_none_or(|last| ends_in_colon && !last.is_content());
        if is_unmet && scope.barriers.is_empty() && segment.units.len() <= from + FARTHEST {
            self.waiting.push((scope.cue, self.cause));
        }
    }

    /// Whether the scope goes on into a clause.
    fn enters(&self, scope: &mut Scope, clause: &Clause) -> bool {
        let Cue { effects, reach } = scope.cue;
        let units = &self.segment.units[clause.units.clone()];
        let is_conditional = effects.contains(Effects::HYPOTHETICAL);
        let last = self.segment.units[clause.units.start - 1];
        let goes_on = match clause.joint {
            Joint::Start | Joint::Turn => false,
            Joint::Colon => {
                !scope.is_met || last.has(Class::SLIGHT | Class::LINK) || (is_conditional && reach == Reach::Clause)
            }
            Joint::Or if reach == Reach::Clause => true,
            _ if reach == Reach::Clause && !effects.intersects(Effects::NEGATION) => {
                !clause.has(if is_conditional { Class::PAST } else { Class::VERB }) || !clause.is_finite
            }
            // What did not change, or came before, may itself be a list.
            _ if !scope.is_listing && scope.barriers.contains(Class::LIMIT) => false,
            _ if !scope.is_listing && scope.barriers.intersects(Class::ASIDE | Class::SEQUEL) => {
                clause.joint == Joint::Comma && clause.is_closed && !clause.is_finite
            }
            Joint::Or => true,
            _ if clause.is_finite => false,
            _ if clause.is_closed => true,
            _ if reach == Reach::Phrase => false,
            _ if effects.intersects(Effects::NEGATION) => {
                // "No fever, mild cough", "no murmur, pulse 80" and "no rash, a cyst" have left the list.
                let head = units.iter().take(FARTHEST).take_while(|unit| !unit.has(Class::LINK));
                let is_stated =
                    head.clone().any(|unit| unit.has(Class::AFFIRMER | Class::NUMBER) || unit.says(Effects::HEDGED));
                let opens = units.first().is_some_and(|unit| unit.has(Class::DETERMINER | Class::LINK))
                    || matches!(units, [verb, next, ..] if verb.first.folded.ends_with("ing") && next.has(Class::DETERMINER));
                !(is_stated || opens || (clause.joint == Joint::Comma && self.is_label(clause)))
            }
            _ => true,
        };
        // "No pain on walking and running".
        if clause.joint != Joint::And
            || (reach == Reach::Clause && !scope.barriers.contains(Class::PURPOSE))
            || units.first().is_some_and(|unit| !unit.cues.is_empty())
        {
            scope.barriers = Class::NONE;
        }
        scope.is_listing |= scope.is_met;
        // The verb of "does not smoke or take drugs" belongs to the list.
        if clause.joint == Joint::Or && reach == Reach::Phrase {
            scope.is_met = false;
        }
        goes_on
    }

    /// Whether a colon follows the clause, as in "no rash, cough: yes".
    fn is_label(&self, clause: &Clause) -> bool {
        let next = self.segment.clauses.partition_point(|other| other.units.start < clause.units.end);
        self.segment.clauses.get(next).is_some_and(|next| next.joint == Joint::Colon)
    }

    /// Turns a plan into a warning at "for", unless it is for a test or a procedure.
    fn warn(&self, scope: &mut Scope, clause: usize, from: usize) -> bool {
        let rest = &self.segment.units[from..self.segment.clauses[clause].units.end];
        let mut object = rest.iter().take(FARTHEST).take_while(|unit| !unit.has(Class::LINK));
        let is_warning = scope.cue.effects.contains(Effects::FUTURE) && !object.any(|unit| unit.has(Class::ACT));
        if is_warning {
            scope.cue.effects |= Effects::HYPOTHETICAL;
        }
        is_warning
    }

    /// "Was referred for a biopsy, which showed ...": the plan was carried out.
    fn came_to_pass(&self, clause: usize, from: usize, cue: Cue) -> bool {
        let segment = self.segment;
        let is_told = |pair: &[Unit]| {
            pair[0].has(Class::WHO) && pair[1].has(Class::PAST)
                || pair[0].has(Class::PRONOUN)
                    && pair[1].has(Class::DONE)
                    && !segment.units[from..].iter().take(NEAR).any(|unit| unit.has(Class::ASIDE | Class::SEQUEL))
        };
        // "The planned operation was performed".
        let is_done =
            |pair: &[Unit]| pair[0].has(Class::PAST) && pair[0].has(Class::AUXILIARY) && pair[1].has(Class::DONE);
        let is_adjective = from >= 2 && segment.units[from - 2].has(Class::DETERMINER);
        let pairs = || segment.units[from..].windows(2).take(NEAR);
        cue.effects == Effects::FUTURE
            && (segment.any(segment.before(clause, from), Class::PAST) && pairs().any(is_told)
                || is_adjective && (pairs().any(is_done) || from >= 3 && segment.units[from - 3].has(Class::DONE)))
    }

    /// What follows "no fever but" is real.
    fn affirm(&mut self, clause: usize, from: usize) {
        (from..self.segment.clauses[clause].units.end).for_each(|at| self.assert(at, Effects::AFFIRMED));
    }
}
