//! The sets of plain notes, each as JSON lines in the order of its list.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::checkout::{self, Table};

/// Each of MTS-Dialog's tables counts its rows from 0, so an id starts with its table's place here.
pub const MTS_TABLES: [&str; 4] = [
    "MTS-Dialog-TestSet-1-MEDIQA-Chat-2023.csv",
    "MTS-Dialog-TestSet-2-MEDIQA-Sum-2023.csv",
    "MTS-Dialog-TrainingSet.csv",
    "MTS-Dialog-ValidationSet.csv",
];

pub fn aci_bench(checkout: &Path, list: &str, to: &Path) -> Result<()> {
    let texts = texts_by_id(checkout, ["encounter_id", "note"])?;
    write(list, to, |id| Ok(listed(&texts, id)?.into()))
}

/// An id is the table, the row and the section: `0-1-FAM-SOCHX`.
pub fn mts_dialog(checkout: &Path, list: &str, to: &Path) -> Result<()> {
    let (files, mut texts) = (checkout::files(checkout)?, HashMap::new());
    for (place, name) in MTS_TABLES.into_iter().enumerate() {
        let table = Table::read(checkout::find(&files, name)?)?;
        let rows = table.pairs(["section_header", "section_text"]);
        let rows = rows.with_context(|| format!("{name} lacks the column section_header or section_text"))?;
        for (row, [section, text]) in rows.into_iter().enumerate() {
            texts.insert(format!("{place}-{row}-{}", section.replace('/', "-")), text.to_owned());
        }
    }
    write(list, to, |id| Ok(listed(&texts, id)?.trim().into()))
}

pub fn primock57(checkout: &Path, list: &str, to: &Path) -> Result<()> {
    let files = checkout::files(checkout)?;
    write(list, to, |id| {
        let path = checkout::find(&files, &format!("{id}.json"))?;
        let place = || path.display().to_string();
        let record: Value = serde_json::from_slice(&fs::read(path).with_context(place)?).with_context(place)?;
        Ok(record["note"].as_str().with_context(|| format!("{} has no note", place()))?.into())
    })
}

pub fn vaers(checkout: &Path, list: &str, to: &Path) -> Result<()> {
    let texts = texts_by_id(checkout, ["VAERS_ID", "SYMPTOM_TEXT"])?;
    write(list, to, |id| Ok(listed(&texts, id)?.trim().into()))
}

/// The texts in all the tables that have these columns for an id and a text.
fn texts_by_id(checkout: &Path, columns: [&str; 2]) -> Result<HashMap<String, String>> {
    let mut texts = HashMap::new();
    for path in checkout::files(checkout)?.iter().filter(|path| checkout::has_extension(path, "csv")) {
        let table = Table::read(path)?;
        for [id, text] in table.pairs(columns).unwrap_or_default() {
            texts.entry(id.to_owned()).or_insert_with(|| text.to_owned());
        }
    }
    ensure!(!texts.is_empty(), "the publisher's copy has no table with the columns {}", columns.join(" and "));
    Ok(texts)
}

fn listed<'a>(texts: &'a HashMap<String, String>, id: &str) -> Result<&'a str> {
    texts.get(id).map(String::as_str).with_context(|| format!("the publisher's copy lacks {id}"))
}

fn write(list: &str, to: &Path, text: impl Fn(&str) -> Result<String>) -> Result<()> {
    let mut lines = String::new();
    for id in list.split_whitespace() {
        let text = text(id)?;
        lines += &format!("{{\"id\": {}, \"text\": {}}}\n", json!(id), json!(text));
    }
    fs::write(to, lines).with_context(|| to.display().to_string())
}
