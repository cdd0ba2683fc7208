//! Scores the dates given to events against labels, beside the rule "take the nearest date in the sentence".
//!
//! `cargo run -p tlink-time --example score_dates -- DOCUMENTS LABELS.csv`
//!
//! `docs/dates.md` in the tlink repository defines the two figures.

mod scoring;

use std::error::Error;
use std::path::PathBuf;

use scoring::{Labels, documents};
use tlink_document::Document;

fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [notes, labels] = &paths[..] else { return Err("usage: score_dates DOCUMENTS LABELS.csv".into()) };
    let (labels, mut documents) = (Labels::read(labels)?, documents(notes)?);
    println!("| Method | Events dated | Of those, right | Dated, without `story` | Right |\n|---|---|---|---|---|");
    println!("| Nearest date in the sentence | {} | | |", labels.score(&documents, scoring::nearest)?);
    let row = |name: &str, documents: &[Document]| -> Result<(), Box<dyn Error>> {
        let (all, stated) = (labels.score(documents, scoring::propagated)?, labels.score(documents, scoring::stated)?);
        println!("| {name} | {all} | {stated} |");
        Ok(())
    };
    row("`date_events`", &documents)?;
    documents.iter_mut().for_each(|document| document.relations.clear());
    row("The same without links", &documents)?;
    scoring::strip_properties(&mut documents);
    row("Without links or DocTimeRel", &documents)?;
    Ok(())
}
