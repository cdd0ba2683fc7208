//! The fields of what the commands write.

use std::collections::BTreeSet;
use std::fs;

use expect_test::expect_file;
use serde_json::{Deserializer, Value, json};

use super::kept;
use crate::ward::Ward;

/// With their exit codes.
const JSON: [(&str, i32); 7] = [
    ("convert notes.jsonl --to jsonl -o -", 0),
    ("extract notes.jsonl --no-model --terms terms.csv", 0),
    ("check notes.jsonl --json", 0),
    ("check broken.jsonl --json --show-text", 1),
    ("evaluate -r notes.jsonl -p notes.jsonl --json", 0),
    ("evaluate -r notes.jsonl -p notes.jsonl --json --per-document -i TLINK:Type --temporal-closure", 0),
    ("evaluate -r notes.jsonl -p notes.jsonl --json --by-label --subsets --train notes.jsonl --compare notes.jsonl", 0),
];
const CSV: [&str; 3] = [
    "extract notes.jsonl --no-model --terms terms.csv --to csv",
    "extract notes.jsonl --no-model --terms terms.csv --to csv --show-text",
    "timeline notes.jsonl --no-model --terms terms.csv --to csv",
];

/// Adds the path and the type of each value.
fn describe(value: &Value, path: &str, fields: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Object(object) => {
            object.iter().for_each(|(key, value)| describe(value, &format!("{path}.{key}"), fields));
            object.is_empty().then_some("{}")
        }
        Value::Array(items) => {
            items.iter().for_each(|item| describe(item, &format!("{path}[]"), fields));
            items.is_empty().then_some("[]")
        }
        Value::String(_) => Some("string"),
        Value::Number(_) => Some("number"),
        Value::Bool(_) => Some("boolean"),
        Value::Null => Some("null"),
    };
    fields.extend(kind.map(|kind| format!("    {path}: {kind}\n")));
}

/// A note with a contradiction, and a span beyond its text.
fn broken() -> Value {
    let event = |id, begin, end| json!({"id": id, "type": "EVENT", "spans": [[begin, end]]});
    let link = |id, from, to| json!({"id": id, "type": "TLINK", "label": "BEFORE", "source": from, "target": to});
    json!({"text": "Fever, then cough.", "entities": [event("a", 0, 5), event("b", 12, 17), event("c", 90, 95)],
        "relations": [link("r1", "a", "b"), link("r2", "b", "a")]})
}

#[test]
fn the_fields_are_as_in_the_snapshot() {
    let (ward, mut listing) = (Ward::new(), String::new());
    ward.write("notes.jsonl", fs::read(kept("v1/notes.jsonl")).unwrap());
    ward.write("broken.jsonl", broken().to_string());
    for (arguments, code) in JSON {
        let mut fields = BTreeSet::new();
        for value in Deserializer::from_str(&ward.run(arguments, code).out).into_iter() {
            describe(&value.unwrap(), "", &mut fields);
        }
        listing += &format!("tlink {arguments}\n{}", String::from_iter(fields));
    }
    for arguments in CSV {
        listing += &format!("tlink {arguments}\n    {}\n", ward.run(arguments, 0).out.lines().next().unwrap());
    }
    expect_file![kept("fields.txt")].assert_eq(&listing);
}
