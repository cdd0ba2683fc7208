//! Whether an event really happened to the patient.

use std::fmt;

use tlink_document::Properties;

/// Whether an event really happened to the patient, and if not, why not. It prints in lower case, as `other-person`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Standing {
    /// It happened to the patient, or is happening.
    #[default]
    Happened,
    /// It is yet to come: its DocTimeRel is `AFTER`.
    Planned,
    /// Its ContextualModality is `HYPOTHETICAL`, `HEDGED` or `GENERIC`.
    Hypothetical,
    /// Its Polarity is `NEG`.
    Negated,
    /// Its Subject is not the patient.
    OtherPerson,
}

impl Standing {
    /// The standing that an event's properties give it. Letter case does not matter, and an absent or empty property
    /// raises no doubt. Where several apply, the one listed last here wins.
    pub fn of(properties: &Properties) -> Self {
        let is = |name, values: &[&str]| {
            property(properties, name).is_some_and(|value| values.iter().any(|known| known.eq_ignore_ascii_case(value)))
        };
        if property(properties, "Subject").is_some() && !is("Subject", &["PATIENT", "N/A"]) {
            Self::OtherPerson
        } else if is("Polarity", &["NEG", "NEGATIVE"]) {
            Self::Negated
        } else if is("ContextualModality", &["HYPOTHETICAL", "HYPOTHETICAL-IF", "HEDGED", "GENERIC"]) {
            Self::Hypothetical
        } else if is("DocTimeRel", &["AFTER"]) {
            Self::Planned
        } else {
            Self::Happened
        }
    }
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Happened => "happened",
            Self::Planned => "planned",
            Self::Hypothetical => "hypothetical",
            Self::Negated => "negated",
            Self::OtherPerson => "other-person",
        })
    }
}

/// The first value of a property that is not blank, whatever the letter case of its name.
pub(super) fn property<'a>(properties: &'a Properties, name: &str) -> Option<&'a str> {
    let values = properties.iter().filter(|(key, _)| key.eq_ignore_ascii_case(name));
    values.map(|(_, value)| value.trim()).find(|value| !value.is_empty())
}
