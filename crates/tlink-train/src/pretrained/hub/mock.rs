//! A server on loopback that stands for the hub, a mirror or a proxy.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::thread;

pub(super) struct Mock {
    pub port: u16,
    requests: Arc<Mutex<Vec<Request>>>,
}

/// The lines before the body.
#[derive(Clone, Debug)]
pub(super) struct Request(pub Vec<String>);

pub(super) struct Reply {
    status: u16,
    headers: String,
    pub body: Vec<u8>,
    /// Whether the connection is left open afterwards.
    pub stalls: bool,
}

impl Mock {
    pub fn start(mut answer: impl FnMut(&Request) -> Reply + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self { port: listener.local_addr().unwrap().port(), requests: Arc::default() };
        let requests = Arc::clone(&mock.requests);
        thread::spawn(move || {
            let mut stalled = Vec::new();
            for mut stream in listener.incoming().map(Result::unwrap) {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let request = Request(lines.take_while(|line| !line.is_empty()).collect());
                if request.0.is_empty() {
                    continue;
                }
                requests.lock().unwrap().push(request.clone());
                let Reply { status, headers, body, stalls } = answer(&request);
                let head = format!("HTTP/1.1 {status} Mock\r\nconnection: close\r\n{headers}\r\n");
                let body = if request.is("HEAD") { &[][..] } else { &body[..] };
                if stream.write_all(&[head.as_bytes(), body].concat()).is_ok() && stalls {
                    stalled.push(stream);
                }
            }
            drop(stalled);
        });
        mock
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// Those since the last call.
    pub fn requests(&self) -> Vec<Request> {
        std::mem::take(&mut *self.requests.lock().unwrap())
    }
}

impl Request {
    pub fn is(&self, method: &str) -> bool {
        self.0[0].starts_with(method)
    }

    pub fn gets(&self, file: &str) -> bool {
        self.is("GET") && self.file() == file
    }

    pub fn target(&self) -> &str {
        self.0[0].split(' ').nth(1).unwrap()
    }

    pub fn file(&self) -> &str {
        self.target().rsplit('/').next().unwrap()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.0.iter().filter_map(|line| line.split_once(": "));
        headers.find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }
}

impl Reply {
    pub fn new(status: u16, body: &[u8]) -> Self {
        Self { status, headers: format!("content-length: {}\r\n", body.len()), body: body.into(), stalls: false }
    }

    /// As the plainest mirror answers: with no commit, tag or range.
    pub fn file(folder: &Path, request: &Request) -> Self {
        fs::read(folder.join(request.file())).map_or_else(|_| Self::new(404, b""), |body| Self::new(200, &body))
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.headers.extend([name, ": ", value, "\r\n"]);
        self
    }

    /// Promises the whole body, and sends only its start.
    pub fn cut(mut self, length: usize) -> Self {
        self.body.truncate(length);
        self
    }
}
