//! Recipes: everything that decides how a model is built and trained.
//!
//! A field that is an `Option` is written `"auto"` when it is `None`, and training then chooses it from the corpus.
//! A model's own recipe holds the values chosen. Stored recipes rely on the defaults, so those never change.
//! Checkpoints are named by their recipe's text, so a key that a release lacked is written only when it is set.

mod auto;
mod check;
mod corpora;
mod load;
mod stored;
mod teachers;

use std::path::PathBuf;

use candle_core::DType;
use serde::{Deserialize, Serialize};
pub use tlink_candidates::Arguments;
pub use tlink_eval::Scorer;
pub use tlink_model::{Encoder, EncoderKind};

pub use self::corpora::{Corpus, Layer};
pub use self::teachers::Teachers;
pub use crate::rules::{Rule, RuleSource};

/// Declares a table of a recipe, with each key's default beside it.
macro_rules! table {
    ($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident: $type:ty = $default:expr,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$field_meta])* pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }
    };
}
pub(crate) use table;

table! {
    /// How to build and train a model.
    Recipe {
        /// The name of the built-in recipe, or the stem of the file.
        name: String = String::new(),
        /// The root of every random choice.
        seed: u64 = 1,
        /// Whether the weights are stored in 16 bits, which halves the model's size.
        half_precision: bool = false,
        /// What to learn.
        task: Task = Task::default(),
        /// Which pairs to classify.
        candidates: Candidates = Candidates::default(),
        /// What the network reads at a time.
        window: Window = Window::default(),
        /// What it knows of each token.
        input: Input = Input::default(),
        /// What reads the tokens.
        encoder: Encoder = Encoder::default(),
        /// The dropout rates.
        dropout: Dropout = Dropout::default(),
        /// The word-level loss.
        skip_gram: SkipGram = SkipGram::default(),
        /// How training proceeds.
        schedule: Schedule = Schedule::default(),
        /// On a corpus of 100,000 candidates or more, these values fill the schedule's `"auto"` ones.
        large_corpus: Schedule = Schedule::default(),
        /// Patterns that give a link whatever the network says.
        rules: Vec<Rule> = Vec::new(),
        /// How the time to which each event belongs is learned.
        #[serde(skip_serializing_if = "Anchors::is_off")]
        anchors: Anchors = Anchors::default(),
        /// The models that are trained first, to label the unlabelled text for this one.
        #[serde(skip_serializing_if = "Teachers::is_off")]
        teachers: Teachers = Teachers::default(),
        /// The layers in which entities are found. With none, there is one for all of `task.entities`.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        layers: Vec<Layer> = Vec::new(),
        /// How each of several corpora is read.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        corpora: Vec<Corpus> = Vec::new(),
    }
}

table! {
    /// The links to learn, and how validation scores them.
    Task {
        /// The family of links, such as `TLINK`. Empty for all.
        kind: String = String::new(),
        /// Other families to learn, such as `ALINK`. Validation does not score them.
        other_kinds: Vec<String> = Vec::new(),
        /// The labels. `"auto"`: all in the corpus.
        #[serde(with = "auto")]
        labels: Option<Vec<String>> = None,
        /// The labels with no direction. `"auto"`: those given as sets, or mostly in both directions.
        #[serde(with = "auto")]
        undirected: Option<Vec<String>> = None,
        /// When a link counts as right.
        scorer: Scorer = Scorer::Exact,
        /// Whether a link is refused if it contradicts likelier ones.
        consistent: bool = false,
        /// For passages: the probability to learn for a link that is not annotated but follows from those that are.
        inferred: f64 = 0.0,
        /// For passages: the types of entity to find in raw text.
        entities: Vec<String> = Vec::new(),
        /// For passages: the properties of entities to predict.
        properties: Vec<String> = Vec::new(),
        /// For a window to each pair: whether a pair whose link has some other label teaches "no link", or nothing.
        #[serde(skip_serializing_if = "is_true")]
        other_labels_negative: bool = true,
    }
}

table! {
    /// The pairs of entities to classify.
    Candidates {
        /// The types that a link can join. `"auto"`: for each label, those that it joins in the corpus.
        #[serde(with = "auto")]
        pairs: Option<Vec<TypePair>> = None,
        /// Whether both entities must have one type.
        same_type: bool = false,
        /// The greatest distance, at which neighbours are 1 apart. `"auto"`: enough for 98% of the links.
        #[serde(with = "auto")]
        max_tokens: Option<usize> = None,
        /// The most sentence boundaries between them. `"auto"`: enough for 98% of the links.
        #[serde(with = "auto")]
        max_sentences: Option<usize> = None,
        /// Whether entities that overlap another take part.
        overlapping: bool = true,
        /// Whether a blank line may lie between them.
        #[serde(skip_serializing_if = "is_true")]
        cross_paragraphs: bool = true,
    }
}

table! {
    /// Links from any of some entity types to any of some others. An empty list means every type.
    TypePair {
        /// The types at which a link can start.
        source: Vec<String> = Vec::new(),
        /// The types at which it can end.
        target: Vec<String> = Vec::new(),
    }
}

table! {
    /// The tokens that the network reads at a time.
    Window {
        /// The tokens in a passage, which is read once for all the pairs that start in it. 0 for a window to each pair.
        passage: usize = 0,
        /// How the two entities are shown.
        arguments: Arguments = Arguments::Tagged,
        /// The tokens before the first and after the second.
        context: usize = 10,
        /// Whether the context may run past their sentences.
        cross_sentences: bool = true,
        /// Whether a pair's window is read backwards if its source comes second.
        #[serde(skip_serializing_if = "is_false")]
        source_first: bool = false,
        /// Whether each type of entity has its own tags.
        #[serde(skip_serializing_if = "is_false")]
        typed_tags: bool = false,
    }
}

table! {
    /// The parts of a token's row. A width of 0 leaves that part out.
    Input {
        /// The width of the word vectors.
        word_width: usize = 25,
        /// A word seen fewer times, in labelled and unlabelled text together, is UNK.
        min_count: u32 = 2,
        /// So is a word in fewer notes.
        #[serde(skip_serializing_if = "is_one")]
        min_documents: u32 = 1,
        /// A word in the notes of fewer patients is UNK, which keeps names out of the model. Notes that name no patient
        /// count one each, but only for a word that is in an entity or occurs without a capital. 1 or 0 for no such rule.
        min_patients: u32 = 2,
        /// A word2vec or GloVe file from which the word vectors start. Empty for none.
        vectors: PathBuf = PathBuf::new(),
        /// Whether the word vectors stay as they are while relations are learned.
        fixed_words: bool = false,
        /// The width of the part-of-speech vectors.
        tag_width: usize = 0,
        /// The width of the vectors for a word's shape: capitals, digits and length.
        shape_width: usize = 0,
        /// The width of the vectors for each of a word's four hashed prefixes and suffixes.
        affix_width: usize = 0,
        /// The width of the vectors for the type of the entity that a token is in.
        type_width: usize = 0,
        /// The width of each of the two tables of distances to the arguments.
        position_width: usize = 0,
        /// Whether the two distances are also given as plain numbers.
        position_features: bool = true,
        /// Whether those numbers only say if the token is inside each argument.
        #[serde(skip_serializing_if = "is_false")]
        position_flags: bool = false,
    }
}

table! {
    /// The share of values zeroed in training.
    Dropout {
        /// In the rows from the tables.
        input: f64 = 0.5,
        /// In the encoder's output.
        output: f64 = 0.5,
        /// For passages: the words that are read as UNK.
        words: f64 = 0.0,
        /// Whether `input` also covers the two plain numbers for a token's position.
        #[serde(skip_serializing_if = "is_false")]
        positions: bool = false,
    }
}

table! {
    /// Predicting a word's neighbours from its vector (Leeuwenberg and Moens, section 3.2).
    SkipGram {
        /// The epochs of pre-training. 0 for none.
        pretrain_epochs: usize = 0,
        /// The factor λ on this loss while relations are learned. 0 for none.
        weight: f64 = 0.0,
        /// The neighbours on each side.
        window: usize = 2,
        /// Whether neighbours on the left and on the right are different classes.
        left_right: bool = false,
        /// Whether pre-training leaves the sides alike all the same.
        #[serde(skip_serializing_if = "is_false")]
        plain_pretraining: bool = false,
        /// Whether a word's loss beside the relation loss is the sum over its neighbours, and not their mean.
        #[serde(skip_serializing_if = "is_false")]
        summed: bool = false,
        /// Whether the pre-training, if there is any, is word2vec's with gensim's defaults.
        #[serde(skip_serializing_if = "is_false")]
        word2vec: bool = false,
    }
}

table! {
    /// The steps of training, and when they stop.
    Schedule {
        /// The candidates or passages in a step.
        #[serde(with = "auto")]
        batch: Option<usize> = None,
        /// Adam's learning rate.
        #[serde(with = "auto")]
        rate: Option<f64> = None,
        /// For passages: the rate for the weights of `encoder.model`, or for the word vectors.
        #[serde(with = "auto")]
        pretrained_rate: Option<f64> = None,
        /// The most negative candidates that an epoch draws for each positive one. 0 for all.
        #[serde(with = "auto")]
        negatives: Option<usize> = None,
        /// The epochs over which the model's weights are a running mean of the trained ones. 0 for no mean.
        #[serde(with = "auto")]
        averaging: Option<f64> = None,
        /// The earliest epoch that can be kept.
        #[serde(with = "auto")]
        min_epochs: Option<usize> = None,
        /// Training stops at this epoch, whatever `min_epochs` says.
        #[serde(with = "auto")]
        max_epochs: Option<usize> = None,
        /// Training stops after this many epochs with no better validation score.
        #[serde(with = "auto")]
        patience: Option<usize> = None,
        /// For passages, with no development set: the folds of the cross-validation that chooses the threshold. 0 to
        /// hold out documents instead.
        #[serde(with = "auto")]
        folds: Option<usize> = None,
        /// The training documents held out for validation, when no development set is given.
        #[serde(with = "auto")]
        held_out: Option<usize> = None,
        /// Once the held-out documents have chosen the epoch, training goes on with them too, for this share of its
        /// number. 0 for no such stage.
        #[serde(with = "auto")]
        refit: Option<f64> = None,
        /// The probability from which a link is predicted. `"auto"`: the best one in validation.
        #[serde(with = "auto")]
        threshold: Option<f64> = None,
        /// Whether validation counts exact pairs, whatever `task.scorer` says.
        #[serde(skip_serializing_if = "is_false")]
        stop_on_pairs: bool = false,
    }
}

table! {
    /// The head that chooses each event's time, from links of the kind `ANCHOR`.
    Anchors {
        /// The epochs. 0 for no such head.
        epochs: usize = 0,
        /// The rows into which its features are hashed.
        rows: usize = 32_768,
        /// The width of a row.
        width: usize = 24,
        /// Adam's learning rate.
        rate: f64 = 0.004,
        /// The share of the features that a step leaves out.
        dropout: f64 = 0.3,
    }
}

fn is_false(value: &bool) -> bool {
    !value
}

fn is_true(value: &bool) -> bool {
    *value
}

fn is_one(value: &u32) -> bool {
    *value == 1
}

impl Anchors {
    fn is_off(&self) -> bool {
        self.epochs == 0
    }
}

impl Recipe {
    /// The type in which the weights are saved.
    pub fn stored_type(&self) -> DType {
        if self.half_precision { DType::F16 } else { DType::F32 }
    }

    /// Whether the network reads passages, and not a window for each pair.
    pub fn reads_passages(&self) -> bool {
        self.window.passage > 0
    }

    /// Whether it learns the links of this family.
    pub fn learns_links_of(&self, kind: &str) -> bool {
        self.task.kind.is_empty() || self.task.kind == kind || self.task.other_kinds.iter().any(|other| other == kind)
    }
}

impl Schedule {
    /// This schedule, with its `"auto"` values taken from `other`.
    pub fn or(&self, other: &Self) -> Self {
        Self {
            batch: self.batch.or(other.batch),
            rate: self.rate.or(other.rate),
            pretrained_rate: self.pretrained_rate.or(other.pretrained_rate),
            folds: self.folds.or(other.folds),
            negatives: self.negatives.or(other.negatives),
            averaging: self.averaging.or(other.averaging),
            min_epochs: self.min_epochs.or(other.min_epochs),
            max_epochs: self.max_epochs.or(other.max_epochs),
            patience: self.patience.or(other.patience),
            held_out: self.held_out.or(other.held_out),
            refit: self.refit.or(other.refit),
            threshold: self.threshold.or(other.threshold),
            stop_on_pairs: self.stop_on_pairs || other.stop_on_pairs,
        }
    }
}
