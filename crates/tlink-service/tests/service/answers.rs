//! The form of the answers, with good notes and bad.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::client::HOST;
use crate::{Service, note};

#[test]
fn answers_in_the_form_that_it_was_asked() {
    let (service, one) = (Service::new(|_| ()), note("a", ""));
    assert_eq!(service.post("/extract", &one).json(), json!({"id": "a"}));
    assert_eq!(service.post("/extract", &format!("\u{feff}\r\n[{one}]\r\n")).json(), json!([{"id": "a"}]));
    assert_eq!(service.post("/extract", "[]").json(), json!([]));
}

#[test]
fn a_bad_note_or_a_panic_costs_only_its_own_place() {
    let service = Service::new(|_| ());
    let notes =
        [note("a", ""), "5".into(), note("c", "fail"), note("d", "panic"), note("e", "panic early"), note("f", "")];
    let (body, fault) = (format!("[{}]", notes.join(",")), "tlink met a fault of its own");
    let bad = [
        json!({"id": null, "error": "no note"}),
        json!({"id": "c", "error": "it failed"}),
        json!({"id": "d", "error": fault}),
        json!({"id": null, "error": fault}),
    ];
    assert_eq!(
        service.post("/extract", &body).json(),
        json!([{"id": "a"}, bad[0], bad[1], bad[2], bad[3], {"id": "f"}])
    );
    assert_eq!(service.post("/timeline", &body).json(), json!({"episodes": ["a", "f"], "errors": bad, "warnings": []}));
    let page = service.post("/timeline?to=html", &body);
    assert_eq!((page.body.as_str(), page.header("tlink-passed-over")), (r#"<p>["a","f"]"#, "4"));
    assert_eq!(page.header("content-type"), "text/html; charset=utf-8");

    for path in ["/extract", "/timeline"] {
        let (failed, panicked) = (service.post(path, &notes[2]), service.post(path, &notes[3]));
        assert_eq!((failed.status, failed.json()), (422, bad[1].clone()));
        assert_eq!((panicked.status, panicked.json()), (500, bad[2].clone()));
    }
}

#[test]
fn a_malformed_request_gets_a_reason_that_quotes_nothing() {
    let (service, good) = (Service::new(|_| ()), note("a", "Quillfeather"));
    for (line, body, status) in [
        ("POST /extract", "", 400),
        ("POST /extract", "\"Quillfeather\"", 400),
        ("POST /extract", "[{\"text\": Quillfeather}]", 400),
        ("POST /extract", format!("{good}\n{good}").as_str(), 400),
        ("POST /extract?to=Quillfeather", good.as_str(), 400),
        ("POST /timeline?to=Quillfeather", good.as_str(), 400),
        ("POST /Quillfeather", good.as_str(), 404),
        ("PUT /extract", good.as_str(), 405),
    ] {
        let answer = service.send(line, HOST, body).answer();
        assert_eq!(answer.status, status, "{line} {body}");
        assert!(!answer.json()["error"].as_str().unwrap().contains("Quillfeather"));
    }
}

#[test]
fn the_pages_policy_admits_its_own_script_and_style() {
    let service = Service::new(|_| ());
    let page = service.send("GET /", HOST, "").answer();
    for tag in ["script", "style"] {
        let source = page.body.split_once(&format!("<{tag}>")).unwrap().1.split_once(&format!("</{tag}>")).unwrap().0;
        let rule = format!("{tag}-src 'sha256-{}';", BASE64_STANDARD.encode(Sha256::digest(source)));
        assert!(page.header("content-security-policy").contains(&rule), "{tag}");
    }
}
