//! `annotation.conf`, without which brat does not let anyone edit the annotations.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::spelling::{AS_ENTITY, AS_EVENT, base};
use super::{FLAG, ROLES};
use crate::thyme;

/// The types that the documents written so far use.
#[derive(Default)]
pub(crate) struct Configuration {
    entities: BTreeSet<String>,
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

impl Configuration {
    /// Adds a type, and gives the name under which it is written.
    pub(super) fn declare(&mut self, kind: String, is_event: bool) -> String {
        if is_event {
            let name = if self.entities.contains(&kind) { kind + AS_EVENT } else { kind };
            self.events.entry(name.clone()).or_default();
            name
        } else {
            let name = if self.events.contains_key(&kind) { kind + AS_ENTITY } else { kind };
            self.entities.insert(name.clone());
            name
        }
    }

    /// The content of the file, with the clinical types, values and labels that an annotator may need to add.
    pub(crate) fn finish(mut self) -> String {
        if let Some(missing) = thyme::missing_types(self.entities.iter().chain(self.events.keys()).map(|own| base(own)))
        {
            self.entities.extend(missing.into_iter().map(String::from));
            for label in thyme::LABELS.iter().flat_map(|family| family.1) {
                if !self.relations.iter().any(|known| known.0 == *label) {
                    self.relations.insert((label.to_string(), ROLES.map(String::from), false));
                }
            }
        }
        for kind in self.entities.iter().chain(self.events.keys()) {
            for (name, values) in thyme::choices(base(kind)) {
                let attribute = self.attributes.entry(name.into()).or_default();
                attribute.owners.insert(kind.clone());
                attribute.values.extend(values.into_iter().map(String::from));
            }
        }
        self.to_string()
    }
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
