#![doc = include_str!("../README.md")]

mod decode;
mod device;
mod error;
mod features;
mod folder;
mod model;
pub mod recipe;
mod rules;
mod schema;
mod shards;

pub use decode::Scored;
pub use device::Device;
pub use error::{Error, Result};
pub use features::{Features, Prepared, WORDS};
pub use folder::{load_tensors, replace_file, save_tensors};
pub use model::{Model, probabilities};
pub use recipe::Recipe;
pub use schema::{Label, Schema};
pub use shards::{Examples, map_shards};
