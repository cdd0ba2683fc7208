//! The service on loopback, with a backend that does as a note's text says.

mod answers;
mod client;
mod guards;
mod limits;

use std::net::SocketAddr;
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use serde_json::json;
use tlink_document::Document;
use tlink_service::{Backend, BadNote, Error, Form, Note, Options, Server, Stopper};

/// More than the system holds for a client that does not read.
const HUGE: usize = 48 << 20;

struct Fake {
    started: Sender<()>,
    released: Mutex<Receiver<()>>,
}

impl Backend for Fake {
    fn read(&self, values: &[&str]) -> Vec<Result<Note, BadNote>> {
        let read = |value: &&str| {
            let note: Document = serde_json::from_str(value).map_err(|_| BadNote::new(None, "no note"))?;
            assert_ne!(note.text, "panic early");
            Ok(note.into())
        };
        values.iter().map(read).collect()
    }

    fn extract(&self, note: Document) -> Result<Vec<u8>, String> {
        let note = self.prepare(note, Form::Episodes)?;
        Ok(if note.text == "huge" { vec![b'1'; HUGE] } else { format!("{}\n", json!({"id": note.id})).into() })
    }

    fn prepare(&self, note: Document, _: Form) -> Result<Document, String> {
        match note.text.as_str() {
            "fail" => return Err("it failed".into()),
            "panic" => panic!("the note says Quillfeather"),
            "wait" => {
                self.started.send(()).unwrap();
                self.released.lock().unwrap().recv().ok();
            }
            _ => {}
        }
        Ok(note)
    }

    fn timeline(&self, notes: &[Document], form: Form) -> Result<Vec<u8>, String> {
        let ids = json!(Vec::from_iter(notes.iter().map(|note| &note.id)));
        Ok(if form == Form::Page { format!("<p>{ids}") } else { ids.to_string() }.into())
    }
}

struct Service {
    address: SocketAddr,
    stopper: Stopper,
    thread: Option<JoinHandle<Result<(), Error>>>,
    /// The note "wait" says here that it is in hand, and then waits to be released.
    started: Receiver<()>,
    release: Sender<()>,
}

impl Service {
    fn new(change: impl FnOnce(&mut Options)) -> Self {
        let mut options = Options::default();
        options.address.set_port(0);
        (options.threads, options.patience) = (2, Duration::from_secs(300));
        change(&mut options);
        let ((starting, started), (release, released)) = (mpsc::channel(), mpsc::channel());
        let server = Server::bind(Fake { started: starting, released: Mutex::new(released) }, &options).unwrap();
        let (address, stopper) = (server.address(), server.stopper());
        Self { address, stopper, thread: Some(thread::spawn(move || server.run())), started, release }
    }

    fn ended(&mut self) -> Result<(), Error> {
        self.thread.take().unwrap().join().unwrap()
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.stopper.stop();
    }
}

fn note(id: &str, text: &str) -> String {
    json!({"id": id, "text": text}).to_string()
}
