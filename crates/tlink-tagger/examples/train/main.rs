//! Trains the embedded tagger again, and scores it on the development splits.
//!
//! `cargo run --release -p tlink-tagger --example train -- TREEBANKS [OUT]`
//!
//! `weights/README.md` gives the layout of TREEBANKS. Without OUT, the crate's own weights are replaced.

mod treebank;

use std::path::PathBuf;

use anyhow::{Context, Result};
use tlink_tagger::Tagger;

fn main() -> Result<()> {
    let mut arguments = std::env::args_os().skip(1).map(PathBuf::from);
    let treebanks = arguments.next().context("usage: train TREEBANKS [OUT]")?;
    let out = arguments.next().unwrap_or(concat!(env!("CARGO_MANIFEST_DIR"), "/weights/english.bin").into());

    let mut sentences = Vec::new();
    // The web text is the smaller, so it counts twice even where the two divisions agree.
    for sentence in treebank::ewt(&treebanks, "train")? {
        sentences.extend([sentence.words, sentence.pieces]);
    }
    for sentence in treebank::craft(&treebanks, "train")? {
        if sentence.pieces != sentence.words {
            sentences.push(sentence.pieces);
        }
        sentences.push(sentence.words);
    }
    let tagger = Tagger::train(&sentences);
    let bytes = tagger.to_bytes();
    std::fs::write(&out, &bytes).with_context(|| format!("cannot write {}", out.display()))?;
    println!("{}: {} bytes, {tagger:?}", out.display(), bytes.len());

    for (name, dev) in [("EWT", treebank::ewt(&treebanks, "dev")?), ("CRAFT", treebank::craft(&treebanks, "dev")?)] {
        let words = treebank::accuracy(&tagger, dev.iter().map(|sentence| &sentence.words));
        let pieces = treebank::accuracy(&tagger, dev.iter().map(|sentence| &sentence.pieces));
        println!("{name} dev: {words:.2}% of words, {pieces:.2}% when split at every mark");
    }
    Ok(())
}
