//! Sentences of labelled notes, with their names replaced from the lists in `data/names`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Result;
use rand::SeedableRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_chacha::ChaCha8Rng;
use tlink::{Document, Entity, Span};

const KINDS: [&str; 4] = ["drug", "problem", "procedure", "test"];
/// How often each name is used. A word needs two occurrences to enter the vocabulary.
const USES: usize = 3;
const SENTENCES_IN_A_NOTE: usize = 20;
/// A sentence is taken only if it has a name for every so many characters, so that little else is read again.
const CHARACTERS_PER_NAME: usize = 45;

/// A sentence in pieces, each with the entity that it is, if any.
type Frame<'a> = Vec<(&'a str, Option<&'a Entity>)>;

/// Notes that use every name in `folder`, in sentences of the `labelled` ones.
pub fn notes(folder: &Path, labelled: &[Document]) -> Result<Vec<Document>> {
    let (mut generator, mut left) = (ChaCha8Rng::seed_from_u64(1), BTreeMap::new());
    for kind in KINDS {
        let list = fs::read_to_string(folder.join(kind).with_extension("txt"))?;
        let names = list.lines().filter(|line| !line.starts_with('#')).flat_map(|line| line.split(';')).map(str::trim);
        let mut names =
            Vec::from_iter(names.filter(|name| !name.is_empty()).flat_map(|name| [name; USES]).map(String::from));
        names.shuffle(&mut generator);
        left.insert(kind, names);
    }
    let (frames, mut notes) = (Vec::from_iter(labelled.iter().flat_map(frames)), Vec::new());
    while left.values().any(|names| !names.is_empty()) {
        let is_wanted = |piece: &(&str, Option<&Entity>)| {
            kind(piece.1).and_then(|own| left.get(own)).is_some_and(|own| !own.is_empty())
        };
        let fits = |frame: &&Frame| {
            frame.iter().filter(|own| is_wanted(own)).count() * CHARACTERS_PER_NAME
                >= frame.iter().map(|own| own.0.len()).sum()
        };
        let (fitting, mut note) =
            (Vec::from_iter(frames.iter().filter(fits)), Document::new(format!("names-{}", notes.len()), ""));
        anyhow::ensure!(!fitting.is_empty(), "no sentence takes the names that are left");
        for frame in fitting.sample(&mut generator, SENTENCES_IN_A_NOTE) {
            for &(words, entity) in *frame {
                let name = kind(entity).and_then(|own| left.get_mut(own)?.pop());
                let begin = note.text.chars().count();
                note.text += &name.map_or(words.into(), |name| {
                    if words.starts_with(char::is_uppercase) && note.text.ends_with('\n') {
                        capitalised(&name)
                    } else {
                        name
                    }
                });
                if let Some(entity) = entity {
                    let mut entity = entity.clone();
                    (entity.id, entity.spans) =
                        (format!("e{begin}"), vec![Span::new(begin, note.text.chars().count())]);
                    entity.properties.retain(|name, _| name == "Kind");
                    note.entities.push(entity);
                }
            }
            note.text.push('\n');
        }
        notes.push(note);
    }
    Ok(notes)
}

fn kind(entity: Option<&Entity>) -> Option<&str> {
    entity?.properties.get("Kind")
}

fn capitalised(name: &str) -> String {
    name.chars().take(1).flat_map(char::to_uppercase).chain(name.chars().skip(1)).collect()
}

/// The sentences of a note whose entities are in order and apart.
fn frames(note: &Document) -> Vec<Frame<'_>> {
    let (index, mut frames, mut at) = (note.index(), vec![Frame::new()], 0);
    let slice =
        |begin, end| index.to_bytes(Span::new(begin, end)).map_or("", |bytes| &note.text[bytes.begin..bytes.end]);
    let named = note.entities.iter().filter_map(|entity| Some((entity.extent()?, Some(entity))));
    for (span, entity) in named.chain([(Span::new(index.char_count(), index.char_count()), None)]) {
        for piece in slice(at, span.begin).split_inclusive('\n').flat_map(|line| line.split_inclusive(". ")) {
            let is_last = piece.ends_with('\n') || piece.ends_with(". ");
            frames
                .last_mut()
                .into_iter()
                .for_each(|frame| frame.push((if is_last { piece.trim_end() } else { piece }, None)));
            frames.extend(is_last.then(Frame::new));
        }
        frames.last_mut().into_iter().for_each(|frame| frame.push((slice(span.begin, span.end), entity)));
        at = span.end;
    }
    frames.retain(|frame| frame.iter().any(|piece| kind(piece.1).is_some()));
    frames
}

#[test]
fn every_name_stands_in_an_entity_of_its_kind() {
    let folder = tempfile::tempdir().unwrap();
    KINDS.iter().for_each(|kind| fs::write(folder.path().join(kind).with_extension("txt"), "# none").unwrap());
    fs::write(folder.path().join("drug.txt"), "# heart\ndigoxin; é-blocker").unwrap();
    let note =
        super::marks::annotate(Document::new("n", "Well. Takes aspirin. Bye"), &[(Span::new(12, 19), "D".into())])
            .unwrap();
    let notes = notes(folder.path(), &[note]).unwrap();
    let mut found = Vec::from_iter(
        notes.iter().map(|note| (note.text.as_str(), note.index().words(&note.entities[0].spans).unwrap())),
    );
    found.sort();
    found.dedup();
    assert_eq!(found, [("Takes digoxin.\n", "digoxin".into()), ("Takes é-blocker.\n", "é-blocker".into())]);
}
