//! Who may ask, and what a browser may do with the answer.

use std::net::IpAddr;

use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use crate::Options;
use crate::refusal::Refusal;

pub struct Guard {
    is_loopback: bool,
    hosts: Vec<String>,
    /// Hashes are compared, so that the time does not show even the token's length.
    token: Option<[u8; 32]>,
}

impl Guard {
    pub fn new(options: &Options) -> Self {
        let hosts = options.hosts.iter().cloned().chain(["localhost".to_owned()]).collect();
        Self { is_loopback: options.is_loopback(), hosts, token: options.token.as_deref().map(hash) }
    }

    pub fn check(&self, method: &Method, headers: &HeaderMap) -> Result<(), Refusal> {
        let Some(host) = only(headers, header::HOST).filter(|host| self.is_own(host)) else {
            let message = "the Host header does not name this service: if the name is right, give it with --allow-host";
            return Err(Refusal::new(StatusCode::FORBIDDEN, message));
        };
        // A browser names the page behind every POST. With https, a proxy stands in front.
        let origin = only(headers, header::ORIGIN).and_then(|origin| origin.split_once("://"));
        let is_own_page = matches!(origin, Some(("http" | "https", origin)) if origin.eq_ignore_ascii_case(host));
        if headers.contains_key(header::ORIGIN) && !is_own_page {
            return Err(Refusal::new(StatusCode::FORBIDDEN, "another site's page may not use this service"));
        }
        // What can be had with GET holds no note, and neither a health probe nor a browser's address bar has a token.
        if method != Method::GET && method != Method::HEAD && !self.accepts(only(headers, header::AUTHORIZATION)) {
            let message = "send the service's token, as Authorization: Bearer TOKEN";
            return Err(Refusal::new(StatusCode::UNAUTHORIZED, message));
        }
        Ok(())
    }

    /// A site can point its own name at this machine, but not an address. Any port will do, since tunnels change it.
    fn is_own(&self, host: &str) -> bool {
        let Some(authority) = host.parse::<Authority>().ok().filter(|_| !host.contains('@')) else { return false };
        let name = authority.host();
        let address = name.trim_matches(['[', ']']).parse::<IpAddr>();
        address.is_ok_and(|address| !self.is_loopback || address.to_canonical().is_loopback())
            || self.hosts.iter().any(|own| own.eq_ignore_ascii_case(name))
    }

    fn accepts(&self, authorization: Option<&str>) -> bool {
        let Some(token) = &self.token else { return true };
        authorization.and_then(|value| value.split_once(' ')).is_some_and(|(scheme, given)| {
            scheme.eq_ignore_ascii_case("bearer") && bool::from(hash(given.trim())[..].ct_eq(&token[..]))
        })
    }
}

/// Keeps an answer out of caches, frames and other sites' pages. A page brings its own policy.
pub fn protect(headers: &mut HeaderMap) {
    for (name, value) in [
        ("cache-control", "no-store"),
        ("content-security-policy", "default-src 'none'; frame-ancestors 'none'"),
        ("cross-origin-resource-policy", "same-origin"),
        ("referrer-policy", "same-origin"),
        ("x-content-type-options", "nosniff"),
    ] {
        headers.entry(name).or_insert(HeaderValue::from_static(value));
    }
}

/// A header's value, unless it is missing or repeated.
fn only(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    let mut values = headers.get_all(name).into_iter();
    let first = values.next()?;
    first.to_str().ok().filter(|_| values.next().is_none())
}

fn hash(token: &str) -> [u8; 32] {
    Sha256::digest(token).into()
}

#[test]
fn a_service_beyond_loopback_answers_to_any_address_but_not_to_any_name() {
    let guard = Guard { is_loopback: false, hosts: vec!["notes.example".into()], token: None };
    assert!(["192.0.2.7:8000", "[2001:db8::7]", "Notes.Example:443"].iter().all(|host| guard.is_own(host)));
    assert!(!["other.example", "192.0.2.7.example", ""].iter().any(|host| guard.is_own(host)));
}
