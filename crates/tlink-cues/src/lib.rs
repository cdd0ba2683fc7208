#![doc = include_str!("../README.md")]

mod cues;
mod discourse;
mod error;
mod marks;
mod reading;
mod scope;
mod terms;

pub use cues::{Assertion, Cues, assertions};
pub use error::{Error, Result};
pub use terms::{Kinds, Narrowing, TermList, Terms};
