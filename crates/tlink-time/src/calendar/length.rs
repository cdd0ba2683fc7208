//! Lengths of time.

use std::fmt;

use jiff::civil::Date;
use jiff::{Span, ToSpan};
use tlink_syntax::TimeUnit as Unit;

use super::{Period, Precision, Range};

const MOST_UNITS: usize = 4;
/// The letter of each unit in a value.
const LETTERS: [(Unit, char); 7] = [
    (Unit::Second, 'S'),
    (Unit::Minute, 'M'),
    (Unit::Hour, 'H'),
    (Unit::Day, 'D'),
    (Unit::Week, 'W'),
    (Unit::Month, 'M'),
    (Unit::Year, 'Y'),
];
/// In days, longer than any life.
const LONGEST: f64 = 73_000.0;

/// Amounts of one or more units, from the largest unit down. It prints as `P3W` or `PT36H`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Length {
    /// A vague amount ("several") is `None`.
    parts: [(Option<f32>, Unit); MOST_UNITS],
    count: usize,
}

impl Length {
    pub(crate) fn new(amount: Option<f64>, unit: Unit) -> Self {
        Self { parts: [(amount.map(|amount| amount as f32), unit); MOST_UNITS], count: 1 }
    }

    pub(crate) fn of(amount: impl Into<f64>, unit: Unit) -> Self {
        Self::new(Some(amount.into()), unit)
    }

    /// The same with an amount of a smaller unit.
    pub(crate) fn and(mut self, amount: Option<f64>, unit: Unit) -> Option<Self> {
        *self.parts.get_mut(self.count)? = (amount.map(|amount| amount as f32), unit);
        Some(Self { count: self.count + 1, ..self })
    }

    /// Reads what follows the `P` of a value.
    pub(super) fn parse(mut value: &str) -> Option<Self> {
        let (mut length, mut within_day) = (None::<Self>, false);
        while !value.is_empty() {
            if let Some(rest) = value.strip_prefix('T') {
                (value, within_day) = (rest, true);
            }
            let (amount, rest) = value.split_at(value.find(|c: char| !c.is_ascii_digit() && c != '.' && c != 'X')?);
            let amount = if amount == "X" { None } else { Some(amount.parse().ok()?) };
            let &(unit, _) =
                LETTERS.iter().find(|&&(unit, letter)| rest.starts_with(letter) && (unit < Unit::Day) == within_day)?;
            (length, value) =
                (Some(length.map_or(Some(Self::new(amount, unit)), |length| length.and(amount, unit))?), &rest[1..]);
        }
        length
    }

    fn parts(&self) -> &[(Option<f32>, Unit)] {
        &self.parts[..self.count]
    }

    pub(crate) fn smallest_unit(self) -> Unit {
        self.parts[self.count - 1].1
    }

    pub(crate) fn is_vague(self) -> bool {
        self.parts().iter().any(|(amount, _)| amount.is_none())
    }

    /// Whether the day at its other end can be told without knowing the time of day.
    pub(crate) fn is_whole_days(self) -> bool {
        self.parts().iter().all(|&(amount, unit)| {
            unit >= Unit::Day || unit == Unit::Hour && amount.is_some_and(|hours| hours % 24.0 == 0.0)
        })
    }

    /// Its months and its days, with `vague` for any amount that is.
    fn amounts(self, vague: Option<f32>) -> Option<(f64, f64)> {
        let (months, days) = self.parts().iter().try_fold((0.0, 0.0), |(months, days), &(amount, unit)| {
            let amount = f64::from(amount.or(vague)?);
            Some(match unit {
                Unit::Year => (months + amount * 12.0, days),
                Unit::Month => (months + amount, days),
                _ => (months, days + amount * [1.0, 60.0, 3600.0, 86_400.0, 604_800.0][unit as usize] / 86_400.0),
            })
        })?;
        (months * 30.0 + days < LONGEST).then_some((months, days))
    }

    /// The fewest and the most days that a writer may mean by it.
    pub fn days(self) -> Option<(i64, i64)> {
        let days = |vague| self.amounts(Some(vague)).map(|(months, days)| months * 30.44 + days);
        let slack = [0.0, 0.0, 0.0, 0.0, 3.0, 15.0, 182.0][self.smallest_unit() as usize];
        let (fewest, most) = (days(2.0)?, days(8.0)?);
        Some(if most == 0.0 { (0, 0) } else { ((fewest - slack).max(0.0) as i64, (most + slack).ceil() as i64) })
    }

    /// The day that lies this long after `date`, or before it if `sign` is negative.
    pub(crate) fn shift(self, date: Date, sign: i8) -> Option<Date> {
        let (months, days) = self.amounts(None)?;
        let signed = |amount: f64| (amount * f64::from(sign)) as i64;
        let span = Span::new().try_months(signed(months)).ok()?.try_days(signed(days + months.fract() * 30.0)).ok()?;
        date.checked_add(span).ok().filter(|date| date.year() > 0)
    }

    /// A closed range moved by it, and only as precise as its smallest unit.
    pub(crate) fn move_range(self, range: Range, sign: i8) -> Option<Range> {
        let (precision, slack) = match self.smallest_unit() {
            Unit::Year => (Precision::Year, 0),
            Unit::Month => (Precision::Month, 0),
            unit => (Precision::Day, 3 * i64::from(unit == Unit::Week)),
        };
        let side = |period: Period, day: Date, slack: i64| {
            Some(Period::new(self.shift(day, sign)?.checked_add(slack.days()).ok()?, period.precision.min(precision)))
        };
        let (earliest, latest) = (range.earliest?, range.latest?);
        Some(Range::new(Some(side(earliest, earliest.first, -slack)?), Some(side(latest, latest.last_day(), slack)?)))
    }
}

impl fmt::Display for Length {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("P")?;
        let mut within_day = false;
        for &(amount, unit) in self.parts() {
            if unit < Unit::Day && !std::mem::replace(&mut within_day, true) {
                f.write_str("T")?;
            }
            match amount {
                Some(amount) => write!(f, "{}", (f64::from(amount) * 100.0).round() / 100.0)?,
                None => f.write_str("X")?,
            }
            write!(f, "{}", LETTERS[unit as usize].1)?;
        }
        Ok(())
    }
}
