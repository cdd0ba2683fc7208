//! Whom the service answers.

use tlink_service::{Error, Options};

use crate::client::HOST;
use crate::{Service, note};

fn status(service: &Service, headers: &str) -> u16 {
    service.send("POST /extract", headers, &note("a", "")).answer().status
}

#[test]
fn answers_only_to_its_own_names() {
    let service = Service::new(|options| options.hosts.push("notes.example".into()));
    for host in ["localhost", "LocalHost:9", "127.0.0.1:8000", "[::1]:8000", "notes.example"] {
        assert_eq!(status(&service, &format!("Host: {host}\r\n")), 200, "{host}");
    }
    for host in ["other.example", "localhost.other.example", "127.0.0.1.example", "a@localhost", "0.0.0.0", "192.0.2.7"]
    {
        assert_eq!(status(&service, &format!("Host: {host}\r\n")), 403, "{host}");
    }
    // hyper may refuse these itself.
    for headers in ["", "Host: localhost\r\nHost: other.example\r\n"] {
        assert!(matches!(status(&service, headers), 400 | 403), "{headers}");
    }
    assert_eq!(service.send("GET /", "Host: other.example\r\n", "").answer().status, 403);
}

#[test]
fn answers_no_other_sites_page() {
    let service = Service::new(|_| ());
    let from = |origin: &str| status(&service, &format!("Host: localhost:8000\r\nOrigin: {origin}\r\n"));
    assert_eq!(["http://localhost:8000", "https://localhost:8000"].map(from), [200; 2]);
    assert_eq!(["http://other.example", "http://localhost:3000", "http://localhost", "null"].map(from), [403; 4]);
}

#[test]
fn notes_need_the_token_if_there_is_one() {
    let service = Service::new(|options| options.token = Some("open-sesame".into()));
    let with = |value: &str| status(&service, &format!("{HOST}Authorization: {value}\r\n"));
    assert_eq!(["Bearer open-sesame", "bearer  open-sesame"].map(with), [200; 2]);
    assert_eq!(
        ["Bearer open", "Bearer open-sesame2", "Basic open-sesame", "open-sesame", "Bearer"].map(with),
        [401; 5]
    );
    let refused = service.post("/timeline", "[]");
    assert_eq!((refused.status, refused.header("www-authenticate")), (401, "Bearer"));
    for line in ["GET /", "GET /health", "GET /openapi.json"] {
        let answer = service.send(line, HOST, "").answer();
        assert!(answer.status == 200 && !answer.body.contains("open-sesame"), "{line}");
    }
}

#[test]
fn any_address_but_loopback_needs_a_token() {
    let mut options = Options::default();
    assert!(options.address.ip().is_loopback() && options.check().is_ok());
    for address in ["0.0.0.0:0", "[::]:0", "192.0.2.7:0"] {
        options.address = address.parse().unwrap();
        assert!(matches!(options.check(), Err(Error::NeedsToken)), "{address}");
    }
    for token in ["", "two words"] {
        options.token = Some(token.into());
        assert!(matches!(options.check(), Err(Error::BadToken)));
    }
    options.token = Some("open-sesame".into());
    assert!(options.check().is_ok());
}

#[test]
fn no_answer_may_be_kept_or_framed() {
    let service = Service::new(|_| ());
    for line in ["GET /", "POST /extract", "POST /timeline?to=html", "GET /extract", "GET /nowhere"] {
        for host in [HOST, "Host: other.example\r\n"] {
            let answer = service.send(line, host, if line.starts_with("POST") { "[]" } else { "" }).answer();
            assert_eq!(answer.header("cache-control"), "no-store", "{line}");
            assert!(answer.header("content-security-policy").contains("frame-ancestors 'none'"), "{line}");
        }
    }
}
