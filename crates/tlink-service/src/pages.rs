//! What is the same for every client: the page to paste a note into, and the OpenAPI description.

use axum::http::header;
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::Options;
use crate::notes::MOST_NOTES;
use crate::refusal::JSON;

pub const HTML: &str = "text/html; charset=utf-8";

pub struct Pages {
    home: Bytes,
    policy: String,
    description: Bytes,
}

impl Pages {
    pub fn new(options: &Options) -> Self {
        // A browser hashes the text after turning CRLF into LF, and Git may have checked the files out with CRLF.
        let [style, script] = [include_str!("../assets/home.css"), include_str!("../assets/home.js")]
            .map(|own| own.replace("\r\n", "\n"));
        let hash = |source: &str| BASE64_STANDARD.encode(Sha256::digest(source));
        let policy = format!(
            "default-src 'none'; script-src 'sha256-{}'; style-src 'sha256-{}'; connect-src 'self'; base-uri 'none'; \
             form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
            hash(&script),
            hash(&style)
        );
        let home = include_str!("../assets/home.html")
            .replace("data-unless-token", if options.token.is_some() { "" } else { "hidden" })
            .replace("/* style */", &style)
            .replace("/* script */", &script);
        Self { home: home.into(), policy, description: format!("{:#}\n", description(options)).into() }
    }

    pub fn home(&self) -> Response {
        let headers = [(header::CONTENT_TYPE, HTML), (header::CONTENT_SECURITY_POLICY, self.policy.as_str())];
        (headers, self.home.clone()).into_response()
    }

    pub fn description(&self) -> Response {
        ([(header::CONTENT_TYPE, JSON)], self.description.clone()).into_response()
    }
}

/// The description, with this service's own limits and its need of a token.
fn description(options: &Options) -> Value {
    let mut api: Value = serde_json::from_str(include_str!("../assets/openapi.json")).expect("the file is JSON");
    api["info"]["version"] = env!("CARGO_PKG_VERSION").into();
    api["components"]["responses"]["TooLarge"]["description"] = format!(
        "The body has more than {} bytes or {MOST_NOTES} notes, or is too much for a page",
        options.request_bytes
    )
    .into();
    if options.token.is_some() {
        api["components"]["securitySchemes"] = json!({ "token": { "type": "http", "scheme": "bearer" } });
        for path in ["/extract", "/timeline"] {
            api["paths"][path]["post"]["security"] = json!([{ "token": [] }]);
        }
    }
    api
}
