//! How far a bulk run has come.

use std::time::{Duration, Instant};

use indicatif::{HumanCount, HumanDuration, ProgressBar, ProgressStyle};
use tlink::bulk::Progress;

/// The time between two lines in a log.
const INTERVAL: Duration = Duration::from_secs(30);

/// A bar on a terminal, and elsewhere a line now and then.
pub struct Bar {
    bar: ProgressBar,
    said: Instant,
}

impl Default for Bar {
    fn default() -> Self {
        Self { bar: ProgressBar::hidden(), said: Instant::now() }
    }
}

impl Progress for Bar {
    fn start(&mut self, total: Option<usize>, prints: bool) {
        if !prints && tracing::enabled!(tracing::Level::INFO) {
            self.bar = ProgressBar::no_length();
        }
        let template = match total {
            Some(total) => {
                self.bar.set_length(total as u64);
                "{wide_bar} {human_pos} of {human_len} notes, about {eta} left"
            }
            None => "{human_pos} notes in {elapsed}",
        };
        self.bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
    }

    fn step(&mut self, is_resumed: bool) {
        self.bar.inc(1);
        if is_resumed {
            self.bar.reset_eta();
        }
        if self.bar.is_hidden() && self.said.elapsed() >= INTERVAL {
            self.said = Instant::now();
            let total = self.bar.length().map(|total| format!(" of {}", HumanCount(total))).unwrap_or_default();
            tracing::info!("{}{total} notes in {}", HumanCount(self.bar.position()), HumanDuration(self.bar.elapsed()));
        }
    }

    fn interrupt(&self, say: &dyn Fn()) {
        self.bar.suspend(say);
    }

    fn finish(&mut self) {
        self.bar.finish_and_clear();
    }
}
