//! A whole note read through: what its cues, lists and sections say of each word.

use std::cmp::Ordering;

use crate::note::{Bullet, Note, Unit};
use crate::parts::{Joint, Strand, strands};
use crate::roles::{Class, Cue, Effects, Reach, Section};
use crate::rules::Rules;
use crate::scope::Scopes;
use crate::sections::{self, Sentence};
use crate::tense::{self, When};

/// What is known of each word.
pub(crate) struct Reading {
    pub marks: Vec<Effects>,
    pub sections: Vec<Section>,
    pub tenses: Vec<Option<When>>,
}

/// A line such as "Denies:", and the list under it.
struct LeadIn {
    cues: Vec<Cue>,
    bullet: Option<Bullet>,
    /// The bullet of the first item, once there has been one.
    items: Option<Option<Bullet>>,
}

impl Reading {
    pub fn new(note: &Note, rules: &Rules) -> Self {
        let count = note.words.len();
        let mut reading = Self {
            marks: vec![Effects::NONE; count],
            sections: vec![Section::Other; count],
            tenses: vec![None; count],
        };
        let (sentences, _) = sections::outline(note, rules);
        let mut lead_in: Option<LeadIn> = None;
        let mut has_named_relative = false;
        for (index, sentence) in sentences.iter().enumerate() {
            let units = &note.units[sentence.units.clone()];
            let (Some(first), Some(last)) = (units.first(), units.last()) else { continue };
            reading.sections[first.words.start..last.words.end].fill(sentence.section);
            has_named_relative &= !sentence.follows_heading;
            has_named_relative |= units.iter().any(|unit| unit.has(Class::RELATIVE));

            for (place, strand) in strands(units).iter().enumerate() {
                let mut scopes =
                    Scopes { strand, section: sentence.section, marks: &mut reading.marks, waiting: Vec::new() };
                if place > 0 {
                    inherit(&mut scopes);
                    scopes.follow_cues();
                    tense::find(strand, &mut reading.tenses);
                    continue;
                }
                lead_in = lead_in.filter(|lead_in| lead_in.goes_on(sentence, strand));
                if let Some(lead_in) = lead_in.as_mut().filter(|_| sentence.breaks > 0) {
                    lead_in.items.get_or_insert(sentence.bullet);
                    let is_item = |cue: &&Cue| !cue.effects.intersects(Effects::NEGATION) || !strand.parts[0].is_clause;
                    lead_in.cues.iter().filter(is_item).for_each(|&cue| scopes.forward(0, 0, cue));
                    scopes.waiting.clear();
                }
                scopes.follow_cues();
                follow_section(&mut scopes, sentence, sentences.get(index + 1), has_named_relative);
                tense::find(strand, &mut reading.tenses);
                if !scopes.waiting.is_empty() {
                    let cues = scopes.waiting.into_iter().rev().take(MOST_WAITING).rev().collect();
                    lead_in = Some(LeadIn { cues, bullet: sentence.bullet, items: None });
                }
            }
        }
        reading
    }
}

/// "Will call if no:" leaves three cues waiting, and no sentence leaves many more.
const MOST_WAITING: usize = 6;

impl LeadIn {
    fn goes_on(&self, sentence: &Sentence, strand: &Strand) -> bool {
        let is_sibling = sentence.bullet.is_some() && sentence.bullet == self.bullet;
        // Without bullets, only the look of a line says that it is an item.
        let is_plain_item = || {
            let opens =
                strand.units.first().is_some_and(|unit| unit.reaches(Reach::Order) || unit.says(Effects::ONGOING));
            !opens
                && !strand.parts[0].has(Class::SUBJECT | Class::PAST)
                && !strand.parts.iter().any(|part| part.joint == Joint::Colon)
        };
        match (self.items, sentence.bullet) {
            _ if sentence.follows_heading || is_sibling => false,
            (Some(_), _) if sentence.breaks == 0 => true,
            (None, Some(_)) => true,
            (Some(Some(first)), Some(bullet)) => bullet.style == first.style || bullet.indent > first.indent,
            (None | Some(None), None) => sentence.breaks == 1 && is_plain_item(),
            _ => false,
        }
    }
}

/// What is in brackets shares the standing of the word before them. Only another name for it shares its negation.
fn inherit(scopes: &mut Scopes) {
    let strand = scopes.strand;
    let Some(host) = strand.host else { return };
    let is_name =
        strand.parts.iter().all(|part| !part.is_clause && !part.has(Class::LINK | Class::VERB | Class::AFFIRMER));
    let effects = scopes.marks[host] & if is_name { Effects::all() } else { Effects::OTHER };
    (0..strand.units.len()).for_each(|at| scopes.paint(at, effects));
}

/// Adds what the heading says of a sentence.
fn follow_section(scopes: &mut Scopes, sentence: &Sentence, next: Option<&Sentence>, has_named_relative: bool) {
    let (strand, all) = (scopes.strand, 0..scopes.strand.units.len());
    match sentence.section {
        Section::FamilyHistory => {
            let is_own = |unit: &&Unit| unit.has(Class::PERSON) || (unit.has(Class::PRONOUN) && !has_named_relative);
            let own = strand.parts.iter().find(|part| {
                let units = &strand.units[part.units.clone()];
                units.iter().find(|unit| !unit.has(Class::SLIGHT)).is_some_and(is_own)
                    && !part.has(Class::RELATIVE | Class::WITNESS)
            });
            (0..own.map_or(all.end, |part| part.units.start)).for_each(|at| scopes.paint(at, Effects::OTHER));
        }
        // A drug that is listed here was not given.
        Section::Allergies => {
            for part in strand.parts.iter().take_while(|part| !part.has(Class::VERB)) {
                part.units.clone().for_each(|at| scopes.paint(at, Effects::GENERIC));
            }
        }
        Section::WarningSigns => scopes.spread(all, Effects::HYPOTHETICAL | Effects::FUTURE),
        section if section.has_orders() => {
            // "1. Pneumonia", with what is to be done about it on the same line or in a list below.
            let is_title = sentence.bullet.is_some_and(|bullet| bullet.style == '#')
                || next.is_some_and(|next| match (sentence.bullet, next.bullet) {
                    _ if next.follows_heading => false,
                    (Some(_), None) => next.breaks == 0,
                    (Some(own), Some(below)) => below.indent > own.indent || (own.style == '1' && below.style != '1'),
                    (None, below) => below.is_some() && next.breaks == 1 && sentence.breaks > 0,
                });
            let is_task = sentence.bullet.is_some() && !is_title;
            if section.is_plan() || is_task {
                fill_plan(scopes, is_title || !section.is_plan());
            }
        }
        _ => {}
    }
}

/// In a plan, a phrase with no verb is something to be done, unless it names a problem or a result.
fn fill_plan(scopes: &mut Scopes, only_acts: bool) {
    let strand = scopes.strand;
    let mut is_told = false;
    for (index, part) in strand.parts.iter().enumerate() {
        let units = &strand.units[part.units.clone()];
        let main = units
            .iter()
            .take_while(|unit| !unit.has(Class::ASIDE | Class::WHO | Class::SEQUEL) && !unit.reaches(Reach::Clause));
        is_told &= matches!(part.joint, Joint::Comma | Joint::And | Joint::Or);
        is_told |= main.clone().any(|unit| {
            unit.has(Class::VERB | Class::AFFIRMER) || unit.says(Effects::NEGATIVE) || unit.date == Some(Ordering::Less)
        });
        let head = main.take_while(|unit| !unit.has(Class::LINK)).filter(|unit| unit.is_content()).last();
        let value = strand.parts.get(index + 1).filter(|next| next.joint == Joint::Colon);
        let is_act = head.is_some_and(|head| head.has(Class::ACT))
            && !value.is_some_and(|value| value.has(Class::PAST | Class::AFFIRMER | Class::CONDITION));
        let is_result = scopes.section == Section::AssessmentAndPlan
            && units.iter().any(|unit| unit.has(Class::NUMBER) || unit.is("with"));
        let is_problem =
            head.is_some_and(|head| head.has(Class::CONDITION)) || ((only_acts || value.is_some()) && !is_act);
        if !is_told && !is_problem && !is_result {
            scopes.spread(part.units.clone(), Effects::FUTURE);
        }
    }
}
