#![doc = include_str!("../README.md")]

mod note;
mod rule;
mod window;

pub use note::{Mention, Note};
pub use rule::{Candidate, Rule, TooMany};
pub use window::{Arguments, Mark, Piece, Window, Windows};
