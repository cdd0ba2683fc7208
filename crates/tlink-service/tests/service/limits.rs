//! Large requests, many clients, slow clients, and the end.

use std::thread;
use std::time::Duration;

use serde_json::json;
use tlink_service::Error;

use crate::client::{Client, HOST, request};
use crate::{HUGE, Service, note};

const PATIENCE: Duration = Duration::from_secs(2);

/// A note of just so many bytes.
fn sized(id: &str, bytes: usize) -> String {
    note(id, &"x".repeat(bytes - note(id, "").len()))
}

/// A client that has sent the start of a request.
fn begun(service: &Service, rest: &str) -> Client {
    Client::new(service.address).send(format!("POST /extract HTTP/1.1\r\n{HOST}{rest}"))
}

#[test]
fn a_large_request_is_refused_before_it_has_all_come() {
    let service = Service::new(|options| options.request_bytes = 100_000);
    assert_eq!(service.post("/extract", &sized("a", 100_000)).status, 200);
    assert_eq!(begun(&service, "Content-Length: 100001\r\n\r\n").answer().status, 413);
    let chunks = format!("{:x}\r\n{}\r\n", 60_000, " ".repeat(60_000)).repeat(2);
    assert_eq!(begun(&service, &format!("Transfer-Encoding: chunked\r\n\r\n{chunks}")).answer().status, 413);
    // This client reads nothing until it has sent everything.
    assert_eq!(service.post("/extract", &" ".repeat(HUGE)).status, 413);
    assert_eq!(service.post("/extract", &json!(vec![0; 10_001]).to_string()).status, 413);
}

#[test]
fn a_full_queue_refuses_without_waiting() {
    let service = Service::new(|options| options.queue = 1);
    let mut first = service.send("POST /extract", HOST, &note("a", "wait"));
    service.started.recv().unwrap();
    let refused = service.post("/timeline", "[]");
    assert_eq!((refused.status, refused.header("retry-after")), (503, "1"));
    assert_eq!(service.send("GET /health", HOST, "").answer().json(), json!({"status": "ok"}));
    service.release.send(()).unwrap();
    assert_eq!(first.answer().json(), json!({"id": "a"}));
    assert_eq!(service.post("/timeline", "[]").status, 200);
}

#[test]
fn bodies_in_hand_are_limited_in_bytes_too() {
    let service = Service::new(|options| (options.request_bytes, options.threads) = (1000, 32));
    let padded = format!("{:1000}", note("a", "wait"));
    let hold = |_| {
        let client = service.send("POST /extract", HOST, &padded);
        service.started.recv().unwrap();
        client
    };
    let mut held = Vec::from_iter((0..32_u32).map(hold));
    assert_eq!(service.post("/extract", "[]").status, 503);
    held.iter().for_each(|_| service.release.send(()).unwrap());
    assert!(held.iter_mut().all(|client| client.answer().status == 200));
    assert_eq!(service.post("/extract", "[]").status, 200);
}

#[test]
fn thirty_two_clients_lose_none_of_the_largest_requests() {
    let service = Service::new(|options| options.request_bytes = 100_000);
    let address = service.address;
    thread::scope(|scope| {
        for number in 0..32 {
            scope.spawn(move || {
                let mut client = Client::new(address);
                for round in 0..5 {
                    let id = format!("{number}-{round}");
                    client = client.send(request("POST /extract", HOST, &sized(&id, 100_000)));
                    assert_eq!(client.answer().json(), json!({"id": id}));
                }
            });
        }
    });
}

#[test]
fn gives_up_on_slow_headers_and_slow_bodies() {
    let service = Service::new(|options| options.patience = PATIENCE);
    let (mut silent, mut headers) = (Client::new(service.address), begun(&service, "Content-"));
    let mut body = begun(&service, "Content-Length: 50\r\n\r\n[");
    assert_eq!(body.answer().status, 408);
    assert_eq!([silent.rest(), headers.rest(), body.rest()], [0; 3]);
}

#[test]
fn gives_up_on_a_client_that_does_not_read() {
    let service = Service::new(|options| (options.patience, options.queue) = (PATIENCE, 1));
    let mut idle = service.send("POST /extract", HOST, &note("a", "huge"));
    assert_eq!(idle.head().status, 200);
    // Its answer has the only place until then.
    let is_free = |_| {
        thread::sleep(Duration::from_millis(100));
        service.post("/extract", "[]").status == 200
    };
    assert!((0..600_u32).any(is_free));
    assert!(idle.rest() < HUGE);
}

/// A client whose note is being worked on, once the service has begun to stop.
fn stopping(service: &Service) -> Client {
    let mut idle = service.send("GET /health", HOST, "");
    assert_eq!(idle.answer().status, 200);
    let busy = service.send("POST /extract", HOST, &format!("[{},{}]", note("a", "wait"), note("b", "huge")));
    service.started.recv().unwrap();
    service.stopper.stop();
    assert_eq!(idle.rest(), 0);
    busy
}

#[test]
fn finishes_the_work_in_hand_when_it_is_stopped() {
    let mut service = Service::new(|_| ());
    let mut busy = stopping(&service);
    service.release.send(()).unwrap();
    let answer = busy.answer();
    assert!(answer.body.starts_with(r#"[{"id":"a"},1"#) && answer.body.len() > HUGE);
    assert!(service.ended().is_ok());
}

#[test]
fn a_second_stop_abandons_it() {
    let mut service = Service::new(|_| ());
    let mut busy = stopping(&service);
    service.stopper.stop();
    assert!(matches!(service.ended(), Err(Error::Abandoned)));
    assert_eq!(busy.rest(), 0);
}
