//! What a time's TimeML value says of the calendar.

use jiff::ToSpan;
use jiff::civil::{Date, ISOWeekDate, Weekday};
use tlink_document::Entity;
use tlink_document::clinical::{EntityType, TimeClass};

use super::{Length, Period, Precision, Range};

/// A time that can place an event.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// A stretch of the calendar, closed on both sides.
    Date(Range),
    /// A length of time.
    Length(Length),
    /// So long after something that has no date, or before it if the sign is negative: `SURGERY+P2D`.
    Relative(Origin, i8, Length),
    /// A date or a time of day that cannot be put on the calendar: `XXXX-05-03`.
    Unknown,
}

/// What a note counts days from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Origin {
    /// The admission.
    Admission,
    /// An operation.
    Surgery,
    /// The discharge.
    Discharge,
    /// Whatever a bare "day 5" counts from.
    Start,
    /// The day of writing.
    Note,
    /// The time that the story has reached.
    Earlier,
    /// The patient's birth.
    Birth,
    /// The moment at which a story with no dates begins.
    Presentation,
}

impl Origin {
    const ALL: [Self; 7] =
        [Self::Admission, Self::Surgery, Self::Discharge, Self::Start, Self::Note, Self::Earlier, Self::Birth];

    /// As a value spells it.
    pub fn as_str(self) -> &'static str {
        ["ADMISSION", "SURGERY", "DISCHARGE", "START", "NOTE", "EARLIER", "BIRTH", "PRESENTATION"][self as usize]
    }
}

impl Value {
    /// The value of a time, in a note of this day. `None` for a frequency, a vague time, or an entity that is no time.
    pub fn of(entity: &Entity, today: Option<Date>) -> Option<Self> {
        if !entity.is_time() || matches!(entity.properties.typed(), Some(TimeClass::Set | TimeClass::Quantifier)) {
            return None;
        }
        let today = today.map(|day| Self::Date(day.into()));
        match entity.value() {
            Some(value) if value.eq_ignore_ascii_case("PRESENT_REF") => today,
            Some(value) => Self::parse(value),
            None => today.filter(|_| entity.is(EntityType::DocTime)),
        }
    }

    /// Reads a TimeML value.
    pub fn parse(value: &str) -> Option<Self> {
        let value = value.trim().to_ascii_uppercase();
        // A time of day follows the brackets.
        let value = value.strip_prefix('(').and_then(|rest| rest.split(')').next()).unwrap_or(&value);
        if let Some((origin, rest)) =
            Origin::ALL.into_iter().find_map(|own| Some((own, value.strip_prefix(own.as_str())?)))
        {
            let (sign, length) = rest.split_once('P')?;
            return Some(Self::Relative(origin, if sign == "-" { -1 } else { 1 }, Length::parse(length)?));
        }
        match value.strip_prefix('P') {
            Some(length) => Length::parse(length).map(Self::Length),
            None if value.starts_with("XXXX") => Some(Self::Unknown),
            None => calendar(value).map(Self::Date),
        }
    }

    /// Its stretch of the calendar, if it is one.
    pub fn date(self) -> Option<Range> {
        if let Self::Date(range) = self { Some(range) } else { None }
    }
}

fn calendar(value: &str) -> Option<Range> {
    let date = value.split('T').next()?.trim_end_matches("-XX");
    // A smaller number is far more often a stray count than a year.
    if !date.starts_with(['1', '2']) {
        return None;
    }
    if let Ok(period) = date.parse::<Period>() {
        return Some(period.into());
    }
    let between = |first, last, unit| Some(Range::new(Some(Period::new(first, unit)), Some(Period::new(last, unit))));
    let Some((year, part)) = date.split_once('-') else {
        let decade = Some(date.trim_end_matches('X')).filter(|digits| digits.len() == 3)?.parse::<i16>().ok()? * 10;
        return between(Date::new(decade, 1, 1).ok()?, Date::new(decade + 9, 1, 1).ok()?, Precision::Year);
    };
    let year = year.parse::<Period>().ok()?.first_day();
    let (first, count): (i8, i8) = match part {
        "SP" => (3, 3),
        "SU" => (6, 3),
        "FA" => (9, 3),
        "WI" => (12, 3),
        "Q1" => (1, 3),
        "Q2" => (4, 3),
        "Q3" => (7, 3),
        "Q4" => (10, 3),
        "H1" => (1, 6),
        "H2" => (7, 6),
        _ => {
            let part = part.strip_prefix('W')?;
            let (week, days) = part.split_once('-').unwrap_or((part, ""));
            let (first, last) = match days {
                "" => (1, 7),
                "WE" => (6, 7),
                day => day.parse().ok().map(|day| (day, day))?,
            };
            let day = |day| {
                ISOWeekDate::new(year.year(), week.parse().ok()?, Weekday::from_monday_one_offset(day).ok()?).ok()
            };
            return between(day(first)?.date(), day(last)?.date(), Precision::Day);
        }
    };
    let first = Date::new(year.year(), first, 1).ok()?;
    between(first, first.checked_add((count - 1).months()).ok()?, Precision::Month)
}
