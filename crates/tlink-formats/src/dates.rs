//! The date of a note, as people and spreadsheets spell it.

use std::path::Path;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use tlink_document::Document;
use tlink_document::clinical::{is_missing, iso_day};

use crate::{DateOrder, Error, Parsed, ReadOptions, Result};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

const ORDERS: [DateOrder; 3] = [DateOrder::DayFirst, DateOrder::MonthFirst, DateOrder::YearFirst];

/// All the dates of a file, which are read only if they are needed.
pub(crate) type Values = Box<dyn Iterator<Item = String> + Send>;

/// Reads the dates of one file, which are taken to share an order.
pub(crate) struct Dates {
    given: Option<DateOrder>,
    /// For each of [`ORDERS`], whether every date so far allows it.
    possible: [bool; 3],
    ahead: Option<Values>,
    /// Whether there were dates to look ahead to. If those settle nothing, nothing will.
    has_looked: bool,
}

/// Reads the days that a person or a spreadsheet wrote in one table.
pub struct TypedDates(Dates);

impl TypedDates {
    /// Between them, `all` the table's dates show the order of day and month.
    pub fn new(all: Vec<String>, options: &ReadOptions) -> Self {
        Self(Dates::new(options, Some(Box::new(all.into_iter()))))
    }

    /// One of them. The path and the line are for the message.
    pub fn day(&mut self, value: &str, path: &Path, line: usize) -> Result<Date> {
        self.0.read(value, path, Some(line))
    }
}

/// What a value may mean.
#[derive(Debug, PartialEq)]
enum Spelling {
    Day(Date),
    /// A day for each of [`ORDERS`] in which the figures make one.
    Figures([Option<Date>; 3]),
}

impl Dates {
    pub fn new(options: &ReadOptions, ahead: Option<Values>) -> Self {
        let possible = ORDERS.map(|order| options.date_order.is_none_or(|given| given == order));
        Self { given: options.date_order, possible, ahead, has_looked: false }
    }

    /// Sets the document's date, and the order that the file has shown. A date identifies a patient, so no message
    /// repeats it.
    pub fn set(&mut self, value: &str, parsed: &mut Parsed) -> Result<()> {
        if !is_missing(value) {
            parsed.document.date = Some(self.read(value, &parsed.path, parsed.line)?.to_string());
        }
        let mut orders = ORDERS.into_iter().zip(self.possible).filter(|order| order.1).map(|order| order.0);
        if let (Some(order @ (DateOrder::DayFirst | DateOrder::MonthFirst)), None) = (orders.next(), orders.next()) {
            parsed.document.date_order = Some(order);
        }
        Ok(())
    }

    fn read(&mut self, value: &str, path: &Path, line: Option<usize>) -> Result<Date> {
        let invalid = |fault: &str| Error::invalid(path, line, format!("the date {fault}"));
        let days = match parse(value, self.given) {
            Some(Spelling::Day(day)) => return Ok(day),
            Some(Spelling::Figures(days)) => days,
            // Excel, its older Mac versions and SAS each count days from a different year.
            None if value.trim().parse::<f64>().is_ok_and(|days| (1e4..1e5).contains(&days)) => {
                return Err(invalid("is a count of days, so format its column as a date and save again"));
            }
            None => return Err(invalid("is not a day, a month and a year")),
        };
        if !self.narrow(days) {
            return Err(match self.given {
                Some(_) => invalid("is not a day, a month and a year in the order that --date-order gives"),
                None => invalid(
                    "has its day and month in another order than others in this file, so none can be trusted: write \
                     them all one way, or give --date-order to read those that fit it",
                )
                .fatal(),
            });
        }
        if let Some(mut ahead) = self.ahead.take() {
            self.has_looked = true;
            while self.possible.iter().filter(|&&is_possible| is_possible).count() > 1
                && let Some(value) = ahead.next()
            {
                if let Some(Spelling::Figures(days)) = parse(&value, None) {
                    self.narrow(days);
                }
            }
        }
        let mut readings =
            Vec::from_iter(days.into_iter().zip(self.possible).filter_map(|(day, is)| day.filter(|_| is)));
        readings.dedup();
        let ambiguous =
            invalid("is ambiguous, as its day and month could be either way round: give --date-order dmy, mdy or ymd");
        match readings[..] {
            [day] => Ok(day),
            _ => Err(if self.has_looked { ambiguous.fatal() } else { ambiguous }),
        }
    }

    /// Keeps the orders in which a date can be read, and gives false if that would leave none.
    fn narrow(&mut self, days: [Option<Date>; 3]) -> bool {
        let possible: [bool; 3] = std::array::from_fn(|order| self.possible[order] && days[order].is_some());
        if possible.contains(&true) {
            self.possible = possible;
        }
        possible.contains(&true)
    }
}

/// The document's date, unless a DOCTIME among its entities gives the same.
pub(crate) fn own(document: &Document) -> Option<&str> {
    document.date.as_deref().filter(|&date| document.doctime().is_none_or(|day| Some(day) != iso_day(date)))
}

/// Whether a cell is a date, in any order.
pub(crate) fn is_day(value: &str) -> bool {
    value.len() < 40 && parse(value, None).is_some()
}

fn parse(value: &str, given: Option<DateOrder>) -> Option<Spelling> {
    let value = value.to_lowercase();
    let (mut numbers, mut month) = (Vec::new(), None);
    for word in value.split(|c: char| !c.is_alphanumeric() && c != ':').flat_map(split_digits) {
        // The rest is a time and a zone.
        if numbers.len() + usize::from(month.is_some()) == 3 {
            break;
        } else if word.bytes().all(|byte| byte.is_ascii_digit()) {
            numbers.push(word);
        } else if word.len() >= 3 && month.is_none() {
            month = MONTHS.iter().position(|name| name.starts_with(word)).map(|index| (index + 1).to_string());
        }
    }
    let year_first = given == Some(DateOrder::YearFirst);
    let day = match (month.as_deref(), &numbers[..]) {
        (Some(month), &[a, b]) if a.len() == 4 || (year_first && b.len() < 4) => day(a, month, b),
        (Some(month), &[a, b]) => day(b, month, a),
        // pandas writes a date in JSON as milliseconds since 1970.
        (None, &[a]) if a.len() == 13 => {
            Some(TimeZone::UTC.to_datetime(Timestamp::from_millisecond(a.parse().ok()?).ok()?).date())
        }
        (None, &[a, ..]) if matches!(a.len(), 8 | 12 | 14) => day(&a[..4], &a[4..6], &a[6..8]).or(match given {
            Some(DateOrder::DayFirst) => day(&a[4..8], &a[2..4], &a[..2]),
            Some(DateOrder::MonthFirst) => day(&a[4..8], &a[..2], &a[2..4]),
            _ => None,
        }),
        (None, &[a, b, c]) if a.len() == 4 => day(a, b, c),
        (None, &[a, b, c]) => {
            // 28/06/24 is no day of 1928.
            let ymd = day(a, b, c).filter(|day| c.len() <= 2 && (year_first || !(1900..1932).contains(&day.year())));
            let days = [day(c, b, a), day(c, a, b), ymd];
            return days.iter().any(Option::is_some).then_some(Spelling::Figures(days));
        }
        _ => None,
    };
    day.map(Spelling::Day)
}

/// Parts `03may2024` and `3rd` where digits meet letters, and leaves out a time such as `10:30` in `03t10:30`.
fn split_digits(word: &str) -> impl Iterator<Item = &str> {
    let numeric = |byte: &u8| byte.is_ascii_digit() || *byte == b':';
    let parts = word.as_bytes().chunk_by(move |a, b| numeric(a) == numeric(b));
    // SAS writes `03MAY2024:10:30:00`.
    parts.filter_map(|part| str::from_utf8(part).ok()).filter_map(|part| match part.split_once(':') {
        Some((year, _)) => (year.len() == 4).then_some(year),
        None => Some(part),
    })
}

fn day(year: &str, month: &str, day: &str) -> Option<Date> {
    let date = |year| Date::new(year, month.parse().ok()?, day.parse().ok()?).ok();
    match (year.len(), year.parse::<i16>().ok()?) {
        (2, year) => {
            // It is already tomorrow somewhere.
            let latest = TimeZone::UTC.to_datetime(Timestamp::now()).date().saturating_add(1.day());
            date(2000 + year).filter(|&date| date <= latest).or_else(|| date(1900 + year))
        }
        (4, year) => date(year),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn reads_the_usual_spellings() {
        for value in [
            "2024-05-13",
            " 2024-05-13 10:30:00",
            "2024-05-13T23:30:00+02:00",
            "2024/5/13",
            "20240513",
            "20240513103000",
            "1715558400000",
            "13 May 2024",
            "13-May-24",
            "13MAY2024:10:30:00",
            "Monday, May 13th, 2024",
            "Mon May 13 10:30:00 2024",
            "2024年5月13日",
        ] {
            assert_eq!(parse(value, None), Some(Spelling::Day(date(2024, 5, 13))), "{value}");
        }
        assert_eq!(parse("13.5.2024 10:30", None), Some(Spelling::Figures([Some(date(2024, 5, 13)), None, None])));
        assert_eq!(parse("5/13/2024 9:05 AM", None), Some(Spelling::Figures([None, Some(date(2024, 5, 13)), None])));
        for value in ["2024-02-30", "45425", "May 2024", "unknown", "13/13/2024", "2024-05 10:30"] {
            assert_eq!(parse(value, None), None, "{value}");
        }
    }

    #[test]
    fn a_year_of_two_digits_is_never_in_the_future() {
        let next = TimeZone::UTC.to_datetime(Timestamp::now()).year() + 1;
        assert_eq!(parse(&format!("3-Jun-{:02}", next % 100), None), Some(Spelling::Day(date(next - 100, 6, 3))));
    }
}
