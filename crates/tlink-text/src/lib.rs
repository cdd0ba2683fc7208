#![doc = include_str!("../README.md")]

mod characters;
mod normalization;
mod pieces;
mod sentences;
mod tokens;
mod vocabulary;

pub use normalization::normalize;
pub use pieces::{Pieces, PiecesError};
pub use sentences::sentences;
pub use tokens::{Token, TokenSpan, tokenize};
pub use vocabulary::{Error, Vocabulary, WordCounts};
