//! What a time's TimeML value says of the calendar.

use jiff::ToSpan;
use jiff::civil::{Date, ISOWeekDate, Weekday};
use tlink_document::Entity;

use super::standing::property;
use super::{Period, Precision, Range};

/// A time that can place an event.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Value {
    /// A stretch of the calendar, closed on both sides.
    Date(Range),
    Length(Length),
}

impl Value {
    /// `None` for anything else: a frequency, a vague time, a value that is not TimeML, or an entity that is no time.
    pub(super) fn of(entity: &Entity, today: Option<Date>) -> Option<Self> {
        let class = property(&entity.properties, "Class").unwrap_or_default();
        if !is_time(entity) || ["SET", "QUANTIFIER"].iter().any(|other| other.eq_ignore_ascii_case(class)) {
            return None;
        }
        let today = today.map(|day| Self::Date(Period::from(day).into()));
        match property(&entity.properties, "Value").map(str::to_ascii_uppercase).as_deref() {
            Some("PRESENT_REF") => today,
            Some(value) if value.starts_with('P') => Length::parse(&value[1..]).map(Self::Length),
            Some(value) => calendar(value).map(Self::Date),
            None => today.filter(|_| entity.kind.eq_ignore_ascii_case("DOCTIME")),
        }
    }
}

pub(super) fn is_time(entity: &Entity) -> bool {
    ["TIMEX3", "DOCTIME", "SECTIONTIME"].iter().any(|kind| kind.eq_ignore_ascii_case(&entity.kind))
}

pub(super) fn is_event(entity: &Entity) -> bool {
    entity.kind.eq_ignore_ascii_case("EVENT")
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

/// A length of time, with the precision that its unit implies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Length {
    months: i64,
    days: i64,
    /// The days by which it may be out, either way.
    slack: i64,
    precision: Precision,
}

impl Length {
    /// Reads what follows the `P` of `P3W` or `PT36H`. The last unit sets the precision.
    fn parse(mut value: &str) -> Option<Self> {
        let (mut months, mut days, mut clock, mut grain) = (0.0, 0.0, false, None);
        while !value.is_empty() {
            if let Some(rest) = value.strip_prefix('T') {
                (value, clock) = (rest, true);
            }
            let (count, rest) = value.split_at(value.find(|c: char| !c.is_ascii_digit() && c != '.')?);
            let count: f64 = count.parse().ok()?;
            let (unit_months, unit_days, slack, precision) = match (clock, rest.as_bytes()[0]) {
                (false, b'Y') => (12.0, 0.0, 0, Precision::Year),
                (false, b'M') => (1.0, 0.0, 0, Precision::Month),
                (false, b'W') => (0.0, 7.0, 3, Precision::Day),
                (false, b'D') => (0.0, 1.0, 0, Precision::Day),
                (true, b'H') => (0.0, 1.0 / 24.0, 0, Precision::Day),
                (true, b'M') => (0.0, 1.0 / 1440.0, 0, Precision::Day),
                (true, b'S') => (0.0, 1.0 / 86400.0, 0, Precision::Day),
                _ => return None,
            };
            (months, days) = (months + count * unit_months, days + count * unit_days);
            (grain, value) = (Some((slack, precision)), &rest[1..]);
        }
        let (slack, precision) = grain?;
        // Longer than any life.
        (months < 2400.0 && days < 73000.0).then(|| Self {
            months: months.round() as i64,
            days: days.round() as i64,
            slack,
            precision,
        })
    }

    /// The range moved on by this length, or back if `sign` is -1. `None` if it is open or would leave the calendar.
    pub(super) fn shift(self, range: Range, sign: i64) -> Option<Range> {
        let side = |period: Period, day: fn(Period) -> Date, slack: i64| {
            let day = day(period).checked_add((sign * self.months).months()).ok()?;
            let day = day.checked_add((sign * self.days + slack).days()).ok().filter(|day| day.year() > 0)?;
            Some(Period::new(day, period.precision().min(self.precision)))
        };
        let earliest = side(range.earliest?, Period::first_day, -self.slack)?;
        Some(Range::new(Some(earliest), Some(side(range.latest?, Period::last_day, self.slack)?)))
    }
}
