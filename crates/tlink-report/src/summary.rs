//! The main table, the seeds, the labels and the comparisons, laid out as any other table is.

use std::collections::BTreeSet;

use crate::grid::Grid;
use crate::{Cell, Column, Published, RecipeResult, Results, Row, Scores, Table, Unit};

const MEASURES: [&str; 3] = ["Precision", "Recall", "F1"];

/// The recipes, and then other published systems.
pub(crate) fn main_tables(results: &Results) -> Vec<Grid> {
    let mut grids = Vec::new();
    if !results.recipes.is_empty() {
        let mut table = scores_table("Recipe", true);
        for recipe in &results.recipes {
            let [precision, recall, f1] = cells(recipe.mean, runs(recipe));
            let f1 = Cell { deviation: recipe.f1_deviation, interval: recipe.f1_interval, ..f1 };
            table.rows.push(Row::new(&recipe.recipe, [precision, recall, f1]));
        }
        let published: Vec<_> = results.recipes.iter().map(|recipe| recipe.published.as_ref()).collect();
        let mut grid = cited(table, &published, results);
        for (row, recipe) in grid.rows.iter_mut().zip(&results.recipes) {
            row.description.clone_from(&recipe.description);
        }
        grids.push(grid);
    }
    if !results.other_systems.is_empty() {
        let mut table = Table::new("System", []);
        table.title = "Other published systems".into();
        table.rows.extend(results.other_systems.iter().map(|system| Row::new(&system.source, [])));
        add_published(&mut table, &results.other_systems.iter().map(Some).collect::<Vec<_>>());
        grids.push(Grid::new(&table, &results.corpus));
    }
    grids
}

/// Every seed's scores, where some recipe has more than one.
pub(crate) fn seeds(results: &Results) -> Option<Grid> {
    let mut table = scores_table("Run", false);
    for recipe in &results.recipes {
        for seed in &recipe.seeds {
            let label = format!("{}, seed {}", recipe.recipe, seed.seed);
            table.rows.push(Row::new(label, cells(seed.scores, vec![seed.run.clone()])));
        }
    }
    results.recipes.iter().any(|recipe| recipe.seeds.len() > 1).then(|| Grid::new(&table, &results.corpus))
}

/// A table for each recipe that is scored by label.
pub(crate) fn labels(results: &Results) -> Vec<Grid> {
    let grid = |recipe: &RecipeResult| {
        let mut table = scores_table("Label", false);
        table.title.clone_from(&recipe.recipe);
        table.rows.extend(recipe.labels.iter().map(|row| Row::new(&row.label, cells(row.mean, runs(recipe)))));
        let support = recipe.labels.iter().map(|row| Cell { value: row.support.map(|n| n as f64), ..Cell::default() });
        add_column(&mut table, Column::new("Links", Unit::Count), support.collect());
        cited(table, &recipe.labels.iter().map(|row| row.published.as_ref()).collect::<Vec<_>>(), results)
    };
    results.recipes.iter().filter(|recipe| !recipe.labels.is_empty()).map(grid).collect()
}

pub(crate) fn comparisons(results: &Results) -> Option<Grid> {
    let columns = [("F1 difference", Unit::Difference), ("t", Unit::Number), ("p", Unit::Probability)];
    let mut table = Table::new("Comparison", columns.map(|(title, unit)| Column::new(title, unit)));
    for comparison in &results.comparisons {
        let sides = [&comparison.recipe, &comparison.baseline];
        let behind: Vec<_> = results.recipes.iter().filter(|row| sides.contains(&&row.recipe)).flat_map(runs).collect();
        let cell = |value| Cell { value, runs: behind.clone(), ..Cell::default() };
        let difference = Cell { interval: comparison.interval, ..cell(Some(comparison.difference)) };
        let t = comparison.t.map(|t| (t * 100.0).round() / 100.0);
        let label = format!("{} against {}", comparison.recipe, comparison.baseline);
        table.rows.push(Row::new(label, [difference, cell(t), cell(comparison.p)]));
    }
    (!table.rows.is_empty()).then(|| Grid::new(&table, &results.corpus))
}

fn scores_table(label: &str, mark_highest: bool) -> Table {
    Table::new(label, MEASURES.map(|title| Column { mark_highest, ..Column::new(title, Unit::Score) }))
}

fn cells(scores: Scores, runs: Vec<String>) -> [Cell; 3] {
    [scores.precision, scores.recall, scores.f1].map(|value| Cell::new(value, runs.clone()))
}

fn runs(recipe: &RecipeResult) -> Vec<String> {
    recipe.seeds.iter().map(|seed| seed.run.clone()).collect()
}

/// The table with each row's published figures beside it, and their sources under it.
fn cited(mut table: Table, published: &[Option<&Published>], results: &Results) -> Grid {
    add_published(&mut table, published);
    let mut grid = Grid::new(&table, &results.corpus);
    let sources: BTreeSet<_> = published.iter().flatten().map(|figures| figures.source.as_str()).collect();
    if !sources.is_empty() {
        grid.footnotes.push(format!("Published figures: {}", Vec::from_iter(sources).join("; ")));
    }
    grid
}

/// Each corpus gets its own columns, so that one heading is true of all the figures under it.
fn add_published(table: &mut Table, published: &[Option<&Published>]) {
    let corpora: BTreeSet<_> = published.iter().flatten().map(|figures| &figures.corpus).collect();
    for corpus in corpora {
        for (index, title) in MEASURES.into_iter().enumerate() {
            let cell = |figures: &Published| {
                let (value, deviation) =
                    [(figures.precision, None), (figures.recall, None), (figures.f1, figures.f1_deviation)][index];
                Cell { value, deviation, ..Cell::default() }
            };
            let cells =
                published.iter().map(|row| row.filter(|row| row.corpus == *corpus).map(cell).unwrap_or_default());
            let column =
                Column { mark_highest: false, published_on: Some(corpus.clone()), ..Column::new(title, Unit::Score) };
            add_column(table, column, cells.collect());
        }
    }
}

/// Adds a column unless it would be empty.
fn add_column(table: &mut Table, column: Column, cells: Vec<Cell>) {
    if cells.iter().any(|cell| cell.value.is_some()) {
        table.columns.push(column);
        for (row, cell) in table.rows.iter_mut().zip(cells) {
            row.cells.push(cell);
        }
    }
}
