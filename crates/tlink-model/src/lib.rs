#![doc = include_str!("../README.md")]

mod encoder;
mod network;
mod parameters;
#[allow(dead_code)]
mod pass;
mod stream;
#[allow(dead_code)]
mod transformer;

pub use encoder::{Encoder, EncoderKind};
pub use network::{Architecture, Batch, Network, Pass, Table};
pub use parameters::{Gradients, Parameters};
pub use stream::Stream;
pub use transformer::{PieceBatch, Transformer};
