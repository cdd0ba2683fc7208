#![doc = include_str!("../README.md")]

mod corpus;
mod reporter;

pub use corpus::{Selection, default_recipe, read, read_unlabeled, stream};
pub use reporter::Reporter;
pub use tlink_document::{Document, Entity, Group, Properties, Relation, Span};
pub use tlink_eval as eval;
pub use tlink_formats as formats;
pub use tlink_pipeline::{Device, Error as ModelError, Label, Model, Recipe, Schema, recipe};
pub use tlink_train::{Trained, Training, Unlabeled};

/// The version of this crate.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What surrounds a [`Training`]: its progress, its record, and ways to divide and measure a corpus.
pub mod train {
    #[doc(hidden)]
    pub use tlink_pipeline::replace_file;
    #[doc(hidden)]
    pub use tlink_train::Workload;
    pub use tlink_train::{Epoch, Error, Progress, Reach, Record, StageName, Validation};
    pub use tlink_train::{checksum, folds, measure, reach, shuffled};
}
