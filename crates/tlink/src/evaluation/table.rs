//! Scores predictions as anaforatools does.

use std::io::Write;
use std::path::Path;

use rayon::prelude::*;
use tlink_document::TextIndex;
use tlink_eval::anafora::{Annotations, Comparison, Report, Side};
use tlink_formats::ReadOptions;

use super::corpus::{self, Contents, Entry};
use super::rows::DocumentRows;
use super::{Options, offsets};
use crate::{Error, Result};

/// One document's rows, if it has any, and its messages, which are kept so that threads cannot reorder them.
#[derive(Default)]
pub struct Scored {
    pub rows: Option<DocumentRows>,
    pub warnings: Vec<String>,
    mistakes: Vec<String>,
}

pub fn score(
    options: &Options,
    root: &Path,
    comparison: &Comparison,
    reading: &ReadOptions,
) -> Result<Vec<Result<Scored>>> {
    let mut reference = corpus::open(&options.reference, Side::Reference, reading)?;
    let predicted = corpus::open(root, Side::Predicted, &options.for_predictions(reading))?;
    if options.per_document {
        let order = corpus::listing_order(&options.reference);
        reference.sort_by_cached_key(|entry| order.get(entry.path()).copied());
    }
    let partners = corpus::pair(&reference, &predicted, root)?;
    // Notes differ a hundredfold in length, so each is a job of its own.
    let pairs = reference.par_iter().zip(partners).with_max_len(1);
    Ok(pairs.map(|(reference, predicted)| document(reference, predicted, comparison)).collect())
}

/// Gives out the documents' messages in order, up to the first error.
pub fn announce(documents: Vec<Result<Scored>>, out: &mut impl Write) -> Result<Vec<DocumentRows>> {
    let mut all = Vec::with_capacity(documents.len());
    for scored in documents {
        let Scored { rows, warnings, mistakes } = scored?;
        warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        out.write_all(mistakes.concat().as_bytes()).map_err(Error::io(Path::new("-")))?;
        all.extend(rows);
    }
    Ok(all)
}

fn document(reference: &Entry, predicted: Option<&Entry>, comparison: &Comparison) -> Result<Scored> {
    let mut scored = Scored::default();
    let gold = reference.contents(Side::Reference)?;
    let ours = gold.annotations();
    if let Some(id) = ours.self_referential() {
        let path = reference.path().display();
        scored.warnings.push(format!("{path}: the properties of {id} lead in a circle, so the document is not scored"));
        return Ok(scored);
    }
    let contents = predicted.map(|entry| entry.contents(Side::Predicted)).transpose()?;
    if let Some((entry, contents)) = predicted.zip(contents.as_ref()) {
        scored.warnings.extend(offsets::mismatch([reference, entry], [&gold, contents]));
    }
    let mut theirs = contents.as_ref().map(Contents::annotations).unwrap_or_default();
    let paths = [reference.path(), predicted.unwrap_or(reference).path()];
    if let Some(id) = theirs.self_referential() {
        let path = paths[1].display();
        scored.warnings.push(format!("{path}: the properties of {id} lead in a circle, so the file counts as empty"));
        theirs = Annotations::default();
    }
    let report = scored.compare(comparison, [&ours, &theirs], paths)?;
    if predicted.is_some() && report.rows.iter().any(|row| !row.differences.is_empty()) {
        scored.mistakes = mistakes(&reference.name, &reference.text()?, &report);
    }
    let rows = report.rows.into_iter().map(|row| (row.name, row.counts)).collect();
    scored.rows = Some(DocumentRows { name: reference.name.clone(), rows });
    Ok(scored)
}

impl Scored {
    /// Compares two files, and keeps a warning for each annotation that is passed over.
    pub fn compare(&mut self, comparison: &Comparison, sides: [&Annotations; 2], paths: [&Path; 2]) -> Result<Report> {
        let report =
            comparison.compare(sides[0], sides[1]).map_err(|error| Error::usage(format!("{error}; narrow -i")))?;
        for broken in &report.passed_over {
            let path = paths[usize::from(broken.side == Side::Predicted)].display();
            let line = broken.line.map(|line| format!(":{line}")).unwrap_or_default();
            self.warnings.push(format!("{path}{line}: passed over {}: {}", broken.id, broken.fault));
        }
        Ok(report)
    }
}

/// The lines that anaforatools logs under `--verbose`, with its stray closing quotation mark.
fn mistakes(name: &str, text: &str, report: &Report) -> Vec<String> {
    let index = TextIndex::new(text);
    let differences = report.rows.iter().flat_map(|row| &row.differences);
    differences
        .map(|difference| {
            let lacking = if difference.side == Side::Reference { "predicted" } else { "reference" };
            let words: Vec<_> = difference.spans.iter().map(|&span| index.slice(span).unwrap_or_default()).collect();
            format!("DEBUG:{name}: not in {lacking}: \"{}\" {}\"\n", words.join("..."), difference.key)
        })
        .collect()
}
