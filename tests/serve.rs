//! `tlink serve`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;
use std::time::Duration;

use serde_json::{Value, json};

use crate::ward::{RULES, SECRET, Ward, line};

/// A service that the test started. It is killed when this is dropped.
struct Service {
    process: Child,
    address: String,
}

impl Service {
    fn new(ward: &Ward, flags: &str) -> Self {
        let mut service = Self { process: ward.start(&format!("serve --port 0 {flags}")), address: String::new() };
        let mut line = String::new();
        BufReader::new(service.process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        service.address = line.trim_end().strip_prefix("listening on http://").expect("it starts").into();
        assert!(service.address.starts_with("127.0.0.1:"));
        service
    }

    /// Sends all of a request but its body. Each of the `headers` ends its line.
    fn begin(&self, path: &str, headers: &str, body: &str) -> TcpStream {
        let (address, length) = (&self.address, body.len());
        let mut stream = TcpStream::connect(address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(300))).unwrap();
        let head = format!("Host: {address}\r\nConnection: close\r\nContent-Length: {length}\r\n{headers}");
        write!(stream, "POST {path} HTTP/1.1\r\n{head}\r\n").unwrap();
        stream
    }

    fn post(&self, path: &str, body: &str) -> (u16, String) {
        finish(self.begin(path, "", body), body)
    }

    fn json(&self, path: &str, body: &str) -> Value {
        let (status, answer) = self.post(path, body);
        assert_eq!(status, 200, "{answer}");
        serde_json::from_str(&answer).unwrap()
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

/// Sends the body, and gives the answer's status and body.
fn finish(mut stream: TcpStream, body: &str) -> (u16, String) {
    let mut answer = String::new();
    stream.write_all(body.as_bytes()).unwrap();
    stream.read_to_string(&mut answer).unwrap();
    (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.into())
}

fn notes() -> [String; 4] {
    [
        line("a1", "a", "2024-05-10", "He started warfarin on 3 May. No fever. Cough since March 2024."),
        line("b1", "b", "20/01/2024", "Fever on 02/01/2024. Her mother had a cough in 2001."),
        line("a2", "a", "01/08/2024", "Warfarin was stopped on 9 July."),
        json!({"note_text": "Pyrexia 😷 yesterday."}).to_string() + "\n",
    ]
}

fn array(notes: &[String]) -> String {
    format!("[{}]", notes.join(","))
}

fn assert_gives_the_commands_results(flags: &str) {
    let (ward, notes) = (Ward::new(), notes());
    let service = Service::new(&ward, flags);
    let command = |name: &str| ward.pipe(notes.concat(), &format!("{name} - {flags}"), 0);

    let extracted = command("extract");
    assert_eq!(service.json("/extract", &array(&notes)), json!(extracted.notes()));
    assert_eq!(service.post("/extract", &notes[0]).1.trim_end(), extracted.out.lines().next().unwrap());
    assert_eq!(service.post("/timeline?to=html", &array(&notes)), (200, command("timeline --to html").out));

    let (table, timeline) = (command("timeline --to episodes"), service.json("/timeline", &array(&notes)));
    let episodes = timeline["episodes"].as_array().unwrap();
    assert!(episodes.len() > 1);
    for column in table.out.lines().next().unwrap().split(',') {
        let cell = |episode: &Value| match episode.get(column).unwrap() {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        assert_eq!(Vec::from_iter(episodes.iter().map(cell)), table.columns(column), "{column}");
    }
    let annotated = json!(extracted.notes()).to_string();
    assert_eq!(service.json("/timeline", &annotated)["episodes"], timeline["episodes"]);
}

#[test]
fn gives_the_commands_results_by_rules() {
    assert_gives_the_commands_results(&format!("{RULES} --date 2024-09-01"));
}

#[cfg(feature = "english")]
#[test]
fn gives_the_commands_results_with_the_model() {
    assert_gives_the_commands_results("--min-score 0.5");
}

#[test]
fn a_bad_note_gets_an_error_and_nothing_is_logged_or_stored() {
    let (ward, [good, ..]) = (Ward::new(), notes());
    let (before, mut service) = (ward.bytes(""), Service::new(&ward, &format!("{RULES} -vv")));
    let long = line("long", "a", "2024-05-10", &"fever ".repeat(400_000));
    let body = array(&[line("when", "a", SECRET, ""), json!(SECRET).to_string(), long, good]);

    let answers = service.json("/extract", &body);
    let answers = answers.as_array().unwrap();
    assert_eq!(
        Vec::from_iter(answers.iter().map(|own| own["id"].as_str().unwrap())),
        ["when", "stdin-2", "long", "a1"]
    );
    for (answer, cause) in answers.iter().zip(["the date", "a JSON object", "the limit"]) {
        let error = answer["error"].as_str().unwrap();
        assert!(error.contains(cause) && !error.contains(SECRET), "{error}");
    }
    assert!(answers[3]["entities"][0].is_object());
    let timeline = service.json("/timeline", &body);
    assert_eq!(timeline["errors"], json!(answers[..3]));
    assert_eq!(timeline["episodes"][0]["patient"], "a");
    assert_eq!(service.post(&format!("/{SECRET}"), "").0, 404);

    let (mut errors, mut log) = (service.process.stderr.take().unwrap(), String::new());
    drop(service);
    errors.read_to_string(&mut log).unwrap();
    assert!(log.contains("1 of 4 notes") && !log.contains(SECRET), "{log}");
    assert_eq!(ward.bytes(""), before);
}

#[test]
fn takes_its_token_from_a_file_and_needs_one_beyond_loopback() {
    let ward = Ward::new();
    // With no terms it could not start in any case.
    assert!(ward.run("serve --host 0.0.0.0 --port 0 --no-model", 2).log.contains("needs a token"));
    ward.write("token.txt", "\u{feff}open-sesame\r\n");
    let service = Service::new(&ward, &format!("{RULES} --token-file token.txt"));
    assert_eq!(service.post("/extract", "").0, 401);
    assert_eq!(finish(service.begin("/extract", "Authorization: Bearer open-sesame\r\n", "[]"), "[]").0, 200);
}

#[cfg(unix)]
#[test]
fn finishes_the_request_in_hand_on_a_signal() {
    let (ward, body) = (Ward::new(), array(&notes()));
    for signal in ["TERM", "INT"] {
        let mut service = Service::new(&ward, RULES);
        let (mut stream, mut asked) = (service.begin("/extract", "Expect: 100-continue\r\n", &body), [0; 25]);
        stream.read_exact(&mut asked).unwrap();
        assert_eq!(&asked, b"HTTP/1.1 100 Continue\r\n\r\n");

        let kill = format!("kill -{signal} {}", service.process.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        let mut log = BufReader::new(service.process.stderr.take().unwrap()).lines();
        assert!(log.any(|line| line.unwrap().contains("finishing")));

        let (status, answer) = finish(stream, &body);
        assert_eq!((status, serde_json::from_str::<Vec<Value>>(&answer).unwrap().len()), (200, 4));
        assert_eq!(service.process.wait().unwrap().code(), Some(0));
    }
}
