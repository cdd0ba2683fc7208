//! RxNorm's `RXNCONSO.RRF`, with `RXNREL.RRF`.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use tlink_document::clinical::Kind;

use super::entries::{Entries, Entry};
use super::rows::{self, Rows};
use super::{Narrowing, descendants, hierarchy, no_such_concept};
use crate::Result;

// The columns of RXNCONSO.
const RXCUI: usize = 0;
const LANGUAGE: usize = 1;
const SOURCE: usize = 11;
const TERM_TYPE: usize = 12;
const TEXT: usize = 14;
const SUPPRESS: usize = 16;

// Those of RXNREL, whose rows say what the second concept is to the first.
const FIRST: usize = 0;
const SECOND: usize = 4;
const RELATION: usize = 7;
const RELATION_SOURCE: usize = 10;

/// The types of RxNorm's own terms that are no drug's name: synonyms, and dose forms.
const NOT_NAMES: [&str; 6] = ["SY", "TMSY", "PSN", "ET", "DF", "DFG"];
/// The relations of a brand, a form, a product or a pack to what it is made of.
const BELOW: [&str; 10] = [
    "isa",
    "tradename_of",
    "form_of",
    "quantified_form_of",
    "has_ingredient",
    "has_ingredients",
    "has_precise_ingredient",
    "has_part",
    "consists_of",
    "contains",
];

pub(super) fn is_shown_by(start: &str) -> bool {
    let cells = Vec::from_iter(rows::first_line(start).split('|'));
    cells.len() > SUPPRESS && cells[LANGUAGE].len() == 3 && cells[LANGUAGE].bytes().all(|own| own.is_ascii_uppercase())
}

/// Adds the drugs and their synonyms, and gives the other files that were read.
pub(super) fn read(file: &Path, narrowing: &Narrowing, entries: &mut Entries) -> Result<Vec<PathBuf>> {
    narrowing.check_domains(file, ["Drug"])?;
    let unknown = |wanted: &str| no_such_concept(file, wanted, "RxNorm:11289, or the RXCUI 11289");
    let root = |wanted: &String| {
        wanted.trim().to_lowercase().trim_start_matches("rxnorm:").parse::<i64>().map_err(|_| unknown(wanted))
    };
    let roots = narrowing.under.iter().map(root).collect::<Result<Vec<_>>>()?;
    let relations = (!roots.is_empty()).then(|| hierarchy(file, "RXNREL", "RRF")).transpose()?;
    let wanted = relations.as_deref().map(children).transpose()?.map(|children| descendants(roots.clone(), children));

    // A concept's synonyms may come before its name, so the names are read first.
    let (mut rows, mut places) = (Rows::rrf(file, SUPPRESS + 1)?, FxHashMap::default());
    while rows.advance()? {
        let rxcui = rows.id(RXCUI)?;
        if is_current(&rows)? && is_name(&rows)? && wanted.as_ref().is_none_or(|wanted| wanted.contains(&rxcui)) {
            let (code, name) = (format!("RxNorm:{rxcui}"), rows.text(TEXT)?);
            places
                .insert(rxcui, entries.concept(Entry { code: &code, id: None, kind: Some(Kind::Drug), rank: 0, name }));
        }
    }
    if let Some(root) = roots.iter().find(|&root| !places.contains_key(root)) {
        return Err(unknown(&root.to_string()));
    }
    let mut rows = Rows::rrf(file, SUPPRESS + 1)?;
    while rows.advance()? {
        let Some(&place) = places.get(&rows.id(RXCUI)?) else { continue };
        if is_current(&rows)? && !is_name(&rows)? {
            entries.synonym(place, rows.text(TEXT)?);
        }
    }
    Ok(Vec::from_iter(relations))
}

fn is_current(row: &Rows) -> Result<bool> {
    Ok(matches!(row.text(SUPPRESS)?, "N" | "") && row.text(LANGUAGE)? == "ENG")
}

fn is_name(row: &Rows) -> Result<bool> {
    Ok(row.text(SOURCE)? == "RXNORM" && !NOT_NAMES.contains(&row.text(TERM_TYPE)?))
}

fn children(table: &Path) -> Result<FxHashMap<i64, Vec<i64>>> {
    let (mut rows, mut children) = (Rows::rrf(table, RELATION_SOURCE + 1)?, FxHashMap::<i64, Vec<i64>>::default());
    while rows.advance()? {
        // A relation between two terms names no concept.
        let is_own = rows.text(RELATION_SOURCE)? == "RXNORM" && !rows.text(FIRST)?.is_empty();
        if is_own && BELOW.contains(&rows.text(RELATION)?) {
            children.entry(rows.id(FIRST)?).or_default().push(rows.id(SECOND)?);
        }
    }
    Ok(children)
}
