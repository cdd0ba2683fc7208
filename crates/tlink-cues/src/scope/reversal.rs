//! Cues that a negation turns round: what cannot be excluded is possible, and what was never missed was taken.

use tlink_syntax::{Class, Cue, Effects, Extent, FARTHEST, Reach, Unit};

use super::Scopes;

impl Scopes<'_> {
    /// Follows the unit `at` if something before it in its clause turns it round, and says whether it did.
    pub(super) fn reverse(&mut self, clause: usize, at: usize) -> bool {
        let (segment, unit) = (self.segment, self.segment.units[at]);
        let before = &segment.units[segment.before(clause, at)];
        let nearby = || before.iter().rev().take_while(|unit| !unit.has(Class::WHO | Class::ASIDE));
        let denies = |unit: &&Unit| unit.says(Effects::NEGATED) || unit.has(Class::HARDLY);
        let (effects, denial) = if unit.has(Class::EXCLUDE) {
            // In "no fever ruled out sepsis" the negation has its own object.
            let is_passive = before.last().is_some_and(|last| last.is("be"));
            let verbal = nearby().find(denies).filter(|denial| {
                !denial.is("no") && !denial.is("without")
                    || before.last().into_iter().chain([&unit]).any(|own| own.first.folded == "to")
            });
            (Effects::HEDGED, verbal.or(before.last().filter(|_| is_passive)))
        } else {
            (Effects::AFFIRMED, nearby().take_while(|unit| !unit.is_content() || unit.has(Class::LAPSE)).find(denies))
        };
        let Some(denial) = denial else { return false };
        self.cause = Extent { start: denial.words.start, end: unit.words.end };
        let rest = at..segment.clauses[clause..]
            .iter()
            .skip(1)
            .take_while(|next| !next.is_finite && next.is_closed)
            .last()
            .unwrap_or(&segment.clauses[clause])
            .units
            .end;
        let words = segment.units[rest].iter().take(FARTHEST).flat_map(|unit| unit.words.all());
        words.for_each(|word| self.marks[word].effects.remove(Effects::NEGATION));
        let has_object = segment.after(clause, at).is_some_and(|next| !next.has(Class::LINK) || next.has(Class::LIMIT));
        if has_object || effects == Effects::AFFIRMED {
            self.forward(clause, at + 1, Cue { effects, reach: Reach::List });
        } else {
            let verb = before.iter().position(|unit| {
                unit.has(Class::AUXILIARY | Class::VERB) || denies(&unit) || unit.says(Effects::FUTURE)
            });
            self.back(clause, at - before.len() + verb.unwrap_or(before.len()), effects);
        }
        true
    }
}
