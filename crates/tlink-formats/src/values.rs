//! JSON values in memory, such as a request's, read as the lines of standard input would be.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::Path;

use serde_json::value::RawValue;

use crate::columns::Field;
use crate::names::{Distinct, fingerprint};
use crate::{Error, Format, Parsed, ReadOptions, Result, json, validate};

const STEM: &str = "stdin";

/// A value that is not one note.
#[derive(Clone, Debug)]
pub struct BadValue {
    /// Its id, or the one that its place gives it.
    pub id: String,
    /// What is wrong with it.
    pub message: String,
}

/// One result for each of the `values`, which must be valid JSON.
pub fn read_values(values: &[&str], options: &ReadOptions) -> Vec<Result<Parsed, BadValue>> {
    // Together they show the order of day and month.
    let mut found = Vec::from_iter(values.iter().map(|_| Vec::new()));
    for result in documents(values, STEM, true, options) {
        let line = match &result {
            Ok(parsed) => parsed.line,
            Err(Error::Invalid { line, .. } | Error::Broken { line, .. }) => *line,
            Err(_) => None,
        };
        if let Some(own) = line.and_then(|line| found.get_mut(line.checked_sub(1)?)) {
            own.push(result);
        }
    }
    let mut ids = Distinct::default();
    let settle = |((&value, mut found), number): ((&&str, Vec<Result<Parsed>>), usize)| {
        let place = format!("{STEM}-{number}");
        // A fault that would end a file has left the rest unread.
        if found.is_empty() {
            found.extend(documents(&[value], &place, false, options));
            found.retain(|result| !matches!(result, Err(Error::Broken { line: None, .. })));
        }
        let message = match found.pop() {
            None => "this holds no note".into(),
            Some(_) if !found.is_empty() => "this holds several notes: give each a place of its own in an array".into(),
            Some(Err(Error::Invalid { message, .. } | Error::Broken { message, .. })) => message,
            Some(Err(error)) => error.to_string(),
            Some(Ok(mut parsed)) => {
                if parsed.document.patient.is_none() {
                    parsed.document.id = ids.claim(&parsed.document.id, |id| fingerprint(id));
                }
                return Ok(parsed);
            }
        };
        Err(BadValue { id: id(value, options).unwrap_or(place), message })
    };
    values.iter().zip(found).zip(1..).map(settle).collect()
}

fn documents(values: &[&str], stem: &str, lines: bool, options: &ReadOptions) -> Vec<Result<Parsed>> {
    // In valid JSON a line break is only white space. An array on the first line would be taken for the whole file.
    let line = |value: &&str| if value.starts_with('{') { value.replace('\n', " ") + "\n" } else { "null\n".into() };
    let input = Box::new(Cursor::new(String::from_iter(values.iter().map(line))));
    let documents = json::Documents::new(Parsed::new(stem, Path::new(""), Format::Jsonl), input, lines, options);
    let unnamed = |error: Error| if let Error::Named { fault, .. } = error { *fault } else { error };
    documents.map(|parsed| parsed.and_then(validate::clean).map_err(unnamed)).collect()
}

fn id(value: &str, options: &ReadOptions) -> Option<String> {
    let object: BTreeMap<String, &RawValue> = serde_json::from_str(value).ok()?;
    let keys = Vec::from_iter(object.keys().cloned());
    let usual = || object.get(&keys[Field::Id.find(&keys, &options.columns)?.1]);
    let own = object.get("id");
    let id = if options.columns.id.is_some() { usual().or(own) } else { own.or_else(usual) }?.get();
    if id.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
        Some(id.into())
    } else {
        serde_json::from_str(id).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(values: &[&str]) -> Vec<String> {
        let told = |result: Result<Parsed, BadValue>| match result {
            Ok(Parsed { document, .. }) => format!("{} {}", document.id, document.date.unwrap_or_default()),
            Err(bad) => format!("{} is bad", bad.id),
        };
        read_values(values, &ReadOptions::default()).into_iter().map(told).collect()
    }

    #[test]
    fn the_values_share_an_order_of_day_and_month() {
        let values = ["{\"text\": \"a\",\r\n\"date\": \"25/03/2024\"}", r#"{"text": "b", "date": "01/02/2024"}"#];
        assert_eq!(read(&values), ["stdin-1 2024-03-25", "stdin-2 2024-02-01"]);
    }

    #[test]
    fn a_bad_value_costs_only_itself() {
        let ends_a_file = r#"{"id": "x", "text": "a", "admit_date": "2024-05-01"}"#;
        let twice = r#"{"id": "n", "text": "a"}"#;
        let values = [r#"[{"text": "a"}]"#, r#"{"note_id": 7}"#, twice, ends_a_file, r#"{"text": "a"}"#, twice, "5"];
        assert_eq!(
            read(&values),
            ["stdin-1 is bad", "7 is bad", "n ", "x is bad", "stdin-5 ", "n-2 ", "stdin-7 is bad"]
        );
        assert!(read(&[]).is_empty());
    }
}
