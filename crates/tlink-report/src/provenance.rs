//! What lies behind each number. Anchors are numbered, so that no user's text enters an id or a link.

use std::collections::{BTreeMap, BTreeSet};

use askama::Template;

use crate::format::{self, MISSING};
use crate::{Results, Run};

/// Collects the sets of runs that a page's numbers point to, and then shows them.
#[derive(Default, Template)]
#[template(path = "provenance.html")]
pub(crate) struct Provenance<'a> {
    runs: &'a [Run],
    by_id: BTreeMap<&'a str, &'a Run>,
    /// The name of each part of the data, by its checksum.
    parts: BTreeMap<&'a str, &'a str>,
    /// Each distinct recipe, by its name and text, with its anchor and the first run that used it.
    recipes: BTreeMap<(&'a str, &'a str), (usize, &'a str)>,
    panels: BTreeMap<Vec<String>, usize>,
}

impl<'a> Provenance<'a> {
    pub fn new(results: &'a Results) -> Self {
        let (runs, mut recipes) = (&results.runs[..], BTreeMap::new());
        for (index, run) in runs.iter().enumerate().filter(|(_, run)| !run.recipe_toml.is_empty()) {
            recipes.entry((run.recipe.as_str(), run.recipe_toml.as_str())).or_insert((index, run.id.as_str()));
        }
        let by_id = runs.iter().map(|run| (run.id.as_str(), run)).collect();
        let parts = results.checksums.iter().map(|(name, checksum)| (checksum.as_str(), name.as_str())).collect();
        Self { runs, by_id, parts, recipes, panels: BTreeMap::new() }
    }

    /// The number of the panel that lists these runs.
    pub fn panel(&mut self, ids: &[String]) -> Option<usize> {
        let next = self.panels.len();
        (!ids.is_empty() && !self.runs.is_empty()).then(|| *self.panels.entry(ids.to_vec()).or_insert(next))
    }

    fn recipe_anchor(&self, run: &Run) -> Option<usize> {
        self.recipes.get(&(run.recipe.as_str(), run.recipe_toml.as_str())).map(|&(anchor, _)| anchor)
    }

    /// What the run did with which data, and their checksums.
    fn data(&self, run: &Run) -> Vec<(String, String)> {
        let named = |(role, checksum): &(String, String)| {
            (format!("{role} {}", self.parts.get(checksum.as_str()).copied().unwrap_or_default()), checksum.clone())
        };
        if run.checksums.is_empty() {
            return vec![(String::new(), run.data_checksum.clone())];
        }
        run.checksums.iter().map(named).collect()
    }

    /// The distinct commands of these runs.
    fn commands(&self, ids: &[String]) -> BTreeSet<&'a str> {
        let runs = ids.iter().filter_map(|id| self.by_id.get(id.as_str()).copied());
        runs.map(|run| run.command.as_str()).filter(|command| !command.is_empty()).collect()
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
