//! The tables of first dates and of episodes, and any table with real dates.

use pyo3::prelude::*;
use serde_json::{Map, Value};
use tlink::EventRow;
use tlink::bulk::{Table, Type};

use crate::error::{Error, Result};

/// Rows cross to and from Python as JSON arrays.
#[pyclass(module = "tlink._native")]
pub struct Episodes(tlink::Episodes);

#[pymethods]
impl Episodes {
    #[new]
    fn new(of_terms: bool) -> Self {
        Self(if of_terms { tlink::Episodes::of_terms() } else { tlink::Episodes::default() })
    }

    /// Adds rows of the table of events.
    fn add(&mut self, rows: &[u8]) -> Result<()> {
        let rows: Vec<EventRow> =
            serde_json::from_slice(rows).map_err(|_| Error::value("expected tlink's rows of events"))?;
        rows.iter().try_for_each(|row| self.0.add_row(row)).map_err(Error::value)
    }

    fn first_dates(&self, py: Python) -> Result<Vec<u8>> {
        py.detach(|| serde_json::to_vec(&Vec::from_iter(self.0.rows()))).map_err(Error::runtime)
    }

    fn episodes(&self, py: Python) -> Result<Vec<u8>> {
        py.detach(|| serde_json::to_vec(&Vec::from_iter(self.0.courses()))).map_err(Error::runtime)
    }
}

/// The rows of a table as Parquet has them: each column's name with whether it holds days, and each row's cells.
#[pyfunction]
pub fn real_dates(table: &str, rows: &[u8]) -> Result<Vec<u8>> {
    let layout = match table {
        "events" => Table::Events.layout(true),
        "first_dates" => Table::FirstDates.layout(true),
        "episodes" => Table::Episodes.layout(true),
        _ => return Err(Error::value("table: expected events, first_dates or episodes")),
    };
    let rows: Vec<Map<String, Value>> =
        serde_json::from_slice(rows).map_err(|_| Error::value("expected tlink's rows"))?;
    let columns = Vec::from_iter(layout.columns().iter().map(|(name, kind)| (name, *kind == Type::Date)));
    let cells = Vec::from_iter(rows.iter().map(|row| layout.cells(row, &[])));
    serde_json::to_vec(&(columns, cells)).map_err(Error::runtime)
}
