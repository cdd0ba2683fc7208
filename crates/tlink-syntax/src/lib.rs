#![doc = include_str!("../README.md")]

mod analysis;
mod clauses;
mod lexicon;
mod markup;
mod phrases;
mod sections;
mod source;
mod tense;
mod units;
mod words;

pub use analysis::Analysis;
pub use clauses::{Clause, FARTHEST, Joint, NEAR, Segment};
pub use lexicon::{Class, Cue, Effects, Invalid, Lexicon, Reach, Role, Season, Sense, TimeUnit};
pub use phrases::{Key, Phrases};
pub use sections::Sentence;
pub use source::Source;
pub use tense::Tense;
pub use units::{Bullet, Extent, Unit};
pub use words::{Case, EDGE, Gap, Token, Word};
