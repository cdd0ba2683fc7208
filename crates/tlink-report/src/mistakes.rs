//! The error browser. Its types hold passages of documents, so they are kept out of [`Results`](crate::Results).

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use askama::Template;

use crate::REPORT_FILE;

/// The name under which the report expects the error browser beside it.
pub const MISTAKES_FILE: &str = "errors.html";

/// A link that a recipe got wrong, in its passage. It has no `Debug`, which keeps the passage out of logs.
#[derive(Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Mistake {
    /// The recipe that made it.
    pub recipe: String,
    /// Whether the link was invented or missed.
    pub kind: MistakeKind,
    /// The document's id.
    pub document: String,
    /// The link's label.
    pub label: String,
    /// The text around the link.
    pub passage: String,
    /// Where the source is, in code points from the start of the passage.
    pub source: Vec<Range<usize>>,
    /// Where the target is, likewise. It may overlap the source.
    pub target: Vec<Range<usize>>,
    /// The classes of error that it falls in.
    pub classes: Vec<String>,
    /// The model's score, if it is known.
    pub score: Option<f64>,
    /// What to show if it is not: that the pair was no candidate, say, or scored too low to be kept.
    pub why_no_score: String,
    /// If it belongs to a sample: how many mistakes of this kind the recipe made in all.
    pub drawn_from: Option<usize>,
}

impl Mistake {
    /// A mistake with nothing marked yet.
    pub fn new(recipe: impl Into<String>, kind: MistakeKind, passage: impl Into<String>) -> Self {
        Self { recipe: recipe.into(), kind, passage: passage.into(), ..Self::default() }
    }
}

/// The two ways to get a link wrong.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MistakeKind {
    /// Predicted, and not in the reference.
    #[default]
    FalsePositive,
    /// In the reference, and not predicted.
    FalseNegative,
}

impl MistakeKind {
    fn name(self) -> &'static str {
        match self {
            Self::FalsePositive => "False positive",
            Self::FalseNegative => "False negative",
        }
    }
}

/// The error browser, as one HTML file that loads nothing. It holds the passages, and says so at its top.
///
/// It links to a report beside it.
pub fn mistakes_html(title: &str, mistakes: &[Mistake]) -> String {
    let filters = [("Recipe", 'r', "article, .sample"), ("Kind", 'k', "article, .sample"), ("Class", 'c', "article")];
    let mut filters =
        filters.map(|(title, key, hides)| Filter { title, key, hides, choices: Vec::new(), places: BTreeMap::new() });
    let mut samples: Vec<Sample> = Vec::new();
    let cards = mistakes
        .iter()
        .map(|mistake| {
            let [recipes, kinds, classes] = &mut filters;
            let mut tags = vec![recipes.count(&mistake.recipe), kinds.count(mistake.kind.name())];
            let group = tags.join(" ");
            match (samples.iter().position(|sample| sample.tags == group), mistake.drawn_from) {
                (Some(place), _) => samples[place].drawn += 1,
                (None, Some(all)) => samples.push(Sample { first: mistake, tags: group, drawn: 1, all }),
                (None, None) => {}
            }
            tags.extend(mistake.classes.iter().collect::<BTreeSet<_>>().into_iter().map(|class| classes.count(class)));
            let length = mistake.passage.chars().count();
            Card {
                mistake,
                tags: tags.join(" "),
                pieces: pieces(mistake),
                overruns: mistake.source.iter().chain(&mistake.target).any(|span| span.end > length),
                score: match mistake.score.filter(|score| score.is_finite()) {
                    Some(score) => format!("score {score:.3}"),
                    None if mistake.why_no_score.is_empty() => "no score".into(),
                    None => mistake.why_no_score.clone(),
                },
            }
        })
        .collect();
    Page { title, report: REPORT_FILE, filters, samples, cards }.to_string()
}

#[derive(Template)]
#[template(path = "mistakes.html")]
struct Page<'a> {
    title: &'a str,
    report: &'static str,
    filters: [Filter<'a>; 3],
    samples: Vec<Sample<'a>>,
    cards: Vec<Card<'a>>,
}

/// The mistakes of one recipe and kind, and how many they were drawn from.
struct Sample<'a> {
    first: &'a Mistake,
    tags: String,
    drawn: usize,
    all: usize,
}

/// A row of radio buttons. The style sheet knows a choice by its number, so that no user's text enters CSS.
struct Filter<'a> {
    title: &'static str,
    key: char,
    /// The selector of what it filters.
    hides: &'static str,
    /// Each name with its number of mistakes.
    choices: Vec<(&'a str, usize)>,
    places: BTreeMap<&'a str, usize>,
}

impl<'a> Filter<'a> {
    /// Counts a mistake under `name`, and gives the CSS class that selects it.
    fn count(&mut self, name: &'a str) -> String {
        let place = *self.places.entry(name).or_insert_with(|| {
            self.choices.push((name, 0));
            self.choices.len() - 1
        });
        self.choices[place].1 += 1;
        format!("{}{place}", self.key)
    }
}

struct Card<'a> {
    mistake: &'a Mistake,
    tags: String,
    /// The passage, each piece with the roles that it plays, if any.
    pieces: Vec<(&'static str, String)>,
    overruns: bool,
    score: String,
}

fn pieces(mistake: &Mistake) -> Vec<(&'static str, String)> {
    let mut pieces: Vec<(&str, String)> = Vec::new();
    for (offset, character) in mistake.passage.chars().enumerate() {
        let within = |spans: &[Range<usize>]| spans.iter().any(|span| span.contains(&offset));
        let roles = match (within(&mistake.source), within(&mistake.target)) {
            (true, true) => "source target",
            (true, false) => "source",
            (false, true) => "target",
            (false, false) => "",
        };
        match pieces.last_mut() {
            Some((last, text)) if *last == roles => text.push(character),
            _ => pieces.push((roles, character.into())),
        }
    }
    pieces
}
