//! The little grammar that dating needs: phrases, lists, and which verb governs an event.
//!
//! Every search stops within [`REACH`] items, so a sentence of any length takes linear time.

use std::ops::Range;

use super::sentence::Item;
use super::words::*;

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

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Tense {
    Past,
    Present,
    Future,
}

/// What stands between two phrases.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Joint {
    /// "And", or a comma in a list that ends with one.
    List,
    /// Another comma, a bracket or a colon.
    Pause,
    /// The end of a clause.
    Break,
}

pub(super) struct Grammar<'a> {
    pub items: &'a [Item],
    joints: Vec<Option<Joint>>,
}

impl<'a> Grammar<'a> {
    pub(super) fn new(items: &'a [Item]) -> Self {
        let mut grammar = Self { items, joints: Vec::new() };
        grammar.joints = (0..items.len()).map(|at| grammar.find_joint(at)).collect();
        grammar
    }

    fn find_joint(&self, at: usize) -> Option<Joint> {
        let item = &self.items[at];
        let before_time = || {
            let next = self.after(at).find(|&next| !self.items[next].is(FILLER | TO | START | STOP | OF));
            next.is_some_and(|next| self.items[next].time.is_some())
        };
        if item.is(AND) {
            let range = at >= 2 && self.items[at - 1].time.is_some() && self.items[at - 2].is(BETWEEN) && before_time();
            (!range).then_some(Joint::List)
        } else if item.is(COMMA) {
            let ends = |next: &&Item| next.is(AND | BREAK | PAUSE) || next.time.is_some() || is_verbal(next);
            let end = self.after(at).map(|next| &self.items[next]).find(ends);
            Some(if end.is_some_and(|end| end.is(AND)) { Joint::List } else { Joint::Pause })
        } else if item.is(PAUSE) {
            Some(Joint::Pause)
        } else if item.is(HISTORY) && !self.is(at + 1, TO) {
            None
        } else {
            (item.is(BREAK) || (item.is(SINCE | UNTIL | BEFORE | AFTER) && !before_time())).then_some(Joint::Break)
        }
    }

    pub(super) fn joint(&self, at: usize) -> Option<Joint> {
        self.joints.get(at).copied().flatten()
    }

    pub(super) fn is(&self, at: usize, classes: Classes) -> bool {
        self.items.get(at).is_some_and(|item| item.is(classes))
    }

    /// The places within reach before `at`, nearest first.
    pub(super) fn before(&self, at: usize) -> impl Iterator<Item = usize> + use<> {
        (at.saturating_sub(REACH)..at).rev()
    }

    /// The places within reach after `at`, nearest first.
    pub(super) fn after(&self, at: usize) -> Range<usize> {
        at + 1..self.items.len().min(at + 1 + REACH)
    }

    /// The words around `at` with no joint among them.
    pub(super) fn phrase(&self, at: usize) -> Range<usize> {
        let inside = |place: &usize| self.joint(*place).is_none();
        let begin = self.before(at).take_while(inside).last().unwrap_or(at);
        begin..self.after(at).take_while(inside).last().unwrap_or(at) + 1
    }

    /// The phrase before this one in its clause, and what joins them.
    pub(super) fn previous(&self, phrase: &Range<usize>) -> Option<(Joint, Range<usize>)> {
        let last = self.before(phrase.start).find(|&at| self.joint(at).is_none())?;
        Some((self.joining(last + 1..phrase.start)?, self.phrase(last)))
    }

    /// The phrase after this one in its clause, and what joins them.
    pub(super) fn next(&self, phrase: &Range<usize>) -> Option<(Joint, Range<usize>)> {
        let first = self.after(phrase.end - 1).find(|&at| self.joint(at).is_none())?;
        Some((self.joining(phrase.end..first)?, self.phrase(first)))
    }

    fn joining(&self, gap: Range<usize>) -> Option<Joint> {
        let joints = &self.joints[gap];
        let is = |joint| joints.contains(&Some(joint));
        (!joints.is_empty() && !is(Joint::Break)).then(|| if is(Joint::List) { Joint::List } else { Joint::Pause })
    }

    pub(super) fn any(&self, places: &Range<usize>, test: impl Fn(&Item) -> bool) -> bool {
        self.items[places.clone()].iter().any(test)
    }

    /// The classes of the word that leads to `at`, past any fillers.
    pub(super) fn leading(&self, at: usize) -> Classes {
        let word = self.before(at).find(|&word| !self.is(word, FILLER | RECENT));
        word.map_or(NONE, |word| self.items[word].classes)
    }

    /// The tense of the nearest verb before `at` in its clause. "Has had" and "has been" reach the present.
    pub(super) fn tense(&self, at: usize) -> Option<Tense> {
        let mut clause = self.before(at).take_while(|&word| self.joint(word) != Some(Joint::Break));
        let verb = clause.find(|&word| self.is(word, PAST | PRESENT | FUTURE))?;
        let helper =
            self.before(verb).take(2).find(|&word| self.is(word, AUXILIARY) && self.is(word, PRESENT | FUTURE));
        Some(match helper.unwrap_or(verb) {
            word if self.is(word, FUTURE) || self.is(verb, FUTURE) => Tense::Future,
            word if self.is(word, PRESENT) => Tense::Present,
            _ => Tense::Past,
        })
    }

    /// What the verb that governs the event at `at` says of it.
    pub(super) fn aspect(&self, at: usize) -> Option<Aspect> {
        if self.is(at, START | STOP | GO_ON | PRESENT | FINDING) {
            return None;
        }
        let lead = self.leading(at);
        if lead.any(FROM | TO) && self.any(&(self.phrase(at).start..at), |word| word.is(SWITCH)) {
            return Some(if lead.any(FROM) { Aspect::Stops } else { Aspect::Starts });
        }
        self.aspect_of_verb(self.verb_after(at).or_else(|| self.verb_before(at))?)
    }

    /// What the verb at `verb` says. What was not stopped goes on.
    pub(super) fn aspect_of_verb(&self, verb: usize) -> Option<Aspect> {
        let is_on_and_off = (verb >= 2 && self.is(verb - 1, AND) && self.is(verb - 2, ON))
            || (self.is(verb + 1, AND) && self.is(verb + 2, ON) && !self.is(verb, PAST));
        if is_on_and_off {
            return None;
        }
        let denied = self.before(verb).find(|&word| !self.is(word, AUXILIARY)).is_some_and(|word| self.is(word, NOT));
        if denied {
            return self.is(verb, STOP).then_some(Aspect::GoesOn);
        }
        let aspects = [(START, Aspect::Starts), (STOP, Aspect::Stops), (GO_ON, Aspect::GoesOn)];
        aspects.into_iter().find(|(class, _)| self.is(verb, *class)).map(|(_, aspect)| aspect)
    }

    /// "Warfarin 5 mg and aspirin were stopped": a verb with no object of its own.
    fn verb_after(&self, at: usize) -> Option<usize> {
        let passes = |word: usize| match self.joint(word) {
            Some(Joint::List) => self.items.get(word + 1).is_some_and(|next| !is_verbal(next)),
            Some(_) => false,
            None => !self.is(word, START | STOP | GO_ON | SUBJECT | FINDING | AT | FOR | WITH),
        };
        let verb = self.after(at).take(VERB_REACH).find(|&word| !passes(word))?;
        let mut rest = self.after(verb).take_while(|&word| self.joint(word).is_none());
        let object = rest.find(|&word| !self.is(word, FILLER | ON)).map(|word| &self.items[word]);
        // In "stopped aspirin and warfarin started", the first noun has a verb already.
        let taken =
            (at..verb).any(|word| self.joint(word).is_some()) && self.any(&(self.phrase(at).start..at + 1), is_verbal);
        (self.is(verb, START | STOP | GO_ON) && !taken && object.is_none_or(|object| object.events.is_empty()))
            .then_some(verb)
    }

    /// "Started her on oral warfarin and aspirin", "diagnosed with asthma", "onset of pain".
    fn verb_before(&self, at: usize) -> Option<usize> {
        let mut in_list = false;
        for word in self.before(at).take(VERB_REACH) {
            let item = &self.items[word];
            match self.joint(word) {
                Some(Joint::List) if word > 0 && !is_verbal(&self.items[word - 1]) => in_list = true,
                Some(_) => return None,
                None if item.is(START | STOP | GO_ON) => return Some(word),
                None if item.is(WITH) && self.leading(word).any(START | GO_ON) => {}
                None if is_verbal(item) || item.is(FOR | WITH | TO | BY | FROM) && !item.is(FILLER) => return None,
                None if in_list && item.time.is_some() => return None,
                // "Started during the admission".
                None if item.is(AT)
                    && !item.is(ON | OF)
                    && word + 3 >= at
                    && !self.any(&(word..at), |item| item.time.is_some()) =>
                {
                    return None;
                }
                None => {}
            }
        }
        None
    }

    /// The nearest word before the event at `at` that says how it comes into its clause: a verb, or a word such as
    /// "with", "on" or "history".
    pub(super) fn governor(&self, at: usize) -> Option<usize> {
        let mut clause = self.before(at).take_while(|&word| self.joint(word).is_none_or(|joint| joint == Joint::List));
        clause.find(|&word| {
            let before_time = self.items[word + 1].time.is_some();
            is_verbal(&self.items[word]) || (self.is(word, WITH | FOR | ON | HISTORY) && !before_time)
        })
    }
}

/// Whether the word shows that its phrase has a verb of its own, and so is no mere member of a list.
pub(super) fn is_verbal(item: &Item) -> bool {
    item.is(START | STOP | GO_ON | PRESENT | PAST | FUTURE | SUBJECT | FINDING)
}
