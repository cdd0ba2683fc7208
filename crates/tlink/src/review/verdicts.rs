//! Tables with a date for each patient and concept: a review's verdicts, one that a person typed, or tlink's own.

use std::collections::HashMap;
use std::path::Path;

use tlink_chart::Review;
use tlink_document::clinical::is_missing;
use tlink_formats::ReadOptions;
use tlink_formats::table::{Row, Table, TypedDates, heading_key, unguarded};
use tlink_time::dates::Period;

use crate::{Episodes, Error, Result};

const PATIENT: &[&str] = &["patient", "patientid", "personid", "subjectid", "mrn"];
const CONCEPT: &[&str] = &["concept", "conceptname", "term"];
const FIRST: &[&str] = &["first", "firstseen", "firstdate", "start", "startdate", "onset"];
const LAST: &[&str] = &["last", "lastdate"];

/// One row.
#[derive(Clone, Debug)]
pub(crate) struct Verdict {
    pub line: usize,
    pub review: Review,
    /// Whether the reviewer could not tell, or has not looked yet.
    pub is_open: bool,
    /// How many pairs of a patient and a concept it stands for.
    pub weight: f64,
    /// The part of the population that it was drawn from. Empty if it was not drawn.
    pub stratum: String,
    /// In tlink's own tables, the basis of the first date.
    pub basis: String,
    /// In a table of episodes, whether it is the second or later.
    pub is_later: bool,
}

impl Verdict {
    /// What two tables' rows for one thing have in common.
    pub fn key(&self) -> (String, String) {
        (self.review.patient.clone(), Episodes::key(&self.review.concept))
    }
}

fn column(names: &[String], wanted: &[&str]) -> Option<usize> {
    wanted.iter().find_map(|wanted| names.iter().position(|name| heading_key(name) == *wanted))
}

fn open(path: &Path, reading: &ReadOptions) -> Result<Option<(Table, Vec<String>)>> {
    let merit =
        |names: &[String]| [PATIENT, CONCEPT, FIRST].iter().all(|own| column(names, own).is_some()).then_some(());
    let table = Table::open(path, reading.encoding, reading.quoting, merit)?;
    Ok(table.header().map(Row::names).map(|names| (table, names)))
}

/// Whether the file is a table with the columns `patient`, `concept` and `first`.
pub fn is_verdicts(path: &Path, reading: &ReadOptions) -> bool {
    path.is_file() && open(path, reading).is_ok_and(|table| table.is_some())
}

/// Every row, or an error that names the first that cannot be read. No message repeats a cell.
pub(crate) fn read_verdicts(path: &Path, reading: &ReadOptions) -> Result<Vec<Verdict>> {
    let lacking = || Error::data(format_args!("{}: expected a header with patient, concept and first", path.display()));
    let ((mut table, names), mut rows) = (open(path, reading)?.ok_or_else(lacking)?, Vec::new());
    while let Some(row) = table.next_row()? {
        if row.filled() > 0 && row.names() != names {
            // People leave off the empty cells at the end of a row.
            (row.width() > names.len()).then(|| table.check_row(&row, None)).transpose()?;
            rows.push(row);
        }
    }
    let cell = |row: &Row, wanted: &[&str]| -> Result<String> {
        Ok(column(&names, wanted)
            .map(|at| table.text(row, at))
            .transpose()?
            .map_or("", |own| unguarded(own.trim()))
            .into())
    };
    let all = rows.iter().flat_map(|row| [FIRST, LAST].map(|wanted| cell(row, wanted))).collect::<Result<Vec<_>>>()?;
    let (mut dates, mut lines, mut verdicts) = (TypedDates::new(all, reading), HashMap::new(), Vec::new());
    for row in &rows {
        let refuse = |why: &str| Error::data(format_args!("{}:{}: {why}", path.display(), row.line));
        let (said, first) = (cell(row, &["verdict"])?.to_lowercase(), cell(row, FIRST)?.to_lowercase());
        let is_unsure = matches!(first.as_str(), "?" | "unknown" | "unsure" | "cannot tell");
        let mut period = |cell: &str| -> Result<Option<Period>> {
            let is_blank = is_missing(cell) || matches!(cell, "never" | "no" | "unknown" | "unsure" | "cannot tell");
            let period = || coarse(cell).map_or_else(|| dates.day(cell, path, row.line).map(Period::from), Ok);
            Ok((!is_blank).then(period).transpose()?)
        };
        let mut review = Review::new(cell(row, PATIENT)?, cell(row, CONCEPT)?, true);
        (review.first, review.last) = (period(&first)?, period(&cell(row, LAST)?)?);
        let has_date = review.first.or(review.last).is_some();
        let is_open = match said.as_str() {
            "" => !has_date && (is_unsure || column(&names, &["verdict"]).is_some()),
            "unsure" => true,
            "never" if has_date => return Err(refuse("the verdict is never, and yet the row has a date")),
            "accepted" | "corrected" | "never" => false,
            _ => return Err(refuse("expected the verdict accepted, corrected, never or unsure")),
        };
        review.happened = has_date || said == "corrected";
        if review.patient.is_empty() || review.concept.is_empty() {
            return Err(refuse("the patient or the concept is empty: name both in every row"));
        } else if review.first.zip(review.last).is_some_and(|(first, last)| last.last_day() < first.first_day()) {
            return Err(refuse("the last date is before the first"));
        }
        let weight = Some(cell(row, &["weight"])?.replace(',', "."))
            .filter(|own| !own.is_empty())
            .map_or(Ok(1.0), |own| own.parse::<f64>());
        let verdict = Verdict {
            line: row.line,
            review,
            is_open,
            weight: weight
                .ok()
                .filter(|own| own.is_finite() && *own > 0.0)
                .ok_or_else(|| refuse("expected a weight above 0"))?,
            stratum: cell(row, &["stratum"])?.to_lowercase(),
            basis: cell(row, &["firstbasis", "startbasis"])?.to_lowercase(),
            is_later: !matches!(cell(row, &["episode"])?.as_str(), "" | "1"),
        };
        let earlier = (!verdict.is_later).then(|| lines.insert(verdict.key(), row.line)).flatten();
        if let Some(earlier) = earlier {
            return Err(refuse(&format!("line {earlier} has the same patient and concept: keep one")));
        }
        verdicts.push(verdict);
    }
    verdicts.retain(|verdict| !verdict.is_later);
    Ok(verdicts)
}

/// A year or a month, as `2024`, `2024-03`, `03/2024` or `March 2024`.
fn coarse(cell: &str) -> Option<Period> {
    let written = || {
        tlink_time::find(&format!("in {cell}"), None, Default::default())
            .pop()
            .filter(|own| own.span.begin <= 3)?
            .value?
            .parse()
            .ok()
    };
    cell.parse().ok().or_else(written).filter(|period: &Period| period.as_day().is_none())
}
