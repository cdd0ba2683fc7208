//! The date of a note, as people and spreadsheets spell it.

use jiff::civil::Date;
use tlink_document::Document;

use crate::{DateOrder, Error, Parsed, ReadOptions, Result, Severity};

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

/// How databases and statistics programs write an empty cell.
const MISSING: [&str; 9] = ["null", "na", "n/a", "nan", "nat", "none", "\\n", ".", "-"];

/// The day with which an ISO date or time starts.
pub(crate) fn iso_day(value: &str) -> Option<&str> {
    let (day, time) = value.trim().split_at_checked(10)?;
    let dashed = day.as_bytes()[4] == b'-' && day.as_bytes()[7] == b'-';
    (dashed && day.parse::<Date>().is_ok() && (time.is_empty() || time.starts_with(['T', ' ']))).then_some(day)
}

/// The day that a document's DOCTIME entity gives.
pub(crate) fn doctime(document: &Document) -> Option<&str> {
    let mut times = document.entities.iter().filter(|entity| entity.kind == "DOCTIME");
    times.find_map(|entity| iso_day(entity.properties.get("Value")?))
}

/// Reads the dates of one file, which are taken to share an order.
pub(crate) struct Dates {
    given: Option<DateOrder>,
    refuses_bad: bool,
    /// Whether a date so far could only be day first, and whether one could only be month first.
    seen: [bool; 2],
}

#[derive(Debug, PartialEq)]
enum Fault {
    Unreadable,
    Ambiguous,
}

impl Dates {
    pub fn new(options: &ReadOptions) -> Self {
        Self { given: options.date_order, refuses_bad: options.refuse_bad_dates, seen: [false; 2] }
    }

    /// Takes note of a date further on, which may settle the order of those before it.
    pub fn preview(&mut self, value: &str) {
        // Any fault is reported when the date's turn comes.
        self.parse(value).ok();
    }

    /// Sets the document's date. A date identifies a patient, so no message repeats it.
    pub fn set(&mut self, value: &str, parsed: &mut Parsed) -> Result<()> {
        if value.trim().is_empty() {
            return Ok(());
        }
        let fault = match self.parse(value) {
            Ok(day) => {
                parsed.document.date = Some(day.to_string());
                return Ok(());
            }
            // Excel, its older Mac versions and SAS each count days from a different year.
            Err(Fault::Unreadable) if value.trim().parse::<f64>().is_ok_and(|days| (1e4..1e5).contains(&days)) => {
                "is a count of days, so format its column as a date and save again"
            }
            Err(Fault::Unreadable) if self.given.is_some() => {
                "is not a day, a month and a year in the order that --date-order gives"
            }
            Err(Fault::Unreadable) => "is not a day, a month and a year",
            Err(Fault::Ambiguous) => {
                let message = "the order of day and month in the date is ambiguous: give --date-order dmy, mdy or ymd";
                return Err(Error::invalid(&parsed.path, parsed.line, message));
            }
        };
        if !self.refuses_bad {
            parsed.report_at(Severity::Warning, None, None, format!("the date is left out: it {fault}"));
        } else if !MISSING.iter().any(|missing| missing.eq_ignore_ascii_case(value.trim())) {
            return Err(Error::invalid(
                &parsed.path,
                parsed.line,
                format!("the date of {:?} {fault}", parsed.document.id),
            ));
        }
        Ok(())
    }

    fn parse(&mut self, value: &str) -> Result<Date, Fault> {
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
        let year_first = self.given == Some(DateOrder::YearFirst);
        match (month.as_deref(), &numbers[..]) {
            (Some(month), &[a, b]) if a.len() == 4 || (year_first && b.len() < 4) => day(a, month, b),
            (Some(month), &[a, b]) => day(b, month, a),
            (None, &[a, ..]) if matches!(a.len(), 8 | 12 | 14) => match self.given {
                Some(DateOrder::DayFirst) => day(&a[..4], &a[4..6], &a[6..8]).or(day(&a[4..8], &a[2..4], &a[..2])),
                Some(DateOrder::MonthFirst) => day(&a[..4], &a[4..6], &a[6..8]).or(day(&a[4..8], &a[..2], &a[2..4])),
                _ => day(&a[..4], &a[4..6], &a[6..8]),
            },
            (None, &[a, b, c]) if a.len() == 4 || year_first => day(a, b, c),
            (None, &[a, b, c]) => self.choose(day(c, b, a), day(c, a, b), c.len() == 2 && day(a, b, c).is_ok()),
            _ => Err(Fault::Unreadable),
        }
    }

    fn choose(&mut self, dmy: Result<Date, Fault>, mdy: Result<Date, Fault>, or_ymd: bool) -> Result<Date, Fault> {
        match self.given {
            Some(DateOrder::MonthFirst) => return mdy,
            Some(_) => return dmy,
            None if or_ymd => return Err(Fault::Ambiguous),
            None if dmy == mdy => return dmy,
            None => {}
        }
        self.seen[0] |= mdy.is_err();
        self.seen[1] |= dmy.is_err();
        match self.seen {
            [true, false] => dmy,
            [false, true] => mdy,
            _ => Err(Fault::Ambiguous),
        }
    }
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

fn day(year: &str, month: &str, day: &str) -> Result<Date, Fault> {
    let date = || {
        let year = match (year.len(), year.parse::<i16>().ok()?) {
            // POSIX's rule for two digits.
            (2, year) => year + if year < 69 { 2000 } else { 1900 },
            (4, year) => year,
            _ => return None,
        };
        Date::new(year, month.parse().ok()?, day.parse().ok()?).ok()
    };
    date().ok_or(Fault::Unreadable)
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    fn reading(date_order: Option<DateOrder>) -> Dates {
        Dates::new(&ReadOptions { date_order, ..Default::default() })
    }

    #[test]
    fn reads_the_usual_spellings() {
        for value in [
            "2024-05-13",
            " 2024-05-13 10:30:00",
            "2024-05-13T23:30:00+02:00",
            "2024/5/13",
            "20240513",
            "20240513103000",
            "13/05/2024",
            "13.5.2024 10:30",
            "5/13/2024 9:05 AM",
            "13 May 2024",
            "13-May-24",
            "13MAY2024:10:30:00",
            "Monday, May 13th, 2024",
            "Mon May 13 10:30:00 2024",
            "2024年5月13日",
        ] {
            assert_eq!(reading(None).parse(value), Ok(date(2024, 5, 13)), "{value}");
        }
    }

    #[test]
    fn never_guesses_an_order() {
        for value in ["01/02/2024", "13/05/24"] {
            assert_eq!(reading(None).parse(value), Err(Fault::Ambiguous), "{value}");
        }
        for value in ["2024-02-30", "45425", "May 2024", "unknown", "13/13/2024", "2024-05 10:30"] {
            assert_eq!(reading(None).parse(value), Err(Fault::Unreadable), "{value}");
        }
        assert_eq!(reading(Some(DateOrder::DayFirst)).parse("01/02/24"), Ok(date(2024, 2, 1)));
        assert_eq!(reading(Some(DateOrder::MonthFirst)).parse("01/02/24"), Ok(date(2024, 1, 2)));
        assert_eq!(reading(Some(DateOrder::YearFirst)).parse("01/02/24"), Ok(date(2001, 2, 24)));
    }

    #[test]
    fn one_clear_date_settles_the_file_until_another_disagrees() {
        let mut dates = reading(None);
        dates.preview("25/12/2023");
        assert_eq!(dates.parse("01/02/2024"), Ok(date(2024, 2, 1)));
        assert_eq!(dates.parse("12/25/2023"), Err(Fault::Ambiguous));
    }
}
