//! The review page as a reviewer uses it.

use serde_json::json;
use tlink_chart::Episodes;
use tlink_page::{Question, Stratum, review_html};

use crate::chromium::Tab;
use crate::notes::{HOSTILE, admission, of};

#[test]
#[ignore = "needs TLINK_CHROMIUM"]
fn verdicts_come_from_the_keyboard_and_survive_a_reload_and_a_file() {
    let (note, mut episodes) = (of("=p", admission()), Episodes::default());
    episodes.add(&note);
    let question = |(concept, stratum): (&str, _)| Question {
        patient: "=p".into(),
        concept: concept.into(),
        stratum,
        weight: 2.5,
        row: episodes.rows().find(|row| row.concept == concept),
    };
    let asked = [
        (HOSTILE, Stratum::Dated),
        ("fever", Stratum::Undated),
        ("ulcer", Stratum::Unmentioned),
        ("gout", Stratum::Unmentioned),
    ];
    let mut tab = Tab::open(&review_html(&asked.map(question), &[note]));
    assert_eq!(
        [tab.text("#answer h2"), tab.text(".verdict"), tab.text("#text .chosen")],
        [HOSTILE, "First happened: 3 May 2024", "colonoscopy"]
    );
    let edge = |id: &str, side: &str| format!("byId('{id}').getBoundingClientRect().{side}");
    assert_eq!(tab.value(&format!("{} <= {}", edge("question", "right"), edge("note", "left"))), true);
    tab.press("a n / u l c e r");
    assert_eq!(tab.text("#text .chosen"), "ulcer");
    tab.press("Enter c 1 9 9 4 - 1 3 Enter");
    assert!(tab.text("#message").contains("year first"));
    tab.press("Escape c 1 9 9 4 - 3 Enter");
    tab.assert_quiet();

    tab.reload();
    assert_eq!([tab.text("#summary"), tab.text("#answer h2")], ["3 of 4 reviewed", "gout"]);
    let stored = json!({"0": {"verdict": "accepted"}, "1": {"verdict": "never"}, "2": {"verdict": "corrected", "first": "1994-03"}});
    assert_eq!(tab.value("Object.values(localStorage).map((own) => JSON.parse(own))"), json!([stored]));
    let saved = tab.value("verdicts.toCsv()");
    assert!(
        saved.as_str().unwrap().contains(r#""'=p","ulcer","corrected","1994-03","","unmentioned","2.5""#),
        "{saved}"
    );
    tab.value("localStorage.clear()");
    tab.reload();
    assert_eq!(tab.value(&format!("verdicts.load({saved}), verdicts.given")), stored);
}
