//! What each experiment varies: its rows, before they have runs.

use std::fs;

use anyhow::{Context, Result};
use tlink::Recipe;

use super::authors::{DIFFERENCES, Following};
use super::plan::Topic;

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
    ("LSTM", BEST, &[]),
    ("bidirectional LSTM", BEST, &["encoder.bidirectional=true"]),
    ("LSTM with attention", BEST, &["encoder.attention=true"]),
    ("CNN", BEST, &["encoder.kind=cnn"]),
];

/// The best of Leeuwenberg and Moens' recipes.
pub const BEST: &str = "rc-sg";
/// The recipes that join the main table of a temporal corpus. The study leaves them out.
pub const PAST_THE_PAPER: &[&str] = &["one-pass", "transformer", "distilled"];
/// They need a download and hours of a CPU.
const ON_REQUEST: &[&str] = &["transformer", "distilled"];

// Section 4.4 and Figure 7.
const LAMBDAS: [f64; 5] = [0.01, 0.1, 1.0, 10.0, 100.0];
const WIDTHS: [usize; 3] = [25, 50, 100];
const WINDOWS: [usize; 3] = [2, 4, 8];
const PERCENTAGES: [usize; 4] = [25, 50, 75, 100];

#[derive(Clone)]
pub struct Variant {
    pub name: String,
    /// A built-in recipe's name, or a file's path.
    pub recipe: String,
    /// What that file says itself, without what it extends.
    pub stated: toml::Table,
    pub settings: Vec<String>,
    pub x: Option<f64>,
    /// The share of the training documents whose annotations are used.
    pub percentage: usize,
    /// Whether it is trained only when `--only` names its recipe.
    pub on_request: bool,
}

impl Variant {
    pub fn plain(recipe: &str) -> Self {
        let (stated, settings, x) = Default::default();
        let on_request = ON_REQUEST.contains(&recipe);
        Self { name: recipe.into(), recipe: recipe.into(), stated, settings, x, percentage: 100, on_request }
    }

    /// A user's file. A copy of a built-in recipe has that one's name inside, and so goes by the file's.
    pub fn of_file(path: &str, others: &[Self]) -> Result<Self> {
        let own = Recipe::load(path)?.name;
        let stem = std::path::Path::new(path).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let is_free = |name: &String| {
            Recipe::names().all(|taken| !taken.eq_ignore_ascii_case(name))
                && others.iter().all(|other| !other.name.eq_ignore_ascii_case(name))
        };
        let name = [own, stem.clone(), format!("{stem}-copy")].into_iter().find(is_free);
        let name = name.with_context(|| format!("two recipes are called {stem}: rename {path}"))?;
        let stated: toml::Table = fs::read_to_string(path).with_context(|| path.to_owned())?.parse()?;
        Ok(Self { name, stated, ..Self::plain(path) })
    }

    /// Whether its file has this key in this table.
    pub fn states(&self, table: &str, key: &str) -> bool {
        self.stated.get(table).and_then(|table| table.get(key)).is_some()
    }

    fn step(name: &str, recipe: &str, settings: &[&str]) -> Self {
        Self { name: name.into(), settings: settings.iter().map(|&own| own.into()).collect(), ..Self::plain(recipe) }
    }

    fn of_steps(steps: &[Step]) -> Vec<Self> {
        steps.iter().map(|&(name, recipe, settings)| Self::step(name, recipe, settings)).collect()
    }
}

/// The paper's best recipe, then with each of the authors' settings alone, and then with all.
pub fn authors_settings() -> Vec<Variant> {
    let all = Vec::from_iter(Following::Authors.settings());
    let mut variants = vec![Variant::step("as in the paper", BEST, &[])];
    variants.extend(DIFFERENCES.iter().map(|&(name, settings)| Variant::step(name, BEST, settings)));
    variants.push(Variant::step("all of these", BEST, &all));
    variants
}

pub fn labda_study() -> Vec<(Topic, Vec<Variant>)> {
    vec![(Topic::Steps, Variant::of_steps(LABDA_STEPS)), (Topic::Encoders, Variant::of_steps(LABDA_ENCODERS))]
}

pub fn temporal_study(recipes: &[&str]) -> Vec<(Topic, Vec<Variant>)> {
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
    let mut study: Vec<(Topic, Vec<Variant>)> = vec![
        (Topic::Settings, recipes.iter().map(|recipe| Variant::plain(recipe)).collect()),
        (Topic::Lambda, lambdas.collect()),
        (Topic::Encoders, Variant::of_steps(ENCODERS)),
        (Topic::Sizes, sizes.collect()),
    ];
    study.extend(recipes.iter().map(|recipe| (Topic::Search, search(recipe))));
    study
}

/// Section 4.4.
fn search(recipe: &str) -> Vec<Variant> {
    let grid = WIDTHS.into_iter().flat_map(|units| WIDTHS.map(|width| (units, width, WINDOWS[0])));
    // The wider windows are tried at the sizes that the paper chose. Random vectors have no window.
    let has_window = recipe != "rc-random";
    let wider = WINDOWS[1..].iter().filter(|_| has_window).map(|&window| (100, 25, window));
    let variant = |(units, width, window): (usize, usize, usize)| {
        let mut name = format!("{units} units, word width {width}");
        name.extend(has_window.then(|| format!(", window {window}")));
        let settings = vec![
            format!("encoder.units={units}"),
            format!("input.word_width={width}"),
            format!("skip_gram.window={window}"),
        ];
        Variant { name, settings, on_request: recipe != BEST, ..Variant::plain(recipe) }
    };
    grid.chain(wider).map(variant).collect()
}
