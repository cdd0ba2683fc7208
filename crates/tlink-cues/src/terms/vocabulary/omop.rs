//! OMOP's `CONCEPT`, with `CONCEPT_SYNONYM` and `CONCEPT_ANCESTOR`.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use tlink_document::clinical::{Kind, is_missing};

use super::entries::{Entries, Entry};
use super::rows::{self, Rows};
use super::{Narrowing, beside, hierarchy, no_such_concept};
use crate::Result;
use crate::terms::table::is_term_heading;

/// The domains whose concepts can be events. The others hold units, places, answers and the like.
const DOMAINS: [(&str, Option<Kind>); 7] = [
    ("Condition", Some(Kind::Problem)),
    ("Drug", Some(Kind::Drug)),
    ("Procedure", Some(Kind::Procedure)),
    ("Measurement", Some(Kind::Test)),
    ("Visit", Some(Kind::Encounter)),
    ("Device", None),
    ("Observation", None),
];
/// The classes within those domains that only describe something else: "left", "normal", "oral tablet".
const DESCRIPTIVE: [&str; 9] = [
    "Qualifier Value",
    "Attribute",
    "Answer",
    "Location",
    "Social Context",
    "Dose Form",
    "Dose Form Group",
    "Form",
    "Supplier",
];
/// The concepts that releases have used for English, and the one for no language in particular.
const ENGLISH: [i64; 3] = [4_180_186, 4_093_769, 0];

/// A table that also has a column of terms is the user's own. One that lacks a column is told so when it is read.
pub(super) fn is_shown_by(start: &str) -> bool {
    let keys = rows::keys(rows::header(start).0);
    let has = |wanted: &str| keys.iter().any(|key| key == wanted);
    let columns = ["conceptid", "conceptname", "domainid", "vocabularyid", "conceptcode"];
    columns.into_iter().filter(|&column| has(column)).count() >= 3 && !keys.iter().any(|key| is_term_heading(key))
}

/// Adds the concepts and their synonyms, and gives the other files that were read.
pub(super) fn read(file: &Path, narrowing: &Narrowing, entries: &mut Entries) -> Result<Vec<PathBuf>> {
    let ancestors = (!narrowing.under.is_empty()).then(|| hierarchy(file, "CONCEPT_ANCESTOR", "csv")).transpose()?;
    let wanted = ancestors.as_deref().map(|table| descendants(table, &roots(file, &narrowing.under)?)).transpose()?;
    let places = concepts(file, narrowing, wanted.as_ref(), entries)?;
    let synonyms = beside(file, "CONCEPT_SYNONYM")?;
    match &synonyms {
        Some(table) => add_synonyms(table, &places, entries)?,
        None => tracing::warn!("{}: CONCEPT_SYNONYM.csv is not beside it, so only names are sought", file.display()),
    }
    Ok(ancestors.into_iter().chain(synonyms).collect())
}

/// Adds the valid concepts that are wanted, and gives the place of each id.
fn concepts(
    file: &Path,
    narrowing: &Narrowing,
    wanted: Option<&FxHashSet<i64>>,
    entries: &mut Entries,
) -> Result<FxHashMap<i64, u32>> {
    let mut rows = Rows::headed(file)?;
    let (id, name, domain) = (rows.column("concept_id")?, rows.column("concept_name")?, rows.column("domain_id")?);
    let (vocabulary, code) = (rows.column("vocabulary_id")?, rows.column("concept_code")?);
    let [class, standard, invalid] =
        ["concept_class_id", "standard_concept", "invalid_reason"].map(|own| rows.find(own));
    let (mut places, mut domains) = (FxHashMap::default(), FxHashSet::<String>::default());
    while rows.advance()? {
        let (id, domain, invalid) = (rows.id(id)?, rows.text(domain)?, rows.optional(invalid)?);
        if !domains.contains(domain) {
            domains.insert(domain.into());
        }
        // Tools that show the reason write `V` where there is none.
        let is_valid = is_missing(invalid) || invalid.eq_ignore_ascii_case("V");
        if !is_valid || !narrowing.admits(domain) || wanted.is_some_and(|wanted| !wanted.contains(&id)) {
            continue;
        }
        // Some source codes have two domains, as `Condition/Meas`.
        let (first, class) = (domain.split('/').next().unwrap_or(domain), rows.optional(class)?);
        let known = DOMAINS.iter().find(|own| own.0.eq_ignore_ascii_case(first));
        let is_event = match known {
            Some(_) => !DESCRIPTIVE.iter().any(|own| own.eq_ignore_ascii_case(class)),
            None => !narrowing.domains.is_empty(),
        };
        let name = rows.name(name)?;
        if (is_event || wanted.is_some()) && !name.is_empty() {
            let rank = match rows.optional(standard)? {
                "S" | "s" => 0,
                "C" | "c" => 1,
                _ => 2,
            };
            let vocabulary = rows.text(vocabulary)?;
            let (code, kind) = (format!("{vocabulary}:{}", rows.code(code, vocabulary)?), known.and_then(|own| own.1));
            places.insert(id, entries.concept(Entry { code: &code, id: Some(id), kind, rank, name: &name }));
        }
    }
    narrowing.check_domains(file, domains.iter().map(String::as_str))?;
    Ok(places)
}

fn add_synonyms(table: &Path, places: &FxHashMap<i64, u32>, entries: &mut Entries) -> Result<()> {
    let mut rows = Rows::headed(table)?;
    let (id, name) = (rows.column("concept_id")?, rows.column("concept_synonym_name")?);
    let language = rows.find("language_concept_id");
    while rows.advance()? {
        let Some(&place) = places.get(&rows.id(id)?) else { continue };
        // An empty cell says nothing against English.
        if language.and_then(|column| rows.id(column).ok()).is_none_or(|own| ENGLISH.contains(&own)) {
            entries.synonym(place, &rows.name(name)?);
        }
    }
    Ok(())
}

/// The ids of the concepts that these ids or codes name.
fn roots(file: &Path, under: &[String]) -> Result<Vec<i64>> {
    let (mut rows, mut missing) = (Rows::headed(file)?, Vec::from_iter(under.iter().map(|own| own.trim())));
    let (id, vocabulary, code) =
        (rows.column("concept_id")?, rows.column("vocabulary_id")?, rows.column("concept_code")?);
    let mut roots = Vec::new();
    while !missing.is_empty() && rows.advance()? {
        let (id, vocabulary, before) = (rows.id(id)?, rows.text(vocabulary)?, missing.len());
        let code = rows.code(code, vocabulary)?;
        missing.retain(|wanted| match wanted.split_once(':') {
            Some((first, rest)) => !(first.eq_ignore_ascii_case(vocabulary) && rest == code),
            None => wanted.parse::<i64>() != Ok(id),
        });
        roots.extend((missing.len() < before).then_some(id));
    }
    match missing.first() {
        Some(wanted) => Err(no_such_concept(file, wanted, "the concept_id 320128, or the code SNOMED:59621000")),
        None => Ok(roots),
    }
}

/// The table lists every ancestor of a concept, and not only its parents, so one pass finds them all.
fn descendants(table: &Path, roots: &[i64]) -> Result<FxHashSet<i64>> {
    let mut rows = Rows::headed(table)?;
    let (ancestor, descendant) = (rows.column("ancestor_concept_id")?, rows.column("descendant_concept_id")?);
    let mut all = FxHashSet::from_iter(roots.iter().copied());
    let mut is_listed = FxHashMap::from_iter(roots.iter().map(|&root| (root, false)));
    while rows.advance()? {
        if let Some(listed) = is_listed.get_mut(&rows.id(ancestor)?) {
            *listed = true;
            all.insert(rows.id(descendant)?);
        }
    }
    for root in roots.iter().filter(|&root| !is_listed[root]) {
        tracing::warn!("{}: the concept {root} has no descendants: is it a standard one?", table.display());
    }
    Ok(all)
}
