//! Takes in requests' bodies, within limits that bound the memory however many clients there are.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::http::StatusCode;
use bytes::Bytes;
use http_body_util::BodyExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, timeout, timeout_at};

use crate::Options;
use crate::paced::STRIDE;
use crate::refusal::Refusal;

/// The bodies of the largest size that can be in hand.
const LARGEST_HELD: usize = 32;
/// Those that can be worked on at once. Annotations take some twenty times as much as their text.
const LARGEST_WORKED_ON: usize = 2;
/// A body up to this size never waits for large ones to finish.
const SMALL_BYTES: usize = 64 << 10;

pub struct Queue {
    places: Arc<Semaphore>,
    /// Bytes count as they arrive, so a client that only announces a large body keeps nobody out.
    held: Arc<Semaphore>,
    worked_on: Arc<Semaphore>,
    request_bytes: usize,
    patience: Duration,
}

/// A request's share of the queue.
pub struct Ticket {
    _shares: Vec<OwnedSemaphorePermit>,
}

impl Ticket {
    /// The answer, which keeps the share until the client has taken it.
    pub fn exchange(self, answer: Vec<u8>) -> Bytes {
        struct Answer {
            bytes: Vec<u8>,
            _ticket: Ticket,
        }
        impl AsRef<[u8]> for Answer {
            fn as_ref(&self) -> &[u8] {
                &self.bytes
            }
        }
        Bytes::from_owner(Answer { bytes: answer, _ticket: self })
    }
}

impl Queue {
    pub fn new(options: &Options) -> Self {
        let request_bytes = options.request_bytes as usize;
        let room = |permits: usize| Arc::new(Semaphore::new(permits.min(Semaphore::MAX_PERMITS)));
        Self {
            places: room(options.queue.into()),
            held: room(request_bytes.saturating_mul(LARGEST_HELD)),
            worked_on: room(request_bytes.saturating_mul(LARGEST_WORKED_ON)),
            request_bytes,
            patience: options.patience,
        }
    }

    /// The whole body, once it may be worked on.
    pub async fn admit(&self, mut body: Body) -> Result<(Vec<u8>, Ticket), Refusal> {
        let (bytes, mut shares) = match self.read(&mut body).await {
            Ok(read) => read,
            Err(refusal) => {
                if matches!(refusal.status, StatusCode::PAYLOAD_TOO_LARGE | StatusCode::SERVICE_UNAVAILABLE) {
                    self.discard(body);
                }
                return Err(refusal);
            }
        };
        if bytes.len() > SMALL_BYTES {
            shares.push(self.worked_on.clone().acquire_many_owned(bytes.len() as u32).await.map_err(full)?);
        }
        Ok((bytes, Ticket { _shares: shares }))
    }

    /// Lets a refused client finish sending. Many read nothing until they have, and would see only a broken connection.
    pub fn discard(&self, mut body: Body) {
        tokio::spawn(timeout(self.patience, async move { while let Some(Ok(_)) = body.frame().await {} }));
    }

    async fn read(&self, body: &mut Body) -> Result<(Vec<u8>, Vec<OwnedSemaphorePermit>), Refusal> {
        self.check_size(body.size_hint().lower())?;
        let place = self.places.clone().try_acquire_owned().map_err(full)?;
        let mut held = self.held.clone().try_acquire_many_owned(0).map_err(full)?;
        let (mut bytes, mut deadline) = (Vec::new(), Instant::now() + self.patience);
        let late = |_| Refusal::new(StatusCode::REQUEST_TIMEOUT, "the body came too slowly");
        while let Some(frame) = timeout_at(deadline, body.frame()).await.map_err(late)? {
            let frame = frame.map_err(|_| Refusal::new(StatusCode::BAD_REQUEST, "the body was cut short"))?;
            let Ok(data) = frame.into_data() else { continue };
            let length = bytes.len() + data.len();
            self.check_size(length as u64)?;
            held.merge(self.held.clone().try_acquire_many_owned(data.len() as u32).map_err(full)?);
            if length / STRIDE > bytes.len() / STRIDE {
                deadline = Instant::now() + self.patience;
            }
            bytes.extend_from_slice(&data);
        }
        Ok((bytes, vec![place, held]))
    }

    fn check_size(&self, bytes: u64) -> Result<(), Refusal> {
        if bytes > self.request_bytes as u64 {
            let message = format!("the body is larger than the limit of {} bytes", self.request_bytes);
            return Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, message));
        }
        Ok(())
    }
}

fn full<E>(_: E) -> Refusal {
    Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "the queue is full: try again shortly")
}
