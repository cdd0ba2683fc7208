//! Where the service listens, whom it answers, and its limits.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

/// How to serve. The default is port 8000 on loopback, with no token.
#[derive(Clone)]
#[non_exhaustive]
pub struct Options {
    /// Where to listen. With port 0 the system chooses one.
    pub address: SocketAddr,
    /// What a client must send as `Authorization: Bearer TOKEN`. Any address but loopback needs one.
    pub token: Option<String>,
    /// The names by which clients may call the service, besides `localhost` and its addresses.
    pub hosts: Vec<String>,
    /// The largest body of a request.
    pub request_bytes: u32,
    /// The most requests in hand at once.
    pub queue: u16,
    /// How long a client has for its headers, and for each 256 KiB of its body or of the answer.
    pub patience: Duration,
    /// The threads that run the backend. With 0 there is one for each core.
    pub threads: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            address: (Ipv4Addr::LOCALHOST, 8000).into(),
            token: None,
            hosts: Vec::new(),
            request_bytes: 8 << 20,
            queue: 256,
            patience: Duration::from_secs(10),
            threads: 0,
        }
    }
}

impl Options {
    /// Refuses options that would leave the service open to others. [`Server::bind`](crate::Server::bind) does so too.
    pub fn check(&self) -> Result<(), Error> {
        match &self.token {
            None if !self.is_loopback() => Err(Error::NeedsToken),
            Some(token) if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) => {
                Err(Error::BadToken)
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn is_loopback(&self) -> bool {
        self.address.ip().to_canonical().is_loopback()
    }
}

/// Why the service did not start, or did not end well.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Other machines could reach it, and there is no token.
    #[error("other machines can reach this address, so it needs a token")]
    NeedsToken,
    /// No header could carry the token.
    #[error("the token must be one word of ASCII letters, digits and punctuation")]
    BadToken,
    /// The address is taken, or is not this machine's.
    #[error("cannot listen on {address}: {cause}")]
    Listen {
        /// The address.
        address: SocketAddr,
        /// The system's reason.
        cause: io::Error,
    },
    /// The system refused a thread or the like.
    #[error(transparent)]
    System(#[from] io::Error),
    /// It was stopped a second time.
    #[error("stopped before every request was answered")]
    Abandoned,
}
