//! Notices two sides that count their offsets differently.

use std::collections::HashSet;

use tlink_document::{Span, TextIndex};

use super::corpus::{Contents, Entry};

/// A warning with the flag to give, if more spans would match with one side's offsets taken for UTF-16 units.
///
/// The scores are left alone, since they must be those of anaforatools, which compares the numbers as they stand.
pub fn mismatch([reference, predicted]: [&Entry; 2], contents: [&Contents; 2]) -> Option<String> {
    let text = predicted.saved_text().or_else(|| reference.saved_text())?;
    text.chars().find(|c| c.len_utf16() > 1)?;
    let index = TextIndex::new(&text);
    let [ours, theirs] = contents.map(|contents| HashSet::<Span>::from_iter(contents.spans()));
    let matching = ours.intersection(&theirs).count();
    let gains = |units: &HashSet<Span>, points: &HashSet<Span>| {
        let converted = units.iter().filter_map(|span| index.span_of_utf16(span.begin, span.end));
        converted.filter(|span| points.contains(span)).count() > matching
    };
    let (path, flag) = if gains(&ours, &theirs) {
        let changes = reference.saved_text().map(|saved| changes(&saved, &text)).unwrap_or_default();
        (reference.path(), format!("--offsets utf16{changes}"))
    } else if gains(&theirs, &ours) {
        (predicted.path(), "--offsets-of-predictions utf16".into())
    } else {
        return None;
    };
    let cause =
        "its offsets count an emoji as two and the other side's do not, so spans that are the same do not match";
    Some(format!("{}: {cause}: give {flag}", path.display()))
}

/// The further values of `--offsets` that turn the reference's text into the one that was predicted on.
fn changes(saved: &str, used: &str) -> String {
    let [was, is] = [saved, used].map(|text| (text.contains("\r\n"), text.starts_with('\u{feff}')));
    let values = [(was.0 && !is.0, ",lf"), (!was.0 && is.0, ",crlf"), (was.1 && !is.1, ",no-bom")];
    values.into_iter().filter_map(|(applies, value)| applies.then_some(value)).collect()
}
