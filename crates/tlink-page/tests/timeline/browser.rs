//! The page as a reader uses it.

use jiff::ToSpan;
use serde_json::json;
use tlink_document::Document;
use tlink_page::timeline_html;

use crate::chromium::Tab;
use crate::notes::{HOSTILE, admission, note, of, review};

/// The head words of the events in the list that is showing.
const EVENTS: &str = "#rows .row[aria-level]:not(.heading, .note) .label bdi b";
const CHOSEN: &str = "#rows [aria-selected=true] bdi b";
/// Waits for the browser to move through its history.
const SETTLED: &str = "new Promise((done) => setTimeout(done, 300))";

fn open(documents: &[Document]) -> Tab {
    Tab::open(&timeline_html(documents).unwrap())
}

#[test]
#[ignore = "needs TLINK_CHROMIUM"]
fn a_reader_explores_a_note_full_of_markup() {
    let mut tab = open(&[of(HOSTILE, admission()), of(HOSTILE, review()), Document::new("bare", "Nothing is marked.")]);
    assert!(tab.text("#notice").contains("holds patient text"));
    assert_eq!(tab.texts("#patients button"), [HOSTILE, "Note bare"]);
    tab.click("#patients button", "Note bare");
    assert_eq!(tab.text("#text"), "Nothing is marked.");
    assert!(tab.text("#status").contains("no events"));
    tab.click("#back", "");
    tab.value(SETTLED);
    tab.press("/ s c r i p t");
    assert_eq!(tab.texts("#patients button"), [HOSTILE]);
    tab.press("Enter Enter");
    assert_eq!(tab.text("h1"), format!("Patient {HOSTILE}"));
    assert_eq!(tab.text("#text"), admission().text);
    assert_eq!(tab.texts(EVENTS), [HOSTILE, "ulcer", "colonoscopy", "biopsy", "scan", "fell", "limped"]);

    clicks_show_evidence(&mut tab);
    what_did_not_happen_is_set_apart(&mut tab);
    filters_narrow_the_lists(&mut tab);
    keys_reach_everything(&mut tab);

    tab.value("dispatchEvent(new Event('beforeprint'))");
    tab.call("Emulation.setEmulatedMedia", json!({"media": "print"}));
    assert_eq!(
        tab.texts("#printed h2"),
        ["Timeline", "Not placed", "Planned", "Negated", "Hypothetical", "Other people"]
    );
    assert!(tab.text("#printed").contains("cough"));
    tab.call("Emulation.setEmulatedMedia", json!({"media": "screen"}));
    tab.resize(380, 700);
    assert_eq!(tab.value("document.documentElement.scrollWidth <= innerWidth"), true);

    assert_eq!(tab.value("[document.images.length, document.title]"), json!([0, "Timeline (holds patient text)"]));
    tab.assert_quiet();
}

fn clicks_show_evidence(tab: &mut Tab) {
    tab.click("#text .mark", "biopsy");
    assert_eq!(tab.text(CHOSEN), "biopsy");
    assert_eq!(tab.value("document.querySelector('[aria-selected=true]').ariaLevel"), "3", "it is nested");
    assert_eq!(tab.text("blockquote"), "Later a biopsy was taken.");
    assert!(tab.text(".verdict").starts_with("3 May 2024"));
    let steps = tab.texts("#evidence li");
    assert!(steps[0].contains("is within colonoscopy") && steps[1].contains("is within 3 May"), "{steps:?}");
    assert_eq!(tab.texts("#text .cited"), ["3 May", "colonoscopy"]);

    tab.click("#rows .row", "ulcer");
    assert_eq!(tab.text("#text .chosen"), "ulcer");
    assert_eq!(tab.text("#evidence h2"), "duodenal ulcer");
    let width = |selector| format!("Math.round(document.querySelector('{selector}').getBoundingClientRect().width)");
    assert_eq!(tab.value(&width("[aria-selected=true] .possible")), tab.value(&width(".band[title$=\"Mar 1994\"]")));

    tab.click("#rows .row.disputed", "scan");
    assert_eq!(tab.text("#text"), review().text);
    assert!(tab.text(".verdict").starts_with("2 Jun 2024") && tab.text(".conflicts").contains("9 Jun 2024"));
    tab.click("#previous", "");
}

fn what_did_not_happen_is_set_apart(tab: &mut Tab) {
    for (words, list) in [
        ("fever", "Negated"),
        ("colectomy", "Planned"),
        ("bleeding", "Hypothetical"),
        ("stroke", "Other people"),
        ("measles", "Not placed"),
    ] {
        tab.click("#text .mark", words);
        assert_eq!(tab.text("#lists label:has(:checked)"), format!("{list}1"));
        assert_eq!(tab.texts(EVENTS), [words]);
        assert!(tab.texts("#rows .track i, #axis").is_empty(), "{list} has a bar or an axis");
    }
    assert!(tab.text("#evidence").contains(HOSTILE), "a link's label is shown as text");
    tab.click("#text .mark", "fever");
    assert!(tab.texts("#evidence li").iter().all(|step| step.contains("fever negated")));
    tab.click("#lists label", "Timeline");
}

fn filters_narrow_the_lists(tab: &mut Tab) {
    tab.press("/ C O U G");
    assert_eq!(tab.texts(EVENTS), ["cough"]);
    assert_eq!(tab.text("#text .found"), "coug");
    tab.press("Escape ( l e t t e r");
    assert!(tab.text("#status").contains("No event in this list matches"));
    tab.press("Escape l e t t e r");
    tab.click("#status button", "1 note");
    assert_eq!(tab.text("#text .found"), "letter");

    tab.press("Escape / Tab");
    tab.press(&["ArrowRight"; 12].join(" "));
    assert_eq!(tab.text("#threshold"), "≥ 60%");
    let events = tab.texts(EVENTS);
    assert!(events.contains(&"biopsy".into()) && !events.contains(&"ulcer".into()), "{events:?}");
    assert!(tab.text("#status").contains("The confidence filter hides"));
    tab.press("Home");

    tab.click("#axis .band[title$=' 1994'].year", "");
    assert_eq!(tab.texts(EVENTS), ["ulcer"]);
    tab.click("#axis .band.year", "");
}

fn keys_reach_everything(tab: &mut Tab) {
    tab.press("/ Enter");
    assert_eq!(tab.text("#text .chosen"), "ulcer");
    tab.press("ArrowDown ArrowLeft");
    assert!(!tab.texts(EVENTS).contains(&"biopsy".into()));
    tab.press("ArrowRight ArrowRight");
    assert_eq!(tab.text("#text .chosen"), "biopsy");
    tab.press("End");
    assert_eq!(tab.text("#text .chosen"), "limped");
    tab.press("]");
    assert_eq!(tab.text("#text"), review().text);
    tab.press("[ / Tab Tab Tab Tab ArrowRight ArrowRight");
    assert_eq!(tab.value("document.activeElement.id"), "text");
    assert_eq!(tab.text(CHOSEN), "colonoscopy");
}

fn stay(patient: &str) -> Document {
    let text = "⟦Crohn’s|Concept=crohn|Kind=problem⟧ flared on ⟦28 December|Class=DATE|Value=2023-12-28⟧.\n\n\
        She started ⟦flucloxacillin|Concept=flucloxacillin|Kind=drug⟧ on ⟦2 January|Class=DATE|Value=2024-01-02⟧.\n\n\
        ⟦Appendectomy|Concept=appendectomy|Kind=procedure⟧ in ⟦2020|Class=DATE|Value=2020⟧. We plan a ⟦scan|DocTimeRel=AFTER⟧.";
    of(patient, note(patient, Some("2024-01-09"), text, &[]))
}

#[test]
#[ignore = "needs TLINK_CHROMIUM"]
fn back_forward_and_reload_keep_the_place() {
    let mut tab = open(&Vec::from_iter((1..60).map(|number| stay(&format!("H{number}")))));
    assert_eq!(tab.texts("#patients button")[..3], ["H1", "H2", "H3"]);
    tab.click("#patients button", "H50");
    tab.reload();
    assert_eq!(tab.text("h1"), "Patient H50");
    tab.value(&format!("history.back(), {SETTLED}"));
    assert_eq!(tab.value("[document.activeElement.textContent, byId('index').scrollTop > 0]"), json!(["H50", true]));
    tab.value(&format!("history.forward(), {SETTLED}"));
    assert_eq!(tab.text("h1"), "Patient H50");
}

#[test]
#[ignore = "needs TLINK_CHROMIUM"]
fn episodes_lead_and_follow_the_search_and_any_range() {
    let (mut tab, episodes) = (open(&[stay("p")]), "#rows .episode .label bdi b");
    assert_eq!(tab.texts("#rows .heading .label > b")[..3], ["Problems", "Drugs", "Procedures"]);
    tab.press("/ c r o h n ' s");
    assert_eq!((tab.texts(episodes), tab.text("#text .found")), (vec!["crohn".into()], "Crohn’s".into()));
    tab.press("Escape s c a n Enter");
    assert_eq!((tab.text("#lists label:has(:checked)"), tab.text("#text .chosen")), ("Planned1".into(), "scan".into()));
    tab.press("Escape");
    tab.click("#lists label", "Timeline");
    tab.value("byId('from').value = '2023-12-28', byId('to').value = '2024-01-05', byId('to').onchange()");
    assert_eq!(tab.texts(episodes), ["crohn", "flucloxacillin"]);

    let axis = tab.value(
        "(({left, right, top}) => [left + 2, (left + right) / 2, top + 45])(byId('axis').getBoundingClientRect())",
    );
    for (kind, x) in [("mousePressed", 0), ("mouseMoved", 1), ("mouseReleased", 1)] {
        tab.call(
            "Input.dispatchMouseEvent",
            json!({"type": kind, "x": axis[x], "y": axis[2], "button": "left", "clickCount": 1}),
        );
    }
    assert_eq!(tab.value("[byId('from').value, byId('to').value < '2024-01-05']"), json!(["2023-12-28", true]));
    tab.assert_quiet();
}

#[test]
#[ignore = "needs TLINK_CHROMIUM"]
fn a_narrow_window_shows_whole_names_and_the_sentence() {
    let mut tab = open(&[stay("p")]);
    tab.resize(390, 700);
    tab.value(SETTLED);
    tab.click("#rows .episode", "flucloxacillin");
    let cut = "[...document.querySelectorAll('.episode bdi b, .episode .when')].filter((own) => own.scrollWidth > own.clientWidth)";
    assert_eq!(tab.value(&format!("{cut}.length")), 0);
    assert_eq!(tab.value("document.querySelector('blockquote').getBoundingClientRect().bottom <= innerHeight"), true);
    tab.press("Tab");
    assert_eq!(tab.value("document.activeElement.id"), "evidence");
}

#[test]
#[ignore = "needs TLINK_CHROMIUM"]
fn only_the_rows_in_sight_are_drawn() {
    let visit = |week: i32| {
        let day = (jiff::civil::date(2020, 1, 6) + week.weeks()).to_string();
        let names = Vec::from_iter((0..20).map(|test| format!("test{week}x{test}")));
        let text = format!("⟦Today|Class=DATE|Value={day}⟧: ⟦{}⟧.", names.join("⟧, ⟦"));
        let links = Vec::from_iter(names.iter().map(|name| ("Today", "CONTAINS", name.as_str(), 0.9)));
        of("p", note(&format!("visit {week}"), Some(&day), &text, &links))
    };
    let mut tab = open(&Vec::from_iter((0..200).map(visit)));
    assert_eq!(tab.text("#lists label:has(:checked)"), "Timeline4000");
    tab.press("/ Enter End ArrowUp");
    assert_eq!(tab.text("#text .chosen"), "test199x19");
    assert_eq!(tab.text(CHOSEN), "test199x19");
    assert!(tab.texts(".row").len() < 100);
    tab.assert_quiet();
}

#[test]
#[ignore = "needs TLINK_CHROMIUM"]
fn it_works_in_a_notebook_s_frame() {
    let page = timeline_html(&[admission()]).unwrap().replace('&', "&amp;").replace('"', "&quot;");
    let frame = format!("<iframe width=900 height=600 srcdoc=\"{page}\">");
    let mut tab = Tab::open(&format!("<!doctype html><meta charset=utf-8>{frame}</iframe>"));
    assert_eq!(tab.value("frames[0].document.getElementById('text').textContent"), admission().text);
    tab.click("iframe", "");
    tab.press("/ b i o p s y Enter");
    assert_eq!(tab.value("frames[0].document.querySelector('#text .chosen').textContent"), "biopsy");
    tab.assert_quiet();
}
