//! The English cases of Microsoft's Recognizers-Text.

use std::path::Path;

use serde_json::Value;
use tlink_document::{Span, TextIndex};
use tlink_time::{DateOrder, find};

/// The corpus types holidays as dates, so they are known only by their words.
const HOLIDAYS: &[&str] = &[
    "christmas",
    "easter",
    "new year",
    "independence day",
    "black friday",
    "earth day",
    "saint patrick",
    "workers",
    "juneteenth",
    "freedom day",
    "jubilee day",
    "eid al",
];

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[test]
#[ignore = "needs TLINK_DATA"]
fn four_in_five_dates_and_durations_are_right() {
    let path = Path::new(&std::env::var_os("TLINK_DATA").unwrap()).join("time-expressions/DateTimeModel.json");
    let cases: Value =
        serde_json::from_str(std::fs::read_to_string(path).unwrap().trim_start_matches('\u{feff}')).unwrap();
    let (mut right, mut total) = (0, 0);
    for case in list(&cases) {
        let text = case["Input"].as_str().unwrap();
        let date = case["Context"]["ReferenceDateTime"].as_str().map(|moment| moment[..10].parse().unwrap());
        let found = find(text, date, DateOrder::MonthFirst);
        for result in list(&case["Results"]) {
            let kind = result["TypeName"].as_str().or(result["Typename"].as_str()).unwrap();
            let words = result["Text"].as_str().unwrap().to_lowercase();
            let listed = list(&result["Resolution"]["values"]);
            let accepted: Vec<&str> =
                listed.iter().flat_map(|value| [&value["timex"], &value["value"]]).filter_map(Value::as_str).collect();
            let impossible = listed.iter().all(|value| value["value"] == "not resolved");
            if !(kind.ends_with(".date") || kind.ends_with(".duration"))
                || impossible
                || HOLIDAYS.iter().any(|name| words.contains(name))
            {
                continue;
            }
            let [start, last] = ["Start", "End"].map(|key| result[key].as_u64().unwrap() as usize);
            let span: Span = TextIndex::new(text).span_of_utf16(start, last + 1).unwrap();
            let overlapping = found.iter().filter(|timex| timex.span.overlaps(span));
            let ours: Vec<&str> = overlapping.filter_map(|timex| timex.value.as_deref()).collect();
            total += 1;
            if ours.iter().any(|value| accepted.contains(value)) {
                right += 1;
            } else {
                println!("{words:?}: {ours:?}, not {accepted:?}");
            }
        }
    }
    println!("{right} of {total} right ({:.1}%)", 100.0 * f64::from(right) / f64::from(total));
    assert!(total > 0 && right * 5 >= total * 4);
}
