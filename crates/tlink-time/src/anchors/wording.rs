//! What the words of a sentence say of its events and times.

use std::ops::Range;

use tlink_document::clinical::{DocTimeRel, Kind, Placement};
use tlink_syntax::{Class, Role, Tense};

use super::phrases::{Aspect, Boundary, Phrases, REACH};
use super::sentence::Item;
use super::{ADJACENT, CARRIED, CUED, Rules, TENSE, Verdict};
use crate::calendar::Value;

/// The part that a date plays in its phrase.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Part {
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
    aspect: Option<(Aspect, Role)>,
    trust: f32,
}

struct Reader<'a, 'r> {
    phrases: &'a Phrases<'a>,
    rules: &'a mut Rules<'r>,
}

/// Anchors the events that the sentence's own times speak of.
pub(super) fn read(phrases: &Phrases, rules: &mut Rules) {
    for at in phrases.events(0..phrases.items.len()) {
        let roles = [phrases.aspect(at).map(|verb| verb.1), phrases.governor(at).map(|word| word.roles)];
        phrases.items[at]
            .events
            .iter()
            .for_each(|&event| rules.governors[event] = roles.map(Option::unwrap_or_default));
    }
    let mut reader = Reader { phrases, rules };
    for (at, item) in phrases.items.iter().enumerate() {
        match item.time.and_then(|time| Some((time, reader.rules.values[time]?))) {
            Some((time, Value::Length(_))) => reader.read_length(at, time),
            Some((time, _)) => reader.read_date(at, time),
            None if item.is(Role::SINCE | Role::UNTIL) && phrases.boundary(at).is_some() => reader.read_landmark(at),
            None => {}
        }
    }
}

/// Anchors to the note's day what is still going on, and what has no other time.
pub(super) fn read_tenses(phrases: &Phrases, rules: &mut Rules) {
    // What follows a hidden date is on that day, and not on the note's.
    let is_hidden = phrases
        .items
        .iter()
        .enumerate()
        .any(|(at, item)| item.is_masked && (at == 0 || phrases.is(at - 1, Role::BEFORE_DAY)));
    for at in phrases.events(0..phrases.items.len()).filter(|_| !is_hidden) {
        let (item, governor, aspect) =
            (&phrases.items[at], phrases.governor(at), phrases.aspect(at).map(|verb| verb.0));
        let governed = |roles| governor.is_some_and(|word| word.is(roles));
        let is_present = governor.is_some_and(|word| word.has(Class::PRESENT));
        for &event in &item.events {
            let own = &rules.verdicts[event];
            let how = match (rules.timing(event), aspect, item.tense) {
                _ if own.iter().any(|verdict| verdict.to.is_none() || verdict.how == Placement::Ends) => continue,
                // "Stop warfarin" and "we will start warfarin" are decided today.
                (Some(DocTimeRel::BeforeOverlap), Some(Aspect::Stops), Some(Tense::Future | Tense::Present))
                    if own.is_empty() =>
                {
                    Placement::Ends
                }
                (Some(DocTimeRel::BeforeOverlap), ..) if aspect != Some(Aspect::Stops) => Placement::GoingOn,
                _ if own.iter().any(|verdict| verdict.how != Placement::Lasts) => continue,
                (Some(DocTimeRel::Overlap), ..) => Placement::GoingOn,
                (Some(_), ..) => continue,
                (None, None, _) if governed(Role::HISTORY) || item.has(Class::PAST) => Placement::Begun,
                (None, _, Some(Tense::Past)) => Placement::Begun,
                (None, Some(Aspect::GoesOn), _) => Placement::GoingOn,
                (None, None, Some(Tense::Present | Tense::Continuing) | None)
                    if is_present || governed(Role::ON) || item.tense.is_some() && governed(Role::WITH) =>
                {
                    Placement::GoingOn
                }
                _ => continue,
            };
            rules.verdicts[event].push(Verdict::new(how, None, TENSE));
        }
    }
}

/// The part of the date at `at`.
pub(super) fn part(phrases: &Phrases, rules: &Rules, at: usize) -> Part {
    let lead = phrases.leading(at) | phrases.items[at].lead & (Role::FOR | Role::SINCE);
    let is_date = |at: usize| phrases.items.get(at).is_some_and(|item| rules.is_date(item));
    let joins = |at: usize| {
        (phrases.is(at, Role::TO | Role::UNTIL) || phrases.reads(at, "and")) && phrases.boundary(at).is_none()
    };
    let closes = |at: usize| at >= 2 && is_date(at) && is_date(at - 2) && joins(at - 1);
    // The hyphen of "2015-2019" is no word of its own.
    let abuts = |at: usize| {
        at >= 1 && is_date(at) && is_date(at - 1) && !rules.analysis.words[phrases.items[at].word].is_spaced()
    };
    // "On warfarin from May" gives a start, and "the culture from May" does not.
    let is_state = || {
        let words = phrases.phrase(at).start..at;
        (words.len() == 1 || phrases.any(&words, |word| word.is(Role::ON) || word.is_verbal()))
            && !words.clone().any(is_date)
    };
    match () {
        () if closes(at) && is_present(&phrases.items[at]) => Part::At,
        () if closes(at) || abuts(at) || lead.contains(Role::UNTIL) => Part::Until,
        () if closes(at + 2)
            || abuts(at + 1)
            || runs_to_present(phrases, at)
            || lead.contains(Role::SINCE)
            || lead.contains(Role::FROM) && is_state() =>
        {
            Part::Since
        }
        () if at >= 2 && phrases.is(at - 1, Role::TO) && phrases.is(at - 2, Role::BEFORE) => Part::Before,
        () if lead.contains(Role::BEFORE) && !lead.contains(Role::HISTORY) => Part::Before,
        () if lead.contains(Role::AFTER) => Part::After,
        () if lead.contains(Role::BY) => Part::By,
        () => Part::At,
    }
}

fn is_present(item: &Item) -> bool {
    matches!(item.text, "present" | "now" | "current" | "currently" | "ongoing" | "date" | "today")
}

/// "03/2023 - present".
fn runs_to_present(phrases: &Phrases, at: usize) -> bool {
    let end = phrases.after(at).skip(1).find(|&word| !phrases.reads(word, "the")).map(|word| &phrases.items[word]);
    phrases.is(at + 1, Role::TO | Role::UNTIL) && end.is_some_and(is_present)
}

impl Reader<'_, '_> {
    fn read_date(&mut self, at: usize, time: usize) {
        let (phrases, part) = (self.phrases, part(self.phrases, self.rules, at));
        // In "an aneurysm was seen on the scan of 3 May" the date is the scan's.
        let is_seen = |event: usize| {
            phrases.after(event).take(4).any(|word| {
                word < at
                    && (phrases.is(word, Role::FINDING)
                        || phrases.reads(word, "seen")
                        || phrases.items[word].has(Class::SEEN))
            })
        };
        let is_now = self.rules.document.entities[time].value() == Some("PRESENT_REF");
        for target in self.targets(at, part != Part::At) {
            let (item, aspect) = (&phrases.items[target.at], target.aspect.map(|verb| verb.0));
            let governor = phrases.governor(target.at).filter(|_| aspect.is_none());
            let governed = |roles| governor.is_some_and(|word| word.is(roles));
            let between = target.at.min(at) + 1..target.at.max(at);
            // In "warfarin for AF since May", the AF is only the reason.
            let is_reason = governed(Role::FOR)
                && phrases
                    .before(target.at)
                    .take_while(|&word| phrases.boundary(word).is_none())
                    .skip_while(|&word| !phrases.is(word, Role::FOR))
                    .nth(1)
                    .is_some_and(|word| !phrases.items[word].plans);
            // "Seen today to discuss surgery".
            let is_purpose = |word: usize| {
                at < word && phrases.reads(word, "to") && word + 1 < target.at && !phrases.is(word + 1, Role::FILLER)
            };
            // A problem or a drug that is only named beside a date may have been there before, and after.
            let lasts = item.events.iter().any(|&event| {
                matches!(self.rules.document.entities[event].properties.typed(), Some(Kind::Problem | Kind::Drug))
                    && item.has(Class::LASTING)
            });
            let (how, trust) = match (part, aspect) {
                (Part::At, None) if between.clone().any(is_purpose) => continue,
                (Part::At, None)
                    if governed(Role::HISTORY) && (at < target.at || phrases.any(&between, Item::is_verbal)) =>
                {
                    continue;
                }
                (Part::Since | Part::Until, None)
                    if item.has(Class::VERB)
                        && (item.has(Class::PRESENT) || phrases.any(&between, |word| word.is(Role::WITH))) =>
                {
                    continue;
                }
                (Part::At, Some(_)) if self.is_attribute(at) && target.at == at + 1 => (Placement::GoingOn, ADJACENT),
                (Part::Since | Part::Until, None) if is_reason => (Placement::GoingOn, ADJACENT),
                (Part::Until, _) | (Part::At | Part::Since, Some(Aspect::Stops)) => (Placement::Ends, CUED),
                (Part::Since, _) | (Part::At, Some(Aspect::Starts)) => (Placement::Starts, CUED),
                (Part::At, Some(Aspect::GoesOn)) | (Part::After, Some(Aspect::Stops)) => (Placement::GoingOn, CUED),
                (Part::At, None)
                    if is_now
                        || is_reason
                        || lasts
                        || is_seen(target.at)
                        || governed(Role::ON | Role::WITH | Role::FINDING) =>
                {
                    (Placement::GoingOn, ADJACENT)
                }
                (Part::At, None) => (Placement::At, ADJACENT),
                (Part::By | Part::Before, Some(Aspect::Stops)) => (Placement::Before, CUED),
                (Part::By, None | Some(Aspect::GoesOn)) | (Part::After, Some(Aspect::GoesOn)) => {
                    (Placement::GoingOn, TENSE)
                }
                (Part::By | Part::Before, _) => (Placement::Begun, ADJACENT),
                (Part::After, _) => (Placement::After, ADJACENT),
            };
            let mut verdict = Verdict::new(how, Some(time), trust * target.trust);
            if let Some((_, verb)) = target.aspect.filter(|verb| verb.1.contains(Role::AGAIN)) {
                item.events.iter().for_each(|&event| self.rules.governors[event][0] |= verb);
                verdict.is_plain = true;
            }
            self.rules.give(item, verdict);
            let is_since = phrases.leading(at).contains(Role::SINCE)
                && !phrases.any(&(at..phrases.after(at).end), |word| word.is(Role::STOP | Role::UNTIL));
            let is_over = phrases
                .before(at)
                .take_while(|&word| phrases.boundary(word) != Some(Boundary::Break))
                .filter(|&word| phrases.items[word].has(Class::VERB))
                .last()
                .is_some_and(|verb| phrases.items[verb].has(Class::PAST));
            if how == Placement::Starts && (is_since && !is_over || runs_to_present(phrases, at)) {
                self.rules.give(item, Verdict { is_plain: true, ..Verdict::new(Placement::GoingOn, None, TENSE) });
            }
        }
    }

    fn is_date(&self, at: usize) -> bool {
        self.phrases.items.get(at).is_some_and(|item| self.rules.is_date(item))
    }

    /// "The October pneumonia".
    fn is_attribute(&self, at: usize) -> bool {
        let items = self.phrases.items;
        at > 0 && items[at - 1].has(Class::DETERMINER) && items.get(at + 1).is_some_and(|next| !next.events.is_empty())
    }

    fn target(&self, at: usize, trust: f32) -> Target {
        Target { at, aspect: self.phrases.aspect(at), trust }
    }

    /// The events to which the time at `at` applies. One that `trails`, as "since March" does, speaks only of what
    /// comes before it, unless it opens its clause.
    fn targets(&self, at: usize, trails: bool) -> Vec<Target> {
        let (phrases, phrase) = (self.phrases, self.phrases.phrase(at));
        // A form's field: "Admitted: 3 May  Discharged: 9 May".
        if at >= 2 && phrases.reads(at - 1, ":") && phrases.reads(phrase.end, ":") {
            return phrases
                .events(phrases.phrase(at - 2))
                .next_back()
                .map(|event| self.target(event, 1.0))
                .into_iter()
                .collect();
        }
        let glue = Role::FILLER
            | Role::AT
            | Role::SINCE
            | Role::FROM
            | Role::BETWEEN
            | Role::TO
            | Role::UNTIL
            | Role::BY
            | Role::FOR
            | Role::RECENT;
        let is_glue = |item: &Item| {
            item.time.is_some() || item.is(glue) || item.has(Class::AND | Class::MARK) || is_present(item)
        };
        let is_bare = !phrases.any(&phrase, |item| {
            !is_glue(item)
                && item.text != "will"
                && !item.is(Role::ASPECT | Role::DOSE)
                && !item.has(Class::AUXILIARY | Class::FILLER | Class::DONE | Class::NUMBER)
        });
        let earlier = self.earlier_event(&phrase).filter(|_| is_bare);
        let opens =
            earlier.is_none() && !phrases.any(&(phrase.start..at), |item| !is_glue(item) && !item.has(Class::NUMBER));

        // Of two plain dates in a phrase, each takes the events nearer to it.
        let rivals = Vec::from_iter(phrase.clone().filter(|&other| {
            !trails
                && self.is_date(other)
                && (other == at || !self.is_attribute(other))
                && part(phrases, self.rules, other) == Part::At
        }));
        let nearest = |event: usize| rivals.iter().min_by_key(|&&other| (other.abs_diff(event), other < event));
        let own = phrases.events(phrase.start..if trails && !opens { at + 1 } else { phrase.end });
        let mut targets = Vec::from_iter(
            own.filter(|&event| nearest(event).is_none_or(|&nearest| nearest == at))
                .map(|event| self.target(event, 1.0)),
        );

        if let Some(event) = earlier {
            let verb = (phrase.start..at).rev().find_map(|word| phrases.aspect_of_verb(word));
            targets.push(Target { at: event, aspect: verb.or(phrases.aspect(event)), trust: 1.0 });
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
        let phrases = self.phrases;
        let (boundary, previous) = phrases.previous(phrase)?;
        let (has_verb, has_date) = (phrases.any(phrase, Item::is_verbal), previous.clone().any(|at| self.is_date(at)));
        // "…, and on 9 May, …" opens a clause of its own, as does the label in "…, 9 May: …".
        let is_field = phrases.reads(previous.end, ":") && !self.is_date(previous.end - 1);
        if !has_verb && !is_field && (boundary == Boundary::List || has_date) {
            return None;
        }
        let noun = |phrase: Range<usize>| {
            let mut nouns = phrases.events(phrase).filter(|&at| !phrases.is(at, Role::ASPECT));
            let first = nouns.next()?;
            Some(nouns.rfind(|&at| !phrases.governor(at).is_some_and(|word| word.is(Role::FOR))).unwrap_or(first))
        };
        // Past "and held on 3 May", or a dose or an aside between commas.
        let first = &phrases.items[previous.start];
        let is_bare = has_verb && has_date && (first.is(Role::ASPECT) || first.has(Class::AUXILIARY))
            || !has_date && (first.has(Class::NUMBER) || boundary == Boundary::Pause && !first.has(Class::SUBJECT));
        noun(previous.clone()).or_else(|| noun(phrases.previous(&previous).filter(|_| is_bare)?.1))
    }

    /// The events of later phrases: the rest of a list, or of the whole clause if the time `opens` it.
    fn following(&self, at: usize, opens: bool) -> Vec<Target> {
        let (phrases, mut phrase, mut targets) = (self.phrases, self.phrases.phrase(at), Vec::new());
        while let Some((boundary, next)) = phrases.next(&phrase).filter(|(_, next)| next.start < at + REACH) {
            let is_new = phrases.any(&next, |item| {
                if opens { item.has(Class::PRESENT) || item.is(Role::SHIFT) } else { item.is_verbal() }
            });
            let is_first = opens && !phrases.any(&(at..next.start), |item| item.is_verbal() || !item.events.is_empty());
            if next.clone().any(|word| self.is_date(word))
                || !is_first && (is_new || !opens && boundary != Boundary::List)
            {
                break;
            }
            targets.extend(
                phrases.events(next.clone()).map(|event| self.target(event, if is_first { 1.0 } else { CARRIED })),
            );
            phrase = next;
        }
        targets
    }

    /// The earlier members of a list that ends with the time's phrase. A list of past illnesses shares no date.
    fn preceding(&self, at: usize, trails: bool) -> Vec<Target> {
        let (phrases, mut phrase, mut targets) = (self.phrases, self.phrases.phrase(at), Vec::new());
        let opens_with_verb = |phrase: &Range<usize>| {
            let first = phrase
                .clone()
                .find(|&word| !phrases.items[word].events.is_empty() || phrases.items[word].time.is_some());
            phrases.any(&(phrase.start..first.map_or(phrase.end, |word| word + 1)), Item::is_verbal)
        };
        while let Some((Boundary::List, previous)) =
            phrases.previous(&phrase).filter(|(_, other)| other.end + REACH > at)
        {
            // "Stopped aspirin and started warfarin" is one change.
            let is_change = phrases.is(phrase.start, Role::START | Role::STOP)
                && phrases.any(&previous, |item| item.is(Role::START | Role::STOP));
            let is_timed = |item: &Item| item.time.is_some_and(|time| self.rules.values[time].is_some());
            if opens_with_verb(&phrase) && !is_change || phrases.any(&previous, is_timed) {
                break;
            } else if phrases.any(&previous, |item| item.is(Role::HISTORY) || !trails && item.has(Class::PRESENT)) {
                return Vec::new();
            }
            targets.extend(phrases.events(previous.clone()).map(|event| self.target(event, CARRIED)));
            phrase = previous;
        }
        let shares_verb = phrases.any(&(phrase.start..phrases.phrase(at).end), Item::is_verbal);
        if trails || shares_verb { targets } else { Vec::new() }
    }

    fn read_length(&mut self, at: usize, time: usize) {
        let (phrases, phrase) = (self.phrases, self.phrases.phrase(at));
        let lead = phrases.leading(at) | phrases.items[at].lead;
        let next = phrases.after(at).find(|&word| !phrases.is(word, Role::FILLER)).unwrap_or(at);
        let heads = phrases.is(next, Role::OF | Role::HISTORY) && !phrases.is(next, Role::OFFSET);
        let is_recent = lead.contains(Role::RECENT) || at > 0 && phrases.is(at - 1, Role::RECENT);
        let targets = match () {
            // Two falls "in the past month" did not start a month ago.
            () if !heads && !lead.contains(Role::FOR) && lead.contains(Role::EVERY) => return,
            () if heads && !is_recent => phrases
                .events(at..phrase.end)
                .map(|event| self.target(event, 1.0))
                .chain(self.following(at, false))
                .collect(),
            () if is_recent || lead.intersects(Role::FOR | Role::SINCE) => self.targets(at, true),
            () => return,
        };
        // "Presented on 3 May with a 3-week history" counts back from that day, and not from the note's.
        let mut clause =
            phrases.before(at).take_while(|&word| !phrases.reads(word, ";")).chain(at..phrase.end).filter(|_| heads);
        let until = clause
            .find(|&word| self.is_date(word) && part(phrases, self.rules, word) == Part::At)
            .and_then(|word| phrases.items[word].time);
        let leads_up = heads && (phrases.is(next, Role::HISTORY) || lead.intersects(Role::WITH | Role::AFTER));
        let is_order = phrases.any(&phrase, |item| item.is(Role::DOSE | Role::NOT) || item.lead.contains(Role::DOSE));
        let is_offset = !heads && phrases.is(next, Role::OFFSET);
        let is_perfect = phrases
            .before(at)
            .take_while(|&word| phrases.boundary(word) != Some(Boundary::Break))
            .any(|word| matches!(phrases.items[word].text, "has" | "have"));

        for Target { at: place, aspect, trust } in targets {
            let (item, aspect) = (&phrases.items[place], aspect.map(|verb| verb.0));
            let is_reason = !heads && phrases.governor(place).is_some_and(|word| word.is(Role::FOR));
            if is_reason || item.is(Role::ASPECT) || item.has(Class::PRESENT) || aspect == Some(Aspect::Stops) {
                continue;
            }
            for &event in &item.events {
                let reaches_back = match (self.rules.timing(event), item.tense) {
                    _ if is_recent || leads_up && (until.is_some() || phrases.is(next, Role::HISTORY)) => Some(CUED),
                    (Some(DocTimeRel::After), _) | (_, Some(Tense::Future)) => None,
                    _ if aspect == Some(Aspect::Starts) || is_offset => None,
                    _ if is_perfect => Some(ADJACENT),
                    (Some(DocTimeRel::BeforeOverlap), _) | (_, Some(Tense::Present | Tense::Continuing)) => {
                        Some(ADJACENT)
                    }
                    (Some(DocTimeRel::Before), _) | (None, Some(Tense::Past)) => None,
                    _ => (!is_order).then_some(TENSE),
                };
                self.rules.verdicts[event].push(match reaches_back {
                    Some(own) => Verdict {
                        until: until.filter(|_| leads_up),
                        ..Verdict::new(Placement::Starts, Some(time), own * trust)
                    },
                    None => Verdict::new(Placement::Lasts, Some(time), CUED * trust),
                });
            }
        }
    }

    /// "Since the operation", "until discharge".
    fn read_landmark(&mut self, at: usize) {
        let phrases = self.phrases;
        let mut after = phrases
            .after(at)
            .take(4)
            .take_while(|&word| phrases.boundary(word).is_none() && !phrases.items[word].has(Class::SUBJECT));
        let Some(&landmark) = after.find_map(|word| phrases.items[word].events.first()) else { return };
        let event = phrases
            .before(at)
            .take_while(|&word| phrases.boundary(word).is_none())
            .find(|&word| !phrases.items[word].events.is_empty());
        if let Some(event) = event.filter(|&event| phrases.aspect(event).is_none_or(|verb| verb.0 != Aspect::Stops)) {
            let how = if phrases.is(at, Role::SINCE) { Placement::Starts } else { Placement::Ends };
            self.rules.give(&phrases.items[event], Verdict::new(how, Some(landmark), ADJACENT));
        }
    }
}
