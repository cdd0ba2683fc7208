//! Where the code that Leeuwenberg and Moens released differs from their paper.

use clap::ValueEnum;

/// Each difference's name in the report, and the settings that give the code's behaviour.
pub const DIFFERENCES: &[(&str, &[&str])] = &[
    ("reversed window", &["window.source_first=true"]),
    ("flags for positions", &["input.position_flags=true"]),
    ("typed tags", &["window.typed_tags=true"]),
    ("within a paragraph", &["candidates.cross_paragraphs=false"]),
    ("summed skip-gram loss", &["skip_gram.summed=true"]),
    ("other labels give no loss", &["task.other_labels_negative=false"]),
    ("tags 20 wide", &["input.tag_width=20"]),
    ("dropout on positions", &["dropout.positions=true"]),
    ("words of two documents", &["input.min_documents=2"]),
    (
        "early stopping on pairs",
        &["schedule.stop_on_pairs=true", "schedule.min_epochs=1", "schedule.max_epochs=150", "schedule.patience=20"],
    ),
    ("word2vec's pre-training", &["skip_gram.word2vec=true"]),
];

/// What the paper's five recipes follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Following {
    /// The code that the authors released
    Authors,
    /// The paper's prose
    Paper,
}

impl Following {
    pub fn settings(self) -> impl Iterator<Item = &'static str> {
        DIFFERENCES.iter().filter(move |_| self == Self::Authors).flat_map(|difference| difference.1.iter().copied())
    }

    /// As on the command line.
    pub fn word(self) -> String {
        self.to_possible_value().expect("no value is skipped").get_name().into()
    }

    /// For the report.
    pub fn note(self) -> String {
        let names = Vec::from_iter(DIFFERENCES.iter().map(|difference| difference.0)).join(", ");
        match self {
            Self::Authors => format!("The rc- recipes have the settings of the authors' released code: {names}."),
            Self::Paper => "The rc- recipes follow the paper, where its authors' released code differs from it.".into(),
        }
    }
}
