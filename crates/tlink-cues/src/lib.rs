#![doc = include_str!("../README.md")]

mod cues;
mod error;
mod file;
mod note;
mod parts;
mod phrases;
mod reading;
mod roles;
mod rules;
mod scope;
mod sections;
mod tense;
mod terms;
mod words;

pub use cues::Cues;
pub use error::{Error, Result};
pub use terms::Terms;

/// The type of the entities that cues and terms concern.
const EVENT: &str = "EVENT";
