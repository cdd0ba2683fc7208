//! What lies behind each number. Anchors are numbered, so that no user's text enters an id or a link.

use std::collections::BTreeMap;

use askama::Template;

use crate::Run;
use crate::format::{self, MISSING};

/// Collects the sets of runs that a page's numbers point to, and then shows them.
#[derive(Template)]
#[template(path = "provenance.html")]
pub(crate) struct Provenance<'a> {
    runs: &'a [Run],
    by_id: BTreeMap<&'a str, &'a Run>,
    /// Each distinct recipe, by its name and text, with its anchor and the first run that used it.
    recipes: BTreeMap<(&'a str, &'a str), (usize, &'a str)>,
    panels: BTreeMap<Vec<String>, usize>,
}

impl<'a> Provenance<'a> {
    pub fn new(runs: &'a [Run]) -> Self {
        let mut recipes = BTreeMap::new();
        for (index, run) in runs.iter().enumerate().filter(|(_, run)| !run.recipe_toml.is_empty()) {
            recipes.entry((run.recipe.as_str(), run.recipe_toml.as_str())).or_insert((index, run.id.as_str()));
        }
        Self { runs, by_id: runs.iter().map(|run| (run.id.as_str(), run)).collect(), recipes, panels: BTreeMap::new() }
    }

    /// The number of the panel that lists these runs.
    pub fn panel(&mut self, ids: &[String]) -> Option<usize> {
        let next = self.panels.len();
        (!ids.is_empty() && !self.runs.is_empty()).then(|| *self.panels.entry(ids.to_vec()).or_insert(next))
    }

    fn recipe_anchor(&self, run: &Run) -> Option<usize> {
        self.recipes.get(&(run.recipe.as_str(), run.recipe_toml.as_str())).map(|&(anchor, _)| anchor)
    }

    fn figures(&self, run: &Run) -> [String; 3] {
        [
            run.epochs.map(|epochs| epochs.to_string()),
            run.threshold.filter(|threshold| threshold.is_finite()).map(|threshold| format!("{threshold:.3}")),
            run.seconds.filter(|seconds| seconds.is_finite()).map(format::duration),
        ]
        .map(|figure| figure.unwrap_or(MISSING.into()))
    }
}
