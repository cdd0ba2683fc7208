//! Joining a note that is stored over several rows.

use std::collections::HashSet;

use super::layout::Layout;
use crate::limits::DOCUMENT_BYTES;
use crate::names::fingerprint;
use crate::table::Row;
use crate::{Error, Parsed, Result, Severity};

/// In bytes: the narrowest page that text is wrapped to, and how far short of its width a line may end for no reason.
const NARROWEST_WRAP: usize = 40;
const WRAP_SLACK: usize = 8;

/// The notes of a table that have been joined, so that a stray piece of one is noticed.
#[derive(Default)]
pub(super) struct Pieces(HashSet<u64>);

impl Pieces {
    /// The text of the note whose rows these are.
    pub fn join(&mut self, rows: &[Row], layout: &Layout, parsed: &mut Parsed) -> Result<Vec<u8>> {
        let (Some(column), [Some(id), _]) = (layout.piece, layout.key(&rows[0])) else {
            return Ok(rows[0].bytes(layout.text).into());
        };
        let is_first = self.0.is_empty();
        let patient = rows.iter().find_map(|row| layout.key(row)[1]);
        if !self.0.insert(fingerprint((id, patient))) {
            let message = "this is a piece of a note whose other rows came earlier: sort the table by the note's id";
            return Err(Error::broken(&parsed.path, parsed.line, message));
        }
        // A stray piece may lack the patient.
        self.0.insert(fingerprint((id, None::<&[u8]>)));

        let number =
            |row: &Row| str::from_utf8(row.bytes(column)).ok()?.trim().trim_end_matches(".0").parse::<u32>().ok();
        let mut pieces = Vec::from_iter(rows.iter().map(|row| (number(row), row.bytes(layout.text))));
        pieces.sort_unstable();
        pieces.dedup();
        if pieces.len() > 1 && (pieces[0].0.is_none() || pieces.windows(2).any(|pair| pair[0].0 == pair[1].0)) {
            let message = "the rows of this note do not each have a line number of their own";
            return Err(Error::invalid(&parsed.path, parsed.line, message));
        }
        let follows = |pair: &[(Option<u32>, &[u8])]| pair[0].0.map(|number| number + 1) == pair[1].0;
        if is_first && pieces[0].0 > Some(1) {
            let message =
                "the first note lacks its first line: if another file has that, join the files and sort the table";
            parsed.report_at(Severity::Warning, None, None, message);
        } else if pieces.len() > 1 && (pieces[0].0 > Some(1) || !pieces.windows(2).all(follows)) {
            parsed.report_at(Severity::Warning, None, None, "the line numbers of this note have a gap");
        }
        // A database writes an empty line as a missing value.
        pieces.iter_mut().filter(|piece| matches!(piece.1, b"NULL" | b"\\N")).for_each(|piece| piece.1 = b"");
        let are_lines = are_lines(&Vec::from_iter(pieces.iter().map(|piece| piece.1)));
        let mut text = pieces[0].1.to_vec();
        for pair in pieces.windows(2) {
            text.extend((are_lines || !follows(pair)).then_some(b'\n'));
            text.extend_from_slice(pair[1].1);
        }
        Ok(text)
    }
}

/// Whether each piece is a line without its line break. Otherwise the note was cut wherever a row was full.
fn are_lines(pieces: &[&[u8]]) -> bool {
    let full = &pieces[..pieces.len() - 1];
    let characters = |piece: &[u8]| String::from_utf8_lossy(piece).chars().count();
    let has_one_width = full.len() > 1 && full.iter().all(|piece| characters(piece) == characters(full[0]));
    let starts_line = |pair: &&[&[u8]]| match (pair[0].last(), pair[1]) {
        (None, _) | (_, []) => true,
        (Some(b' ' | b'-' | b'/' | b'('), _) => false,
        (Some(last), [b'A'..=b'Z', second, ..]) if last.is_ascii_uppercase() => second.is_ascii_lowercase(),
        (_, [b'A'..=b'Z', ..] | [b'-' | b'*', b' ', ..] | [b'1'..=b'9', b'.' | b')', b' ', ..]) => true,
        _ => false,
    };
    let has_breaks = pieces.iter().any(|piece| memchr::memchr2(b'\n', b'\r', piece).is_some());
    // Wrapped lines have lost the spaces between them, and each ends where the next word would not have fitted.
    let widest = pieces.iter().map(|piece| piece.len()).max().unwrap_or(0);
    let is_wrapped = |pair: &[&[u8]]| {
        let word = pair[1].split(|&byte| byte == b' ').next().unwrap_or_default();
        !pair[0].ends_with(b" ") && !word.is_empty() && pair[0].len() + 1 + word.len() + WRAP_SLACK > widest
    };
    let are_wrapped = full.len() > 1
        && widest >= NARROWEST_WRAP
        && full.iter().any(|piece| piece.len() != full[0].len())
        && pieces.windows(2).all(is_wrapped);
    !has_breaks && !has_one_width && (are_wrapped || 2 * pieces.windows(2).filter(starts_line).count() > full.len())
}

/// Refuses a note once its pieces come to more than one row may hold.
pub(super) fn check_size(bytes: usize, parsed: &Parsed) -> Result<()> {
    if bytes > DOCUMENT_BYTES {
        let message = format!("the rows of this note are larger than the limit of {} MiB", DOCUMENT_BYTES >> 20);
        return Err(Error::broken(&parsed.path, parsed.line, message));
    }
    Ok(())
}
