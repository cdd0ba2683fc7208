//! Known places on the calendar, each with its precision.

use std::fmt;

use jiff::ToSpan;
use jiff::civil::Date;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Grain {
    Day,
    Weekend,
    Week,
    Month,
    Season,
    Year,
}

/// A day, or a longer part of the calendar given by its first day.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Point {
    pub first: Date,
    pub grain: Grain,
}

impl Point {
    pub fn day(date: Date) -> Self {
        Self { first: date, grain: Grain::Day }
    }

    /// The week, month or year that holds `date`. With any other grain, `date` is the first day.
    pub fn around(date: Date, grain: Grain) -> Self {
        let first = match grain {
            Grain::Week => date.saturating_sub(date.weekday().to_monday_zero_offset().days()),
            Grain::Month => date.first_of_month(),
            Grain::Year => date.first_of_year(),
            Grain::Day | Grain::Weekend | Grain::Season => date,
        };
        Self { first, grain }
    }

    /// The day of a value such as `2024-05-03` or `2024-05-03TMO`.
    pub fn day_of_value(value: &str) -> Option<Date> {
        value.trim().split(['T', ' ']).next()?.parse().ok()
    }

    pub fn as_day(self) -> Option<Date> {
        (self.grain == Grain::Day).then_some(self.first)
    }

    pub fn last(self) -> Date {
        match self.grain {
            Grain::Day => self.first,
            Grain::Weekend => self.first.saturating_add(1.day()),
            Grain::Week => self.first.saturating_add(6.days()),
            Grain::Month => self.first.last_of_month(),
            Grain::Season => self.first.saturating_add(2.months()).last_of_month(),
            Grain::Year => self.first.last_of_year(),
        }
    }

    /// The days between `date` and the nearest day of this.
    pub fn distance(self, date: Date) -> i64 {
        date.clamp(self.first, self.last()).duration_since(date).as_hours().abs() / 24
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (year, month) = (self.first.year(), self.first.month());
        match self.grain {
            Grain::Day => write!(f, "{}", self.first),
            Grain::Weekend => write!(f, "{}-WE", self.first.strftime("%G-W%V")),
            Grain::Week => write!(f, "{}", self.first.strftime("%G-W%V")),
            Grain::Month => write!(f, "{year:04}-{month:02}"),
            Grain::Season => write!(f, "{year:04}-{}", season_code(month)),
            Grain::Year => write!(f, "{year:04}"),
        }
    }
}

/// TimeML's code for the season that holds a month.
pub(crate) fn season_code(month: i8) -> &'static str {
    ["WI", "SP", "SU", "FA"][month as usize / 3 % 4]
}
