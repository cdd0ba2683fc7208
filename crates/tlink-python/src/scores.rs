//! The table of `tlink evaluate`.

use std::collections::BTreeMap;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use rayon::prelude::*;
use tlink::eval::Counts;
use tlink::eval::anafora::Comparison;
use tlink::evaluation::{Totals, evaluate_documents};

use crate::document::parse;
use crate::error::Result;
use crate::jobs;

#[derive(IntoPyObject)]
pub struct Score {
    reference: usize,
    predicted: usize,
    precision_correct: usize,
    recall_correct: usize,
    precision: f64,
    recall: f64,
    f1: f64,
}

impl From<Counts> for Score {
    fn from(counts: Counts) -> Self {
        let Counts { reference, predicted, precision_correct, recall_correct, .. } = counts;
        let (precision, recall, f1) = (counts.precision(), counts.recall(), counts.f1());
        Self { reference, predicted, precision_correct, recall_correct, precision, recall, f1 }
    }
}

/// The rows by name, and warnings, for the lines of a reference and of its predictions.
#[pyfunction]
pub fn evaluate(
    py: Python,
    reference: Vec<PyBackedBytes>,
    predicted: Vec<PyBackedBytes>,
    include: Vec<String>,
    exclude: Vec<String>,
    temporal_closure: bool,
    overlap: bool,
) -> Result<(BTreeMap<String, Score>, Vec<String>)> {
    let mut comparison = Comparison::default();
    (comparison.include, comparison.exclude) = (include, exclude);
    (comparison.closure, comparison.overlap) = (temporal_closure, overlap);
    let sides = [reference, predicted].map(|lines| Vec::from_iter(lines.iter().map(|line| line.to_vec())));
    jobs::run(py, None, move || {
        let [reference, predicted] =
            sides.map(|lines| lines.par_iter().map(|line| parse(line)).collect::<Result<Vec<_>>>());
        let Totals { rows, warnings } = evaluate_documents(&reference?, &predicted?, &comparison)?;
        Ok((rows.into_iter().map(|(name, counts)| (name, counts.into())).collect(), warnings))
    })
}
