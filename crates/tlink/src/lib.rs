#![doc = include_str!("../README.md")]

// The command line names the library as any other client does.
#[cfg(feature = "cli")]
extern crate self as tlink;

mod anchors;
pub mod bulk;
pub mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod closure;
mod context;
mod corpus;
mod error;
pub mod evaluation;
mod extractor;
mod guesses;
mod in_order;
mod readable;
#[cfg(feature = "cli")]
mod reporter;
pub mod review;
mod sentences;
#[cfg(feature = "serve")]
pub mod serve;
mod setup;
pub mod timeline;
mod training;
mod verdicts;

pub use closure::add_closure;
use corpus::read_with;
pub use corpus::{Selection, default_recipe, read, read_unlabeled, stream, validate};
pub use error::{Error, Result};
pub use extractor::Extractor;
#[cfg(feature = "english")]
pub use extractor::english_model;
pub use in_order::{InOrder, map_in_order};
pub use jiff::civil::Date;
#[cfg(feature = "cli")]
pub use reporter::Reporter;
pub use sentences::events_with_sentences;
pub use setup::{RuleText, Setup};
pub use tlink_chart::{CourseRow, EpisodeRow, Episodes, EventRow, events};
pub use tlink_cues::{Cues, Error as CuesError, Narrowing, TermList, Terms};
pub use tlink_document::clinical;
pub use tlink_document::{Document, Entity, Group, Properties, Relation, Span};
pub use tlink_eval as eval;
pub use tlink_formats as formats;
pub use tlink_page::{TooLarge, timeline_html};
pub use tlink_pipeline::{Device, Error as ModelError, Label, Links, Model, Recipe, Schema, recipe};
pub use tlink_time as time;
pub use tlink_time::DateOrder;
pub use tlink_train::{Trained, Training, Unlabeled};

/// The version of this crate.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What surrounds a [`Training`]: its progress, its record, and ways to divide and measure a corpus.
pub mod train {
    pub use crate::training::{Corpus, Job};
    #[doc(hidden)]
    pub use tlink_pipeline::replace_file;
    pub use tlink_train::{Change, Corpora, Epoch, Error, Progress, Reach, Record, StageName, Validation};
    pub use tlink_train::{checksum, folds, measure, reach, shuffled};
    #[doc(hidden)]
    pub use {
        crate::anchors::anchor_examples,
        tlink_train::{EncoderWorkload, Lessons, Workload, learn_anchors},
    };
}
