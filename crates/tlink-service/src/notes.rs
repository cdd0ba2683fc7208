//! A request's body as notes.

use axum::http::StatusCode;
use serde_json::value::RawValue;
use tlink_document::Document;

use crate::refusal::Refusal;
use crate::workers::{FAULT, caught};
use crate::{Backend, BadNote, Note};

/// The most notes in a request. Even an empty one has an answer.
pub const MOST_NOTES: usize = 10_000;
const MOST_WARNINGS: usize = 100;
const GZIP: &[u8] = b"\x1f\x8b";

pub struct Notes {
    pub notes: Vec<Result<Document, BadNote>>,
    pub warnings: Vec<String>,
    /// Whether the body is one object, and no array.
    pub is_alone: bool,
}

impl Notes {
    pub fn read(backend: &dyn Backend, body: &[u8]) -> Result<Self, Refusal> {
        let json = text(body).map_err(malformed)?.trim_start_matches('\u{feff}');
        let (values, is_alone) = match json.trim_start().chars().next() {
            Some('{') => (serde_json::from_str::<&RawValue>(json).map(|value| vec![value]), true),
            Some('[') => (serde_json::from_str::<Vec<&RawValue>>(json), false),
            _ => return Err(malformed("expected a JSON object with a \"text\", or an array of them")),
        };
        // Any value will do here, so the fault is one of syntax, and serde quotes nothing.
        let values = values.map_err(|error| malformed(format!("the body is not one JSON object or array: {error}")))?;
        if values.len() > MOST_NOTES {
            let message = format!("the request has more than the limit of {MOST_NOTES} notes");
            return Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, message));
        }
        let values = Vec::from_iter(values.into_iter().map(RawValue::get));
        // After a panic, reading them one by one shows which is to blame.
        let alone = |value: &&str| {
            caught(|| backend.read(&[*value]).pop()).flatten().unwrap_or_else(|| Err(BadNote::new(None, FAULT)))
        };
        let read = caught(|| backend.read(&values)).unwrap_or_else(|| values.iter().map(alone).collect());
        let mut warnings = Vec::new();
        let mut open = |note: Note| {
            warnings.extend(note.warnings.into_iter().take(MOST_WARNINGS - warnings.len()));
            note.document
        };
        let notes = read.into_iter().map(|note| note.map(&mut open)).collect();
        Ok(Self { notes, warnings, is_alone })
    }
}

fn text(body: &[u8]) -> Result<&str, &'static str> {
    if body.starts_with(GZIP) {
        return Err("the body is gzipped: send it without compression");
    }
    str::from_utf8(body).map_err(|_| "the body is not UTF-8")
}

pub fn malformed(message: impl Into<String>) -> Refusal {
    Refusal::new(StatusCode::BAD_REQUEST, message)
}

#[test]
fn a_gzipped_body_is_named() {
    assert!(text(b"\x1f\x8b\x08").is_err_and(|message| message.contains("gzipped")));
    assert_eq!(text(b"\xff"), Err("the body is not UTF-8"));
}
