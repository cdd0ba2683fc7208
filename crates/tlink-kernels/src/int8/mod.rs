//! Prediction with 8-bit products, whose weights are rounded and laid out once.

mod affine;
#[cfg(target_arch = "aarch64")]
mod arm;
mod lstm;
mod product;
mod rows;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use self::affine::Int8Affine;
pub use self::lstm::Int8Lstm;
pub use self::product::{int8_instruction_set, repeat_int8_product};
