#![doc = include_str!("../README.md")]

mod encoder;
mod network;
mod parameters;
mod pass;
mod passage;
mod stream;
mod transformer;

pub use encoder::{Encoder, EncoderKind};
pub use network::{Architecture, Batch, Network, Table};
pub use parameters::{Gradients, Parameters};
pub use pass::Pass;
pub use passage::{Heads, Linked};
pub use stream::Stream;
pub use transformer::{PieceBatch, Transformer};
