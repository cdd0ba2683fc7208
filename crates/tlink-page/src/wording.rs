//! Dates and links in plain words.

use tlink_time::dates::{Period, Precision, Range};

/// "2024", "Mar 2024" or "5 Mar 2024".
pub(crate) fn period(period: Period) -> String {
    let pattern = match period.precision() {
        Precision::Year => "%Y",
        Precision::Month => "%b %Y",
        _ => "%-d %b %Y",
    };
    period.first_day().strftime(pattern).to_string()
}

/// Two periods with a word between them, and without what the second repeats: "3 to 9 May 2024".
pub(crate) fn span(first: Period, last: Period, word: &str) -> String {
    if first == last {
        return period(first);
    }
    let (from, to) = (first.first_day(), last.first_day());
    let is_alike = first.precision() == last.precision() && from.year() == to.year();
    let short = match first.precision() {
        Precision::Day if is_alike && from.month() == to.month() => from.day().to_string(),
        Precision::Day if is_alike => from.strftime("%-d %b").to_string(),
        Precision::Month if is_alike => from.strftime("%b").to_string(),
        _ => period(first),
    };
    format!("{short} {word} {}", period(last))
}

/// The dates within which something lies, unless both sides are open.
pub(crate) fn range(range: Range) -> Option<String> {
    Some(match (range.earliest, range.latest) {
        (Some(first), Some(last)) if first == last => period(first),
        (Some(first), Some(last)) => format!("between {}", span(first, last, "and")),
        (Some(first), None) => format!("{} or later", period(first)),
        (None, last) => format!("{} or earlier", period(last?)),
    })
}

/// One date for a range that is narrow enough to have one.
pub(crate) fn roughly(range: Range) -> Option<String> {
    match range.earliest {
        Some(only) if range.latest == Some(only) => Some(period(only)),
        _ => Some(format!("about {}", period(range.estimate()?))),
    }
}

/// The words that go between a link's source and its target.
pub(crate) fn verb(label: &str) -> String {
    let verb = match label.to_ascii_uppercase().as_str() {
        "BEFORE" => "is before",
        "AFTER" => "is after",
        "CONTAINS" | "INCLUDES" => "contains",
        "IS_INCLUDED" => "is within",
        "OVERLAP" => "overlaps",
        "BEGINS-ON" => "starts at",
        "ENDS-ON" => "ends at",
        "INITIATES" => "marks the start of",
        "REINITIATES" => "marks the restart of",
        "TERMINATES" => "marks the end of",
        "CONTINUES" => "marks the continuing of",
        _ => return format!("has the link {label} to"),
    };
    verb.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_keeps_its_precision() {
        for (iso, words) in [
            ("2024-03", "Mar 2024"),
            ("2024-03-01/2024-03-07", "between 1 and 7 Mar 2024"),
            ("2024-02-27/2024-03-07", "between 27 Feb and 7 Mar 2024"),
            ("2023-03-01/2024-03-07", "between 1 Mar 2023 and 7 Mar 2024"),
            ("2024-01/2024-03-07", "between Jan 2024 and 7 Mar 2024"),
            ("../1998", "1998 or earlier"),
            ("2024-03-05/..", "5 Mar 2024 or later"),
        ] {
            assert_eq!(range(iso.parse().unwrap()).unwrap(), words);
        }
        assert_eq!(range(Range::default()), None);
    }
}
