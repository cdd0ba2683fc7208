//! Lengths of time.

use std::fmt;

use jiff::Span;
use jiff::civil::Date;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Unit {
    Second,
    Minute,
    Hour,
    Day,
    Week,
    Month,
    Year,
}

/// Amounts of one or more units, from the largest unit down. A vague amount ("several") is `None`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Length(pub Vec<(Option<f64>, Unit)>);

impl Length {
    pub fn of(amount: impl Into<f64>, unit: Unit) -> Self {
        Self(vec![(Some(amount.into()), unit)])
    }

    pub fn smallest_unit(&self) -> Unit {
        self.0.last().map_or(Unit::Day, |&(_, unit)| unit)
    }

    pub fn is_vague(&self) -> bool {
        self.0.iter().any(|(amount, _)| amount.is_none())
    }

    /// Whether the day at its other end can be told without knowing the time of day.
    pub fn is_whole_days(&self) -> bool {
        self.0.iter().all(|&(amount, unit)| {
            unit >= Unit::Day || unit == Unit::Hour && amount.is_some_and(|hours| hours % 24.0 == 0.0)
        })
    }

    /// The day that lies this long after `date`, or before it if `sign` is negative.
    pub fn shift(&self, date: Date, sign: i8) -> Option<Date> {
        self.is_whole_days().then_some(())?;
        let (mut months, mut days) = (0.0, 0.0);
        for &(amount, unit) in &self.0 {
            match unit {
                Unit::Year => months += amount? * 12.0,
                Unit::Month => months += amount?,
                Unit::Week => days += amount? * 7.0,
                Unit::Day => days += amount?,
                _ => days += amount? / 24.0,
            }
        }
        let signed = |amount: f64| (amount * f64::from(sign)) as i64;
        let span = Span::new().try_months(signed(months)).ok()?.try_days(signed(days + months.fract() * 30.0)).ok()?;
        date.checked_add(span).ok().filter(|date| date.year() > 0)
    }
}

impl fmt::Display for Length {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("P")?;
        let mut within_day = false;
        for &(amount, unit) in &self.0 {
            if unit < Unit::Day && !within_day {
                within_day = true;
                f.write_str("T")?;
            }
            match amount {
                Some(amount) => write!(f, "{}", (amount * 100.0).round() / 100.0)?,
                None => f.write_str("X")?,
            }
            f.write_str(["S", "M", "H", "D", "W", "M", "Y"][unit as usize])?;
        }
        Ok(())
    }
}
