//! What the words of a sentence say of its events and times.

use std::ops::Range;

use super::grammar::{Aspect, Grammar, Joint, REACH, Tense, is_verbal};
use super::sentence::{Item, for_each_sentence};
use super::standing::property;
use super::ties::{Note, Relation, Tie, Timing};
use super::values::{Length, Value};
use super::words::*;

/// The trust in a cue word, such as "since" or "stopped".
const CUED: f32 = 0.9;
/// The trust in a date that shares a phrase with the event.
const ADJACENT: f32 = 0.8;
/// What remains of that trust in another phrase of the clause.
const CARRIED: f32 = 0.8;
/// The trust in a verb's tense.
const TENSE: f32 = 0.6;

/// What the wording of a note says.
#[derive(Default)]
pub(super) struct Wording {
    pub ties: Vec<Tie>,
    /// The durations that measure no event, as in "two days before" and "in three weeks".
    pub distances: Vec<usize>,
}

impl Wording {
    pub(super) fn of(note: &Note) -> Self {
        let mut wording = Self::default();
        for_each_sentence(note.document, |items| {
            if items.iter().any(|item| !item.events.is_empty()) {
                Reader { note, grammar: Grammar::new(items), wording: &mut wording }.read();
            }
        });
        wording
    }
}

/// The part that a date plays in its phrase.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    At,
    Since,
    Until,
    By,
    Before,
    After,
}

/// An event to which a time applies.
struct Target {
    at: usize,
    aspect: Option<Aspect>,
    trust: f32,
}

struct Reader<'a> {
    note: &'a Note<'a>,
    grammar: Grammar<'a>,
    wording: &'a mut Wording,
}

impl Reader<'_> {
    fn read(&mut self) {
        let mut dated = vec![false; self.grammar.items.len()];
        for (at, item) in self.grammar.items.iter().enumerate() {
            match item.time.and_then(|time| Some((time, self.note.values[time]?))) {
                Some((time, Value::Date(_))) => self.read_date(at, time, &mut dated),
                Some((time, Value::Length(length))) => self.read_length(at, time, length),
                None if item.is(SINCE | UNTIL) && self.grammar.joint(at).is_some() => self.read_landmark(at),
                None => {}
            }
        }
        for at in self.events(0..dated.len()).into_iter().filter(|&at| !dated[at]) {
            self.read_tense(at);
        }
    }

    fn read_date(&mut self, at: usize, time: usize, dated: &mut [bool]) {
        let role = self.role(at);
        let is_now = property(&self.note.document.entities[time].properties, "Value") == Some("PRESENT_REF");
        for target in self.targets(at, role != Role::At) {
            let grammar = &self.grammar;
            let governor = grammar.governor(target.at).filter(|_| target.aspect.is_none());
            let governed = |classes| governor.is_some_and(|word| grammar.is(word, classes));
            let between = target.at.min(at) + 1..target.at.max(at);
            // In "warfarin for AF since May", the AF is only the reason.
            let reason = governor.is_some_and(|word| {
                grammar.is(word, FOR) && !grammar.leading(word).any(FUTURE) && word > grammar.phrase(word).start
            });
            // "Seen today to discuss surgery".
            let is_purpose =
                |word: usize| at < word && grammar.is(word, TO) && !grammar.is(word, FILLER) && word + 1 < target.at;
            let (relation, trust) = match (role, target.aspect) {
                (Role::At, None) if between.clone().any(|word| is_purpose(word) && !grammar.is(word + 1, FILLER)) => {
                    continue;
                }
                (Role::Since | Role::Until, _) if grammar.is(target.at, PRESENT) => continue,
                (Role::At, None) if governed(HISTORY) && (at < target.at || grammar.any(&between, is_verbal)) => {
                    continue;
                }
                // "Arrived with pain since Friday".
                (Role::Since, None) if grammar.is(target.at, PAST) && grammar.any(&between, |word| word.is(WITH)) => {
                    continue;
                }
                (Role::Since | Role::Until, None) if reason => (Relation::GoingOn, ADJACENT),
                (Role::Until, _) | (Role::At | Role::Since, Some(Aspect::Stops)) => (Relation::EndsAt, CUED),
                (Role::Since, _) | (Role::At, Some(Aspect::Starts)) => (Relation::StartsAt, CUED),
                (Role::At, Some(Aspect::GoesOn)) | (Role::After, Some(Aspect::Stops)) => (Relation::Holds, CUED),
                (Role::At, None) if is_now || governed(ON) => (Relation::Holds, ADJACENT),
                (Role::At, None) if reason || governed(WITH | FINDING) => (Relation::GoingOn, ADJACENT),
                (Role::At, None) => (Relation::Within, ADJACENT),
                (Role::By | Role::Before, Some(Aspect::Stops)) => (Relation::Before, CUED),
                (Role::By, None | Some(Aspect::GoesOn)) => (Relation::GoingOn, TENSE),
                (Role::By | Role::Before, _) => (Relation::Begun, ADJACENT),
                (Role::After, Some(Aspect::GoesOn)) => (Relation::Holds, TENSE),
                (Role::After, _) => (Relation::After, ADJACENT),
            };
            let to_now = relation == Relation::StartsAt
                && self.lead(at).any(SINCE)
                && matches!(grammar.tense(at), None | Some(Tense::Present))
                && !grammar.any(&(at..grammar.after(at).end), |word| word.is(STOP | UNTIL));
            self.tie(target.at, relation, time, trust * target.trust);
            dated[target.at] = true;
            if to_now {
                self.tie(target.at, Relation::Holds, self.note.node(), TENSE);
            }
        }
    }

    /// The classes of the word that leads to the time at `at`, and of its own first word.
    fn lead(&self, at: usize) -> Classes {
        self.grammar.leading(at) | self.grammar.items[at].lead
    }

    fn role(&self, at: usize) -> Role {
        let (grammar, lead) = (&self.grammar, self.lead(at));
        let closes = |at: usize| at >= 2 && self.is_date(at) && self.is_date(at - 2) && self.joins_range(at - 1);
        let prior_to = at >= 2 && grammar.is(at - 1, TO) && grammar.is(at - 2, BEFORE);
        // "On warfarin from May" gives a start, and "the culture from May" does not.
        let is_state = || {
            let words = grammar.phrase(at).start..at;
            grammar.any(&words, |word| word.is(ON) || is_verbal(word)) && !words.clone().any(|word| self.is_date(word))
        };
        match () {
            () if closes(at) || lead.any(UNTIL) => Role::Until,
            () if closes(at + 2) || lead.any(SINCE) || (lead.any(FROM) && is_state()) => Role::Since,
            () if prior_to || (lead.any(BEFORE) && !lead.any(HISTORY)) => Role::Before,
            // Not the time's own first word: "following day" is a plain date.
            () if grammar.leading(at).any(AFTER) => Role::After,
            () if lead.any(BY) => Role::By,
            () => Role::At,
        }
    }

    fn joins_range(&self, at: usize) -> bool {
        self.grammar.is(at, TO | UNTIL | AND) && self.grammar.joint(at).is_none()
    }

    fn is_date(&self, at: usize) -> bool {
        let time = self.grammar.items.get(at).and_then(|item| item.time);
        time.is_some_and(|time| matches!(self.note.values[time], Some(Value::Date(_))))
    }

    fn events(&self, places: Range<usize>) -> Vec<usize> {
        places.filter(|&at| !self.grammar.items[at].events.is_empty()).collect()
    }

    fn target(&self, at: usize, trust: f32) -> Target {
        Target { at, aspect: self.grammar.aspect(at), trust }
    }

    /// The events to which the time at `at` applies. One that `trails`, as "since March" does, speaks only of what
    /// comes before it, unless it opens its clause.
    fn targets(&self, at: usize, trails: bool) -> Vec<Target> {
        let grammar = &self.grammar;
        let phrase = grammar.phrase(at);
        // A form's field: "Admitted: 3 May  Discharged: 9 May".
        if at >= 2 && grammar.is(at - 1, COLON) && grammar.is(phrase.end, COLON) {
            let label = grammar.phrase(at - 2);
            return self.events(label).pop().map(|event| self.target(event, 1.0)).into_iter().collect();
        }
        let is_glue = |item: &Item| {
            item.time.is_some() || item.is(FILLER | AT | SINCE | FROM | BETWEEN | TO | UNTIL | BY | FOR | RECENT | AND)
        };
        let is_bare = !grammar.any(&phrase, |item| !is_glue(item) && !item.is(AUXILIARY | START | STOP | GO_ON | DOSE));
        let earlier = self.earlier_event(&phrase).filter(|_| is_bare);
        let opens = earlier.is_none() && !grammar.any(&(phrase.start..at), |item| !is_glue(item));

        let own = self.events(phrase.start..if trails && !opens { at + 1 } else { phrase.end });
        // Of two plain dates in a phrase, each takes the events nearer to it.
        let rivals: Vec<usize> =
            phrase.clone().filter(|&other| !trails && self.is_date(other) && self.role(other) == Role::At).collect();
        let nearest = |event: usize| rivals.iter().min_by_key(|&&other| (other.abs_diff(event), other < event));
        let own = own.into_iter().filter(|&event| nearest(event).is_none_or(|&nearest| nearest == at));
        let mut targets: Vec<Target> = own.map(|event| self.target(event, 1.0)).collect();

        if let Some(event) = earlier {
            let verb = (phrase.start..at).rev().find_map(|word| grammar.aspect_of_verb(word));
            targets.push(Target { at: event, aspect: verb.or(grammar.aspect(event)), trust: 1.0 });
            return targets;
        }
        if opens || targets.last().is_some_and(|target| target.at > at) {
            targets.extend(self.following(at, opens));
        }
        if !opens {
            targets.extend(self.preceding(at, trails));
        }
        targets
    }

    /// The event of which a phrase such as "(2015)" or "and stopped on 9 May" speaks.
    fn earlier_event(&self, phrase: &Range<usize>) -> Option<usize> {
        let grammar = &self.grammar;
        let (joint, previous) = grammar.previous(phrase)?;
        let has_verb = grammar.any(phrase, is_verbal);
        // "…, and on 9 May, …" opens a clause of its own, as does the label in "…, 9 May: …".
        let has_date = previous.clone().any(|at| self.is_date(at));
        let is_field = grammar.is(previous.end, COLON) && !self.is_date(previous.end - 1);
        if !has_verb && !is_field && (joint == Joint::List || has_date) {
            return None;
        }
        let noun = |phrase: Range<usize>| {
            let mut nouns = self.events(phrase).into_iter().filter(|&at| !grammar.is(at, START | STOP | GO_ON));
            let first = nouns.next()?;
            let is_reason = |at: &usize| grammar.governor(*at).is_some_and(|word| grammar.is(word, FOR));
            Some(nouns.rfind(|at| !is_reason(at)).unwrap_or(first))
        };
        let is_bare = has_verb && has_date && grammar.is(previous.start, START | STOP | GO_ON | AUXILIARY);
        noun(previous.clone()).or_else(|| noun(grammar.previous(&previous).filter(|_| is_bare)?.1))
    }

    /// The events of later phrases: the rest of a list, or of the whole clause if the time `opens` it.
    fn following(&self, at: usize, opens: bool) -> Vec<Target> {
        let grammar = &self.grammar;
        let (mut phrase, mut targets) = (grammar.phrase(at), Vec::new());
        while let Some((joint, next)) = grammar.next(&phrase).filter(|(_, next)| next.start < at + REACH) {
            let is_new = grammar.any(&next, if opens { |item: &Item| item.is(PRESENT) } else { is_verbal });
            let is_first = opens && !grammar.any(&(at..next.start), |item| is_verbal(item) || !item.events.is_empty());
            if next.clone().any(|word| self.is_date(word)) || (!is_first && (is_new || !opens && joint != Joint::List))
            {
                break;
            }
            let trust = if is_first { 1.0 } else { CARRIED };
            targets.extend(self.events(next.clone()).into_iter().map(|event| self.target(event, trust)));
            phrase = next;
        }
        targets
    }

    /// The earlier members of a list that ends with the time's phrase. A list of past illnesses shares no date.
    fn preceding(&self, at: usize, trails: bool) -> Vec<Target> {
        let grammar = &self.grammar;
        let (mut phrase, mut targets) = (grammar.phrase(at), Vec::new());
        let opens_with_verb = |phrase: &Range<usize>| {
            let first = phrase
                .clone()
                .find(|&word| !grammar.items[word].events.is_empty() || grammar.items[word].time.is_some());
            grammar.any(&(phrase.start..first.map_or(phrase.end, |word| word + 1)), is_verbal)
        };
        while let Some((Joint::List, previous)) = grammar.previous(&phrase).filter(|(_, other)| other.end + REACH > at)
        {
            let is_background = grammar.any(&previous, |item| item.is(HISTORY) || (!trails && item.is(PRESENT)));
            // "Stopped aspirin and started warfarin" is one change.
            let is_change =
                grammar.is(phrase.start, START | STOP) && grammar.any(&previous, |item| item.is(START | STOP));
            if (opens_with_verb(&phrase) && !is_change) || grammar.any(&previous, |item| item.time.is_some()) {
                break;
            } else if is_background {
                return Vec::new();
            }
            targets.extend(self.events(previous.clone()).into_iter().map(|event| self.target(event, CARRIED)));
            phrase = previous;
        }
        let shares_verb = grammar.any(&(phrase.start..at), is_verbal) || grammar.any(&grammar.phrase(at), is_verbal);
        if trails || shares_verb { targets } else { Vec::new() }
    }

    fn read_length(&mut self, at: usize, time: usize, length: Length) {
        let (grammar, lead) = (&self.grammar, self.lead(at));
        let next = grammar.after(at).find(|&word| !grammar.is(word, FILLER)).unwrap_or(at);
        let heads = grammar.is(next, OF | HISTORY) && !grammar.is(next, OFFSET);
        let is_recent = lead.any(RECENT) || (at > 0 && grammar.is(at - 1, RECENT));
        // Two falls "in the past month" did not start a month ago.
        let is_distance = lead.any(EVERY) || (!is_recent && (grammar.is(next, OFFSET) || lead.any(AFTER)));
        if !heads && !lead.any(FOR) && is_distance {
            return self.wording.distances.push(time);
        }
        let phrase = grammar.phrase(at);
        let targets = if heads && !is_recent {
            let own = self.events(at..phrase.end).into_iter().map(|event| self.target(event, 1.0));
            own.chain(self.following(at, false)).collect()
        } else if is_recent || lead.any(FOR | SINCE) {
            self.targets(at, true)
        } else {
            return;
        };
        // "Presented on 3 May with a 3-week history" counts back from that day, and not from the note's.
        let clause = grammar.before(at).take_while(|&word| !grammar.is(word, BREAK));
        let mut clause = clause.chain(at..phrase.end).filter(|_| heads);
        let anchor = clause.find(|&word| self.is_date(word) && self.role(word) == Role::At);
        let anchor = anchor.and_then(|word| grammar.items[word].time);
        let leads_up = heads && (grammar.is(next, HISTORY) || lead.any(WITH | AFTER));
        let is_order = grammar.any(&phrase, |item| item.is(DOSE | NOT) || item.lead.any(DOSE));
        let is_offset = !heads && grammar.is(next, OFFSET);
        let tense = grammar.tense(at);

        for target in targets {
            let is_reason = !heads && self.grammar.governor(target.at).is_some_and(|word| self.grammar.is(word, FOR));
            if is_reason
                || self.grammar.is(target.at, START | STOP | GO_ON | PRESENT)
                || target.aspect == Some(Aspect::Stops)
            {
                continue;
            }
            for &event in &self.grammar.items[target.at].events {
                let until = match (self.note.timing(event), tense) {
                    _ if is_recent => Some((self.note.node(), CUED)),
                    _ if leads_up && anchor.is_some() => anchor.map(|anchor| (anchor, CUED)),
                    _ if leads_up && self.grammar.is(next, HISTORY) => Some((self.note.node(), CUED)),
                    (Some(Timing::After), _) | (_, Some(Tense::Future)) => None,
                    _ if target.aspect == Some(Aspect::Starts) || is_offset => None,
                    (Some(Timing::BeforeOverlap), _) | (_, Some(Tense::Present)) => Some((self.note.node(), ADJACENT)),
                    (Some(Timing::Before), _) | (None, Some(Tense::Past)) => None,
                    _ => (!is_order).then(|| (self.note.node(), TENSE)),
                };
                self.wording.ties.push(match until {
                    Some((to, trust)) => Tie::new(event, Relation::Reaches(length, time), to, trust * target.trust),
                    None => Tie::new(event, Relation::Lasts(length, time), event, CUED * target.trust),
                });
            }
        }
    }

    /// "Since the operation", "until discharge".
    fn read_landmark(&mut self, at: usize) {
        let grammar = &self.grammar;
        let mut after =
            grammar.after(at).take(4).take_while(|&word| grammar.joint(word).is_none() && !grammar.is(word, SUBJECT));
        let Some(&landmark) = after.find_map(|word| grammar.items[word].events.first()) else { return };
        let mut before = grammar.before(at).take_while(|&word| grammar.joint(word).is_none());
        let event = before.find(|&word| !grammar.items[word].events.is_empty());
        if let Some(event) = event.filter(|&event| grammar.aspect(event) != Some(Aspect::Stops)) {
            let relation = if grammar.is(at, SINCE) { Relation::StartsAt } else { Relation::EndsAt };
            self.tie(event, relation, landmark, ADJACENT);
        }
    }

    /// With no date beside it, "continues warfarin" speaks of the note's day, and "had a stroke" of some earlier one.
    fn read_tense(&mut self, at: usize) {
        let grammar = &self.grammar;
        let governor = grammar.governor(at);
        let governed = |classes| governor.is_some_and(|word| grammar.is(word, classes));
        let aspect = grammar.aspect(at);
        // The verb may follow: "the cough persists".
        let verb = grammar.after(at).take(2).find(|&word| grammar.is(word, PAST | PRESENT | FUTURE));
        let tense = verb.filter(|_| aspect.is_some()).map_or(grammar.tense(at), |verb| grammar.tense(verb + 1));
        let relation = match (aspect, tense) {
            (None, _) if governed(HISTORY) => Relation::Begun,
            (None, Some(Tense::Present)) if grammar.is(at, PAST) => Relation::Begun,
            (Some(Aspect::GoesOn), Some(Tense::Present)) => Relation::Holds,
            (Some(Aspect::GoesOn), Some(Tense::Future)) if governed(GO_ON) && governed(FUTURE) => Relation::Holds,
            (None, Some(Tense::Present)) if governed(PRESENT | ON | WITH) => Relation::Holds,
            (None, None) if governed(ON) => Relation::Holds,
            (_, Some(Tense::Past)) => Relation::Begun,
            (_, Some(Tense::Present)) if governed(PAST) => Relation::Begun,
            _ => return,
        };
        self.tie_to_note(at, relation);
    }

    /// An event's own DocTimeRel says this better.
    fn tie_to_note(&mut self, at: usize, relation: Relation) {
        let events = self.grammar.items[at].events.iter().filter(|&&event| self.note.timing(event).is_none());
        self.wording.ties.extend(events.map(|&event| Tie::new(event, relation, self.note.node(), TENSE)));
    }

    fn tie(&mut self, at: usize, relation: Relation, to: usize, score: f32) {
        self.wording
            .ties
            .extend(self.grammar.items[at].events.iter().map(|&event| Tie::new(event, relation, to, score)));
    }
}
