//! The table of concepts and terms, as spreadsheets and people save it.

use std::cmp::Reverse;
use std::path::Path;

use crate::{Error, Result, words};

/// The rows that settle the separator and the header.
const PREVIEW_ROWS: usize = 50;
/// The most words and marks in a term. The longest names in medical vocabularies have about half as many.
const LONGEST_TERM: usize = 100;
/// In a tie the first wins: a term holds a comma more often than it holds a tab or a semicolon.
const SEPARATORS: [u8; 4] = *b"\t;,|";

// The usual headings as `key` gives them, the likeliest first.
const CONCEPT: &[&str] =
    &["concept", "conceptname", "conceptid", "category", "label", "group", "class", "condition", "name", "cui", "code"];
const TERM: &[&str] = &["term", "termname", "synonym", "spelling", "phrase", "keyword", "variant", "word", "text"];

struct Row {
    line: usize,
    /// Trimmed, and without the empty ones at the end.
    cells: Vec<String>,
}

struct Columns {
    concept: usize,
    terms: Vec<usize>,
    width: usize,
}

/// Each concept with one of its terms.
pub(super) fn pairs(text: &str, path: &Path) -> Result<Vec<(String, String)>> {
    let preview = |separator| rows(text, separator).take(PREVIEW_ROWS).collect::<Vec<_>>();
    let previews = SEPARATORS.map(|separator| (separator, preview(separator)));
    let merit = |rows: &[Row]| {
        let headed = rows.iter().filter_map(header).map(|columns| columns.width).max();
        (headed.is_some_and(|width| width > 1), rows.iter().filter(|row| row.cells.len() > 1).count())
    };
    let best = previews.iter().min_by_key(|(_, rows)| Reverse(merit(rows)));
    let (separator, preview) = best.expect("there are separators");

    let is_list = preview.iter().all(|row| row.cells.len() == 1);
    let heading = preview.iter().find_map(|row| Some((row, header(row).filter(|found| is_list || found.width > 1)?)));
    let (heading, columns) = match heading {
        Some((row, columns)) => (Some(row), columns),
        None => {
            let margins = preview.iter().filter_map(|row| row.cells.iter().position(|cell| !cell.is_empty()));
            let concept = margins.min().unwrap_or_default();
            let term = concept + usize::from(!is_list);
            (None, Columns { concept, terms: vec![term], width: term + 1 })
        }
    };

    let mut pairs = Vec::new();
    for row in rows(text, *separator) {
        if heading.is_some_and(|heading| row.line <= heading.line || row.cells == heading.cells) {
            continue;
        }
        let invalid = |message: &str| Err(Error::invalid(path, row.line, message));
        let cell = |column: usize| row.cells.get(column).filter(|cell| !cell.is_empty());
        if row.cells.iter().any(|cell| cell.contains('\n') && (is_list || cell.contains(char::from(*separator)))) {
            return invalid("a quote opens in this row and takes in the rows after it: close it");
        }
        if row.cells.len() > columns.width {
            return invalid(&format!(
                "expected {} cells, found {}: give each term a row, and put quotes round one that holds the separator",
                columns.width,
                row.cells.len()
            ));
        }
        let Some(concept) = cell(columns.concept) else {
            return invalid("the concept is empty: name it in every row");
        };
        let before = pairs.len();
        for term in columns.terms.iter().filter_map(|&column| cell(column)) {
            let words = words::split(term);
            if words.len() > LONGEST_TERM {
                return invalid(&format!("the term is longer than the limit of {LONGEST_TERM} words"));
            } else if words.iter().all(words::Word::is_mark) {
                return invalid("the term has no letter or digit");
            }
            pairs.push((concept.clone(), term.clone()));
        }
        if pairs.len() == before {
            return invalid(
                "expected a concept and a term, found no term (a title needs the header concept,term below it)",
            );
        }
    }
    if pairs.is_empty() {
        return Err(Error::invalid(path, 1, "the file has no terms: expected rows of concept,term"));
    }
    Ok(pairs)
}

/// The rows that are neither empty nor a remark.
fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut builder = csv::ReaderBuilder::new();
    let table = builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    // Text in memory, with rows of any width, gives the reader nothing to fail on.
    table.into_records().flatten().filter_map(|record| {
        // The reader places a row before the empty lines above it.
        let position = record.position()?;
        let above = text.bytes().skip(position.byte() as usize).take_while(|&byte| byte == b'\n').count();
        let mut cells: Vec<_> = record.iter().map(|cell| unquoted(cell).to_owned()).collect();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty())? + 1);
        let is_remark = cells[0].starts_with("# ") || cells[0].starts_with("sep=");
        (!is_remark).then_some(Row { line: position.line() as usize + above, cells })
    })
}

/// The reader keeps quotes that come after a space.
fn unquoted(cell: &str) -> &str {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}'));
    cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).map_or(cell, str::trim)
}

fn header(row: &Row) -> Option<Columns> {
    let keys: Vec<_> = row.cells.iter().map(|cell| key(cell)).collect();
    let filled: Vec<_> = (0..keys.len()).filter(|&column| !row.cells[column].is_empty()).collect();
    let concept = CONCEPT.iter().find_map(|name| keys.iter().position(|key| key == name));
    let terms: Vec<_> = filled.iter().copied().filter(|&column| TERM.contains(&keys[column].as_str())).collect();
    let (concept, terms) = match (concept, &terms[..], &filled[..]) {
        (Some(concept), [_, ..], _) => (concept, terms),
        (_, _, &[only]) if keys[only] == "term" || keys[only] == "concept" => (only, vec![only]),
        // Of two columns, one that is named for certain settles the other.
        (Some(known), [], &[a, b]) if keys[known] == "concept" => (known, vec![a + b - known]),
        (None, &[known], &[a, b]) if keys[known] == "term" => (a + b - known, terms),
        _ => return None,
    };
    Some(Columns { concept, terms, width: keys.len() })
}

/// A heading without its case, punctuation, number and plural.
fn key(heading: &str) -> String {
    let key: String = heading.chars().filter(|c| c.is_alphabetic()).flat_map(char::to_lowercase).collect();
    key.strip_suffix('s').filter(|stem| !stem.ends_with('s')).unwrap_or(&key).into()
}
