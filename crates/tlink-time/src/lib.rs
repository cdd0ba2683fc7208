#![doc = include_str!("../README.md")]

pub mod dates;

mod annotate;
mod grammar;
mod landmarks;
mod length;
mod links;
mod meaning;
mod pattern;
mod point;
mod story;
mod tense;
mod timex;
mod tokens;
mod words;

pub use annotate::{find, mark, note_date, resolve};
pub use timex::{Class, DateOrder, Modifier, Timex};
