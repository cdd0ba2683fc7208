#![doc = include_str!("../README.md")]

mod chooser;
mod consistency;
mod decode;
mod device;
mod entities;
mod error;
mod features;
mod folder;
mod model;
mod probabilities;
pub mod recipe;
mod rules;
mod schema;
mod shards;

use decode::Scored;
pub use device::Device;
pub use error::{Error, Result};
pub use model::{Links, Model, Options};
pub use recipe::Recipe;
pub use schema::{Label, Property, Schema, Tag};
// What `tlink-train` shares with prediction. It is not a stable interface.
#[doc(hidden)]
pub use {
    chooser::Chooser,
    consistency::Reasoner,
    features::{AFFIXES, Features, Lexicon, Passage, Prepared, WORDS},
    folder::{hex, load_tensors, replace_file, save_tensors},
    model::consult,
    probabilities::{Probabilities, classify, softmax},
    shards::{Examples, map_shards},
};
