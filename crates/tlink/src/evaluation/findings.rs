//! The scores by label, as text and as JSON.

use std::fmt;
use std::io::{self, Write};

use serde::Serialize;
use tlink_document::{Entity, Span, TextIndex};
use tlink_eval::{Counts, ErrorClass, Interval, Measure, Rates, Scorer, TTest};

use super::rows::Row;

#[derive(Serialize)]
pub struct Findings {
    pub measure: Measure,
    /// The predictions, and then any that they are compared with.
    pub systems: Vec<System>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference: Option<Difference>,
}

#[derive(Serialize)]
pub struct System {
    pub predicted: String,
    pub labels: Vec<Row>,
    pub micro: Row,
    #[serde(rename = "macro")]
    pub macro_average: Rates,
    /// The inner `None` is an interval that was asked for, of too few documents.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<Option<Interval>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subsets: Option<Vec<Row>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub documents: Option<Vec<Row>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub errors: Option<Vec<Mistake>>,
}

/// The first system's F1 less the second's.
#[derive(Serialize)]
pub struct Difference {
    pub interval: Option<Interval>,
    pub t_test: Option<TTest>,
}

#[derive(Serialize)]
pub struct Mistake {
    pub kind: &'static str,
    pub document: String,
    pub id: String,
    pub label: String,
    pub source: End,
    pub target: End,
    pub classes: Vec<ErrorClass>,
}

#[derive(Serialize)]
pub struct End {
    spans: Vec<Span>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
}

impl End {
    /// One end of a link, with its words only if the text is given.
    pub fn new(entity: &Entity, text: Option<&TextIndex>) -> Self {
        Self { spans: entity.spans.clone(), text: text.and_then(|text| text.words(&entity.spans)) }
    }
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let spans: Vec<_> = self.spans.iter().map(|span| format!("{},{}", span.begin, span.end)).collect();
        f.write_str(&spans.join(";"))?;
        self.text.iter().try_for_each(|text| write!(f, " {text:?}"))
    }
}

/// A row in which a share of nothing is 0, as it is in the macro average.
pub fn strict_row(name: &str, counts: Counts) -> Row {
    let Rates { precision, recall, f1, .. } = counts.strict_rates();
    Row { name: name.to_owned(), counts, precision, recall, f1 }
}

impl Findings {
    pub fn print(&self, out: &mut impl Write) -> io::Result<()> {
        let Some(difference) = &self.difference else {
            return self.systems.iter().try_for_each(|system| self.print_system(out, system));
        };
        for system in &self.systems {
            writeln!(out, "{}", system.predicted)?;
            self.print_system(out, system)?;
            writeln!(out)?;
        }
        writeln!(out, "difference in F1, first less second: {}", interval(difference.interval))?;
        match difference.t_test {
            Some(TTest { documents, mean_difference, t, p, .. }) => {
                let p = if p < 0.0001 { "< 0.0001".into() } else { format!("= {p:.4}") };
                writeln!(
                    out,
                    "paired t-test on {documents} documents: mean difference {mean_difference:.3}, t = {t:.3}, p {p}"
                )
            }
            None => writeln!(out, "paired t-test: none, since the difference does not vary between documents"),
        }
    }

    fn print_system(&self, out: &mut impl Write, system: &System) -> io::Result<()> {
        let mut labels = self.cells("label", system.labels.iter().chain([&system.micro]));
        let Rates { precision, recall, f1, .. } = system.macro_average;
        let names = ["macro average", "", "", ""].map(String::from);
        labels.push(names.into_iter().chain([precision, recall, f1].map(|rate| format!("{rate:.3}"))).collect());
        print_columns(out, &labels)?;
        if let Some(found) = system.interval {
            writeln!(out, "\nF1: {}", interval(found))?;
        }
        for (heading, rows) in [("subset", &system.subsets), ("document", &system.documents)] {
            if let Some(rows) = rows {
                writeln!(out)?;
                print_columns(out, &self.cells(heading, rows.iter()))?;
            }
        }
        system.errors.iter().try_for_each(|mistakes| print_mistakes(out, mistakes))
    }

    fn cells<'a>(&self, heading: &str, rows: impl Iterator<Item = &'a Row>) -> Vec<Vec<String>> {
        let header = [heading, "ref", "pred", "corr", "P", "R", "F1"].map(String::from).to_vec();
        let line = |row: &Row| {
            let (name, correct) = (row.name.clone(), row.correct(self.measure.scorer == Scorer::Closure));
            let counts = [name, row.counts.reference.to_string(), row.counts.predicted.to_string(), correct];
            counts.into_iter().chain([row.precision, row.recall, row.f1].map(|rate| format!("{rate:.3}"))).collect()
        };
        [header].into_iter().chain(rows.map(line)).collect()
    }
}

fn interval(interval: Option<Interval>) -> String {
    match interval {
        Some(Interval { estimate, low, high, .. }) => format!("{estimate:.3}, 95% interval {low:.3} to {high:.3}"),
        None => "no interval, since it takes two documents".into(),
    }
}

fn print_mistakes(out: &mut impl Write, mistakes: &[Mistake]) -> io::Result<()> {
    let mut classes = vec![vec!["error class".into(), format!("of {}", mistakes.len())]];
    for class in ErrorClass::ALL {
        let count = mistakes.iter().filter(|mistake| mistake.classes.contains(class)).count();
        classes.push(vec![class.name().into(), count.to_string()]);
    }
    writeln!(out)?;
    print_columns(out, &classes)?;
    let mut lines = vec![["error", "document", "source", "label", "target", "classes"].map(String::from).to_vec()];
    for Mistake { kind, document, label, source, target, classes, .. } in mistakes {
        let classes = classes.iter().map(|class| class.name()).collect::<Vec<_>>().join(",");
        lines.push(vec![
            kind.to_string(),
            document.clone(),
            source.to_string(),
            label.clone(),
            target.to_string(),
            classes,
        ]);
    }
    writeln!(out)?;
    print_columns(out, &lines)
}

/// Columns are padded for the eye and separated by tabs for scripts, as anaforatools' are.
fn print_columns(out: &mut impl Write, lines: &[Vec<String>]) -> io::Result<()> {
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0).min(40);
    let widths: Vec<_> = (0..lines.first().map_or(0, Vec::len)).map(width).collect();
    for line in lines {
        let cells: Vec<_> = line.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}")).collect();
        writeln!(out, "{}", cells.join("\t").trim_end())?;
    }
    Ok(())
}
