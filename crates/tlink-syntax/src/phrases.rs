//! Finding many phrases at once, word by word.

use rustc_hash::FxHashMap as HashMap;

/// A word of some phrase.
pub type Key = u32;

/// A trie of phrases, in which each node has a value.
#[derive(Clone, Debug)]
pub struct Phrases<T> {
    keys: HashMap<Box<str>, Key>,
    edges: HashMap<(u32, Key), u32>,
    values: Vec<T>,
}

impl<T: Default> Default for Phrases<T> {
    fn default() -> Self {
        Self { keys: HashMap::default(), edges: HashMap::default(), values: vec![T::default()] }
    }
}

impl<T: Default> Phrases<T> {
    /// The key of a word, if some phrase has it.
    pub fn key(&self, word: &str) -> Option<Key> {
        self.keys.get(word).copied()
    }

    /// The value of a phrase, which is added if it is new.
    pub fn entry(&mut self, phrase: &[&str]) -> &mut T {
        let mut node = 0;
        for word in phrase {
            let key = self.key(word).unwrap_or_else(|| {
                let key = self.keys.len() as Key;
                self.keys.insert((*word).into(), key);
                key
            });
            node = *self.edges.entry((node, key)).or_insert_with(|| {
                self.values.push(T::default());
                self.values.len() as u32 - 1
            });
        }
        &mut self.values[node as usize]
    }

    /// The length and value of each prefix of `keys` that is in the trie, the shortest first.
    pub fn prefixes(&self, keys: impl Iterator<Item = Option<Key>>) -> impl Iterator<Item = (usize, &T)> {
        let values = keys.scan(0, |node, key| {
            *node = *self.edges.get(&(*node, key?))?;
            Some(&self.values[*node as usize])
        });
        (1..).zip(values)
    }
}
