//! Names as brat can spell them: in ASCII letters, digits, `_` and `-`.

use std::collections::{BTreeMap, BTreeSet};

use tlink_document::Properties;

use crate::names::{Distinct, fingerprint};

/// In brat a type is either an entity's or an event's. Of a type that is both, the later use gets one of these.
pub(super) const AS_ENTITY: &str = "_as_entity";
pub(super) const AS_EVENT: &str = "_as_event";

/// The last of the Latin letters.
const LATIN: char = '\u{24f}';

/// A type, role or attribute. Letters of other scripts become their numbers, since as `_` all names would be alike.
pub(super) fn term(name: &str) -> String {
    let mut term = String::new();
    for c in name.chars() {
        if c.is_ascii_alphanumeric() || c == '-' {
            term.push(c);
        } else if c > LATIN && c.is_alphanumeric() {
            term += &format!("u{:04x}", u32::from(c));
        } else {
            term.push('_');
        }
    }
    // In `annotation.conf`, a line of hyphens is a rule between groups.
    if term.chars().all(|c| c == '-') { format!("_{term}") } else { term }
}

/// A type without the suffix that set it apart.
pub(super) fn base(kind: &str) -> &str {
    kind.strip_suffix(AS_ENTITY).or(kind.strip_suffix(AS_EVENT)).filter(|base| !base.is_empty()).unwrap_or(kind)
}

/// A term for each of these names that is not one. They differ from each other and from the rest.
pub(super) fn respelt(properties: &Properties) -> BTreeMap<&str, String> {
    let names = properties.iter().map(|(name, _)| name);
    let (plain, odd): (BTreeSet<&str>, BTreeSet<&str>) = names.partition(|name| term(name) == *name);
    let mut taken = Distinct::default();
    let mut claim = |name: &str| taken.claim(&term(name), |name| fingerprint(name));
    for name in plain {
        claim(name);
    }
    odd.into_iter().map(|name| (name, claim(name))).collect()
}
