//! The columns of the tables that a run writes, with their types, their real dates and the user's own.

use serde::Serialize;
use serde_json::Value;
use tlink_time::dates::{Precision, Range};

use super::fields::Fields;
use crate::{CourseRow, EpisodeRow, EventRow};

// What each table's ranges are called.
const EVENT_RANGES: &[&str] = &["start", "end", "date"];
const FIRST_DATE_RANGES: &[&str] = &["first", "last"];
const EPISODE_RANGES: &[&str] = &["start", "end", "first_seen", "last_seen"];

/// One of tlink's own tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Table {
    /// Of [`EventRow`]s.
    Events,
    /// Of [`EpisodeRow`]s.
    FirstDates,
    /// Of [`CourseRow`]s.
    Episodes,
}

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Type {
    /// Any text, such as an id, or a date at its own precision.
    Text,
    /// A whole number.
    Integer,
    /// A score.
    Float,
    /// True or false.
    Boolean,
    /// A whole day, in ISO form.
    Date,
    /// A day and a time, in ISO form.
    Timestamp,
}

/// The columns of a table, and the way from a row to its cells.
#[derive(Clone, Debug)]
pub struct Layout {
    columns: Vec<(String, Type)>,
    /// How many of them, at the end, are kept from the notes.
    kept: usize,
    /// The names of the ranges that are given as real dates.
    ranges: &'static [&'static str],
}

impl Table {
    /// Its columns as in CSV. With `real_dates`, each range also has its first and last day, as `NAME_earliest` and
    /// `NAME_latest`, and a `NAME_precision`. A range that was two columns already stays whole in `NAME_range`.
    pub fn layout(self, real_dates: bool) -> Layout {
        let (names, ranges) = match self {
            Self::Events => (EventRow::COLUMNS, EVENT_RANGES),
            Self::FirstDates => (EpisodeRow::COLUMNS, FIRST_DATE_RANGES),
            Self::Episodes => (CourseRow::COLUMNS, EPISODE_RANGES),
        };
        let mut layout = Layout::new(names.iter().map(|&name| (name, type_of(name))));
        if real_dates {
            layout.ranges = ranges;
        }
        for name in layout.ranges {
            let was_pair = names.contains(&format!("{name}_earliest").as_str());
            layout.set(format!("{name}_earliest"), Type::Date);
            layout.set(format!("{name}_latest"), Type::Date);
            layout.set(format!("{name}_precision"), Type::Text);
            if was_pair {
                layout.set(format!("{name}_range"), Type::Text);
            }
        }
        layout
    }
}

fn type_of(column: &str) -> Type {
    match column {
        "note_date" => Type::Date,
        "conflict" => Type::Boolean,
        "days_earliest" | "days_latest" | "step" | "concept_id" | "mentions" | "happened" | "episode" => Type::Integer,
        _ if column.ends_with("_begin") || column.ends_with("_end") => Type::Integer,
        _ if column.ends_with("score") => Type::Float,
        _ => Type::Text,
    }
}

impl Layout {
    /// What goes before the name of a kept column, if the table has one of that name itself.
    pub(crate) const KEPT: &str = "kept_";

    pub(crate) fn new<'a>(columns: impl Iterator<Item = (&'a str, Type)>) -> Self {
        Self { columns: columns.map(|(name, kind)| (name.to_owned(), kind)).collect(), kept: 0, ranges: &[] }
    }

    fn set(&mut self, name: String, kind: Type) {
        match self.columns.iter().position(|column| column.0 == name) {
            Some(place) => self.columns[place].1 = kind,
            None => self.columns.push((name, kind)),
        }
    }

    /// Adds the column `sentence` to a table of events.
    pub(crate) fn with_sentence(mut self) -> Self {
        let place = self.columns.iter().position(|column| column.0 == "conflict").map_or(0, |place| place + 1);
        self.columns.insert(place, ("sentence".into(), Type::Text));
        self
    }

    /// Adds columns that are kept from the notes.
    pub(crate) fn keeping(mut self, names: impl IntoIterator<Item = String>) -> Self {
        for mut name in names {
            while self.columns.iter().any(|column| column.0.eq_ignore_ascii_case(&name)) {
                name.insert_str(0, Self::KEPT);
            }
            self.columns.push((name, Type::Text));
            self.kept += 1;
        }
        self
    }

    /// The names and the types.
    pub fn columns(&self) -> &[(String, Type)] {
        &self.columns
    }

    /// The cells of a row that serialises with the columns' names, and after them the `kept` ones.
    pub fn cells(&self, row: impl Serialize, kept: &[Option<&str>]) -> Vec<Value> {
        let mut row = Fields::of(row);
        self.ranges.iter().for_each(|name| add_days(&mut row, name));
        let own = self.columns[..self.columns.len() - self.kept].iter();
        let own = own.map(|column| row.take(&column.0));
        own.chain(kept.iter().map(|cell| Value::from(cell.filter(|cell| !cell.is_empty())))).collect()
    }
}

/// Gives a row the columns that hold the range `name` as real dates.
fn add_days(row: &mut Fields, name: &str) {
    let [earliest, latest, precision, whole] =
        ["_earliest", "_latest", "_precision", "_range"].map(|ending| [name, ending].concat());
    let range = match (row.get(&earliest), row.get(&whole)) {
        (Some(side), _) => range_between(side.as_str(), row.get(&latest).and_then(Value::as_str)),
        (None, cell) => cell.or(row.get(name)).and_then(|cell| cell.as_str()?.parse().ok()).unwrap_or_default(),
    };
    let [first, last] = days(range);
    row.set(earliest, first);
    row.set(latest, last);
    row.set(precision, precision_of(range));
    row.set(whole, Some(range.to_string()).filter(|text| !text.is_empty()));
}

/// The range whose sides are in these cells.
pub(crate) fn range_between(earliest: Option<&str>, latest: Option<&str>) -> Range {
    let [earliest, latest] = [earliest, latest].map(|side| side.and_then(|side| side.parse().ok()));
    Range::new(earliest, latest)
}

/// Its first and its last day, in ISO form. An open side has none.
pub(crate) fn days(range: Range) -> [Option<String>; 2] {
    [range.earliest.map(|own| own.first_day().to_string()), range.latest.map(|own| own.last_day().to_string())]
}

/// The unit of its coarser side.
pub(crate) fn precision_of(range: Range) -> Option<&'static str> {
    Some(match [range.earliest, range.latest].into_iter().flatten().map(|side| side.precision()).min()? {
        Precision::Year => "year",
        Precision::Month => "month",
        _ => "day",
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn cells(table: Table, row: Value, names: &str) -> Value {
        let layout = table.layout(true);
        let cells = layout.cells(row, &[]);
        let place = |name: &str| layout.columns().iter().position(|column| column.0 == name).unwrap();
        names.split(' ').map(|name| cells[place(name)].clone()).collect()
    }

    #[test]
    fn each_kind_of_range_becomes_a_pair_of_days() {
        let event = json!({"start_earliest": "2024-02", "start_latest": "2024-03-10", "end_earliest": null,
            "end_latest": null, "date": "2024-02"});
        assert_eq!(
            cells(Table::Events, event.clone(), "start_earliest start_latest start_precision start_range"),
            json!(["2024-02-01", "2024-03-10", "month", "2024-02/2024-03-10"])
        );
        assert_eq!(
            cells(Table::Events, event, "end_earliest end_precision end_range date date_latest"),
            json!([null, null, null, "2024-02", "2024-02-29"])
        );
        let first = json!({"first": null, "first_range": "../2023"});
        assert_eq!(
            cells(Table::FirstDates, first, "first_earliest first_latest first_precision first_range"),
            json!([null, "2023-12-31", "year", "../2023"])
        );
    }

    #[test]
    fn a_kept_column_never_takes_the_name_of_another() {
        let layout = Table::Events.layout(false).keeping(["Kind", "visit", "visit"].map(String::from));
        let names = Vec::from_iter(layout.columns()[EventRow::COLUMNS.len()..].iter().map(|column| column.0.as_str()));
        assert_eq!(names, ["kept_Kind", "visit", "kept_visit"]);
    }
}
