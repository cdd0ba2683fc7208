#![doc = include_str!("../README.md")]

pub mod anafora;
mod analysis;
mod closure;
mod counts;
mod edge;
mod measure;
mod scienceie;
mod significance;
mod subsets;
mod wording;

pub use analysis::{ErrorClass, ErrorRules, sample};
pub use closure::is_temporal;
pub use counts::{Counts, Rates, Scores};
pub use measure::{Judgement, Link, Measure, Scorer};
pub use significance::{Bootstrap, Interval, TTest, paired_t_test};
pub use wording::{Frequencies, Wording};
