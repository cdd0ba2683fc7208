//! anaforatools' table, as text and as JSON.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;
use tlink_eval::Counts;

pub const NOTHING_SELECTED: &str = "neither side has any annotation that is selected";

/// The counts of one document, each under the parts of its name.
pub struct DocumentRows {
    pub name: String,
    pub rows: Vec<(Vec<String>, Counts)>,
}

/// Named counts with their rates.
#[derive(Serialize)]
pub struct Row {
    pub name: String,
    #[serde(flatten)]
    pub counts: Counts,
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
}

impl Row {
    fn new(name: &[String], counts: Counts) -> Self {
        Self { name: name.join(":"), counts, precision: counts.precision(), recall: counts.recall(), f1: counts.f1() }
    }

    /// The number of correct annotations, which under closure is two numbers.
    pub fn correct(&self, closure: bool) -> String {
        let Counts { precision_correct, recall_correct, .. } = self.counts;
        if closure { format!("({precision_correct}, {recall_correct})") } else { precision_correct.to_string() }
    }
}

/// The rows of all documents added up, in order of name.
pub fn totals(documents: &[DocumentRows]) -> Vec<Row> {
    let mut totals = BTreeMap::<&[String], Counts>::new();
    for (name, counts) in documents.iter().flat_map(|document| &document.rows) {
        *totals.entry(name).or_default() += *counts;
    }
    let mut scores: Vec<_> = totals.into_iter().map(|(name, counts)| Row::new(name, counts)).collect();
    scores.sort_by(|a, b| a.name.cmp(&b.name));
    scores
}

#[derive(Serialize)]
pub struct Table {
    temporal_closure: bool,
    scores: Vec<Row>,
    #[serde(skip_serializing_if = "Option::is_none")]
    documents: Option<Vec<DocumentTable>>,
}

#[derive(Serialize)]
struct DocumentTable {
    id: String,
    scores: Vec<Row>,
}

impl Table {
    pub fn new(documents: Vec<DocumentRows>, temporal_closure: bool, per_document: bool) -> Self {
        let scores = totals(&documents);
        if scores.is_empty() {
            tracing::warn!("{NOTHING_SELECTED}; -i and -e are sensitive to letter case");
        }
        let table = |DocumentRows { name, rows }| DocumentTable {
            id: name,
            scores: rows.iter().map(|(name, counts)| Row::new(name, *counts)).collect(),
        };
        Self { temporal_closure, scores, documents: per_document.then(|| documents.into_iter().map(table).collect()) }
    }

    pub fn print(&self, out: &mut impl Write) -> io::Result<()> {
        if self.documents.is_some() {
            write!(out, "{:40}\t", "")?;
        }
        writeln!(
            out,
            "{:40}\t{}",
            "",
            ["ref", "pred", "corr", "P", "R", "F1"].map(|name| format!("{name:^5}")).join("\t")
        )?;
        let Some(documents) = &self.documents else {
            return self.scores.iter().try_for_each(|row| self.print_row(out, row));
        };
        for DocumentTable { id, scores } in documents {
            for row in scores {
                write!(out, "{id:40}\t")?;
                self.print_row(out, row)?;
            }
        }
        Ok(())
    }

    fn print_row(&self, out: &mut impl Write, row: &Row) -> io::Result<()> {
        let Row { name, counts: Counts { reference, predicted, .. }, precision, recall, f1 } = row;
        let correct = row.correct(self.temporal_closure);
        writeln!(out, "{name:40}\t{reference:<5}\t{predicted:<5}\t{correct:5}\t{precision:5.3}\t{recall:5.3}\t{f1:5.3}")
    }
}
