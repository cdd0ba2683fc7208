//! The table of concepts and terms, as spreadsheets and people save it.

use std::io::Cursor;
use std::path::Path;

use tlink_document::clinical::Kind;
use tlink_formats::table::{self, Table, heading_key};
use tlink_syntax::Source;

use super::LONGEST_TERM;
use crate::{Error, Result};

// The usual headings as `key` gives them, the likeliest first.
const CONCEPT: &[&str] =
    &["concept", "conceptname", "conceptid", "category", "label", "group", "class", "condition", "name", "cui", "code"];
const TERM: &[&str] = &["term", "termname", "synonym", "spelling", "phrase", "keyword", "variant", "word", "text"];

const KIND: &[&str] = &["kind", "type", "domain"];

struct Columns {
    concept: usize,
    terms: Vec<usize>,
    kind: Option<usize>,
    width: usize,
}

/// Each concept with one of its terms, and its kind if that is given.
pub(super) fn rows(text: &str, path: &Path) -> Result<Vec<(String, String, Option<Kind>)>> {
    // A remark, or Excel's hint at the separator, keeps its line, so that messages count rightly.
    let text = String::from_iter(
        text.lines()
            .flat_map(|line| [if line.starts_with("# ") || line.starts_with("sep=") { "" } else { line }, "\n"]),
    );
    let merit = |cells: &[String]| header(cells).map(|columns| columns.width > 1);
    let mut table = Table::new(Box::new(Cursor::new(text.into_bytes())), path, Default::default(), None, merit)?;
    table.is_typed = true;
    let heading = table.header().map(cells);
    let columns = heading.as_deref().and_then(header).unwrap_or_else(|| {
        let preview = Vec::from_iter(table.preview().map(|row| cells(&row)));
        let concept =
            preview.iter().filter_map(|row| row.iter().position(|cell| !cell.is_empty())).min().unwrap_or_default();
        let term = concept + usize::from(preview.iter().any(|row| row.len() > 1));
        let has_kinds = preview.iter().filter_map(|row| row.get(term + 1)).all(|cell| Kind::parse(cell).is_some());
        Columns {
            concept,
            terms: vec![term],
            kind: has_kinds.then_some(term + 1),
            width: term + 1 + usize::from(has_kinds),
        }
    });
    let mut rows = Vec::new();
    while let Some(row) = table.next_row()? {
        let (cells, invalid) = (cells(&row), |message: &str| Err(Error::invalid(path, row.line, message)));
        let cell = |column: usize| cells.get(column).filter(|cell| !cell.is_empty());
        if cells.is_empty() || heading.as_ref() == Some(&cells) {
            continue;
        } else if cells.len() > columns.width
            || columns.kind.filter(|_| heading.is_none()).and_then(cell).is_some_and(|kind| Kind::parse(kind).is_none())
        {
            let advice = "give each term a row, and put quotes round one that holds the separator";
            return invalid(&format!("expected {} cells, found {}: {advice}", columns.width, cells.len()));
        }
        let Some(concept) = cell(columns.concept) else { return invalid("the concept is empty: name it in every row") };
        let (before, kind) = (rows.len(), columns.kind.and_then(cell).and_then(|kind| Kind::parse(kind)));
        if kind.is_none()
            && columns
                .kind
                .filter(|&column| heading.as_ref().is_some_and(|names| key(&names[column]) == KIND[0]))
                .and_then(cell)
                .is_some()
        {
            return invalid("expected the kind problem, drug, procedure, test, encounter or other");
        }
        for term in columns.terms.iter().filter_map(|&column| cell(column)) {
            if term.len() > LONGEST_TERM && Source::literal(term).words().len() > LONGEST_TERM {
                return invalid(&format!("the term is longer than the limit of {LONGEST_TERM} words"));
            } else if !term.contains(char::is_alphanumeric) {
                return invalid("the term has no letter or digit");
            }
            rows.push((concept.clone(), term.clone(), kind));
        }
        if rows.len() == before {
            return invalid(
                "expected a concept and a term, found no term (a title needs the header concept,term below it)",
            );
        }
    }
    if rows.is_empty() {
        return Err(Error::invalid(path, 1, "the file has no terms: expected rows of concept,term"));
    }
    Ok(rows)
}

/// Trimmed, and without the empty ones at the end.
fn cells(row: &table::Row) -> Vec<String> {
    let trimmed = |cell: &String| {
        cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}')).to_owned()
    };
    let mut cells = Vec::from_iter(row.names().iter().map(trimmed));
    cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
    cells
}

fn header(cells: &[String]) -> Option<Columns> {
    let keys: Vec<_> = cells.iter().map(|cell| key(cell)).collect();
    let filled: Vec<_> = (0..keys.len()).filter(|&column| !cells[column].is_empty()).collect();
    let concept = CONCEPT.iter().find_map(|name| keys.iter().position(|key| key == name));
    let terms: Vec<_> = filled.iter().copied().filter(|&column| is_term_heading(&cells[column])).collect();
    let (concept, terms) = match (concept, &terms[..], &filled[..]) {
        (Some(concept), [_, ..], _) => (concept, terms),
        (_, _, &[only]) if keys[only] == "term" || keys[only] == "concept" => (only, vec![only]),
        // Of two columns, one that is named for certain settles the other.
        (Some(known), [], &[a, b]) if keys[known] == "concept" => (known, vec![a + b - known]),
        (None, &[known], &[a, b]) if keys[known] == "term" => (a + b - known, terms),
        _ => return None,
    };
    let kind = KIND.iter().find_map(|name| keys.iter().position(|key| key == name));
    Some(Columns { concept, terms, kind, width: keys.len() })
}

pub(super) fn is_term_heading(heading: &str) -> bool {
    TERM.contains(&key(heading).as_str())
}

/// A heading without its case, punctuation, number and plural.
fn key(heading: &str) -> String {
    let key: String = heading_key(heading).chars().filter(|c| c.is_alphabetic()).collect();
    key.strip_suffix('s').filter(|stem| !stem.ends_with('s')).unwrap_or(&key).into()
}
