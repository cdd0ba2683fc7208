#![doc = include_str!("../README.md")]

mod closure;
mod cycles;
mod graph;
mod link;
mod order;
mod points;
mod search;
mod table;

pub use closure::Closure;
pub use cycles::Contradictions;
pub use graph::{Conflict, Graph};
pub use link::{Link, LinkType, Side};
pub use table::Table;
