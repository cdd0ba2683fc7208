#![doc = include_str!("../README.md")]

mod attachment;
mod coding;
mod elements;
mod episodes;
mod notes;

pub use episodes::{Written, write_episodes};
pub use notes::{Fault, Note, Problem, Reader};
