//! Gives expressions their values, reading the note in order and keeping track of the time that it has reached.

use std::collections::HashMap;

use jiff::ToSpan;
use jiff::civil::Date;

use crate::landmarks::{Dating, Landmarks, landmark};
use crate::length::Unit;
use crate::meaning::{Anchor, Expression, Landmark, Meaning, Named, Offset, When, Year, is_relative};
use crate::pattern::{Lean, Pattern};
use crate::point::{Grain, Point};
use crate::tense::{Tense, sections, tense};
use crate::tokens::{EDGE, Token, preceding};
use crate::words::Role;

/// For how many sentences a date stays the time of the narrative.
const STORY_REACH: usize = 3;
/// A landmark more days than this from both the note and the narrative belongs to another episode.
const EPISODE_DAYS: i64 = 90;
/// A year of two digits is at most this far after the note's, or without one, after [`PIVOT_YEAR`].
const YEARS_AHEAD: i16 = 10;
const PIVOT_YEAR: i16 = 2029;

/// What annotations add to the text.
#[derive(Default)]
pub(crate) struct Hints {
    /// The days that expressions already have, by expression.
    pub values: HashMap<usize, Date>,
    /// The days that expressions such as "two days later" count from, by expression.
    pub anchors: HashMap<usize, Date>,
    /// The days of landmarks, by token.
    pub landmarks: HashMap<usize, Date>,
}

/// An expression's value, with its place on the calendar if that is known.
#[derive(Clone, Default)]
pub(crate) struct Value {
    pub text: Option<String>,
    pub point: Option<Point>,
}

impl Value {
    fn open(text: Option<String>) -> Self {
        Self { text, point: None }
    }

    fn known(point: Option<Point>) -> Self {
        Self { text: point.map(|point| point.to_string()), point }
    }
}

/// The last date that the narrative gave.
#[derive(Clone, Copy)]
struct Reached {
    point: Option<Point>,
    /// Whether its year was only assumed from the note's, and so says nothing of other dates.
    assumed: bool,
    /// Its first token, and the one after its last.
    start: usize,
    end: usize,
}

#[derive(Clone, Copy)]
struct Story<'a> {
    tokens: &'a [Token<'a>],
    date: Option<Date>,
    sections: &'a [(usize, bool)],
    hints: &'a Hints,
    reached: Option<Reached>,
    landmarks: Landmarks<'a>,
}

/// One expression, with what is around it.
#[derive(Clone, Copy)]
struct Place {
    index: usize,
    start: usize,
    tense: Option<Tense>,
}

/// The value of each expression.
pub(crate) fn values(tokens: &[Token], expressions: &[Expression], date: Option<Date>, hints: &Hints) -> Vec<Value> {
    let sections = &sections(tokens);
    let mut story = Story { tokens, date, sections, hints, reached: None, landmarks: Landmarks::default() };
    let mut values = Vec::with_capacity(expressions.len());
    let mut start = 0;
    for sentence in tokens.chunk_by(|a, b| a.sentence == b.sentence) {
        let (first, end) = (values.len(), start + sentence.len());
        let here = &expressions[first..first + expressions[first..].partition_point(|found| found.tokens.start < end)];
        let before = story.reached;
        values.extend((first..).zip(here).map(|(index, found)| story.value(index, found)));
        let dates: Vec<Dating> = (here.iter().zip(&values[first..]))
            .filter(|(found, _)| found.meaning.when().is_some())
            .map(|(found, value)| Dating {
                tokens: found.tokens.clone(),
                day: value.point.and_then(Point::as_day),
                counted_from: found.meaning.landmark(),
            })
            .collect();
        story.landmarks.read(tokens, start..end, &dates, &hints.landmarks);
        // In "POD 2 after colectomy on 3 May" the anchor comes later in the sentence.
        if dates.iter().any(|dating| dating.counted_from.is_some() && dating.day.is_none()) {
            story.reached = before;
            values.truncate(first);
            values.extend((first..).zip(here).map(|(index, found)| story.value(index, found)));
        }
        start = end;
    }
    values
}

impl<'a> Story<'a> {
    fn value(&mut self, index: usize, found: &Expression) -> Value {
        let place = Place { index, start: found.tokens.start, tense: tense(self.tokens, found.tokens.clone()) };
        let mut value = match &found.meaning {
            Meaning::Duration(length) => return Value::open(Some(length.to_string())),
            Meaning::Fixed(_, text) => return Value::open(text.clone()),
            Meaning::Time(None, time) => {
                return at_time(Value::known(self.day_in_hand(place).map(Point::day)), time, true);
            }
            Meaning::Overnight => return at_time(Value::known(self.overnight(place).map(Point::day)), "NI", true),
            Meaning::Time(Some(when), time) => at_time(self.when(when, place), time, false),
            Meaning::Date(when) => self.when(when, place),
        };
        value.point = self.hints.values.get(&index).copied().map(Point::day).or(value.point);
        if !self.is_aside(found.tokens.start) {
            let assumed = matches!(found.meaning.when(), Some(When::Named(named))
                if named.year.is_none() && named.lean.is_none() && self.occurrence_in_story(named.pattern, place).is_none());
            self.reached =
                Some(Reached { point: value.point, assumed, start: found.tokens.start, end: found.tokens.end });
        }
        value
    }

    fn word_before(&self, start: usize) -> &'a Token<'a> {
        preceding(self.tokens, start).next().unwrap_or(&EDGE)
    }

    fn is_birth(&self, start: usize) -> bool {
        preceding(self.tokens, start).take(3).any(|token| token.has(Role::Birth))
    }

    /// Whether a date fills a field, such as "DOB:" or "Signed:", and is no part of the narrative.
    fn is_aside(&self, start: usize) -> bool {
        let mut label = preceding(self.tokens, start).take(4);
        self.is_birth(start) && self.word_before(start).text != "on" && self.word_before(start).text != "in"
            || self.word_before(start).text == ":"
                && label.clone().any(|token| token.is(&["date", "dos", "signed", "dictated"]))
                && !label.any(|token| landmark(token).is_some())
    }

    /// The last date of the narrative, if it is in the same paragraph and at most so many sentences back.
    fn recent(&self, place: Place, sentences: usize) -> Option<Reached> {
        let here = &self.tokens[place.start];
        self.reached.filter(|reached| {
            let there = &self.tokens[reached.start];
            there.paragraph == here.paragraph && here.sentence - there.sentence <= sentences
        })
    }

    /// The day of a time that states none.
    fn day_in_hand(&self, place: Place) -> Option<Date> {
        let day = |reached: Reached| reached.point?.as_day();
        if let Some(reached) = self.recent(place, 0) {
            return day(reached);
        }
        let admitted = self.landmarks.date(Landmark::Admission);
        match self.date {
            Some(date) if admitted.is_none_or(|admitted| Point::day(admitted).distance(date) == 0) => {
                // Just after another day was named, either could be meant.
                self.recent(place, 2).and_then(day).is_none_or(|day| day == date).then_some(date)
            }
            _ => self.recent(place, 1).and_then(day),
        }
    }

    /// The day on which the night in question began.
    fn overnight(&self, place: Place) -> Option<Date> {
        let told =
            self.recent(place, 1).and_then(|reached| reached.point?.as_day()).filter(|&day| Some(day) != self.date);
        match (told, place.tense) {
            (_, Some(Tense::Future)) => self.date,
            (Some(day), _) if self.landmarks.date(Landmark::Admission).is_some() || self.recent(place, 0).is_some() => {
                Some(day)
            }
            _ => self.date?.yesterday().ok(),
        }
    }

    fn when(&self, when: &When, place: Place) -> Value {
        match when {
            When::Named(named) => self.named(named, place),
            When::Offset(offset) => match self.offset(offset, place) {
                Some(point) => Value::known(Some(point)),
                None if offset.length.is_vague() && matches!(offset.anchor, Anchor::Note) => {
                    Value::open(Some(if offset.sign < 0 { "PAST_REF" } else { "FUTURE_REF" }.to_owned()))
                }
                None => Value::open(Some(offset.relative())),
            },
            When::Within(pattern, period) => match self.when(period, place).point {
                Some(period) => Value::known(pattern.occurrence(period.first, 0)),
                None => Value::open(pattern.partial()),
            },
        }
    }

    fn named(&self, named: &Named, place: Place) -> Value {
        if let Some(year) = named.year {
            return Value::known(named.pattern.in_year(self.full_year(year, place)));
        }
        let Some(partial) = named.pattern.partial() else { return Value::default() };
        let from_story = named.lean.is_none().then(|| self.occurrence_in_story(named.pattern, place)).flatten();
        let point = from_story.or_else(|| named.pattern.choose(self.date?, self.lean(named, place), named.weekday));
        point.map_or(Value::open(Some(partial)), |point| Value::known(Some(point)))
    }

    fn full_year(&self, year: Year, place: Place) -> i16 {
        let short = match year {
            Year::Full(year) => return year,
            Year::Short(short) => short,
        };
        let ahead = if self.is_birth(place.start) { 0 } else { YEARS_AHEAD };
        let latest = self.date.map_or(PIVOT_YEAR, Date::year) + ahead;
        latest - (latest - short).rem_euclid(100)
    }

    fn lean(&self, named: &Named, place: Place) -> Lean {
        let section = self.sections[..self.sections.partition_point(|&(start, _)| start <= place.start)].last();
        match (named.lean, place.tense) {
            (Some(Lean::This), Some(Tense::Future)) if matches!(named.pattern, Pattern::Weekday(_)) => Lean::Future,
            (Some(Lean::This), Some(Tense::Past)) if named.pattern == Pattern::Weekend => Lean::Past,
            (Some(lean), _) => lean,
            (None, Some(Tense::Future)) => Lean::Future,
            (None, Some(Tense::Past)) => Lean::Past,
            (None, None) if !section.is_some_and(|&(_, plans)| plans) => Lean::Past,
            (None, _) if matches!(named.pattern, Pattern::Weekday(_)) => Lean::Future,
            (None, _) => Lean::Nearest,
        }
    }

    /// The occurrence that a date just before settles: the end of a range, or a later date of the same account.
    fn occurrence_in_story(&self, pattern: Pattern, place: Place) -> Option<Point> {
        let reached = self.recent(place, STORY_REACH)?;
        let point = reached.point?;
        if reached.end + 1 == place.start && self.word_before(place.start).has(Role::Range) {
            return pattern.choose(point.first, Lean::Future, None);
        }
        let cue = self.word_before(reached.start);
        if cue.text == "since" || place.tense == Some(Tense::Future) && self.date.is_some() {
            return None;
        }
        let found = match (pattern, point.grain) {
            (_, Grain::Year) => {
                let sets_scene = cue.text == "in" && preceding(self.tokens, reached.start).nth(1).is_none();
                pattern.in_year(point.first.year()).filter(|_| sets_scene && self.recent(place, 0).is_some())
            }
            (Pattern::DayOfMonth(_), Grain::Day) => pattern.choose(point.first, Lean::Future, None),
            // Accounts move forward, with a look back now and then.
            _ if pattern.is_yearly() && !reached.assumed => {
                pattern.choose(point.first.checked_sub(2.months()).ok()?, Lean::Future, None)
            }
            _ => None,
        };
        found.filter(|found| self.date.is_none_or(|date| found.first <= date))
    }

    fn offset(&self, offset: &Offset, place: Place) -> Option<Point> {
        let shifted = |from: Point| {
            let weeks = from.grain == Grain::Week && offset.length.smallest_unit() == Unit::Week;
            let grain = if weeks { Grain::Week } else { offset.grain };
            let precise =
                from.grain == Grain::Day || from.grain == grain || grain == Grain::Year && from.grain == Grain::Month;
            precise.then(|| offset.length.shift(from.first, offset.sign))?.map(|date| Point::around(date, grain))
        };
        match &offset.anchor {
            Anchor::Note => shifted(Point::day(self.date?)),
            Anchor::Stated(when) => shifted(self.when(when, place).point?),
            Anchor::Unknown => None,
            Anchor::Landmark(Landmark::Start) => {
                let origin = self.landmarks.origin()?;
                let date = self.landmark(origin, place)?;
                shifted(Point::day(if origin == Landmark::Surgery { date.tomorrow().ok()? } else { date }))
            }
            Anchor::Landmark(landmark) => shifted(Point::day(self.landmark(*landmark, place)?)),
            Anchor::Earlier => {
                let told = self.recent(place, STORY_REACH).and_then(|reached| shifted(reached.point?));
                // What has happened by the time of writing cannot have been counted from that day.
                let told = told.filter(|point| {
                    matches!(place.tense, Some(Tense::Future | Tense::Mixed))
                        || self.date.is_none_or(|date| point.first <= date)
                });
                told.or_else(|| shifted(Point::day(*self.hints.anchors.get(&place.index)?)))
            }
        }
    }

    /// The day of a landmark, unless it belongs to another episode.
    fn landmark(&self, landmark: Landmark, place: Place) -> Option<Date> {
        let date = self.landmarks.date(landmark)?;
        let near = |point: Point| point.distance(date) <= EPISODE_DAYS;
        let present =
            preceding(self.tokens, place.start).take(3).any(|token| token.is(&["now", "today", "is", "currently"]));
        let last_told = self.reached.and_then(|reached| reached.point);
        // Operations are listed in past histories, which must not anchor a later paragraph.
        let at_hand = landmark != Landmark::Surgery || self.recent(place, usize::MAX).is_some();
        let current = match self.date {
            Some(note) => near(Point::day(note)) || last_told.is_none_or(near) && at_hand && !present,
            None => last_told.is_none_or(near),
        };
        current.then_some(date)
    }
}

/// Adds a time of day to the value of a day. A day that was only `implied` may be unknown.
fn at_time(day: Value, time: &str, implied: bool) -> Value {
    let text = match day.text {
        Some(text) if is_relative(&text) => Some(format!("({text})T{time}")),
        Some(text) => Some(format!("{text}T{time}")),
        None => implied.then(|| format!("XXXX-XX-XXT{time}")),
    };
    Value { text, point: day.point }
}
