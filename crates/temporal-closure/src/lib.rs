#![doc = include_str!("../README.md")]

mod closure;
mod graph;
mod link;
mod points;
mod table;

pub use closure::Closure;
pub use graph::Graph;
pub use link::{Link, LinkType, Side};
pub use table::Table;
