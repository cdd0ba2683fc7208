//! `annotation.conf`, without which brat does not let anyone edit the annotations.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::FLAG;

/// The types that the documents written so far use.
#[derive(Default)]
pub(crate) struct Configuration {
    pub(super) entities: BTreeSet<String>,
    /// Each type of event, with its roles.
    pub(super) events: BTreeMap<String, BTreeSet<String>>,
    /// The type, the two roles, and whether it is an equivalence.
    pub(super) relations: BTreeSet<(String, [String; 2], bool)>,
    pub(super) attributes: BTreeMap<String, Attribute>,
}

#[derive(Default)]
pub(super) struct Attribute {
    /// The types that have it.
    pub owners: BTreeSet<String>,
    pub values: BTreeSet<String>,
}

impl fmt::Display for Configuration {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "[entities]")?;
        self.entities.iter().try_for_each(|kind| writeln!(f, "{kind}"))?;

        writeln!(f, "\n[relations]\n<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>")?;
        for (label, [source, target], equivalence) in &self.relations {
            let kind = if *equivalence { ", <REL-TYPE>:symmetric-transitive" } else { "" };
            writeln!(f, "{label}\t{source}:<ANY>, {target}:<ANY>{kind}")?;
        }

        writeln!(f, "\n[events]")?;
        for (kind, roles) in &self.events {
            let roles: Vec<_> = roles.iter().map(|role| format!("{role}*:<ANY>")).collect();
            writeln!(f, "{}", format!("{kind}\t{}", roles.join(", ")).trim_end())?;
        }

        writeln!(f, "\n[attributes]")?;
        let choices = |names: &BTreeSet<String>| names.iter().map(String::as_str).collect::<Vec<_>>().join("|");
        for (name, Attribute { owners, values }) in &self.attributes {
            match choices(values).as_str() {
                FLAG => writeln!(f, "{name}\tArg:{}", choices(owners))?,
                values => writeln!(f, "{name}\tArg:{}, Value:{values}", choices(owners))?,
            }
        }
        Ok(())
    }
}
