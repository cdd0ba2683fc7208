//! Reading the two treebanks, and scoring a tagger on them.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use tlink_tagger::{Tag, Tagger};

pub type Tagged = Vec<(String, Tag)>;

/// A sentence divided in two ways.
pub struct Sentence {
    /// As the treebank divides it: `do`, `n't`, `0.5`.
    pub words: Tagged,
    /// At every punctuation mark: `don`, `'`, `t`, `0`, `.`, `5`. A piece has the tag of the word that it starts in.
    pub pieces: Tagged,
}

/// The `train`, `dev` or `test` split of the English Web Treebank.
pub fn ewt(treebanks: &Path, split: &str) -> Result<Vec<Sentence>> {
    conllu(&treebanks.join(format!("ewt/en_ewt-ud-{split}.conllu")))
}

/// The `train`, `dev` or `test` split of CRAFT.
pub fn craft(treebanks: &Path, split: &str) -> Result<Vec<Sentence>> {
    let mut sentences = Vec::new();
    for id in read(&treebanks.join(format!("craft/articles/ids/craft-ids-{split}.txt")))?.split_whitespace() {
        sentences.extend(conllu(&treebanks.join(format!("craft/conllu/{id}.conllu")))?);
    }
    Ok(sentences)
}

/// The percentage of words that `tagger` gets right.
pub fn accuracy<'a>(tagger: &Tagger, sentences: impl Iterator<Item = &'a Tagged>) -> f64 {
    let (mut right, mut all) = (0, 0);
    for sentence in sentences {
        let words: Vec<&str> = sentence.iter().map(|(word, _)| word.as_str()).collect();
        right += tagger.tag(&words).iter().zip(sentence).filter(|(guess, (_, tag))| *guess == tag).count();
        all += words.len();
    }
    100.0 * right as f64 / all as f64
}

fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

fn conllu(path: &Path) -> Result<Vec<Sentence>> {
    let mut sentences = Vec::new();
    let (mut words, mut letters) = (Vec::new(), Vec::new());
    // The last word of a contraction, and whether a space follows it.
    let mut contraction: Option<(&str, bool)> = None;
    let text = read(path)?;
    for (line, number) in text.trim_start_matches('\u{feff}').lines().chain([""]).zip(1..) {
        if line.starts_with('#') {
            continue;
        }
        if line.trim().is_empty() {
            if !words.is_empty() {
                sentences.push(Sentence { words: std::mem::take(&mut words), pieces: pieces(&letters) });
                letters.clear();
            }
            continue;
        }
        let [id, form, _, _, tag, _, _, _, _, notes] = line.split('\t').collect::<Vec<_>>()[..] else {
            bail!("{}:{number}: expected 10 columns", path.display());
        };
        let mut spaced = !notes.contains("SpaceAfter=No");
        if let Some((_, last)) = id.split_once('-') {
            contraction = Some((last, spaced));
        } else if !id.contains('.') {
            let tag = Tag::from_name(tag).with_context(|| format!("{}:{number}: unknown tag", path.display()))?;
            if contraction.is_some() {
                spaced = contraction.take_if(|(last, _)| *last == id).is_some_and(|(_, spaced)| spaced);
            }
            words.push((form.to_owned(), tag));
            letters.extend(form.chars().chain(spaced.then_some(' ')).map(|c| (c, tag)));
        }
    }
    Ok(sentences)
}

fn pieces(letters: &[(char, Tag)]) -> Tagged {
    let stands_alone = |c: char| c.is_whitespace() || r#",./\"'=+-;:()!?<>%&$*|[]{}‘’“”‐‑‒–—−"#.contains(c);
    let runs = letters.chunk_by(|a, b| !stands_alone(a.0) && !stands_alone(b.0));
    runs.filter(|run| !run[0].0.is_whitespace()).map(|run| (run.iter().map(|&(c, _)| c).collect(), run[0].1)).collect()
}
