//! What each recipe of the main table costs to train and to keep.

use std::collections::BTreeSet;

use tlink_report::{Cell, Column, Row, Section, Table, Unit};

use crate::reproduce::outcome::Finished;
use crate::reproduce::training::Saved;

pub fn section(rows: &[Finished]) -> Section {
    let mut table = Table::new("Recipe", ["Model, MB", "Training, s"].map(|title| Column::new(title, Unit::Number)));
    table.columns.iter_mut().for_each(|column| column.mark_highest = false);
    for row in rows {
        let mean = |figure: fn(&Saved) -> Option<f64>| {
            let known = Vec::from_iter(row.outcomes().filter_map(|outcome| figure(&outcome.saved)));
            let mean = (10.0 * known.iter().sum::<f64>() / known.len() as f64).round() / 10.0;
            if known.is_empty() { Cell::default() } else { Cell::new(mean, row.ids()) }
        };
        let machines = BTreeSet::from_iter(row.outcomes().map(|outcome| match &outcome.saved {
            Saved { device, threads, .. } if device == "cpu" => format!("cpu × {threads}"),
            Saved { device, .. } => device.clone(),
        }));
        let name = format!("{} ({})", row.row.name, Vec::from_iter(machines).join(", "));
        let cells = [mean(|saved| Some(saved.bytes? as f64 / 1e6)), mean(|saved| Some(saved.seconds))];
        table.rows.push(Row::new(name, cells));
    }
    let mut section = Section::new("costs", "Model size and training time");
    section.notes.push(
        "Means over the seeds, with the device and its threads. A time leaves out any work that the run found saved, such \
         as pre-training that it shares with another, and includes whatever else slowed the machine."
            .into(),
    );
    section.tables.push(table);
    section
}
