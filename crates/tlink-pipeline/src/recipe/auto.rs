//! `None` as the word `"auto"`, since TOML has no null.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const AUTO: &str = "auto";

pub fn serialize<T: Serialize, S: Serializer>(value: &Option<T>, serializer: S) -> Result<S::Ok, S::Error> {
    match value {
        Some(value) => value.serialize(serializer),
        None => serializer.serialize_str(AUTO),
    }
}

pub fn deserialize<'de, T: DeserializeOwned, D: Deserializer<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    match toml::Value::deserialize(deserializer)? {
        toml::Value::String(word) if word.eq_ignore_ascii_case(AUTO) => Ok(None),
        value => value.try_into().map(Some).map_err(|error| D::Error::custom(error.message())),
    }
}
