//! Work on a stream of notes, on every core, with the results in order.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

/// How far the other threads can run ahead of one that has a long note.
const ITEMS_A_THREAD: usize = 64;
/// The text in flight. Its annotations take some twenty times as much.
const BYTES: usize = 2 << 20;

/// Applies `work` to each item, on as many threads as rayon's current pool has, and gives the results in order.
///
/// A result is given as soon as it and those before it are ready, even while `items` waits for input. Only a few
/// megabytes are read ahead, as `bytes` measures an item, so the stream can be of any length.
///
/// ```
/// use tlink::{Document, Extractor};
///
/// let notes = (1..=3).map(|day| Document::new(format!("n{day}"), format!("Seen on {day} May 2024.")));
/// let extractor = Extractor::new(None);
/// let results = tlink::map_in_order(notes, |note| note.text.len(), move |note| extractor.extract(note));
/// let notes = results.collect::<Result<Vec<_>, _>>()?;
/// assert_eq!(notes[2].entities[0].properties.get("Value"), Some("2024-05-03"));
/// # Ok::<(), tlink::ModelError>(())
/// ```
///
/// # Panics
/// If the system gives no threads. A panic in `items` or `work` is raised again by the iterator.
pub fn map_in_order<T: Send + 'static, U: Send + 'static>(
    items: impl Iterator<Item = T> + Send + 'static,
    bytes: impl Fn(&T) -> usize + Send + 'static,
    work: impl Fn(T) -> U + Send + Sync + 'static,
) -> InOrder<U> {
    // A pool of its own, since the caller may wait for results on the only thread of the current one.
    let threads = rayon::current_num_threads();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("the system gives threads");
    let (window, work) = (Arc::new(Window::default()), Arc::new(work));
    let (queue, pending) = mpsc::channel();
    let shared = window.clone();
    let feeder = thread::spawn(move || {
        for item in items {
            let bytes = bytes(&item);
            let (result, receiver) = mpsc::sync_channel(1);
            if !shared.admit(bytes, threads) || queue.send((bytes, receiver)).is_err() {
                break;
            }
            let (shared, work) = (shared.clone(), work.clone());
            pool.spawn(move || {
                // Nobody listens once the iterator has been dropped.
                result.send(panic::catch_unwind(AssertUnwindSafe(|| work(item)))).ok();
                shared.change(|load| load.running -= 1);
            });
        }
    });
    InOrder { pending, window, feeder: Some(feeder) }
}

/// The results of [`map_in_order`]. Dropping it stops the work.
#[must_use]
pub struct InOrder<U> {
    pending: Receiver<(usize, Receiver<thread::Result<U>>)>,
    window: Arc<Window>,
    feeder: Option<JoinHandle<()>>,
}

impl<U> Iterator for InOrder<U> {
    type Item = U;

    fn next(&mut self) -> Option<U> {
        let Ok((bytes, result)) = self.pending.recv() else {
            self.feeder.take()?.join().unwrap_or_else(|cause| panic::resume_unwind(cause));
            return None;
        };
        let result = result.recv().expect("every job sends its result");
        self.window.change(|load| (load.items, load.bytes) = (load.items - 1, load.bytes - bytes));
        Some(result.unwrap_or_else(|cause| panic::resume_unwind(cause)))
    }
}

impl<U> Drop for InOrder<U> {
    fn drop(&mut self) {
        // The feeder is not joined: it may be waiting for input that never comes.
        self.window.change(|load| load.closed = true);
    }
}

#[derive(Default)]
struct Window {
    load: Mutex<Load>,
    changed: Condvar,
}

/// What has been read and not yet given.
#[derive(Default)]
struct Load {
    items: usize,
    bytes: usize,
    /// The items in the pool. A thread that waits within one takes up any other that is queued, and so holds back the
    /// first, which is why they are not all queued at once.
    running: usize,
    closed: bool,
}

impl Window {
    fn lock(&self) -> MutexGuard<'_, Load> {
        self.load.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change(&self, change: impl FnOnce(&mut Load)) {
        change(&mut self.lock());
        self.changed.notify_one();
    }

    /// Waits for room for an item, and gives false if the results are no longer wanted.
    fn admit(&self, bytes: usize, threads: usize) -> bool {
        let is_full = |load: &mut Load| {
            let is_heavy = load.items > 0 && load.bytes.saturating_add(bytes) > BYTES;
            !load.closed && (is_heavy || load.running > threads || load.items >= ITEMS_A_THREAD * threads)
        };
        let mut load = self.changed.wait_while(self.lock(), is_full).unwrap_or_else(PoisonError::into_inner);
        if !load.closed {
            (load.items, load.bytes, load.running) = (load.items + 1, load.bytes + bytes, load.running + 1);
        }
        !load.closed
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    fn on_two_threads(test: impl FnOnce() + Send) {
        rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap().install(test);
    }

    #[test]
    fn a_slow_item_holds_back_no_other_and_still_comes_first() {
        on_two_threads(|| {
            let (last_is_done, wait) = mpsc::channel();
            let wait = Mutex::new(wait);
            let work = move |item: usize| {
                match item {
                    0 => wait.lock().unwrap().recv().unwrap(),
                    99 => last_is_done.send(()).unwrap(),
                    _ => {}
                }
                item
            };
            assert!(map_in_order(0..1000, |_| 1, work).eq(0..1000));
        });
    }

    #[test]
    fn a_result_does_not_wait_for_more_input() {
        let (input, items) = mpsc::channel();
        let mut results = map_in_order(items.into_iter(), |_| 1, |item: u8| item + 1);
        for item in 0..3 {
            input.send(item).unwrap();
            assert_eq!(results.next(), Some(item + 1));
        }
        drop(input);
        assert_eq!(results.next(), None);
    }

    #[test]
    fn reads_only_so_far_ahead() {
        on_two_threads(|| {
            for (bytes, ahead) in [(1, 2 * ITEMS_A_THREAD), (BYTES / 4, 4), (usize::MAX, 1)] {
                let read = Arc::new(AtomicUsize::new(0));
                let counter = read.clone();
                let items = (1..).inspect(move |&item| counter.store(item, Ordering::SeqCst));
                for given in map_in_order(items, move |_| bytes, |item| item).take(500) {
                    assert!(read.load(Ordering::SeqCst) <= given + ahead + 1);
                }
            }
        });
    }

    #[test]
    fn a_panic_is_not_taken_for_the_end() {
        let failing = |item: u8| assert!(item < 3);
        assert!(panic::catch_unwind(|| map_in_order(0..9, |_| 1, failing).count()).is_err());
        assert!(panic::catch_unwind(|| map_in_order((0..9).map(failing), |_| 1, drop).count()).is_err());
    }
}
