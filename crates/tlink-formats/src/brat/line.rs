//! The syntax of one line of an `.ann` file.

use tlink_document::Span;

use super::FLAG;

/// What a line says.
pub(super) enum Line<'a> {
    Text {
        kind: &'a str,
        spans: Vec<Span>,
        quote: String,
    },
    Event {
        kind: &'a str,
        trigger: &'a str,
        arguments: Vec<(&'a str, &'a str)>,
    },
    Relation {
        label: &'a str,
        ends: [(&'a str, &'a str); 2],
    },
    Set {
        label: &'a str,
        members: Vec<&'a str>,
    },
    /// An attribute, a normalisation or a note.
    Property {
        name: &'a str,
        owner: &'a str,
        value: String,
    },
}

/// The id with which a line starts, and the rest.
pub(super) fn split_id(line: &str) -> Option<(&str, &str)> {
    let (id, rest) = line.trim_start().split_once(['\t', ' '])?;
    let numbered = id.starts_with(['T', 'E', 'R', 'A', 'M', 'N', '#']) && id.contains(|c: char| c.is_ascii_digit());
    (numbered || id == "*" || (id == "#" && line.starts_with("#\t"))).then_some((id, rest.trim_start()))
}

/// Parses what follows the id. The error says what was expected.
pub(super) fn parse<'a>(id: &str, rest: &'a str) -> Result<Line<'a>, &'static str> {
    let (data, tail) = rest.split_once('\t').unwrap_or((rest, ""));
    let words: Vec<&str> = data.split_whitespace().collect();
    match (id.as_bytes()[0], &words[..]) {
        (b'T', _) => text(rest).ok_or("a type and offsets, as in Drug 10 17;20 24"),
        (b'E', words) => match roles(words).as_deref() {
            Some([(kind, trigger), arguments @ ..]) => Ok(Line::Event { kind, trigger, arguments: arguments.into() }),
            _ => Err("a trigger and arguments, as in Dose:T1 Drug:T2"),
        },
        (b'R', words) => match (words.first(), roles(words.get(1..).unwrap_or_default()).as_deref()) {
            (Some(label), Some(&[a, b])) => {
                Ok(Line::Relation { label, ends: if a.0 == "Arg2" { [b, a] } else { [a, b] } })
            }
            _ => Err("a type, a source and a target, as in Treats Arg1:T1 Arg2:T2"),
        },
        (b'*', [label, members @ ..]) if members.len() > 1 => Ok(Line::Set { label, members: members.into() }),
        (b'*', _) => Err("a type and at least two members"),
        (b'A' | b'M', [name, owner]) => Ok(Line::Property { name, owner, value: FLAG.into() }),
        (b'A' | b'M', [name, owner, value @ ..]) => Ok(Line::Property { name, owner, value: value.join(" ") }),
        (b'N', [name, owner, entry]) => Ok(Line::Property { name, owner, value: format!("{entry}\t{tail}") }),
        (b'N', _) => Err("a type, an id and an entry, as in Reference T1 UMLS:C0009402"),
        (b'#', [name, owner]) => Ok(Line::Property { name, owner, value: tail.into() }),
        _ => Err("a type and the id of an annotation"),
    }
}

/// `0 5;8 12`
pub(super) fn spans(offsets: &str) -> Option<Vec<Span>> {
    let span = |fragment: &str| match fragment.split_whitespace().collect::<Vec<_>>()[..] {
        [begin, end] => Some(Span::new(begin.parse().ok()?, end.parse().ok()?)),
        _ => None,
    };
    offsets.split(';').map(span).collect()
}

fn text(rest: &str) -> Option<Line<'_>> {
    let (kind, rest) = rest.split_once([' ', '\t'])?;
    let (offsets, quote) = rest.split_once('\t').unwrap_or((rest, ""));
    if let Some(spans) = spans(offsets) {
        return Some(Line::Text { kind, spans, quote: quote.into() });
    }
    // An editor has turned the tabs into spaces, or a script the spaces into tabs.
    let mut ends = rest.match_indices([' ', '\t']).map(|(end, _)| end).chain([rest.len()]).take(64);
    ends.find_map(|end| Some(Line::Text { kind, spans: spans(&rest[..end])?, quote: rest[end..].into() }))
}

fn roles<'a>(words: &[&'a str]) -> Option<Vec<(&'a str, &'a str)>> {
    words.iter().map(|word| word.rsplit_once(':').filter(|(role, id)| !role.is_empty() && !id.is_empty())).collect()
}
