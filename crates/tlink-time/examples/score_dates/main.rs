//! Scores the dates given to events against labels, beside the rule "take the nearest date in the sentence".
//!
//! `cargo run -p tlink-time --example score_dates -- DOCUMENTS LABELS.csv`
//!
//! `docs/dates.md` in the tlink repository defines the two figures.

mod scoring;

use std::error::Error;
use std::path::PathBuf;

use scoring::{Labels, documents};

fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [notes, labels] = &paths[..] else { return Err("usage: score_dates DOCUMENTS LABELS.csv".into()) };
    let (labels, mut documents) = (Labels::read(labels)?, documents(notes)?);
    println!("| Method | Events dated | Of those, right |\n|---|---|---|");
    println!("| Nearest date in the sentence | {} |", labels.score(&documents, scoring::nearest)?);
    println!("| `date_events` | {} |", labels.score(&documents, scoring::propagated)?);
    documents.iter_mut().for_each(|document| document.relations.clear());
    println!("| `date_events`, without links | {} |", labels.score(&documents, scoring::propagated)?);
    scoring::strip_properties(&mut documents);
    println!("| `date_events`, without links or DocTimeRel | {} |", labels.score(&documents, scoring::propagated)?);
    Ok(())
}
