//! What is kept of an event's sentence, without its words.

use serde::{Deserialize, Serialize};

use crate::clinical::Flag;

/// How many least hashes of a sentence's words are kept, each as one byte, and how many two sentences must share to be one.
const SKETCH: (usize, usize) = (16, 10);

/// What a chart needs to know of the sentence in which an event stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Context {
    /// The same in any note of the patient that has the same sentence, and nearly the same after a small edit.
    ///
    /// It is a hash of how the event is dated, a dash, and a MinHash of the words. Each word leaves at most a few bytes,
    /// which one word in 256 would leave too.
    pub fingerprint: String,
    /// What the sentence is like.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flags: Vec<Flag>,
    /// For a problem, drug, procedure or test, its name. An abbreviation that the sentence defines has the full one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

impl Context {
    /// For a sentence with these words, in which those others date the event. Each patient's fingerprints are their own.
    pub fn new<'a>(patient: &str, dating: impl Iterator<Item = &'a str>, words: impl Iterator<Item = &'a str>) -> Self {
        let (salt, mut least) = (hash(0, patient), [u64::MAX; SKETCH.0]);
        for word in words.map(|word| hash(salt, word)) {
            least.iter_mut().zip(1..).for_each(|(least, number)| *least = mix(word.wrapping_add(number)).min(*least));
        }
        let sketch = u128::from_be_bytes(least.map(|least| least as u8));
        Self { fingerprint: format!("x{:05x}-{sketch:032x}", dating.fold(salt, hash) >> 44), ..Self::default() }
    }

    /// The part of the fingerprint that must be equal.
    pub fn dating(&self) -> &str {
        self.fingerprint.split('-').next().unwrap_or_default()
    }

    /// Whether one could have been pasted from the other.
    pub fn is_like(&self, other: &Self) -> bool {
        let [own, others] =
            [self, other].map(|own| own.fingerprint.split_once('-').unwrap_or_default().1.as_bytes().chunks(2));
        self.dating() == other.dating() && own.zip(others).filter(|(a, b)| a == b).count() >= SKETCH.1
    }
}

/// Tables keep these hashes, so they never change.
fn hash(start: u64, text: &str) -> u64 {
    mix(text
        .bytes()
        .fold(start ^ 0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)))
}

fn mix(value: u64) -> u64 {
    let value = (value ^ value >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
    (value ^ value >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93).rotate_left(17)
}

#[test]
fn a_small_edit_is_alike_and_another_date_or_patient_is_not() {
    let of = |patient, date: &str, words: &str| Context::new(patient, date.split(' '), words.split(' '));
    let sentence = "left breast cancer was diagnosed in january 2023 after a routine screen at the local unit";
    let own = of("p", "january 2023", sentence);
    assert!(own.is_like(&of("p", "january 2023", &sentence.replace("routine ", ""))));
    let others = [
        of("q", "january 2023", sentence),
        of("p", "june 2023", sentence),
        of("p", "january 2023", "cancer dates from january 2023"),
    ];
    assert!(others.iter().all(|other| !own.is_like(other)));
}
