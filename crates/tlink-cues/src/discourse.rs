//! What a sentence says of the one before it, and the other way round.

use tlink_syntax::{Analysis, Class, Effects, Extent, Sentence, Tense, Unit};

use crate::marks::Mark;

const GENDER: Class = Class::MALE.union(Class::FEMALE);

/// Follows the people of a note from sentence to sentence.
#[derive(Default)]
pub(crate) struct People {
    /// The patient's gender, once a word has shown it.
    patient: Class,
    /// The relative who was the subject of the last sentence: their words, their gender, and whether it told of their health.
    relative: Option<(Extent, Class, bool)>,
}

impl People {
    /// The relative for whom the pronoun that opens a sentence stands, if it does.
    ///
    /// It must agree with them. Where it agrees with the patient too, only a death tells them apart.
    pub fn antecedent(&self, sentence: &Sentence, units: &[Unit]) -> Option<Extent> {
        let (words, gender, was_ill) = self.relative.filter(|_| sentence.breaks < 2 && !sentence.follows_heading)?;
        let pronoun = units
            .iter()
            .take_while(|unit| !unit.has(Class::VERB))
            .find(|unit| unit.has(Class::SUBJECT | Class::RELATIVE))?;
        let own = pronoun.class & GENDER;
        let agrees = pronoun.has(Class::PRONOUN) && (own == gender || gender.is_empty() && was_ill);
        let is_not_patient = own != self.patient && (!self.patient.is_empty() || own.is_empty() && was_ill);
        (agrees && (is_not_patient || was_ill && units.iter().any(|unit| unit.has(Class::DEATH)))).then_some(words)
    }

    /// Takes in a sentence that has been marked. `is_carried` says that it had an [`antecedent`](Self::antecedent).
    pub fn read(&mut self, units: &[Unit], marks: &[Mark], is_carried: bool) {
        if is_carried {
            return;
        }
        let before_verb = units.iter().take_while(|unit| !unit.has(Class::VERB | Class::WHO)).count();
        let subject = units[..before_verb].iter().position(|unit| unit.has(Class::RELATIVE));
        let is_other = |unit: &Unit| marks[unit.words.start].effects.contains(Effects::OTHER);
        self.relative = subject.map(|at| {
            (
                units[at].words,
                units[at].class & GENDER,
                units[at..].iter().any(|unit| unit.is_content() && is_other(unit) || unit.has(Class::DEATH)),
            )
        });
        let own = units.iter().find(|unit| unit.has(GENDER) && !unit.has(Class::RELATIVE) && !is_other(unit));
        if let Some(own) = own.filter(|_| self.patient.is_empty()) {
            self.patient = own.class & GENDER;
        }
    }
}

/// A plan that is told in the past happened, if its sentence or the next says that it was carried out.
pub(crate) fn carry_out_plans(analysis: &Analysis, marks: &mut [Mark]) {
    for (index, sentence) in analysis.sentences.iter().enumerate() {
        let units = &analysis.units[sentence.units.clone()];
        let Some(plan) = units.iter().position(|unit| analysis.tense_at(unit.words.start) == Some(Tense::Intended))
        else {
            continue;
        };
        let next = analysis.sentences.get(index + 1).filter(|next| next.breaks < 2 && !next.follows_heading);
        let segments = sentence.segments.first().into_iter().chain(next.and_then(|next| next.segments.first()));
        let clauses =
            segments.flat_map(|segment| segment.clauses.iter().map(|clause| &segment.units[clause.units.clone()]));
        let done = clauses.filter_map(|clause| {
            let at = clause.iter().position(|unit| unit.has(Class::DONE))?;
            let mut before = clause[..at].iter().rev().take_while(|unit| !unit.has(Class::WHO));
            // With a subject or an object of its own, the verb speaks of something else.
            let is_same = before.all(|unit| {
                !unit.is_content() && !unit.says(Effects::NEGATION | Effects::FUTURE)
                    || unit.is("procedure")
                    || unit.is("operation")
            }) && clause[at + 1..]
                .iter()
                .find(|unit| !unit.has(Class::DETERMINER))
                .is_none_or(|object| !object.has(Class::ACT) || object.is("procedure"));
            (is_same && clause[at].words.start > units[plan].words.start).then_some(clause[at].words.start)
        });
        if let Some(end) = done.min() {
            let is_told = |word: &usize| analysis.tense_at(*word) != Some(Tense::Future);
            (units[0].words.start..=end).filter(is_told).for_each(|word| marks[word].effects.remove(Effects::FUTURE));
        }
    }
}
