//! The file itself: the data, the script and the style, under a policy that lets nothing else run or load.

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::patient::Patient;

macro_rules! joined {
    ($($file:literal),*) => { concat!($(include_str!(concat!("../templates/", $file)), "\n"),*) };
}

pub(crate) use joined;

const STYLE: &str = joined!("layout.css", "note.css", "chart.css");
const SCRIPT: &str = joined!(
    "elements.js",
    "axis.js",
    "outline.js",
    "row.js",
    "tree.js",
    "zoom.js",
    "note.js",
    "evidence.js",
    "patient.js",
    "main.js"
);

#[derive(Template)]
#[template(path = "page.html")]
struct Page {
    style: Inline,
    script: Inline,
    entries: String,
    /// Each patient's notes and episodes are blocks of their own, which the script parses only when the patient is opened.
    patients: Vec<(String, String)>,
}

/// A script or a style, with the hash by which the content security policy admits it.
pub(crate) struct Inline {
    pub source: String,
    pub hash: String,
}

impl Inline {
    pub fn new(source: &str) -> Self {
        // A browser hashes the text after turning CRLF into LF, and Git may have checked the files out with CRLF.
        let source = source.replace("\r\n", "\n");
        Self { hash: format!("sha256-{}", BASE64_STANDARD.encode(Sha256::digest(&source))), source }
    }
}

pub(crate) fn render(patients: impl Iterator<Item = Patient>) -> String {
    let (entries, patients): (Vec<_>, _) =
        patients.map(|patient| (patient.entry, (json(&patient.notes), json(&patient.episodes)))).unzip();
    let page = Page { style: Inline::new(STYLE), script: Inline::new(SCRIPT), entries: json(&entries), patients };
    page.render().expect("writing strings to a string cannot fail")
}

/// JSON for a `script` element. With no `<` in it, nothing can close the element or open a comment.
pub(crate) fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("the data has no maps").replace('<', "\\u003c")
}
