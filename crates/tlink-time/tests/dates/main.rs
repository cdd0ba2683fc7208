//! Dating events, through the public API.

mod links;
mod markup;
mod random;
mod sample;
mod wording;
