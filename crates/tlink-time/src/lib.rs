#![doc = include_str!("../README.md")]

pub mod anchors;
pub mod calendar;
pub mod dates;

mod annotate;
mod birth;
mod dateline;
mod grammar;
mod landmarks;
mod links;
mod meaning;
mod order;
mod outlook;
mod pattern;
mod story;

pub use annotate::{Times, Timex, find, mark, note_date, resolve};
pub use tlink_document::DateOrder;
pub use tlink_document::clinical::{TimeClass as Class, TimeModifier as Modifier};
