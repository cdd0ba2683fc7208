//! The labels and entity types that a model knows.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::recipe::TypePair;

/// What a model learned of its corpus's annotation scheme.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Schema {
    /// The labels.
    pub labels: Vec<Label>,
    /// The entity types, sorted.
    pub types: Vec<String>,
    /// The properties of entities that it predicts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub properties: Vec<Property>,
    /// The tags of each of the recipe's layers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub layers: Vec<Vec<Tag>>,
}

/// One sort of entity that a layer finds.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Tag {
    /// Its type, such as `EVENT`.
    pub kind: String,
    /// Its value of the property that is found with it, such as `drug`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
}

/// A property of one type of entity.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Property {
    /// The type of entity, such as `EVENT`.
    pub kind: String,
    /// Its name, such as `Polarity`.
    pub name: String,
    /// Its values, sorted.
    pub values: Vec<String>,
}

/// One kind of link.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Label {
    /// Its family, such as `TLINK`.
    pub kind: String,
    /// Its name, such as `CONTAINS`.
    pub name: String,
    /// Whether it means the same in both directions.
    pub undirected: bool,
    /// The entity types that it can join.
    pub pairs: Vec<TypePair>,
}

impl Schema {
    /// The number of values of each property.
    #[doc(hidden)]
    pub fn value_counts(&self) -> Vec<usize> {
        self.properties.iter().map(|property| property.values.len()).collect()
    }
}

impl Label {
    /// Whether this link can run from an entity of one type to an entity of another.
    pub fn joins(&self, source: &str, target: &str) -> bool {
        let among = |types: &[String], kind: &str| types.is_empty() || types.iter().any(|known| known == kind);
        let fits =
            |source, target| self.pairs.iter().any(|pair| among(&pair.source, source) && among(&pair.target, target));
        fits(source, target) || self.undirected && fits(target, source)
    }
}

/// As in `CONTAINS: EVENT, TIMEX3 → EVENT`, with `↔` for a label that has no direction.
impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 6;
        let list = |items: &[String], separator: &str| match items.len() {
            0 => "any type".to_owned(),
            1..=SHOWN => items.join(separator),
            all => format!("{}{separator}and {} more", items[..SHOWN].join(separator), all - SHOWN),
        };
        let arrow = if self.undirected { '↔' } else { '→' };
        let pairs =
            self.pairs.iter().map(|pair| format!("{} {arrow} {}", list(&pair.source, ", "), list(&pair.target, ", ")));
        write!(f, "{}: {}", self.name, list(&Vec::from_iter(pairs), "; "))
    }
}
