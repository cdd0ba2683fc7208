//! The experiments of the two papers, as lists of runs.

use anyhow::{Context, Result};
use tlink::Recipe;
use tlink::train::{folds, shuffled};

use super::corpus::{Corpus, Name, Paper};
use super::run::{Run, Split};

/// A row's name, its recipe, and the settings that change it.
type Step = (&'static str, &'static str, &'static [&'static str]);

/// From `labda` to `labda-plus`. The later steps are `labda-plus` with what is still to come taken out.
const LABDA_STEPS: &[Step] = &[
    ("as published", "labda", &[]),
    ("+ overlapping keyphrases", "labda", &["candidates.overlapping=true"]),
    ("+ tuned sizes, window and schedule", "labda-plus", &["rules=[]", "skip_gram.pretrain_epochs=0"]),
    ("+ pre-trained word vectors", "labda-plus", &["rules=[]"]),
    ("the same without positions", "labda-plus", &["rules=[]", "input.position_width=0"]),
    ("+ rules, with positions", "labda-plus", &[]),
];

const LABDA_ENCODERS: &[Step] = &[
    ("CNN", "labda-plus", &[]),
    ("LSTM, with the skip-gram loss", "labda-plus", &["encoder.kind=lstm", "skip_gram.weight=0.1"]),
];

/// Footnote 1, and the other paper's encoder.
const ENCODERS: &[Step] = &[
    ("LSTM", "rc-sg", &[]),
    ("bidirectional LSTM", "rc-sg", &["encoder.bidirectional=true"]),
    ("LSTM with attention", "rc-sg", &["encoder.attention=true"]),
    ("CNN", "rc-sg", &["encoder.kind=cnn"]),
];

// Section 4.4 and Figure 7.
const LAMBDAS: [f64; 5] = [0.01, 0.1, 1.0, 10.0, 100.0];
const WIDTHS: [usize; 3] = [25, 50, 100];
const WINDOWS: [usize; 3] = [2, 4, 8];
const PERCENTAGES: [usize; 4] = [25, 50, 75, 100];

/// Each document is scored once however many folds there are, and a third would double the cost of the study.
pub const FOLDS: usize = 2;
/// The seed of the study's runs, and of every division or draw of documents and links.
pub const SEED: u64 = 1;
/// The sample only shows that the pipeline works, so it should not take long.
const SAMPLE_EPOCHS: usize = 20;
/// The recipes that join the main table of a temporal corpus. The study leaves them out.
const PAST_THE_PAPER: &[&str] = &["one-pass", ON_REQUEST];
/// It needs a download and hours of a CPU, so only `--only` trains it.
const ON_REQUEST: &str = "transformer";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// The main table. No other experiment sees the test set.
    Test,
    Settings,
    Lambda,
    Encoders,
    Sizes,
    Search,
    Steps,
}

pub struct Experiment {
    pub topic: Topic,
    pub rows: Vec<Row>,
}

/// One figure of a table or a plot.
pub struct Row {
    pub name: String,
    /// Its place along a plot's axis.
    pub x: Option<f64>,
    /// How many of its seeds are to be trained. The report shows any others that are saved.
    pub wanted: usize,
    /// For each seed, the runs whose counts are pooled: one, or one for each fold.
    pub seeds: Vec<Vec<Run>>,
}

impl Row {
    pub fn label(&self) -> String {
        self.x.map_or(self.name.clone(), |x| format!("{} at {x}", self.name))
    }
}

/// Lists the runs for a corpus.
pub struct Planner<'a> {
    pub corpus: &'a Corpus,
    /// The main table's, if the user chose them.
    pub seeds: Option<u64>,
    pub only: &'a [String],
    /// The user's `KEY=VALUE`s. An experiment's own override them.
    pub settings: &'a [String],
}

/// A row before it has runs.
struct Variant {
    name: String,
    recipe: String,
    settings: Vec<String>,
    x: Option<f64>,
    /// The share of the training documents whose annotations are used.
    percentage: usize,
}

impl Variant {
    fn plain(recipe: &str) -> Self {
        Self { name: recipe.into(), recipe: recipe.into(), settings: Vec::new(), x: None, percentage: 100 }
    }

    fn of_steps(steps: &[Step]) -> Vec<Self> {
        let variant = |&(name, recipe, settings): &Step| Self {
            name: name.into(),
            settings: settings.iter().map(|&setting| setting.into()).collect(),
            ..Self::plain(recipe)
        };
        steps.iter().map(variant).collect()
    }
}

impl Planner<'_> {
    /// The main table and then the study, in the order in which they run.
    pub fn experiments(&self) -> Result<Vec<Experiment>> {
        let paper = self.corpus.name.paper();
        let (listed, study) = match paper {
            // The paper's recipes need the English tagger.
            _ if self.corpus.name == Name::E3cSpanish => (PAST_THE_PAPER[..1].to_vec(), Vec::new()),
            Paper::LeeuwenbergMoens => ([paper.recipes(), PAST_THE_PAPER].concat(), temporal_study(paper.recipes())),
            Paper::Labda => {
                let study = [(Topic::Steps, LABDA_STEPS), (Topic::Encoders, LABDA_ENCODERS)];
                (paper.recipes().to_vec(), study.map(|(topic, steps)| (topic, Variant::of_steps(steps))).into())
            }
        };
        let mut main = Vec::from_iter(listed.into_iter().map(Variant::plain));
        for recipe in self.only {
            let name = Recipe::load(recipe)?.name;
            match main.iter().find(|variant| variant.name == name) {
                Some(listed) => anyhow::ensure!(listed.recipe == *recipe, "two recipes are called {name}"),
                None => main.push(Variant { name, ..Variant::plain(recipe) }),
            }
        }
        let experiment = |(topic, variants): (Topic, Vec<Variant>)| {
            let rows = variants.into_iter().filter_map(|variant| self.row(topic, variant).transpose());
            Ok(Experiment { topic, rows: rows.collect::<Result<_>>()? })
        };
        [(Topic::Test, main)].into_iter().chain(study).map(experiment).collect()
    }

    /// A row that is not wanted need not suit the user's settings, and is left out if it does not.
    fn row(&self, topic: Topic, variant: Variant) -> Result<Option<Row>> {
        let wanted = self.only.is_empty() && variant.recipe != ON_REQUEST || self.only.contains(&variant.recipe);
        let recipe = match self.recipe(&variant) {
            Err(_) if !wanted => return Ok(None),
            recipe => recipe.with_context(|| format!("cannot plan {}", variant.name))?,
        };
        // With `--set encoder.model`, `one-pass` is `transformer` under another name.
        let pretrained = !recipe.encoder.model.is_empty();
        if !wanted && pretrained && variant.recipe != ON_REQUEST {
            return Ok(None);
        }
        let usual = self.seeds.unwrap_or(if self.corpus.name == Name::Sample { 1 } else { 3 });
        let (seeds, splits) = match topic {
            Topic::Test => (1..=usual, vec![self.test_split()]),
            _ => (SEED..=SEED, self.development_splits()),
        };
        let runs = |seed: u64| {
            let mut recipe = recipe.clone();
            recipe.seed = seed;
            splits
                .iter()
                .map(|split| Run::new(recipe.clone(), shrink(split, variant.percentage), self.corpus))
                .collect()
        };
        let seeds: Vec<_> = seeds.map(runs).collect::<Result<_>>()?;
        let wanted = usize::from(wanted) * if pretrained && self.seeds.is_none() { 1 } else { seeds.len() };
        Ok(Some(Row { name: variant.name, x: variant.x, wanted, seeds }))
    }

    fn recipe(&self, variant: &Variant) -> Result<Recipe> {
        let cap = (self.corpus.name == Name::Sample).then(|| format!("schedule.max_epochs={SAMPLE_EPOCHS}"));
        let mut recipe = Recipe::load(&variant.recipe)?;
        // Every recipe is measured with the papers' vocabulary, unless `--set` says otherwise.
        recipe.input.min_patients = 1;
        recipe.set_all(&Vec::from_iter(cap.iter().chain(self.settings).chain(&variant.settings)))?;
        Ok(recipe)
    }

    /// LaBDA chooses the epoch on the development set. Leeuwenberg and Moens train on it, and hold out a few notes.
    fn test_split(&self) -> Split {
        let Corpus { train, dev, test, .. } = self.corpus;
        let (train, validate) = match self.corpus.name.paper() {
            Paper::LeeuwenbergMoens => ([&train[..], dev].concat(), Vec::new()),
            Paper::Labda => (train.clone(), dev.clone()),
        };
        Split { train, validate, predict: test.clone(), ..Split::default() }
    }

    fn development_splits(&self) -> Vec<Split> {
        let Corpus { train, dev, .. } = self.corpus;
        if !dev.is_empty() {
            return vec![Split { train: train.clone(), predict: dev.clone(), ..self.test_split() }];
        }
        let assigned = folds(train.len(), FOLDS, SEED);
        let split = |fold: usize| {
            let part = |scored: bool| {
                let documents = train.iter().zip(&assigned).filter(|(_, own)| (**own == fold) == scored);
                documents.map(|(&document, _)| document).collect()
            };
            Split { train: part(false), predict: part(true), ..Split::default() }
        };
        (0..FOLDS).map(split).collect()
    }
}

fn temporal_study(recipes: &[&str]) -> Vec<(Topic, Vec<Variant>)> {
    let lambdas = ["rc-sg", "rc-sglr"].into_iter().flat_map(|recipe| {
        LAMBDAS.map(|x| Variant {
            settings: vec![format!("skip_gram.weight={x:?}")],
            x: Some(x),
            ..Variant::plain(recipe)
        })
    });
    let sizes = recipes.iter().flat_map(|recipe| {
        PERCENTAGES.map(|percentage| Variant { percentage, x: Some(percentage as f64), ..Variant::plain(recipe) })
    });
    let grid = WIDTHS.into_iter().flat_map(|units| WIDTHS.map(|width| (units, width, WINDOWS[0])));
    // The wider windows are tried at the sizes that the paper chose.
    let search =
        grid.chain(WINDOWS[1..].iter().map(|&window| (100, 25, window))).map(|(units, width, window)| Variant {
            name: format!("{units} units, word width {width}, window {window}"),
            settings: vec![
                format!("encoder.units={units}"),
                format!("input.word_width={width}"),
                format!("skip_gram.window={window}"),
            ],
            ..Variant::plain("rc-sg")
        });
    vec![
        (Topic::Settings, recipes.iter().map(|recipe| Variant::plain(recipe)).collect()),
        (Topic::Lambda, lambdas.collect()),
        (Topic::Encoders, Variant::of_steps(ENCODERS)),
        (Topic::Sizes, sizes.collect()),
        (Topic::Search, search.collect()),
    ]
}

/// Keeps the annotations of a share of the training documents, which includes every smaller share.
///
/// The others still give their text, so that all sizes have the same vocabulary and pre-training.
fn shrink(split: &Split, percentage: usize) -> Split {
    let mut train = Vec::from_iter(shuffled(split.train.len(), SEED).into_iter().map(|place| split.train[place]));
    let mut text_only = train.split_off((train.len() * percentage).div_ceil(100));
    train.sort_unstable();
    text_only.sort_unstable();
    Split { train, text_only, ..split.clone() }
}
