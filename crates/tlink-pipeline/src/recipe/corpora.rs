//! The tables of a recipe that let several corpora, each with its own scheme, train one model.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{Recipe, table};

table! {
    /// Entities that are found together, and never overlap each other. Where two layers overlap, the earlier wins.
    Layer {
        /// What a corpus's `teaches` calls it.
        name: String = String::new(),
        /// Its types. One that is not among `task.entities` is only found: it gets no links, and may overlap anything.
        types: Vec<String> = Vec::new(),
        /// A property that is found with the entity. An entity that lacks it is a region that teaches this layer nothing.
        by: String = String::new(),
        /// That property's value for an entity that is given, or found by another layer, and in which this one sees nothing.
        otherwise: String = String::new(),
        /// The probability from which a token is in an entity.
        threshold: f64 = 0.4,
    }
}

table! {
    /// What one corpus teaches, and what its names mean.
    Corpus {
        /// The name of its file or folder, or the NAME in `NAME=PATH`.
        name: String = String::new(),
        /// The layers that it annotates, with `links` and `anchors`. `"auto"`: those of which it has any.
        #[serde(with = "super::auto")]
        teaches: Option<Vec<String>> = None,
        /// How often an epoch reads it.
        repeat: usize = 1,
        /// Its types of entity, each with the model's type and any properties, as `EVENT Kind=drug`.
        types: BTreeMap<String, String> = BTreeMap::new(),
        /// Types that join the name of a mapped entity when they stand just before it, as "mitral valve" does "repair".
        modifiers: Vec<String> = Vec::new(),
        /// Its properties, from `NAME=VALUE` to the same. With no value on the right, the entity teaches none.
        properties: BTreeMap<String, String> = BTreeMap::new(),
        /// Its labels, each with the model's family and label, and `reversed` if it runs the other way.
        labels: BTreeMap<String, String> = BTreeMap::new(),
    }
}

impl Corpus {
    /// Stands in `teaches` for the links within `candidates.max_tokens`.
    pub const LINKS: &str = "links";
    /// Stands in `teaches` for the time to which each event belongs.
    pub const ANCHORS: &str = "anchors";
    /// Stands in `teaches` for the one layer of a recipe that names none.
    pub const ENTITIES: &str = "entities";
}

impl Recipe {
    pub(super) fn check_corpora(&self) -> Result<(), String> {
        if !self.layers.is_empty() && self.task.entities.is_empty() {
            return Err("layers need task.entities, as in `end-to-end`".into());
        }
        let mut names = HashSet::from([Corpus::LINKS, Corpus::ANCHORS]);
        for Layer { name, types, threshold, .. } in &self.layers {
            if name.is_empty() || !names.insert(name) || types.is_empty() || !(0.0..=1.0).contains(threshold) {
                return Err(format!("layer {name:?} needs a name of its own, types, and a threshold from 0 to 1"));
            }
        }
        names.extend(self.layers.is_empty().then_some(Corpus::ENTITIES));
        let mut seen = HashSet::new();
        for corpus in &self.corpora {
            let fault = |why: &str| Err(format!("corpus {:?}: {why}", corpus.name));
            let is_setting = |word: &str| word.split_once('=').is_some_and(|(name, _)| !name.is_empty());
            let is_type = |to: &String| !to.trim().is_empty() && to.split_whitespace().skip(1).all(is_setting);
            let is_label =
                |to: &String| matches!(Vec::from_iter(to.split_whitespace())[..], [_, _] | [_, _, "reversed"]);
            if corpus.name.is_empty() || !seen.insert(&corpus.name) {
                return fault("it needs a name of its own");
            } else if let Some(unknown) = corpus.teaches.iter().flatten().find(|name| !names.contains(name.as_str())) {
                return fault(&format!("teaches names {unknown:?}, which is no layer"));
            } else if !(1..=100).contains(&corpus.repeat) {
                return fault("repeat must be from 1 to 100");
            } else if !corpus.types.values().all(is_type) {
                return fault("expected each of types as \"TYPE NAME=VALUE…\"");
            } else if !corpus
                .properties
                .iter()
                .all(|(from, to)| is_setting(from) && to.split_whitespace().all(is_setting))
            {
                return fault("expected each of properties as \"NAME=VALUE\" = \"NAME=VALUE\"");
            } else if !corpus.labels.values().all(is_label) {
                return fault("expected each of labels as \"FAMILY LABEL\" or \"FAMILY LABEL reversed\"");
            }
        }
        Ok(())
    }
}
