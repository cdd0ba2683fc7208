//! The file of weights.
//!
//! After the signature come the lexicon (a count, then three numbers a word) and the features (a count, then for each
//! its hash, a byte for its number of weights, and two bytes a weight). Numbers are little-endian `u32`s.

use crate::features::Usage;
use crate::{Tag, Tagger};

const SIGNATURE: &[u8; 8] = b"tlinkPT1";

impl Tagger {
    /// The tagger as a file. Equal taggers give equal bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut words: Vec<_> = self.lexicon.iter().map(|(&form, usage)| [form, usage.tags, usage.commonest]).collect();
        let mut features: Vec<_> = self.rows.keys().copied().collect();
        words.sort_unstable();
        features.sort_unstable();

        let mut bytes = SIGNATURE.to_vec();
        bytes.extend((words.len() as u32).to_le_bytes());
        bytes.extend(words.into_iter().flatten().flat_map(u32::to_le_bytes));
        bytes.extend((features.len() as u32).to_le_bytes());
        for feature in features {
            let row = self.row(feature);
            bytes.extend(feature.to_le_bytes());
            bytes.push(row.len() as u8);
            bytes.extend(row.as_flattened());
        }
        bytes
    }

    /// Reads what [`Self::to_bytes`] wrote.
    ///
    /// # Errors
    /// If the bytes are something else, cut short or malformed.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let mut reader = Reader(bytes.strip_prefix(SIGNATURE).ok_or(Error::Signature)?);
        reader.tagger().ok_or(Error::Damaged { offset: bytes.len() - reader.0.len() })
    }
}

/// Why bytes could not be read as a tagger.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes do not start as this version's files do.
    #[error("not a tagger, or one saved by an incompatible version")]
    Signature,
    /// The bytes start well but do not hold a whole tagger.
    #[error("the tagger is damaged or cut short near byte {offset}")]
    Damaged {
        /// Where reading stopped.
        offset: usize,
    },
}

/// The bytes still to be read.
struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn tagger(&mut self) -> Option<Tagger> {
        let mut tagger = Tagger::default();
        let words = self.count()?;
        tagger.lexicon.reserve(words);
        for _ in 0..words {
            tagger.lexicon.insert(self.number()?, Usage { tags: self.number()?, commonest: self.number()? });
        }
        let features = self.count()?;
        tagger.rows.reserve(features);
        for _ in 0..features {
            let feature = self.number()?;
            let length = usize::from(*self.0.split_off_first()?);
            let (row, _) = self.0.split_off(..2 * length)?.as_chunks();
            row.iter().all(|&[tag, _]| usize::from(tag) < Tag::COUNT).then(|| tagger.add_row(feature, row))?;
        }
        self.0.is_empty().then_some(tagger)
    }

    /// A number of entries, which must not reserve more memory than the file could fill.
    fn count(&mut self) -> Option<usize> {
        let count = self.number()? as usize;
        (count <= self.0.len() / size_of::<u32>()).then_some(count)
    }

    fn number(&mut self) -> Option<u32> {
        Some(u32::from_le_bytes(self.0.split_off(..4)?.try_into().ok()?))
    }
}
