//! How far a bulk run has come.

use std::time::{Duration, Instant};

use indicatif::{HumanCount, HumanDuration, ProgressBar, ProgressStyle};

/// The time between two lines in a log.
const INTERVAL: Duration = Duration::from_secs(30);

/// A bar on a terminal, and elsewhere a line now and then.
pub struct Progress {
    bar: ProgressBar,
    said: Instant,
}

impl Progress {
    /// `has_bar` is false if results are being printed on the terminal.
    pub fn new(total: Option<usize>, has_bar: bool) -> Self {
        let is_shown = has_bar && tracing::enabled!(tracing::Level::INFO);
        let bar = if is_shown { ProgressBar::no_length() } else { ProgressBar::hidden() };
        let template = match total {
            Some(total) => {
                bar.set_length(total as u64);
                "{wide_bar} {human_pos} of {human_len} notes, about {eta} left"
            }
            None => "{human_pos} notes in {elapsed}",
        };
        bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
        Self { bar, said: Instant::now() }
    }

    pub fn step(&mut self) {
        self.bar.inc(1);
        if self.bar.is_hidden() && self.said.elapsed() >= INTERVAL {
            self.said = Instant::now();
            let total = self.bar.length().map(|total| format!(" of {}", HumanCount(total))).unwrap_or_default();
            tracing::info!("{}{total} notes in {}", HumanCount(self.bar.position()), HumanDuration(self.bar.elapsed()));
        }
    }

    /// Says that the notes so far came from an earlier run, and so say nothing of the speed.
    pub fn resumed(&self, notes: usize) {
        self.bar.suspend(|| tracing::info!("going on after the {} that an earlier run finished", count(notes, "note")));
        self.bar.reset_eta();
    }

    pub fn warn(&self, message: impl std::fmt::Display) {
        self.bar.suspend(|| tracing::warn!("{message}"));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// `1 note`, `2 notes`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
