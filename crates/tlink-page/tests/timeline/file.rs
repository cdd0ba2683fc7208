//! What the file holds, read without a browser.

use serde_json::{Value, json};
use tlink_document::{Document, Entity, Relation, Span};
use tlink_page::timeline_html;

use crate::notes::{HOSTILE, admission, note, of, review};

fn block(page: &str, id: &str) -> Value {
    let (_, rest) = page.split_once(&format!("<script type=\"application/json\" id=\"{id}\">")).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn only_note(document: Document) -> Value {
    block(&timeline_html(&[document]).unwrap(), "notes-0")[0].take()
}

/// The item with these words, and its position. The offsets are read as a browser would read them.
fn item<'a>(note: &'a Value, words: &str) -> (usize, &'a Value) {
    let text = Vec::from_iter(note["text"].as_str().unwrap().encode_utf16());
    let has_words = |(_, item): &(usize, &Value)| {
        let [begin, end] = [0, 1].map(|side| item["spans"][0][side].as_u64().unwrap() as usize);
        String::from_utf16(&text[begin..end]).unwrap() == words
    };
    note["items"].as_array().unwrap().iter().enumerate().find(has_words).unwrap()
}

#[test]
fn users_text_adds_no_markup() {
    let document = of(HOSTILE, admission());
    let page = timeline_html(std::slice::from_ref(&document)).unwrap();
    let plain = timeline_html(&[Document::new("n", "")]).unwrap();
    assert_eq!(page.matches('<').count(), plain.matches('<').count());
    assert_eq!(block(&page, "entries")[0]["name"], HOSTILE);
    assert_eq!(block(&page, "notes-0")[0]["text"], document.text);
    assert!(page.contains("default-src 'none'") && !page.contains("unsafe-"));
}

#[test]
fn only_what_happened_has_a_place() {
    let note = only_note(admission());
    for (words, standing, place) in [
        ("colonoscopy", "happened", json!("dated")),
        ("cough", "happened", json!("note")),
        ("limped", "happened", json!("ordered")),
        ("measles", "happened", Value::Null),
        ("fever", "negated", Value::Null),
        ("colectomy", "planned", Value::Null),
        ("bleeding", "hypothetical", Value::Null),
        ("stroke", "other", Value::Null),
    ] {
        let (_, event) = item(&note, words);
        assert_eq!((&event["standing"], &event["place"]), (&json!(standing), &place), "{words}");
        assert_eq!(event["start"].is_array(), place == "dated" || place == "note", "{words}");
    }
    assert_eq!(item(&note, "biopsy").1["inside"]["item"], item(&note, "colonoscopy").0);
    let ulcer = item(&note, "ulcer").1;
    assert_eq!((&ulcer["when"], &ulcer["start"]), (&json!("Mar 1994"), &json!([8825, 8855])));
}

#[test]
fn an_illness_long_ago_is_not_drawn_up_to_the_note() {
    let text = "⟦Croup|DocTimeRel=BEFORE⟧. That was ⟦December 2017|Class=DATE|Value=2017-12⟧.";
    let note = only_note(note("n", Some("2024-05-10"), text, &[("Croup", "OVERLAP", "December 2017", 0.9)]));
    let croup = item(&note, "Croup").1;
    assert_eq!(croup["end"], json!([17501, null]));
    assert_eq!(croup["limits"][1], "between Dec 2017 and 10 May 2024");
}

#[test]
fn notes_are_gathered_by_patient_and_sorted_by_date() {
    let alone = |id| Document::new(id, "No patient.");
    let undated = of("p", Document::new("undated", ""));
    let page = timeline_html(&[alone("p"), undated, of("p", review()), alone("y"), of("p", admission())]).unwrap();
    let entries = block(&page, "entries");
    let names = entries.as_array().unwrap().iter().map(|entry| json!([entry["name"], entry["notes"]]));
    assert_eq!(Value::from_iter(names), json!([["p", 3], ["p", 1], ["y", 1]]));
    assert_eq!(entries[0]["written"], "10 May to 20 Jun 2024");
    assert_eq!(entries[0]["concepts"], json!([HOSTILE]), "the fever is denied");
    assert_eq!(block(&page, "episodes-0")[0]["when"], "3 May 2024");
    let notes = block(&page, "notes-0");
    assert_eq!([0, 1, 2].map(|note| &notes[note]["id"]), [HOSTILE, "review", "undated"]);
}

#[test]
fn links_that_contradict_each_other_order_and_nest_nothing() {
    let links = [("a", "CONTAINS", "b", 0.9), ("b", "CONTAINS", "a", 0.8), ("c", "BEFORE", "c", 0.7)];
    let note = only_note(note("n", Some("2024-05-10"), "⟦a⟧, ⟦b⟧, ⟦c⟧", &links));
    assert_eq!(note["contradictions"].as_array().unwrap().len(), 2);
    assert!(note["items"].as_array().unwrap().iter().all(|item| item["place"].is_null() && item["inside"].is_null()));
}

#[test]
fn a_note_with_no_dates_is_one_story() {
    let text = "She presented with a ⟦rash⟧. A scan ⟦showed|Kind=other⟧ little. ⟦Two days later|Class=DATE|Value=EARLIER+P2D⟧ she had a ⟦stroke⟧.";
    let note = only_note(note("n", None, text, &[]));
    let events = note["items"].as_array().unwrap().iter().filter(|item| item["standing"].is_string());
    assert_eq!(Value::from_iter(events.map(|item| item["steps"].clone())), json!([[0, 1, 2], [1, 2, 2]]));
    assert_eq!(item(&note, "stroke").1["when"], "2 days after presentation");
}

#[test]
fn an_event_with_broken_offsets_or_links_is_kept() {
    let mut document = Document::new("n", "é \n");
    document.date = Some("soon".into());
    let spans =
        [vec![], vec![Span::new(2, 1)], vec![Span::new(1, 1)], vec![Span::new(0, usize::MAX)], vec![Span::new(1, 2)]];
    document.entities.extend(spans.map(|spans| Entity::new("same", "EVENT", spans)));
    document.relations.push(Relation::new("r", "TLINK", "BEFORE", "same", "missing"));
    assert_eq!(only_note(document)["items"].as_array().unwrap().len(), 5);
}

#[test]
fn too_much_is_refused() {
    let long = Document::new("n", "a".repeat(25_000_001));
    assert!(timeline_html(&[long]).unwrap_err().to_string().contains("at most 25000000 bytes of text"));
    let many = vec![Document::default(); 20_001];
    assert!(timeline_html(&many).unwrap_err().to_string().contains("at most 20000 notes"));
}
