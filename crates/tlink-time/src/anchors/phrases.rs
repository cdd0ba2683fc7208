//! Finds one's way round a sentence: its phrases and lists, and the verb that governs an event.
//!
//! Every search stops within [`REACH`] items, so a sentence of any length takes linear time.

use std::ops::Range;

use tlink_syntax::{Class, Joint, Role};

use super::sentence::Item;

/// The most items between two that bear on each other.
pub(super) const REACH: usize = 24;
/// The most items between an event and the verb that starts or stops it.
const VERB_REACH: usize = 12;

/// What a verb says of an event.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Aspect {
    Starts,
    Stops,
    GoesOn,
}

/// How far a joint lets a date through.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Boundary {
    /// "And", or a comma in a list that ends with one.
    List,
    /// Another comma, a bracket or a colon.
    Pause,
    /// The end of a clause.
    Break,
}

pub(super) struct Phrases<'a> {
    pub items: &'a [Item<'a>],
    boundaries: Vec<Option<Boundary>>,
}

impl<'a> Phrases<'a> {
    pub fn new(items: &'a [Item<'a>]) -> Self {
        let mut phrases = Self { items, boundaries: Vec::new() };
        phrases.boundaries = (0..items.len()).map(|at| phrases.find_boundary(at)).collect();
        // Brackets with no time in them are an aside, which a date passes over: "osimertinib (80 mg) in April".
        for open in (0..items.len()).filter(|&open| matches!(items[open].text, "(" | "[")) {
            let close = phrases
                .after(open)
                .take_while(|&at| !items[at].is(Role::ASPECT))
                .find(|&at| matches!(items[at].text, ")" | "]"));
            if let Some(close) = close.filter(|&close| {
                items[open..close].iter().all(|item| {
                    item.time.is_none()
                        || item.lead.contains(Role::DOSE)
                        || items[open..close].iter().any(|own| own.is(Role::DOSE)) && !item.is_date
                        || item.text == "once"
                        || item.text == "twice"
                })
            }) {
                phrases.boundaries[open..=close].fill(None);
            }
        }
        phrases
    }

    fn find_boundary(&self, at: usize) -> Option<Boundary> {
        let item = &self.items[at];
        let before_time = || {
            let next = self
                .after(at)
                .find(|&next| !self.is(next, Role::FILLER | Role::TO | Role::START | Role::STOP | Role::OF));
            next.is_some_and(|next| self.items[next].time.is_some())
        };
        let is_listing = |item: &Item| matches!(item.joint, Some(Joint::And | Joint::Or));
        match item.joint {
            Some(Joint::And | Joint::Or) => {
                let is_range =
                    at >= 2 && self.items[at - 1].time.is_some() && self.is(at - 2, Role::BETWEEN) && before_time();
                (!is_range).then_some(Boundary::List)
            }
            Some(Joint::Comma) => {
                let ends = |next: &&Item| {
                    next.joint.is_some_and(|joint| joint != Joint::Comma) || next.time.is_some() || next.is_verbal()
                };
                Some(if self.after(at).map(|next| &self.items[next]).find(ends).is_some_and(is_listing) {
                    Boundary::List
                } else {
                    Boundary::Pause
                })
            }
            Some(Joint::Colon) if item.text != "-" => Some(Boundary::Pause),
            _ if item.text == "-"
                || item.is(Role::AT | Role::FILLER)
                || item.is(Role::HISTORY) && !self.is(at + 1, Role::TO) =>
            {
                None
            }
            _ if matches!(item.text, "(" | ")" | "[" | "]" | "which" | "but")
                || item.text == "that" && self.is(at + 1, Role::ASPECT) =>
            {
                Some(Boundary::Pause)
            }
            Some(_) => Some(Boundary::Break),
            None if item.is(Role::BREAK) || item.has(Class::WHO) => Some(Boundary::Break),
            None => (item.is(Role::SINCE | Role::UNTIL | Role::BEFORE | Role::AFTER) && !before_time())
                .then_some(Boundary::Break),
        }
    }

    pub fn boundary(&self, at: usize) -> Option<Boundary> {
        self.boundaries.get(at).copied().flatten()
    }

    pub fn is(&self, at: usize, roles: Role) -> bool {
        self.items.get(at).is_some_and(|item| item.is(roles))
    }

    pub fn reads(&self, at: usize, text: &str) -> bool {
        self.items.get(at).is_some_and(|item| item.text == text && item.time.is_none())
    }

    /// The places within reach before `at`, nearest first.
    pub fn before(&self, at: usize) -> impl Iterator<Item = usize> + use<> {
        (at.saturating_sub(REACH)..at).rev()
    }

    /// The places within reach after `at`, nearest first.
    pub fn after(&self, at: usize) -> Range<usize> {
        at + 1..self.items.len().min(at + 1 + REACH)
    }

    /// The words around `at` with no boundary among them.
    pub fn phrase(&self, at: usize) -> Range<usize> {
        let inside = |place: &usize| self.boundary(*place).is_none();
        let begin = self.before(at).take_while(inside).last().unwrap_or(at);
        begin..self.after(at).take_while(inside).last().unwrap_or(at) + 1
    }

    /// The phrase before this one in its clause, and what joins them.
    pub fn previous(&self, phrase: &Range<usize>) -> Option<(Boundary, Range<usize>)> {
        let last = self.before(phrase.start).find(|&at| self.boundary(at).is_none())?;
        Some((self.joining(last + 1..phrase.start)?, self.phrase(last)))
    }

    /// The phrase after this one in its clause, and what joins them.
    pub fn next(&self, phrase: &Range<usize>) -> Option<(Boundary, Range<usize>)> {
        let first = self.after(phrase.end - 1).find(|&at| self.boundary(at).is_none())?;
        Some((self.joining(phrase.end..first)?, self.phrase(first)))
    }

    fn joining(&self, gap: Range<usize>) -> Option<Boundary> {
        let is = |boundary| self.boundaries[gap.clone()].contains(&Some(boundary));
        (!gap.is_empty() && !is(Boundary::Break))
            .then(|| if is(Boundary::List) { Boundary::List } else { Boundary::Pause })
    }

    pub fn any(&self, places: &Range<usize>, test: impl Fn(&Item<'a>) -> bool) -> bool {
        self.items[places.clone()].iter().any(test)
    }

    pub fn events(&self, places: Range<usize>) -> impl DoubleEndedIterator<Item = usize> {
        places.filter(|&at| !self.items[at].events.is_empty())
    }

    /// The roles of the word that leads to `at`, past any fillers.
    pub fn leading(&self, at: usize) -> Role {
        let word = self.before(at).find(|&word| !self.is(word, Role::FILLER | Role::RECENT));
        word.map_or(Role::empty(), |word| self.items[word].roles)
    }

    /// What the verb that governs the event at `at` says of it, and that verb's roles.
    pub fn aspect(&self, at: usize) -> Option<(Aspect, Role)> {
        if self.is(at, Role::ASPECT | Role::FINDING) || self.items[at].has(Class::PRESENT) {
            return None;
        }
        let lead = self.leading(at);
        if lead.intersects(Role::FROM | Role::TO)
            && self.any(&(self.phrase(at).start..at), |word| word.is(Role::SWITCH))
        {
            return Some((if lead.contains(Role::FROM) { Aspect::Stops } else { Aspect::Starts }, Role::SWITCH));
        }
        // "Warfarin was switched to apixaban".
        let verb =
            self.after(at).find(|&word| !self.items[word].has(Class::AUXILIARY) && self.items[word].text != "then");
        if verb.is_some_and(|verb| self.is(verb, Role::SWITCH) && self.is(verb + 1, Role::TO | Role::WITH | Role::BY)) {
            return Some((Aspect::Stops, Role::SWITCH));
        }
        self.aspect_of_verb(self.verb_after(at).or_else(|| self.verb_before(at))?)
    }

    /// What the verb at `verb` says. What was not stopped goes on.
    pub fn aspect_of_verb(&self, verb: usize) -> Option<(Aspect, Role)> {
        let is_on_and_off = verb >= 2 && self.reads(verb - 1, "and") && self.reads(verb - 2, "on")
            || self.reads(verb, "off") && self.reads(verb + 1, "and");
        let is_denied = self
            .before(verb)
            .find(|&word| !self.items[word].has(Class::AUXILIARY))
            .is_some_and(|word| self.is(word, Role::NOT));
        let aspect = match self.items[verb].roles {
            _ if is_on_and_off => return None,
            roles if is_denied => roles.contains(Role::STOP).then_some(Aspect::GoesOn)?,
            roles if roles.contains(Role::START) => Aspect::Starts,
            roles if roles.contains(Role::STOP) => Aspect::Stops,
            roles => roles.contains(Role::GO_ON).then_some(Aspect::GoesOn)?,
        };
        Some((aspect, self.items[verb].roles))
    }

    /// "Warfarin 5 mg and aspirin were stopped": a verb with no object of its own.
    fn verb_after(&self, at: usize) -> Option<usize> {
        let passes = |word: usize| match self.boundary(word) {
            Some(Boundary::List) => self.items.get(word + 1).is_some_and(|next| !next.is_verbal()),
            Some(_) => false,
            None => {
                !self.is(word, Role::ASPECT | Role::FINDING | Role::AT | Role::FOR | Role::WITH)
                    && !self.items[word].has(Class::SUBJECT)
            }
        };
        let verb = self.after(at).take(VERB_REACH).find(|&word| !passes(word))?;
        let mut rest = self.after(verb).take_while(|&word| self.boundary(word).is_none());
        let object = rest.find(|&word| !self.is(word, Role::FILLER | Role::ON)).map(|word| &self.items[word]);
        // In "stopped aspirin and warfarin started", the first noun has a verb already.
        let is_taken = (at..verb).any(|word| self.boundary(word).is_some())
            && self.any(&(self.phrase(at).start..at + 1), Item::is_verbal);
        let is_setting = |object: &Item| {
            object.is(Role::ADMISSION | Role::DISCHARGE | Role::VISIT)
                || self.is(verb, Role::STOP) && self.is(verb + 1, Role::ON)
        };
        (self.is(verb, Role::ASPECT)
            && !is_taken
            && object.is_none_or(|object| object.events.is_empty() || is_setting(object)))
        .then_some(verb)
    }

    /// "Started her on oral warfarin and aspirin", "diagnosed with asthma", "onset of pain".
    fn verb_before(&self, at: usize) -> Option<usize> {
        let mut in_list = false;
        for word in self.before(at).take(VERB_REACH) {
            let item = &self.items[word];
            // "Started during the admission".
            let is_setting = || {
                item.is(Role::AT)
                    && !item.is(Role::ON | Role::OF)
                    && word + 3 >= at
                    && !self.any(&(word..at), |item| item.time.is_some())
            };
            match self.boundary(word) {
                Some(Boundary::List) if word > 0 && !self.items[word - 1].is_verbal() => in_list = true,
                Some(_) => return None,
                None if item.is(Role::ASPECT) => return Some(word),
                None if item.is(Role::WITH) && self.leading(word).intersects(Role::START | Role::GO_ON) => {}
                None if item.is_verbal()
                    || item.is(Role::FOR | Role::WITH | Role::TO | Role::BY | Role::FROM) && !item.is(Role::FILLER) =>
                {
                    return None;
                }
                None if in_list && item.time.is_some() && !item.lead.contains(Role::DOSE) || is_setting() => {
                    return None;
                }
                None => {}
            }
        }
        None
    }

    /// The nearest word before the event at `at` that says how it comes into its clause: a verb, or a word such as
    /// "with", "on" or "history".
    pub fn governor(&self, at: usize) -> Option<&Item<'a>> {
        let mut clause =
            self.before(at).take_while(|&word| self.boundary(word).is_none_or(|boundary| boundary == Boundary::List));
        let governs = |&word: &usize| {
            self.items[word].is_verbal()
                || self.is(word, Role::WITH | Role::FOR | Role::ON | Role::HISTORY)
                    && self.items[word + 1].time.is_none()
        };
        clause.find(governs).map(|word| &self.items[word])
    }
}
