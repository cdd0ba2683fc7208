//! The FDA's annotated VAERS reports, from their three tables.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Context, Result};
use tlink::{Document, Entity, Relation, Span};

/// The type of a phrase that holds more than a name. It shows that something is there, and not what or where.
const LOOSE: &str = "Loose";
const NAME_WORDS: usize = 4;
const NOT_IN_NAMES: &str = "no not non without denied denies negative normal was were is are had has showed revealed and or \
    with history medication medications drugs treatment therapy events event recovered resolved";
const ENCOUNTERS: [&str; 6] = ["hospitali", "admit", "admission", "discharge", "died", "death"];

pub type Row = HashMap<String, String>;

/// One report, with its rows of the clinical and the temporal table.
pub struct Report {
    pub id: String,
    pub text: String,
    pub features: Vec<Row>,
    pub times: Vec<Row>,
}

/// The reports in a folder, in the order of the narratives.
pub fn read(folder: &Path) -> Result<Vec<Report>> {
    let table = |word: &str| -> Result<Vec<Row>> {
        let mut paths =
            folder.read_dir().with_context(|| folder.display().to_string())?.flatten().map(|entry| entry.path());
        let path = paths.find(|path| path.file_name().is_some_and(|name| name.to_string_lossy().contains(word)));
        let path = path.with_context(|| format!("{} has no table with {word} in its name", folder.display()))?;
        Ok(csv::Reader::from_path(path)?.deserialize().collect::<Result<_, _>>()?)
    };
    let by_report = |rows: Vec<Row>| {
        let mut all = HashMap::<String, Vec<Row>>::new();
        rows.into_iter().for_each(|row| all.entry(cell(&row, "VAERS_ID").into()).or_default().push(row));
        all
    };
    let (mut features, mut times) = (by_report(table("Clinical")?), by_report(table("Temporal")?));
    let report = |row: Row| {
        let id = cell(&row, "VAERS_ID");
        let (features, times) = (features.remove(id).unwrap_or_default(), times.remove(id).unwrap_or_default());
        Report { id: id.into(), text: cell(&row, "FREE_TEXT").into(), features, times }
    };
    Ok(table("Narratives")?.into_iter().map(report).collect())
}

pub fn cell<'a>(row: &'a Row, name: &str) -> &'a str {
    row.get(name).map_or("", String::as_str)
}

pub fn span(row: &Row) -> Span {
    let [begin, end] = ["START_POS", "END_POS"].map(|name| cell(row, name).parse().unwrap_or(0));
    Span::new(begin, end.max(begin))
}

impl Report {
    /// The report in its own types. A link to a time that is not in the text leaves its event's anchor `UNKNOWN`.
    pub fn document(&self) -> Document {
        let mut note = Document::new(&self.id, &self.text);
        let index = tlink_document::TextIndex::new(&self.text);
        let words = |row: &Row| index.slice(span(row)).filter(|words| !words.trim().is_empty());
        let is_linked =
            |time: &Row| self.features.iter().any(|row| cell(row, "TIME_ID") == cell(time, "ANNOTATION_ID"));
        let is_time = |row: &&Row| match cell(row, "TIME_TYPE") {
            "Anchor" | "Other" => false,
            kind => words(row).is_some() && (kind != "Age" || is_linked(row)),
        };
        let times = Vec::from_iter(self.times.iter().filter(is_time));
        let time_id = |row: &Row, column: &str| format!("t{}", cell(row, column));
        let mut rows = BTreeMap::<String, (&str, Vec<&Row>)>::new();
        times
            .iter()
            .for_each(|row| rows.entry(time_id(row, "ANNOTATION_ID")).or_insert(("Time", Vec::new())).1.push(row));
        for (row, words) in self.features.iter().filter_map(|row| Some((row, words(row)?.to_lowercase()))) {
            let (own, kind) = (span(row), cell(row, "FEATURE_TYPE"));
            let is_name = words.split_whitespace().count() <= NAME_WORDS
                && !words.contains([',', '(', ':', '"', '=', '.'])
                && !words.split_whitespace().any(|word| NOT_IN_NAMES.split_whitespace().any(|other| other == word))
                && self.features.iter().all(|other| span(other) == own || !span(other).overlaps(own))
                && (kind != "Lab" || !words.contains(char::is_numeric))
                && (kind != "Status"
                    || !words.contains(' ') && ENCOUNTERS.iter().any(|start| words.starts_with(start)));
            rows.entry(format!("e{}-{}", own.begin, own.end))
                .or_insert((if is_name { kind } else { LOOSE }, Vec::new()))
                .1
                .push(row);
        }
        for (id, (kind, own)) in &rows {
            let mut entity = Entity::new(id, *kind, [span(own[0])]);
            for row in own.iter().filter(|row| !cell(row, "TIME_ID").is_empty()) {
                let (time, label) = (time_id(row, "TIME_ID"), cell(row, "TIME_REL"));
                if rows.contains_key(&time) {
                    let label = if label.is_empty() { "SAME" } else { label };
                    note.relations.push(Relation::new(format!("r{}", note.relations.len()), "TIME", label, id, time));
                } else {
                    entity.properties.replace("NoteAnchor", "UNKNOWN");
                }
            }
            note.entities.push(entity);
        }
        note
    }
}

#[test]
fn a_loose_phrase_keeps_its_link_and_loses_its_type() {
    let row = |cells: &str| {
        Row::from_iter(cells.split(' ').filter_map(|own| own.split_once('=')).map(|(a, b)| (a.into(), b.into())))
    };
    let features =
        ["FEATURE_TYPE=SYM START_POS=0 END_POS=4 TIME_ID=0", "FEATURE_TYPE=SYM START_POS=6 END_POS=13 TIME_ID=1"];
    let times = ["ANNOTATION_ID=0 START_POS=0 END_POS=0", "ANNOTATION_ID=1 START_POS=14 END_POS=19"];
    let note = Report {
        id: "1".into(),
        text: "Rash, no pain today".into(),
        features: features.map(row).into(),
        times: times.map(row).into(),
    }
    .document();
    assert_eq!(Vec::from_iter(note.entities.iter().map(|own| own.kind.as_str())), ["SYM", LOOSE, "Time"]);
    assert_eq!(note.entities[0].properties.get("NoteAnchor"), Some("UNKNOWN"));
    assert_eq!(note.relations, [Relation::new("r0", "TIME", "SAME", "e6-13", "t1")]);
}
