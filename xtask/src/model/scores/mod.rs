//! How well a model does from raw text, with the rules that users get.

mod charts;
mod days;
mod kinds;
mod links;
mod story;

use std::fmt;
use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;
use tlink::{Document, EventRow, Extractor, Model, Span};

use super::material::labelled_notes;
use super::vaers;
use crate::reproduce::corpus::{Corpus, Location, Name};
use crate::saved;

#[derive(Serialize)]
pub struct Scores(Vec<Table>);

#[derive(Serialize)]
struct Table {
    title: String,
    columns: &'static [&'static str],
    /// Each has a name, a count, and shares for the remaining columns.
    rows: Vec<(String, usize, Vec<Option<f64>>)>,
}

impl Scores {
    /// With `development`, only the sets on which settings may be chosen. E3C counts if `data` holds it.
    pub fn of(model: &Model, data: &Path, development: bool) -> Result<Self> {
        let (extractor, own) = (Extractor::new(Some(model.clone())), crate::root().join("data"));
        let (reports, cases) = (vaers::read(&data.join("vaers/dev"))?, tlink::read(data.join("maccrobat/dev"))?);
        let mut tables = Vec::from(days::tables(&extractor, &reports)?);
        let rows = extract(&extractor, &cases)?;
        tables.extend([kinds::table("MACCROBAT dev", &cases, &rows), story::order(&cases, &rows)]);
        tables.push(charts::table(
            &extractor,
            &own.join("charts"),
            if development { &["development"] } else { &["development", "test"] },
        )?);
        if development {
            return Ok(Self(tables));
        }
        let notes = labelled_notes(data)?.test;
        let more = extract(&extractor, &notes)?;
        tables.push(kinds::table("Real notes, test (model-labelled)", &notes, &more));
        tables.push(story::key_dates(&own.join("labels/key-dates.tsv"), rows.iter().chain(&more).flatten())?);
        let e3c = Some(data.join("e3c")).filter(|folder| folder.is_dir());
        let e3c = e3c.map(|folder| ("E3C English test", Name::E3c, Some(folder)));
        for (title, name, data) in e3c.into_iter().chain([("Sample test (model-labelled)", Name::Sample, None)]) {
            let corpus = Corpus::read(name, &Location { data, ..Location::default() }, &own)?;
            tables.push(links::table(&extractor, title, &Vec::from_iter(corpus.documents(&corpus.test).cloned()))?);
        }
        Ok(Self(tables))
    }

    /// Saves them as JSON, and prints them.
    pub fn publish(&self, path: &Path) -> Result<()> {
        saved::replace(path, &serde_json::to_vec_pretty(self)?)?;
        Ok(writeln!(io::stdout(), "{self}The scores are in {}", path.display())?)
    }
}

/// The table of events of each note, from its text alone.
fn extract(extractor: &Extractor, notes: &[Document]) -> Result<Vec<Vec<EventRow>>> {
    notes.par_iter().map(|note| Ok(tlink::events(&extractor.extract(Document::new(&note.id, &note.text))?))).collect()
}

fn covers(row: &EventRow, span: Span) -> bool {
    Span::new(row.offset_begin, row.offset_end).overlaps(span)
}

fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

/// Precision, recall and F1.
fn rates(right: usize, given: usize, wanted: usize) -> Vec<Option<f64>> {
    vec![share(right, given), share(right, wanted), share(2 * right, given + wanted)]
}

/// Markdown that also lines up on a terminal.
impl fmt::Display for Scores {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Table { title, columns, rows } in &self.0 {
            let first = rows.iter().map(|row| row.0.len()).fold(columns[0].len(), usize::max);
            let widths = Vec::from_iter(columns[1..].iter().map(|name| name.len().max(5)));
            let line = |name: &str, cells: Vec<String>| {
                let cells = cells.iter().zip(&widths).map(|(cell, width)| format!(" {cell:>width$} |"));
                format!("| {name:<first$} |{}", String::from_iter(cells))
            };
            writeln!(f, "{title}:\n\n{}", line(columns[0], columns[1..].iter().map(|&name| name.into()).collect()))?;
            writeln!(
                f,
                "{}",
                line(&"-".repeat(first), widths.iter().map(|width| "-".repeat(width - 1) + ":").collect())
            )?;
            for (name, count, shares) in rows {
                let shares =
                    shares.iter().map(|share| share.map_or(String::new(), |own| format!("{:.1}", 100.0 * own)));
                writeln!(f, "{}", line(name, [count.to_string()].into_iter().chain(shares).collect()))?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
