//! Writes the timeline page for annotated notes, read as JSON Lines from standard input, to standard output.

use std::error::Error;
use std::io::{self, Write};

fn main() -> Result<(), Box<dyn Error>> {
    let documents = serde_json::Deserializer::from_reader(io::stdin().lock()).into_iter();
    let page = tlink_page::timeline_html(&documents.collect::<Result<Vec<_>, _>>()?)?;
    Ok(io::stdout().write_all(page.as_bytes())?)
}
