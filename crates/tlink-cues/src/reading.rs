//! A whole note read through: what its cues, lists and sections say of each word.

use std::cmp::Ordering;

use tlink_document::Document;
use tlink_document::clinical::{EntityType, Section};
use tlink_syntax::{Analysis, Bullet, Class, Cue, Effects, Extent, Joint, Reach, Segment, Sentence, Unit};
use tlink_time::calendar::Value;

use crate::discourse::{self, People};
use crate::marks::Mark;
use crate::scope::Scopes;

/// How the dates of a note compare with its own.
pub(crate) struct Dates {
    /// At the first word of the unit with which each date starts: how it compares, and its words.
    own: Vec<Option<(Ordering, Extent)>>,
    /// For each word, whether its clause has a date before the note.
    in_past_clause: Vec<bool>,
}

impl Dates {
    pub fn of(&self, unit: &Unit) -> Option<(Ordering, Extent)> {
        self.own[unit.words.start]
    }

    pub fn is_past(&self, unit: &Unit) -> bool {
        self.of(unit).is_some_and(|date| date.0 == Ordering::Less)
    }

    pub fn is_in_past_clause(&self, word: usize) -> bool {
        self.in_past_clause[word]
    }
}

pub(crate) fn dates(analysis: &Analysis, document: &Document) -> Dates {
    let mut dates = Dates { own: vec![None; analysis.words.len()], in_past_clause: vec![false; analysis.words.len()] };
    let today = document.day();
    for time in document.entities.iter().filter(|entity| entity.is(EntityType::Timex)) {
        let words = time.extent().map(|span| analysis.words_in(span)).filter(|words| !words.is_empty());
        if let (Some(words), Some(Value::Date(range)), Some(today)) = (words, Value::of(time, None), today) {
            let unit = analysis.units[analysis.unit_of(words.start)];
            dates.own[unit.words.start] = Some((range.compare(today), Extent { start: words.start, end: words.end }));
        }
    }
    for segment in analysis.sentences.iter().flat_map(|sentence| &sentence.segments) {
        for units in segment.clauses.iter().map(|clause| &segment.units[clause.units.clone()]) {
            if units.iter().any(|unit| dates.is_past(unit) || unit.is("ago")) {
                units.iter().for_each(|unit| dates.in_past_clause[unit.words.all()].fill(true));
            }
        }
    }
    dates
}

/// A line such as "Denies:", and the list under it.
struct LeadIn {
    cues: Vec<(Cue, Extent)>,
    bullet: Option<Bullet>,
    /// The bullet of the first item, once there has been one.
    items: Option<Option<Bullet>>,
}

/// What is said of each word.
pub(crate) fn marks(analysis: &Analysis, dates: &Dates) -> Vec<Mark> {
    let (mut marks, mut people) = (vec![Mark::default(); analysis.words.len()], People::default());
    let (mut lead_in, mut has_named_relative) = (None::<LeadIn>, false);
    for (index, sentence) in analysis.sentences.iter().enumerate() {
        let units = &analysis.units[sentence.units.clone()];
        let Some(first) = units.first() else { continue };
        has_named_relative &= !sentence.follows_heading;
        has_named_relative |= units.iter().any(|unit| unit.has(Class::RELATIVE));
        let antecedent = people.antecedent(sentence, units);

        for (place, segment) in sentence.segments.iter().enumerate() {
            let (section, cause) = (sentence.section, first.words);
            let mut scopes = Scopes { segment, section, dates, marks: &mut marks, cause, waiting: Vec::new() };
            if place > 0 {
                inherit(&mut scopes);
                scopes.follow_cues();
                continue;
            }
            lead_in = lead_in.filter(|lead_in| lead_in.goes_on(sentence, segment));
            if let Some(lead_in) = lead_in.as_mut().filter(|_| sentence.breaks > 0) {
                lead_in.items.get_or_insert(sentence.bullet);
                for &(cue, cause) in &lead_in.cues {
                    if !cue.effects.intersects(Effects::NEGATION) || !segment.clauses[0].is_finite {
                        scopes.cause = cause;
                        scopes.forward(0, 0, cue);
                    }
                }
                scopes.waiting.clear();
            }
            if let Some(relative) = antecedent {
                scopes.cause = relative;
                let own = segment.units.iter().take_while(|unit| !unit.has(Class::PERSON)).count();
                (0..own).for_each(|at| scopes.assert(at, Effects::OTHER));
            }
            scopes.follow_cues();
            scopes.cause = sentence.heading.unwrap_or(cause);
            follow_section(&mut scopes, sentence, analysis.sentences.get(index + 1), has_named_relative);
            if !scopes.waiting.is_empty() {
                let cues = scopes.waiting.into_iter().rev().take(MOST_WAITING).rev().collect();
                lead_in = Some(LeadIn { cues, bullet: sentence.bullet, items: None });
            }
        }
        people.read(units, &marks, antecedent.is_some());
    }
    discourse::carry_out_plans(analysis, &mut marks);
    marks
}

/// "Will call if no:" leaves three cues waiting, and no sentence leaves many more.
const MOST_WAITING: usize = 6;

impl LeadIn {
    fn goes_on(&self, sentence: &Sentence, segment: &Segment) -> bool {
        let is_sibling = sentence.bullet.is_some() && sentence.bullet == self.bullet;
        // Without bullets, only the look of a line says that it is an item.
        let is_plain_item = || {
            let opens =
                segment.units.first().is_some_and(|unit| unit.reaches(Reach::Order) || unit.says(Effects::ONGOING));
            !opens
                && !segment.clauses[0].has(Class::SUBJECT | Class::PAST)
                && !segment.clauses.iter().any(|clause| clause.joint == Joint::Colon)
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
    let segment = scopes.segment;
    let Some(host) = segment.host else { return };
    let is_name = segment
        .clauses
        .iter()
        .all(|clause| !clause.is_finite && !clause.has(Class::LINK | Class::VERB | Class::AFFIRMER));
    let mark = scopes.marks[host].only(if is_name { Effects::all() } else { Effects::OTHER });
    segment.units.iter().for_each(|unit| scopes.marks[unit.words.all()].fill(mark));
}

/// Adds what the heading says of a sentence.
fn follow_section(scopes: &mut Scopes, sentence: &Sentence, next: Option<&Sentence>, has_named_relative: bool) {
    let (segment, all) = (scopes.segment, 0..scopes.segment.units.len());
    match sentence.section {
        Section::FamilyHistory => {
            let is_own = |unit: &Unit| unit.has(Class::PERSON) || (unit.has(Class::PRONOUN) && !has_named_relative);
            let own = segment.clauses.iter().find(|clause| {
                let units = &segment.units[clause.units.clone()];
                units.iter().find(|unit| !unit.has(Class::SLIGHT)).is_some_and(is_own)
                    && !clause.has(Class::RELATIVE | Class::WITNESS)
            });
            (0..own.map_or(all.end, |clause| clause.units.start)).for_each(|at| scopes.assert(at, Effects::OTHER));
        }
        // A drug that is listed here was not given.
        Section::Allergies => {
            for clause in segment.clauses.iter().take_while(|clause| !clause.has(Class::VERB)) {
                clause.units.clone().for_each(|at| scopes.assert(at, Effects::GENERIC));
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
    let segment = scopes.segment;
    let mut is_told = false;
    for (index, clause) in segment.clauses.iter().enumerate() {
        let units = &segment.units[clause.units.clone()];
        let main = units
            .iter()
            .take_while(|unit| !unit.has(Class::ASIDE | Class::WHO | Class::SEQUEL) && !unit.reaches(Reach::Clause));
        is_told &= matches!(clause.joint, Joint::Comma | Joint::And | Joint::Or);
        is_told |= main.clone().any(|unit| {
            unit.has(Class::VERB | Class::AFFIRMER) || unit.says(Effects::NEGATIVE) || scopes.dates.is_past(unit)
        });
        let head = main.take_while(|unit| !unit.has(Class::LINK)).filter(|unit| unit.is_content()).last();
        let value = segment.clauses.get(index + 1).filter(|next| next.joint == Joint::Colon);
        let is_act = head.is_some_and(|head| head.has(Class::ACT))
            && !value.is_some_and(|value| value.has(Class::PAST | Class::AFFIRMER | Class::CONDITION));
        let is_result = scopes.section == Section::AssessmentAndPlan
            && units.iter().any(|unit| unit.has(Class::NUMBER) || unit.is("with"));
        let is_problem =
            head.is_some_and(|head| head.has(Class::CONDITION)) || ((only_acts || value.is_some()) && !is_act);
        if !is_told && !is_problem && !is_result {
            scopes.spread(clause.units.clone(), Effects::FUTURE);
        }
    }
}
