//! The table of `tlink evaluate`.

use std::collections::BTreeMap;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use rayon::prelude::*;
use tlink::eval::Counts;
use tlink::eval::anafora::{Annotations, Comparison, Report};

use crate::document::parse;
use crate::error::{Error, Result};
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

/// The rows by name, and warnings, for pairs of a reference and its predictions.
#[pyfunction]
pub fn evaluate(
    py: Python,
    pairs: Vec<(PyBackedBytes, Option<PyBackedBytes>)>,
    include: Vec<String>,
    exclude: Vec<String>,
    temporal_closure: bool,
    overlap: bool,
) -> Result<(BTreeMap<String, Score>, Vec<String>)> {
    let mut comparison = Comparison::default();
    (comparison.include, comparison.exclude) = (include, exclude);
    (comparison.closure, comparison.overlap) = (temporal_closure, overlap);
    let pairs = Vec::from_iter(pairs.iter().map(|(ours, theirs)| (ours.to_vec(), theirs.as_deref().map(Vec::from))));
    jobs::run(py, None, move || {
        let reports = pairs.par_iter().map(|(ours, theirs)| compare(&comparison, ours, theirs.as_deref()));
        let (mut totals, mut warnings) = (BTreeMap::<String, Counts>::new(), Vec::new());
        for (id, report) in reports.collect::<Result<Vec<_>>>()? {
            for row in report.rows {
                *totals.entry(row.name.join(":")).or_default() += row.counts;
            }
            let broken = report.passed_over.iter();
            warnings.extend(broken.map(|broken| format!("{id:?}: passed over {}: {}", broken.id, broken.fault)));
        }
        Ok((totals.into_iter().map(|(name, counts)| (name, counts.into())).collect(), warnings))
    })
}

fn compare(comparison: &Comparison, reference: &[u8], predicted: Option<&[u8]>) -> Result<(String, Report)> {
    let (reference, predicted) = (parse(reference)?, predicted.map(parse).transpose()?);
    let theirs = predicted.as_ref().map(Annotations::from).unwrap_or_default();
    let report = comparison.compare(&(&reference).into(), &theirs);
    Ok((reference.id.clone(), report.map_err(|error| Error::value(format_args!("{error}; narrow include")))?))
}
