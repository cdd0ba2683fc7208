//! The report's page.

use askama::Template;

use crate::grid::Grid;
use crate::plot::Figure;
use crate::provenance::Provenance;
use crate::{MISTAKES_FILE, Results, format, summary};

/// The name under which the error browser expects the report beside it.
pub const REPORT_FILE: &str = "report.html";

/// The report, as one HTML file that loads nothing and has no script.
pub fn report_html(results: &Results) -> String {
    let mut provenance = Provenance::new(results);
    let mut parts = Vec::new();
    let own = [
        ("Main results", summary::main_tables(results), summary::seeds(results), None),
        ("By label", summary::labels(results), None, None),
        ("Significance", Vec::from_iter(summary::comparisons(results)), None, Some(SIGNIFICANCE)),
    ];
    for (title, grids, seeds, note) in own.into_iter().filter(|(_, grids, ..)| !grids.is_empty()) {
        parts.push(Part {
            title,
            notes: Vec::from_iter(note),
            figures: Vec::new(),
            tables: grids.into_iter().map(|grid| Linked::new(grid, &mut provenance)).collect(),
            seeds: seeds.map(|grid| Linked::new(grid, &mut provenance)),
        });
    }
    let recipes: Vec<_> = results.recipes.iter().map(|row| row.recipe.as_str()).collect();
    for section in &results.sections {
        let grids = section.tables.iter().map(|table| Grid::new(table, &results.corpus));
        parts.push(Part {
            title: &section.title,
            notes: section.notes.iter().map(String::as_str).collect(),
            figures: section.plots.iter().map(|plot| Figure::inline(plot, &recipes, &mut provenance)).collect(),
            tables: grids.map(|grid| Linked::new(grid, &mut provenance)).collect(),
            seeds: None,
        });
    }
    let seconds: f64 = results.runs.iter().filter_map(|run| run.seconds).filter(|seconds| seconds.is_finite()).sum();
    let time = (seconds > 0.0).then(|| format::duration(seconds));
    Page { results, parts, provenance, time, mistakes: results.has_mistakes.then_some(MISTAKES_FILE) }.to_string()
}

const SIGNIFICANCE: &str = "Each difference is the first recipe's F1 less the second's, in points, with its bootstrap \
    interval. t and p come from a paired t-test by document.";

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    results: &'a Results,
    parts: Vec<Part<'a>>,
    provenance: Provenance<'a>,
    time: Option<String>,
    mistakes: Option<&'static str>,
}

struct Part<'a> {
    title: &'a str,
    notes: Vec<&'a str>,
    figures: Vec<Figure>,
    tables: Vec<Linked>,
    seeds: Option<Linked>,
}

/// A table whose numbers link to their runs.
#[derive(Template)]
#[template(path = "table.html")]
struct Linked {
    grid: Grid,
    /// By column, then by row.
    panels: Vec<Vec<Option<usize>>>,
}

impl Linked {
    fn new(grid: Grid, provenance: &mut Provenance) -> Self {
        let columns = grid.columns.iter();
        let panels = columns.map(|column| column.cells.iter().map(|cell| provenance.panel(&cell.runs)).collect());
        Self { panels: panels.collect(), grid }
    }
}
