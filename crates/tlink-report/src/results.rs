//! What `results.json` holds. Scores are fractions from 0 to 1; pages show them as percentages.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};

use crate::Section;

/// The [`Results::format`] that this version writes.
pub const FORMAT: u32 = 1;

/// The numbers of a study and the runs behind them. Any part may be empty. None of it is text from a document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Results {
    /// The version of this layout. A later one than [`FORMAT`] is refused on reading.
    #[serde(deserialize_with = "known_format")]
    pub format: u32,
    /// The page's heading.
    pub title: String,
    /// The corpus's name. Published figures that name another corpus are marked as not comparable.
    pub corpus: String,
    /// How predictions were scored, in a phrase.
    pub measure: String,
    /// The version of the program that wrote the results.
    pub version: String,
    /// The checksum of each part of the data, by its name.
    #[serde(default)]
    pub checksums: BTreeMap<String, String>,
    /// The result in a sentence, which opens the page.
    #[serde(default)]
    pub summary: String,
    /// Whether the error browser lies beside the page, which then links to it.
    #[serde(default)]
    pub has_mistakes: bool,
    /// Paragraphs that follow the summary.
    #[serde(default)]
    pub notes: Vec<String>,
    /// The main table.
    #[serde(default)]
    pub recipes: Vec<RecipeResult>,
    /// Published systems that no recipe reproduces, listed under the main table.
    #[serde(default)]
    pub other_systems: Vec<Published>,
    /// Tests of the differences between recipes.
    #[serde(default)]
    pub comparisons: Vec<Comparison>,
    /// Further tables and plots, in the page's order.
    #[serde(default)]
    pub sections: Vec<Section>,
    /// Every run that a number refers to.
    #[serde(default)]
    pub runs: Vec<Run>,
}

impl Results {
    /// Results with no numbers yet.
    pub fn new(
        title: impl Into<String>,
        corpus: impl Into<String>,
        measure: impl Into<String>,
        version: impl Into<String>,
    ) -> Self {
        Self {
            format: FORMAT,
            title: title.into(),
            corpus: corpus.into(),
            measure: measure.into(),
            version: version.into(),
            checksums: BTreeMap::new(),
            summary: String::new(),
            has_mistakes: false,
            notes: Vec::new(),
            recipes: Vec::new(),
            other_systems: Vec::new(),
            comparisons: Vec::new(),
            sections: Vec::new(),
            runs: Vec::new(),
        }
    }
}

/// Precision, recall and F1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Scores {
    /// The share of predictions that are right.
    #[serde(deserialize_with = "number")]
    pub precision: f64,
    /// The share of the reference that was found.
    #[serde(deserialize_with = "number")]
    pub recall: f64,
    /// The harmonic mean of the two, or the mean of several runs' F1.
    #[serde(deserialize_with = "number")]
    pub f1: f64,
}

impl Scores {
    /// The three scores as given.
    pub fn new(precision: f64, recall: f64, f1: f64) -> Self {
        Self { precision, recall, f1 }
    }
}

/// The ends of a 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Interval {
    /// The lower end.
    #[serde(deserialize_with = "number")]
    pub low: f64,
    /// The upper end.
    #[serde(deserialize_with = "number")]
    pub high: f64,
}

impl Interval {
    /// The interval between two ends.
    pub fn new(low: f64, high: f64) -> Self {
        Self { low, high }
    }
}

/// A row of the main table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RecipeResult {
    /// The recipe's name.
    pub recipe: String,
    /// What the recipe does, in a few words.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// The means over the seeds.
    #[serde(flatten)]
    pub mean: Scores,
    /// The standard deviation of F1 over the seeds.
    pub f1_deviation: Option<f64>,
    /// The bootstrap interval of F1.
    pub f1_interval: Option<Interval>,
    /// Each seed's scores.
    #[serde(default)]
    pub seeds: Vec<SeedResult>,
    /// The means for each label.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<LabelResult>,
    /// What a paper reports for this recipe.
    pub published: Option<Published>,
}

impl RecipeResult {
    /// A row with only its means.
    pub fn new(recipe: impl Into<String>, mean: Scores) -> Self {
        Self { recipe: recipe.into(), mean, ..Self::default() }
    }
}

/// The scores of one seed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SeedResult {
    /// The seed.
    pub seed: u64,
    /// The [`Run::id`].
    pub run: String,
    /// Its scores.
    #[serde(flatten)]
    pub scores: Scores,
}

impl SeedResult {
    /// The scores of the run with this id.
    pub fn new(seed: u64, run: impl Into<String>, scores: Scores) -> Self {
        Self { seed, run: run.into(), scores }
    }
}

/// The scores of one label, or of an average over labels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LabelResult {
    /// The label.
    pub label: String,
    /// The means over the seeds.
    #[serde(flatten)]
    pub mean: Scores,
    /// How many links in the reference have the label.
    pub support: Option<u64>,
    /// What a paper reports for this label.
    pub published: Option<Published>,
}

impl LabelResult {
    /// A row with only its means.
    pub fn new(label: impl Into<String>, mean: Scores) -> Self {
        Self { label: label.into(), mean, support: None, published: None }
    }
}

/// Figures from a paper.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Published {
    /// Whose figures these are, as the page should cite them.
    pub source: String,
    /// The corpus that they were measured on, to be compared with [`Results::corpus`].
    pub corpus: String,
    /// Precision, if reported.
    pub precision: Option<f64>,
    /// Recall, if reported.
    pub recall: Option<f64>,
    /// F1, if reported.
    pub f1: Option<f64>,
    /// The standard deviation of F1, if reported.
    pub f1_deviation: Option<f64>,
}

impl Published {
    /// Figures that a paper reports. Give NaN for one that it leaves out.
    pub fn new(source: impl Into<String>, corpus: impl Into<String>, scores: Scores) -> Self {
        let [precision, recall, f1] = [scores.precision, scores.recall, scores.f1].map(|x| x.is_finite().then_some(x));
        Self { source: source.into(), corpus: corpus.into(), precision, recall, f1, f1_deviation: None }
    }
}

/// A paired test of one recipe against another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The recipe under test.
    pub recipe: String,
    /// The recipe that it is set against.
    pub baseline: String,
    /// The recipe's F1 less the baseline's.
    #[serde(deserialize_with = "number")]
    pub difference: f64,
    /// The bootstrap interval of the difference.
    pub interval: Option<Interval>,
    /// The statistic of the paired t-test by document.
    pub t: Option<f64>,
    /// Its two-sided p-value.
    pub p: Option<f64>,
}

impl Comparison {
    /// A difference with no test yet.
    pub fn new(recipe: impl Into<String>, baseline: impl Into<String>, difference: f64) -> Self {
        Self { recipe: recipe.into(), baseline: baseline.into(), difference, ..Self::default() }
    }
}

/// One training run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Run {
    /// What numbers call it by.
    pub id: String,
    /// The recipe's name.
    pub recipe: String,
    /// The whole recipe.
    pub recipe_toml: String,
    /// The seed.
    pub seed: u64,
    /// The checksum of the data that it trained on.
    pub data_checksum: String,
    /// What it did with each part of the data, and that part's checksum among [`Results::checksums`].
    #[serde(default)]
    pub checksums: Vec<(String, String)>,
    /// The command that repeats it.
    #[serde(default)]
    pub command: String,
    /// The version of the program that trained it.
    pub version: String,
    /// How many epochs it trained for.
    pub epochs: Option<usize>,
    /// The score above which a link was predicted.
    pub threshold: Option<f64>,
    /// How long it took.
    pub seconds: Option<f64>,
}

impl Run {
    /// A run with only its names and seed.
    pub fn new(id: impl Into<String>, recipe: impl Into<String>, seed: u64) -> Self {
        Self { id: id.into(), recipe: recipe.into(), seed, ..Self::default() }
    }
}

/// JSON writes NaN as null, which has to read back.
pub(crate) fn number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or(f64::NAN))
}

fn known_format<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        format @ ..=FORMAT => Ok(format),
        format => Err(serde::de::Error::custom(format_args!(
            "the results have format {format}, and this version reads up to format {FORMAT}"
        ))),
    }
}
