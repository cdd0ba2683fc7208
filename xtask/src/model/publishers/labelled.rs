//! The labelled sets, in their publishers' formats, with a folder for each part.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::checkout::{self, Table};

pub const VAERS_TABLES: [&str; 3] = [
    "1000 VAERS Reports Narratives.csv",
    "Final Clinical Annotations - 1000 VAERS Reports.csv",
    "Final Temporal Annotations - 1000 VAERS Reports.csv",
];

pub fn maccrobat(checkout: &Path, list: &str, to: &Path) -> Result<()> {
    let files = checkout::files(checkout)?;
    for (folder, ids) in create_parts(list, to)? {
        for name in ids.iter().flat_map(|id| [format!("{id}.txt"), format!("{id}.ann")]) {
            let path = checkout::find(&files, &name)?;
            fs::copy(path, folder.join(&name)).with_context(|| path.display().to_string())?;
        }
    }
    Ok(())
}

/// The rows keep the publisher's order.
pub fn vaers(checkout: &Path, list: &str, to: &Path) -> Result<()> {
    let (files, parts) = (checkout::files(checkout)?, create_parts(list, to)?);
    for name in VAERS_TABLES {
        let table = Table::read(checkout::find(&files, name)?)?;
        let column = table.column("VAERS_ID").with_context(|| format!("{name} has no column VAERS_ID"))?;
        let present: HashSet<&str> = table.rows.iter().filter_map(|row| row.get(column)).collect();
        for (folder, ids) in &parts {
            if let Some(id) = ids.iter().find(|id| !present.contains(**id)) {
                bail!("the publisher's copy lacks {id} in {name}");
            }
            let path = folder.join(name);
            let writer = csv::WriterBuilder::new().flexible(true).terminator(csv::Terminator::CRLF).from_path(&path);
            let mut writer = writer.with_context(|| path.display().to_string())?;
            writer.write_record(&table.header)?;
            for row in table.rows.iter().filter(|row| row.get(column).is_some_and(|id| ids.contains(&id))) {
                writer.write_record(row)?;
            }
            writer.flush()?;
        }
    }
    Ok(())
}

/// An empty folder in `to` for each heading of the list, such as `[train]`, with the ids that follow it.
fn create_parts<'a>(list: &'a str, to: &Path) -> Result<Vec<(PathBuf, Vec<&'a str>)>> {
    if to.exists() {
        fs::remove_dir_all(to).with_context(|| to.display().to_string())?;
    }
    let mut parts = Vec::new();
    for part in list.split('[').filter(|part| !part.trim().is_empty()) {
        let (name, ids) = part.split_once(']').context("expected a heading such as [train] before the ids")?;
        let folder = to.join(name);
        fs::create_dir_all(&folder).with_context(|| folder.display().to_string())?;
        parts.push((folder, ids.split_whitespace().collect()));
    }
    Ok(parts)
}
