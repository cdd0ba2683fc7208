//! One document: from and to its line, and as rows or a page.

use std::sync::LazyLock;

use pyo3::prelude::*;
use tlink::formats::internal::json_line;
use tlink::{Document, Extractor};

use crate::error::{Error, Result};
use crate::jobs;

static RULES: LazyLock<Extractor> = LazyLock::new(|| Extractor::new(None));

/// A document that Python may have built or changed, so nothing in it is taken on trust.
pub fn parse(line: &[u8]) -> Result<Document> {
    let document: Document = serde_json::from_slice(line).map_err(|error| {
        // What comes before "expected" quotes the value.
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let cause = cause.rfind(", expected ").map_or(cause, |comma| &cause[comma + 2..]);
        Error::value(format_args!("an annotation does not have the form that JSON Lines gives it: {cause}"))
    })?;
    tlink::validate(&document)?;
    Ok(document)
}

pub fn line(document: &Document) -> Result<Vec<u8>> {
    json_line(document).map_err(Error::runtime)
}

/// The table of events, as a JSON array. With `complete`, rules first fill in what the annotations lack.
#[pyfunction]
pub fn events(py: Python, line: &[u8], complete: bool) -> Result<Vec<u8>> {
    let line = line.to_vec();
    jobs::run(py, Some(1), move || {
        let document = parse(&line)?;
        let document = if complete { RULES.complete(document) } else { document };
        serde_json::to_vec(&tlink::events(&document)).map_err(Error::runtime)
    })
}

/// The page that `tlink timeline` draws.
#[pyfunction]
pub fn timeline(py: Python, line: &[u8]) -> Result<String> {
    let line = line.to_vec();
    jobs::run(py, Some(1), move || tlink::timeline_html(&[RULES.complete(parse(&line)?)]).map_err(Error::value))
}

/// The document with a link for each unlinked pair between which one follows.
#[pyfunction]
pub fn closure(py: Python, line: &[u8]) -> Result<Vec<u8>> {
    let given = line.to_vec();
    jobs::run(py, Some(1), move || {
        let mut document = parse(&given)?;
        tlink::add_closure(&mut document)?;
        self::line(&document)
    })
}
