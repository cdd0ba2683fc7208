//! The error browser. Its types hold passages of documents, so they are kept out of [`Results`](crate::Results).

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use askama::Template;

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
    /// The model's score, unless the pair was no candidate.
    pub score: Option<f64>,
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
pub fn mistakes_html(title: &str, mistakes: &[Mistake]) -> String {
    let mut filters = [("Recipe", 'r'), ("Kind", 'k'), ("Class", 'c')].map(|(title, key)| Filter {
        title,
        key,
        choices: Vec::new(),
        places: BTreeMap::new(),
    });
    let cards = mistakes
        .iter()
        .map(|mistake| {
            let [recipes, kinds, classes] = &mut filters;
            let mut tags = vec![recipes.count(&mistake.recipe), kinds.count(mistake.kind.name())];
            tags.extend(mistake.classes.iter().collect::<BTreeSet<_>>().into_iter().map(|class| classes.count(class)));
            let length = mistake.passage.chars().count();
            Card {
                mistake,
                tags: tags.join(" "),
                pieces: pieces(mistake),
                overruns: mistake.source.iter().chain(&mistake.target).any(|span| span.end > length),
                score: mistake.score.filter(|score| score.is_finite()).map(|score| format!("{score:.3}")),
            }
        })
        .collect();
    Page { title, filters, cards }.to_string()
}

#[derive(Template)]
#[template(path = "mistakes.html")]
struct Page<'a> {
    title: &'a str,
    filters: [Filter<'a>; 3],
    cards: Vec<Card<'a>>,
}

/// A row of radio buttons. The style sheet knows a choice by its number, so that no user's text enters CSS.
struct Filter<'a> {
    title: &'static str,
    key: char,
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
    score: Option<String>,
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
