//! Other systems' keys, read as a table's headings are.

use std::path::Path;

use super::record::Object;
use crate::columns::{self, Field};
use crate::{Columns, Error, Parsed, ReadOptions, Result};

/// What the objects of one file have shown.
#[derive(Default)]
pub(super) struct Keys {
    /// For each field, whether any object has had it. Exports leave out a key whose value is missing.
    found: [bool; 4],
    has_objects: bool,
}

impl Keys {
    /// Gives the object's fields tlink's own keys and the document its kept values, and says whether it meets the conditions.
    pub fn apply(&mut self, object: &mut Object, parsed: &mut Parsed, options: &ReadOptions) -> Result<bool> {
        let meets = |(name, wanted): &(String, String)| {
            let value = object.key_named(name).map(|key| object.scalar(&key));
            value.unwrap_or_default().trim().to_lowercase() == wanted.trim().to_lowercase()
        };
        let is_chosen = options.row_conditions.iter().all(meets);
        let kept = |name: &String| Some((name.clone(), object.scalar(&object.key_named(name)?).trim().to_owned()));
        parsed.document.kept = options.kept.iter().filter_map(kept).collect();
        let values = Field::ALL.map(|field| object.0.remove(&object.key_of(field, &options.columns)?));
        for (field, value) in Field::ALL.into_iter().zip(values) {
            object.0.remove(field.key());
            self.found[field as usize] |= value.is_some();
        }
        for field in [Field::Date, Field::Patient] {
            if !self.found[field as usize] && field.named(&options.columns).is_none() {
                let unused = Vec::from_iter(object.0.keys().map(|key| (key.as_str(), object.scalar(key))));
                let unused = unused.iter().filter(|(key, value)| !value.is_empty() && *key != "date_order");
                if let Some(fault) = columns::look_alike(field, unused.map(|(key, value)| (*key, value.as_str()))) {
                    return Err(Error::broken(&parsed.path, parsed.line, fault));
                }
            }
        }
        object
            .0
            .extend(Field::ALL.into_iter().zip(values).filter_map(|(field, value)| Some((field.key().into(), value?))));
        self.has_objects = true;
        Ok(is_chosen)
    }

    /// Refuses a file in which no object had a key that the user named.
    pub fn finish(&self, path: &Path, options: &ReadOptions) -> Result<()> {
        for field in Field::ALL.into_iter().filter(|&field| self.has_objects && !self.found[field as usize]) {
            if let Some(name) = field.named(&options.columns).filter(|_| !field.is_declined(&options.columns)) {
                return Err(Error::broken(
                    path,
                    None,
                    format!("no object has the key {name:?}, which {} names", field.flag()),
                ));
            }
        }
        Ok(())
    }
}

impl Object<'_> {
    fn keys(&self) -> Vec<String> {
        self.0.keys().cloned().collect()
    }

    /// The key that is `name`, or else is that but for letter case and punctuation.
    pub fn key_named(&self, name: &str) -> Option<String> {
        let mut keys = self.keys();
        columns::named(&keys, name).map(|(_, place)| keys.swap_remove(place))
    }

    /// The key that holds a field: the one that the user named, or else tlink's own, or else a usual one.
    pub fn key_of(&self, field: Field, columns: &Columns) -> Option<String> {
        let own = self.0.contains_key(field.key()).then(|| field.key().to_owned());
        let found = || {
            let mut keys = self.keys();
            field.find(&keys, columns).map(|(_, place)| keys.swap_remove(place))
        };
        match field.named(columns) {
            _ if field.is_declined(columns) => None,
            Some(_) => found().or(own),
            None => own.or_else(found),
        }
    }

    /// A string, a number or a truth value as text, and nothing for anything else.
    pub fn scalar(&self, key: &str) -> String {
        match self.0.get(key).map(|value| value.get()) {
            Some(value) if value.starts_with('"') => serde_json::from_str(value).unwrap_or_default(),
            Some(value) if value != "null" && !value.starts_with(['[', '{']) => value.into(),
            _ => String::new(),
        }
    }
}
