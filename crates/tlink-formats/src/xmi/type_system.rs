//! The description of our types that UIMA needs in order to load the files.

use std::collections::{BTreeMap, HashMap};

/// The packages of our types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Family {
    Document,
    Entity,
    Link,
    Group,
}

impl Family {
    /// The package's name within `tlink`, which is also its prefix in XMI.
    pub fn package(self) -> &'static str {
        match self {
            Self::Document => "document",
            Self::Entity => "entity",
            Self::Link => "link",
            Self::Group => "group",
        }
    }

    /// The type from which all of the package's inherit, so that a user can select them together.
    fn supertype(self) -> &'static str {
        match self {
            Self::Document => ANNOTATION,
            Self::Entity => "tlink.Entity",
            Self::Link => "tlink.Link",
            Self::Group => "tlink.Group",
        }
    }

    /// The features of the supertype, with their ranges.
    fn inherited(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Document => &[],
            Self::Entity => &[("id", STRING), ("parentsType", STRING), ("fragments", STRING), ("trigger", STRING)],
            Self::Group => &[("id", STRING), ("parentsType", STRING)],
            Self::Link => &[
                ("id", STRING),
                ("parentsType", STRING),
                ("label", STRING),
                ("equivalence", STRING),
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
    /// Each type's features, numbered by first use. A tool that saves a file again writes them in the order in which
    /// they are declared, and the values of a repeated property must stay in theirs.
    types: BTreeMap<(Family, String), HashMap<String, usize>>,
}

impl TypeSystem {
    /// Notes a type and some of its features. The names must be valid in UIMA, so they need no escaping.
    pub(super) fn add<'a>(&mut self, family: Family, name: &str, features: impl Iterator<Item = &'a str>) {
        let own = features.filter(|feature| family.inherited().iter().all(|(name, _)| name != feature));
        let known = self.types.entry((family, name.into())).or_default();
        for feature in own {
            let place = known.len();
            known.entry(feature.into()).or_insert(place);
        }
    }

    /// The content of `TypeSystem.xml`.
    pub(crate) fn to_xml(&self) -> String {
        let supertypes = [Family::Entity, Family::Link, Family::Group]
            .map(|family| describe(family.supertype(), ANNOTATION, family.inherited().iter().copied()));
        let types = self.types.iter().map(|((family, name), features)| {
            let mut features: Vec<_> = features.iter().collect();
            features.sort_by_key(|(_, place)| **place);
            let features = features.into_iter().map(|(feature, _)| (feature.as_str(), STRING));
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
