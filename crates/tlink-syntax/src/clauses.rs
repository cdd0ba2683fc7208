//! A sentence as clauses, some of which are only items of a list.

use std::ops::Range;

use crate::{Class, Effects, Reach, Unit};

/// What joins a clause to the one before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Joint {
    /// The sentence's start, or a semicolon.
    Start,
    /// A word such as "but".
    Turn,
    /// A colon, or a dash that does its work.
    Colon,
    /// A comma.
    Comma,
    /// A word such as "and".
    And,
    /// A word such as "or".
    Or,
}

impl Joint {
    /// The joint that the unit `at` is, if it is one.
    pub fn at(units: &[Unit], at: usize) -> Option<Self> {
        let unit = &units[at];
        if !unit.first.is_mark && !unit.has(Class::END | Class::OR | Class::AND) {
            return None;
        }
        let (last, next) = (at.checked_sub(1).map(|last| &units[last]), units.get(at + 1));
        let is_between_numbers = [last, next].iter().all(|unit| unit.is_some_and(|unit| unit.has(Class::NUMBER)));
        let is_in_number = is_between_numbers && next.is_some_and(|next| !next.first.is_spaced());
        let answers = next.is_some_and(|next| next.reaches(Reach::Answer));
        // "Pneumonia (ruled out)" and "diabetes (mother)" speak of what is before the brackets.
        let is_verdict = || {
            next.is_some_and(|next| next.reaches(Reach::Back) || next.has(Class::RELATIVE) || answers)
                && units.get(at + 2).is_some_and(|close| close.is(")"))
        };
        match () {
            () if unit.is("(") && is_verdict() => Some(Self::Colon),
            () if unit.is(";") => Some(Self::Start),
            () if unit.is(",") && !is_in_number => Some(Self::Comma),
            () if unit.is(":") && !is_in_number || unit.is("-") && !is_between_numbers => Some(Self::Colon),
            () if answers && (unit.is("=") || unit.is("?") || unit.is("|")) => Some(Self::Colon),
            () if unit.has(Class::END) => Some(Self::Turn),
            () if unit.has(Class::OR) => Some(Self::Or),
            () => unit.has(Class::AND).then_some(Self::And),
        }
    }
}

/// The words between two joints.
#[derive(Clone, Debug)]
pub struct Clause {
    /// Its place among the units of its segment.
    pub units: Range<usize>,
    /// What joins it to the clause before.
    pub joint: Joint,
    /// Every class that it holds.
    pub classes: Class,
    /// Whether it says something of its own, and so cannot be an item in a list.
    pub is_finite: bool,
    /// Whether it is in a list that goes on to an "or".
    pub is_closed: bool,
}

impl Clause {
    /// Whether it holds any of these classes.
    pub fn has(&self, class: Class) -> bool {
        self.classes.intersects(class)
    }
}

/// A sentence without what it has in brackets, or the inside of one pair of brackets.
#[derive(Clone, Debug)]
pub struct Segment<'a> {
    /// Without the marks and words that join the clauses.
    pub units: Vec<Unit<'a>>,
    /// The clauses, which together hold those units.
    pub clauses: Vec<Clause>,
    /// For the inside of brackets, the word before them.
    pub host: Option<usize>,
}

/// The segments of a sentence, each after the one in which it lies.
pub(crate) fn segments<'a>(units: &[Unit<'a>]) -> Vec<Segment<'a>> {
    let mut segments = vec![Segment::new(None)];
    let mut open = vec![0];
    for (at, unit) in units.iter().enumerate() {
        let current = open[open.len() - 1];
        let joint = match Joint::at(units, at) {
            Some(joint) => joint,
            None if unit.is("(") || unit.is("[") => {
                open.push(segments.len());
                segments.push(Segment::new(segments[current].units.last().map(|unit| unit.words.end - 1)));
                continue;
            }
            None if (unit.is(")") || unit.is("]")) && open.len() > 1 => {
                open.pop();
                continue;
            }
            None if unit.is(")") || unit.is("]") => Joint::Comma,
            None => {
                segments[current].push(unit);
                continue;
            }
        };
        segments[current].open_clause(joint);
        // "Nor" negates as well as joins.
        if !unit.cues.is_empty() && joint != Joint::Colon {
            segments[current].push(unit);
        }
    }
    segments.iter_mut().for_each(Segment::describe_clauses);
    segments
}

impl<'a> Segment<'a> {
    fn new(host: Option<usize>) -> Self {
        let mut segment = Self { units: Vec::with_capacity(32), clauses: Vec::new(), host };
        segment.open_clause(Joint::Start);
        segment
    }

    fn open_clause(&mut self, joint: Joint) {
        let (at, is_first) = (self.units.len(), self.clauses.len() == 1);
        match self.clauses.last_mut() {
            // Of ", and" or "; or", the stronger counts.
            Some(clause) if clause.units.is_empty() => {
                if !is_first && clause.joint == Joint::Comma {
                    clause.joint = joint;
                }
            }
            _ => self.clauses.push(Clause {
                units: at..at,
                joint,
                classes: Class::NONE,
                is_finite: false,
                is_closed: false,
            }),
        }
    }

    fn push(&mut self, unit: &Unit<'a>) {
        self.units.push(*unit);
        if let Some(clause) = self.clauses.last_mut() {
            clause.units.end += 1;
            clause.classes |= unit.class;
        }
    }

    fn describe_clauses(&mut self) {
        let mut leads_to_or = false;
        for clause in self.clauses.iter_mut().rev() {
            let units = &self.units[clause.units.clone()];
            // What follows "that" or "when" has its own verb.
            let main = units.iter().take_while(|unit| !unit.has(Class::WHO | Class::ASIDE | Class::SEQUEL));
            let classes = main.clone().fold(Class::NONE, |classes, unit| classes | unit.class);
            // "... and chills were reported" still ends a list.
            let is_report = classes.contains(Class::SEEN)
                && (!classes.contains(Class::AUXILIARY) || classes.contains(Class::PLURAL));
            let opener = units.iter().find(|unit| !unit.has(Class::SLIGHT));
            let own_cue = Effects::NEGATION | Effects::FUTURE | Effects::ONGOING | Effects::PAST | Effects::AFFIRMED;
            clause.is_finite = classes.intersects(Class::SUBJECT)
                || (classes.intersects(Class::VERB) && !is_report)
                || opener.is_some_and(|unit| {
                    unit.says(own_cue) && !unit.reaches(Reach::Word) && !unit.is_content() || unit.has(Class::WHO)
                });
            clause.is_closed = leads_to_or || clause.joint == Joint::Or;
            leads_to_or = clause.joint == Joint::Or
                || (leads_to_or && !clause.is_finite && matches!(clause.joint, Joint::Comma | Joint::And));
        }
    }

    /// The first unit after `at` in its clause that is more than a determiner or filler.
    pub fn after(&self, clause: usize, at: usize) -> Option<&Unit<'a>> {
        let mut rest = self.units[at + 1..self.clauses[clause].units.end].iter().take(NEAR);
        rest.find(|unit| !unit.has(Class::SLIGHT) || !unit.cues.is_empty() && !unit.has(Class::MARK))
    }

    /// The units before `at` in its clause, as far back as a scope goes.
    pub fn before(&self, clause: usize, at: usize) -> Range<usize> {
        self.clauses[clause].units.start.max(at.saturating_sub(FARTHEST))..at
    }

    /// Whether any of these units has any of these classes.
    pub fn any(&self, units: Range<usize>, class: Class) -> bool {
        self.units[units].iter().any(|unit| unit.has(class))
    }
}

/// The most units that a cue reaches. It keeps the work linear in a text that has no stops.
pub const FARTHEST: usize = 150;
/// The most units that are passed over in search of the next that matters.
pub const NEAR: usize = 8;
