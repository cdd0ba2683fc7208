#![doc = include_str!("../README.md")]
#![allow(unsafe_code)]

mod adam;
mod affine;
mod autograd;
#[cfg(target_arch = "x86_64")]
mod bfloat16;
mod conv;
#[cfg(feature = "cuda")]
mod cuda;
mod dropout;
mod gather;
mod host;
mod int8;
mod lstm;
mod matrix;
mod packed;
mod pairs;
mod product;
mod simd;
mod softmax;
#[cfg(test)]
mod testing;
mod transformer;

pub use adam::{Adam, Gradient, Moments};
pub use affine::affine;
pub use autograd::backward;
pub use conv::convolve_and_pool;
pub use dropout::Dropout;
pub use gather::gather;
pub use int8::{Int8Affine, Int8Lstm, int8_instruction_set, repeat_int8_product};
pub use lstm::{Direction, States, check_lstm, lstm, lstm_looked_up};
pub use pairs::{Pair, join_pairs};
pub use product::{instruction_set, repeat_product};
pub use simd::exponentiate;
pub use softmax::{SoftmaxLoss, Target, softmax_loss};
pub use transformer::{Mixing, Stack, Sublayer, transformer};
