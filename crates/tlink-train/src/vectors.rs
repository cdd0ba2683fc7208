//! Word vectors from a word2vec or GloVe file.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use candle_core::{Tensor, Var};
use flate2::read::MultiGzDecoder;
use tlink_text::{Vocabulary, WordCounts, normalize};

use crate::{Error, Result};

/// Files list their words by frequency. This many of the first join the vocabulary even if the corpus lacks them, since
/// new notes will have them, unless `input.min_patients` keeps them out.
const COMMON: usize = 20_000;
/// The longest line: 4,096 numbers with room to spare.
const MAX_LINE: u64 = 1 << 17;

/// The vectors that a corpus can use, by normalised word.
pub(crate) struct Vectors(HashMap<String, Vec<f32>>);

impl Vectors {
    /// Reads text, with or without word2vec's header, or word2vec's binary form if the name ends in `.bin`.
    /// Either may be gzipped. Of spellings that normalise alike, the first is kept.
    pub fn read(path: &Path, width: usize, wanted: &HashSet<String>) -> Result<Self> {
        let file = File::open(path).map_err(tlink_pipeline::Error::file(path))?;
        let name = path.to_string_lossy().to_lowercase();
        let bytes: Box<dyn Read> =
            if name.ends_with(".gz") { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
        let binary = name.trim_end_matches(".gz").ends_with(".bin");
        let (mut bytes, mut vectors, mut count, mut promised) = (BufReader::new(bytes), HashMap::new(), 0, None);
        let mut line = 0;
        let error =
            |line: usize, message: String| Error::Vectors { place: format!("{}:{line}", path.display()), message };
        loop {
            line += 1;
            let entry = if binary && line > 1 {
                binary_entry(&mut bytes, width)
            } else {
                text_entry(&mut bytes, width, line == 1)
            };
            match entry.map_err(|message| error(line, message))? {
                Entry::Vector(word, values) => {
                    if !values.iter().all(|value| value.is_finite()) {
                        return Err(error(line, "a value is not a finite number".into()));
                    }
                    let word = normalize(&word);
                    if count < COMMON || wanted.contains(&word) {
                        vectors.entry(word).or_insert(values);
                    }
                    count += 1;
                }
                Entry::Header(words) => promised = Some(words),
                Entry::Blank => {}
                Entry::End => break,
            }
        }
        match promised {
            _ if count == 0 => Err(error(line, "the file holds no vectors".into())),
            Some(words) if words != count => {
                Err(error(line, format!("the header promises {words} vectors, and there are {count}")))
            }
            _ => Ok(Self(vectors)),
        }
    }

    /// Makes each allowed word with a vector frequent enough for the vocabulary.
    pub fn admit(&self, counts: &mut WordCounts, min_count: u32, allowed: impl Fn(&str) -> bool) {
        self.0.keys().filter(|word| allowed(word.as_str())).for_each(|word| counts.add_times(word, min_count.into()));
    }

    /// Writes the vectors over their rows of the word table.
    pub fn fill(&self, table: &Var, vocabulary: &Vocabulary) -> Result<()> {
        let mut values = table.flatten_all()?.to_vec1::<f32>()?;
        for (row, id) in values.chunks_exact_mut(table.dim(1)?).zip(0..) {
            if let Some(vector) = vocabulary.word(id).and_then(|word| self.0.get(word)) {
                row.copy_from_slice(vector);
            }
        }
        Ok(table.set(&Tensor::from_vec(values, table.shape(), table.device())?)?)
    }
}

enum Entry {
    Vector(String, Vec<f32>),
    /// The number of vectors.
    Header(usize),
    Blank,
    End,
}

fn until(bytes: &mut impl BufRead, end: u8) -> Result<Option<String>, String> {
    let mut read = Vec::new();
    match bytes.take(MAX_LINE).read_until(end, &mut read).map_err(|error| error.to_string())? as u64 {
        0 => Ok(None),
        MAX_LINE => Err(format!("an entry is longer than {MAX_LINE} bytes")),
        // word2vec cuts long words in the middle of a character. Such a word then matches none in the corpus.
        _ => Ok(Some(String::from_utf8_lossy(&read).into_owned())),
    }
}

fn text_entry(bytes: &mut impl BufRead, width: usize, first: bool) -> Result<Entry, String> {
    let Some(line) = until(bytes, b'\n')? else { return Ok(Entry::End) };
    if line.trim_ascii().contains('\r') {
        return Err("the lines end in a lone carriage return; save the file with LF or CRLF".into());
    }
    let fields: Vec<&str> = line.trim_start_matches('\u{feff}').split_ascii_whitespace().collect();
    let other_width = |found: usize| format!("the vectors are {found} wide, and input.word_width is {width}");
    if let (true, [words, found]) = (first, &fields[..])
        && let (Ok(words), Ok(found)) = (words.parse(), found.parse())
    {
        return if found == width { Ok(Entry::Header(words)) } else { Err(other_width(found)) };
    }
    // Some of GloVe's words have spaces in them, so the numbers are counted from the end.
    let numbers = fields.iter().skip(1).rev().map_while(|field| field.parse::<f32>().ok());
    let mut values: Vec<f32> = numbers.take(if first { usize::MAX } else { width }).collect();
    values.reverse();
    match values.len() {
        _ if fields.is_empty() => Ok(Entry::Blank),
        0 => {
            Err("expected a word and then numbers, with spaces between them; a binary file's name must end in .bin"
                .into())
        }
        found if found == width => Ok(Entry::Vector(fields[..fields.len() - width].join(" "), values)),
        found => Err(other_width(found)),
    }
}

fn binary_entry(bytes: &mut impl BufRead, width: usize) -> Result<Entry, String> {
    let Some(word) = until(bytes, b' ')?.filter(|word| word.ends_with(' ')) else { return Ok(Entry::End) };
    let mut raw = vec![0; 4 * width];
    bytes.read_exact(&mut raw).map_err(|error| format!("the file ends inside a vector: {error}"))?;
    Ok(Entry::Vector(word.trim_ascii().to_owned(), raw.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn read(name: &str, bytes: &[u8]) -> Result<Vec<(String, Vec<f32>)>> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), bytes).unwrap();
        let mut vectors = Vec::from_iter(Vectors::read(&folder.path().join(name), 2, &HashSet::new())?.0);
        vectors.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(vectors)
    }

    #[test]
    fn every_form_gives_the_same_vectors() {
        let glove = b"Iron 1 2\ntin -3 0.5\niron 9 9\n";
        let floats = |values: [f32; 2]| values.map(f32::to_le_bytes).concat();
        let binary =
            [b"2 2\niron ".to_vec(), floats([1.0, 2.0]), b"\ntin ".to_vec(), floats([-3.0, 0.5]), b"\n".to_vec()]
                .concat();
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(&binary).unwrap();
        let forms: [(&str, &[u8]); 4] = [
            ("glove.txt", glove),
            ("word2vec.vec", b"\xef\xbb\xbf2 2\r\niron\t1\t2 \r\n\r\ntin -3 5e-1"),
            ("word2vec.BIN", &binary),
            ("word2vec.bin.gz", &gzip.finish().unwrap()),
        ];
        for (name, bytes) in forms {
            assert_eq!(
                read(name, bytes).unwrap(),
                [("iron".into(), vec![1.0, 2.0]), ("tin".into(), vec![-3.0, 0.5])],
                "{name}"
            );
        }
    }

    #[test]
    fn a_bad_file_is_refused_at_its_line() {
        let cases: [(&[u8], &str); 6] = [
            (b"iron 1 2\rtin 3 4\r", "v.txt:1: the lines end in a lone carriage return"),
            (b"iron 1 2 3\n", "v.txt:1: the vectors are 3 wide"),
            (b"iron 1 2\ntin 1\n", "v.txt:2: the vectors are 1 wide"),
            (b"iron 1 NaN\n", "v.txt:1: a value is not"),
            (b"3 2\niron 1 2\n", "promises 3 vectors"),
            (b"", "holds no vectors"),
        ];
        for (bytes, expected) in cases {
            let message = read("v.txt", bytes).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}
