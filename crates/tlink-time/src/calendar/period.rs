//! A day, or a longer part of the calendar.

use std::fmt;
use std::str::FromStr;

use jiff::ToSpan;
use jiff::civil::Date;

use super::ParseError;

/// A day, or a longer part of the calendar. It prints as TimeML does, and parses from `2024`, `2024-03` or `2024-03-15`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Period {
    pub(crate) first: Date,
    pub(crate) precision: Precision,
}

/// The unit in which a date is known, from coarse to fine. The sides of a [`Range`](super::Range) are years, months or days.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Precision {
    /// As in `2024`.
    Year,
    /// As in `2024-SP`.
    Season,
    /// As in `2024-03`.
    Month,
    /// As in `2024-W11`.
    Week,
    /// As in `2024-W11-WE`.
    Weekend,
    /// As in `2024-03-15`.
    Day,
}

impl Period {
    /// The year, month, week or day in which `day` falls. A season or a weekend starts on `day`.
    pub fn new(day: Date, precision: Precision) -> Self {
        let first = match precision {
            Precision::Year => day.first_of_year(),
            Precision::Month => day.first_of_month(),
            Precision::Week => day.saturating_sub(day.weekday().to_monday_zero_offset().days()),
            Precision::Season | Precision::Weekend | Precision::Day => day,
        };
        Self { first, precision }
    }

    /// Its first day.
    pub fn first_day(self) -> Date {
        self.first
    }

    /// Its last day.
    pub fn last_day(self) -> Date {
        match self.precision {
            Precision::Year => self.first.last_of_year(),
            Precision::Season => self.first.saturating_add(2.months()).last_of_month(),
            Precision::Month => self.first.last_of_month(),
            Precision::Week => self.first.saturating_add(6.days()),
            Precision::Weekend => self.first.saturating_add(1.day()),
            Precision::Day => self.first,
        }
    }

    /// Its unit.
    pub fn precision(self) -> Precision {
        self.precision
    }

    /// The day, if it is one.
    pub fn as_day(self) -> Option<Date> {
        (self.precision == Precision::Day).then_some(self.first)
    }

    /// The days between `date` and the nearest day of this.
    pub fn distance(self, date: Date) -> i64 {
        days_between(date, date.clamp(self.first, self.last_day())).abs()
    }
}

/// The days from one to another, which are negative if that is the earlier.
pub fn days_between(first: Date, last: Date) -> i64 {
    first.duration_until(last).as_hours() / 24
}

/// TimeML's code for the season that holds a month.
pub(crate) fn season_code(month: i8) -> &'static str {
    ["WI", "SP", "SU", "FA"][month as usize / 3 % 4]
}

impl From<Date> for Period {
    fn from(day: Date) -> Self {
        Self::new(day, Precision::Day)
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (year, month) = (self.first.year(), self.first.month());
        match self.precision {
            Precision::Year => write!(f, "{year:04}"),
            Precision::Season => write!(f, "{year:04}-{}", season_code(month)),
            Precision::Month => write!(f, "{year:04}-{month:02}"),
            Precision::Week => write!(f, "{}", self.first.strftime("%G-W%V")),
            Precision::Weekend => write!(f, "{}-WE", self.first.strftime("%G-W%V")),
            Precision::Day => self.first.fmt(f),
        }
    }
}

impl FromStr for Period {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let (padding, precision) = match text.len() {
            4 => ("-01-01", Precision::Year),
            7 => ("-01", Precision::Month),
            10 => ("", Precision::Day),
            _ => return Err(ParseError::Range),
        };
        Ok(Self::new(tlink_document::clinical::iso_day(&[text, padding].concat()).ok_or(ParseError::Range)?, precision))
    }
}
