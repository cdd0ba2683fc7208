//! The attributes of an annotation.

use std::collections::HashMap;
use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Named values, in order. A name may repeat, and an empty value differs from a missing one.
///
/// In JSON this is an object, in which a repeated name has an array of values.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Properties(Vec<(String, String)>);

impl Properties {
    /// The first value of `name`.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.iter().find(|(key, _)| *key == name).map(|(_, value)| value)
    }

    /// Adds a value after those that are there.
    pub fn push(&mut self, name: impl Into<String>, value: impl Into<String>) {
        self.0.push((name.into(), value.into()));
    }

    /// Keeps the values for which `keep`, given the name and the value, is true.
    pub fn retain(&mut self, mut keep: impl FnMut(&str, &str) -> bool) {
        self.0.retain(|(name, value)| keep(name, value));
    }

    /// Every name and value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<K: Into<String>, V: Into<String>> FromIterator<(K, V)> for Properties {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        Self(pairs.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
    }
}

/// A value in JSON. Scripts write numbers and booleans bare, and `null` for a missing value.
#[derive(Deserialize)]
#[serde(untagged)]
enum Scalar {
    Text(String),
    Flag(bool),
    Whole(i64),
    Fraction(f64),
    Missing,
}

impl Scalar {
    fn into_text(self) -> Option<String> {
        match self {
            Self::Text(text) => Some(text),
            Self::Flag(flag) => Some(flag.to_string()),
            Self::Whole(number) => Some(number.to_string()),
            Self::Fraction(number) => Some(number.to_string()),
            Self::Missing => None,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a string or an array of strings")]
enum Values<S> {
    One(S),
    Many(Vec<S>),
}

impl Serialize for Properties {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut places = HashMap::new();
        let mut grouped: Vec<(&str, Vec<&str>)> = Vec::new();
        for (name, value) in self.iter() {
            let place = *places.entry(name).or_insert_with(|| {
                grouped.push((name, Vec::new()));
                grouped.len() - 1
            });
            grouped[place].1.push(value);
        }
        serializer.collect_map(grouped.into_iter().map(|(name, values)| match values[..] {
            [value] => (name, Values::One(value)),
            _ => (name, Values::Many(values)),
        }))
    }
}

impl<'de> Deserialize<'de> for Properties {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct InOrder;
        impl<'de> Visitor<'de> for InOrder {
            type Value = Properties;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("an object of properties")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Properties, A::Error> {
                let mut properties = Properties::default();
                while let Some((name, values)) = map.next_entry::<String, Values<Scalar>>()? {
                    let mut push =
                        |value: Scalar| properties.0.extend(value.into_text().map(|text| (name.clone(), text)));
                    match values {
                        Values::One(value) => push(value),
                        Values::Many(values) => values.into_iter().for_each(push),
                    }
                }
                Ok(properties)
            }
        }
        deserializer.deserialize_map(InOrder)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeated_and_empty_values_survive_json() {
        let properties: Properties = [("Part", "a"), ("Part", "b"), ("Degree", "")].into_iter().collect();
        let json = serde_json::to_string(&properties).unwrap();
        assert_eq!(json, r#"{"Part":["a","b"],"Degree":""}"#);
        assert_eq!(serde_json::from_str::<Properties>(&json).unwrap(), properties);
    }

    #[test]
    fn bare_values_become_text() {
        let properties: Properties = serde_json::from_str(r#"{"a": true, "b": [3, 0.5], "c": null}"#).unwrap();
        assert_eq!(properties, [("a", "true"), ("b", "3"), ("b", "0.5")].into_iter().collect());
    }
}
