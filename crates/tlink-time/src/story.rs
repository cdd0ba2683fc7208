//! Gives expressions their values, reading the note in order and keeping track of the time that it has reached.

use std::collections::HashMap;

use jiff::ToSpan;
use jiff::civil::Date;

use tlink_syntax::{Analysis, EDGE, Role, Sense, TimeUnit as Unit, Token};

use crate::birth::{self, Birth};
use crate::calendar::{Origin, Period, Precision};
use crate::landmarks::{Dating, Landmarks, Mentions, landmark};
use crate::meaning::{Anchor, Expression, Meaning, Named, Offset, When, Year};
use crate::outlook::Outlook;
use crate::pattern::{Occurrence, Pattern};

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
pub(crate) struct Resolved {
    pub text: Option<String>,
    pub period: Option<Period>,
    /// Whether it still waits for its anchor.
    pub is_relative: bool,
    /// Whether it has turned out to be only a length.
    pub is_length: bool,
}

impl Resolved {
    fn open(text: Option<String>) -> Self {
        Self { text, ..Self::default() }
    }

    fn known(period: Option<Period>) -> Self {
        Self { text: period.map(|period| period.to_string()), period, ..Self::default() }
    }
}

/// The last date that the narrative gave.
#[derive(Clone, Copy)]
struct Reached {
    period: Option<Period>,
    /// Whether its year was only assumed from the note's, and so says nothing of other dates.
    assumed: bool,
    /// Whether it names its date, and does not count it.
    is_written: bool,
    /// Its first token, and the one after its last.
    start: usize,
    end: usize,
}

struct Story<'a> {
    tokens: &'a [Token<'a>],
    date: Option<Date>,
    analysis: &'a Analysis<'a>,
    birth: Option<Birth>,
    hints: &'a Hints,
    reached: Option<Reached>,
    landmarks: Landmarks<'a>,
    mentions: Mentions<'a>,
}

/// One expression, with what is around it.
#[derive(Clone, Copy)]
struct Place {
    index: usize,
    start: usize,
    outlook: Option<Outlook>,
}

/// The value of each expression.
pub(crate) fn values(
    analysis: &Analysis,
    expressions: &[Expression],
    date: Option<Date>,
    hints: &Hints,
) -> Vec<Resolved> {
    let (tokens, counts_from) = (&analysis.tokens[..], |test: fn(&Anchor) -> bool| {
        expressions.iter().filter_map(|own| own.meaning.offset()).any(|own| test(&own.anchor))
    });
    let birth = counts_from(|anchor| matches!(anchor, Anchor::Birth))
        .then(|| Birth::find(analysis, expressions, date))
        .flatten();
    let has_mentions = counts_from(|anchor| matches!(anchor, Anchor::Mention(_)));
    let mut story = Story {
        tokens,
        date,
        analysis,
        birth,
        hints,
        reached: None,
        landmarks: Landmarks::default(),
        mentions: Mentions::default(),
    };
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
                day: value.period.and_then(Period::as_day),
                counted_from: found.meaning.landmark(),
            })
            .collect();
        story.landmarks.read(analysis, start..end, &dates, &hints.landmarks);
        // In "POD 2 after colectomy on 3 May" the anchor comes later in the sentence.
        if dates.iter().any(|dating| dating.counted_from.is_some() && dating.day.is_none()) {
            story.reached = before;
            values.truncate(first);
            values.extend((first..).zip(here).map(|(index, found)| story.value(index, found)));
        }
        // "Four days later (18 November 2015)" is that day.
        for (at, pair) in (first..).zip(here.windows(2)) {
            let is_gloss = matches!(&tokens[pair[0].tokens.end..pair[1].tokens.start.max(pair[0].tokens.end)], [mark] if mark.text == "(");
            let is_written =
                pair[1].meaning.named().is_some() && values[at + 1].period.and_then(Period::as_day).is_some();
            if is_gloss
                && is_written
                && pair[0].meaning.offset().is_some()
                && values[at].period != values[at + 1].period
            {
                values[at] = values[at + 1].clone();
            }
        }
        let written = here.iter().zip(&values[first..]).filter(|(found, _)| {
            has_mentions && found.meaning.offset().is_none_or(|own| !matches!(own.anchor, Anchor::Mention(_)))
        });
        story.mentions.read(
            analysis,
            start..end,
            written.filter_map(|(found, value)| Some((found.tokens.start, value.period?))).collect(),
        );
        start = end;
    }
    values
}

impl<'a> Story<'a> {
    fn value(&mut self, index: usize, found: &Expression) -> Resolved {
        let place = Place { index, start: found.tokens.start, outlook: Outlook::at(self.analysis, found.tokens.start) };
        let mut value = match &found.meaning {
            Meaning::Duration(length) => return Resolved::open(Some(length.to_string())),
            Meaning::Set(repeat) => return Resolved::open(Some(repeat.value.clone())),
            Meaning::Fixed(_, text) => return Resolved::open(text.clone()),
            Meaning::Time(None, time) => {
                return at_time(Resolved::known(self.day_in_hand(place).map(Period::from)), time, true);
            }
            Meaning::Overnight => return at_time(Resolved::known(self.overnight(place).map(Period::from)), "NI", true),
            Meaning::Time(Some(when), time) => at_time(self.when(when, place), time, false),
            Meaning::Date(when) => self.when(when, place),
        };
        // In "on 3 May, two weeks after the operation" the count only restates the date, unless it is the finer.
        if let Some(stated) = self.restated(found).filter(|_| found.meaning.offset().is_some()) {
            let is_finer =
                value.period.is_some_and(|own| stated.distance(own.first) == 0 && own.precision == Precision::Day);
            value = if is_finer { value } else { Resolved::known(Some(stated)) };
        }
        value.period = self.hints.values.get(&index).copied().map(Period::from).or(value.period);
        if !self.is_aside(found.tokens.start) && !value.is_length {
            let assumed = matches!(found.meaning.when(), Some(When::Named(named))
                if named.year.is_none() && named.occurrence.is_none() && self.occurrence_in_story(named.pattern, place).is_none());
            self.reached = Some(Reached {
                period: value.period,
                assumed,
                is_written: found.meaning.named().is_some(),
                start: found.tokens.start,
                end: found.tokens.end,
            });
        }
        value
    }

    /// The written date beside which an expression stands in apposition.
    fn restated(&self, found: &Expression) -> Option<Period> {
        let reached = self.reached.filter(|reached| reached.is_written && reached.end < found.tokens.start)?;
        let [mark, hedges @ ..] = &self.tokens[reached.end..found.tokens.start] else { return None };
        let opens = self.analysis.preceding(reached.start).nth(1).is_none() || mark.text == "(";
        let is_hedge = |token: &Token| {
            token.has(Role::FILLER) || token.is(&["at", "on", "less", "more", "than", "after", "within", "i", "e", ","])
        };
        reached.period.filter(|_| opens && mark.is(&[",", "("]) && hedges.len() <= 4 && hedges.iter().all(is_hedge))
    }

    fn word_before(&self, start: usize) -> &'a Token<'a> {
        self.analysis.preceding(start).next().unwrap_or(&EDGE)
    }

    fn is_birth(&self, start: usize) -> bool {
        self.analysis.preceding(start).take(3).any(|token| token.has(Role::BIRTH))
    }

    /// Whether a date fills a field, such as "DOB:" or "Signed:", and is no part of the narrative.
    fn is_aside(&self, start: usize) -> bool {
        let mut label = self.analysis.preceding(start).take(4);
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
        let day = |reached: Reached| reached.period?.as_day();
        if let Some(reached) = self.recent(place, 0) {
            return day(reached);
        } else if self.analysis.preceding(place.start).take(3).any(|token| token.sense == Sense::Masked) {
            return None;
        }
        let admitted = self.landmarks.date(Origin::Admission);
        match self.date {
            Some(date) if admitted.is_none_or(|admitted| Period::from(admitted).distance(date) == 0) => {
                // Just after another day was named, either could be meant.
                self.recent(place, 2).and_then(day).is_none_or(|day| day == date).then_some(date)
            }
            _ => self.recent(place, 1).and_then(day),
        }
    }

    /// The day on which the night in question began.
    fn overnight(&self, place: Place) -> Option<Date> {
        let told =
            self.recent(place, 1).and_then(|reached| reached.period?.as_day()).filter(|&day| Some(day) != self.date);
        match (told, place.outlook) {
            (_, Some(Outlook::Future)) => self.date,
            (Some(day), _) if self.landmarks.date(Origin::Admission).is_some() || self.recent(place, 0).is_some() => {
                Some(day)
            }
            _ => self.date?.yesterday().ok(),
        }
    }

    fn when(&self, when: &When, place: Place) -> Resolved {
        match when {
            When::Named(named) => self.named(named, place),
            When::Offset(offset) => match self.offset(offset, place) {
                Some(period) => Resolved::known(Some(period)),
                None if offset.length.is_vague() && matches!(offset.anchor, Anchor::Note) => {
                    Resolved::open(Some(if offset.sign < 0 { "PAST_REF" } else { "FUTURE_REF" }.to_owned()))
                }
                None if matches!(offset.anchor, Anchor::Mention(_)) => {
                    Resolved { is_length: true, ..Resolved::open(Some(offset.length.to_string())) }
                }
                None => Resolved { is_relative: true, ..Resolved::open(Some(offset.relative())) },
            },
            When::Within(pattern, period) => match self.when(period, place).period {
                Some(period) => Resolved::known(pattern.occurrence(period.first, 0)),
                None => Resolved::open(pattern.partial()),
            },
        }
    }

    fn named(&self, named: &Named, place: Place) -> Resolved {
        if let Some(year) = named.year {
            return Resolved::known(named.pattern.in_year(self.full_year(year, place)));
        }
        let Some(partial) = named.pattern.partial() else { return Resolved::default() };
        let from_story = named.occurrence.is_none().then(|| self.occurrence_in_story(named.pattern, place)).flatten();
        let period = from_story.or_else(|| named.pattern.choose(self.date?, self.pointer(named, place), named.weekday));
        period.map_or(Resolved::open(Some(partial)), |period| Resolved::known(Some(period)))
    }

    fn full_year(&self, year: Year, place: Place) -> i16 {
        let is_planned = self.analysis.section_at(self.tokens[place.start].word).has_orders();
        let ahead = match place.outlook {
            _ if self.is_birth(place.start) => 0,
            _ if self.date.is_none() => YEARS_AHEAD,
            Some(Outlook::Future | Outlook::Mixed) => YEARS_AHEAD,
            None if is_planned => YEARS_AHEAD,
            _ => 1,
        };
        year.full(self.date.map_or(PIVOT_YEAR, Date::year) + ahead)
    }

    fn pointer(&self, named: &Named, place: Place) -> Occurrence {
        let is_planned = self.analysis.section_at(self.tokens[place.start].word).has_orders();
        match (named.occurrence, place.outlook) {
            (Some(Occurrence::This), Some(Outlook::Future)) if matches!(named.pattern, Pattern::Weekday(_)) => {
                Occurrence::Future
            }
            (Some(Occurrence::This), Some(Outlook::Past)) if named.pattern == Pattern::Weekend => Occurrence::Past,
            (Some(occurrence), _) => occurrence,
            (None, Some(Outlook::Future)) => Occurrence::Future,
            (None, Some(Outlook::Past)) => Occurrence::Past,
            (None, None) if !is_planned => Occurrence::Past,
            (None, _) if matches!(named.pattern, Pattern::Weekday(_)) => Occurrence::Future,
            (None, _) => Occurrence::Nearest,
        }
    }

    /// The occurrence that a date just before settles: the end of a range, or a later date of the same account.
    fn occurrence_in_story(&self, pattern: Pattern, place: Place) -> Option<Period> {
        let reached = self.recent(place, STORY_REACH)?;
        let period = reached.period?;
        if reached.end + 1 == place.start && self.word_before(place.start).has(Role::RANGE) {
            return pattern.choose(period.first, Occurrence::Future, None);
        }
        let cue = self.word_before(reached.start);
        if cue.text == "since" || place.outlook == Some(Outlook::Future) && self.date.is_some() {
            return None;
        }
        let found = match (pattern, period.precision) {
            (_, Precision::Year) => {
                let sets_scene = cue.text == "in" && self.analysis.preceding(reached.start).nth(1).is_none();
                pattern.in_year(period.first.year()).filter(|_| sets_scene && self.recent(place, 0).is_some())
            }
            (Pattern::DayOfMonth(_), Precision::Day) => pattern.choose(period.first, Occurrence::Future, None),
            // Accounts move forward, with a look back now and then.
            _ if pattern.is_yearly() && !reached.assumed => {
                pattern.choose(period.first.checked_sub(2.months()).ok()?, Occurrence::Future, None)
            }
            _ => None,
        };
        found.filter(|found| self.date.is_none_or(|date| found.first <= date))
    }

    fn offset(&self, offset: &Offset, place: Place) -> Option<Period> {
        let shifted = |from: Period| {
            let weeks = from.precision == Precision::Week && offset.length.smallest_unit() == Unit::Week;
            let precision = if weeks { Precision::Week } else { offset.precision };
            let precise = from.precision == Precision::Day
                || from.precision == precision
                || precision == Precision::Year && from.precision == Precision::Month;
            (precise && offset.length.is_whole_days())
                .then(|| offset.length.shift(from.first, offset.sign))?
                .map(|date| Period::new(date, precision))
        };
        match &offset.anchor {
            Anchor::Note => shifted(Period::from(self.date?)),
            Anchor::Stated(when) => shifted(self.when(when, place).period?),
            Anchor::Unknown => None,
            Anchor::Mention(token) => shifted(self.mentions.date(&self.tokens[*token..])?),
            Anchor::Birth => {
                self.birth?.at_age(offset.length).filter(|_| !birth::is_anothers(self.analysis, place.start))
            }
            Anchor::Landmark(Origin::Start) => {
                let origin = self.landmarks.origin()?;
                let date = self.landmark(origin, place)?;
                shifted(Period::from(if origin == Origin::Surgery { date.tomorrow().ok()? } else { date }))
            }
            Anchor::Landmark(landmark) => shifted(Period::from(self.landmark(*landmark, place)?)),
            Anchor::Earlier => {
                let told = self.recent(place, STORY_REACH).and_then(|reached| shifted(reached.period?));
                // What has happened by the time of writing cannot have been counted from that day.
                let told = told.filter(|period| {
                    matches!(place.outlook, Some(Outlook::Future | Outlook::Mixed))
                        || self.date.is_none_or(|date| period.first <= date)
                });
                told.or_else(|| shifted(Period::from(*self.hints.anchors.get(&place.index)?)))
            }
        }
    }

    /// The day of a landmark, unless it belongs to another episode.
    fn landmark(&self, landmark: Origin, place: Place) -> Option<Date> {
        let date = self.landmarks.date(landmark)?;
        let near = |period: Period| period.distance(date) <= EPISODE_DAYS;
        let present =
            self.analysis.preceding(place.start).take(3).any(|token| token.is(&["now", "today", "is", "currently"]));
        let last_told = self.reached.and_then(|reached| reached.period);
        // Operations are listed in past histories, which must not anchor a later paragraph.
        let at_hand = landmark != Origin::Surgery || self.recent(place, usize::MAX).is_some();
        let current = match self.date {
            Some(note) => near(Period::from(note)) || last_told.is_none_or(near) && at_hand && !present,
            None => last_told.is_none_or(near),
        };
        current.then_some(date)
    }
}

/// Adds a time of day to the value of a day. A day that was only `implied` may be unknown.
fn at_time(day: Resolved, time: &str, implied: bool) -> Resolved {
    let text = match day.text {
        Some(text) if day.is_relative => Some(format!("({text})T{time}")),
        Some(text) => Some(format!("{text}T{time}")),
        None => implied.then(|| format!("XXXX-XX-XXT{time}")),
    };
    Resolved { text, ..day }
}
