//! The threads that run the backend, apart from the one that talks to clients.

use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use axum::http::StatusCode;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tlink_document::Document;
use tokio::sync::{Semaphore, oneshot};

use crate::refusal::Refusal;
use crate::{Backend, BadNote};

/// What a client is told of a panic, whose own message may quote a note.
pub const FAULT: &str = "tlink met a fault of its own";

pub struct Workers {
    backend: Arc<dyn Backend>,
    pool: ThreadPool,
    /// A request waits for one turn at a time, so one with many notes shares the threads with the others.
    turns: Arc<Semaphore>,
}

impl Workers {
    pub fn new(backend: impl Backend, threads: usize) -> io::Result<Self> {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().map_err(io::Error::other)?;
        // With one to spare, a thread that finishes has its next job at hand.
        let turns = Arc::new(Semaphore::new(pool.current_num_threads() + 1));
        Ok(Self { backend: Arc::new(backend), pool, turns })
    }

    /// Does a job that concerns a whole request.
    pub async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce(&dyn Backend) -> T + Send + 'static,
    ) -> Result<T, Refusal> {
        self.start(job).await.await.map_err(|_| Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, FAULT))
    }

    /// Does a job on each good note, and keeps their order. If the client leaves, the rest are never started.
    pub async fn each<T, F>(&self, notes: Vec<Result<Document, BadNote>>, job: F) -> Vec<Result<T, BadNote>>
    where
        T: Send + 'static,
        F: Fn(&dyn Backend, Document) -> Result<T, String> + Copy + Send + 'static,
    {
        let mut started = Vec::new();
        for note in notes {
            started.push(match note {
                Ok(note) => Ok((note.id.clone(), self.start(move |backend| job(backend, note)).await)),
                Err(bad) => Err(bad),
            });
        }
        let mut results = Vec::new();
        for note in started {
            results.push(match note {
                Ok((id, result)) => {
                    result.await.unwrap_or_else(|_| Err(FAULT.into())).map_err(|error| BadNote::new(Some(id), error))
                }
                Err(bad) => Err(bad),
            });
        }
        results
    }

    /// Waits for a turn. The result never comes if the job panics.
    async fn start<T: Send + 'static>(
        &self,
        job: impl FnOnce(&dyn Backend) -> T + Send + 'static,
    ) -> oneshot::Receiver<T> {
        let turn = self.turns.clone().acquire_owned().await.expect("the semaphore is never closed");
        let (backend, (sender, receiver)) = (self.backend.clone(), oneshot::channel());
        self.pool.spawn(move || {
            if let Some(result) = caught(move || job(&*backend)) {
                // Nobody listens once the client has left.
                sender.send(result).ok();
            }
            drop(turn);
        });
        receiver
    }
}

/// The job's result, unless it panics.
pub fn caught<T>(job: impl FnOnce() -> T) -> Option<T> {
    panic::catch_unwind(AssertUnwindSafe(job)).ok()
}
