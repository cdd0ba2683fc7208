//! The experiments of the two papers, as lists of runs.

use anyhow::{Context, Result, ensure};
use clap::Args;
use tlink::Recipe;
use tlink::train::{folds, shuffled};

use super::authors::Following;
use super::corpus::{Corpus, Name, Paper};
use super::run::{Run, Split};
use super::variants::{self, PAST_THE_PAPER, Variant};

/// Each document is scored once however many folds there are, and a third would double the cost of the study.
pub const FOLDS: usize = 2;
/// The seed of the study's runs, and of every division or draw of documents and links.
pub const SEED: u64 = 1;
/// The sample only shows that the pipeline works, so it should not take long.
const SAMPLE_EPOCHS: usize = 20;

/// Which runs the user wants.
#[derive(Args, Default)]
pub struct Request {
    /// How many seeds [default: 3, or 1 on the sample, for a pretrained encoder and for a file that names its seed]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1000))]
    pub seeds: Option<u64>,
    /// Train only this recipe, a name or a file. Repeat it for several
    #[arg(long, value_name = "RECIPE")]
    pub only: Vec<String>,
    /// What the paper's five recipes follow [default: authors on THYME, or else paper]
    #[arg(long, value_enum, value_name = "WHOSE", ignore_case = true)]
    pub settings: Option<Following>,
    /// Change a value in every recipe. Repeat it for several
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// Score the recipes on development data, in place of the test set
    #[arg(long)]
    pub develop: bool,
    /// Measure each of the authors' settings on development data, in place of the main table
    #[arg(long, conflicts_with = "only")]
    pub compare_settings: bool,
    /// Also run the paper's other experiments, on development data
    #[arg(long)]
    pub study: bool,
}

impl Request {
    /// Refuses what cannot apply to this corpus.
    pub fn check(&self, corpus: Name) -> Result<()> {
        let is_seed = |setting: &String| setting.split('=').next().is_some_and(|key| key.trim() == "seed");
        ensure!(!self.set.iter().any(is_seed), "the seeds are 1 to N: use --seeds N, not --set seed");
        ensure!(
            self.following(corpus).is_some() || (self.settings.is_none() && !self.compare_settings),
            "--settings and --compare-settings are for the rc- recipes, which do not run on {}",
            corpus.word()
        );
        Ok(())
    }

    /// What the paper's five recipes follow, if this corpus has them.
    pub fn following(&self, corpus: Name) -> Option<Following> {
        match corpus {
            Name::E3cSpanish | Name::Scienceie => None,
            Name::Thyme => self.settings.or(Some(Following::Authors)),
            Name::Sample | Name::E3c => self.settings.or(Some(Following::Paper)),
        }
    }

    pub fn asks_for(&self, stage: Stage) -> bool {
        match stage {
            Stage::Test => !self.develop && !self.compare_settings,
            Stage::Develop => self.develop,
            Stage::Authors => self.compare_settings,
            Stage::Study => self.study,
        }
    }
}

/// The experiments that one flag asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Test,
    Develop,
    Authors,
    Study,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// The main table. No other experiment sees the test set.
    Test,
    /// The same rows on development data.
    Develop,
    /// Each of the authors' settings.
    Authors,
    Settings,
    Lambda,
    Encoders,
    Sizes,
    Search,
    Steps,
}

impl Topic {
    pub fn stage(self) -> Stage {
        match self {
            Self::Test => Stage::Test,
            Self::Develop => Stage::Develop,
            Self::Authors => Stage::Authors,
            _ => Stage::Study,
        }
    }
}

pub struct Experiment {
    pub topic: Topic,
    pub rows: Vec<Row>,
}

impl Experiment {
    pub fn runs(&self) -> impl Iterator<Item = &Run> {
        self.rows.iter().flat_map(|row| row.seeds.iter().flatten())
    }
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
    /// The flags that train this row, but for its data and its seeds.
    pub arguments: Vec<String>,
}

impl Row {
    pub fn label(&self) -> String {
        self.x.map_or(self.name.clone(), |x| format!("{} at {x}", self.name))
    }

    /// The recipe of its first seed.
    pub fn recipe(&self) -> &Recipe {
        &self.seeds[0][0].recipe
    }
}

/// Lists the runs for a corpus.
pub struct Planner<'a> {
    pub corpus: &'a Corpus,
    pub request: &'a Request,
}

impl Planner<'_> {
    /// The main table and then the rest, in the order in which they run.
    pub fn experiments(&self) -> Result<Vec<Experiment>> {
        let paper = self.corpus.name.paper();
        let (listed, rest) = match paper {
            // The paper's recipes need the English tagger.
            _ if self.corpus.name == Name::E3cSpanish => (PAST_THE_PAPER[..1].to_vec(), Vec::new()),
            Paper::LeeuwenbergMoens => {
                let mut rest = vec![(Topic::Authors, variants::authors_settings())];
                rest.extend(variants::temporal_study(paper.recipes()));
                ([paper.recipes(), PAST_THE_PAPER].concat(), rest)
            }
            Paper::Labda => (paper.recipes().to_vec(), variants::labda_study()),
        };
        let mut main = Vec::from_iter(listed.into_iter().map(Variant::plain));
        for recipe in self.only() {
            if main.iter().all(|variant| variant.recipe != recipe) {
                let is_built_in = Recipe::names().any(|name| name == recipe);
                let variant = if is_built_in { Variant::plain(recipe) } else { Variant::of_file(recipe, &main)? };
                main.push(variant);
            }
        }
        let experiment = |(topic, variants): (Topic, Vec<Variant>)| {
            let rows = variants.into_iter().filter_map(|variant| self.row(topic, variant).transpose());
            Ok(Experiment { topic, rows: rows.collect::<Result<_>>()? })
        };
        [(Topic::Test, main.clone()), (Topic::Develop, main)].into_iter().chain(rest).map(experiment).collect()
    }

    /// `--only`, with the built-in recipes in their own letter case.
    fn only(&self) -> impl Iterator<Item = &str> {
        let given = self.request.only.iter().map(String::as_str);
        given.map(|given| Recipe::names().find(|name| name.eq_ignore_ascii_case(given)).unwrap_or(given))
    }

    /// A row that is not wanted need not suit the user's settings, and is left out if it does not.
    fn row(&self, topic: Topic, variant: Variant) -> Result<Option<Row>> {
        let request = self.request;
        let chosen = request.only.is_empty() && !variant.on_request || self.only().any(|own| own == variant.recipe);
        let wanted = chosen && request.asks_for(topic.stage());
        let following = match topic {
            _ if !Paper::LeeuwenbergMoens.recipes().contains(&variant.recipe.as_str()) => None,
            Topic::Authors => Some(Following::Paper),
            _ => request.following(self.corpus.name),
        };
        let recipe = match self.recipe(&variant, following) {
            Err(_) if !wanted => return Ok(None),
            recipe => recipe.with_context(|| format!("cannot plan {}", variant.name))?,
        };
        // With `--set encoder.model`, `one-pass` is `transformer` under another name.
        let pretrained = !recipe.encoder.model.is_empty() || !recipe.teachers.model.is_empty();
        if !chosen && pretrained && !variant.on_request {
            return Ok(None);
        }
        let usual = request.seeds.unwrap_or(if self.corpus.name == Name::Sample { 1 } else { 3 });
        let count = if topic.stage() == Stage::Study { 1 } else { usual };
        let splits = if topic == Topic::Test { vec![self.test_split()] } else { self.development_splits() };
        let runs = |seed: u64| {
            let mut recipe = recipe.clone();
            recipe.seed = seed;
            splits
                .iter()
                .map(|split| Run::new(recipe.clone(), shrink(split, variant.percentage), self.corpus))
                .collect()
        };
        let seeds: Vec<_> = (recipe.seed..recipe.seed + count).map(runs).collect::<Result<_>>()?;
        let once = request.seeds.is_none() && (pretrained || variant.stated.contains_key("seed"));
        let wanted = usize::from(wanted) * if once { 1 } else { seeds.len() };
        let arguments = self.arguments(topic, &variant, following);
        Ok(Some(Row { name: variant.name, x: variant.x, wanted, seeds, arguments }))
    }

    /// What a user's file states is changed only by `--set`, and that only by the experiment.
    fn recipe(&self, variant: &Variant, following: Option<Following>) -> Result<Recipe> {
        let mut settings = Vec::from_iter(following.into_iter().flat_map(Following::settings).map(String::from));
        // Every recipe is measured with the papers' vocabulary.
        if !variant.states("input", "min_patients") {
            settings.push("input.min_patients=1".into());
        }
        if self.corpus.name == Name::Sample && !variant.states("schedule", "max_epochs") {
            settings.push(format!("schedule.max_epochs={SAMPLE_EPOCHS}"));
        }
        let mut recipe = Recipe::load(&variant.recipe)?;
        if !variant.stated.is_empty() {
            recipe.name.clone_from(&variant.name);
        }
        recipe.set_all(&settings)?;
        recipe.set_all(&Vec::from_iter(self.request.set.iter().chain(&variant.settings)))?;
        Ok(recipe)
    }

    fn arguments(&self, topic: Topic, variant: &Variant, following: Option<Following>) -> Vec<String> {
        let mut arguments = vec!["--only".to_owned(), variant.recipe.clone()];
        arguments.extend((topic != Topic::Test).then(|| "--develop".to_owned()));
        // No flag but this one shrinks the training set.
        arguments.extend((variant.percentage < 100).then(|| "--study".to_owned()));
        arguments.extend(following.into_iter().flat_map(|following| ["--settings".to_owned(), following.word()]));
        let settings = self.request.set.iter().chain(&variant.settings);
        arguments.extend(settings.flat_map(|setting| ["--set".to_owned(), setting.clone()]));
        arguments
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
