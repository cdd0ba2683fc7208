//! Writes the report for a `results.json` to standard output, and its main table to standard error.

use std::io::Write;
use std::{env, error::Error, fs, io};

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args_os().nth(1).ok_or("usage: render RESULTS.json > report.html")?;
    let results = serde_json::from_slice(&fs::read(path)?)?;
    eprint!("{}", tlink_report::summary_text(&results));
    Ok(io::stdout().write_all(tlink_report::report_html(&results).as_bytes())?)
}
