//! File names and annotation numbers for output.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use crate::losses::Losses;

/// Leaves room for Anafora's suffixes within the 255 bytes that file systems allow.
const LONGEST_NAME: usize = 160;

/// Names that all differ. It keeps only a [`fingerprint`] of each, so millions take little memory.
#[derive(Default)]
pub(crate) struct Distinct {
    taken: HashSet<u64>,
    /// The last suffix tried for each name that has been asked for twice.
    suffixes: HashMap<u64, usize>,
}

impl Distinct {
    /// The name, or if it is taken, the name with a suffix such as `-2`. Names are one if they have the same `key`.
    pub fn claim(&mut self, wanted: &str, key: impl Fn(&str) -> u64) -> String {
        let mut name = wanted.to_owned();
        while !self.taken.insert(key(&name)) {
            let suffix = self.suffixes.entry(key(wanted)).or_insert(1);
            *suffix += 1;
            name = format!("{wanted}-{suffix}");
        }
        name
    }

    /// A name for a document that is safe as one path component on any system. Many ignore letter case.
    pub fn claim_file(&mut self, id: &str, losses: &mut Losses) -> String {
        let safe = safe_name(id);
        losses.add_if(safe != id, "an id that cannot be a file name is changed");
        let name = self.claim(&safe, caseless);
        losses.add_if(name != safe, "an id that an earlier document has is given a suffix, such as -2");
        name
    }

    /// Keeps a file's name from the documents.
    pub fn reserve_file(&mut self, name: &str) {
        self.taken.insert(caseless(name));
    }
}

fn caseless(name: &str) -> u64 {
    fingerprint(name.to_lowercase())
}

/// A hash that is the same in every run.
pub(crate) fn fingerprint(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

fn safe_name(id: &str) -> String {
    // `@` separates the parts of an Anafora id.
    let mut name = id.replace(|c: char| c.is_control() || "/\\:*?\"<>|@\u{fffe}\u{ffff}".contains(c), "_");
    name.truncate(name.floor_char_boundary(LONGEST_NAME));
    let stem = name.split('.').next().unwrap_or_default().to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    let reserved = matches!(stem.as_str(), "CON" | "PRN" | "AUX" | "NUL" | "__MACOSX")
        || port.is_some_and(|number| matches!(number.as_bytes(), [b'0'..=b'9']));
    // Readers pass over hidden files, and over the lock files of office programs.
    if stem.is_empty() || name.starts_with("~$") || reserved || name.starts_with(char::is_whitespace) {
        name.insert(0, '_');
    }
    if name.ends_with(|c: char| c == '.' || c.is_whitespace()) {
        name.push('_');
    }
    name
}

/// A different number for each id: the first number in the id if that is free, so that `12@e@…` becomes `T12`.
pub(crate) fn numbers<'a>(ids: impl Iterator<Item = &'a str>) -> Vec<u32> {
    let own = |id: &str| id.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok();
    let mut taken = HashSet::new();
    let kept: Vec<Option<u32>> = ids.map(|id| own(id).filter(|&number| taken.insert(number))).collect();
    let mut free = (1..).filter(|number| !taken.contains(number));
    kept.into_iter().filter_map(|number| number.or_else(|| free.next())).collect()
}
