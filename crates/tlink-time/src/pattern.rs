//! Names that come round again ("Tuesday", "3 May", "spring"), and the choice among their occurrences.

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};

use tlink_syntax::Season;

use crate::calendar::{Period, Precision, season_code};

/// How many weeks, months or years are searched on each side. A weekday meets a day of the month within 14 months.
const CYCLES: i16 = 14;
/// In days. A weekday that fits only a more distant year is more likely a slip.
const HALF_YEAR: i64 = 183;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pattern {
    Year,
    Season(Season),
    Month(i8),
    MonthDay(i8, i8),
    DayOfMonth(i8),
    Weekday(i8),
    Weekend,
    /// A month, which of its weeks (from the end if negative), and a weekday.
    NthWeekday(i8, i8, Weekday),
    Easter,
}

/// Which occurrence is meant, seen from a given day.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Occurrence {
    /// The latest that has begun.
    Past,
    /// The latest that is over.
    Last,
    /// The first that is not over.
    Future,
    /// The first that has not begun.
    Coming,
    /// The same, but a weekday is that of the following week.
    Next,
    /// The nearest, but a weekday is that of the same week.
    This,
    Nearest,
}

impl Pattern {
    /// The occurrence in a year, if the pattern is yearly and there is one.
    pub fn in_year(self, year: i16) -> Option<Period> {
        let period = |month, day, precision| Some(Period { first: Date::new(year, month, day).ok()?, precision });
        match self {
            Self::Year => period(1, 1, Precision::Year),
            Self::Season(season) => period(season as i8, 1, Precision::Season),
            Self::Month(month) => period(month, 1, Precision::Month),
            Self::MonthDay(month, day) => period(month, day, Precision::Day),
            Self::NthWeekday(month, nth, weekday) => {
                Date::new(year, month, 1).ok()?.nth_weekday_of_month(nth, weekday).ok().map(Period::from)
            }
            Self::Easter => easter(year).map(Period::from),
            Self::DayOfMonth(_) | Self::Weekday(_) | Self::Weekend => None,
        }
    }

    /// The occurrence so many weeks, months or years from the one that holds `date`.
    pub fn occurrence(self, date: Date, cycles: i16) -> Option<Period> {
        let weekday = |weekday: i8| {
            Period::new(date, Precision::Week).first.checked_add((cycles * 7 + i16::from(weekday) - 1).days()).ok()
        };
        match self {
            Self::Weekday(number) => weekday(number).map(Period::from),
            Self::Weekend => weekday(6).map(|first| Period { first, precision: Precision::Weekend }),
            Self::DayOfMonth(day) => {
                let month = date.first_of_month().checked_add(cycles.months()).ok()?;
                Date::new(month.year(), month.month(), day).ok().map(Period::from)
            }
            _ => self.in_year(date.year() + cycles),
        }
    }

    /// The occurrence that `occurrence` picks from `date`. One nearby that has the stated weekday comes first.
    pub fn choose(self, date: Date, occurrence: Occurrence, weekday: Option<i8>) -> Option<Period> {
        let all = (-CYCLES..=CYCLES).filter_map(|cycles| self.occurrence(date, cycles));
        let reach = if self.is_yearly() { HALF_YEAR } else { 31 * i64::from(CYCLES) };
        let agrees = |period: &Period| {
            Some(period.first.weekday().to_monday_one_offset()) == weekday && period.distance(date) <= reach
        };
        if weekday.is_some()
            && let Some(period) = all.clone().filter(agrees).min_by_key(|period| period.distance(date))
        {
            return Some(period);
        }
        let mut all = all;
        // On a Tuesday, a writer who means the same day says "today".
        let weekly = matches!(self, Self::Weekday(_));
        match occurrence {
            Occurrence::Next if weekly => self.occurrence(date, 1),
            Occurrence::This if weekly => self.occurrence(date, 0),
            Occurrence::Past if !weekly => all.rfind(|period| period.first <= date),
            Occurrence::Future if !weekly => all.find(|period| period.last_day() >= date),
            Occurrence::Past | Occurrence::Last => all.rfind(|period| period.last_day() < date),
            Occurrence::Future | Occurrence::Coming | Occurrence::Next => all.find(|period| period.first > date),
            Occurrence::This | Occurrence::Nearest => all.min_by_key(|period| period.distance(date)),
        }
    }

    pub fn is_yearly(self) -> bool {
        !matches!(self, Self::DayOfMonth(_) | Self::Weekday(_) | Self::Weekend)
    }

    /// The value when nothing tells which occurrence is meant, or `None` if no year has one.
    pub fn partial(self) -> Option<String> {
        const LEAP_YEAR: i16 = 2000;
        Some(match self {
            Self::Year => "XXXX".to_owned(),
            Self::Season(season) => format!("XXXX-{}", season_code(season as i8)),
            Self::Month(month) => format!("XXXX-{month:02}"),
            Self::MonthDay(month, day) => self.in_year(LEAP_YEAR).map(|_| format!("XXXX-{month:02}-{day:02}"))?,
            Self::DayOfMonth(day) => format!("XXXX-XX-{day:02}"),
            Self::Weekday(weekday) => format!("XXXX-WXX-{weekday}"),
            Self::Weekend => "XXXX-WXX-WE".to_owned(),
            Self::NthWeekday(month, ..) => format!("XXXX-{month:02}-XX"),
            Self::Easter => "XXXX-XX-XX".to_owned(),
        })
    }
}

/// Western Easter Sunday: the Sunday after the Paschal full moon, which follows from the year's Gregorian epact.
fn easter(year: i16) -> Option<Date> {
    let (golden, century) = (year % 19 + 1, year / 100 + 1);
    let epact = (11 * golden + 20 + (8 * century + 5) / 25 - 5 - (3 * century / 4 - 12)).rem_euclid(30);
    let epact = epact + i16::from(epact == 24 || epact == 25 && golden > 11);
    let full_moon = Date::new(year, 3, 21).ok()?.checked_add((23 - epact).rem_euclid(30).days()).ok()?;
    full_moon.nth_weekday(1, Weekday::Sunday).ok()
}
