//! Why a request failed, and whether to try it again.

use std::io::{self, ErrorKind};

pub(super) enum Failure {
    Passing(String),
    Lasting(String),
}

impl Failure {
    /// The hub explains each of its own refusals in headers, which a proxy in its way does not.
    pub fn refusal(status: u16, code: Option<&str>, is_explained: bool) -> Self {
        let token = "set HF_TOKEN or run `hf auth login`";
        let cause = match (status, code) {
            (_, Some("GatedRepo")) => format!("the model is gated: accept its terms on its page, and {token}"),
            (404, _) | (_, Some("RepoNotFound")) => {
                format!("there is no such folder, and no such model. For a private one, {token}")
            }
            (401, _) => {
                format!("there is no such folder or public model, or the token is not valid. If need be, {token}")
            }
            (403, _) if code.is_some() || is_explained => {
                "the hub denies access. Check what your token may read".into()
            }
            (403, _) => "a proxy, firewall or mirror refused the request. Ask for access, or set HF_ENDPOINT".into(),
            (407, _) => "the proxy wants a user name and a password in its address".into(),
            _ => "the server refused the request".into(),
        };
        Self::Lasting(format!("{cause} (status {status})"))
    }
}

impl From<ureq::Error> for Failure {
    fn from(error: ureq::Error) -> Self {
        use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, TimedOut, UnexpectedEof};
        match &error {
            ureq::Error::Timeout(_) => Self::Passing(format!("the server did not answer in time ({error})")),
            ureq::Error::Io(cause)
                if matches!(
                    cause.kind(),
                    BrokenPipe | ConnectionAborted | ConnectionReset | TimedOut | UnexpectedEof
                ) =>
            {
                Self::Passing(format!("the connection broke ({cause})"))
            }
            // A chunked body can give this if it breaks off.
            ureq::Error::BodyStalled => Self::Passing("the connection broke".into()),
            ureq::Error::ConnectProxyFailed(cause) => Self::Lasting(format!(
                "the proxy refused the connection ({cause}). Check HTTPS_PROXY and NO_PROXY, or ask for access"
            )),
            _ if error.to_string().contains("certificate") => Self::Lasting(format!(
                "{error}. If a proxy signs its own certificates, add its authority to those of the system"
            )),
            _ => Self::Lasting(error.to_string()),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        ureq::Error::from(error).into()
    }
}
