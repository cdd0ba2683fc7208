//! A sentence in parts: its clauses, and the items of its lists.

use std::ops::Range;

use crate::note::Unit;
use crate::roles::{Class, Effects, Reach};

/// What joins a part to the one before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Joint {
    /// The sentence's start, or a semicolon.
    Start,
    /// A word such as "but".
    Turn,
    /// A colon, or a dash that does its work.
    Colon,
    Comma,
    And,
    Or,
}

#[derive(Clone)]
pub(crate) struct Part {
    pub units: Range<usize>,
    pub joint: Joint,
    /// Every class that it holds.
    pub classes: Class,
    /// Whether it says something of its own, and so cannot be an item in a list.
    pub is_clause: bool,
    /// Whether it is in a list that goes on to an "or".
    pub is_closed: bool,
}

impl Part {
    pub fn has(&self, class: Class) -> bool {
        self.classes.intersects(class)
    }
}

/// A sentence without what it has in brackets, or the inside of one pair of brackets.
pub(crate) struct Strand<'a> {
    /// Without the marks and words that join the parts.
    pub units: Vec<&'a Unit<'a>>,
    pub parts: Vec<Part>,
    /// For the inside of brackets, the word before them.
    pub host: Option<usize>,
}

/// The strands of a sentence, each after the one in which it lies.
pub(crate) fn strands<'a>(units: &'a [Unit<'a>]) -> Vec<Strand<'a>> {
    let mut strands = vec![Strand::new(None)];
    let mut open = vec![0];
    for (at, unit) in units.iter().enumerate() {
        let current = open[open.len() - 1];
        let (last, next) = (at.checked_sub(1).map(|last| &units[last]), units.get(at + 1));
        let is_spaced = |unit: Option<&Unit>| unit.is_none_or(|unit| unit.first.is_spaced());
        let is_number = |unit: Option<&Unit>| unit.is_some_and(|unit| unit.has(Class::NUMBER));
        let is_in_number = is_number(last) && is_number(next) && !is_spaced(next);
        let answers = next.is_some_and(|next| next.reaches(Reach::Answer));
        // "Pneumonia (ruled out)" and "diabetes (mother)" speak of what is before the brackets.
        let is_verdict = unit.is("(")
            && next.is_some_and(|next| next.reaches(Reach::Back) || next.has(Class::RELATIVE) || answers)
            && units.get(at + 2).is_some_and(|close| close.is(")"));
        let joint = match () {
            () if is_verdict => Joint::Colon,
            () if unit.is("(") || unit.is("[") => {
                open.push(strands.len());
                strands.push(Strand::new(strands[current].units.last().map(|unit| unit.words.end - 1)));
                continue;
            }
            () if unit.is(")") || unit.is("]") => {
                if open.len() > 1 {
                    open.pop();
                    continue;
                }
                Joint::Comma
            }
            () if unit.is(";") => Joint::Start,
            () if unit.is(",") && !is_in_number => Joint::Comma,
            () if unit.is(":") && !is_in_number => Joint::Colon,
            () if unit.words.len() == 1 && unit.first.is_dash() && !(is_number(last) && is_number(next)) => {
                Joint::Colon
            }
            () if answers && (unit.is("=") || unit.is("?") || unit.is("|")) => Joint::Colon,
            () if unit.has(Class::END) => Joint::Turn,
            () if unit.has(Class::OR) => Joint::Or,
            () if unit.has(Class::AND) => Joint::And,
            () => {
                strands[current].push(unit);
                continue;
            }
        };
        strands[current].open_part(joint);
        // "Nor" negates as well as joins.
        if !unit.cues.is_empty() && joint != Joint::Colon {
            strands[current].push(unit);
        }
    }
    strands.iter_mut().for_each(Strand::describe_parts);
    strands
}

impl<'a> Strand<'a> {
    fn new(host: Option<usize>) -> Self {
        let mut strand = Self { units: Vec::new(), parts: Vec::new(), host };
        strand.open_part(Joint::Start);
        strand
    }

    fn open_part(&mut self, joint: Joint) {
        let (at, is_first) = (self.units.len(), self.parts.len() == 1);
        match self.parts.last_mut() {
            // Of ", and" or "; or", the stronger counts.
            Some(part) if part.units.is_empty() => {
                if !is_first && part.joint == Joint::Comma {
                    part.joint = joint;
                }
            }
            _ => {
                self.parts.push(Part { units: at..at, joint, classes: Class::NONE, is_clause: false, is_closed: false })
            }
        }
    }

    fn push(&mut self, unit: &'a Unit<'a>) {
        self.units.push(unit);
        if let Some(part) = self.parts.last_mut() {
            part.units.end += 1;
            part.classes |= unit.class;
        }
    }

    fn describe_parts(&mut self) {
        let mut leads_to_or = false;
        for part in self.parts.iter_mut().rev() {
            let units = &self.units[part.units.clone()];
            // What follows "that" or "when" has its own verb.
            let main = units.iter().take_while(|unit| !unit.has(Class::WHO | Class::ASIDE | Class::SEQUEL));
            let classes = main.clone().fold(Class::NONE, |classes, unit| classes | unit.class);
            // "... and chills were reported" still ends a list.
            let is_report = classes.contains(Class::SEEN)
                && (!classes.contains(Class::AUXILIARY) || classes.contains(Class::PLURAL));
            let opener = units.iter().find(|unit| !unit.has(Class::SLIGHT));
            let own_cue = Effects::NEGATION | Effects::FUTURE | Effects::ONGOING | Effects::PAST | Effects::AFFIRMED;
            part.is_clause = classes.intersects(Class::SUBJECT)
                || (classes.intersects(Class::VERB) && !is_report)
                || opener.is_some_and(|unit| {
                    unit.says(own_cue) && !unit.reaches(Reach::Word) && !unit.is_content() || unit.has(Class::WHO)
                });
            part.is_closed = leads_to_or || part.joint == Joint::Or;
            leads_to_or = part.joint == Joint::Or
                || (leads_to_or && !part.is_clause && matches!(part.joint, Joint::Comma | Joint::And));
        }
    }

    /// The first unit after `at` in its part that is more than a determiner or filler.
    pub fn after(&self, part: usize, at: usize) -> Option<&'a Unit<'a>> {
        let rest = self.units[at + 1..self.parts[part].units.end].iter().take(NEAR);
        rest.copied().find(|unit| !unit.has(Class::SLIGHT) || !unit.cues.is_empty() && !unit.has(Class::MARK))
    }

    /// The units before `at` in its part, as far back as a scope goes.
    pub fn before(&self, part: usize, at: usize) -> Range<usize> {
        self.parts[part].units.start.max(at.saturating_sub(FARTHEST))..at
    }

    pub fn any(&self, units: Range<usize>, class: Class) -> bool {
        self.units[units].iter().any(|unit| unit.has(class))
    }
}

/// The most units that a cue reaches. It keeps the work linear in a text that has no stops.
pub(crate) const FARTHEST: usize = 150;
/// The most units that are passed over in search of the next that matters.
pub(crate) const NEAR: usize = 8;
