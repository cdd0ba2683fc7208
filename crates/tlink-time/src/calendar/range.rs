//! Ranges between two periods.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use jiff::ToSpan;
use jiff::civil::Date;

use super::{ParseError, Period, Precision, days_between};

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

    /// The days from its first to its last, if neither side is open.
    pub fn width(self) -> Option<i64> {
        self.days().map(|(first, last)| days_between(first, last))
    }

    /// Whether it lies wholly before a day, wholly after it, or neither.
    pub fn compare(self, day: Date) -> Ordering {
        Self::from(day).precedes(self).cmp(&self.precedes(day.into()))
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
    pub fn precedes(self, other: Self) -> bool {
        self.latest.zip(other.earliest).is_some_and(|(end, start)| end.last_day() < start.first_day())
    }
}

impl From<Date> for Range {
    fn from(day: Date) -> Self {
        Period::from(day).into()
    }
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
