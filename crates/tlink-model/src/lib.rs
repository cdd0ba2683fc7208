#![doc = include_str!("../README.md")]

mod encoder;
mod network;
mod parameters;
mod stream;

pub use encoder::{Encoder, EncoderKind};
pub use network::{Architecture, Batch, Network, Pass, Table};
pub use parameters::{Gradients, Parameters};
pub use stream::Stream;
