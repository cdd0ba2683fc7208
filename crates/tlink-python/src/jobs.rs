//! Work that runs without the GIL, heeds Ctrl-C, and still has threads after a fork.
//!
//! A forked child inherits a pool but none of its threads. So nothing here may touch rayon's global pool.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::panic::{self, AssertUnwindSafe};
use std::process;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result};

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// By process and number of threads. A parent's pool is never dropped, which would wait on locks that nobody frees.
static POOLS: Mutex<BTreeMap<(u32, Option<usize>), &ThreadPool>> = Mutex::new(BTreeMap::new());

/// Starts the pool that candle keeps for large element-wise operations, with the size that the environment now gives.
#[pyfunction]
pub fn start_tensor_pool() {
    candle_core::utils::barrier_pool();
}

/// Python forks only while it holds the GIL, so with that in hand no child finds `POOLS` locked.
fn pool(_: Python, threads: Option<usize>) -> Result<&'static ThreadPool> {
    match POOLS.lock().unwrap_or_else(PoisonError::into_inner).entry((process::id(), threads)) {
        Entry::Occupied(known) => Ok(known.get()),
        Entry::Vacant(place) => {
            let pool = ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).thread_name(|_| "tlink".into());
            Ok(place.insert(Box::leak(Box::new(pool.build().map_err(Error::runtime)?))))
        }
    }
}

/// Does `work` on that many threads, or on all cores. After Ctrl-C it runs to its end unheard.
pub fn run<T: Send + 'static>(
    py: Python,
    threads: Option<usize>,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    start(py, threads, work)?.receive(py)?
}

/// Starts `work`, whose result is the one message.
pub fn start<T: Send + 'static>(
    py: Python,
    threads: Option<usize>,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<Inbox<Result<T>>> {
    let (sender, receiver) = mpsc::channel();
    pool(py, threads)?.spawn(move || _ = sender.send(catch(work)));
    Ok(Inbox::new(receiver))
}

/// Turns a panic into an exception. Its message stays out of that, since it could quote a note.
pub fn catch<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Error::runtime("tlink met a fault of its own")))
}

/// The process in which something was started.
pub struct Origin(u32);

impl Origin {
    pub fn here() -> Self {
        Self(process::id())
    }

    pub fn check(&self) -> Result<()> {
        let is_here = self.0 == process::id();
        is_here.then_some(()).ok_or_else(|| Error::runtime("an iterator cannot go on in a forked process"))
    }
}

/// Messages from other threads. The mutex only makes it `Sync`, as a Python object must be.
pub struct Inbox<T>(Mutex<Receiver<T>>);

impl<T: Send> Inbox<T> {
    pub fn new(receiver: Receiver<T>) -> Self {
        Self(Mutex::new(receiver))
    }

    /// The next message. The error is what a signal's handler raised, and no message is lost by it.
    pub fn receive(&mut self, py: Python) -> Result<T> {
        loop {
            py.check_signals()?;
            if let Some(message) = self.poll(py)? {
                return Ok(message);
            }
        }
    }

    /// The next message, if it comes soon.
    pub fn poll(&mut self, py: Python) -> Result<Option<T>> {
        let receiver = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        match py.detach(move || receiver.recv_timeout(SIGNAL_INTERVAL)) {
            Ok(message) => Ok(Some(message)),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(Error::runtime("tlink's threads have stopped")),
        }
    }
}
