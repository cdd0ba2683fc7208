//! Checking first dates against the notes: a sample for a person to review, their verdicts, and the accuracy that follows.

mod accuracy;
mod estimate;
mod sample;
mod verdicts;

pub use accuracy::{Accuracy, Agreement, Group, Scoring, score};
pub use estimate::Estimate;
pub(crate) use sample::draw;
pub use verdicts::is_verdicts;
pub(crate) use verdicts::{Verdict, read_verdicts};
