//! Single characters that a change of encoding spoilt, or that a word processor hid inside a word.

use std::sync::LazyLock;

use encoding_rs::WINDOWS_1252;
use regex::Regex;

use super::edits::{Edit, Replacement, of_matches, pattern};

static MOJIBAKE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[ÂÃ][^\x00-\x7f]|â[^\x00-\x7f]{2}|â€|Â "));
static APOSTROPHE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:ï¿½|[\x{fffd}¿?]{1,3}|''|\\{1,2}'|[`´\x{92}\x{1a}])(?i-u:t|s|ll|ve|re|d|m)(?-u:\b)"));
static JOINER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\x{ad}[ \t]*(?:\r\n|\r|\n)[ \t]*|[\x{ad}\x{200c}\x{200d}\x{2060}\x{feff}]+"));

/// UTF-8 that was read as windows-1252 or Latin-1.
pub(super) fn mojibake(text: &str) -> Vec<Edit> {
    if text.is_ascii() {
        return Vec::new();
    }
    of_matches(text, &MOJIBAKE, |found| match found.as_str() {
        // The last byte of a closing quote means nothing in windows-1252, and is often lost.
        "â€" | "â€\u{fffd}" => Some("”".into()),
        "Â " => Some(" ".into()),
        spoilt => {
            let bytes: Vec<u8> = spoilt.chars().map(byte_of).collect();
            let mended = std::str::from_utf8(&bytes).ok()?.chars().next()?;
            Some(if mended == '’' { "'".into() } else { spelt(mended) })
        }
    })
}

/// A character that neither encoding has gives an ASCII byte, which cannot continue a UTF-8 sequence.
fn byte_of(c: char) -> u8 {
    u8::try_from(c).unwrap_or_else(|_| WINDOWS_1252.encode(&c.to_string()).0[0])
}

/// Whatever stands for the apostrophe of a contraction or a possessive.
pub(super) fn apostrophes(text: &str) -> Vec<Edit> {
    let mend = |found: regex::Match<'_>| {
        let mark = found.as_str().trim_end_matches(|c: char| c.is_ascii_alphabetic());
        let ending = &found.as_str()[mark.len()..];
        let letter = text[..found.start()].chars().next_back().filter(|c| c.is_alphabetic())?;
        let fits = !ending.eq_ignore_ascii_case("t") || letter.eq_ignore_ascii_case(&'n');
        // A real question mark may lack its space: "clot?D-dimer sent", "cause?s/p fall".
        let is_question = mark.starts_with('?')
            && (text[found.end()..].starts_with(['/', '-'])
                || (letter.is_lowercase() && ending.starts_with(char::is_uppercase)));
        (fits && !is_question).then(|| Edit::new(found.start()..found.start() + mark.len(), "'"))
    };
    APOSTROPHE.find_iter(text).filter_map(mend).collect()
}

/// Soft hyphens and joiners inside a word.
pub(super) fn joiners(text: &str) -> Vec<Edit> {
    if text.is_ascii() {
        return Vec::new();
    }
    of_matches(text, &JOINER, |found| {
        let follows_letter = text[..found.start()].ends_with(char::is_alphanumeric);
        (follows_letter && text[found.end()..].starts_with(char::is_alphanumeric)).then(|| "".into())
    })
}

/// The character that an escape's number stands for. Windows programs write their own codes for 128 to 159.
pub(super) fn numbered(code: u32) -> Option<Replacement> {
    match u8::try_from(code) {
        Ok(byte) => WINDOWS_1252.decode_without_bom_handling(&[byte]).0.chars().next().map(spelt),
        Err(_) => char::from_u32(code).map(spelt),
    }
}

/// A decoded character as the plain text has it.
pub(super) fn spelt(c: char) -> Replacement {
    if c == '\u{a0}' { " ".into() } else { c.to_string().into() }
}
