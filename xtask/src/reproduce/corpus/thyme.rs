//! THYME's colon cancer notes, with MIMIC's discharge summaries as unlabelled text.

use std::collections::HashSet;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use tlink::formats::{Encoding, Format, ReadOptions, Regex};
use tlink::{Document, Selection, Span, Unlabeled};

use super::{Location, Paper, Parts, count_links, subfolder};

/// Each part's name, clinic notes, and CONTAINS links that are distinct by span.
pub const PUBLISHED: [(&str, usize, usize); 3] = [("Train", 195, 11_150), ("Dev", 98, 6_163), ("Test", 100, 5_894)];
const UNANNOTATED_SECTIONS: [&str; 4] = ["20104", "20105", "20116", "20138"];
/// Section 4.1.
pub const SUMMARIES: usize = 500;

pub fn read(data: &Path, location: &Location) -> Result<Parts> {
    let (mut missing, mut parts) = (Vec::new(), Parts::default());
    let (mut options, measure) = (options(), Paper::LeeuwenbergMoens.measure()?);
    options.text_dir.clone_from(&location.text);
    for ((name, notes, links), part) in PUBLISHED.into_iter().zip([&mut parts.train, &mut parts.dev, &mut parts.test]) {
        let Some(folder) = subfolder(data, &[name])? else {
            missing.push(format!("the folder {name}, of {notes} clinic notes"));
            continue;
        };
        let mut textless = Vec::new();
        for parsed in tlink::stream(&folder, &options)? {
            let parsed = parsed?;
            textless.extend((!parsed.has_text).then(|| parsed.document.id.clone()));
            part.push(parsed.document);
        }
        if !textless.is_empty() {
            missing.push(format!(
                "the text of {} notes of {name} (see --text): {}",
                textless.len(),
                textless.join(", ")
            ));
        }
        let found = (part.len(), count_links(&measure, part.iter()));
        tracing::info!("{name}: {} clinic notes, {} distinct CONTAINS links", found.0, found.1);
        if found != (notes, links) {
            parts.notes.push(format!(
                "{name} has {} clinic notes and {} distinct CONTAINS links, where the published corpus has {notes} and \
                 {links}.",
                found.0, found.1
            ));
        }
        part.iter_mut().for_each(ignore_unannotated);
        let lost = found.1 - count_links(&measure, part.iter());
        if lost > 0 {
            parts.notes.push(format!("{lost} links of {name} touch an unannotated section, and are left out."));
        }
    }
    parts.notes.iter().for_each(|note| tracing::warn!("{note}"));
    if !missing.is_empty() {
        bail!("{} lacks\n- {}", data.display(), missing.join("\n- "));
    }

    let (found, wanted, whose) = match (&location.mimic, &location.mimic_rows) {
        (Some(file), Some(list)) => {
            let rows = row_ids(list)?;
            let wanted = rows.len();
            (read_mimic_rows(file, rows, &mut parts.unlabeled)?, wanted, "--mimic-rows lists")
        }
        (Some(file), None) => (read_mimic(file, &mut parts.unlabeled)?, SUMMARIES, "the paper has"),
        (None, _) => (0, SUMMARIES, "the paper has"),
    };
    if found < wanted {
        let note = format!("The unlabelled text has {found} of MIMIC's discharge summaries; {whose} {wanted}.");
        tracing::warn!("{note} See --mimic.");
        parts.notes.push(note);
    }
    Ok(parts)
}

/// Reads the clinic notes' temporal annotations. The few pathology notes that have such a file have almost no links.
pub fn options() -> ReadOptions {
    let mut options = ReadOptions::corpus();
    options.format = Some(Format::Anafora);
    options.xml_name_regex = Some(Regex::new(r"(?i)_clinic_.*\.Temporal-Relation\.gold\.").expect("it is valid"));
    options.allow_missing_text = true;
    options
}

/// Marks the sections that nobody annotated, and removes any stray annotation in them: anaforatools knows nothing of
/// such regions, and must count the same links as we do.
fn ignore_unannotated(document: &mut Document) {
    let sections = unannotated_sections(&document.text);
    document.ignored.extend(sections);
    let strays = document.entities.iter().filter(|entity| document.ignores(entity));
    let strays: HashSet<String> = strays.map(|entity| entity.id.clone()).collect();
    document.entities.retain(|entity| !strays.contains(&entity.id));
    document.relations.retain(|link| !strays.contains(&link.source) && !strays.contains(&link.target));
    // Models and scores read no groups, and one may name a stray.
    document.groups.clear();
}

/// Each runs from its marker to the next marker, or to the end of the text.
fn unannotated_sections(text: &str) -> Vec<Span> {
    static MARKER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"\[(start|end) section id="?(\d+)"?\]"#).expect("it is valid"));
    let (mut sections, mut open, mut bytes, mut offset) = (Vec::new(), None, 0, 0);
    for marker in MARKER.captures_iter(text) {
        let start = marker.get_match().start();
        offset += text[std::mem::replace(&mut bytes, start)..start].chars().count();
        sections.extend(open.take().map(|begin| Span::new(begin, offset)));
        open = (&marker[1] == "start" && UNANNOTATED_SECTIONS.contains(&&marker[2])).then_some(offset);
    }
    sections.extend(open.map(|begin| Span::new(begin, offset + text[bytes..].chars().count())));
    sections
}

/// Adds the discharge summaries that the paper would choose, and returns their number.
pub fn read_mimic(file: &Path, unlabeled: &mut Unlabeled) -> Result<usize> {
    let with = |column: &str, value: &str| {
        let mut options = ReadOptions::corpus();
        options.format = Some(Format::Csv);
        options.row_conditions = vec![(column.into(), value.into())];
        options
    };
    // The versions name a note's kind in different columns, and a table without the column fails at its header.
    let versions = [with("CATEGORY", "Discharge summary"), with("note_type", "DS")];
    let mut failures = Vec::new();
    for options in versions {
        match tlink::formats::read(file, &options)?.next() {
            Some(Err(error)) => failures.push(error),
            _ => {
                let selection = Selection::default().mentioning("colon", 2).mentioning("cancer", 2).first(SUMMARIES);
                return Ok(tlink::read_unlabeled(file, &options, &selection, unlabeled)?);
            }
        }
    }
    bail!("found no discharge summaries\n- as MIMIC-III: {}\n- as MIMIC-IV: {}", failures[0], failures[1])
}

/// A list with a number on each line, and perhaps the heading `ROW_ID`.
fn row_ids(list: &Path) -> Result<HashSet<u64>> {
    let mut rows = HashSet::new();
    let text = Encoding::default().read(list)?.replace("\r\n", "\n");
    for (number, line) in (1usize..).zip(text.split(['\n', '\r'])) {
        let cell = line.trim_matches(|c: char| c.is_whitespace() || "\",;".contains(c));
        if !cell.is_empty() && !cell.eq_ignore_ascii_case("ROW_ID") {
            let row = cell.parse::<u64>().ok();
            rows.insert(row.with_context(|| format!("{}:{number}: expected one ROW_ID, a number", list.display()))?);
        }
    }
    ensure!(!rows.is_empty(), "{} lists no ROW_ID", list.display());
    Ok(rows)
}

/// Adds these notes of MIMIC-III, whatever they say, and returns how many it has.
fn read_mimic_rows(file: &Path, mut rows: HashSet<u64>, unlabeled: &mut Unlabeled) -> Result<usize> {
    let (mut options, mut notes) = (ReadOptions::corpus(), Vec::new());
    (options.format, options.columns.id) = (Some(Format::Csv), Some("ROW_ID".into()));
    for parsed in tlink::stream(file, &options)? {
        let note = parsed.context("--mimic-rows needs MIMIC-III's NOTEEVENTS.csv, with its ROW_ID")?.document;
        if note.id.parse::<u64>().is_ok_and(|row| rows.remove(&row)) {
            notes.push(note);
        }
        if rows.is_empty() {
            break;
        }
    }
    ensure!(!notes.is_empty(), "{} has none of the rows that --mimic-rows lists", file.display());
    unlabeled.extend_notes(&notes);
    Ok(notes.len())
}
