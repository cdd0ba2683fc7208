//! A document as an `.ann` file.

use std::collections::{BTreeMap, HashMap, HashSet};

use tlink_document::clinical::EntityType;
use tlink_document::{Document, Entity, Properties, Relation, Span, TextIndex};

use super::spelling::{base, respelt, term};
use super::{CATEGORY_NOTE, Configuration, FLAG, LABEL_NOTE, NAME_NOTE, ROLE_NOTE, ROLES, SPANS_NOTE, TYPE_NOTE};
use super::{comment, fragments, is_line_break};
use crate::losses::Losses;
use crate::{names, thyme};

/// The content of `<id>.ann`.
pub(crate) fn write(document: &Document, configuration: &mut Configuration, losses: &mut Losses) -> String {
    losses.add_if(!document.ignored.is_empty(), "brat cannot hold ignored regions");
    for _ in &document.groups {
        losses.add("brat cannot hold a relation with named members, such as a coreference chain");
    }
    let mut file = AnnFile { configuration, losses, ids: HashMap::new(), content: String::new(), counts: [0; 3] };
    file.entities(document);
    file.relations(&document.relations);
    file.content
}

struct AnnFile<'a> {
    configuration: &'a mut Configuration,
    losses: &'a mut Losses,
    /// Each entity's id in brat.
    ids: HashMap<&'a str, String>,
    content: String,
    /// The `A`, `N` and `#` lines so far.
    counts: [usize; 3],
}

fn is_event(entity: &Entity) -> bool {
    entity.trigger.is_some() || !entity.arguments.is_empty()
}

/// What tells an entity's `T` line from the others. Events share the line of their trigger.
fn text_key(entity: &Entity) -> (&str, String, &[Span]) {
    (entity.trigger.as_deref().unwrap_or(&entity.id), term(&entity.kind), &entity.spans)
}

impl<'a> AnnFile<'a> {
    fn entities(&mut self, document: &'a Document) {
        let mut seen = HashSet::new();
        let keys: Vec<_> = document.entities.iter().map(text_key).filter(|key| seen.insert(key.clone())).collect();
        let numbers = names::numbers(keys.iter().map(|key| key.0));
        let texts: HashMap<_, _> =
            keys.into_iter().zip(numbers).map(|(key, number)| (key, format!("T{number}"))).collect();
        let (events, plain): (Vec<_>, Vec<_>) = document.entities.iter().partition(|entity| is_event(entity));
        let numbers = names::numbers(events.iter().map(|event| event.id.as_str()));
        self.ids.extend(events.iter().zip(numbers).map(|(event, number)| (event.id.as_str(), format!("E{number}"))));
        self.ids.extend(plain.iter().map(|entity| (entity.id.as_str(), texts[&text_key(entity)].clone())));

        let triggers: HashSet<&String> = events.iter().map(|event| &texts[&text_key(event)]).collect();
        let (index, mut written) = (document.index(), HashSet::new());
        for entity in &document.entities {
            let text = &texts[&text_key(entity)];
            let kind = self.configuration.declare(term(&entity.kind), triggers.contains(text));
            self.entity(entity, &kind, text, written.insert(text), &index);
        }
    }

    fn entity(&mut self, entity: &Entity, kind: &str, text: &str, is_new: bool, index: &TextIndex) {
        let (id, spans) = (self.ids[entity.id.as_str()].clone(), fragments(&entity.spans, index));
        if is_new {
            self.line(format!("{text}\t{kind} {}\t{}", offsets(&spans), index.words(&spans).unwrap_or_default()));
        }
        if is_event(entity) {
            let (mut line, spelt) = (format!("{id}\t{kind}:{text}"), respelt(&entity.arguments));
            let roles = self.configuration.events.entry(kind.into()).or_default();
            for (name, member) in entity.arguments.iter() {
                let Some(member) = self.ids.get(member) else {
                    self.losses.add("brat cannot hold an argument that is not an entity");
                    continue;
                };
                let role = spelt.get(name).map_or(name, String::as_str);
                line += &format!(" {role}:{member}");
                // brat numbers a role that repeats.
                roles.insert(term(role.trim_end_matches(|c: char| c.is_ascii_digit())));
            }
            self.line(line);
            self.originals(&id, ROLE_NOTE, &spelt);
        }
        let properties = comment::gather(entity, self.losses);
        self.properties(&id, Some(kind), &properties);
        self.note(&id, TYPE_NOTE, Some(entity.kind.as_str()).filter(|own| *own != base(kind)));
        self.note(&id, CATEGORY_NOTE, entity.category.as_deref());
        self.note(&id, SPANS_NOTE, (spans != entity.spans).then(|| offsets(&entity.spans)).as_deref());
    }

    fn relations(&mut self, relations: &[Relation]) {
        let mut sets: HashMap<&str, Vec<&Relation>> = HashMap::new();
        for link in relations {
            self.losses.add_if(link.score.is_some(), "brat cannot hold a link's score");
            link.set.iter().for_each(|set| sets.entry(set).or_default().push(link));
        }
        let directed = relations.iter().filter(|link| link.set.is_none());
        let mut numbers = names::numbers(directed.map(|link| link.id.as_str())).into_iter();
        for link in relations {
            if let Some(set) = &link.set {
                sets.remove(set.as_str()).into_iter().for_each(|links| self.set(&links));
            } else if let Some(number) = numbers.next() {
                self.relation(link, &format!("R{number}"));
            }
        }
    }

    fn relation(&mut self, link: &Relation, id: &str) {
        let own = ROLES.map(|role| link.properties.get(role).unwrap_or(role));
        // Roles that brat cannot take stay properties like any other.
        let are_held = own.iter().all(|role| term(role) == *role) && own[0] != own[1] && own[0] != ROLES[1];
        let (label, roles) = (term(&link.label), if are_held { own } else { ROLES });
        let (source, target) = (&self.ids[link.source.as_str()], &self.ids[link.target.as_str()]);
        self.line(format!("{id}\t{label} {}:{source} {}:{target}", roles[0], roles[1]));
        let others: Properties =
            link.properties.iter().filter(|(name, _)| !are_held || !ROLES.contains(name)).collect();
        self.properties(id, None, &others);
        self.note(id, TYPE_NOTE, Some(link.kind.as_str()).filter(|kind| *kind != thyme::link_kind(&label)));
        self.note(id, LABEL_NOTE, Some(link.label.as_str()).filter(|own| *own != label));
        self.note(id, CATEGORY_NOTE, link.category.as_deref());
        self.configuration.relations.insert((label, roles.map(String::from), false));
    }

    /// One `*` line if the links still join every two of their members, and otherwise one for each link.
    fn set(&mut self, links: &[&Relation]) {
        let mut seen = HashSet::new();
        let members: Vec<_> =
            links.iter().flat_map(|link| [&link.source, &link.target]).filter(|id| seen.insert(*id)).collect();
        let pairs = members.iter().enumerate().flat_map(|(i, a)| members[i + 1..].iter().map(move |b| (*a, *b)));
        let whole = pairs.eq(links.iter().map(|link| (&link.source, &link.target)))
            && links.iter().all(|link| link.label == links[0].label);
        for link in if whole { &links[..1] } else { links } {
            let label = term(&link.label);
            let members = if whole { members.clone() } else { vec![&link.source, &link.target] };
            let ids: Vec<_> = members.iter().map(|member| self.ids[member.as_str()].as_str()).collect();
            self.line(format!("*\t{label} {}", ids.join(" ")));
            let bare = label == link.label && link.kind == thyme::link_kind(&label) && link.properties.is_empty();
            self.losses.add_if(!bare, "brat cannot hold the family, properties or odd label of a link in a set");
            self.configuration.relations.insert((label, ROLES.map(String::from), true));
        }
    }

    /// The properties of a link, or of an entity of the type `kind`.
    fn properties(&mut self, owner: &str, kind: Option<&str>, properties: &Properties) {
        let (spelt, mut seen) = (respelt(properties), HashSet::new());
        for (name, value) in properties.iter() {
            // An attribute has one value, from a list in `annotation.conf`, where a note's words do not belong.
            let is_words = name == comment::NAME || (name == "Reason" && kind == Some(EntityType::Event.as_str()));
            let is_choice = seen.insert(name) && !is_words;
            self.property(owner, kind.filter(|_| is_choice), spelt.get(name).map_or(name, String::as_str), value);
        }
        self.originals(owner, NAME_NOTE, &spelt);
    }

    /// An attribute if the value is one word and there is a `kind` to have it, and otherwise a normalisation or a note.
    fn property(&mut self, owner: &str, kind: Option<&str>, name: &str, value: &str) {
        let is_word = |word: &str| !word.is_empty() && !word.contains(|c: char| c.is_whitespace() || c.is_control());
        let entry = value.split_once('\t').filter(|(entry, _)| is_word(entry) && entry.contains(':'));
        if let Some(kind) = kind.filter(|_| is_word(value) && !value.contains([',', '|', '<'])) {
            let attribute = self.configuration.attributes.entry(name.into()).or_default();
            attribute.owners.insert(kind.into());
            attribute.values.insert(value.into());
            self.counts[0] += 1;
            let value = if value == FLAG { String::new() } else { format!(" {value}") };
            self.line(format!("A{}\t{name} {owner}{value}", self.counts[0]));
        } else if entry.is_some() && name != comment::NAME {
            self.counts[1] += 1;
            self.line(format!("N{}\t{name} {owner} {value}", self.counts[1]));
        } else {
            self.note(owner, name, Some(value));
        }
    }

    /// A note for each name that is written otherwise: what is written, a space and the name.
    fn originals(&mut self, owner: &str, note: &str, spelt: &BTreeMap<&str, String>) {
        for (name, written) in spelt {
            self.note(owner, note, Some(&format!("{written} {name}")));
        }
    }

    fn note(&mut self, owner: &str, name: &str, value: Option<&str>) {
        if let Some(value) = value {
            self.counts[2] += 1;
            self.line(format!("#{}\t{name} {owner}\t{value}", self.counts[2]));
        }
    }

    fn line(&mut self, line: String) {
        self.losses
            .add_if(line.contains(is_line_break), "brat cannot hold a line break in a value, so it becomes a space");
        self.content.extend(line.chars().map(|c| if is_line_break(c) { ' ' } else { c }).chain(['\n']));
    }
}

fn offsets(spans: &[Span]) -> String {
    spans.iter().map(|span| format!("{} {}", span.begin, span.end)).collect::<Vec<_>>().join(";")
}
