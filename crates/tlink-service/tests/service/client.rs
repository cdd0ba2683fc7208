//! A client that sends just what it is told to.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use serde_json::Value;

use crate::Service;

pub const HOST: &str = "Host: localhost\r\n";

pub struct Client(BufReader<TcpStream>);

pub struct Answer {
    pub status: u16,
    head: String,
    pub body: String,
}

impl Service {
    /// Sends a whole request. Each of the `headers` ends its line.
    pub fn send(&self, line: &str, headers: &str, body: &str) -> Client {
        Client::new(self.address).send(request(line, headers, body))
    }

    pub fn post(&self, path: &str, body: &str) -> Answer {
        self.send(&format!("POST {path}"), HOST, body).answer()
    }
}

pub fn request(line: &str, headers: &str, body: &str) -> String {
    format!("{line} HTTP/1.1\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len())
}

impl Client {
    pub fn new(address: SocketAddr) -> Self {
        let stream = TcpStream::connect(address).unwrap();
        // Only a test that has failed waits so long.
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        Self(BufReader::new(stream))
    }

    pub fn send(mut self, bytes: impl AsRef<[u8]>) -> Self {
        self.0.get_mut().write_all(bytes.as_ref()).unwrap();
        self
    }

    /// The answer without its body.
    pub fn head(&mut self) -> Answer {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            assert!(self.0.read_line(&mut head).unwrap() > 0, "the connection ended after {head:?}");
        }
        Answer { status: head[9..12].parse().unwrap(), head, body: String::new() }
    }

    pub fn answer(&mut self) -> Answer {
        let mut answer = self.head();
        let length = answer.header("content-length").parse().unwrap();
        self.0.by_ref().take(length).read_to_string(&mut answer.body).unwrap();
        assert_eq!(answer.body.len() as u64, length);
        answer
    }

    /// How many more bytes come before the service closes the connection.
    pub fn rest(&mut self) -> usize {
        self.0.read_to_end(&mut Vec::new()).unwrap()
    }
}

impl Answer {
    /// Empty if there is no such header.
    pub fn header(&self, name: &str) -> &str {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap_or_default()
    }

    pub fn json(&self) -> Value {
        assert_eq!(self.header("content-type"), "application/json");
        serde_json::from_str(&self.body).unwrap()
    }
}
