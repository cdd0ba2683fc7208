//! FHIR's data types, from values that need not fit them.

use serde_json::{Value, json};

/// Whether a resource could have this id. Dots alone would mean another path in a URL.
pub(crate) fn is_id(id: &str) -> bool {
    id.len() <= 64
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.'))
        && id.bytes().any(|byte| byte != b'.')
}

/// A reference by id, or by identifier if no resource could have that id.
pub(crate) fn reference(kind: &str, id: &str) -> Value {
    if is_id(id) {
        json!({"reference": format!("{kind}/{id}")})
    } else {
        json!({"type": kind, "identifier": {"value": string(id)}})
    }
}

/// FHIR's strings are never blank, and have no control characters.
pub(crate) fn string(text: &str) -> String {
    let shown = |c: char| match c {
        _ if c.is_whitespace() => ' ',
        _ if c.is_control() => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    match text.trim() {
        "" => char::REPLACEMENT_CHARACTER.into(),
        text => text.chars().map(shown).collect(),
    }
}

/// A year, a month or a day as the tables give it, unless it is an open side or before FHIR's first year.
pub(crate) fn date(cell: Option<&str>) -> Option<&str> {
    cell.filter(|cell| cell.starts_with(|c: char| c.is_ascii_digit()) && !cell.starts_with("0000"))
}

/// The sides of a range such as `2024-03`, `2024-03-01/2024-03-07` or `../2024`.
pub(crate) fn bounds(range: Option<&str>) -> (Option<&str>, Option<&str>) {
    let range = range.unwrap_or_default();
    let (earliest, latest) = range.split_once('/').unwrap_or((range, range));
    (date(Some(earliest)), date(Some(latest)))
}

/// A period whose start is plainly no later than its end, as the invariant per-1 requires.
pub(crate) fn period(start: Option<&str>, end: Option<&str>) -> Value {
    let (start, end) = match (date(start), date(end)) {
        // FHIR cannot compare a month with one of its own days.
        (Some(start), Some(end)) if start.starts_with(end) => (Some(end), Some(end)),
        (Some(start), Some(end)) if end.starts_with(start) => (Some(start), Some(start)),
        (Some(start), Some(end)) if end < start => (Some(start), None),
        sides => sides,
    };
    json!({"start": start, "end": end})
}

/// FHIR's JSON has no null, empty array or empty object.
pub(crate) fn without_empty(value: Value) -> Value {
    match value {
        Value::Array(items) => {
            let items = Vec::from_iter(items.into_iter().map(without_empty).filter(|item| !item.is_null()));
            if items.is_empty() { Value::Null } else { Value::Array(items) }
        }
        Value::Object(mut members) => {
            members.retain(|_, member| {
                *member = without_empty(member.take());
                !member.is_null()
            });
            if members.is_empty() { Value::Null } else { Value::Object(members) }
        }
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_periods_sides_can_be_compared() {
        for (start, end, expected) in [
            ("2024-03", "2024-05-09", json!({"start": "2024-03", "end": "2024-05-09"})),
            ("2024-03", "2024-03-09", json!({"start": "2024-03", "end": "2024-03"})),
            ("2024-03-09", "2024", json!({"start": "2024", "end": "2024"})),
            ("2024-03-09", "2023", json!({"start": "2024-03-09"})),
            ("0000-12", "0001", json!({"end": "0001"})),
            ("..", "..", Value::Null),
        ] {
            assert_eq!(without_empty(period(Some(start), Some(end))), expected);
        }
    }
}
