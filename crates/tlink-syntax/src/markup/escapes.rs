//! Line breaks and other characters that were written as escapes to fit a note into one field.

use std::sync::LazyLock;

use memchr::{memchr, memchr2};
use regex::Regex;

use super::characters::numbered;
use super::edits::{Edit, of_matches, pattern};

static CODED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\\\\\.br\\\\|\\\.(?i-u:br|sp|ce|in|ti|sk|fi|nf) ?[+-]?[0-9]{0,2}\\|\\[TFSREHN]\\",
        r"|\\X0[Dd](?:\\\\X)?0[Aa]\\|\\X[0-9A-Fa-f]{2}\\",
        r"|_x000[Dd]_(?:_x000[Aa]_|\r?\n|\\n)?|_x[0-9A-Fa-f]{4}_",
    ))
});
static BACKSLASHED: LazyLock<Regex> = LazyLock::new(|| pattern(r"\\{1,4}(?:r\\{1,4}n|[nrt])"));
/// A drive or a server, then a file's extension or a backslash that can be no escape. "P:\nrest" has neither.
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"(?:(?-u:\b)[A-Za-z]:|(?:^|[ ("])\\)"#,
        r"(?:(?:\\\S*)?\\[A-Za-mo-qsu-z]\S*|\\\S*\.(?:pdf|docx?|txt|rtf|xlsx?|csv|jpe?g|png|tiff?|dcm))",
    ))
});

/// Words that people put after a backslash meant as a stroke, and that are no words without their first letter.
const WORDS: [&str; 9] =
    ["nausea", "neck", "night", "numbness", "rash", "redness", "tenderness", "tingling", "treatment"];

/// The escapes of HL7 and Excel, which nobody types by accident.
pub(super) fn coded(text: &str) -> Vec<Edit> {
    if memchr2(b'\\', b'_', text.as_bytes()).is_none() {
        return Vec::new();
    }
    of_matches(text, &CODED, |found| {
        let code = found.as_str().trim_matches(['\\', '_']).to_ascii_lowercase();
        let is_any = |starts: &[&str]| starts.iter().any(|&start| code.starts_with(start));
        let with = match code.as_str() {
            "t" => "&",
            "f" => "|",
            "s" => "^",
            "r" => "~",
            "e" => "\\",
            _ if is_any(&[".br", ".sp", ".ce", "x000d"]) => "\n",
            _ if found.as_str().starts_with('\\') && is_any(&["x0d"]) => "\n",
            _ if is_any(&[".sk"]) => " ",
            _ if is_any(&["x"]) => return numbered(u32::from_str_radix(&code[1..], 16).ok()?),
            _ => "",
        };
        Some(with.into())
    })
}

/// `\n`, `\r` and `\t`. Before a small letter they may be a stroke and a word, so the rest of the note decides.
pub(super) fn backslashed(text: &str) -> Vec<Edit> {
    if memchr(b'\\', text.as_bytes()).is_none() {
        return Vec::new();
    }
    let mut paths = PATH.find_iter(text).peekable();
    let mut escapes = Vec::new();
    for found in BACKSLASHED.find_iter(text) {
        while paths.next_if(|path| path.end() <= found.start()).is_some() {}
        let in_path = paths.peek().is_some_and(|path| path.start() <= found.start());
        let from_letter = &text[found.end() - 1..];
        let is_pair = found.as_str().trim_start_matches('\\').len() > 1;
        if is_pair || !(in_path || WORDS.iter().any(|&word| from_letter.starts_with(word))) {
            let (letter, after) = from_letter.split_at(1);
            // "d\t" and "r\t" are shorthand, so a space after that letter proves nothing.
            let is_doubtful = after.starts_with(char::is_lowercase) || (letter == "t" && after.starts_with(' '));
            escapes.push((found.range(), letter, is_pair || !is_doubtful));
        }
    }
    let is_proved = |wanted: &str| escapes.iter().any(|&(_, letter, is_sure)| is_sure && letter == wanted);
    let is_one_line = !text.trim().contains(['\n', '\r']);
    let feeds = is_proved("n") || (is_one_line && escapes.iter().any(|&(_, letter, _)| letter == "n"));
    let returns = is_proved("r");
    let tabs = feeds || returns || is_proved("t");
    let edits = escapes.into_iter().filter_map(|(bytes, letter, _)| match letter {
        "n" if feeds => Some(Edit::new(bytes, "\n")),
        "r" if text[bytes.end..].starts_with('\n') => Some(Edit::new(bytes, "")),
        "r" if returns => Some(Edit::new(bytes, "\n")),
        "t" if tabs => Some(Edit::new(bytes, "\t")),
        _ => None,
    });
    edits.collect()
}
