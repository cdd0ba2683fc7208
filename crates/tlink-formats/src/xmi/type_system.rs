//! The description of our types that UIMA needs in order to load the files.

use std::collections::{BTreeMap, BTreeSet};

/// The packages of our types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Family {
    Document,
    Entity,
    Link,
}

impl Family {
    /// The package's name within `tlink`, which is also its prefix in XMI.
    pub fn package(self) -> &'static str {
        match self {
            Self::Document => "document",
            Self::Entity => "entity",
            Self::Link => "link",
        }
    }

    /// The type from which all of the package's inherit, so that a user can select them together.
    fn supertype(self) -> &'static str {
        match self {
            Self::Document => ANNOTATION,
            Self::Entity => "tlink.Entity",
            Self::Link => "tlink.Link",
        }
    }

    /// The features of the supertype, with their ranges.
    fn inherited(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Document => &[],
            Self::Entity => &[("id", STRING), ("fragments", STRING)],
            Self::Link => &[
                ("id", STRING),
                ("label", STRING),
                ("Governor", "tlink.Entity"),
                ("Dependent", "tlink.Entity"),
                // As a float, a missing score would come back from Java as 0.
                ("score", STRING),
            ],
        }
    }
}

const ANNOTATION: &str = "uima.tcas.Annotation";
const STRING: &str = "uima.cas.String";

/// The types that the documents written so far use.
#[derive(Debug, Default)]
pub(crate) struct TypeSystem {
    types: BTreeMap<(Family, String), BTreeSet<String>>,
}

impl TypeSystem {
    /// Notes a type and some of its features. The names must be valid in UIMA, so they need no escaping.
    pub(super) fn add<'a>(&mut self, family: Family, name: &str, features: impl Iterator<Item = &'a str>) {
        let own = features.filter(|feature| family.inherited().iter().all(|(name, _)| name != feature));
        self.types.entry((family, name.into())).or_default().extend(own.map(String::from));
    }

    /// The content of `TypeSystem.xml`.
    pub(crate) fn to_xml(&self) -> String {
        let supertypes = [Family::Entity, Family::Link]
            .map(|family| describe(family.supertype(), ANNOTATION, family.inherited().iter().copied()));
        let types = self.types.iter().map(|((family, name), features)| {
            let features = features.iter().map(|feature| (feature.as_str(), STRING));
            describe(&format!("tlink.{}.{name}", family.package()), family.supertype(), features)
        });
        let types: String = supertypes.into_iter().chain(types).collect();
        format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<typeSystemDescription xmlns="http://uima.apache.org/resourceSpecifier">
  <types>
{types}  </types>
</typeSystemDescription>
"#
        )
    }
}

fn describe<'a>(name: &str, supertype: &str, features: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let feature = |(name, range)| {
        format!(
            "        <featureDescription>
          <name>{name}</name>
          <rangeTypeName>{range}</rangeTypeName>
        </featureDescription>
"
        )
    };
    let features: String = features.map(feature).collect();
    format!(
        "    <typeDescription>
      <name>{name}</name>
      <supertypeName>{supertype}</supertypeName>
      <features>
{features}      </features>
    </typeDescription>
"
    )
}
