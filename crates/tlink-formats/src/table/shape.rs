//! Telling a table's rows from the lines of a note, by the look of the cells that hold ids and dates.

use super::split::Cell;

/// No id or date is longer.
const LONGEST_CODE: usize = 64;
/// From this length an id may be hexadecimal, and so have letters or not by chance.
const HEXADECIMAL: usize = 8;

/// How many of a row's ids and dates another has the like of, and for how many it has something else.
#[derive(Default)]
pub(super) struct Likeness {
    pub alike: usize,
    pub unlike: usize,
}

impl Likeness {
    pub fn of<'a>(pairs: impl Iterator<Item = (&'a [u8], &'a [u8])>) -> Self {
        let digits = |cell: &[u8]| cell.iter().filter(|byte| byte.is_ascii_digit()).count();
        let spaces = |cell: &[u8]| cell.iter().filter(|byte| byte.is_ascii_whitespace()).count();
        let has_letter = |cell: &[u8]| cell.iter().any(u8::is_ascii_alphabetic);
        let mut likeness = Self::default();
        for (code, other) in pairs {
            let other = other.strip_prefix(b"\"").and_then(|inside| inside.strip_suffix(b"\"")).unwrap_or(other);
            let is_missing = str::from_utf8(other).is_ok_and(tlink_document::clinical::is_missing);
            // A date may have spaces, but it is mostly figures.
            let is_code = digits(code) > 0 && (spaces(code.trim_ascii()) == 0 || digits(code) * 3 > code.len());
            if !is_code || code.len() > LONGEST_CODE || is_missing {
                continue;
            }
            let is_alike = digits(other) > 0
                && spaces(other) == spaces(code)
                && (has_letter(other) == has_letter(code) || code.len().min(other.len()) >= HEXADECIMAL)
                && other.len().max(code.len()) <= 2 * other.len().min(code.len()) + 3;
            match is_alike {
                // A date or a long number is seldom met by chance.
                true => likeness.alike += 1 + usize::from(digits(code) >= 6),
                false => likeness.unlike += 1,
            }
        }
        likeness
    }
}

/// Whether a row that runs over several lines is plainly several rows, which a pair of stray quotes has made one.
pub(super) fn holds_rows(raw: &[u8], cells: &[Cell], separator: u8) -> bool {
    let has_break = |cell: &Cell| cell.is_quoted && memchr::memchr2(b'\n', b'\r', &cell.bytes).is_some();
    let Some(long) = cells.iter().position(has_break).filter(|_| cells.len() > 1) else { return false };
    let (mut certain, mut lines, mut all_fit) = (0, 0, true);
    for line in raw.split(|&byte| byte == b'\n' || byte == b'\r').filter(|line| !line.trim_ascii().is_empty()) {
        lines += 1;
        if memchr::memchr_iter(separator, line).count() + 1 < cells.len() {
            all_fit = false;
            continue;
        }
        // The long cell may hold separators, so the cells after it are counted from the end.
        let pieces = Vec::from_iter(line.split(|&byte| byte == separator));
        let before = cells[..long].iter().zip(&pieces);
        let after = cells[long + 1..].iter().rev().zip(pieces.iter().rev());
        let Likeness { alike, unlike } = Likeness::of(before.chain(after).map(|(cell, &own)| (&cell.bytes[..], own)));
        // In "1,000 mg" the comma is part of a number.
        let has_ids_length = pieces[0].len() == cells[0].bytes.len() && pieces[0].len() > 2;
        let is_number = separator == b','
            && !has_ids_length
            && pieces[1].iter().take_while(|byte| byte.is_ascii_digit()).count() == 3;
        certain += usize::from(alike >= 2 && alike > unlike);
        all_fit &= alike >= unlike && !(is_number && alike < 2);
        all_fit &= (pieces.len() == cells.len() || alike > 0) && !pieces[1].starts_with(b" ");
    }
    // One line of any row looks like a row: the one that has its ids.
    certain > 1 || (all_fit && lines > 1)
}
