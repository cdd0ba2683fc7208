//! Requests for the files of one model.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use ureq::config::RedirectAuthHeaders;
use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::WithoutBody;
use ureq::{Agent, Body, Proxy, RequestBuilder};

use super::Settings;
use super::failure::Failure;
use crate::pretrained::{CONFIG, PICKLE, pickle};

pub(super) const TRIES: u32 = 5;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

pub(super) struct Client {
    /// For HEAD and for GET, which have their own time-outs.
    asking: Agent,
    fetching: Agent,
    /// The address of the model's files, and its host for messages.
    folder: String,
    host: String,
    token: Option<String>,
    pause: Duration,
}

pub(super) enum Download {
    Whole,
    Missing,
    /// Given up after the first bytes.
    OldPickle,
}

impl Client {
    pub fn new(model: &str, settings: &Settings) -> Result<Self, String> {
        let endpoint = settings.endpoint()?;
        let proxy = settings.proxy(&endpoint)?;
        Ok(Self {
            asking: agent(proxy.clone(), settings.timeout("HF_HUB_ETAG_TIMEOUT")?),
            fetching: agent(proxy, settings.timeout("HF_HUB_DOWNLOAD_TIMEOUT")?),
            folder: format!("{}/{model}/resolve/main", endpoint.to_string().trim_end_matches('/')),
            host: endpoint.host().unwrap_or_default().to_owned(),
            token: settings.token()?,
            pause: settings.pause,
        })
    }

    /// The commit that a file is from, if the server says. Some mirrors say so only in answer to HEAD, and some refuse HEAD.
    pub fn commit(&self, name: &str) -> Result<Option<String>, String> {
        let response = self.retry(name, || self.send(self.asking.head(format!("{}/{name}", self.folder))))?;
        let is_hash = |commit: &&str| commit.len() == 40 && commit.bytes().all(|byte| byte.is_ascii_hexdigit());
        Ok(header(&response, "x-repo-commit").filter(is_hash).map(String::from))
    }

    /// Fills an empty file. A later try asks only for the rest, and starts again if the server will not send that.
    pub fn download(&self, name: &str, file: &File) -> Result<Download, String> {
        // A mirror may fetch a file for itself while it answers HEAD, for which its users allow more time.
        self.commit(name)?;
        let mut version = None;
        self.retry(name, || self.fetch(name, file, &mut version))
    }

    /// `version` is the tag of the bytes that the file holds already, if they had one.
    fn fetch(&self, name: &str, mut file: &File, version: &mut Option<String>) -> Result<Download, Failure> {
        let had = file.stream_position()?;
        let mut request = self.fetching.get(format!("{}/{name}", self.folder));
        if had > 0 {
            request = request.header("range", format!("bytes={had}-"));
            if let Some(version) = version.as_deref() {
                request = request.header("if-range", version);
            }
        }
        let response = self.send(request)?;
        let (status, code) = (response.status().as_u16(), header(&response, "x-error-code"));
        let resumed = if status == 206 { length_from(&response, had) } else { None };
        if resumed.is_none() {
            file.set_len(0)?;
            file.rewind()?;
            match status {
                200 => *version = header(&response, "etag").filter(|tag| !tag.starts_with("W/")).map(String::from),
                _ if had > 0 => return Err(Failure::Passing("the connection broke".into())),
                404 if name != CONFIG || code == Some("EntryNotFound") => return Ok(Download::Missing),
                _ => return Err(Failure::refusal(status, code, header(&response, "x-error-message").is_some())),
            }
        }
        if response.body().mime_type() == Some("text/html") {
            return Err(Failure::Lasting(
                "a web page came in its place, perhaps from a proxy that wants a login".into(),
            ));
        }

        let length = resumed.or(response.body().content_length());
        let mut body = response.into_body().into_reader();
        if name == PICKLE && resumed.is_none() {
            let mut start = Vec::new();
            body.by_ref().take(pickle::START).read_to_end(&mut start)?;
            if pickle::is_old(&start) {
                return Ok(Download::OldPickle);
            }
            file.write_all(&start)?;
        }
        let bar = bar(name, file.stream_position()?, length);
        io::copy(&mut bar.wrap_read(body), &mut file)?;
        let has = file.stream_position()?;
        if length.is_some_and(|length| length != has) {
            return Err(Failure::Passing("the server sent only part of the file".into()));
        }
        Ok(Download::Whole)
    }

    fn send(&self, mut request: RequestBuilder<WithoutBody>) -> Result<Response<Body>, Failure> {
        if let Some(token) = &self.token {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        let response = request.call()?;
        match response.status().as_u16() {
            status @ (408 | 429 | 500 | 502..=504) => {
                Err(Failure::Passing(format!("the server is busy or down (status {status})")))
            }
            _ => Ok(response),
        }
    }

    fn retry<T>(&self, name: &str, mut request: impl FnMut() -> Result<T, Failure>) -> Result<T, String> {
        let mut tries = 1;
        let cause = loop {
            match request() {
                Ok(result) => return Ok(result),
                Err(Failure::Lasting(cause)) => break cause,
                Err(Failure::Passing(cause)) if tries == TRIES => break format!("{cause}, in {TRIES} tries"),
                Err(Failure::Passing(_)) => thread::sleep(self.pause * 2_u32.pow(tries - 1)),
            }
            tries += 1;
        };
        Err(format!("cannot download {name} from {}: {cause}", self.host))
    }
}

/// `timeout` is for a silence, so that a large file may take as long as it needs.
fn agent(proxy: Option<Proxy>, timeout: Duration) -> Agent {
    #[expect(deprecated, reason = "ring lacks only post-quantum key exchange, and aws-lc is a large build of C")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).unversioned_rustls_crypto_provider(provider);
    Agent::config_builder()
        .tls_config(tls.build())
        .proxy(proxy)
        // The hub redirects to itself, where a gated model needs the token, and to storage, which must not see it.
        .redirect_auth_headers(RedirectAuthHeaders::SameHost)
        .http_status_as_error(false)
        .user_agent(concat!("tlink/", env!("CARGO_PKG_VERSION")))
        .accept_encoding("identity")
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_per_read(Some(timeout))
        .build()
        .new_agent()
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

/// The whole file's length, if the response is a part of it that begins at `start`.
fn length_from(response: &Response<Body>, start: u64) -> Option<u64> {
    let rest = header(response, "content-range")?.strip_prefix(format!("bytes {start}-").as_str())?;
    rest.split_once('/')?.1.parse().ok()
}

/// Drawn only on a terminal, and cleared when dropped.
fn bar(name: &str, done: u64, length: Option<u64>) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}").expect("the template is valid");
    let bar = ProgressBar::with_draw_target(length, ProgressDrawTarget::stderr());
    bar.with_style(style).with_message(name.to_owned()).with_position(done)
}
