//! The schema of the output. Anafora opens no file that has a type or a property outside its schema.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;

use anafora_reader::{CompactString, Data, Elements};
use quick_xml::escape::escape;
use tlink_document::clinical::EntityType;

use super::LINK;
use crate::losses::Losses;
use crate::thyme;

const COLOURS: [&str; 8] = ["ffd59e", "a8d8ff", "b9e6b0", "f5b8d0", "d5c3f5", "fff3a3", "a9e5df", "d9d9d9"];

/// The types that the documents written so far use.
#[derive(Default)]
pub(crate) struct Schema {
    types: BTreeMap<String, Type>,
    /// Each `parentsType`, and whether it holds relations.
    categories: HashMap<String, bool>,
}

struct Type {
    is_relation: bool,
    category: String,
    properties: HashMap<String, Property>,
}

#[derive(Default)]
struct Property {
    /// How many of its type's properties come before it.
    place: usize,
    /// The types of the annotations that it names.
    targets: BTreeSet<String>,
    /// Its values, if it takes one of a few.
    choices: Option<BTreeSet<String>>,
    /// Whether it has had a value that is neither an id nor a choice.
    is_free: bool,
}

impl Schema {
    /// Takes in a file's types and properties. A type has one `parentsType`, so the file gets the first that it had.
    pub(super) fn cover(&mut self, data: &mut Data, losses: &mut Losses) {
        let entities = data.entities.iter().map(|entity| (entity.id.to_string(), entity.kind.to_string()));
        let relations = data.relations.iter().map(|relation| (relation.id.to_string(), relation.kind.to_string()));
        let kinds: HashMap<String, String> = entities.chain(relations).collect();
        let mut cover = |is_relation: bool, kind: &str, category: &mut CompactString, properties: &Elements| {
            let is_link = is_relation && LINK.iter().all(|name| properties.get(name).is_some());
            let is_clear = self.declare(kind, category, is_relation, is_link);
            losses.add_if(!is_clear, "Anafora cannot open entities, relations or parentsTypes that share a name");
            let Some(own) = self.types.get_mut(kind).filter(|own| own.is_relation == is_relation) else { return };
            if own.category != category.as_str() {
                losses.add("Anafora cannot hold two parentsTypes for one type, so the first is used");
                *category = own.category.as_str().into();
            }
            properties.iter().for_each(|(name, value)| own.property(name).allow(value, kinds.get(value)));
        };
        for entity in &mut data.entities {
            cover(false, &entity.kind, &mut entity.parents_type, &entity.properties);
        }
        for relation in &mut data.relations {
            cover(true, &relation.kind, &mut relation.parents_type, &relation.properties);
        }
    }

    /// Adds a type unless it is there. False if its name or its category's also stands for something else.
    fn declare(&mut self, kind: &str, category: &str, is_relation: bool, is_link: bool) -> bool {
        if let Some(known) = self.types.get(kind) {
            return known.is_relation == is_relation;
        }
        self.types.insert(kind.into(), Type::new(kind, category, is_relation, is_link));
        let holds_relations = *self.categories.entry(category.into()).or_insert(is_relation);
        holds_relations == is_relation && !self.categories.contains_key(kind) && !self.types.contains_key(category)
    }

    /// The content of its file, with the clinical types that an annotator may need to add.
    pub(crate) fn finish(mut self) -> String {
        let entities = self.types.iter().filter(|(_, own)| !own.is_relation).map(|(kind, _)| kind.as_str());
        if let Some(missing) = thyme::missing_types(entities) {
            for kind in missing {
                self.declare(kind, thyme::entity_category(kind), false, false);
            }
            for (kind, _) in thyme::LABELS {
                self.declare(kind, thyme::link_category(kind), true, true);
            }
        }
        self.to_string()
    }

    fn write_property(&self, f: &mut fmt::Formatter, name: &str, property: &Property) -> fmt::Result {
        write!(f, "\t\t\t<property type=\"{name}\" ")?;
        match (property.is_free, property.targets.is_empty(), &property.choices) {
            (false, false, None) => {
                let known = property.targets.iter().filter(|kind| self.types.contains_key(*kind));
                let targets = Vec::from_iter(known.map(|kind| attribute(kind))).join(",");
                let most = if LINK.contains(&name) { " maxlink=\"1\"" } else { "" };
                writeln!(f, "input=\"list\"{most} instanceOf=\"{targets}\"/>")
            }
            // Anafora gives the first choice to whatever has none, so that one is blank.
            (false, true, Some(choices)) if !choices.is_empty() => {
                let choices = String::from_iter(choices.iter().map(|choice| format!(",{}", attribute(choice))));
                writeln!(f, "input=\"choice\">{choices}</property>")
            }
            _ => writeln!(f, "input=\"text\"/>"),
        }
    }
}

impl Type {
    /// A type with the properties that it usually has.
    fn new(kind: &str, category: &str, is_relation: bool, is_link: bool) -> Self {
        let mut own = Self { is_relation, category: category.into(), properties: HashMap::new() };
        let owned = |values: &[&str]| BTreeSet::from_iter(values.iter().map(|value| value.to_string()));
        if is_link {
            let labels = thyme::LABELS.iter().find(|family| family.0 == kind).map(|family| family.1);
            let ends = EntityType::ALL.iter().filter(|_| labels.is_some()).map(|end| end.to_string());
            let ([source, label, target], ends) = (LINK, BTreeSet::from_iter(ends));
            own.property(source).targets.clone_from(&ends);
            own.property(label).choices = Some(owned(labels.unwrap_or_default()));
            own.property(target).targets = ends;
        } else if !is_relation {
            for (name, values) in thyme::choices(kind) {
                own.property(name).choices = Some(owned(&values));
            }
            for name in thyme::open_properties(kind) {
                own.property(name).is_free = true;
            }
        }
        own
    }

    fn property(&mut self, name: &str) -> &mut Property {
        let place = self.properties.len();
        self.properties.entry(name.into()).or_insert_with(|| Property { place, ..Property::default() })
    }
}

impl Property {
    /// Allows a value, which may be the id of an annotation of the type `target`.
    fn allow(&mut self, value: &str, target: Option<&String>) {
        match (target, &mut self.choices) {
            _ if value.is_empty() => {}
            (Some(kind), _) => self.targets.extend([kind.clone()]),
            (None, Some(choices)) if value.trim() == value && !value.contains(',') => {
                choices.extend([value.to_owned()])
            }
            _ => self.is_free = true,
        }
    }
}

impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut categories = BTreeMap::<(bool, &str), Vec<_>>::new();
        for ((kind, own), colour) in self.types.iter().zip(COLOURS.iter().cycle()) {
            categories.entry((own.is_relation, own.category.as_str())).or_default().push((kind, own, colour));
        }
        writeln!(f, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<schema>")?;
        writeln!(f, "<defaultattribute><required>False</required></defaultattribute>\n<definition>")?;
        for ((is_relation, category), types) in categories {
            let (all, one) = if is_relation { ("relations", "relation") } else { ("entities", "entity") };
            writeln!(f, "<{all} type=\"{}\" color=\"808080\">", attribute(category))?;
            for (kind, own, colour) in types {
                writeln!(f, "\t<{one} type=\"{}\" color=\"{colour}\">\n\t\t<properties>", attribute(kind))?;
                let mut properties = Vec::from_iter(&own.properties);
                properties.sort_by_key(|(_, property)| property.place);
                for (name, property) in properties {
                    self.write_property(f, name, property)?;
                }
                writeln!(f, "\t\t</properties>\n\t</{one}>")?;
            }
            writeln!(f, "</{all}>")?;
        }
        writeln!(f, "</definition>\n</schema>")
    }
}

fn attribute(value: &str) -> String {
    escape(value).replace('\n', "&#10;").replace('\t', "&#9;")
}
