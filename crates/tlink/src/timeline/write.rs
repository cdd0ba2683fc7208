//! The patients' episodes, to a table or to FHIR.

use super::kept::Kept;
use super::{Options, To};
use crate::bulk::place::Place;
use crate::bulk::{Job, Table, count};
use crate::{Episodes, Result};

impl Job {
    /// Writes all that has been gathered in the form `to`, and gives the output its name.
    pub(super) fn write_episodes(
        &self,
        episodes: &Episodes,
        kept: &Kept,
        (options, to): (&Options, To),
        mut place: Place,
    ) -> Result<()> {
        let (is_parquet, mut rows) = (options.is_parquet(&self.out), 0);
        let (table, later) = match to {
            #[cfg(feature = "fhir")]
            To::Fhir => return write_fhir(episodes, place),
            To::Episodes => (Table::Episodes, "end"),
            _ => (Table::FirstDates, "last"),
        };
        let layout = table.layout(is_parquet).keeping(kept.columns(later));
        let mut sink = place.table(&layout, is_parquet)?;
        if table == Table::Episodes {
            let all = episodes.courses().inspect(|_| rows += 1);
            sink.push(all.map(|row| layout.cells(&row, &kept.cells(&row.patient, [&row.start_note, &row.end_note]))))?;
        } else {
            let all = episodes.rows().inspect(|_| rows += 1);
            sink.push(all.map(|row| layout.cells(&row, &kept.cells(&row.patient, [&row.first_note, &row.last_note]))))?;
        }
        sink.finish()?;
        place.finish(&count(rows, "row"))
    }
}

#[cfg(feature = "fhir")]
fn write_fhir(episodes: &Episodes, mut place: Place) -> Result<()> {
    use std::io::{BufWriter, Write};

    let mut written = tlink_fhir::Written::default();
    place.write(|file| {
        let mut file = BufWriter::new(file);
        written = tlink_fhir::write_episodes(episodes.courses(), &mut file)?;
        file.flush()
    })?;
    if written.left_out > 0 {
        tracing::warn!(
            "left out {} of no problem, drug, procedure or test: give the terms a column `kind`",
            count(written.left_out, "episode")
        );
    }
    place.finish(&count(written.resources, "resource"))
}
