//! anaforatools' rows for documents that are already in memory.

use std::collections::BTreeMap;

use rayon::prelude::*;
use tlink_document::Document;
use tlink_eval::Counts;
use tlink_eval::anafora::{Annotations, Comparison};

use super::pairing::{self, Named};
use super::rows::{self, DocumentRows};
use crate::{Error, Result};

/// What [`evaluate_documents`] finds.
#[derive(Debug)]
pub struct Totals {
    /// The counts of all documents, by the name of their row in `tlink evaluate`.
    pub rows: BTreeMap<String, Counts>,
    /// What had no partner, or was passed over.
    pub warnings: Vec<String>,
}

/// Scores documents that pair by their ids. Its warnings are in the result, and are not logged.
pub fn evaluate_documents(reference: &[Document], predicted: &[Document], comparison: &Comparison) -> Result<Totals> {
    let [ours, theirs] = [reference, predicted].map(|documents| Vec::from_iter(documents.iter().map(named)));
    // With no folders to tell them apart, a repeated id is a mistake even if nothing is predicted.
    pairing::positions(&ours)?;
    let mut warnings = Vec::new();
    let partners: Vec<_> = pairing::partners(&ours, &theirs, |warning| warnings.push(warning))?.collect();
    let reports = reference.par_iter().zip(partners).map(|(document, partner)| {
        let found = partner.map(|position| Annotations::from(&predicted[position])).unwrap_or_default();
        comparison.compare(&Annotations::from(document), &found)
    });
    let mut documents = Vec::new();
    for (Document { id, .. }, report) in reference.iter().zip(reports.collect::<Vec<_>>()) {
        let report = report.map_err(|error| Error::usage(format!("{error}; narrow include")))?;
        let broken = report.passed_over.iter();
        warnings.extend(broken.map(|broken| format!("{id:?}: passed over {}: {}", broken.id, broken.fault)));
        let rows = report.rows.into_iter().map(|row| (row.name, row.counts)).collect();
        documents.push(DocumentRows { name: id.clone(), rows });
    }
    let rows: BTreeMap<_, _> = rows::totals(&documents).into_iter().map(|row| (row.name, row.counts)).collect();
    if rows.is_empty() {
        warnings.push(format!("{}; include and exclude are sensitive to letter case", rows::NOTHING_SELECTED));
    }
    Ok(Totals { rows, warnings })
}

fn named(document: &Document) -> Named<'_> {
    Named { key: (None, document.id.as_str()), quoted: format!("'{}'", document.id.escape_debug()), file: None }
}
