//! What training tells its caller, as it goes and at the end.

use std::fmt;

use serde::{Deserialize, Serialize};
use tlink_eval::Counts;
use tlink_pipeline::{Recipe, Schema};

/// Something that has happened in training.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// The corpus has been read and the recipe's `"auto"` values chosen.
    #[non_exhaustive]
    Planned {
        /// The recipe with those values, all but the threshold.
        recipe: &'a Recipe,
        /// The labels and entity types.
        schema: &'a Schema,
        /// What the candidates cover.
        reach: &'a Reach,
    },
    /// A stage goes on from a checkpoint.
    #[non_exhaustive]
    Resumed {
        /// Which stage.
        stage: StageName,
        /// The epochs that the checkpoint holds.
        epochs: usize,
    },
    /// One update has been made.
    #[non_exhaustive]
    Step {
        /// In which stage.
        stage: StageName,
        /// The stage's steps so far.
        done: usize,
        /// Its steps in all, if validation does not improve again.
        expected: usize,
    },
    /// An epoch has ended and its checkpoint has been saved.
    Epoch(StageName, &'a Epoch),
}

/// A stage of training.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StageName {
    /// The skip-gram loss alone.
    Pretraining,
    /// The relation loss, with the skip-gram loss if the recipe has it.
    Relations,
    /// The same again from the best epoch, with the held-out documents too.
    Refitting,
    /// The head that chooses each event's time.
    Anchors,
    /// Training without one fold of a cross-validation, counted from 1.
    Fold(usize),
    /// The teachers label the unlabelled notes. Each note is a step.
    Labelling,
    /// The lowest LSTM learns to foretell the next word.
    NextWord,
}

impl fmt::Display for StageName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Pretraining => "pre-training",
            Self::Relations => "training",
            Self::Refitting => "refitting",
            Self::Anchors => "anchors",
            Self::Fold(number) => return write!(f, "fold {number}"),
            Self::Labelling => "labelling",
            Self::NextWord => "next word",
        })
    }
}

/// The history of a training run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    /// What the candidates of the labelled documents cover, held-out ones included.
    pub reach: Reach,
    /// The documents trained on while the epoch was being chosen.
    pub training_documents: usize,
    /// The documents that chose the epoch and the threshold.
    pub validation_documents: usize,
    /// The folds, if it was a cross-validation. Then every document counts for both.
    #[serde(default)]
    pub folds: usize,
    /// The unlabelled notes that teachers labelled.
    #[serde(default)]
    pub taught_documents: usize,
    /// The tokens of labelled and unlabelled text together.
    pub tokens: usize,
    /// The words in the vocabulary. 0 with a pretrained encoder, which brings its own.
    pub words: usize,
    /// The patients whose notes a word needed to join the vocabulary. 0 if no such rule applied.
    #[serde(default)]
    pub min_patients: u32,
    /// The labelled and unlabelled notes that name no patient.
    #[serde(default)]
    pub unnamed_notes: usize,
    /// The epochs of relation training.
    pub epochs: Vec<Epoch>,
    /// The number of the epoch whose weights were kept.
    pub best_epoch: usize,
    /// The epochs that followed it on all the documents, held-out ones included.
    pub refit_epochs: usize,
    /// Anything that the user should know about the result.
    pub warnings: Vec<String>,
}

impl Record {
    /// How the kept weights scored in validation.
    pub fn validation(&self) -> Option<&Validation> {
        self.epochs.get(self.best_epoch.checked_sub(1)?)?.validation.as_ref()
    }

    /// One sentence on what the model's folder holds of the notes, with no capital and no full stop.
    pub fn contents(&self) -> String {
        let vocabulary = match self.words {
            0 => "a pretrained encoder's vocabulary, and fine-tuning can leave traces of the notes".into(),
            _ => format!("a vocabulary of {}", self.vocabulary()),
        };
        format!("the model holds weights and {vocabulary}; treat it as you treat the notes")
    }

    /// How many words the vocabulary has beside UNK, and the rule that chose them.
    pub(crate) fn vocabulary(&self) -> String {
        let words = match self.words.saturating_sub(1) {
            1 => "1 word".into(),
            count => format!("{count} words"),
        };
        match (self.min_patients, self.unnamed_notes) {
            (0 | 1, _) => format!("{words} from the training notes, which can include names"),
            (least, 0) => format!("{words}, each from the notes of at least {least} patients"),
            (least, _) => format!(
                "{words}, each from at least {least} notes; where notes name no patient, a name can remain if it is \
                 written in lower case or inside an annotated entity"
            ),
        }
    }
}

/// One pass over the examples.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Epoch {
    /// From 1.
    pub number: usize,
    /// The mean cross-entropy of the relation classifier.
    pub loss: f64,
    /// The mean cross-entropy of the skip-gram, before its weight.
    pub skip_gram_loss: f64,
    /// The tokens that the encoder read in training.
    pub tokens: usize,
    /// The scores after it, in a stage that has them.
    pub validation: Option<Validation>,
}

/// Scores on the validation documents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Validation {
    /// The recipe's threshold, or the best one.
    pub threshold: f64,
    /// The counts at that threshold.
    pub counts: Counts,
    /// What early stopping compares: F1, averaged over nearby thresholds if the threshold is being chosen.
    pub score: f64,
}

/// What a recipe's candidates cover in some documents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reach {
    /// The ordered pairs.
    pub candidates: usize,
    /// Those that have a link.
    pub positives: usize,
    /// The recall of a model that got every candidate right, by the recipe's scorer.
    pub recall: f64,
}

impl fmt::Display for Reach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { candidates, positives, recall } = *self;
        write!(f, "{candidates} candidates, {positives} with a link")?;
        if positives > 0 {
            write!(f, " (1:{:.1})", (candidates - positives) as f64 / positives as f64)?;
        }
        write!(f, "; they allow a recall of {recall:.3}")
    }
}
