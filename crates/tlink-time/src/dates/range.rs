//! Dates at a precision, and ranges between them.

use std::fmt;
use std::str::FromStr;

use jiff::ToSpan;
use jiff::civil::Date;

/// The dates within which something lies, both ends included. Either side may be open.
///
/// It prints and parses as in ISO 8601: `2024-03`, `2024-03-01/2024-03-07`, `../2024-03-01` or `2024/..`. With both
/// sides open it is the empty string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Range {
    /// It is no earlier than the first day of this period.
    pub earliest: Option<Period>,
    /// It is no later than the last day of this period.
    pub latest: Option<Period>,
}

impl Range {
    /// The range from `earliest` to `latest`.
    pub fn new(earliest: Option<Period>, latest: Option<Period>) -> Self {
        Self { earliest, latest }
    }

    /// The first and last day, if neither side is open.
    pub fn days(self) -> Option<(Date, Date)> {
        Some((self.earliest?.first_day(), self.latest?.last_day()))
    }

    /// One date that stands for the range: the day in its middle if it spans up to a week, the month if up to two
    /// months, and the year if up to a year. A wider or open range has none.
    pub fn estimate(self) -> Option<Period> {
        let (first, last) = self.days()?;
        let width = days_between(first, last);
        let precision = match width {
            0..=7 => Precision::Day,
            8..=62 => Precision::Month,
            63..=365 => Precision::Year,
            _ => return None,
        };
        Some(Period::new(first.checked_add((width / 2).days()).ok()?, precision))
    }

    /// Whether every day of this range is earlier than every day of the other.
    pub(super) fn precedes(self, other: Self) -> bool {
        self.latest.zip(other.earliest).is_some_and(|(end, start)| end.last_day() < start.first_day())
    }
}

pub(super) fn days_between(first: Date, last: Date) -> i64 {
    first.duration_until(last).as_hours() / 24
}

impl From<Period> for Range {
    fn from(period: Period) -> Self {
        Self::new(Some(period), Some(period))
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.earliest, self.latest) {
            (None, None) => Ok(()),
            (Some(earliest), None) => write!(f, "{earliest}/.."),
            (None, Some(latest)) => write!(f, "../{latest}"),
            (Some(earliest), Some(latest)) if earliest == latest => earliest.fmt(f),
            (Some(earliest), Some(latest)) => write!(f, "{earliest}/{latest}"),
        }
    }
}

impl FromStr for Range {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let side = |text: &str| match text.trim() {
            "" | ".." => Ok(None),
            text => text.parse().map(Some),
        };
        let (earliest, latest) = text.split_once('/').unwrap_or((text, text));
        let range = Self::new(side(earliest)?, side(latest)?);
        if range.precedes(range) { Err(ParseError::Range) } else { Ok(range) }
    }
}

/// A year, a month or a day. It prints and parses as `2024`, `2024-03` or `2024-03-15`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Period {
    first_day: Date,
    precision: Precision,
}

impl Period {
    /// The year, month or day in which `day` falls.
    pub fn new(day: Date, precision: Precision) -> Self {
        let first_day = match precision {
            Precision::Year => day.first_of_year(),
            Precision::Month => day.first_of_month(),
            Precision::Day => day,
        };
        Self { first_day, precision }
    }

    /// Its first day.
    pub fn first_day(self) -> Date {
        self.first_day
    }

    /// Its last day.
    pub fn last_day(self) -> Date {
        match self.precision {
            Precision::Year => self.first_day.last_of_year(),
            Precision::Month => self.first_day.last_of_month(),
            Precision::Day => self.first_day,
        }
    }

    /// Whether it is a year, a month or a day.
    pub fn precision(self) -> Precision {
        self.precision
    }
}

impl From<Date> for Period {
    fn from(day: Date) -> Self {
        Self::new(day, Precision::Day)
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let day = self.first_day;
        match self.precision {
            Precision::Year => write!(f, "{:04}", day.year()),
            Precision::Month => write!(f, "{:04}-{:02}", day.year(), day.month()),
            Precision::Day => day.fmt(f),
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
        let day = [text, padding].concat().parse().map_err(|_| ParseError::Range)?;
        Ok(Self::new(day, precision))
    }
}

/// The unit in which a date is known, from coarse to fine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Precision {
    /// As in `2024`.
    Year,
    /// As in `2024-03`.
    Month,
    /// As in `2024-03-15`.
    Day,
}

/// A text that is not the printed form of its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseError {
    /// Not a [`Period`] or a [`Range`].
    #[error("expected a date such as 2024-03 or 2024-03-15, or a range such as 2024-03/2024-05 or ../2024")]
    Range,
    /// Not a [`Basis`](super::Basis).
    #[error("expected stated, duration, occurred, ongoing, order, note-date or unknown")]
    Basis,
}
