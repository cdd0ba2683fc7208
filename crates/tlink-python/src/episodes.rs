//! The tables of first dates and of episodes.

use pyo3::prelude::*;
use tlink::EventRow;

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
