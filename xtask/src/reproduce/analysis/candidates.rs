//! What the candidate pairs cover before any model sees them (section 4.4).

use anyhow::Result;
use tlink_report::{Cell, Column, Row, Section, Table, Unit};

use crate::reproduce::corpus::Corpus;
use crate::reproduce::plan::Experiment;

pub fn section(corpus: &Corpus, main: &Experiment) -> Result<Section> {
    let columns = [
        ("Documents", Unit::Count),
        ("Links", Unit::Count),
        ("Candidates", Unit::Count),
        ("With a link", Unit::Count),
        ("Negatives to a positive", Unit::Number),
        ("Highest recall", Unit::Score),
    ];
    let mut table = Table::new("Part", columns.map(|(title, unit)| Column::new(title, unit)));
    table.columns.iter_mut().for_each(|column| column.mark_highest = false);
    let mut recipes = Vec::from_iter(main.rows.iter().map(|row| row.recipe()));
    recipes.dedup_by(|a, b| a.candidates == b.candidates);
    for &recipe in &recipes {
        let mut recipe = recipe.clone();
        // Whatever else it learns, the table is about the links that are scored.
        if !corpus.measure.labels.is_empty() {
            (recipe.task.labels, recipe.task.other_kinds) = (Some(corpus.measure.labels.clone()), Vec::new());
        }
        let parts = [("train", &corpus.train), ("dev", &corpus.dev), ("test", &corpus.test)];
        for (name, part) in parts.into_iter().filter(|(_, part)| !part.is_empty()) {
            let reach = tlink::train::reach(&recipe, &Vec::from_iter(corpus.documents(part).cloned()))?;
            let counts = [part.len(), corpus.links(part), reach.candidates, reach.positives].map(|count| count as f64);
            let ratio = (10.0 * (counts[2] - counts[3]) / counts[3]).round() / 10.0;
            let cell = |value: f64| if value.is_finite() { Cell::new(value, Vec::new()) } else { Cell::default() };
            let label = if recipes.len() > 1 { format!("{name}, for {}", recipe.name) } else { name.into() };
            table.rows.push(Row::new(label, counts.into_iter().chain([ratio, reach.recall]).map(cell)));
        }
    }
    let mut section = Section::new("candidates", "The corpus and its candidate pairs");
    section.notes.push("The highest recall is that of a model that gets every candidate right.".into());
    section.tables.push(table);
    Ok(section)
}
