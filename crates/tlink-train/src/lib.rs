#![doc = include_str!("../README.md")]

mod anchors;
mod answers;
mod card;
mod checkpoint;
mod corpora;
mod error;
mod learner;
mod learning;
mod lessons;
mod material;
mod next_word;
mod passages;
mod pretrained;
mod privacy;
mod record;
mod relations;
mod schedule;
mod scheme;
mod skip_gram;
mod splits;
mod stage;
mod training;
mod tuning;
mod unlabeled;
mod validation;
mod vectors;
mod word2vec;
mod workload;

#[doc(hidden)]
pub use anchors::{AnchorExample, learn_anchors};
pub use checkpoint::checksum;
pub use corpora::Corpora;
pub use error::{Error, Result};
#[doc(hidden)]
pub use lessons::Lessons;
#[doc(hidden)]
pub use pretrained::write_tiny_encoder;
pub use record::{Epoch, Progress, Reach, Record, StageName, Validation};
pub use scheme::{measure, reach};
pub use splits::{folds, shuffled};
pub use training::{Trained, Training};
pub use tuning::{Change, fine_tune, tuning_recipe};
pub use unlabeled::Unlabeled;
#[doc(hidden)]
pub use workload::{EncoderWorkload, Workload};
